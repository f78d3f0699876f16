//! `kb show`: one note in full, with a label on each claim.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::excerpt::{claim_line, heading, withdrawal};
use super::note_by_id;
use crate::answers::{Answer, Workspace};
use crate::notebook::{Note, NoteType, Part, Report, State, Verdict};
use crate::text::{inert, one_line};

#[derive(Serialize)]
pub struct Shown {
    #[serde(flatten)]
    note: Note,
    state: State,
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

pub fn show(workspace: &Workspace, id: &str) -> Result<Shown> {
    let notes = workspace.notes()?;
    let note = note_by_id(&notes, id)?.without_withdrawn_text();
    let report = workspace.checker().report(&note);
    Ok(Shown {
        state: report.state(),
        claims: claim_states(&report),
        page: Page(&report).to_string(),
        note: note.clone(),
    })
}

fn claim_states(report: &Report) -> Vec<ClaimState> {
    (report.claims.iter())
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
        let (report, note) = (self.0, self.0.note);
        writeln!(f, "{}", heading(note))?;
        if let Some(withdrawal) = withdrawal(note) {
            return writeln!(
                f,
                "{withdrawal} `coldstart kb log {}` has what it said.",
                note.id
            );
        }
        let summary = report
            .claims
            .iter()
            .find(|(claim, _)| claim.part == Part::Summary);
        // Indented, so that no line of it can pass for a label.
        let text = inert(&note.texts().collect::<Vec<_>>().join("\n")).replace('\n', "\n  | ");
        match summary {
            Some((_, verdict)) => writeln!(f, "{verdict} {text}")?,
            None if note.note_type != NoteType::File => {
                writeln!(f, "{}", format!("{} {text}", report.label()).trim_end())?
            }
            None => {}
        }
        for (claim, verdict) in report
            .claims
            .iter()
            .filter(|(claim, _)| claim.part != Part::Summary)
        {
            let facet = note
                .facets
                .iter()
                .find(|facet| claim.part == Part::Facet(&facet.symbol));
            let links: String = facet
                .iter()
                .flat_map(|facet| &facet.flows)
                .map(|flow| format!(" [[{}]]", one_line(flow)))
                .collect();
            writeln!(f, "- {}{links}", claim_line(claim, verdict, usize::MAX))?;
        }
        note.invariants
            .iter()
            .try_for_each(|invariant| writeln!(f, "- invariant: {}", one_line(invariant)))?;
        note.features.iter().try_for_each(|it| {
            writeln!(
                f,
                "- {}",
                one_line(&format!("part of [[{}]] {}", it.concept_id, it.role))
            )
        })?;
        if let Some(scope) = &note.scope {
            let within = if scope.globs.is_empty() {
                String::new()
            } else {
                format!(" in {}", scope.globs.join(", "))
            };
            writeln!(
                f,
                "Searches for: {}",
                one_line(&(scope.terms.join(", ") + &within))
            )?;
        }
        let aliases: Vec<&str> = note.names().skip(1).collect();
        if !aliases.is_empty() {
            writeln!(f, "Also called: {}", one_line(&aliases.join("; ")))?;
        }
        writeln!(f, "Updated {}", one_line(note.day()))
    }
}

impl Answer for Shown {}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.page)
    }
}
