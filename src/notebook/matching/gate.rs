//! Decides which notes a prompt is about. It is a pure function of the two, and it prefers silence:
//! a note that is wrongly injected costs every later turn.
//!
//! A path or an identifier names a note outright, wherever in the prompt it stands. Ordinary words
//! count only together, within a sentence or two, and by how much of that passage they account for.

use std::collections::HashSet;
use std::{fmt, mem};

use super::clues::words::{self, Passage, WordScore};
use super::clues::{Clue, ClueKind, Clues, NoteVocabulary, identifiers, paths};
use crate::notebook::Renames;
use crate::notebook::catalog::NoteIndex;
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
    vocabulary: NoteVocabulary<'a>,
    passages: Vec<Passage>,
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

/// The passage that has most in common with a note.
#[derive(Clone, Copy, Default)]
struct BestPassage {
    /// `None` if the note has no word of the prompt.
    number: Option<usize>,
    shared: WordScore,
}

pub fn judge<'a>(prompt: &str, index: &'a NoteIndex, renames: &Renames) -> PromptMatches<'a> {
    let prompt = &*text::nfc(prompt);
    let mut vocabulary = NoteVocabulary::of(index);
    let mut named = Clues::new();
    identifiers::add_clues(prompt, &mut vocabulary, &mut named);
    paths::add_clues(prompt, index, renames, &mut named);

    let sentences = words::sentences(prompt, &mut vocabulary);
    let is_short = sentences.len() <= SHORT_PROMPT_SENTENCES;
    let needed = ENOUGH + ENOUGH_PER_LOG_PASSAGES * (sentences.len().max(1) as f32).ln();
    let passages = words::passages(sentences);
    let best = best_passages(&passages, &vocabulary, index.len());

    let mut judgements = Vec::new();
    for (note, passage) in best.into_iter().enumerate() {
        let names = named.remove(&note).unwrap_or_default();
        if !names.is_empty() || passage.number.is_some() {
            judgements.push(Judgement::of(note, names, passage, needed));
        }
    }
    judgements.sort_by(|a, b| b.score.total_cmp(&a.score));
    outrank(&mut judgements, is_short);
    judgements.sort_by_key(|judgement| !judgement.passes());
    PromptMatches {
        judgements,
        vocabulary,
        passages,
    }
}

/// By the number of the note. Of two passages that are as good, the earlier one counts.
fn best_passages(
    passages: &[Passage],
    vocabulary: &NoteVocabulary,
    notes: usize,
) -> Vec<BestPassage> {
    let mut best = vec![BestPassage::default(); notes];
    let mut scores = vec![WordScore::default(); notes];
    for (number, passage) in passages.iter().enumerate() {
        passage.score(vocabulary, &mut scores);
        for (best, score) in best.iter_mut().zip(&mut scores) {
            let shared = mem::take(score);
            if shared.words > 0 && (best.number.is_none() || shared.score > best.shared.score) {
                best.number = Some(number);
                best.shared = shared;
            }
        }
    }
    best
}

/// Keeps the notes that score about as well as the best. In a short prompt, each thing that is
/// named gets its note too; a long one, such as a stack trace, names much in passing.
fn outrank(best_first: &mut [Judgement], is_short: bool) {
    let mut best = 0.0;
    let mut answered = HashSet::new();
    for judgement in best_first.iter_mut().filter(|it| it.passes()) {
        best = judgement.score.max(best);
        let mut names_another = false;
        for clue in &judgement.names {
            if clue.worth >= NAMED && answered.insert(clue.text.clone()) {
                names_another = true;
            }
        }
        if judgement.score < NEAR_THE_BEST * best && !(is_short && names_another) {
            judgement.ruling = Ruling::Outranked;
        }
    }
}

impl Judgement {
    /// On the note's own merits, before it is compared with the others.
    fn of(note: usize, names: Vec<Clue>, passage: BestPassage, needed: f32) -> Judgement {
        let by_name: f32 = names.iter().map(|clue| clue.worth).sum();
        let score = by_name + passage.shared.score;
        let ruling = if by_name >= NAMED {
            Ruling::Named
        } else if by_name == 0.0 && names.len() + passage.shared.words <= 1 {
            Ruling::OneOrdinaryWord
        } else if score >= needed {
            Ruling::Corroborated
        } else {
            Ruling::TooWeak { needed }
        };
        Judgement {
            note,
            score,
            ruling,
            names,
            passage: passage.number,
        }
    }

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
        let mut clues = judgement.names.clone();
        if let Some(number) = judgement.passage {
            clues.extend(self.passages[number].clues(&self.vocabulary, judgement.note));
        }
        clues
    }

    /// What the prompt said about the note, to choose which of its claims to show.
    pub fn matched_words(&self, judgement: &Judgement) -> String {
        let mut words = String::new();
        for clue in self.clues(judgement) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notebook::matching::testing::{file_note, indexed, lesson, retracted};
    use crate::repo::RepoPath;

    const PAY: &str = "file_shop_pay_py";
    const CART: &str = "file_shop_cart_py";

    fn shop() -> NoteIndex {
        indexed(vec![
            file_note("shop/pay.py", &["Till.charge"], "A till retries twice."),
            file_note("shop/cart.py", &["merge_lines"], "Baskets live in Redis."),
            lesson("cents", "Refund amounts round down", "Gateways want cents."),
            lesson(
                "cookies",
                "Session cookies expire",
                "Change the test clock.",
            ),
            retracted(lesson("old", "Coupons stack", "See apply_coupon.")),
        ])
    }

    /// Compares the rulings on every note that shares anything with the prompt.
    #[track_caller]
    fn check(prompt: &str, expected: &[(&str, Ruling)]) {
        let index = shop();
        let mut rulings = Vec::new();
        for judgement in judge(prompt, &index, &Renames::new()).judgements {
            rulings.push((index.card(judgement.note).id, judgement.ruling));
        }
        assert_eq!(rulings, expected);
    }

    #[track_caller]
    fn check_passed(prompt: &str, expected: &[&str]) {
        let index = shop();
        let matches = judge(prompt, &index, &Renames::new());
        let mut ids: Vec<&str> = matches.passed().map(|it| index.card(it.note).id).collect();
        ids.sort_unstable();
        assert_eq!(ids, expected);
    }

    #[test]
    fn a_path_names_its_note_however_it_is_written() {
        check("look at pay.py", &[(PAY, Ruling::Named)]);
        check_passed(r"C:\src\shop\pay.py broke", &[PAY]);
        check_passed("import shop.pay", &[PAY]);
        check_passed("look at vendor/pay.py", &[]);
    }

    #[test]
    fn a_renamed_file_is_named_by_its_new_path() {
        let index = shop();
        let new = RepoPath::new("billing/pay.py").unwrap();
        let renames = Renames::from([("shop/pay.py".to_owned(), new)]);
        let prompt = "look at billing/pay.py";
        assert_eq!(judge(prompt, &index, &Renames::new()).passed().count(), 0);
        assert_eq!(judge(prompt, &index, &renames).passed().count(), 1);
    }

    #[test]
    fn an_identifier_names_its_note_in_any_case_style() {
        check("why is mergeLines slow", &[(CART, Ruling::Named)]);
    }

    #[test]
    fn an_ordinary_word_is_an_identifier_only_when_set_as_code() {
        check("charge", &[(PAY, Ruling::OneOrdinaryWord)]);
        check("`charge`", &[(PAY, Ruling::Named)]);
        check("charge()", &[(PAY, Ruling::Named)]);
        check("Till.charge", &[(PAY, Ruling::Named)]);
        check("battery.charge", &[(PAY, Ruling::OneOrdinaryWord)]);
    }

    #[test]
    fn ordinary_words_pass_only_together() {
        check("refunds", &[("cents", Ruling::OneOrdinaryWord)]);
        check("refund amounts", &[("cents", Ruling::Corroborated)]);
    }

    #[test]
    fn words_that_are_a_small_part_of_a_sentence_are_too_weak() {
        check(
            "paint the gateway purple, water the garden, feed the parrot and count cents",
            &[("cents", Ruling::TooWeak { needed: ENOUGH })],
        );
    }

    #[test]
    fn words_in_sentences_far_apart_do_not_add_up() {
        check_passed("Refunds. Amounts.", &["cents"]);
        check_passed("Refunds. Parrots. Amounts.", &[]);
    }

    #[test]
    fn a_slip_of_the_finger_is_corrected() {
        check("sesion cookeis", &[("cookies", Ruling::Corroborated)]);
    }

    #[test]
    fn steering_words_and_withdrawn_notes_match_nothing() {
        check("please change the test", &[]);
        check("apply_coupon makes coupons stack", &[]);
    }

    #[test]
    fn a_weaker_match_is_outranked() {
        check(
            "refund amounts round down. Session cookies",
            &[
                ("cents", Ruling::Corroborated),
                ("cookies", Ruling::Outranked),
            ],
        );
    }

    #[test]
    fn only_a_short_prompt_gets_a_note_for_each_thing_that_it_names() {
        let prompt = "pay.py calls `merge_lines`";
        check_passed(prompt, &[CART, PAY]);
        check_passed(&format!("{prompt}\nAlpha\nBeta\nGamma"), &[PAY]);
    }

    #[test]
    fn the_clues_say_what_matched() {
        let index = shop();
        let matches = judge("refund amounts", &index, &Renames::new());
        let judgement = &matches.judgements[0];
        let clues = matches.clues(judgement);
        assert_eq!(
            clues.iter().map(ToString::to_string).collect::<Vec<_>>(),
            [
                "word `refund` 1.00",
                "word `amounts` 1.00",
                "phrase `refund amounts` 0.40"
            ]
        );
        assert_eq!(matches.matched_words(judgement), "refund amounts ");
    }

    #[test]
    fn an_empty_notebook_is_silent() {
        let index = NoteIndex::default();
        let matches = judge("fix pay.py", &index, &Renames::new());
        assert!(matches.judgements.is_empty());
    }
}
