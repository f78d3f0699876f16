//! `kb list`: the notes, one line each, latest first.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::excerpt::{Identity, heading, withdrawal};
use crate::answers::{Answer, Workspace};
use crate::notebook::{Checker, Condition, Note, NoteType};
use crate::text::count;

pub struct Request {
    pub note_type: Option<NoteType>,
    pub with_withdrawn: bool,
    pub only_stale: bool,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Serialize)]
pub struct Listed {
    total: usize,
    offset: usize,
    notes: Vec<ListedNote>,
}

#[derive(Serialize)]
struct ListedNote {
    #[serde(flatten)]
    identity: Identity,
    #[serde(flatten)]
    condition: Condition,
    updated: String,
    #[serde(skip)]
    line: String,
}

pub fn list(workspace: &Workspace, request: &Request) -> Result<Listed> {
    let notes = workspace.notes()?;
    let checker = workspace.checker();
    let mut wanted: Vec<&Note> = notes
        .all
        .iter()
        .filter(|note| request.wants(note))
        .collect();
    if request.only_stale {
        wanted.retain(|note| checker.report(note).state().is_stale());
    }
    wanted.sort_by(|a, b| b.updated.cmp(&a.updated));
    let page = wanted.iter().skip(request.offset).take(request.limit);
    Ok(Listed {
        total: wanted.len(),
        offset: request.offset,
        notes: page.map(|note| ListedNote::of(note, &checker)).collect(),
    })
}

impl Request {
    fn wants(&self, note: &Note) -> bool {
        (self.with_withdrawn || note.is_active())
            && self.note_type.is_none_or(|wanted| wanted == note.note_type)
    }
}

impl ListedNote {
    fn of(note: &Note, checker: &Checker) -> ListedNote {
        let report = checker.report(note);
        let label = withdrawal(note).unwrap_or_else(|| report.label());
        ListedNote {
            identity: Identity::of(note),
            condition: report.condition(),
            updated: note.updated.clone(),
            line: format!("{} {label}", heading(note)),
        }
    }
}

impl Answer for Listed {}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for note in &self.notes {
            writeln!(f, "{}", note.line)?;
        }
        let next = self.offset.saturating_add(self.notes.len());
        if next < self.total {
            writeln!(f, "+{} more: --offset {next}", self.total - next)
        } else {
            writeln!(f, "{} in all", count(self.total, "note"))
        }
    }
}
