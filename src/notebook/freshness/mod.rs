//! Checks claims against the working tree, on every read. `docs/freshness.md` explains the states.

mod absence;
mod address;
mod compare;
mod context;
mod contradiction;
mod file_version;
mod finding;
mod gather;
mod judge;
mod likeness;
mod mentions;
mod merged;
mod relocate;
mod report;
mod uses;
mod verdict;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::claim::Premise;
use super::{Claim, Note, Notes};
use crate::index::LazyIndex;
use crate::repo::{Checkout, GitUse, Repo, RepoPath};
pub(super) use compare::stamped_names;
pub use file_version::FileVersion;
pub use finding::Finding;
pub(super) use merged::sum_of;
pub use report::{Condition, LiveCheck, LiveLabels, Report};
pub use verdict::{State, Verdict};

/// Reads each file once, so it must not outlive the call that it answers.
pub struct Checker<'a> {
    index: &'a LazyIndex,
    sources: RefCell<HashMap<RepoPath, Option<Rc<FileVersion>>>>,
    /// By old path and stamped hash.
    renames: RefCell<HashMap<(RepoPath, String), Option<RepoPath>>>,
    /// The files that were asked about. Without the index, only they can be where code has gone.
    opened: RefCell<Vec<RepoPath>>,
    checkout: OnceCell<Checkout>,
    parse_bytes_left: Cell<usize>,
}

/// Where files are now, by the path that notes have for them.
pub type Renames = HashMap<String, RepoPath>;

impl<'a> Checker<'a> {
    pub fn new(index: &'a LazyIndex) -> Checker<'a> {
        Checker {
            index,
            sources: RefCell::default(),
            renames: RefCell::default(),
            opened: RefCell::default(),
            checkout: OnceCell::new(),
            parse_bytes_left: Cell::new(context::HURRIED_PARSE_BYTES),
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

    fn checkout(&self) -> &Checkout {
        let git_use = if self.is_hurried() {
            GitUse::Never
        } else {
            GitUse::Ask
        };
        self.checkout
            .get_or_init(|| Checkout::of(self.repo(), git_use))
    }

    /// For a file that has no source: why that does not mean that it is gone.
    pub(super) fn why_unread(&self, path: &RepoPath) -> Option<String> {
        let metadata = self.repo().absolute(path).symlink_metadata();
        if metadata.is_ok_and(|it| it.is_file()) {
            return Some("too large or not readable".to_owned());
        }
        Some(self.checkout().why_left_out(path)?.to_string())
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
                Premise::Address => report.live.push(self.check_address(note)),
            }
        }
        let broken = self.broken_invariants(&report.claims);
        report.claims.extend(broken);
        report
    }

    /// An invariant that has no stamps of its own is listed only when a change contradicts it.
    fn broken_invariants<'n>(&self, claims: &[(Claim<'n>, Verdict)]) -> Vec<(Claim<'n>, Verdict)> {
        let mut paths = Vec::new();
        let mut broken = Vec::new();
        for (stale, _) in claims.iter().filter(|(_, it)| it.state.is_stale()) {
            if paths.contains(&stale.path) {
                continue;
            }
            paths.push(stale.path);
            for claim in stale.note.implied_claims(stale.path) {
                let verdict = self.verdict(&claim);
                if !verdict.contradictions.is_empty() {
                    broken.push((claim, verdict));
                }
            }
        }
        broken
    }

    /// Says that code may have moved to this file.
    pub fn open(&self, path: &RepoPath) {
        if self.is_hurried() && !self.opened.borrow().contains(path) {
            self.opened.borrow_mut().push(path.clone());
        }
    }

    /// The claims of a note that are about the file now at `path`, following moves to it and
    /// keeping those that left it.
    pub fn claims_on<'n>(&self, note: &'n Note, path: &RepoPath) -> Vec<(Claim<'n>, Verdict)> {
        self.open(path);
        let mut found = Vec::new();
        for premise in note.premises() {
            match premise {
                Premise::Code(claim) => {
                    if let Some(verdict) = self.verdict_if_on(&claim, path) {
                        found.push((claim, verdict));
                    }
                }
                // Neither says anything of one file's code.
                Premise::Absence(_) | Premise::Address => {}
            }
        }
        let broken = self.broken_invariants(&found);
        found.extend(broken);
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

#[cfg(test)]
mod tests;
