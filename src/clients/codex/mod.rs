//! Codex.

mod instructions;
mod tools;
mod transcript;
mod trust;

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::nested_hooks::{self, Payload};
use super::{
    Choices, Client, Hooks, Host, Install, InstallKind, PromptWrappers, Transport, UserFolders,
    escaping, guide, install, launcher,
};
use crate::repo::Repo;
use crate::session::{Event, Logged, Reply, Who};

const HOOKS: &str = include_str!("../../../integrations/codex/hooks.json");
const SERVER: &str = include_str!("../../../integrations/codex/config.toml");
const HOOKS_FILE: &str = ".codex/hooks.json";
const USER_HOOKS_FILE: &str = "hooks.json";
const SETTINGS_FILE: &str = "config.toml";
const WRAPPERS: PromptWrappers = PromptWrappers {
    tag_prefixes: &["environment_context", "user_instructions"],
    machine_openings: &["<subagent_notification>"],
};

pub struct Codex;

impl Codex {
    fn hook_table(&self, windows_command: String) -> InstallKind {
        InstallKind::Hooks {
            template: HOOKS,
            command: self.command(),
            windows_command: Some(windows_command),
            upgrades: Vec::new(),
        }
    }
}

fn server() -> InstallKind {
    InstallKind::TomlServer {
        keys: ["mcp_servers", "coldstart"],
        text: SERVER,
        telltale_key: "default_tools_approval_mode",
    }
}

impl Client for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn instruction_files(&self) -> &'static [&'static str] {
        &["AGENTS.override.md", ".codex/skills/**/*.md"]
    }

    fn signs(&self) -> &'static [&'static str] {
        &[".codex"]
    }

    fn user_folder(&self, host: &Host) -> Option<PathBuf> {
        host.config_dir("CODEX_HOME", ".codex")
    }

    fn installs(&self, choices: Choices) -> Vec<Install> {
        let hooks = self.hook_table(launcher::on_windows(self.name()));
        let mut installs = vec![
            Install::new(HOOKS_FILE, hooks),
            Install::new(".codex/config.toml", server()),
        ];
        // Hiding this file from git would hide whatever the user writes in it later.
        if !choices.is_local {
            let section = InstallKind::GuideSection {
                start: instructions::SECTION_START,
                end: instructions::SECTION_END,
                text: format!("#{}", guide::text(choices.transport)),
                npm_heading: "# AGENTS.md",
            };
            installs.push(Install::new(guide::COMMON_FILE, section));
        }
        installs.push(install::skills(".agents"));
        installs
    }

    fn user_installs(&self, folders: UserFolders, _: Transport) -> Vec<Install> {
        let hooks = self.hook_table(launcher::anywhere_on_windows(self.name()));
        vec![
            Install::new(folders.own.join(USER_HOOKS_FILE), hooks),
            Install::new(folders.own.join(SETTINGS_FILE), server()),
            install::skills(folders.own),
        ]
    }

    fn has_room_for_section(&self, repo: &Repo, host: &Host) -> bool {
        instructions::Rules::load(repo, host).have_room_for_guide(repo)
    }

    fn npm_script_prefix(&self) -> Option<&'static str> {
        Some("codex-")
    }

    fn still_to_approve(&self, repo: &Repo, host: &Host, _: Transport) -> Vec<String> {
        trust::still_to_give(repo, host, &self.command())
    }

    fn still_to_approve_globally(&self, host: &Host) -> Vec<String> {
        trust::still_to_give_globally(host, &self.command())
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

    fn user_file(&self) -> &'static str {
        USER_HOOKS_FILE
    }

    fn loads_from_main_checkout(&self) -> bool {
        true
    }

    fn speaks(&self, payload: &Value) -> bool {
        nested_hooks::is_in_this_form(payload)
    }

    fn event(&self, raw: &Value) -> serde_json::Result<Option<Event>> {
        let payload = Payload::deserialize(raw)?;
        let call = tools::call(&payload, raw);
        let Some(mut event) = payload.into_event(call, WRAPPERS) else {
            return Ok(None);
        };
        if event.transcript.is_none() && raw["hook_event_name"] == "PostToolUse" {
            // Unlike Claude Code, it names a subagent's own transcript on tool events.
            event.transcript = raw["transcript_path"].as_str().map(Into::into);
        }
        Ok(Some(event))
    }

    fn prompt_wrappers(&self) -> PromptWrappers {
        WRAPPERS
    }

    fn output(&self, payload: &Value, reply: &Reply) -> Value {
        match reply {
            Reply::KeepGoing(text) => {
                // Codex wraps this one in an element of its own, and escapes it.
                let text = escaping::without_tags(text);
                nested_hooks::output(payload, &Reply::KeepGoing(text))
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

    /// Its commands name their own folders, so an agent is where its latest one ran.
    fn caller_of_payload(&self, payload: &Value) -> Option<String> {
        let is_located = payload["tool_name"] == "Bash" || payload["tool_name"] == "apply_patch";
        let thread = payload["agent_id"]
            .as_str()
            .or(payload["session_id"].as_str())?;
        is_located.then(|| thread.to_owned())
    }

    fn caller_of_request(&self, meta: &Value) -> Option<String> {
        meta["threadId"].as_str().map(str::to_owned)
    }

    fn has_guide(&self, repo: &Repo, host: &Host) -> bool {
        instructions::Rules::load(repo, host).load_guide(repo)
    }
}
