//! One folder of the tree as it was last seen. A sweep lists only the folders that changed, so an
//! unchanged tree costs one `stat` for each file and folder, and next to no memory.

use std::fs;
use std::ops::BitOr;

use compact_str::CompactString;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::git::{self, GitDirs};
use super::ignore_rules::IgnoreRules;
use super::{STATE_DIR, Stamp, Stamper};

/// Bounds the recursion; deeper folders are counted as skipped.
const MAX_DEPTH: usize = 128;
const VERSION_CONTROL_DIRS: [&str; 4] = [".git", ".hg", ".jj", ".svn"];
/// Never text, so not worth a `stat` on every query.
const BINARY_EXTENSIONS: &str = "png jpg jpeg gif webp ico bmp tif tiff avif mp3 mp4 wav ogg webm woff woff2 ttf otf eot \
    pdf zip gz bz2 xz zst 7z jar whl class pyc mo wasm so dylib dll exe";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Folder {
    name: CompactString,
    stamp: Stamp,
    has_gitignore: bool,
    pub is_repository: bool,
    /// One stamp for each file of ignore rules that starts to apply here.
    pub rule_stamps: Vec<Stamp>,
    pub files: Vec<Entry>,
    folders: Vec<Folder>,
    pub ignored_folders: Vec<CompactString>,
    pub unlisted: Unlisted,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub name: CompactString,
    pub stamp: Stamp,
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

impl Folder {
    /// For the root. `outer` are the rules that apply to it from outside.
    pub fn sweep(&mut self, stamper: &Stamper, outer: &IgnoreRules) -> Doubt {
        Place { stamper, path: String::new(), depth: 0, outer, outer_changed: false }.sweep(self)
    }

    fn position_of(&self, name: &str) -> Option<usize> {
        self.folders.binary_search_by(|folder| folder.name.as_str().cmp(name)).ok()
    }

    pub fn contains(&self, path: &str) -> bool {
        match path.split_once('/') {
            Some((name, rest)) => self.position_of(name).is_some_and(|at| self.folders[at].contains(rest)),
            None => self.files.binary_search_by(|entry| entry.name.as_str().cmp(path)).is_ok(),
        }
    }

    /// Each folder before those in it.
    pub fn visit(&self, path: &str, visit: &mut impl FnMut(&str, &Folder)) {
        visit(path, self);
        self.folders.iter().for_each(|folder| folder.visit(&[path, folder.name.as_str(), "/"].concat(), visit));
    }
}

impl Entry {
    /// Returns whether the file may have changed.
    pub fn restamp(&mut self, stamp: Stamp) -> bool {
        !stamp.proves_same_as(std::mem::replace(&mut self.stamp, stamp))
    }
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
