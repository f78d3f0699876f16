//! `kb show`: one note in full, with a label on each claim.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::excerpt::{claim_line, heading, indented, withdrawal};
use super::note_by_id;
use crate::answers::{Answer, Workspace};
use crate::notebook::{Condition, Note, NoteType, Part, Report, Verdict};
use crate::text::one_line;

#[derive(Serialize)]
pub struct ShownNote {
    #[serde(flatten)]
    note: Note,
    #[serde(flatten)]
    condition: Condition,
    claims: Vec<ClaimState>,
    page: String,
}

#[derive(Serialize)]
struct ClaimState {
    claim: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    symbols: Vec<String>,
    #[serde(flatten)]
    verdict: Verdict,
}

pub fn show(workspace: &Workspace, id: &str) -> Result<ShownNote> {
    let notes = workspace.notes()?;
    let note = note_by_id(&notes, id)?.without_withdrawn_text();
    let report = workspace.checker().report(&note);
    Ok(ShownNote {
        condition: report.condition(),
        claims: claim_states(&report),
        page: Page(&report).to_string(),
        note: note.clone(),
    })
}

fn claim_states(report: &Report) -> Vec<ClaimState> {
    report
        .claims
        .iter()
        .map(|(claim, verdict)| ClaimState {
            claim: claim.part.to_string(),
            symbols: claim
                .symbols
                .iter()
                .map(|&symbol| symbol.to_owned())
                .collect(),
            verdict: verdict.clone(),
        })
        .collect()
}

pub struct Page<'a>(pub &'a Report<'a>);

impl fmt::Display for Page<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Page(report) = self;
        let note = report.note;
        writeln!(f, "{}", heading(note))?;
        if let Some(withdrawal) = withdrawal(note) {
            return writeln!(
                f,
                "{withdrawal} `coldstart kb log {}` has what it said.",
                note.id
            );
        }
        write_text(f, report)?;
        write_claims(f, report)?;
        write_unchecked_fields(f, report)?;
        if note.is_disputed() {
            writeln!(
                f,
                "To settle a dispute, check the code and write that part again with this id."
            )?;
        }
        writeln!(f, "Updated {}", one_line(note.day()))
    }
}

fn write_text(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    let note = report.note;
    let summary = report
        .claims
        .iter()
        .find(|(claim, _)| claim.part == Part::Summary);
    let mut text = indented(&note.texts().collect::<Vec<_>>().join("\n"));
    let rivals = note.rivals_of_text();
    if !rivals.is_empty() {
        text.insert_str(0, "[disputed] (1) ");
    }
    for (number, rival) in (2..).zip(rivals) {
        text += &format!("\n  (or {number}) {}", indented(rival));
    }
    match summary {
        Some((claim, verdict)) if claim.is_private => writeln!(f, "{verdict} [private] {text}"),
        Some((_, verdict)) => writeln!(f, "{verdict} {text}"),
        None if note.note_type == NoteType::File => Ok(()),
        None => writeln!(f, "{}", format!("{} {text}", report.label()).trim_end()),
    }
}

fn write_claims(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    for (claim, verdict) in &report.claims {
        if claim.part == Part::Summary {
            continue;
        }
        write!(f, "- {}", claim_line(claim, verdict, usize::MAX))?;
        if let Some(facet) = report.note.facet(claim.part) {
            for flow in &facet.flows {
                write!(f, " [[{}]]", one_line(flow))?;
            }
        }
        writeln!(f)?;
    }
    Ok(())
}

fn write_unchecked_fields(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    let note = report.note;
    let labelled = report
        .claims
        .iter()
        .filter(|(claim, _)| claim.is_invariant());
    let labelled: Vec<&str> = labelled.map(|(claim, _)| claim.text).collect();
    for list in note.statement_lists() {
        for item in list
            .items
            .iter()
            .filter(|it| !labelled.contains(&it.as_str()))
        {
            writeln!(f, "- {}: {}", list.label, one_line(item))?;
        }
    }
    for feature in &note.features {
        let line = format!("part of [[{}]] {}", feature.concept_id, feature.role);
        writeln!(f, "- {}", one_line(&line))?;
    }
    if let Some(scope) = &note.scope {
        let mut search = scope.terms.join(", ");
        if !scope.globs.is_empty() {
            search = format!("{search} in {}", scope.globs.join(", "));
        }
        writeln!(f, "Searches for: {}", one_line(&search))?;
    }
    let aliases: Vec<&str> = note.names().skip(1).collect();
    if !aliases.is_empty() {
        writeln!(f, "Also called: {}", one_line(&aliases.join("; ")))?;
    }
    Ok(())
}

impl Answer for ShownNote {}

impl fmt::Display for ShownNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.page)
    }
}
