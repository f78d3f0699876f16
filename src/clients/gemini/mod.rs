//! Gemini CLI. Its hooks have Claude Code's layout and replies, with events and tools of its own.

mod delegations;
mod tools;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::install::plain_server;
use super::nested_hooks::{self, Payload};
use super::{
    Choices, Client, Hooks, Host, Install, InstallKind, PromptWrappers, Transport, UserFolders,
    deny_rules, escaping, fields_of, guide, launcher, mentions, read_json_settings,
};
use crate::repo::{Fence, Repo, native_path};
use crate::session::{Delivery, Event, Logged, Moment, Reply};

const SETTINGS: &str = include_str!("../../../integrations/gemini/settings.json");
const COMMAND: &str = include_str!("../../../integrations/gemini/command.toml");
const SETTINGS_FILE: &str = ".gemini/settings.json";
pub(super) const INSTRUCTIONS_FILE: &str = "GEMINI.md";
/// The files that a prompt names with `@` follow it.
const ATTACHMENTS: &str = "--- Content from referenced files ---";
const WRAPPERS: PromptWrappers = PromptWrappers {
    tag_prefixes: &["hook_context"],
    // Our own commands, which arrive expanded.
    machine_openings: &["Run `coldstart "],
};

pub struct Gemini;

impl Gemini {
    fn installs_in(&self, folder: &Path) -> Vec<Install> {
        let settings = folder.join(self.user_file());
        let mut entry = plain_server();
        // Otherwise each call needs approval, and a headless run is not offered the tools.
        entry["trust"] = json!(true);
        let commands = InstallKind::Commands { template: COMMAND };
        vec![
            Install::new(&settings, InstallKind::hooks(SETTINGS, self.command())),
            Install::new(&settings, InstallKind::JsonServer { entry }),
            Install::new(folder.join("commands/{{NAME}}.toml"), commands),
        ]
    }
}

impl Client for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn instruction_files(&self) -> &'static [&'static str] {
        &[INSTRUCTIONS_FILE, ".gemini/**/*.md"]
    }

    fn signs(&self) -> &'static [&'static str] {
        &[".gemini", INSTRUCTIONS_FILE]
    }

    /// Its variable stands for the home folder.
    fn user_folder(&self, host: &Host) -> Option<PathBuf> {
        Some(host.config_dir("GEMINI_CLI_HOME", "")?.join(".gemini"))
    }

    /// No guide file, since Copilot would load that too.
    fn installs(&self, _: Choices) -> Vec<Install> {
        self.installs_in(Path::new(".gemini"))
    }

    fn user_installs(&self, folders: UserFolders, _: Transport) -> Vec<Install> {
        self.installs_in(folders.own)
    }

    fn still_to_approve(&self, repo: &Repo, host: &Host, _: Transport) -> Vec<String> {
        let folder = self.user_folder(host).unwrap_or_default();
        let rules = read_json_settings(&folder.join("trustedFolders.json"));
        let is_trusted = fields_of(&rules).any(|(path, rule)| match rule.as_str() {
            Some("TRUST_FOLDER") => repo.root().starts_with(path),
            Some("TRUST_PARENT") => Path::new(path)
                .parent()
                .is_some_and(|it| repo.root().starts_with(it)),
            _ => false,
        });
        if is_trusted {
            return Vec::new();
        }
        let step = "start `gemini` at the root, trust the folder, and allow `coldstart` commands \
            when asked";
        vec![step.to_owned()]
    }

    fn add_to_fence(&self, fence: &mut Fence, repo: &Repo, host: &Host) {
        fence.add_rule_files(&deny_rules::projects(repo, host), ".geminiignore");
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }
}

impl Hooks for Gemini {
    fn command(&self) -> String {
        launcher::in_either_shell_without_variables(self.name())
    }

    fn files(&self) -> &'static [&'static str] {
        &[SETTINGS_FILE]
    }

    fn user_file(&self) -> &'static str {
        "settings.json"
    }

    fn merges_equal_commands(&self) -> bool {
        true
    }

    fn speaks(&self, payload: &Value) -> bool {
        nested_hooks::is_in_this_form(payload)
    }

    fn event(&self, raw: &Value) -> serde_json::Result<Option<Event>> {
        let mut payload = Payload::deserialize(raw)?;
        let is_delegation = payload.tool_name == "invoke_agent";
        let event = match payload.hook_event_name.as_str() {
            "BeforeTool" if is_delegation => "SubagentStart",
            "AfterTool" if is_delegation => "SubagentStop",
            "AfterTool" => "PostToolUse",
            "BeforeAgent" => "UserPromptSubmit",
            "AfterAgent" => "Stop",
            "SessionEnd" => "SessionEnd",
            "SessionStart" => {
                // On a resume, it is not the file that later events name.
                payload.transcript_path = None;
                "SessionStart"
            }
            _ => return Ok(None),
        };
        payload.hook_event_name = event.to_owned();
        if is_delegation {
            payload.agent_id = Some(delegations::id_of(&raw["tool_input"]));
        }
        if let Some(end) = payload.prompt.find(ATTACHMENTS) {
            payload.prompt.truncate(end);
        }
        let call = tools::call(&payload, raw);
        Ok(payload.into_event(call, WRAPPERS))
    }

    fn attribute(&self, event: &mut Event, repo: &Repo) {
        delegations::follow(event, repo);
    }

    fn prompt_wrappers(&self) -> PromptWrappers {
        WRAPPERS
    }

    fn output(&self, payload: &Value, reply: &Reply) -> Value {
        match reply {
            Reply::Context(text) => {
                let text = escaping::with_square_tags(text);
                nested_hooks::output(payload, &Reply::Context(text))
            }
            Reply::KeepGoing(_) => nested_hooks::output(payload, reply),
        }
    }

    /// Context at a session's start is lost after `/clear`, and keeps a command from expanding.
    fn delivery(&self, event: &Event) -> Delivery {
        match event.moment {
            Moment::SessionStart(_) | Moment::SubagentStart => Delivery::Refused,
            _ => Delivery::Promised,
        }
    }

    /// Its event for that fires before every request, whether or not one follows.
    fn compacts_unannounced(&self) -> bool {
        true
    }

    fn read_line(&self, line: &[u8]) -> Vec<Logged> {
        let is_compression = mentions(line, &["\"removeIds\""])
            && serde_json::from_slice(line)
                .is_ok_and(|it: Value| it["$patch"]["removeIds"][0].is_string());
        Vec::from_iter(is_compression.then_some(Logged::Compacted))
    }

    fn project_dir(&self, host: &Host) -> Option<PathBuf> {
        (host.variable)("GEMINI_PROJECT_DIR")
            .as_deref()
            .map(native_path)
    }

    fn has_guide(&self, repo: &Repo, host: &Host) -> bool {
        let mut settings = read_json_settings(&repo.root().join(SETTINGS_FILE));
        if settings["context"]["fileName"].is_null() {
            let folder = self.user_folder(host).unwrap_or_default();
            settings = read_json_settings(&folder.join(self.user_file()));
        }
        let names = settings["context"]["fileName"].to_string();
        guide::is_reached_from(repo.root(), INSTRUCTIONS_FILE)
            || (names.contains(guide::COMMON_FILE)
                && guide::is_in(&repo.root().join(guide::COMMON_FILE)))
    }
}
