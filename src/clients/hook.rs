//! The one entry point of every hook: a payload in, at most one reply out, and any error in the
//! journal.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::{
    Client, Hooks, Host, Transport, guide, journal, registers_our_hooks, runs_our_hooks, sender,
};
use crate::answers::keeper::Process;
use crate::answers::{Environment, Workspace};
use crate::index::Patience;
use crate::notebook::Notebook;
use crate::repo::Repo;
use crate::session::{self, Delivery, Event, Handled, Moment, Reply, Start};

/// `entry` is the client whose hook file was run, which need not be the one that ran it.
pub fn respond(entry: &'static dyn Client, payload: &Value, host: &Host) -> Option<Value> {
    let sender = match sender::of(payload, entry, host) {
        Ok(sender) => sender,
        Err(reason) => {
            report_unanswered(entry, payload, reason, host);
            return None;
        }
    };
    let hooks = sender.hooks()?;
    let mut event = read_event(entry, sender, payload, host)?;
    event.cwd = host.environment.cwd.join(&event.cwd);
    let repo = wired_repo(entry.hooks()?, &event.cwd, host)?;
    // Its own hook file delivers the same event.
    if sender.name() != entry.name() && registers_our_hooks(hooks, &repo) {
        return None;
    }
    let event_name = payload["hook_event_name"].as_str().unwrap_or_default();
    journal::note_fired(&repo, sender.name(), event_name);
    let handled = handle(&event, hooks, &repo, host).unwrap_or_else(|error| Handled {
        reply: None,
        error: Some(error),
    });
    if let Some(error) = handled.error {
        journal::note_error(&repo, sender.name(), &format!("{error:#}"));
    }
    Some(hooks.output(payload, &handled.reply?))
}

/// If there is none, the journal is told why.
fn read_event(
    entry: &dyn Client,
    sender: &dyn Client,
    payload: &Value,
    host: &Host,
) -> Option<Event> {
    match sender.hooks()?.event(payload) {
        Ok(Some(event)) => return Some(event),
        // Some clients send the calls of every tool, and most tools are none of our business.
        Ok(None) if payload.get("tool_name").is_some() => {}
        Ok(None) => report_unanswered(entry, payload, "this release does not know the event", host),
        Err(error) => {
            let message = format!(
                "cannot read the client's payload; if this persists, upgrade coldstart: {error}"
            );
            report_failure(sender, &message, host);
        }
    }
    None
}

fn report_unanswered(entry: &dyn Client, payload: &Value, reason: &str, host: &Host) {
    if let Ok(repo) = host.environment.repo() {
        journal::note_unanswered(&repo, entry.name(), payload, reason);
    }
}

/// For a failure before the payload has said where the agent is.
pub fn report_failure(client: &dyn Client, message: &str, host: &Host) {
    if let Ok(repo) = host.environment.repo() {
        journal::note_error(&repo, client.name(), message);
    }
}

fn handle(event: &Event, hooks: &dyn Hooks, repo: &Repo, host: &Host) -> Result<Handled> {
    let client_process = match event.moment {
        Moment::SessionStart(_) => Process::client(),
        _ => None,
    };
    let environment = Environment {
        cwd: event.cwd.clone(),
        root: Some(repo.root().to_owned()),
        ..host.environment.clone()
    };
    let owner = client_process.map(|process| process.id);
    let workspace = Workspace::open(&environment.owned_by(owner), Patience::Hurry)?;
    if owner.is_some() {
        workspace.start_keeper();
    }
    // A failure leaves the notes where they are, for the next hook to try.
    let _ = workspace.notebook.carry_over();
    let delivery = if hooks.passes_on_reply(event) {
        Delivery::Promised
    } else {
        Delivery::Doubtful
    };
    let mut handled = session::handle(&workspace, event, delivery, &|line| hooks.read_line(line));
    let needs_guide = event.moment == Moment::SessionStart(Start::Empty) && !hooks.has_guide(repo);
    if needs_guide {
        let mut text = guide::text(Transport::Cli);
        if let Some(Reply::Context(notes)) = &handled.reply {
            text += notes;
        }
        handled.reply = Some(Reply::Context(text));
    }
    Ok(handled)
}

/// The agent may have walked into a nested clone, or out of the project altogether.
fn wired_repo(hooks: &dyn Hooks, cwd: &Path, host: &Host) -> Option<Repo> {
    let mut nearest = repo_around(cwd, host);
    while let Some(repo) = nearest {
        if repo.is_wired() || wire_on_first_hook(hooks, &repo) {
            return Some(repo);
        }
        nearest = repo
            .root()
            .parent()
            .and_then(|above| repo_around(above, host));
    }
    let project = repo_around(&hooks.project_dir(host)?, host)?;
    if project.is_wired() || wire_on_first_hook(hooks, &project) {
        return Some(project);
    }
    None
}

fn repo_around(folder: &Path, host: &Host) -> Option<Repo> {
    let environment = Environment {
        cwd: folder.to_owned(),
        ..host.environment.clone()
    };
    environment.repo().ok()
}

/// A clone or worktree that has our hooks and a notebook is wired by its first hook. A repository
/// that was unwired is not, although its client may go on firing. Returns whether it is now.
fn wire_on_first_hook(hooks: &dyn Hooks, repo: &Repo) -> bool {
    let is_ours = Notebook::of(repo).exists() && runs_our_hooks(hooks, repo);
    if is_ours {
        // In a checkout that cannot be written to, the notes are still recalled.
        let _ = repo.local_dir().create_ignored_dir();
    }
    is_ours
}
