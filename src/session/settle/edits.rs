//! Tells what an agent's edits did to a claim from what was so before them.

use std::collections::BTreeSet;
use std::rc::Rc;

use chrono::{DateTime, Utc};

use super::kept::{self, Baseline};
use crate::answers::kb::differ::{changed_files, has_changed_between};
use crate::answers::kb::unsettled::Unsettled;
use crate::notebook::{Checker, Claim, FileVersion, LiveCheck, Note, Report, Verdict};
use crate::repo::RepoPath;

/// All that has been done to one file.
pub struct Edit {
    pub path: RepoPath,
    /// With none, every doubt about the file is put down to the edit.
    pub before: Option<Rc<FileVersion>>,
    read_at: i64,
    now: Option<Rc<FileVersion>>,
}

impl Edit {
    pub fn since(path: &RepoPath, baseline: Option<&Baseline>, checker: &Checker) -> Edit {
        checker.open(path);
        let before = baseline.and_then(|&it| kept::read_copy(checker.repo(), path, it));
        Edit {
            path: path.clone(),
            before: before.map(Rc::new),
            read_at: baseline.map_or(0, |it| it.read_at),
            now: checker.source(path),
        }
    }

    pub fn may_break(&self, note: &Note, checker: &Checker) -> bool {
        let claims = checker.claims_on(note, &self.path);
        self.adds_a_term_of(note)
            || claims
                .iter()
                .any(|(_, it)| it.is_broken || it.is_unfollowed)
    }

    pub fn broke(&self, claim: &Claim, verdict: &Verdict, checker: &Checker) -> bool {
        if verdict.is_unfollowed {
            return self.changed(claim, verdict);
        }
        if !verdict.is_broken || !self.changed(claim, verdict) {
            return false;
        }
        let before = self.before_for(claim);
        before.is_none_or(|it| verdict.is_more_broken_than(&checker.verdict_in(claim, it)))
    }

    /// A claim that was stamped after the file was read owes nothing to that text.
    fn before_for(&self, claim: &Claim) -> Option<&FileVersion> {
        let stamped = claim
            .stamp()
            .and_then(|it| it.time.parse::<DateTime<Utc>>().ok());
        let is_older = stamped.is_none_or(|time| time.timestamp_millis() <= self.read_at);
        self.before.as_deref().filter(|_| is_older)
    }

    fn changed(&self, claim: &Claim, verdict: &Verdict) -> bool {
        if !verdict.is_unsettled() || !changed_files(verdict).contains(&self.path) {
            return false;
        }
        if verdict.is_affected() && !self.bears_on(claim, verdict) {
            return false;
        }
        match (self.before_for(claim), &self.now) {
            (Some(before), Some(now)) => has_changed_between(claim, verdict, before, now),
            _ => true,
        }
    }

    /// Most edits of a helper are nothing to the notes on its callers, whose labels name them anyway.
    fn bears_on(&self, claim: &Claim, verdict: &Verdict) -> bool {
        let Some(now) = self.now.as_ref().filter(|_| !claim.symbols.is_empty()) else {
            return false;
        };
        let place = verdict.place();
        let findings = verdict.findings.iter();
        let mut here =
            findings.filter(|it| it.path.as_ref().or(place.as_ref()) == Some(&self.path));
        here.any(|finding| finding.bears_on(claim, self.before.as_deref(), now))
    }

    fn refuted(&self, note: &Note, check: &LiveCheck) -> bool {
        check.broken_by.contains(&self.path) && self.adds_a_term_of(note)
    }

    fn adds_a_term_of(&self, note: &Note) -> bool {
        let Some((scope, now)) = note.scope.as_ref().zip(self.now.as_ref()) else {
            return false;
        };
        let before = self.before.as_ref().map_or(0, |it| scope.matches_in(it));
        scope.matches_in(now) > before
    }

    fn concerns(&self, unsettled: &Unsettled) -> bool {
        let mut claims = unsettled.claims.iter();
        let mut checks = unsettled.live.iter();
        claims.any(|(claim, verdict)| self.changed(claim, verdict))
            || checks.any(|check| self.refuted(unsettled.note(), check))
    }
}

pub fn unsettled_by<'r, 'n>(edits: &[Edit], reports: &'r [Report<'n>]) -> Vec<Unsettled<'r, 'n>> {
    let mut all = Vec::new();
    for report in reports {
        let mut unsettled = Unsettled::of(report);
        unsettled
            .claims
            .retain(|(claim, verdict)| edits.iter().any(|edit| edit.changed(claim, verdict)));
        unsettled
            .live
            .retain(|check| edits.iter().any(|edit| edit.refuted(report.note, check)));
        if !unsettled.is_empty() {
            all.push(unsettled);
        }
    }
    all
}

/// The files whose edits have unsettled any of these.
pub fn files_of(edits: &[Edit], all: &[Unsettled]) -> BTreeSet<RepoPath> {
    let at_fault = edits
        .iter()
        .filter(|edit| all.iter().any(|it| edit.concerns(it)));
    at_fault.map(|edit| edit.path.clone()).collect()
}
