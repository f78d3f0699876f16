//! One hash of all the logs, for a `stat` of each. The npm tool and editors write into a log in
//! place, so nothing less would notice them.

use std::hash::{BuildHasher, Hasher};

use anyhow::Result;
use foldhash::quality::FixedState;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::notebook::{Notebook, layout, log};
use crate::repo::{ConfinedPath, FileStamp, FileStamper};
use crate::store::{self, cache_file};

const FILE: &str = "notes.logs";
/// Fewer do not repay starting threads.
const LOGS_PER_THREAD: usize = 400;

#[derive(Default, Serialize, Deserialize)]
struct Folder<'a> {
    stamp: FileStamp,
    /// In order of name.
    #[serde(borrow)]
    logs: Vec<Log<'a>>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Log<'a> {
    name: &'a str,
    stamp: FileStamp,
    #[serde(with = "postcard::fixint::le")]
    hash: u64,
}

/// `None` if there is no log.
pub fn digest(notebook: &Notebook, cache: &ConfinedPath) -> Result<Option<u64>> {
    let places: Vec<ConfinedPath> = notebook.folders().map(layout::logs_folder).collect();
    let stampers: Vec<FileStamper> = places
        .iter()
        .map(|place| FileStamper::new(place.path()))
        .collect();
    let stamps: Vec<FileStamp> = stampers.iter().map(|stamper| stamper.folder("")).collect();
    let stored = cache_file::read(&cache.join(FILE), 0).unwrap_or_default();
    let mut folders: Vec<Folder> = postcard::from_bytes(&stored).unwrap_or_default();
    folders.resize_with(stampers.len(), Folder::default);

    let mut listings = Vec::new();
    for ((folder, stamp), place) in folders.iter().zip(&stamps).zip(&places) {
        let is_known = stamp.proves_same_as(folder.stamp) && *stamp != FileStamp::Absent;
        listings.push(if is_known {
            None
        } else {
            Some(names_in(place)?)
        });
    }
    let (mut has_news, mut hasher) = (false, FixedState::default().build_hasher());
    for (number, (folder, names)) in folders.iter_mut().zip(&listings).enumerate() {
        let stamp = stamps[number];
        has_news |= std::mem::replace(&mut folder.stamp, stamp) != stamp;
        if let Some(names) = names {
            let known = |name: &str| {
                folder
                    .logs
                    .binary_search_by_key(&name, |log| log.name)
                    .ok()
                    .map(|at| folder.logs[at])
            };
            folder.logs = names
                .iter()
                .map(|name| {
                    known(name).unwrap_or(Log {
                        name,
                        ..Log::default()
                    })
                })
                .collect();
        }
        let check = |logs: &mut [Log]| {
            logs.iter_mut().fold(false, |has_news, log| {
                log.check(&places[number], &stampers[number]) | has_news
            })
        };
        has_news |= match folder.logs.len() < 2 * LOGS_PER_THREAD {
            true => check(&mut folder.logs),
            false => folder
                .logs
                .par_chunks_mut(LOGS_PER_THREAD)
                .map(check)
                .reduce(|| false, |a, b| a | b),
        };
        folder
            .logs
            .iter()
            .for_each(|log| hasher.write_u64(log.hash));
    }
    if has_news && (!stored.is_empty() || folders.iter().any(|folder| !folder.logs.is_empty())) {
        cache_file::write(&cache.join(FILE), 0, &store::encode(&folders));
    }
    Ok(folders
        .iter()
        .any(|folder| !folder.logs.is_empty())
        .then(|| hasher.finish()))
}

fn names_in(folder: &ConfinedPath) -> Result<Vec<String>> {
    let mut names: Vec<String> = log::listed_ids(folder)?
        .into_iter()
        .map(|id| id + layout::LOG_ENDING)
        .collect();
    names.sort_unstable();
    Ok(names)
}

impl Log<'_> {
    /// Returns whether there is anything new to store.
    fn check(&mut self, folder: &ConfinedPath, stamper: &FileStamper) -> bool {
        let earlier = std::mem::replace(&mut self.stamp, stamper.file(self.name));
        if !self.stamp.proves_same_as(earlier) {
            let bytes = folder.join(self.name).read(log::MAX_LOG_BYTES).ok();
            // The next attempt may succeed without a change to the file.
            if bytes.is_none() {
                self.stamp = FileStamp::Unproven;
            }
            self.hash = FixedState::default().hash_one((self.name, bytes));
        }
        self.stamp != earlier
    }
}
