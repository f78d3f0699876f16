//! Folds the change files into the logs, where the npm tool can read them. A file goes only once
//! its record has been read back from the log, and an open branch, which only adds files, still
//! merges.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::lock::cannot_write;
use super::record::{self, Origin, Record};
use super::{Notebook, change, fold, id, layout, log, sharing, uncommitted};
use crate::repo::ConfinedPath;

/// Each write reads them all, and a folder of many more is hard to browse.
pub const WORTH_COMPACTING: usize = 200;

#[derive(Default)]
pub struct Compacted {
    pub files: usize,
    pub notes: usize,
    /// Each id with the reason why files of it stay.
    pub left: Vec<(String, String)>,
}

impl Notebook {
    pub fn compact(&self) -> Result<Compacted> {
        let mut lock = self.lock()?;
        lock.standing.require_shared()?;
        lock.lock_shared()?;
        let store = lock.shared();
        let tracked = sharing::tracked_files(&self.repo);
        let mut compacted = Compacted::default();
        let mut folded = HashSet::new();
        for (id, names) in lock.notebook.change_files()? {
            let mut problems = Vec::new();
            let mut files = Vec::new();
            for name in names {
                let record = change::read(&layout::changes_folder(store), &name, &mut problems);
                files.extend(record.map(|record| (name, record)));
            }
            let (names, records): (Vec<String>, Vec<Record>) = files.into_iter().unzip();
            if !names.is_empty() {
                let is_shared_log = lock.notebook.stores().is_shared_log(&id);
                match add_to_log(store, &id, records, is_shared_log, &tracked) {
                    Ok(()) => {
                        compacted.notes += 1;
                        folded.extend(names);
                    }
                    Err(problem) => problems.push(problem),
                }
            }
            let left = problems.into_iter().map(|problem| (id.clone(), problem));
            compacted.left.extend(left);
        }
        if folded.is_empty() {
            return Ok(compacted);
        }
        uncommitted::follow_to_logs(&self.repo, &lock.private, |name| folded.contains(name))
            .map_err(|error| cannot_write(&lock.private, &error))?;
        sharing::create_shared_files(store).map_err(|error| cannot_write(store, &error))?;
        for name in &folded {
            let file = layout::changes_folder(store).join(name);
            file.remove_all()
                .map_err(|error| cannot_write(store, &error))?;
        }
        compacted.files = folded.len();
        Ok(compacted)
    }
}

fn add_to_log(
    store: &ConfinedPath,
    id: &str,
    records: Vec<Record>,
    is_shared_log: bool,
    tracked: &BTreeSet<String>,
) -> Result<(), String> {
    let file = layout::log_file(store, id);
    if !is_shared_log {
        return Err("a private log is in the place of its own; run `coldstart kb migrate`".into());
    }
    if !file.exists() {
        if id::is_reserved(id) {
            return Err("Windows would refuse the name of its log".to_owned());
        }
        if tracked.contains(&format!("{}/{}", layout::LOGS_FOLDER, layout::log_name(id))) {
            return Err("git tracks its log, which is not checked out; restore it".to_owned());
        }
    }
    let logged = log::read(&file, id, Origin::SharedLog, &mut Vec::new());
    let missing = missing_from(&logged, &records);
    if would_hide_text(id, &logged, &missing) {
        return Err("a write by the npm tool disputes it; settle that first".to_owned());
    }
    if missing.is_empty() {
        return Ok(());
    }
    layout::logs_folder(store)
        .create_dir()
        .and_then(|()| log::append(&file, &missing))
        .map_err(|error| format!("cannot write {}: {error}", file.display()))?;
    let read_back = log::read(&file, id, Origin::SharedLog, &mut Vec::new());
    if missing_from(&read_back, &records).is_empty() {
        Ok(())
    } else {
        Err(format!("{} did not read back whole", file.display()))
    }
}

/// In fold order. A squash or a cherry-pick can bring back a file that was compacted already.
fn missing_from(logged: &[Record], records: &[Record]) -> Vec<Record> {
    let mut missing = record::in_fold_order(records.to_vec());
    missing.retain(|record| {
        let is_same = |other: &Record| other.time == record.time && other.fields == record.fields;
        !logged.iter().any(is_same)
    });
    missing
}

/// A record of the npm tool replaces every earlier text in its log, although its writer saw none of
/// the change files.
fn would_hide_text(id: &str, logged: &[Record], added: &[Record]) -> bool {
    let mut records = record::in_fold_order([logged, added].concat());
    let statements =
        |records: &[Record]| fold::fold(id, records, &mut Vec::new()).map(|note| note.statements());
    let before = statements(&records).unwrap_or_default();
    for record in &mut records {
        record.origin = Origin::SharedLog;
    }
    let after = statements(&records).unwrap_or_default();
    before.iter().any(|said| !after.contains(said))
}
