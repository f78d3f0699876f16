//! Outlines of documents, settings and schemas. Such files are often templates or dialects that a
//! strict grammar would refuse, so each reader takes what it can recognise and passes over the
//! rest.

mod blocks;
mod markdown;
mod settings;
mod sql;
mod xml;

use super::{Kind, Symbol};
pub use blocks::{protobuf, terraform};
pub use markdown::markdown;
pub use settings::{environment, toml, yaml};
pub use sql::sql;
pub use xml::xml;

/// A file with more is data rather than structure.
const MAX_SYMBOLS: usize = 2000;
const MAX_NAME_BYTES: usize = 100;

/// Builds nested symbols from where they start and end. Each one covers whole lines.
struct OutlineBuilder<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
    symbols: Vec<Symbol>,
    /// The level and number of each symbol that has not ended.
    open: Vec<(usize, usize)>,
}

impl<'a> OutlineBuilder<'a> {
    fn new(text: &'a str) -> OutlineBuilder<'a> {
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes())
            .chain([text.len()])
            .collect();
        OutlineBuilder {
            text,
            line_ends,
            symbols: Vec::new(),
            open: Vec::new(),
        }
    }

    /// Starts a symbol inside the open ones of lower levels, and ends the others before it.
    fn start(&mut self, level: usize, name: &str, kind: Kind, byte: usize) {
        self.end(level, byte);
        let name = crate::text::clip(name.trim(), MAX_NAME_BYTES)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        if name.is_empty() || self.symbols.len() == MAX_SYMBOLS {
            return;
        }
        let owner = self
            .open
            .last()
            .map_or("", |&(_, number)| &self.symbols[number].qualified);
        let line = self.line_of(byte);
        let start = line
            .checked_sub(1)
            .map_or(0, |before| self.line_ends[before] as u32 + 1);
        let symbol = Symbol {
            first_line: line as u32 + 1,
            bytes: start..start,
            ..Symbol::new(Symbol::join(owner, &name), kind)
        };
        self.open.push((level, self.symbols.len()));
        self.symbols.push(symbol);
    }

    /// Ends the symbols of this level and deeper with the last text before `byte`.
    fn end(&mut self, level: usize, byte: usize) {
        while let Some((_, number)) = self.open.pop_if(|(open, _)| *open >= level) {
            let line = self
                .line_of(self.text[..byte].trim_end().len())
                .max(self.symbols[number].first_line as usize - 1);
            self.symbols[number].last_line = line as u32 + 1;
            self.symbols[number].bytes.end = self.line_ends[line] as u32;
        }
    }

    fn depth(&self) -> usize {
        self.open.len()
    }

    fn finish(mut self) -> Vec<Symbol> {
        self.end(0, self.text.len());
        self.symbols
    }

    /// From 0.
    fn line_of(&self, byte: usize) -> usize {
        self.line_ends.partition_point(|&end| end < byte)
    }
}

/// Each line with the byte at which it starts.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    text.split_inclusive('\n').map(move |line| {
        let start = next;
        next += line.len();
        (start, line.trim_end())
    })
}
