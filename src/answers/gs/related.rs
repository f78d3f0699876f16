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

/// For each file, the rare identifiers that it shares.
pub type SharedTokens<'a> = BTreeMap<FileId, Vec<RareToken<'a>>>;

pub struct RareToken<'a> {
    text: &'a str,
    /// How many files hold it.
    holders: usize,
}

pub fn shared_tokens<'a>(index: &Index, facts: &Facts, text: &'a str) -> SharedTokens<'a> {
    let distinct: HashSet<&str> = text::words(text)
        .filter(|word| TOKEN_BYTES.contains(&word.len()))
        .collect();
    let mut tokens: BTreeSet<&str> = distinct
        .into_iter()
        .filter(|word| is_identifier(word))
        .collect();
    // Two files that import the same thing are not related by that.
    for name in facts
        .imports
        .iter()
        .filter_map(|import| import.binds.name())
    {
        tokens.remove(name);
    }
    let mut tokeniser = Tokeniser::default();
    let mut shared = SharedTokens::new();
    for token in tokens.into_iter().take(MAX_TOKENS) {
        let term = tokeniser.whole_term(token);
        let postings: Vec<_> = index
            .unordered_postings(Field::Text, &term)
            .take(MAX_HOLDERS + 1)
            .collect();
        let holders = postings.len();
        if holders > MAX_HOLDERS {
            continue;
        }
        for (other, _) in postings {
            let rare = RareToken {
                text: token,
                holders,
            };
            shared.entry(other).or_default().push(rare);
        }
    }
    shared
}

fn is_identifier(word: &str) -> bool {
    text::is_code_shaped(word) && word.bytes().filter(u8::is_ascii_digit).count() <= 3
}

pub fn related(index: &Index, mut shared: SharedTokens, linked: &BTreeSet<FileId>) -> Vec<Related> {
    shared.retain(|other, _| !linked.contains(other) && !index.role(*other).is_derived);
    let mut ranked: Vec<_> = shared.into_iter().collect();
    ranked.sort_by_key(|(other, tokens)| {
        let rarity: usize = tokens.iter().map(|it| 1 + MAX_HOLDERS - it.holders).sum();
        (
            index.role(*other).is_secondary(),
            Reverse(rarity),
            index.path(*other),
        )
    });
    ranked
        .into_iter()
        .take(MAX_CONFIRMED)
        .filter_map(|(other, tokens)| confirmed(index, other, tokens))
        .take(MAX_RELATED)
        .collect()
}

/// The index knows stems, which other words may share. The page shows only what both files spell
/// alike.
fn confirmed(index: &Index, other: FileId, mut tokens: Vec<RareToken>) -> Option<Related> {
    let theirs = index.text(other);
    let theirs = theirs.shown_whole();
    tokens.sort_by_key(|it| (it.holders, Reverse(it.text.len())));
    let token = tokens
        .iter()
        .find(|it| text::words(&theirs).any(|word| word == it.text))?;
    Some(Related {
        path: index.path(other).clone(),
        token: token.text.to_owned(),
    })
}
