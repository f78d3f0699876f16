//! Codex loads one instruction file in a folder, the first of several names, and only so many bytes
//! of it. Our guide must neither displace the user's text nor be lost behind it.

use toml_edit::DocumentMut;

use super::{Codex, SETTINGS_FILE};
use crate::clients::{Client, Host, Transport, claude, guide, read_settings};
use crate::repo::Repo;

pub const SECTION_START: &str = "<!-- coldstart:start -->";
pub const SECTION_END: &str = "<!-- coldstart:end -->";
const OVERRIDE_FILE: &str = "AGENTS.override.md";
const USUAL_MAX_BYTES: usize = 32 << 10;
/// For the markers, and line ends that may be doubled.
const SECTION_SLACK: usize = 200;

pub struct Rules {
    max_bytes: usize,
    /// What is loaded for want of the common file.
    fallbacks: Vec<String>,
}

impl Rules {
    pub fn load(repo: &Repo, host: &Host) -> Rules {
        let mut rules = Rules {
            max_bytes: USUAL_MAX_BYTES,
            // A teammate's settings may name it, and other clients fall back on it unasked.
            fallbacks: vec![claude::INSTRUCTIONS_FILE.to_owned()],
        };
        let folders = Codex.user_folder(host).into_iter();
        for folder in folders.chain([repo.root().join(".codex")]) {
            let text = read_settings(&folder.join(SETTINGS_FILE));
            let settings: DocumentMut = text.parse().unwrap_or_default();
            let limit = settings.get("project_doc_max_bytes");
            if let Some(bytes) = limit.and_then(|it| it.as_integer()?.try_into().ok()) {
                rules.max_bytes = bytes;
            }
            let names = settings.get("project_doc_fallback_filenames");
            for name in names.and_then(|it| it.as_array()).into_iter().flatten() {
                rules.fallbacks.extend(name.as_str().map(str::to_owned));
            }
        }
        rules
    }

    pub fn have_room_for_guide(&self, repo: &Repo) -> bool {
        let text = read_settings(&repo.root().join(guide::COMMON_FILE));
        let (before, section) = text.split_once(SECTION_START).unwrap_or((&text, ""));
        let after = section.split_once(SECTION_END).unwrap_or_default().1;
        if before.trim().is_empty() && after.trim().is_empty() {
            let mut fallbacks = self.fallbacks.iter();
            return !fallbacks.any(|name| repo.root().join(name).exists());
        }
        let added = guide::text(Transport::Mcp).len() + SECTION_SLACK;
        before.len() + after.len() + added <= self.max_bytes
    }

    pub fn load_guide(&self, repo: &Repo) -> bool {
        let mut file = repo.root().join(OVERRIDE_FILE);
        if !file.exists() {
            file.set_file_name(guide::COMMON_FILE);
        }
        let end = read_settings(&file).find(SECTION_END);
        end.is_some_and(|end| end <= self.max_bytes) && guide::is_in(&file)
    }
}
