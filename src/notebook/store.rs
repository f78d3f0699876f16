//! Which folders make up a repository's notebook, and reading from and writing to them. A private
//! notebook lives in the main checkout, so that all worktrees see it and it outlives any of them.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;

use super::freshness::FileVersion;
use super::layout::copies_folder;
use super::{
    LogProblem, Note, Notes, Record, Stamp, fold, layout, log, record, render, safe_copies,
};
use crate::repo::disk::Lock;
use crate::repo::{self, ConfinedPath, MAX_FILE_BYTES, Repo};

/// Text grows as it is decoded.
const MAX_COPY_BYTES: u64 = 3 * MAX_FILE_BYTES;
const WRITER_PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct Notebook {
    home: ConfinedPath,
    /// In a worktree: takes the notes of a sandbox that may not write to the main checkout.
    outbox: Option<ConfinedPath>,
}

/// What was read of one note's logs.
pub struct ReadLog {
    /// Oldest first.
    pub records: Vec<Record>,
    /// What could not be read.
    pub problems: Vec<String>,
}

impl Notebook {
    pub fn of(repo: &Repo) -> Notebook {
        let own = layout::notebook_folder(repo);
        match repo.main_checkout() {
            Some(main) if !layout::is_shared(&own) => Notebook {
                home: repo::state_dir_of(&main).join(layout::FOLDER),
                outbox: Some(own),
            },
            _ => Notebook {
                home: own,
                outbox: None,
            },
        }
    }

    pub fn folder(&self) -> &ConfinedPath {
        &self.home
    }

    /// A link in its place counts, so that reading it fails with the reason.
    pub fn exists(&self) -> bool {
        self.folders().any(|folder| folder.path().is_dir())
    }

    pub fn is_shared(&self) -> bool {
        layout::is_shared(&self.home)
    }

    pub fn load(&self) -> Result<Notes> {
        let mut ids = BTreeSet::new();
        for logs in self.folders().map(layout::logs_folder) {
            ids.extend(log::listed_ids(&logs)?);
        }
        // Starting threads costs more than reading a small notebook.
        let loaded: Vec<_> = if ids.len() < 200 {
            ids.iter().map(|id| self.load_one(id)).collect()
        } else {
            ids.par_iter().map(|id| self.load_one(id)).collect()
        };
        let mut notes = Notes::default();
        for (id, (note, problems)) in ids.iter().zip(loaded) {
            notes.all.extend(note);
            for detail in problems {
                notes.problems.push(LogProblem {
                    note: id.clone(),
                    detail,
                });
            }
        }
        Ok(notes)
    }

    pub(super) fn load_one(&self, id: &str) -> (Option<Note>, Vec<String>) {
        let ReadLog {
            records,
            mut problems,
        } = self.records(id);
        (fold::fold(id, &records, &mut problems), problems)
    }

    pub fn records(&self, id: &str) -> ReadLog {
        let mut problems = Vec::new();
        let mut records = Vec::new();
        for folder in self.folders() {
            records.extend(log::read(&layout::log_file(folder, id), id, &mut problems));
        }
        records.extend(safe_copies::displaced(&self.home, id, &records));
        ReadLog {
            records: record::in_fold_order(records),
            problems,
        }
    }

    /// The text of a file as it was when stamped, if that happened in this copy of the notebook.
    pub fn verified_copy(&self, stamp: &Stamp) -> Option<Vec<u8>> {
        self.folders().find_map(|folder| {
            copies_folder(folder)
                .join(copy_name(&stamp.hash))
                .read(MAX_COPY_BYTES)
                .ok()
        })
    }

    pub fn render<'a>(
        &self,
        notes: &Notes,
        chosen: impl IntoIterator<Item = &'a Note>,
    ) -> Result<()> {
        render::render(&self.home, notes, chosen).map_err(|error| cannot_write(&self.home, &error))
    }

    /// A file that holds the note as it is now: its Markdown if that is up to date, or else its
    /// log.
    pub fn current_file(&self, note: &Note) -> PathBuf {
        if render::is_current(&self.home, note) {
            return layout::rendered_file(&self.home, &note.id)
                .path()
                .to_owned();
        }
        let mut logs = self
            .folders()
            .map(|folder| layout::log_file(folder, &note.id));
        let log = logs.find(|log| log.exists());
        log.map(|log| log.path().to_owned()).unwrap_or_default()
    }

    /// Moves the notes that a sandbox left in a worktree to the main checkout, if nobody is
    /// writing.
    pub fn carry_over(&self) -> io::Result<()> {
        let Some(outbox) = &self.outbox else {
            return Ok(());
        };
        if log::ids_in(&layout::logs_folder(outbox))?.is_empty() {
            return Ok(());
        }
        let _from = WriteLock::at(outbox, Duration::ZERO)?;
        let to = WriteLock::at(&self.home, Duration::ZERO)?;
        for id in log::ids_in(&layout::logs_folder(outbox))? {
            let file = layout::log_file(outbox, &id);
            let mut problems = Vec::new();
            let mut records = log::read(&file, &id, &mut problems);
            let arrived = log::read(&layout::log_file(&to.folder, &id), &id, &mut Vec::new());
            records.retain(|record| !arrived.contains(record));
            to.add_to_log(&id, &records)?;
            if problems.is_empty() {
                file.remove_file()?;
            }
        }
        copies_folder(&to.folder).create_dir()?;
        for name in copies_folder(outbox).list()? {
            let copy = copies_folder(outbox).join(&name).read(MAX_COPY_BYTES)?;
            copies_folder(&to.folder)
                .join(&name)
                .write_disposable(&copy)?;
        }
        Ok(())
    }

    /// The right to write, with the notebook created if there was none.
    pub(super) fn lock(&self) -> Result<WriteLock> {
        let mut lock = WriteLock::at(&self.home, WRITER_PATIENCE);
        if let Some(outbox) = &self.outbox
            && lock.as_ref().is_err_and(is_refusal)
        {
            lock = WriteLock::at(outbox, WRITER_PATIENCE);
        }
        lock.map_err(|error| cannot_write(&self.home, &error))
    }

    /// The outbox comes first: a note that is carried over meanwhile is then seen twice, never
    /// missed.
    pub(super) fn folders(&self) -> impl Iterator<Item = &ConfinedPath> {
        self.outbox.iter().chain([&self.home])
    }
}

/// One folder of the notebook, locked against other writers.
pub(super) struct WriteLock {
    folder: ConfinedPath,
    _lock: Lock,
}

impl WriteLock {
    fn at(folder: &ConfinedPath, patience: Duration) -> io::Result<WriteLock> {
        layout::create(folder)?;
        let _lock = Lock::wait_at_most(&layout::local_folder(folder).join("write.lock"), patience)?;
        Ok(WriteLock {
            folder: folder.to_owned(),
            _lock,
        })
    }

    /// Why the log could not take these records.
    pub fn obstacle(&self, id: &str, records: &[Record]) -> Option<String> {
        log::obstacle(&layout::log_file(&self.folder, id), records)
    }

    pub fn append(&self, id: &str, records: &[Record]) -> Result<()> {
        let added = self
            .add_to_log(id, records)
            .map_err(|error| cannot_write(&self.folder, &error));
        added.with_context(|| format!("{id} was not saved"))
    }

    /// Records that a pull displaced go back into the log first.
    fn add_to_log(&self, id: &str, records: &[Record]) -> io::Result<()> {
        let file = layout::log_file(&self.folder, id);
        let displaced =
            safe_copies::displaced(&self.folder, id, &log::read(&file, id, &mut Vec::new()));
        log::append(&file, &[&displaced, records].concat())?;
        if layout::is_shared(&self.folder) {
            safe_copies::discard(&self.folder, id)
        } else {
            safe_copies::keep(&self.folder, id)
        }
        Ok(())
    }

    /// Keeps what `kb diff` compares with, since the verified text may never be committed. It is a
    /// convenience only.
    pub fn keep_verified_copies(&self, sources: &[Rc<FileVersion>]) {
        let folder = copies_folder(&self.folder);
        if sources.is_empty() || folder.create_dir().is_err() {
            return;
        }
        for source in sources {
            let file = folder.join(copy_name(source.hash()));
            if let Some(text) = source.text()
                && !file.exists()
            {
                let _ = file.write_disposable(text.as_bytes());
            }
        }
    }

    /// Renders the `written` notes and drops the copies that no claim needs. Failures lose nothing.
    pub fn tidy<'a>(&self, notes: &Notes, written: impl Iterator<Item = &'a Note>) {
        let _ = render::render(&self.folder, notes, written);
        safe_copies::tidy(&self.folder);
        let stamps = notes
            .active()
            .flat_map(Note::claims)
            .filter_map(|claim| claim.stamp);
        let needed: HashSet<String> = stamps.map(|stamp| copy_name(&stamp.hash)).collect();
        let copies = copies_folder(&self.folder);
        for name in copies.list().unwrap_or_default() {
            if !needed.contains(&name) {
                let _ = copies.join(name).remove_file();
            }
        }
    }
}

/// A stored hash is foreign text, so only its letters and digits may name a file.
fn copy_name(hash: &str) -> String {
    hash.chars().filter(char::is_ascii_alphanumeric).collect()
}

fn is_refusal(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem
    )
}

fn cannot_write(folder: &ConfinedPath, error: &io::Error) -> anyhow::Error {
    // Our own errors name their remedy, and the system's do not.
    if error.kind() == io::ErrorKind::Other {
        return anyhow!("cannot write to {}: {error}", folder.display());
    }
    let in_sandbox = "From a read-only sandbox, use the kb_write tool, \
                      which `coldstart init --experience mcp` sets up";
    anyhow!(
        "cannot write to {}; check its permissions and the free space. {in_sandbox}: {error}",
        folder.display()
    )
}
