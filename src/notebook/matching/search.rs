//! Ranks notes for a query with BM25, weighing names above anchors and anchors above text.
//! `templates/viewer/search.js` does the same in the viewer, and a browser test compares the two.

use std::collections::BTreeMap;

use serde::Serialize;

use super::rarity::{rarity, saturated};
use crate::index::Query;
use crate::notebook::catalog::{Key, NoteIndex};
use crate::text;

/// A query term this long also matches the terms that it starts, for this share of a match.
const MIN_PREFIX_BYTES: usize = 4;
const PREFIX_SHARE: f32 = 0.4;
/// Hits below this share of the best score are noise.
const RELEVANCE_FLOOR: f32 = 0.25;

pub struct Hit {
    /// By its number in the catalog.
    pub note: usize,
    pub score: f32,
}

/// What the viewer needs to rank as [`search`] does. Notes go by their numbers in `ids`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SearchTable {
    ids: Vec<String>,
    lengths: Vec<u32>,
    /// For each term, a note's number and then its count, and so on.
    terms: BTreeMap<String, Vec<u32>>,
    declared: BTreeMap<String, Vec<u32>>,
    stop_words: &'static str,
}

impl SearchTable {
    pub fn of(index: &NoteIndex) -> SearchTable {
        let notes = 0..index.len();
        SearchTable {
            ids: notes.clone().map(|it| index.card(it).id.into()).collect(),
            lengths: notes.map(|note| index.length(note)).collect(),
            terms: SearchTable::postings(index, Key::Weighted),
            declared: SearchTable::postings(index, Key::Declared),
            stop_words: text::STOP_WORDS,
        }
    }

    /// A term that only withdrawn notes have is left out, as their text is.
    fn postings(index: &NoteIndex, kind: Key) -> BTreeMap<String, Vec<u32>> {
        let mut postings = BTreeMap::new();
        for term in index.keys(kind, "", |_| true) {
            let holders = index.holders(kind, &term);
            if holders.iter().any(|it| index.is_active(it.note)) {
                let pairs = holders.iter().flat_map(|it| [it.note as u32, it.times]);
                postings.insert(term, pairs.collect());
            }
        }
        postings
    }
}

/// Active notes first, then withdrawn ones; each group best first.
pub fn search(index: &NoteIndex, query: &Query) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (note, score) in scores(index, query).into_iter().enumerate() {
        if score > 0.0 {
            hits.push(Hit { note, score });
        }
    }
    hits.sort_by(|a, b| {
        let active_first = index.is_active(b.note).cmp(&index.is_active(a.note));
        active_first.then(b.score.total_cmp(&a.score))
    });
    let best = hits.first().map_or(0.0, |hit| hit.score);
    hits.retain(|hit| hit.score >= best * RELEVANCE_FLOOR);
    hits
}

/// By the number of the note.
fn scores(index: &NoteIndex, query: &Query) -> Vec<f32> {
    let lengths: Vec<f32> = (0..index.len())
        .map(|note| index.length(note) as f32)
        .collect();
    let mean_length = lengths.iter().sum::<f32>() / lengths.len() as f32;
    let mut scores = vec![0.0; index.len()];
    for term in &query.terms {
        let counts = counts(index, &term.text);
        let holders = counts.iter().filter(|&&count| count > 0.0).count();
        let weight = term.weight * smoothed_rarity(holders, index.len());
        for (note, count) in counts.into_iter().enumerate() {
            if count > 0.0 {
                scores[note] += weight * saturated(count, lengths[note] / mean_length);
            }
        }
    }
    scores
}

/// With BM25's smoothing, so that a term of every note still finds them, and on its scale.
fn smoothed_rarity(holders: usize, notes: usize) -> f32 {
    let notes = notes as f32 + 1.0;
    rarity(holders as f32 + 0.5, notes) * notes.ln()
}

/// How much of a term each note has.
fn counts(index: &NoteIndex, wanted: &str) -> Vec<f32> {
    let mut counts = vec![0.0; index.len()];
    for kind in [Key::Weighted, Key::Declared] {
        for holder in index.holders(kind, wanted) {
            counts[holder.note] += holder.times as f32;
        }
    }
    let (longer, share) = longer_terms(index, wanted);
    for term in longer {
        for holder in index.holders(Key::Weighted, &term) {
            counts[holder.note] += share * holder.times as f32;
        }
    }
    counts
}

/// The other terms that match `wanted`, and for what share of a match.
fn longer_terms(index: &NoteIndex, wanted: &str) -> (Vec<String>, f32) {
    // A lone Chinese character is a word, but is indexed only within pairs.
    if wanted.starts_with(text::is_unspaced) && wanted.chars().count() == 1 {
        let pairs = index.keys(Key::Weighted, "", |found| {
            found != wanted && found.contains(wanted)
        });
        return (pairs, 1.0);
    }
    if wanted.len() < MIN_PREFIX_BYTES || wanted.ends_with(|c: char| c.is_ascii_digit()) {
        return (Vec::new(), 0.0);
    }
    let longer = index.keys(Key::Weighted, wanted, |found| found != wanted);
    (longer, PREFIX_SHARE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notebook::Note;
    use crate::notebook::matching::testing::{indexed, lesson, retracted};

    #[track_caller]
    fn check(notes: Vec<Note>, query: &str, expected: &[&str]) {
        let index = indexed(notes);
        let hits = search(&index, &Query::parse(query));
        let ids: Vec<&str> = hits.iter().map(|hit| index.card(hit.note).id).collect();
        assert_eq!(ids, expected);
    }

    #[test]
    fn a_name_outweighs_text_and_a_term_of_every_note_finds_them() {
        let notes = vec![
            lesson("a", "Taxes", "Refunds lag."),
            lesson("b", "Refunds", "Taxes lag."),
        ];
        check(notes, "refund", &["b", "a"]);
    }

    #[test]
    fn a_withdrawn_note_comes_last_however_well_it_matches() {
        let notes = vec![
            retracted(lesson("a", "Refunds", "Taxes lag.")),
            lesson("b", "Taxes", "Refunds lag."),
        ];
        check(notes, "refund", &["b", "a"]);
    }

    #[test]
    fn only_a_long_enough_start_of_a_term_finds_it() {
        let notes = vec![lesson("a", "Checkout", "It lags.")];
        check(notes.clone(), "check", &["a"]);
        check(notes, "che", &[]);
    }

    #[test]
    fn smoothed_rarity_is_the_idf_of_bm25() {
        for (holders, notes) in [(1, 1), (1, 40), (7, 40), (40, 40)] {
            let odds = ((notes - holders) as f32 + 0.5) / (holders as f32 + 0.5);
            let difference = smoothed_rarity(holders, notes) - odds.ln_1p();
            assert!(difference.abs() < 1e-5, "{holders} of {notes}");
        }
    }
}
