//! The prompt as one bag of words, against each note and against the code under it.

use super::NoteVocabulary;
use super::words::Passage;
use crate::notebook::catalog::NoteIndex;
use crate::notebook::matching::background::FileScores;
use crate::notebook::matching::pasted::PASTED_SHARE;
use crate::notebook::matching::rarity::saturated;

/// A heavier prompt is mostly a log, which must not drown the question beside it.
const MAX_WEIGHT: f32 = 50.0;

pub struct Bag<'a> {
    /// Each once, with its share.
    terms: Vec<(&'a str, f32)>,
}

impl<'a> Bag<'a> {
    pub fn of(asked: &'a [Passage], pasted: &'a [Passage]) -> Bag<'a> {
        let mut seen = foldhash::HashSet::default();
        let mut terms = Vec::new();
        for term in asked.iter().flat_map(Passage::terms) {
            if seen.insert(term) {
                terms.push((term, 1.0));
            }
        }
        for term in pasted.iter().flat_map(Passage::terms) {
            if seen.insert(term) {
                terms.push((term, PASTED_SHARE));
            }
        }
        Bag { terms }
    }

    /// BM25 over the root of the prompt's weight, by the number of the note.
    pub fn note_scores(&self, vocabulary: &NoteVocabulary, index: &NoteIndex) -> Vec<f32> {
        let total_length: u32 = (0..index.len()).map(|note| index.length(note)).sum();
        let mean_length = total_length.max(1) as f32 / index.len() as f32;
        let mut scores = vec![0.0; index.len()];
        let mut total = 1.0;
        for &(term, share) in &self.terms {
            let holders = vocabulary.holders(term);
            let weight = share * vocabulary.weight(term, holders.len());
            total += weight;
            for holder in holders.iter() {
                let count = holder.times + holder.channel.weight() - 1;
                let length = index.length(holder.note) as f32 / mean_length;
                scores[holder.note] += weight * saturated(count as f32, length);
            }
        }
        for score in &mut scores {
            *score /= f32::min(total, MAX_WEIGHT).sqrt();
        }
        scores
    }

    pub fn file_scores<'v>(&self, vocabulary: &NoteVocabulary<'v>) -> FileScores<'v> {
        vocabulary
            .background
            .file_scores(self.terms.iter().copied())
    }
}
