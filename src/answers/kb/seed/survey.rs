//! Finds where a repository's history suggests that there is something to know.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::item::Item;
use crate::answers::Workspace;
use crate::history::History;
use crate::index::{FileId, Index};
use crate::links::Links;
use crate::repo::{CaptureFilter, RepoPath};
use crate::text::is_listed;

const MIN_FIXES: usize = 3;
const FIXES_SHOWN: usize = 3;
const COMPANIONS: usize = 3;
const MIN_SHARED_COMMITS: usize = 3;
const MAX_PAIRS_EXAMINED: usize = 300;
/// By the name before the extension, in lower case.
const BUILD_FILES: &str = "contributing makefile justfile taskfile rakefile package pyproject tox \
    noxfile cargo go composer gemfile pom build cmakelists mix pubspec docker-compose compose";
const WORKFLOW_WORDS: [&str; 3] = ["test", "ci", "build"];

/// Each list has its most promising item first.
pub struct Survey {
    pub commits: usize,
    pub building: Item,
    pub fixed: Vec<Item>,
    pub reverts: Vec<Item>,
    pub pairs: Vec<Item>,
}

struct Surveyor<'a> {
    index: &'a Index,
    history: History,
    filter: CaptureFilter,
}

impl Survey {
    pub fn take(workspace: &Workspace) -> Result<Survey> {
        let (index, history) = workspace.index_beside_history(Workspace::index, |it| it)?;
        let surveyor = Surveyor {
            index,
            history,
            filter: CaptureFilter::load(workspace.repo()),
        };
        Ok(Survey {
            commits: surveyor.history.len(),
            building: Item::Building(surveyor.build_files()),
            fixed: surveyor.fixed(),
            reverts: surveyor.reverts(),
            pairs: surveyor.pairs(),
        })
    }
}

impl Surveyor<'_> {
    fn build_files(&self) -> Vec<RepoPath> {
        let mut files = Vec::new();
        for path in self.index.files().map(|it| self.index.path(it)) {
            let stem = path.stem().to_lowercase();
            let is_workflow = path.folder() == ".github/workflows"
                && WORKFLOW_WORDS.iter().any(|it| stem.starts_with(it));
            let is_at_root = path.folder().is_empty()
                && is_listed(&stem, BUILD_FILES)
                && !matches!(path.extension(), "lock" | "sum");
            if is_workflow || is_at_root || stem == ".gitlab-ci" {
                files.push(path.clone());
            }
        }
        files.sort_by(|a, b| (a.folder(), a).cmp(&(b.folder(), b)));
        files
    }

    fn fixed(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for (path, fixes) in self.history.most_fixed() {
            if fixes >= MIN_FIXES
                && self
                    .source(&path)
                    .is_some_and(|it| self.index.role(it).is_code)
            {
                let latest = self.history.fixes_of(&path).take(FIXES_SHOWN);
                let latest = latest.map(|it| self.history.commit(it)).collect();
                items.push(Item::Fixed {
                    path,
                    fixes,
                    latest,
                });
            }
        }
        items
    }

    fn reverts(&self) -> Vec<Item> {
        let mut reverts = Vec::new();
        for mut revert in self.history.reverts() {
            // A subject that git did not write may be the reason.
            let has_reason =
                !revert.reason.is_empty() || !revert.commit.subject.contains("evert \"");
            revert.paths.retain(|path| self.source(path).is_some());
            if has_reason && !revert.paths.is_empty() {
                reverts.push(revert);
            }
        }
        reverts.sort_by_key(|it| it.reason.is_empty());
        reverts.into_iter().map(Item::Reverted).collect()
    }

    fn pairs(&self) -> Vec<Item> {
        let commits = BTreeMap::from_iter(self.history.most_changed(usize::MAX));
        let mut usual = Vec::new();
        for (path, others) in self.history.pairs(COMPANIONS, MIN_SHARED_COMMITS) {
            let Some(file) = self.source(&path).filter(|&it| self.index.role(it).is_code) else {
                continue;
            };
            for (other, shared) in others {
                let companion = self
                    .index
                    .find(&other)
                    .filter(|&it| !self.index.role(it).is_test);
                // A file that is in most commits, such as a changelog, goes with everything.
                let is_mutual = shared * 2 >= commits[&path] && shared * 5 >= commits[&other];
                if let Some(companion) = companion.filter(|_| is_mutual) {
                    usual.push((shared, file, companion));
                }
            }
        }
        usual.sort_by_key(|&(shared, _, _)| Reverse(shared));
        let links = Links::new(self.index);
        let mut listed = BTreeSet::new();
        let mut items = Vec::new();
        for (shared, file, other) in usual.into_iter().take(MAX_PAIRS_EXAMINED) {
            if listed.contains(&file)
                || listed.contains(&other)
                || links.uses(file, other)
                || links.uses(other, file)
            {
                continue;
            }
            listed.extend([file, other]);
            let path = self.index.path(file);
            items.push(Item::Pair {
                path: path.clone(),
                other: self.index.path(other).clone(),
                shared,
                commits: commits[path],
            });
        }
        items
    }

    /// If it is still there, and worth a note.
    fn source(&self, path: &RepoPath) -> Option<FileId> {
        let file = self.index.find(path)?;
        let is_passed_over = self.index.role(file).is_secondary()
            || self.index.is_fenced(file)
            || self.filter.excludes(path);
        (!is_passed_over).then_some(file)
    }
}
