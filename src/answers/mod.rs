//! One operation a file: a typed request in, a typed answer out. An answer serialises to its JSON
//! and displays as its page, so that every door gives the same result.

pub mod consumers;
pub mod find;
pub mod gs;
pub mod index;
pub mod kb;
pub mod keeper;
pub mod pages;
mod room;
mod routes;
pub mod trace;
mod uses;
pub mod why;
mod workspace;

use std::fmt;

use serde::Serialize;

use crate::text;
pub use workspace::{Environment, Workspace};

/// A query is at most an issue or a stack trace. Anything larger is a mistake.
pub const MAX_QUERY_BYTES: usize = 1 << 20;

/// A door prints an answer through these methods, so that no text in it, whoever wrote it, is more
/// than text.
pub trait Answer: Serialize + fmt::Display {
    fn page(&self) -> String {
        text::inert(&self.to_string())
    }

    fn page_in_colour(&self) -> String {
        self.page()
    }

    fn json(&self) -> serde_json::Result<String> {
        Ok(text::inert_json(&serde_json::to_string(self)?) + "\n")
    }

    fn exit(&self) -> Exit {
        Exit::Success
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Failed = 1,
    /// The file, note or notebook asked about does not exist.
    NotFound = 2,
    /// A note repeats another, and the writer must say whether to merge them.
    NeedsDecision = 3,
}

/// The error that ends a command with [`Exit::NotFound`]; any other ends it with [`Exit::Failed`].
#[derive(Debug)]
pub struct NotFound(pub String);

impl fmt::Display for NotFound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NotFound {}

/// An answer that is only a few words for the reader.
#[derive(Serialize)]
pub struct Message {
    pub message: String,
}

impl Message {
    pub fn new(message: impl Into<String>) -> Message {
        Message {
            message: message.into(),
        }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.message.trim_end())
    }
}

impl Answer for Message {}

fn parse_query(typed: &str, example: &str) -> anyhow::Result<crate::index::Query> {
    anyhow::ensure!(
        typed.len() <= MAX_QUERY_BYTES,
        "the query is over {} MiB; keep its telling part",
        MAX_QUERY_BYTES >> 20
    );
    let query = crate::index::Query::parse(typed);
    anyhow::ensure!(
        !query.words.is_empty(),
        "nothing to search for; give words or identifiers, as in `{example}`"
    );
    Ok(query)
}

/// Scores are printed with as many digits as mean something.
fn rounded(score: f32) -> f64 {
    (f64::from(score) * 1e4).round() / 1e4
}
