//! The files that git would track, with their stamps. Sweeping against an earlier tree lists only
//! the folders that changed, so an unchanged tree costs one `stat` for each file and folder.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::git::{self, GitDirs};
use super::ignore_rules::IgnoreRules;
use super::{Repo, RepoPath, STATE_DIR, Stamp};

/// Bounds the recursion; deeper folders are counted as skipped.
const MAX_DEPTH: usize = 128;
const VERSION_CONTROL_DIRS: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    root: Folder,
    git_index: Stamp,
    /// Files that git tracks although a rule ignores them, named by their whole path.
    force_added: Vec<Entry>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Folder {
    name: String,
    stamp: Stamp,
    has_gitignore: bool,
    is_repository: bool,
    /// One stamp for each file of ignore rules that starts to apply here.
    rule_stamps: Vec<Stamp>,
    files: Vec<Entry>,
    folders: Vec<Folder>,
    /// Links, pipes, names that are not UTF-8, and folders that cannot be listed.
    skipped: usize,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Entry {
    name: String,
    stamp: Stamp,
}

#[derive(Debug, Clone)]
pub struct TreeFile {
    pub path: RepoPath,
    pub stamp: Stamp,
}

impl Tree {
    /// The tree as it is now. `self` is an earlier sweep, or the default for a first one.
    pub fn sweep(&self, repo: &Repo) -> Tree {
        let mut tree = self.sweep_without_git(repo);
        if tree.git_index == Stamp::Unproven {
            let now = SystemTime::now();
            tree.git_index = git_index_stamp(repo, now);
            let paths = if tree.git_index == Stamp::Absent { Vec::new() } else { force_added_paths(repo, &tree.root) };
            tree.force_added = paths.into_iter().map(|name| Entry::in_folder(repo.root(), name, now)).collect();
        }
        tree
    }

    /// For hooks, which start no process: the list of force-added files stays as it was.
    pub fn sweep_without_git(&self, repo: &Repo) -> Tree {
        let now = SystemTime::now();
        let outer = IgnoreRules::above(repo.root(), repo.git());
        let place = Place { path: repo.root(), depth: 0, outer: &outer, outer_changed: false, now };
        let root = place.sweep(String::new(), &self.root);
        let list_holds =
            git_index_stamp(repo, now).proves_same_as(self.git_index) && root.has_same_rules_as(&self.root);
        let force_added = (self.force_added.iter().filter(|entry| !root.contains(&entry.name)))
            .map(|entry| Entry::in_folder(repo.root(), entry.name.clone(), now))
            .collect();
        Tree { root, git_index: if list_holds { self.git_index } else { Stamp::Unproven }, force_added }
    }

    /// The order is the same for equal trees.
    pub fn files(&self) -> Vec<TreeFile> {
        let mut files = Vec::new();
        self.root.collect_files("", &mut files);
        files.extend(self.force_added.iter().map(|entry| entry.to_file("")));
        files
    }

    pub fn skipped(&self) -> usize {
        self.root.count_skipped()
    }
}

fn git_index_stamp(repo: &Repo, now: SystemTime) -> Stamp {
    repo.git().map_or(Stamp::Absent, |git| Stamp::of_path(&git.own.join("index"), now))
}

fn force_added_paths(repo: &Repo, root: &Folder) -> Vec<String> {
    let tracked_but_ignored = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
    let mut paths = git::paths(repo.root(), &tracked_but_ignored).unwrap_or_default();
    paths.dedup();
    paths.retain(|path| !path.is_internal() && !root.contains(path.as_str()));
    paths.iter().map(|path| path.as_str().to_owned()).collect()
}

/// A folder on disk that is about to be swept.
struct Place<'a> {
    path: &'a Path,
    depth: usize,
    outer: &'a IgnoreRules,
    outer_changed: bool,
    now: SystemTime,
}

impl Place<'_> {
    fn sweep(&self, name: String, earlier: &Folder) -> Folder {
        let stamp = Stamp::of_path(self.path, self.now);
        let same_entries = stamp.proves_same_as(earlier.stamp);
        let (has_gitignore, is_repository) = match same_entries {
            true => (earlier.has_gitignore, earlier.is_repository),
            false => (self.path.join(".gitignore").exists(), self.path.join(".git").exists()),
        };
        let mut folder = Folder { name, stamp, has_gitignore, is_repository, ..Folder::default() };
        let rules = self.rules_within(&mut folder);
        let rules_changed = self.outer_changed || !folder.has_same_own_rules_as(earlier);

        let listing = if same_entries && !rules_changed { Listing::recalled(earlier) } else { self.list(&rules) };
        folder.skipped = listing.skipped;
        folder.files = listing.files.into_iter().map(|name| Entry::in_folder(self.path, name, self.now)).collect();
        folder.folders = (listing.folders.into_par_iter())
            .map(|name| {
                let path = self.path.join(&name);
                let (depth, now) = (self.depth + 1, self.now);
                let place = Place { path: &path, depth, outer: &rules, outer_changed: rules_changed, now };
                let new = Folder::default();
                let earlier = earlier.folder(&name).unwrap_or(&new);
                place.sweep(name, earlier)
            })
            .collect();
        folder
    }

    /// The rules for what is in `folder`. Stamps the rule files that start to apply here.
    fn rules_within(&self, folder: &mut Folder) -> IgnoreRules {
        // A submodule or nested clone is not bound by the rules of the repository around it.
        let starts_afresh = folder.is_repository && self.depth > 0;
        let outer = match starts_afresh {
            true => IgnoreRules::above(self.path, GitDirs::at(self.path).as_ref()),
            false => self.outer.clone(),
        };
        let rules = if folder.has_gitignore { outer.with_gitignore_of(self.path) } else { outer };
        let new_files = if starts_afresh || self.depth == 0 { usize::MAX } else { folder.has_gitignore.into() };
        folder.rule_stamps = rules.files().take(new_files).map(|file| Stamp::of_path(file, self.now)).collect();
        rules
    }

    fn list(&self, rules: &IgnoreRules) -> Listing {
        let Some(entries) = fs::read_dir(self.path).ok().filter(|_| self.depth <= MAX_DEPTH) else {
            return Listing { skipped: 1, ..Listing::default() };
        };
        let mut listing = Listing::default();
        for entry in entries.flatten() {
            let Ok(kind) = entry.file_type() else { continue };
            let name = entry.file_name();
            let is_internal = name == STATE_DIR || VERSION_CONTROL_DIRS.iter().any(|dir| name == *dir);
            if is_internal || rules.ignores(&entry.path(), kind.is_dir()) {
                continue;
            }
            match name.into_string() {
                Ok(name) if kind.is_dir() => listing.folders.push(name),
                Ok(name) if kind.is_file() => listing.files.push(name),
                _ => listing.skipped += 1,
            }
        }
        listing.files.sort_unstable();
        listing.folders.sort_unstable();
        listing
    }
}

#[derive(Default)]
struct Listing {
    files: Vec<String>,
    folders: Vec<String>,
    skipped: usize,
}

impl Listing {
    fn recalled(folder: &Folder) -> Listing {
        Listing {
            files: folder.files.iter().map(|entry| entry.name.clone()).collect(),
            folders: folder.folders.iter().map(|folder| folder.name.clone()).collect(),
            skipped: folder.skipped,
        }
    }
}

impl Entry {
    fn in_folder(folder: &Path, name: String, now: SystemTime) -> Entry {
        let metadata = fs::symlink_metadata(folder.join(&name)).ok().filter(fs::Metadata::is_file);
        Entry { stamp: metadata.map_or(Stamp::Absent, |metadata| Stamp::of(&metadata, now)), name }
    }

    fn to_file(&self, prefix: &str) -> TreeFile {
        TreeFile { path: RepoPath::listed([prefix, &self.name].concat()), stamp: self.stamp }
    }
}

impl Folder {
    fn folder(&self, name: &str) -> Option<&Folder> {
        self.folders.binary_search_by(|folder| folder.name.as_str().cmp(name)).ok().map(|at| &self.folders[at])
    }

    fn contains(&self, path: &str) -> bool {
        match path.split_once('/') {
            Some((name, rest)) => self.folder(name).is_some_and(|folder| folder.contains(rest)),
            None => self.files.binary_search_by(|entry| entry.name.as_str().cmp(path)).is_ok(),
        }
    }

    fn has_same_own_rules_as(&self, earlier: &Folder) -> bool {
        self.rule_stamps == earlier.rule_stamps && !self.rule_stamps.contains(&Stamp::Unproven)
    }

    fn has_same_rules_as(&self, earlier: &Folder) -> bool {
        let new = Folder::default();
        self.has_same_own_rules_as(earlier)
            && self.folders.iter().all(|folder| folder.has_same_rules_as(earlier.folder(&folder.name).unwrap_or(&new)))
    }

    fn collect_files(&self, prefix: &str, files: &mut Vec<TreeFile>) {
        files.extend(self.files.iter().map(|entry| entry.to_file(prefix)));
        for folder in &self.folders {
            folder.collect_files(&[prefix, &folder.name, "/"].concat(), files);
        }
    }

    fn count_skipped(&self) -> usize {
        self.skipped + self.folders.iter().map(Folder::count_skipped).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::{repo_with, write};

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
            ("out/a.py", ""),
            ("src/.gitignore", "!keep.log\n"),
            ("src/keep.log", ""),
            ("sub/.git/HEAD", ""),
            ("sub/b.log", ""),
        ]);
        let expected = [".gitignore", ".github/ci.yml", "src/.gitignore", "src/keep.log", "sub/b.log"];
        assert_eq!(names(&Tree::default().sweep(&repo)), expected);
    }

    #[test]
    fn an_edited_rule_reaches_folders_that_did_not_change() {
        let (_folder, repo) = repo_with(&[(".gitignore", "*.aa\n"), ("src/deep/x.aa", ""), ("src/deep/x.bb", "")]);
        // Lets the stamps settle, so that the second sweep relies on them.
        std::thread::sleep(std::time::Duration::from_millis(60));
        let first = Tree::default().sweep(&repo);
        write(&repo, ".gitignore", "*.bb\n");
        assert_eq!(names(&first), [".gitignore", "src/deep/x.bb"]);
        assert_eq!(names(&first.sweep(&repo)), [".gitignore", "src/deep/x.aa"]);
    }
}
