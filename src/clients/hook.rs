//! The one entry point of every hook: a payload in, at most one reply out, and any error in the journal.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{CLIENTS, Client, Experience, Hooks, Host, installed, is_wired, is_wired_from_main, journal};
use crate::answers::keeper::Process;
use crate::answers::{Surroundings, Workspace};
use crate::index::Patience;
use crate::notebook::Notebook;
use crate::repo::{Repo, disk};
use crate::session::{self, Event, Moment, Reply, Start};

/// `entry` is the client whose hook file was run, which need not be the one that ran it.
pub fn respond(entry: &'static dyn Client, payload: &Value, host: &Host) -> Option<Value> {
    let is_sender = |client: &&dyn Client| client.hooks().is_some_and(|hooks| hooks.is_sender(payload));
    let sender = [entry].into_iter().chain(CLIENTS).find(is_sender)?;
    let hooks = sender.hooks()?;
    let event = hooks.event(payload).context("cannot read the client's payload; if this persists, upgrade coldstart");
    let mut event = event.inspect_err(|error| report_failure(sender, &format!("{error:#}"), host)).ok()??;
    event.cwd = host.surroundings.cwd.join(&event.cwd);
    let repo = wired_repo(entry.hooks()?, &event.cwd, host)?;
    // Its own hook file delivers the same event.
    if sender.name() != entry.name() && is_wired(hooks, &repo) {
        return None;
    }
    journal::note_fired(&repo, sender.name(), payload["hook_event_name"].as_str().unwrap_or_default());
    let reply = reply_to(&event, hooks, &repo, host)
        .inspect_err(|error| journal::note_error(&repo, sender.name(), &format!("{error:#}")));
    Some(hooks.output(payload, &reply.ok()??))
}

/// For a failure before the payload has said where the agent is.
pub fn report_failure(client: &dyn Client, message: &str, host: &Host) {
    host.surroundings.repo().iter().for_each(|repo| journal::note_error(repo, client.name(), message));
}

fn reply_to(event: &Event, hooks: &dyn Hooks, repo: &Repo, host: &Host) -> Result<Option<Reply>> {
    let client = matches!(event.moment, Moment::SessionStart(_)).then(Process::client).flatten();
    let surroundings =
        Surroundings { cwd: event.cwd.clone(), root: Some(repo.root().to_owned()), ..host.surroundings.clone() };
    let workspace = Workspace::open(&surroundings.owned_by(client.as_ref().map(|it| it.id)), Patience::Hurry)?;
    if client.is_some() {
        workspace.start_keeper();
    }
    // A failure leaves the notes where they are, for the next hook to try.
    let _ = workspace.notebook.carry_over();
    let reply = session::handle(&workspace, event, &|line| hooks.read_line(line))?;
    let needs_guide = event.moment == Moment::SessionStart(Start::Empty) && !hooks.has_guide(repo);
    Ok(reply.or_else(|| needs_guide.then(|| Reply::Context(installed::guide(Experience::Cli)))))
}

/// The agent may have walked into a nested clone, or out of the project altogether.
fn wired_repo(hooks: &dyn Hooks, cwd: &Path, host: &Host) -> Option<Repo> {
    let repo_at = |folder: &Path| Surroundings { cwd: folder.to_owned(), ..host.surroundings.clone() }.repo().ok();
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
    Notebook::of(repo).exists()
        && (is_wired(hooks, repo) || is_wired_from_main(hooks, repo))
        && disk::create_ignored_folder(&repo.local_dir()).is_ok()
}
