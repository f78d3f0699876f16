//! The files that git would track, with their stamps. A sweep lists only the folders that changed,
//! so an unchanged tree costs one `stat` for each file and folder, and next to no memory.

use std::fs;
use std::hash::{BuildHasher, Hasher};
use std::ops::BitOr;

use compact_str::CompactString;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::git::{self, GitDirs};
use super::ignore_rules::IgnoreRules;
use super::stamp::Stamper;
use super::tracked::GitIndex;
use super::{Repo, RepoPath, STATE_DIR, Stamp, Unwatched, tracked};

/// Bounds the recursion; deeper folders are counted as skipped.
const MAX_DEPTH: usize = 128;
const MAX_IGNORED_FOLDERS: usize = 20;
const VERSION_CONTROL_DIRS: [&str; 4] = [".git", ".hg", ".jj", ".svn"];
/// Never text, so not worth a `stat` on every query.
const BINARY_EXTENSIONS: &str = "png jpg jpeg gif webp ico bmp tif tiff avif mp3 mp4 wav ogg webm woff woff2 ttf otf eot \
    pdf zip gz bz2 xz zst 7z jar whl class pyc mo wasm so dylib dll exe";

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

#[derive(Debug, Default, Serialize, Deserialize)]
struct Folder {
    name: CompactString,
    stamp: Stamp,
    has_gitignore: bool,
    is_repository: bool,
    /// One stamp for each file of ignore rules that starts to apply here.
    rule_stamps: Vec<Stamp>,
    files: Vec<Entry>,
    folders: Vec<Folder>,
    ignored_folders: Vec<CompactString>,
    unlisted: Unlisted,
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    name: CompactString,
    stamp: Stamp,
}

/// What is in the tree but not among its files.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Unlisted {
    pub binary: usize,
    /// Links, pipes, names that are not UTF-8, and folders that cannot be listed.
    pub odd: usize,
}

#[derive(Debug, Clone)]
pub struct TreeFile {
    pub path: RepoPath,
    pub stamp: Stamp,
}

/// What a sweep could not prove to be as before.
#[derive(Clone, Copy, Default)]
struct Doubt {
    anything: bool,
    rules: bool,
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
        let outer = IgnoreRules::above(repo.root(), repo.git());
        let doubt = Place { stamper: &stamper, path: String::new(), depth: 0, outer: &outer, outer_changed: false }
            .sweep(&mut self.root);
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
            if let Some(name) = own.filter(|name| !name.starts_with(STATE_DIR) && !self.root.contains(name)) {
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
        self.root.visit("", &mut |path, folder| files.extend(folder.files.iter().map(|entry| entry.to_file(path))));
        files.extend(self.force_added.iter().map(|entry| entry.to_file("")));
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

fn force_added_paths(repo: &Repo, root: &Folder) -> Vec<String> {
    let tracked_but_ignored = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
    let mut paths = git::paths(repo.root(), &tracked_but_ignored).unwrap_or_default();
    paths.dedup();
    paths.retain(|path| !path.is_internal() && !root.contains(path.as_str()));
    paths.iter().map(|path| path.as_str().to_owned()).collect()
}

/// A folder on disk that is about to be swept.
struct Place<'a> {
    stamper: &'a Stamper,
    /// From the root, and ending in `/` unless it is the root.
    path: String,
    depth: usize,
    outer: &'a IgnoreRules,
    outer_changed: bool,
}

impl Place<'_> {
    fn sweep(&self, folder: &mut Folder) -> Doubt {
        let here = self.stamper.within(&self.path);
        let earlier = std::mem::replace(&mut folder.stamp, here.folder(""));
        let same_entries = folder.stamp.proves_same_as(earlier);
        if !same_entries {
            folder.has_gitignore = self.absolute().join(".gitignore").exists();
            folder.is_repository = git::is_top(&self.absolute());
        }
        let (rules, rule_stamps) = self.rules_within(folder);
        let rules_changed =
            self.outer_changed || rule_stamps != folder.rule_stamps || rule_stamps.contains(&Stamp::Unproven);
        folder.rule_stamps = rule_stamps;
        if !same_entries || rules_changed {
            self.list(folder, &rules);
        }
        let restamp = |may_differ, file: &mut Entry| file.restamp(here.file(&file.name)) | may_differ;
        let anything = folder.files.iter_mut().fold(!same_entries || rules_changed, restamp);
        drop(here);
        let sweep_inner = |inner: &mut Folder| {
            let path = [self.path.as_str(), &inner.name, "/"].concat();
            Place { stamper: self.stamper, path, depth: self.depth + 1, outer: &rules, outer_changed: rules_changed }
                .sweep(inner)
        };
        folder.folders.par_iter_mut().map(sweep_inner).reduce(Doubt::default, Doubt::bitor)
            | Doubt { anything, rules: rules_changed }
    }

    fn absolute(&self) -> std::path::PathBuf {
        self.stamper.root.join(&self.path)
    }

    /// The rules for what is in `folder`, and the stamps of the rule files that start to apply here.
    fn rules_within(&self, folder: &Folder) -> (IgnoreRules, Vec<Stamp>) {
        // A submodule or nested clone is not bound by the rules of the repository around it.
        let starts_afresh = folder.is_repository && self.depth > 0;
        let outer = match starts_afresh {
            true => IgnoreRules::above(&self.absolute(), GitDirs::at(&self.absolute()).as_ref()),
            false => self.outer.clone(),
        };
        let rules = if folder.has_gitignore { outer.with_gitignore_of(&self.absolute()) } else { outer };
        let new_files = if starts_afresh || self.depth == 0 { usize::MAX } else { folder.has_gitignore.into() };
        let stamps = rules.files().take(new_files).map(|file| Stamp::of_path(file, self.stamper.now)).collect();
        (rules, stamps)
    }

    /// Replaces the folder's entries with those on disk, keeping what is known of inner folders.
    fn list(&self, folder: &mut Folder, rules: &IgnoreRules) {
        let entries = fs::read_dir(self.absolute()).ok().filter(|_| self.depth <= MAX_DEPTH);
        let earlier_folders = std::mem::take(&mut folder.folders);
        folder.files.clear();
        folder.ignored_folders.clear();
        folder.unlisted = Unlisted { binary: 0, odd: entries.is_none().into() };
        for entry in entries.into_iter().flatten().flatten() {
            let Ok(kind) = entry.file_type() else { continue };
            let name = entry.file_name();
            let is_internal = name == STATE_DIR || VERSION_CONTROL_DIRS.iter().any(|dir| name == *dir);
            if is_internal {
                continue;
            }
            let is_ignored = rules.ignores(&entry.path(), kind.is_dir());
            match name.into_string().map(CompactString::from) {
                Ok(name) if is_ignored && kind.is_dir() => folder.ignored_folders.push(name),
                _ if is_ignored => {}
                Ok(name) if kind.is_dir() => folder.folders.push(Folder { name, ..Folder::default() }),
                Ok(name) if kind.is_file() && has_binary_extension(&name) => folder.unlisted.binary += 1,
                Ok(name) if kind.is_file() => folder.files.push(Entry { name, stamp: Stamp::Unproven }),
                _ => folder.unlisted.odd += 1,
            }
        }
        folder.ignored_folders.sort_unstable();
        folder.files.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        folder.folders.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        for known in earlier_folders {
            if let Some(at) = folder.position_of(&known.name) {
                folder.folders[at] = known;
            }
        }
    }
}

fn has_binary_extension(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, own)| BINARY_EXTENSIONS.split(' ').any(|extension| extension.eq_ignore_ascii_case(own)))
}

impl BitOr for Doubt {
    type Output = Doubt;

    fn bitor(self, other: Doubt) -> Doubt {
        Doubt { anything: self.anything || other.anything, rules: self.rules || other.rules }
    }
}

impl Entry {
    /// Returns whether the file may have changed.
    fn restamp(&mut self, stamp: Stamp) -> bool {
        !stamp.proves_same_as(std::mem::replace(&mut self.stamp, stamp))
    }

    fn to_file(&self, prefix: &str) -> TreeFile {
        TreeFile { path: RepoPath::listed([prefix, self.name.as_str()].concat()), stamp: self.stamp }
    }
}

impl Folder {
    fn position_of(&self, name: &str) -> Option<usize> {
        self.folders.binary_search_by(|folder| folder.name.as_str().cmp(name)).ok()
    }

    fn contains(&self, path: &str) -> bool {
        match path.split_once('/') {
            Some((name, rest)) => self.position_of(name).is_some_and(|at| self.folders[at].contains(rest)),
            None => self.files.binary_search_by(|entry| entry.name.as_str().cmp(path)).is_ok(),
        }
    }

    /// Each folder before those in it.
    fn visit(&self, path: &str, visit: &mut impl FnMut(&str, &Folder)) {
        visit(path, self);
        self.folders.iter().for_each(|folder| folder.visit(&[path, folder.name.as_str(), "/"].concat(), visit));
    }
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
