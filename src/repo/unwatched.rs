//! What the list of a tree's files rests on, yet a watch on its folders does not cover. It is
//! little, so each reader checks it for itself.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::folder::ListedFile;
use super::git_settings::GitSettings;
use super::ignore_rules::IgnoreRules;
use super::tracked::GitIndex;
use super::{FileStamp, FileStamper, Repo};

/// Checking more files than this, one after another, is no quicker than a sweep.
const MAX_FILES: usize = 10_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Unwatched {
    /// The root and each repository in it.
    pub(super) repositories: Vec<Repository>,
    /// Those that are tracked although ignored, have another hard link, or hold rules of the fence.
    files: Vec<(String, FileStamp)>,
    has_too_many_files: bool,
    /// Files and folders that could not be opened. A sandbox refuses without a change on disk.
    pub unreadable: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Repository {
    pub folder: String,
    pub settings: GitSettings,
    /// Of its rule files, the nearest first.
    pub rule_stamps: Vec<FileStamp>,
    /// `None` if git has still to say which ignored files it tracks.
    pub git_index: Option<GitIndex>,
}

impl Unwatched {
    pub(super) fn add_file(&mut self, folder: &str, file: &ListedFile) {
        self.has_too_many_files |= self.files.len() == MAX_FILES;
        if self.has_too_many_files {
            self.files.clear();
        } else {
            self.files.push(([folder, &file.name].concat(), file.stamp));
        }
    }

    pub fn is_unchanged(&self, repo: &Repo) -> bool {
        if self.has_too_many_files {
            return false;
        }
        let stamper = FileStamper::new(repo.root());
        for repository in &self.repositories {
            if !repository.is_unchanged(repo, &stamper) {
                return false;
            }
        }
        let stamps = stamper.distant_files(self.files.iter().map(|(path, _)| path.as_str()));
        for ((_, earlier), stamp) in self.files.iter().zip(stamps) {
            if !stamp.proves_same_as(*earlier) {
                return false;
            }
        }
        !self.can_read_more(repo)
    }

    pub fn can_read_more(&self, repo: &Repo) -> bool {
        self.unreadable
            .iter()
            .any(|path| can_open(&repo.root().join(path)))
    }
}

fn can_open(path: &Path) -> bool {
    // Opening a pipe would block.
    if path.is_file() {
        fs::File::open(path).is_ok()
    } else {
        fs::read_dir(path).is_ok()
    }
}

impl Repository {
    fn is_unchanged(&self, repo: &Repo, stamper: &FileStamper) -> bool {
        let folder = repo.root().join(&self.folder);
        let git = repo.git_at(&self.folder);
        let mut rules = IgnoreRules::above(&folder, git.as_ref(), &self.settings);
        if folder.join(".gitignore").exists() {
            rules = rules.with_gitignore_of(&folder);
        }
        let rule_stamps: Vec<FileStamp> = rules
            .files()
            .map(|file| FileStamp::of_path(file, stamper.now))
            .collect();
        self.settings.are_current(stamper.now)
            && rule_stamps == self.rule_stamps
            && !rule_stamps.contains(&FileStamp::Unproven)
            && git.is_none_or(|git| {
                self.git_index
                    .is_some_and(|index| index.has_same_names(&git, stamper.now))
            })
    }
}
