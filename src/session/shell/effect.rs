//! What one program in a command does, as far as its words tell.

use super::words::ShellWord;
use crate::session::event::Lines;

/// A command that names more files than this is a sweep, from which the agent learned little about
/// any one.
pub const MAX_FILES_PER_PROGRAM: usize = 24;

pub enum ShellEffect {
    Shows(Vec<ShellWord>, Option<Lines>),
    Changes(Vec<ShellWord>),
    /// `None` for a folder that cannot be known.
    Enters(Option<ShellWord>),
    Runs(String),
    Finds(String),
    Searches,
    RunsTests,
    /// A program that we know nothing of, and that is likelier to fail than a `cat`.
    MayFail,
}
