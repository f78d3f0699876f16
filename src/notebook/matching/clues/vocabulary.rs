//! The words of a notebook, arranged for matching a prompt against them.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use crate::notebook::catalog::{Key, MIN_CORRECTED_BYTES, NoteIndex, NotePosting};
use crate::notebook::matching::background::Background;
use crate::notebook::matching::rarity::rarity;
use crate::text::Tokeniser;

/// In a smaller notebook, a word is judged as if there were this many notes.
const MIN_NOTES: usize = 30;
const MAX_TELLING_HOLDERS: usize = 2;
const TELLING_RARITY: f32 = 0.55;
/// Bounds the work that a pasted log can cause.
const MAX_CORRECTIONS: usize = 100;

/// The words with which people steer an agent in any project. They say nothing about which code is
/// meant.
const STEERING_WORDS: &str = "add also always another anything back better branch bug change \
    check code come commit could create delete do done drop else everything explain fail file find \
    fine first fix get give go good got happen help instead issue keep know last later let like \
    line look make many mean merge move need never new next nothing ok okay old one open please pr \
    problem push put py read really rebase remove rename repo review right run say see seem set \
    show something still support sure take tell test thank thing think time try two update use \
    want way well work write wrong yes";

pub struct NoteVocabulary<'a> {
    index: &'a NoteIndex,
    pub background: &'a Background,
    active_notes: usize,
    /// A long prompt asks for the same terms again and again.
    terms: RefCell<HashMap<String, Rc<[NotePosting]>>>,
    corrections: HashMap<String, Option<String>>,
    steering: Vec<String>,
    pub tokeniser: Tokeniser,
}

impl<'a> NoteVocabulary<'a> {
    pub fn of(index: &'a NoteIndex, background: &'a Background) -> NoteVocabulary<'a> {
        let mut tokeniser = Tokeniser::default();
        let steering = STEERING_WORDS
            .split_whitespace()
            .map(|word| tokeniser.whole_term(word))
            .collect();
        NoteVocabulary {
            index,
            background,
            active_notes: index.count_active(),
            terms: RefCell::default(),
            corrections: HashMap::default(),
            steering,
            tokeniser,
        }
    }

    pub fn holders(&self, term: &str) -> Rc<[NotePosting]> {
        let mut terms = self.terms.borrow_mut();
        let holders = terms
            .entry(term.to_owned())
            .or_insert_with(|| self.index.holders(Key::Term, term).into());
        holders.clone()
    }

    /// The active notes that have a key, in order.
    pub fn notes_with(&self, kind: Key, text: &str) -> Vec<usize> {
        let holders = self.index.holders(kind, text).into_iter();
        holders
            .map(|holder| holder.note)
            .filter(|&note| self.index.is_active(note))
            .collect()
    }

    pub fn rarity(&self, holders: usize) -> f32 {
        rarity(holders as f32, self.active_notes.max(MIN_NOTES) as f32)
    }

    /// By how rare the term is among notes, and in the repository.
    pub fn weight(&self, term: &str, holders: usize) -> f32 {
        let among_notes = self.rarity(holders);
        let elsewhere = self.background.rarity(term);
        f32::midpoint(among_notes, elsewhere.unwrap_or(among_notes))
    }

    /// Whether the code has it, and seldom, so that it is this project's word for one thing.
    pub fn is_telling(&self, term: &str) -> bool {
        self.holders(term).len() <= MAX_TELLING_HOLDERS
            && self.background.is_in_code(term) == Some(true)
            && self.background.rarity(term) >= Some(TELLING_RARITY)
    }

    pub fn is_steering(&self, term: &str) -> bool {
        self.steering.iter().any(|known| known == term)
    }

    /// The term of the one known word that `word` is a slip of the finger away from.
    pub fn correction(&mut self, word: &str) -> Option<String> {
        if let Some(known) = self.corrections.get(word) {
            return known.clone();
        }
        if self.corrections.len() == MAX_CORRECTIONS {
            return None;
        }
        let corrected = self.look_for_correction(word);
        self.corrections.insert(word.to_owned(), corrected.clone());
        corrected
    }

    fn look_for_correction(&mut self, word: &str) -> Option<String> {
        let word = word.to_lowercase();
        if word.len() < MIN_CORRECTED_BYTES {
            return None;
        }
        // A different first letter mostly makes another real word.
        let first_letter = &word[..word.ceil_char_boundary(1)];
        let near = self.index.keys(Key::Spelling, first_letter, |known| {
            known.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(known, &word) == 1
        });
        let mut terms = near.iter().map(|known| self.tokeniser.whole_term(known));
        let first = terms.next()?;
        terms.all(|other| other == first).then_some(first)
    }
}
