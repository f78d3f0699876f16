//! Checks claims against the working tree, on every read. `docs/notebook.md` explains the states.

mod absence;
mod compare;
mod file_version;
mod gather;
mod likeness;
mod merged;
mod relocate;
mod report;
mod verdict;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::claim::Premise;
use super::stamp::MISSING_HASH;
use super::{Claim, Note, Notes};
use crate::index::LazyIndex;
use crate::repo::{Repo, RepoPath};
pub(super) use compare::stamped_names;
use compare::{Comparison, compare, compare_claim};
pub use file_version::FileVersion;
pub(super) use merged::sum_of;
pub use report::{LiveCheck, LiveLabels, Report};
pub use verdict::{Finding, State, Verdict};

/// Reads each file once, so it must not outlive the call that it answers.
pub struct Checker<'a> {
    index: &'a LazyIndex,
    sources: RefCell<HashMap<RepoPath, Option<Rc<FileVersion>>>>,
    /// By old path and stamped hash.
    renames: RefCell<HashMap<(RepoPath, String), Option<RepoPath>>>,
}

/// Where files are now, by the path that notes have for them.
pub type Renames = HashMap<String, RepoPath>;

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

    pub fn source(&self, path: &RepoPath) -> Option<Rc<FileVersion>> {
        let mut sources = self.sources.borrow_mut();
        sources
            .entry(path.clone())
            .or_insert_with(|| self.read(path))
            .clone()
    }

    fn read(&self, path: &RepoPath) -> Option<Rc<FileVersion>> {
        let bytes = self.repo().read(path).ok()?;
        Some(Rc::new(FileVersion::new(self.repo(), path.clone(), bytes)))
    }

    pub fn report<'n>(&self, note: &'n Note) -> Report<'n> {
        self.report_on(note, note.premises())
    }

    /// The live checks of a report, without the cost of comparing code.
    pub(super) fn live_checks(&self, note: &Note) -> Vec<LiveCheck> {
        let unstamped = note
            .premises()
            .filter(|premise| !matches!(premise, Premise::Code(_)));
        self.report_on(note, unstamped).live
    }

    fn report_on<'n>(
        &self,
        note: &'n Note,
        premises: impl Iterator<Item = Premise<'n>>,
    ) -> Report<'n> {
        let mut report = Report {
            note,
            claims: Vec::new(),
            live: Vec::new(),
        };
        for premise in premises {
            match premise {
                Premise::Code(claim) => {
                    let verdict = self.verdict(&claim);
                    report.claims.push((claim, verdict));
                }
                Premise::Absence(scope) => report.live.push(self.check_absence(scope)),
            }
        }
        report
    }

    pub fn verdict(&self, claim: &Claim) -> Verdict {
        let Some(path) = RepoPath::new(claim.path) else {
            return Verdict::new(State::Missing, claim.path);
        };
        let mut source = self.source(&path);
        if source.is_none() {
            let metadata = self.repo().absolute(&path).symlink_metadata();
            if metadata.is_ok_and(|it| it.is_file()) {
                return unreadable(claim);
            }
            let renamed = claim
                .stamp()
                .and_then(|stamp| self.renamed_to(&path, stamp));
            source = renamed.and_then(|renamed| self.source(&renamed));
        }
        let verdict = match source {
            Some(source) => {
                let found = compare_claim(claim, &source);
                located(found, claim, &path, &source)
            }
            None => Verdict::new(State::Missing, claim.path),
        };
        if verdict.state != State::Missing {
            return verdict;
        }
        self.follow_symbols(claim, &path, &verdict)
            .unwrap_or(verdict)
    }

    /// The verdict on a claim whose missing symbols have all been found in other files.
    fn follow_symbols(&self, claim: &Claim, path: &RepoPath, missing: &Verdict) -> Option<Verdict> {
        let evidence = claim.stamp()?.evidence.as_ref()?;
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
            let mut found = compare(&[name], claim.stamp(), &source);
            // Helpers that stayed behind in the old file are not gone.
            found
                .findings
                .retain(|finding| finding.lines.is_some() || found.state.is_stale());
            parts.push(located(found, claim, path, &source));
        }
        parts.into_iter().max_by_key(|part| part.state)
    }

    /// The claims of a note that are about the file now at `path`, following moves to it and
    /// keeping those that left it.
    pub fn claims_on<'n>(&self, note: &'n Note, path: &RepoPath) -> Vec<(Claim<'n>, Verdict)> {
        let mut found = Vec::new();
        for premise in note.premises() {
            match premise {
                Premise::Code(claim) => {
                    if let Some(verdict) = self.verdict_if_on(&claim, path) {
                        found.push((claim, verdict));
                    }
                }
                // It says what no file holds, so it is about none of them.
                Premise::Absence(_) => {}
            }
        }
        found
    }

    fn verdict_if_on(&self, claim: &Claim, path: &RepoPath) -> Option<Verdict> {
        if RepoPath::new(claim.path).as_ref() == Some(path) {
            return Some(self.verdict(claim));
        }
        if !self.may_have_moved(claim, path) {
            return None;
        }
        let verdict = self.verdict(claim);
        (verdict.moved_to.as_ref() == Some(path)).then_some(verdict)
    }

    /// A cheap test that spares most claims a full check.
    fn may_have_moved(&self, claim: &Claim, to: &RepoPath) -> bool {
        let Some((from, stamp)) = RepoPath::new(claim.path).zip(claim.stamp()) else {
            return false;
        };
        let Some(there) = self.source(to) else {
            return false;
        };
        let evidence = stamp.evidence.as_ref();
        if evidence.is_some() && claim.symbols.iter().any(|symbol| there.mentions(symbol)) {
            return true;
        }
        if self.repo().is_file(&from) {
            return false;
        }
        there.is_as_stamped(stamp) || evidence.is_some_and(|it| there.has_most_of(&it.lines))
    }

    /// The renamed files of the active notes, so that they can be searched for by their new names.
    pub(super) fn renamed_paths(&self, notes: &Notes) -> Renames {
        let mut stamps = HashMap::new();
        for anchor in notes.active().flat_map(|note| &note.anchors) {
            if let Some(stamp) = anchor.trail.latest() {
                stamps.insert(&anchor.path, stamp);
            }
        }
        let mut renames = Renames::new();
        for (stored, stamp) in stamps {
            if let Some(path) = RepoPath::new(stored)
                && !self.repo().is_file(&path)
                && let Some(renamed) = self.renamed_to(&path, stamp)
            {
                renames.insert(stored.clone(), renamed);
            }
        }
        renames
    }

    /// The active file note for the file now at `path`, even if it was written under an earlier
    /// name.
    pub fn file_note<'n>(&self, notes: &'n Notes, path: &RepoPath) -> Option<&'n Note> {
        if let Some(note) = notes.file_note(path) {
            return Some(note);
        }
        let mut orphans = notes
            .active()
            .filter(|note| note.file().is_some_and(|file| !self.repo().is_file(&file)));
        orphans.find(|note| !self.claims_on(note, path).is_empty())
    }
}

/// The verdict on a file that is there, but too large or not ours to read.
fn unreadable(claim: &Claim) -> Verdict {
    let was_readable = claim
        .stamp()
        .is_some_and(|stamp| stamp.hash != MISSING_HASH);
    let state = if was_readable {
        State::Changed
    } else {
        State::Unverified
    };
    Verdict::new(state, claim.path)
}

/// The verdict on a claim that was written on `path` and compared with `source`.
fn located(found: Comparison, claim: &Claim, path: &RepoPath, source: &FileVersion) -> Verdict {
    let mut verdict = Verdict::new(found.state, claim.path);
    verdict.findings = found.findings;
    verdict.is_merged = found.is_merged;
    if source.path != *path {
        verdict.state = found.state.max(State::Moved);
        verdict.moved_to = Some(source.path.clone());
    }
    verdict
}

#[cfg(test)]
mod tests;
