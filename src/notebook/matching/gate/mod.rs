//! Decides which notes a prompt is about. It prefers silence: a note that is wrongly injected costs
//! every later turn, and one that is missed has a second chance when its file is opened.

use std::collections::HashMap;
use std::rc::Rc;
use std::{fmt, mem};

use super::background::Background;
use super::clues::whole::Bag;
use super::clues::words::{self, Passage, WordScore};
use super::clues::{Clue, ClueKind, Clues, NoteVocabulary, identifiers, paths};
use super::pasted::{self, PASTED_SHARE};
use super::signals::Signals;
use crate::notebook::Renames;
use crate::notebook::catalog::NoteIndex;
use crate::text;

/// What paths and identifiers must be worth to name a note.
const NAMED: f32 = 1.05;
/// The chance of helping that the best note needs, and that each further one does.
const SURE: f32 = 0.25;
const SURE_BESIDE_THE_BEST: f32 = 0.6;
/// Of the notes that share a name, those pass that have this share of the best one's worth.
const NEAR_THE_BEST: f32 = 0.8;
const SHORT_PROMPT_SENTENCES: usize = 3;
/// Any more cost nothing, or no question could stand beside a long log.
const LONG_PROMPT_SENTENCES: usize = 20;
/// Only the best by their words are looked at closely.
pub const MAX_JUDGED: usize = 60;
pub const MAX_WITH_CLUES: usize = 12;

/// What a prompt is judged against.
pub struct Grounds<'a> {
    pub index: &'a NoteIndex,
    pub renames: &'a Renames,
    pub background: &'a Background,
    /// What is known of a note beforehand, in log odds and by its id.
    pub prior: &'a dyn Fn(&str) -> f32,
}

pub struct Judgement {
    /// By its number in the catalog.
    pub note: usize,
    /// That it helps with the task.
    pub chance: f32,
    pub signals: Signals,
    pub prior: f32,
    pub ruling: Ruling,
    /// Only the first few notes have them.
    pub clues: Vec<Clue>,
    /// What it shares with what was asked, and with what was pasted.
    shared: [Shared; 2],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ruling {
    Named,
    Corroborated,
    OneOrdinaryWord,
    TooWeak { needed: f32 },
    Outranked,
}

/// What one note has in common with one part of a prompt.
#[derive(Clone, Default)]
struct Shared {
    /// The paths and identifiers.
    names: Vec<Clue>,
    /// The one that has most in common with the note; `None` if it has no word of the prompt.
    passage: Option<usize>,
    words: WordScore,
}

/// The notes that share anything with the prompt: those that pass first, and then by chance.
pub fn judge(prompt: &str, grounds: &Grounds) -> Vec<Judgement> {
    let index = grounds.index;
    let parted = pasted::part(&text::nfc(prompt));
    let mut vocabulary = NoteVocabulary::of(index, grounds.background);
    let asked = words::sentences(&parted.asked, &mut vocabulary);
    let pasted = words::sentences(&parted.pasted, &mut vocabulary);
    let sentences = asked.len() + pasted.len();
    let passages = [words::passages(&asked), words::passages(&pasted)];
    let with_asked = shared_with(&parted.asked, &passages[0], &mut vocabulary, grounds);
    let with_pasted = shared_with(&parted.pasted, &passages[1], &mut vocabulary, grounds);
    let bag = Bag::of(&asked, &pasted);
    let whole = bag.note_scores(&vocabulary, index);

    let mut judgements = Vec::new();
    for (note, (asked, pasted)) in with_asked.into_iter().zip(with_pasted).enumerate() {
        if !asked.is_empty() || !pasted.is_empty() {
            let mut judgement = Judgement::of(note, [asked, pasted], whole[note]);
            judgement.chance = judgement.signals.chance(0.0);
            judgements.push(judgement);
        }
    }
    judgements.sort_by(|a, b| b.chance.total_cmp(&a.chance));
    judgements.truncate(MAX_JUDGED);
    if !judgements.is_empty() {
        weigh_by_code(&mut judgements, &bag, &vocabulary, index);
    }
    for judgement in &mut judgements {
        judgement.signals.length = (sentences.clamp(1, LONG_PROMPT_SENTENCES) as f32).ln();
        judgement.prior = (grounds.prior)(index.card(judgement.note).id);
        judgement.chance = judgement.signals.chance(judgement.prior);
    }
    judgements.sort_by(|a, b| b.chance.total_cmp(&a.chance));
    rule_on(&mut judgements, sentences <= SHORT_PROMPT_SENTENCES);
    judgements.sort_by_key(|judgement| !judgement.passes());
    for judgement in judgements.iter_mut().take(MAX_WITH_CLUES) {
        judgement.list_clues(&passages, &vocabulary);
    }
    judgements
}

/// By the number of the note. Of two passages that are as good, the earlier one counts.
fn shared_with(
    text: &str,
    passages: &[Passage],
    vocabulary: &mut NoteVocabulary,
    grounds: &Grounds,
) -> Vec<Shared> {
    let mut best = vec![Shared::default(); grounds.index.len()];
    let mut named = Clues::new();
    identifiers::add_clues(text, vocabulary, &mut named);
    paths::add_clues(text, grounds.index, grounds.renames, &mut named);
    for (note, names) in named {
        best[note].names = names;
    }
    let mut scores = vec![WordScore::default(); best.len()];
    for (number, passage) in passages.iter().enumerate() {
        passage.score(vocabulary, &mut scores);
        for (best, score) in best.iter_mut().zip(&mut scores) {
            let words = mem::take(score);
            if words.words > 0 && (best.passage.is_none() || words.score > best.words.score) {
                best.passage = Some(number);
                best.words = words;
            }
        }
    }
    best
}

fn weigh_by_code(
    judgements: &mut [Judgement],
    bag: &Bag,
    vocabulary: &NoteVocabulary,
    index: &NoteIndex,
) {
    let files = bag.file_scores(vocabulary);
    let cards = judgements.iter().map(|it| index.card(it.note));
    let in_code: Vec<Option<f32>> = cards.map(|card| files.best_among(&card.paths)).collect();
    let best_in_code = highest(in_code.iter().flatten().copied());
    let best_words = highest(judgements.iter().map(|it| it.signals.words));
    for (judgement, in_code) in judgements.iter_mut().zip(in_code) {
        let signals = &mut judgement.signals;
        // A note without code, such as an absence, has only its own words.
        signals.code = in_code.map_or(signals.words / best_words, |score| score / best_in_code);
    }
}

/// Never 0, so that it can divide.
fn highest(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(f32::EPSILON, f32::max)
}

/// A short prompt gets the notes on what it names; a long one names much in passing.
fn rule_on(best_first: &mut [Judgement], is_short: bool) {
    let mut has_best = false;
    let mut most_for_a_name: HashMap<Rc<str>, f32> = HashMap::new();
    for judgement in best_first {
        let [asked, _] = &judgement.shared;
        let mut is_named = false;
        for clue in asked.names.iter().filter(|it| it.worth >= NAMED) {
            let most = most_for_a_name
                .entry(clue.text.clone())
                .or_insert(judgement.total());
            is_named |= judgement.total() >= NEAR_THE_BEST * *most;
        }
        let needed = if has_best { SURE_BESIDE_THE_BEST } else { SURE };
        judgement.ruling = if is_named && is_short && judgement.prior >= 0.0 {
            Ruling::Named
        } else if !judgement.shared.iter().any(Shared::is_corroborated) {
            Ruling::OneOrdinaryWord
        } else if judgement.chance >= needed {
            Ruling::Corroborated
        } else if judgement.chance >= SURE {
            Ruling::Outranked
        } else {
            Ruling::TooWeak { needed }
        };
        has_best |= judgement.passes();
    }
}

impl Shared {
    fn is_empty(&self) -> bool {
        self.names.is_empty() && self.passage.is_none()
    }

    fn by_name(&self) -> f32 {
        self.names.iter().map(|clue| clue.worth).sum()
    }

    fn is_corroborated(&self) -> bool {
        !self.names.is_empty() || self.words.words > 1 || self.words.has_telling_word
    }
}

impl Judgement {
    /// On the note's own merits, before it is compared with the others.
    fn of(note: usize, shared: [Shared; 2], words: f32) -> Judgement {
        let [asked, pasted] = &shared;
        let by_name = asked.by_name() + PASTED_SHARE * pasted.by_name();
        let by_passage = f32::max(asked.words.score, PASTED_SHARE * pasted.words.score);
        Judgement {
            note,
            chance: 0.0,
            signals: Signals {
                clues: (by_name + by_passage).ln_1p(),
                words,
                ..Signals::default()
            },
            prior: 0.0,
            ruling: Ruling::OneOrdinaryWord,
            clues: Vec::new(),
            shared,
        }
    }

    /// What its names and its best passage are worth.
    fn total(&self) -> f32 {
        self.signals.clues.exp_m1()
    }

    /// Whether what was asked has one of its paths or identifiers.
    pub fn is_asked_for(&self) -> bool {
        let [asked, _] = &self.shared;
        asked.by_name() >= NAMED
    }

    pub fn passes(&self) -> bool {
        matches!(self.ruling, Ruling::Named | Ruling::Corroborated)
    }

    fn list_clues(&mut self, passages: &[Vec<Passage>; 2], vocabulary: &NoteVocabulary) {
        for (shared, passages) in self.shared.iter().zip(passages) {
            self.clues.extend(shared.names.iter().cloned());
            if let Some(number) = shared.passage {
                self.clues
                    .extend(passages[number].clues(vocabulary, self.note));
            }
        }
    }

    /// What the prompt said about the note, to choose which of its claims to show.
    pub fn matched_words(&self) -> String {
        let mut words = String::new();
        for clue in &self.clues {
            if matches!(clue.kind, ClueKind::Identifier | ClueKind::Word) {
                words.push_str(&clue.text);
                words.push(' ');
            }
        }
        words
    }
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ruling::Named => f.write_str("named by a path or an identifier"),
            Ruling::Corroborated => f.write_str("enough of the prompt is about it"),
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

#[cfg(test)]
mod tests;
