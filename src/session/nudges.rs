//! Rare advice, given after a tool call. A nudge never stops anything, and none is given twice.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::digest::digest;
use super::evidence::WorkedFiles;
use super::observation::Observation;
use crate::answers::Workspace;
use crate::history::History;
use crate::repo::{Repo, RepoPath};
use crate::text;

const EMPTY_SEARCHES_IN_A_RUN: u32 = 3;
/// Of each kind, in one session.
const MAX_NUDGES: u32 = 3;
const MAX_REMEMBERED_FINDS: usize = 200;
/// A file is usually edited with another if it was in this many of its commits, and this share of
/// them.
const MIN_SHARED_COMMITS: usize = 3;
const MIN_SHARE: f32 = 0.5;
const REPEATED_FIND: &str = "You ran this same find earlier and have edited nothing since. \
    Other terms, --path or --page 2 would show something new.";
const EMPTY_SEARCHES: &str = "Three searches in a row found nothing. `coldstart find TERMS...` \
    matches any case style and parts of names, and says what is absent.";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NudgeState {
    /// Digests of the queries that were answered since the last edit or compaction.
    finds: BTreeSet<u64>,
    empty_searches: u32,
    /// Digests of the queries that a nudge has been about.
    repeated_finds: BTreeSet<u64>,
    /// Digests of the files whose companions have been looked for.
    edited_files: BTreeSet<u64>,
    /// How many of each [`Nudge`].
    given: [u32; 3],
}

#[derive(Clone, Copy)]
enum Nudge {
    RepeatedFind,
    EmptySearches,
    EditedTogether,
}

impl NudgeState {
    pub fn after(
        &mut self,
        seen: &Observation,
        files: &WorkedFiles,
        workspace: &Workspace,
    ) -> Option<String> {
        if seen.touches.iter().any(|touch| touch.is_edit()) {
            self.forget_finds();
        }
        if seen.is_empty_search() {
            self.empty_searches += 1;
        } else if seen.effects.searches
            || !seen.touches.is_empty()
            || !seen.effects.finds.is_empty()
        {
            self.empty_searches = 0;
        }
        if self.note_finds(&seen.effects.finds) {
            return self.give(Nudge::RepeatedFind, REPEATED_FIND);
        }
        if self.empty_searches == EMPTY_SEARCHES_IN_A_RUN && seen.effects.searches {
            return self.give(Nudge::EmptySearches, EMPTY_SEARCHES);
        }
        let newly_edited = self.note_edits(seen);
        if newly_edited.is_empty() || !self.may_give(Nudge::EditedTogether) {
            return None;
        }
        let history = History::stored(workspace.cache());
        let advice = newly_edited
            .into_iter()
            .find_map(|path| unedited_companions(path, &history, files, workspace.repo()))?;
        self.give(Nudge::EditedTogether, &advice)
    }

    pub fn forget_finds(&mut self) {
        self.finds.clear();
    }

    /// Returns whether any of them is repeated for the first time.
    fn note_finds(&mut self, queries: &[String]) -> bool {
        if self.finds.len() >= MAX_REMEMBERED_FINDS {
            self.finds.clear();
        }
        let mut has_repeat = false;
        for query in queries {
            let query = query.to_lowercase();
            let key = digest(query.split_whitespace().collect::<BTreeSet<_>>());
            let is_new = self.finds.insert(key);
            if !is_new && self.repeated_finds.insert(key) {
                has_repeat = true;
            }
        }
        has_repeat
    }

    /// Returns the files that are edited for the first time.
    fn note_edits<'a>(&mut self, seen: &'a Observation) -> Vec<&'a RepoPath> {
        let mut newly_edited = Vec::new();
        for touch in &seen.touches {
            if touch.is_edit() && self.edited_files.insert(digest(&touch.path)) {
                newly_edited.push(&touch.path);
            }
        }
        newly_edited
    }

    fn may_give(&self, nudge: Nudge) -> bool {
        self.given[nudge as usize] < MAX_NUDGES
    }

    fn give(&mut self, nudge: Nudge, advice: &str) -> Option<String> {
        if !self.may_give(nudge) {
            return None;
        }
        self.given[nudge as usize] += 1;
        Some(text::wrapped("hint", advice))
    }
}

/// Names the files that usually change with `path` and that the agent has not edited.
fn unedited_companions(
    path: &RepoPath,
    history: &History,
    files: &WorkedFiles,
    repo: &Repo,
) -> Option<String> {
    let (commits, others) = history.edited_with(path);
    let mut companions = Vec::new();
    for (other, shared) in others {
        let is_usual = shared >= MIN_SHARED_COMMITS && shared as f32 >= MIN_SHARE * commits as f32;
        let was_edited = files.get(&other).is_some_and(|work| work.edits > 0);
        if is_usual && !was_edited && repo.is_file(&other) {
            companions.push(format!("{other} ({shared} of {commits} commits)"));
        }
    }
    if companions.is_empty() {
        return None;
    }
    let named = text::list_some(companions, 3);
    Some(format!("{path} is usually edited together with {named}."))
}
