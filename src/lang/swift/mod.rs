//! Swift. Files name each other's types without imports, and extensions add to a type from
//! anywhere.

mod words;

use tree_sitter::Node;

use super::{Binds, Files, Grammar, Import, Module, Resolver, TokenRules, node_text};
use crate::repo::RepoPath;

pub const SWIFT: Grammar = Grammar {
    directives: &["swift-tools-version", "sourcery:", "swiftlint:"],
    vocabulary: &words::VOCABULARY,
    constructor_names: &["init"],
    sigils: &['$'],
    read_import,
    new_resolver: |files| Box::new(SwiftResolver { files }),
    token_rules: TokenRules {
        statement_endings: &["_expression", "_statement", "_declaration"],
        ..TokenRules::literals(&[
            "line_string_literal",
            "multi_line_string_literal",
            "raw_string_literal",
            "regex_literal",
        ])
    },
    self_words: &["self", "Self"],
    implicit_parameter: Some(("$0", "lambda_literal")),
    open_types: true,
    labels_arguments: true,
    ..Grammar::with_classes(
        "swift",
        || tree_sitter_swift::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

fn read_import(declaration: Node, text: &str) -> Vec<Import> {
    let module = node_text(declaration, text)
        .split_whitespace()
        .next_back()
        .and_then(|path| path.split('.').next());
    module
        .map(|module| Import::new(module, &[], Binds::Nothing))
        .into_iter()
        .collect()
}

struct SwiftResolver<'a> {
    files: &'a dyn Files,
}

impl Resolver for SwiftResolver<'_> {
    /// All of the repository's own targets share the outermost package.
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        for manifest in self.files.upwards(importer, "Package.swift") {
            let text = self.files.text(&manifest).unwrap_or_default();
            if text.contains(&format!("name: \"{name}\"")) {
                return Some(Module::Package(String::new()));
            }
        }
        None
    }
}
