//! GitHub Copilot, which we only recognise. It runs Claude Code's hook files and sends events in
//! that form, but with other tools in them.

use std::path::Path;

use serde_json::Value;

use super::sender::UnsupportedClient;
use super::{Host, nested_hooks};

pub const COPILOT: UnsupportedClient = UnsupportedClient {
    has_sent,
    reason: "GitHub Copilot sent it, and this release does not answer Copilot",
};

/// It sets these for its hooks.
const VARIABLES: [&str; 2] = ["COPILOT_CLI", "COPILOT_PROJECT_DIR"];

fn has_sent(payload: &Value, host: &Host) -> bool {
    nested_hooks::is_in_this_form(payload)
        && VARIABLES.iter().any(|name| (host.variable)(name).is_some())
        // A client that was started from Copilot's shell inherits its variables.
        && !names_transcript_after_session(payload)
}

/// Claude Code and Codex do.
fn names_transcript_after_session(payload: &Value) -> bool {
    let transcript = payload["transcript_path"]
        .as_str()
        .and_then(|path| Path::new(path).file_name()?.to_str());
    transcript
        .zip(payload["session_id"].as_str())
        .is_some_and(|(name, session)| name.contains(session))
}
