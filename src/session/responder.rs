//! Chooses what to say at each moment. Each part keeps to a budget of its own, and together they
//! fit any client's limit.

use anyhow::Result;

use super::capture::{Pause, Stated};
use super::event::{Moment, Reply, Start};
use super::observation::Observation;
use super::settle::{self, Settler};
use super::store::{self, SessionState};
use super::{Channel, Delivery, recall};
use crate::answers::Workspace;
use crate::notebook::Checker;
use crate::repo::Config;

const MAX_PROMPT_BYTES: usize = 256 << 10;
/// After a longer reply than this, the longest request for notes would not fit.
const ROOM_BEFORE_CAPTURE: usize = 4000;
const SUBAGENT_POINTER: &str = "To locate code here, run `coldstart find TERMS...` before grep, \
    and `coldstart gs FILE` for symbols and callers.\n\
    `coldstart kb search WORDS...` has the notes of earlier agents, \
    each labelled by whether its code has changed.";

pub struct Responder<'a> {
    workspace: &'a Workspace,
    checker: &'a Checker<'a>,
    channel: &'a Channel<'a>,
    config: Config,
    state: &'a mut SessionState,
    recalled: Vec<String>,
}

impl<'a> Responder<'a> {
    pub fn new(
        workspace: &'a Workspace,
        checker: &'a Checker<'a>,
        channel: &'a Channel<'a>,
        state: &'a mut SessionState,
    ) -> Responder<'a> {
        Responder {
            workspace,
            checker,
            channel,
            config: Config::load(workspace.repo()),
            state,
            recalled: Vec::new(),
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
            Moment::SubagentStart => {
                self.begin_context()?;
                Ok(self.context([]))
            }
            Moment::TurnEnd { was_prolonged } => self.at_turn_end(*was_prolonged),
            Moment::SessionEnd if self.config.capture => {
                self.state.capture(self.workspace).keep_open_worklist()?;
                Ok(None)
            }
            // Any reply here would replace the subagent's report.
            Moment::SubagentEnd => Ok(None),
            Moment::SessionEnd | Moment::ToolUsed(_) => Ok(None),
        }
    }

    pub fn after_tool(&mut self, seen: &Observation, has_committed: bool) -> Result<Option<Reply>> {
        let pause = if has_committed && seen.is_shell_command {
            Some(Pause::Commit)
        } else {
            seen.tests_passed().then_some(Pause::TestsPassed)
        };
        // An agent that looks over its changes may be about to finish.
        let settlement = self.settlement_after(seen, pause.is_some() || seen.effects.reviews)?;
        for claim in settlement.iter().flat_map(|it| &it.claims) {
            self.state.recall.shown.add_claim(claim.clone());
        }
        self.catch_up_with_start()?;
        let is_noted = self.recall_after(seen)?;
        let lesson = self.state.capture.lessons.after_tool(seen, is_noted);
        let request = match (lesson.filter(|_| self.config.capture), pause) {
            // It says more than the general request, which can wait.
            (Some(lesson), _) => {
                Some(settlement.map_or(lesson.clone(), |it| format!("{}\n{lesson}", it.text)))
            }
            (None, Some(pause)) => self.with_capture(settlement, pause)?,
            (None, None) => settlement.map(|it| it.text),
        };
        let mut parts = Vec::from_iter(request);
        if self.config.recall_on_touch {
            parts.extend(self.state.reverts.after(seen, self.workspace));
        }
        if self.config.nudges {
            let files = self.state.evidence.files();
            parts.extend(self.state.nudges.after(seen, files, self.workspace));
        }
        Ok(self.context(parts))
    }

    /// The part of the reply that is worth giving even if the state cannot be saved.
    pub fn into_recalled(self) -> Option<String> {
        (!self.recalled.is_empty()).then(|| self.recalled.join("\n"))
    }

    fn at_start(&mut self, start: Start) -> Result<Option<Reply>> {
        store::sweep(self.workspace.repo());
        if start == Start::Empty {
            self.state.forget_context();
        }
        self.begin_context()?;
        let mut request = None;
        if start == Start::Resumed && self.channel.delivery != Delivery::Refused {
            request = self.request(Pause::Resume)?;
        }
        Ok(self.context(request))
    }

    fn at_prompt(&mut self, typed: &str) -> Result<Option<Reply>> {
        self.catch_up_with_start()?;
        // A client may put what we told a subagent at the head of its prompt.
        let typed = typed.trim_start_matches(SUBAGENT_POINTER).trim_start();
        if typed.is_empty() {
            return Ok(self.context([]));
        }
        let typed = both_ends(typed.to_owned());
        self.state.capture.pacing.start_turn();
        let lesson = self.request_for_rule(&typed)?;
        if self.config.recall_on_prompt {
            self.recalled.extend(recall::for_prompt(
                &typed,
                self.workspace,
                self.checker,
                &mut self.state.recall,
            )?);
        }
        let request = match lesson {
            Some(_) => self.settler().at_pause()?.map(|it| it.text),
            None => self.request(Pause::Prompt)?,
        };
        self.state.capture.pacing.forget_commit();
        Ok(self.context(request.into_iter().chain(lesson)))
    }

    /// A rule that is noted already is recalled instead.
    fn request_for_rule(&mut self, typed: &str) -> Result<Option<String>> {
        if !self.config.capture || !self.state.who.is_main_agent() {
            return Ok(None);
        }
        match self
            .state
            .capture
            .lessons
            .at_prompt(typed, self.workspace.catalog()?)
        {
            Some(Stated::New(request)) => return Ok(Some(request)),
            Some(Stated::Noted(note)) if self.config.recall_on_prompt => {
                let shown = &mut self.state.recall.shown;
                self.recalled
                    .push(recall::for_repeated_rule(*note, self.checker, shown));
            }
            _ => {}
        }
        Ok(None)
    }

    /// The guide, or for a subagent a word on it, and the notes on the whole repository.
    fn begin_context(&mut self) -> Result<()> {
        let shown = &mut self.state.recall.shown;
        shown.needs_start = self.channel.delivery == Delivery::Refused;
        if shown.needs_start {
            return Ok(());
        }
        if !shown.has_guide && !self.channel.is_visit {
            shown.has_guide = true;
            if self.state.who.is_main_agent() {
                self.recalled.extend((self.channel.guide)());
            } else if self.config.subagent_pointer {
                self.recalled.push(SUBAGENT_POINTER.to_owned());
            }
        }
        if self.config.recall_at_start {
            self.recalled
                .extend(recall::for_start(self.workspace, self.checker, shown)?);
        }
        Ok(())
    }

    /// Not every client lets a hook speak just after a compaction.
    fn catch_up_with_start(&mut self) -> Result<()> {
        if self.state.recall.shown.needs_start {
            self.begin_context()?;
        }
        Ok(())
    }

    /// Returns whether a note has the symptom of the call's failure.
    fn recall_after(&mut self, seen: &Observation) -> Result<bool> {
        let shown = &mut self.state.recall.shown;
        let mut is_noted = false;
        if self.config.recall_on_failure
            && seen.may_have_failed()
            && let Some(known) =
                recall::for_failure(seen.output.text(), self.workspace, self.checker, shown)?
        {
            is_noted = true;
            self.recalled.extend(known.page);
        }
        let state = &mut self.state.recall;
        let passed_over = seen.files_passed_over(self.workspace.repo());
        let touched = seen.touches.iter().map(|touch| &touch.path);
        let touched = Vec::from_iter(touched.chain(&passed_over));
        state.arrivals.follow(&touched, &self.workspace.notebook);
        if self.config.recall_on_touch {
            if let Some(query) = seen.query() {
                recall::note_search(&query, self.workspace, self.checker, state)?;
            }
            self.recalled.extend(recall::for_touches(
                &seen.touches,
                &passed_over,
                self.workspace,
                self.checker,
                state,
            )?);
        }
        Ok(is_noted)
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
        let settlement = self.settler().at_pause()?;
        self.with_capture(settlement, pause)
    }

    /// One at most, so that the agent has one call to make.
    fn settlement_after(
        &mut self,
        seen: &Observation,
        is_pause: bool,
    ) -> Result<Option<settle::Request>> {
        if !self.config.capture {
            return Ok(None);
        }
        let edited = self.settler().note(seen)?;
        let own = if is_pause {
            self.settler().at_pause()?
        } else {
            self.settler().at_edit(&edited)?
        };
        if own.is_some() || !self.config.recall_on_touch || !self.state.who.is_main_agent() {
            return Ok(own);
        }
        self.settler().left_over(seen)
    }

    /// A request for notes that would not fit waits for the next pause.
    fn with_capture(
        &mut self,
        settlement: Option<settle::Request>,
        pause: Pause,
    ) -> Result<Option<String>> {
        let mut parts = Vec::new();
        let mut capture = self.state.capture(self.workspace);
        if let Some(settlement) = settlement {
            parts.push(settlement.text);
            capture.being_settled = settlement.files;
        }
        let said: usize = self.recalled.iter().chain(&parts).map(String::len).sum();
        if self.config.capture && said <= ROOM_BEFORE_CAPTURE {
            parts.extend(capture.request_at(pause)?);
        }
        Ok((!parts.is_empty()).then(|| parts.join("\n")))
    }

    fn settler(&mut self) -> Settler<'_> {
        Settler {
            state: &mut self.state.settle,
            workspace: self.workspace,
            checker: self.checker,
        }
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
