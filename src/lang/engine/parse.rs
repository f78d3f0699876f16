//! Runs tree-sitter within bounds, so that one hostile or generated file costs only its own symbols.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::Once;
use std::time::{Duration, Instant};

use tree_sitter::{Allocator, ParseOptions, ParseState, Parser, Tree};

pub const MAX_PARSE_BYTES: usize = 2 << 20;
/// Ordinary code of the largest size takes a twentieth of this. Only runaway error recovery reaches it.
const MAX_PARSE_TIME: Duration = Duration::from_secs(10);

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(new_parser());
}

fn new_parser() -> Parser {
    share_allocator();
    Parser::new()
}

/// Parsing is mostly allocating, which is a tenth quicker with the program's own allocator.
/// It must run before the first tree-sitter object is made, and every tree comes from [`parse`].
fn share_allocator() {
    use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
    static SHARED: Once = Once::new();
    let allocator = Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: The four belong together, and no tree-sitter object is made before this returns.
    SHARED.call_once(|| unsafe { tree_sitter::set_allocator(Some(allocator)) });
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
