//! Says which notes hold a word or concern a file, without reading the notebook. It is kept in the
//! cache and made anew whenever any record has changed. What is shown of a note always comes from
//! its records.

mod anchors;
mod card;
mod changes;
mod keys;
mod logs;
mod note_index;
mod places;

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::io;
use std::ops::Deref;

use anyhow::Result;
use bytes::Bytes;
use foldhash::quality::FixedState;

use super::{Checker, Note, Notebook, Renames, id, layout};
use crate::repo::{ConfinedPath, DRAFT_PREFIX, Repo};
use crate::store::cache_file;
use crate::store::table::Slices;
use anchors::Anchors;
pub use card::Card;
use keys::NotePostings;
pub use keys::{Key, MIN_CORRECTED_BYTES, NotePosting, file_stem};
pub use note_index::NoteIndex;

const FILE: &str = "notes.catalog";

/// A [`NoteIndex`], which it dereferences to, together with the files that it was made from.
pub struct Catalog {
    notebook: Notebook,
    repo: Repo,
    cache: ConfinedPath,
    /// Of all the records.
    digest: u64,
    stored: CatalogFile,
    anchors: OnceCell<Anchors>,
    renames: OnceCell<Renames>,
}

#[derive(Default)]
struct CatalogFile {
    index: NoteIndex,
    /// Each folder that a claim is about, with the names of those files.
    folders: Slices,
}

impl Catalog {
    pub fn open(notebook: &Notebook, repo: &Repo, cache: &ConfinedPath) -> Result<Catalog> {
        let digest = digest(notebook, cache)?;
        let stored = match digest {
            Some(digest) => CatalogFile::load_or_build(notebook, cache, digest)?,
            None => CatalogFile::default(),
        };
        Ok(Catalog {
            notebook: notebook.clone(),
            repo: repo.clone(),
            cache: cache.to_owned(),
            digest: digest.unwrap_or_default(),
            stored,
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

    /// `None` if its log has gone meanwhile.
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

impl CatalogFile {
    fn load_or_build(notebook: &Notebook, cache: &ConfinedPath, digest: u64) -> Result<Self> {
        let file = cache.join(FILE);
        if let Some(bytes) = cache_file::read(&file, digest) {
            return Ok(CatalogFile::read(bytes).unwrap_or_default());
        }
        let notes = notebook.load()?;
        let mut bytes = Vec::new();
        NoteIndex::write(&notes, &mut bytes);
        anchors::folders(&notes).write(&mut bytes);
        cache_file::write(&file, digest, &bytes);
        Ok(CatalogFile::read(bytes.into()).unwrap_or_default())
    }

    fn read(mut bytes: Bytes) -> Option<CatalogFile> {
        Some(CatalogFile {
            index: NoteIndex::read(&mut bytes)?,
            folders: Slices::read(&mut bytes)?,
        })
    }
}

/// `None` if there is no record.
fn digest(notebook: &Notebook, cache: &ConfinedPath) -> Result<Option<u64>> {
    // In the order of a compaction, which moves records from the first to the second.
    let of_changes = changes::digest(notebook, cache)?;
    let of_logs = logs::digest(notebook.log_folders(), is_log, &cache.join("notes.logs"))?;
    if of_changes.is_none() && of_logs.is_none() {
        return Ok(None);
    }
    Ok(Some(FixedState::default().hash_one((of_changes, of_logs))))
}

fn is_log(name: &str) -> bool {
    name.strip_suffix(layout::LOG_ENDING)
        .is_some_and(id::is_valid)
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
        Ok(digest(self, cache)?.unwrap_or_default())
    }
}
