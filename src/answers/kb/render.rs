//! `kb render`: the notes as Markdown files, for people to read.

use anyhow::Result;

use super::note_by_id;
use crate::answers::{Message, Workspace};
use crate::notebook::layout;
use crate::text::count;

pub fn render(workspace: &Workspace, id: Option<&str>) -> Result<Message> {
    let notes = workspace.notes()?;
    let chosen = match id {
        Some(id) => std::slice::from_ref(note_by_id(&notes, id)?),
        None => &notes.all,
    };
    workspace.notebook.render(&notes, chosen)?;
    let folder = layout::rendered_folder(&layout::notebook_folder(workspace.repo()));
    Ok(Message::new(format!(
        "kb render: {} in {}",
        count(chosen.len(), "note"),
        folder.display()
    )))
}
