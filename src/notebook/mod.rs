//! The notebook: the records of each note, private and shared, folded into its present state.
//! `docs/format.md` specifies the files.

pub mod address;
pub mod authors;
mod carry;
pub mod catalog;
mod change;
mod claim;
pub mod commit;
pub mod compact;
pub mod fold;
pub mod forget;
mod freshness;
pub mod hiding;
pub mod id;
pub mod layout;
mod lock;
pub mod log;
mod marks;
pub mod matching;
pub mod noise;
mod note;
pub mod publish;
pub mod record;
mod render;
pub mod sharing;
pub mod since;
mod slot;
mod stamp;
mod store;
mod stores;
mod stray;
mod trail;
mod uncommitted;
pub mod usage;
mod verified_copies;
mod wording;
pub mod write;

use crate::repo::RepoPath;
pub use address::StatedBy;
pub use catalog::Catalog;
pub use claim::{Claim, Part};
pub use freshness::{
    Checker, Condition, FileVersion, LiveCheck, LiveLabels, Renames, Report, State, Verdict,
};
pub use marks::{Dispute, Privacy};
pub use note::{Anchor, Character, Facet, Feature, LessonKind, Note, NoteType, Status, Step};
pub use record::{FORMAT_VERSION, Op, Record};
pub use stamp::Stamp;
pub use store::{Notebook, ReadLog, shared_view};
pub use verified_copies::committed_version;
pub use wording::Statement;

/// Every note, in order of id, and what was wrong with the logs.
#[derive(Default)]
pub struct Notes {
    pub all: Vec<Note>,
    pub problems: Vec<LogProblem>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct LogProblem {
    pub note: String,
    pub detail: String,
}

impl Notes {
    pub fn get(&self, id: &str) -> Option<&Note> {
        self.all
            .binary_search_by(|note| note.id.as_str().cmp(id))
            .ok()
            .map(|at| &self.all[at])
    }

    /// By its id or, where only one note fits, by that id without the tag that a shared notebook
    /// adds.
    pub fn named(&self, id: &str) -> Option<&Note> {
        if let Some(note) = self.get(id) {
            return Some(note);
        }
        let mut tagged = self.all.iter().filter(|note| id::is_tagged(&note.id, id));
        let first = tagged.next()?;
        tagged.next().is_none().then_some(first)
    }

    pub fn active(&self) -> impl Iterator<Item = &Note> {
        self.all.iter().filter(|note| note.is_active())
    }

    /// The active note that was written for the file at `path`.
    pub fn file_note(&self, path: &RepoPath) -> Option<&Note> {
        let by_id = self
            .get(&id::of_file(path.as_str()))
            .filter(|note| note.is_active());
        // The npm tool derives the id from the path as typed, so `./a.py` has an id of its own.
        by_id.or_else(|| {
            self.active()
                .find(|note| note.file().as_ref() == Some(path))
        })
    }

    fn put(&mut self, note: Note) {
        match self.all.binary_search_by(|known| known.id.cmp(&note.id)) {
            Ok(at) => self.all[at] = note,
            Err(at) => self.all.insert(at, note),
        }
    }
}
