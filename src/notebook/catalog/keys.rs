//! Under which keys a note is listed.

use compact_str::CompactString;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::Card;
use crate::lang;
use crate::notebook::matching::analysis::{Channel, bare_symbol, content_words};
use crate::notebook::matching::symptoms::Symptom;
use crate::notebook::{Note, address};
use crate::repo::RepoPath;
use crate::store::postings;
use crate::store::table::Table;
use crate::text::{self, Tokeniser};

/// The spelling of no shorter word is listed.
pub const MIN_CORRECTED_BYTES: usize = 5;
/// A posting's number has its channel in these low bits, and its count above them.
const CHANNEL_BITS: u32 = 2;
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
    /// The path of a file whose definitions are used by a symbol that a claim rests on.
    Used,
    /// A term that an absence searches for, in lower case.
    Sought,
    /// The fixed part of a pattern in its `appliesTo`.
    Address,
    /// The term without which an output holds none of one of its symptoms.
    Symptom,
}

/// That one note has a key.
#[derive(Clone, Copy)]
pub struct NotePosting {
    pub note: usize,
    /// The strongest in which the note has the key.
    pub channel: Channel,
    pub times: u32,
}

/// Notes must be added in order.
#[derive(Default)]
pub struct NotePostings {
    lists: ListsByKey,
    lengths: HashMap<usize, u32>,
    tokeniser: Tokeniser,
}

#[derive(Default)]
struct ListsByKey {
    map: HashMap<CompactString, SmallVec<[NotePosting; 1]>>,
}

impl Key {
    pub(super) fn with(self, text: &str) -> CompactString {
        let mut key = CompactString::default();
        key.push(char::from(b'0' + self as u8));
        key + text
    }

    /// The reverse of [`Key::with`].
    pub(super) fn text_of(key: &[u8]) -> Option<&str> {
        str::from_utf8(&key[1..]).ok()
    }
}

/// A file's name without its last ending.
pub fn file_stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl NotePosting {
    fn absorb(&mut self, other: NotePosting) {
        self.channel = self.channel.max(other.channel);
        self.times += other.times;
    }
}

impl ListsByKey {
    fn add(&mut self, kind: Key, text: &str, posting: NotePosting) {
        let list = self.map.entry(kind.with(text)).or_default();
        match list.last_mut() {
            Some(last) if last.note == posting.note => last.absorb(posting),
            _ => list.push(posting),
        }
    }

    /// For the keys whose channel and count are never read.
    fn add_plain(&mut self, kind: Key, text: &str, note: usize) {
        let posting = NotePosting {
            note,
            channel: Channel::Text,
            times: 1,
        };
        self.add(kind, text, posting);
    }
}

impl NotePostings {
    pub fn add_note(&mut self, number: usize, note: &Note, card: &Card) {
        self.add_search_keys(number, note);
        if note.is_active() {
            self.add_prompt_keys(number, note, card);
            self.add_place_keys(number, card);
            self.add_premise_keys(number, note);
        }
    }

    fn add_search_keys(&mut self, number: usize, note: &Note) {
        for (channel, text) in note.searchable() {
            self.add_weighted(number, channel, text);
        }
        // A file defines many names, so only an identifier counts, and only in full.
        for name in note.declared_names() {
            if text::is_code_shaped(name) {
                let term = self.tokeniser.whole_term(name);
                self.lists.add_plain(Key::Declared, &term, number);
            }
        }
    }

    fn add_prompt_keys(&mut self, number: usize, note: &Note, card: &Card) {
        for (channel, text) in note.searchable() {
            self.add_words(number, channel, text);
        }
        if let Some(file) = note.file() {
            self.add_words(number, Channel::Name, lang::module_name(&file));
        }
        for symbol in note.symbols() {
            self.lists
                .add_plain(Key::Symbol, &bare_symbol(symbol), number);
        }
        for path in &card.paths {
            self.add_stem(number, path);
        }
        self.add_stem(number, card.id);
    }

    fn add_place_keys(&mut self, number: usize, card: &Card) {
        for path in card.paths.iter().filter_map(|path| RepoPath::new(path)) {
            self.lists.add_plain(Key::Place, path.as_str(), number);
        }
        for symbol in card.locators.iter().flat_map(|locator| &locator.symbols) {
            let first_word = text::words(symbol).next().unwrap_or_default();
            self.lists.add_plain(Key::ClaimLocator, first_word, number);
        }
    }

    fn add_premise_keys(&mut self, number: usize, note: &Note) {
        for claim in note.claims().iter().filter(|it| !it.symbols.is_empty()) {
            let evidence = claim.stamp().and_then(|stamp| stamp.evidence.as_ref());
            for path in evidence.iter().flat_map(|it| it.files.keys()) {
                self.lists.add_plain(Key::Used, path, number);
            }
        }
        for pattern in note.applies_to.iter().filter(|it| !it.starts_with('!')) {
            self.lists
                .add_plain(Key::Address, address::fixed_part(pattern), number);
        }
        for text in &note.incident_aliases {
            if let Some(symptom) = Symptom::of(text, &mut self.tokeniser) {
                self.lists.add_plain(Key::Symptom, symptom.key(), number);
            }
        }
        for term in note.scope_terms() {
            self.lists
                .add_plain(Key::Sought, &term.trim().to_lowercase(), number);
        }
    }

    pub fn add_new_path(&mut self, note: usize, path: &str) {
        self.add_weighted(note, Channel::Anchor, path);
        self.add_words(note, Channel::Anchor, path);
        self.add_stem(note, path);
    }

    fn add_weighted(&mut self, note: usize, channel: Channel, text: &str) {
        let posting = NotePosting {
            note,
            channel,
            times: channel.weight(),
        };
        let length = self.lengths.entry(note).or_default();
        self.tokeniser.for_each_term(text, |term| {
            self.lists.add(Key::Weighted, term, posting);
            *length += 1;
        });
    }

    fn add_words(&mut self, note: usize, channel: Channel, text: &str) {
        let posting = NotePosting {
            note,
            channel,
            times: 1,
        };
        let mut previous: Option<String> = None;
        for word in content_words(text, &mut self.tokeniser) {
            let is_plain = word.terms.len() == 1;
            if channel > Channel::Text && is_plain && word.text.len() >= MIN_CORRECTED_BYTES {
                self.lists
                    .add_plain(Key::Spelling, &word.text.to_lowercase(), note);
            }
            for term in &word.terms {
                self.lists.add(Key::Term, term, posting);
            }
            for part in word.into_parts() {
                if let Some(before) = &previous {
                    self.lists
                        .add_plain(Key::Pair, &[before, " ", &part].concat(), note);
                }
                previous = Some(part);
            }
        }
    }

    fn add_stem(&mut self, note: usize, path: &str) {
        let stem = if path.is_ascii() { file_stem(path) } else { "" };
        self.lists.add_plain(Key::Stem, stem, note);
    }

    pub fn length(&self, note: usize) -> u32 {
        self.lengths.get(&note).copied().unwrap_or_default()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.lists.map.keys().map(CompactString::as_str)
    }

    pub fn merge_into(&self, key: &str, list: &mut Vec<NotePosting>) {
        let Some(additions) = self.lists.map.get(key) else {
            return;
        };
        for &added in additions {
            match list.binary_search_by_key(&added.note, |posting| posting.note) {
                Ok(at) => list[at].absorb(added),
                Err(at) => list.insert(at, added),
            }
        }
    }

    /// Adds the postings that `table` has of the notes that have a new number.
    pub fn take_over(&mut self, table: &Table, renumbered: &[Option<usize>]) {
        table.for_each_starting_with(b"", |key, encoded| {
            let mut kept = decode(encoded).into_iter().filter_map(|posting| {
                let note = renumbered[posting.note]?;
                Some(NotePosting { note, ..posting })
            });
            if let Some(first) = kept.next() {
                let key = CompactString::from_utf8_lossy(key);
                let list = self.lists.map.entry(key).or_default();
                list.push(first);
                list.extend(kept);
                list.sort_by_key(|posting| posting.note);
            }
        });
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        let mut encoded = Vec::with_capacity(self.lists.map.len());
        for (key, list) in &self.lists.map {
            encoded.push((key.clone(), encode(list)));
        }
        encoded.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        let entries = encoded
            .iter()
            .map(|(key, bytes)| (key.as_bytes(), bytes.as_slice()));
        Table::write(entries, out);
    }
}

fn encode(list: &[NotePosting]) -> SmallVec<[u8; 16]> {
    let mut bytes = SmallVec::new();
    let mut last_note = 0;
    for posting in list {
        let value = (posting.times << CHANNEL_BITS) | posting.channel as u32;
        postings::append(posting.note as u32, value, &mut last_note, &mut bytes);
    }
    bytes
}

pub fn decode(bytes: &[u8]) -> Vec<NotePosting> {
    let mut list = Vec::with_capacity(bytes.len() / 2);
    for (note, value) in postings::read(bytes) {
        let channel = value % (1 << CHANNEL_BITS);
        list.push(NotePosting {
            note: note as usize,
            channel: CHANNELS[channel as usize],
            times: value >> CHANNEL_BITS,
        });
    }
    list
}
