//! The index's table of contents. Replacing it is the one step that commits a change, so a builder
//! killed at any point leaves either the old index or the new one.

use serde::{Deserialize, Serialize};

use super::{ContentHash, Role};
use crate::lang::Language;
use crate::repo::{Stamp, Tree};

/// Differs between any two builds that could index a file differently. See `build.rs`.
const VERSION: &str = env!("COLDSTART_INDEX_VERSION");

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    pub tree: Tree,
    /// One for each file of the tree, in its order.
    pub entries: Vec<Entry>,
    pub segments: Vec<SegmentInfo>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Entry {
    pub content: Content,
    pub bytes: u32,
    pub terms: u32,
    /// How many of its lines open a condition or a loop.
    pub branches: u16,
    pub role: Role,
    pub language: Option<Language>,
    /// `None` for files that are not searched.
    pub location: Option<Location>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Content {
    Text(ContentHash),
    TooLarge,
    Binary,
    Unreadable,
    /// Git still tracks it, or it went while the tree was being read.
    #[default]
    Gone,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Location {
    pub segment: u32,
    pub doc: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SegmentInfo {
    /// The hash of the segment's bytes, which also names its file.
    pub checksum: [u8; 16],
    /// While the file keeps this stamp, it need not be hashed again.
    pub stamp: Stamp,
    /// Segments written by one refresh share a batch.
    pub batch: u32,
    pub source_bytes: u64,
}

impl Manifest {
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("plain data always serialises");
        [seal(&body).as_bytes(), body.as_slice()].concat()
    }

    /// `None` if the bytes are damaged or come from another build.
    pub fn from_bytes(bytes: &[u8]) -> Option<Manifest> {
        let (stored_seal, body) = bytes.split_at_checked(blake3::OUT_LEN)?;
        (seal(body) == *stored_seal).then(|| postcard::from_bytes(body).ok())?
    }
}

fn seal(body: &[u8]) -> blake3::Hash {
    blake3::Hasher::new_derive_key(VERSION).update(body).finalize()
}
