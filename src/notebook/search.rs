//! Ranks notes for a query with BM25, weighing names above anchors and anchors above text.

use super::Note;
use super::catalog::{Catalog, Key};
use crate::index::Query;
use crate::lang::Symbol;
use crate::text;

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
    pub fn weight(self) -> u32 {
        match self {
            Channel::Text => 1,
            Channel::Anchor => 2,
            Channel::Name => 3,
        }
    }
}

impl Note {
    /// Everything by which the note can be found.
    pub fn searchable(&self) -> impl Iterator<Item = (Channel, &str)> {
        let paths = self.paths();
        let titled_by_path = paths.first() == Some(&self.title.as_str());
        let names = self
            .names()
            .skip(titled_by_path.into())
            .map(|name| (Channel::Name, name));
        let scope_terms = self
            .scope
            .iter()
            .flat_map(|scope| &scope.terms)
            .map(String::as_str);
        let anchors = paths
            .into_iter()
            .chain(self.symbols())
            .chain(scope_terms)
            .map(|name| (Channel::Anchor, name));
        names
            .chain(anchors)
            .chain(self.prose().map(|text| (Channel::Text, text)))
    }

    /// The names that a file note's file defined when it was verified.
    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        let evidence = self
            .text_stamp
            .iter()
            .filter_map(|stamp| stamp.evidence.as_ref());
        evidence
            .flat_map(|evidence| evidence.symbols.keys())
            .map(|name| Symbol::last_name(name))
    }

    /// Every sentence of the note.
    pub fn prose(&self) -> impl Iterator<Item = &str> {
        let parts = (self.facets.iter().map(|facet| &facet.detail))
            .chain(self.steps.iter().map(|step| &step.role))
            .chain(self.statement_lists().flat_map(|list| list.items))
            .chain(self.behaviors.iter().map(|behavior| &behavior.detail))
            .chain(self.features.iter().map(|feature| &feature.role));
        self.texts().chain(parts.map(String::as_str))
    }
}

pub struct Hit {
    /// By its number in the catalog.
    pub note: usize,
    pub score: f32,
}

/// Active notes first, then withdrawn ones; each group best first.
pub fn search(catalog: &Catalog, query: &Query) -> Vec<Hit> {
    let lengths: Vec<f32> = (0..catalog.len())
        .map(|note| catalog.length(note) as f32)
        .collect();
    let mean_length = lengths.iter().sum::<f32>() / lengths.len() as f32;
    let mut hits: Vec<Hit> = (0..catalog.len())
        .map(|note| Hit { note, score: 0.0 })
        .collect();
    for term in &query.terms {
        let counts = counts(catalog, &term.text);
        let weight = term.weight
            * crate::rank::idf(
                counts.iter().filter(|&&count| count > 0.0).count(),
                catalog.len(),
            );
        for (hit, count) in hits
            .iter_mut()
            .zip(counts)
            .filter(|&(_, count)| count > 0.0)
        {
            let damping = K1 * (1.0 - B + B * lengths[hit.note] / mean_length);
            hit.score += weight * count * (K1 + 1.0) / (count + damping);
        }
    }
    hits.retain(|hit| hit.score > 0.0);
    hits.sort_by(|a, b| {
        catalog
            .is_active(b.note)
            .cmp(&catalog.is_active(a.note))
            .then(b.score.total_cmp(&a.score))
    });
    let floor = hits
        .first()
        .map_or(0.0, |best| best.score * RELEVANCE_FLOOR);
    hits.retain(|hit| hit.score >= floor);
    hits
}

/// How much of a term each note has.
fn counts(catalog: &Catalog, wanted: &str) -> Vec<f32> {
    let mut counts = vec![0.0; catalog.len()];
    let mut add = |kind: Key, text: &str, share: f32| {
        catalog
            .holders(kind, text)
            .into_iter()
            .for_each(|holder| counts[holder.note] += share * holder.times as f32);
    };
    add(Key::Weighted, wanted, 1.0);
    add(Key::Declared, wanted, 1.0);
    // A lone Chinese character is a word, but is indexed only within pairs.
    if wanted.starts_with(text::is_unspaced) && wanted.chars().count() == 1 {
        let pairs = catalog.texts(Key::Weighted, "", |found| {
            found != wanted && found.contains(wanted)
        });
        pairs.iter().for_each(|pair| add(Key::Weighted, pair, 1.0));
    } else if wanted.len() >= MIN_PREFIX_BYTES && !wanted.ends_with(|c: char| c.is_ascii_digit()) {
        let longer = catalog.texts(Key::Weighted, wanted, |found| found != wanted);
        longer
            .iter()
            .for_each(|term| add(Key::Weighted, term, PREFIX_SHARE));
    }
    counts
}
