//! The catalog as it is kept in the cache. After a write or a pull, only the notes whose files have
//! changed are read again, and the result is the same as if all had been.

use std::collections::HashMap;

use anyhow::Result;
use bytes::Bytes;
use rayon::prelude::*;

use super::note_index::NoteIndexWriter;
use super::sources::{self, NoteSource, Sources};
use super::{NoteIndex, anchors};
use crate::notebook::{Note, Notebook};
use crate::repo::ConfinedPath;
use crate::store::cache_file;
use crate::store::table::Slices;

const FILE: &str = "notes.catalog";
/// Bounds how many notes are in memory.
const NOTES_AT_ONCE: usize = 1024;
/// Fewer do not repay starting threads.
const NOTES_PER_THREAD: usize = 100;

#[derive(Default)]
pub struct CatalogFile {
    /// Of the records that it was made from.
    pub digest: u64,
    pub index: NoteIndex,
    /// Each folder that a claim is about, with the names of those files.
    pub folders: Slices,
}

impl CatalogFile {
    pub fn current(notebook: &Notebook, cache: &ConfinedPath) -> Result<CatalogFile> {
        let Some(digest) = sources::digest(notebook, cache)? else {
            return Ok(CatalogFile::default());
        };
        let file = cache.join(FILE);
        let stored = cache_file::read(&file, 0).and_then(CatalogFile::read);
        let stored = stored.unwrap_or_default();
        if stored.digest == digest {
            return Ok(stored);
        }
        let bytes = updated(&stored.index, notebook, Sources::scan(notebook, cache)?);
        cache_file::write(&file, 0, &bytes);
        Ok(CatalogFile::read(bytes.into()).unwrap_or_default())
    }

    fn read(mut bytes: Bytes) -> Option<CatalogFile> {
        Some(CatalogFile {
            digest: bytes::Buf::try_get_u64_le(&mut bytes).ok()?,
            index: NoteIndex::read(&mut bytes)?,
            folders: Slices::read(&mut bytes)?,
        })
    }
}

fn updated(earlier: &NoteIndex, notebook: &Notebook, sources: Sources) -> Vec<u8> {
    let mut numbers = HashMap::new();
    for number in 0..earlier.len() {
        let card = earlier.card(number);
        numbers.insert((card.id, card.source), number);
    }
    let mut writer = NoteIndexWriter::new(earlier);
    for chunk in Vec::from_iter(&sources.notes).chunks(NOTES_AT_ONCE) {
        let mut changed = chunk.to_vec();
        changed.retain(|(id, source)| !numbers.contains_key(&(id.as_str(), source.hash)));
        let mut loaded = load(notebook, &changed).into_iter();
        for (id, source) in chunk {
            if let Some(&number) = numbers.get(&(id.as_str(), source.hash)) {
                writer.keep(number);
            } else if let Some(note) = loaded.next().flatten() {
                writer.add(&note, source.hash);
            }
        }
    }
    let mut index = Vec::new();
    writer.write(&mut index);
    let index = Bytes::from(index);
    let mut bytes = sources.digest.unwrap_or_default().to_le_bytes().to_vec();
    bytes.extend_from_slice(&index);
    anchors::folders(&NoteIndex::read(&mut index.clone()).unwrap_or_default()).write(&mut bytes);
    bytes
}

fn load(notebook: &Notebook, notes: &[(&String, &NoteSource)]) -> Vec<Option<Note>> {
    let load_one = |&(id, source): &(&String, &NoteSource)| {
        let (note, _problems) = notebook.load_one(id, source.change_files.clone());
        note
    };
    if notes.len() < 2 * NOTES_PER_THREAD {
        notes.iter().map(load_one).collect()
    } else {
        notes.par_iter().map(load_one).collect()
    }
}
