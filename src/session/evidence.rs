//! Turns tool calls into a count of what the agent read and edited. A call is seen twice, live and
//! in the transcript, and a rewritten transcript shows it again; it is counted once.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::shell::{self, Effects};
use super::state::{State, digest};
use super::tail::Continuity;
use super::{Access, Action, Call, Logged, Outcome, ShellDir};
use crate::repo::{CaptureFilter, Repo, RepoPath};

/// These bound a state's size in a session of any length.
const MAX_COUNTED_CALLS: usize = 20_000;
const MAX_OPEN_CALLS: usize = 64;
const MAX_FILES: usize = 3000;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// Digests of the calls that touched a file.
    pub counted: HashSet<u64>,
    /// What calls that are logged without a result yet will have touched, if they succeed and if
    /// they fail.
    open: BTreeMap<String, [Vec<(RepoPath, Access)>; 2]>,
    /// For a client without call ids: how often each touch was seen live and not yet in the
    /// transcript.
    unmatched: BTreeMap<u64, u32>,
}

pub struct Observer<'a> {
    repo: &'a Repo,
    cwd: &'a Path,
    filter: OnceCell<CaptureFilter>,
}

/// What one call did.
pub struct Observation {
    /// Existing files of the repository, whether or not they are worth a note.
    pub touches: Vec<(RepoPath, Access)>,
    pub effects: Effects,
}

impl<'a> Observer<'a> {
    pub fn new(repo: &'a Repo, cwd: &'a Path) -> Observer<'a> {
        Observer {
            repo,
            cwd,
            filter: OnceCell::new(),
        }
    }

    /// Counts a call that a hook reports.
    pub fn live(&self, state: &mut State, call: &Call) -> Observation {
        let effects = self.effects(&call.action, state.cwd.as_deref());
        let touches = self.touches(&effects, call.outcome);
        match &call.id {
            Some(id) => self.count_once(state, digest(id), &touches),
            None => {
                // The transcript will not say that the call failed, so all that it tried is
                // expected there.
                for touch in self.touches(&effects, Outcome::Unknown) {
                    *state
                        .ledger
                        .unmatched
                        .entry(touch_digest(&touch))
                        .or_default() += 1;
                }
                self.count(state, &touches);
            }
        }
        Observation { touches, effects }
    }

    /// Counts what the transcript has gained. Returns the outcome of the call `wanted`, if that is
    /// among it.
    pub fn catch_up(
        &self,
        state: &mut State,
        transcript: &Path,
        read_line: &dyn Fn(&[u8]) -> Vec<Logged>,
        patience: Duration,
        wanted: Option<&str>,
    ) -> Option<Outcome> {
        let (mut position, mut outcome) = (std::mem::take(&mut state.transcript), None);
        let continuity = position.advance(transcript, Instant::now() + patience, |line| {
            for (place, logged) in read_line(line).into_iter().enumerate() {
                if let Logged::Whole(call) = &logged
                    && wanted.is_some()
                    && call.id.as_deref() == wanted
                {
                    outcome = Some(call.outcome);
                }
                self.logged(state, logged, || digest((line, place)));
            }
        });
        state.transcript = position;
        if continuity.is_ok_and(|it| it == Continuity::Rewritten) {
            state.forget_context();
        }
        outcome
    }

    fn logged(&self, state: &mut State, logged: Logged, own_digest: impl FnOnce() -> u64) {
        let is_counted = |state: &State, id: &str| state.ledger.counted.contains(&digest(id));
        match logged {
            Logged::Whole(Call { id: Some(id), .. }) | Logged::Begun { id, .. }
                if is_counted(state, &id) => {}
            Logged::Whole(Call {
                id: Some(id),
                action,
                outcome,
                ..
            }) => {
                self.count_once(
                    state,
                    digest(id),
                    &self.touches(&self.effects(&action, None), outcome),
                );
            }
            Logged::Whole(Call {
                id: None,
                action,
                outcome,
                ..
            }) => {
                let mut touches = self.touches(&self.effects(&action, None), outcome);
                if !touches.is_empty() && remember(&mut state.ledger, own_digest()) {
                    touches.retain(|touch| {
                        state
                            .ledger
                            .unmatched
                            .get_mut(&touch_digest(touch))
                            .filter(|left| **left > 0)
                            .map(|left| *left -= 1)
                            .is_none()
                    });
                    self.count(state, &touches);
                }
            }
            Logged::Begun { id, action } => {
                // Only paths are kept, since a command may hold a secret. The files need not exist
                // yet.
                let effects = self.effects(&action, None);
                let either = [Outcome::Succeeded, Outcome::Failed]
                    .map(|outcome| self.inside(&effects, outcome).collect::<Vec<_>>());
                if state.ledger.open.len() >= MAX_OPEN_CALLS {
                    state.ledger.open.pop_first();
                }
                state
                    .ledger
                    .open
                    .extend((!either[0].is_empty()).then_some((id, either)));
            }
            Logged::Ended { id, outcome } => {
                let Some([on_success, on_failure]) = state
                    .ledger
                    .open
                    .remove(&id)
                    .filter(|_| outcome != Outcome::NeverRan)
                else {
                    return;
                };
                let mut touches = if outcome == Outcome::Failed {
                    on_failure
                } else {
                    on_success
                };
                touches.retain(|(path, _)| self.repo.is_file(path));
                self.count_once(state, digest(id), &touches);
            }
        }
    }

    fn effects(&self, action: &Action, earlier_cwd: Option<&Path>) -> Effects {
        match action {
            Action::Files(touches) => Effects {
                touches: touches.clone(),
                ..Effects::default()
            },
            Action::Shell {
                command,
                dir: ShellDir::StartedIn(dir),
            } => shell::effects(command, &self.cwd.join(dir)),
            Action::Shell {
                command,
                dir: ShellDir::EndedIn(dir),
            } => shell::effects_ending_in(command, &self.cwd.join(dir), earlier_cwd),
            Action::Find(query) => Effects {
                finds: vec![query.clone()],
                ..Effects::default()
            },
            Action::Search => Effects {
                searches: true,
                ..Effects::default()
            },
        }
    }

    fn touches(&self, effects: &Effects, outcome: Outcome) -> Vec<(RepoPath, Access)> {
        self.inside(effects, outcome)
            .filter(|(path, _)| self.repo.is_file(path))
            .collect()
    }

    fn inside(
        &self,
        effects: &Effects,
        outcome: Outcome,
    ) -> impl Iterator<Item = (RepoPath, Access)> {
        let done = match outcome {
            Outcome::Succeeded | Outcome::Unknown => effects.touches.len(),
            Outcome::Failed => effects.touches_before_failure.unwrap_or_default(),
            Outcome::NeverRan => 0,
        };
        effects.touches[..done].iter().filter_map(|touch| {
            Some((
                self.repo.relative(&self.cwd.join(&touch.path))?,
                touch.access,
            ))
        })
    }

    fn count_once(&self, state: &mut State, call: u64, touches: &[(RepoPath, Access)]) {
        if !touches.is_empty() && remember(&mut state.ledger, call) {
            self.count(state, touches);
        }
    }

    fn count(&self, state: &mut State, touches: &[(RepoPath, Access)]) {
        for (path, access) in touches {
            let has_room = state.files.len() < MAX_FILES || state.files.contains_key(path);
            if !has_room
                || self
                    .filter
                    .get_or_init(|| CaptureFilter::load(self.repo))
                    .excludes(path)
            {
                continue;
            }
            let work = state.files.entry(path.clone()).or_default();
            if *access == Access::Edit || work.reads == 0 {
                state.progress.note_work();
            }
            match access {
                Access::Read(_) => work.reads += 1,
                Access::Edit => (work.edits, work.offers) = (work.edits + 1, 0),
            }
        }
    }
}

/// Returns whether the call is new.
fn remember(ledger: &mut Ledger, call: u64) -> bool {
    if ledger.counted.len() >= MAX_COUNTED_CALLS {
        ledger.counted.clear();
    }
    ledger.counted.insert(call)
}

fn touch_digest((path, access): &(RepoPath, Access)) -> u64 {
    digest((path, *access == Access::Edit))
}
