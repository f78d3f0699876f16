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
        let stemmed = tokeniser.whole_term(word);
        let unstemmed = word.to_lowercase().replace('_', "");
        let mut found: Vec<String> = self
            .near_terms(Field::Text, &[&stemmed, &unstemmed])
            .iter()
            .filter_map(|term| self.spelling_of(term, word, &mut tokeniser))
            .collect();
        found.dedup();
        found
    }

    /// The word nearest to `typed` that stands for `term`, in one small file that holds it.
    fn spelling_of(&self, term: &String, typed: &str, tokeniser: &mut Tokeniser) -> Option<String> {
        let holders = self.files_with(Field::Text, term);
        let file = holders.min_by_key(|&file| {
            (
                self.role(file).is_secondary(),
                self.size(file),
                self.path(file),
            )
        })?;
        let all = format!("{} {}", self.path(file), self.text(file).shown_whole());
        text::words(&all)
            .filter(|word| tokeniser.terms_of_word(word).contains(term))
            .take(MAX_COMPARED)
            .min_by_key(|spelt| strsim::osa_distance(spelt, typed))
            .map(str::to_owned)
    }

    /// `forms` are those of one word. The nearest come first, and then the commonest.
    fn near_terms(&self, field: Field, forms: &[&str]) -> Vec<String> {
        let Some(first) = forms[0].chars().next() else {
            return Vec::new();
        };
        let letters = forms[0].chars().count();
        if letters < MIN_LETTERS {
            return Vec::new();
        }
        let allowed = if letters < LETTERS_FOR_TWO_SLIPS {
            1
        } else {
            2
        };
        let mut near = BTreeSet::new();
        for segment in &self.segments {
            segment.for_each_term(field, first, |term| {
                let distance = forms
                    .iter()
                    .filter(|form| form.len().abs_diff(term.len()) <= allowed * first.len_utf8())
                    .map(|form| strsim::osa_distance(form, term))
                    .min();
                if let Some(distance) = distance
                    && distance <= allowed
                {
                    near.insert((distance, term.to_owned()));
                }
            });
        }
        let mut ranked = Vec::new();
        for (distance, term) in near {
            let holders = self.postings(field, &term).len();
            if holders > 0 {
                ranked.push((distance, Reverse(holders), term));
            }
        }
        ranked.sort();
        ranked.truncate(MAX_SUGGESTIONS);
        ranked.into_iter().map(|(.., term)| term).collect()
    }
}
