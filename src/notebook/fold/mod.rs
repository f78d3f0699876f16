//! Folds a note's records into its present state, as the npm tool does. It also works out which
//! stamps vouch for each claim, and which texts are disputed. `docs/format.md` lists the rules.

mod disputes;
mod invariants;
mod put;
mod seen;
mod steps;
mod versions;
mod withdrawal;

use std::sync::Arc;

use super::marks::Privacy;
use super::note::{Note, NoteType};
use super::record::{NoteEdit, Record, Revision};
pub use seen::Novelty;
use steps::StepHistory;
use versions::Versions;

const MIN_ALIASES: usize = 4;
const MAX_ALIASES: usize = 12;
const MAX_ALIAS_WORDS: usize = 40;

/// A note after some of its records, with what the next record needs to know of them.
pub struct Fold {
    note: Note,
    versions: Versions,
    /// Each path with the record that retracted it, until an anchor is put on it again.
    retracted_anchors: Vec<(String, Arc<Revision>)>,
    steps: StepHistory,
    /// The addresses that no record which knew of them has replaced.
    addresses: Vec<(Arc<Revision>, Vec<String>)>,
    /// The last supersession or final retraction, with the words for it in a dispute.
    withdrawal: Option<(Arc<Revision>, String)>,
}

/// `records` must be in fold order. `None` if there are none, or none but stamps of texts that have
/// been reverted or are on another branch.
pub fn fold(id: &str, records: &[Record], problems: &mut Vec<String>) -> Option<Note> {
    Some(Fold::of(id, records, problems)?.finish())
}

impl Fold {
    pub fn of(id: &str, records: &[Record], problems: &mut Vec<String>) -> Option<Fold> {
        if records.iter().all(only_restamps) {
            return None;
        }
        let mut fold = Fold {
            note: Note {
                id: id.to_owned(),
                note_type: records.first()?.note_type,
                private: Privacy::of(records),
                ..Note::default()
            },
            versions: Versions::default(),
            retracted_anchors: Vec::new(),
            steps: StepHistory::default(),
            addresses: Vec::new(),
            withdrawal: None,
        };
        for (position, record) in records.iter().enumerate() {
            let revision = Arc::new(Revision::of(record, position));
            if let Err(problem) = fold.apply(record, &revision, problems) {
                problems.push(format!(
                    "the record of {} was skipped: {problem}",
                    record.time
                ));
            }
        }
        Some(fold)
    }

    /// An error says why the record was skipped.
    fn apply(
        &mut self,
        record: &Record,
        revision: &Arc<Revision>,
        problems: &mut Vec<String>,
    ) -> Result<(), String> {
        if record.note_type != self.note.note_type {
            return Err(format!(
                "it is a {} but the note is a {}",
                record.note_type, self.note.note_type
            ));
        }
        match record.edit(problems)? {
            NoteEdit::Put(put) => self.put(put, record, revision),
            NoteEdit::Retract(retract) => self.retract(&retract.target, revision),
            NoteEdit::Supersede(supersede) => self.supersede(supersede.by, revision),
        }
        self.note.edits += 1;
        self.note.updated.clone_from(&record.time);
        Ok(())
    }

    pub fn finish(mut self) -> Note {
        self.choose_versions();
        let mut note = self.note;
        if note.title.is_empty() {
            note.title = match note.anchors.first() {
                Some(anchor) if note.note_type == NoteType::File => anchor.path.clone(),
                _ => note.id.clone(),
            };
        }
        cap_aliases(&mut note);
        note
    }
}

fn only_restamps(record: &Record) -> bool {
    record.lineage().is_some_and(|it| !it.seen.is_empty()) && record.is_wordless()
}

/// Keeps the newest aliases, so that a note which is written often does not come to match
/// everything.
fn cap_aliases(note: &mut Note) {
    let mut kept = 0;
    let mut words = 0;
    for alias in note.identity_aliases.iter().rev() {
        words += alias.split_whitespace().count();
        let fits = kept < MAX_ALIASES && words <= MAX_ALIAS_WORDS;
        if kept >= MIN_ALIASES && !fits {
            break;
        }
        kept += 1;
    }
    let hidden = note.identity_aliases.len() - kept;
    note.hidden_aliases = note.identity_aliases.drain(..hidden).collect();
}

/// Appends those of `more` that `list` lacks.
pub fn unite(list: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

#[cfg(test)]
mod tests;
