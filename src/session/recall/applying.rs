//! The notes whose address takes in a file that the agent has touched.

use super::claims::Said;
use super::shown::Shown;
use super::touch::Section;
use crate::answers::kb::briefing::Briefing;
use crate::notebook::{Catalog, Checker, Note};
use crate::repo::RepoPath;

/// For the notes of one call.
const PAGE_BYTES: usize = 1200;

/// One that does not fit comes with the next touch.
pub fn section(
    opened: &[&RepoPath],
    passed_over: &[RepoPath],
    catalog: &Catalog,
    checker: &Checker,
    shown: &mut Shown,
    said: &mut Said,
) -> Option<Section> {
    let mut found = Vec::new();
    for path in opened.iter().copied().chain(passed_over) {
        checker.open(path);
        found.extend(catalog.notes_applying_at(path));
    }
    let mut notes: Vec<Note> = Vec::new();
    for note in found {
        if !shown.has_note(&note.id) && notes.iter().all(|it| it.id != note.id) {
            notes.push(note);
        }
    }
    if notes.is_empty() {
        return None;
    }
    let mut briefing = Briefing::of(&notes, PAGE_BYTES, checker);
    if !briefing.left_out.is_empty() {
        let left_out = briefing.left_out.len();
        briefing.text += &format!("+{left_out} more: coldstart kb lookup on the file\n");
    }
    for note in &briefing.shown {
        said.add(note.gist().unwrap_or_default(), note);
    }
    Some(Section {
        text: briefing.text,
        has_rules: briefing.shown.iter().any(|note| note.is_rule()),
        note_ids: shown.add_whole(briefing.shown),
    })
}
