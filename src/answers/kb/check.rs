//! `kb check`: the notes that are stale, or that a change set made stale. It fails if there are
//! any, for CI.

use std::fmt;

use anyhow::Result;
use chrono::{DateTime, Utc};
use serde::Serialize;

use super::excerpt::heading;
use crate::answers::{Answer, Exit, Workspace};
use crate::notebook::{Claim, FileVersion, LiveLabels, NoteType, Notes, Report, State, Verdict};
use crate::notebook::{Privacy, shared_view};
use crate::repo::{ChangeSet, RepoPath};
use crate::text::{count, one_line};

const NOTES_SHOWN: usize = 50;
const CLAIMS_SHOWN: usize = 4;

#[derive(Serialize)]
pub struct Checked {
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<String>,
    checked: usize,
    stale: Vec<StaleNote>,
}

#[derive(Serialize)]
pub struct StaleNote {
    id: String,
    #[serde(rename = "type")]
    note_type: NoteType,
    title: String,
    state: State,
    claims: Vec<StaleClaim>,
    #[serde(flatten)]
    live: LiveLabels,
    #[serde(skip)]
    heading: String,
}

#[derive(Serialize)]
struct StaleClaim {
    claim: String,
    #[serde(flatten)]
    verdict: Verdict,
}

pub fn check(workspace: &Workspace, since: Option<&str>) -> Result<Checked> {
    let notes = workspace.notes()?;
    let changes = since
        .map(|reference| ChangeSet::since(workspace.repo(), reference))
        .transpose()?;
    let stale = stale_notes(workspace, &notes, changes.as_ref())?;
    Ok(Checked {
        since: since.map(str::to_owned),
        checked: notes.active().count(),
        stale,
    })
}

pub fn stale_notes(
    workspace: &Workspace,
    notes: &Notes,
    changes: Option<&ChangeSet>,
) -> Result<Vec<StaleNote>> {
    let checker = workspace.checker();
    let mut stale = Vec::new();
    for note in notes.active() {
        // The branch that withdrew it passed, and `kb lint` asks for the decision.
        if note.is_withdrawal_disputed {
            continue;
        }
        let mut found = StaleNote::of(&checker.report(note), changes)?;
        // A private text may hide the one by which the team's check will fail.
        if found.is_none()
            && note.private == Some(Privacy::Partly)
            && let Some(shared) = shared_view(&note.id, &workspace.notebook.history(note).records)
            && shared.is_active()
        {
            found = StaleNote::of(&checker.report(&shared), changes)?;
            if let Some(stale) = &mut found {
                stale.heading += ", as the team has it; `kb share` or `kb forget --private` ends \
                                  the difference";
            }
        }
        stale.extend(found);
    }
    Ok(stale)
}

impl StaleNote {
    /// `None` unless the note is stale and, given `changes`, they made it so.
    fn of(report: &Report, changes: Option<&ChangeSet>) -> Result<Option<StaleNote>> {
        let mut claims = Vec::new();
        for (claim, verdict) in &report.claims {
            if !verdict.state.is_stale() {
                continue;
            }
            if let Some(changes) = changes
                && !made_stale(changes, claim, verdict)?
            {
                continue;
            }
            claims.push(StaleClaim {
                claim: claim.part.to_string(),
                verdict: verdict.clone(),
            });
        }
        let broken = report.live.iter().filter(|check| {
            check.state.is_stale() && changes.is_none_or(|it| has_all(it, &check.broken_by))
        });
        let live = LiveLabels::of(broken);
        if claims.is_empty() && live.is_empty() {
            return Ok(None);
        }
        let note = report.note;
        Ok(Some(StaleNote {
            id: note.id.clone(),
            note_type: note.note_type,
            title: note.title.clone(),
            state: report.state(),
            claims,
            live,
            heading: heading(note),
        }))
    }
}

fn has_all(changes: &ChangeSet, paths: &[RepoPath]) -> bool {
    paths.iter().all(|path| changes.paths.contains(path))
}

/// A claim that was already stale at the base is not this change's doing.
fn made_stale(changes: &ChangeSet, claim: &Claim, verdict: &Verdict) -> Result<bool> {
    let places: Vec<RepoPath> = RepoPath::new(claim.path)
        .into_iter()
        .chain(verdict.moved_to.clone())
        .collect();
    if !places.iter().any(|place| changes.paths.contains(place)) {
        return Ok(false);
    }
    let verified_at = claim
        .stamp()
        .and_then(|stamp| stamp.time.parse::<DateTime<Utc>>().ok());
    if verified_at.is_some_and(|time| time.timestamp() > changes.base_seconds) {
        return Ok(true);
    }
    for place in places {
        if let Some(bytes) = changes.file_before(&place)?
            && !FileVersion::new(changes.repo, place, bytes)
                .state_of(claim)
                .is_stale()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

impl fmt::Display for StaleNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.heading)?;
        for label in self.live.iter() {
            writeln!(f, "  {label}")?;
        }
        for stale in self.claims.iter().take(CLAIMS_SHOWN) {
            writeln!(f, "  {}: {}", one_line(&stale.claim), stale.verdict)?;
        }
        match self.claims.len().saturating_sub(CLAIMS_SHOWN) {
            0 => Ok(()),
            more => writeln!(f, "  +{more} more"),
        }
    }
}

impl Answer for Checked {
    fn exit(&self) -> Exit {
        if self.stale.is_empty() {
            Exit::Success
        } else {
            Exit::Failed
        }
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how = self.since.as_ref().map_or("stale".to_owned(), |since| {
            format!("made stale since {}", one_line(since))
        });
        writeln!(
            f,
            "kb check: {} of {} {how}",
            self.stale.len(),
            count(self.checked, "note")
        )?;
        for note in self.stale.iter().take(NOTES_SHOWN) {
            write!(f, "{note}")?;
        }
        if self.stale.len() > NOTES_SHOWN {
            writeln!(
                f,
                "+{} more notes: --json has them all",
                self.stale.len() - NOTES_SHOWN
            )?;
        }
        if !self.stale.is_empty() {
            writeln!(
                f,
                "For each, `coldstart kb diff ID` shows the change; then `kb verify ID` if the \
                 note holds, or correct it."
            )?;
        }
        Ok(())
    }
}
