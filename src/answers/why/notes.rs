//! The rules and notes on a file or a symbol, each with what it says of it.

use std::fmt;

use serde::Serialize;

use crate::answers::Workspace;
use crate::answers::kb::lookup::is_about;
use crate::answers::kb::{Identity, claim_line, heading, whole_lines};
use crate::notebook::{Checker, Condition, Note, NoteType, Part};
use crate::repo::RepoPath;

const TEXT_BYTES: usize = 280;
const CLAIMS_SHOWN: usize = 2;

#[derive(Serialize)]
pub struct ShownNote {
    #[serde(flatten)]
    identity: Identity,
    #[serde(flatten)]
    condition: Condition,
    /// Each after its label.
    texts: Vec<String>,
    #[serde(skip)]
    heading: String,
}

/// Rules first, then other lessons, the file's own note and flows.
pub fn on(workspace: &Workspace, path: &RepoPath, symbol: Option<&str>) -> Vec<ShownNote> {
    let checker = workspace.checker();
    let catalog = workspace.catalog();
    let applying = catalog
        .map(|it| it.notes_applying_at(path))
        .unwrap_or_default();
    let mut shown: Vec<ShownNote> = applying.iter().map(|it| lesson(it, &checker)).collect();
    let anchored = workspace.notes_on([path], &checker);
    let mut notes: Vec<&Note> = anchored
        .active()
        .filter(|it| !it.applies_at(path))
        .collect();
    notes.sort_by_key(|it| (it.note_type != NoteType::Lesson, it.note_type));
    for note in notes {
        let mut claims = checker.claims_on(note, path);
        // What rests on the whole file is about each of its symbols.
        claims.retain(|(claim, _)| {
            claim.symbols.is_empty() || symbol.is_none_or(|symbol| is_about(claim, symbol))
        });
        if claims.is_empty() {
            continue;
        }
        if note.note_type == NoteType::Lesson {
            shown.push(lesson(note, &checker));
            continue;
        }
        claims.sort_by_key(|(claim, _)| {
            (
                claim.text.is_empty(),
                (claim.part == Part::Summary) == symbol.is_some(),
            )
        });
        claims.truncate(CLAIMS_SHOWN);
        let texts = claims
            .iter()
            .map(|(claim, verdict)| claim_line(claim, verdict, TEXT_BYTES));
        shown.push(ShownNote {
            identity: Identity::of(note),
            condition: Condition::of(claims.iter().map(|(_, verdict)| verdict)),
            texts: texts.collect(),
            heading: heading(note),
        });
    }
    shown
}

fn lesson(note: &Note, checker: &Checker) -> ShownNote {
    let report = checker.report(note);
    ShownNote {
        identity: Identity::of(note),
        condition: report.condition(),
        texts: vec![format!(
            "{} {}",
            report.label(),
            whole_lines(note, TEXT_BYTES)
        )],
        heading: heading(note),
    }
}

impl fmt::Display for ShownNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Note: {}", self.heading)?;
        for text in &self.texts {
            writeln!(f, "  {text}")?;
        }
        Ok(())
    }
}
