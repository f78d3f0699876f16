//! Words of the repository that a misspelt one may have meant.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Field, Index};
use crate::text::{self, Tokeniser};

const MAX_SUGGESTIONS: usize = 2;
/// Shorter words are all near each other.
const MIN_LETTERS: usize = 4;
const LETTERS_FOR_TWO_SLIPS: usize = 7;
/// So many words of a file that hold a term are compared with the typed one.
const MAX_COMPARED: usize = 50;

impl Index {
    /// The nearest first, as some file spells them. The first letter is taken to be right.
    pub fn near_spellings(&self, word: &str) -> Vec<String> {
        let names = self.near_terms(Field::Symbols, &[word]);
        if !names.is_empty() {
            return names;
        }
        let mut tokeniser = Tokeniser::default();
        // A slip near the end changes what the stemmer cuts off, so the word as typed is tried too.
        let near = self.near_terms(
            Field::Text,
            &[
                &tokeniser.whole_term(word),
                &word.to_lowercase().replace('_', ""),
            ],
        );
        let as_spelt = |term: &String| {
            let holders = self.files_with(Field::Text, term);
            let file = holders.min_by_key(|&file| {
                (
                    self.role(file).is_secondary(),
                    self.size(file),
                    self.path(file),
                )
            })?;
            let all = format!("{} {}", self.path(file), self.text(file).shown_whole());
            let holding =
                text::words(&all).filter(|word| tokeniser.terms_of_word(word).contains(term));
            holding
                .take(MAX_COMPARED)
                .min_by_key(|spelt| strsim::osa_distance(spelt, word))
                .map(str::to_owned)
        };
        let mut found: Vec<String> = near.iter().filter_map(as_spelt).collect();
        found.dedup();
        found
    }

    fn near_terms(&self, field: Field, typed: &[&str]) -> Vec<String> {
        let letters = typed[0].chars().count();
        let Some(first) = typed[0].chars().next().filter(|_| letters >= MIN_LETTERS) else {
            return Vec::new();
        };
        let allowed = if letters < LETTERS_FOR_TWO_SLIPS {
            1
        } else {
            2
        };
        let mut near = BTreeSet::new();
        for segment in &self.segments {
            segment.for_each_term(field, first, |term| {
                let is_close =
                    |form: &&&str| form.len().abs_diff(term.len()) <= allowed * first.len_utf8();
                let distance = typed
                    .iter()
                    .filter(is_close)
                    .map(|form| strsim::osa_distance(form, term))
                    .min();
                near.extend(
                    distance
                        .filter(|&it| it <= allowed)
                        .map(|distance| (distance, term.to_owned())),
                );
            });
        }
        let counted = |(distance, term): (usize, String)| {
            (distance, Reverse(self.postings(field, &term).len()), term)
        };
        let mut ranked: Vec<_> = near
            .into_iter()
            .map(counted)
            .filter(|(_, holders, _)| holders.0 > 0)
            .collect();
        ranked.sort();
        ranked
            .into_iter()
            .take(MAX_SUGGESTIONS)
            .map(|(.., term)| term)
            .collect()
    }
}
