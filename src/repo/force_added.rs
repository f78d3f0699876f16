//! The files of one repository that git tracks although a rule ignores them. No listing finds them,
//! so git is asked, and only when its index has gained or lost a name that could be one.

use std::hash::{BuildHasher, Hasher};

use serde::{Deserialize, Serialize};

use super::folder::{Folder, ListedFile};
use super::git;
use super::git_dirs::GitDirs;
use super::sweep::GitUse;
use super::tracked::{self, GitIndex};
use super::{FileStamp, FileStamper, Repo, STATE_DIR};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ForceAdded {
    /// Named by their whole path from the root.
    pub files: Vec<ListedFile>,
    pub git_index: GitIndex,
    /// Of the tracked names that no folder lists. While it stays the same, so do the files.
    unlisted_names: Option<u64>,
    /// Whether the files are git's answer for this index. A hook does not ask, and git may refuse.
    pub is_answered: bool,
    pub was_refused: bool,
}

/// A repository in a tree that has just been swept.
pub struct Swept<'a> {
    pub repo: &'a Repo,
    pub root: &'a Folder,
    pub stamper: &'a FileStamper,
    /// From the root: empty, or ending in `/`.
    pub folder: &'a str,
    pub rules_changed: bool,
}

impl ForceAdded {
    /// Returns whether anything may have changed.
    pub fn update(&mut self, swept: &Swept, git_use: GitUse) -> bool {
        let Some(git) = swept.repo.git_at(swept.folder) else {
            return !std::mem::replace(
                self,
                ForceAdded {
                    is_answered: true,
                    ..ForceAdded::default()
                },
            )
            .files
            .is_empty();
        };
        let mut may_differ =
            swept.rules_changed || !self.git_index.has_same_names(&git, swept.stamper.now);
        if may_differ {
            self.git_index = GitIndex::of(&git, swept.stamper.now);
            let earlier =
                std::mem::replace(&mut self.unlisted_names, hash_unlisted_names(swept, &git));
            self.is_answered &= earlier.is_some() && earlier == self.unlisted_names;
        }
        if !self.is_answered && git_use == GitUse::Ask {
            let was_refused = self.was_refused;
            self.ask(swept);
            may_differ |= self.is_answered || !was_refused;
        }
        self.files.retain(|file| !swept.root.contains(&file.name));
        let stamps = swept
            .stamper
            .distant_files(self.files.iter().map(|file| file.name.as_str()));
        for (file, stamp) in self.files.iter_mut().zip(stamps) {
            may_differ |= file.restamp(stamp);
        }
        may_differ
    }

    /// If git refuses, its last answer stands until the next sweep.
    fn ask(&mut self, swept: &Swept) {
        let tracked_but_ignored = [
            "ls-files",
            "-z",
            "--cached",
            "--ignored",
            "--exclude-standard",
        ];
        let answer = match self.git_index.stamp {
            FileStamp::Absent => Ok(Vec::new()),
            _ => git::paths_below(&swept.repo.root().join(swept.folder), &tracked_but_ignored),
        };
        self.is_answered = answer.is_ok();
        self.was_refused = answer.is_err();
        let Ok(mut paths) = answer else { return };
        paths.dedup();
        paths.retain(|path| !path.is_internal());
        let whole_paths = paths
            .iter()
            .map(|path| [swept.folder, path.as_str()].concat());
        self.files = whole_paths
            .map(|name| ListedFile {
                name: name.into(),
                stamp: FileStamp::Unproven,
            })
            .collect();
    }
}

fn hash_unlisted_names(swept: &Swept, git: &GitDirs) -> Option<u64> {
    // The root may lie below the top of its repository.
    let mut prefix = super::patterns::relative_to(&git.top, swept.repo.root()).unwrap_or_default();
    if !prefix.is_empty() {
        prefix.push('/');
    }
    let folder = swept.root.inner(swept.folder)?;
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    tracked::for_each_tracked(git, |name| {
        let Some(name) = str::from_utf8(name)
            .ok()
            .and_then(|name| name.strip_prefix(&prefix))
        else {
            return;
        };
        if name.split('/').next() != Some(STATE_DIR) && !folder.contains(name) {
            hasher.write(name.as_bytes());
        }
    })?;
    Some(hasher.finish())
}
