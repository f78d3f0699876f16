//! Decides which claims a stamp is withheld from. A write vouches for what its writer checked, and
//! for what needs no checking; a stale claim that it passes over stays stale.

use std::collections::BTreeSet;

use crate::notebook::record::Put;
use crate::notebook::{Checker, Claim, Note, NoteType, Part, Step, Verdict};
use crate::text;

/// The claims that someone has read against the code, each as the path of its file and its tag.
pub type Checked = BTreeSet<(String, String)>;

/// Without `checked`, what the put says tells which claims were checked.
pub fn withhold(
    put: &mut Put,
    earlier: &Note,
    checked: Option<&Checked>,
    checker: &Checker,
    warnings: &mut Vec<String>,
) {
    if !earlier.is_active() {
        return;
    }
    let claims = earlier.claims();
    let mut passed_over = Vec::new();
    let mut renewed = Vec::new();
    for path in put.verified.clone() {
        let on_file = claims.iter().filter(|claim| claim.path == path).cloned();
        for claim in on_file.chain(earlier.implied_claims(&path)) {
            let key = (path.clone(), claim.tag());
            if !is_within_reach(put, &claim) || checked.is_some_and(|it| it.contains(&key)) {
                continue;
            }
            let verdict = checker.verdict(&claim);
            if checked.is_none() && is_vouched_for(put, &claim) {
                if verdict.state.is_stale() && !is_said_again(put, &claim) {
                    renewed.push(claim.name());
                }
            } else if needs_reading(&claim, &verdict, checked.is_some()) {
                put.anchor_on(&path).withheld.push(claim.tag());
                passed_over.push(claim.name());
            }
        }
    }
    if checked.is_some() {
        return;
    }
    if !renewed.is_empty() {
        warnings.push(format!(
            "it also renewed these stale claims; correct any that no longer holds: {}",
            names(renewed)
        ));
    }
    if !passed_over.is_empty() {
        warnings.push(still_stale(&names(passed_over), earlier));
    }
}

/// New text in a lesson vouches for all its anchors, unless it lists those that were read. Then it
/// leaves out the stale ones among the others.
pub fn add_unlisted_anchors(
    put: &mut Put,
    earlier: &Note,
    checker: &Checker,
    warnings: &mut Vec<String>,
) {
    let is_lesson = earlier.note_type == NoteType::Lesson && earlier.scope.is_none();
    if !is_lesson || !earlier.is_active() || !put.has_text() {
        return;
    }
    let lists_some = !put.verified.is_empty();
    let mut passed_over = Vec::new();
    for claim in earlier.claims().iter().filter(|it| it.part == Part::Anchor) {
        if put.verified.iter().any(|path| path == claim.path) {
            continue;
        }
        if lists_some && checker.verdict(claim).is_unsettled() {
            passed_over.push(claim.name());
        } else {
            put.verified.push(claim.path.to_owned());
        }
    }
    if !passed_over.is_empty() {
        warnings.push(still_stale(&names(passed_over), earlier));
    }
}

/// Whether the claim is still there after the put, and the fold would hand it the stamp.
fn is_within_reach(put: &Put, claim: &Claim) -> bool {
    match claim.part {
        Part::Summary | Part::Facet(_) | Part::Behavior(_) => !put.names_file_claims(),
        Part::Step(number) => {
            let step = claim.note.steps[number - 1].as_put();
            put.steps.as_ref().is_none_or(|steps| steps.contains(&step))
        }
        Part::Anchor => claim.note.note_type != NoteType::File || !put.names_file_claims(),
        Part::Invariant(_) => true,
    }
}

/// To correct one step a writer must send them all, so the others on its file are not taken as read.
fn is_vouched_for(put: &Put, claim: &Claim) -> bool {
    let known: Vec<_> = claim.note.steps.iter().map(Step::as_put).collect();
    let mut steps = put.steps.iter().flatten();
    match claim.part {
        Part::Invariant(_) => is_said_again(put, claim) || !put.has_words(),
        _ => !steps.any(|step| step.path == claim.path && !known.contains(step)),
    }
}

/// A lesson's text is what its anchors stand for, so with one anchor there is nothing else to read.
fn is_said_again(put: &Put, claim: &Claim) -> bool {
    match claim.part {
        Part::Invariant(_) => put.invariants.iter().flatten().any(|it| it == claim.text),
        Part::Anchor => !put.has_text() || claim.note.anchors.len() == 1,
        _ => false,
    }
}

/// A claim that was never stamped takes its first stamp from any write, but only by name from a
/// verification.
fn needs_reading(claim: &Claim, verdict: &Verdict, is_by_name: bool) -> bool {
    match claim.part {
        Part::Invariant(_) => verdict.state.is_stale(),
        _ => verdict.is_unsettled() || (is_by_name && claim.stamp().is_none()),
    }
}

fn names(mut names: Vec<String>) -> String {
    names.sort();
    names.dedup();
    text::list_some(names, 8)
}

fn still_stale(names: &str, note: &Note) -> String {
    format!(
        "not renewed, and still stale: {names}. `coldstart kb repair {}` shows what to check",
        note.id
    )
}
