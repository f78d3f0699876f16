//! The MCP door: the same operations as the command line, over standard input and output. Nothing
//! is opened before the first tool call, so the handshake is as quick on a huge tree as on an empty
//! one.

mod arguments;
mod descriptions;
mod tools;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{NotificationContext, RequestContext, ServerInitializeError};
use rmcp::{ErrorData, Peer, RoleServer, ServerHandler, ServiceExt};

use crate::answers::Environment;
use crate::repo::native_path;
use tools::{ToolCall, ToolReply};

const INSTRUCTIONS: &str = "This repository's memory, shared by every agent. kb_write saves what the \
    code does not show: how to build and test, a user's rule, a trap. kb_search and kb_lookup give \
    what earlier agents saved. Use find before grep, gs for a file's symbols and callers, and trace \
    for a call path.";
const ROOTS_PATIENCE: Duration = Duration::from_secs(2);

struct Server {
    environment: Environment,
    /// Only a client that completed the older handshake can be asked for its roots.
    can_ask_client: AtomicBool,
}

/// Serves until the client closes its end.
pub fn serve(environment: Environment) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    let server = Server {
        environment,
        can_ask_client: AtomicBool::new(false),
    };
    let outcome = runtime.block_on(server.run());
    // A build that is still running must not outlive the client. It is safe to abandon.
    runtime.shutdown_background();
    outcome
}

impl Server {
    async fn run(self) -> Result<()> {
        match self.serve(rmcp::transport::stdio()).await {
            Ok(running) => {
                running.waiting().await.context("the MCP server failed")?;
                Ok(())
            }
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error).context(
                "the client did not open an MCP session; for the commands, run `coldstart --help`",
            ),
        }
    }

    // Later revisions of the protocol drop roots, but editors that speak the earlier ones rely on
    // them.
    #[allow(deprecated)]
    async fn client_root(&self, peer: &Peer<RoleServer>) -> Option<PathBuf> {
        let has_roots = peer
            .peer_info()
            .is_some_and(|client| client.capabilities.roots.is_some());
        if self.environment.root.is_some()
            || !has_roots
            || !self.can_ask_client.load(Ordering::Relaxed)
        {
            return None;
        }
        let answer = tokio::time::timeout(ROOTS_PATIENCE, peer.list_roots())
            .await
            .ok()
            .and_then(Result::ok);
        self.can_ask_client
            .store(answer.is_some(), Ordering::Relaxed);
        Some(native_path(&answer?.roots.first()?.uri)).filter(|root| root.is_dir())
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_resources()
                .enable_prompts()
                .build(),
        )
        .with_server_info(Implementation::new("coldstart", env!("CARGO_PKG_VERSION")))
        .with_instructions(INSTRUCTIONS)
    }

    async fn on_initialized(&self, _: NotificationContext<RoleServer>) {
        self.can_ask_client.store(true, Ordering::Relaxed);
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(descriptions::list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut environment = self.environment.clone();
        if let Some(root) = self.client_root(&context.peer).await {
            environment.cwd = root;
        }
        let call = ToolCall {
            name: request.name.into_owned(),
            arguments: request.arguments.unwrap_or_default(),
            environment,
        };
        let finished = tokio::task::spawn_blocking(move || call.answer()).await;
        let reply = match finished.context("the tool failed; please report this") {
            Ok(Ok(reply)) => reply,
            Ok(Err(error)) | Err(error) => ToolReply::failure(&error),
        };
        let content = vec![ContentBlock::text(reply.text)];
        let result = if reply.is_error {
            CallToolResult::error(content)
        } else {
            CallToolResult::success(content)
        };
        Ok(result.into())
    }
}
