//! What a client tells us and what we tell it, reduced to what all clients have in common.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::shell;
use crate::text;

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub session: String,
    /// Set inside a subagent, which has a context of its own.
    pub agent: Option<String>,
    pub cwd: PathBuf,
    /// That agent's own.
    pub transcript: Option<PathBuf>,
    pub moment: Moment,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Moment {
    SessionStart(Start),
    Prompt(String),
    ToolUsed(Call),
    /// The context is about to be summarised, and what we put there lost.
    Compaction,
    SubagentStart,
    SubagentEnd,
    TurnEnd {
        was_prolonged: bool,
    },
    SessionEnd,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Start {
    /// A first start, or the context was cleared or compacted.
    Empty,
    Resumed,
    /// The transcript may begin with a copy of another session's.
    Forked,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    /// Text for the model, which does not change what it was about to do.
    Context(String),
    /// Text that makes the agent take one more turn.
    KeepGoing(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    /// The same in the hook's payload and in the transcript, where the client has such ids.
    pub id: Option<String>,
    pub action: Action,
    pub outcome: Outcome,
    pub output: Output,
}

/// What little we need of a call's output. The text itself is never kept.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Output {
    Empty,
    /// A pipe hides a test runner's exit code, but not its closing lines.
    ReportsFailure,
    Other,
}

/// What a line of a transcript says about a call.
#[derive(Debug, Clone, PartialEq)]
pub enum Logged {
    Whole(Call),
    Begun { id: String, action: Action },
    Ended { id: String, outcome: Outcome },
}

/// Relative paths are read from the event's directory.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Files(Vec<Touch>),
    Shell {
        command: String,
        dir: ShellDir,
    },
    /// Our own `find`, with its query.
    Find(String),
    Search,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ShellDir {
    StartedIn(PathBuf),
    EndedIn(PathBuf),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    Succeeded,
    Failed,
    /// It was refused, or its arguments were.
    NeverRan,
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    pub path: PathBuf,
    pub access: Access,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Access {
    /// With the lines that were read, if not all were.
    Read(Option<Lines>),
    Edit,
}

/// The first and the last, from 1.
pub type Lines = (u32, u32);

impl Output {
    pub fn of(text: &str) -> Output {
        const CLOSING_BYTES: usize = 2000;
        let words: Vec<&str> =
            text::words(&text[text.floor_char_boundary(text.len().saturating_sub(CLOSING_BYTES))..]).collect();
        let is_trouble = |word: &str| {
            ["fail", "failed", "failing", "failure", "failures", "error", "errors"]
                .contains(&word.to_lowercase().as_str())
        };
        let number_at = |at: Option<usize>| words.get(at?)?.parse::<u32>().ok();
        // `2 failed`, `Failures: 2` or a bare `FAILED`; not `0 failed`, nor the `failed; 3 ignored` after it.
        let tells_failure = |(at, word): (usize, &&str)| match (number_at(at.checked_sub(1)), number_at(Some(at + 1))) {
            (Some(0), _) => false,
            (before, Some(0)) => before.is_some() && word.starts_with(char::is_lowercase) && *word != "fail",
            (None, None) => word.starts_with("FAIL"),
            _ => true,
        };
        match words.iter().enumerate().filter(|(_, word)| is_trouble(word)).any(tells_failure) {
            true => Output::ReportsFailure,
            false if text.trim().is_empty() => Output::Empty,
            false => Output::Other,
        }
    }
}

impl Access {
    pub fn read_from(first_line: Option<u64>, count: Option<u64>) -> Access {
        let line = |number: u64| u32::try_from(number).unwrap_or(u32::MAX);
        let first = line(first_line.unwrap_or(1)).max(1);
        let last = count.map_or(u32::MAX, |count| first.saturating_add(line(count)) - 1);
        Access::Read((first > 1 || count.is_some()).then_some((first, last)))
    }
}

impl Action {
    /// The edits that a patch in the `*** Begin Patch` format makes.
    pub fn patch(text: &str) -> Action {
        Action::Files(
            shell::patched_files(text).map(|path| Touch { path: path.into(), access: Access::Edit }).collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_runs_closing_lines_tell_whether_it_failed() {
        for failed in [
            "FAILED (failures=1)",
            "== 1 failed, 3 passed ==",
            "3 passed; 2 failed; 0 ignored",
            "Tests run: 4, Failures: 1",
            "FAIL\tpkg",
        ] {
            assert_eq!(Output::of(failed), Output::ReportsFailure, "{failed}");
        }
        for passed in [
            "ok. 3 passed; 0 failed; 2 ignored",
            "Tests run: 4, Failures: 0, Errors: 0",
            "# pass 3\n# fail 0",
            "handles error ... ok",
        ] {
            assert_eq!(Output::of(passed), Output::Other, "{passed}");
        }
    }
}
