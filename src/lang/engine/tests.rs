//! Our matcher against tree-sitter's own, on every query and sample.

use std::collections::BTreeSet;

use tree_sitter::{QueryCursor, StreamingIterator};

use super::matcher::for_each_match;
use super::syntax::Syntax;
use super::{Query, parse};
use crate::lang::tests::samples;
use crate::lang::{Kind, Language};

#[test]
fn every_query_captures_what_tree_sitter_does() {
    let mut faults = Vec::new();
    for (file, source) in samples() {
        let Some(grammar) = Language::of(&file, &source).and_then(Language::grammar) else {
            continue;
        };
        let (parser, text) = (
            (grammar.parser)(),
            (grammar.mask)(&source).unwrap_or(source),
        );
        let tree = parse(&parser, &text).unwrap();
        let reference = match tree_sitter::Query::new(&parser, &grammar.queries.concat()) {
            Ok(query) => query,
            Err(error) => {
                faults.push(format!("{file}: {error}"));
                continue;
            }
        };
        let kinds = reference
            .capture_names()
            .iter()
            .filter_map(|name| name.strip_prefix("definition."));
        kinds.for_each(|kind| assert!(Kind::from_name(kind).is_some(), "{kind}"));

        let (mut cursor, mut expected) = (QueryCursor::new(), BTreeSet::new());
        cursor
            .matches(&reference, tree.root_node(), text.as_bytes())
            .for_each(|found| {
                let named = |it: &tree_sitter::QueryCapture| {
                    (
                        reference.capture_names()[it.index as usize],
                        it.node.start_byte(),
                    )
                };
                expected.extend(found.captures().iter().map(named));
            });
        let (query, syntax, mut actual) = (
            Query::new(&parser, grammar.queries),
            Syntax::new(&tree, &text, &[]),
            BTreeSet::new(),
        );
        for_each_match(&query, &syntax, |_, captured| {
            actual.extend(
                captured.iter().map(|&(capture, item)| {
                    (query.capture_names[capture], syntax.bytes(item).start)
                }),
            );
        });
        let differing = actual.symmetric_difference(&expected);
        faults.extend(differing.map(|it| {
            format!(
                "{file}: {it:?} {:?}, ours: {}",
                text[it.1..].lines().next(),
                actual.contains(it)
            )
        }));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
