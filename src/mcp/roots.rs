//! Asks the client for the folders that it works in, by whichever way its protocol has.
// Later revisions of the protocol mean to drop roots, but clients rely on them.
#![allow(deprecated)]

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequests, InputRequiredResult, ListRootsRequest,
    ListRootsResult,
};
use rmcp::service::RequestContext;

use crate::repo::native_path;

const PATIENCE: Duration = Duration::from_secs(2);
const QUESTION: &str = "roots";

#[derive(Default)]
pub struct RootSource {
    /// A client that completed the older handshake takes requests, for as long as it answers them.
    takes_requests: AtomicBool,
}

pub enum Roots {
    Known(Vec<PathBuf>),
    /// The client answers this by repeating its call with them.
    MustAsk(InputRequiredResult),
}

impl RootSource {
    pub fn note_handshake(&self) {
        self.takes_requests.store(true, Ordering::Relaxed);
    }

    pub async fn of(
        &self,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Roots {
        if context
            .client_capabilities()
            .is_none_or(|it| it.roots.is_none())
        {
            return Roots::Known(Vec::new());
        }
        let answer = if self.takes_requests.load(Ordering::Relaxed) {
            let answer = tokio::time::timeout(PATIENCE, context.peer.list_roots()).await;
            let answer = answer.ok().and_then(Result::ok);
            self.takes_requests
                .store(answer.is_some(), Ordering::Relaxed);
            answer
        } else if request.request_state.is_some() || request.input_responses.is_some() {
            let given = request
                .input_responses
                .as_ref()
                .and_then(|it| it.get(QUESTION));
            given.and_then(|it| serde_json::from_value(it.clone()).ok())
        } else if context.meta.protocol_version().is_some() {
            let question = InputRequest::ListRoots(ListRootsRequest::default());
            let questions = InputRequests::from([(QUESTION.to_owned(), question)]);
            return Roots::MustAsk(InputRequiredResult::new(
                Some(questions),
                Some(QUESTION.to_owned()),
            ));
        } else {
            None
        };
        Roots::Known(answer.map(folders_in).unwrap_or_default())
    }
}

fn folders_in(answer: ListRootsResult) -> Vec<PathBuf> {
    let folders = answer.roots.iter().map(|root| native_path(&root.uri));
    folders.filter(|folder| folder.is_dir()).collect()
}
