//! The one entry point of every hook: a payload in, at most one reply out.

use anyhow::Result;
use serde_json::Value;

use super::{Client, hook_command};
use crate::answers::{Surroundings, Workspace};
use crate::index::Patience;
use crate::repo::disk;
use crate::session;

pub fn respond(client: &dyn Client, payload: &Value, surroundings: &Surroundings) -> Result<Option<Value>> {
    let Some(event) = client.event(payload) else { return Ok(None) };
    let surroundings = Surroundings { cwd: event.cwd.clone(), ..surroundings.clone() };
    if !take_up_work(client, &surroundings)? {
        return Ok(None);
    }
    let workspace = Workspace::open(&surroundings, Patience::Hurry)?;
    let text = session::handle(&workspace, &event)?;
    // A failure leaves the notes where they are, for the next hook to try.
    let _ = workspace.notebook.carry_over();
    Ok(text.map(|text| client.reply(payload, &text)))
}

/// Whether hooks should act here. A clone or worktree that has the committed hooks and a notebook is
/// wired by its first hook. A repository that was unwired is not: its client may still be running.
fn take_up_work(client: &dyn Client, surroundings: &Surroundings) -> Result<bool> {
    let repo = surroundings.repo()?;
    if repo.is_wired() {
        return Ok(true);
    }
    let command = Value::from(hook_command(client.name())).to_string();
    let has_hooks =
        || std::fs::read_to_string(repo.root().join(client.hooks_file())).is_ok_and(|text| text.contains(&command));
    let is_expected = crate::notebook::Notebook::of(&repo).exists() && has_hooks();
    if is_expected {
        disk::create_ignored_folder(&repo.local_dir())?;
    }
    Ok(is_expected)
}
