//! Cursor. It is written from its documentation and from others' reports, and has not been run.

mod tools;
mod transcript;

use serde::Deserialize;
use serde::de::value::MapDeserializer;
use serde_json::{Value, json};

use super::deny_rules::{self, Anchors};
use super::{Choices, Client, Hooks, Host, Transport, installed, launcher};
use crate::repo::{Fence, Repo, native_path};
use crate::session::{Event, Logged, Moment, Reply, Start, Who};
use crate::wiring::Wire;

const HOOKS: &str = include_str!("../../../integrations/cursor/hooks.json");
const RULE: &str = include_str!("../../../integrations/cursor/rule.mdc");
const COMMAND: &str = include_str!("../../../integrations/cursor/command.md");
const HOOKS_FILE: &str = ".cursor/hooks.json";
const SERVER_FILE: &str = ".cursor/mcp.json";

pub struct Cursor;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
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

impl Client for Cursor {
    fn names(&self) -> &'static [&'static str] {
        &["cursor", "2"]
    }

    fn is_in_use(&self, repo: &Repo, host: &Host) -> bool {
        host.has_any(repo, &[".cursor", ".cursorrules"])
    }

    fn wires(&self, _: &Repo, choices: Choices) -> Vec<Wire> {
        let hooks = installed::hook_table(HOOKS, &[("{{HOOK}}", self.command())], |handler| {
            handler["command"] == Cursor.command()
        });
        let mut wires = vec![
            Wire::new(HOOKS_FILE, hooks),
            installed::guide_file(
                ".cursor/rules/coldstart.mdc",
                RULE.replace("{{GUIDE}}", &installed::guide(choices.experience)),
            ),
            installed::server_entry(
                SERVER_FILE,
                server(),
                |entry| *entry == server(),
                choices.experience,
            ),
        ];
        wires.extend(installed::commands(".cursor/commands/{{NAME}}.md", COMMAND));
        wires
    }

    fn server_file(&self) -> Option<&'static str> {
        Some(SERVER_FILE)
    }

    /// Cursor keeps its approvals where we cannot read them.
    fn still_to_approve(&self, _: &Repo, _: &Host, experience: Transport) -> Vec<String> {
        let server = if experience == Transport::Mcp {
            ", and enable the MCP server `coldstart`"
        } else {
            ""
        };
        let shell = cfg!(windows).then(|| {
            "put the `sh` of Git for Windows on PATH; the hooks run through it".to_owned()
        });
        [format!("if you have not yet: trust the workspace, allow `coldstart` commands when asked{server}")]
            .into_iter()
            .chain(shell)
            .collect()
    }

    fn add_to_fence(&self, fence: &mut Fence, repo: &Repo, host: &Host) {
        let projects = deny_rules::projects(repo, host);
        fence.add_rule_files(&projects, ".cursorignore");
        // Its command-line agent has permission rules too.
        let user_folder = host.config_dir("CURSOR_CONFIG_DIR", ".cursor");
        for project in projects {
            let anchors = Anchors {
                start: project,
                slash: None,
                home: host.environment.home.as_deref(),
            };
            deny_rules::add(fence, &project.join(".cursor/cli.json"), &anchors);
            if let Some(folder) = &user_folder {
                deny_rules::add(fence, &folder.join("cli-config.json"), &anchors);
            }
        }
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }
}

/// The editor does not start servers in the project; it fills this variable in.
fn server() -> Value {
    json!({"command": "coldstart", "args": ["mcp", "--root", "${workspaceFolder}"]})
}

impl Hooks for Cursor {
    fn command(&self) -> String {
        launcher::in_any_shell(self.name())
    }

    fn files(&self) -> &'static [&'static str] {
        &[HOOKS_FILE]
    }

    fn speaks(&self, payload: &Value) -> bool {
        payload["hook_event_name"]
            .as_str()
            .is_some_and(|name| name.starts_with(char::is_lowercase))
    }

    fn event(&self, raw: &Value) -> serde_json::Result<Option<Event>> {
        let given = raw
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| !value.is_null());
        let payload = Payload::deserialize(MapDeserializer::new(
            given.map(|(key, value)| (key.as_str(), value)),
        ))?;
        let cwd = payload
            .cwd
            .iter()
            .chain(&payload.workspace_roots)
            .find(|folder| !folder.is_empty())
            .map(|folder| native_path(folder))
            .unwrap_or_default();
        let moment = match payload.hook_event_name.as_str() {
            "sessionStart" => Some(Moment::SessionStart(Start::Empty)),
            "beforeSubmitPrompt" => Some(Moment::Prompt(payload.prompt)),
            "postToolUse" => tools::call(
                &payload.tool_name,
                &raw["tool_input"],
                &raw["tool_output"],
                &cwd,
            )
            .map(Moment::ToolUsed),
            "preCompact" => Some(Moment::Compaction),
            "subagentStop" => Some(Moment::SubagentEnd),
            // A turn that the user broke off must not be prolonged either.
            "stop" => Some(Moment::TurnEnd {
                was_prolonged: payload.loop_count > 0
                    || payload.status.is_some_and(|it| it != "completed"),
            }),
            "sessionEnd" => Some(Moment::SessionEnd),
            _ => None,
        };
        let Some(moment) = moment else {
            return Ok(None);
        };
        let session = payload
            .conversation_id
            .or(payload.session_id)
            .ok_or_else(|| serde::de::Error::missing_field("conversation_id"))?;
        let (agent, transcript) = match moment {
            Moment::SubagentEnd => (
                payload
                    .subagent_id
                    .or(payload.agent_transcript_path.clone()),
                payload.agent_transcript_path,
            ),
            _ if payload.subagent_id.is_some() => (payload.subagent_id, None),
            _ => (None, payload.transcript_path),
        };
        Ok(Some(Event {
            session,
            agent,
            cwd,
            transcript: transcript.as_deref().map(native_path),
            moment,
        }))
    }

    fn output(&self, payload: &Value, reply: &Reply) -> Value {
        match reply {
            Reply::Context(text) if payload["hook_event_name"] == "beforeSubmitPrompt" => {
                json!({"continue": true, "additional_context": text})
            }
            Reply::Context(text) => json!({"additional_context": text}),
            Reply::KeepGoing(text) => json!({"followup_message": text}),
        }
    }

    fn read_line(&self, line: &[u8]) -> Vec<Logged> {
        transcript::read_line(line)
    }

    fn shell_session(&self, host: &Host) -> Option<Who> {
        Some(Who::new((host.variable)("CURSOR_CONVERSATION_ID")?, None))
    }

    fn project_dir(&self, host: &Host) -> Option<std::path::PathBuf> {
        (host.variable)("CURSOR_PROJECT_DIR")
            .as_deref()
            .map(native_path)
    }
}
