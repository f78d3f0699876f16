//! Runs tree-sitter within bounds, so that one hostile or generated file costs only its own
//! symbols.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

use super::memory;

pub const MAX_PARSE_BYTES: usize = 2 << 20;
/// Ordinary code of the largest size takes a twentieth of this. Only runaway error recovery reaches
/// it.
const MAX_PARSE_TIME: Duration = Duration::from_secs(10);

pub fn parse(grammar: &Language, text: &str) -> Option<Tree> {
    if text.len() > MAX_PARSE_BYTES {
        return None;
    }
    memory::install();
    let deadline = Instant::now() + MAX_PARSE_TIME;
    let mut watch = |_: &ParseState| {
        if Instant::now() > deadline {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let mut parser = Parser::new();
    parser.set_language(grammar).ok()?;
    let mut rest_from = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(
        &mut rest_from,
        None,
        Some(ParseOptions::new().progress_callback(&mut watch)),
    )
}

/// The same at less cost, for a reader that keeps no clone of the tree.
pub(in crate::lang) fn with_tree<T>(
    grammar: &Language,
    text: &str,
    read: impl FnOnce(&Tree) -> T,
) -> Option<T> {
    // SAFETY: `parse` drops its parser, and only this module's own readers are given the tree.
    unsafe { memory::with_tree(|| parse(grammar, text), read) }
}
