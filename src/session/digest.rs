//! A session keeps hashes, never the words of a prompt, a command or its output.

use std::hash::{BuildHasher, Hash};

/// A short stand-in for an id or a text that need only be known again.
pub fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
