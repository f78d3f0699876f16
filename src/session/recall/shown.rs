//! What recall has put into an agent's context, so that nothing is said there twice.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::notebook::{Claim, Note, Part};
use crate::repo::RepoPath;
use crate::session::event::Lines;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Shown {
    /// The ids of the notes that no prompt should recall again.
    notes: BTreeSet<String>,
    claims: BTreeSet<ClaimKey>,
    /// Those that were served as a whole.
    files: BTreeSet<RepoPath>,
    /// The parts of files that had more claims than fit.
    ranges: BTreeMap<RepoPath, BTreeSet<Lines>>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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

    /// Returns whether it had the id.
    pub fn forget_note(&mut self, id: &str) -> bool {
        let claims = self.claims.len();
        self.claims.retain(|claim| claim.note != id);
        self.notes.remove(id) || self.claims.len() < claims
    }

    pub(super) fn has_claim(&self, key: &ClaimKey) -> bool {
        self.claims.contains(key)
    }

    pub(super) fn has_every_claim_of(&self, note: &Note) -> bool {
        let claims = note.claims();
        claims
            .iter()
            .all(|claim| self.has_claim(&ClaimKey::of_claim(note, claim)))
    }

    pub(super) fn add_claim(&mut self, key: ClaimKey) {
        self.claims.insert(key);
    }

    pub(super) fn has_file(&self, path: &RepoPath) -> bool {
        self.files.contains(path)
    }

    pub(super) fn add_file(&mut self, path: &RepoPath) {
        self.files.insert(path.clone());
    }

    pub(super) fn has_range(&self, path: &RepoPath, lines: Lines) -> bool {
        let ranges = self.ranges.get(path);
        ranges.is_some_and(|ranges| ranges.contains(&lines))
    }

    pub(super) fn add_range(&mut self, path: &RepoPath, lines: Lines) {
        self.ranges.entry(path.clone()).or_default().insert(lines);
    }
}
