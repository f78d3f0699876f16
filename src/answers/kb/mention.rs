//! A note in one line, for the pages of `find`, `gs` and `trace`.

use std::fmt;

use serde::Serialize;

use super::excerpt::{Marks, short, with_rivals};
use crate::notebook::{Checker, Condition, Note, NoteType, Notes};
use crate::repo::RepoPath;

const TITLE_BYTES: usize = 140;

#[derive(Serialize)]
pub struct NoteMention {
    id: String,
    #[serde(rename = "type")]
    note_type: NoteType,
    title: String,
    #[serde(flatten)]
    condition: Condition,
    label: String,
    #[serde(flatten)]
    marks: Marks,
    /// What the line says besides, of a note that is private or disputed, or has an author.
    #[serde(skip)]
    aside: String,
    #[serde(skip)]
    is_rule: bool,
}

impl NoteMention {
    pub fn of(note: &Note, checker: &Checker) -> NoteMention {
        let report = checker.report(note);
        let title = short(&note.title, TITLE_BYTES);
        NoteMention {
            id: note.id.clone(),
            note_type: note.note_type,
            title,
            condition: report.condition(),
            label: report.label(),
            marks: Marks::of(note),
            aside: aside(note),
            is_rule: note.is_rule(),
        }
    }

    /// The flows and lessons that say something about a file, lessons first.
    pub fn about<'a>(path: &RepoPath, notes: &'a Notes, checker: &Checker) -> Vec<&'a Note> {
        let mut found = Vec::new();
        for note in notes.active() {
            if note.note_type != NoteType::File && !checker.claims_on(note, path).is_empty() {
                found.push(note);
            }
        }
        found.sort_by_key(|note| note.note_type == NoteType::Flow);
        found
    }
}

fn aside(note: &Note) -> String {
    let mut aside = String::new();
    if note.private.is_some() {
        aside += &format!(" [{}]", note.marks()[0]);
    }
    if let Some(author) = note.author() {
        aside += &format!(" [{}]", author.in_words());
    }
    if let Some(dispute) = note.disputes.first() {
        let rivals: Vec<&str> = dispute.texts[1..].iter().map(String::as_str).collect();
        aside += &format!(" {}", with_rivals(&dispute.texts[0], &rivals, TITLE_BYTES));
    }
    aside
}

impl fmt::Display for NoteMention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.note_type == NoteType::Flow {
            "Flow"
        } else if self.is_rule {
            "Rule"
        } else {
            "Lesson"
        };
        write!(
            f,
            "{kind}: {} {}{} (kb show {})",
            self.label, self.title, self.aside, self.id
        )
    }
}
