//! The operations on the notebook, one for each `kb` verb.

pub mod decision;
mod excerpt;
pub mod lookup;
pub mod search;
pub mod show;
pub mod status;
pub mod write;

pub use excerpt::{FileSummary, excerpt, heading};

use crate::notebook::{Note, Notes};

use super::NotFound;

fn note_by_id<'a>(notes: &'a Notes, id: &str) -> Result<&'a Note, NotFound> {
    notes.get(id.trim().trim_matches(['[', ']'])).ok_or_else(|| NotFound(notes.explain_unknown(id)))
}
