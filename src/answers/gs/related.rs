//! Files that nothing links to this one, yet that use the same rare identifier: an event's name, a
//! setting, a column.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde::Serialize;

use crate::index::{Field, FileId, Index};
use crate::lang::Facts;
use crate::repo::RepoPath;
use crate::text::{self, Tokeniser};

const MAX_RELATED: usize = 4;
/// An identifier is rare in at most this many files, this one included.
const MAX_HOLDERS: usize = 4;
const TOKEN_BYTES: std::ops::RangeInclusive<usize> = 8..=60;
const MAX_TOKENS: usize = 2000;
/// Only so many files are read to confirm the spelling.
const MAX_CONFIRMED: usize = 12;

#[derive(Serialize)]
pub struct Related {
    pub path: RepoPath,
    pub token: String,
}

/// For each file, the rare identifiers that it shares, with how many files hold each.
type Shared<'a> = BTreeMap<FileId, Vec<(usize, &'a str)>>;

pub fn shared_tokens<'a>(index: &Index, facts: &Facts, text: &'a str) -> Shared<'a> {
    let is_identifier = |word: &&str| {
        text::is_code_shaped(word) && word.bytes().filter(u8::is_ascii_digit).count() <= 3
    };
    let distinct: HashSet<&str> = text::words(text)
        .filter(|word| TOKEN_BYTES.contains(&word.len()))
        .collect();
    let mut tokens: BTreeSet<&str> = distinct.into_iter().filter(is_identifier).collect();
    // Two files that import the same thing are not related by that.
    facts
        .imports
        .iter()
        .filter_map(|import| import.binds.name())
        .for_each(|name| _ = tokens.remove(name));
    let mut tokeniser = Tokeniser::default();
    let mut shared = Shared::new();
    for token in tokens.into_iter().take(MAX_TOKENS) {
        let term = tokeniser.whole_term(token);
        let holders: Vec<_> = index
            .unordered_postings(Field::Text, &term)
            .take(MAX_HOLDERS + 1)
            .collect();
        for &(other, _) in holders.iter().filter(|_| holders.len() <= MAX_HOLDERS) {
            shared
                .entry(other)
                .or_default()
                .push((holders.len(), token));
        }
    }
    shared
}

pub fn related(index: &Index, mut shared: Shared, linked: &BTreeSet<FileId>) -> Vec<Related> {
    shared.retain(|other, _| !linked.contains(other) && !index.role(*other).is_derived);
    let mut ranked: Vec<_> = shared.into_iter().collect();
    ranked.sort_by_key(|(other, tokens)| {
        let rarity: usize = tokens
            .iter()
            .map(|(holders, _)| 1 + MAX_HOLDERS - holders)
            .sum();
        (
            index.role(*other).is_secondary(),
            Reverse(rarity),
            index.path(*other),
        )
    });
    // The index knows stems, which other words may share. The page shows only what both files spell
    // alike.
    let confirmed = |(other, mut tokens): (FileId, Vec<(usize, &str)>)| {
        let theirs = index.text(other);
        let theirs = theirs.shown_whole();
        tokens.sort_by_key(|&(holders, token)| (holders, Reverse(token.len())));
        let (_, token) = tokens
            .into_iter()
            .find(|(_, token)| text::words(&theirs).any(|word| word == *token))?;
        Some(Related {
            path: index.path(other).clone(),
            token: token.to_owned(),
        })
    };
    ranked
        .into_iter()
        .take(MAX_CONFIRMED)
        .filter_map(confirmed)
        .take(MAX_RELATED)
        .collect()
}
