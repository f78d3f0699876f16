//! The one entry point of every hook: a payload in, at most one reply out, and any error in the
//! journal.

use anyhow::Result;
use serde_json::Value;

use super::{Client, Hooks, Host, guide, journal, reach, repeats, sender, whereabouts};
use crate::answers::keeper::Process;
use crate::answers::{Environment, Workspace};
use crate::index::Patience;
use crate::repo::{Repo, native_path};
use crate::session::{self, Channel, Event, Handled, Moment, Reply};
use crate::text;

/// One event, and the client that sent it.
struct Received<'a> {
    sender: &'a dyn Client,
    hooks: &'a dyn Hooks,
    event: Event,
    host: &'a Host,
}

/// `entry` is the client whose hook file was run, which need not be the one that ran it.
pub fn respond(entry: &'static dyn Client, payload: &Value, host: &Host) -> Option<Value> {
    let Some(sender) = sender::of(payload, entry, host) else {
        report_unanswered(
            entry,
            payload,
            "it is in no form that this release knows",
            host,
        );
        return None;
    };
    let hooks = sender.hooks()?;
    let caller = hooks.caller_of_payload(payload);
    let Some(mut event) = read_event(entry, sender, payload, host) else {
        // It may announce a call of our server.
        let caller = caller.filter(|_| payload["hook_event_name"] == "PreToolUse")?;
        let cwd = native_path(payload["cwd"].as_str()?);
        whereabouts::note(&reach::repo_served(entry, &cwd, host)?, &caller);
        return None;
    };
    event.cwd = host.environment.cwd.join(&event.cwd);
    let own = reach::repo_served(entry, &event.cwd, host);
    let visited = reach::repos_visited(entry, &event, own.as_ref(), host);
    let first = own.as_ref().or(visited.first())?;
    if is_answered_elsewhere(entry, sender, payload, first, host) {
        return None;
    }
    let event_name = payload["hook_event_name"].as_str().unwrap_or_default();
    journal::note_fired(first, sender.name(), event_name);
    hooks.attribute(&mut event, first);
    if let Some(caller) = caller {
        let worktree = visited.iter().find(|it| it.is_sibling_of(first));
        whereabouts::note(worktree.unwrap_or(first), &caller);
    }
    let received = Received {
        sender,
        hooks,
        event,
        host,
    };
    let reply = received.answer(own.as_ref(), &visited)?;
    Some(hooks.output(payload, &reply))
}

fn is_answered_elsewhere(
    entry: &dyn Client,
    sender: &dyn Client,
    payload: &Value,
    repo: &Repo,
    host: &Host,
) -> bool {
    if sender.name() == entry.name() {
        return reach::is_wired_twice(sender, repo, host) && !repeats::claim(repo, payload);
    }
    // Its own hook file delivers the same event, and so may several that it borrows.
    reach::is_wired_in(sender, repo)
        || reach::is_wired_globally(sender, host)
        || !repeats::claim(repo, payload)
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

impl Received<'_> {
    fn answer(mut self, own: Option<&Repo>, visited: &[Repo]) -> Option<Reply> {
        let mut reply = own.and_then(|repo| self.answer_in(repo, false));
        // It tells of the work in the agent's own repository.
        self.event.transcript = None;
        for repo in visited {
            let is_new_to_agent = !own.is_some_and(|own| own.is_sibling_of(repo));
            let Some(more) = self.answer_in(repo, is_new_to_agent) else {
                continue;
            };
            let root = repo.root().to_string_lossy();
            let earlier = reply.map_or(String::new(), |it| format!("{}\n", it.text()));
            reply = Some(Reply::Context(format!(
                "{earlier}From the repository at {}; run `coldstart` there for these:\n{}",
                text::inert(&text::escaped(&root)),
                more.text()
            )));
        }
        reply
    }

    fn answer_in(&self, repo: &Repo, is_visit: bool) -> Option<Reply> {
        let handled = self.handle(repo, is_visit).unwrap_or_else(|error| Handled {
            reply: None,
            error: Some(error),
        });
        if let Some(error) = handled.error {
            journal::note_error(repo, self.sender.name(), &format!("{error:#}"));
        }
        handled.reply
    }

    fn handle(&self, repo: &Repo, is_visit: bool) -> Result<Handled> {
        let client_process = match self.event.moment {
            Moment::SessionStart(_) => Process::client(),
            _ => None,
        };
        let environment = Environment {
            cwd: self.event.cwd.clone(),
            root: Some(repo.root().to_owned()),
            ..self.host.environment.clone()
        };
        let owner = client_process.map(|process| process.id);
        let workspace = Workspace::open(&environment.owned_by(owner), Patience::Hurry)?;
        if owner.is_some() {
            workspace.start_keeper();
        }
        // A failure leaves the notes where they are, for the next hook to try.
        let _ = workspace.notebook.carry_over();
        let channel = Channel {
            delivery: self.hooks.delivery(&self.event),
            is_visit,
            compacts_unannounced: self.hooks.compacts_unannounced(),
            read_line: &|line| self.hooks.read_line(line),
            guide: &|| self.guide(repo),
        };
        Ok(session::handle(&workspace, &self.event, &channel))
    }

    fn guide(&self, repo: &Repo) -> Option<String> {
        if self.hooks.has_guide(repo, self.host) {
            return None;
        }
        Some(guide::text(reach::transport(self.sender, repo, self.host)))
    }
}
