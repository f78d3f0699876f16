//! The operations on the notebook, one for each `kb` verb.

pub mod check;
pub mod commit;
pub mod compact;
pub mod diff;
pub mod diff_since;
mod excerpt;
pub mod forget;
pub mod lint;
pub mod list;
pub mod log;
pub mod lookup;
mod mention;
pub mod migrate;
pub mod render;
pub mod repair;
pub mod repair_aliases;
pub mod search;
pub mod share;
pub mod show;
mod stats;
pub mod status;
pub mod verify;
pub mod write;

pub use excerpt::{FileSummary, claim_line, excerpt, heading, main_text, short, tags, with_rivals};
pub use mention::NoteMention;

use crate::notebook::{Note, Notes};

use super::NotFound;

fn note_by_id<'a>(notes: &'a Notes, id: &str) -> Result<&'a Note, NotFound> {
    notes
        .named(id.trim().trim_matches(['[', ']']))
        .ok_or_else(|| NotFound(notes.explain_unknown(id)))
}
