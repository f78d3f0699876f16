//! JavaScript and TypeScript, with and without JSX. Modules resolve as a bundler would resolve them.

mod imports;

use std::sync::OnceLock;

use oxc_resolver::{ResolveOptions, TsconfigDiscovery};
use tree_sitter::Node;

use super::{Files, Language, Resolver, TokenRules};
use crate::repo::RepoPath;

const SHARED_QUERY: &str = include_str!("facts.scm");
const JSX_QUERY: &str = include_str!("jsx.scm");
const TYPESCRIPT_QUERY: &str = include_str!("typescript.scm");

pub static JAVASCRIPT: Language = dialect(
    &["js", "jsx", "mjs", "cjs"],
    || tree_sitter_javascript::LANGUAGE.into(),
    &[SHARED_QUERY, include_str!("javascript.scm"), JSX_QUERY],
);
pub static TYPESCRIPT: Language = dialect(
    &["ts", "mts", "cts"],
    || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    &[SHARED_QUERY, TYPESCRIPT_QUERY],
);
pub static TSX: Language =
    dialect(&["tsx"], || tree_sitter_typescript::LANGUAGE_TSX.into(), &[SHARED_QUERY, TYPESCRIPT_QUERY, JSX_QUERY]);

const fn dialect(
    extensions: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
    query_sources: &'static [&'static str],
) -> Language {
    Language {
        family: "javascript",
        extensions,
        grammar,
        query_sources,
        query: OnceLock::new(),
        self_words: &["this"],
        super_word: Some("super"),
        token_rules: TokenRules {
            literals: &["string", "template_string", "template_literal_type", "regex"],
            either_quote: true,
            indented_blocks: &[],
            statement_endings: &["_statement", "_declaration", "field_definition", "_signature"],
            one_item_tuples: &[],
            is_layout,
        },
        read_import: imports::read,
        new_resolver: |files| Box::new(Modules::new(files)),
    }
}

fn is_layout(token: &str, parent: Node, grandparent: &str) -> bool {
    let only_child = || parent.named_child(0).filter(|_| parent.named_child_count() == 1);
    match (token, parent.kind(), grandparent) {
        (";", kind, _) => kind != "for_statement",
        // `x => y` and `(x) => y`.
        ("(" | ")", "formal_parameters", "arrow_function") => only_child().is_some_and(|it| it.descendant_count() <= 2),
        ("(" | ")", "parenthesized_expression", "return_statement" | "variable_declarator") => {
            only_child().is_some_and(|it| it.kind() != "sequence_expression")
        }
        _ => false,
    }
}

struct Modules<'a> {
    files: &'a dyn Files,
    with_tsconfig: oxc_resolver::Resolver,
    /// A tsconfig that extends a package which is not installed fails every lookup; this one still works.
    plain: oxc_resolver::Resolver,
}

impl<'a> Modules<'a> {
    fn new(files: &'a dyn Files) -> Modules<'a> {
        let owned = |items: &[&str]| items.iter().map(|&item| item.to_owned()).collect::<Vec<_>>();
        let options = ResolveOptions {
            extensions: owned(&[".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".json"]),
            // TypeScript sources import each other by the names they will have once compiled.
            extension_alias: vec![
                (".js".to_owned(), owned(&[".ts", ".tsx", ".js", ".jsx"])),
                (".jsx".to_owned(), owned(&[".tsx", ".jsx"])),
                (".mjs".to_owned(), owned(&[".mts", ".mjs"])),
                (".cjs".to_owned(), owned(&[".cts", ".cjs"])),
            ],
            condition_names: owned(&["source", "import", "require", "node"]),
            main_fields: owned(&["source", "module", "main"]),
            ..ResolveOptions::default()
        };
        let with_tsconfig = ResolveOptions { tsconfig: Some(TsconfigDiscovery::Auto), ..options.clone() };
        Modules {
            files,
            with_tsconfig: oxc_resolver::Resolver::new(with_tsconfig),
            plain: oxc_resolver::Resolver::new(options),
        }
    }
}

impl Resolver for Modules<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<RepoPath> {
        let repo = self.files.repo();
        let importer = repo.absolute(importer);
        let folder = importer.parent()?;
        let found = self.with_tsconfig.resolve_file(&importer, name).or_else(|_| self.plain.resolve(folder, name));
        repo.relative(found.ok()?.path()).filter(|path| self.files.contains(path))
    }
}
