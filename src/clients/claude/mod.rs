//! Claude Code.

mod fence;
mod tools;
mod transcript;

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::nested_hooks::{self, Payload};
use super::{
    Choices, Client, Hooks, Host, Transport, installed, launcher, npm_tool, read_settings,
};
use crate::repo::{Fence, Repo};
use crate::session::{Call, Event, Logged, Outcome, Reply, ShellDir, Who};
use crate::wiring::Wire;

const SETTINGS: &str = include_str!("../../../integrations/claude/settings.json");
const COMMAND: &str = include_str!("../../../integrations/claude/command.md");
/// Started in a subdirectory or a worktree, the client loads only the second. It runs a command
/// that both list once.
const SETTINGS_FILES: [&str; 2] = [".claude/settings.json", PERSONAL_SETTINGS];
const PERSONAL_SETTINGS: &str = ".claude/settings.local.json";
const SERVER_FILE: &str = ".mcp.json";

pub struct Claude;

impl Client for Claude {
    fn names(&self) -> &'static [&'static str] {
        &["claude", "claude-code", "1"]
    }

    fn is_in_use(&self, repo: &Repo, host: &Host) -> bool {
        host.has_any(repo, &[".claude", "CLAUDE.md"]) || (host.variable)("CLAUDECODE").is_some()
    }

    fn wires(&self, repo: &Repo, choices: Choices) -> Vec<Wire> {
        let settings = || {
            installed::hook_table(SETTINGS, &[("{{HOOK}}", self.command())], |handler| {
                handler["command"] == Claude.command()
            })
        };
        let mut wires: Vec<Wire> = SETTINGS_FILES[usize::from(choices.is_local)..]
            .iter()
            .map(|&file| Wire::new(file, settings()))
            .collect();
        // A rule loads beside either `CLAUDE.md` or `AGENTS.md`, whereas creating the first turns
        // the second off.
        wires.push(installed::guide_file(
            ".claude/rules/coldstart.md",
            installed::guide(choices.experience),
        ));
        wires.extend(installed::commands(".claude/commands/{{NAME}}.md", COMMAND));
        wires.push(installed::server_entry(
            SERVER_FILE,
            installed::plain_server(),
            |entry| *entry == installed::plain_server(),
            choices.experience,
        ));
        wires.extend(npm_tool::imported_guide(
            repo,
            "CLAUDE.md",
            "# Project guidance",
        ));
        wires
    }

    fn server_file(&self) -> Option<&'static str> {
        Some(SERVER_FILE)
    }

    fn personal_files(&self) -> &'static [&'static str] {
        &[PERSONAL_SETTINGS]
    }

    fn still_to_approve(&self, repo: &Repo, host: &Host, experience: Transport) -> Vec<String> {
        let json = |file: PathBuf| crate::text::parse_json(&read_settings(&file)).ok();
        let state = host
            .config_dir("CLAUDE_CONFIG_DIR", "")
            .and_then(|folder| json(folder.join(".claude.json")))
            .unwrap_or_default();
        let project =
            |folder: &std::path::Path| &state["projects"][folder.to_string_lossy().as_ref()];
        let user_settings = host
            .config_dir("CLAUDE_CONFIG_DIR", ".claude")
            .map(|folder| folder.join("settings.json"));
        let settings: Vec<Value> = SETTINGS_FILES
            .map(|file| repo.root().join(file))
            .into_iter()
            .chain(user_settings)
            .filter_map(json)
            .collect();
        let allows_server = |it: &Value| {
            it["enableAllProjectMcpServers"] == true
                || it["enabledMcpjsonServers"]
                    .as_array()
                    .is_some_and(|names| names.contains(&"coldstart".into()))
        };
        let is_trusted = repo
            .root()
            .ancestors()
            .any(|folder| project(folder)["hasTrustDialogAccepted"] == true);
        let has_server = json(repo.root().join(SERVER_FILE))
            .is_some_and(|it| it["mcpServers"]["coldstart"].is_object());
        let steps = [
            (!is_trusted, "start `claude` here and trust the folder"),
            (
                settings.iter().any(|it| it["disableAllHooks"] == true),
                "remove `disableAllHooks` from its settings",
            ),
            (
                experience == Transport::Mcp
                    && has_server
                    && !settings
                        .iter()
                        .chain([project(repo.root())])
                        .any(allows_server),
                "answer yes when it asks about the MCP server `coldstart`; no is preselected",
            ),
        ];
        steps
            .into_iter()
            .filter(|&(is_due, _)| is_due)
            .map(|(_, step)| step.to_owned())
            .collect()
    }

    fn add_to_fence(&self, fence: &mut Fence, repo: &Repo, host: &Host) {
        fence::add(fence, repo, host);
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }
}

impl Hooks for Claude {
    fn command(&self) -> String {
        launcher::in_unix_shell(self.name())
    }

    fn files(&self) -> &'static [&'static str] {
        &SETTINGS_FILES
    }

    fn speaks(&self, payload: &Value) -> bool {
        nested_hooks::is_in_this_form(payload)
    }

    fn event(&self, raw: &Value) -> serde_json::Result<Option<Event>> {
        let payload = Payload::deserialize(raw)?;
        let input = tools::Input::deserialize(&raw["tool_input"]).unwrap_or_default();
        // The event fires for successes only, and its directory is the one after the command.
        let action = tools::action(
            &payload.tool_name,
            input,
            ShellDir::EndedIn(payload.cwd.clone()),
        );
        let call = action.map(|action| Call {
            id: payload.tool_use_id.clone(),
            action,
            outcome: Outcome::Succeeded,
            output: tools::output(&raw["tool_response"]),
        });
        Ok(payload.into_event(call))
    }

    fn output(&self, payload: &Value, reply: &Reply) -> Value {
        nested_hooks::output(payload, reply)
    }

    fn read_line(&self, line: &[u8]) -> Vec<Logged> {
        transcript::read_line(line)
    }

    fn shell_session(&self, host: &Host) -> Option<Who> {
        Some(Who::new((host.variable)("CLAUDE_CODE_SESSION_ID")?, None))
    }

    fn project_dir(&self, host: &Host) -> Option<PathBuf> {
        (host.variable)("CLAUDE_PROJECT_DIR").map(PathBuf::from)
    }
}
