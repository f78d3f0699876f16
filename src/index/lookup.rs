//! Files by some text of theirs, through its hash.

use std::hash::BuildHasher;

use bytes::Bytes;

use super::FileId;
use crate::store::table::Numbers;

#[derive(Default)]
pub struct Lookup {
    /// In order.
    hashes: Numbers,
    files: Numbers,
}

impl Lookup {
    pub fn write<'a>(keyed: impl Iterator<Item = (&'a str, u32)>, out: &mut Vec<u8>) {
        let mut hashed: Vec<u64> = keyed
            .map(|(key, file)| u64::from(hash(key)) << 32 | u64::from(file))
            .collect();
        hashed.sort_unstable();
        Numbers::write(hashed.iter().map(|&both| (both >> 32) as u32), out);
        Numbers::write(hashed.iter().map(|&both| both as u32), out);
    }

    pub fn read(bytes: &mut Bytes) -> Option<Lookup> {
        Some(Lookup {
            hashes: Numbers::read(bytes)?,
            files: Numbers::read(bytes)?,
        })
    }

    /// In order. The caller still has to compare the keys.
    pub fn candidates(&self, key: &str) -> impl Iterator<Item = FileId> {
        self.hashes
            .positions_of(hash(key))
            .map(|at| FileId(self.files.get(at)))
    }
}

fn hash(key: &str) -> u32 {
    foldhash::quality::FixedState::default().hash_one(key) as u32
}
