//! Codex skips hooks that the user has not approved, without a word. Its settings tell which those
//! are.

use std::path::Path;
use std::time::SystemTime;

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::{HOOKS, HOOKS_FILE};
use crate::clients::{Host, fields_of, items_of, read_json_settings, read_settings};
use crate::repo::Repo;
use crate::text;

pub fn still_to_give(repo: &Repo, host: &Host, command: &str) -> Vec<String> {
    let settings_file = host
        .config_dir("CODEX_HOME", ".codex")
        .map(|folder| folder.join("config.toml"));
    let approvals = Approvals::load(settings_file.as_deref(), repo);
    let hooks_file = repo.root().join(HOOKS_FILE);
    let hooks = read_json_settings(&hooks_file);

    let mut steps = Vec::new();
    if !approvals.trusts_project() {
        steps.push("start `codex` here and trust the project".to_owned());
    }
    let unapproved = positions_of(&hooks, command)
        .iter()
        .filter(|position| !approvals.trusts_hook(position))
        .count();
    // The hash itself is Codex's own, but an entry that was tuned since the settings were saved has
    // lost it.
    let is_newer = modified(&hooks_file) > settings_file.as_deref().and_then(modified);
    if unapproved > 0 {
        steps.push(format!(
            "trust our {} under `/hooks` in `codex`; until then it skips them silently",
            text::count(unapproved, "hook")
        ));
    } else if is_newer && is_tuned(&hooks, command) {
        steps.push(
            "our hook entries were edited; check under `/hooks` in `codex` that it still trusts \
             them"
                .to_owned(),
        );
    }
    steps
}

/// What the user's settings say of one project.
struct Approvals {
    settings: DocumentMut,
    /// Approval given in the main checkout holds in its worktrees.
    roots: Vec<String>,
}

impl Approvals {
    fn load(settings_file: Option<&Path>, repo: &Repo) -> Approvals {
        let text = settings_file.map(read_settings).unwrap_or_default();
        let mut roots = vec![repo.root().display().to_string()];
        if let Some(main) = repo.main_checkout() {
            roots.push(main.display().to_string());
        }
        Approvals {
            settings: text.parse().unwrap_or_default(),
            roots,
        }
    }

    fn trusts_project(&self) -> bool {
        self.roots.iter().any(|root| {
            let level = self.setting(&["projects", root.trim_end_matches('/'), "trust_level"]);
            level.and_then(Item::as_str) == Some("trusted")
        })
    }

    fn trusts_hook(&self, position: &str) -> bool {
        self.roots.iter().any(|root| {
            let key = format!("{}:{position}", Path::new(root).join(HOOKS_FILE).display());
            self.setting(&["hooks", "state", &key, "trusted_hash"])
                .is_some()
        })
    }

    fn setting(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter()
            .try_fold(self.settings.as_item(), |item, key| item.get(key))
    }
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
