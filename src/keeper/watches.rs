//! One watch on each folder that is not ignored, as far as the system has watches to spare. Each
//! file gets one too, because its folder is not told when it gains a hard link.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::{Config, ErrorKind, EventKindMask, INotifyWatcher, RecursiveMode, Watcher};

use super::{Ending, EventHandler, KeeperSettings};
use crate::index::StoredIndex;
use crate::index::keeper_protocol::KeeperFolder;
use crate::repo::FileStamp;

/// Those on which every change passes through this kernel: ext2 to 4, XFS, Btrfs, F2FS, ZFS,
/// bcachefs, tmpfs and overlayfs.
const LOCAL_FILE_SYSTEMS: [u32; 8] = [
    0xef53,
    0x5846_5342,
    0x9123_683e,
    0xf2f5_2010,
    0x2fc1_2fc1,
    0xca45_1a4e,
    0x0102_1994,
    0x794c_7630,
];
/// The second holds the limit of a container, where there is one.
const WATCH_LIMITS: [&str; 2] = [
    "/proc/sys/fs/inotify/max_user_watches",
    "/proc/sys/user/max_inotify_watches",
];
/// Files are watched only where they and the folders take no more than one in so many of the
/// watches allowed.
const FILE_WATCH_SHARE: usize = 4;
const UNWATCHABLE: [io::ErrorKind; 3] = [
    io::ErrorKind::NotFound,
    io::ErrorKind::NotADirectory,
    io::ErrorKind::PermissionDenied,
];

pub struct Watches<'a> {
    settings: &'a KeeperSettings,
    events: &'a Arc<EventHandler>,
    watcher: Option<INotifyWatcher>,
}

/// The watches to add.
struct MissingWatches {
    /// Whether those that there are must be dropped first.
    starts_afresh: bool,
    /// From the root.
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

impl<'a> Watches<'a> {
    pub fn new(settings: &'a KeeperSettings, events: &'a Arc<EventHandler>) -> Watches<'a> {
        Watches {
            settings,
            events,
            watcher: None,
        }
    }

    /// Watches the folders and files of the index, any logs that a viewer shows, and nothing else.
    /// Returns how many watches are new. No claim may stand.
    pub fn cover(&mut self, index: &StoredIndex) -> Result<usize, Ending> {
        let missing = self.record_wanted(index)?;
        let mut watcher = match self.watcher.take() {
            Some(watcher) if !missing.starts_afresh => watcher,
            old => {
                // Its watches count against the limit until it is gone.
                drop(old);
                self.new_watcher()?
            }
        };
        for folder in &missing.folders {
            self.watch_folder(&mut watcher, folder)?;
        }
        for file in &missing.files {
            watch_file(&mut watcher, file)?;
        }
        self.watcher = Some(watcher);
        Ok(missing.folders.len() + missing.files.len())
    }

    /// Tells the event handler what is going to be watched. No watch may be asked for in here,
    /// since the watcher's thread answers that request and takes the handler's lock too.
    fn record_wanted(&self, index: &StoredIndex) -> Result<MissingWatches, Ending> {
        let tree = index.tree();
        let folders = tree.folders().into_iter().map(PathBuf::from);
        let wanted: HashSet<PathBuf> = folders.chain(self.settings.logs_to_follow()).collect();
        let limit = watch_limit();
        // Editors and other tools need watches too.
        if wanted.len() > limit / 2 {
            return Err(Ending::Aside(format!(
                "{} folders would take over half of the {limit} watches allowed; \
                raise fs.inotify.max_user_watches",
                wanted.len()
            )));
        }
        let mut seen = self.events.seen();
        let starts_afresh =
            std::mem::take(&mut seen.are_watches_in_doubt) || !seen.watched.is_subset(&wanted);
        let new_folders: Vec<PathBuf> = wanted
            .iter()
            .filter(|it| starts_afresh || !seen.watched.contains(*it))
            .cloned()
            .collect();
        let mut files = tree.files();
        if wanted.len() + files.len() > limit / FILE_WATCH_SHARE {
            files.clear();
        }
        // Readers check those that have a link already.
        files.retain(|file| !matches!(file.stamp, FileStamp::Linked(_) | FileStamp::Absent));
        if starts_afresh {
            seen.watched_files.clear();
        }
        let mut new_files = Vec::new();
        for file in files {
            if seen.watched_files.insert(file.path.as_str().into()) {
                new_files.push(self.settings.repo.absolute(&file.path));
            }
        }
        seen.watched = wanted;
        Ok(MissingWatches {
            starts_afresh,
            folders: new_folders,
            files: new_files,
        })
    }

    fn watch_folder(&self, watcher: &mut INotifyWatcher, folder: &Path) -> Result<(), Ending> {
        let Err(error) = watch(watcher, &self.settings.repo.root().join(folder)) else {
            return Ok(());
        };
        match error.kind() {
            // A change of its mode shows in the folder above.
            io::ErrorKind::PermissionDenied => {}
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                self.events.seen().are_watches_in_doubt = true;
            }
            _ => return Err(aside(error)),
        }
        Ok(())
    }

    fn new_watcher(&self) -> Result<INotifyWatcher, Ending> {
        let events = Arc::clone(self.events);
        // A write through a memory map shows only when the file is closed.
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let mut watcher = INotifyWatcher::new(move |event| events.handle(event), config)
            .map_err(to_io_error)
            .map_err(aside)?;
        watch(
            &mut watcher,
            KeeperFolder::of(&self.settings.cache).0.path(),
        )
        .map_err(aside)?;
        Ok(watcher)
    }
}

fn watch_limit() -> usize {
    let limits = WATCH_LIMITS
        .iter()
        .filter_map(|file| std::fs::read_to_string(file).ok()?.trim().parse().ok());
    limits.min().unwrap_or(usize::MAX)
}

fn watch_file(watcher: &mut INotifyWatcher, file: &Path) -> Result<(), Ending> {
    let watched = watcher.watch(file, RecursiveMode::NonRecursive);
    match watched.map_err(to_io_error) {
        Ok(()) => Ok(()),
        // Its folder's watch shows when it comes back or becomes readable.
        Err(error) if UNWATCHABLE.contains(&error.kind()) => Ok(()),
        Err(error) => Err(aside(error)),
    }
}

fn watch(watcher: &mut INotifyWatcher, folder: &Path) -> io::Result<()> {
    if !LOCAL_FILE_SYSTEMS.contains(&(rustix::fs::statfs(folder)?.f_type as u32)) {
        return Err(io::Error::other(format!(
            "{} is not on a local disk, so a change could go unseen",
            folder.display()
        )));
    }
    // Without its last slash, which the events' paths would keep.
    watcher
        .watch(folder.components().as_path(), RecursiveMode::NonRecursive)
        .map_err(to_io_error)
}

fn to_io_error(error: notify::Error) -> io::Error {
    match error.kind {
        ErrorKind::Io(error) => error,
        ErrorKind::PathNotFound => io::ErrorKind::NotFound.into(),
        ErrorKind::MaxFilesWatch => {
            io::Error::other("the system has no watches left; raise fs.inotify.max_user_watches")
        }
        _ => io::Error::other(error),
    }
}

fn aside(error: io::Error) -> Ending {
    Ending::Aside(error.to_string())
}
