//! Runs tree-sitter within bounds, so that one hostile or generated file costs only its own
//! symbols.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, ParseState, Tree};

use super::allocator::new_parser;

pub const MAX_PARSE_BYTES: usize = 2 << 20;
/// Ordinary code of the largest size takes a twentieth of this. Only runaway error recovery reaches
/// it.
const MAX_PARSE_TIME: Duration = Duration::from_secs(10);

pub fn parse(grammar: &Language, text: &str) -> Option<Tree> {
    if text.len() > MAX_PARSE_BYTES {
        return None;
    }
    let mut parser = new_parser();
    parser.set_language(grammar).ok()?;
    let deadline = Instant::now() + MAX_PARSE_TIME;
    parser.parse_with_options(
        &mut |at, _| text.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut |_: &ParseState| stop_after(deadline))),
    )
}

fn stop_after(deadline: Instant) -> ControlFlow<()> {
    if Instant::now() > deadline {
        ControlFlow::Break(())
    } else {
        ControlFlow::Continue(())
    }
}
