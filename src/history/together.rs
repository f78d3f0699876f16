//! Which files change most, and which change together.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{CommitKind, History};
use crate::repo::RepoPath;

/// Older habits may have ended.
const RECENT_COMMITS: usize = 5000;

/// Files with how many commits each was in, most first.
type Counted = Vec<(RepoPath, usize)>;

impl History {
    /// How many commits changed `path`, and the other files of those commits.
    pub fn edited_with(&self, path: &RepoPath) -> (usize, Counted) {
        let Some(own) = self.columns.number_of(path) else {
            return (0, Vec::new());
        };
        let commits = self.recent().filter(|files| files.contains(&own));
        let others = commits.clone().flatten().filter(|&&file| file != own);
        (commits.count(), self.by_frequency(others, usize::MAX))
    }

    pub fn most_changed(&self, commits: usize) -> Counted {
        self.by_frequency(self.recent().take(commits).flatten(), usize::MAX)
    }

    pub fn most_fixed(&self) -> Counted {
        let fixes = self.fixes().flat_map(|position| self.files_of(position));
        self.by_frequency(fixes, usize::MAX)
    }

    /// The positions of the recent fixes of one file.
    pub fn fixes_of(&self, path: &RepoPath) -> impl Iterator<Item = usize> {
        let own = self.columns.number_of(path);
        self.fixes()
            .filter(move |&it| own.is_some_and(|own| self.files_of(it).contains(&own)))
    }

    /// Each file with up to `most` others, with which it shares the most commits and at least
    /// `least`.
    pub fn pairs(&self, most: usize, least: usize) -> Vec<(RepoPath, Counted)> {
        let mut others: Vec<Vec<u32>> = vec![Vec::new(); self.columns.count_paths()];
        for files in self.recent() {
            for &own in files {
                others[own as usize].extend(files.iter().filter(|&&file| file != own));
            }
        }
        let mut pairs = Vec::new();
        for (own, others) in (0..).zip(others) {
            let mut usual = self.by_frequency(others.iter(), most);
            usual.retain(|&(_, shared)| shared >= least);
            if !usual.is_empty() {
                pairs.push((self.columns.path(own), usual));
            }
        }
        pairs.sort();
        pairs
    }

    fn recent(&self) -> impl Iterator<Item = &[u32]> + Clone {
        let commits = (0..self.len()).map(|position| self.files_of(position));
        commits
            .filter(|files| !files.is_empty())
            .take(RECENT_COMMITS)
    }

    fn fixes(&self) -> impl Iterator<Item = usize> {
        let recent = 0..self.len().min(RECENT_COMMITS);
        recent.filter(|&position| self.columns.kind(position) == CommitKind::Fix)
    }

    fn by_frequency<'a>(&self, files: impl Iterator<Item = &'a u32>, most: usize) -> Counted {
        let mut counts: HashMap<u32, usize> = HashMap::default();
        for &file in files {
            *counts.entry(file).or_default() += 1;
        }
        let mut counted = Vec::from_iter(counts);
        counted.sort_by_key(|&(file, count)| (Reverse(count), self.columns.name(file)));
        let first = counted.into_iter().take(most);
        first
            .map(|(file, count)| (self.columns.path(file), count))
            .collect()
    }
}
