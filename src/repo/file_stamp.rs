//! Stat data reduced to one number, to tell without reading a file that it has not changed.

use std::fs::File;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

#[cfg(unix)]
use rustix::fs::{Mode, OFlags};
use serde::{Deserialize, Serialize};

/// A second write within one tick of the file system's clock leaves the same stat data.
const FINE_CLOCK_TICK: Duration = Duration::from_millis(25);
/// FAT, and some network drives, keep whole or even double seconds.
const COARSE_CLOCK_TICK: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileStamp {
    /// Never taken, or taken so soon after a write that it proves nothing.
    #[default]
    Unproven,
    Absent,
    Settled(#[serde(with = "postcard::fixint::le")] u64),
    /// Settled too, of a file that has another hard link. A watch on its folder misses a write
    /// through that.
    Linked(#[serde(with = "postcard::fixint::le")] u64),
}

impl FileStamp {
    /// Follows links. `now` must be a time from before the call.
    pub fn of_path(path: &Path, now: SystemTime) -> FileStamp {
        FileStamp::of(Stat::of_path(path), now)
    }

    pub fn of_file(file: &File, now: SystemTime) -> FileStamp {
        FileStamp::of(Stat::of_file(file), now)
    }

    fn of(stat: Option<Stat>, now: SystemTime) -> FileStamp {
        let Some(stat) = stat else {
            return FileStamp::Absent;
        };
        let tick = if stat.changed.subsec_nanos() == 0 {
            COARSE_CLOCK_TICK
        } else {
            FINE_CLOCK_TICK
        };
        if stat.changed + tick > since_epoch(now) {
            return FileStamp::Unproven;
        }
        let hash = foldhash::quality::FixedState::default().hash_one(&stat);
        if stat.is_file && stat.names > 1 {
            FileStamp::Linked(hash)
        } else {
            FileStamp::Settled(hash)
        }
    }

    /// Whether nothing can have changed between the two stamps.
    pub fn proves_same_as(self, earlier: FileStamp) -> bool {
        self == earlier && self != FileStamp::Unproven
    }
}

/// Stamps the files and folders under one root, without following links.
pub struct FileStamper {
    pub root: PathBuf,
    pub now: SystemTime,
    /// A sweep is mostly the kernel walking paths, and from here they are shorter.
    #[cfg(unix)]
    opened_root: Option<File>,
}

impl FileStamper {
    pub fn new(root: &Path) -> FileStamper {
        FileStamper {
            root: root.to_owned(),
            now: SystemTime::now(),
            #[cfg(unix)]
            opened_root: File::open(root).ok(),
        }
    }

    /// For the files of one folder, whose own names are the shortest paths of all.
    pub fn within(&self, folder: &str) -> FileStamper {
        FileStamper {
            root: self.root.join(folder),
            now: self.now,
            #[cfg(unix)]
            opened_root: self.opened_root.as_ref().and_then(|root| {
                let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
                rustix::fs::openat(
                    root,
                    if folder.is_empty() { "." } else { folder },
                    flags,
                    Mode::empty(),
                )
                .ok()
                .map(File::from)
            }),
        }
    }

    /// Through a link too. `relative` is empty or ends in `/`.
    pub fn folder(&self, relative: &str) -> FileStamp {
        FileStamp::of(self.stat(&[relative, "."].concat()), self.now)
    }

    /// Anything but a regular file is absent.
    pub fn file(&self, relative: &str) -> FileStamp {
        FileStamp::of(self.stat(relative).filter(|stat| stat.is_file), self.now)
    }

    /// The same for paths that no listing led to, where a folder on the way may have become a link.
    pub fn distant_files<'a>(&self, paths: impl Iterator<Item = &'a str>) -> Vec<FileStamp> {
        let mut stamps = Vec::new();
        let mut latest_folder = "";
        let mut is_reachable = true;
        for path in paths {
            let folder = &path[..path.rfind('/').map_or(0, |at| at + 1)];
            if folder != latest_folder {
                latest_folder = folder;
                is_reachable = self.has_only_folders_on_the_way(folder);
            }
            stamps.push(if is_reachable {
                self.file(path)
            } else {
                FileStamp::Absent
            });
        }
        stamps
    }

    fn has_only_folders_on_the_way(&self, folder: &str) -> bool {
        folder
            .match_indices('/')
            .all(|(at, _)| self.stat(&folder[..at]).is_some_and(|stat| stat.is_folder))
    }

    #[cfg(unix)]
    fn stat(&self, relative: &str) -> Option<Stat> {
        rustix::fs::statat(
            self.opened_root.as_ref()?,
            relative,
            rustix::fs::AtFlags::SYMLINK_NOFOLLOW,
        )
        .ok()
        .map(Stat::from)
    }

    #[cfg(not(unix))]
    fn stat(&self, relative: &str) -> Option<Stat> {
        self.root
            .join(relative)
            .symlink_metadata()
            .ok()
            .map(Stat::from)
    }
}

#[derive(Hash)]
struct Stat {
    /// On Unix the inode change time, which unlike the modification time cannot be set back.
    changed: Duration,
    identity: u64,
    bytes: u64,
    names: u64,
    is_file: bool,
    is_folder: bool,
}

#[cfg(unix)]
impl Stat {
    fn of_path(path: &Path) -> Option<Stat> {
        rustix::fs::stat(path).ok().map(Stat::from)
    }

    fn of_file(file: &File) -> Option<Stat> {
        rustix::fs::fstat(file).ok().map(Stat::from)
    }

    // The fields' types differ from one system to another.
    #[allow(clippy::unnecessary_cast)]
    fn from(stat: rustix::fs::Stat) -> Stat {
        // Some file systems keep no true change time, so the modification time counts too.
        let modified = (stat.st_mtime as u64).rotate_left(32) ^ stat.st_mtime_nsec as u64;
        Stat {
            changed: Duration::new(stat.st_ctime.max(0) as u64, stat.st_ctime_nsec as u32),
            identity: stat.st_ino as u64 ^ modified,
            bytes: stat.st_size as u64,
            names: stat.st_nlink as u64,
            is_file: rustix::fs::FileType::from_raw_mode(stat.st_mode).is_file(),
            is_folder: rustix::fs::FileType::from_raw_mode(stat.st_mode).is_dir(),
        }
    }
}

#[cfg(not(unix))]
impl Stat {
    fn of_path(path: &Path) -> Option<Stat> {
        path.metadata().ok().map(Stat::from)
    }

    fn of_file(file: &File) -> Option<Stat> {
        file.metadata().ok().map(Stat::from)
    }

    fn from(metadata: std::fs::Metadata) -> Stat {
        Stat {
            changed: metadata.modified().map_or(Duration::ZERO, since_epoch),
            identity: metadata
                .created()
                .map_or(Duration::ZERO, since_epoch)
                .as_nanos() as u64,
            bytes: metadata.len(),
            names: 1,
            is_file: metadata.is_file(),
            is_folder: metadata.is_dir(),
        }
    }
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_as_new_as_the_write_proves_nothing() {
        let before_the_write = SystemTime::now();
        let file = tempfile::NamedTempFile::new().unwrap();
        let racy = FileStamp::of_path(file.path(), before_the_write);
        assert!(!racy.proves_same_as(racy));
        let settled = FileStamp::of_path(file.path(), before_the_write + Duration::from_secs(3600));
        assert!(settled.proves_same_as(settled));
    }
}
