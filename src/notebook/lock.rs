//! The right to write, and the two ways of doing so: a line in a private log, or a new shared file.

use std::io;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::record::Record;
use super::sharing::{self, Standing};
use super::stores::{self, Stores};
use super::{Notebook, carry, change, hiding, layout, log, uncommitted};
use crate::repo::disk::Lock;
use crate::repo::{ConfinedPath, DRAFT_PREFIX, GitUse};

pub(super) const WRITER_PATIENCE: Duration = Duration::from_secs(120);

/// The notebook, locked against other writers and with its private notes in their store.
pub(super) struct WriteLock {
    /// As it is after that move.
    pub notebook: Notebook,
    /// The private store, or the outbox if a sandbox refuses that.
    pub private: ConfinedPath,
    pub standing: Standing,
    /// How many notes were moved, or why some could not be.
    pub carried: io::Result<usize>,
    _private_lock: Lock,
    shared_lock: Option<Lock>,
}

impl Notebook {
    /// Creates the notebook if there is none.
    pub(super) fn lock(&self) -> Result<WriteLock> {
        let repo = &self.repo;
        let stores = self.stores();
        let mut private = &stores.private;
        let mut lock = stores.lock_private(WRITER_PATIENCE);
        if lock.as_ref().is_err_and(is_refusal) {
            private = &stores.outbox;
            lock = lock_store(private, WRITER_PATIENCE);
        }
        let lock = lock.map_err(|error| cannot_write(private, &error))?;

        let mut found = Stores::find(repo, GitUse::Ask);
        let mut carried = Ok(0);
        if !found.strays.is_empty() {
            carried = if *private == stores.private {
                carry::move_strays(repo, &found, None)
            } else {
                Err(io::ErrorKind::PermissionDenied.into())
            };
            found = Stores::find(repo, GitUse::Ask);
        }
        if found.strays.is_empty() {
            // Without it, the notes are still found until the folder is renamed.
            let _ = stores::remember_root(repo);
        }
        let has_strays_in_tree = found.strays.iter().any(|it| it.folder == found.shared);
        if !has_strays_in_tree && sharing::is_tracked(repo) {
            // If this fails, the standing says that git ignores the notebook.
            let _ = hiding::hide_only_personal_files(repo);
        }
        let standing = Standing::of(repo);
        if standing == Standing::Private {
            // The private store needs nothing of the working tree.
            let _ = hiding::hide_state_dir(repo);
        }
        Ok(WriteLock {
            notebook: Notebook::with_stores(repo, found, standing.shares()),
            private: private.clone(),
            standing,
            carried,
            _private_lock: lock,
            shared_lock: None,
        })
    }
}

impl Stores {
    pub(super) fn lock_private(&self, patience: Duration) -> io::Result<Lock> {
        let store = &self.private;
        if !self.is_private_in_tree() {
            return lock_store(store, patience);
        }
        hiding::hide_store(store)?;
        layout::logs_folder(store).create_dir()?;
        sharing::create_format_files(store)?;
        lock_folder(store, patience)
    }
}

/// A store that is all private, and that therefore ignores itself.
fn lock_store(store: &ConfinedPath, patience: Duration) -> io::Result<Lock> {
    store.create_ignored_dir()?;
    layout::logs_folder(store).create_dir()?;
    lock_folder(store, patience)
}

pub(super) fn lock_folder(store: &ConfinedPath, patience: Duration) -> io::Result<Lock> {
    layout::local_folder(store).create_ignored_dir()?;
    Lock::wait_at_most(&layout::lock_file(store), patience)
}

impl WriteLock {
    pub fn shared(&self) -> &ConfinedPath {
        &self.notebook.stores().shared
    }

    /// A writer in a sandbox and one outside it have no other lock in common.
    pub fn lock_shared(&mut self) -> Result<()> {
        if self.shared_lock.is_none() && *self.shared() != self.private {
            let lock = lock_folder(self.shared(), WRITER_PATIENCE)
                .map_err(|error| cannot_write(self.shared(), &error))?;
            self.shared_lock = Some(lock);
        }
        Ok(())
    }

    /// Why its store could not take these records.
    pub fn obstacle(&self, id: &str, records: &[Record]) -> Option<String> {
        if records.iter().any(Record::is_private) {
            log::obstacle(&layout::log_file(&self.private, id), records)
        } else {
            log::unreadable(records)
        }
    }

    pub fn append_private(&self, id: &str, records: &[Record]) -> Result<()> {
        log::append(&layout::log_file(&self.private, id), records)
            .map_err(|error| cannot_write(&self.private, &error))
            .with_context(|| format!("{id} was not saved"))
    }

    /// Returns the name of the new file, once it is on disk.
    pub fn add_shared(&self, id: &str, record: &Record, is_restamp: bool) -> Result<String> {
        let name = change::name(id, record, is_restamp);
        self.add_change_file(&name, record, is_restamp)
            .map_err(|error| cannot_write(self.shared(), &error))
            .with_context(|| format!("{id} was not saved"))?;
        Ok(name)
    }

    /// So that the record outlives a `git clean` before its commit.
    pub fn keep_until_committed(&self, id: &str, name: &str, record: &Record) -> Result<()> {
        uncommitted::keep(&self.notebook.repo, &self.private, id, name, record)
            .map_err(|error| cannot_write(&self.private, &error))
    }

    fn add_change_file(&self, name: &str, record: &Record, is_restamp: bool) -> io::Result<()> {
        let changes = layout::changes_folder(self.shared());
        changes.create_dir()?;
        if is_restamp && self.standing == Standing::Shared {
            sharing::mark_stamps_as_generated(self.shared())?;
        }
        // Git must never see half a file.
        let draft = layout::local_folder(self.shared()).join(format!("{DRAFT_PREFIX}change"));
        draft.write_durably(change::text_of(record).as_bytes())?;
        draft.rename(&changes.join(name))?;
        changes.sync_dir()
    }
}

fn is_refusal(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem
    )
}

pub(super) fn cannot_write(folder: &ConfinedPath, error: &io::Error) -> anyhow::Error {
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
