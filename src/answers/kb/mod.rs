//! The operations on the notebook, one for each `kb` verb.

mod annotation;
pub mod briefing;
pub mod check;
pub mod commit;
mod commits;
pub mod compact;
pub mod diff;
pub mod diff_since;
pub mod differ;
pub mod docs;
mod excerpt;
pub mod forget;
pub mod lint;
pub mod list;
pub mod log;
pub mod lookup;
mod mention;
pub mod migrate;
pub mod prune;
pub mod render;
pub mod repair;
pub mod repair_aliases;
pub mod search;
pub mod seed;
pub mod share;
pub mod show;
mod stats;
pub mod status;
pub mod unsettled;
pub mod verify;
pub mod write;

pub use excerpt::{
    FileSummary, Identity, best_part, claim_line, excerpt, heading, main_text, relevance, short,
    tags, terms_held, whole_lines, with_rivals,
};
pub use mention::NoteMention;

use crate::notebook::{Note, Notes};

use super::NotFound;

fn note_by_id<'a>(notes: &'a Notes, id: &str) -> Result<&'a Note, NotFound> {
    notes
        .named(id.trim().trim_matches(['[', ']']))
        .ok_or_else(|| NotFound(notes.explain_unknown(id)))
}
