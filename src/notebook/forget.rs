//! Erases a note from every store of every checkout. It is the one operation that takes records
//! away, for text that should never have been written.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use super::stores::Stores;
use super::{Note, NoteType, Notebook, Notes, Record};
use super::{change, hiding, layout, render, sharing, uncommitted, usage, verified_copies};
use crate::repo::{ConfinedPath, DRAFT_PREFIX, GitUse, Repo, RepoPath, git};

/// A shorter sentence may be in another note by chance.
const TELLING_BYTES: usize = 20;
/// Within the length that any system allows a command line.
const PATHS_AT_ONCE: usize = 100;

/// How much of a note goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Whole,
    /// The team's records stay.
    PrivatePart,
}

#[derive(Default)]
pub struct Forgotten {
    /// The note, and the notes that held its text before its file was moved.
    pub ids: Vec<String>,
    /// Whether git tracked any of its files here, so that there is a deletion to commit.
    pub was_tracked: bool,
    /// The commits that have it, on any branch, stash or reflog. `None` if git could not say.
    pub commits: Option<Vec<String>>,
    /// Other worktrees that have a commit with it checked out.
    pub checked_out_in: BTreeSet<PathBuf>,
    /// Other notes that hold one of its sentences.
    pub quoted_in: Vec<String>,
}

impl Notebook {
    /// Whether any store has a file of that note, even one that cannot be read.
    pub fn has_files_of(&self, id: &str) -> bool {
        super::id::is_valid(id)
            && (self.contents().is_ok_and(|all| all.contains_key(id))
                || !self.drafts(id).is_empty())
    }

    /// `checkouts` are all those of the repository.
    pub fn forget(&self, id: &str, reach: Reach, checkouts: &[Repo]) -> Result<Forgotten> {
        let mut lock = self.lock()?;
        lock.require_private_store()?;
        if lock.standing.shares() {
            lock.lock_shared()?;
        }
        let notebook = &lock.notebook;
        let mut notes = notebook.load()?;
        let mut forgotten = Forgotten {
            ids: notebook.with_earlier_paths(id, &notes),
            commits: Some(Vec::new()),
            ..Forgotten::default()
        };
        let erased = notes
            .all
            .extract_if(.., |it| forgotten.ids.contains(&it.id));
        let erased: Vec<Note> = erased.collect();
        let mut text = id.to_owned();
        for note in &erased {
            text += &notebook.all_written_of(note);
        }
        forgotten.quoted_in = notebook.quoting(&erased, &notes);
        for id in forgotten.ids.clone() {
            for checkout in checkouts {
                let is_own = checkout.root() == self.repo.root();
                let is_tracked = erase(checkout, is_own, reach, &id, &text).with_context(|| {
                    let root = checkout.root().display();
                    format!("cannot erase all of {id} in {root}; check the permissions, and retry")
                })?;
                if is_own {
                    forgotten.was_tracked |= is_tracked;
                } else if is_tracked {
                    forgotten.checked_out_in.insert(checkout.root().to_owned());
                }
            }
            if reach == Reach::Whole {
                forgotten.ask_git(&self.repo, &id)?;
            }
        }
        verified_copies::drop_unneeded(notebook.stores().all(), &notebook.load()?);
        Ok(forgotten)
    }
}

impl Forgotten {
    fn ask_git(&mut self, repo: &Repo, id: &str) -> Result<()> {
        if repo.git().is_none() {
            return Ok(());
        }
        let pathspecs = sharing::pathspecs_of(id);
        let pathspecs = pathspecs.each_ref().map(String::as_str);
        // A file that was only staged would otherwise be in the next commit.
        let staged = git::paths(repo, &[&["ls-files", "-z", "--"][..], &pathspecs].concat())?;
        for paths in staged.chunks(PATHS_AT_ONCE) {
            let mut unstage = vec!["update-index", "--force-remove", "--"];
            unstage.extend(paths.iter().map(RepoPath::as_str));
            git::run(repo, &unstage)?;
        }
        let mut log = vec!["log", "--all", "--reflog", "--full-history", "--no-patch"];
        log.extend(["--no-show-signature", "--format=%h", "--"]);
        match (
            git::ask(repo, &[&log[..], &pathspecs].concat()),
            &mut self.commits,
        ) {
            (Ok(said), Some(commits)) => {
                commits.extend(String::from_utf8_lossy(&said).lines().map(str::to_owned));
            }
            _ => self.commits = None,
        }
        Ok(())
    }
}

impl Notebook {
    /// Verifying a moved file writes its note again under a new id, and supersedes the old one.
    fn with_earlier_paths(&self, id: &str, notes: &Notes) -> Vec<String> {
        let mut ids = vec![id.to_owned()];
        let mut next = 0;
        while let Some(later) = ids.get(next).and_then(|id| notes.get(id)) {
            let written = self.all_written_of(later);
            let is_written = |text: &str| written.contains(&Value::from(text).to_string());
            for note in &notes.all {
                let was_moved = note.note_type == NoteType::File
                    && !note.is_active()
                    && note.superseded_by.as_ref() == Some(&later.id)
                    && note.prose().any(is_written);
                if was_moved && !ids.contains(&note.id) {
                    ids.push(note.id.clone());
                }
            }
            next += 1;
        }
        ids
    }

    /// In their histories too, where a facet that moved to another file has left its text.
    fn quoting(&self, erased: &[Note], others: &Notes) -> Vec<String> {
        let mut sentences = Vec::new();
        for sentence in erased.iter().flat_map(Note::prose) {
            if sentence.len() >= TELLING_BYTES {
                let as_stored = Value::from(sentence).to_string();
                sentences.push(as_stored[1..as_stored.len() - 1].to_owned());
            }
        }
        let quoting = others.all.iter().filter(|note| {
            let written = self.all_written_of(note);
            sentences.iter().any(|it| written.contains(it))
        });
        quoting.map(|note| note.id.clone()).collect()
    }

    fn all_written_of(&self, note: &Note) -> String {
        let records = [self.history(note).records, self.drafts(&note.id)].concat();
        records.iter().map(Record::to_line).collect()
    }
}

/// Returns whether git tracks a file of the note in that checkout. Another checkout keeps those,
/// since they are its branch's.
fn erase(checkout: &Repo, is_own: bool, reach: Reach, id: &str, text: &str) -> io::Result<bool> {
    let stores = Stores::find(checkout, GitUse::Ask);
    let mut tracked = sharing::tracked_files(checkout);
    tracked.retain(|file| sharing::note_in(crate::repo::file_name(file)) == Some(id));
    let log = layout::log_name(id);
    for store in stores.all() {
        let mut files = vec![format!("{}/{log}", layout::LOGS_FOLDER)];
        for name in layout::changes_folder(store).list()? {
            if change::id_in(&name) == Some(id) {
                files.push(format!("{}/{name}", layout::CHANGES_FOLDER));
            }
        }
        for file in files {
            let is_shared = *store == stores.shared
                && (file.starts_with(layout::CHANGES_FOLDER) || stores.is_shared_log(id));
            let is_ours = is_own || !tracked.contains(&file);
            if !is_shared || (reach == Reach::Whole && is_ours) {
                store.join(file).remove_all()?;
            }
        }
        layout::drafts_folder(store).join(&log).remove_all()?;
        layout::links_folder(store).join(&log).remove_all()?;
        if reach == Reach::Whole {
            uncommitted::forget(store, id)?;
        }
        usage::forget(store, id, text)?;
        render::forget(store, id)?;
        for folder in [
            checkout.state_dir(),
            store.clone(),
            layout::local_folder(store),
            layout::uncommitted_folder(store),
            layout::rendered_folder(store),
        ] {
            remove_half_written(&folder)?;
        }
    }
    for file in hiding::derived_files(&stores.shared)? {
        if memchr::memmem::find(&file.read(u64::MAX)?, id.as_bytes()).is_some() {
            file.remove_file()?;
        }
    }
    Ok(reach == Reach::Whole && !tracked.is_empty())
}

fn remove_half_written(folder: &ConfinedPath) -> io::Result<()> {
    for name in folder.list()? {
        if name.starts_with(DRAFT_PREFIX) {
            folder.join(name).remove_all()?;
        }
    }
    Ok(())
}
