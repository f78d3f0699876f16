//! One thing to look into, and whether a note has already done so.

use std::fmt;

use crate::history::{Commit, Revert};
use crate::notebook::{Checker, Note, NoteType};
use crate::repo::RepoPath;
use crate::text::{self, is_listed, list_some};

/// As many digits as git shows at least.
const ID_DIGITS: usize = 7;
const TEST_WORDS: &str = "test tests testing pytest unittest vitest jest rspec phpunit ctest";

pub enum Item {
    /// With the files that may tell how.
    Building(Vec<RepoPath>),
    Fixed {
        path: RepoPath,
        fixes: usize,
        latest: Vec<Commit>,
    },
    Reverted(Revert),
    Pair {
        path: RepoPath,
        other: RepoPath,
        shared: usize,
        /// Of `path`.
        commits: usize,
    },
}

impl Item {
    pub fn is_covered_by(&self, note: &Note, checker: &Checker) -> bool {
        match self {
            Item::Building(_) => {
                let title = note.title.to_lowercase();
                let says_how = title.contains("run") || !note.applies_to.is_empty();
                let is_about_tests = names_tests(&title)
                    || (note.applies_everywhere() && note.texts().any(names_tests));
                note.note_type == NoteType::Lesson && says_how && is_about_tests
            }
            Item::Fixed { path, .. } => is_on(note, path, checker),
            Item::Reverted(revert) => {
                let is_lesson = note.note_type == NoteType::Lesson;
                says(note, &revert.commit.id[..ID_DIGITS])
                    || (is_lesson && revert.paths.iter().any(|path| is_on(note, path, checker)))
            }
            Item::Pair { path, other, .. } => [path, other].into_iter().all(|path| {
                let applies = note.applies_at(path) && !note.applies_everywhere();
                applies || says(note, path.name()) || is_on(note, path, checker)
            }),
        }
    }
}

fn names_tests(text: &str) -> bool {
    text::words(&text.to_lowercase()).any(|word| is_listed(word, TEST_WORDS))
}

fn is_on(note: &Note, path: &RepoPath, checker: &Checker) -> bool {
    note.applies_to.iter().any(|it| it == path.as_str())
        || !checker.claims_on(note, path).is_empty()
}

fn says(note: &Note, words: &str) -> bool {
    note.title.contains(words) || note.texts().any(|text| text.contains(words))
}

fn listed(paths: &[RepoPath], most: usize) -> String {
    list_some(paths.iter().map(RepoPath::to_string), most)
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Item::Building(sources) => {
                write!(
                    f,
                    "- How to build and test here: run it, and save the commands that work, for all tests and for one, with any set-up that they need."
                )?;
                if !sources.is_empty() {
                    write!(f, " See {}.", listed(sources, 8))?;
                }
                writeln!(f)
            }
            Item::Fixed {
                path,
                fixes,
                latest,
            } => {
                writeln!(
                    f,
                    "- {path} was fixed {fixes} times. What keeps going wrong?"
                )?;
                for commit in latest {
                    writeln!(f, "  | {commit}")?;
                }
                Ok(())
            }
            Item::Reverted(revert) => {
                let paths = listed(&revert.paths, 2);
                writeln!(
                    f,
                    "- A change to {paths} was undone. Might someone try it again?"
                )?;
                writeln!(f, "  | {}", revert.commit)?;
                if !revert.reason.is_empty() {
                    writeln!(f, "  | {}", revert.reason)?;
                }
                Ok(())
            }
            Item::Pair {
                path,
                other,
                shared,
                commits,
            } => writeln!(
                f,
                "- {path} changed with {other} in {shared} of its {commits} commits, and neither imports the other. What ties them?"
            ),
        }
    }
}
