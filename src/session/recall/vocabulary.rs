//! The words of a notebook, arranged for matching a prompt against them.

use std::collections::HashMap;

use crate::lang::{self, Symbol};
use crate::notebook::search::Channel;
use crate::notebook::{Note, Renames};
use crate::text::{self, Tokeniser};

/// In a smaller notebook, a word is judged as if there were this many notes.
const MIN_NOTES: usize = 30;
const MIN_CORRECTED_CHARS: usize = 5;

/// The words with which people steer an agent in any project. They say nothing about which code is meant.
const STEERING_WORDS: &str = "add also always another anything back better branch bug change check code come commit could \
    create delete do done drop else everything explain fail file find fine first fix get give go good got happen help \
    instead issue keep know last later let like line look make many mean merge move need never new next nothing ok okay \
    old one open please pr problem push put py read really rebase remove rename repo review right run say see seem set \
    show something still support sure take tell test thank thing think time try two update use want way well work write \
    wrong yes";

type Map<K, V> = HashMap<K, V, foldhash::fast::RandomState>;

#[derive(Default)]
pub struct Vocabulary {
    notes: usize,
    /// For each term, the notes that hold it, in order.
    terms: Map<String, Vec<Holder>>,
    /// The same for the names that a note's file defines.
    declared: Map<String, Vec<usize>>,
    /// The symbols that each note names, without their owners.
    symbols: Vec<Vec<String>>,
    /// The notes in which two terms stand next to each other.
    pairs: Map<(String, String), Vec<usize>>,
    /// The words of names and anchors, in lower case, for correcting typing mistakes.
    spellings: Map<String, String>,
    steering: Vec<String>,
    pub tokeniser: Tokeniser,
}

pub struct Holder {
    pub note: usize,
    /// The strongest in which the note has the term.
    pub channel: Channel,
    pub times: u32,
}

impl Vocabulary {
    pub fn of(notes: &[&Note], renames: &Renames) -> Vocabulary {
        let mut all = Vocabulary { notes: notes.len(), ..Vocabulary::default() };
        all.steering = STEERING_WORDS.split_whitespace().map(|word| all.tokeniser.whole_term(word)).collect();
        for (number, note) in notes.iter().enumerate() {
            note.searchable(renames).for_each(|(channel, text)| all.add(number, channel, text));
            note.file().iter().for_each(|file| all.add(number, Channel::Name, lang::module_name(file)));
            all.symbols
                .push(note.symbols().map(|symbol| Symbol::last_name(&Symbol::dotted(symbol)).to_owned()).collect());
            for name in note.declared_names().filter(|name| text::is_code_shaped(name)) {
                all.declared.entry(all.tokeniser.whole_term(name)).or_default().push(number);
            }
        }
        all.declared.values_mut().for_each(Vec::dedup);
        all
    }

    fn add(&mut self, note: usize, channel: Channel, text: &str) {
        let mut previous: Option<String> = None;
        for word in text::words(text).filter(|word| !text::is_stop_word(word)) {
            let terms = self.tokeniser.terms_of_word(word);
            let is_compound = terms.len() > 1 && !word.starts_with(text::is_unspaced);
            if channel > Channel::Text && terms.len() == 1 && word.len() >= MIN_CORRECTED_CHARS {
                self.spellings.insert(word.to_lowercase(), terms[0].clone());
            }
            for (place, term) in terms.into_iter().enumerate() {
                let holders = self.terms.entry(term.clone()).or_default();
                match holders.last_mut().filter(|last| last.note == note) {
                    Some(holder) => (holder.channel, holder.times) = (channel.max(holder.channel), holder.times + 1),
                    None => holders.push(Holder { note, channel, times: 1 }),
                }
                if !(is_compound && place == 0) {
                    previous
                        .replace(term.clone())
                        .into_iter()
                        .for_each(|before| self.pairs.entry((before, term.clone())).or_default().push(note));
                }
            }
        }
    }

    pub fn holders(&self, term: &str) -> &[Holder] {
        self.terms.get(term).map_or(&[], Vec::as_slice)
    }

    pub fn holds(&self, note: usize, term: &str) -> bool {
        self.holders(term).binary_search_by_key(&note, |holder| holder.note).is_ok()
    }

    pub fn has_symbol(&self, note: usize, word: &str) -> bool {
        self.symbols[note].iter().any(|symbol| symbol == word)
    }

    pub fn declarers(&self, term: &str) -> &[usize] {
        self.declared.get(term).map_or(&[], Vec::as_slice)
    }

    pub fn holders_of_pair(&self, first: &str, second: &str) -> Vec<usize> {
        let mut notes = self.pairs.get(&(first.to_owned(), second.to_owned())).cloned().unwrap_or_default();
        notes.dedup();
        notes
    }

    /// 1 for what one note has, falling to 0 for what all have.
    pub fn rarity(&self, holders: usize) -> f32 {
        1.0 - (holders.max(1) as f32).ln() / (self.notes.max(MIN_NOTES) as f32).ln()
    }

    pub fn is_steering(&self, term: &str) -> bool {
        self.steering.iter().any(|known| known == term)
    }

    /// The term of the one known word that `word` is a slip of the finger away from.
    pub fn corrected(&self, word: &str) -> Option<&str> {
        let word = word.to_lowercase();
        // A different first letter mostly makes another real word.
        let is_near = |known: &str| {
            known.len().abs_diff(word.len()) <= 1
                && known.bytes().next() == word.bytes().next()
                && strsim::osa_distance(known, &word) == 1
        };
        let mut near = self
            .spellings
            .iter()
            .filter(|(known, _)| word.len() >= MIN_CORRECTED_CHARS && is_near(known))
            .map(|(_, term)| term.as_str());
        near.next().filter(|first| near.all(|other| other == *first))
    }
}
