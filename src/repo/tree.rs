//! The files that git would track, with their stamps: those that the folders list, and those that
//! git tracks although a rule ignores them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::folder::{Folder, ListedFile, Unlisted};
use super::force_added::{ForceAdded, Swept};
use super::sweep::{GitUse, sweep};
use super::unwatched::{Repository, Unwatched};
use super::{FileStamp, FileStamper, Repo, RepoPath};

const MAX_IGNORED_FOLDERS: usize = 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Tree {
    root: Folder,
    /// For the root and each repository in it, by its folder.
    force_added: BTreeMap<String, ForceAdded>,
}

#[derive(Debug, Clone)]
pub struct TreeFile {
    pub path: RepoPath,
    pub stamp: FileStamp,
}

impl Tree {
    /// Brings the tree up to date. Returns whether anything may have changed.
    pub fn sweep(&mut self, repo: &Repo, git_use: GitUse) -> bool {
        let stamper = FileStamper::new(repo.root());
        let doubt = sweep(&mut self.root, repo, &stamper, git_use);
        if doubt.anything {
            let mut known = std::mem::take(&mut self.force_added);
            self.root.visit("", &mut |path, folder| {
                if folder.git_settings.is_some() && !folder.is_second_checkout {
                    self.force_added
                        .insert(path.to_owned(), known.remove(path).unwrap_or_default());
                }
            });
        }
        let mut may_differ = doubt.anything;
        for (folder, force_added) in &mut self.force_added {
            let swept = Swept {
                repo,
                root: &self.root,
                stamper: &stamper,
                folder,
                rules_changed: doubt.rules,
            };
            may_differ |= force_added.update(&swept, git_use);
        }
        may_differ
    }

    /// Whether git would not say which ignored files it tracks, so that some may be missing.
    pub fn was_refused_by_git(&self) -> bool {
        self.force_added.values().any(|it| it.was_refused)
    }

    pub fn fence_files(&self) -> Vec<TreeFile> {
        let mut files = Vec::new();
        self.root.visit("", &mut |path, folder| {
            for file in &folder.fence_files {
                files.push(TreeFile::new(path, file));
            }
        });
        files
    }

    fn force_added_files(&self) -> impl Iterator<Item = &ListedFile> {
        self.force_added.values().flat_map(|it| &it.files)
    }

    /// Those of the files, in the same order.
    pub fn stamps(&self) -> Vec<FileStamp> {
        let mut stamps = Vec::new();
        self.root.visit("", &mut |_, folder| {
            stamps.extend(folder.files.iter().map(|file| file.stamp))
        });
        stamps.extend(self.force_added_files().map(|file| file.stamp));
        stamps
    }

    /// Every folder that is not ignored, by a path that is empty or ends in `/`.
    pub fn folders(&self) -> Vec<String> {
        let mut folders = Vec::new();
        self.root
            .visit("", &mut |path, _| folders.push(path.to_owned()));
        folders
    }

    /// Those nearest to the root.
    pub fn ignored_folders(&self) -> Vec<String> {
        let mut paths = Vec::new();
        self.root.visit("", &mut |path, folder| {
            for name in &folder.ignored_folders {
                paths.push(format!("{path}{name}/"));
            }
            if folder.is_second_checkout {
                paths.push(path.to_owned());
            }
        });
        paths.sort_by_key(|path| path.matches('/').count());
        paths.truncate(MAX_IGNORED_FOLDERS);
        paths
    }

    /// What the list of files rests on, besides the folders in it.
    pub fn unwatched(&self) -> Unwatched {
        let mut unwatched = Unwatched::default();
        self.root.visit("", &mut |path, folder| {
            if let Some(settings) = &folder.git_settings
                && let Some(force_added) = self.force_added.get(path)
            {
                unwatched.repositories.push(Repository {
                    folder: path.to_owned(),
                    settings: settings.as_ref().clone(),
                    rule_stamps: folder.rule_stamps.clone(),
                    git_index: force_added.is_answered.then_some(force_added.git_index),
                });
            }
            for file in &folder.fence_files {
                unwatched.add_file(path, file);
            }
            if folder.is_unreadable {
                unwatched.unreadable.push(path.to_owned());
            }
            // One that was stamped too soon after a change may have gained a link by it.
            for file in &folder.files {
                if matches!(file.stamp, FileStamp::Linked(_) | FileStamp::Unproven) {
                    unwatched.add_file(path, file);
                }
            }
        });
        for file in self.force_added_files() {
            unwatched.add_file("", file);
        }
        unwatched
    }

    /// In an order that depends on the paths alone.
    pub fn files(&self) -> Vec<TreeFile> {
        let mut files = Vec::new();
        self.root.visit("", &mut |path, folder| {
            files.extend(folder.files.iter().map(|file| TreeFile::new(path, file)))
        });
        for file in self.force_added_files() {
            files.push(TreeFile::new("", file));
        }
        files
    }

    pub fn unlisted(&self) -> Unlisted {
        let mut all = Unlisted::default();
        self.root.visit("", &mut |_, folder| {
            all.binary += folder.unlisted.binary;
            all.odd += folder.unlisted.odd;
        });
        all
    }
}

impl TreeFile {
    fn new(folder: &str, file: &ListedFile) -> TreeFile {
        TreeFile {
            path: RepoPath::listed([folder, file.name.as_str()].concat()),
            stamp: file.stamp,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::{repo_with, write};

    fn swept(mut tree: Tree, repo: &Repo) -> Tree {
        tree.sweep(repo, GitUse::Ask);
        tree
    }

    fn names(tree: &Tree) -> Vec<String> {
        tree.files()
            .iter()
            .map(|file| file.path.to_string())
            .collect()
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
        let expected = [
            ".gitignore",
            ".github/ci.yml",
            "src/.gitignore",
            "src/keep.log",
            "sub/b.log",
        ];
        assert_eq!(names(&swept(Tree::default(), &repo)), expected);
    }

    #[test]
    fn an_edited_rule_reaches_folders_that_did_not_change() {
        let (_folder, repo) = repo_with(&[
            (".gitignore", "*.aa\n"),
            ("src/deep/x.aa", ""),
            ("src/deep/x.bb", ""),
        ]);
        // Lets the stamps settle, so that the second sweep relies on them.
        std::thread::sleep(std::time::Duration::from_millis(60));
        let first = swept(Tree::default(), &repo);
        write(&repo, ".gitignore", "*.bb\n");
        assert_eq!(names(&first), [".gitignore", "src/deep/x.bb"]);
        assert_eq!(names(&swept(first, &repo)), [".gitignore", "src/deep/x.aa"]);
    }
}
