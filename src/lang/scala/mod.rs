//! Scala 2 and 3. A class and its companion object count as one type.

mod words;

use tree_sitter::Node;

use super::{Grammar, Import, TokenRules, java, node_text};

pub const SCALA: Grammar = Grammar {
    directives: &["> using "],
    vocabulary: &words::VOCABULARY,
    read_import,
    token_rules: TokenRules {
        indented_blocks: &["indented_block", "indented_cases", "template_body"],
        statement_endings: &["_expression", "_definition"],
        ..TokenRules::literals(&[
            "string",
            "interpolated_string_expression",
            "character_literal",
        ])
    },
    chains_packages: true,
    call_method: Some("apply"),
    ..java::on_the_jvm(
        || tree_sitter_scala::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

/// `import a.b._`, `import a.{B, c => d}` or `import a.B as C, e.F`.
fn read_import(declaration: Node, text: &str) -> Vec<Import> {
    let written = node_text(declaration, text)
        .trim_start_matches("import")
        .replace("_root_.", "");
    let (prefix, selectors) = written.split_once('{').unwrap_or(("", &written));
    let mut imports = Vec::new();
    for selector in selectors.split([',', '}']) {
        let mut words = selector.split_whitespace();
        let Some(name) = words.next() else {
            continue;
        };
        let mut path = format!("{}{name}", prefix.trim());
        if let Some(module) = path.strip_suffix("._") {
            path = format!("{module}.*");
        }
        imports.push(Import::dotted(&path, words.nth(1)));
    }
    imports
}
