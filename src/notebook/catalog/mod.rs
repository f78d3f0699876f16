//! Says which notes hold a word or concern a file, without reading the notebook. It is kept in the
//! cache and updated whenever any record has changed. What is shown of a note always comes from its
//! records.

mod anchors;
mod card;
mod changes;
mod file;
mod keys;
mod logs;
mod note_index;
mod places;
mod sources;

use std::cell::OnceCell;
use std::io;
use std::ops::Deref;

use anyhow::Result;

use super::{Checker, Note, Notebook, Renames};
use crate::repo::{ConfinedPath, DRAFT_PREFIX, Repo};
use anchors::Anchors;
pub use card::Card;
use file::CatalogFile;
use keys::NotePostings;
pub use keys::{Key, MIN_CORRECTED_BYTES, NotePosting, file_stem};
pub use note_index::NoteIndex;
#[cfg(test)]
pub use note_index::NoteIndexWriter;

/// A [`NoteIndex`], which it dereferences to, together with the files that it was made from.
pub struct Catalog {
    notebook: Notebook,
    repo: Repo,
    cache: ConfinedPath,
    stored: CatalogFile,
    anchors: OnceCell<Anchors>,
    renames: OnceCell<Renames>,
}

impl Catalog {
    pub fn open(notebook: &Notebook, repo: &Repo, cache: &ConfinedPath) -> Result<Catalog> {
        Ok(Catalog {
            notebook: notebook.clone(),
            repo: repo.clone(),
            cache: cache.to_owned(),
            stored: CatalogFile::current(notebook, cache)?,
            anchors: OnceCell::new(),
            renames: OnceCell::new(),
        })
    }

    /// From now on, notes are also found by the new names of their files.
    pub fn follow_renames(&self, checker: &Checker) -> &Renames {
        let renames = self.renames.get_or_init(|| self.look_for_renames(checker));
        let renamed = &self.stored.index.renamed;
        renamed.get_or_init(|| self.postings_of_new_paths(renames));
        renames
    }

    fn postings_of_new_paths(&self, renames: &Renames) -> NotePostings {
        let mut postings = NotePostings::default();
        for note in self.written_on(renames.keys().map(String::as_str)) {
            for path in self.card(note).paths {
                if let Some(new) = renames.get(path) {
                    postings.add_new_path(note, new.as_str());
                }
            }
        }
        postings
    }

    /// `None` if its records have gone meanwhile.
    pub fn load(&self, note: usize) -> Option<Note> {
        let card = self.card(note);
        let files = card.change_files.into_iter().map(str::to_owned).collect();
        let (note, _problems) = self.notebook.load_one(card.id, files);
        note
    }
}

impl Deref for Catalog {
    type Target = NoteIndex;

    fn deref(&self) -> &NoteIndex {
        &self.stored.index
    }
}

/// Deletes all that the catalog keeps in `cache`, which includes the words of the notes.
pub fn erase(cache: &ConfinedPath) -> io::Result<()> {
    for name in cache.list()? {
        if name.starts_with("notes.") || name.starts_with(DRAFT_PREFIX) {
            cache.join(name).remove_all()?;
        }
    }
    Ok(())
}

impl Notebook {
    /// Changes whenever any record does.
    pub fn digest(&self, cache: &ConfinedPath) -> Result<u64> {
        Ok(sources::digest(self, cache)?.unwrap_or_default())
    }
}
