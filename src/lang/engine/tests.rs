//! Our matcher against tree-sitter's own, on every query and sample.

use std::collections::BTreeSet;

use tree_sitter::{QueryCursor, StreamingIterator, Tree};

use super::matcher::for_each_match;
use super::syntax::Syntax;
use super::{FactsQuery, parse};
use crate::lang::tests::samples;
use crate::lang::{Grammar, Kind, Language};

/// The name of each capture, with the byte at which its node starts.
type CaptureStarts = BTreeSet<(String, usize)>;

#[test]
fn every_query_captures_what_tree_sitter_does() {
    let mut faults = Vec::new();
    for (file, source) in samples() {
        let Some(grammar) = Language::of(&file, &source).and_then(Language::grammar) else {
            continue;
        };
        let parser = (grammar.parser)();
        let text = (grammar.mask)(&source).unwrap_or(source);
        // Parsing sets the allocator, so it comes before tree-sitter allocates a query.
        let tree = parse(&parser, &text).unwrap();
        let expected = match tree_sitter::Query::new(&parser, &grammar.queries.concat()) {
            Ok(query) => their_captures(&query, &tree, &text),
            Err(error) => {
                faults.push(format!("{file}: {error}"));
                continue;
            }
        };
        let actual = our_captures(grammar, &tree, &text);
        for capture @ (_, start) in actual.symmetric_difference(&expected) {
            let line = text[*start..].lines().next();
            let is_ours = actual.contains(capture);
            faults.push(format!("{file}: {capture:?} {line:?}, ours: {is_ours}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn their_captures(query: &tree_sitter::Query, tree: &Tree, text: &str) -> CaptureStarts {
    for name in query.capture_names() {
        if let Some(kind) = name.strip_prefix("definition.") {
            assert!(Kind::from_name(kind).is_some(), "{kind}");
        }
    }
    let mut starts = CaptureStarts::new();
    let mut cursor = QueryCursor::new();
    let mut matches = cursor.matches(query, tree.root_node(), text.as_bytes());
    while let Some(found) = matches.next() {
        for capture in found.captures() {
            let name = query.capture_names()[capture.index as usize];
            starts.insert((name.to_owned(), capture.node.start_byte()));
        }
    }
    starts
}

fn our_captures(grammar: &Grammar, tree: &Tree, text: &str) -> CaptureStarts {
    let query = FactsQuery::new(&(grammar.parser)(), grammar.queries);
    let syntax = Syntax::new(tree, text, &[], &grammar.token_rules);
    let mut starts = CaptureStarts::new();
    for_each_match(&query, &syntax, |_, captured| {
        for &(capture, item) in captured {
            let name = query.capture_names[capture];
            starts.insert((name.to_owned(), syntax.bytes(item).start));
        }
    });
    starts
}
