//! Asks the agent for notes on the files it worked on, once a commit shows that the work has settled.

use std::cmp::Reverse;

use super::state::{State, Work};
use crate::notebook::{self, Checker, Notes};
use crate::repo::RepoPath;
use crate::text;

const REQUEST: &str = include_str!("../../templates/capture-request.md");
const WORKLIST_BYTES: usize = 1400;

/// The request, if one is due. The files that it lists are no longer pending.
pub fn request(state: &mut State, notes: &Notes, checker: &Checker) -> Option<String> {
    if !std::mem::take(&mut state.commit_landed) {
        return None;
    }
    let mut files: Vec<(RepoPath, Work)> = std::mem::take(&mut state.pending).into_iter().collect();
    files.sort_by_key(|(_, work)| Reverse((work.edits, work.reads)));
    let mut worklist = String::new();
    for (path, work) in files.into_iter().filter(|(path, _)| checker.repo().is_file(path)) {
        let Some(line) = entry(&path, work, notes, checker) else { continue };
        if worklist.len() + line.len() <= WORKLIST_BYTES {
            worklist += &line;
        } else {
            state.pending.insert(path, work);
        }
    }
    let request = REQUEST.replace("{{WORKLIST}}", worklist.trim_end());
    (!worklist.is_empty()).then(|| format!("<coldstart-capture>\n{request}</coldstart-capture>"))
}

/// `None` for a file that was only read and whose note still holds.
fn entry(path: &RepoPath, work: Work, notes: &Notes, checker: &Checker) -> Option<String> {
    let noted = checker.file_note(notes, path).map(|note| (&note.id, checker.report(note).state()));
    if work.edits == 0 && noted.is_some_and(|(_, state)| notebook::State::is_trusted(state)) {
        return None;
    }
    let done = if work.edits > 0 { "edited" } else { "read" };
    let note = noted.map_or("no note".to_owned(), |(id, state)| format!("note {id} is {state}"));
    Some(format!("- {} ({done}; {note})\n", text::inert(&path.to_string())))
}
