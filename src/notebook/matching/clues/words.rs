//! The ordinary words of a prompt. They count only together, and by how much of a passage they
//! account for.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Clue, ClueKind, NoteVocabulary};
use crate::notebook::catalog::Key;
use crate::notebook::matching::analysis::{Channel, ContentWord, content_words};

/// What a clue of each kind is worth when only one note has it.
const WORD_IN_NAME: f32 = 1.0;
const WORD_IN_ANCHOR: f32 = 0.6;
const WORD_IN_TEXT: f32 = 0.5;
const PHRASE: f32 = 0.4;
/// A word that a note repeats is more likely its subject.
const PER_LOG_REPEATS: f32 = 0.25;
const KNOWN_ELSEWHERE_SHARE: f32 = 0.4;
const CORRECTED_SHARE: f32 = 0.8;
/// An identifier's parts, or the overlapping pairs of an unspaced script, share its weight.
const ASCII_PART_SHARE: f32 = 0.5;
const OTHER_PART_SHARE: f32 = 0.7;

/// The terms of one sentence, or of two in a row.
#[derive(Clone)]
pub struct Passage {
    terms: Vec<PromptTerm>,
}

#[derive(Clone)]
struct PromptTerm {
    word: Rc<str>,
    term: String,
    /// Less than 1 for a corrected word, or a part of one.
    share: f32,
}

/// What one passage has in common with one note.
#[derive(Clone, Copy, Default)]
pub struct WordScore {
    pub score: f32,
    pub words: usize,
    /// The note is named for one of them, which is no ordinary word.
    pub has_telling_word: bool,
    /// The weight of those words.
    covered: f32,
}

/// A clue as it is found, which is cheaper to make than one that is kept.
struct FoundClue<'a> {
    note: usize,
    text: &'a Rc<str>,
    kind: ClueKind,
    worth: f32,
    /// The weight of the words that it accounts for.
    covers: f32,
    is_telling: bool,
}

#[derive(Default)]
struct PassageWeight {
    /// Of all its words.
    total: f32,
    /// Of those that any note has.
    known: f32,
}

/// Those that have a term to match.
pub fn sentences(prompt: &str, vocabulary: &mut NoteVocabulary) -> Vec<Passage> {
    prompt
        .split(['\n', '。', '？', '！'])
        .flat_map(|line| line.split(". "))
        .flat_map(|part| part.split("? "))
        .flat_map(|part| part.split("! "))
        .map(|sentence| Passage::of(sentence, vocabulary))
        .filter(|sentence| !sentence.terms.is_empty())
        .collect()
}

/// Each sentence, and then each two in a row.
pub fn passages(sentences: &[Passage]) -> Vec<Passage> {
    let mut passages = sentences.to_vec();
    for pair in sentences.windows(2) {
        let terms = [pair[0].terms.as_slice(), &pair[1].terms].concat();
        passages.push(Passage { terms });
    }
    passages
}

impl Passage {
    fn of(sentence: &str, vocabulary: &mut NoteVocabulary) -> Passage {
        let words: Vec<ContentWord> = content_words(sentence, &mut vocabulary.tokeniser).collect();
        let mut terms = Vec::new();
        for word in words {
            if let [term] = word.terms.as_slice() {
                terms.push(PromptTerm::of_word(word.text, term, vocabulary));
            } else {
                terms.extend(word.into_parts().map(PromptTerm::of_part));
            }
        }
        terms.retain(|it| !vocabulary.is_steering(&it.term));
        Passage { terms }
    }

    pub fn terms(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().map(|it| it.term.as_str())
    }

    /// Fills in `scores`, which go by the number of the note and must be blank.
    pub fn score(&self, vocabulary: &NoteVocabulary, scores: &mut [WordScore]) {
        let weight = self.visit_clues(vocabulary, |clue| {
            let sum = &mut scores[clue.note];
            sum.score += clue.worth;
            sum.covered += clue.covers;
            sum.has_telling_word |= clue.is_telling;
            sum.words += usize::from(clue.kind == ClueKind::Word);
        });
        for sum in scores.iter_mut().filter(|sum| sum.score > 0.0) {
            // Words that other notes have show at least that the passage is about this project.
            let coverage = sum.covered + KNOWN_ELSEWHERE_SHARE * (weight.known - sum.covered);
            sum.score *= (coverage / f32::max(weight.total, f32::EPSILON)).sqrt();
        }
    }

    /// The same for one note, clue by clue.
    pub fn clues(&self, vocabulary: &NoteVocabulary, note: usize) -> Vec<Clue> {
        let mut clues = Vec::new();
        self.visit_clues(vocabulary, |clue| {
            if clue.note == note {
                clues.push(Clue {
                    text: clue.text.clone(),
                    kind: clue.kind,
                    worth: clue.worth,
                });
            }
        });
        clues
    }

    /// A word or a phrase that the passage repeats counts once.
    fn visit_clues(
        &self,
        vocabulary: &NoteVocabulary,
        mut visit: impl FnMut(FoundClue),
    ) -> PassageWeight {
        let mut weight = PassageWeight::default();
        let mut seen_words = HashSet::new();
        for word in &self.terms {
            if seen_words.insert(&word.term) {
                visit_word(word, vocabulary, &mut weight, &mut visit);
            }
        }
        let mut seen_phrases = HashSet::new();
        for pair in self.terms.windows(2) {
            if seen_phrases.insert((&pair[0].term, &pair[1].term)) {
                visit_phrase(&pair[0], &pair[1], vocabulary, &mut visit);
            }
        }
        weight
    }
}

fn visit_word(
    word: &PromptTerm,
    vocabulary: &NoteVocabulary,
    passage: &mut PassageWeight,
    visit: &mut impl FnMut(FoundClue),
) {
    let holders = vocabulary.holders(&word.term);
    let weight = word.share * vocabulary.weight(&word.term, holders.len());
    passage.total += weight;
    if holders.is_empty() {
        return;
    }
    passage.known += weight;
    let is_telling = word.share == 1.0 && vocabulary.is_telling(&word.term);
    // Many notes may mention a subject while only one is named for it.
    let named_for_it = holders
        .iter()
        .filter(|holder| holder.channel == Channel::Name)
        .count();
    let weight_as_name = (weight + word.share * vocabulary.rarity(named_for_it)) / 2.0;
    for holder in holders.iter() {
        let worth = match holder.channel {
            Channel::Name => WORD_IN_NAME * weight_as_name,
            Channel::Anchor => WORD_IN_ANCHOR * weight,
            Channel::Text => WORD_IN_TEXT * weight,
        };
        visit(FoundClue {
            note: holder.note,
            text: &word.word,
            kind: ClueKind::Word,
            worth: worth * (1.0 + PER_LOG_REPEATS * (holder.times as f32).ln()),
            covers: weight,
            is_telling: is_telling && holder.channel > Channel::Text,
        });
    }
}

fn visit_phrase(
    first: &PromptTerm,
    second: &PromptTerm,
    vocabulary: &NoteVocabulary,
    visit: &mut impl FnMut(FoundClue),
) {
    let notes = vocabulary.notes_with(Key::Pair, &format!("{} {}", first.term, second.term));
    let worth = PHRASE * first.share * second.share * vocabulary.rarity(notes.len());
    let text = format!("{} {}", first.word, second.word).into();
    for note in notes {
        visit(FoundClue {
            note,
            text: &text,
            kind: ClueKind::Phrase,
            worth,
            covers: 0.0,
            is_telling: false,
        });
    }
}

impl PromptTerm {
    /// A word that no note has may be a slip for one that a note has.
    fn of_word(word: &str, term: &str, vocabulary: &mut NoteVocabulary) -> PromptTerm {
        if vocabulary.holders(term).is_empty()
            && let Some(corrected) = vocabulary.correction(word)
        {
            return PromptTerm {
                word: word.into(),
                term: corrected,
                share: CORRECTED_SHARE,
            };
        }
        PromptTerm {
            word: word.into(),
            term: term.to_owned(),
            share: 1.0,
        }
    }

    fn of_part(term: String) -> PromptTerm {
        let share = if term.is_ascii() {
            ASCII_PART_SHARE
        } else {
            OTHER_PART_SHARE
        };
        PromptTerm {
            word: term.as_str().into(),
            term,
            share,
        }
    }
}
