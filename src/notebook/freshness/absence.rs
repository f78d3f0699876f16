//! Runs an absence lesson's search again. It reads the files themselves, because a term counts even
//! inside a longer word, which the index cannot see.

use std::fmt;

use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::report::{LiveCheck, Wording};
use super::{Checker, State};
use crate::index::{FileId, Index};
use crate::notebook::note::Scope;
use crate::repo::{PathFilter, Repo, RepoPath, disk};
use crate::text;

/// A hook says "not re-verified" rather than read more than this.
const HURRIED_SCAN_BYTES: u64 = 48 << 20;
const MAX_SEARCHED_BYTES: u64 = 256 << 20;

const WORDING: Wording = Wording {
    key: "absence",
    lint_name: "absence-stale",
    lint_advice: "retract it, or narrow its scope",
    verify_advice: "correct its scope, or retract it",
    needs_no_stamp: "An absence is searched for on every read, so it needs no stamp.",
};

enum Absence {
    Holds {
        files_searched: usize,
        files_fenced: usize,
    },
    Found(Vec<RepoPath>),
    /// A term that is not ASCII may be in these files, spelt in their own encoding.
    NotDecoded(Vec<RepoPath>),
    NotChecked(&'static str),
}

impl Checker<'_> {
    pub(super) fn check_absence(&self, scope: Option<&Scope>) -> LiveCheck {
        let absence = self
            .search_again(scope.unwrap_or(&Scope::default()))
            .unwrap_or_else(Absence::NotChecked);
        let label = absence.to_string();
        let (state, broken_by) = match absence {
            Absence::Holds { .. } => (State::Fresh, Vec::new()),
            Absence::Found(paths) => (State::Changed, paths),
            Absence::NotDecoded(_) | Absence::NotChecked(_) => (State::Unverified, Vec::new()),
        };
        LiveCheck {
            wording: &WORDING,
            state,
            label,
            broken_by,
        }
    }

    /// An error says why the search could not be run.
    fn search_again(&self, scope: &Scope) -> Result<Absence, &'static str> {
        let any_term = pattern_of(&scope.terms)?;
        let filter = PathFilter::new(&scope.globs).map_err(|_| "one of its globs is not usable")?;
        let index = self.index.get().map_err(|_| "the index is not ready")?;
        let files: Vec<FileId> = index
            .files()
            .filter(|&file| filter.admits(index.path(file)))
            .collect();
        if files.is_empty() {
            return Err("no file matches its globs");
        }
        if self.index.is_hurried() {
            let bytes: u64 = files.iter().map(|&file| bytes_to_read(index, file)).sum();
            if bytes > HURRIED_SCAN_BYTES {
                return Err("`coldstart kb show` runs its search");
            }
        }
        let repo = self.repo();
        let found: Vec<RepoPath> = files
            .par_iter()
            .filter(|&&file| has_term(repo, index, file, &any_term))
            .map(|&file| index.path(file).clone())
            .collect();
        if !found.is_empty() {
            return Ok(Absence::Found(found));
        }
        let undecoded: Vec<RepoPath> = files
            .iter()
            .filter(|&&file| !index.is_utf8(file))
            .map(|&file| index.path(file).clone())
            .collect();
        if !undecoded.is_empty() && !any_term.as_str().is_ascii() {
            return Ok(Absence::NotDecoded(undecoded));
        }
        let files_fenced = files.iter().filter(|&&file| index.is_fenced(file)).count();
        if files_fenced == files.len() {
            return Err("client settings deny all its files");
        }
        Ok(Absence::Holds {
            files_searched: files.len() - files_fenced,
            files_fenced,
        })
    }
}

fn pattern_of(terms: &[String]) -> Result<Regex, &'static str> {
    let escaped: Vec<String> = terms
        .iter()
        .map(|term| regex::escape(term.trim()))
        .filter(|term| !term.is_empty())
        .collect();
    if escaped.is_empty() {
        return Err("it has no search terms");
    }
    RegexBuilder::new(&escaped.join("|"))
        .case_insensitive(true)
        .build()
        .map_err(|_| "it has too many terms")
}

/// Only paths are reported, so secrets and oversized files are searched like any other text.
fn has_term(repo: &Repo, index: &Index, file: FileId, any_term: &Regex) -> bool {
    let path = index.path(file);
    if any_term.is_match(path.as_str()) {
        return true;
    }
    // Even a yes or no would tell what a fenced file holds.
    if index.is_fenced(file) {
        return false;
    }
    disk::read_limited(&repo.absolute(path), MAX_SEARCHED_BYTES)
        .is_ok_and(|bytes| any_term.is_match(&text::decode(&bytes).text))
}

/// The index does not keep the size of a file that is too large for it.
fn bytes_to_read(index: &Index, file: FileId) -> u64 {
    let is_too_large = index.content_hash(file).is_none() && !index.is_fenced(file);
    if is_too_large {
        MAX_SEARCHED_BYTES
    } else {
        index.size(file).into()
    }
}

impl fmt::Display for Absence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Absence::Holds {
                files_searched,
                files_fenced,
            } => {
                write!(
                    f,
                    "[absence holds: {} searched just now",
                    text::count(*files_searched, "file")
                )?;
                if *files_fenced > 0 {
                    write!(f, ", but not {files_fenced} denied by client settings")?;
                }
                write!(f, "]")
            }
            Absence::NotDecoded(paths) => {
                let paths = text::list_some(paths.iter().map(RepoPath::to_string), 3);
                write!(f, "[absence not re-verified: not UTF-8: {paths}]")
            }
            Absence::Found(paths) => {
                write!(
                    f,
                    "[absence STALE: now in {}]",
                    text::list_some(paths.iter().map(RepoPath::to_string), 3)
                )
            }
            Absence::NotChecked(reason) => write!(f, "[absence not re-verified: {reason}]"),
        }
    }
}
