//! Runs an absence lesson's search again. It reads the files themselves, because a term counts even
//! inside a longer word, which the index cannot see.

use std::fmt;

use rayon::prelude::*;
use regex::RegexBuilder;

use super::{Checker, State};
use crate::index::FileId;
use crate::notebook::{LessonKind, Note};
use crate::repo::{PathFilter, RepoPath, disk};
use crate::text;

/// A hook says "not re-verified" rather than read more than this.
const HURRIED_SCAN_BYTES: u64 = 48 << 20;
const MAX_SEARCHED_BYTES: u64 = 256 << 20;

#[derive(Debug, Clone, PartialEq)]
pub enum Absence {
    Holds { files_searched: usize },
    Found(Vec<RepoPath>),
    NotChecked(&'static str),
}

impl Checker<'_> {
    /// `None` unless the note is an absence lesson.
    pub fn absence(&self, note: &Note) -> Option<Absence> {
        (note.kind == Some(LessonKind::Absence)).then(|| self.search_again(note).unwrap_or_else(Absence::NotChecked))
    }

    fn search_again(&self, note: &Note) -> Result<Absence, &'static str> {
        let scope = note.scope.clone().unwrap_or_default();
        let terms: Vec<String> =
            scope.terms.iter().map(|term| regex::escape(term.trim())).filter(|term| !term.is_empty()).collect();
        if terms.is_empty() {
            return Err("it has no search terms");
        }
        let any_term =
            RegexBuilder::new(&terms.join("|")).case_insensitive(true).build().map_err(|_| "it has too many terms")?;
        let filter = PathFilter::new(&scope.globs).map_err(|_| "one of its globs is not usable")?;
        let index = self.index.get().map_err(|_| "the index is not ready")?;
        let files: Vec<FileId> = index.files().filter(|&file| filter.admits(index.path(file))).collect();
        if files.is_empty() {
            return Err("no file matches its globs");
        }
        if self.index.is_hurried()
            && files
                .iter()
                .map(|&file| index.content_hash(file).map_or(MAX_SEARCHED_BYTES, |_| index.size(file).into()))
                .sum::<u64>()
                > HURRIED_SCAN_BYTES
        {
            return Err("`coldstart kb show` runs its search");
        }
        let repo = self.repo();
        let paths: Vec<&RepoPath> = files.iter().map(|&file| index.path(file)).collect();
        // Only paths are reported, so secrets and oversized files are searched like any other text.
        let holds_a_term = |path: &RepoPath| {
            disk::read_limited(&repo.absolute(path), MAX_SEARCHED_BYTES)
                .is_ok_and(|bytes| text::decode(&bytes).is_some_and(|text| any_term.is_match(&text)))
        };
        let has_a_term = |path: &&RepoPath| any_term.is_match(path.as_str()) || holds_a_term(path);
        let found: Vec<RepoPath> = paths.into_par_iter().filter(has_a_term).cloned().collect();
        Ok(if found.is_empty() { Absence::Holds { files_searched: files.len() } } else { Absence::Found(found) })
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
            Absence::NotChecked(_) => State::Unverified,
        }
    }
}

impl fmt::Display for Absence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Absence::Holds { files_searched } => {
                write!(f, "[absence holds: {} searched just now]", text::count(*files_searched, "file"))
            }
            Absence::Found(paths) => {
                write!(f, "[absence STALE: now in {}]", text::list_some(paths.iter().map(RepoPath::to_string), 3))
            }
            Absence::NotChecked(reason) => write!(f, "[absence not re-verified: {reason}]"),
        }
    }
}
