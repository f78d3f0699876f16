//! Cursor. It is written from its documentation and from others' reports, and has not been run.

mod payload;
mod tools;
mod transcript;

use std::path::PathBuf;

use serde_json::{Value, json};

use super::deny_rules::{self, PatternBases};
use super::{
    Choices, Client, Hooks, Host, Install, InstallKind, Transport, UserFolders, guide, launcher,
    reach,
};
use crate::repo::{Fence, Repo, native_path};
use crate::session::{Delivery, Event, Logged, Moment, Reply, Who};

const HOOKS: &str = include_str!("../../../integrations/cursor/hooks.json");
const RULE: &str = include_str!("../../../integrations/cursor/rule.mdc");
const COMMAND: &str = include_str!("../../../integrations/cursor/command.md");
const HOOKS_FILE: &str = ".cursor/hooks.json";
const GUIDE_FILE: &str = ".cursor/rules/coldstart.mdc";

pub struct Cursor;

impl Client for Cursor {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn instruction_files(&self) -> &'static [&'static str] {
        &[
            ".cursorrules",
            "**/.cursor/{commands,rules,skills}/**/*.{md,mdc}",
        ]
    }

    fn signs(&self) -> &'static [&'static str] {
        &[".cursor", ".cursorrules"]
    }

    fn user_folder(&self, host: &Host) -> Option<PathBuf> {
        host.config_dir("CURSOR_CONFIG_DIR", ".cursor")
    }

    fn installs(&self, choices: Choices) -> Vec<Install> {
        let rule = InstallKind::GuideFile {
            text: RULE.replace("{{GUIDE}}", &guide::text(choices.transport)),
        };
        let commands = InstallKind::Commands { template: COMMAND };
        vec![
            Install::new(HOOKS_FILE, InstallKind::hooks(HOOKS, self.command())),
            Install::new(GUIDE_FILE, rule),
            Install::new(".cursor/mcp.json", server()),
            Install::new(".cursor/commands/{{NAME}}.md", commands),
        ]
    }

    fn user_installs(&self, UserFolders { own, .. }: UserFolders, _: Transport) -> Vec<Install> {
        // Unlike a project's, this file serves one system.
        let command = if cfg!(windows) {
            launcher::anywhere_on_windows(self.name())
        } else {
            self.command()
        };
        let commands = InstallKind::Commands { template: COMMAND };
        vec![
            Install::new(
                own.join(self.user_file()),
                InstallKind::hooks(HOOKS, command),
            ),
            Install::new(own.join("mcp.json"), server()),
            Install::new(own.join("commands/{{NAME}}.md"), commands),
        ]
    }

    fn npm_script_prefix(&self) -> Option<&'static str> {
        Some("cursor-")
    }

    /// Cursor keeps its approvals where we cannot read them.
    fn still_to_approve(&self, _: &Repo, _: &Host, transport: Transport) -> Vec<String> {
        let mut approvals =
            "if you have not yet: trust the workspace, allow `coldstart` commands when asked"
                .to_owned();
        if transport == Transport::Mcp {
            approvals += ", and enable the MCP server `coldstart`";
        }
        let mut steps = vec![approvals];
        if cfg!(windows) {
            steps.push(
                "put the `sh` of Git for Windows on PATH; the hooks run through it".to_owned(),
            );
        }
        steps
    }

    fn add_to_fence(&self, fence: &mut Fence, repo: &Repo, host: &Host) {
        let projects = deny_rules::projects(repo, host);
        fence.add_rule_files(&projects, ".cursorignore");
        // Its command-line agent has permission rules too.
        let user_folder = self.user_folder(host);
        for project in projects {
            let bases = PatternBases {
                start: project,
                slash: None,
                home: host.environment.home.as_deref(),
            };
            deny_rules::add(fence, &project.join(".cursor/cli.json"), &bases);
            if let Some(folder) = &user_folder {
                deny_rules::add(fence, &folder.join("cli-config.json"), &bases);
            }
        }
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }
}

/// The editor does not start servers in the project; it fills this variable in.
fn server() -> InstallKind {
    let entry = json!({"command": "coldstart", "args": ["mcp", "--root", "${workspaceFolder}"]});
    InstallKind::JsonServer { entry }
}

impl Hooks for Cursor {
    fn command(&self) -> String {
        launcher::in_any_shell(self.name())
    }

    fn files(&self) -> &'static [&'static str] {
        &[HOOKS_FILE]
    }

    fn user_file(&self) -> &'static str {
        "hooks.json"
    }

    fn speaks(&self, payload: &Value) -> bool {
        payload["hook_event_name"]
            .as_str()
            .is_some_and(|name| name.starts_with(char::is_lowercase))
    }

    fn event(&self, raw: &Value) -> serde_json::Result<Option<Event>> {
        payload::event(raw)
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

    /// Context in the reply to a prompt is undocumented.
    fn delivery(&self, event: &Event) -> Delivery {
        match event.moment {
            Moment::Prompt(_) => Delivery::Doubtful,
            _ => Delivery::Promised,
        }
    }

    /// Where the project has our hooks, whether it also has the guide is its own choice.
    fn has_guide(&self, repo: &Repo, _: &Host) -> bool {
        reach::is_wired_in(self, repo)
            || repo.root().join(GUIDE_FILE).exists()
            || guide::is_in(&repo.root().join(guide::COMMON_FILE))
    }

    fn read_line(&self, line: &[u8]) -> Vec<Logged> {
        transcript::read_line(line)
    }

    fn shell_session(&self, host: &Host) -> Option<Who> {
        Some(Who::new((host.variable)("CURSOR_CONVERSATION_ID")?, None))
    }

    fn project_dir(&self, host: &Host) -> Option<PathBuf> {
        (host.variable)("CURSOR_PROJECT_DIR")
            .as_deref()
            .map(native_path)
    }
}
