//! `kb migrate`: moves private notes out of the working tree, and completes a shared notebook that
//! an earlier release or the npm tool made. No record is changed.

use std::fmt::Write;

use anyhow::Result;

use crate::answers::{Message, Workspace};
use crate::notebook::{FORMAT_VERSION, Notebook, sharing};
use crate::text::count;

pub fn migrate(workspace: &Workspace) -> Result<Message> {
    let mut moved = 0;
    // The npm tool kept a notebook in each worktree.
    for (checkout, _) in workspace.checkouts() {
        let notebook = Notebook::of(&checkout);
        if notebook.count_strays() > 0 && checkout.root() != workspace.repo().root() {
            moved += notebook.migrate()?;
        }
    }
    workspace.notes()?;
    moved += workspace.notebook.migrate()?;
    let is_completed = sharing::upgrade(workspace.repo())?;
    let notebook = Notebook::of(workspace.repo());
    let notes = notebook.load()?;
    let mut message = "kb migrate: ".to_owned();
    if moved > 0 {
        let folder = notebook.private_folder().display();
        write!(
            message,
            "moved {} to {folder}; ",
            count(moved, "private note")
        )?;
    }
    if is_completed {
        message += "added changes/.gitattributes to the shared notebook, which you should commit; ";
    }
    if moved == 0 && !is_completed {
        message += "nothing to do; ";
    }
    let total = count(notes.all.len(), "note");
    write!(message, "{total} at format {FORMAT_VERSION}")?;
    if !notes.problems.is_empty() {
        message += "; `coldstart kb lint` lists lines that could not be read";
    }
    Ok(Message::new(message))
}
