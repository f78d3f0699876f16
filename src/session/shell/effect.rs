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
    /// What a search looks for.
    Seeks(String),
    /// One of our own commands that may print a note.
    ShowsNotes,
    /// With the words that may name files for it.
    Searches(Vec<ShellWord>),
    RunsTests,
    /// It shows what has been changed so far.
    Reviews,
    /// A program of unknown effect, with the words that may name files for it.
    Unknown(Vec<ShellWord>),
    /// Git, which may put any text in any file.
    RunsGit,
    /// It fetches what a checkout lacks, such as submodules.
    CompletesCheckout,
    /// A program that is likelier to fail than a `cat`.
    MayFail,
}
