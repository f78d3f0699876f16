//! Our lines within a text file of the user's, between two marker lines.

use std::ops::Range;

use anyhow::Result;

use super::{Added, Edit, appended, newline_of, without_lines};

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
        Ok(Added::Done(Some(match self.blocks(current).first() {
            Some(bytes) => [
                &current[..bytes.start],
                &self.whole().replace('\n', newline_of(current)),
                &current[bytes.end..],
            ]
            .concat(),
            None => appended(current, &self.whole()),
        })))
    }

    fn remove(&self, current: &str, original: Option<&str>) -> Result<Option<String>> {
        let rest = self
            .blocks(current)
            .into_iter()
            .rev()
            .fold(current.to_owned(), |text, bytes| {
                without_lines(&text, bytes)
            });
        let is_old_shell =
            rest.trim() == self.old_heading && self.has_old_wiring(original.unwrap_or(current));
        let is_bare =
            rest != current && (is_old_shell || (rest.trim().is_empty() && original.is_none()));
        Ok((!is_bare).then_some(rest))
    }

    fn has_old_wiring(&self, current: &str) -> bool {
        self.blocks(current)
            .into_iter()
            .any(|bytes| (self.is_old)(&current[bytes]))
    }
}

impl MarkedBlock {
    fn whole(&self) -> String {
        format!("{}\n{}\n{}\n", self.start, self.text.trim_end(), self.end)
    }

    /// An end marker closes the nearest start marker, so that a lost one never makes the user's
    /// text ours. Markers that the user quotes in a code fence are their text too.
    fn blocks(&self, text: &str) -> Vec<Range<usize>> {
        let unclosed =
            format!("{}\n{}\n", self.start, self.text.trim_end()).replace('\n', newline_of(text));
        let (mut blocks, mut open, mut is_fenced, mut at) = (Vec::new(), None, false, 0);
        let is_fence = |line: &str| line.starts_with("```") || line.starts_with("~~~");
        let still_ours = |start: usize| {
            text[start..]
                .starts_with(&unclosed)
                .then_some(start..start + unclosed.len())
        };
        for line in text.split_inclusive('\n') {
            is_fenced ^= open.is_none() && is_fence(line);
            let is_quoted =
                || is_fenced && text[at..].lines().any(is_fence) && still_ours(at).is_none();
            if line.trim_end() == self.start && !is_quoted() {
                blocks.extend(open.replace(at).and_then(still_ours));
            } else if line.trim_end() == self.end {
                blocks.extend(open.take().map(|start| start..at + line.len()));
            }
            at += line.len();
        }
        blocks.extend(open.and_then(still_ours));
        blocks
    }
}
