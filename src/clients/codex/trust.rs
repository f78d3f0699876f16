//! Codex skips hooks that the user has not approved, without a word. Its settings tell which those
//! are.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::{Codex, HOOKS, HOOKS_FILE, SETTINGS_FILE, USER_HOOKS_FILE};
use crate::clients::{Client, Host, fields_of, items_of, read_json_settings, read_settings};
use crate::repo::Repo;
use crate::text;

pub fn still_to_give(repo: &Repo, host: &Host, command: &str) -> Vec<String> {
    let approvals = Approvals::load(host);
    // Approval given in the main checkout holds in its worktrees.
    let mut roots = vec![repo.root().to_owned()];
    roots.extend(repo.main_checkout());
    let mut steps = Vec::new();
    if !roots.iter().any(|root| approvals.trusts_project(root)) {
        steps.push("start `codex` here and trust the project".to_owned());
    }
    let files: Vec<PathBuf> = roots.iter().map(|root| root.join(HOOKS_FILE)).collect();
    steps.extend(approvals.step_for_hooks(&files, command));
    steps
}

pub fn still_to_give_globally(host: &Host, command: &str) -> Vec<String> {
    let file = Codex
        .user_folder(host)
        .unwrap_or_default()
        .join(USER_HOOKS_FILE);
    Vec::from_iter(Approvals::load(host).step_for_hooks(&[file], command))
}

/// What the user's settings say.
struct Approvals {
    settings: DocumentMut,
    saved: Option<SystemTime>,
}

impl Approvals {
    fn load(host: &Host) -> Approvals {
        let file = Codex.user_folder(host).map(|it| it.join(SETTINGS_FILE));
        let text = file.as_deref().map(read_settings).unwrap_or_default();
        Approvals {
            settings: text.parse().unwrap_or_default(),
            saved: file.as_deref().and_then(modified),
        }
    }

    /// `files` are the hook file, and the others whose approvals hold for it.
    fn step_for_hooks(&self, files: &[PathBuf], command: &str) -> Option<String> {
        let hooks = read_json_settings(&files[0]);
        let unapproved = positions_of(&hooks, command)
            .iter()
            .filter(|position| !files.iter().any(|file| self.trusts_hook(file, position)))
            .count();
        if unapproved > 0 {
            return Some(format!(
                "trust our {} under `/hooks` in `codex`; until then it skips them silently",
                text::count(unapproved, "hook")
            ));
        }
        // The hash itself is Codex's own, but an entry that was tuned since the settings were saved
        // has lost it.
        if modified(&files[0]) > self.saved && is_tuned(&hooks, command) {
            let step = "our hook entries were edited; check under `/hooks` in `codex` that it \
                still trusts them";
            return Some(step.to_owned());
        }
        None
    }

    fn trusts_project(&self, root: &Path) -> bool {
        let level = self.setting(&["projects", &key_of(root), "trust_level"]);
        level.and_then(Item::as_str) == Some("trusted")
    }

    fn trusts_hook(&self, file: &Path, position: &str) -> bool {
        let key = format!("{}:{position}", key_of(file));
        self.setting(&["hooks", "state", &key, "trusted_hash"])
            .is_some()
    }

    fn setting(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter()
            .try_fold(self.settings.as_item(), |item, key| item.get(key))
    }
}

/// With the system's own separators throughout, and none at the end.
fn key_of(path: &Path) -> String {
    path.components().collect::<PathBuf>().display().to_string()
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

/// Whether the user has given one of our entries a matcher or another timeout.
fn is_tuned(file: &Value, command: &str) -> bool {
    let installed = text::parse_json(HOOKS).unwrap_or_default();
    for (event, groups) in fields_of(&file["hooks"]) {
        let our_timeout = &installed["hooks"][event][0]["hooks"][0]["timeout"];
        for group in items_of(groups) {
            let handler = &group["hooks"][0];
            let differs = group.get("matcher").is_some() || handler["timeout"] != *our_timeout;
            if handler["command"] == command && differs {
                return true;
            }
        }
    }
    false
}

/// `event:group:handler` for each of our handlers, as Codex names them.
fn positions_of(file: &Value, command: &str) -> Vec<String> {
    let mut positions = Vec::new();
    for (event, groups) in fields_of(&file["hooks"]) {
        let event = snake_case(event);
        for (group_number, group) in items_of(groups).iter().enumerate() {
            for (handler_number, handler) in items_of(&group["hooks"]).iter().enumerate() {
                if handler["command"] == command {
                    positions.push(format!("{event}:{group_number}:{handler_number}"));
                }
            }
        }
    }
    positions
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for c in name.chars() {
        if c.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
    }
    snake
}
