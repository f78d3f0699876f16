//! What a client tells us, reduced to what all clients have in common.

use std::path::{Path, PathBuf};

use super::shell;

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub session: String,
    /// Set inside a subagent, which has a context of its own.
    pub agent: Option<String>,
    pub cwd: PathBuf,
    pub moment: Moment,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Moment {
    /// The context is empty at a first start, and again after it is cleared or compacted.
    SessionStart {
        context_is_empty: bool,
    },
    Prompt(String),
    ToolUsed(Action),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    File(Touch),
    /// A command after which the shell stood in the event's directory.
    Shell(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Touch {
    pub path: PathBuf,
    pub access: Access,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Edit,
}

impl Action {
    /// With absolute paths. `earlier_cwd` is where the shell stood at the event before.
    pub(super) fn touches(&self, cwd: &Path, earlier_cwd: Option<&Path>) -> Vec<Touch> {
        match self {
            Action::File(touch) => vec![Touch { path: cwd.join(&touch.path), access: touch.access }],
            Action::Shell(command) => shell::effects_ending_in(command, cwd, earlier_cwd).touches,
        }
    }
}
