//! The files that the agent worked on, each with the notes that it has.

use std::cmp::Reverse;

use anyhow::Result;

use super::trigger::Backlog;
use crate::answers::Workspace;
use crate::answers::kb::short;
use crate::notebook::{Checker, Note, NoteType, Notes, State};
use crate::repo::RepoPath;
use crate::session::evidence::Work;
use crate::text;

/// A file that was listed this often and got no note was skipped on purpose.
const MAX_OFFERS: u32 = 2;
const TITLE_BYTES: usize = 70;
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
    /// By which the agent can tell whether what it learned is there.
    title: String,
    /// The worst among its claims on the file.
    state: State,
}

/// Those that need a note first, and among them the most worked on.
pub fn items<'a>(files: &[WorkedFile<'a>], workspace: &Workspace) -> Result<Vec<WorklistItem<'a>>> {
    let checker = &workspace.checker();
    let paths = files.iter().map(|file| file.path);
    let notes = workspace.catalog()?.notes_on(paths, checker);
    let mut items = Vec::new();
    for &file in files {
        if !checker.repo().is_file(file.path) {
            continue;
        }
        items.push(WorklistItem {
            file,
            notes: notes_on_file(file.path, &notes, checker),
        });
    }
    items.sort_by_key(|item| {
        let WorkedFile { work, offers, .. } = item.file;
        Reverse((
            item.needs_a_note(),
            offers == 0,
            work.edits,
            item.is_stale(),
            work.reads,
        ))
    });
    Ok(items)
}

fn notes_on_file(path: &RepoPath, notes: &Notes, checker: &Checker) -> Vec<NoteOnFile> {
    let mut found = Vec::new();
    for note in notes.active() {
        let claims = checker.claims_on(note, path);
        if let Some(state) = claims.iter().map(|(_, verdict)| verdict.state).max() {
            let id = note.id.clone();
            let title = title_of(note);
            found.push(NoteOnFile { id, title, state });
        }
    }
    found.sort_by_key(|note| Reverse(note.state));
    found
}

/// A file note's title is only its path.
fn title_of(note: &Note) -> String {
    let symbols = note.facets.iter().map(|facet| &facet.symbol);
    let title = match (note.note_type, note.gist()) {
        (NoteType::File, Some(gist)) => gist.to_owned(),
        (NoteType::File, None) => format!("on {}", text::list_some(symbols, 4)),
        _ => note.title.clone(),
    };
    short(&title, TITLE_BYTES)
}

pub fn backlog(items: &[WorklistItem]) -> Backlog {
    let mut backlog = Backlog::default();
    for item in items.iter().filter(|item| item.needs_a_note()) {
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
        let done = match self.file.work {
            Work {
                is_delegated: true, ..
            } => "edited by a subagent",
            Work { edits: 0, .. } => "read",
            _ => "edited",
        };
        let named = self.notes.iter().map(|note| match note.state {
            state if state.is_stale() => format!("\"{}\" ({} is {state})", note.title, note.id),
            _ => format!("\"{}\"", note.title),
        });
        let notes = if self.notes.is_empty() {
            "no note".to_owned()
        } else {
            format!("has {}", text::list_some(named, 3))
        };
        format!("- {} ({done}; {notes})\n", self.file.path)
    }

    pub fn needs_a_note(&self) -> bool {
        !self.is_covered() || self.is_worst_note_stale()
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
