//! GraphQL. The files of a schema and its documents share one set of names.

use super::{Grammar, Reach, TokenRules};

pub const GRAPHQL: Grammar = Grammar {
    token_rules: TokenRules::literals(&["string_value"]),
    separators: &[],
    reach: Reach::Package,
    imports_by_naming: true,
    ..Grammar::new(
        "graphql",
        || tree_sitter_graphql::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};
