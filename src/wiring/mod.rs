//! Reversible edits to the user's files. Everything is planned before anything is written, so a file
//! that cannot be edited stops the whole. This module knows no client.

mod json;
mod own_file;
mod plan;
mod receipt;

use anyhow::Result;

pub use json::{JsonEdit, JsonPart};
pub use own_file::OwnFile;
pub use plan::Plan;

/// What we put into one file.
pub struct Wire {
    /// From the root of the repository.
    pub path: String,
    pub edit: Box<dyn Edit>,
}

impl Wire {
    pub fn new(path: impl Into<String>, edit: impl Edit + 'static) -> Wire {
        Wire { path: path.into(), edit: Box::new(edit) }
    }
}

/// Both directions take and return text without a byte-order mark. `None` is a file that does not exist.
pub trait Edit {
    /// The text with our part in it, or `None` if the file is the user's and must be left alone.
    fn add(&self, current: Option<&str>) -> Result<Option<String>>;

    /// The text without our part, or `None` if nothing else is in it. `original` is the file from before we came.
    fn remove(&self, current: &str, original: Option<&str>) -> Result<Option<String>>;
}
