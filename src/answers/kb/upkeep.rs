//! The verbs that look after the notebook's files: `render`, `commit` and `migrate`.

use anyhow::Result;

use super::note_by_id;
use crate::answers::{Message, Workspace};
use crate::notebook::{FORMAT_VERSION, layout, sharing};
use crate::text::count;

pub fn render(workspace: &Workspace, id: Option<&str>) -> Result<Message> {
    let notes = workspace.notes()?;
    let chosen = match id {
        Some(id) => std::slice::from_ref(note_by_id(&notes, id)?),
        None => &notes.all,
    };
    workspace.notebook.render(&notes, chosen)?;
    let folder = layout::rendered_folder(workspace.notebook.folder());
    Ok(Message::new(format!(
        "kb render: {} in {}",
        count(chosen.len(), "note"),
        folder.display()
    )))
}

pub fn commit(workspace: &Workspace, message: Option<&str>) -> Result<Message> {
    workspace.notes()?;
    let message = message
        .filter(|message| !message.trim().is_empty())
        .unwrap_or("Update the coldstart notebook");
    Ok(Message::new(
        match sharing::commit(workspace.repo(), message)? {
            Some(changed) => format!(
                "kb commit: committed the notebook, with {} changed",
                count(changed, "note")
            ),
            None => "kb commit: nothing to commit".to_owned(),
        },
    ))
}

/// There has only ever been one format.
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
