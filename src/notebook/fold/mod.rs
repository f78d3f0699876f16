//! Folds a note's records into its present state, as the npm tool does, and also works out which
//! stamp each claim was last verified with. `docs/format.md` lists the rules.

mod put;

use super::note::{Note, NoteType, Status};
use super::record::{NoteEdit, Record};

const MIN_ALIASES: usize = 4;
const MAX_ALIASES: usize = 12;
const MAX_ALIAS_WORDS: usize = 40;

/// `records` must be in fold order. `None` if there are none.
pub fn fold(id: &str, records: &[Record], problems: &mut Vec<String>) -> Option<Note> {
    let mut note = Note {
        id: id.to_owned(),
        note_type: records.first()?.note_type,
        ..Note::default()
    };
    for record in records {
        if let Err(problem) = apply(&mut note, record, problems) {
            problems.push(format!(
                "the record of {} was skipped: {problem}",
                record.time
            ));
        }
    }
    if note.title.is_empty() {
        note.title = match note.anchors.first() {
            Some(anchor) if note.note_type == NoteType::File => anchor.path.clone(),
            _ => id.to_owned(),
        };
    }
    cap_aliases(&mut note);
    Some(note)
}

/// An error says why the record was skipped.
fn apply(note: &mut Note, record: &Record, problems: &mut Vec<String>) -> Result<(), String> {
    if record.note_type != note.note_type {
        return Err(format!(
            "it is a {} but the note is a {}",
            record.note_type, note.note_type
        ));
    }
    match record.edit(problems)? {
        NoteEdit::Put(put) => put::apply(note, put, record),
        NoteEdit::Retract(retract) => note.retract(&retract.target),
        NoteEdit::Supersede(supersede) => {
            note.superseded_by = Some(supersede.by);
            note.status = Status::Superseded;
        }
    }
    note.edits += 1;
    note.updated.clone_from(&record.time);
    Ok(())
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
