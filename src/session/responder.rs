//! Chooses what to say at each moment. Each part keeps to a budget of its own, and together they
//! fit any client's limit.

use anyhow::Result;

use super::capture::Pause;
use super::event::{Moment, Reply, Start};
use super::evidence::Observation;
use super::recall;
use super::store::{self, SessionState};
use crate::answers::Workspace;
use crate::repo::Config;

const MAX_PROMPT_BYTES: usize = 256 << 10;
const SUBAGENT_POINTER: &str = "To locate code here, run `coldstart find TERMS...` before grep, \
    and `coldstart gs FILE` for symbols and callers.\n\
    `coldstart kb search WORDS...` has the notes of earlier agents, \
    each labelled by whether its code has changed.";

pub struct Responder<'a> {
    workspace: &'a Workspace,
    config: Config,
    state: &'a mut SessionState,
    recalled: Option<String>,
}

impl<'a> Responder<'a> {
    pub fn new(workspace: &'a Workspace, state: &'a mut SessionState) -> Responder<'a> {
        Responder {
            workspace,
            config: Config::load(workspace.repo()),
            state,
            recalled: None,
        }
    }

    pub fn at(&mut self, moment: &Moment) -> Result<Option<Reply>> {
        match moment {
            Moment::SessionStart(start) => self.at_start(*start),
            Moment::Compaction => {
                self.state.forget_context();
                Ok(None)
            }
            Moment::Prompt(prompt) => self.at_prompt(prompt),
            Moment::SubagentStart if self.config.subagent_pointer => {
                self.recalled = Some(SUBAGENT_POINTER.to_owned());
                Ok(self.context([]))
            }
            Moment::TurnEnd { was_prolonged } => self.at_turn_end(*was_prolonged),
            Moment::SessionEnd if self.config.capture => {
                self.state.capture(self.workspace).keep_open_worklist()?;
                Ok(None)
            }
            // Any reply here would replace the subagent's report.
            Moment::SubagentEnd => Ok(None),
            Moment::SubagentStart | Moment::SessionEnd | Moment::ToolUsed(_) => Ok(None),
        }
    }

    pub fn after_tool(&mut self, seen: &Observation, head_moved: bool) -> Result<Option<Reply>> {
        if self.config.recall_on_touch && !seen.touches.is_empty() {
            self.recalled =
                recall::for_touches(&seen.touches, self.workspace, &mut self.state.recall)?;
        }
        let request = if head_moved && seen.is_shell_command {
            self.request(Pause::Commit)?
        } else if seen.tests_passed() {
            self.request(Pause::TestsPassed)?
        } else {
            None
        };
        let nudge = if self.config.nudges {
            let files = self.state.evidence.files();
            self.state.nudges.after(seen, files, self.workspace)
        } else {
            None
        };
        Ok(self.context(request.into_iter().chain(nudge)))
    }

    /// The part of the reply that is worth giving even if the state cannot be saved.
    pub fn into_recalled(self) -> Option<String> {
        self.recalled
    }

    fn at_start(&mut self, start: Start) -> Result<Option<Reply>> {
        store::sweep(self.workspace.repo());
        match start {
            Start::Empty => {
                self.state.forget_context();
                Ok(None)
            }
            Start::Resumed => Ok(self.request(Pause::Resume)?.map(Reply::Context)),
            Start::Forked => Ok(None),
        }
    }

    fn at_prompt(&mut self, typed: &str) -> Result<Option<Reply>> {
        if typed.is_empty() {
            return Ok(None);
        }
        self.state.capture.pacing.start_turn();
        if self.config.recall_on_prompt {
            self.recalled = recall::for_prompt(
                &both_ends(typed.to_owned()),
                self.workspace,
                &mut self.state.recall,
            )?;
        }
        let request = self.request(Pause::Prompt)?;
        self.state.capture.pacing.forget_commit();
        Ok(self.context(request))
    }

    fn at_turn_end(&mut self, was_prolonged: bool) -> Result<Option<Reply>> {
        self.state.capture.pacing.end_turn();
        if !self.config.capture_at_stop || was_prolonged || !self.state.who.is_main_agent() {
            return Ok(None);
        }
        Ok(self.request(Pause::Stop)?.map(Reply::KeepGoing))
    }

    /// What was recalled, and then the other parts.
    fn context(&self, parts: impl IntoIterator<Item = String>) -> Option<Reply> {
        let all: Vec<String> = self.recalled.iter().cloned().chain(parts).collect();
        (!all.is_empty()).then(|| Reply::Context(all.join("\n")))
    }

    fn request(&mut self, pause: Pause) -> Result<Option<String>> {
        if !self.config.capture {
            return Ok(None);
        }
        self.state.capture(self.workspace).request_at(pause)
    }
}

/// A prompt this long is mostly something pasted, with the question before or after it.
fn both_ends(mut prompt: String) -> String {
    if prompt.len() > MAX_PROMPT_BYTES {
        let kept = MAX_PROMPT_BYTES / 2;
        let cut_start = prompt.floor_char_boundary(kept);
        let cut_end = prompt.ceil_char_boundary(prompt.len() - kept);
        prompt.replace_range(cut_start..cut_end, "\n");
    }
    prompt
}
