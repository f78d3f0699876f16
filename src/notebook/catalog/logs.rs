//! One hash of all the logs, for a `stat` of each. The npm tool and editors write into a log in
//! place, so nothing less would notice them.

use std::hash::{BuildHasher, Hasher};

use anyhow::{Context, Result};
use foldhash::quality::FixedState;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::notebook::log;
use crate::repo::{ConfinedPath, FileStamp, FileStamper};
use crate::store::{self, cache_file};

/// Fewer do not repay starting threads.
const LOGS_PER_THREAD: usize = 400;

#[derive(Default, Serialize, Deserialize)]
struct StampedFolder<'a> {
    stamp: FileStamp,
    /// In order of name.
    #[serde(borrow)]
    logs: Vec<StampedLog<'a>>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct StampedLog<'a> {
    name: &'a str,
    stamp: FileStamp,
    #[serde(with = "postcard::fixint::le")]
    hash: u64,
}

/// A folder of logs as it is now.
struct FolderOnDisk {
    path: ConfinedPath,
    stamper: FileStamper,
    stamp: FileStamp,
    /// `None` while the stored names are still right.
    names: Option<Vec<String>>,
}

/// Of the files in `paths` whose names are wanted, with their stamps kept in `file`. `None` if
/// there are none. `visit` is given each name with its hash.
pub fn digest(
    paths: Vec<ConfinedPath>,
    is_wanted: fn(&str) -> bool,
    file: &ConfinedPath,
    mut visit: impl FnMut(&str, u64),
) -> Result<Option<u64>> {
    let mut on_disk: Vec<FolderOnDisk> = paths.into_iter().map(FolderOnDisk::at).collect();
    let stored = cache_file::read(file, 0).unwrap_or_default();
    let mut folders: Vec<StampedFolder> = postcard::from_bytes(&stored).unwrap_or_default();
    folders.resize_with(on_disk.len(), StampedFolder::default);

    for (now, known) in on_disk.iter_mut().zip(&folders) {
        if !now.stamp.proves_same_as(known.stamp) || now.stamp == FileStamp::Absent {
            now.names = Some(names_in(&now.path, is_wanted)?);
        }
    }
    let mut has_news = false;
    for (folder, now) in folders.iter_mut().zip(&on_disk) {
        has_news |= folder.update(now);
    }

    let has_logs = folders.iter().any(|folder| !folder.logs.is_empty());
    if has_news && (has_logs || !stored.is_empty()) {
        cache_file::write(file, 0, &store::encode(&folders));
    }
    if !has_logs {
        return Ok(None);
    }
    let mut hasher = FixedState::default().build_hasher();
    for (folder, now) in folders.iter().zip(&on_disk) {
        // A log that moves to another folder may have become private or shared.
        let place = FixedState::default().hash_one(now.path.path());
        for log in &folder.logs {
            hasher.write_u64(log.hash ^ place);
            visit(log.name, log.hash ^ place);
        }
    }
    Ok(Some(hasher.finish()))
}

impl FolderOnDisk {
    fn at(path: ConfinedPath) -> FolderOnDisk {
        let stamper = FileStamper::new(path.path());
        FolderOnDisk {
            stamp: stamper.folder(""),
            path,
            stamper,
            names: None,
        }
    }
}

fn names_in(folder: &ConfinedPath, is_wanted: fn(&str) -> bool) -> Result<Vec<String>> {
    let mut names = folder
        .list()
        .with_context(|| format!("cannot list the notes in {}", folder.display()))?;
    names.retain(|name| is_wanted(name));
    names.sort_unstable();
    Ok(names)
}

impl<'a> StampedFolder<'a> {
    /// Returns whether there is anything new to store.
    fn update(&mut self, now: &'a FolderOnDisk) -> bool {
        let has_new_stamp = self.stamp != now.stamp;
        self.stamp = now.stamp;
        if let Some(names) = &now.names {
            self.logs = names.iter().map(|name| self.log_named(name)).collect();
        }
        let has_new_logs = if self.logs.len() < 2 * LOGS_PER_THREAD {
            update_each(&mut self.logs, now)
        } else {
            self.logs
                .par_chunks_mut(LOGS_PER_THREAD)
                .map(|logs| update_each(logs, now))
                .reduce(|| false, |a, b| a | b)
        };
        has_new_stamp || has_new_logs
    }

    /// As stored, or else with a stamp that proves nothing.
    fn log_named(&self, name: &'a str) -> StampedLog<'a> {
        match self.logs.binary_search_by_key(&name, |log| log.name) {
            Ok(at) => self.logs[at],
            Err(_) => StampedLog {
                name,
                ..StampedLog::default()
            },
        }
    }
}

fn update_each(logs: &mut [StampedLog], folder: &FolderOnDisk) -> bool {
    let mut has_news = false;
    for log in logs {
        has_news |= log.update(folder);
    }
    has_news
}

impl StampedLog<'_> {
    /// Returns whether there is anything new to store.
    fn update(&mut self, folder: &FolderOnDisk) -> bool {
        let earlier = self.stamp;
        self.stamp = folder.stamper.file(self.name);
        if !self.stamp.proves_same_as(earlier) {
            let bytes = folder.path.join(self.name).read(log::MAX_LOG_BYTES).ok();
            // The next attempt may succeed without a change to the file.
            if bytes.is_none() {
                self.stamp = FileStamp::Unproven;
            }
            self.hash = FixedState::default().hash_one((self.name, bytes));
        }
        self.stamp != earlier
    }
}
