//! Rare advice, given after a tool call. A nudge never stops anything, and none is given twice.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Access;
use super::evidence::Observation;
use super::state::{State, digest};
use crate::answers::Workspace;
use crate::history::History;
use crate::repo::RepoPath;
use crate::text;

const EMPTY_SEARCHES_IN_A_RUN: u32 = 3;
/// Of each kind, in one session.
const MAX_NUDGES: u32 = 3;
const MAX_REMEMBERED_FINDS: usize = 200;
/// A file is usually edited with another if it was in this many of its commits, and this share of
/// them.
const MIN_SHARED_COMMITS: usize = 3;
const MIN_SHARE: f32 = 0.5;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Habits {
    /// Digests of the queries that were answered since the last edit or compaction.
    finds: BTreeSet<u64>,
    empty_searches: u32,
    /// The queries and files that a nudge has been about.
    mentioned: BTreeSet<u64>,
    given: [u32; 3],
}

#[derive(Clone, Copy)]
enum Kind {
    RepeatedFind,
    EmptySearches,
    EditedTogether,
}

impl Habits {
    pub fn forget_searches(&mut self) {
        self.finds.clear();
    }

    fn repeats_a_find(&mut self, queries: &[String]) -> bool {
        if self.finds.len() >= MAX_REMEMBERED_FINDS {
            self.finds.clear();
        }
        let key = |query: &String| {
            digest(
                query
                    .to_lowercase()
                    .split_whitespace()
                    .collect::<BTreeSet<_>>(),
            )
        };
        queries
            .iter()
            .map(key)
            .filter(|&key| !self.finds.insert(key) && self.mentioned.insert(key))
            .count()
            > 0
    }

    fn may_give(&self, kind: Kind) -> bool {
        self.given[kind as usize] < MAX_NUDGES
    }
}

pub fn after(
    seen: &Observation,
    found_nothing: bool,
    state: &mut State,
    workspace: &Workspace,
) -> Option<String> {
    let edited: Vec<&RepoPath> = seen
        .touches
        .iter()
        .filter(|(_, access)| *access == Access::Edit)
        .map(|(path, _)| path)
        .collect();
    let habits = &mut state.habits;
    if !edited.is_empty() {
        habits.forget_searches();
    }
    if seen.effects.searches || !seen.touches.is_empty() || !seen.effects.finds.is_empty() {
        habits.empty_searches = if seen.effects.searches && found_nothing {
            habits.empty_searches + 1
        } else {
            0
        };
    }
    let (kind, advice) = if habits.repeats_a_find(&seen.effects.finds) {
        (Kind::RepeatedFind, "You ran this same find earlier and have edited nothing since. Other terms, --path or --page 2 would show something new.".to_owned())
    } else if habits.empty_searches == EMPTY_SEARCHES_IN_A_RUN && seen.effects.searches {
        (Kind::EmptySearches, "Three searches in a row found nothing. `coldstart find TERMS...` matches any case style and parts of names, and says what is absent.".to_owned())
    } else {
        (Kind::EditedTogether, companions(&edited, state, workspace)?)
    };
    state.habits.may_give(kind).then(|| {
        state.habits.given[kind as usize] += 1;
        text::wrapped("hint", &advice)
    })
}

fn companions(edited: &[&RepoPath], state: &mut State, workspace: &Workspace) -> Option<String> {
    let newly_edited: Vec<&RepoPath> = edited
        .iter()
        .copied()
        .filter(|path| state.habits.mentioned.insert(digest(path)))
        .collect();
    if newly_edited.is_empty() || !state.habits.may_give(Kind::EditedTogether) {
        return None;
    }
    let history = History::stored(workspace.cache());
    newly_edited.into_iter().find_map(|path| {
        let (commits, mut others) = history.edited_with(path);
        others.retain(|&(other, shared)| {
            let is_usual =
                shared >= MIN_SHARED_COMMITS && shared as f32 >= MIN_SHARE * commits as f32;
            is_usual
                && state.files.get(other).is_none_or(|work| work.edits == 0)
                && workspace.repo().is_file(other)
        });
        let named = text::list_some(
            others
                .iter()
                .map(|(other, shared)| format!("{other} ({shared} of {commits} commits)")),
            3,
        );
        (!others.is_empty()).then(|| format!("{path} is usually edited together with {named}."))
    })
}
