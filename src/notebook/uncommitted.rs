//! Until it is committed, a shared write is an untracked file, which `git clean` or the removal of
//! a worktree deletes. A journal in the private store keeps a copy, to become a private note then.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::record::{Origin, Record, RecordTag};
use super::{Notebook, layout, log};
use crate::repo::{ConfinedPath, Repo, disk, git};

const MAX_JOURNAL_BYTES: u64 = 1 << 30;
const MAIN_JOURNAL: &str = "main.jsonl";
const WORKTREE_PREFIX: &str = "worktree-";

#[derive(Serialize, Deserialize)]
struct Entry {
    id: String,
    /// The file that holds the record, from the shared store's folder.
    file: String,
    /// No commit that this one contains can have that file.
    head: Option<String>,
    record: Value,
}

pub(super) fn keep(
    repo: &Repo,
    store: &ConfinedPath,
    id: &str,
    name: &str,
    record: &Record,
) -> io::Result<()> {
    if repo.git().is_none() {
        return Ok(());
    }
    let entry = Entry {
        id: id.to_owned(),
        file: format!("{}/{name}", layout::CHANGES_FOLDER),
        head: repo.head(),
        record: record.fields.clone().into(),
    };
    let folder = layout::uncommitted_folder(store);
    folder.create_dir()?;
    log::append_lines(&folder.join(own_journal(repo)), line_of(&entry))
}

/// After a compaction, the records of these notes are in their logs.
pub(super) fn follow_to_logs(
    repo: &Repo,
    store: &ConfinedPath,
    is_compacted: impl Fn(&str) -> bool,
) -> io::Result<()> {
    let journal = layout::uncommitted_folder(store).join(own_journal(repo));
    let mut entries = read(&journal)?;
    for entry in &mut entries {
        if let Some((layout::CHANGES_FOLDER, name)) = entry.file.split_once('/')
            && is_compacted(name)
        {
            entry.file = format!("{}/{}", layout::LOGS_FOLDER, layout::log_name(&entry.id));
        }
    }
    write(&journal, &entries)
}

pub(super) fn forget(store: &ConfinedPath, id: &str) -> io::Result<()> {
    let folder = layout::uncommitted_folder(store);
    for name in folder.list()? {
        let mut entries = read(&folder.join(&name))?;
        entries.retain(|entry| entry.id != id);
        write(&folder.join(&name), &entries)?;
    }
    Ok(())
}

impl Notebook {
    /// Makes private notes of the shared writes that were deleted before any commit or stash had
    /// them, and returns their ids. It may start git, so it is not for hooks.
    pub fn recover_uncommitted(&self) -> Result<BTreeSet<String>> {
        let stores = self.stores();
        let folder = layout::uncommitted_folder(&stores.private);
        let names = folder.list()?;
        let mut recovered = BTreeSet::new();
        let Some(git) = self.repo.git() else {
            return Ok(recovered);
        };
        if names.is_empty() {
            return Ok(recovered);
        }
        // Whoever holds it may be about to write a file that the journal already names.
        let _lock = stores.lock_private(Duration::ZERO)?;
        let worktrees = git.linked_worktrees();
        for name in names {
            let worktree = name.strip_prefix(WORKTREE_PREFIX);
            let worktree = worktree.and_then(|rest| rest.strip_suffix(layout::LOG_ENDING));
            if name == own_journal(&self.repo) {
                let is_there = |entry: &Entry| entry.is_in(&stores.shared);
                recovered.extend(self.settle(&folder.join(name), is_there)?);
            } else if worktree.is_some_and(|worktree| !worktrees.contains_key(worktree)) {
                recovered.extend(self.settle(&folder.join(name), |_| false)?);
            }
        }
        Ok(recovered)
    }

    /// Drops the entries that git has, and recovers those whose file is gone.
    fn settle(
        &self,
        journal: &ConfinedPath,
        is_there: impl Fn(&Entry) -> bool,
    ) -> Result<Vec<String>> {
        let entries = read(journal)?;
        let count = entries.len();
        let head = self.repo.head();
        let mut committed_since = BTreeMap::new();
        let mut waiting = Vec::new();
        let mut recovered = Vec::new();
        for entry in entries {
            let is_there = is_there(&entry);
            if is_there && entry.head == head {
                waiting.push(entry);
                continue;
            }
            if !committed_since.contains_key(&entry.head) {
                let files = files_committed(&self.repo, entry.head.as_deref())?;
                committed_since.insert(entry.head.clone(), files);
            }
            if committed_since[&entry.head].contains(&entry.file) {
                continue;
            }
            if is_there {
                waiting.push(entry);
            } else if let Ok(record) = Record::new(entry.record, &entry.id, Origin::Private) {
                self.recover(&entry.id, record)?;
                recovered.push(entry.id);
            }
        }
        if waiting.len() < count {
            write(journal, &waiting)?;
        }
        Ok(recovered)
    }

    /// The deletion may have been meant, so the record only disputes the team's text.
    fn recover(&self, id: &str, mut record: Record) -> io::Result<()> {
        let log = layout::log_file(self.private_folder(), id);
        if let Some(mut lineage) = record.lineage().filter(|it| it.recovered) {
            let private = log::read(&log, id, Origin::Private, &mut Vec::new());
            let tags: Vec<RecordTag> = private.iter().map(Record::tag).collect();
            lineage.seen.retain(|tag| tags.contains(tag));
            record.set_lineage(&lineage);
        }
        log::append(&log, &[record])
    }
}

impl Entry {
    fn is_in(&self, store: &ConfinedPath) -> bool {
        let file = store.join(&self.file);
        if !self.file.ends_with(layout::LOG_ENDING) {
            return file.exists();
        }
        // Git may have put back the log as it was before the compaction.
        let time = self.record["ts"].to_string();
        let text = file.read(log::MAX_LOG_BYTES).unwrap_or_default();
        memchr::memmem::find(&text, time.as_bytes()).is_some()
    }
}

/// The notebook's files that any branch, stash or reflog has written since `head`.
fn files_committed(repo: &Repo, head: Option<&str>) -> Result<BTreeSet<String>> {
    let mut args = vec!["log", "--all", "--reflog", "--full-history", "-m", "--root"];
    args.extend(["--no-renames", "--no-show-signature", "--diff-filter=AM"]);
    args.extend(["--name-only", "--relative", "--format=", "-z"]);
    let excluded = head.map(|head| format!("^{head}"));
    // Git may have pruned that commit since.
    args.push("--ignore-missing");
    args.extend(excluded.as_deref());
    args.extend(["--", layout::SHARED_FOLDER]);
    let paths = git::paths(repo, &args)?;
    let within = paths.iter().filter_map(|path| {
        let rest = path.as_str().strip_prefix(layout::SHARED_FOLDER)?;
        Some(rest.strip_prefix('/')?.to_owned())
    });
    Ok(within.collect())
}

fn own_journal(repo: &Repo) -> String {
    match repo.git().and_then(|git| git.worktree_name()) {
        Some(name) => format!("{WORKTREE_PREFIX}{name}{}", layout::LOG_ENDING),
        None => MAIN_JOURNAL.to_owned(),
    }
}

fn read(journal: &ConfinedPath) -> io::Result<Vec<Entry>> {
    let bytes = disk::if_found(journal.read(MAX_JOURNAL_BYTES))?.unwrap_or_default();
    let lines = bytes.split(|&byte| byte == b'\n');
    let entries = lines.filter_map(|line| serde_json::from_slice::<Entry>(line).ok());
    Ok(entries.filter(|it| super::id::is_valid(&it.id)).collect())
}

fn write(journal: &ConfinedPath, entries: &[Entry]) -> io::Result<()> {
    if entries.is_empty() {
        disk::if_found(journal.remove_file())?;
        return Ok(());
    }
    let text: String = entries.iter().map(line_of).collect();
    journal.write_durably(text.as_bytes())
}

fn line_of(entry: &Entry) -> String {
    serde_json::to_string(entry).expect("JSON values always serialise") + "\n"
}
