//! Runs tree-sitter within bounds, so that one hostile or generated file costs only its own symbols.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

pub const MAX_PARSE_BYTES: usize = 2 << 20;
/// Ordinary code of the largest size takes a twentieth of this. Only runaway error recovery reaches it.
const MAX_PARSE_TIME: Duration = Duration::from_secs(10);

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

pub fn parse(grammar: &tree_sitter::Language, text: &str) -> Option<Tree> {
    if text.len() > MAX_PARSE_BYTES {
        return None;
    }
    let deadline = Instant::now() + MAX_PARSE_TIME;
    let mut watch =
        |_: &ParseState| if Instant::now() > deadline { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(grammar).ok()?;
        let mut rest_from = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
        parser.parse_with_options(&mut rest_from, None, Some(ParseOptions::new().progress_callback(&mut watch)))
    })
}
