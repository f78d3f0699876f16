//! Git overwrites an ignored file without a word, so a pull that brings a shared log would destroy
//! a private one of the same id. Each private log therefore has a second name, a hard link that git
//! never sees.

use super::{Record, layout, log};
use crate::repo::ConfinedPath;

/// Called after each append to a private log. A file system without hard links goes without.
pub fn keep(notebook: &ConfinedPath, id: &str) {
    let copy = copy_of(notebook, id);
    let _ = copy.remove_file();
    let _ = folder(notebook)
        .create_dir()
        .and_then(|()| layout::log_file(notebook, id).hard_link(&copy));
}

/// The records of a private log that was replaced by `current`. A log that shares any record with
/// its copy was edited, not replaced, and one that is gone was deleted on purpose.
pub fn displaced(notebook: &ConfinedPath, id: &str, current: &[Record]) -> Vec<Record> {
    let copy = copy_of(notebook, id);
    if current.is_empty() || !is_only_name(&copy) {
        return Vec::new();
    }
    let kept = log::read(&copy, id, &mut Vec::new());
    if kept
        .iter()
        .any(|record| current.iter().any(|other| other.time == record.time))
    {
        Vec::new()
    } else {
        kept
    }
}

/// Drops the copies of deleted logs, which may have held a secret.
pub fn tidy(notebook: &ConfinedPath) {
    let ids = log::ids_in(&folder(notebook)).unwrap_or_default();
    let logs = log::ids_in(&layout::logs_folder(notebook)).unwrap_or_default();
    for id in ids.difference(&logs) {
        discard(notebook, id);
    }
}

pub fn discard(notebook: &ConfinedPath, id: &str) {
    let _ = copy_of(notebook, id).remove_file();
}

pub fn discard_all(notebook: &ConfinedPath) {
    let _ = folder(notebook).remove_all();
}

#[cfg(unix)]
fn is_only_name(file: &ConfinedPath) -> bool {
    file.path()
        .symlink_metadata()
        .is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) == 1)
}

#[cfg(not(unix))]
fn is_only_name(file: &ConfinedPath) -> bool {
    file.exists()
}

fn folder(notebook: &ConfinedPath) -> ConfinedPath {
    layout::local_folder(notebook).join("logs")
}

fn copy_of(notebook: &ConfinedPath, id: &str) -> ConfinedPath {
    folder(notebook).join([id, layout::LOG_ENDING].concat())
}
