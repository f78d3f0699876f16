//! C, C++ and Objective-C. A name that is not `static` is known to the whole program, so a call reaches both its
//! prototype and its definition, whichever headers lie between.

pub(super) mod conditionals;
mod includes;
mod macros;
mod objective_c;
mod words;

use tree_sitter::Node;

use super::grammar::blanked;
use super::{Binds, Facts, Grammar, Import, Kind, Reach, TokenRules, field_text, node_text};
use crate::repo::RepoPath;
pub use objective_c::is_objective_c;

const SHARED_QUERY: &str = include_str!("facts.scm");

pub const C: Grammar = Grammar {
    vocabulary: &words::C,
    self_words: &[],
    implicit_self: false,
    overloads: false,
    ..dialect(|| tree_sitter_c::LANGUAGE.into(), &[SHARED_QUERY])
};
pub const CPP: Grammar = dialect(
    || tree_sitter_cpp::LANGUAGE.into(),
    &[SHARED_QUERY, include_str!("cpp.scm")],
);
pub const OBJECTIVE_C: Grammar = Grammar {
    vocabulary: &words::OBJECTIVE_C,
    self_words: &["self"],
    super_word: Some("super"),
    overloads: false,
    body_kinds: &[
        "method_declaration",
        "property_declaration",
        "implementation_definition",
        "@end",
    ],
    message_kind: Some("message_expression"),
    other_names: objective_c::setter_of_property,
    mask_for_facts: objective_c::without_macros,
    ..dialect(
        || tree_sitter_objc::LANGUAGE.into(),
        &[include_str!("objc.scm"), SHARED_QUERY],
    )
};

const fn dialect(
    parser: fn() -> tree_sitter::Language,
    queries: &'static [&'static str],
) -> Grammar {
    Grammar {
        directives: &["NOLINT"],
        vocabulary: &words::CPP,
        body_kinds: &["field_initializer_list"],
        mask: without_preprocessing,
        mask_for_facts: |text| blanked(text, macros::launches_and_regions(text)),
        stamped_name: macros::heading_macro,
        read_import,
        finish: |path, text, facts| {
            macros::name_by_arguments(text, facts);
            hide_static_names(path, text, facts);
            macros::read_calls_in_bodies(text, facts);
        },
        new_resolver: |files| Box::new(includes::Includes::new(files)),
        token_rules: TokenRules {
            // A blank after a macro's name decides whether it takes arguments.
            statement_endings: &["preproc_params", "preproc_def", "preproc_function_def"],
            ..TokenRules::literals(&[
                "string_literal",
                "raw_string_literal",
                "char_literal",
                "preproc_arg",
            ])
        },
        separators: &[".", "->", "::"],
        super_word: None,
        reach: Reach::OuterPackages,
        open_types: true,
        imports_by_naming: false,
        strings_are_pointers: true,
        ..Grammar::with_classes("c", parser, queries)
    }
}

/// Headers of both languages end in `.h`.
pub fn is_cpp(header: &str) -> bool {
    let starts = [
        "class ",
        "namespace ",
        "template <",
        "template<",
        "public:",
        "using ",
    ];
    header.lines().any(|line| {
        starts
            .iter()
            .any(|start| line.trim_start().starts_with(start))
    }) || header.contains("std::")
}

fn without_preprocessing(text: &str) -> Option<String> {
    // With the markers gone, more branches end where a declaration does.
    let unmarked = blanked(text, macros::markers(text));
    let code = unmarked.as_deref().unwrap_or(text);
    blanked(code, conditionals::breaking_the_syntax(code)).or(unmarked)
}

fn read_import(node: Node, text: &str) -> Vec<Import> {
    if let Some(path) = field_text(node, "path", text) {
        return vec![Import::new(path.trim_matches('"'), &[], Binds::Nothing)];
    }
    let written = node_text(node, text).replace("::", ".");
    let words: Vec<&str> = written
        .split([' ', ';', '='])
        .map(|it| it.trim_matches('.'))
        .filter(|it| !it.is_empty())
        .collect();
    match words[..] {
        ["using", "namespace", path] => vec![Import::new(path, &[], Binds::Everything)],
        ["using", path] => vec![Import::dotted(path, None)],
        ["namespace", alias, path] => vec![Import::dotted(path, Some(alias))],
        _ => Vec::new(),
    }
}

/// What a header declares belongs to every file that includes it. Elsewhere, only some functions
/// and variables do.
fn hide_static_names(path: &RepoPath, text: &str, facts: &mut Facts) {
    let has_open_classes = matches!(path.extension(), "m" | "mm");
    if !has_open_classes && !matches!(path.extension(), "c" | "cpp" | "cc" | "cxx" | "c++" | "cu") {
        return;
    }
    for symbol in facts
        .symbols
        .iter_mut()
        .filter(|symbol| symbol.owner().is_none() && !(has_open_classes && symbol.kind.is_type()))
    {
        let before_name = text
            .get(symbol.bytes.start as usize..symbol.name_end as usize)
            .unwrap_or_default();
        symbol.is_private |= !matches!(symbol.kind, Kind::Function | Kind::Variable)
            || before_name.split_whitespace().any(|word| word == "static");
    }
}
