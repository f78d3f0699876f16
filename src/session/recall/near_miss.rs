//! A note that a prompt nearly brought comes once the agent opens a file beside its code.

use super::RecallState;
use super::touch::Section;
use crate::answers::kb::briefing::Briefing;
use crate::notebook::{Catalog, Checker, Note};
use crate::repo::{PathFilter, RepoPath};

const PAGE_BYTES: usize = 600;

pub fn section(
    opened: &[&RepoPath],
    catalog: &Catalog,
    checker: &Checker,
    state: &mut RecallState,
) -> Option<Section> {
    let mut notes = Vec::new();
    for id in state.task.near_misses() {
        if !state.shown.has_any_claim_of(id)
            && let Some(note) = catalog.number_of(id).and_then(|it| catalog.load(it))
            && is_beside(&note, opened)
            && !checker.report(&note).is_inactive()
        {
            notes.push(note);
        }
    }
    if notes.is_empty() {
        return None;
    }
    let briefing = Briefing::of(&notes, PAGE_BYTES, checker);
    Some(Section {
        text: format!(
            "On code nearby, and perhaps on your task:\n{}",
            briefing.text
        ),
        has_rules: briefing.shown.iter().any(|note| note.is_rule()),
        note_ids: state.shown.add_whole(briefing.shown),
    })
}

/// A note on one of the files comes with its claims instead, and a file's own note is of no use
/// beside it.
fn is_beside(note: &Note, opened: &[&RepoPath]) -> bool {
    let paths = note.paths();
    if note.file().is_some()
        || note.gist().is_none()
        || opened.iter().any(|it| paths.contains(&it.as_str()))
    {
        return false;
    }
    let scope = note
        .scope
        .as_ref()
        .and_then(|it| PathFilter::new(&it.globs).ok());
    opened.iter().any(|file| {
        paths
            .iter()
            .any(|path| folder_of(path) == folder_of(file.as_str()))
            || scope.as_ref().is_some_and(|it| it.admits(file))
    })
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
