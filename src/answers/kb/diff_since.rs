//! `kb diff --since`: what a branch has done to the shared notes, in their own words.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::excerpt::{heading, short};
use super::note_by_id;
use crate::answers::{Answer, Workspace};
use crate::notebook::since::TouchedNote;
use crate::notebook::{Note, Statement};
use crate::repo::ChangeSet;
use crate::text::{count, list_some, one_line};

const PAGE_BYTES: usize = 16_000;
const TEXT_BYTES: usize = 2000;

#[derive(Serialize)]
pub struct BranchDiff {
    since: String,
    notes: Vec<NoteChange>,
    /// The ids of the notes that were only stamped again.
    verified: Vec<String>,
}

#[derive(Serialize)]
struct NoteChange {
    id: String,
    change: &'static str,
    removed: Vec<Statement>,
    added: Vec<Statement>,
    #[serde(skip)]
    heading: String,
}

/// Of all notes, or of the one with `id`.
pub fn diff_since(workspace: &Workspace, reference: &str, id: Option<&str>) -> Result<BranchDiff> {
    let changes = ChangeSet::since(workspace.repo(), reference)?;
    let mut touched = workspace.notebook.touched_by(&changes)?;
    if let Some(typed) = id {
        let is_known = touched.iter().any(|it| has_id(it, typed));
        let id = if is_known {
            typed.to_owned()
        } else {
            note_by_id(&workspace.notes()?, typed)?.id.clone()
        };
        touched.retain(|it| has_id(it, &id));
    }
    let mut diff = BranchDiff {
        since: reference.to_owned(),
        notes: Vec::new(),
        verified: Vec::new(),
    };
    for touched in &touched {
        let Some(note) = touched.after.as_ref().or(touched.before.as_ref()) else {
            continue;
        };
        let change = NoteChange::of(note, touched);
        if !change.added.is_empty() || !change.removed.is_empty() {
            diff.notes.push(change);
        } else if touched.has_new_records {
            diff.verified.push(change.id);
        }
    }
    Ok(diff)
}

fn has_id(touched: &TouchedNote, id: &str) -> bool {
    let mut states = touched.before.iter().chain(&touched.after);
    states.any(|note| note.id == id)
}

impl NoteChange {
    fn of(note: &Note, touched: &TouchedNote) -> NoteChange {
        let before: Vec<Statement> = touched.before.iter().flat_map(Note::statements).collect();
        let after: Vec<Statement> = touched.after.iter().flat_map(Note::statements).collect();
        let change = match (&touched.before, &touched.after) {
            (None, _) => "new",
            (_, None) => "deleted",
            _ if !note.is_active() => "withdrawn",
            _ => "changed",
        };
        NoteChange {
            id: note.id.clone(),
            change,
            removed: only_in(&before, &after),
            added: only_in(&after, &before),
            heading: heading(note),
        }
    }

    /// Each new text follows the one that it replaces.
    fn lines(&self) -> Vec<String> {
        let line = |sign: char, it: &Statement| {
            short(&format!("{sign} {}: {}", it.part, it.text), TEXT_BYTES)
        };
        let mut removed: Vec<&Statement> = self.removed.iter().collect();
        let mut lines = Vec::new();
        for added in &self.added {
            for replaced in removed.extract_if(.., |it| it.part == added.part) {
                lines.push(line('-', replaced));
            }
            lines.push(line('+', added));
        }
        lines.extend(removed.into_iter().map(|it| line('-', it)));
        lines
    }
}

fn only_in(these: &[Statement], others: &[Statement]) -> Vec<Statement> {
    let own = these.iter().filter(|it| !others.contains(it));
    own.cloned().collect()
}

impl Answer for BranchDiff {}

impl fmt::Display for BranchDiff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "kb diff: {} changed since {}",
            count(self.notes.len(), "shared note"),
            one_line(&self.since)
        )?;
        let mut spent = 0;
        for (shown, note) in self.notes.iter().enumerate() {
            if spent > PAGE_BYTES {
                let more = self.notes.len() - shown;
                writeln!(f, "+{more} more: name one by its id, or use --json")?;
                break;
            }
            let lines = note.lines().join("\n  ");
            writeln!(f, "{}: {}\n  {lines}", note.heading, note.change)?;
            spent += note.heading.len() + lines.len();
        }
        if !self.verified.is_empty() {
            writeln!(f, "Only verified again: {}", list_some(&self.verified, 20))?;
        }
        Ok(())
    }
}
