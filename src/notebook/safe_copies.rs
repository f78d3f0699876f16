//! Git overwrites an ignored file without a word, so a pull that brings a shared log would destroy a
//! private one of the same id. Each private log therefore has a second name, a hard link that git never sees.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Record, layout, log};

/// Called after each append to a private log. A file system without hard links goes without.
pub fn keep(notebook: &Path, id: &str) {
    let copy = copy_of(notebook, id);
    let _ = fs::remove_file(&copy);
    let _ = fs::create_dir_all(folder(notebook)).and_then(|()| fs::hard_link(layout::log_file(notebook, id), copy));
}

/// The records of a private log that was replaced by `current`. A log that shares any record with
/// its copy was edited, not replaced, and one that is gone was deleted on purpose.
pub fn displaced(notebook: &Path, id: &str, current: &[Record]) -> Vec<Record> {
    let copy = copy_of(notebook, id);
    if current.is_empty() || !is_only_name(&copy) {
        return Vec::new();
    }
    let kept = log::read(&copy, id, &mut Vec::new());
    if kept.iter().any(|record| current.iter().any(|other| other.time == record.time)) { Vec::new() } else { kept }
}

/// Drops the copies of deleted logs, which may have held a secret.
pub fn tidy(notebook: &Path) {
    let ids = log::ids_in(&folder(notebook)).unwrap_or_default();
    let logs = log::ids_in(&layout::logs_folder(notebook)).unwrap_or_default();
    ids.difference(&logs).for_each(|id| drop(fs::remove_file(copy_of(notebook, id))));
}

pub fn discard(notebook: &Path, id: &str) {
    let _ = fs::remove_file(copy_of(notebook, id));
}

pub fn discard_all(notebook: &Path) {
    let _ = fs::remove_dir_all(folder(notebook));
}

#[cfg(unix)]
fn is_only_name(file: &Path) -> bool {
    file.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) == 1)
}

#[cfg(not(unix))]
fn is_only_name(file: &Path) -> bool {
    file.exists()
}

fn folder(notebook: &Path) -> PathBuf {
    layout::local_folder(notebook).join("logs")
}

fn copy_of(notebook: &Path, id: &str) -> PathBuf {
    folder(notebook).join([id, layout::LOG_ENDING].concat())
}
