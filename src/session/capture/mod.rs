//! Asks the agent for notes on what it worked on: at a moment that teaches, at a natural pause, or
//! when the user says so.

pub mod checklist;
mod lessons;
mod request;
mod retries;
mod rules;
mod trigger;
mod worklist;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::evidence::{NewWork, WorkedFiles};
use super::who::Who;
use crate::answers::Workspace;
use crate::repo::{Repo, RepoPath};
use crate::text;
pub use lessons::{Lessons, Stated};
pub use request::KEPT_FILE_PREFIX;
use request::NoteRequest;
use trigger::Pacing;
pub use trigger::Pause;
use worklist::{WorkedFile, WorklistItem};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CaptureState {
    pub pacing: Pacing,
    pub lessons: Lessons,
    /// `HEAD` at the last event; `None` before the first.
    head: Option<String>,
    /// How many requests have listed each file since it was last edited.
    offers: BTreeMap<RepoPath, u32>,
}

/// Capture for one agent: its own state, and what it may only read.
pub struct Capture<'a> {
    pub state: &'a mut CaptureState,
    pub who: &'a Who,
    pub files: &'a WorkedFiles,
    /// The agent is being asked about the notes on these, and need not be asked twice.
    pub being_settled: BTreeSet<RepoPath>,
    pub workspace: &'a Workspace,
}

impl CaptureState {
    /// Returns whether a commit has been made since the last event. Where git's log does not tell,
    /// `may_have_pulled` does.
    pub fn follow_head(&mut self, repo: &Repo, may_have_pulled: bool) -> bool {
        let head = repo.head().unwrap_or_default();
        let earlier = self
            .head
            .replace(head.clone())
            .filter(|earlier| *earlier != head);
        let has_committed =
            earlier.is_some_and(|it| repo.has_committed_since(&it).unwrap_or(!may_have_pulled));
        if has_committed {
            self.pacing.note_commit();
        }
        has_committed
    }

    /// Whether the agent has been asked about the file since it last edited it.
    pub fn has_offered(&self, path: &RepoPath) -> bool {
        self.offers.contains_key(path)
    }

    pub fn note_work(&mut self, work: &NewWork) {
        if work.has_first_reads || !work.edited.is_empty() {
            self.pacing.note_work();
        }
        for path in &work.edited {
            self.offers.remove(path);
        }
    }

    fn with_offers<'a>(&self, files: &'a WorkedFiles) -> impl Iterator<Item = WorkedFile<'a>> {
        files.iter().map(|(path, &work)| WorkedFile {
            path,
            work,
            offers: self.offers.get(path).copied().unwrap_or_default(),
        })
    }
}

impl<'a> Capture<'a> {
    /// The request, if this pause calls for one. The files that it lists count as offered.
    pub fn request_at(&mut self, pause: Pause) -> Result<Option<String>> {
        let Some(items) = self.worklist_due_at(pause)? else {
            return Ok(None);
        };
        Ok(Some(self.offer(&items)))
    }

    /// The request for all of `files`, whatever notes they have and however often they were offered.
    pub fn request_for(&mut self, files: &WorkedFiles) -> Result<String> {
        let items = self.whole_worklist(files)?;
        Ok(self.offer(&items))
    }

    /// At the end of a session, keeps the open worklist as a file. Nobody is asked.
    pub fn keep_open_worklist(&self) -> Result<()> {
        if let Some(items) = self.worklist_due_at(Pause::Resume)? {
            let request = NoteRequest::compose(&items, self.who, self.workspace.repo());
            request.keep(self.who, self.workspace);
        }
        Ok(())
    }

    /// The line with which `kb write` ends: the files that still lack a note.
    pub fn coverage(&self) -> Option<String> {
        if self.files.is_empty() {
            return None;
        }
        let mut items = self.whole_worklist(self.files).ok()?;
        items.retain(WorklistItem::needs_a_note);
        if items.is_empty() {
            let _ = request::kept_file(self.who, self.workspace).remove_file();
            return Some("Every file that you worked on has a note.".to_owned());
        }
        let paths = text::list_some(items.iter().map(|item| item.file.path.to_string()), 8);
        Some(format!(
            "Worked on, and still without a fresh note (skip any that taught you nothing): {paths}"
        ))
    }

    fn whole_worklist<'f>(&self, files: &'f WorkedFiles) -> Result<Vec<WorklistItem<'f>>> {
        let files: Vec<WorkedFile> = self.state.with_offers(files).collect();
        worklist::items(&files, self.workspace)
    }

    /// `None` if the work is too little for this pause.
    fn worklist_due_at(&self, pause: Pause) -> Result<Option<Vec<WorklistItem<'a>>>> {
        let pacing = &self.state.pacing;
        let files = self.state.with_offers(self.files);
        let mut due: Vec<WorkedFile> = files.filter(WorkedFile::may_be_offered).collect();
        due.retain(|file| !self.being_settled.contains(file.path));
        // Most pauses are ruled out without reading the notebook.
        if !pacing.should_ask(pause, worklist::backlog_at_most(&due)) {
            return Ok(None);
        }
        let items = worklist::items(&due, self.workspace)?;
        let is_due = pacing.should_ask(pause, worklist::backlog(&items));
        Ok(is_due.then_some(items))
    }

    fn offer(&mut self, items: &[WorklistItem]) -> String {
        let request = NoteRequest::compose(items, self.who, self.workspace.repo());
        for (place, item) in items.iter().enumerate() {
            // A file that only a subagent touched is still new to this agent.
            if !self.files.contains_key(item.file.path) {
                continue;
            }
            let offers = self.state.offers.entry(item.file.path.clone()).or_default();
            // One that did not fit counts as offered too, or the request would repeat with no new
            // work.
            if place < request.listed || *offers == 0 {
                *offers += 1;
            }
        }
        self.state.pacing.note_request();
        request.keep(self.who, self.workspace);
        text::wrapped("capture", &request.text)
    }
}
