//! `kb repair`: notes that lack what makes them findable or checkable, each with a spec to start
//! from. It writes nothing, because only an agent that reads the code can say what is true.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::excerpt::{heading, short};
use crate::answers::{Answer, Workspace};
use crate::notebook::{Checker, LessonKind, Note, NoteType};
use crate::repo::RepoPath;
use crate::text::{self, count};

const FINDINGS_SHOWN: usize = 20;
const SYMBOLS_SUGGESTED: usize = 15;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Repairs {
    v: u32,
    /// How many notes have a finding.
    notes: usize,
    findings: Vec<Repair>,
    /// Always empty. The npm tool lists here what it rewrote.
    mechanically_fixed: [(); 0],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Repair {
    check: &'static str,
    #[serde(flatten)]
    subject: Subject,
    detail: &'static str,
    hint: &'static str,
    /// A spec, as JSON text.
    fix: String,
}

/// The note that a repair is about.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    note: String,
    #[serde(rename = "type")]
    note_type: NoteType,
    title: String,
    note_path: String,
    paths: Vec<String>,
    #[serde(skip)]
    pub heading: String,
}

impl Subject {
    pub fn of(note: &Note, workspace: &Workspace) -> Subject {
        let file = workspace.notebook.current_file(note);
        Subject {
            note: note.id.clone(),
            note_type: note.note_type,
            title: note.title.clone(),
            note_path: file
                .strip_prefix(workspace.repo().root())
                .unwrap_or(&file)
                .to_string_lossy()
                .into_owned(),
            paths: note.paths().into_iter().map(str::to_owned).collect(),
            heading: heading(note),
        }
    }
}

pub fn repair(workspace: &Workspace) -> Result<Repairs> {
    let notes = workspace.notes()?;
    let checker = workspace.checker();
    let mut repairs = Repairs {
        v: 1,
        notes: 0,
        findings: Vec::new(),
        mechanically_fixed: [],
    };
    for note in notes.active() {
        let gaps: Vec<Gap> = [no_aliases, no_scope, no_symbols, no_steps, unverified_steps]
            .iter()
            .filter_map(|check| check(note, &checker))
            .collect();
        repairs.notes += usize::from(!gaps.is_empty());
        for gap in gaps {
            repairs.findings.push(Repair {
                check: gap.check,
                subject: Subject::of(note, workspace),
                detail: gap.detail,
                hint: gap.hint,
                fix: spec_for(note, gap.fields).to_string(),
            });
        }
    }
    Ok(repairs)
}

fn spec_for(note: &Note, fields: Value) -> Value {
    let mut spec = json!({"id": note.id});
    if let Value::Object(fields) = fields {
        for (key, value) in fields {
            spec[key] = value;
        }
    }
    spec
}

struct Gap {
    check: &'static str,
    detail: &'static str,
    hint: &'static str,
    fields: Value,
}

fn no_aliases(note: &Note, _: &Checker) -> Option<Gap> {
    (note.note_type != NoteType::Lesson && note.identity_aliases.is_empty()).then(|| Gap {
        check: "missing-identity-aliases",
        detail: "it has no lasting search words",
        hint: "Replace the example with what someone who does not know the code would call it.",
        fields: json!({"identityAliases": [key_words(note).join(" ")]}),
    })
}

fn no_scope(note: &Note, _: &Checker) -> Option<Gap> {
    let is_absence = note.note_type == NoteType::Lesson
        && note.kind.is_none_or(|kind| kind == LessonKind::Absence);
    let has_terms = note
        .scope
        .as_ref()
        .is_some_and(|scope| !scope.terms.is_empty());
    (is_absence && !has_terms).then(|| Gap {
        check: "missing-scope-terms",
        detail: "its search cannot be run again",
        hint: "Replace the example with the terms that any code doing this would contain.",
        fields: json!({"kind": "absence", "scope": {"terms": [key_words(note).join("_")]}}),
    })
}

fn no_symbols(note: &Note, checker: &Checker) -> Option<Gap> {
    let path = note
        .file()
        .filter(|path| note.symbols().next().is_none() && is_usable(path.as_str(), checker))?;
    let source = checker.source(&path)?;
    let symbols: Vec<&str> = source
        .fingerprints()?
        .names()
        .filter(|name| !name.contains('.'))
        .take(SYMBOLS_SUGGESTED)
        .collect();
    (!symbols.is_empty()).then(|| Gap {
        check: "file-no-symbols",
        detail: "it names no symbol",
        hint: "Keep the symbols that the note is about.",
        fields: json!({"anchors": [{"path": path, "symbols": symbols}]}),
    })
}

fn no_steps(note: &Note, checker: &Checker) -> Option<Gap> {
    if note.note_type != NoteType::Flow || !note.steps.is_empty() {
        return None;
    }
    let anchored = note
        .anchors
        .iter()
        .filter(|anchor| is_usable(&anchor.path, checker));
    let mut steps: Vec<Value> = anchored
        .map(|it| json!({"path": it.path, "symbols": it.symbols, "role": "takes part"}))
        .collect();
    if steps.is_empty() {
        steps.push(json!({"path": "path/to/file", "role": "what happens here"}));
    }
    Some(Gap {
        check: "flow-no-steps",
        detail: "it has no steps",
        hint: "Put the real steps in order, and list the files that you read under `verified`.",
        fields: json!({"steps": steps}),
    })
}

fn unverified_steps(note: &Note, checker: &Checker) -> Option<Gap> {
    let mut paths = note.paths();
    paths.retain(|&path| {
        let is_unverified = note
            .steps
            .iter()
            .any(|it| it.path == path && it.trail.latest().is_none());
        is_unverified && is_usable(path, checker)
    });
    (!paths.is_empty()).then(|| Gap {
        check: "flow-steps-unanchored",
        detail: "some steps were never verified",
        hint: "Read these files, and send this only if the steps hold.",
        fields: json!({"verified": paths}),
    })
}

/// Whether a write may name this stored path.
fn is_usable(path: &str, checker: &Checker) -> bool {
    RepoPath::new(path).is_some_and(|path| {
        !path.holds_secrets() && !path.is_internal() && checker.source(&path).is_some()
    })
}

fn key_words(note: &Note) -> Vec<String> {
    let name = note
        .file()
        .map_or(text::redact(&note.title).into_owned(), |file| {
            crate::lang::module_name(&file).to_owned()
        });
    let words: Vec<String> = text::words(&name)
        .filter(|word| !text::is_stop_word(word))
        .take(4)
        .map(str::to_lowercase)
        .collect();
    if words.is_empty() {
        vec![note.id.clone()]
    } else {
        words
    }
}

impl Answer for Repairs {}

impl fmt::Display for Repairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.findings.is_empty() {
            return writeln!(
                f,
                "kb repair: nothing to repair. `coldstart kb check` lists stale notes."
            );
        }
        let findings = count(self.findings.len(), "finding");
        writeln!(
            f,
            "kb repair: {findings}. Read each note (`coldstart kb show ID`) and its code, \
             adjust the spec, and send all to `coldstart kb write -` as one list."
        )?;
        for finding in self.findings.iter().take(FINDINGS_SHOWN) {
            writeln!(
                f,
                "{}: {}. {}\n  {}",
                finding.subject.heading,
                finding.detail,
                finding.hint,
                short(&finding.fix, usize::MAX)
            )?;
        }
        match self.findings.len().saturating_sub(FINDINGS_SHOWN) {
            0 => Ok(()),
            more => writeln!(f, "+{more} more: run this again once these are written"),
        }
    }
}
