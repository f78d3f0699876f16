//! C#. The parts of a partial type share their members and are linked to each other.

mod routing;
mod words;

use tree_sitter::Node;

use super::c::conditionals;
use super::grammar::blanked;
use super::{Binds, Call, Facts, Grammar, Import, Reach, TokenRules, Usage, node_text};
use crate::repo::RepoPath;

pub const CSHARP: Grammar = Grammar {
    vocabulary: &words::VOCABULARY,
    routing: &routing::ROUTING,
    body_kinds: &["constructor_initializer"],
    sigils: &['@'],
    mask: |text| blanked(text, conditionals::breaking_the_syntax(text)),
    read_import,
    finish: mention_other_parts,
    token_rules: TokenRules::literals(&[
        "string_literal",
        "verbatim_string_literal",
        "raw_string_literal",
        "interpolated_string_expression",
        "character_literal",
    ]),
    separators: &[".", "?.", "::"],
    super_word: Some("base"),
    reach: Reach::OuterPackages,
    open_types: true,
    ..Grammar::with_classes(
        "csharp",
        || tree_sitter_c_sharp::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

fn read_import(directive: Node, text: &str) -> Vec<Import> {
    let written = node_text(directive, text).replace("global::", "");
    let Some((before, rest)) = written.split_once("using") else {
        return Vec::new();
    };
    let clause = rest.split([';', '<']).next().unwrap_or_default();
    let clause: String = clause
        .split_whitespace()
        .filter(|&it| it != "static")
        .collect();
    vec![match clause.split_once('=') {
        Some((alias, path)) => Import::dotted(path, Some(alias)),
        None if before.contains("global") => Import::new(&clause, &[], Binds::Everywhere),
        None => Import::new(&clause, &[], Binds::Everything),
    }]
}

fn mention_other_parts(_path: &RepoPath, text: &str, facts: &mut Facts) {
    for (symbol, number) in facts.symbols.iter().zip(0..) {
        if symbol.kind.is_type() && symbol.header_in(text).split(' ').any(|it| it == "partial") {
            facts.calls.push(Call {
                within: Some(number),
                ..Call::plain(symbol.name(), Usage::Mention, symbol.first_line)
            });
        }
    }
}
