//! Which folders make up a repository's notebook, and reading from and writing to them. A private
//! notebook lives in the main checkout, so that all worktrees see it and it outlives any of them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::freshness::Source;
use super::{LogProblem, Note, Notes, Record, Stamp, fold, layout, log, record, render, safe_copies};
use crate::repo::Repo;
use crate::repo::disk::{self, Lock};

const WRITER_PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct Notebook {
    home: PathBuf,
    /// In a worktree: takes the notes of a sandbox that may not write to the main checkout.
    outbox: Option<PathBuf>,
}

impl Notebook {
    pub fn of(repo: &Repo) -> Notebook {
        let own = layout::notebook_folder(repo.root());
        match repo.main_checkout().filter(|_| !layout::is_shared(&own)) {
            Some(main) => Notebook { home: layout::notebook_folder(&main), outbox: Some(own) },
            None => Notebook { home: own, outbox: None },
        }
    }

    pub fn folder(&self) -> &Path {
        &self.home
    }

    pub fn exists(&self) -> bool {
        self.folders().any(Path::is_dir)
    }

    pub fn is_shared(&self) -> bool {
        layout::is_shared(&self.home)
    }

    pub fn load(&self) -> Result<Notes> {
        let mut ids = BTreeSet::new();
        for logs in self.folders().map(layout::logs_folder) {
            ids.extend(log::listed_ids(&logs)?);
        }
        let load_one = |id: &String| self.load_one(id);
        // Starting threads costs more than reading a small notebook.
        let loaded: Vec<_> =
            if ids.len() < 200 { ids.iter().map(load_one).collect() } else { ids.par_iter().map(load_one).collect() };
        let mut notes = Notes::default();
        for (id, (note, problems)) in ids.iter().zip(loaded) {
            notes.all.extend(note);
            notes.problems.extend(problems.into_iter().map(|detail| LogProblem { note: id.clone(), detail }));
        }
        Ok(notes)
    }

    pub(super) fn load_one(&self, id: &str) -> (Option<Note>, Vec<String>) {
        let (records, mut problems) = self.records(id);
        (fold::fold(id, &records, &mut problems), problems)
    }

    /// A note's history, oldest first, and what could not be read of it.
    pub fn records(&self, id: &str) -> (Vec<Record>, Vec<String>) {
        let mut problems = Vec::new();
        let mut records: Vec<Record> =
            self.folders().flat_map(|folder| log::read(&layout::log_file(folder, id), id, &mut problems)).collect();
        records.extend(safe_copies::displaced(&self.home, id, &records));
        (record::in_fold_order(records), problems)
    }

    /// The text of a file as it was when stamped, if that happened in this copy of the notebook.
    pub fn verified_copy(&self, stamp: &Stamp) -> Option<String> {
        self.folders().find_map(|folder| fs::read_to_string(copies_folder(folder).join(copy_name(&stamp.hash))).ok())
    }

    pub fn render<'a>(&self, notes: &Notes, chosen: impl IntoIterator<Item = &'a Note>) -> Result<()> {
        render::render(&self.home, notes, chosen).with_context(|| cannot_write(&self.home))
    }

    /// A file that holds the note as it is now: its Markdown if that is up to date, or else its log.
    pub fn current_file(&self, note: &Note) -> PathBuf {
        let log = || self.folders().map(|folder| layout::log_file(folder, &note.id)).find(|log| log.exists());
        if render::is_current(&self.home, note) {
            layout::rendered_file(&self.home, &note.id)
        } else {
            log().unwrap_or_default()
        }
    }

    /// Moves the notes that a sandbox left in a worktree to the main checkout, if nobody is writing.
    pub fn carry_over(&self) -> io::Result<()> {
        let Some(outbox) = &self.outbox else { return Ok(()) };
        if log::ids_in(&layout::logs_folder(outbox))?.is_empty() {
            return Ok(());
        }
        let (_from, to) = (Desk::at(outbox, Duration::ZERO)?, Desk::at(&self.home, Duration::ZERO)?);
        for id in log::ids_in(&layout::logs_folder(outbox))? {
            let (file, mut problems) = (layout::log_file(outbox, &id), Vec::new());
            let mut records = log::read(&file, &id, &mut problems);
            let arrived = log::read(&layout::log_file(&to.folder, &id), &id, &mut Vec::new());
            records.retain(|record| !arrived.contains(record));
            to.add_to_log(&id, &records)?;
            if problems.is_empty() {
                fs::remove_file(file)?;
            }
        }
        fs::create_dir_all(copies_folder(&to.folder))?;
        let mut copies = disk::if_found(fs::read_dir(copies_folder(outbox)))?.into_iter().flatten().flatten();
        copies.try_for_each(|copy| fs::copy(copy.path(), copies_folder(&to.folder).join(copy.file_name())).map(drop))
    }

    /// The right to write, with the notebook created if there was none.
    pub(super) fn desk(&self) -> Result<Desk> {
        let is_refusal = |error: &io::Error| {
            matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem)
        };
        match (Desk::at(&self.home, WRITER_PATIENCE), &self.outbox) {
            (Err(error), Some(outbox)) if is_refusal(&error) => Desk::at(outbox, WRITER_PATIENCE),
            (desk, _) => desk,
        }
        .with_context(|| cannot_write(&self.home))
    }

    /// The outbox comes first: a note that is carried over meanwhile is then seen twice, never missed.
    pub(super) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.outbox.iter().chain([&self.home]).map(PathBuf::as_path)
    }
}

/// One folder of the notebook, locked against other writers.
pub(super) struct Desk {
    folder: PathBuf,
    _lock: Lock,
}

impl Desk {
    fn at(folder: &Path, patience: Duration) -> io::Result<Desk> {
        layout::create(folder)?;
        let _lock = Lock::wait_at_most(&layout::local_folder(folder).join("write.lock"), patience)?;
        Ok(Desk { folder: folder.to_owned(), _lock })
    }

    pub fn append(&self, id: &str, records: &[Record]) -> Result<()> {
        self.add_to_log(id, records).with_context(|| format!("{id} was not saved: {}", cannot_write(&self.folder)))
    }

    /// Records that a pull displaced go back into the log first.
    fn add_to_log(&self, id: &str, records: &[Record]) -> io::Result<()> {
        let file = layout::log_file(&self.folder, id);
        let displaced = safe_copies::displaced(&self.folder, id, &log::read(&file, id, &mut Vec::new()));
        log::append(&file, &[&displaced, records].concat())?;
        if layout::is_shared(&self.folder) {
            safe_copies::discard(&self.folder, id)
        } else {
            safe_copies::keep(&self.folder, id)
        }
        Ok(())
    }

    /// Keeps what `kb diff` compares with, since the verified text may never be committed. It is a convenience only.
    pub fn keep_verified_copies(&self, sources: &[Rc<Source>]) {
        let folder = copies_folder(&self.folder);
        for source in sources {
            let file = folder.join(copy_name(source.hash()));
            if let Some(text) = source.text().filter(|_| !file.exists()) {
                let _ = fs::create_dir_all(&folder).and_then(|()| disk::write_disposable(&file, text.as_bytes()));
            }
        }
    }

    /// Renders the `written` notes and drops the copies that no claim needs. Failures lose nothing.
    pub fn tidy<'a>(&self, notes: &Notes, written: impl Iterator<Item = &'a Note>) {
        let _ = render::render(&self.folder, notes, written);
        safe_copies::tidy(&self.folder);
        let stamps = notes.active().flat_map(Note::claims).filter_map(|claim| claim.stamp);
        let needed: HashSet<String> = stamps.map(|stamp| copy_name(&stamp.hash)).collect();
        for copy in fs::read_dir(copies_folder(&self.folder)).into_iter().flatten().flatten() {
            if !needed.contains(&*copy.file_name().to_string_lossy()) {
                let _ = fs::remove_file(copy.path());
            }
        }
    }
}

fn copies_folder(notebook: &Path) -> PathBuf {
    layout::local_folder(notebook).join("verified")
}

/// A stored hash is foreign text, so only its letters and digits may name a file.
fn copy_name(hash: &str) -> String {
    hash.chars().filter(char::is_ascii_alphanumeric).collect()
}

fn cannot_write(folder: &Path) -> String {
    let in_sandbox = "From a read-only sandbox, use the kb_write tool, which `coldstart init --experience mcp` sets up";
    format!("cannot write to {}; check its permissions and the free space. {in_sandbox}", folder.display())
}
