//! Which files change together, and which words their messages use, from git's log. It is kept in
//! the cache and extended as commits land, so that hooks can read it without starting git.

mod words;

use std::collections::HashMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::repo::{ConfinedPath, Repo, RepoPath, git};
use crate::store::{self, cache_file};
pub use words::MessageWords;

const FILE: &str = "history";
const MAX_COMMITS: usize = 5000;
/// A larger commit is a sweep, which says nothing about any two of its files.
const MAX_FILES_IN_A_COMMIT: usize = 30;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    head: String,
    paths: Vec<RepoPath>,
    /// Latest first, each as indexes into `paths`.
    commits: Vec<Vec<u32>>,
}

impl History {
    /// As of the last update; empty if there was none.
    pub fn stored(cache: &ConfinedPath) -> History {
        cache_file::read(&cache.join(FILE), 0)
            .map(|bytes| store::decode(&bytes))
            .unwrap_or_default()
    }

    /// Up to `HEAD`. Outside git, and in a clone that lacks commits or their trees, it is empty.
    pub fn updated(repo: &Repo, cache: &ConfinedPath) -> History {
        let Some(head) = repo.head() else {
            return History::default();
        };
        if repo
            .git()
            .is_none_or(|git| git.common.join("shallow").exists())
        {
            return History::default();
        }
        let mut history = History::stored(cache);
        if history.head == head {
            return history;
        }
        let extends = is_commit_id(&history.head)
            && git::ask(repo, &["merge-base", "--is-ancestor", &history.head, &head]).is_ok();
        let range = if extends {
            format!("{}..{head}", history.head)
        } else {
            head.clone()
        };
        let Ok(log) = changed_paths_log(repo, &range) else {
            return History::default();
        };
        let mut words = MessageWords::default();
        if extends {
            words = MessageWords::stored(cache).unwrap_or_default();
        } else {
            history = History::default();
        }
        let log = String::from_utf8_lossy(&log);
        let commits = log.split('\x01').filter_map(|it| it.split_once('\0'));
        let (messages, changes): (Vec<&str>, Vec<&str>) = commits.unzip();
        words.store_with(&messages, cache);
        history.prepend(&changes);
        history.head = head;
        cache_file::write(&cache.join(FILE), 0, &store::encode(&history));
        history
    }

    fn prepend(&mut self, changes: &[&str]) {
        let mut numbers: HashMap<RepoPath, u32> = self.paths.iter().cloned().zip(0..).collect();
        let mut new = Vec::new();
        for commit in changes {
            let paths: Vec<RepoPath> = commit
                .split('\0')
                .filter_map(|path| RepoPath::new(path.trim_start_matches('\n')))
                .collect();
            if !(1..=MAX_FILES_IN_A_COMMIT).contains(&paths.len()) {
                continue;
            }
            let mut files = Vec::with_capacity(paths.len());
            for path in paths {
                let number = numbers.entry(path).or_insert_with_key(|path| {
                    self.paths.push(path.clone());
                    self.paths.len() as u32 - 1
                });
                files.push(*number);
            }
            new.push(files);
        }
        self.commits.splice(0..0, new);
        self.commits.truncate(MAX_COMMITS);
    }

    /// How many commits changed `path`, and the other files of those commits with how many each was
    /// in, most first.
    pub fn edited_with(&self, path: &RepoPath) -> (usize, Vec<(&RepoPath, usize)>) {
        let Some(own) = self.paths.iter().position(|known| known == path) else {
            return (0, Vec::new());
        };
        let own = own as u32;
        let commits = self.commits.iter().filter(|files| files.contains(&own));
        let others = commits.clone().flatten().filter(|&&file| file != own);
        (commits.count(), self.by_frequency(others))
    }

    /// The files of the latest `commits`, with how many of those each was in, most first.
    pub fn most_changed(&self, commits: usize) -> Vec<(&RepoPath, usize)> {
        self.by_frequency(self.commits.iter().take(commits).flatten())
    }

    /// Each file with up to `most` others, with which it shares the most commits and at least
    /// `least`.
    pub fn pairs(&self, most: usize, least: usize) -> impl Iterator<Item = (&RepoPath, &RepoPath)> {
        let mut others: Vec<Vec<u32>> = vec![Vec::new(); self.paths.len()];
        for files in &self.commits {
            for &own in files {
                others[own as usize].extend(files.iter().filter(|&&file| file != own));
            }
        }
        let mut pairs = Vec::new();
        for (path, others) in self.paths.iter().zip(others) {
            for (other, shared) in self.by_frequency(others.iter()).into_iter().take(most) {
                if shared >= least {
                    pairs.push((path, other));
                }
            }
        }
        pairs.into_iter()
    }

    fn by_frequency<'a>(&self, files: impl Iterator<Item = &'a u32>) -> Vec<(&RepoPath, usize)> {
        let mut counts: HashMap<u32, usize> = HashMap::new();
        for &file in files {
            *counts.entry(file).or_default() += 1;
        }
        let mut counted: Vec<_> = counts
            .into_iter()
            .filter_map(|(file, count)| Some((self.paths.get(file as usize)?, count)))
            .collect();
        counted.sort_by_key(|&(path, count)| (std::cmp::Reverse(count), path));
        counted
    }
}

/// The cache is not trusted with an argument for git.
fn is_commit_id(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Each commit starts with a byte 1, and its message and its paths each end in a byte 0.
fn changed_paths_log(repo: &Repo, range: &str) -> Result<Vec<u8>> {
    let limit = format!("--max-count={MAX_COMMITS}");
    let options = [
        "log",
        &limit,
        "--no-merges",
        "--no-renames",
        "--no-show-signature",
        "--relative",
        "--name-only",
        "-z",
        "--format=%x01%B",
        range,
        "--",
    ];
    git::ask(repo, &options)
}
