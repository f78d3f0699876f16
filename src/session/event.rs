//! What a client tells us and what we tell it, reduced to what all clients have in common.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::output::Output;
use super::patch::patched_files;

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
    /// Only what the person typed, which may be nothing.
    Prompt(String),
    ToolUsed(ToolCall),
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
pub struct ToolCall {
    /// The same in the hook's payload and in the transcript, where the client has such ids.
    pub id: Option<String>,
    pub action: Action,
    pub outcome: ToolOutcome,
    pub output: Output,
}

/// What a line of a transcript says about a call.
#[derive(Debug, Clone, PartialEq)]
pub enum Logged {
    Whole(ToolCall),
    Begun { id: String, action: Action },
    Ended { id: String, outcome: ToolOutcome },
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
    /// With its pattern.
    Search(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ShellDir {
    StartedIn(PathBuf),
    EndedIn(PathBuf),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ToolOutcome {
    Succeeded,
    Failed,
    /// It was refused, or its arguments were.
    NeverRan,
    /// It was started in the background, and has not ended.
    Started,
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

impl ToolCall {
    /// How this call ended, if that is among what a line of the transcript says.
    pub(super) fn outcome_in(&self, line: &[Logged]) -> Option<ToolOutcome> {
        let id = self.id.as_ref()?;
        line.iter().rev().find_map(|logged| match logged {
            Logged::Whole(call) if call.id.as_ref() == Some(id) => Some(call.outcome),
            _ => None,
        })
    }
}

impl Access {
    pub fn read_from(first_line: Option<u64>, count: Option<u64>) -> Access {
        let first = saturated(first_line.unwrap_or(1)).max(1);
        let lines = match count {
            Some(count) => Some((first, first.saturating_add(saturated(count)) - 1)),
            None if first > 1 => Some((first, u32::MAX)),
            None => None,
        };
        Access::Read(lines)
    }

    /// `None` for the whole file.
    pub(super) fn lines(self) -> Option<Lines> {
        match self {
            Access::Read(lines) => lines,
            Access::Edit => None,
        }
    }
}

impl Action {
    /// The edits that a patch in the `*** Begin Patch` format makes.
    pub fn patch(text: &str) -> Action {
        let edits = patched_files(text).map(|path| Touch {
            path: path.into(),
            access: Access::Edit,
        });
        Action::Files(edits.collect())
    }
}

fn saturated(number: u64) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}
