//! GitHub Copilot, on the command line and in VS Code. The editor's part is written from its
//! documentation, and has not been run. Both may also run Claude Code's hook files.

mod tools;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::nested_hooks::{self, Payload};
use super::{
    Choices, Client, Hooks, Host, Install, InstallKind, PromptWrappers, Transport, UserFolders,
    claude, fields_of, gemini, guide, install, items_of, launcher, read_json_settings,
};
use crate::repo::{Repo, native_path};
use crate::session::{Event, Reply, Who};

/// In the one layout that both read.
const HOOKS: &str = include_str!("../../../integrations/copilot/hooks.json");
const HOOKS_FILE: &str = ".github/hooks/coldstart.json";
/// The command line sets these for its hooks.
const VARIABLES: [&str; 2] = ["COPILOT_CLI", "COPILOT_PROJECT_DIR"];
/// Its payloads hold much that we never read, such as a file's text.
const COMMON_KEYS: [&str; 7] = [
    "hook_event_name",
    "session_id",
    "agent_id",
    "cwd",
    "source",
    "prompt",
    "stop_hook_active",
];
const WRAPPERS: PromptWrappers = PromptWrappers {
    tag_prefixes: &["skill-context", "system_"],
    machine_openings: &["The user explicitly invoked the \"/"],
};

pub struct Copilot;

impl Client for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn instruction_files(&self) -> &'static [&'static str] {
        &[
            ".github/copilot-instructions.md",
            ".github/{agents,instructions,prompts,skills}/**/*.md",
        ]
    }

    fn signs(&self) -> &'static [&'static str] {
        &[
            ".github/copilot-instructions.md",
            ".github/instructions",
            ".github/hooks",
        ]
    }

    fn user_folder(&self, host: &Host) -> Option<PathBuf> {
        host.config_dir("COPILOT_HOME", ".copilot")
    }

    /// No guide file, since it would load that beside those of other clients.
    fn installs(&self, _: Choices) -> Vec<Install> {
        vec![
            Install::new(HOOKS_FILE, InstallKind::hooks(HOOKS, self.command())),
            install::skills(".agents"),
            Install::new(claude::SERVER_FILE, InstallKind::plain_server()),
        ]
    }

    fn user_installs(&self, UserFolders { own, .. }: UserFolders, _: Transport) -> Vec<Install> {
        let hooks = InstallKind::hooks(HOOKS, self.command());
        vec![
            Install::new(own.join(self.user_file()), hooks),
            install::skills(own),
            Install::new(own.join("mcp-config.json"), InstallKind::plain_server()),
        ]
    }

    fn still_to_approve(&self, repo: &Repo, host: &Host, _: Transport) -> Vec<String> {
        let folder = self.user_folder(host).unwrap_or_default();
        let state = read_json_settings(&folder.join("config.json"));
        let mut trusted = items_of(&state["trustedFolders"]).iter();
        if trusted.any(|it| it.as_str().is_some_and(|it| repo.root().starts_with(it))) {
            return Vec::new();
        }
        let step = "trust the folder in `copilot` or in VS Code, and allow `coldstart` commands \
            when asked; until then it skips the hooks silently";
        vec![step.to_owned()]
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }
}

impl Hooks for Copilot {
    fn command(&self) -> String {
        launcher::in_either_shell(self.name())
    }

    fn files(&self) -> &'static [&'static str] {
        &[HOOKS_FILE]
    }

    fn user_file(&self) -> &'static str {
        "hooks/coldstart.json"
    }

    fn has_borrowed(&self, entry: &str, payload: &Value, host: &Host) -> bool {
        let transcript = payload["transcript_path"].as_str().unwrap_or_default();
        let is_in_editor = transcript.to_lowercase().contains("github.copilot-chat");
        // A client that was started from Copilot's shell inherits its variables.
        let is_on_command_line = VARIABLES.iter().any(|it| (host.variable)(it).is_some())
            && !is_named_after_session(transcript, payload);
        entry == claude::Claude.name()
            && self.speaks(payload)
            && (is_in_editor || is_on_command_line)
    }

    fn speaks(&self, payload: &Value) -> bool {
        nested_hooks::is_in_this_form(payload) || starts_subagent(payload)
    }

    /// The transcript is left out, since it lags behind the events.
    fn event(&self, raw: &Value) -> serde_json::Result<Option<Event>> {
        let fields = fields_of(raw).filter(|(key, _)| COMMON_KEYS.contains(&key.as_str()));
        let mut common: Value = fields.map(|(key, it)| (key.clone(), it.clone())).collect();
        if starts_subagent(raw) {
            common["hook_event_name"] = json!("SubagentStart");
        }
        // Inside a subagent, the session's id is the subagent's own.
        for key in ["sessionId", "parent_agent_id"] {
            if raw[key].is_string() {
                common["session_id"] = raw[key].clone();
            }
        }
        let payload = Payload::deserialize(common)?;
        let call = tools::call(raw, &payload.cwd);
        Ok(payload.into_event(call, WRAPPERS))
    }

    fn prompt_wrappers(&self) -> PromptWrappers {
        WRAPPERS
    }

    /// The command line reads the flat fields, and the editor the nested ones.
    fn output(&self, payload: &Value, reply: &Reply) -> Value {
        let mut flat = match reply {
            Reply::Context(text) => json!({"additionalContext": text}),
            Reply::KeepGoing(text) => json!({"decision": "block", "reason": text}),
        };
        let mut nested = flat.clone();
        let event = payload["hook_event_name"].as_str();
        nested["hookEventName"] = json!(event.unwrap_or("SubagentStart"));
        flat["hookSpecificOutput"] = nested;
        flat
    }

    fn shell_session(&self, host: &Host) -> Option<Who> {
        Some(Who::new((host.variable)("COPILOT_AGENT_SESSION_ID")?, None))
    }

    fn project_dir(&self, host: &Host) -> Option<PathBuf> {
        (host.variable)("COPILOT_PROJECT_DIR")
            .as_deref()
            .map(native_path)
    }

    fn has_guide(&self, repo: &Repo, _: &Host) -> bool {
        let files = [
            guide::COMMON_FILE,
            claude::GUIDE_FILE,
            claude::INSTRUCTIONS_FILE,
            gemini::INSTRUCTIONS_FILE,
            ".github/copilot-instructions.md",
        ];
        files.iter().any(|it| guide::is_in(&repo.root().join(it)))
    }
}

/// On the command line, this one payload does not name its event.
fn starts_subagent(payload: &Value) -> bool {
    payload["sessionId"].is_string()
        && payload["agent_id"].is_string()
        && payload["hook_event_name"].is_null()
}

/// Claude Code's transcript is.
fn is_named_after_session(transcript: &str, payload: &Value) -> bool {
    let name = Path::new(transcript).file_name().and_then(|it| it.to_str());
    name.zip(payload["session_id"].as_str())
        .is_some_and(|(name, session)| name.contains(session))
}
