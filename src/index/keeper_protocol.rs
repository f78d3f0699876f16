//! How a reader learns from the keeper that it can skip the sweep. They share only files and a file
//! lock, since a sandboxed shell has no sockets and sees no other process.
//!
//! While the keeper knows of no change, its claim names the manifest that is current. A reader
//! creates a marker, which reaches the keeper as an event after those of every earlier change. The
//! keeper withdraws its claim at a change, and deletes each marker. So a claim that outlasts the
//! marker holds.

use std::fs::{self, File};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use crate::repo::{ConfinedPath, FileStamp, disk};
use crate::store::{VERSION, encode};

pub const MARKER_PREFIX: &str = "ask-";
/// A keeper that is slower than this is no help.
const PATIENCE: Duration = Duration::from_millis(25);
const MAX_CLAIM_BYTES: u64 = 1024;
const TIME_ASIDE: Duration = Duration::from_secs(600);

/// The files in which a keeper and others meet.
pub struct KeeperFolder(pub ConfinedPath);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct KeeperClaim {
    version: String,
    /// Of the manifest's file, whose seal the keeper has checked.
    pub(super) manifest: FileStamp,
}

pub(super) struct KeeperQuestion {
    folder: KeeperFolder,
    marker: ConfinedPath,
    pub claim: KeeperClaim,
}

#[cfg_attr(
    not(target_os = "linux"),
    expect(dead_code, reason = "some are for the keeper alone")
)]
impl KeeperFolder {
    pub fn of(cache: &ConfinedPath) -> KeeperFolder {
        KeeperFolder(cache.join("keeper"))
    }

    /// The keeper holds it for as long as it lives.
    pub fn lock_file(&self) -> ConfinedPath {
        self.0.join("lock")
    }

    pub fn is_kept(&self) -> bool {
        self.lock_file()
            .open()
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
    }

    /// Takes the lock for a new keeper, and clears away what an earlier one left.
    pub fn take_over(&self) -> std::io::Result<File> {
        // Not `create_dir_all`: a cache that has just been deleted must not come back.
        let _ = self.0.create_dir();
        let lock = self.lock_file().open_to_write()?;
        lock.try_lock()?;
        // First, since a marker that goes while a claim stands confirms it.
        self.withdraw_claim()?;
        for name in self.0.list()? {
            let leftover = self.0.join(name);
            if leftover != self.lock_file() {
                let _ = leftover.remove_file();
            }
        }
        Ok(lock)
    }

    /// Only shown to people, so a failure to write it is no harm.
    pub fn record_pid(&self, pid: u32) {
        let _ = self
            .0
            .join("pid")
            .write_disposable(pid.to_string().as_bytes());
    }

    pub fn pid(&self) -> Option<u32> {
        self.0.join("pid").read_text().ok()?.parse().ok()
    }

    /// The keeper ends when this appears.
    pub fn stop_file(&self) -> ConfinedPath {
        self.0.join("stop")
    }

    /// No keeper is started for a while.
    pub fn step_aside(&self, reason: &str) {
        let _ = self.0.join("aside").write_disposable(reason.as_bytes());
    }

    pub fn reason_aside(&self) -> Option<String> {
        let file = self.0.join("aside");
        let age = file.modified().ok()?.elapsed().ok()?;
        if age >= TIME_ASIDE {
            return None;
        }
        file.read_text().ok()
    }

    pub fn forget_aside(&self) {
        let _ = self.0.join("aside").remove_file();
    }

    pub fn claim(&self, manifest: FileStamp) -> std::io::Result<()> {
        let claim = KeeperClaim {
            version: VERSION.to_owned(),
            manifest,
        };
        self.0.join("claim").write_disposable(&encode(&claim))
    }

    pub fn withdraw_claim(&self) -> std::io::Result<()> {
        disk::if_found(self.0.join("claim").remove_file()).map(drop)
    }

    pub fn current_claim(&self) -> Option<KeeperClaim> {
        let bytes = self.0.join("claim").read(MAX_CLAIM_BYTES).ok()?;
        let claim: KeeperClaim = postcard::from_bytes(&bytes).ok()?;
        (claim.version == VERSION).then_some(claim)
    }
}

impl KeeperQuestion {
    /// `None` if there is no keeper with a claim to ask.
    pub fn ask(cache: &ConfinedPath) -> Option<KeeperQuestion> {
        let folder = KeeperFolder::of(cache);
        let claim = folder.current_claim()?;
        if !folder.is_kept() {
            return None;
        }
        // Sandboxes reuse process ids.
        let nanos = SystemTime::now()
            .duration_since(SystemTime::UNIX_EPOCH)
            .ok()?
            .as_nanos();
        let marker = folder
            .0
            .join(format!("{MARKER_PREFIX}{}-{nanos}", std::process::id()));
        marker.create_new().ok()?;
        Some(KeeperQuestion {
            folder,
            marker,
            claim,
        })
    }

    /// Whether the keeper, having seen everything up to the question, still stands by this
    /// manifest.
    pub fn is_confirmed(&self, manifest: FileStamp) -> bool {
        let deadline = Instant::now() + PATIENCE;
        while self.marker.path().exists() {
            if Instant::now() > deadline {
                return false;
            }
            std::thread::sleep(Duration::from_micros(40));
        }
        self.folder
            .current_claim()
            .is_some_and(|claim| claim.manifest.proves_same_as(manifest))
    }
}

impl Drop for KeeperQuestion {
    fn drop(&mut self) {
        // Usually the keeper has.
        let _ = self.marker.remove_file();
    }
}
