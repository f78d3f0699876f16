//! How a reader learns from the keeper that it can skip the sweep. They share only files and a file
//! lock, since a sandboxed shell has no sockets and sees no other process.
//!
//! While the keeper knows of no change, its claim names the manifest that is current. A reader creates
//! a marker, which reaches the keeper as an event after those of every earlier change. The keeper
//! withdraws its claim at a change, and deletes each marker. So a claim that outlasts the marker holds.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::manifest::VERSION;
use super::stored::encode;
use crate::repo::{Stamp, disk};

pub const MARKER_PREFIX: &str = "ask-";
/// A keeper that is slower than this is no help.
const PATIENCE: Duration = Duration::from_millis(25);
const TIME_ASIDE: Duration = Duration::from_secs(600);

/// The files in which a keeper and others meet.
pub struct KeeperFolder(pub PathBuf);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    version: String,
    /// Of the manifest's file, whose seal the keeper has checked.
    pub(super) manifest: Stamp,
}

pub(super) struct Question {
    folder: KeeperFolder,
    marker: PathBuf,
    pub claim: Claim,
}

#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "some are for the keeper alone"))]
impl KeeperFolder {
    pub fn of(cache: &Path) -> KeeperFolder {
        KeeperFolder(cache.join("keeper"))
    }

    /// The keeper holds it for as long as it lives.
    pub fn lock_file(&self) -> PathBuf {
        self.0.join("lock")
    }

    pub fn is_kept(&self) -> bool {
        File::open(self.lock_file())
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
    }

    /// Takes the lock for a new keeper, and clears away what an earlier one left.
    pub fn take_over(&self) -> std::io::Result<File> {
        // Not `create_dir_all`: a cache that has just been deleted must not come back.
        let _ = fs::create_dir(&self.0);
        let lock = disk::open_lock_file(&self.lock_file())?;
        lock.try_lock()?;
        // First, since a marker that goes while a claim stands confirms it.
        self.withdraw_claim()?;
        let leftovers = fs::read_dir(&self.0)?.flatten().filter(|entry| entry.path() != self.lock_file());
        leftovers.for_each(|entry| drop(fs::remove_file(entry.path())));
        Ok(lock)
    }

    /// Only shown to people, so a failure to write it is no harm.
    pub fn record_pid(&self, pid: u32) {
        let _ = fs::write(self.0.join("pid"), pid.to_string());
    }

    pub fn pid(&self) -> Option<u32> {
        fs::read_to_string(self.0.join("pid")).ok()?.parse().ok()
    }

    /// The keeper ends when this appears.
    pub fn stop_file(&self) -> PathBuf {
        self.0.join("stop")
    }

    /// No keeper is started for a while.
    pub fn step_aside(&self, reason: &str) {
        let _ = fs::write(self.0.join("aside"), reason);
    }

    pub fn reason_aside(&self) -> Option<String> {
        let file = self.0.join("aside");
        file.metadata().ok()?.modified().ok()?.elapsed().ok().filter(|&age| age < TIME_ASIDE)?;
        fs::read_to_string(file).ok()
    }

    pub fn forget_aside(&self) {
        let _ = fs::remove_file(self.0.join("aside"));
    }

    pub fn claim(&self, manifest: Stamp) -> std::io::Result<()> {
        disk::write_disposable(&self.0.join("claim"), &encode(&Claim { version: VERSION.to_owned(), manifest }))
    }

    pub fn withdraw_claim(&self) -> std::io::Result<()> {
        disk::if_found(fs::remove_file(self.0.join("claim"))).map(drop)
    }

    pub fn current_claim(&self) -> Option<Claim> {
        postcard::from_bytes(&fs::read(self.0.join("claim")).ok()?).ok().filter(|it: &Claim| it.version == VERSION)
    }
}

impl Question {
    /// `None` if there is no keeper with a claim to ask.
    pub fn ask(cache: &Path) -> Option<Question> {
        let folder = KeeperFolder::of(cache);
        let claim = folder.current_claim().filter(|_| folder.is_kept())?;
        // Sandboxes reuse process ids.
        let nanos = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).ok()?.as_nanos();
        let marker = folder.0.join(format!("{MARKER_PREFIX}{}-{nanos}", std::process::id()));
        File::create_new(&marker).ok()?;
        Some(Question { folder, marker, claim })
    }

    /// Whether the keeper, having seen everything up to the question, still stands by this manifest.
    pub fn is_confirmed(&self, manifest: Stamp) -> bool {
        let deadline = Instant::now() + PATIENCE;
        while self.marker.exists() {
            if Instant::now() > deadline {
                return false;
            }
            std::thread::sleep(Duration::from_micros(40));
        }
        self.folder.current_claim().is_some_and(|claim| claim.manifest.proves_same_as(manifest))
    }
}

impl Drop for Question {
    fn drop(&mut self) {
        // Usually the keeper has.
        let _ = fs::remove_file(&self.marker);
    }
}
