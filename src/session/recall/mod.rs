//! Hands the agent the notes that it needs: those that a prompt is about, and those on a file that
//! it has just read or edited. Each such moment has a file here. Nothing is said twice to one
//! context.

mod explain;
mod preamble;
mod prompt;
mod rehearse;
mod shown;
mod touch;

pub use explain::explain;
pub use prompt::{MAX_RECALLED, for_prompt};
pub use rehearse::rehearse;
pub use shown::Shown;
pub use touch::for_touches;
