//! Under which keys a note is listed.

use compact_str::CompactString;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::Card;
use crate::lang::{self, Symbol};
use crate::notebook::Note;
use crate::notebook::search::Channel;
use crate::repo::RepoPath;
use crate::store::table::{Table, put_number, take_number};
use crate::text::{self, Tokeniser};

/// The spelling of no shorter word is listed.
pub const MIN_CORRECTED_BYTES: usize = 5;
const CHANNELS: [Channel; 3] = [Channel::Text, Channel::Anchor, Channel::Name];

/// Only the first two list withdrawn notes.
#[derive(Clone, Copy)]
pub enum Key {
    /// Any term, counted by the weight of its channel.
    Weighted,
    /// The whole term of a name that the note's file defines.
    Declared,
    /// The term of a word that is no stop word.
    Term,
    /// Two of those that stand next to each other, with a blank between.
    Pair,
    /// A word of a name or an anchor, in lower case, for correcting typing mistakes.
    Spelling,
    /// A symbol that the note names, without its owners.
    Symbol,
    /// The [`file_stem`] of its id or of one of its paths; also the empty text, for a path that is
    /// not ASCII.
    Stem,
    /// The path of a file that a claim is about.
    Place,
    /// The first word of the qualified name of a symbol that a claim rests on.
    ClaimLocator,
}

#[derive(Clone, Copy)]
pub struct Holder {
    pub note: usize,
    /// The strongest in which the note has the key.
    pub channel: Channel,
    pub times: u32,
}

/// Notes must be added in order.
#[derive(Default)]
pub struct Postings {
    lists: Lists,
    lengths: HashMap<usize, u32>,
    tokeniser: Tokeniser,
}

#[derive(Default)]
struct Lists(HashMap<CompactString, SmallVec<[Holder; 1]>>);

impl Key {
    pub(super) fn with(self, text: &str) -> CompactString {
        let mut key = CompactString::default();
        key.push(char::from(b'0' + self as u8));
        key + text
    }
}

/// A file's name without its last ending.
pub fn file_stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl Holder {
    fn absorb(&mut self, other: Holder) {
        (self.channel, self.times) = (self.channel.max(other.channel), self.times + other.times);
    }
}

impl Lists {
    fn add(&mut self, kind: Key, text: &str, holder: Holder) {
        let holders = self.0.entry(kind.with(text)).or_default();
        match holders.last_mut().filter(|last| last.note == holder.note) {
            Some(last) => last.absorb(holder),
            None => holders.push(holder),
        }
    }

    fn list(&mut self, kind: Key, text: &str, note: usize) {
        self.add(
            kind,
            text,
            Holder {
                note,
                channel: Channel::Text,
                times: 1,
            },
        );
    }
}

impl Postings {
    pub fn add_note(&mut self, number: usize, note: &Note, card: &Card) {
        note.searchable()
            .for_each(|(channel, text)| self.add_weighted(number, channel, text));
        // A file defines many names, so only an identifier counts, and only in full.
        for name in note
            .declared_names()
            .filter(|name| text::is_code_shaped(name))
        {
            self.lists
                .list(Key::Declared, &self.tokeniser.whole_term(name), number);
        }
        if !note.is_active() {
            return;
        }
        note.searchable()
            .for_each(|(channel, text)| self.add_words(number, channel, text));
        note.file()
            .iter()
            .for_each(|file| self.add_words(number, Channel::Name, lang::module_name(file)));
        note.symbols().for_each(|it| {
            self.lists
                .list(Key::Symbol, Symbol::last_name(&Symbol::dotted(it)), number)
        });
        card.paths
            .iter()
            .chain([&card.id])
            .for_each(|path| self.add_stem(number, path));
        let places = card.paths.iter().filter_map(|path| RepoPath::new(path));
        places.for_each(|path| self.lists.list(Key::Place, path.as_str(), number));
        for symbol in card.footings.iter().flat_map(|footing| &footing.symbols) {
            self.lists.list(
                Key::ClaimLocator,
                text::words(symbol).next().unwrap_or_default(),
                number,
            );
        }
    }

    pub fn add_new_path(&mut self, note: usize, path: &str) {
        self.add_weighted(note, Channel::Anchor, path);
        self.add_words(note, Channel::Anchor, path);
        self.add_stem(note, path);
    }

    fn add_weighted(&mut self, note: usize, channel: Channel, text: &str) {
        let length = self.lengths.entry(note).or_default();
        self.tokeniser.for_each_term(text, |term| {
            self.lists.add(
                Key::Weighted,
                term,
                Holder {
                    note,
                    channel,
                    times: channel.weight(),
                },
            );
            *length += 1;
        });
    }

    fn add_words(&mut self, note: usize, channel: Channel, text: &str) {
        let mut previous: Option<String> = None;
        for word in text::words(text).filter(|word| !text::is_stop_word(word)) {
            let terms = self.tokeniser.terms_of_word(word);
            let is_compound = terms.len() > 1 && !word.starts_with(text::is_unspaced);
            if channel > Channel::Text && terms.len() == 1 && word.len() >= MIN_CORRECTED_BYTES {
                self.lists.list(Key::Spelling, &word.to_lowercase(), note);
            }
            for (place, term) in terms.into_iter().enumerate() {
                self.lists.add(
                    Key::Term,
                    &term,
                    Holder {
                        note,
                        channel,
                        times: 1,
                    },
                );
                if !(is_compound && place == 0) {
                    previous.iter().for_each(|before| {
                        self.lists
                            .list(Key::Pair, &[before, " ", &term].concat(), note)
                    });
                    previous = Some(term);
                }
            }
        }
    }

    fn add_stem(&mut self, note: usize, path: &str) {
        self.lists.list(
            Key::Stem,
            if path.is_ascii() { file_stem(path) } else { "" },
            note,
        );
    }

    pub fn length(&self, note: usize) -> u32 {
        self.lengths.get(&note).copied().unwrap_or_default()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.lists.0.keys().map(CompactString::as_str)
    }

    pub fn merge_into(&self, key: &str, holders: &mut Vec<Holder>) {
        for &added in self.lists.0.get(key).into_iter().flatten() {
            match holders.binary_search_by_key(&added.note, |holder| holder.note) {
                Ok(at) => holders[at].absorb(added),
                Err(at) => holders.insert(at, added),
            }
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        let mut lists: Vec<_> = self
            .lists
            .0
            .iter()
            .map(|(key, holders)| (key.clone(), encode(holders)))
            .collect();
        lists.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Table::write(
            lists
                .iter()
                .map(|(key, bytes)| (key.as_bytes(), &bytes[..])),
            out,
        );
    }
}

fn encode(holders: &[Holder]) -> SmallVec<[u8; 16]> {
    let (mut bytes, mut last) = (SmallVec::new(), 0);
    for holder in holders {
        put_number(
            (holder.note - std::mem::replace(&mut last, holder.note)) as u32,
            &mut bytes,
        );
        put_number(holder.times << 2 | holder.channel as u32, &mut bytes);
    }
    bytes
}

pub fn decode(mut bytes: &[u8]) -> Vec<Holder> {
    let (mut holders, mut note) = (Vec::with_capacity(bytes.len() / 2), 0);
    while let Some((step, both)) = take_number(&mut bytes).zip(take_number(&mut bytes)) {
        note += step as usize;
        holders.push(Holder {
            note,
            channel: CHANNELS[both as usize & 3],
            times: both >> 2,
        });
    }
    holders
}
