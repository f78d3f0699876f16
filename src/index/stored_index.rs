//! What can be told of the stored index without bringing it up to date.

use std::time::SystemTime;

use super::cache::{Cache, MANIFEST};
use super::manifest::Manifest;
use crate::repo::{ConfinedPath, FileStamp, Tree};

pub struct StoredIndex {
    manifest: Manifest,
    /// Of the manifest's file, from before it was read.
    #[cfg_attr(
        not(target_os = "linux"),
        expect(dead_code, reason = "only the keeper claims it")
    )]
    pub stamp: FileStamp,
}

#[cfg_attr(
    not(target_os = "linux"),
    expect(dead_code, reason = "most are for the keeper alone")
)]
impl StoredIndex {
    /// `None` if there is none that this build can read.
    pub fn open(folder: &ConfinedPath) -> Option<StoredIndex> {
        let (stamp, bytes) = Cache { folder }.stamped_manifest()?;
        Some(StoredIndex {
            manifest: Manifest::read(bytes)?,
            stamp,
        })
    }

    /// Absent until a first build is done.
    pub fn stamp(folder: &ConfinedPath) -> FileStamp {
        FileStamp::of_path(folder.join(MANIFEST).path(), SystemTime::now())
    }

    /// How many files and folders a query has to check. It is a hint, read without any check.
    pub fn sweep_size(folder: &ConfinedPath) -> Option<usize> {
        let (_, bytes) = Cache { folder }.stamped_manifest()?;
        Some(Manifest::read_unchecked(bytes)?.head.sweep_size)
    }

    pub fn seal(&self) -> String {
        self.manifest.seal_text()
    }

    pub fn tree(&self) -> Tree {
        self.manifest.tree()
    }

    /// Whether the file is of the tree, searched or not.
    pub fn lists(&self, path: &str) -> bool {
        self.manifest.find(path).is_some()
    }
}
