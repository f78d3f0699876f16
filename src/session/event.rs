//! What a client tells us and what we tell it, reduced to what all clients have in common.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::output::Output;
use super::patch::patched_files;
use super::shell::{self, Dialect, Effects};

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
    /// The session's first event, though a prompt may overtake it.
    New,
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
    Begun {
        id: String,
        action: Action,
    },
    Ended {
        id: String,
        outcome: ToolOutcome,
    },
    /// Earlier turns have left the context.
    Compacted,
}

/// Relative paths are read from the event's directory.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Files(Vec<Touch>),
    Shell {
        command: String,
        dir: ShellDir,
        dialect: Dialect,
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

impl Reply {
    pub fn text(&self) -> &str {
        match self {
            Reply::Context(text) | Reply::KeepGoing(text) => text,
        }
    }

    pub fn map(self, change: impl FnOnce(String) -> String) -> Reply {
        match self {
            Reply::Context(text) => Reply::Context(change(text)),
            Reply::KeepGoing(text) => Reply::KeepGoing(change(text)),
        }
    }
}

impl Event {
    /// The files that its call reads or edits, wherever they lie.
    pub fn files(&self) -> Vec<PathBuf> {
        let Moment::ToolUsed(call) = &self.moment else {
            return Vec::new();
        };
        let touches = call.action.effects(&self.cwd, None).touches;
        touches.iter().map(|it| self.cwd.join(&it.path)).collect()
    }
}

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

    /// Both ends are included.
    pub fn read_between(first_line: Option<u64>, last_line: Option<u64>) -> Access {
        let count = last_line.map(|last| last.saturating_sub(first_line.unwrap_or(1)) + 1);
        Access::read_from(first_line, count)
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
    /// For a client that does not say which shell it runs.
    pub fn shell(command: &str, dir: ShellDir) -> Action {
        Action::Shell {
            command: command.to_owned(),
            dir,
            dialect: Dialect::of(command),
        }
    }

    pub fn file(path: impl Into<PathBuf>, access: Access) -> Action {
        let path = path.into();
        Action::Files(vec![Touch { path, access }])
    }

    pub(super) fn effects(&self, cwd: &Path, earlier_cwd: Option<&Path>) -> Effects {
        match self {
            Action::Files(touches) => Effects {
                touches: touches.clone(),
                ..Effects::default()
            },
            Action::Shell {
                command,
                dir,
                dialect,
            } => {
                let command = dialect.as_posix(command);
                match dir {
                    ShellDir::StartedIn(dir) => shell::effects(&command, &cwd.join(dir)),
                    ShellDir::EndedIn(dir) => {
                        shell::effects_ending_in(&command, &cwd.join(dir), earlier_cwd)
                    }
                }
            }
            Action::Find(query) => Effects {
                finds: vec![query.clone()],
                ..Effects::default()
            },
            Action::Search(pattern) => Effects {
                patterns: vec![pattern.clone()],
                searches: true,
                ..Effects::default()
            },
        }
    }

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
