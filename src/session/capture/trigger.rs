//! Decides when to ask for notes. It is a pure function of how much un-noted work there is and of
//! the kind of pause that has come.

use serde::{Deserialize, Serialize};

/// A file that was read counts 1, and one that was read and edited 3. Below this, work is trivial.
const ANY_REAL_WORK: f32 = 2.0;
const A_BURST: f32 = 3.0;
/// Each turn without new work adds 1 to the score until it reaches this.
const SETTLED: f32 = 6.0;
const A_BACKLOG: f32 = 12.0;

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pacing {
    /// Whether `HEAD` has moved since the last prompt or request.
    commit_landed: bool,
    turn_is_open: bool,
    turn_had_work: bool,
    quiet_turns: u32,
    requests: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pause {
    Prompt,
    /// The result of a tool call that moved `HEAD`.
    Commit,
    TestsPassed,
    /// The end of a turn, for users who asked to be stopped there.
    Stop,
    Resume,
}

/// The work that has no note to show for it.
#[derive(Debug, Default, Clone, Copy)]
pub struct Backlog {
    pub score: f32,
    /// Whether any of it has not been asked about, and whether any of that is an edit.
    pub has_new_work: bool,
    pub has_new_edits: bool,
}

impl Pacing {
    pub fn note_work(&mut self) {
        self.turn_had_work = true;
        self.quiet_turns = 0;
    }

    pub fn note_commit(&mut self) {
        self.commit_landed = true;
    }

    pub fn forget_commit(&mut self) {
        self.commit_landed = false;
    }

    /// A turn that the user broke off has no end of its own.
    pub fn start_turn(&mut self) {
        if self.turn_is_open {
            self.end_turn();
        }
        self.turn_is_open = true;
    }

    pub fn end_turn(&mut self) {
        self.quiet_turns = if self.turn_had_work {
            0
        } else {
            self.quiet_turns + 1
        };
        self.turn_is_open = false;
        self.turn_had_work = false;
    }

    pub fn note_request(&mut self) {
        self.forget_commit();
        self.requests += 1;
    }

    pub fn should_ask(&self, pause: Pause, backlog: Backlog) -> bool {
        let Backlog {
            score,
            has_new_work,
            has_new_edits,
        } = backlog;
        let is_real = score >= ANY_REAL_WORK;
        match pause {
            Pause::Resume => is_real,
            _ if !has_new_work => false,
            Pause::Stop => is_real,
            Pause::Commit => has_new_edits && is_real,
            // Tests pass again and again while one change is made, so each request raises the bar.
            Pause::TestsPassed => {
                has_new_edits && score >= (A_BURST * (1 + self.requests) as f32).min(A_BACKLOG)
            }
            Pause::Prompt => {
                let has_settled = score >= A_BURST
                    && self.quiet_turns > 0
                    && score + self.quiet_turns as f32 >= SETTLED;
                (self.commit_landed && is_real)
                    || has_settled
                    || score >= A_BACKLOG
                    || (has_new_edits && score >= SETTLED)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reads(score: f32) -> Backlog {
        Backlog {
            score,
            has_new_work: true,
            has_new_edits: false,
        }
    }

    fn edits(score: f32) -> Backlog {
        Backlog {
            has_new_edits: true,
            ..reads(score)
        }
    }

    /// How many turns of talk pass, after one of work, before a prompt carries the request.
    fn turns_until_asked(backlog: Backlog) -> Option<usize> {
        let mut pacing = Pacing::default();
        pacing.note_work();
        for turns in 0..50 {
            pacing.end_turn();
            if pacing.should_ask(Pause::Prompt, backlog) {
                return Some(turns);
            }
        }
        None
    }

    #[test]
    fn more_work_is_asked_about_sooner_and_trivial_work_never() {
        assert_eq!(
            [2.0, 3.0, 5.0, 12.0].map(|score| turns_until_asked(reads(score))),
            [None, Some(3), Some(1), Some(0)]
        );
        assert_eq!(turns_until_asked(edits(6.0)), Some(0));
    }

    #[test]
    fn a_commit_interrupts_only_after_edits() {
        let landed = Pacing {
            commit_landed: true,
            ..Pacing::default()
        };
        assert!(landed.should_ask(Pause::Commit, edits(2.0)));
        assert!(!landed.should_ask(Pause::Commit, reads(4.0)));
        assert!(landed.should_ask(Pause::Prompt, reads(2.0)));
        assert!(!landed.should_ask(Pause::Prompt, reads(1.0)));
    }

    #[test]
    fn passing_tests_ask_less_each_time() {
        let mut pacing = Pacing::default();
        assert!(pacing.should_ask(Pause::TestsPassed, edits(3.0)));
        pacing.note_request();
        assert!(!pacing.should_ask(Pause::TestsPassed, edits(5.0)));
        assert!(pacing.should_ask(Pause::TestsPassed, edits(6.0)));
    }

    #[test]
    fn nothing_repeats_without_new_work() {
        let pacing = Pacing {
            commit_landed: true,
            quiet_turns: 99,
            ..Pacing::default()
        };
        let only_missed = Backlog {
            score: 50.0,
            ..Backlog::default()
        };
        assert!(
            ![
                Pause::Prompt,
                Pause::Commit,
                Pause::TestsPassed,
                Pause::Stop
            ]
            .into_iter()
            .any(|pause| pacing.should_ask(pause, only_missed))
        );
    }
}
