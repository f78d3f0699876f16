//! `kb search --hook --explain`: why each note that a prompt touches passed or failed.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use crate::answers::{Answer, Workspace};
use crate::notebook::matching::gate;
use crate::text;

const NOTES_ON_A_PAGE: usize = 12;
const CLUES_FOR_A_NOTE: usize = 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    machine_made: bool,
    notes: Vec<ExplainedNote>,
    /// How many notes share no word with the prompt.
    unmatched: usize,
}

#[derive(Serialize)]
struct ExplainedNote {
    id: String,
    passed: bool,
    reason: String,
    score: f64,
    matched: Vec<String>,
}

pub fn explain(workspace: &Workspace, typed: &str) -> Result<Explanation> {
    let catalog = workspace.catalog()?;
    let checker = workspace.checker();
    let matches = gate::judge(typed, catalog, catalog.follow_renames(&checker));
    let mut notes = Vec::new();
    for judgement in &matches.judgements {
        let clues = matches.clues(judgement);
        notes.push(ExplainedNote {
            id: catalog.card(judgement.note).id.to_owned(),
            passed: judgement.passes(),
            reason: judgement.ruling.to_string(),
            score: (f64::from(judgement.score) * 100.0).round() / 100.0,
            matched: clues.iter().map(ToString::to_string).collect(),
        });
    }
    Ok(Explanation {
        machine_made: typed.is_empty(),
        unmatched: catalog.count_active() - notes.len(),
        notes,
    })
}

impl Answer for Explanation {}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.machine_made {
            return writeln!(
                f,
                "The prompt holds nothing that a person typed, so it recalls nothing."
            );
        }
        for note in self.notes.iter().take(NOTES_ON_A_PAGE) {
            let result = if note.passed { "pass" } else { "fail" };
            let clues = text::list_some(&note.matched, CLUES_FOR_A_NOTE);
            writeln!(
                f,
                "{result} {} ({:.2}): {}",
                note.id, note.score, note.reason
            )?;
            writeln!(f, "     {clues}")?;
        }
        writeln!(
            f,
            "{} more failed with lower scores; {} share no word with the prompt.",
            self.notes.len().saturating_sub(NOTES_ON_A_PAGE),
            self.unmatched
        )
    }
}
