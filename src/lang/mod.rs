//! Text in, facts about that one file out. A language is a folder of tree-sitter queries plus an
//! import resolver; `extract.rs` lists the captures that a query may use.

mod extract;
mod facts;
mod fingerprint;
mod javascript;
mod parse;
mod python;
mod receivers;
mod rust;
mod scopes;

use std::sync::OnceLock;

use tree_sitter::{Node, Query};

use crate::repo::{Repo, RepoPath};
pub use facts::{Binds, Call, Facts, Import, Kind, Receiver, Symbol};
pub use fingerprint::Fingerprints;
use fingerprint::TokenRules;
pub use parse::parse;

static LANGUAGES: [&Language; 5] =
    [&javascript::JAVASCRIPT, &javascript::TSX, &javascript::TYPESCRIPT, &python::PYTHON, &rust::RUST];

pub struct Language {
    /// Languages of one family import and call each other.
    pub family: &'static str,
    extensions: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
    query_sources: &'static [&'static str],
    query: OnceLock<Query>,
    /// How a method refers to its own object or type.
    self_words: &'static [&'static str],
    /// How it refers to the type it extends.
    super_word: Option<&'static str>,
    token_rules: TokenRules,
    /// Turns a node captured as `@import` into what it brings into scope.
    read_import: fn(Node, &str) -> Vec<Import>,
    pub new_resolver: for<'a> fn(&'a dyn Files) -> Box<dyn Resolver + 'a>,
}

impl Language {
    pub fn of(path: &RepoPath) -> Option<&'static Language> {
        LANGUAGES.into_iter().find(|language| language.extensions.contains(&path.extension()))
    }

    /// `None` when the text is too large or too tangled to parse within bounds.
    pub fn facts(&self, text: &str) -> Option<Facts> {
        Some(extract::facts(self, &parse(&(self.grammar)(), text)?, text))
    }

    pub fn fingerprints(&self, text: &str) -> Option<Fingerprints> {
        let tree = parse(&(self.grammar)(), text)?;
        Some(Fingerprints::new(&self.token_rules, &tree, text, extract::facts(self, &tree, text).symbols))
    }

    fn query(&self) -> &Query {
        self.query.get_or_init(|| {
            Query::new(&(self.grammar)(), &self.query_sources.concat()).expect("a test compiles every query")
        })
    }
}

/// The files that imports may resolve to.
pub trait Files {
    fn repo(&self) -> &Repo;
    fn contains(&self, path: &RepoPath) -> bool;
    fn named(&self, file_name: &str) -> Vec<&RepoPath>;
}

/// Finds the file that a module name means, as the language's own tools would.
pub trait Resolver {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<RepoPath>;

    /// For languages in which a package's files are its members without being declared in it.
    fn submodule(&self, _package: &RepoPath, _name: &str) -> Option<RepoPath> {
        None
    }

    /// Whether a path may start with a module's name that was never imported, and an import with a local name.
    fn shares_scope_with_modules(&self) -> bool {
        false
    }
}

/// The name by which others know a file: its own, or its folder's if it is the folder's entry point.
pub fn module_name(path: &RepoPath) -> &str {
    let folder_name = path.folder().rsplit('/').next().unwrap_or_default();
    if is_entry_point(path) && !folder_name.is_empty() { folder_name } else { path.stem() }
}

pub fn family(path: &RepoPath) -> Option<&'static str> {
    Language::of(path).map(|language| language.family)
}

pub fn is_entry_point(path: &RepoPath) -> bool {
    matches!(path.stem(), "index" | "mod" | "__init__")
}

fn node_text<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

fn field_text<'a>(node: Node, field: &str, text: &'a str) -> Option<&'a str> {
    node.child_by_field_name(field).map(|child| node_text(child, text))
}

pub fn named_children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

#[cfg(test)]
mod tests;
