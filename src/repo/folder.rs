//! One folder of the tree as it was last seen. A sweep lists only the folders that changed, so an
//! unchanged tree costs one `stat` for each file and folder, and next to no memory.

use std::fs;
use std::ops::BitOr;

use compact_str::CompactString;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::git::{self, GitDirs};
use super::git_settings::GitSettings;
use super::ignore_rules::IgnoreRules;
use super::{FileStamp, FileStamper, Repo, STATE_DIR};

/// Bounds the recursion; deeper folders are counted as skipped.
const MAX_DEPTH: usize = 128;
const VERSION_CONTROL_DIRS: [&str; 4] = [".git", ".hg", ".jj", ".svn"];
/// Never text, so not worth a `stat` on every query.
const BINARY_EXTENSIONS: &str = "png jpg jpeg gif webp ico bmp tif tiff avif mp3 mp4 wav ogg webm woff woff2 ttf otf eot \
    pdf zip gz bz2 xz zst 7z jar whl class pyc mo wasm so dylib dll exe";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Folder {
    name: CompactString,
    stamp: FileStamp,
    has_gitignore: bool,
    /// Of the root, and of each repository in it.
    pub git_settings: Option<Box<GitSettings>>,
    /// The last attempt to list it failed, which may have been no fault of its own.
    pub is_unreadable: bool,
    /// It is a worktree of a repository that is in the tree already, and so counts as empty.
    pub is_second_checkout: bool,
    /// One stamp for each file of ignore rules that starts to apply here.
    pub rule_stamps: Vec<FileStamp>,
    pub files: Vec<Entry>,
    /// The files that hold rules of the fence. They count although git ignores them.
    pub fence_files: Vec<Entry>,
    folders: Vec<Folder>,
    pub ignored_folders: Vec<CompactString>,
    pub unlisted: Unlisted,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub name: CompactString,
    pub stamp: FileStamp,
}

/// What is in the tree but not among its files.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Unlisted {
    pub binary: usize,
    /// Links, pipes, names that are not UTF-8, and folders that cannot be listed.
    pub odd: usize,
}

/// What a sweep could not prove to be as before.
#[derive(Clone, Copy, Default)]
pub struct Doubt {
    pub anything: bool,
    pub rules: bool,
}

/// Whether a sweep may start a process. A hook may not.
#[derive(Clone, Copy, PartialEq)]
pub enum GitUse {
    Ask,
    /// What git last said stands.
    Never,
}

impl Folder {
    /// For the root.
    pub fn sweep(&mut self, repo: &Repo, stamper: &FileStamper, git_use: GitUse) -> Doubt {
        let outer = &IgnoreRules::default();
        Place {
            repo,
            stamper,
            git_use,
            path: String::new(),
            depth: 0,
            outer,
            outer_changed: false,
        }
        .sweep(self)
    }

    fn position_of(&self, name: &str) -> Option<usize> {
        self.folders
            .binary_search_by(|folder| folder.name.as_str().cmp(name))
            .ok()
    }

    pub fn contains(&self, path: &str) -> bool {
        match path.split_once('/') {
            Some((name, rest)) => self
                .position_of(name)
                .is_some_and(|at| self.folders[at].contains(rest)),
            None => self
                .files
                .binary_search_by(|entry| entry.name.as_str().cmp(path))
                .is_ok(),
        }
    }

    /// `path` is empty or ends in `/`.
    pub fn inner(&self, path: &str) -> Option<&Folder> {
        path.split_terminator('/').try_fold(self, |folder, name| {
            Some(&folder.folders[folder.position_of(name)?])
        })
    }

    /// Each folder before those in it.
    pub fn visit(&self, path: &str, visit: &mut impl FnMut(&str, &Folder)) {
        visit(path, self);
        self.folders
            .iter()
            .for_each(|folder| folder.visit(&[path, folder.name.as_str(), "/"].concat(), visit));
    }
}

impl Entry {
    /// Returns whether the file may have changed.
    pub fn restamp(&mut self, stamp: FileStamp) -> bool {
        !stamp.proves_same_as(std::mem::replace(&mut self.stamp, stamp))
    }
}

/// A folder on disk that is about to be swept.
struct Place<'a> {
    repo: &'a Repo,
    stamper: &'a FileStamper,
    git_use: GitUse,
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
            let is_repository = self.depth == 0 || git::is_top(&self.absolute());
            folder.git_settings =
                is_repository.then(|| folder.git_settings.take().unwrap_or_default());
        }
        let (outer, settings) = self.rules_from_outside(folder);
        let rules = if folder.has_gitignore {
            outer.with_gitignore_of(&self.absolute())
        } else {
            outer
        };
        let new_files = if folder.git_settings.is_some() {
            usize::MAX
        } else {
            folder.has_gitignore.into()
        };
        let rule_stamps: Vec<FileStamp> = rules
            .files()
            .take(new_files)
            .map(|file| FileStamp::of_path(file, self.stamper.now))
            .collect();
        let rules_changed = self.outer_changed
            || settings.rules
            || rule_stamps != folder.rule_stamps
            || rule_stamps.contains(&FileStamp::Unproven);
        folder.rule_stamps = rule_stamps;
        let must_list = !same_entries
            || rules_changed
            || (folder.is_unreadable && fs::read_dir(self.absolute()).is_ok());
        if must_list {
            self.list(folder, &rules);
        }
        let restamp =
            |may_differ, file: &mut Entry| file.restamp(here.file(&file.name)) | may_differ;
        let anything = folder
            .files
            .iter_mut()
            .chain(&mut folder.fence_files)
            .fold(must_list || settings.anything, restamp);
        drop(here);
        let sweep_inner = |inner: &mut Folder| {
            let path = [self.path.as_str(), &inner.name, "/"].concat();
            Place {
                path,
                depth: self.depth + 1,
                outer: &rules,
                outer_changed: rules_changed,
                ..*self
            }
            .sweep(inner)
        };
        folder
            .folders
            .par_iter_mut()
            .map(sweep_inner)
            .reduce(Doubt::default, Doubt::bitor)
            | Doubt {
                anything,
                rules: rules_changed,
            }
    }

    fn absolute(&self) -> std::path::PathBuf {
        self.stamper.root.join(&self.path)
    }

    /// With what changed in git's settings. A submodule or nested clone is not bound by the rules
    /// around it.
    fn rules_from_outside(&self, folder: &mut Folder) -> (IgnoreRules, Doubt) {
        let Some(settings) = &mut folder.git_settings else {
            return (self.outer.clone(), Doubt::default());
        };
        let git = self.repo.git_at(&self.path);
        let mut doubt = Doubt::default();
        if self.git_use == GitUse::Ask && !settings.are_current(self.stamper.now) {
            let top = git.as_ref().map_or(self.repo.root(), |git| &git.top);
            // After a failure the settings are still not current, so the next sweep asks again.
            if let Ok(answer) = GitSettings::ask(top, git.as_ref()) {
                doubt = Doubt {
                    anything: true,
                    rules: !answer.ignore_alike(settings),
                };
                **settings = answer;
            }
        }
        (
            IgnoreRules::above(&self.absolute(), git.as_ref(), settings),
            doubt,
        )
    }

    /// Replaces the folder's entries with those on disk, keeping what is known of inner folders.
    fn list(&self, folder: &mut Folder, rules: &IgnoreRules) {
        let listing = fs::read_dir(self.absolute());
        folder.is_unreadable = listing.is_err();
        let entries = listing.ok().filter(|_| self.depth <= MAX_DEPTH);
        let rules = rules.within(&self.absolute());
        let earlier_folders = std::mem::take(&mut folder.folders);
        folder.files.clear();
        folder.fence_files.clear();
        folder.ignored_folders.clear();
        folder.unlisted = Unlisted {
            binary: 0,
            odd: entries.is_none().into(),
        };
        folder.is_second_checkout = self.depth > 0
            && folder.git_settings.is_some()
            && GitDirs::at(&self.absolute())
                .is_some_and(|git| git.is_copy_within(self.repo.root(), self.repo.git()));
        if folder.is_second_checkout {
            return;
        }
        for entry in entries.into_iter().flatten().flatten() {
            let Ok(kind) = entry.file_type() else {
                continue;
            };
            let name = entry.file_name();
            let is_internal =
                name == STATE_DIR || VERSION_CONTROL_DIRS.iter().any(|dir| name == *dir);
            if is_internal {
                continue;
            }
            if let Some(name) = name
                .to_str()
                .filter(|name| self.repo.fence().is_rule_file(name))
            {
                folder.fence_files.push(Entry {
                    name: name.into(),
                    stamp: FileStamp::Unproven,
                });
            }
            let is_ignored = rules.ignores(&name.to_string_lossy(), kind.is_dir());
            match name.into_string().map(CompactString::from) {
                Ok(name) if is_ignored && kind.is_dir() => folder.ignored_folders.push(name),
                _ if is_ignored => {}
                Ok(name) if kind.is_dir() => folder.folders.push(Folder {
                    name,
                    ..Folder::default()
                }),
                Ok(name) if kind.is_file() && has_binary_extension(&name) => {
                    folder.unlisted.binary += 1
                }
                Ok(name) if kind.is_file() => folder.files.push(Entry {
                    name,
                    stamp: FileStamp::Unproven,
                }),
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
    name.rsplit_once('.').is_some_and(|(_, own)| {
        BINARY_EXTENSIONS
            .split(' ')
            .any(|extension| extension.eq_ignore_ascii_case(own))
    })
}

impl BitOr for Doubt {
    type Output = Doubt;

    fn bitor(self, other: Doubt) -> Doubt {
        Doubt {
            anything: self.anything || other.anything,
            rules: self.rules || other.rules,
        }
    }
}
