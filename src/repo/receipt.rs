//! The record of what files were before we edited them, from which they come back byte for byte.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use serde::{Deserialize, Serialize};

use super::ConfinedPath;

const FILE: &str = "wiring.json";
const MAX_BYTES: u64 = 1 << 30;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Receipt {
    /// By the path of the wire that first led to the file.
    pub files: BTreeMap<String, EditedFile>,
    pub created_folders: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EditedFile {
    /// `None` if we created the file.
    pub original: Option<String>,
    /// What we left it as.
    pub written: String,
}

impl Receipt {
    /// Without a readable receipt, as in a teammate's clone, our parts are still removed one by
    /// one.
    pub fn load(folder: &ConfinedPath) -> Receipt {
        let Ok(bytes) = folder.join(FILE).read(MAX_BYTES) else {
            return Receipt::default();
        };
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn save(&self, folder: &ConfinedPath) -> io::Result<()> {
        folder.create_ignored_dir()?;
        folder
            .join(FILE)
            .write_durably(&serde_json::to_vec_pretty(self)?)
    }
}
