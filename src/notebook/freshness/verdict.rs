//! What became of the code that a claim rests on, and the label that says so.

use std::fmt;

use serde::Serialize;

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
    /// Of an intact or moved claim, the changed definitions that its code uses; otherwise, what
    /// changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// It is unverified only because edits that were each verified on a branch have been merged.
    #[serde(rename = "merged", skip_serializing_if = "std::ops::Not::not")]
    pub is_merged: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub symbol: String,
    /// Where it is today; `None` if it is gone.
    pub lines: Option<String>,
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
        }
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
        let listed = text::list_some(
            self.findings.iter().map(Finding::to_string),
            MAX_FINDINGS_SHOWN,
        );
        let mut label = match self.state {
            State::Fresh => "[fresh]".to_owned(),
            State::Intact if listed.is_empty() => {
                "[intact: file edited, this code was not]".to_owned()
            }
            State::Intact => format!("[intact: same code, but it uses edited {listed}]"),
            State::Moved if listed.is_empty() => format!("[moved → {place}]"),
            State::Moved => format!("[moved → {place}] (uses edited {listed})"),
            State::Unverified if self.is_merged => format!("[not verified since a merge: {place}]"),
            State::Unverified => format!("[never verified: {place}]"),
            State::Changed => format!("[evidence changed: {place}]"),
            State::Missing => format!("[anchor missing: {place}]"),
        };
        let mut details = Vec::new();
        if !listed.is_empty() && !matches!(self.state, State::Intact | State::Moved) {
            details.push(listed);
        }
        if self.moved_to.is_some() && self.state != State::Moved {
            details.push(format!("moved from {}", self.path));
        }
        if !details.is_empty() {
            label = format!("{label} ({})", details.join("; "));
        }
        f.write_str(&text::one_line(&label))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {}",
            text::clip(&self.symbol, 80),
            self.lines.as_deref().unwrap_or("is gone")
        )
    }
}
