//! What a search did not look into, or could not read in full. "In no file" is said with this
//! beside it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::entry::{Content, ManifestEntry};
use crate::repo::{RepoPath, Tree, TreeFile};
use crate::text;

const MAX_NAMED_FILES: usize = 20;
const NAMES_ON_A_PAGE: usize = 3;
const NAME_BYTES: usize = 60;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skipped {
    pub binary: usize,
    /// Found by path only.
    pub too_large: usize,
    /// Found by path only, because the user's settings keep agents from reading them.
    pub fenced: usize,
    /// Links, pipes, names that are not UTF-8, and what could not be read.
    pub other: usize,
    /// The outermost ones, which may hold whole repositories.
    pub ignored_folders: Vec<String>,
    /// Searched, but for the words that hold a byte that did not decode.
    pub not_utf8: usize,
    /// The first of those.
    pub not_utf8_files: Vec<RepoPath>,
    /// Git would not say which ignored files it tracks.
    pub git_refused: bool,
}

impl Skipped {
    /// There is one of the `entries` for each of the tree's `files`.
    pub(super) fn of(tree: &Tree, files: &[TreeFile], entries: &[ManifestEntry]) -> Skipped {
        let unlisted = tree.unlisted();
        let mut skipped = Skipped {
            binary: unlisted.binary,
            other: unlisted.odd,
            ignored_folders: tree.ignored_folders(),
            git_refused: tree.was_refused_by_git(),
            ..Skipped::default()
        };
        for (file, entry) in files.iter().zip(entries) {
            match entry.content {
                Content::Binary => skipped.binary += 1,
                Content::TooLarge => skipped.too_large += 1,
                Content::Fenced => skipped.fenced += 1,
                Content::Unreadable => skipped.other += 1,
                Content::NotUtf8(_) => {
                    skipped.not_utf8 += 1;
                    if skipped.not_utf8 <= MAX_NAMED_FILES {
                        skipped.not_utf8_files.push(file.path.clone());
                    }
                }
                Content::Text(_) | Content::Gone => {}
            }
        }
        skipped
    }

    /// Only what may be source, and so may define a name.
    pub fn unread_text(self) -> Skipped {
        Skipped {
            binary: 0,
            other: 0,
            ignored_folders: Vec::new(),
            ..self
        }
    }
}

/// Clauses to end a sentence with; empty if nothing was skipped.
impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            (self.binary, "binary"),
            (self.too_large, "too large"),
            (self.fenced, "denied by client settings"),
            (self.other, "links or unreadable"),
        ];
        let mut listed: Vec<String> = kinds
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, kind)| format!("{count} {kind}"))
            .collect();
        if !self.ignored_folders.is_empty() {
            let folders = self
                .ignored_folders
                .iter()
                .map(|it| text::clip(&text::escaped(it), NAME_BYTES).into_owned());
            listed.push(format!(
                "ignored {}",
                text::list_some(folders, NAMES_ON_A_PAGE)
            ));
        }
        if !listed.is_empty() {
            write!(f, "; skipped {}", listed.join(", "))?;
        }
        if self.not_utf8 > 0 {
            let named: Vec<String> = self
                .not_utf8_files
                .iter()
                .take(NAMES_ON_A_PAGE)
                .map(RepoPath::to_string)
                .collect();
            write!(f, "; not UTF-8, so read only in part: {}", named.join(", "))?;
            if self.not_utf8 > named.len() {
                write!(f, " (+{} more)", self.not_utf8 - named.len())?;
            }
        }
        if self.git_refused {
            write!(
                f,
                "; `git ls-files` fails here, so tracked files that a rule ignores may be missing"
            )?;
        }
        Ok(())
    }
}
