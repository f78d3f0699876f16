//! The operations that change notes, each with the work that follows it. Every door calls these,
//! and not the bare operations in `answers`.

use std::time::Duration;

use anyhow::Result;

use super::store;
use super::who::Who;
use crate::answers::kb::forget::{self, Erased};
use crate::answers::kb::verify;
use crate::answers::kb::write::{self, Written};
use crate::answers::pages::{self, view};
use crate::answers::{Message, Workspace};
use crate::notebook::forget::Reach;
use crate::notebook::layout;

/// A command that names no session belongs to the latest one, if that is this recent.
const STILL_RUNNING: Duration = Duration::from_secs(30 * 60);

/// Also says which files of the writer's session still lack a note.
pub fn write_notes(
    workspace: &Workspace,
    request: &write::Request,
    who: Option<Who>,
) -> Result<Written> {
    let readings = store::readings(workspace.repo(), who.as_ref(), STILL_RUNNING);
    let mut written = write::write(workspace, request, &readings)?;
    if !request.dry_run {
        written.coverage = coverage(workspace, who);
        pages::follow(workspace);
        // For hooks, which cannot ask git. An agent may run no other command.
        if workspace.repo().is_wired() {
            workspace.history();
        }
    }
    Ok(written)
}

pub fn verify_note(
    workspace: &Workspace,
    request: &verify::Request,
    who: Option<Who>,
) -> Result<Message> {
    let readings = store::readings(workspace.repo(), who.as_ref(), STILL_RUNNING);
    let verified = verify::verify(workspace, request, &readings)?;
    pages::follow(workspace);
    Ok(verified)
}

pub fn forget_note(workspace: &Workspace, id: &str, reach: Reach) -> Result<Erased> {
    let had_viewer = layout::viewer_file(workspace.repo()).is_file();
    let erased = forget::forget(workspace, id, reach)?;
    for (checkout, _) in workspace.checkouts() {
        for id in &erased.erased {
            store::forget_note(&checkout, id)?;
        }
    }
    if had_viewer {
        // The text is gone whether or not there is a new page.
        let _ = view::view(workspace);
    }
    Ok(erased)
}

fn coverage(workspace: &Workspace, who: Option<Who>) -> Option<String> {
    let mut state = store::find(workspace.repo(), who, STILL_RUNNING)?;
    state.capture(workspace).coverage()
}
