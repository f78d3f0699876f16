//! `kb verify`: stamps a note again after its code was re-read, and re-anchors what has moved.

mod choice;
mod corrections;
mod settle;
mod specs;

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::excerpt::withdrawal;
use super::note_by_id;
use crate::answers::{Message, Workspace};
use crate::notebook::fold::unite;
use crate::notebook::write::{Outcome, Readings, Writer};
use crate::notebook::{Checker, Note, NoteType, Notes, Report, State};
use crate::repo::RepoPath;
use crate::text::{count, list_some, one_line, shell_word};
use choice::{Choice, Judged, Placed};
pub use settle::{is_settlement, settle};

pub struct Request {
    pub id: String,
    /// Only the claims on these files.
    pub paths: Vec<String>,
    /// Only the facets, steps and anchors on these symbols.
    pub symbols: Vec<String>,
    /// Only the claims of these names.
    pub claims: Vec<String>,
}

/// What stamping some claims came to.
#[derive(Default)]
struct Stamped {
    /// The other notes to which claims have moved.
    new_homes: BTreeSet<String>,
    warnings: Vec<String>,
}

pub fn verify(workspace: &Workspace, request: &Request, readings: &Readings) -> Result<Message> {
    note_by_id(&workspace.notes()?, &request.id)?;
    let checker = workspace.checker();
    let writer = Writer::new(&workspace.notebook, &checker, workspace.repo().root())?;
    let mut writer = writer.having_read(readings);
    let note = active_note(writer.notes(), &request.id)?;
    let report = checker.report(&note);
    if let Some(needless) = why_needless(&report)? {
        return Ok(Message::new(needless));
    }
    let paths = request.paths.iter().map(|typed| workspace.resolve(typed));
    let choice = Choice {
        paths: paths.collect::<Result<_>>()?,
        symbols: request.symbols.clone(),
        names: request.claims.clone(),
    };
    let claims = choice::all_claims(&report, &checker);
    let chosen = choice.among(&note, &claims)?;
    let placed = choice::place(&chosen, &checker)?;
    let mut stamped = stamp(&note, &chosen, &mut writer, &checker)?;
    stamped.warnings.extend(despite_breaches(&chosen));
    stamped
        .warnings
        .extend(what_remains(&note.id, writer.notes(), &checker));
    writer.finish();
    Ok(Message::new(message(&note, &placed, &stamped)))
}

/// The command that verifies as much of a note as can be. `None` if it would be refused.
pub fn command_for(report: &Report, notes: &Notes, checker: &Checker) -> Option<String> {
    if !matches!(why_needless(report), Ok(None)) {
        return None;
    }
    let claims = report.claims.iter();
    let mut chosen: Vec<&Judged> = claims
        .filter(|it| choice::place_of(it, checker).is_some())
        .collect();
    let mut command = format!("coldstart kb verify {}", report.note.id);
    if chosen.len() < report.claims.len() {
        chosen.retain(|(_, verdict)| verdict.is_unsettled() || verdict.state > State::Intact);
        let names: BTreeSet<String> = chosen.iter().map(|(claim, _)| claim.name()).collect();
        for name in names {
            command += &format!(" --claim {}", shell_word(&name));
        }
    }
    let placed = choice::place(&chosen, checker).ok()?;
    (!placed.is_empty() && refuse_moves(report.note, &placed, notes).is_ok()).then_some(command)
}

/// The same, only if it would leave nothing of the note in doubt.
pub fn command_for_all(report: &Report, notes: &Notes, checker: &Checker) -> Option<String> {
    let mut claims = report.claims.iter();
    if !claims.all(|it| choice::place_of(it, checker).is_some()) {
        return None;
    }
    command_for(report, notes, checker)
}

/// Whether a settlement can stamp a claim without being told of new symbols.
pub fn can_confirm(judged: &Judged, checker: &Checker) -> bool {
    judged.0.is_invariant()
        || choice::place_of(judged, checker).is_some()
        || choice::scattered(judged, checker).is_some()
}

fn active_note(notes: &Notes, id: &str) -> Result<Note> {
    let note = note_by_id(notes, id)?;
    if let Some(withdrawal) = withdrawal(note) {
        bail!("{} is {withdrawal}; there is nothing to verify", note.id);
    }
    Ok(note.clone())
}

/// What to say of a note that rests on live checks alone. It fails if one of them does not hold.
fn why_needless(report: &Report) -> Result<Option<String>> {
    let mut checks = report.live.iter();
    let Some(check) = checks.find(|it| it.state.is_stale() || report.claims.is_empty()) else {
        return Ok(None);
    };
    let label = &check.label;
    ensure!(
        check.state == State::Fresh,
        "{label}: verifying cannot make it hold; {}",
        check.wording.verify_advice
    );
    Ok(Some(format!("{label} {}", check.wording.needs_no_stamp)))
}

fn refuse_moves(note: &Note, placed: &Placed, notes: &Notes) -> Result<()> {
    let has_moved = placed
        .iter()
        .any(|(place, claims)| claims.iter().any(|claim| claim.path != place.as_str()));
    ensure!(
        !has_moved || !note.is_disputed(),
        "nothing was verified, because the code of {0} has moved and the note is disputed; \
         `coldstart kb show {0}` shows what to settle first",
        note.id
    );
    if has_moved && note.note_type == NoteType::File {
        specs::file_specs(note, placed, notes)?;
    }
    Ok(())
}

fn stamp(
    note: &Note,
    chosen: &[&Judged],
    writer: &mut Writer,
    checker: &Checker,
) -> Result<Stamped> {
    let placed = choice::place(chosen, checker)?;
    refuse_moves(note, &placed, writer.notes())?;
    let checked = choice::as_checked(chosen);
    let mut stamped = Stamped::default();
    for (spec, audience) in specs::specs_by_audience(note, &placed, writer)? {
        match writer.verify(&spec, audience, &checked)? {
            Outcome::Written { id, warnings, .. } => {
                stamped.new_homes.insert(id);
                let about_readings = warnings.into_iter().filter(|it| Readings::is_warning(it));
                unite(&mut stamped.warnings, about_readings);
            }
            Outcome::Rejected { message, .. } | Outcome::Held { message, .. } => {
                bail!("cannot verify {}: {message}", note.id)
            }
        }
    }
    stamped.new_homes.remove(&note.id);
    Ok(stamped)
}

/// For claims that are confirmed as they stand.
fn despite_breaches(confirmed: &[&Judged]) -> Option<String> {
    let broken = confirmed.iter().filter(|(_, verdict)| verdict.is_broken);
    let named: Vec<String> = broken
        .map(|(claim, it)| format!("{} {}", claim.name(), it.breach()))
        .collect();
    (!named.is_empty()).then(|| {
        format!(
            "confirmed unchanged; correct it if need be: {}",
            list_some(named, 4)
        )
    })
}

fn what_remains(id: &str, notes: &Notes, checker: &Checker) -> Option<String> {
    let report = checker.report(notes.get(id).filter(|note| note.is_active())?);
    let stale = report
        .claims
        .iter()
        .filter(|(_, verdict)| verdict.state.is_stale());
    let mut names: Vec<String> = stale.map(|(claim, _)| claim.name()).collect();
    names.dedup();
    (!names.is_empty()).then(|| format!("still stale: {}", list_some(names, 8)))
}

fn message(note: &Note, placed: &Placed, stamped: &Stamped) -> String {
    let mut claims: Vec<_> = placed.values().flatten().collect();
    if claims.iter().any(|claim| !claim.is_invariant()) {
        claims.retain(|claim| !claim.is_invariant());
    }
    let mut message = format!(
        "kb verify: {} of {} stamped against {}",
        count(claims.len(), "claim"),
        note.id,
        list_some(placed.keys().map(RepoPath::to_string), 6)
    );
    if !stamped.new_homes.is_empty() {
        message += &format!("; now in note {}", list_some(&stamped.new_homes, 4));
    }
    let private = claims.iter().filter(|it| it.is_private).count();
    if private > 0 {
        message += &format!("; {private} privately");
    }
    for warning in &stamped.warnings {
        message += &format!("\n  warning: {}", one_line(warning));
    }
    message
}
