//! What a note lacks that would make it findable or checkable, with a spec to start from.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use super::Subject;
use crate::answers::Workspace;
use crate::answers::kb::excerpt::short;
use crate::notebook::{Checker, LessonKind, Note, NoteType};
use crate::repo::RepoPath;
use crate::text;

const SYMBOLS_SUGGESTED: usize = 15;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    check: &'static str,
    #[serde(flatten)]
    subject: Subject,
    detail: &'static str,
    hint: &'static str,
    /// A spec, as JSON text.
    fix: String,
}

pub fn findings(note: &Note, workspace: &Workspace, checker: &Checker) -> Vec<Finding> {
    let mut findings = Vec::new();
    for check in [no_aliases, no_scope, no_symbols, no_steps, unverified_steps] {
        if let Some(gap) = check(note, checker) {
            findings.push(Finding {
                check: gap.check,
                subject: Subject::of(note, workspace),
                detail: gap.detail,
                hint: gap.hint,
                fix: spec_for(note, gap.fields).to_string(),
            });
        }
    }
    findings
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

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}: {}. {}",
            self.subject.heading, self.detail, self.hint
        )?;
        writeln!(f, "  {}", short(&self.fix, usize::MAX))
    }
}
