//! `kb check`: the notes that are stale, or that a change set made stale. It can fail, for CI.

mod blame;
pub mod github;

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::excerpt::heading;
use crate::answers::{Answer, Exit, Workspace};
use crate::notebook::{
    Checker, Claim, LiveCheck, LiveLabels, Note, NoteType, Notes, Report, State, Verdict,
};
use crate::notebook::{Privacy, shared_view};
use crate::repo::ChangeSet;
use crate::text::{count, one_line};
use blame::Blame;

const NOTES_SHOWN: usize = 50;
const OTHERS_SHOWN: usize = 15;
const CLAIMS_SHOWN: usize = 4;

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum FailOn {
    /// Any stale note
    #[default]
    Changed,
    /// A note whose own words a change contradicts
    Broken,
    /// None
    Never,
}

pub struct Request {
    pub since: Option<String>,
    pub fail_on: FailOn,
}

#[derive(Serialize)]
pub struct Checked {
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<String>,
    checked: usize,
    /// The broken ones first.
    stale: Vec<FlaggedNote>,
    /// Their code is the same, and something that it rests on is not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    affected: Vec<FlaggedNote>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unchecked: Vec<FlaggedNote>,
    #[serde(skip)]
    fail_on: FailOn,
}

#[derive(Serialize)]
pub struct FlaggedNote {
    id: String,
    #[serde(rename = "type")]
    note_type: NoteType,
    title: String,
    state: State,
    broken: bool,
    claims: Vec<FlaggedClaim>,
    #[serde(flatten)]
    live: LiveLabels,
    #[serde(skip)]
    heading: String,
}

#[derive(Serialize)]
struct FlaggedClaim {
    claim: String,
    #[serde(flatten)]
    verdict: Verdict,
}

/// What is to be said of one note: all of one sort, which is the gravest that it has.
struct Flags<'r, 'n> {
    sort: Sort,
    claims: Vec<&'r (Claim<'n>, Verdict)>,
    live: Vec<&'r LiveCheck>,
    is_broken: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Stale,
    Affected,
    Unchecked,
}

pub fn check(workspace: &Workspace, request: &Request) -> Result<Checked> {
    check_with(workspace, request, |_, _, _| {})
}

/// `visit` sees each note that is flagged.
fn check_with(
    workspace: &Workspace,
    request: &Request,
    mut visit: impl FnMut(&Note, &Flags, &Blame),
) -> Result<Checked> {
    let notes = workspace.notes()?;
    let changes = match &request.since {
        Some(reference) => Some(ChangeSet::since(workspace.repo(), reference)?.with_submodules()?),
        None => None,
    };
    let checker = workspace.checker();
    let blame = Blame::new(changes.as_ref(), &checker);
    let mut checked = Checked {
        since: request.since.clone(),
        checked: notes.active().count(),
        stale: Vec::new(),
        affected: Vec::new(),
        unchecked: Vec::new(),
        fail_on: request.fail_on,
    };
    for note in notes.active() {
        let Some((sort, flagged)) = flag(workspace, note, &blame, &mut visit)? else {
            continue;
        };
        match sort {
            Sort::Stale => checked.stale.push(flagged),
            Sort::Affected => checked.affected.push(flagged),
            Sort::Unchecked => checked.unchecked.push(flagged),
        }
    }
    checked.stale.sort_by_key(|note| !note.broken);
    Ok(checked)
}

/// The notes that `changes` made stale.
pub fn stale_notes(
    workspace: &Workspace,
    notes: &Notes,
    changes: &ChangeSet,
) -> Result<Vec<FlaggedNote>> {
    let checker = workspace.checker();
    let blame = Blame::new(Some(changes), &checker);
    let mut stale = Vec::new();
    for note in notes.active() {
        if let Some((Sort::Stale, flagged)) = flag(workspace, note, &blame, &mut |_, _, _| {})? {
            stale.push(flagged);
        }
    }
    Ok(stale)
}

fn flag(
    workspace: &Workspace,
    note: &Note,
    blame: &Blame,
    visit: &mut impl FnMut(&Note, &Flags, &Blame),
) -> Result<Option<(Sort, FlaggedNote)>> {
    // The branch that withdrew it passed, and `kb lint` asks for the decision.
    if note.is_withdrawal_disputed {
        return Ok(None);
    }
    let checker: &Checker = blame.checker;
    let report = checker.report(note);
    let flags = Flags::of(&report, blame)?;
    // A private text may hide the one by which the team's check will fail.
    if note.private == Some(Privacy::Partly)
        && let Some(shared) = shared_view(&note.id, &workspace.notebook.history(note).records)
        && shared.is_active()
    {
        let report = checker.report(&shared);
        if let Some(theirs) = Flags::of(&report, blame)?
            && theirs.gravity() > flags.as_ref().map_or(0, Flags::gravity)
        {
            visit(&shared, &theirs, blame);
            let mut flagged = FlaggedNote::of(&report, &theirs);
            flagged.heading +=
                ", as the team has it; `kb share` or `kb forget --private` ends the difference";
            return Ok(Some((theirs.sort, flagged)));
        }
    }
    let Some(flags) = flags else {
        return Ok(None);
    };
    visit(note, &flags, blame);
    Ok(Some((flags.sort, FlaggedNote::of(&report, &flags))))
}

impl<'r, 'n> Flags<'r, 'n> {
    fn of(report: &'r Report<'n>, blame: &Blame) -> Result<Option<Flags<'r, 'n>>> {
        let mut stale = Flags::none(Sort::Stale);
        let mut affected = Flags::none(Sort::Affected);
        let mut unchecked = Flags::none(Sort::Unchecked);
        for judged in &report.claims {
            let (claim, verdict) = judged;
            if verdict.state.is_stale() {
                let harm = blame.harm_to(claim, verdict)?;
                if harm.made_stale || harm.broke {
                    stale.claims.push(judged);
                    stale.is_broken |= harm.broke;
                }
            } else if verdict.is_affected() && blame.has_affected(claim, verdict)? {
                affected.claims.push(judged);
            } else if verdict.unchecked.is_some() {
                unchecked.claims.push(judged);
            }
        }
        for check in &report.live {
            if check.state.is_stale() && blame.has_failed(check, report.note) {
                stale.live.push(check);
                stale.is_broken |= check.is_broken;
            } else if check.state == State::Unverified {
                unchecked.live.push(check);
            }
        }
        stale.claims.sort_by_key(|(_, verdict)| !verdict.is_broken);
        let mut sorts = [stale, affected, unchecked].into_iter();
        Ok(sorts.find(|it| !it.claims.is_empty() || !it.live.is_empty()))
    }

    fn none(sort: Sort) -> Flags<'r, 'n> {
        Flags {
            sort,
            claims: Vec::new(),
            live: Vec::new(),
            is_broken: false,
        }
    }

    /// Above 0 if it can fail the check.
    fn gravity(&self) -> u8 {
        u8::from(self.sort == Sort::Stale) + u8::from(self.is_broken)
    }
}

impl FlaggedNote {
    fn of(report: &Report, flags: &Flags) -> FlaggedNote {
        let note = report.note;
        let claims = flags.claims.iter().map(|(claim, verdict)| FlaggedClaim {
            claim: claim.part.to_string(),
            verdict: verdict.clone(),
        });
        FlaggedNote {
            id: note.id.clone(),
            note_type: note.note_type,
            title: note.title.clone(),
            state: report.state(),
            broken: flags.is_broken,
            claims: claims.collect(),
            live: LiveLabels::of(flags.live.iter().copied()),
            heading: heading(note),
        }
    }
}

impl fmt::Display for FlaggedNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.heading)?;
        for label in self.live.iter() {
            writeln!(f, "  {label}")?;
        }
        for flagged in self.claims.iter().take(CLAIMS_SHOWN) {
            writeln!(f, "  {}: {}", one_line(&flagged.claim), flagged.verdict)?;
        }
        match self.claims.len().saturating_sub(CLAIMS_SHOWN) {
            0 => Ok(()),
            more => writeln!(f, "  +{more} more"),
        }
    }
}

impl FailOn {
    fn fails(self, is_broken: bool) -> bool {
        self == FailOn::Changed || (self == FailOn::Broken && is_broken)
    }
}

impl Checked {
    fn headline(&self) -> String {
        let how = self.since.as_ref().map_or("stale".to_owned(), |since| {
            format!("made stale since {}", one_line(since))
        });
        let total = count(self.checked, "note");
        let mut line = format!("kb check: {} of {total} {how}", self.stale.len());
        let broken = self.stale.iter().filter(|note| note.broken).count();
        if broken > 0 {
            line += &format!(", {broken} broken");
        }
        line
    }
}

impl Answer for Checked {
    fn exit(&self) -> Exit {
        if self
            .stale
            .iter()
            .any(|note| self.fail_on.fails(note.broken))
        {
            Exit::Failed
        } else {
            Exit::Success
        }
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        write_notes(f, &self.stale, NOTES_SHOWN)?;
        for (notes, what) in [
            (
                &self.affected,
                "Not stale, but resting on something that changed",
            ),
            (&self.unchecked, "Could not be checked"),
        ] {
            if !notes.is_empty() {
                writeln!(f, "{what}: {}", count(notes.len(), "note"))?;
                write_notes(f, notes, OTHERS_SHOWN)?;
            }
        }
        if !self.stale.is_empty() || !self.affected.is_empty() {
            writeln!(
                f,
                "`coldstart kb repair ID` shows a note beside the change, and how to confirm or correct it."
            )?;
        }
        Ok(())
    }
}

fn write_notes(f: &mut fmt::Formatter<'_>, notes: &[FlaggedNote], max: usize) -> fmt::Result {
    for note in notes.iter().take(max) {
        write!(f, "{note}")?;
    }
    match notes.len().saturating_sub(max) {
        0 => Ok(()),
        more => writeln!(f, "+{more} more notes: --json has them all"),
    }
}
