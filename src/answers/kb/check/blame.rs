//! Tells what a change set did to a claim from what was so before it.

use anyhow::Result;
use chrono::{DateTime, Utc};

use crate::notebook::{Checker, Claim, FileVersion, LiveCheck, Note, Verdict};
use crate::repo::{ChangeSet, RepoPath};

pub struct Blame<'a> {
    /// With none, everything counts.
    changes: Option<&'a ChangeSet<'a>>,
    pub checker: &'a Checker<'a>,
}

#[derive(Default)]
pub struct Harm {
    pub made_stale: bool,
    /// It may have been stale already.
    pub broke: bool,
}

impl<'a> Blame<'a> {
    pub fn new(changes: Option<&'a ChangeSet<'a>>, checker: &'a Checker<'a>) -> Blame<'a> {
        Blame { changes, checker }
    }

    /// `check` is stale.
    pub fn has_failed(&self, check: &LiveCheck, note: &Note) -> bool {
        let Some(changes) = self.changes else {
            return true;
        };
        if check.is_address() {
            let address = note.address();
            return changes.paths.iter().any(|path| address.takes_in(path));
        }
        check
            .broken_by
            .iter()
            .all(|path| changes.paths.contains(path))
    }

    /// `verdict` is stale.
    pub fn harm_to(&self, claim: &Claim, verdict: &Verdict) -> Result<Harm> {
        let all = Harm {
            made_stale: true,
            broke: verdict.is_broken,
        };
        let Some(changes) = self.changes else {
            return Ok(all);
        };
        let places = places_of(verdict);
        if !places.iter().any(|place| changes.paths.contains(place)) {
            return Ok(Harm::default());
        }
        let is_unknown = places.iter().any(|place| !changes.knows_base_of(place));
        if is_unknown || was_verified_since(claim, changes) {
            return Ok(all);
        }
        let mut before = Vec::new();
        for place in &places {
            before.extend(
                self.version_before(place)?
                    .map(|it| self.checker.verdict_in(claim, &it)),
            );
        }
        let Some(best) = before.iter().min_by_key(|it| it.weakness()) else {
            return Ok(Harm::default());
        };
        Ok(Harm {
            made_stale: !best.state.is_stale(),
            broke: verdict.is_more_broken_than(best),
        })
    }

    /// `verdict` is trusted, with findings.
    pub fn has_affected(&self, claim: &Claim, verdict: &Verdict) -> Result<bool> {
        let Some(changes) = self.changes else {
            return Ok(true);
        };
        for finding in verdict.findings.iter().filter(|it| it.unchecked.is_none()) {
            let Some(path) = finding.path.clone().or_else(|| verdict.place()) else {
                continue;
            };
            if !changes.paths.contains(&path) {
                continue;
            }
            let before = self.version_before(&path)?;
            let now = self.checker.source(&path);
            let is_same = match (&before, &now) {
                (Some(before), Some(now)) => {
                    before.print_of(&finding.piece()) == now.print_of(&finding.piece())
                }
                _ => false,
            };
            if !is_same || was_verified_since(claim, changes) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The file at the base. `None` if there is no change set, or it had no such file.
    pub fn version_before(&self, path: &RepoPath) -> Result<Option<FileVersion>> {
        let Some(changes) = self.changes else {
            return Ok(None);
        };
        let bytes = changes.file_before(path)?;
        Ok(bytes.map(|bytes| FileVersion::new(changes.repo, path.clone(), bytes)))
    }
}

fn places_of(verdict: &Verdict) -> Vec<RepoPath> {
    let written = RepoPath::new(&verdict.path);
    written
        .into_iter()
        .chain(verdict.moved_to.clone())
        .collect()
}

fn was_verified_since(claim: &Claim, changes: &ChangeSet) -> bool {
    let time = claim
        .stamp()
        .and_then(|stamp| stamp.time.parse::<DateTime<Utc>>().ok());
    time.is_some_and(|time| time.timestamp() > changes.base_seconds)
}
