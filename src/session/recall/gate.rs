//! Decides which notes a prompt is about. It is a pure function of the two, and it prefers silence:
//! a note that is wrongly injected costs every later turn.
//!
//! A path or an identifier names a note outright, wherever in the prompt it stands. Ordinary words
//! count only together, within a sentence or two, and by how much of that passage they account for.

use std::collections::HashSet;
use std::fmt;

use super::clues::{Clue, Kind, Matcher, Tally, Token, paths, sentences};
use crate::notebook::{Catalog, Renames};
use crate::text;

/// What a note needs from paths and identifiers to count as named, and in all to pass on its words.
const NAMED: f32 = 1.05;
const ENOUGH: f32 = 0.85;
/// A long prompt has many passages, one of which may match by chance.
const ENOUGH_PER_LOG_PASSAGES: f32 = 0.15;
/// A note passes only with this share of the best one's score.
const NEAR_THE_BEST: f32 = 0.95;
const SHORT_PROMPT_SENTENCES: usize = 3;

pub struct PromptMatches<'a> {
    /// Every note that shares anything with the prompt: those that pass first, and then by score.
    pub judgements: Vec<Judgement>,
    matcher: Matcher<'a>,
    /// Each sentence, and each two in a row.
    passages: Vec<Vec<Token>>,
}

pub struct Judgement {
    /// By its number in the catalog.
    pub note: usize,
    pub score: f32,
    pub ruling: Ruling,
    /// The paths and identifiers.
    names: Vec<Clue>,
    /// The one that has most in common with the note.
    passage: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ruling {
    Named,
    Corroborated,
    OneOrdinaryWord,
    TooWeak { needed: f32 },
    Outranked,
}

pub fn judge<'a>(prompt: &str, catalog: &'a Catalog, renames: &Renames) -> PromptMatches<'a> {
    let prompt = &*text::nfc(prompt);
    let mut matcher = Matcher::new(catalog);
    let mut named = matcher.identifiers(prompt);
    paths(prompt, catalog, renames)
        .into_iter()
        .for_each(|(note, clues)| named.entry(note).or_default().extend(clues));

    let sentences: Vec<Vec<Token>> = sentences(prompt)
        .map(|sentence| matcher.tokens(sentence))
        .filter(|tokens| !tokens.is_empty())
        .collect();
    let passages: Vec<Vec<Token>> = sentences
        .windows(1)
        .chain(sentences.windows(2))
        .map(<[_]>::concat)
        .collect();
    let (mut best, mut tallies) = (
        vec![(Tally::default(), None); catalog.len()],
        vec![Tally::default(); catalog.len()],
    );
    for (number, passage) in passages.iter().enumerate() {
        matcher.tally(passage, &mut tallies);
        for (best, tally) in best
            .iter_mut()
            .zip(tallies.iter_mut().map(std::mem::take))
            .filter(|(_, it)| it.words > 0)
        {
            if best.1.is_none() || tally.score > best.0.score {
                *best = (tally, Some(number));
            }
        }
    }

    let needed = ENOUGH + ENOUGH_PER_LOG_PASSAGES * (sentences.len().max(1) as f32).ln();
    let rule = |(note, (words, passage)): (usize, (Tally, Option<usize>))| {
        let names = named.remove(&note).or(passage.map(|_| Vec::new()))?;
        let by_name: f32 = names.iter().map(|clue| clue.worth).sum();
        let ruling = match names.len() + words.words {
            _ if by_name >= NAMED => Ruling::Named,
            0 | 1 if by_name == 0.0 => Ruling::OneOrdinaryWord,
            _ if by_name + words.score >= needed => Ruling::Corroborated,
            _ => Ruling::TooWeak { needed },
        };
        Some(Judgement {
            note,
            score: by_name + words.score,
            ruling,
            names,
            passage,
        })
    };
    let mut judgements: Vec<Judgement> = best.into_iter().enumerate().filter_map(rule).collect();
    judgements.sort_by(|a, b| b.score.total_cmp(&a.score));
    outrank(&mut judgements, sentences.len() <= SHORT_PROMPT_SENTENCES);
    judgements.sort_by_key(|judgement| !judgement.passes());
    PromptMatches {
        judgements,
        matcher,
        passages,
    }
}

/// Keeps the notes that score about as well as the best. In a short prompt, each thing that is
/// named gets its note too; a long one, such as a stack trace, names much in passing.
fn outrank(best_first: &mut [Judgement], is_short: bool) {
    let (mut best, mut answered) = (0.0, HashSet::new());
    for judgement in best_first.iter_mut().filter(|it| it.passes()) {
        best = judgement.score.max(best);
        let names = judgement.names.iter().filter(|clue| clue.worth >= NAMED);
        let names_another = names
            .filter(|clue| answered.insert(clue.text.clone()))
            .count()
            > 0;
        if judgement.score < NEAR_THE_BEST * best && !(is_short && names_another) {
            judgement.ruling = Ruling::Outranked;
        }
    }
}

impl Judgement {
    pub fn passes(&self) -> bool {
        matches!(self.ruling, Ruling::Named | Ruling::Corroborated)
    }
}

impl PromptMatches<'_> {
    pub fn passed(&self) -> impl Iterator<Item = &Judgement> {
        self.judgements
            .iter()
            .take_while(|judgement| judgement.passes())
    }

    pub fn clues(&self, judgement: &Judgement) -> Vec<Clue> {
        let words = judgement
            .passage
            .map(|number| self.matcher.clues(&self.passages[number], judgement.note));
        [judgement.names.clone(), words.unwrap_or_default()].concat()
    }

    /// What the prompt said about the note, to choose which of its claims to show.
    pub fn matched_words(&self, judgement: &Judgement) -> String {
        let words = self
            .clues(judgement)
            .into_iter()
            .filter(|clue| matches!(clue.kind, Kind::Identifier | Kind::Word));
        words.map(|clue| format!("{} ", clue.text)).collect()
    }
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ruling::Named => f.write_str("named by a path or an identifier"),
            Ruling::Corroborated => f.write_str("several words agree"),
            Ruling::OneOrdinaryWord => f.write_str("one ordinary word is never enough"),
            Ruling::TooWeak { needed } => {
                write!(
                    f,
                    "its words are common or a small part of what was said; it needs {needed:.2}"
                )
            }
            Ruling::Outranked => f.write_str("another note matches better"),
        }
    }
}
