//! The keeper: a background process that watches a large tree, keeps its index current, and lets
//! readers skip the sweep. It only accelerates, so whenever it is in doubt it ends.
//!
//! It runs on Linux alone. Its proof to a reader needs one queue of events in order, which inotify
//! has.

mod events;
mod refresher;
mod watches;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use crate::answers::keeper::Process;
use crate::index::StoredIndex;
use crate::index::keeper_protocol::KeeperFolder;
use crate::notebook::{Notebook, layout};
use crate::repo::{ConfinedPath, FileStamp, Repo};
use events::EventHandler;
use refresher::Refresher;
pub use refresher::refresh;
use watches::Watches;

/// How often it checks that it is still wanted.
const TICK: Duration = Duration::from_millis(400);
const POLL: Duration = Duration::from_millis(10);
/// A refresh waits for this much quiet, or for twice what the last one took, up to a limit.
const QUIET: Duration = Duration::from_millis(150);
const LONGEST_QUIET: Duration = Duration::from_secs(2);

pub struct KeeperSettings {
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
    settings: KeeperSettings,
    events: Arc<EventHandler>,
    owner: Option<Process>,
    /// The keeper ends when one of them is gone or replaced.
    needed_files: Vec<NeededFile>,
    was_wired: bool,
}

struct NeededFile {
    path: PathBuf,
    at_start: Option<FileIdentity>,
}

#[derive(PartialEq)]
struct FileIdentity {
    device: u64,
    inode: u64,
    /// Only of a program, which keeps its inode when it is overwritten.
    modified: Option<SystemTime>,
}

/// Whoever starts a keeper takes its lock and hands it over as standard input.
pub fn run(settings: KeeperSettings) {
    close_inherited_files();
    let folder = KeeperFolder::of(&settings.cache);
    if !is_standard_input(folder.lock_file().path()).unwrap_or(false) {
        return;
    }
    let owner = settings.owner.and_then(Process::with_id);
    if settings.owner.is_some() && owner.is_none() {
        return;
    }
    let needed = [
        settings.program.clone(),
        settings.repo.root().to_owned(),
        folder.lock_file().path().to_owned(),
    ];
    let keeper = Keeper {
        events: Arc::new(EventHandler::new(settings.repo.root(), &settings.cache)),
        owner,
        needed_files: needed.into_iter().map(NeededFile::at).collect(),
        was_wired: settings.repo.is_wired(),
        settings,
    };
    let Err(ending) = keeper.work();
    // A claim means nothing once the lock is free, and the next keeper's starter removes it.
    let _ = folder.withdraw_claim();
    if let Ending::Aside(reason) = ending {
        folder.step_aside(&reason);
    }
}

fn is_standard_input(file: &Path) -> io::Result<bool> {
    let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    Ok(input.metadata()?.ino() == file.metadata()?.ino())
}

impl KeeperSettings {
    /// The folders of the notes, if a viewer shows them. From the root, unless they lie outside.
    fn logs_to_follow(&self) -> Vec<PathBuf> {
        if !layout::viewer_file(&self.repo).is_file() {
            return Vec::new();
        }
        let notebook = Notebook::of(&self.repo);
        let mut folders = notebook.log_folders();
        folders.push(notebook.changes_folder());
        folders.retain(ConfinedPath::is_dir);
        let paths = folders.iter().map(ConfinedPath::path);
        paths
            .map(|path| {
                path.strip_prefix(self.repo.root())
                    .unwrap_or(path)
                    .to_owned()
            })
            .collect()
    }
}

impl Keeper {
    fn work(&self) -> Result<std::convert::Infallible, Ending> {
        let mut watches = Watches::new(&self.settings, &self.events);
        let mut quiet = QUIET;
        let mut claimed = FileStamp::Unproven;
        let mut followed_logs = Vec::new();
        loop {
            // A viewer may come or go at any time.
            let logs = self.settings.logs_to_follow();
            if logs != followed_logs {
                followed_logs = logs;
                self.events.note_change();
            }
            match self.events.time_since_change() {
                Some(passed) if passed >= quiet => {
                    let started = Instant::now();
                    claimed = self.catch_up(&mut watches)?;
                    quiet = (started.elapsed() * 2).clamp(QUIET, LONGEST_QUIET);
                }
                Some(passed) => self.pause((quiet - passed).min(TICK))?,
                None if StoredIndex::stamp(&self.settings.cache).proves_same_as(claimed) => {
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
        let mut refresher = Refresher::start(&self.settings)?;
        let seal = loop {
            match refresher.outcome()? {
                Some(seal) => break seal,
                None => self.pause(POLL)?,
            }
        };
        while StoredIndex::stamp(&self.settings.cache) == FileStamp::Unproven {
            self.pause(POLL)?;
        }
        let stored = self.stored()?;
        let stamp = stored.stamp;
        // What happened in a folder before its watch began takes one more sweep to see.
        if watches.cover(&stored)? > 0 || stored.seal() != seal {
            self.events.note_change();
        }
        self.events.claim_unless_changed(stored)?;
        Ok(stamp)
    }

    fn stored(&self) -> Result<StoredIndex, Ending> {
        StoredIndex::open(&self.settings.cache).ok_or(Ending::Unwanted)
    }

    /// Waits for so long, or for news. Fails if the keeper should end.
    fn pause(&self, time: Duration) -> Result<(), Ending> {
        self.events.wait(time)?;
        let is_wanted = self.events.time_since_question() < self.settings.idle
            && self.owner.as_ref().is_none_or(Process::is_running)
            && self.needed_files.iter().all(NeededFile::is_unchanged)
            && self.settings.repo.is_wired() == self.was_wired
            && !KeeperFolder::of(&self.settings.cache).stop_file().exists();
        if is_wanted {
            Ok(())
        } else {
            Err(Ending::Unwanted)
        }
    }
}

impl NeededFile {
    fn at(path: PathBuf) -> NeededFile {
        NeededFile {
            at_start: FileIdentity::of(&path),
            path,
        }
    }

    fn is_unchanged(&self) -> bool {
        self.at_start.is_some() && FileIdentity::of(&self.path) == self.at_start
    }
}

impl FileIdentity {
    fn of(path: &Path) -> Option<FileIdentity> {
        let metadata = path.metadata().ok()?;
        let is_program = metadata.is_file() && metadata.mode() & 0o100 != 0;
        Some(FileIdentity {
            device: metadata.dev(),
            inode: metadata.ino(),
            modified: if is_program {
                metadata.modified().ok()
            } else {
                None
            },
        })
    }
}

/// A client that leaked a pipe or a lock to us would otherwise wait for the keeper to end.
fn close_inherited_files() {
    let Ok(listing) = std::fs::read_dir("/proc/self/fd") else {
        return;
    };
    let numbers: Vec<i32> = listing
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .collect();
    for number in numbers {
        // The listing's own descriptor is among them, and is closed by now.
        if number > 2 && Path::new(&format!("/proc/self/fd/{number}")).is_symlink() {
            // SAFETY: This process has opened no file that is still open, so nothing in it owns
            // this one.
            drop(unsafe { OwnedFd::from_raw_fd(number) });
        }
    }
}
