//! One file through the history: the commits that changed it, and what became of its path.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{CommitKind, History, MAX_COMMITS, log};
use crate::repo::{Repo, RepoPath};

/// Of those that are older than the stored history.
const MAX_OLDER_COMMITS: usize = 500;

/// One commit, as it concerns one file.
#[derive(Clone)]
pub struct FileCommit {
    pub id: String,
    pub path: RepoPath,
    pub earlier_path: RepoPath,
    /// How many files it changed, where that is known.
    pub files: Option<usize>,
}

/// How a path ended.
pub struct Fate {
    /// Of the commit that deleted or renamed it, or else of the last that changed it.
    pub position: usize,
    /// The last of the names that it was given, or else the path itself.
    pub last_path: RepoPath,
}

impl History {
    /// Latest first, under any of its names. With `below`, only those older than that commit.
    pub fn commits_of(&self, path: &RepoPath, below: Option<&str>) -> Vec<FileCommit> {
        let columns = &self.columns;
        let start = match below {
            Some(id) => self.position_of(id).map_or(self.len(), |it| it + 1),
            None => 0,
        };
        let Some(mut name) = columns.number_of(path) else {
            return Vec::new();
        };
        // Each commit's position, with the file's names after it and before.
        let mut steps = BTreeMap::new();
        for position in start..self.len() {
            if !self.has_changed(position, name) {
                continue;
            }
            let later_name = name;
            if let Some(rename) = columns.renames(position).find(|it| it.to == name) {
                name = rename.from;
                for late in self.changes_after_rename(position, name) {
                    steps.insert(late, (name, name));
                }
            }
            steps.insert(position, (later_name, name));
            // Before that the path was another file's, unless a revert brought this one back.
            let is_added = columns.added(position).any(|it| it == name);
            if is_added && columns.kind(position) != CommitKind::Revert {
                break;
            }
        }
        let commits = steps
            .range(start..)
            .map(|(&position, &(after, before))| FileCommit {
                id: columns.id(position).to_owned(),
                path: columns.path(after),
                earlier_path: columns.path(before),
                files: Some(columns.paths(position).len()),
            });
        commits.collect()
    }

    fn has_changed(&self, position: usize, name: u32) -> bool {
        self.columns.paths(position).any(|it| it == name)
    }

    /// Those of branches that had not seen it, up to any commit that uses the old name anew.
    fn changes_after_rename(&self, rename: usize, old_name: u32) -> impl Iterator<Item = usize> {
        let later = (0..rename)
            .rev()
            .filter(move |&it| self.has_changed(it, old_name));
        later.take_while(move |&it| self.columns.arrivals(it).all(|name| name != old_name))
    }

    /// What follows [`History::commits_of`], from git. `path` is the file's name at that point.
    pub fn older_commits_of(
        &self,
        repo: &Repo,
        path: &RepoPath,
        below: Option<&str>,
    ) -> Result<Vec<FileCommit>> {
        if (1..MAX_COMMITS).contains(&self.len()) {
            return Ok(Vec::new());
        }
        let last_stored = self.len().checked_sub(1).map(|it| self.columns.id(it));
        let unstored = below.filter(|id| self.position_of(id).is_none());
        let seen = unstored.or(last_stored).filter(|id| log::is_commit_id(id));
        let start = seen.map_or("HEAD".to_owned(), |id| format!("{id}^@"));
        let mut commits = Vec::new();
        for commit in log::of_file(repo, &start, path, MAX_OLDER_COMMITS)? {
            if let Some(change) = commit.changes.first() {
                commits.push(FileCommit {
                    path: change.path.clone(),
                    earlier_path: change.earlier_path().clone(),
                    files: None,
                    id: commit.id,
                });
            }
        }
        Ok(commits)
    }

    /// Every path that a stored commit changed or renamed, whether or not it is still there.
    pub fn fates(&self) -> Vec<(RepoPath, Fate)> {
        let columns = &self.columns;
        let mut ends: Vec<Option<(usize, u32)>> = vec![None; columns.count_paths()];
        // An edit does not settle it, since it may be on a branch that had not seen the end.
        let mut is_settled = vec![false; ends.len()];
        for position in 0..self.len() {
            for path in columns.paths(position) {
                ends[path as usize].get_or_insert((position, path));
            }
            let renamed = columns.renames(position).map(|it| (it.from, it.to));
            for (path, next) in renamed.chain(columns.deleted(position).map(|it| (it, it))) {
                let last = ends[next as usize].map_or(next, |(_, last)| last);
                if !std::mem::replace(&mut is_settled[path as usize], true) {
                    ends[path as usize] = Some((position, last));
                }
            }
            for path in columns.arrivals(position) {
                is_settled[path as usize] = true;
            }
        }
        let mut fates = Vec::new();
        for (path, end) in (0..).zip(ends) {
            if let Some((position, last)) = end {
                let last_path = columns.path(last);
                fates.push((
                    columns.path(path),
                    Fate {
                        position,
                        last_path,
                    },
                ));
            }
        }
        fates.sort_by(|(a, _), (b, _)| a.cmp(b));
        fates
    }

    /// `id` may be short.
    pub fn position_of(&self, id: &str) -> Option<usize> {
        (0..self.len()).find(|&position| self.columns.id(position).starts_with(id))
    }

    /// By the path's number.
    pub(super) fn latest_commit_of_each_path(&self) -> Vec<Option<usize>> {
        let mut latest = vec![None; self.columns.count_paths()];
        for position in (0..self.len()).rev() {
            for path in self.columns.paths(position) {
                latest[path as usize] = Some(position);
            }
        }
        latest
    }
}
