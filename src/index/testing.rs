//! A small tree with its index, for the tests of all that reads one.

use std::fs;

use tempfile::TempDir;

use super::{FileId, Index, Quiet};
use crate::repo::testing::repo_with;
use crate::repo::{ConfinedPath, Repo};

/// For tests that need no index behind it.
pub fn file_id(number: usize) -> FileId {
    FileId(number as u32)
}

pub struct Indexed {
    pub repo: Repo,
    cache: TempDir,
    _folder: TempDir,
}

impl Indexed {
    pub fn new(files: &[(&str, &str)]) -> Indexed {
        let (_folder, repo) = repo_with(files);
        Indexed {
            repo,
            cache: tempfile::tempdir().unwrap(),
            _folder,
        }
    }

    pub fn open(&self) -> Index {
        Index::open(&self.repo, &self.cache(), &Quiet).unwrap()
    }

    /// The index of the same tree, made without the cache.
    pub fn build_afresh(&self) -> Index {
        let cache = tempfile::tempdir().unwrap();
        Index::open(&self.repo, &ConfinedPath::trusting(cache.path()), &Quiet).unwrap()
    }

    pub fn cache(&self) -> ConfinedPath {
        ConfinedPath::trusting(self.cache.path())
    }

    pub fn cache_files(&self) -> Vec<std::path::PathBuf> {
        fs::read_dir(self.cache.path())
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect()
    }
}
