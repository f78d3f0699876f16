//! What the keeper does with each event, in their order: a change withdraws the claim, and a
//! reader's marker is deleted. That order is the whole proof, so both happen on the watcher's own
//! thread.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind};

use super::Ending;
use crate::index::StoredIndex;
use crate::index::keeper_protocol::{KeeperFolder, MARKER_PREFIX};
use crate::notebook::layout;
use crate::repo::ConfinedPath;

const MAX_REMEMBERED_WRITES: usize = 10_000;

pub struct Events {
    root: PathBuf,
    cache: PathBuf,
    folder: KeeperFolder,
    seen: Mutex<Seen>,
    news: Condvar,
}

pub struct Seen {
    /// From the root.
    pub watched: HashSet<PathBuf>,
    /// The same for files. A file leaves it when its name may have come to mean another.
    pub watched_files: HashSet<PathBuf>,
    /// A watch stays with its folder when that moves, and ends when it is deleted.
    pub are_watches_in_doubt: bool,
    /// Of the latest change that no refresh has seen.
    changed: Option<Instant>,
    asked: Instant,
    is_claimed: bool,
    /// Tells the files that matter from those that are ignored, such as a log.
    index: Option<StoredIndex>,
    /// Files that it does not list and that were written since the refresh began, which may list
    /// them.
    written: HashSet<String>,
    ending: Option<Ending>,
}

impl Events {
    pub fn new(root: &Path, cache: &ConfinedPath) -> Events {
        let seen = Seen {
            watched: HashSet::new(),
            watched_files: HashSet::new(),
            are_watches_in_doubt: false,
            changed: Some(Instant::now()),
            asked: Instant::now(),
            is_claimed: false,
            index: StoredIndex::open(cache),
            written: HashSet::new(),
            ending: None,
        };
        let (root, cache, folder) = (
            root.to_owned(),
            cache.path().to_owned(),
            KeeperFolder::of(cache),
        );
        Events {
            root,
            cache,
            folder,
            seen: Mutex::new(seen),
            news: Condvar::new(),
        }
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn handle(&self, event: notify::Result<Event>) {
        let seen = &mut *self.seen();
        match event {
            _ if seen.ending.is_some() => {}
            Err(error) => self.end(seen, Ending::Aside(format!("watching failed: {error}"))),
            Ok(event) if event.need_rescan() => {
                self.end(seen, Ending::Aside("the queue of events overflowed".into()))
            }
            Ok(event) => event
                .paths
                .iter()
                .for_each(|path| self.handle_path(seen, event.kind, path)),
        }
    }

    fn handle_path(&self, seen: &mut Seen, kind: EventKind, path: &Path) {
        if path.starts_with(&self.cache) {
            let is_marker = path
                .file_name()
                .is_some_and(|it| it.as_encoded_bytes().starts_with(MARKER_PREFIX.as_bytes()));
            if kind.is_create() && is_marker {
                seen.asked = Instant::now();
                // Its reader may have given up already.
                let _ = self
                    .folder
                    .0
                    .join(path.file_name().unwrap_or_default())
                    .remove_file();
            } else if path == self.folder.stop_file().path() && kind.is_create() {
                self.end(seen, Ending::Unwanted);
            }
            return;
        }
        let relative = path.strip_prefix(&self.root).unwrap_or(path);
        let is_folder = seen.watched.contains(relative);
        seen.are_watches_in_doubt |= is_folder;
        let keeps_names = matches!(
            kind,
            EventKind::Access(_) | EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_))
        );
        if !keeps_names {
            seen.watched_files.remove(relative);
        }
        let name = relative.to_string_lossy();
        let is_log = path
            .parent()
            .is_some_and(|folder| folder.ends_with(layout::LOGS_FOLDER));
        let matters = is_folder || !keeps_names || is_log || relative.ends_with(".gitignore");
        if matters
            || seen.index.as_ref().is_none_or(|it| it.lists(&name))
            || seen.written.len() == MAX_REMEMBERED_WRITES
        {
            self.change(seen);
        } else if !seen.is_claimed {
            seen.written.insert(name.into_owned());
        }
    }

    fn change(&self, seen: &mut Seen) {
        if std::mem::take(&mut seen.is_claimed) && self.folder.withdraw_claim().is_err() {
            self.end(seen, Ending::Unwanted);
        }
        if seen.changed.replace(Instant::now()).is_none() {
            self.news.notify_one();
        }
    }

    /// No marker is deleted after this, so no claim is confirmed.
    fn end(&self, seen: &mut Seen, ending: Ending) {
        seen.ending = Some(ending);
        self.news.notify_one();
    }

    pub fn note_change(&self) {
        self.change(&mut self.seen());
    }

    /// Called just before a refresh begins.
    pub fn forget_changes(&self) {
        let mut seen = self.seen();
        seen.changed = seen.changed.filter(|_| seen.are_watches_in_doubt);
        seen.written.clear();
    }

    pub fn claim_unless_changed(&self, index: StoredIndex) -> Result<(), Ending> {
        let seen = &mut *self.seen();
        if seen.written.drain().any(|path| index.lists(&path)) {
            self.change(seen);
        }
        if seen.changed.is_none() {
            self.folder
                .claim(index.stamp)
                .map_err(|error| Ending::Aside(format!("it cannot write: {error}")))?;
            seen.is_claimed = true;
        }
        seen.index = Some(index);
        Ok(())
    }

    /// `None` if a refresh has seen every change.
    pub fn time_since_change(&self) -> Option<Duration> {
        self.seen().changed.map(|time| time.elapsed())
    }

    pub fn time_since_question(&self) -> Duration {
        self.seen().asked.elapsed()
    }

    pub fn wait(&self, time: Duration) -> Result<(), Ending> {
        let mut seen = self.seen();
        if seen.ending.is_none() {
            seen = self
                .news
                .wait_timeout(seen, time)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
        seen.ending.clone().map_or(Ok(()), Err)
    }
}
