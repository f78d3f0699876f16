//! Decides which notes a prompt is about. It is a pure function of the two, and it prefers silence:
//! a note that is wrongly injected costs every later turn.
//!
//! A path or an identifier names a note outright, wherever in the prompt it stands. Ordinary words
//! count only together, within a sentence or two, and by how much of that passage they account for.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use super::clues::{Clue, Kind, Matcher, Token, paths, sentences};
use crate::notebook::{Note, Renames};
use crate::text;

/// What a note needs from paths and identifiers to count as named, and in all to pass on its words.
const NAMED: f32 = 1.05;
const ENOUGH: f32 = 0.85;
/// A long prompt has many passages, one of which may match by chance.
const ENOUGH_PER_LOG_PASSAGES: f32 = 0.15;
/// A note passes only with this share of the best one's score.
const NEAR_THE_BEST: f32 = 0.95;
const SHORT_PROMPT_SENTENCES: usize = 3;

pub struct Judgement<'a> {
    pub note: &'a Note,
    pub score: f32,
    pub clues: Vec<Clue>,
    pub ruling: Ruling,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ruling {
    Named,
    Corroborated,
    OneOrdinaryWord,
    TooWeak { needed: f32 },
    Outranked,
}

/// Every note that shares anything with the prompt: those that pass first, and then by score.
pub fn judge<'a>(prompt: &str, notes: &[&'a Note], renames: &Renames) -> Vec<Judgement<'a>> {
    let prompt = &*text::nfc(prompt);
    let mut matcher = Matcher::new(notes, renames);
    let mut named = matcher.identifiers(prompt);
    paths(prompt, notes, renames).into_iter().for_each(|(note, clues)| named.entry(note).or_default().extend(clues));

    let sentences: Vec<Vec<Token>> =
        sentences(prompt).map(|sentence| matcher.tokens(sentence)).filter(|tokens| !tokens.is_empty()).collect();
    let mut by_words: BTreeMap<usize, (f32, Vec<Clue>)> = BTreeMap::new();
    for passage in sentences.windows(1).chain(sentences.windows(2)) {
        for (note, found) in matcher.passage(&passage.concat()) {
            let best = by_words.entry(note).or_default();
            if found.0 > best.0 {
                *best = found;
            }
        }
    }

    let needed = ENOUGH + ENOUGH_PER_LOG_PASSAGES * (sentences.len().max(1) as f32).ln();
    for &note in named.keys() {
        by_words.entry(note).or_default();
    }
    let rule = |(note, (word_score, words)): (usize, (f32, Vec<Clue>))| {
        let mut clues = named.remove(&note).unwrap_or_default();
        let by_name: f32 = clues.iter().map(|clue| clue.worth).sum();
        clues.extend(words);
        let ruling = match clues.iter().filter(|clue| clue.kind != Kind::Phrase).count() {
            _ if by_name >= NAMED => Ruling::Named,
            0 | 1 if by_name == 0.0 => Ruling::OneOrdinaryWord,
            _ if by_name + word_score >= needed => Ruling::Corroborated,
            _ => Ruling::TooWeak { needed },
        };
        Judgement { note: notes[note], score: by_name + word_score, clues, ruling }
    };
    let mut judged: Vec<Judgement> = by_words.into_iter().map(rule).collect();
    judged.sort_by(|a, b| b.score.total_cmp(&a.score));
    outrank(&mut judged, sentences.len() <= SHORT_PROMPT_SENTENCES);
    judged.sort_by(|a, b| b.passes().cmp(&a.passes()).then(b.score.total_cmp(&a.score)));
    judged
}

/// Keeps the notes that score about as well as the best. In a short prompt, each thing that is named
/// gets its note too; a long one, such as a stack trace, names much in passing.
fn outrank(best_first: &mut [Judgement], is_short: bool) {
    let (mut best, mut answered) = (0.0, HashSet::new());
    for judgement in best_first.iter_mut().filter(|it| it.passes()) {
        best = judgement.score.max(best);
        let names = judgement
            .clues
            .iter()
            .filter(|clue| matches!(clue.kind, Kind::Path | Kind::Identifier) && clue.worth >= NAMED);
        let names_another = names.filter(|clue| answered.insert(clue.text.clone())).count() > 0;
        if judgement.score < NEAR_THE_BEST * best && !(is_short && names_another) {
            judgement.ruling = Ruling::Outranked;
        }
    }
}

impl Judgement<'_> {
    pub fn passes(&self) -> bool {
        matches!(self.ruling, Ruling::Named | Ruling::Corroborated)
    }

    /// What the prompt said about the note, to choose which of its claims to show.
    pub fn matched_words(&self) -> String {
        self.clues
            .iter()
            .filter(|clue| matches!(clue.kind, Kind::Identifier | Kind::Word))
            .map(|clue| format!("{} ", clue.text))
            .collect()
    }
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ruling::Named => f.write_str("named by a path or an identifier"),
            Ruling::Corroborated => f.write_str("several words agree"),
            Ruling::OneOrdinaryWord => f.write_str("one ordinary word is never enough"),
            Ruling::TooWeak { needed } => {
                write!(f, "its words are common or a small part of what was said; it needs {needed:.2}")
            }
            Ruling::Outranked => f.write_str("another note matches better"),
        }
    }
}
