//! Ranks notes for a query with BM25, weighing names above anchors and anchors above text.

use rayon::prelude::*;

use super::Note;
use super::freshness::Renames;
use crate::index::{self, Query};
use crate::lang::Symbol;
use crate::repo::RepoPath;
use crate::text::{self, Tokeniser};

const K1: f32 = 1.2;
const B: f32 = 0.75;
/// A query term this long also matches the terms that it starts, for this share of a match.
const MIN_PREFIX_BYTES: usize = 4;
const PREFIX_SHARE: f32 = 0.4;
/// Hits below this share of the best score are noise.
const RELEVANCE_FLOOR: f32 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    Text,
    /// Paths and symbols.
    Anchor,
    /// The title and the aliases.
    Name,
}

impl Channel {
    pub fn weight(self) -> f32 {
        match self {
            Channel::Text => 1.0,
            Channel::Anchor => 2.0,
            Channel::Name => 3.0,
        }
    }
}

impl Note {
    /// Everything by which the note can be found.
    pub fn searchable<'a>(&'a self, renames: &'a Renames) -> impl Iterator<Item = (Channel, &'a str)> {
        let mut paths = self.paths();
        paths.extend(paths.iter().filter_map(|&path| renames.get(path)).map(RepoPath::as_str).collect::<Vec<_>>());
        let titled_by_path = paths.first() == Some(&self.title.as_str());
        let names = self.names().skip(titled_by_path.into()).map(|name| (Channel::Name, name));
        let scope_terms = self.scope.iter().flat_map(|scope| &scope.terms).map(String::as_str);
        let anchors = paths.into_iter().chain(self.symbols()).chain(scope_terms).map(|name| (Channel::Anchor, name));
        names.chain(anchors).chain(self.prose().map(|text| (Channel::Text, text)))
    }

    /// The names that a file note's file defined when it was verified.
    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        let evidence = self.text_stamp.iter().filter_map(|stamp| stamp.evidence.as_ref());
        evidence.flat_map(|evidence| evidence.symbols.keys()).map(|name| Symbol::last_name(name))
    }

    /// Every sentence of the note.
    pub fn prose(&self) -> impl Iterator<Item = &str> {
        let parts = (self.facets.iter().map(|facet| &facet.detail))
            .chain(self.steps.iter().map(|step| &step.role))
            .chain(&self.invariants)
            .chain(self.behaviors.iter().map(|behavior| &behavior.detail))
            .chain(self.features.iter().map(|feature| &feature.role));
        self.texts().chain(parts.map(String::as_str))
    }
}

pub struct Hit<'a> {
    pub note: &'a Note,
    pub score: f32,
}

/// Active notes first, then withdrawn ones; each group best first.
pub fn search<'a>(notes: &'a [Note], query: &Query, renames: &Renames) -> Vec<Hit<'a>> {
    let counts: Vec<Counts> = notes
        .par_iter()
        .with_min_len(256)
        .map_init(Tokeniser::default, |tokeniser, note| Counts::of(note, query, renames, tokeniser))
        .collect();
    let mean_length = counts.iter().map(|counts| counts.length).sum::<f32>() / notes.len() as f32;
    let idf = |term: usize| index::idf(counts.iter().filter(|counts| counts.by_term[term] > 0.0).count(), notes.len());
    let weights: Vec<f32> = query.terms.iter().enumerate().map(|(number, term)| term.weight * idf(number)).collect();
    let score = |counts: &Counts| -> f32 {
        let damping = K1 * (1.0 - B + B * counts.length / mean_length);
        counts.by_term.iter().zip(&weights).map(|(count, weight)| weight * count * (K1 + 1.0) / (count + damping)).sum()
    };
    let mut hits: Vec<Hit> =
        notes.iter().zip(&counts).map(|(note, counts)| Hit { note, score: score(counts) }).collect();
    hits.retain(|hit| hit.score > 0.0);
    hits.sort_by(|a, b| b.note.is_active().cmp(&a.note.is_active()).then(b.score.total_cmp(&a.score)));
    let floor = hits.first().map_or(0.0, |best| best.score * RELEVANCE_FLOOR);
    hits.retain(|hit| hit.score >= floor);
    hits
}

struct Counts {
    by_term: Vec<f32>,
    length: f32,
}

impl Counts {
    fn of(note: &Note, query: &Query, renames: &Renames, tokeniser: &mut Tokeniser) -> Counts {
        let mut counts = Counts { by_term: vec![0.0; query.terms.len()], length: 0.0 };
        for (channel, text) in note.searchable(renames) {
            tokeniser.for_each_term(text, |found| {
                counts.length += 1.0;
                for (count, wanted) in counts.by_term.iter_mut().zip(&query.terms) {
                    *count += channel.weight() * match_share(&wanted.text, found);
                }
            });
        }
        // A file defines many names, so only an identifier typed in full counts.
        for name in note.declared_names().filter(|name| text::is_code_shaped(name)) {
            let whole = tokeniser.whole_term(name);
            query
                .terms
                .iter()
                .position(|term| term.text == whole)
                .into_iter()
                .for_each(|term| counts.by_term[term] += 1.0);
        }
        counts
    }
}

fn match_share(wanted: &str, found: &str) -> f32 {
    // A lone Chinese character is a word, but is indexed only within pairs.
    let is_lone_character = || wanted.starts_with(text::is_unspaced) && wanted.chars().count() == 1;
    let is_word_start = wanted.len() >= MIN_PREFIX_BYTES && !wanted.ends_with(|c: char| c.is_ascii_digit());
    if wanted == found || (!wanted.is_ascii() && is_lone_character() && found.contains(wanted)) {
        1.0
    } else if is_word_start && found.starts_with(wanted) {
        PREFIX_SHARE
    } else {
        0.0
    }
}
