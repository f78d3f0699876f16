//! Recall when a command fails: the notes whose symptom its output holds.

use anyhow::Result;

use super::preamble::quoted;
use super::shown::Shown;
use crate::answers::Workspace;
use crate::answers::kb::briefing::Briefing;
use crate::notebook::Checker;
use crate::notebook::matching::symptoms;
use crate::notebook::usage::Use;

const MAX_NOTES: usize = 2;
const PAGE_BYTES: usize = 1400;

pub struct Recognised {
    /// `None` if its notes came with an earlier failure.
    pub page: Option<String>,
}

/// `None` if no note knows this failure. One that came at another moment comes again, since it has
/// not prevented it.
pub fn for_failure(
    output: &str,
    workspace: &Workspace,
    checker: &Checker,
    shown: &mut Shown,
) -> Result<Option<Recognised>> {
    let mut notes = symptoms::notes_for(output, workspace.catalog()?);
    notes.retain(|note| !checker.report(note).is_inactive());
    if notes.is_empty() {
        return Ok(None);
    }
    notes.truncate(MAX_NOTES);
    notes.retain(|note| shown.add_failure(note));
    if notes.is_empty() {
        return Ok(Some(Recognised { page: None }));
    }
    let briefing = Briefing::of(&notes, PAGE_BYTES, checker);
    workspace
        .notebook
        .note_use(&Use::Failure(shown.add_whole(briefing.shown)));
    let page = format!("This failure has been seen before:\n{}", briefing.text);
    let page = quoted(&page, notes.iter().any(|note| note.is_rule()));
    Ok(Some(Recognised { page: Some(page) }))
}
