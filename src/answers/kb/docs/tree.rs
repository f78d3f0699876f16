//! The paths that the repository has now, whether or not they are text or checked out.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::repo::{ChangeSet, RepoPath, git};

pub struct Tree {
    pub files: BTreeSet<RepoPath>,
}

impl Tree {
    pub fn list(recent: &ChangeSet) -> Result<Tree> {
        let repo = recent.repo;
        let listing = [
            "ls-files",
            "--cached",
            "--others",
            "--exclude-standard",
            "-z",
        ];
        let mut files = BTreeSet::from_iter(git::paths(repo, &listing)?);
        for path in git::paths(repo, &["ls-files", "--deleted", "-z"])? {
            files.remove(&path);
        }
        Ok(Tree { files })
    }

    /// As a file, a folder, or a module that is named without its extension.
    pub fn has(&self, path: &RepoPath) -> bool {
        let from_there = self.files.range(path..).map(RepoPath::as_str);
        let mut rests = from_there.map_while(|it| it.strip_prefix(path.as_str()));
        rests.any(ends_a_name)
    }

    /// The same, below any folder.
    pub fn has_somewhere(&self, ending: &str) -> bool {
        self.files
            .iter()
            .any(|file| end_within(file, ending).is_some())
    }
}

fn ends_a_name(rest: &str) -> bool {
    let is_extension = rest
        .strip_prefix('.')
        .is_some_and(|it| !it.contains(['.', '/']));
    rest.is_empty() || rest.starts_with('/') || is_extension
}

/// Where `parts` end in `path`, if they are whole parts of it, an extension aside.
pub fn end_within(path: &RepoPath, parts: &str) -> Option<usize> {
    let path = path.as_str();
    let starts = path.rmatch_indices(parts).map(|(at, _)| at);
    let mut ends = starts
        .filter(|&at| at == 0 || path[..at].ends_with('/'))
        .map(|at| at + parts.len());
    ends.find(|&end| ends_a_name(&path[end..]))
}
