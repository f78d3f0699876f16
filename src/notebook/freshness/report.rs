//! A note with the outcome of checking all that it rests on, in a form that lets a page show any
//! kind of [`Premise`](crate::notebook::claim::Premise) without knowing which it is.

use serde::{Serialize, Serializer};

use super::{State, Verdict};
use crate::notebook::{Claim, Note, NoteType};
use crate::repo::RepoPath;

pub struct Report<'a> {
    pub note: &'a Note,
    /// What rests on stamped code.
    pub claims: Vec<(Claim<'a>, Verdict)>,
    /// What rests on anything else.
    pub live: Vec<LiveCheck>,
}

/// The outcome for a premise that has no stamp, because each read finds out afresh whether it
/// holds.
pub struct LiveCheck {
    pub wording: &'static Wording,
    pub state: State,
    pub label: String,
    /// The files that make it stale.
    pub broken_by: Vec<RepoPath>,
    /// What makes it stale also contradicts the note.
    pub is_broken: bool,
}

/// What the JSON of any page says of a note's freshness, or of that of some of its claims.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Condition {
    pub state: State,
    #[serde(rename = "broken", skip_serializing_if = "std::ops::Not::not")]
    pub is_broken: bool,
}

impl Condition {
    /// As weak as the weakest.
    pub fn of<'a>(verdicts: impl IntoIterator<Item = &'a Verdict>) -> Condition {
        let verdicts = Vec::from_iter(verdicts);
        let states = verdicts.iter().map(|verdict| verdict.state);
        Condition {
            state: states.max().unwrap_or(State::Unverified),
            is_broken: verdicts.iter().any(|verdict| verdict.is_broken),
        }
    }
}

/// How pages speak of one kind of live check.
pub struct Wording {
    /// The key of its label in JSON.
    pub key: &'static str,
    /// The name of the `kb lint` finding when it is stale, and the advice given there.
    pub lint_name: &'static str,
    pub lint_advice: &'static str,
    /// What `kb verify` says when it does not hold, and when it does.
    pub verify_advice: &'static str,
    pub needs_no_stamp: &'static str,
}

/// The labels of live checks. Flattened into a JSON object, each stands under the key of its kind.
pub struct LiveLabels(Vec<(&'static str, String)>);

impl LiveLabels {
    pub fn of<'a>(checks: impl IntoIterator<Item = &'a LiveCheck>) -> LiveLabels {
        let labels = checks
            .into_iter()
            .map(|check| (check.wording.key, check.label.clone()));
        LiveLabels(labels.collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, label)| label.as_str())
    }
}

impl Serialize for LiveLabels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, label)| (key, label)))
    }
}

impl Report<'_> {
    /// A note is only as fresh as its weakest claim. One that rests on nothing, or is withdrawn, is
    /// unverified.
    pub fn state(&self) -> State {
        if !self.note.is_active() {
            return State::Unverified;
        }
        let stamped = self.verdicts().map(|verdict| verdict.state);
        let live = self.live.iter().map(|check| check.state);
        stamped.chain(live).max().unwrap_or(State::Unverified)
    }

    /// Whether a change contradicts its own words.
    pub fn is_broken(&self) -> bool {
        let is_refuted = self.live.iter().any(|check| check.is_broken);
        self.note.is_active() && (is_refuted || self.verdicts().any(|it| it.is_broken))
    }

    /// The label of the first thing that contradicts it.
    pub fn breach(&self) -> Option<String> {
        let refuted = self.live.iter().find(|check| check.is_broken);
        let broken = self.verdicts().find(|verdict| verdict.is_broken);
        refuted
            .map(|it| it.label.clone())
            .or(broken.map(Verdict::breach))
    }

    pub fn condition(&self) -> Condition {
        Condition {
            state: self.state(),
            is_broken: self.is_broken(),
        }
    }

    /// The label of the note as a whole: those of its live checks, and that of its weakest claim
    /// where it adds something.
    pub fn label(&self) -> String {
        let mut labels: Vec<String> = self.live.iter().map(|check| check.label.clone()).collect();
        let weakest = self
            .verdicts()
            .rev()
            .max_by_key(|verdict| verdict.weakness());
        if let Some(verdict) = weakest
            && (labels.is_empty() || verdict.state != State::Fresh)
        {
            labels.push(verdict.to_string());
        }
        if labels.is_empty() {
            return "[never verified: no anchors]".to_owned();
        }
        labels.join(" ")
    }

    pub fn live_labels(&self) -> LiveLabels {
        LiveLabels::of(&self.live)
    }

    /// The verdict on the weakest claim that the note makes about the file it calls `path`.
    pub fn weakest_on(&self, path: &str) -> Option<&Verdict> {
        let on_file = self.verdicts().filter(|verdict| verdict.path == path);
        on_file.max_by_key(|verdict| (verdict.state, verdict.weakness()))
    }

    /// Whether all the code that a file note or flow describes is gone. A lesson outlives its code.
    pub fn is_inactive(&self) -> bool {
        self.note.note_type != NoteType::Lesson && self.has_lost_all_files()
    }

    pub fn has_lost_all_files(&self) -> bool {
        !self.claims.is_empty() && self.verdicts().all(Verdict::is_file_gone)
    }

    /// The same, or the files are there without any symbol that it names.
    pub fn has_lost_all_code(&self) -> bool {
        let mut on_code = self
            .claims
            .iter()
            .filter(|(claim, _)| !claim.is_invariant());
        // An absence is true of the code that is left, and a rule of the place that is.
        let has_lost_its_place = self.live.iter().all(|it| it.state == State::Missing);
        let rests_on_something = !self.claims.is_empty() || !self.live.is_empty();
        rests_on_something && has_lost_its_place && on_code.all(|(_, verdict)| verdict.is_gone)
    }

    fn verdicts(&self) -> impl DoubleEndedIterator<Item = &Verdict> {
        self.claims.iter().map(|(_, verdict)| verdict)
    }
}
