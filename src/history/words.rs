//! In how many commit messages each term stands. Terms are kept as hashes, since a message may hold
//! anything.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use bytes::Buf;

use crate::repo::ConfinedPath;
use crate::store::cache_file;
use crate::store::table::Numbers;
use crate::text::Tokeniser;

const FILE: &str = "history.words";
/// A message may have a whole log pasted into it.
const MESSAGE_BYTES: usize = 2000;

#[derive(Default)]
pub struct MessageWords {
    pub commits: u32,
    /// In order.
    hashes: Numbers,
    counts: Numbers,
}

impl MessageWords {
    pub fn stored(cache: &ConfinedPath) -> Option<MessageWords> {
        let mut bytes = cache_file::read(&cache.join(FILE), 0)?;
        Some(MessageWords {
            commits: bytes.try_get_u32_le().ok()?,
            hashes: Numbers::read(&mut bytes)?,
            counts: Numbers::read(&mut bytes)?,
        })
    }

    pub fn commits_with(&self, term: &str) -> u32 {
        let mut places = self.hashes.positions_of(hash(term));
        places.next().map_or(0, |at| self.counts.get(at))
    }

    pub(super) fn store_with(&self, messages: &[&str], cache: &ConfinedPath) {
        let mut counts = BTreeMap::new();
        for at in 0..self.hashes.len() {
            counts.insert(self.hashes.get(at), self.counts.get(at));
        }
        let mut tokeniser = Tokeniser::default();
        for message in messages {
            let mut hashes = BTreeSet::new();
            let start = &message[..message.floor_char_boundary(MESSAGE_BYTES)];
            tokeniser.for_each_term(start, |term| {
                hashes.insert(hash(term));
            });
            for hash in hashes {
                *counts.entry(hash).or_default() += 1;
            }
        }
        let commits = self.commits + messages.len() as u32;
        let mut bytes = commits.to_le_bytes().to_vec();
        Numbers::write(counts.keys().copied(), &mut bytes);
        Numbers::write(counts.values().copied(), &mut bytes);
        cache_file::write(&cache.join(FILE), 0, &bytes);
    }
}

fn hash(term: &str) -> u32 {
    foldhash::quality::FixedState::default().hash_one(term) as u32
}
