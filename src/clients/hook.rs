//! The one entry point of every hook: a payload in, at most one reply out, and any error in the
//! journal.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::{
    Client, Hooks, Host, Transport, installed, is_wired, is_wired_from_main, journal, sender,
};
use crate::answers::keeper::Process;
use crate::answers::{Environment, Workspace};
use crate::index::Patience;
use crate::notebook::Notebook;
use crate::repo::Repo;
use crate::session::{self, Event, Handled, Moment, Reply, Start};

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
    let mut event = match hooks.event(payload) {
        Ok(Some(event)) => event,
        // Some clients send the calls of every tool, and most tools are none of our business.
        Ok(None) if payload.get("tool_name").is_some() => return None,
        Ok(None) => {
            report_unanswered(entry, payload, "this release does not know the event", host);
            return None;
        }
        Err(error) => {
            let message = format!(
                "cannot read the client's payload; if this persists, upgrade coldstart: {error}"
            );
            report_failure(sender, &message, host);
            return None;
        }
    };
    event.cwd = host.environment.cwd.join(&event.cwd);
    let repo = wired_repo(entry.hooks()?, &event.cwd, host)?;
    // Its own hook file delivers the same event.
    if sender.name() != entry.name() && is_wired(hooks, &repo) {
        return None;
    }
    journal::note_fired(
        &repo,
        sender.name(),
        payload["hook_event_name"].as_str().unwrap_or_default(),
    );
    let handled = handle(&event, hooks, &repo, host).unwrap_or_else(|error| Handled {
        reply: None,
        error: Some(error),
    });
    if let Some(error) = handled.error {
        journal::note_error(&repo, sender.name(), &format!("{error:#}"));
    }
    Some(hooks.output(payload, &handled.reply?))
}

fn report_unanswered(entry: &dyn Client, payload: &Value, reason: &str, host: &Host) {
    if let Ok(repo) = host.environment.repo() {
        journal::note_unanswered(&repo, entry.name(), payload, reason);
    }
}

/// For a failure before the payload has said where the agent is.
pub fn report_failure(client: &dyn Client, message: &str, host: &Host) {
    host.environment
        .repo()
        .iter()
        .for_each(|repo| journal::note_error(repo, client.name(), message));
}

fn handle(event: &Event, hooks: &dyn Hooks, repo: &Repo, host: &Host) -> Result<Handled> {
    let client = matches!(event.moment, Moment::SessionStart(_))
        .then(Process::client)
        .flatten();
    let environment = Environment {
        cwd: event.cwd.clone(),
        root: Some(repo.root().to_owned()),
        ..host.environment.clone()
    };
    let workspace = Workspace::open(
        &environment.owned_by(client.as_ref().map(|it| it.id)),
        Patience::Hurry,
    )?;
    if client.is_some() {
        workspace.start_keeper();
    }
    // A failure leaves the notes where they are, for the next hook to try.
    let _ = workspace.notebook.carry_over();
    let mut handled = session::handle(&workspace, event, &|line| hooks.read_line(line));
    let needs_guide = event.moment == Moment::SessionStart(Start::Empty) && !hooks.has_guide(repo);
    if needs_guide && handled.reply.is_none() {
        handled.reply = Some(Reply::Context(installed::guide(Transport::Cli)));
    }
    Ok(handled)
}

/// The agent may have walked into a nested clone, or out of the project altogether.
fn wired_repo(hooks: &dyn Hooks, cwd: &Path, host: &Host) -> Option<Repo> {
    let repo_at = |folder: &Path| {
        Environment {
            cwd: folder.to_owned(),
            ..host.environment.clone()
        }
        .repo()
        .ok()
    };
    let is_ours = |repo: &Repo| repo.is_wired() || take_up_work(hooks, repo);
    let mut nearest = repo_at(cwd);
    while let Some(other) = nearest.take_if(|repo| !is_ours(repo)) {
        nearest = other.root().parent().and_then(repo_at);
    }
    nearest.or_else(|| repo_at(&hooks.project_dir(host)?).filter(is_ours))
}

/// A clone or worktree that has our hooks and a notebook is wired by its first hook. A repository
/// that was unwired is not, although its client may go on firing.
fn take_up_work(hooks: &dyn Hooks, repo: &Repo) -> bool {
    let is_ours =
        Notebook::of(repo).exists() && (is_wired(hooks, repo) || is_wired_from_main(hooks, repo));
    if is_ours {
        // In a checkout that cannot be written to, the notes are still recalled.
        let _ = repo.local_dir().create_ignored_dir();
    }
    is_ours
}
