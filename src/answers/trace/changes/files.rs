//! What can be said of changed files as wholes: which were only renamed, and which others are
//! usually edited along with them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::MAX_FILES;
use crate::answers::Workspace;
use crate::index::ContentHash;
use crate::repo::{ChangeSet, Receipt, Repo, RepoPath};
use crate::text;

const MAX_CO_CHANGES: usize = 6;

#[derive(Serialize)]
pub struct Rename {
    pub from: RepoPath,
    pub to: RepoPath,
}

#[derive(Serialize)]
pub struct CoChange {
    pub path: RepoPath,
    /// The changed file that it goes with, and how many of that one's commits changed both.
    pub with: RepoPath,
    pub commits: usize,
    pub of: usize,
}

/// Pairs each file that is gone with a new one of the same text.
pub fn renames(repo: &Repo, set: &ChangeSet, files: &[RepoPath]) -> Result<Vec<Rename>> {
    let (here, gone): (Vec<&RepoPath>, Vec<_>) = files
        .iter()
        .take(MAX_FILES)
        .partition(|path| repo.is_file(path));
    let mut unmatched = Vec::new();
    for path in gone {
        if let Some(before) = set.file_before(path)?.and_then(hash_of_text) {
            unmatched.push((path, before));
        }
    }
    let mut renames = Vec::new();
    for to in here {
        if unmatched.is_empty() {
            break;
        }
        let Some(now) = repo.read(to).ok().and_then(hash_of_text) else {
            continue;
        };
        if let Some(at) = unmatched.iter().position(|&(_, before)| before == now)
            && set.file_before(to)?.is_none()
        {
            let (from, _) = unmatched.remove(at);
            renames.push(Rename {
                from: from.clone(),
                to: to.clone(),
            });
        }
    }
    Ok(renames)
}

fn hash_of_text(bytes: Vec<u8>) -> Option<ContentHash> {
    Some(ContentHash::of(&text::decode_source(&bytes)?.text))
}

/// The unchanged files that were in several of a changed file's commits, and in at least a fifth of
/// them.
pub fn co_changes(workspace: &Workspace, set: &ChangeSet) -> Vec<CoChange> {
    let history = workspace.history();
    let mut best: BTreeMap<RepoPath, CoChange> = BTreeMap::new();
    for changed in set.paths.iter().take(MAX_FILES) {
        let (of, others) = history.edited_with(changed);
        for (path, commits) in others {
            let is_usual = commits > 1 && commits * 5 >= of;
            if !is_usual || set.paths.contains(&path) || !workspace.repo().is_file(&path) {
                continue;
            }
            if best.get(&path).is_none_or(|known| known.commits < commits) {
                let co_change = CoChange {
                    path: path.clone(),
                    with: changed.clone(),
                    commits,
                    of,
                };
                best.insert(path, co_change);
            }
        }
    }
    let mut ranked: Vec<CoChange> = best.into_values().collect();
    ranked.sort_by_key(|it| Reverse(it.commits));
    ranked.truncate(MAX_CO_CHANGES);
    ranked
}

/// Whether `init` made all of the file's difference.
pub fn is_only_wired(repo: &Repo, set: &ChangeSet, receipt: &Receipt, path: &RepoPath) -> bool {
    let Some(edited) = receipt.files.get(path.as_str()) else {
        return false;
    };
    let is_as_written = repo
        .read(path)
        .is_ok_and(|it| it == edited.written.as_bytes());
    let was_as_committed = |original: &String| {
        let before = set.file_before(path).ok().flatten();
        before.is_some_and(|it| it == original.as_bytes())
    };
    is_as_written && edited.original.as_ref().is_none_or(was_as_committed)
}
