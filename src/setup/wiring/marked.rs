//! Our lines within a text file of the user's, between two marker lines.

use std::ops::Range;

use anyhow::Result;

use super::{Added, Edit, appended, newline_of, replaced, without_lines};

pub struct MarkedBlock {
    pub start: String,
    pub end: String,
    pub text: String,
    /// Whether a block's text is an earlier tool's.
    pub is_old: fn(&str) -> bool,
    /// What that tool put into a file that it created, besides the block.
    pub old_heading: &'static str,
}

impl Edit for MarkedBlock {
    fn add(&self, current: Option<&str>) -> Result<Added> {
        let current = current.unwrap_or_default();
        let edited = match self.blocks(current).into_iter().next() {
            Some(bytes) => replaced(current, bytes, &self.whole()),
            None => appended(current, &self.whole()),
        };
        Ok(Added::Done(Some(edited)))
    }

    fn remove(&self, current: &str, original: Option<&str>) -> Result<Option<String>> {
        let mut rest = current.to_owned();
        for bytes in self.blocks(current).into_iter().rev() {
            rest = without_lines(&rest, bytes);
        }
        let old_tool_created_it =
            rest.trim() == self.old_heading && self.has_old_wiring(original.unwrap_or(current));
        let we_created_it = rest.trim().is_empty() && original.is_none();
        if rest != current && (old_tool_created_it || we_created_it) {
            return Ok(None);
        }
        Ok(Some(rest))
    }

    fn has_old_wiring(&self, current: &str) -> bool {
        self.blocks(current)
            .into_iter()
            .any(|bytes| (self.is_old)(&current[bytes]))
    }
}

impl MarkedBlock {
    fn whole(&self) -> String {
        // A build from a checkout with Windows line ends has them in its templates.
        let text = self.text.trim_end().replace("\r\n", "\n");
        format!("{}\n{text}\n{}\n", self.start, self.end)
    }

    /// An end marker closes the nearest start marker, so that a lost one never makes the user's
    /// text ours. Markers that the user quotes in a code fence are their text too.
    fn blocks(&self, text: &str) -> Vec<Range<usize>> {
        let unclosed =
            format!("{}\n{}\n", self.start, self.text.trim_end()).replace('\n', newline_of(text));
        let mut blocks = Vec::new();
        let mut open = None;
        let mut is_fenced = false;
        let mut at = 0;
        for line in text.split_inclusive('\n') {
            if open.is_none() && is_code_fence(line) {
                is_fenced = !is_fenced;
            }
            if line.trim_end() == self.start && !(is_fenced && is_quoted(&text[at..], &unclosed)) {
                if let Some(earlier) = open {
                    blocks.extend(unclosed_block(text, earlier, &unclosed));
                }
                open = Some(at);
            } else if line.trim_end() == self.end
                && let Some(start) = open.take()
            {
                blocks.push(start..at + line.len());
            }
            at += line.len();
        }
        if let Some(start) = open {
            blocks.extend(unclosed_block(text, start, &unclosed));
        }
        blocks
    }
}

/// Whether a start marker in a code fence is the user's. The fence may never have been closed.
fn is_quoted(from_marker: &str, unclosed: &str) -> bool {
    from_marker.lines().any(is_code_fence) && !from_marker.starts_with(unclosed)
}

/// A block that has lost its end marker is still ours if it is `unclosed` word for word.
fn unclosed_block(text: &str, start: usize, unclosed: &str) -> Option<Range<usize>> {
    text[start..]
        .starts_with(unclosed)
        .then_some(start..start + unclosed.len())
}

fn is_code_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}
