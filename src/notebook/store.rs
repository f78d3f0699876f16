//! Reading the notebook: the records of each note, from all the stores, folded into one.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::change::{self, ChangeFiles};
use super::marks::Privacy;
use super::record::Origin;
use super::stores::Stores;
use super::{LogProblem, Note, Notes, Record, fold, hiding, layout, lock, log, record, render};
use crate::repo::{self, ConfinedPath, GitUse, Repo};

#[derive(Clone)]
pub struct Notebook {
    pub(super) repo: Repo,
    /// Many commands read no note, and so need not look for the stores.
    stores: Arc<OnceLock<Stores>>,
    shares: Arc<OnceLock<bool>>,
}

/// The note as the team has it. `None` if it is all private.
pub fn shared_view(id: &str, records: &[Record]) -> Option<Note> {
    fold::fold(id, &shared_only(records), &mut Vec::new())
}

pub(super) fn shared_only(records: &[Record]) -> Vec<Record> {
    let shared = records.iter().filter(|record| !record.is_private());
    shared.cloned().collect()
}

/// What was read of one note.
pub struct ReadLog {
    /// Oldest first.
    pub records: Vec<Record>,
    /// What could not be read.
    pub problems: Vec<String>,
}

impl Notebook {
    pub fn of(repo: &Repo) -> Notebook {
        Notebook {
            repo: repo.clone(),
            stores: Arc::default(),
            shares: Arc::default(),
        }
    }

    /// For a writer, who has just found or changed them.
    pub(super) fn with_stores(repo: &Repo, stores: Stores, shares: bool) -> Notebook {
        Notebook {
            repo: repo.clone(),
            stores: Arc::new(stores.into()),
            shares: Arc::new(shares.into()),
        }
    }

    pub(super) fn stores(&self) -> &Stores {
        self.stores
            .get_or_init(|| Stores::find(&self.repo, GitUse::Never))
    }

    pub fn private_folder(&self) -> &ConfinedPath {
        &self.stores().private
    }

    /// A link in a store's place counts, so that reading it fails with the reason.
    pub fn exists(&self) -> bool {
        let folders = self.stores().all();
        folders.iter().any(|folder| folder.path().is_dir())
    }

    /// Whether this checkout shows a shared notebook, beside which a private note is worth a mark.
    fn shows_shared_notes(&self) -> bool {
        *self.shares.get_or_init(|| {
            let shared = &self.stores().shared;
            if hiding::is_exposed(shared) || layout::changes_folder(shared).exists() {
                return true;
            }
            let root = self.repo.root();
            shared.join(layout::FORMAT_FILE).exists()
                && repo::tracked_below(root, layout::SHARED_FOLDER, GitUse::Never)
                    .is_some_and(|tracked| !tracked.is_empty())
        })
    }

    /// The folders whose logs are read, in the order in which a record may move through them.
    pub fn log_folders(&self) -> Vec<ConfinedPath> {
        let stores = self.stores();
        let mut folders = Vec::new();
        for stray in &stores.strays {
            if !stray.linked_ids.is_empty() {
                folders.push(layout::links_folder(&stray.folder));
            }
            if stray.folder != stores.shared {
                folders.push(layout::logs_folder(&stray.folder));
            }
        }
        if stores.private != stores.shared {
            folders.push(layout::logs_folder(&stores.private));
        }
        folders.push(layout::logs_folder(&stores.shared));
        folders
    }

    pub fn changes_folder(&self) -> ConfinedPath {
        layout::changes_folder(&self.stores().shared)
    }

    pub(super) fn change_files(&self) -> Result<ChangeFiles> {
        let folder = self.changes_folder();
        change::list(&folder)
            .with_context(|| format!("cannot list the notes in {}", folder.display()))
    }

    /// Every id, with the names of its change files.
    pub(super) fn contents(&self) -> Result<ChangeFiles> {
        let stores = self.stores();
        let mut ids = BTreeSet::new();
        for stray in &stores.strays {
            ids.extend(stray.ids.iter().chain(&stray.linked_ids).cloned());
        }
        ids.extend(log::listed_ids(&layout::logs_folder(&stores.private))?);
        let mut contents = self.change_files()?;
        ids.extend(log::listed_ids(&layout::logs_folder(&stores.shared))?);
        for id in ids {
            contents.entry(id).or_default();
        }
        Ok(contents)
    }

    pub fn load(&self) -> Result<Notes> {
        let contents = Vec::from_iter(self.contents()?);
        let load = |(id, files): &(String, Vec<String>)| self.load_one(id, files.clone());
        // Starting threads costs more than reading a small notebook.
        let loaded: Vec<_> = if contents.len() < 200 {
            contents.iter().map(load).collect()
        } else {
            contents.par_iter().map(load).collect()
        };
        let mut notes = Notes::default();
        for ((id, _), (note, problems)) in contents.iter().zip(loaded) {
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

    pub(super) fn load_one(&self, id: &str, files: Vec<String>) -> (Option<Note>, Vec<String>) {
        let ReadLog {
            records,
            mut problems,
        } = self.records(id, &files);
        let Some(mut note) = fold::fold(id, &records, &mut problems) else {
            return (None, problems);
        };
        note.change_files = files;
        if note.private == Some(Privacy::Wholly) && !self.shows_shared_notes() {
            note.private = None;
        }
        (Some(note), problems)
    }

    pub fn history(&self, note: &Note) -> ReadLog {
        self.records(&note.id, &note.change_files)
    }

    /// Each store is read before the one that its records move to, so that a record which moves
    /// meanwhile is seen twice and never missed.
    pub(super) fn records(&self, id: &str, change_files: &[String]) -> ReadLog {
        let stores = self.stores();
        let mut problems = Vec::new();
        let mut records = Vec::new();
        for stray in &stores.strays {
            records.extend(stray.records(id, &mut problems));
        }
        let private = layout::log_file(&stores.private, id);
        records.extend(log::read(&private, id, Origin::Private, &mut problems));
        let changes = self.changes_folder();
        for name in change_files {
            records.extend(change::read(&changes, name, &mut problems));
        }
        if stores.is_shared_log(id) {
            let shared = layout::log_file(&stores.shared, id);
            records.extend(log::read(&shared, id, Origin::SharedLog, &mut problems));
        }
        ReadLog {
            records: record::in_fold_order(records),
            problems,
        }
    }

    /// The records that a note had while it was private, some of which were never published.
    pub fn drafts(&self, id: &str) -> Vec<Record> {
        let mut records = Vec::new();
        for folder in self.stores().all() {
            let file = layout::drafts_folder(folder).join(layout::log_name(id));
            records.extend(log::read(&file, id, Origin::Private, &mut Vec::new()));
        }
        record::in_fold_order(records)
    }

    pub fn render<'a>(
        &self,
        notes: &Notes,
        chosen: impl IntoIterator<Item = &'a Note>,
    ) -> Result<()> {
        let folder = &self.stores().shared;
        render::render(folder, notes, chosen).map_err(|error| lock::cannot_write(folder, &error))
    }

    /// A file that holds the note as it is now: its Markdown if that is up to date, or else the
    /// file of its latest words.
    pub fn current_file(&self, note: &Note) -> PathBuf {
        let shared = &self.stores().shared;
        if render::is_current(shared, note) {
            return layout::rendered_file(shared, &note.id).path().to_owned();
        }
        let logs = self.log_folders().into_iter();
        let logs = logs.map(|folder| folder.join(layout::log_name(&note.id)));
        let mut names = note.change_files.iter();
        let change = names.rfind(|name| !name.ends_with(change::STAMP_ENDING));
        let change = change.map(|name| self.changes_folder().join(name));
        let file = change.into_iter().chain(logs).find(ConfinedPath::exists);
        file.map(|file| file.path().to_owned()).unwrap_or_default()
    }
}
