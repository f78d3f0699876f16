//! Reversible edits to the user's files. Everything is planned before anything is written, so a
//! file that cannot be edited stops the whole. This module knows no client.

mod config_file;
mod json;
mod leftovers;
mod links;
mod marked;
mod own_file;
mod plan;
mod scope;
mod toml;

use std::ops::Range;

use anyhow::Result;

pub use json::{JsonEdit, JsonPart};
pub use leftovers::{OldFile, OldLines, Without};
pub use marked::MarkedBlock;
pub use own_file::OwnFile;
pub use plan::{BehindLink, Plan, PlannedChange};
pub use scope::SetupScope;
pub use toml::TomlTable;

/// What we put into one file.
pub struct Wire {
    /// From the scope's root, or absolute for a file of git's own.
    pub path: String,
    pub edit: Box<dyn Edit>,
}

impl Wire {
    pub fn new(path: impl Into<String>, edit: impl Edit + 'static) -> Wire {
        Wire {
            path: path.into(),
            edit: Box::new(edit),
        }
    }
}

/// Text has no byte-order mark here, and `None` is a file that does not exist.
pub trait Edit {
    fn add(&self, current: Option<&str>) -> Result<Added>;

    /// The text without our part or an earlier tool's. `original` is the file from before we came.
    fn remove(&self, current: &str, original: Option<&str>) -> Result<Option<String>>;

    /// Whether the text holds wiring of an earlier tool, which `add` replaces.
    fn has_old_wiring(&self, _current: &str) -> bool {
        false
    }
}

#[derive(Debug, PartialEq)]
pub enum Added {
    Done(Option<String>),
    /// Something of the user's has the name that ours would have.
    Taken,
}

/// Tells our part of a file from the rest.
pub type Predicate<T> = Box<dyn Fn(&T) -> bool>;

fn cannot_edit(path: &str) -> String {
    format!("{path} cannot be edited")
}

/// A file that does not name us is none of our business, even if it cannot be parsed.
fn names_us(content: &[u8]) -> bool {
    memchr::memmem::find(content, b"coldstart").is_some()
}

/// The line ending that `text` uses. After a last carriage return, even a plain one would make that
/// pair.
fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") || text.ends_with('\r') {
        "\r\n"
    } else {
        "\n"
    }
}

/// `addition` after `text`, set off by a blank line and with the line endings of `text`.
fn appended(text: &str, addition: &str) -> String {
    let gap = match text {
        "" => "",
        _ if text.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    text.to_owned() + &format!("{gap}{addition}").replace('\n', newline_of(text))
}

/// `text` with `replacement` in place of `bytes`, and with the line endings of `text`.
fn replaced(text: &str, bytes: Range<usize>, replacement: &str) -> String {
    let replacement = replacement.replace('\n', newline_of(text));
    [&text[..bytes.start], &replacement, &text[bytes.end..]].concat()
}

/// `text` without the whole lines in `bytes`, and without the blank line that `appended` put before
/// them.
fn without_lines(text: &str, bytes: Range<usize>) -> String {
    let before = &text[..bytes.start];
    let after = &text[bytes.end..];
    let shorter = before
        .strip_suffix("\r\n")
        .or(before.strip_suffix('\n'))
        .filter(|rest| rest.ends_with('\n'));
    [shorter.unwrap_or(before), after].concat()
}

#[cfg(test)]
mod tests;
