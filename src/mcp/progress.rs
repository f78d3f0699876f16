//! Runs a call on a thread of its own, tells the client how far a long one is, and stops its build
//! when the client cancels it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

use super::tools::{ToolCall, ToolReply};
use crate::index::Progress;

const TICK: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct CallProgress {
    done: AtomicUsize,
    total: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Progress for Arc<CallProgress> {
    fn start(&self, files: usize) {
        self.total.store(files, Ordering::Relaxed);
    }

    fn advance(&self) {
        self.done.fetch_add(1, Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// `progress` is the one that `call` reports to.
pub async fn run(
    call: ToolCall,
    progress: &CallProgress,
    context: &RequestContext<RoleServer>,
) -> Result<ToolReply> {
    let mut work = tokio::task::spawn_blocking(move || call.answer());
    let mut reported = 0;
    loop {
        if let Ok(finished) = tokio::time::timeout(TICK, &mut work).await {
            return finished.context("the tool failed; please report this")?;
        }
        let done = progress.done.load(Ordering::Relaxed);
        if context.ct.is_cancelled() {
            progress.is_cancelled.store(true, Ordering::Relaxed);
        } else if done > reported
            && let Some(token) = context.meta.get_progress_token()
        {
            reported = done;
            let total = progress.total.load(Ordering::Relaxed);
            let report = ProgressNotificationParam::new(token, done as f64)
                .with_total(total as f64)
                .with_message("Indexing files");
            // A client that has gone is noticed elsewhere.
            let _ = context.peer.notify_progress(report).await;
        }
    }
}
