//! The files that the agent worked on and that the notebook does not yet do justice to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;

use super::trigger::Backlog;
use crate::answers::Workspace;
use crate::notebook::{Note, State};
use crate::repo::RepoPath;
use crate::session::state::Work;
use crate::text;

/// A file that was listed this often and got no note was skipped on purpose.
pub const MAX_OFFERS: u32 = 2;
const READ_WORTH: f32 = 1.0;
const EDIT_WORTH: f32 = 2.0;
/// A stale note misleads, so mending one is worth more than a first note.
const STALE_WORTH: f32 = 1.0;
const MISSED_SHARE: f32 = 0.5;

pub struct Item {
    pub path: RepoPath,
    pub work: Work,
    /// The notes on it that need attention, with their states.
    notes: Vec<(String, State)>,
}

/// Most-worked first.
pub fn items(files: &BTreeMap<RepoPath, Work>, workspace: &Workspace) -> Result<Vec<Item>> {
    let checker = &workspace.checker();
    let notes = workspace.catalog()?.notes_on(files.keys(), checker);
    let item = |(path, &work): (&RepoPath, &Work)| {
        let state_of = |note: &Note| {
            Some((
                note.id.clone(),
                checker
                    .claims_on(note, path)
                    .iter()
                    .map(|(_, verdict)| verdict.state)
                    .max()?,
            ))
        };
        let mut states: Vec<(String, State)> = notes.active().filter_map(state_of).collect();
        // What an edit taught is not in a note that predates it, even one that is still true.
        let is_covered = states.iter().any(|&(_, state)| {
            if work.edits > 0 {
                state == State::Fresh
            } else {
                state.is_trusted()
            }
        });
        states.sort_by_key(|&(_, state)| Reverse(state));
        (!is_covered || states[0].1.is_stale()).then(|| Item {
            path: path.clone(),
            work,
            notes: states,
        })
    };
    let mut items: Vec<Item> = files
        .iter()
        .filter(|(path, _)| checker.repo().is_file(path))
        .filter_map(item)
        .collect();
    items.sort_by_key(|item| {
        Reverse((
            item.work.offers == 0,
            item.work.edits,
            item.is_stale(),
            item.work.reads,
        ))
    });
    Ok(items)
}

pub fn backlog(items: &[Item]) -> Backlog {
    backlog_of(items.iter().map(|item| (item.work, item.is_stale())))
}

/// The most that the backlog can be, known without reading the notebook.
pub fn backlog_at_most(files: &BTreeMap<RepoPath, Work>) -> Backlog {
    backlog_of(files.values().map(|&work| (work, true)))
}

fn backlog_of(files: impl Iterator<Item = (Work, bool)>) -> Backlog {
    let mut backlog = Backlog::default();
    for (work, is_stale) in files.filter(|(work, _)| work.offers < MAX_OFFERS) {
        let worths = [
            (work.reads > 0 || work.edits > 1, READ_WORTH),
            (work.edits > 0, EDIT_WORTH),
            (is_stale, STALE_WORTH),
        ];
        let worth: f32 = worths
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, worth)| worth)
            .sum();
        backlog.score += if work.offers == 0 {
            worth
        } else {
            worth * MISSED_SHARE
        };
        backlog.has_new_work |= work.offers == 0;
        backlog.has_new_edits |= work.offers == 0 && work.edits > 0;
    }
    backlog
}

impl Item {
    fn is_stale(&self) -> bool {
        self.notes.iter().any(|(_, state)| state.is_stale())
    }

    pub fn line(&self) -> String {
        let done = if self.work.edits > 0 {
            "edited"
        } else {
            "read"
        };
        let named = self
            .notes
            .iter()
            .filter(|(_, state)| state.is_stale() || !self.is_stale())
            .map(|(id, state)| format!("{id} is {state}"));
        let notes = if self.notes.is_empty() {
            "no note".to_owned()
        } else {
            format!("note {}", text::list_some(named, 3))
        };
        format!("- {} ({done}; {notes})\n", self.path)
    }
}
