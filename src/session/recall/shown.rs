//! What recall has put into an agent's context, so that nothing is said there twice.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::notebook::{Claim, Note, Part};
use crate::repo::RepoPath;
use crate::session::event::Lines;

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Shown {
    /// The ids of the notes that no prompt should recall again.
    notes: BTreeSet<String>,
    claims: BTreeSet<ClaimKey>,
    /// Those that were served as a whole.
    files: BTreeSet<RepoPath>,
    /// The parts of files that had more claims than fit.
    ranges: BTreeMap<RepoPath, BTreeSet<Lines>>,
    /// The files whose notes on other subjects have been counted.
    held_back: BTreeSet<RepoPath>,
    /// The ids of the notes that came with a failure.
    failures: BTreeSet<String>,
    /// The context was lost at a moment that allows no reply.
    pub needs_start: bool,
    pub has_guide: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClaimKey {
    note: String,
    /// `None` is the main text of a flow or lesson.
    part: Option<String>,
}

impl ClaimKey {
    pub fn of_part(note: &Note, part: Option<Part>) -> ClaimKey {
        ClaimKey {
            note: note.id.clone(),
            part: part.map(|part| part.to_string()),
        }
    }

    /// Every anchor of a note stands for its main text.
    pub fn of_claim(note: &Note, claim: &Claim) -> ClaimKey {
        match claim.part {
            Part::Anchor => ClaimKey::of_part(note, None),
            part => ClaimKey::of_part(note, Some(part)),
        }
    }
}

impl Shown {
    pub(super) fn has_note(&self, id: &str) -> bool {
        self.notes.contains(id)
    }

    pub(super) fn add_note(&mut self, note: &Note) {
        self.notes.insert(note.id.clone());
    }

    /// For notes that came with their whole text. Returns their ids.
    pub(super) fn add_whole<'n>(
        &mut self,
        notes: impl IntoIterator<Item = &'n Note>,
    ) -> Vec<String> {
        let mut ids = Vec::new();
        for note in notes {
            self.add_note(note);
            self.add_claim(ClaimKey::of_part(note, None));
            ids.push(note.id.clone());
        }
        ids
    }

    /// Returns whether no failure has brought it before.
    pub(super) fn add_failure(&mut self, note: &Note) -> bool {
        self.failures.insert(note.id.clone())
    }

    /// Returns whether it had the id.
    pub fn forget_note(&mut self, id: &str) -> bool {
        let claims = self.claims.len();
        self.claims.retain(|claim| claim.note != id);
        let came_with_failure = self.failures.remove(id);
        self.notes.remove(id) || came_with_failure || self.claims.len() < claims
    }

    pub(super) fn has_claim(&self, key: &ClaimKey) -> bool {
        self.claims.contains(key)
    }

    pub(super) fn has_any_claim_of(&self, id: &str) -> bool {
        self.claims.iter().any(|claim| claim.note == id)
    }

    pub(super) fn has_every_claim_of(&self, note: &Note) -> bool {
        let claims = note.claims();
        claims
            .iter()
            .all(|claim| self.has_claim(&ClaimKey::of_claim(note, claim)))
    }

    pub fn add_claim(&mut self, key: ClaimKey) {
        self.claims.insert(key);
    }

    pub(super) fn has_file(&self, path: &RepoPath) -> bool {
        self.files.contains(path)
    }

    pub(super) fn add_file(&mut self, path: &RepoPath) {
        self.files.insert(path.clone());
    }

    /// Returns whether that is news.
    pub(super) fn add_held_back(&mut self, path: &RepoPath) -> bool {
        self.held_back.insert(path.clone())
    }

    /// What was held back may fit the task now.
    pub fn reconsider(&mut self) {
        self.files.retain(|path| !self.held_back.contains(path));
    }

    pub(super) fn has_range(&self, path: &RepoPath, lines: Lines) -> bool {
        let ranges = self.ranges.get(path);
        ranges.is_some_and(|ranges| ranges.contains(&lines))
    }

    pub(super) fn add_range(&mut self, path: &RepoPath, lines: Lines) {
        self.ranges.entry(path.clone()).or_default().insert(lines);
    }
}
