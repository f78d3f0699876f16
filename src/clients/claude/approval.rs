//! Claude Code runs no hook in a folder that is not trusted, and asks before it starts a project's
//! server. Its files tell what the user has yet to allow.

use std::path::Path;

use serde_json::Value;

use super::{SERVER_FILE, SETTINGS_FILES};
use crate::clients::{Host, Transport, items_of, read_json_settings};
use crate::repo::Repo;

pub fn still_to_give(repo: &Repo, host: &Host, transport: Transport) -> Vec<String> {
    let state = host
        .config_dir("CLAUDE_CONFIG_DIR", "")
        .map(|folder| read_json_settings(&folder.join(".claude.json")))
        .unwrap_or_default();
    let settings = all_settings(repo, host);

    let mut steps = Vec::new();
    let is_trusted = repo
        .root()
        .ancestors()
        .any(|folder| project_state(&state, folder)["hasTrustDialogAccepted"] == true);
    if !is_trusted {
        steps.push("start `claude` here and trust the folder".to_owned());
    }
    steps.extend(settings.iter().find_map(step_to_enable_hooks));
    let is_server_allowed =
        settings.iter().any(allows_server) || allows_server(project_state(&state, repo.root()));
    if transport == Transport::Mcp && has_server(repo) && !is_server_allowed {
        steps.push(
            "answer yes when it asks about the MCP server `coldstart`; no is preselected"
                .to_owned(),
        );
    }
    steps
}

pub fn still_to_give_globally(host: &Host) -> Vec<String> {
    Vec::from_iter(step_to_enable_hooks(&user_settings(host)))
}

fn step_to_enable_hooks(settings: &Value) -> Option<String> {
    let step = "remove `disableAllHooks` from its settings";
    (settings["disableAllHooks"] == true).then(|| step.to_owned())
}

fn user_settings(host: &Host) -> Value {
    let folder = host.config_dir("CLAUDE_CONFIG_DIR", ".claude");
    folder.map_or(Value::Null, |it| {
        read_json_settings(&it.join("settings.json"))
    })
}

/// The project's and the user's.
fn all_settings(repo: &Repo, host: &Host) -> Vec<Value> {
    let mut settings = Vec::new();
    for file in SETTINGS_FILES {
        settings.push(read_json_settings(&repo.root().join(file)));
    }
    settings.push(user_settings(host));
    settings
}

fn project_state<'a>(state: &'a Value, folder: &Path) -> &'a Value {
    // It writes slashes on Windows too.
    &state["projects"][folder.to_string_lossy().replace('\\', "/")]
}

fn has_server(repo: &Repo) -> bool {
    read_json_settings(&repo.root().join(SERVER_FILE))["mcpServers"]["coldstart"].is_object()
}

fn allows_server(settings: &Value) -> bool {
    settings["enableAllProjectMcpServers"] == true
        || items_of(&settings["enabledMcpjsonServers"]).contains(&"coldstart".into())
}
