//! `kb log`: a note's history. It is the one place where withdrawn text is shown, and it says so.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use super::excerpt::{heading, short, withdrawal};
use super::note_by_id;
use crate::answers::{Answer, Workspace};
use crate::notebook::{Op, ReadLog, Record};

const RECORDS_SHOWN: usize = 20;
const FIELD_BYTES: usize = 300;
/// Shown in a record's first line, or of no interest to a reader.
const ENVELOPE: [&str; 9] = [
    "v", "ts", "id", "type", "op", "head", "anchors", "target", "by",
];

#[derive(Serialize)]
pub struct NoteHistory {
    id: String,
    /// Oldest first, as stored.
    records: Vec<Map<String, Value>>,
    warnings: Vec<String>,
    #[serde(skip)]
    heading: String,
    #[serde(skip)]
    entries: Vec<String>,
}

pub fn log(workspace: &Workspace, id: &str) -> Result<NoteHistory> {
    let notes = workspace.notes()?;
    let note = note_by_id(&notes, id)?;
    let ReadLog { records, problems } = workspace.notebook.records(&note.id);
    Ok(NoteHistory {
        id: note.id.clone(),
        heading: format!("{} {}", heading(note), withdrawal(note).unwrap_or_default()),
        entries: records
            .iter()
            .rev()
            .take(RECORDS_SHOWN)
            .map(describe)
            .collect(),
        records: records.into_iter().map(|record| record.fields).collect(),
        warnings: problems,
    })
}

/// From the line as it is stored, so that what the fold skipped shows too.
fn describe(record: &Record) -> String {
    let object = match record.op {
        Op::Put => String::new(),
        Op::Retract => record.fields.get("target").map(plain).unwrap_or_default(),
        Op::Supersede => {
            let successor = record.fields.get("by").and_then(Value::as_str);
            format!("by {}", successor.unwrap_or_default())
        }
    };
    let commit = match record.head() {
        Some(head) => format!("(at commit {head})"),
        None => String::new(),
    };
    let first = format!("{} {} {object} {commit}", record.time, record.op);
    let mut lines = vec![short(&first, FIELD_BYTES)];
    for (key, text) in written_fields(record) {
        lines.push(short(&format!("{key}: {text}"), FIELD_BYTES));
    }
    lines.join("\n  ")
}

/// What a record says, as plain text.
pub fn written_fields(record: &Record) -> impl Iterator<Item = (&str, String)> {
    let fields = record
        .fields
        .iter()
        .filter(|(key, _)| !ENVELOPE.contains(&key.as_str()));
    fields
        .map(|(key, value)| (key.as_str(), plain(value)))
        .filter(|(_, text)| !text.is_empty())
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join("; "),
        Value::Object(fields) => fields.values().map(plain).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

impl Answer for NoteHistory {}

impl fmt::Display for NoteHistory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}\nHistory, latest first. This is not the current text: `coldstart kb show` is.",
            self.heading.trim_end()
        )?;
        for entry in &self.entries {
            writeln!(f, "{entry}")?;
        }
        if self.records.len() > self.entries.len() {
            writeln!(
                f,
                "+{} earlier: --json has them all",
                self.records.len() - self.entries.len()
            )?;
        }
        for warning in self.warnings.iter().take(RECORDS_SHOWN) {
            writeln!(f, "warning: {}", short(warning, FIELD_BYTES))?;
        }
        Ok(())
    }
}
