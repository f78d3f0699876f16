//! One conversation with an agent: what it touched, what it was shown, and what to tell it next.
//! Nothing here knows which client is speaking.

mod capture;
mod event;
mod evidence;
mod nudges;
mod output;
pub mod recall;
pub mod shell;
mod state;
pub mod tail;

use std::time::Duration;

use anyhow::Result;

use crate::answers::Workspace;
use crate::repo::Config;
use capture::Pause;
pub use capture::{checklist, coverage, on_demand};
pub use event::{
    Access, Action, Call, Event, Lines, Logged, Moment, Outcome, Reply, ShellDir, Start, Touch,
};
use evidence::Observer;
pub use output::Output;
pub use state::Who;
use state::{Session, State};

/// How long a hook may spend on a transcript that is far ahead of us: while the agent waits, and
/// when it has stopped.
const BRIEF_CATCH_UP: Duration = Duration::from_millis(400);
const LONG_CATCH_UP: Duration = Duration::from_millis(2500);
const MAX_PROMPT_BYTES: usize = 256 << 10;
/// A fork does not say of which session it is one, but that is among the latest.
const POSSIBLE_PARENTS: usize = 8;
const SUBAGENT_POINTER: &str = "To locate code here, run `coldstart find TERMS...` before grep, and `coldstart gs FILE` for symbols and callers.\n\
    `coldstart kb search WORDS...` has the notes of earlier agents, each labelled by whether its code has changed.";

/// What to tell the agent, if anything, and what went wrong on the way. One does not rule out the
/// other.
pub struct Handled {
    pub reply: Option<Reply>,
    pub error: Option<anyhow::Error>,
}

/// Takes note of an event. `read_line` reads the client's transcript.
pub fn handle(
    workspace: &Workspace,
    event: &Event,
    read_line: &dyn Fn(&[u8]) -> Vec<Logged>,
) -> Handled {
    let mut session = Session::open(
        workspace.repo(),
        &(event.session.clone(), event.agent.clone()),
    );
    let state = &mut session.state;
    let observer = Observer::new(workspace.repo(), &event.cwd);
    let head = Some(workspace.repo().head().unwrap_or_default());
    let head_moved = state.head.is_some() && state.head != head;
    (state.head, state.progress.commit_landed) = (head, state.progress.commit_landed || head_moved);
    if event.moment == Moment::SessionStart(Start::Forked) {
        let parents = state::recent(workspace.repo(), Duration::MAX).take(POSSIBLE_PARENTS);
        state
            .ledger
            .counted
            .extend(parents.flat_map(|parent| parent.ledger.counted));
    }
    let mut catch_up = |patience, wanted| {
        observer.catch_up(
            state,
            event.transcript.as_ref()?,
            read_line,
            patience,
            wanted,
        )
    };
    let logged_outcome = match &event.moment {
        Moment::ToolUsed(Call {
            outcome: Outcome::Unknown,
            id: Some(id),
            ..
        }) => catch_up(BRIEF_CATCH_UP, Some(id.as_str())),
        Moment::ToolUsed(_) | Moment::SubagentStart => None,
        Moment::TurnEnd { .. } | Moment::SubagentEnd => catch_up(LONG_CATCH_UP, None),
        Moment::SessionStart(_) | Moment::Prompt(_) | Moment::Compaction | Moment::SessionEnd => {
            catch_up(BRIEF_CATCH_UP, None)
        }
    };
    let seen = match &event.moment {
        Moment::ToolUsed(call) => {
            let call = Call {
                outcome: logged_outcome.unwrap_or(call.outcome),
                ..call.clone()
            };
            Some((observer.live(state, &call), call))
        }
        _ => None,
    };
    let mut speaker = Speaker {
        workspace,
        config: Config::load(workspace.repo()),
        state,
        recalled: None,
    };
    let reply = match &seen {
        Some((seen, call)) => speaker.after_tool(seen, call, head_moved),
        None => speaker.at(&event.moment),
    };
    let recalled = speaker.recalled;
    // The evidence is saved even when there can be no reply.
    session.state.cwd = Some(event.cwd.clone());
    match session.save().and(reply) {
        Ok(reply) => Handled { reply, error: None },
        // Notes help even if they come twice. A request that cannot be remembered would come at
        // every pause.
        Err(error) => Handled {
            reply: recalled.map(Reply::Context),
            error: Some(error),
        },
    }
}

/// Chooses what to say. Each part keeps to a budget of its own, and together they fit any client's
/// limit.
struct Speaker<'a> {
    workspace: &'a Workspace,
    config: Config,
    state: &'a mut State,
    /// The part of the reply that is worth giving even if the state cannot be saved.
    recalled: Option<String>,
}

impl Speaker<'_> {
    fn at(&mut self, moment: &Moment) -> Result<Option<Reply>> {
        let mut parts = Vec::new();
        match moment {
            Moment::SessionStart(start) => {
                state::sweep(self.workspace.repo(), self.workspace.notebook.folder());
                match start {
                    Start::Empty => self.state.forget_context(),
                    Start::Resumed => parts.extend(self.request(Pause::Resume)?),
                    Start::Forked => {}
                }
            }
            Moment::Compaction => self.state.forget_context(),
            Moment::Prompt(typed) => {
                if typed.is_empty() {
                    return Ok(None);
                }
                self.state.progress.start_turn();
                if self.config.recall_on_prompt {
                    self.recalled = recall::for_prompt(
                        &both_ends(typed.clone()),
                        self.workspace,
                        &mut self.state.shown,
                    )?;
                }
                parts.extend(self.request(Pause::Prompt)?);
                self.state.progress.commit_landed = false;
            }
            Moment::SubagentStart => {
                self.recalled = self
                    .config
                    .subagent_pointer
                    .then(|| SUBAGENT_POINTER.to_owned())
            }
            Moment::TurnEnd { was_prolonged } => {
                self.state.progress.end_turn();
                if self.config.capture_at_stop && !was_prolonged && self.state.who.1.is_none() {
                    return Ok(self.request(Pause::Stop)?.map(Reply::KeepGoing));
                }
            }
            Moment::SessionEnd if self.config.capture => {
                capture::keep_open_worklist(self.state, self.workspace)?
            }
            // Any reply at a subagent's end would replace its report.
            Moment::SubagentEnd | Moment::SessionEnd | Moment::ToolUsed(_) => {}
        }
        Ok(self.context(parts))
    }

    fn after_tool(
        &mut self,
        seen: &evidence::Observation,
        call: &Call,
        head_moved: bool,
    ) -> Result<Option<Reply>> {
        let mut parts = Vec::new();
        if self.config.recall_on_touch && !seen.touches.is_empty() {
            self.recalled =
                recall::for_touches(&seen.touches, self.workspace, &mut self.state.shown)?;
        }
        if head_moved && matches!(call.action, Action::Shell { .. }) {
            parts.extend(self.request(Pause::Commit)?);
        } else if seen.effects.runs_tests
            && call.outcome == Outcome::Succeeded
            && call.output != Output::ReportsFailure
        {
            parts.extend(self.request(Pause::TestsPassed)?);
        }
        if self.config.nudges {
            parts.extend(nudges::after(
                seen,
                call.output == Output::Empty,
                self.state,
                self.workspace,
            ));
        }
        Ok(self.context(parts))
    }

    fn context(&self, parts: Vec<String>) -> Option<Reply> {
        let all: Vec<String> = self.recalled.iter().cloned().chain(parts).collect();
        (!all.is_empty()).then(|| Reply::Context(all.join("\n")))
    }

    fn request(&mut self, pause: Pause) -> Result<Option<String>> {
        if self.config.capture {
            capture::request_at(pause, self.state, self.workspace)
        } else {
            Ok(None)
        }
    }
}

/// A prompt this long is mostly something pasted, with the question before or after it.
fn both_ends(mut prompt: String) -> String {
    if prompt.len() > MAX_PROMPT_BYTES {
        let kept = MAX_PROMPT_BYTES / 2;
        prompt.replace_range(
            prompt.floor_char_boundary(kept)..prompt.ceil_char_boundary(prompt.len() - kept),
            "\n",
        );
    }
    prompt
}
