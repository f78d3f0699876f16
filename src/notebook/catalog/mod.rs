//! Says which notes hold a word or concern a file, without reading the notebook. It is kept in the
//! cache and made anew whenever any log has changed. What is shown of a note always comes from its
//! log.

mod anchors;
mod card;
mod keys;
mod logs;
mod places;

use std::cell::OnceCell;

use anyhow::Result;
use bytes::Bytes;

use super::{Checker, Note, Notebook, Notes, Renames};
use crate::repo::{ConfinedPath, Repo};
use crate::store::table::{Numbers, Slices, SlicesWriter, Table};
use crate::store::{self, cache_file};
use anchors::Anchors;
pub use card::Card;
use keys::Postings;
pub use keys::{Holder, Key, MIN_CORRECTED_BYTES, file_stem};

const FILE: &str = "notes.catalog";

/// Notes go by number, in the order of their ids.
pub struct Catalog {
    notebook: Notebook,
    repo: Repo,
    cache: ConfinedPath,
    /// Of all the logs.
    digest: u64,
    stored: Stored,
    anchors: OnceCell<Anchors>,
    /// The new paths of renamed files, with what they add to the table.
    renamed: OnceCell<(Renames, Postings)>,
}

#[derive(Default)]
struct Stored {
    /// `None` if there is no note.
    table: Option<Table>,
    cards: Slices,
    /// How many terms each note has.
    lengths: Numbers,
    is_active: Numbers,
    /// Each folder that a claim is about, with the names of those files.
    folders: Slices,
}

impl Stored {
    fn write(notes: &Notes) -> Vec<u8> {
        let (mut postings, mut cards, mut bytes) =
            (Postings::default(), SlicesWriter::default(), Vec::new());
        for (number, note) in notes.all.iter().enumerate() {
            let card = Card::of(note);
            postings.add_note(number, note, &card);
            cards.push(&store::encode(&card));
        }
        postings.write(&mut bytes);
        cards.write(&mut bytes);
        Numbers::write(
            (0..notes.all.len()).map(|note| postings.length(note)),
            &mut bytes,
        );
        Numbers::write(
            notes.all.iter().map(|note| note.is_active().into()),
            &mut bytes,
        );
        anchors::folders(notes).write(&mut bytes);
        bytes
    }

    fn read(mut bytes: Bytes) -> Option<Stored> {
        let rest = &mut bytes;
        Some(Stored {
            table: Some(Table::read(rest)?),
            cards: Slices::read(rest)?,
            lengths: Numbers::read(rest)?,
            is_active: Numbers::read(rest)?,
            folders: Slices::read(rest)?,
        })
    }
}

impl Notebook {
    /// Changes whenever any log does.
    pub fn digest(&self, cache: &ConfinedPath) -> Result<u64> {
        Ok(logs::digest(self, cache)?.unwrap_or_default())
    }
}

impl Catalog {
    pub fn open(notebook: &Notebook, repo: &Repo, cache: &ConfinedPath) -> Result<Catalog> {
        let (digest, file) = (logs::digest(notebook, cache)?, cache.join(FILE));
        let bytes = match digest.map(|digest| (digest, cache_file::read(&file, digest))) {
            None => Bytes::new(),
            Some((_, Some(bytes))) => bytes,
            Some((digest, None)) => {
                let bytes = Stored::write(&notebook.load()?);
                cache_file::write(&file, digest, &bytes);
                bytes.into()
            }
        };
        Ok(Catalog {
            notebook: notebook.clone(),
            repo: repo.clone(),
            cache: cache.to_owned(),
            digest: digest.unwrap_or_default(),
            stored: Stored::read(bytes).unwrap_or_default(),
            anchors: OnceCell::new(),
            renamed: OnceCell::new(),
        })
    }

    /// From now on, notes are also found by the new names of their files.
    pub fn follow_renames(&self, checker: &Checker) -> &Renames {
        let follow = || {
            let (renames, mut postings) = (self.look_for_renames(checker), Postings::default());
            for note in self.written_on(renames.keys().map(String::as_str)) {
                let new_paths = self
                    .card(note)
                    .paths
                    .into_iter()
                    .filter_map(|path| renames.get(path));
                new_paths.for_each(|path| postings.add_new_path(note, path.as_str()));
            }
            (renames, postings)
        };
        &self.renamed.get_or_init(follow).0
    }

    /// Withdrawn notes included.
    pub fn len(&self) -> usize {
        self.stored.cards.len()
    }

    pub fn is_active(&self, note: usize) -> bool {
        self.stored.is_active.get(note) != 0
    }

    pub fn count_active(&self) -> usize {
        (0..self.len()).filter(|&note| self.is_active(note)).count()
    }

    pub fn length(&self, note: usize) -> u32 {
        self.stored.lengths.get(note)
            + self
                .renamed
                .get()
                .map_or(0, |(_, added)| added.length(note))
    }

    pub fn card(&self, note: usize) -> Card<'_> {
        postcard::from_bytes(self.stored.cards.get(note)).unwrap_or_default()
    }

    /// `None` if its log has gone meanwhile.
    pub fn load(&self, note: usize) -> Option<Note> {
        self.notebook.load_one(self.card(note).id).0
    }

    /// In order.
    pub fn holders(&self, kind: Key, text: &str) -> Vec<Holder> {
        let key = kind.with(text);
        let mut holders = self
            .stored
            .table
            .as_ref()
            .map(|it| keys::decode(it.get(key.as_bytes())))
            .unwrap_or_default();
        if let Some((_, added)) = self.renamed.get() {
            added.merge_into(&key, &mut holders);
        }
        holders
    }

    /// Those that start with `prefix` and pass the test, each once.
    pub fn texts(&self, kind: Key, prefix: &str, test: impl Fn(&str) -> bool) -> Vec<String> {
        let (prefix, mut found) = (kind.with(prefix), Vec::new());
        let mut visit = |key: &[u8]| {
            found.extend(
                str::from_utf8(&key[1..])
                    .ok()
                    .filter(|it| test(it))
                    .map(str::to_owned),
            )
        };
        self.stored
            .table
            .iter()
            .for_each(|table| table.for_each_starting_with(prefix.as_bytes(), |key, _| visit(key)));
        let added = self
            .renamed
            .get()
            .into_iter()
            .flat_map(|(_, added)| added.keys());
        added
            .filter(|key| key.starts_with(prefix.as_str()))
            .for_each(|key| visit(key.as_bytes()));
        found.sort_unstable();
        found.dedup();
        found
    }
}
