//! Codex.

mod tools;
mod transcript;
mod trust;

use serde::Deserialize;
use serde_json::Value;

use super::nested_hooks::{self, Payload};
use super::{
    Choices, Client, Hooks, Host, Install, InstallKind, PromptWrappers, Transport, guide, launcher,
    read_settings,
};
use crate::repo::Repo;
use crate::session::{Event, Logged, Reply, Who};

/// In words, since Codex escapes angle brackets in a reply that prolongs a turn.
const HERE_DOCUMENT: &str = "(with a quoted here-document of these lines)";
const HOOKS: &str = include_str!("../../../integrations/codex/hooks.json");
const SERVER: &str = include_str!("../../../integrations/codex/config.toml");
const SKILL: &str = include_str!("../../../integrations/codex/SKILL.md");
const HOOKS_FILE: &str = ".codex/hooks.json";
const GUIDE_FILE: &str = "AGENTS.md";
const GUIDE_START: &str = "<!-- coldstart:start -->";
const WRAPPERS: PromptWrappers = PromptWrappers {
    tag_prefixes: &["environment_context", "user_instructions"],
    machine_openings: &["<subagent_notification>"],
};

pub struct Codex;

impl Client for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn instruction_files(&self) -> &'static [&'static str] {
        &["AGENTS.override.md", ".codex/skills/**/*.md"]
    }

    fn is_in_use(&self, repo: &Repo, host: &Host) -> bool {
        host.has_any(repo, &[".codex"])
            || ["CODEX_HOME", "CODEX_SESSION_ID"]
                .iter()
                .any(|name| (host.variable)(name).is_some())
    }

    fn installs(&self, choices: Choices) -> Vec<Install> {
        let hooks = InstallKind::Hooks {
            template: HOOKS,
            command: self.command(),
            windows_command: Some(launcher::on_windows(self.name())),
        };
        let server = InstallKind::TomlServer {
            keys: ["mcp_servers", "coldstart"],
            text: SERVER,
            telltale_key: "default_tools_approval_mode",
        };
        let mut installs = vec![
            Install::new(HOOKS_FILE, hooks),
            Install::new(".codex/config.toml", server),
        ];
        // Hiding this file from git would hide whatever the user writes in it later.
        if !choices.is_local {
            let section = InstallKind::GuideSection {
                start: GUIDE_START,
                end: "<!-- coldstart:end -->",
                text: format!("#{}", guide::text(choices.transport)),
                npm_heading: "# AGENTS.md",
            };
            installs.push(Install::new(GUIDE_FILE, section));
        }
        let skills = InstallKind::Commands { template: SKILL };
        installs.push(Install::new(".agents/skills/{{NAME}}/SKILL.md", skills));
        installs
    }

    fn npm_script_prefix(&self) -> Option<&'static str> {
        Some("codex-")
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
                let text = without_our_tags(text).replace("<<'END'", HERE_DOCUMENT);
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

    fn has_guide(&self, repo: &Repo) -> bool {
        read_settings(&repo.root().join(GUIDE_FILE)).contains(GUIDE_START)
    }
}

/// Codex wraps the reason for going on in an element of its own and escapes it, so our tags would
/// arrive garbled.
fn without_our_tags(text: &str) -> String {
    let inner: Vec<&str> = text
        .lines()
        .filter(|line| !line.starts_with("<coldstart-") && !line.starts_with("</coldstart-"))
        .collect();
    inner.join("\n")
}
