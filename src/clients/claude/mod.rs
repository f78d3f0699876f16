//! Claude Code.

mod approval;
mod fence;
mod tools;
mod transcript;

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::nested_hooks::{self, Payload};
use super::{
    Choices, Client, Hooks, Host, Install, InstallKind, PromptWrappers, Transport, UserFolders,
    guide, launcher, reach, read_settings,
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
pub(super) const SERVER_FILE: &str = ".mcp.json";
pub(super) const GUIDE_FILE: &str = ".claude/rules/coldstart.md";
pub(super) const INSTRUCTIONS_FILE: &str = "CLAUDE.md";
const USER_SETTINGS: &str = "settings.json";
/// The user's servers are among the client's own state.
const STATE_FILE: &str = ".claude.json";
/// That of release 3.0.0.
const EARLIER_MATCHER: &str =
    "Bash|Read|Edit|MultiEdit|Write|NotebookEdit|Grep|Glob|mcp__coldstart__.*";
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

impl Claude {
    fn settings(&self) -> InstallKind {
        let matcher = EARLIER_MATCHER.replace("Bash", "Bash|PowerShell");
        InstallKind::Hooks {
            template: SETTINGS,
            command: self.command(),
            windows_command: None,
            upgrades: vec![
                (launcher::in_unix_shell(self.name()), self.command()),
                (EARLIER_MATCHER.to_owned(), matcher),
            ],
        }
    }
}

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

    fn signs(&self) -> &'static [&'static str] {
        &[".claude", INSTRUCTIONS_FILE]
    }

    fn user_folder(&self, host: &Host) -> Option<PathBuf> {
        host.config_dir("CLAUDE_CONFIG_DIR", ".claude")
    }

    fn installs(&self, choices: Choices) -> Vec<Install> {
        let mut installs = Vec::new();
        for file in SETTINGS_FILES {
            if choices.is_local && file == SHARED_SETTINGS {
                continue;
            }
            installs.push(Install::new(file, self.settings()));
        }
        let rule = InstallKind::GuideFile {
            text: guide::text(choices.transport),
        };
        let commands = InstallKind::Commands { template: COMMAND };
        let npm_import = InstallKind::NpmGuideImport {
            npm_heading: "# Project guidance",
        };
        installs.extend([
            // A rule loads beside either `CLAUDE.md` or `AGENTS.md`, whereas creating the first
            // turns the second off.
            Install::new(GUIDE_FILE, rule),
            Install::new(".claude/commands/{{NAME}}.md", commands),
            Install::new(SERVER_FILE, InstallKind::plain_server()),
            Install::new(INSTRUCTIONS_FILE, npm_import),
        ]);
        installs
    }

    fn user_installs(&self, folders: UserFolders, _: Transport) -> Vec<Install> {
        let UserFolders { own, home } = folders;
        let is_usual = own == home.join(".claude") && !own.join(STATE_FILE).exists();
        let state = if is_usual { home } else { own }.join(STATE_FILE);
        let commands = InstallKind::Commands { template: COMMAND };
        vec![
            Install::new(own.join(USER_SETTINGS), self.settings()),
            Install::new(own.join("commands/{{NAME}}.md"), commands),
            Install::new(state, InstallKind::plain_server()),
        ]
    }

    /// Otherwise the model has to search for a tool before it can call it.
    fn tool_metadata(&self, peer: &str) -> Option<Map<String, Value>> {
        let always_load = ("anthropic/alwaysLoad".to_owned(), Value::Bool(true));
        peer.contains(self.name())
            .then(|| Map::from_iter([always_load]))
    }

    fn personal_files(&self) -> &'static [&'static str] {
        &[PERSONAL_SETTINGS]
    }

    fn still_to_approve(&self, repo: &Repo, host: &Host, transport: Transport) -> Vec<String> {
        approval::still_to_give(repo, host, transport)
    }

    fn still_to_approve_globally(&self, host: &Host) -> Vec<String> {
        approval::still_to_give_globally(host)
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
        launcher::in_either_shell(self.name())
    }

    fn files(&self) -> &'static [&'static str] {
        &SETTINGS_FILES
    }

    fn user_file(&self) -> &'static str {
        USER_SETTINGS
    }

    fn merges_equal_commands(&self) -> bool {
        true
    }

    fn loads_from_main_checkout(&self) -> bool {
        true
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

    /// A subagent may have a worktree of its own, so each call is announced.
    fn caller_of_payload(&self, payload: &Value) -> Option<String> {
        let id = payload["tool_use_id"].as_str()?;
        (payload["hook_event_name"] == "PreToolUse").then(|| id.to_owned())
    }

    fn caller_of_request(&self, meta: &Value) -> Option<String> {
        meta["claudecode/toolUseId"].as_str().map(str::to_owned)
    }

    /// Where the project has our hooks, whether it also has the guide is its own choice. The
    /// personal file does not count, since it stays on a branch that has neither.
    fn has_guide(&self, repo: &Repo, _: &Host) -> bool {
        let root = repo.root();
        let loads_common_file = !root.join(INSTRUCTIONS_FILE).exists();
        reach::registers(&read_settings(&root.join(SHARED_SETTINGS)), self)
            || root.ancestors().any(|it| it.join(GUIDE_FILE).exists())
            || guide::is_reached_from(root, INSTRUCTIONS_FILE)
            || (loads_common_file && guide::is_in(&root.join(guide::COMMON_FILE)))
    }

    fn shell_session(&self, host: &Host) -> Option<Who> {
        Some(Who::new((host.variable)("CLAUDE_CODE_SESSION_ID")?, None))
    }

    fn project_dir(&self, host: &Host) -> Option<PathBuf> {
        (host.variable)("CLAUDE_PROJECT_DIR").map(PathBuf::from)
    }
}
