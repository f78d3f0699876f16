//! The lines of one file in the syntax of `.gitignore`, matched as git matches them.

use gix_ignore::glob::Pattern;
pub use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch::Mode;

#[derive(Debug, Default, Hash)]
pub struct Patterns(Vec<Pattern>);

impl Patterns {
    pub fn parse(bytes: &[u8]) -> Patterns {
        let supports_precious_files = false;
        Patterns(
            gix_ignore::parse(bytes, supports_precious_files)
                .map(|(pattern, ..)| pattern)
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the last pattern that matches excludes `path`, which is relative to the folder of
    /// the rules.
    pub fn verdict(&self, path: &str, is_dir: bool, case: Case) -> Option<bool> {
        let name_at = path.rfind('/').map(|slash| slash + 1);
        let mode = Mode::NO_MATCH_SLASH_LITERAL;
        for pattern in self.0.iter().rev() {
            if pattern.matches_repo_relative_path(path.into(), name_at, Some(is_dir), case, mode) {
                return Some(!pattern.is_negative());
            }
        }
        None
    }
}

/// `path` from `folder`, with the separator that patterns have. `None` if it is not below it.
pub fn relative_to(folder: &std::path::Path, path: &std::path::Path) -> Option<String> {
    let relative = path.strip_prefix(folder).ok()?.to_string_lossy();
    Some(if cfg!(windows) {
        relative.replace('\\', "/")
    } else {
        relative.into_owned()
    })
}
