//! `kb log`: a note's history. It is the one place where withdrawn text is shown, and it says so.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use super::excerpt::{heading, short, withdrawal};
use super::note_by_id;
use crate::answers::{Answer, Workspace};
use crate::notebook::authors::{self, Authorship};
use crate::notebook::{Note, Op, ReadLog, Record};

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
    /// One for each record.
    sources: Vec<Source>,
    warnings: Vec<String>,
    #[serde(skip)]
    heading: String,
    #[serde(skip)]
    entries: Vec<String>,
}

/// Where a record comes from.
#[derive(Serialize)]
struct Source {
    private: bool,
    /// `None` if no commit has it, or git cannot say.
    #[serde(flatten)]
    authorship: Option<Authorship>,
    #[serde(skip)]
    words: String,
}

pub fn log(workspace: &Workspace, id: &str) -> Result<NoteHistory> {
    let notes = workspace.notes()?;
    let note = note_by_id(&notes, id)?;
    let ReadLog {
        mut records,
        problems,
    } = workspace.notebook.history(note);
    for draft in workspace.notebook.drafts(&note.id) {
        let is_published = records.iter().any(|record| {
            record.time == draft.time && written_fields(record).eq(written_fields(&draft))
        });
        if !is_published {
            records.push(draft);
        }
    }
    records.sort_by(|a, b| a.time.cmp(&b.time));
    let sources = sources_of(&records, note, workspace);
    let latest = records.iter().zip(&sources).rev().take(RECORDS_SHOWN);
    Ok(NoteHistory {
        id: note.id.clone(),
        heading: format!("{} {}", heading(note), withdrawal(note).unwrap_or_default()),
        entries: latest
            .map(|(record, source)| describe(record, source))
            .collect(),
        sources,
        records: records.into_iter().map(|record| record.fields).collect(),
        warnings: problems,
    })
}

fn sources_of(records: &[Record], note: &Note, workspace: &Workspace) -> Vec<Source> {
    let has_shared = records.iter().any(|record| !record.is_private());
    let mut authors = None;
    if has_shared {
        authors = authors::of_note(workspace.repo(), &note.id);
    }
    let mut sources = Vec::new();
    for record in records {
        let private = record.is_private();
        let authorship = match &authors {
            Some(authors) if !private => authors.get(&record.time).cloned(),
            _ => None,
        };
        let words = match &authorship {
            Some(Authorship {
                author: Some(author),
                commit,
            }) => format!("by {author}, in {commit}"),
            Some(Authorship { commit, .. }) => format!("in or before {commit}"),
            None if !private && authors.is_some() => "not committed yet".to_owned(),
            None if private && (has_shared || note.private.is_some()) => "private".to_owned(),
            None => String::new(),
        };
        sources.push(Source {
            private,
            authorship,
            words,
        });
    }
    sources
}

/// From the line as it is stored, so that what the fold skipped shows too.
fn describe(record: &Record, source: &Source) -> String {
    let object = match record.op {
        Op::Put => String::new(),
        Op::Retract => {
            let target = record.fields.get("target");
            let named = ["kind", "key"].map(|field| target?.get(field).map(plain));
            named.into_iter().flatten().collect::<Vec<_>>().join(" ")
        }
        Op::Supersede => {
            let successor = record.fields.get("by").and_then(Value::as_str);
            format!("by {}", successor.unwrap_or_default())
        }
    };
    let commit = match record.head() {
        Some(head) => format!("(at commit {head})"),
        None => String::new(),
    };
    let object = short(&object, FIELD_BYTES);
    let first = format!(
        "{} {} {object} {commit} {}",
        record.time, record.op, source.words
    );
    let mut lines = vec![short(&first, 2 * FIELD_BYTES)];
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
