//! Java. It shares its packages with Kotlin, Scala and Groovy, and they are found by what files
//! declare.

mod routing;
pub(super) mod words;

use tree_sitter::Node;

use super::{Grammar, Import, TokenRules, node_text};

pub const JAVA: Grammar = Grammar {
    other_names,
    vocabulary: &words::VOCABULARY,
    read_import,
    token_rules: TokenRules::literals(&["string_literal", "character_literal"]),
    separators: &[".", "::"],
    calls_variables: false,
    names_functions: false,
    has_functional_interfaces: true,
    ..on_the_jvm(
        || tree_sitter_java::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

pub const fn on_the_jvm(
    parser: fn() -> tree_sitter::Language,
    queries: &'static [&'static str],
) -> Grammar {
    Grammar {
        routing: &routing::ROUTING,
        ..Grammar::with_classes("jvm", parser, queries)
    }
}

/// `import static a.b.C as D;`, which Kotlin and Groovy write in the same way.
pub fn read_import(declaration: Node, text: &str) -> Vec<Import> {
    let statement = node_text(declaration, text)
        .split([';', '/'])
        .next()
        .unwrap_or_default()
        .replace('`', "");
    let words: Vec<&str> = statement
        .split_whitespace()
        .skip(1)
        .skip_while(|&word| word == "static")
        .collect();
    match words[..] {
        [] => Vec::new(),
        [path, "as", alias] => vec![Import::dotted(path, Some(alias))],
        _ => vec![Import::dotted(&words.concat(), None)],
    }
}

/// Lombok gives a field accessors, and templates, Kotlin and serialisers read an accessor as a field.
fn other_names(member: &str) -> Vec<String> {
    for prefix in ["get", "set", "is"] {
        if let Some(property) = member.strip_prefix(prefix)
            && property.starts_with(|c: char| c.is_ascii_uppercase())
        {
            return vec![property[..1].to_ascii_lowercase() + &property[1..]];
        }
    }
    let capitalised = crate::text::pascal_case(member);
    ["get", "set", "is"]
        .map(|prefix| format!("{prefix}{capitalised}"))
        .to_vec()
}
