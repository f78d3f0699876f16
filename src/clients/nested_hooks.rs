//! The hook protocol that several clients share, known by its capitalised event names and the reply
//! that nests in `hookSpecificOutput`. Those clients differ in their tools and prompt wrappers.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::prompt::{self, PromptWrappers};
use crate::session::{Event, Moment, Reply, Start, ToolCall};

#[derive(Deserialize)]
pub struct Payload {
    pub hook_event_name: String,
    pub session_id: String,
    pub agent_id: Option<String>,
    #[serde(default)]
    pub cwd: PathBuf,
    pub transcript_path: Option<PathBuf>,
    agent_transcript_path: Option<PathBuf>,
    source: Option<String>,
    #[serde(default)]
    pub prompt: String,
    #[serde(default)]
    stop_hook_active: bool,
    #[serde(default)]
    pub tool_name: String,
    pub tool_use_id: Option<String>,
}

impl Payload {
    /// `call` is the tool call that the payload reports, if it is one that we follow.
    pub fn into_event(self, call: Option<ToolCall>, wrappers: PromptWrappers) -> Option<Event> {
        let moment = match (self.hook_event_name.as_str(), self.source.as_deref()) {
            ("SessionStart", Some("resume")) => Moment::SessionStart(Start::Resumed),
            ("SessionStart", Some("new")) => Moment::SessionStart(Start::New),
            ("SessionStart", Some("fork")) => Moment::SessionStart(Start::Forked),
            ("SessionStart", _) => Moment::SessionStart(Start::Empty),
            ("UserPromptSubmit", _) => {
                Moment::Prompt(prompt::typed_part(&self.prompt, &[wrappers]))
            }
            ("PostToolUse" | "PostToolUseFailure", _) => Moment::ToolUsed(call?),
            ("PreCompact", _) => Moment::Compaction,
            ("SubagentStart", _) => Moment::SubagentStart,
            ("SubagentStop", _) => Moment::SubagentEnd,
            ("Stop", _) => Moment::TurnEnd {
                was_prolonged: self.stop_hook_active,
            },
            ("SessionEnd", _) => Moment::SessionEnd,
            _ => return None,
        };
        // Within a subagent, `transcript_path` may be the parent's.
        let is_subagents = self.agent_id.is_some() || moment == Moment::SubagentEnd;
        let transcript = if is_subagents {
            self.agent_transcript_path
        } else {
            self.transcript_path
        };
        Some(Event {
            session: self.session_id,
            agent: self.agent_id,
            cwd: self.cwd,
            transcript,
            moment,
        })
    }
}

pub fn output(payload: &Value, reply: &Reply) -> Value {
    match reply {
        Reply::Context(text) => json!({
            "hookSpecificOutput": {
                "hookEventName": payload["hook_event_name"],
                "additionalContext": text,
            }
        }),
        Reply::KeepGoing(text) => json!({"decision": "block", "reason": text}),
    }
}

pub fn is_in_this_form(payload: &Value) -> bool {
    payload["hook_event_name"]
        .as_str()
        .is_some_and(|name| name.starts_with(char::is_uppercase))
}
