//! One folder of the tree as it was last seen.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::FileStamp;
use super::git_settings::GitSettings;

/// Never text, so not worth a `stat` on every query.
const BINARY_EXTENSIONS: &str = "png jpg jpeg gif webp ico bmp tif tiff avif mp3 mp4 wav ogg webm \
    woff woff2 ttf otf eot pdf zip gz bz2 xz zst 7z jar whl class pyc mo wasm so dylib dll exe";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Folder {
    pub name: CompactString,
    pub stamp: FileStamp,
    pub has_gitignore: bool,
    /// Of the root, and of each repository in it.
    pub git_settings: Option<Box<GitSettings>>,
    /// The last attempt to list it failed, which may have been no fault of its own.
    pub is_unreadable: bool,
    /// It is a worktree of a repository that is in the tree already, and so counts as empty.
    pub is_second_checkout: bool,
    /// One stamp for each file of ignore rules that starts to apply here.
    pub rule_stamps: Vec<FileStamp>,
    pub files: Vec<ListedFile>,
    /// The files that hold rules of the fence. They count although git ignores them.
    pub fence_files: Vec<ListedFile>,
    pub folders: Vec<Folder>,
    pub ignored_folders: Vec<CompactString>,
    pub unlisted: Unlisted,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ListedFile {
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

impl Folder {
    pub fn position_of(&self, name: &str) -> Option<usize> {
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
                .binary_search_by(|file| file.name.as_str().cmp(path))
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
        for folder in &self.folders {
            folder.visit(&[path, folder.name.as_str(), "/"].concat(), visit);
        }
    }
}

impl ListedFile {
    pub fn unstamped(name: CompactString) -> ListedFile {
        ListedFile {
            name,
            stamp: FileStamp::Unproven,
        }
    }

    /// Returns whether the file may have changed.
    pub fn restamp(&mut self, stamp: FileStamp) -> bool {
        let earlier = std::mem::replace(&mut self.stamp, stamp);
        !stamp.proves_same_as(earlier)
    }
}

pub fn has_binary_extension(name: &str) -> bool {
    let Some((_, own)) = name.rsplit_once('.') else {
        return false;
    };
    BINARY_EXTENSIONS
        .split(' ')
        .any(|extension| extension.eq_ignore_ascii_case(own))
}
