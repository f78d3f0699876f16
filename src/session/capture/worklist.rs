//! The files that the agent worked on and that the notebook does not yet do justice to.

use std::cmp::Reverse;

use anyhow::Result;

use super::trigger::Backlog;
use crate::answers::Workspace;
use crate::notebook::{Checker, Notes, State};
use crate::repo::RepoPath;
use crate::session::evidence::Work;
use crate::text;

/// A file that was listed this often and got no note was skipped on purpose.
const MAX_OFFERS: u32 = 2;
const READ_WORTH: f32 = 1.0;
const EDIT_WORTH: f32 = 2.0;
/// A stale note misleads, so mending one is worth more than a first note.
const STALE_WORTH: f32 = 1.0;
const MISSED_SHARE: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct WorkedFile<'a> {
    pub path: &'a RepoPath,
    pub work: Work,
    /// How many requests have listed it since it was last edited.
    pub offers: u32,
}

pub struct WorklistItem<'a> {
    pub file: WorkedFile<'a>,
    /// Worst first.
    notes: Vec<NoteOnFile>,
}

struct NoteOnFile {
    id: String,
    /// The worst among its claims on the file.
    state: State,
}

/// Most-worked first.
pub fn items<'a>(files: &[WorkedFile<'a>], workspace: &Workspace) -> Result<Vec<WorklistItem<'a>>> {
    let checker = &workspace.checker();
    let paths = files.iter().map(|file| file.path);
    let notes = workspace.catalog()?.notes_on(paths, checker);
    let mut items = Vec::new();
    for &file in files {
        if !checker.repo().is_file(file.path) {
            continue;
        }
        let item = WorklistItem {
            file,
            notes: notes_on_file(file.path, &notes, checker),
        };
        if !item.is_covered() || item.is_worst_note_stale() {
            items.push(item);
        }
    }
    items.sort_by_key(|item| {
        let WorkedFile { work, offers, .. } = item.file;
        Reverse((offers == 0, work.edits, item.is_stale(), work.reads))
    });
    Ok(items)
}

fn notes_on_file(path: &RepoPath, notes: &Notes, checker: &Checker) -> Vec<NoteOnFile> {
    let mut found = Vec::new();
    for note in notes.active() {
        let claims = checker.claims_on(note, path);
        if let Some(state) = claims.iter().map(|(_, verdict)| verdict.state).max() {
            let id = note.id.clone();
            found.push(NoteOnFile { id, state });
        }
    }
    found.sort_by_key(|note| Reverse(note.state));
    found
}

pub fn backlog(items: &[WorklistItem]) -> Backlog {
    let mut backlog = Backlog::default();
    for item in items {
        item.file.add_to(&mut backlog, item.is_stale());
    }
    backlog
}

/// The most that the backlog can be, known without reading the notebook.
pub fn backlog_at_most(files: &[WorkedFile]) -> Backlog {
    let mut backlog = Backlog::default();
    for file in files {
        file.add_to(&mut backlog, true);
    }
    backlog
}

impl WorkedFile<'_> {
    pub fn may_be_offered(&self) -> bool {
        self.offers < MAX_OFFERS
    }

    fn add_to(&self, backlog: &mut Backlog, has_stale_note: bool) {
        let mut worth = 0.0;
        if self.work.reads > 0 || self.work.edits > 1 {
            worth += READ_WORTH;
        }
        if self.work.edits > 0 {
            worth += EDIT_WORTH;
        }
        if has_stale_note {
            worth += STALE_WORTH;
        }
        if self.offers == 0 {
            backlog.score += worth;
            backlog.has_new_work = true;
            backlog.has_new_edits |= self.work.edits > 0;
        } else {
            backlog.score += worth * MISSED_SHARE;
        }
    }
}

impl WorklistItem<'_> {
    pub fn line(&self) -> String {
        let done = if self.was_edited() { "edited" } else { "read" };
        let notes = if self.notes.is_empty() {
            "no note".to_owned()
        } else {
            let named = self
                .notes
                .iter()
                .filter(|note| note.state.is_stale() || !self.is_stale())
                .map(|note| format!("{} is {}", note.id, note.state));
            format!("note {}", text::list_some(named, 3))
        };
        format!("- {} ({done}; {notes})\n", self.file.path)
    }

    fn was_edited(&self) -> bool {
        self.file.work.edits > 0
    }

    /// What an edit taught is not in a note that predates it, even one that is still true.
    fn is_covered(&self) -> bool {
        if self.was_edited() {
            self.notes.iter().any(|note| note.state == State::Fresh)
        } else {
            self.notes.iter().any(|note| note.state.is_trusted())
        }
    }

    fn is_worst_note_stale(&self) -> bool {
        self.notes.first().is_some_and(|note| note.state.is_stale())
    }

    fn is_stale(&self) -> bool {
        self.notes.iter().any(|note| note.state.is_stale())
    }
}
