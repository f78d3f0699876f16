//! Codex skips hooks that the user has not approved, without a word. Its settings tell which those
//! are.

use std::path::PathBuf;

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use crate::clients::{Host, read_settings};
use crate::repo::Repo;
use crate::text;

pub fn still_to_give(repo: &Repo, host: &Host, command: &str) -> Vec<String> {
    let settings_file = host
        .config_dir("CODEX_HOME", ".codex")
        .map(|folder| folder.join("config.toml"));
    let settings = settings_file.as_deref().map(read_settings);
    let settings: DocumentMut = settings
        .and_then(|text| text.parse().ok())
        .unwrap_or_default();
    let setting = |keys: &[&str]| {
        keys.iter()
            .try_fold(settings.as_item(), |item, key| item.get(key))
    };
    // Approval given in the main checkout holds in its worktrees.
    let roots: Vec<String> = [repo.root().to_owned()]
        .into_iter()
        .chain(repo.main_checkout())
        .map(|root| root.display().to_string())
        .collect();

    let mut steps = Vec::new();
    if !roots.iter().any(|root| {
        setting(&["projects", root.trim_end_matches('/'), "trust_level"]).and_then(Item::as_str)
            == Some("trusted")
    }) {
        steps.push("start `codex` here and trust the project".to_owned());
    }
    let is_approved = |place: &String| {
        let key = |root: &String| {
            format!(
                "{}:{place}",
                std::path::Path::new(root).join(super::HOOKS_FILE).display()
            )
        };
        roots
            .iter()
            .any(|root| setting(&["hooks", "state", &key(root), "trusted_hash"]).is_some())
    };
    let hooks =
        text::parse_json(&read_settings(&repo.root().join(super::HOOKS_FILE))).unwrap_or_default();
    let unapproved = places_of(&hooks, command)
        .iter()
        .filter(|place| !is_approved(place))
        .count();
    if unapproved > 0 {
        steps.push(format!(
            "trust our {} under `/hooks` in `codex`; until then it skips them silently",
            text::count(unapproved, "hook")
        ));
    }
    // The hash itself is Codex's own, but an entry that was tuned since the settings were saved has
    // lost it.
    let modified = |file: Option<PathBuf>| file?.metadata().ok()?.modified().ok();
    let is_newer = modified(Some(repo.root().join(super::HOOKS_FILE))) > modified(settings_file);
    if unapproved == 0 && is_newer && is_tuned(&hooks, command) {
        steps
            .push("our hook entries were edited; check under `/hooks` in `codex` that it still trusts them".to_owned());
    }
    steps
}

fn is_tuned(file: &Value, command: &str) -> bool {
    let installed = text::parse_json(super::HOOKS).unwrap_or_default();
    file["hooks"]
        .as_object()
        .into_iter()
        .flatten()
        .any(|(event, groups)| {
            let is_ours = |group: &&Value| group["hooks"][0]["command"] == command;
            let differs = |group: &Value| {
                group.get("matcher").is_some()
                    || group["hooks"][0]["timeout"]
                        != installed["hooks"][event][0]["hooks"][0]["timeout"]
            };
            groups
                .as_array()
                .into_iter()
                .flatten()
                .filter(is_ours)
                .any(differs)
        })
}

/// `event:group:handler` for each of our handlers, as Codex names them.
fn places_of(file: &Value, command: &str) -> Vec<String> {
    let mut places = Vec::new();
    for (event, groups) in file["hooks"].as_object().into_iter().flatten() {
        let snake_case = |(at, c): (usize, char)| {
            [
                (at > 0 && c.is_uppercase()).then_some('_'),
                Some(c.to_ascii_lowercase()),
            ]
        };
        let event: String = event
            .chars()
            .enumerate()
            .flat_map(snake_case)
            .flatten()
            .collect();
        for (group, handlers) in groups.as_array().into_iter().flatten().enumerate() {
            let ours = handlers["hooks"]
                .as_array()
                .into_iter()
                .flatten()
                .enumerate()
                .filter(|(_, handler)| handler["command"] == command);
            places.extend(ours.map(|(handler, _)| format!("{event}:{group}:{handler}")));
        }
    }
    places
}
