//! Which notes hold a key, and a card for each. It is a plain value that knows no file, so that
//! whatever matches text against it is a pure function.

use std::cell::OnceCell;

use bytes::Bytes;

use super::Card;
use super::keys::{self, Key, NotePosting, NotePostings};
use crate::notebook::Note;
use crate::store;
use crate::store::table::{Numbers, Slices, SlicesWriter, Table};

/// Notes go by number, in the order of their ids.
#[derive(Default)]
pub struct NoteIndex {
    /// `None` if there is no note.
    table: Option<Table>,
    cards: Slices,
    /// How many terms each note has.
    lengths: Numbers,
    is_active: Numbers,
    /// What the new paths of renamed files add to the table.
    pub(super) renamed: OnceCell<NotePostings>,
}

/// Makes an index from notes, and from what an earlier index has of those that did not change.
pub struct NoteIndexWriter<'a> {
    earlier: &'a NoteIndex,
    /// The new number of each of its notes that is kept.
    renumbered: Vec<Option<usize>>,
    postings: NotePostings,
    cards: SlicesWriter,
    lengths: Vec<u32>,
    is_active: Vec<u32>,
}

/// Notes must come in the order of their ids.
impl<'a> NoteIndexWriter<'a> {
    pub fn new(earlier: &'a NoteIndex) -> NoteIndexWriter<'a> {
        NoteIndexWriter {
            earlier,
            renumbered: vec![None; earlier.len()],
            postings: NotePostings::default(),
            cards: SlicesWriter::default(),
            lengths: Vec::new(),
            is_active: Vec::new(),
        }
    }

    pub fn add(&mut self, note: &Note, source: u64) {
        let number = self.lengths.len();
        let card = Card::of(note, source);
        self.postings.add_note(number, note, &card);
        self.cards.push(&store::encode(&card));
        self.lengths.push(self.postings.length(number));
        self.is_active.push(note.is_active().into());
    }

    /// `note` is its number in the earlier index.
    pub fn keep(&mut self, note: usize) {
        self.renumbered[note] = Some(self.lengths.len());
        self.cards.push(self.earlier.cards.get(note));
        self.lengths.push(self.earlier.lengths.get(note));
        self.is_active.push(self.earlier.is_active.get(note));
    }

    pub fn write(mut self, out: &mut Vec<u8>) {
        if let Some(table) = &self.earlier.table {
            self.postings.take_over(table, &self.renumbered);
        }
        self.postings.write(out);
        self.cards.write(out);
        Numbers::write(self.lengths, out);
        Numbers::write(self.is_active, out);
    }
}

impl NoteIndex {
    /// Takes an index off the start of `bytes`.
    pub fn read(bytes: &mut Bytes) -> Option<NoteIndex> {
        Some(NoteIndex {
            table: Some(Table::read(bytes)?),
            cards: Slices::read(bytes)?,
            lengths: Numbers::read(bytes)?,
            is_active: Numbers::read(bytes)?,
            renamed: OnceCell::new(),
        })
    }

    /// Withdrawn notes included.
    pub fn len(&self) -> usize {
        self.cards.len()
    }

    pub fn is_active(&self, note: usize) -> bool {
        self.is_active.get(note) != 0
    }

    pub fn count_active(&self) -> usize {
        (0..self.len()).filter(|&note| self.is_active(note)).count()
    }

    pub fn length(&self, note: usize) -> u32 {
        let added = self.renamed.get().map_or(0, |added| added.length(note));
        self.lengths.get(note) + added
    }

    pub fn card(&self, note: usize) -> Card<'_> {
        postcard::from_bytes(self.cards.get(note)).unwrap_or_default()
    }

    pub fn number_of(&self, id: &str) -> Option<usize> {
        let stem = if id.is_ascii() {
            keys::file_stem(id)
        } else {
            ""
        };
        let mut notes = self.holders(Key::Stem, stem).into_iter().map(|it| it.note);
        notes.find(|&note| self.card(note).id == id)
    }

    /// In order.
    pub fn holders(&self, kind: Key, text: &str) -> Vec<NotePosting> {
        let key = kind.with(text);
        let mut holders = match &self.table {
            Some(table) => keys::decode(table.get(key.as_bytes())),
            None => Vec::new(),
        };
        if let Some(added) = self.renamed.get() {
            added.merge_into(&key, &mut holders);
        }
        holders
    }

    /// The texts of the keys of one kind that start with `prefix` and pass the test, each once.
    pub fn keys(&self, kind: Key, prefix: &str, test: impl Fn(&str) -> bool) -> Vec<String> {
        let prefix = kind.with(prefix);
        let mut found = Vec::new();
        self.for_each_key(&prefix, |key| {
            if let Some(text) = Key::text_of(key)
                && test(text)
            {
                found.push(text.to_owned());
            }
        });
        found.sort_unstable();
        found.dedup();
        found
    }

    fn for_each_key(&self, prefix: &str, mut visit: impl FnMut(&[u8])) {
        if let Some(table) = &self.table {
            table.for_each_starting_with(prefix.as_bytes(), |key, _| visit(key));
        }
        if let Some(added) = self.renamed.get() {
            for key in added.keys().filter(|key| key.starts_with(prefix)) {
                visit(key.as_bytes());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notebook::matching::analysis::Channel;
    use crate::notebook::matching::testing::{file_note, indexed, lesson, retracted};

    fn notes_with(index: &NoteIndex, kind: Key, text: &str) -> Vec<usize> {
        let holders = index.holders(kind, text);
        holders.iter().map(|holder| holder.note).collect()
    }

    #[test]
    fn a_posting_has_the_strongest_channel_and_every_repeat() {
        let index = indexed(vec![lesson("a", "Refunds", "A refund lags.")]);
        let posting = index.holders(Key::Term, "refund")[0];
        assert_eq!(posting.channel, Channel::Name);
        assert_eq!(posting.times, 2);
    }

    #[test]
    fn an_updated_index_has_the_bytes_of_a_new_one() {
        let kept = [
            lesson("b", "Refunds", "They lag."),
            retracted(lesson("d", "Tills", "They lag too.")),
        ];
        let gone = lesson("a", "Walrus", "Refunds go.");
        let added = lesson("c", "Refunds", "Tills ring.");
        let earlier = indexed(vec![gone, kept[0].clone(), kept[1].clone()]);
        let mut updated = NoteIndexWriter::new(&earlier);
        updated.keep(1);
        updated.add(&added, 0);
        updated.keep(2);
        let nothing = NoteIndex::default();
        let mut new = NoteIndexWriter::new(&nothing);
        for note in [&kept[0], &added, &kept[1]] {
            new.add(note, 0);
        }
        let [updated, new] = [updated, new].map(|writer| {
            let mut bytes = Vec::new();
            writer.write(&mut bytes);
            bytes
        });
        assert_eq!(updated, new);
    }

    #[test]
    fn a_withdrawn_note_is_listed_for_searches_only() {
        let index = indexed(vec![
            retracted(lesson("a", "Refunds", "They lag.")),
            lesson("b", "Refunds", "They lag."),
        ]);
        assert_eq!(notes_with(&index, Key::Weighted, "refund"), [0, 1]);
        assert_eq!(notes_with(&index, Key::Term, "refund"), [1]);
    }

    #[test]
    fn the_new_path_of_a_file_joins_the_stored_keys() {
        let index = indexed(vec![
            file_note("pay.py", &[], "Takes money."),
            lesson("lag", "Tills", "They lag."),
        ]);
        let mut added = NotePostings::default();
        added.add_new_path(0, "till/tiles.py");
        index.renamed.get_or_init(|| added);
        assert_eq!(notes_with(&index, Key::Term, "till"), [0, 1]);
        assert_eq!(index.keys(Key::Term, "til", |_| true), ["tile", "till"]);
    }
}
