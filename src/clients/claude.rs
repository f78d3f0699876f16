//! Claude Code.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Client, hook_command};
use crate::session::{Access, Action, Event, Moment, Touch};
use crate::wiring::{JsonEdit, JsonPart, OwnFile, Wire};

const NAME: &str = "claude";
const SETTINGS: &str = include_str!("../../integrations/claude/settings.json");
const GUIDE: &str = include_str!("../../templates/guide.md");

pub struct Claude;

#[derive(Deserialize)]
struct Payload {
    session_id: String,
    agent_id: Option<String>,
    cwd: PathBuf,
    #[serde(flatten)]
    hook: Hook,
}

#[derive(Deserialize)]
#[serde(tag = "hook_event_name")]
enum Hook {
    SessionStart { source: Option<String> },
    UserPromptSubmit { prompt: String },
    PostToolUse { tool_name: String, tool_input: ToolInput },
}

#[derive(Deserialize)]
struct ToolInput {
    #[serde(alias = "notebook_path")]
    file_path: Option<PathBuf>,
    command: Option<String>,
}

impl Client for Claude {
    fn name(&self) -> &'static str {
        NAME
    }

    fn aliases(&self) -> &'static [&'static str] {
        &["claude-code", "1"]
    }

    fn event(&self, payload: &Value) -> Option<Event> {
        let payload = Payload::deserialize(payload).ok()?;
        let moment = match payload.hook {
            Hook::SessionStart { source } => {
                Moment::SessionStart { context_is_empty: source.as_deref() != Some("resume") }
            }
            Hook::UserPromptSubmit { prompt } => Moment::Prompt(prompt),
            Hook::PostToolUse { tool_name, tool_input } => Moment::ToolUsed(action(&tool_name, tool_input)?),
        };
        Some(Event { session: payload.session_id, agent: payload.agent_id, cwd: payload.cwd, moment })
    }

    fn reply(&self, payload: &Value, text: &str) -> Value {
        json!({"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], "additionalContext": text}})
    }

    fn wires(&self) -> Vec<Wire> {
        let command = json!(hook_command(NAME)).to_string();
        let settings: Value =
            serde_json::from_str(&SETTINGS.replace(r#""{{HOOK}}""#, &command)).expect("a test installs it");
        let hooks = settings["hooks"].as_object().into_iter().flatten();
        let hooks = hooks.map(|(event, group)| JsonPart::Item(vec!["hooks".into(), event.clone()], group[0].clone()));
        let rules = settings["permissions"]["allow"].as_array().into_iter().flatten();
        let rules = rules.map(|rule| JsonPart::PlainItem(vec!["permissions".into(), "allow".into()], rule.clone()));
        let edit = JsonEdit {
            parts: hooks.chain(rules).collect(),
            is_ours: |handler| handler["command"] == hook_command(NAME),
        };
        // A rule file loads beside either `CLAUDE.md` or `AGENTS.md`, whereas creating the first turns the second off.
        vec![
            Wire::new(self.hooks_file(), edit),
            Wire::new(".claude/rules/coldstart.md", OwnFile { text: GUIDE.to_owned() }),
        ]
    }

    fn hooks_file(&self) -> &'static str {
        ".claude/settings.json"
    }
}

fn action(tool: &str, input: ToolInput) -> Option<Action> {
    let access = match tool {
        "Bash" => return input.command.map(Action::Shell),
        "Read" => Access::Read,
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => Access::Edit,
        _ => return None,
    };
    Some(Action::File(Touch { path: input.file_path?, access }))
}
