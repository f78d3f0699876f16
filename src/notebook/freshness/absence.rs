//! Runs an absence lesson's search again. It reads the files themselves, because a term counts even
//! inside a longer word, which the index cannot see.

use std::fmt;

use rayon::prelude::*;
use regex::RegexBuilder;

use super::{Checker, State};
use crate::index::{FileId, Index};
use crate::notebook::{LessonKind, Note};
use crate::repo::{PathFilter, RepoPath, disk};
use crate::text;

/// A hook says "not re-verified" rather than read more than this.
const HURRIED_SCAN_BYTES: u64 = 48 << 20;
const MAX_SEARCHED_BYTES: u64 = 256 << 20;

#[derive(Debug, Clone, PartialEq)]
pub enum Absence {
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
    /// `None` unless the note is an absence lesson.
    pub fn absence(&self, note: &Note) -> Option<Absence> {
        (note.kind == Some(LessonKind::Absence))
            .then(|| self.search_again(note).unwrap_or_else(Absence::NotChecked))
    }

    fn search_again(&self, note: &Note) -> Result<Absence, &'static str> {
        let scope = note.scope.clone().unwrap_or_default();
        let terms: Vec<String> = scope
            .terms
            .iter()
            .map(|term| regex::escape(term.trim()))
            .filter(|term| !term.is_empty())
            .collect();
        if terms.is_empty() {
            return Err("it has no search terms");
        }
        let any_term = RegexBuilder::new(&terms.join("|"))
            .case_insensitive(true)
            .build()
            .map_err(|_| "it has too many terms")?;
        let filter = PathFilter::new(&scope.globs).map_err(|_| "one of its globs is not usable")?;
        let index = self.index.get().map_err(|_| "the index is not ready")?;
        let files: Vec<FileId> = index
            .files()
            .filter(|&file| filter.admits(index.path(file)))
            .collect();
        if files.is_empty() {
            return Err("no file matches its globs");
        }
        if self.index.is_hurried()
            && files
                .iter()
                .map(|&file| bytes_to_read(index, file))
                .sum::<u64>()
                > HURRIED_SCAN_BYTES
        {
            return Err("`coldstart kb show` runs its search");
        }
        let repo = self.repo();
        // Only paths are reported, so secrets and oversized files are searched like any other text.
        let holds_a_term = |path: &RepoPath| {
            disk::read_limited(&repo.absolute(path), MAX_SEARCHED_BYTES)
                .is_ok_and(|bytes| any_term.is_match(&text::decode(&bytes).text))
        };
        // Even a yes or no would tell what a fenced file holds.
        let has_a_term = |&&file: &&FileId| {
            any_term.is_match(index.path(file).as_str())
                || (!index.is_fenced(file) && holds_a_term(index.path(file)))
        };
        let found: Vec<RepoPath> = files
            .par_iter()
            .filter(has_a_term)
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
        if !undecoded.is_empty() && terms.iter().any(|term| !term.is_ascii()) {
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

/// The index does not keep the size of a file that is too large for it.
fn bytes_to_read(index: &Index, file: FileId) -> u64 {
    let is_too_large = index.content_hash(file).is_none() && !index.is_fenced(file);
    if is_too_large {
        MAX_SEARCHED_BYTES
    } else {
        index.size(file).into()
    }
}

impl Absence {
    pub fn holds(&self) -> bool {
        self.state() == State::Fresh
    }

    pub fn state(&self) -> State {
        match self {
            Absence::Holds { .. } => State::Fresh,
            Absence::Found(_) => State::Changed,
            Absence::NotDecoded(_) | Absence::NotChecked(_) => State::Unverified,
        }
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
