//! The words of a notebook, arranged for matching a prompt against them.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use crate::notebook::Catalog;
use crate::notebook::catalog::{Holder, Key, MIN_CORRECTED_BYTES};
use crate::text::Tokeniser;

/// In a smaller notebook, a word is judged as if there were this many notes.
const MIN_NOTES: usize = 30;

/// The words with which people steer an agent in any project. They say nothing about which code is
/// meant.
const STEERING_WORDS: &str = "add also always another anything back better branch bug change check code come commit could \
    create delete do done drop else everything explain fail file find fine first fix get give go good got happen help \
    instead issue keep know last later let like line look make many mean merge move need never new next nothing ok okay \
    old one open please pr problem push put py read really rebase remove rename repo review right run say see seem set \
    show something still support sure take tell test thank thing think time try two update use want way well work write \
    wrong yes";

pub struct Vocabulary<'a> {
    catalog: &'a Catalog,
    active_notes: usize,
    /// A long prompt asks for the same terms again and again.
    terms: RefCell<HashMap<String, Rc<[Holder]>>>,
    steering: Vec<String>,
    pub tokeniser: Tokeniser,
}

impl Vocabulary<'_> {
    pub fn of(catalog: &Catalog) -> Vocabulary<'_> {
        let mut tokeniser = Tokeniser::default();
        let steering = STEERING_WORDS
            .split_whitespace()
            .map(|word| tokeniser.whole_term(word))
            .collect();
        Vocabulary {
            catalog,
            active_notes: catalog.count_active(),
            terms: RefCell::default(),
            steering,
            tokeniser,
        }
    }

    pub fn holders(&self, term: &str) -> Rc<[Holder]> {
        let look_up = || self.catalog.holders(Key::Term, term).into();
        self.terms
            .borrow_mut()
            .entry(term.to_owned())
            .or_insert_with(look_up)
            .clone()
    }

    /// The active notes that have a key, in order.
    pub fn notes_with(&self, kind: Key, text: &str) -> Vec<usize> {
        let notes = self
            .catalog
            .holders(kind, text)
            .into_iter()
            .map(|holder| holder.note);
        notes.filter(|&note| self.catalog.is_active(note)).collect()
    }

    /// 1 for what one note has, falling to 0 for what all have.
    pub fn rarity(&self, holders: usize) -> f32 {
        1.0 - (holders.max(1) as f32).ln() / (self.active_notes.max(MIN_NOTES) as f32).ln()
    }

    pub fn is_steering(&self, term: &str) -> bool {
        self.steering.iter().any(|known| known == term)
    }

    /// The term of the one known word that `word` is a slip of the finger away from.
    pub fn corrected(&mut self, word: &str) -> Option<String> {
        let word = Some(word.to_lowercase()).filter(|word| word.len() >= MIN_CORRECTED_BYTES)?;
        // A different first letter mostly makes another real word.
        let first_letter = &word[..word.ceil_char_boundary(1)];
        let is_near = |known: &str| {
            known.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(known, &word) == 1
        };
        let near = self.catalog.texts(Key::Spelling, first_letter, is_near);
        let mut terms = near.iter().map(|known| self.tokeniser.whole_term(known));
        terms
            .next()
            .filter(|first| terms.all(|other| other == *first))
    }
}
