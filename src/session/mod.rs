//! One conversation with an agent: what it touched, what it was shown, and what to tell it next.
//! Nothing here knows which client is speaking.
//!
//! Each of the parts (`evidence`, `capture`, `settle`, `recall`, `reverts`, `nudges` and `tail`)
//! has a state of its own and changes no other. `store` keeps those states between hooks, and no part knows it.

mod capture;
mod digest;
mod event;
mod evidence;
mod nudges;
mod observation;
mod on_demand;
mod output;
mod patch;
pub mod recall;
mod responder;
mod reverts;
mod settle;
pub mod shell;
mod store;
pub mod tail;
mod who;
mod writing;

use std::time::{Duration, Instant};

use crate::answers::Workspace;
use crate::repo::Repo;
pub use capture::checklist;
pub use event::{
    Access, Action, Event, Logged, Moment, Reply, ShellDir, Start, ToolCall, ToolOutcome, Touch,
};
use evidence::Observer;
use observation::Observation;
pub use on_demand::on_demand;
pub use output::Output;
use responder::Responder;
use store::{LockedSession, SessionState};
use tail::Continuity;
pub use who::Who;
pub use writing::{forget_note, verify_note, write_notes};

/// How long a hook may spend on a transcript that is far ahead of us: while the agent waits, and
/// when it has stopped.
const BRIEF_CATCH_UP: Duration = Duration::from_millis(400);
const LONG_CATCH_UP: Duration = Duration::from_millis(2500);
/// A fork does not say of which session it is one, but that is among the latest.
const POSSIBLE_PARENTS: usize = 8;

/// What to tell the agent, if anything, and what went wrong on the way. One does not rule out the
/// other.
pub struct Handled {
    pub reply: Option<Reply>,
    pub error: Option<anyhow::Error>,
}

/// Whether a reply will reach the agent.
#[derive(Clone, Copy, PartialEq)]
pub enum Delivery {
    Promised,
    Doubtful,
    /// What a context starts with has to wait for its next event.
    Refused,
}

/// What a session needs to know of the client that sent an event.
pub struct Channel<'a> {
    pub delivery: Delivery,
    /// The agent works in another repository, and has only touched a file of this one.
    pub is_visit: bool,
    pub compacts_unannounced: bool,
    /// Reads a line of the client's transcript.
    pub read_line: &'a dyn Fn(&[u8]) -> Vec<Logged>,
    /// The guide, unless the client loads it from a file.
    pub guide: &'a dyn Fn() -> Option<String>,
}

/// Takes note of an event.
pub fn handle(workspace: &Workspace, event: &Event, channel: &Channel) -> Handled {
    let repo = workspace.repo();
    let who = Who::new(event.session.clone(), event.agent.clone());
    let mut session = LockedSession::open(repo, &who);
    let state = &mut session.state;
    if event.moment == Moment::SessionStart(Start::Forked) {
        for parent in store::recent(repo, Duration::MAX).take(POSSIBLE_PARENTS) {
            state.evidence.inherit_counted_calls(parent.evidence);
        }
        state.recall.shown.has_guide = true;
    }
    state.recall.shown.needs_start |= channel.is_visit && state.evidence.is_new();
    let observation = observe(repo, event, channel, state);
    let may_have_pulled = observation.as_ref().is_some_and(|it| it.effects.runs_git);
    let has_committed = state.capture.follow_head(repo, may_have_pulled);

    let shown_for_sure =
        (channel.delivery == Delivery::Doubtful).then(|| state.recall.shown.clone());
    let checker = workspace.checker();
    let mut responder = Responder::new(workspace, &checker, channel, state);
    let reply = match &observation {
        Some(observation) => responder.after_tool(observation, has_committed),
        None => responder.at(&event.moment),
    };
    let recalled = responder.into_recalled();
    if let Some(mut shown) = shown_for_sure {
        shown.reconsider();
        session.state.recall.shown = shown;
    }
    if event.moment == Moment::SubagentEnd && !who.is_main_agent() {
        store::hand_to_parent(workspace, &mut session.state);
    }
    let dialect = session.state.evidence.dialect();
    // The evidence is saved even when there can be no reply.
    match session.save().and(reply) {
        Ok(reply) => Handled {
            reply: reply.map(|it| it.map(|text| dialect.adapt(text))),
            error: None,
        },
        // Notes help even if they come twice. A request that cannot be remembered would come at
        // every pause.
        Err(error) => Handled {
            reply: recalled.map(Reply::Context),
            error: Some(error),
        },
    }
}

/// Counts what the transcript has gained, and then the call that the event reports, if it reports
/// one. Returns what that call did.
fn observe(
    repo: &Repo,
    event: &Event,
    channel: &Channel,
    state: &mut SessionState,
) -> Option<Observation> {
    let call = match &event.moment {
        Moment::ToolUsed(call) => Some(call),
        _ => None,
    };
    let mut observer = Observer::new(repo, &event.cwd, &mut state.evidence);
    let mut logged_outcome = None;
    let mut was_rewritten = false;
    let watch = channel.compacts_unannounced.then_some(BRIEF_CATCH_UP);
    if let Some(patience) = time_to_catch_up(&event.moment).or(watch)
        && let Some(transcript) = &event.transcript
    {
        let deadline = Instant::now() + patience;
        let continuity = state.tail.advance(transcript, deadline, |line| {
            let logged = (channel.read_line)(line);
            if let Some(outcome) = call.and_then(|call| call.outcome_in(&logged)) {
                logged_outcome = Some(outcome);
            }
            was_rewritten |= logged.contains(&Logged::Compacted);
            observer.transcript_line(line, logged);
        });
        was_rewritten |= matches!(continuity, Ok(Continuity::Rewritten));
    }
    let mut observation = None;
    if let Some(call) = call {
        observation = Some(observer.live(call, logged_outcome.unwrap_or(call.outcome)));
    }
    state.capture.note_work(&observer.finish());
    if was_rewritten {
        state.forget_context();
    }
    observation
}

/// `None` at a moment when the transcript is not read.
fn time_to_catch_up(moment: &Moment) -> Option<Duration> {
    match moment {
        // Only the transcript can say how this call ended.
        Moment::ToolUsed(call) if call.outcome == ToolOutcome::Unknown && call.id.is_some() => {
            Some(BRIEF_CATCH_UP)
        }
        Moment::ToolUsed(_) | Moment::SubagentStart => None,
        Moment::TurnEnd { .. } | Moment::SubagentEnd => Some(LONG_CATCH_UP),
        Moment::SessionStart(_) | Moment::Prompt(_) | Moment::Compaction | Moment::SessionEnd => {
            Some(BRIEF_CATCH_UP)
        }
    }
}
