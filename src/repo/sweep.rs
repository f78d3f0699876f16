//! Brings the folders up to date. A sweep lists only those that changed, so an unchanged tree costs
//! one `stat` for each file and folder, and next to no memory.

use std::fs::{self, DirEntry};
use std::ops::BitOr;
use std::path::PathBuf;

use compact_str::CompactString;
use rayon::prelude::*;

use super::folder::{Folder, ListedFile, Unlisted, has_binary_extension};
use super::git_dirs::{self, GitDirs};
use super::git_settings::GitSettings;
use super::ignore_rules::{FolderRules, IgnoreRules};
use super::{FileStamp, FileStamper, Repo, STATE_DIR};

/// Bounds the recursion; deeper folders are counted as skipped.
const MAX_DEPTH: usize = 128;
const VERSION_CONTROL_DIRS: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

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

pub fn sweep(root: &mut Folder, repo: &Repo, stamper: &FileStamper, git_use: GitUse) -> Doubt {
    let sweep = FolderSweep {
        repo,
        stamper,
        git_use,
        path: String::new(),
        depth: 0,
        outer: &IgnoreRules::default(),
        outer_changed: false,
    };
    sweep.run(root)
}

/// A folder on disk that is about to be swept.
struct FolderSweep<'a> {
    repo: &'a Repo,
    stamper: &'a FileStamper,
    git_use: GitUse,
    /// From the root, and ending in `/` unless it is the root.
    path: String,
    depth: usize,
    outer: &'a IgnoreRules,
    outer_changed: bool,
}

impl FolderSweep<'_> {
    fn run(&self, folder: &mut Folder) -> Doubt {
        let here = self.stamper.within(&self.path);
        let earlier = std::mem::replace(&mut folder.stamp, here.folder(""));
        let same_entries = folder.stamp.proves_same_as(earlier);
        if !same_entries {
            folder.has_gitignore = self.absolute().join(".gitignore").exists();
            let is_repository = self.depth == 0 || git_dirs::is_top(&self.absolute());
            if is_repository {
                folder.git_settings.get_or_insert_default();
            } else {
                folder.git_settings = None;
            }
        }

        let (mut rules, settings) = self.rules_from_outside(folder);
        if folder.has_gitignore {
            rules = rules.with_gitignore_of(&self.absolute());
        }
        let rule_files_changed = self.restamp_rules(folder, &rules);
        let rules_changed = self.outer_changed || settings.rules || rule_files_changed;

        let must_list = !same_entries
            || rules_changed
            || (folder.is_unreadable && fs::read_dir(self.absolute()).is_ok());
        if must_list {
            self.list(folder, &rules);
        }
        let mut doubt = Doubt {
            anything: must_list || settings.anything,
            rules: rules_changed,
        };
        for file in folder.files.iter_mut().chain(&mut folder.fence_files) {
            doubt.anything |= file.restamp(here.file(&file.name));
        }
        // It holds the folder open, and a deep tree would run out of descriptors.
        drop(here);

        let inner_doubts = folder.folders.par_iter_mut().map(|inner| {
            let sweep = FolderSweep {
                path: [self.path.as_str(), &inner.name, "/"].concat(),
                depth: self.depth + 1,
                outer: &rules,
                outer_changed: rules_changed,
                ..*self
            };
            sweep.run(inner)
        });
        doubt | inner_doubts.reduce(Doubt::default, Doubt::bitor)
    }

    fn absolute(&self) -> PathBuf {
        self.stamper.root.join(&self.path)
    }

    /// Stamps the rule files that start to apply here. Returns whether any may have changed.
    fn restamp_rules(&self, folder: &mut Folder, rules: &IgnoreRules) -> bool {
        let new_files = if folder.git_settings.is_some() {
            usize::MAX
        } else {
            folder.has_gitignore.into()
        };
        let stamps: Vec<FileStamp> = rules
            .files()
            .take(new_files)
            .map(|file| FileStamp::of_path(file, self.stamper.now))
            .collect();
        let may_differ = stamps != folder.rule_stamps || stamps.contains(&FileStamp::Unproven);
        folder.rule_stamps = stamps;
        may_differ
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
        let rules = IgnoreRules::above(&self.absolute(), git.as_ref(), settings);
        (rules, doubt)
    }

    /// Replaces the folder's entries with those on disk, keeping what is known of inner folders.
    fn list(&self, folder: &mut Folder, rules: &IgnoreRules) {
        let listing = fs::read_dir(self.absolute());
        folder.is_unreadable = listing.is_err();
        let is_skipped = folder.is_unreadable || self.depth > MAX_DEPTH;
        let earlier_folders = std::mem::take(&mut folder.folders);
        folder.files.clear();
        folder.fence_files.clear();
        folder.ignored_folders.clear();
        folder.unlisted = Unlisted {
            binary: 0,
            odd: is_skipped.into(),
        };
        folder.is_second_checkout = folder.git_settings.is_some() && self.is_second_checkout();
        if is_skipped || folder.is_second_checkout {
            return;
        }

        let rules = rules.within(&self.absolute());
        for entry in listing.into_iter().flatten().flatten() {
            self.add(folder, &entry, &rules);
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

    fn is_second_checkout(&self) -> bool {
        self.depth > 0
            && GitDirs::at(&self.absolute())
                .is_some_and(|git| git.is_copy_within(self.repo.root(), self.repo.git()))
    }

    fn add(&self, folder: &mut Folder, entry: &DirEntry, rules: &FolderRules) {
        let Ok(kind) = entry.file_type() else {
            return;
        };
        let name = entry.file_name();
        if name == STATE_DIR || VERSION_CONTROL_DIRS.iter().any(|dir| name == *dir) {
            return;
        }
        if let Some(name) = name.to_str()
            && self.repo.fence().is_rule_file(name)
        {
            folder.fence_files.push(ListedFile::unstamped(name.into()));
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
            Ok(name) if kind.is_file() => folder.files.push(ListedFile::unstamped(name)),
            _ => folder.unlisted.odd += 1,
        }
    }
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
