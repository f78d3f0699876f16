//! Finds what is only said again. Taking a new fact for an old one would lose it, so any doubt
//! counts against a match.

use std::collections::BTreeSet;

use super::duplicates::terms;
use super::search::search;
use crate::index::Query;
use crate::notebook::{Catalog, Note};
use crate::text::{self, Tokeniser};

const MAX_CANDIDATES: usize = 5;
/// The share of the sentence's terms that the note must have.
const ENOUGH: f32 = 0.7;
const MIN_REPEATED_TERMS: usize = 3;
const NEGATIONS: &str = "no not never dont don avoid without instead stop";
/// They say that a rule is one, and nothing of what it is about.
const FRAMING: &str = "remember always never future forward please pls note mind rule told ever";

pub fn rule_saying(sentence: &str, catalog: &Catalog) -> Option<Note> {
    let mut tokeniser = Tokeniser::default();
    let mut said = terms([sentence], &mut tokeniser);
    for word in terms([FRAMING], &mut tokeniser) {
        said.remove(&word);
    }
    let chunks = sentence.split_whitespace();
    let names = chunks.filter(|it| it.contains(['/', '`', '_', '*']));
    let names = terms(names, &mut tokeniser);
    let denied = denied_terms([sentence], &mut tokeniser);
    let hits = search(catalog, &Query::parse(sentence));
    let active = hits.iter().filter(|hit| catalog.is_active(hit.note));
    let mut notes = active
        .take(MAX_CANDIDATES)
        .filter_map(|hit| catalog.load(hit.note));
    notes.find(|note| {
        let held = terms(note.searchable().map(|(_, text)| text), &mut tokeniser);
        let shared = said.intersection(&held).count();
        let is_standing = note.is_rule() || !note.applies_to.is_empty();
        let is_opposed = if denied.is_disjoint(&said) {
            !denied_terms([note.title.as_str()], &mut tokeniser).is_disjoint(&said)
        } else {
            denied_terms(note.names().chain(note.prose()), &mut tokeniser).is_disjoint(&denied)
        };
        is_standing
            && !is_opposed
            && names.is_subset(&held)
            && shared >= 2
            && shared as f32 >= ENOUGH * said.len() as f32
    })
}

/// Whether a reader who has had `earlier` would learn nothing from `text`. One other word may make
/// another fact.
pub fn repeats(text: &str, earlier: &str) -> bool {
    let mut tokeniser = Tokeniser::default();
    let said = terms([text], &mut tokeniser);
    said.len() >= MIN_REPEATED_TERMS
        && said.is_subset(&terms([earlier], &mut tokeniser))
        && denied_terms([text], &mut tokeniser) == denied_terms([earlier], &mut tokeniser)
}

/// Those that follow a negation in their clause.
fn denied_terms<'a>(
    texts: impl IntoIterator<Item = &'a str>,
    tokeniser: &mut Tokeniser,
) -> BTreeSet<String> {
    let mut denied = BTreeSet::new();
    let sentences = texts.into_iter().flat_map(|text| text.split(". "));
    for clause in sentences.flat_map(|it| it.split([',', ';', ':', '!', '\n'])) {
        let words = text::words(clause);
        let from_negation = words.skip_while(|it| !text::is_listed(&it.to_lowercase(), NEGATIONS));
        denied.extend(terms(from_negation.skip(1), tokeniser));
    }
    denied
}
