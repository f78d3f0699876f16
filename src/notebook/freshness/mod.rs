//! Checks claims against the working tree, on every read. `docs/notebook.md` explains the states.

mod absence;
mod compare;
mod gather;
mod likeness;
mod relocate;
mod source;
mod verdict;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::stamp::MISSING_HASH;
use super::{Claim, Note, NoteType, Notes};
use crate::index::LazyIndex;
use crate::repo::{Repo, RepoPath};
pub use absence::Absence;
pub(super) use compare::stamped_names;
use compare::{Comparison, compare};
pub use source::Source;
pub use verdict::{Finding, State, Verdict};

/// Reads each file once, so it must not outlive the call that it answers.
pub struct Checker<'a> {
    index: &'a LazyIndex,
    sources: RefCell<HashMap<RepoPath, Option<Rc<Source>>>>,
    /// By old path and stamped hash.
    renames: RefCell<HashMap<(RepoPath, String), Option<RepoPath>>>,
}

/// Where files are now, by the path that notes have for them.
pub type Renames = HashMap<String, RepoPath>;

/// A note with the verdict on each of its claims.
pub struct Report<'a> {
    pub note: &'a Note,
    pub claims: Vec<(Claim<'a>, Verdict)>,
    pub absence: Option<Absence>,
}

impl<'a> Checker<'a> {
    pub fn new(index: &'a LazyIndex) -> Checker<'a> {
        Checker {
            index,
            sources: RefCell::default(),
            renames: RefCell::default(),
        }
    }

    pub fn repo(&self) -> &'a Repo {
        self.index.repo()
    }

    pub(super) fn is_hurried(&self) -> bool {
        self.index.is_hurried()
    }

    pub(super) fn has_index(&self) -> bool {
        self.index.get().is_ok()
    }

    pub fn source(&self, path: &RepoPath) -> Option<Rc<Source>> {
        let read = || {
            Some(Rc::new(Source::new(
                self.repo(),
                path.clone(),
                self.repo().read(path).ok()?,
            )))
        };
        self.sources
            .borrow_mut()
            .entry(path.clone())
            .or_insert_with(read)
            .clone()
    }

    pub fn report<'n>(&self, note: &'n Note) -> Report<'n> {
        let claims = note
            .claims()
            .into_iter()
            .map(|claim| (claim.clone(), self.verdict(&claim)))
            .collect();
        Report {
            note,
            claims,
            absence: self.absence(note),
        }
    }

    pub fn verdict(&self, claim: &Claim) -> Verdict {
        let mut verdict = Verdict::new(State::Missing, claim.path);
        let Some(path) = RepoPath::new(claim.path) else {
            return verdict;
        };
        let source = match self.source(&path) {
            // It is there, but too large or not ours to read.
            None if self
                .repo()
                .absolute(&path)
                .symlink_metadata()
                .is_ok_and(|it| it.is_file()) =>
            {
                let was_readable = claim.stamp.is_some_and(|stamp| stamp.hash != MISSING_HASH);
                return Verdict::new(
                    if was_readable {
                        State::Changed
                    } else {
                        State::Unverified
                    },
                    claim.path,
                );
            }
            None => claim
                .stamp
                .and_then(|stamp| self.source(&self.renamed_to(&path, stamp)?)),
            here => here,
        };
        if let Some(source) = source {
            let found = compare(&claim.symbols, claim.stamp, &source);
            verdict = located(found, claim, Some(&source.path).filter(|&now| *now != path));
        }
        if verdict.state == State::Missing {
            self.follow_symbols(claim, &path, &verdict)
                .unwrap_or(verdict)
        } else {
            verdict
        }
    }

    /// The verdict on a claim whose missing symbols have all been found in other files.
    fn follow_symbols(&self, claim: &Claim, path: &RepoPath, missing: &Verdict) -> Option<Verdict> {
        let evidence = claim.stamp?.evidence.as_ref()?;
        let remaining = self.source(&missing.place()?);
        let mut parts = Vec::new();
        for name in stamped_names(&claim.symbols, evidence)? {
            let stayed = remaining.clone().filter(|source| {
                source
                    .fingerprints()
                    .is_some_and(|prints| prints.get(name).is_some())
            });
            let source =
                stayed.or_else(|| self.source(&self.symbol_moved_to(name, path, evidence)?))?;
            let mut found = compare(&[name], claim.stamp, &source);
            // Helpers that stayed behind in the old file are not gone.
            found
                .findings
                .retain(|finding| finding.lines.is_some() || found.state.is_stale());
            parts.push(located(
                found,
                claim,
                Some(&source.path).filter(|&now| now != path),
            ));
        }
        parts.into_iter().max_by_key(|part| part.state)
    }

    /// The claims of a note that are about the file now at `path`, following moves to it and
    /// keeping those that left it.
    pub fn claims_on<'n>(&self, note: &'n Note, path: &RepoPath) -> Vec<(Claim<'n>, Verdict)> {
        let mut found = Vec::new();
        for claim in note.claims() {
            let was_here = RepoPath::new(claim.path).as_ref() == Some(path);
            if was_here || self.may_have_moved(&claim, path) {
                let verdict = self.verdict(&claim);
                found.extend(
                    (was_here || verdict.moved_to.as_ref() == Some(path))
                        .then_some((claim, verdict)),
                );
            }
        }
        found
    }

    /// A cheap test that spares most claims a full check.
    fn may_have_moved(&self, claim: &Claim, to: &RepoPath) -> bool {
        let Some((from, stamp)) = RepoPath::new(claim.path).zip(claim.stamp) else {
            return false;
        };
        let Some(there) = self.source(to) else {
            return false;
        };
        let defines_one = || claim.symbols.iter().any(|symbol| there.mentions(symbol));
        let is_alike = || {
            stamp
                .evidence
                .as_ref()
                .is_some_and(|it| there.has_most_of(&it.lines))
        };
        (stamp.evidence.is_some() && defines_one())
            || (!self.repo().is_file(&from) && (there.is_as_stamped(stamp) || is_alike()))
    }

    /// The renamed files of the active notes, so that they can be searched for by their new names.
    pub(super) fn renamed_paths(&self, notes: &Notes) -> Renames {
        let mut stamps = HashMap::new();
        stamps.extend(
            notes
                .active()
                .flat_map(|note| &note.anchors)
                .filter_map(|it| Some((&it.path, it.stamp.as_deref()?))),
        );
        let renamed = |(stored, stamp): (&String, _)| {
            let gone = RepoPath::new(stored).filter(|path| !self.repo().is_file(path))?;
            Some((stored.clone(), self.renamed_to(&gone, stamp)?))
        };
        stamps.into_iter().filter_map(renamed).collect()
    }

    /// The active file note for the file now at `path`, even if it was written under an earlier
    /// name.
    pub fn file_note<'n>(&self, notes: &'n Notes, path: &RepoPath) -> Option<&'n Note> {
        let is_orphan = |note: &&Note| note.file().is_some_and(|file| !self.repo().is_file(&file));
        notes.file_note(path).or_else(|| {
            notes
                .active()
                .filter(is_orphan)
                .find(|note| !self.claims_on(note, path).is_empty())
        })
    }
}

fn located(found: Comparison, claim: &Claim, moved_to: Option<&RepoPath>) -> Verdict {
    let state = if moved_to.is_some() {
        found.state.max(State::Moved)
    } else {
        found.state
    };
    Verdict {
        state,
        path: claim.path.to_owned(),
        moved_to: moved_to.cloned(),
        findings: found.findings,
    }
}

impl Report<'_> {
    /// A note is only as fresh as its weakest claim. One that rests on nothing, or is withdrawn, is
    /// unverified.
    pub fn state(&self) -> State {
        let states = self
            .claims
            .iter()
            .map(|(_, verdict)| verdict.state)
            .chain(self.absence.as_ref().map(Absence::state));
        states
            .max()
            .filter(|_| self.note.is_active())
            .unwrap_or(State::Unverified)
    }

    /// The label of the note as a whole: that of its weakest claim.
    pub fn label(&self) -> String {
        let weakest = self
            .claims
            .iter()
            .rev()
            .map(|(_, verdict)| verdict)
            .max_by_key(|verdict| verdict.state);
        match (weakest, &self.absence) {
            (Some(verdict), Some(absence)) if verdict.state != State::Fresh => {
                format!("{absence} {verdict}")
            }
            (_, Some(absence)) => absence.to_string(),
            (Some(verdict), None) => verdict.to_string(),
            (None, None) => "[never verified: no anchors]".to_owned(),
        }
    }

    /// The verdict on the weakest claim that the note makes about the file it calls `path`.
    pub fn weakest_on(&self, path: &str) -> Option<&Verdict> {
        self.claims
            .iter()
            .map(|(_, verdict)| verdict)
            .filter(|verdict| verdict.path == path)
            .max_by_key(|verdict| verdict.state)
    }

    /// Whether all the code that a file note or flow describes is gone. A lesson outlives its code.
    pub fn is_inactive(&self) -> bool {
        let is_gone = |(_, verdict): &(Claim, Verdict)| {
            verdict.state == State::Missing && verdict.findings.is_empty()
        };
        self.note.note_type != NoteType::Lesson
            && !self.claims.is_empty()
            && self.claims.iter().all(is_gone)
    }
}

#[cfg(test)]
mod tests;
