//! `kb flow-decision`: counts, on this machine only, whether a piece of work called for a flow.

use std::io::Write;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use crate::answers::{Message, NotFound, Workspace};
use crate::notebook::layout;
use crate::text;

const CHOICES: [&str; 3] = ["none", "new", "update"];
const MAX_TEXT_BYTES: usize = 500;

#[derive(Serialize)]
pub struct FlowDecision {
    ts: String,
    event: &'static str,
    decision: String,
    id: Option<String>,
    why: Option<String>,
    session: Option<String>,
}

impl FlowDecision {
    pub fn new(
        choice: &str,
        id: Option<&str>,
        why: Option<&str>,
        session: Option<&str>,
    ) -> Result<FlowDecision> {
        if !CHOICES.contains(&choice) {
            bail!(NotFound(format!(
                "--decision must be one of {}",
                CHOICES.join(", ")
            )));
        }
        let [id, why, session] = [id, why, session]
            .map(|given| Some(text::clip(&text::redact(given?), MAX_TEXT_BYTES).into_owned()));
        let ts = chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Millis, true);
        Ok(FlowDecision {
            ts,
            event: "flow-decision",
            decision: choice.to_owned(),
            id,
            why,
            session,
        })
    }
}

pub fn record(workspace: &Workspace, decision: &FlowDecision) -> Result<Message> {
    let folder = workspace.notebook.folder().join(".metrics");
    let line = serde_json::to_string(decision)? + "\n";
    layout::create(workspace.notebook.folder())
        .and_then(|()| folder.create_ignored_dir())
        .and_then(|()| {
            folder
                .join("capture.jsonl")
                .open_to_append()?
                .write_all(line.as_bytes())
        })
        .with_context(|| {
            format!(
                "cannot record the decision in {}; check its permissions",
                folder.display()
            )
        })?;
    Ok(Message::new(format!(
        "kb flow-decision: recorded {}",
        decision.decision
    )))
}
