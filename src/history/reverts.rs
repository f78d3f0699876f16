//! The lines that reverts restored and that still stand, worked out ahead for hooks, which cannot
//! ask git.

use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Commit, CommitKind, History};
use crate::index::Role;
use crate::repo::git::Objects;
use crate::repo::{ConfinedPath, Repo, RepoPath};
use crate::store::{self, cache_file};

pub(super) const FILE: &str = "reverts";
const MAX_RESTORATIONS: usize = 100;
const MAX_LINES: usize = 60;

/// What one revert did to one file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Restoration {
    /// As it is called now.
    pub path: RepoPath,
    pub commit: Commit,
    pub reason: String,
    /// Hashes of lines that the file has exactly once.
    pub lines: Vec<u64>,
    /// The file's latest commit. The lines are known for as long as it stays so.
    checked_at: String,
}

pub struct Revert {
    pub commit: Commit,
    /// Empty if its message gives none.
    pub reason: String,
    /// As they are called now. Some may be gone.
    pub paths: Vec<RepoPath>,
}

impl History {
    /// Latest first.
    pub fn reverts(&self) -> impl Iterator<Item = Revert> {
        self.positions_of_reverts().map(|position| {
            let files = self.files_of(position).iter();
            Revert {
                commit: self.commit(position),
                reason: self.columns.header(position).reason,
                paths: files.map(|&file| self.columns.path(file)).collect(),
            }
        })
    }

    fn positions_of_reverts(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&position| self.columns.kind(position) == CommitKind::Revert)
    }
}

/// Those whose lines stood at one commit.
#[derive(Default, Serialize, Deserialize)]
pub struct Restorations {
    pub head: String,
    /// Latest first. Some have no lines left.
    pub all: Vec<Restoration>,
}

impl Restorations {
    /// As of the history's last update.
    pub fn stored(cache: &ConfinedPath) -> Restorations {
        store::decode(&cache_file::read(&super::file(cache, FILE), 0).unwrap_or_default())
    }
}

impl Restoration {
    fn is_same_as(&self, other: &Restoration) -> bool {
        self.commit.id == other.commit.id
            && self.path == other.path
            && self.checked_at == other.checked_at
    }
}

pub(super) fn store(history: &History, repo: &Repo, cache: &ConfinedPath) {
    let earlier = Restorations::stored(cache).all;
    let latest_commits = history.latest_commit_of_each_path();
    let mut reader = LineReader {
        repo,
        objects: None,
    };
    let mut all = Vec::new();
    for (position, file, path_then) in reverted_files(history).take(MAX_RESTORATIONS) {
        let columns = &history.columns;
        let latest = latest_commits[file as usize].unwrap_or(position);
        let mut restoration = Restoration {
            path: columns.path(file),
            commit: history.commit(position),
            reason: columns.header(position).reason,
            lines: Vec::new(),
            checked_at: columns.id(latest).to_owned(),
        };
        restoration.lines = match earlier.iter().find(|it| it.is_same_as(&restoration)) {
            Some(known) => known.lines.clone(),
            None => reader
                .restored(columns.id(position), &path_then, &restoration.path)
                .unwrap_or_default(),
        };
        all.push(restoration);
    }
    let head = history.columns.head.clone();
    cache_file::write(
        &super::file(cache, FILE),
        0,
        &store::encode(&Restorations { head, all }),
    );
}

/// Each revert's position with a file of it: its present number, and its path at the time.
fn reverted_files(history: &History) -> impl Iterator<Item = (usize, u32, RepoPath)> {
    let columns = &history.columns;
    let files = history.positions_of_reverts().flat_map(move |position| {
        let both = history
            .files_of(position)
            .iter()
            .zip(columns.paths(position));
        both.map(move |(&file, then)| (position, file, columns.path(then)))
    });
    files.filter(|(_, _, path)| {
        let role = Role::of(path, "");
        !role.is_secondary() && !path.holds_secrets()
    })
}

/// Starts git only if there is something to read.
struct LineReader<'a> {
    repo: &'a Repo,
    objects: Option<Objects>,
}

impl LineReader<'_> {
    fn restored(&mut self, commit: &str, then: &RepoPath, now: &RepoPath) -> Result<Vec<u64>> {
        let present = self.counts("HEAD", now)?;
        if present.is_empty() {
            return Ok(Vec::new());
        }
        let before = self.counts(&format!("{commit}^"), then)?;
        // A file that came back whole, or whose content was not fetched, singles out no lines.
        if before.is_empty() {
            return Ok(Vec::new());
        }
        let mut lines = Vec::new();
        for (line, count) in self.counts(commit, then)? {
            if count == 1 && !before.contains_key(&line) && present.get(&line) == Some(&1) {
                lines.push(line);
            }
        }
        lines.sort_unstable();
        lines.truncate(MAX_LINES);
        Ok(lines)
    }

    fn counts(&mut self, commit: &str, path: &RepoPath) -> Result<HashMap<u64, usize>> {
        let objects = match &mut self.objects {
            Some(objects) => objects,
            none => none.insert(Objects::open(self.repo)?),
        };
        let bytes = objects.file_at(commit, path)?.unwrap_or_default();
        let text = self.repo.text_from(path, &bytes).unwrap_or_default();
        let mut counts = HashMap::default();
        for line in line_hashes(&text) {
            *counts.entry(line).or_default() += 1;
        }
        Ok(counts)
    }
}

/// Of each line that has a word, whatever its blanks.
pub fn line_hashes(text: &str) -> impl Iterator<Item = u64> {
    let mut squeezed = Vec::new();
    let lines = text
        .lines()
        .filter(|line| line.contains(char::is_alphanumeric));
    lines.map(move |line| {
        squeezed.clear();
        squeezed.extend(line.bytes().filter(|byte| !byte.is_ascii_whitespace()));
        foldhash::quality::FixedState::default().hash_one(&squeezed)
    })
}
