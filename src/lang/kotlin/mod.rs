//! Kotlin. An extension function is a member of the type that it extends.

mod words;

use std::sync::LazyLock;

use regex::Regex;

use super::grammar::blanked;
use super::{Grammar, TokenRules, groovy, java};

pub const KOTLIN: Grammar = Grammar {
    vocabulary: &words::VOCABULARY,
    constructor_names: &["constructor"],
    is_too_tangled: super::scanner_limits::kotlin,
    mask: without_misread_modifiers,
    read_import: java::read_import,
    finish: groovy::link_gradle_files,
    token_rules: TokenRules {
        statement_endings: &["_expression", "_declaration"],
        ..TokenRules::literals(&["string_literal", "character_literal"])
    },
    separators: &[".", "?.", "::"],
    implicit_parameter: Some(("it", "lambda_literal")),
    names_functions: false,
    has_functional_interfaces: true,
    imports_extensions: true,
    ..java::on_the_jvm(
        || tree_sitter_kotlin_sg::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

/// The grammar takes some rows of modifiers for infix calls, and ends a class at a comment before
/// its constructor.
fn without_misread_modifiers(text: &str) -> Option<String> {
    static MISREAD: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = [
            concat!(
                r"\b(?:public|internal|protected|private|open) (actual|expect|external) +",
                r"(?:constructor|class|val|var)\b",
            ),
            r"\b(actual|expect) +companion\b",
            r"\bclass \w+\s*\n((?:[ \t]*//.*\n)+)[ \t]*(?:[@\w]+\s+)*constructor\b",
        ];
        Regex::new(&patterns.join("|").replace(r"\b", r"(?-u:\b)")).expect("a valid pattern")
    });
    blanked(
        text,
        MISREAD
            .captures_iter(text)
            .filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range())),
    )
}
