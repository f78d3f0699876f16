//! `kb commit`: commits a shared notebook, and nothing else that is staged.

use anyhow::Result;

use crate::answers::{Message, Workspace};
use crate::notebook;
use crate::text::count;

const DEFAULT_MESSAGE: &str = "Update the coldstart notebook";

pub fn commit(workspace: &Workspace, message: Option<&str>) -> Result<Message> {
    workspace.notes()?;
    let message = message
        .filter(|message| !message.trim().is_empty())
        .unwrap_or(DEFAULT_MESSAGE);
    let Some(changed) = notebook::commit::commit(workspace.repo(), message)? else {
        return Ok(Message::new("kb commit: nothing to commit"));
    };
    Ok(Message::new(format!(
        "kb commit: committed the notebook, with {} changed",
        count(changed, "note")
    )))
}
