//! A finding as a workflow command, which GitHub Actions shows on the lines of a file.

use std::fmt;

use super::differ::LineRange;
use crate::repo::{Repo, RepoPath};
use crate::text;

pub struct Annotation {
    pub level: Level,
    /// As [`from_the_top`] gives it.
    pub file: Option<String>,
    pub lines: Option<LineRange>,
    pub title: String,
    pub message: String,
}

/// GitHub shows only the first few of each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Error,
    Warning,
    Notice,
}

/// Our root may be a folder within git's repository.
pub fn from_the_top(repo: &Repo, path: &RepoPath) -> String {
    let prefix = repo.git().map(|git| git.prefix_of(repo.root()));
    prefix.unwrap_or_default() + path.as_str()
}

impl fmt::Display for Annotation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Notice => "notice",
        };
        write!(f, "::{level} ")?;
        if let Some(file) = &self.file {
            write!(f, "file={},", as_property(file))?;
        }
        if let Some(lines) = &self.lines {
            write!(f, "line={},endLine={},", lines.start(), lines.end())?;
        }
        write!(
            f,
            "title={}::{}",
            as_property(&self.title),
            as_data(&text::redact(&self.message))
        )
    }
}

/// A line break would end the command, and let a note's text start another.
fn as_data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn as_property(text: &str) -> String {
    as_data(text).replace(':', "%3A").replace(',', "%2C")
}
