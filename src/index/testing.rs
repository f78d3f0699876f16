//! A small tree with its index, for the tests of all that reads one.

use std::fs;

use tempfile::TempDir;

use super::{Index, Quiet};
use crate::repo::testing::repo_with;
use crate::repo::{ConfinedPath, Repo};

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
