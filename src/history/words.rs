//! In how many commit messages each term stands, in a file that is small enough for every prompt.
//! Terms are kept as hashes, since a message may hold anything.

use std::hash::BuildHasher;

use bytes::Buf;

use super::Message;
use super::columns::Columns;
use crate::repo::ConfinedPath;
use crate::store::cache_file;
use crate::store::table::Numbers;
use crate::text::{self, Tokeniser};

pub(super) const FILE: &str = "words";

#[derive(Default)]
pub struct MessageWords {
    pub commits: u32,
    /// In order.
    hashes: Numbers,
    counts: Numbers,
}

impl MessageWords {
    pub fn stored(cache: &ConfinedPath) -> Option<MessageWords> {
        let mut bytes = cache_file::read(&super::file(cache, FILE), 0)?;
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

    /// Adds some commits. Those that leave the history stay counted, as a sample of its words.
    pub(super) fn store_with(
        &self,
        columns: &Columns,
        positions: impl Iterator<Item = usize>,
        cache: &ConfinedPath,
    ) {
        let known = 0..self.hashes.len();
        let mut counts: Vec<(u32, u32)> = known
            .map(|at| (self.hashes.get(at), self.counts.get(at)))
            .collect();
        let mut commits = self.commits;
        for position in positions {
            counts.extend(columns.terms(position).map(|hash| (hash, 1)));
            commits += 1;
        }
        counts.sort_by_key(|&(hash, _)| hash);
        let groups = || counts.chunk_by(|(a, _), (b, _)| a == b);
        let mut bytes = commits.to_le_bytes().to_vec();
        Numbers::write(groups().map(|group| group[0].0), &mut bytes);
        let totals = groups().map(|group| group.iter().map(|(_, count)| count).sum());
        Numbers::write(totals, &mut bytes);
        cache_file::write(&super::file(cache, FILE), 0, &bytes);
    }
}

/// Of its terms, each once.
pub(super) fn hashes_of(message: &Message, tokeniser: &mut Tokeniser) -> Vec<u32> {
    let mut hashes = Vec::new();
    let pieces = message
        .subject
        .split(' ')
        .chain(message.body.split_whitespace());
    for piece in pieces.filter(|it| !it.contains("://") && !text::is_stop_word(it)) {
        tokeniser.for_each_term(piece, |term| hashes.push(hash(term)));
    }
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

pub(super) fn hash(term: &str) -> u32 {
    foldhash::quality::FixedState::default().hash_one(term) as u32
}
