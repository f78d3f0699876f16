//! A put gives a flow's steps as one list. Lists from two branches are merged step by step, as git
//! merges lines, so that only two rewrites of one step are a dispute.

use std::sync::Arc;

use similar::{Algorithm, DiffTag};

use super::Fold;
use super::versions::Content;
use crate::notebook::note::Step;
use crate::notebook::record::{PutStep, Revision};
use crate::notebook::slot::Slot;
use crate::notebook::trail::REMEMBERED;

#[derive(Default)]
pub struct StepHistory {
    /// The latest lists, oldest first, any of which may be the base of a merge.
    lists: Vec<(Arc<Revision>, Vec<PutStep>)>,
    /// The steps that lost their place to another branch's.
    pub rivals: Vec<Step>,
}

/// What one branch made of each step of the base, and of the gap before it and at the end.
struct Rewrite<'a> {
    inserted: Vec<&'a [PutStep]>,
    became: Vec<&'a [PutStep]>,
}

impl Fold {
    pub(super) fn replace_steps(&mut self, given: Vec<PutStep>, writer: &Arc<Revision>) {
        let content = Content::Steps(given.clone());
        self.versions.write(Slot::Steps, content, writer);
        let earlier = std::mem::take(&mut self.note.steps);
        let history = &mut self.steps;
        let is_known = |step: &Step| step.trail.writers.iter().all(|it| writer.knew(it));
        history.rivals.retain(|rival| !is_known(rival));

        let mut merged = given.clone();
        if self.versions.live(&Slot::Steps).len() > 1 {
            let shown: Vec<PutStep> = earlier.iter().map(Step::as_put).collect();
            let mut lost = shown.clone();
            if let Some((_, base)) = history.lists.iter().rfind(|(it, _)| writer.knew(it)) {
                (merged, lost) = merge(base, &shown, &given);
            }
            let rivals = earlier.iter().filter(|it| lost.contains(&it.as_put()));
            history.rivals.extend(rivals.cloned());
        }
        if history.lists.len() == REMEMBERED {
            history.lists.remove(0);
        }
        history.lists.push((Arc::clone(writer), given));
        self.note.steps = merged
            .into_iter()
            .map(|step| with_trail(step, &earlier, writer))
            .collect();
    }
}

/// A step that is said again word for word keeps its stamps.
fn with_trail(step: PutStep, earlier: &[Step], writer: &Arc<Revision>) -> Step {
    let PutStep {
        path,
        symbols,
        role,
    } = step;
    let on_same_code = earlier
        .iter()
        .filter(|step| step.path == path && step.symbols == symbols);
    let closest = on_same_code.min_by_key(|step| step.role != role);
    let mut trail = closest.map(|it| it.trail.clone()).unwrap_or_default();
    if closest.is_none_or(|step| step.role != role) {
        trail.rewrite(writer);
    }
    Step {
        path,
        role,
        symbols,
        trail,
    }
}

/// The merged list, and the steps of `theirs` that it has no place for.
fn merge(base: &[PutStep], theirs: &[PutStep], ours: &[PutStep]) -> (Vec<PutStep>, Vec<PutStep>) {
    let theirs = Rewrite::of(base, theirs);
    let ours = Rewrite::of(base, ours);
    let mut merged = Vec::new();
    let mut lost = Vec::new();
    for at in 0..=base.len() {
        let only_theirs = theirs.inserted[at].iter();
        merged.extend(
            only_theirs
                .filter(|it| !ours.inserted[at].contains(it))
                .cloned(),
        );
        merged.extend_from_slice(ours.inserted[at]);
        let Some(old) = base.get(at) else {
            break;
        };
        let unchanged = std::slice::from_ref(old);
        match (theirs.became[at], ours.became[at]) {
            (theirs, ours) if theirs == unchanged || theirs == ours => {
                merged.extend_from_slice(ours)
            }
            (theirs, ours) if ours == unchanged || ours.is_empty() => {
                merged.extend_from_slice(theirs);
            }
            ([theirs], [ours]) => {
                merged.push(merge_one(old, theirs, ours));
                if theirs.role != old.role && ours.role != old.role {
                    lost.push(theirs.clone());
                }
            }
            (theirs, ours) => {
                merged.extend_from_slice(ours);
                lost.extend(theirs.iter().filter(|it| it.role != old.role).cloned());
            }
        }
    }
    (merged, lost)
}

/// One branch may follow the code to its new place while the other rewords the step.
fn merge_one(old: &PutStep, theirs: &PutStep, ours: &PutStep) -> PutStep {
    let mut merged = ours.clone();
    if ours.path == old.path {
        merged.path.clone_from(&theirs.path);
    }
    if ours.symbols == old.symbols {
        merged.symbols.clone_from(&theirs.symbols);
    }
    if ours.role == old.role {
        merged.role.clone_from(&theirs.role);
    }
    merged
}

impl<'a> Rewrite<'a> {
    fn of(base: &[PutStep], steps: &'a [PutStep]) -> Rewrite<'a> {
        let mut rewrite = Rewrite {
            inserted: vec![&[]; base.len() + 1],
            became: vec![&[]; base.len()],
        };
        for op in similar::capture_diff_slices(Algorithm::Myers, base, steps) {
            let (tag, old, new) = op.as_tag_tuple();
            if tag == DiffTag::Insert {
                rewrite.inserted[old.start] = &steps[new];
            } else if old.len() == new.len() {
                for (from, to) in old.zip(new) {
                    rewrite.became[from] = &steps[to..=to];
                }
            } else {
                rewrite.became[old.start] = &steps[new];
            }
        }
        rewrite
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a step: its path, and then its role.
    fn steps(words: &str) -> Vec<PutStep> {
        let step = |word: &str| PutStep {
            path: word[..1].to_owned(),
            symbols: Vec::new(),
            role: word[1..].to_owned(),
        };
        words.split_whitespace().map(step).collect()
    }

    #[test]
    fn only_two_rewrites_of_one_step_lose_anything() {
        for (theirs, ours, merged, lost) in [
            ("a9 b2 c3", "a1 b8 c3", "a9 b8 c3", ""),
            ("a1 b2 c3 d4", "x0 a1 c3", "x0 a1 c3 d4", ""),
            ("a1 b2 c3 d4", "a1 b2 c3 e5 d4", "a1 b2 c3 e5 d4", ""),
            ("z1 b2 c3", "a8 b2 c3", "z8 b2 c3", ""),
            ("a1 b9 c3", "a1 c3", "a1 b9 c3", ""),
            ("a1 b9 c3", "a1 b8 c3", "a1 b8 c3", "b9"),
            ("a1 b9 c3", "a1 x7 y8 c3", "a1 x7 y8 c3", "b9"),
        ] {
            assert_eq!(
                merge(&steps("a1 b2 c3"), &steps(theirs), &steps(ours)),
                (steps(merged), steps(lost)),
                "{theirs} and {ours}"
            );
        }
    }
}
