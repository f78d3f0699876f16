//! What outlasts a session in its checkout: a copy of each noted file as it was read, since a hook
//! cannot ask git for it, and a mark on each that was edited. Losing either loses no note.

use chrono::Utc;
use serde::{Deserialize, Serialize};

use crate::notebook::FileVersion;
use crate::repo::{ConfinedPath, MAX_FILE_BYTES, Repo, RepoPath};
use crate::session::digest::digest;

/// Text grows as it is decoded.
const MAX_COPY_BYTES: u64 = 3 * MAX_FILE_BYTES;
const MAX_MARK_BYTES: u64 = 100;

/// A file as an agent read it before editing it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Baseline {
    /// Names its copy.
    digest: u64,
    /// In milliseconds since the epoch.
    pub read_at: i64,
}

pub fn folder(repo: &Repo) -> ConfinedPath {
    repo.local_dir().join("unsettled").private()
}

/// Only in a settings file are secrets masked in the copy. Others are masked when it is shown.
pub fn copy(repo: &Repo, source: &FileVersion) -> Option<Baseline> {
    let text = source.text()?;
    let baseline = Baseline {
        digest: digest(source.hash()),
        read_at: Utc::now().timestamp_millis(),
    };
    write_once(&copy_file(repo, baseline), text.as_bytes()).then_some(baseline)
}

pub fn read_copy(repo: &Repo, path: &RepoPath, baseline: Baseline) -> Option<FileVersion> {
    let bytes = copy_file(repo, baseline).read(MAX_COPY_BYTES).ok()?;
    Some(FileVersion::new(repo, path.clone(), bytes))
}

/// An earlier mark stands, since its baseline is from before both edits.
pub fn leave_unsettled(repo: &Repo, path: &RepoPath, baseline: Option<&Baseline>) {
    write_once(
        &mark_file(repo, path),
        &serde_json::to_vec(&baseline).unwrap_or_default(),
    );
}

/// If the file has a mark, its baseline, if it has one.
pub fn left_unsettled(repo: &Repo, path: &RepoPath) -> Option<Option<Baseline>> {
    let bytes = mark_file(repo, path).read(MAX_MARK_BYTES).ok()?;
    Some(serde_json::from_slice(&bytes).unwrap_or_default())
}

pub fn mark_settled(repo: &Repo, path: &RepoPath) {
    let _ = mark_file(repo, path).remove_file();
}

/// Returns whether the file is there.
fn write_once(file: &ConfinedPath, bytes: &[u8]) -> bool {
    // Not `create_dir_all`: a hook that races with `unwire` must not bring our folder back.
    file.exists() || (file.parent().create_dir().is_ok() && file.write_perishable(bytes).is_ok())
}

fn copy_file(repo: &Repo, baseline: Baseline) -> ConfinedPath {
    folder(repo).join(format!("{:016x}.read", baseline.digest))
}

fn mark_file(repo: &Repo, path: &RepoPath) -> ConfinedPath {
    folder(repo).join(format!("{:016x}.edited", digest(path)))
}
