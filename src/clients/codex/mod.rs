//! Codex.

mod transcript;
mod trust;

use serde::Deserialize;
use serde_json::Value;
use toml_edit::Table;

use super::nested_hooks::{self, Payload};
use super::{
    Choices, Client, Hooks, Host, Transport, installed, launcher, npm_tool, read_settings,
};
use crate::repo::Repo;
use crate::session::{Action, Call, Event, Logged, Outcome, Output, Reply, ShellDir, Who};
use crate::wiring::{MarkedBlock, TomlTable, Wire};

const HOOKS: &str = include_str!("../../../integrations/codex/hooks.json");
const SERVER: &str = include_str!("../../../integrations/codex/config.toml");
const SKILL: &str = include_str!("../../../integrations/codex/SKILL.md");
const HOOKS_FILE: &str = ".codex/hooks.json";
const GUIDE_FILE: &str = "AGENTS.md";
const GUIDE_START: &str = "<!-- coldstart:start -->";
const SERVER_FILE: &str = ".codex/config.toml";

pub struct Codex;

impl Client for Codex {
    fn names(&self) -> &'static [&'static str] {
        &["codex", "3"]
    }

    fn is_in_use(&self, repo: &Repo, host: &Host) -> bool {
        host.has_any(repo, &[".codex"])
            || ["CODEX_HOME", "CODEX_SESSION_ID"]
                .iter()
                .any(|name| (host.variable)(name).is_some())
    }

    fn wires(&self, _: &Repo, choices: Choices) -> Vec<Wire> {
        let commands = [
            ("{{HOOK}}", self.command()),
            ("{{WINDOWS_HOOK}}", launcher::on_windows(self.name())),
        ];
        let server = TomlTable {
            keys: ["mcp_servers", "coldstart"],
            text: SERVER,
            is_ours: |table| {
                command_of(table) == "coldstart"
                    && arguments_of(table).eq(["mcp"])
                    && table.contains_key("default_tools_approval_mode")
            },
            is_old: |table| npm_tool::runs_server(command_of(table), arguments_of(table)),
        };
        let guide = MarkedBlock {
            start: GUIDE_START.to_owned(),
            end: "<!-- coldstart:end -->".to_owned(),
            text: format!("#{}", installed::guide(choices.experience)),
            is_old: npm_tool::is_guide,
            old_heading: "# AGENTS.md",
        };
        let hooks = installed::hook_table(HOOKS, &commands, |handler| {
            handler["command"] == Codex.command()
        });
        let mut wires = vec![
            Wire::new(HOOKS_FILE, hooks),
            installed::server(SERVER_FILE, server, choices.experience),
        ];
        // Hiding this file from git would hide whatever the user writes in it later.
        wires.extend((!choices.is_local).then(|| Wire::new(GUIDE_FILE, guide)));
        wires.extend(installed::commands(
            ".agents/skills/{{NAME}}/SKILL.md",
            SKILL,
        ));
        wires
    }

    fn server_file(&self) -> Option<&'static str> {
        Some(SERVER_FILE)
    }

    fn still_to_approve(&self, repo: &Repo, host: &Host, _: Transport) -> Vec<String> {
        trust::still_to_give(repo, host, &self.command())
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }
}

impl Hooks for Codex {
    fn command(&self) -> String {
        launcher::in_unix_shell(self.name())
    }

    fn files(&self) -> &'static [&'static str] {
        &[HOOKS_FILE]
    }

    fn speaks(&self, payload: &Value) -> bool {
        nested_hooks::is_in_this_form(payload)
    }

    fn event(&self, raw: &Value) -> serde_json::Result<Option<Event>> {
        let payload = Payload::deserialize(raw)?;
        let input = |key: &str| raw["tool_input"][key].as_str();
        let action = match payload.tool_name.as_str() {
            // The event fires for failures too and has no exit code; the transcript has it.
            "Bash" => input("command").map(|it| {
                (
                    Action::Shell {
                        command: it.to_owned(),
                        dir: ShellDir::StartedIn(payload.cwd.clone()),
                    },
                    Outcome::Unknown,
                )
            }),
            "apply_patch" => {
                input("command").map(|patch| (Action::patch(patch), Outcome::Succeeded))
            }
            "mcp__coldstart__find" => {
                input("query").map(|query| (Action::Find(query.to_owned()), Outcome::Succeeded))
            }
            _ => None,
        };
        let output = raw["tool_response"]
            .as_str()
            .map_or(Output::Other, Output::of);
        // A patch that is applied through the shell is logged under the id of the shell call.
        let outer_id = raw["parent_tool_use_id"]
            .as_str()
            .filter(|_| payload.tool_name == "apply_patch");
        let id = outer_id.map(str::to_owned).or(payload.tool_use_id.clone());
        let call = action.map(|(action, outcome)| Call {
            id,
            action,
            outcome,
            output,
        });
        let mut event = payload.into_event(call);
        if let Some(event) = event
            .as_mut()
            .filter(|event| event.transcript.is_none() && raw["hook_event_name"] == "PostToolUse")
        {
            // Unlike Claude Code, it names a subagent's own transcript on tool events.
            event.transcript = raw["transcript_path"].as_str().map(Into::into);
        }
        Ok(event)
    }

    fn output(&self, payload: &Value, reply: &Reply) -> Value {
        match reply {
            // Codex wraps this text in an element of its own and escapes it, so our tags would
            // arrive garbled.
            Reply::KeepGoing(text) => {
                let inner: Vec<&str> = text
                    .lines()
                    .filter(|line| {
                        !line.starts_with("<coldstart-") && !line.starts_with("</coldstart-")
                    })
                    .collect();
                nested_hooks::output(payload, &Reply::KeepGoing(inner.join("\n")))
            }
            Reply::Context(_) => nested_hooks::output(payload, reply),
        }
    }

    fn read_line(&self, line: &[u8]) -> Vec<Logged> {
        transcript::read_line(line).into_iter().collect()
    }

    fn shell_session(&self, host: &Host) -> Option<Who> {
        let session = (host.variable)("CODEX_SESSION_ID")?;
        let subagent = (host.variable)("CODEX_THREAD_ID").filter(|thread| *thread != session);
        Some(Who::new(session, subagent))
    }

    fn has_guide(&self, repo: &Repo) -> bool {
        read_settings(&repo.root().join(GUIDE_FILE)).contains(GUIDE_START)
    }
}

fn command_of(server: &Table) -> &str {
    server
        .get("command")
        .and_then(|command| command.as_str())
        .unwrap_or_default()
}

fn arguments_of(server: &Table) -> impl Iterator<Item = &str> {
    server
        .get("args")
        .and_then(|list| list.as_array())
        .into_iter()
        .flatten()
        .filter_map(|argument| argument.as_str())
}
