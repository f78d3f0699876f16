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

pub struct EventHandler {
    root: PathBuf,
    cache: PathBuf,
    folder: KeeperFolder,
    seen: Mutex<WatchState>,
    news: Condvar,
}

pub struct WatchState {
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

impl EventHandler {
    pub fn new(root: &Path, cache: &ConfinedPath) -> EventHandler {
        let seen = WatchState {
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
        EventHandler {
            root: root.to_owned(),
            cache: cache.path().to_owned(),
            folder: KeeperFolder::of(cache),
            seen: Mutex::new(seen),
            news: Condvar::new(),
        }
    }

    pub fn seen(&self) -> MutexGuard<'_, WatchState> {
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
            Ok(event) => {
                for path in &event.paths {
                    if path.starts_with(&self.cache) {
                        self.handle_in_cache(seen, event.kind, path);
                    } else {
                        self.handle_in_tree(seen, event.kind, path);
                    }
                }
            }
        }
    }

    fn handle_in_cache(&self, seen: &mut WatchState, kind: EventKind, path: &Path) {
        if !kind.is_create() {
            return;
        }
        let name = path.file_name().unwrap_or_default();
        if name
            .as_encoded_bytes()
            .starts_with(MARKER_PREFIX.as_bytes())
        {
            seen.asked = Instant::now();
            // Its reader may have given up already.
            let _ = self.folder.0.join(name).remove_file();
        } else if path == self.folder.stop_file().path() {
            self.end(seen, Ending::Unwanted);
        }
    }

    fn handle_in_tree(&self, seen: &mut WatchState, kind: EventKind, path: &Path) {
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
        let is_log = path.parent().is_some_and(|folder| {
            folder.ends_with(layout::LOGS_FOLDER)
                || folder.ends_with(Path::new(layout::FOLDER).join(layout::CHANGES_FOLDER))
        });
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

    fn change(&self, seen: &mut WatchState) {
        if std::mem::take(&mut seen.is_claimed) && self.folder.withdraw_claim().is_err() {
            self.end(seen, Ending::Unwanted);
        }
        if seen.changed.replace(Instant::now()).is_none() {
            self.news.notify_one();
        }
    }

    /// No marker is deleted after this, so no claim is confirmed.
    fn end(&self, seen: &mut WatchState, ending: Ending) {
        seen.ending = Some(ending);
        self.news.notify_one();
    }

    pub fn note_change(&self) {
        self.change(&mut self.seen());
    }

    /// Called just before a refresh begins.
    pub fn forget_changes(&self) {
        let mut seen = self.seen();
        if !seen.are_watches_in_doubt {
            seen.changed = None;
        }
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
            let woken = self.news.wait_timeout(seen, time);
            (seen, _) = woken.unwrap_or_else(PoisonError::into_inner);
        }
        match &seen.ending {
            Some(ending) => Err(ending.clone()),
            None => Ok(()),
        }
    }
}
