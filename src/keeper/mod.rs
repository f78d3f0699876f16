//! The keeper: a background process that watches a large tree, keeps its index current, and lets
//! readers skip the sweep. It only accelerates, so whenever it is in doubt it ends.
//!
//! It runs on Linux alone. Its proof to a reader needs one queue of events in order, which inotify
//! has.

mod events;
mod refresher;
mod watches;

use std::fs::File;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::answers::keeper::Process;
use crate::index::StoredIndex;
use crate::index::keeper_protocol::KeeperFolder;
use crate::notebook::{Notebook, layout};
use crate::repo::{ConfinedPath, FileStamp, Repo};
use events::Events;
use refresher::Refresher;
pub use refresher::refresh;
use watches::Watches;

/// How often it checks that it is still wanted.
const TICK: Duration = Duration::from_millis(400);
const POLL: Duration = Duration::from_millis(10);
/// A refresh waits for this much quiet, or for twice what the last one took, up to a limit.
const QUIET: Duration = Duration::from_millis(150);
const LONGEST_QUIET: Duration = Duration::from_secs(2);

pub struct Orders {
    pub repo: Repo,
    pub cache: ConfinedPath,
    pub program: PathBuf,
    /// The process that it must not outlive.
    pub owner: Option<u32>,
    /// It ends when nobody has asked for so long.
    pub idle: Duration,
}

#[derive(Clone)]
enum Ending {
    Unwanted,
    /// It cannot work here for now, for this reason.
    Aside(String),
}

struct Keeper {
    orders: Orders,
    events: Arc<Events>,
    owner: Option<Process>,
    /// Each with its identity at the start.
    needed_files: Vec<(PathBuf, Option<Identity>)>,
    was_wired: bool,
}

type Identity = (u64, u64, Option<(i64, i64)>);

/// Whoever starts a keeper takes its lock and hands it over as standard input.
pub fn run(orders: Orders) {
    close_inherited_files();
    let folder = KeeperFolder::of(&orders.cache);
    let held = std::io::stdin()
        .as_fd()
        .try_clone_to_owned()
        .and_then(|input| File::from(input).metadata());
    let is_lock = |held: std::fs::Metadata| {
        folder
            .lock_file()
            .path()
            .metadata()
            .is_ok_and(|lock| lock.ino() == held.ino())
    };
    let owner = orders.owner.map(Process::with_id);
    if !held.is_ok_and(is_lock) || matches!(owner, Some(None)) {
        return;
    }
    let needed = [
        orders.program.clone(),
        orders.repo.root().to_owned(),
        folder.lock_file().path().to_owned(),
    ];
    let keeper = Keeper {
        events: Arc::new(Events::new(orders.repo.root(), &orders.cache)),
        owner: owner.flatten(),
        needed_files: needed
            .into_iter()
            .map(|path| (path.clone(), identity(&path)))
            .collect(),
        was_wired: orders.repo.is_wired(),
        orders,
    };
    let Err(ending) = keeper.work();
    // A claim means nothing once the lock is free, and the next keeper's starter removes it.
    let _ = folder.withdraw_claim();
    if let Ending::Aside(reason) = ending {
        folder.step_aside(&reason);
    }
}

impl Orders {
    /// The folder of the notes, if a viewer shows them. From the root, unless it lies outside.
    fn logs_to_follow(&self) -> Option<PathBuf> {
        let root = self.repo.root();
        let logs = layout::viewer_file(&self.repo)
            .is_file()
            .then(|| layout::logs_folder(Notebook::of(&self.repo).folder()));
        logs.filter(|logs| logs.is_dir()).map(|logs| {
            logs.path()
                .strip_prefix(root)
                .unwrap_or(logs.path())
                .to_owned()
        })
    }
}

impl Keeper {
    fn work(&self) -> Result<std::convert::Infallible, Ending> {
        let mut watches = Watches::new(&self.orders, &self.events);
        let (mut quiet, mut claimed, mut logs) = (QUIET, FileStamp::Unproven, None);
        loop {
            // A viewer may come or go at any time.
            if std::mem::replace(&mut logs, self.orders.logs_to_follow()) != logs {
                self.events.note_change();
            }
            match self.events.time_since_change() {
                Some(passed) if passed >= quiet => {
                    let started = Instant::now();
                    claimed = self.catch_up(&mut watches)?;
                    quiet = (started.elapsed() * 2).clamp(QUIET, LONGEST_QUIET);
                }
                Some(passed) => self.pause((quiet - passed).min(TICK))?,
                None if StoredIndex::stamp(&self.orders.cache).proves_same_as(claimed) => {
                    self.pause(TICK)?
                }
                None => self.events.note_change(),
            }
        }
    }

    /// Claims the index if nothing changed while it was refreshed. Returns the stamp of its
    /// manifest.
    fn catch_up(&self, watches: &mut Watches) -> Result<FileStamp, Ending> {
        // The index of another build is not ours to replace.
        watches.cover(&self.stored()?)?;
        self.events.forget_changes();
        let mut refresher = Refresher::start(&self.orders)?;
        let seal = loop {
            match refresher.outcome()? {
                Some(seal) => break seal,
                None => self.pause(POLL)?,
            }
        };
        while StoredIndex::stamp(&self.orders.cache) == FileStamp::Unproven {
            self.pause(POLL)?;
        }
        let stored = self.stored()?;
        let stamp = stored.stamp;
        // What happened in a folder before its watch began takes one more sweep to see.
        if watches.cover(&stored)? > 0 || stored.seal() != seal {
            self.events.note_change();
        }
        self.events.claim_unless_changed(stored).map(|()| stamp)
    }

    fn stored(&self) -> Result<StoredIndex, Ending> {
        StoredIndex::open(&self.orders.cache).ok_or(Ending::Unwanted)
    }

    /// Waits for so long, or for news. Fails if the keeper should end.
    fn pause(&self, time: Duration) -> Result<(), Ending> {
        self.events.wait(time)?;
        let is_wanted = self.events.time_since_question() < self.orders.idle
            && self.owner.as_ref().is_none_or(Process::is_running)
            && self
                .needed_files
                .iter()
                .all(|(path, first)| first.is_some() && identity(path) == *first)
            && self.orders.repo.is_wired() == self.was_wired
            && !KeeperFolder::of(&self.orders.cache).stop_file().exists();
        if is_wanted {
            Ok(())
        } else {
            Err(Ending::Unwanted)
        }
    }
}

/// A program that is overwritten keeps its inode, so its time counts too.
fn identity(path: &Path) -> Option<Identity> {
    let it = path.metadata().ok()?;
    let is_program = it.is_file() && it.mode() & 0o100 != 0;
    Some((
        it.dev(),
        it.ino(),
        is_program.then(|| (it.mtime(), it.mtime_nsec())),
    ))
}

/// A client that leaked a pipe or a lock to us would otherwise wait for the keeper to end.
fn close_inherited_files() {
    let names = std::fs::read_dir("/proc/self/fd")
        .into_iter()
        .flatten()
        .flatten();
    let numbers: Vec<i32> = names
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    let is_open =
        |number: &i32| *number > 2 && Path::new(&format!("/proc/self/fd/{number}")).is_symlink();
    // SAFETY: This process has opened no file that is still open, so nothing in it owns these.
    numbers
        .into_iter()
        .filter(is_open)
        .for_each(|number| drop(unsafe { OwnedFd::from_raw_fd(number) }));
}
