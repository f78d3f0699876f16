//! `kb list`: the notes, one line each, latest first.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::excerpt::{Identity, heading, withdrawal};
use crate::answers::{Answer, Workspace};
use crate::notebook::{Note, NoteType, State};
use crate::text::count;

pub struct Request {
    pub note_type: Option<NoteType>,
    pub with_withdrawn: bool,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Serialize)]
pub struct Listed {
    total: usize,
    offset: usize,
    notes: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    #[serde(flatten)]
    identity: Identity,
    state: State,
    updated: String,
    #[serde(skip)]
    line: String,
}

pub fn list(workspace: &Workspace, request: &Request) -> Result<Listed> {
    let (notes, checker) = (workspace.notes()?, workspace.checker());
    let is_wanted = |note: &&Note| {
        (request.with_withdrawn || note.is_active())
            && request.note_type.is_none_or(|it| it == note.note_type)
    };
    let mut wanted: Vec<&Note> = notes.all.iter().filter(is_wanted).collect();
    wanted.sort_by(|a, b| b.updated.cmp(&a.updated));
    let entry = |note: &&Note| {
        let report = checker.report(note);
        let line = format!(
            "{} {}",
            heading(note),
            withdrawal(note).unwrap_or_else(|| report.label())
        );
        Entry {
            identity: Identity::of(note),
            state: report.state(),
            updated: note.updated.clone(),
            line,
        }
    };
    Ok(Listed {
        total: wanted.len(),
        offset: request.offset,
        notes: wanted
            .iter()
            .skip(request.offset)
            .take(request.limit)
            .map(entry)
            .collect(),
    })
}

impl Answer for Listed {}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "{}", note.line))?;
        match self.offset.saturating_add(self.notes.len()) {
            next if next < self.total => {
                writeln!(f, "+{} more: --offset {next}", self.total - next)
            }
            _ => writeln!(f, "{} in all", count(self.total, "note")),
        }
    }
}
