//! What a file was when a claim about it was verified.

use std::collections::BTreeMap;
use std::sync::Arc;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::id::hex;
use super::record::Revision;

/// The stored hash of a file that could not be read.
pub const MISSING_HASH: &str = "missing";

#[derive(Debug, Clone, PartialEq)]
pub struct Stamp {
    /// Of the whole file, as the npm tool computes it.
    pub hash: String,
    pub head: Option<String>,
    pub time: String,
    /// `None` when the npm tool made the stamp, so that only the whole file can be compared.
    pub evidence: Option<Evidence>,
    pub revision: Arc<Revision>,
}

/// Our addition to a stamp, stored inside the anchor, where the npm tool ignores it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Evidence {
    /// How the fingerprints were made. Those of another version are not compared.
    pub v: u32,
    /// The hash of the text, line endings aside.
    pub text: String,
    pub bytes: u32,
    /// The fingerprint of the whole file, where there is a grammar.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<String>,
    /// Fingerprints by qualified name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub symbols: BTreeMap<String, String>,
    /// Whether those are all the symbols that the file had.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub all_symbols: bool,
    /// The hashes of a sample of lines, by which the file is known again after a rename and an
    /// edit.
    pub lines: String,
    /// Files that already resembled this one, so that they are never taken for where it went.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub twins: Vec<String>,
    /// Hashes to which separate edits add separate amounts, by qualified name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub sums: BTreeMap<String, u32>,
    /// The same for the stamps before it that have none, by their `hash`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub earlier_sums: BTreeMap<String, BTreeMap<String, u32>>,
    /// For each symbol of the claims that took the stamp, or for the whole file.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub context: BTreeMap<String, Context>,
    /// The hash of each other file that `context` names.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// By symbol, the hashes of the note's words that its code held.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub mentions: BTreeMap<String, String>,
    /// The same for the words that the note says it lacks, and that it did lack.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub denials: BTreeMap<String, String>,
}

/// What a symbol rests on besides its own text: for each file, the fingerprint of each piece.
pub type Context = BTreeMap<String, BTreeMap<String, String>>;

impl Evidence {
    pub const VERSION: u32 = 1;
    /// In `twins`: there were too many to list.
    pub const ANY_FILE: &str = "*";
    /// In place of a symbol.
    pub const WHOLE_FILE: &str = "";
    /// In a `Context`, in place of the path of the stamped file.
    pub const THIS_FILE: &str = "";

    pub fn had_twin(&self, path: &str) -> bool {
        self.twins
            .iter()
            .any(|twin| twin == path || twin == Evidence::ANY_FILE)
    }
}

pub fn file_hash(bytes: &[u8]) -> String {
    format!("sha256:{}", hex(&Sha256::digest(bytes)[..6]))
}

/// The hashes that the file has with either kind of line ending.
pub fn hashes_by_line_ending(bytes: &[u8]) -> [String; 2] {
    let unix = bytes.replace("\r\n", "\n");
    [file_hash(&unix), file_hash(&unix.replace("\n", "\r\n"))]
}

impl Stamp {
    /// Whether `bytes` are the stamped file, or would be with the other kind of line ending.
    pub fn is_of(&self, bytes: &[u8]) -> bool {
        file_hash(bytes) == self.hash || hashes_by_line_ending(bytes).contains(&self.hash)
    }
}
