//! `kb search --hook --explain`: why each note that a prompt touches passed or failed.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::judge::judge;
use crate::answers::{Answer, Workspace};
use crate::notebook::matching::gate::MAX_WITH_CLUES;
use crate::notebook::matching::signals::Signals;
use crate::notebook::noise::Noise;
use crate::text;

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
    signals: Signals,
    /// How often in a row it came with a task that touched none of its code, if that counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    misses: Option<u32>,
}

pub fn explain(workspace: &Workspace, typed: &str) -> Result<Explanation> {
    let catalog = workspace.catalog()?;
    let checker = workspace.checker();
    let noise = Noise::of(&workspace.notebook);
    let mut notes = Vec::new();
    for judgement in judge(typed, workspace, &checker)? {
        let id = catalog.card(judgement.note).id;
        notes.push(ExplainedNote {
            id: id.to_owned(),
            passed: judgement.passes(),
            reason: judgement.ruling.to_string(),
            score: (f64::from(judgement.chance) * 100.0).round() / 100.0,
            matched: judgement.clues.iter().map(ToString::to_string).collect(),
            signals: judgement.signals,
            misses: (judgement.prior < 0.0).then(|| noise.misses(id)),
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
        for note in self.notes.iter().take(MAX_WITH_CLUES) {
            let result = if note.passed { "pass" } else { "fail" };
            let clues = text::list_some(&note.matched, CLUES_FOR_A_NOTE);
            writeln!(
                f,
                "{result} {} ({:.2}): {}",
                note.id, note.score, note.reason
            )?;
            writeln!(f, "     {clues}")?;
            if let Some(misses) = note.misses {
                writeln!(
                    f,
                    "     lowered: its last {misses} tasks touched none of its code"
                )?;
            }
        }
        writeln!(
            f,
            "{} more failed with lower scores; {} share no word with the prompt.",
            self.notes.len().saturating_sub(MAX_WITH_CLUES),
            self.unmatched
        )
    }
}
