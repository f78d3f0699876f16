//! What the latest commits of `HEAD` say and which files they changed. It is kept in the cache and
//! extended as commits land, so that a query seldom starts git and a hook never has to.

mod columns;
pub mod lineage;
pub mod log;
mod message;
mod people;
mod reverts;
mod search;
mod together;
mod update;
pub mod version;
mod words;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::repo::{ConfinedPath, Repo, disk};
use columns::Columns;
pub use message::{CommitKind, Message};
pub use reverts::{Restoration, Restorations, Revert, line_hashes};
pub use search::MessageMatches;
pub use words::MessageWords;

pub const MAX_COMMITS: usize = 10_000;
/// A larger commit is a sweep, which says nothing about any one of its files.
pub const MAX_FILES_IN_A_COMMIT: usize = 30;
const FOLDER: &str = "commits";
const SHORT_ID_DIGITS: usize = 10;

/// Commits go by their position, latest first, and files by the number of their present path.
/// Merges are left out.
#[derive(Default)]
pub struct History {
    columns: Columns,
    present_files: OnceLock<PresentFiles>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    pub date: String,
    pub kind: CommitKind,
    pub subject: String,
}

/// The files of each commit that is no sweep, under the names that they have come to have.
struct PresentFiles {
    /// One more than there are commits.
    starts: Vec<u32>,
    files: Vec<u32>,
}

impl History {
    /// As of the last update; empty if there was none.
    pub fn stored(cache: &ConfinedPath) -> History {
        History::of(Columns::read(cache).unwrap_or_default())
    }

    /// Up to `HEAD`. Outside git, and in a clone that lacks commits or their trees, it is empty.
    pub fn updated(repo: &Repo, cache: &ConfinedPath) -> History {
        let Some(head) = repo.head().filter(|_| !repo.is_shallow()) else {
            return History::default();
        };
        let stored = History::stored(cache);
        if stored.columns.head == head {
            return stored;
        }
        let _ = cache.create_ignored_dir();
        let Ok(history) = update::up_to(&head, &stored.columns, repo, cache).map(History::of)
        else {
            return History::default();
        };
        reverts::store(&history, repo, cache);
        history
    }

    /// A worktree that has none starts from a sibling's, which the next update brings to its `HEAD`.
    pub fn borrow(cache: &ConfinedPath, siblings: impl FnOnce() -> Vec<ConfinedPath>) {
        let own = cache.join(FOLDER);
        if own.path().exists() {
            return;
        }
        let Some(sibling) = siblings()
            .into_iter()
            .find(|it| Columns::read(it).is_some())
        else {
            return;
        };
        if cache
            .create_ignored_dir()
            .and_then(|()| own.create_dir())
            .is_err()
        {
            return;
        }
        // What cannot be copied is read from git.
        for name in [columns::FILE, words::FILE, reverts::FILE] {
            if let Ok((_, bytes)) = disk::load_stamped(&file(&sibling, name)) {
                let _ = own.join(name).write_perishable(&bytes);
            }
        }
    }

    fn of(columns: Columns) -> History {
        History {
            columns,
            present_files: OnceLock::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.columns.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn commit(&self, position: usize) -> Commit {
        let header = self.columns.header(position);
        Commit {
            id: short_id(self.columns.id(position)),
            date: header.date,
            kind: header.kind,
            subject: header.subject,
        }
    }

    fn files_of(&self, position: usize) -> &[u32] {
        let present = self.present_files.get_or_init(|| self.follow_renames());
        &present.files[present.starts[position] as usize..present.starts[position + 1] as usize]
    }

    fn follow_renames(&self) -> PresentFiles {
        let mut present_names: Vec<u32> = (0..self.columns.count_paths() as u32).collect();
        let mut is_reused = vec![false; present_names.len()];
        let mut starts = vec![0];
        let mut files = Vec::new();
        // A branch that had not seen a rename may have changed the file later, under its old name.
        let mut late_names = present_names.clone();
        for position in 0..self.len() {
            let changed = self.columns.paths(position);
            if changed.len() <= MAX_FILES_IN_A_COMMIT {
                files.extend(changed.map(|path| present_names[path as usize]));
            }
            starts.push(files.len() as u32);
            for rename in self.columns.renames(position) {
                let from = rename.from as usize;
                present_names[from] = present_names[rename.to as usize];
                if !is_reused[from] {
                    late_names[from] = present_names[from];
                }
            }
            for path in self.columns.arrivals(position) {
                is_reused[path as usize] = true;
            }
        }
        for file in &mut files {
            *file = late_names[*file as usize];
        }
        PresentFiles { starts, files }
    }
}

/// In a folder of their own, since the index tidies the cache while they are being written.
fn file(cache: &ConfinedPath, name: &str) -> ConfinedPath {
    cache.join(FOLDER).join(name)
}

pub fn short_id(id: &str) -> String {
    id.chars().take(SHORT_ID_DIGITS).collect()
}

impl std::fmt::Display for Commit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} {}", self.id, self.date, self.subject)
    }
}
