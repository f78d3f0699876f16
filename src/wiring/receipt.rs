//! The record of what files were before we edited them, from which they come back byte for byte.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::repo::{Repo, disk};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Receipt {
    /// By the path of the wire that first led to the file.
    pub files: BTreeMap<String, Edited>,
    pub created_folders: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edited {
    /// `None` if we created the file.
    pub original: Option<String>,
    /// What we left it as.
    pub written: String,
}

impl Receipt {
    /// Without a readable receipt, as in a teammate's clone, our parts are still removed one by one.
    pub fn load(repo: &Repo) -> Receipt {
        fs::read(file(repo)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn save(&self, repo: &Repo) -> io::Result<()> {
        disk::create_ignored_folder(&repo.local_dir())?;
        // It holds copies of settings, which may hold keys.
        #[cfg(unix)]
        fs::set_permissions(repo.local_dir(), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        disk::write_durably(&file(repo), &serde_json::to_vec_pretty(self)?)
    }
}

fn file(repo: &Repo) -> PathBuf {
    repo.local_dir().join("wiring.json")
}
