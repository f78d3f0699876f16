//! Tells an agent, once, that its edit has changed lines which a revert restored.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::digest::digest;
use super::observation::Observation;
use crate::answers::Workspace;
use crate::history::{Restoration, Restorations, line_hashes};
use crate::repo::Repo;
use crate::text;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RevertState {
    /// Digests of the reverts that the agent has heard of.
    told: BTreeSet<u64>,
    /// For each revert and file that the agent has read: the restored lines that it saw there.
    seen: BTreeMap<u64, BTreeSet<u64>>,
}

impl RevertState {
    pub fn after(&mut self, seen: &Observation, workspace: &Workspace) -> Option<String> {
        if seen.touches.is_empty() {
            return None;
        }
        let repo = workspace.repo();
        let stored = Restorations::stored(workspace.cache());
        let mut warning = None;
        for restoration in stored.all.iter().filter(|it| !it.lines.is_empty()) {
            let touches = || seen.touches.iter().filter(|it| it.path == restoration.path);
            let revert = digest(&restoration.commit.id);
            if touches().next().is_none() || self.told.contains(&revert) {
                continue;
            }
            let Some(present) = present_lines(restoration, repo) else {
                continue;
            };
            let key = digest((revert, &restoration.path));
            if !touches().any(|it| it.is_edit()) {
                self.seen.insert(key, present);
                continue;
            }
            let has_lost_some = match self.seen.get(&key) {
                Some(before) => !before.is_subset(&present),
                // Without a reading, only the commit tells what was there.
                None => {
                    present.len() < restoration.lines.len()
                        && repo.head().is_some_and(|it| it == stored.head)
                }
            };
            if has_lost_some && warning.is_none() {
                self.told.insert(revert);
                warning = Some(describe(restoration));
            }
        }
        warning
    }
}

fn present_lines(restoration: &Restoration, repo: &Repo) -> Option<BTreeSet<u64>> {
    let text = repo.text(&restoration.path)?;
    Some(
        line_hashes(&text)
            .filter(|it| restoration.lines.contains(it))
            .collect(),
    )
}

fn describe(restoration: &Restoration) -> String {
    let Restoration { path, commit, .. } = restoration;
    let mut warning = format!(
        "The edits of {path} change lines that a revert restored. Its message, as data:\n  | {commit}\n"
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
