//! The verdict on one claim: finds its code, and compares that with each stamp that vouches for it.

use std::collections::HashSet;
use std::rc::Rc;

use super::compare::{Comparison, compare, keys_of, stamped_names};
use super::contradiction::has_lost_all_symbols;
use super::merged::is_merge_of_verified;
use super::{Checker, FileVersion, Finding, State, Verdict};
use crate::notebook::stamp::MISSING_HASH;
use crate::notebook::{Claim, Stamp};
use crate::repo::RepoPath;

const NOT_FOLLOWED: &str = "`coldstart kb show` looks for it";

impl Checker<'_> {
    pub fn verdict(&self, claim: &Claim) -> Verdict {
        let Some(path) = RepoPath::new(claim.path) else {
            return gone(claim);
        };
        let verdict = match self.source(&path) {
            Some(source) => self.verdict_in(claim, &source),
            None => self.verdict_without_file(claim, &path),
        };
        if verdict.state != State::Missing {
            return verdict;
        }
        if let Some(followed) = self.follow_symbols(claim, &path, &verdict) {
            return followed;
        }
        self.unless_not_followed(claim, verdict)
    }

    /// The verdict that a claim would have if this were its file.
    pub fn verdict_in(&self, claim: &Claim, source: &FileVersion) -> Verdict {
        let mut best = self.best_comparison(claim, source);
        if best.state == State::Changed && is_merge_of_verified(claim, source) {
            best.state = State::Unverified;
            best.is_merged = true;
        }
        self.located(best, claim, source)
    }

    fn verdict_without_file(&self, claim: &Claim, path: &RepoPath) -> Verdict {
        if let Some(reason) = self.why_unread(path) {
            return Verdict::not_checked(claim.path, format!("is {reason}"));
        }
        let renamed = claim.stamp().and_then(|stamp| self.renamed_to(path, stamp));
        match renamed.and_then(|renamed| self.source(&renamed)) {
            Some(source) => self.verdict_in(claim, &source),
            None => gone(claim),
        }
    }

    /// Without the index, code that has left its place may be anywhere.
    fn unless_not_followed(&self, claim: &Claim, missing: Verdict) -> Verdict {
        let Some(stamp) = claim.stamp().filter(|stamp| stamp.hash != MISSING_HASH) else {
            return missing;
        };
        let is_file_gone = missing.findings.is_empty();
        let evidence = stamp.evidence.as_ref();
        let had_symbols = evidence.is_some_and(|it| stamped_names(&claim.symbols, it).is_some());
        if !(is_file_gone || had_symbols) || self.has_index() {
            return missing;
        }
        let gone = missing.findings.iter().filter(|it| it.is_gone());
        let names = crate::text::list_some(gone.map(|it| &it.symbol), 2);
        let reason = if is_file_gone {
            format!("has moved or gone; {NOT_FOLLOWED}")
        } else {
            format!("no longer has {names}, which may have moved; {NOT_FOLLOWED}")
        };
        Verdict {
            is_unfollowed: true,
            ..Verdict::not_checked(claim.path, reason)
        }
    }

    /// By the best of the claim's stamps. What changed is always told from the latest.
    fn best_comparison(&self, claim: &Claim, source: &FileVersion) -> Comparison {
        let mut stamps = claim.trail.vouching();
        let latest = stamps.next();
        let mut best = self.compare_all(claim, latest, source);
        for stamp in stamps {
            if best.state == State::Fresh {
                break;
            }
            // A stamp that recorded less finds less, which clears nothing.
            if best.state.is_trusted() && latest.is_some_and(has_context) && !has_context(stamp) {
                continue;
            }
            let other = self.compare_all(claim, Some(stamp), source);
            let is_better = (other.state, other.findings.len()) < (best.state, best.findings.len());
            if other.state.is_trusted() && is_better {
                best = other;
            }
        }
        best
    }

    /// The claim's own code, and if that is the same, what it uses in other files.
    fn compare_all(
        &self,
        claim: &Claim,
        stamp: Option<&Stamp>,
        source: &FileVersion,
    ) -> Comparison {
        let mut found = compare(&claim.symbols, stamp, source);
        if found.state.is_trusted()
            && let Some(evidence) = stamp.and_then(|stamp| stamp.evidence.as_ref())
        {
            found
                .findings
                .extend(self.changes_elsewhere(&keys_of(claim, evidence), evidence));
            found.findings = distinct(found.findings);
            if !found.findings.is_empty() {
                found.state = State::Intact;
            }
        }
        found
    }

    /// The verdict on a claim whose missing symbols have all been found in other files.
    fn follow_symbols(&self, claim: &Claim, path: &RepoPath, missing: &Verdict) -> Option<Verdict> {
        let evidence = claim.stamp()?.evidence.as_ref()?;
        let remaining = self.source(&missing.place()?);
        let mut parts = Vec::new();
        for name in stamped_names(&claim.symbols, evidence)? {
            let source = match &remaining {
                Some(source) if defines(source, name) => Rc::clone(source),
                _ => self.source(&self.symbol_moved_to(name, path, evidence)?)?,
            };
            let mut found = compare(&[name], claim.stamp(), &source);
            if found.state.is_trusted() {
                // It has new surroundings, and helpers that stayed behind are not gone.
                found
                    .findings
                    .retain(|it| it.is_definition() && !it.is_gone());
            }
            let part = Claim {
                symbols: vec![name],
                ..claim.clone()
            };
            parts.push(self.located(found, &part, &source));
        }
        parts.into_iter().max_by_key(Verdict::weakness)
    }

    /// The verdict on a claim that was compared with `source`.
    fn located(&self, found: Comparison, claim: &Claim, source: &FileVersion) -> Verdict {
        let mut verdict = Verdict::new(found.state, claim.path);
        verdict.findings = found.findings;
        verdict.is_merged = found.is_merged;
        if RepoPath::new(claim.path).as_ref() != Some(&source.path) {
            verdict.state = found.state.max(State::Moved);
            verdict.moved_to = Some(source.path.clone());
        }
        if !verdict.state.is_stale() {
            return verdict;
        }
        if source.is_undecodable() {
            verdict.state = State::Changed;
            verdict.findings.clear();
            verdict.unchecked =
                Some("is not valid UTF-8, so only its bytes were compared".to_owned());
            return verdict;
        }
        verdict.contradictions = self.contradictions(claim, source);
        verdict.is_gone = verdict.state == State::Missing && has_lost_all_symbols(claim, source);
        verdict.is_broken = verdict.is_gone || !verdict.contradictions.is_empty();
        verdict
    }
}

fn gone(claim: &Claim) -> Verdict {
    Verdict {
        is_gone: true,
        is_broken: true,
        ..Verdict::new(State::Missing, claim.path)
    }
}

fn has_context(stamp: &Stamp) -> bool {
    stamp.evidence.iter().any(|it| !it.context.is_empty())
}

fn defines(source: &FileVersion, name: &str) -> bool {
    source
        .fingerprints()
        .is_some_and(|it| it.get(name).is_some())
}

/// Each once, those of the claim's own file first.
fn distinct(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(|a, b| (&a.path, a.kind, &a.symbol).cmp(&(&b.path, b.kind, &b.symbol)));
    let mut shown = HashSet::new();
    findings.retain(|finding| shown.insert(finding.to_string()));
    findings
}
