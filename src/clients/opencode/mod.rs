//! OpenCode. It has no command hooks, so a plugin of ours relays its events in Claude Code's form.

mod tools;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::nested_hooks::{self, Payload};
use super::{
    Choices, Client, Hooks, Host, Install, InstallKind, PromptWrappers, Transport, UserFolders,
    guide, launcher,
};
use crate::repo::Repo;
use crate::session::{Event, Reply, Who};

const PLUGIN: &str = include_str!("../../../integrations/opencode/plugin.js");
const COMMAND: &str = include_str!("../../../integrations/opencode/command.md");
const WRAPPERS: PromptWrappers = PromptWrappers {
    tag_prefixes: &[],
    // Our own commands, which arrive expanded.
    machine_openings: &["Run `coldstart "],
};

pub struct OpenCode;

impl OpenCode {
    /// The plugin also registers the server, since OpenCode rewrites its own settings files.
    fn installs_in(&self, folder: &Path, transport: Transport) -> Vec<Install> {
        let mut text = PLUGIN.replace("{{FOLDERS}}", &launcher::INSTALL_FOLDERS.join(":"));
        if transport == Transport::Mcp {
            text = text.replace("HAS_SERVER = false", "HAS_SERVER = true");
        }
        let commands = InstallKind::Commands { template: COMMAND };
        vec![
            Install::new(folder.join(self.user_file()), InstallKind::Plugin { text }),
            Install::new(folder.join("commands/{{NAME}}.md"), commands),
        ]
    }
}

impl Client for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn instruction_files(&self) -> &'static [&'static str] {
        &[".opencode/**/*.md"]
    }

    fn signs(&self) -> &'static [&'static str] {
        &[".opencode", "opencode.json", "opencode.jsonc"]
    }

    fn user_folder(&self, host: &Host) -> Option<PathBuf> {
        if (host.variable)("OPENCODE_CONFIG_DIR").is_some() {
            return host.config_dir("OPENCODE_CONFIG_DIR", "");
        }
        Some(
            host.config_dir("XDG_CONFIG_HOME", ".config")?
                .join("opencode"),
        )
    }

    /// No guide file: creating the common one would turn off the file that it falls back on.
    fn installs(&self, choices: Choices) -> Vec<Install> {
        self.installs_in(Path::new(".opencode"), choices.transport)
    }

    fn user_installs(&self, folders: UserFolders, transport: Transport) -> Vec<Install> {
        self.installs_in(folders.own, transport)
    }

    fn still_to_approve(&self, _: &Repo, _: &Host, _: Transport) -> Vec<String> {
        Vec::new()
    }

    fn hooks(&self) -> Option<&dyn Hooks> {
        Some(self)
    }
}

impl Hooks for OpenCode {
    fn command(&self) -> String {
        launcher::bare(self.name())
    }

    fn files(&self) -> &'static [&'static str] {
        &[".opencode/plugins/coldstart.js"]
    }

    fn user_file(&self) -> &'static str {
        "plugins/coldstart.js"
    }

    /// The copies of the plugin see to that.
    fn merges_equal_commands(&self) -> bool {
        true
    }

    fn speaks(&self, payload: &Value) -> bool {
        nested_hooks::is_in_this_form(payload)
    }

    fn event(&self, raw: &Value) -> serde_json::Result<Option<Event>> {
        let mut payload = Payload::deserialize(raw)?;
        // `opencode run` puts quotes around its argument.
        let unquoted = payload
            .prompt
            .strip_prefix('"')
            .and_then(|it| it.strip_suffix('"'));
        if let Some(prompt) = unquoted {
            payload.prompt = prompt.replace("\\\"", "\"");
        }
        let call = tools::call(&payload.tool_name, raw);
        Ok(payload.into_event(call, WRAPPERS))
    }

    fn prompt_wrappers(&self) -> PromptWrappers {
        WRAPPERS
    }

    fn output(&self, _: &Value, reply: &Reply) -> Value {
        json!({"text": reply.text()})
    }

    /// The plugin sets it.
    fn shell_session(&self, host: &Host) -> Option<Who> {
        let ids = (host.variable)("COLDSTART_OPENCODE_SESSION")?;
        let mut ids = ids.split('/').map(str::to_owned);
        Some(Who::new(ids.next()?, ids.next()))
    }

    fn has_guide(&self, repo: &Repo, _: &Host) -> bool {
        guide::is_in(&repo.root().join(guide::COMMON_FILE))
    }
}
