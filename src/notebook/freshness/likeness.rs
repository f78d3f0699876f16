//! Tells whether a text is an edited form of one that we no longer have, from a sample of its
//! lines.

use std::collections::{BTreeSet, HashSet};

const SAMPLED_LINES: usize = 16;
const HEX_DIGITS_PER_LINE: usize = 6;
/// Shorter lines are closing brackets and keywords, which any file has.
const MIN_LINE_CHARS: usize = 6;

/// The lines with the lowest hashes are a random sample that does not depend on their order.
pub fn sample_lines(text: &str) -> String {
    let hashes: BTreeSet<[u8; 32]> = line_hashes(text).collect();
    hashes.iter().take(SAMPLED_LINES).map(short).collect()
}

pub struct LineHashes(HashSet<String>);

impl LineHashes {
    pub fn of(text: &str) -> LineHashes {
        LineHashes(line_hashes(text).map(|hash| short(&hash)).collect())
    }

    /// Whether they hold at least half of the sampled lines, the share at which git calls a file
    /// renamed.
    pub fn have_most_of(&self, sample: &str) -> bool {
        let sampled = sample.as_bytes().chunks_exact(HEX_DIGITS_PER_LINE);
        let total = sampled.len();
        total > 0
            && 2 * sampled
                .filter(|line| str::from_utf8(line).is_ok_and(|line| self.0.contains(line)))
                .count()
                >= total
    }
}

fn line_hashes(text: &str) -> impl Iterator<Item = [u8; 32]> {
    let squeezed = text
        .lines()
        .map(|line| line.split_whitespace().collect::<String>());
    squeezed
        .filter(|line| line.len() >= MIN_LINE_CHARS)
        .map(|line| *blake3::hash(line.as_bytes()).as_bytes())
}

/// From the far end of the hash, since the near end of a low hash is mostly zeros.
fn short(hash: &[u8; 32]) -> String {
    crate::notebook::id::hex(&hash[hash.len() - HEX_DIGITS_PER_LINE / 2..])
}
