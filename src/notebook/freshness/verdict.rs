//! What became of the code that a claim rests on, and the label that says so.

use std::fmt;

use serde::Serialize;

use super::Finding;
use super::contradiction::Contradiction;
use crate::notebook::note::display_as_stored;
use crate::repo::RepoPath;
use crate::text;

const MAX_FINDINGS_SHOWN: usize = 4;

/// From strongest to weakest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Fresh,
    Intact,
    Moved,
    Unverified,
    Changed,
    Missing,
}

display_as_stored!(State);

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    pub state: State,
    /// As the note has it.
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<RepoPath>,
    /// Of an intact or moved claim, what has changed of all that its code rests on; otherwise,
    /// what changed in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// It is unverified only because edits that were each verified on a branch have been merged.
    #[serde(rename = "merged", skip_serializing_if = "std::ops::Not::not")]
    pub is_merged: bool,
    /// Nothing is left of its code.
    #[serde(skip)]
    pub is_gone: bool,
    /// Its code is gone, or has `contradictions`.
    #[serde(rename = "broken", skip_serializing_if = "std::ops::Not::not")]
    pub is_broken: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contradictions: Vec<Contradiction>,
    /// Why its code could not be compared, or could be only as bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unchecked: Option<String>,
    /// It is unchecked because its code has left the file, and there was no time to look for it.
    #[serde(skip)]
    pub is_unfollowed: bool,
}

impl State {
    /// Whether the claim must be checked against the code before anyone relies on it.
    pub fn is_stale(self) -> bool {
        self >= State::Changed
    }

    pub fn is_trusted(self) -> bool {
        self <= State::Moved
    }
}

impl Verdict {
    pub fn new(state: State, path: &str) -> Verdict {
        Verdict {
            state,
            path: path.to_owned(),
            moved_to: None,
            findings: Vec::new(),
            is_merged: false,
            is_gone: false,
            is_broken: false,
            contradictions: Vec::new(),
            unchecked: None,
            is_unfollowed: false,
        }
    }

    pub(super) fn not_checked(path: &str, reason: String) -> Verdict {
        Verdict {
            unchecked: Some(reason),
            ..Verdict::new(State::Unverified, path)
        }
    }

    /// Whether its code is the same, and something that this rests on is not.
    pub fn is_affected(&self) -> bool {
        self.state.is_trusted() && self.findings.iter().any(|it| it.unchecked.is_none())
    }

    /// Whether someone should hold it against a change, and then confirm or correct it.
    pub fn is_unsettled(&self) -> bool {
        self.state.is_stale() || self.is_merged || self.is_unfollowed || self.is_affected()
    }

    pub fn is_file_gone(&self) -> bool {
        self.state == State::Missing && self.findings.is_empty()
    }

    /// Whether it contradicts the note in a way that `before` did not.
    pub fn is_more_broken_than(&self, before: &Verdict) -> bool {
        let has_gone = self.state == State::Missing && before.state != State::Missing;
        let mut contradictions = self.contradictions.iter();
        self.is_broken && (has_gone || contradictions.any(|it| !before.contradictions.contains(it)))
    }

    /// The weakest of a note's claims has the highest.
    pub fn weakness(&self) -> (bool, State, bool) {
        (self.is_broken, self.state, !self.findings.is_empty())
    }

    /// A label that says only what contradicts the note.
    pub fn breach(&self) -> String {
        text::one_line(&format!("[broken: {}]", self.what_contradicts()))
    }

    fn what_contradicts(&self) -> String {
        let gone = self
            .findings
            .iter()
            .filter(|_| self.state == State::Missing);
        let gone = gone.filter(|it| it.is_gone()).map(Finding::to_string);
        let mut all: Vec<String> = gone.collect();
        for contradiction in self.contradictions.iter().map(Contradiction::to_string) {
            if !all.iter().any(|it| it.eq_ignore_ascii_case(&contradiction)) {
                all.push(contradiction);
            }
        }
        if all.is_empty() {
            return format!("{} is gone", self.path);
        }
        text::list_some(all, MAX_FINDINGS_SHOWN)
    }

    /// What follows "same code, but it".
    fn doubts(&self) -> String {
        let (unchecked, edited): (Vec<&Finding>, Vec<&Finding>) =
            self.findings.iter().partition(|it| it.unchecked.is_some());
        let mut clauses = Vec::new();
        if !edited.is_empty() {
            let only_uses = edited.iter().all(|it| it.is_definition());
            let verb = if only_uses { "uses" } else { "rests on" };
            let names = edited
                .iter()
                .map(|it| it.to_string().replace(" is gone", " (gone)"));
            clauses.push(format!(
                "{verb} edited {}",
                text::list_some(names, MAX_FINDINGS_SHOWN)
            ));
        }
        if !unchecked.is_empty() {
            let files = unchecked.iter().map(|it| it.to_string());
            clauses.push(format!("uses {}", text::list_some(files, 2)));
        }
        clauses.join(", and ")
    }

    /// Where the code is today.
    pub fn place(&self) -> Option<RepoPath> {
        self.moved_to.clone().or_else(|| RepoPath::new(&self.path))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self
            .moved_to
            .as_ref()
            .map_or(self.path.as_str(), RepoPath::as_str);
        let has_findings = !self.findings.is_empty();
        let mut label = match (self.state, &self.unchecked) {
            (State::Fresh, _) => "[fresh]".to_owned(),
            (State::Intact, _) if has_findings => {
                format!("[intact: same code, but it {}]", self.doubts())
            }
            (State::Intact, _) => "[intact: file edited, this code was not]".to_owned(),
            (State::Moved, _) if has_findings => format!("[moved → {place}] ({})", self.doubts()),
            (State::Moved, _) => format!("[moved → {place}]"),
            (State::Unverified, Some(reason)) => format!("[not checked: {place} {reason}]"),
            (State::Unverified, _) if self.is_merged => {
                format!("[not verified since a merge: {place}]")
            }
            (State::Unverified, _) => format!("[never verified: {place}]"),
            (State::Changed, _) => format!("[evidence changed: {place}]"),
            (State::Missing, _) => format!("[anchor missing: {place}]"),
        };
        let mut details = Vec::new();
        if has_findings && !self.state.is_trusted() {
            let findings = self.findings.iter().map(Finding::to_string);
            details.push(text::list_some(findings, MAX_FINDINGS_SHOWN));
        }
        if self.state.is_stale() {
            details.extend(self.unchecked.iter().map(|reason| format!("it {reason}")));
        }
        if self.moved_to.is_some() && self.state != State::Moved {
            details.push(format!("moved from {}", self.path));
        }
        if !details.is_empty() {
            label = format!("{label} ({})", details.join("; "));
        }
        if !self.contradictions.is_empty() {
            label = format!("{} {label}", self.breach());
        }
        f.write_str(&text::one_line(&label))
    }
}
