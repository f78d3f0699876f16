//! Runs an absence lesson's search again. It reads the files themselves, because a term counts even
//! inside a longer word, which the index cannot see.

use std::fmt;

use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::report::{LiveCheck, Wording};
use super::{Checker, FileVersion, State};
use crate::index::{FileId, Index};
use crate::notebook::note::Scope;
use crate::repo::{PathFilter, Repo, RepoPath, disk};
use crate::text;

/// A hook says "not re-verified" rather than read more than this.
const HURRIED_SCAN_BYTES: u64 = 48 << 20;
const MAX_SEARCHED_BYTES: u64 = 256 << 20;
const MAX_FILES_PARSED: usize = 8;
const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

const WORDING: Wording = Wording {
    key: "absence",
    lint_name: "absence-stale",
    lint_advice: "retract it, or narrow its scope",
    verify_advice: "correct its scope, or retract it",
    needs_no_stamp: "An absence is searched for on every read, so it needs no stamp.",
};

#[derive(Clone, Copy, PartialEq)]
enum Searched {
    HasTerm,
    LacksTerm,
    OnlyPointer,
    Unreadable,
}

enum Absence {
    Holds {
        files_searched: usize,
        files_fenced: usize,
    },
    Found {
        /// Source files first.
        paths: Vec<RepoPath>,
        /// A document, a test or a comment can name a thing that the program still lacks.
        is_refuted: bool,
    },
    /// It was not found, but may be in these files or folders, for this reason.
    NotAllSearched(String, Vec<String>),
    NotChecked(&'static str),
}

impl Checker<'_> {
    pub(super) fn check_absence(&self, scope: Option<&Scope>) -> LiveCheck {
        let absence = self
            .search_again(scope.unwrap_or(&Scope::default()))
            .unwrap_or_else(Absence::NotChecked);
        let label = absence.to_string();
        let is_broken = matches!(
            absence,
            Absence::Found {
                is_refuted: true,
                ..
            }
        );
        let (state, broken_by) = match absence {
            Absence::Holds { .. } => (State::Fresh, Vec::new()),
            Absence::Found { paths, .. } => (State::Changed, paths),
            Absence::NotAllSearched(..) | Absence::NotChecked(_) => (State::Unverified, Vec::new()),
        };
        LiveCheck {
            wording: &WORDING,
            state,
            label,
            broken_by,
            is_broken,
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
        let unseen = self.unseen(index, &filter);
        if files.is_empty() && unseen.is_none() {
            return Err("no file matches its globs");
        }
        if self.index.is_hurried() {
            let bytes: u64 = files.iter().map(|&file| bytes_to_read(index, file)).sum();
            if bytes > HURRIED_SCAN_BYTES {
                return Err("`coldstart kb show` runs its search");
            }
        }
        let repo = self.repo();
        let outcomes: Vec<Searched> = files
            .par_iter()
            .map(|&file| search(repo, index, file, &any_term))
            .collect();
        let files_that = |wanted: Searched| -> Vec<RepoPath> {
            let matching = files.iter().zip(&outcomes).filter(|(_, it)| **it == wanted);
            matching
                .map(|(&file, _)| index.path(file).clone())
                .collect()
        };
        let mut found = files_that(Searched::HasTerm);
        if !found.is_empty() {
            let is_source =
                |file: FileId| index.role(file).is_code && !index.role(file).is_secondary();
            let is_in_source = |path: &RepoPath| index.find(path).is_some_and(is_source);
            found.sort_by_key(|path| !is_in_source(path));
            let in_source = found.iter().take_while(|path| is_in_source(path));
            let is_in_code = in_source
                .take(MAX_FILES_PARSED)
                .any(|path| self.has_outside_comments(path, &any_term));
            return Ok(Absence::Found {
                is_refuted: is_in_code || !files.iter().copied().any(is_source),
                paths: found,
            });
        }
        // A term that is not ASCII is spelt otherwise in another encoding.
        let undecoded = files.iter().filter(|&&file| !index.is_utf8(file));
        let mut undecoded: Vec<RepoPath> = undecoded.map(|&it| index.path(it).clone()).collect();
        if any_term.as_str().is_ascii() {
            undecoded.clear();
        }
        for (reason, paths) in [
            ("not UTF-8", undecoded),
            (
                "not fetched from Git LFS",
                files_that(Searched::OnlyPointer),
            ),
            (
                "too large or not readable",
                files_that(Searched::Unreadable),
            ),
        ] {
            if !paths.is_empty() {
                let paths = paths.iter().map(RepoPath::to_string).collect();
                return Ok(Absence::NotAllSearched(reason.to_owned(), paths));
            }
        }
        if let Some(unseen) = unseen {
            return Ok(unseen);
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

    fn has_outside_comments(&self, path: &RepoPath, any_term: &Regex) -> bool {
        let source = self.source(path);
        let prints = source.as_ref().and_then(|it| it.fingerprints());
        any_term.is_match(path.as_str()) || prints.is_none_or(|it| any_term.is_match(it.code()))
    }

    /// What the globs take in that is not among the files to search.
    fn unseen(&self, index: &Index, filter: &PathFilter) -> Option<Absence> {
        let mut left_out = self.checkout().left_out.iter().filter(|(path, _)| {
            if path.ends_with('/') {
                return filter.may_admit_below(path);
            }
            RepoPath::new(path).is_some_and(|path| filter.admits(&path) && !path.is_internal())
        });
        if let Some((first, reason)) = left_out.next() {
            let alike = left_out
                .filter(|(_, other)| *other == reason)
                .map(|(path, _)| path);
            let paths = [first].into_iter().chain(alike);
            let paths = paths.map(|path| text::escaped(path).into_owned());
            return Some(Absence::NotAllSearched(reason.to_string(), paths.collect()));
        }
        let unread = index.unread_files().map(|file| index.path(file));
        let unread: Vec<String> = unread
            .filter(|it| filter.admits(it))
            .map(RepoPath::to_string)
            .collect();
        let reason = "not readable as text".to_owned();
        (!unread.is_empty()).then_some(Absence::NotAllSearched(reason, unread))
    }
}

impl Scope {
    /// How often the search finds a term in one file.
    pub fn matches_in(&self, source: &FileVersion) -> usize {
        let is_admitted = PathFilter::new(&self.globs).is_ok_and(|it| it.admits(&source.path));
        let Some(any_term) = pattern_of(&self.terms).ok().filter(|_| is_admitted) else {
            return 0;
        };
        let texts = [source.path.as_str(), source.text().map_or("", |text| text)];
        texts
            .iter()
            .map(|text| any_term.find_iter(text).count())
            .sum()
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
fn search(repo: &Repo, index: &Index, file: FileId, any_term: &Regex) -> Searched {
    let path = index.path(file);
    if any_term.is_match(path.as_str()) {
        return Searched::HasTerm;
    }
    // Even a yes or no would tell what a fenced file holds.
    if index.is_fenced(file) {
        return Searched::LacksTerm;
    }
    match disk::read_limited(&repo.absolute(path), MAX_SEARCHED_BYTES) {
        Err(_) => Searched::Unreadable,
        Ok(bytes) if bytes.starts_with(LFS_POINTER) => Searched::OnlyPointer,
        Ok(bytes) if any_term.is_match(&text::decode(&bytes).text) => Searched::HasTerm,
        Ok(_) => Searched::LacksTerm,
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
            Absence::NotAllSearched(reason, paths) => {
                let paths = text::list_some(paths, 3);
                write!(f, "[absence not re-verified: {reason}: {paths}]")
            }
            Absence::Found { paths, .. } => {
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
