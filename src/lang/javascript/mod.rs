//! JavaScript and TypeScript, with and without JSX. Modules resolve as a bundler would resolve
//! them.

mod angular;
mod bundlers;
mod imports;
mod modules;
mod next;
mod routing;
mod words;

use tree_sitter::Node;

use super::{Grammar, Reach, Symbol, TokenRules};

const SHARED_QUERY: &str = include_str!("facts.scm");
const JSX_QUERY: &str = include_str!("jsx.scm");
const TYPESCRIPT_QUERY: &str = include_str!("typescript.scm");

pub const JAVASCRIPT: Grammar = Grammar {
    // A script without modules shares its top-level names with the others on the page.
    reach: Reach::Loaded,
    ..dialect(
        || tree_sitter_javascript::LANGUAGE.into(),
        &[SHARED_QUERY, include_str!("javascript.scm"), JSX_QUERY],
    )
};
pub const TYPESCRIPT: Grammar = dialect(
    || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    &[SHARED_QUERY, TYPESCRIPT_QUERY],
);
pub const TSX: Grammar = dialect(
    || tree_sitter_typescript::LANGUAGE_TSX.into(),
    &[SHARED_QUERY, TYPESCRIPT_QUERY, JSX_QUERY],
);

const fn dialect(
    parser: fn() -> tree_sitter::Language,
    queries: &'static [&'static str],
) -> Grammar {
    Grammar {
        directives: &[
            "@ts-",
            "@jsx",
            "@flow",
            "<reference ",
            "@__PURE__",
            "__PURE__",
            "webpackChunkName:",
            "webpackIgnore:",
            "webpackMode:",
            "@vite-ignore",
            "@jest-environment",
            "@vitest-environment",
            "@ngInject",
            "eslint-disable",
        ],
        preambles: &["\"use ", "'use "],
        declares_apart: true,
        tag_name,
        token_rules: TokenRules {
            literals: &[
                "string",
                "template_string",
                "template_literal_type",
                "regex",
            ],
            either_quote: true,
            indented_blocks: &[],
            statement_endings: &[
                "_statement",
                "_declaration",
                "field_definition",
                "_signature",
            ],
            one_item_tuples: &[],
            line_continuation: None,
            is_layout,
        },
        read_import: imports::read,
        finish: next::add_routes,
        stamped_name: without_arrow_members,
        new_resolver: |files| Box::new(modules::NodeResolver::new(files)),
        vocabulary: &words::VOCABULARY,
        routing: &routing::ROUTING,
        constructor_names: &["constructor"],
        entry_points: &["index", "mod"],
        default_export: Some("default"),
        attribute_kind: Some("jsx_attribute"),
        injects_only_services: true,
        ..Grammar::new("javascript", parser, queries)
    }
}

/// A stamp may have what lies in `{ add: () => .. }` under the object's holder alone.
fn without_arrow_members(symbol: &Symbol, all: &[Symbol], text: &str) -> Option<String> {
    let mut name = symbol.qualified.clone();
    let mut around = symbol.local_to;
    while let Some(outer) = around.map(|it| &all[it as usize]) {
        let after_name = text.get(outer.name_end as usize..outer.header.end as usize);
        let is_arrow = after_name.is_some_and(|it| it.starts_with(':') && !it.contains("function"));
        if is_arrow && let Some(rest) = name.strip_prefix(&format!("{}.", outer.qualified)) {
            name = Symbol::join(outer.owner().unwrap_or_default(), rest);
        }
        around = outer.local_to;
    }
    (name != symbol.qualified).then_some(name)
}

fn is_layout(token: &str, parent: Node, grandparent: &str) -> bool {
    match (token, parent.kind(), grandparent) {
        (";", kind, _) => kind != "for_statement",
        // `x => y` and `(x) => y`.
        ("(" | ")", "formal_parameters", "arrow_function") => {
            only_child(parent).is_some_and(|it| it.descendant_count() <= 2)
        }
        ("(" | ")", "parenthesized_expression", "return_statement" | "variable_declarator") => {
            only_child(parent).is_some_and(|it| it.kind() != "sequence_expression")
        }
        _ => false,
    }
}

fn only_child(parent: Node) -> Option<Node> {
    if parent.named_child_count() != 1 {
        return None;
    }
    parent.named_child(0)
}

/// `<my-button` for the component `MyButton`.
fn tag_name(name: &str) -> Option<String> {
    let parts = crate::text::parts(name);
    let is_component = name.starts_with(char::is_uppercase) && !name.contains('_');
    (is_component && parts.len() > 1).then(|| format!("<{}", parts.join("-").to_lowercase()))
}
