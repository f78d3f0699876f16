//! The files that the notes are read from, reduced to hashes: one of them all, which tells whether
//! the catalog is current, and one for each note, which tells whether to read that note again.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::quality::FixedState;

use super::{changes, logs};
use crate::notebook::{Notebook, change, id, layout};
use crate::repo::ConfinedPath;

const LOGS_FILE: &str = "notes.logs";

pub struct Sources {
    pub digest: Option<u64>,
    /// By id.
    pub notes: BTreeMap<String, NoteSource>,
}

#[derive(Default)]
pub struct NoteSource {
    pub hash: u64,
    pub change_files: Vec<String>,
}

/// `None` if there is no record. Change files come first, since a compaction moves their records to
/// the logs.
pub fn digest(notebook: &Notebook, cache: &ConfinedPath) -> Result<Option<u64>> {
    let of_changes = changes::digest(notebook, cache)?;
    let file = cache.join(LOGS_FILE);
    let of_logs = logs::digest(notebook.log_folders(), is_log, &file, |_, _| {})?;
    Ok(combined(of_changes, of_logs))
}

impl Sources {
    pub fn scan(notebook: &Notebook, cache: &ConfinedPath) -> Result<Sources> {
        let mut notes: BTreeMap<String, NoteSource> = BTreeMap::new();
        let of_changes = changes::rescan(notebook, cache, |name, hash| {
            let id = change::id_in(name).unwrap_or_default();
            let note = notes.entry(id.to_owned()).or_default();
            note.add(hash);
            note.change_files.push(name.to_owned());
        })?;
        let file = cache.join(LOGS_FILE);
        let of_logs = logs::digest(notebook.log_folders(), is_log, &file, |name, hash| {
            let id = name.trim_end_matches(layout::LOG_ENDING);
            notes.entry(id.to_owned()).or_default().add(hash);
        })?;
        Ok(Sources {
            digest: combined(of_changes, of_logs),
            notes,
        })
    }
}

impl NoteSource {
    fn add(&mut self, file_hash: u64) {
        self.hash = FixedState::default().hash_one((self.hash, file_hash));
    }
}

fn combined(of_changes: Option<u64>, of_logs: Option<u64>) -> Option<u64> {
    of_changes.or(of_logs)?;
    Some(FixedState::default().hash_one((of_changes, of_logs)))
}

fn is_log(name: &str) -> bool {
    name.strip_suffix(layout::LOG_ENDING)
        .is_some_and(id::is_valid)
}
