//! Recall when a context begins: the notes on the whole repository.

use anyhow::Result;

use super::preamble::quoted;
use super::shown::Shown;
use crate::answers::Workspace;
use crate::answers::kb::briefing::Briefing;
use crate::notebook::usage::Use;
use crate::notebook::{Checker, Note};

/// Adds what it returns to `shown`.
pub fn for_start(
    workspace: &Workspace,
    checker: &Checker,
    shown: &mut Shown,
) -> Result<Option<String>> {
    let notes = workspace.catalog()?.notes_applying_everywhere();
    let briefing = Briefing::for_start(&notes, checker);
    // A resumed context has them already, unless one is new.
    if briefing.shown.iter().all(|note| shown.has_note(&note.id)) {
        return Ok(None);
    }
    let ids = shown.add_whole(briefing.shown);
    workspace.notebook.note_use(&Use::Start(ids));
    Ok(Some(quoted(
        &briefing.text,
        notes.iter().any(Note::is_rule),
    )))
}
