//! Claude Code.

mod approval;
mod fence;
mod tools;
mod transcript;

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::install::plain_server;
use super::nested_hooks::{self, Payload};
use super::{
    Choices, Client, Hooks, Host, Install, InstallKind, PromptWrappers, Transport, guide, launcher,
};
use crate::repo::{Fence, Repo};
use crate::session::{Event, Logged, Reply, ShellDir, ToolCall, Who};

const SETTINGS: &str = include_str!("../../../integrations/claude/settings.json");
const COMMAND: &str = include_str!("../../../integrations/claude/command.md");
/// Started in a subdirectory or a worktree, the client loads only the second. It runs a command
/// that both list once.
const SETTINGS_FILES: [&str; 2] = [SHARED_SETTINGS, PERSONAL_SETTINGS];
const SHARED_SETTINGS: &str = ".claude/settings.json";
const PERSONAL_SETTINGS: &str = ".claude/settings.local.json";
const SERVER_FILE: &str = ".mcp.json";
const WRAPPERS: PromptWrappers = PromptWrappers {
    tag_prefixes: &[
        "ide_",
        "task-notification",
        "local-command-",
        "command-",
        "bash-",
    ],
    machine_openings: &[
        "<task-notification>",
        "Stop hook feedback:",
        "This session is being continued from a previous conversation",
    ],
};

pub struct Claude;

impl Client for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn instruction_files(&self) -> &'static [&'static str] {
        &[
            "CLAUDE.md",
            "CLAUDE.local.md",
            "**/.claude/{agents,commands,rules,skills}/**/*.md",
        ]
    }

    fn is_in_use(&self, repo: &Repo, host: &Host) -> bool {
        host.has_any(repo, &[".claude", "CLAUDE.md"]) || (host.variable)("CLAUDECODE").is_some()
    }

    fn installs(&self, choices: Choices) -> Vec<Install> {
        let mut installs = Vec::new();
        for file in SETTINGS_FILES {
            if choices.is_local && file == SHARED_SETTINGS {
                continue;
            }
            let hooks = InstallKind::Hooks {
                template: SETTINGS,
                command: self.command(),
                windows_command: None,
            };
            installs.push(Install::new(file, hooks));
        }
        let rule = InstallKind::GuideFile {
            text: guide::text(choices.transport),
        };
        let commands = InstallKind::Commands { template: COMMAND };
        let server = InstallKind::JsonServer {
            entry: plain_server(),
        };
        let npm_import = InstallKind::NpmGuideImport {
            npm_heading: "# Project guidance",
        };
        installs.extend([
            // A rule loads beside either `CLAUDE.md` or `AGENTS.md`, whereas creating the first
            // turns the second off.
            Install::new(".claude/rules/coldstart.md", rule),
            Install::new(".claude/commands/{{NAME}}.md", commands),
            Install::new(SERVER_FILE, server),
            Install::new("CLAUDE.md", npm_import),
        ]);
        installs
    }

    fn personal_files(&self) -> &'static [&'static str] {
        &[PERSONAL_SETTINGS]
    }

    fn still_to_approve(&self, repo: &Repo, host: &Host, transport: Transport) -> Vec<String> {
        approval::still_to_give(repo, host, transport)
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
        let input = tools::ToolInput::deserialize(&raw["tool_input"]).unwrap_or_default();
        // The event's directory is the one after the command.
        let action = tools::action(
            &payload.tool_name,
            input,
            ShellDir::EndedIn(payload.cwd.clone()),
        );
        let (outcome, output) = tools::result(raw);
        let call = action.map(|action| ToolCall {
            id: payload.tool_use_id.clone(),
            action,
            outcome,
            output,
        });
        Ok(payload.into_event(call, WRAPPERS))
    }

    fn prompt_wrappers(&self) -> PromptWrappers {
        WRAPPERS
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
