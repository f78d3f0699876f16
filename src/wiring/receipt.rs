//! The record of what files were before we edited them, from which they come back byte for byte.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use serde::{Deserialize, Serialize};

use crate::repo::{ConfinedPath, Repo};

const MAX_BYTES: u64 = 1 << 30;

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
    /// Without a readable receipt, as in a teammate's clone, our parts are still removed one by
    /// one.
    pub fn load(repo: &Repo) -> Receipt {
        file(repo)
            .read(MAX_BYTES)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    pub fn save(&self, repo: &Repo) -> io::Result<()> {
        repo.local_dir().create_ignored_dir()?;
        file(repo).write_durably(&serde_json::to_vec_pretty(self)?)
    }
}

/// Private, since it holds copies of settings, which may hold keys.
fn file(repo: &Repo) -> ConfinedPath {
    repo.local_dir().join("wiring.json")
}
