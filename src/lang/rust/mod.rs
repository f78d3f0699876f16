//! Rust. `mod x;` binds `x` to a file, so a path such as `crate::a::b` is followed member by member
//! and only its first segment needs the resolver.

mod imports;
mod macros;
mod modules;
mod routing;
mod words;

use super::{Facts, Grammar, Kind, Reach, Step, TokenRules};
use crate::repo::RepoPath;

pub const RUST: Grammar = Grammar {
    preambles: &["#!["],
    vocabulary: &words::VOCABULARY,
    routing: &routing::ROUTING,
    body_kinds: &["field_initializer_list"],
    entry_points: &["mod"],
    test_module: Some("tests"),
    separators: &[".", "::"],
    self_words: &["self", "Self"],
    super_word: None,
    reach: Reach::Modules,
    declares_apart: true,
    paths_start_at_modules: true,
    imports_by_position: true,
    token_rules: TokenRules {
        literals: &["string_literal", "raw_string_literal", "char_literal"],
        either_quote: false,
        indented_blocks: &[],
        statement_endings: &[],
        one_item_tuples: &[
            "tuple_expression",
            "tuple_type",
            "tuple_pattern",
            "token_tree",
        ],
        line_continuation: None,
        is_layout: |token, parent, _| token == "," && parent.kind() == "match_arm",
    },
    mask: macros::without_feature_macros,
    mask_for_facts: macros::without_other_wrappers,
    read_import: imports::read,
    finish,
    new_resolver: |files| Box::new(modules::RustResolver::new(files)),
    ..Grammar::new(
        "rust",
        || tree_sitter_rust::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

/// How the module of a `mod` declaration is written, to tell it from a crate's name.
const CHILD_PREFIX: &str = "./";

/// In an inline module, `super::f()` has not yet left the file.
fn finish(_path: &RepoPath, _text: &str, facts: &mut Facts) {
    let modules: Vec<_> = facts
        .symbols
        .iter()
        .filter(|it| it.kind == Kind::Module && it.owner().is_none())
        .collect();
    for call in &mut facts.calls {
        if let Some(on) = &mut call.on
            && on.steps().next() == Some(Step::Name("super"))
            && modules
                .iter()
                .any(|module| (module.first_line..=module.last_line).contains(&call.line))
        {
            *on = on.starting_from(Step::Name("self").into());
        }
    }
}
