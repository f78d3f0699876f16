//! Where a lesson applies: files, folders, globs, or the whole repository. An address says where to
//! deliver the note. It is no evidence for it, so edits there change nothing.

use std::cmp::Ordering;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::note::{LessonKind, Note, display_as_stored};
use crate::repo::{PathFilter, RepoPath};

pub const WHOLE_REPOSITORY: &str = ".";
const GLOB_MARKS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StatedBy {
    User,
    Agent,
}

impl StatedBy {
    pub const ALL: [StatedBy; 2] = [StatedBy::User, StatedBy::Agent];

    pub fn in_words(self) -> &'static str {
        match self {
            StatedBy::User => "stated by the user",
            StatedBy::Agent => "inferred by an agent",
        }
    }
}

display_as_stored!(StatedBy);

pub struct Address<'a> {
    wanted: Vec<Pattern<'a>>,
    /// Those that start with `!`.
    excepted: Vec<Pattern<'a>>,
}

/// A path may have brackets in it, so a pattern is tried as a path too.
struct Pattern<'a> {
    text: &'a str,
    glob: Option<PathFilter>,
}

impl<'a> Address<'a> {
    pub fn new(patterns: &'a [String]) -> Address<'a> {
        let mut address = Address {
            wanted: Vec::new(),
            excepted: Vec::new(),
        };
        for pattern in patterns {
            match pattern.strip_prefix('!') {
                Some(excepted) => address.excepted.push(Pattern::new(excepted)),
                None => address.wanted.push(Pattern::new(pattern)),
            }
        }
        address
    }

    /// The whole repository is no place: its notes come at the start instead.
    pub fn takes_in(&self, path: &RepoPath) -> bool {
        self.wanted.iter().any(|it| it.matches(path)) && !self.excepts(path)
    }

    /// Whether it names the folder, or a place in or around it.
    pub fn reaches_into(&self, folder: &RepoPath) -> bool {
        let below = format!("{}/", folder.as_str());
        let reaches = |pattern: &Pattern| {
            let is_below = pattern
                .glob
                .as_ref()
                .is_some_and(|it| it.may_admit_below(&below));
            let is_below = is_below && !fixed_part(pattern.text).is_empty();
            is_below || pattern.matches(folder) || pattern.text.starts_with(&below)
        };
        self.wanted.iter().any(reaches) && !self.excepts(folder)
    }

    /// Whether the two may have a file in common.
    pub fn meets(&self, other: &Address) -> bool {
        let mut pairs = self
            .wanted
            .iter()
            .flat_map(|own| other.wanted.iter().map(move |it| (own, it)));
        pairs.any(|(own, other)| own.surrounds(other) || other.surrounds(own))
    }

    fn excepts(&self, path: &RepoPath) -> bool {
        self.excepted.iter().any(|it| it.matches(path))
    }
}

impl<'a> Pattern<'a> {
    fn new(text: &'a str) -> Pattern<'a> {
        let glob = is_glob(text).then(|| PathFilter::new(&[text]).ok());
        Pattern {
            text,
            glob: glob.flatten(),
        }
    }

    fn surrounds(&self, other: &Pattern) -> bool {
        let folder = fixed_part(self.text);
        folder == WHOLE_REPOSITORY || Path::new(fixed_part(other.text)).starts_with(folder)
    }

    fn matches(&self, path: &RepoPath) -> bool {
        let rest = path.as_str().strip_prefix(self.text.trim_end_matches('/'));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            || self.glob.as_ref().is_some_and(|it| it.admits(path))
    }
}

pub fn is_glob(pattern: &str) -> bool {
    pattern.contains(GLOB_MARKS)
}

/// The file or folder that holds all that a pattern matches. It is empty if that may be anywhere.
pub fn fixed_part(pattern: &str) -> &str {
    match pattern.split_once(GLOB_MARKS) {
        Some((start, _)) => start.rsplit_once('/').map_or("", |(folder, _)| folder),
        None => pattern.trim_end_matches('/'),
    }
}

impl Note {
    pub fn address(&self) -> Address<'_> {
        Address::new(&self.applies_to)
    }

    pub fn applies_at(&self, path: &RepoPath) -> bool {
        self.is_active() && !self.applies_to.is_empty() && self.address().takes_in(path)
    }

    pub fn applies_everywhere(&self) -> bool {
        self.is_active() && self.applies_to.iter().any(|it| it == WHOLE_REPOSITORY)
    }

    pub fn is_rule(&self) -> bool {
        self.kind == Some(LessonKind::Rule)
    }

    /// What the user stated comes first, then other rules, and among equals the latest.
    pub fn by_authority(&self, other: &Note) -> Ordering {
        let rank = |note: &Note| (note.stated_by == Some(StatedBy::User), note.is_rule());
        (rank(other), &other.updated).cmp(&(rank(self), &self.updated))
    }

    /// A rule always says whose it is.
    pub fn author(&self) -> Option<StatedBy> {
        self.stated_by.or(self.is_rule().then_some(StatedBy::Agent))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::path;

    #[test]
    fn a_path_is_from_the_root_and_a_glob_reads_as_in_gitignore() {
        let files = [
            "a.sql",
            "db/a.sql",
            "db/en/b.txt",
            "dbx/a.txt",
            "x/db/c.txt",
            "[id]/p.ts",
        ];
        for (patterns, expected) in [
            ("db/", "db/a.sql db/en/b.txt"),
            ("db !db/en/", "db/a.sql"),
            ("*.sql", "a.sql db/a.sql"),
            ("db/*.sql a.sql", "a.sql db/a.sql"),
            ("[id]/", "[id]/p.ts"),
            (".", ""),
        ] {
            let patterns: Vec<String> = patterns.split(' ').map(str::to_owned).collect();
            let address = Address::new(&patterns);
            let taken = files.into_iter().filter(|it| address.takes_in(&path(it)));
            assert_eq!(Vec::from_iter(taken).join(" "), expected);
        }
    }
}
