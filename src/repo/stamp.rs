//! Stat data reduced to one number, to tell without reading a file that it has not changed.

use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// A second write within one tick of the file system's clock leaves the same stat data.
const FINE_CLOCK_TICK: Duration = Duration::from_millis(25);
/// FAT, and some network drives, keep whole or even double seconds.
const COARSE_CLOCK_TICK: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stamp {
    /// Never taken, or taken so soon after a write that it proves nothing.
    #[default]
    Unproven,
    Absent,
    Settled(#[serde(with = "postcard::fixint::le")] u64),
}

impl Stamp {
    /// `now` must be a time from before `metadata` was read.
    pub fn of(metadata: &Metadata, now: SystemTime) -> Stamp {
        let (changed, identity) = change_time_and_identity(metadata);
        let tick = if changed.subsec_nanos() == 0 { COARSE_CLOCK_TICK } else { FINE_CLOCK_TICK };
        if changed + tick > since_epoch(now) {
            return Stamp::Unproven;
        }
        let mut hasher = DefaultHasher::new();
        (changed, identity, metadata.len(), metadata.modified().ok()).hash(&mut hasher);
        Stamp::Settled(hasher.finish())
    }

    pub fn of_path(path: &Path, now: SystemTime) -> Stamp {
        fs::metadata(path).map_or(Stamp::Absent, |metadata| Stamp::of(&metadata, now))
    }

    /// Whether nothing can have changed between the two stamps.
    pub fn proves_same_as(self, earlier: Stamp) -> bool {
        self == earlier && self != Stamp::Unproven
    }
}

/// The inode change time cannot be set back, unlike the modification time.
#[cfg(unix)]
fn change_time_and_identity(metadata: &Metadata) -> (Duration, u64) {
    use std::os::unix::fs::MetadataExt;
    (Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32), metadata.ino())
}

#[cfg(not(unix))]
fn change_time_and_identity(metadata: &Metadata) -> (Duration, u64) {
    let created = metadata.created().map_or(Duration::ZERO, since_epoch);
    (metadata.modified().map_or(Duration::ZERO, since_epoch), created.as_nanos() as u64)
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_as_new_as_the_write_proves_nothing() {
        let before_the_write = SystemTime::now();
        let file = tempfile::NamedTempFile::new().unwrap();
        let racy = Stamp::of_path(file.path(), before_the_write);
        assert!(!racy.proves_same_as(racy));
        let settled = Stamp::of_path(file.path(), before_the_write + Duration::from_secs(3600));
        assert!(settled.proves_same_as(settled));
    }
}
