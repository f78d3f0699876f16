//! Tells which client sent a payload, since some run the hook files of others. Each is known by a
//! sign that it gives, so a key that a new release adds changes nothing.

use std::path::Path;

use serde_json::Value;

use super::{CLIENTS, Client, Host};

/// Copilot sends events in Claude Code's form, with other tools in them. It sets these for its
/// hooks.
const COPILOT_VARIABLES: [&str; 2] = ["COPILOT_CLI", "COPILOT_PROJECT_DIR"];

/// `entry` is the client whose hook file was run. The error says why the payload gets no answer.
pub fn of(
    payload: &Value,
    entry: &'static dyn Client,
    host: &Host,
) -> Result<&'static dyn Client, &'static str> {
    let speaks = |client: &&dyn Client| client.hooks().is_some_and(|hooks| hooks.speaks(payload));
    let sender = [entry]
        .into_iter()
        .chain(CLIENTS)
        .find(speaks)
        .ok_or("it is in no form that this release knows")?;
    // A client that was started from Copilot's shell inherits its variables.
    let is_copilot = super::nested_hooks::is_in_this_form(payload)
        && COPILOT_VARIABLES
            .iter()
            .any(|name| (host.variable)(name).is_some())
        && !names_transcript_after_session(payload);
    if is_copilot {
        Err("GitHub Copilot sent it, and this release does not answer Copilot")
    } else {
        Ok(sender)
    }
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
