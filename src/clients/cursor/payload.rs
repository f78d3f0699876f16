//! Reads the payloads of Cursor's hooks, whose events and fields have names of their own.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::value::MapDeserializer;
use serde_json::Value;

use super::tools;
use crate::clients::{fields_of, prompt};
use crate::repo::native_path;
use crate::session::{Event, Moment, Start};

#[derive(Default, Deserialize)]
#[serde(default)]
struct CursorPayload {
    hook_event_name: String,
    conversation_id: Option<String>,
    session_id: Option<String>,
    subagent_id: Option<String>,
    workspace_roots: Vec<String>,
    cwd: Option<String>,
    transcript_path: Option<String>,
    agent_transcript_path: Option<String>,
    prompt: String,
    tool_name: String,
    loop_count: u32,
    status: Option<String>,
}

pub fn event(raw: &Value) -> serde_json::Result<Option<Event>> {
    // A field that is null counts as absent.
    let given = fields_of(raw)
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| (key.as_str(), value));
    let payload = CursorPayload::deserialize(MapDeserializer::new(given))?;
    let cwd = payload.working_dir();
    let Some(moment) = payload.moment(raw, &cwd) else {
        return Ok(None);
    };
    let Some(session) = payload.conversation_id.or(payload.session_id) else {
        return Err(serde::de::Error::missing_field("conversation_id"));
    };
    let mut agent = payload.subagent_id;
    let transcript = if moment == Moment::SubagentEnd {
        agent = agent.or(payload.agent_transcript_path.clone());
        payload.agent_transcript_path
    } else if agent.is_some() {
        None
    } else {
        payload.transcript_path
    };
    Ok(Some(Event {
        session,
        agent,
        cwd,
        transcript: transcript.as_deref().map(native_path),
        moment,
    }))
}

impl CursorPayload {
    fn working_dir(&self) -> PathBuf {
        let mut folders = self.cwd.iter().chain(&self.workspace_roots);
        folders
            .find(|folder| !folder.is_empty())
            .map(|folder| native_path(folder))
            .unwrap_or_default()
    }

    fn moment(&self, raw: &Value, cwd: &Path) -> Option<Moment> {
        Some(match self.hook_event_name.as_str() {
            "sessionStart" => Moment::SessionStart(Start::Empty),
            // It is not known to have wrappers of its own.
            "beforeSubmitPrompt" => Moment::Prompt(prompt::typed_part(&self.prompt, &[])),
            "postToolUse" => {
                let input = &raw["tool_input"];
                let output = &raw["tool_output"];
                Moment::ToolUsed(tools::call(&self.tool_name, input, output, cwd)?)
            }
            "preCompact" => Moment::Compaction,
            "subagentStop" => Moment::SubagentEnd,
            "stop" => {
                // A turn that the user broke off must not be prolonged either.
                let was_broken_off = self
                    .status
                    .as_ref()
                    .is_some_and(|status| status != "completed");
                Moment::TurnEnd {
                    was_prolonged: self.loop_count > 0 || was_broken_off,
                }
            }
            "sessionEnd" => Moment::SessionEnd,
            _ => return None,
        })
    }
}
