//! Notices a command that works only after other attempts at it failed, with no edit between. The
//! fault was then in how it was run, which the code does not show.

use serde::{Deserialize, Serialize};

use crate::session::observation::Observation;
use crate::session::shell::Attempt;

const MAX_FAILURES: usize = 24;
const MAX_REQUESTS: u32 = 3;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Retries {
    /// Since the last edit.
    failures: Vec<Failure>,
    requests: u32,
}

#[derive(Debug, Serialize, Deserialize)]
struct Failure {
    attempt: Attempt,
    /// A test ran and judged the code.
    is_verdict: bool,
    /// A note has its symptom.
    is_noted: bool,
    /// Another program has run since, which may have prepared the way.
    was_followed: bool,
}

impl Retries {
    /// Returns whether this call has found the way round.
    pub fn after(&mut self, seen: &Observation, is_noted: bool) -> bool {
        // Other code is another question.
        let effects = &seen.effects;
        if seen.has_edits || (effects.runs_git && !effects.completes_checkout) {
            self.failures.clear();
        }
        for failure in &mut self.failures {
            failure.was_followed |= effects.completes_checkout;
        }
        // After a mistyped `cd`, nothing was tried.
        if effects.end_dir.as_ref().is_some_and(|it| !it.is_dir()) {
            return false;
        }
        let attempts = &effects.attempts;
        if seen.has_failed() {
            self.failures.extend(attempts.iter().map(|attempt| Failure {
                attempt: attempt.clone(),
                is_verdict: seen.output.reports_assertion(),
                is_noted,
                was_followed: false,
            }));
            self.failures
                .drain(..self.failures.len().saturating_sub(MAX_FAILURES));
            return false;
        }
        let mut has_found_it = false;
        for attempt in attempts.iter().filter(|_| seen.has_worked()) {
            let earlier = self
                .failures
                .extract_if(.., |it| it.attempt.is_after_the_same_as(attempt));
            has_found_it |= is_the_way_round(attempt, &Vec::from_iter(earlier));
            for other in &mut self.failures {
                other.was_followed = true;
            }
        }
        self.requests += u32::from(has_found_it);
        has_found_it && self.requests <= MAX_REQUESTS
    }
}

/// A narrower selection of tests passes too, and so does a flaky one or a mended typing mistake.
fn is_the_way_round(success: &Attempt, failures: &[Failure]) -> bool {
    if failures.iter().any(|it| it.is_noted) {
        return false;
    }
    let differs = |failure: &&Failure| !failure.is_verdict && failure.attempt != *success;
    let has_tried_several = failures.iter().filter(differs).count() >= 2;
    has_tried_several
        || failures.iter().any(|failure| {
            let has_new_setup = !success.setup.is_subset(&failure.attempt.setup);
            let has_new_options = !success.options.is_subset(&failure.attempt.options)
                && success.subject.is_superset(&failure.attempt.subject);
            let is_on_the_same = success.subject == failure.attempt.subject;
            if failure.is_verdict {
                has_new_setup || (failure.was_followed && is_on_the_same)
            } else {
                has_new_setup || has_new_options || failure.was_followed
            }
        })
}
