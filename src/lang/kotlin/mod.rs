//! Kotlin. An extension function is a member of the type that it extends.

use super::{Grammar, TokenRules, groovy, java};

pub const KOTLIN: Grammar = Grammar {
    is_too_tangled: super::tangles::kotlin,
    read_import: java::read_import,
    finish: groovy::link_gradle_files,
    token_rules: TokenRules {
        statement_endings: &["_expression", "_declaration"],
        ..TokenRules::literals(&["string_literal", "character_literal"])
    },
    separators: &[".", "?.", "::"],
    implicit_parameter: Some(("it", "lambda_literal")),
    ..Grammar::with_classes(java::FAMILY, || tree_sitter_kotlin_sg::LANGUAGE.into(), &[include_str!("facts.scm")])
};
