//! Asks the agent that edits code to settle the notes on it, while it knows what it changed: at
//! once if an edit contradicts one, and otherwise at the next pause.

mod edits;
pub mod kept;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::digest::digest;
use super::observation::Observation;
use super::recall::ClaimKey;
use crate::answers::Workspace;
use crate::answers::kb::differ::Differ;
use crate::answers::kb::unsettled::{Limits, Page, Unsettled};
use crate::notebook::{Checker, Claim, Note, Notes, Report};
use crate::repo::RepoPath;
use crate::text::{self, count, shell_word};
use edits::Edit;
use kept::Baseline;

/// These bound a state's size, and a hook's time, in a session of any length.
const MAX_FILES: usize = 500;
const MAX_TOLD: usize = 5000;
const MAX_FILES_AT_ONCE: usize = 40;
const MAX_IDS: usize = 4;
const LIMITS: Limits = Limits {
    page: 3400,
    text: 700,
    diff: 700,
};
const AT_EDIT: &str = "From coldstart, this repository's notebook. Your edit has changed or \
    removed something that these notes tell later agents. Correct them as soon as your change is \
    complete; it is part of the change.";
const AT_PAUSE: &str = "From coldstart, this repository's notebook. You changed the code under \
    these notes, which later agents will rely on. Before you finish, decide for each whether your \
    change makes it false. Nothing else in it needs checking.";
const LEFT_OVER: &str = "From coldstart, this repository's notebook. An earlier session changed \
    the code under these notes and left them unchecked. Do what the user asked first. Then decide \
    for each whether that change makes it false.";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SettleState {
    /// Of the noted files that the agent has read.
    baselines: BTreeMap<RepoPath, Baseline>,
    /// Since the last pause.
    edited: BTreeSet<RepoPath>,
    /// Digests of what the agent has been asked.
    told: BTreeSet<u64>,
}

pub struct Settler<'a> {
    pub state: &'a mut SettleState,
    pub workspace: &'a Workspace,
    pub checker: &'a Checker<'a>,
}

pub struct Request {
    pub text: String,
    /// Those that it shows.
    pub claims: Vec<ClaimKey>,
    /// The edited files that it is about.
    pub files: BTreeSet<RepoPath>,
}

impl SettleState {
    /// After a compaction, everything may be asked again.
    pub fn forget_told(&mut self) {
        self.told.clear();
    }

    /// Takes over the edits that a subagent was not asked about.
    pub fn adopt(&mut self, subagent: &mut SettleState) {
        for path in std::mem::take(&mut subagent.edited) {
            if let Some(baseline) = subagent.baselines.get(&path)
                && !self.edited.contains(&path)
            {
                self.baselines.insert(path.clone(), *baseline);
            }
            self.edited.insert(path);
        }
    }

    /// Returns whether it is new.
    fn tell(&mut self, digest: u64) -> bool {
        if self.told.len() >= MAX_TOLD {
            self.told.clear();
        }
        self.told.insert(digest)
    }

    fn is_new(&self, unsettled: &Unsettled) -> bool {
        questions(unsettled).any(|it| !self.told.contains(&it))
    }
}

impl<'a> Settler<'a> {
    /// Takes note of a call. Returns the files that it has changed or removed.
    pub fn note(&mut self, seen: &Observation) -> Result<Vec<RepoPath>> {
        let edited = self.note_edits(seen)?;
        self.note_reads(seen)?;
        for path in &edited {
            if self.workspace.catalog()?.has_claims_resting_on(path) {
                kept::leave_unsettled(self.workspace.repo(), path, self.state.baselines.get(path));
            }
        }
        Ok(edited)
    }

    /// The claims that edits of these files have just broken.
    pub fn at_edit(&mut self, edited: &[RepoPath]) -> Result<Option<Request>> {
        if edited.is_empty() {
            return Ok(None);
        }
        let checker = self.checker;
        let paths = Vec::from_iter(edited);
        let mut notes = self.workspace.catalog()?.notes_at_stake_in(&paths, checker);
        let edits = self.edits_of(&paths);
        if !notes.all.is_empty() {
            // The catalog lists neither an absence nor a moved claim under the file's path.
            for path in edited {
                kept::leave_unsettled(checker.repo(), path, self.state.baselines.get(path));
            }
        }
        // Most edits break nothing, and that is known without reading any other file.
        notes
            .all
            .retain(|note| edits.iter().any(|edit| edit.may_break(note, checker)));
        let reports = reports_of(&notes, checker);
        let mut due = edits::unsettled_by(&edits, &reports);
        for unsettled in &mut due {
            unsettled.claims.retain(|(claim, verdict)| {
                edits.iter().any(|edit| edit.broke(claim, verdict, checker))
            });
        }
        due.retain(|it| (it.is_broken() || !it.claims.is_empty()) && self.state.is_new(it));
        Ok(self.ask(AT_EDIT, due, &edits, Page::new(checker, None, LIMITS)))
    }

    /// The claims that the edits since the last pause have put in doubt.
    pub fn at_pause(&mut self) -> Result<Option<Request>> {
        let checker = self.checker;
        if self.state.edited.is_empty() {
            return Ok(None);
        }
        let edited: Vec<RepoPath> = self
            .state
            .edited
            .iter()
            .take(MAX_FILES_AT_ONCE)
            .cloned()
            .collect();
        self.state.edited.retain(|path| !edited.contains(path));
        let paths = Vec::from_iter(&edited);
        let notes = self.workspace.catalog()?.notes_resting_on(&paths, checker);
        let edits = self.edits_of(&paths);
        let reports = reports_of(&notes, checker);
        let mut due = edits::unsettled_by(&edits, &reports);
        let asked_before: Vec<Unsettled> =
            due.extract_if(.., |it| !self.state.is_new(it)).collect();
        let request = self.ask(AT_PAUSE, due, &edits, self.page_with_diffs(&edits));
        let Some(reminder) = self.reminder(&asked_before) else {
            return Ok(request);
        };
        let mut request = request.unwrap_or_else(|| Request {
            text: String::new(),
            claims: Vec::new(),
            files: edits::files_of(&edits, &asked_before),
        });
        request.text = [&request.text, "\n", &reminder].concat().trim().to_owned();
        Ok(Some(request))
    }

    /// What other sessions left unsettled on the files that a call has opened.
    pub fn left_over(&mut self, seen: &Observation) -> Result<Option<Request>> {
        let checker = self.checker;
        let repo = self.workspace.repo();
        let mut edits = Vec::new();
        for path in seen.new_texts.iter().take(MAX_FILES_AT_ONCE) {
            if !self.state.edited.contains(path)
                && let Some(baseline) = kept::left_unsettled(repo, path)
            {
                edits.push(Edit::since(path, baseline.as_ref(), checker));
            }
        }
        if edits.is_empty() {
            return Ok(None);
        }
        let paths: Vec<&RepoPath> = edits.iter().map(|edit| &edit.path).collect();
        let notes = self.workspace.catalog()?.notes_resting_on(&paths, checker);
        let reports = reports_of(&notes, checker);
        let mut due = edits::unsettled_by(&edits, &reports);
        let open = edits::files_of(&edits, &due);
        for path in paths.into_iter().filter(|&path| !open.contains(path)) {
            kept::mark_settled(repo, path);
        }
        // Recall warns of a broken one, and withholds its text.
        for unsettled in &mut due {
            unsettled.live.retain(|check| !check.is_broken);
            unsettled.claims.retain(|(_, verdict)| !verdict.is_broken);
        }
        due.retain(|it| !it.is_empty() && self.state.is_new(it));
        Ok(self.ask(LEFT_OVER, due, &edits, self.page_with_diffs(&edits)))
    }

    fn note_edits(&mut self, seen: &Observation) -> Result<Vec<RepoPath>> {
        let edits = seen.touches.iter().filter(|touch| touch.is_edit());
        let mut edited: BTreeSet<RepoPath> = edits.map(|touch| touch.path.clone()).collect();
        let read = self.state.baselines.keys();
        edited.extend(
            read.filter(|path| seen.may_have_written(self.workspace.repo(), path))
                .cloned(),
        );
        for path in &seen.removed {
            edited.extend(self.workspace.catalog()?.gone_from_under(path));
        }
        if self.state.edited.len() < MAX_FILES {
            self.state.edited.extend(edited.iter().cloned());
        }
        Ok(edited.into_iter().take(MAX_FILES_AT_ONCE).collect())
    }

    fn note_reads(&mut self, seen: &Observation) -> Result<()> {
        let checker = self.checker;
        let mut read = BTreeSet::from_iter(seen.searched_files(checker.repo()));
        read.extend(seen.new_texts.iter().cloned());
        for path in read.difference(&self.state.edited) {
            let baselines = &mut self.state.baselines;
            baselines.remove(path);
            if baselines.len() < MAX_FILES
                && self.workspace.catalog()?.has_claims_resting_on(path)
                && let Some(baseline) = checker
                    .source(path)
                    .and_then(|it| kept::copy(checker.repo(), &it))
            {
                baselines.insert(path.clone(), baseline);
            }
        }
        Ok(())
    }

    fn edits_of(&self, paths: &[&RepoPath]) -> Vec<Edit> {
        let baselines = &self.state.baselines;
        let edits = paths
            .iter()
            .map(|&path| Edit::since(path, baselines.get(path), self.checker));
        edits.collect()
    }

    fn page_with_diffs(&self, edits: &[Edit]) -> Page<'a> {
        // A hook never starts git.
        let mut differ = Differ::new(self.workspace, 0);
        differ
            .earlier
            .extend(edits.iter().filter_map(|edit| edit.before.clone()));
        Page::new(self.checker, Some(differ), LIMITS)
    }

    fn ask(
        &mut self,
        preamble: &str,
        mut due: Vec<Unsettled>,
        edits: &[Edit],
        mut page: Page,
    ) -> Option<Request> {
        if due.is_empty() {
            return None;
        }
        let files = edits::files_of(edits, &due);
        due.sort_by_key(|it| (!it.is_broken(), !it.is_stale()));
        let mut claims = Vec::new();
        let mut left_out = Vec::new();
        for mut unsettled in due {
            for question in questions(&unsettled) {
                self.state.tell(question);
            }
            let note = unsettled.note();
            let total = unsettled.claims.len();
            let is_added = page.add(&mut unsettled);
            if is_added {
                let shown = unsettled.claims.iter();
                claims.extend(shown.map(|(claim, _)| ClaimKey::of_claim(note, claim)));
            }
            if !is_added || unsettled.claims.len() < total {
                left_out.push(note);
            }
        }
        let mut text = format!("{preamble}\n{}", page.finish());
        if !left_out.is_empty() {
            let notes = count(left_out.len(), "note");
            text += &format!("{notes} did not fit: {}", repair_command(&left_out));
        }
        Some(Request {
            text: text::wrapped("settle", &text),
            claims,
            files,
        })
    }

    /// Once for each claim that is still broken at a pause.
    fn reminder(&mut self, asked_before: &[Unsettled]) -> Option<String> {
        let mut notes = Vec::new();
        for unsettled in asked_before.iter().filter(|it| it.is_broken()) {
            let reminder = digest(("reminder", Vec::from_iter(questions(unsettled))));
            if self.state.tell(reminder) {
                notes.push(unsettled.note());
            }
        }
        if notes.is_empty() {
            return None;
        }
        let line = format!(
            "Your edits still contradict {}. Before you finish, send the correction that was shown; \
             `{}` shows it again.",
            count(notes.len(), "note"),
            repair_command(&notes)
        );
        Some(text::wrapped("settle", &line))
    }
}

fn reports_of<'n>(notes: &'n Notes, checker: &Checker) -> Vec<Report<'n>> {
    notes.active().map(|note| checker.report(note)).collect()
}

/// A claim is asked about once for each stamp, and once more when it breaks.
fn questions<'a>(unsettled: &'a Unsettled) -> impl Iterator<Item = u64> + 'a {
    let note = unsettled.note();
    let of_claims = unsettled
        .claims
        .iter()
        .map(|(claim, verdict)| question(claim, verdict.is_broken));
    let of_checks = unsettled
        .live
        .iter()
        .map(|check| digest((&note.id, &note.updated, check.is_broken)));
    of_claims.chain(of_checks)
}

fn question(claim: &Claim, is_broken: bool) -> u64 {
    let stamped = claim.stamp().map(|stamp| (&stamp.time, &stamp.hash));
    digest((&claim.note.id, claim.path, claim.tag(), stamped, is_broken))
}

fn repair_command(notes: &[&Note]) -> String {
    let mut command = "coldstart kb repair".to_owned();
    if notes.len() <= MAX_IDS {
        for note in notes {
            command += &format!(" {}", shell_word(&note.id));
        }
    }
    command
}
