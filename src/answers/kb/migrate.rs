//! `kb migrate`: there is only one format, so it says that the notebook is in it.

use anyhow::Result;

use crate::answers::{Message, Workspace};
use crate::notebook::FORMAT_VERSION;
use crate::text::count;

pub fn migrate(workspace: &Workspace) -> Result<Message> {
    let notes = workspace.notes()?;
    let unread = if notes.problems.is_empty() {
        ""
    } else {
        "; `coldstart kb lint` lists lines that could not be read"
    };
    Ok(Message::new(format!(
        "kb migrate: nothing to do; {} at format {FORMAT_VERSION}{unread}",
        count(notes.all.len(), "note")
    )))
}
