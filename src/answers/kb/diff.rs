//! `kb diff`: what changed in the code under a note since each claim was verified.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::commits::{Causes, CommitFinder};
use super::differ::{self, Differ};
use super::excerpt::{heading, withdrawal};
use super::{note_by_id, verify};
use crate::answers::{Answer, NotFound, Workspace};
use crate::notebook::{LiveLabels, State, Verdict};
use crate::text;

const PAGE_BYTES: usize = 8000;
const COMMITS_SHOWN: usize = 5;

#[derive(Serialize)]
pub struct Diff {
    id: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    broken: bool,
    claims: Vec<ClaimDiff>,
    #[serde(skip)]
    heading: String,
    #[serde(skip)]
    live: LiveLabels,
    #[serde(skip)]
    advice: Option<String>,
}

#[derive(Serialize)]
struct ClaimDiff {
    claim: String,
    #[serde(flatten)]
    verdict: Verdict,
    /// Empty if its code is the same; `None` if the verified text cannot be had.
    diff: Option<String>,
    #[serde(flatten)]
    causes: Causes,
    #[serde(skip)]
    is_fenced: bool,
}

pub fn diff(workspace: &Workspace, id: &str) -> Result<Diff> {
    let notes = workspace.notes()?;
    let checker = workspace.checker();
    let note = note_by_id(&notes, id)?;
    if let Some(withdrawal) = withdrawal(note) {
        anyhow::bail!(NotFound(format!(
            "{} is {withdrawal}, so it claims nothing to compare",
            note.id
        )));
    }
    let report = checker.report(note);
    let mut differ = Differ::new(workspace, usize::MAX);
    let mut finder = CommitFinder::new(workspace.repo());
    let mut claims = Vec::new();
    for (claim, verdict) in &report.claims {
        let is_fenced = differ::is_fenced(workspace.repo(), verdict);
        let mut causes = Causes::default();
        if !is_fenced {
            let verified = |file: &_| differ.verified_version(claim, verdict, file);
            causes = finder.causes(claim, verdict, &checker, verified);
        }
        claims.push(ClaimDiff {
            claim: claim.part.to_string(),
            verdict: verdict.clone(),
            diff: differ.of(claim, verdict, &checker),
            causes,
            is_fenced,
        });
    }
    let is_due = |it: &ClaimDiff| it.verdict.is_unsettled() || it.verdict.state > State::Intact;
    let mut advice = None;
    if report.is_broken() {
        advice = Some(format!("To correct it: coldstart kb repair {}", note.id));
    } else if claims.iter().any(is_due) {
        let command = verify::command_for(&report, &notes, &checker);
        advice = command.map(|it| format!("If the note still holds: {it}"));
    }
    Ok(Diff {
        id: note.id.clone(),
        broken: report.is_broken(),
        claims,
        heading: heading(note),
        live: report.live_labels(),
        advice,
    })
}

impl Answer for Diff {}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.heading)?;
        for label in self.live.iter() {
            writeln!(f, "{label}")?;
        }
        let distinct: BTreeSet<&str> = self
            .claims
            .iter()
            .filter_map(|it| it.diff.as_deref())
            .filter(|diff| !diff.is_empty())
            .collect();
        let allowance = PAGE_BYTES / distinct.len().max(1);
        let mut shown = BTreeSet::new();
        for ClaimDiff {
            claim,
            verdict,
            diff,
            causes,
            is_fenced,
        } in &self.claims
        {
            writeln!(f, "{}: {verdict}", text::one_line(claim))?;
            if diff.as_deref().is_none_or(|it| !shown.contains(it)) {
                f.write_str(&causes.lines(COMMITS_SHOWN))?;
            }
            match diff.as_deref() {
                None if *is_fenced => {
                    writeln!(f, "The user's client settings deny this file to agents.")?
                }
                None => writeln!(
                    f,
                    "The verified text is neither kept here nor in git; read the code as it is now."
                )?,
                Some("") => {}
                Some(diff) if shown.contains(diff) => writeln!(f, "The same change as above.")?,
                Some(diff) => {
                    shown.insert(diff);
                    let (kept, left_out) = differ::within(diff, allowance);
                    f.write_str(kept)?;
                    if left_out > 0 {
                        let lines = text::count(left_out, "line");
                        writeln!(f, "… {lines} left out: --json has them")?;
                    }
                }
            }
        }
        if let Some(advice) = &self.advice {
            writeln!(f, "{advice}")?;
        }
        Ok(())
    }
}
