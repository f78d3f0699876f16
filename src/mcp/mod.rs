//! The MCP door: the same operations as the command line, over standard input and output. Nothing
//! is opened before the first tool call, so the handshake is as quick on a huge tree as on an empty
//! one.

mod arguments;
mod descriptions;
mod place;
mod progress;
mod roots;
mod tools;

use std::sync::Arc;

use anyhow::{Context, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{NotificationContext, RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::answers::Environment;
use crate::clients::Host;
use progress::CallProgress;
use roots::{RootSource, Roots};
use tools::{ToolCall, ToolReply};

const INSTRUCTIONS: &str = "This repository's memory, shared by every agent. kb_write saves what the \
    code does not show: how to build and test, a user's rule, a trap. kb_search and kb_lookup give \
    what earlier agents saved. Use find before grep, gs for a file's symbols and callers, and trace \
    for a call path.";

struct Server {
    host: Host,
    roots: RootSource,
}

/// Serves until the client closes its end.
pub fn serve(host: Host) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    let server = Server {
        host,
        roots: RootSource::default(),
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

    async fn roots(
        &self,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Roots {
        if self.host.environment.root.is_some() {
            return Roots::Known(Vec::new());
        }
        match place::of_caller(&self.host, &serde_json::json!(context.meta)) {
            Some(checkout) => Roots::Known(vec![checkout]),
            None => self.roots.of(request, context).await,
        }
    }

    async fn answer(
        &self,
        request: CallToolRequestParams,
        environment: Environment,
        context: &RequestContext<RoleServer>,
    ) -> Result<ToolReply> {
        place::check_welcome(&environment, &self.host, &request.name)?;
        let progress = Arc::new(CallProgress::default());
        let call = ToolCall {
            name: request.name.into_owned(),
            arguments: request.arguments.unwrap_or_default(),
            environment,
            progress: Box::new(progress.clone()),
        };
        progress::run(call, &progress, context).await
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
        self.roots.note_handshake();
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let peer = context.client_info().map(|it| it.name).unwrap_or_default();
        Ok(ListToolsResult::with_all_items(descriptions::list(&peer)))
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let roots = match self.roots(&request, &context).await {
            Roots::Known(roots) => roots,
            Roots::MustAsk(question) => return Ok(question.into()),
        };
        let arguments = request.arguments.get_or_insert_default();
        let environment = place::choose(&self.host, &roots, arguments);
        let remark = place::remark(&environment, &self.host);
        let reply = self.answer(request, environment, &context).await;
        let reply = reply.unwrap_or_else(|error| ToolReply::failure(&error));
        let mut content = vec![ContentBlock::text(reply.text)];
        content.extend(remark.map(ContentBlock::text));
        let result = if reply.is_error {
            CallToolResult::error(content)
        } else {
            CallToolResult::success(content)
        };
        Ok(result.into())
    }
}
