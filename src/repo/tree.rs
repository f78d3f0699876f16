//! The files that git would track, with their stamps: those that the folders list, and those that git
//! tracks although a rule ignores them.

use std::hash::{BuildHasher, Hasher};

use serde::{Deserialize, Serialize};

use super::folder::{Entry, Folder, Unlisted};
use super::ignore_rules::IgnoreRules;
use super::tracked::GitIndex;
use super::{Repo, RepoPath, STATE_DIR, Stamp, Stamper, Unwatched, git, tracked};

const MAX_IGNORED_FOLDERS: usize = 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Tree {
    root: Folder,
    /// As it was when `force_added` was last known to be right.
    git_index: GitIndex,
    /// Files that git tracks although a rule ignores them, named by their whole path.
    force_added: Vec<Entry>,
    /// Of the tracked names that no folder lists. While it stays the same, git need not be asked again.
    unlisted_names: Option<u64>,
}

#[derive(Debug, Clone)]
pub struct TreeFile {
    pub path: RepoPath,
    pub stamp: Stamp,
}

impl Tree {
    /// Brings the tree up to date. Returns whether anything may have changed.
    pub fn sweep(&mut self, repo: &Repo) -> bool {
        let may_differ = self.sweep_without_git(repo);
        if self.unlisted_names.is_some() || self.git_index.stamp != Stamp::Unproven {
            return may_differ;
        }
        let stamper = Stamper::new(repo.root());
        (self.git_index, self.unlisted_names) = (GitIndex::of(repo, &stamper), self.hash_unlisted_names(repo));
        let names =
            if self.git_index.stamp == Stamp::Absent { Vec::new() } else { force_added_paths(repo, &self.root) };
        self.force_added = names.into_iter().map(|name| Entry { name: name.into(), stamp: Stamp::Unproven }).collect();
        self.restamp_force_added(&stamper);
        true
    }

    /// For hooks, which start no process: the list of force-added files stays as it was.
    pub fn sweep_without_git(&mut self, repo: &Repo) -> bool {
        let stamper = Stamper::new(repo.root());
        let doubt = self.root.sweep(&stamper, &IgnoreRules::above(repo.root(), repo.git()));
        let may_track_others = doubt.rules || !self.git_index.has_same_names(repo, &stamper);
        if may_track_others {
            let git_index = GitIndex::of(repo, &stamper);
            self.unlisted_names = self.unlisted_names.filter(|&known| self.hash_unlisted_names(repo) == Some(known));
            self.git_index = if self.unlisted_names.is_some() { git_index } else { GitIndex::default() };
        }
        self.force_added.retain(|entry| !self.root.contains(&entry.name));
        self.restamp_force_added(&stamper) || doubt.anything || may_track_others
    }

    /// Returns whether any of them may have changed.
    fn restamp_force_added(&mut self, stamper: &Stamper) -> bool {
        let stamps = stamper.distant_files(self.force_added.iter().map(|file| file.name.as_str()));
        self.force_added
            .iter_mut()
            .zip(stamps)
            .fold(false, |may_differ, (file, stamp)| file.restamp(stamp) | may_differ)
    }

    fn hash_unlisted_names(&self, repo: &Repo) -> Option<u64> {
        let git = repo.git()?;
        let prefix = repo.root().strip_prefix(&git.top).ok()?.to_str()?.replace('\\', "/");
        let prefix = if prefix.is_empty() { prefix } else { prefix + "/" };
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        let add = |name: &[u8]| {
            let own = str::from_utf8(name).ok().and_then(|name| name.strip_prefix(&prefix));
            if let Some(name) =
                own.filter(|name| name.split('/').next() != Some(STATE_DIR) && !self.root.contains(name))
            {
                hasher.write(name.as_bytes());
            }
        };
        tracked::for_each_tracked(git, add)?;
        Some(hasher.finish())
    }

    /// Those of the files, in the same order.
    pub fn stamps(&self) -> Vec<Stamp> {
        let mut stamps = Vec::new();
        self.root.visit("", &mut |_, folder| stamps.extend(folder.files.iter().map(|file| file.stamp)));
        stamps.extend(self.force_added.iter().map(|file| file.stamp));
        stamps
    }

    /// Every folder that is not ignored, by a path that is empty or ends in `/`.
    pub fn folders(&self) -> Vec<String> {
        let mut folders = Vec::new();
        self.root.visit("", &mut |path, _| folders.push(path.to_owned()));
        folders
    }

    /// Those nearest to the root.
    pub fn ignored_folders(&self) -> Vec<String> {
        let mut paths = Vec::new();
        self.root.visit("", &mut |path, folder| {
            paths.extend(folder.ignored_folders.iter().map(|name| format!("{path}{name}/")))
        });
        paths.sort_by_key(|path| path.matches('/').count());
        paths.truncate(MAX_IGNORED_FOLDERS);
        paths
    }

    /// What the list of files rests on, besides the folders in it.
    pub fn unwatched(&self) -> Unwatched {
        let mut repositories = Vec::new();
        self.root.visit("", &mut |path, folder| {
            repositories.extend(
                (folder.is_repository || path.is_empty()).then(|| (path.to_owned(), folder.rule_stamps.clone())),
            );
        });
        let files = self.force_added.iter().map(|file| (file.name.to_string(), file.stamp)).collect();
        Unwatched { git_index: self.git_index, repositories, files }
    }

    /// In an order that depends on the paths alone.
    pub fn files(&self) -> Vec<TreeFile> {
        let mut files = Vec::new();
        self.root
            .visit("", &mut |path, folder| files.extend(folder.files.iter().map(|entry| TreeFile::new(path, entry))));
        files.extend(self.force_added.iter().map(|entry| TreeFile::new("", entry)));
        files
    }

    pub fn unlisted(&self) -> Unlisted {
        let mut all = Unlisted::default();
        self.root.visit("", &mut |_, it| {
            (all.binary, all.odd) = (all.binary + it.unlisted.binary, all.odd + it.unlisted.odd)
        });
        all
    }
}

impl TreeFile {
    fn new(folder: &str, entry: &Entry) -> TreeFile {
        TreeFile { path: RepoPath::listed([folder, entry.name.as_str()].concat()), stamp: entry.stamp }
    }
}

fn force_added_paths(repo: &Repo, root: &Folder) -> Vec<String> {
    let tracked_but_ignored = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
    let mut paths = git::paths(repo.root(), &tracked_but_ignored).unwrap_or_default();
    paths.dedup();
    paths.retain(|path| !path.is_internal() && !root.contains(path.as_str()));
    paths.iter().map(|path| path.as_str().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::{repo_with, write};

    fn swept(mut tree: Tree, repo: &Repo) -> Tree {
        tree.sweep(repo);
        tree
    }

    fn names(tree: &Tree) -> Vec<String> {
        tree.files().iter().map(|file| file.path.to_string()).collect()
    }

    #[test]
    fn nearer_rules_win_and_nested_repositories_start_afresh() {
        let (_folder, repo) = repo_with(&[
            (".gitignore", "\u{feff}*.log\r\nout/\r\n"),
            (".github/ci.yml", ""),
            (".coldstart/notebook/okf.yaml", ""),
            ("a.log", ""),
            ("logo.PNG", ""),
            ("out/a.py", ""),
            ("src/.gitignore", "!keep.log\n"),
            ("src/keep.log", ""),
            ("sub/.git/HEAD", ""),
            ("sub/b.log", ""),
        ]);
        let expected = [".gitignore", ".github/ci.yml", "src/.gitignore", "src/keep.log", "sub/b.log"];
        assert_eq!(names(&swept(Tree::default(), &repo)), expected);
    }

    #[test]
    fn an_edited_rule_reaches_folders_that_did_not_change() {
        let (_folder, repo) = repo_with(&[(".gitignore", "*.aa\n"), ("src/deep/x.aa", ""), ("src/deep/x.bb", "")]);
        // Lets the stamps settle, so that the second sweep relies on them.
        std::thread::sleep(std::time::Duration::from_millis(60));
        let first = swept(Tree::default(), &repo);
        write(&repo, ".gitignore", "*.bb\n");
        assert_eq!(names(&first), [".gitignore", "src/deep/x.bb"]);
        assert_eq!(names(&swept(first, &repo)), [".gitignore", "src/deep/x.aa"]);
    }
}
