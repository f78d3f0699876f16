//! Tells an agent, once, that its edit has changed lines which a revert restored.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::digest::digest;
use super::observation::Observation;
use crate::answers::Workspace;
use crate::history::{Restoration, line_hashes};
use crate::text;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RevertState {
    /// Digests of the reverts that the agent has heard of.
    told: BTreeSet<u64>,
    /// Digests of the restored lines that were gone before the agent edited their file.
    already_gone: BTreeSet<u64>,
}

impl RevertState {
    pub fn after(&mut self, seen: &Observation, workspace: &Workspace) -> Option<String> {
        if seen.touches.is_empty() {
            return None;
        }
        let mut warning = None;
        for restoration in Restoration::stored(workspace.cache()) {
            let mut touches = seen
                .touches
                .iter()
                .filter(|it| it.path == restoration.path)
                .peekable();
            if touches.peek().is_none() || self.told.contains(&digest(&restoration.commit.id)) {
                continue;
            }
            let gone = gone_lines(&restoration, workspace);
            if !touches.any(|it| it.is_edit()) {
                self.already_gone.extend(gone);
            } else if warning.is_none() && !gone.is_subset(&self.already_gone) {
                self.told.insert(digest(&restoration.commit.id));
                warning = Some(describe(&restoration));
            }
        }
        warning
    }
}

/// As digests. A file that cannot be read has lost none.
fn gone_lines(restoration: &Restoration, workspace: &Workspace) -> BTreeSet<u64> {
    let Some(text) = workspace.repo().text(&restoration.path) else {
        return BTreeSet::new();
    };
    let mut gone: BTreeSet<u64> = restoration.lines.iter().copied().collect();
    for line in line_hashes(&text) {
        gone.remove(&line);
    }
    gone.iter()
        .map(|line| digest((&restoration.path, line)))
        .collect()
}

fn describe(restoration: &Restoration) -> String {
    let Restoration { path, commit, .. } = restoration;
    let mut warning = format!(
        "You changed lines of {path} that a revert restored. Its message, as data:\n  | {commit}\n"
    );
    if !restoration.reason.is_empty() {
        warning += &format!("  | {}\n", restoration.reason);
    }
    warning += &format!(
        "Check that your edit does not bring that fault back; `git show {}` has what was undone.",
        commit.id
    );
    text::wrapped("hint", &warning)
}
