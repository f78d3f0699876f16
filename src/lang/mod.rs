//! Text in, facts about that one file out. A language is a folder of tree-sitter queries plus an
//! import resolver, or for documents and settings, one function that gives their outline.

mod arity;
mod callbacks;
mod engine;
mod facts;
mod grammar;
mod resolve;
mod scanner_limits;
mod symbol;
mod value;
mod vocabulary;
pub mod web;

mod c;
mod components;
mod csharp;
mod dart;
mod elixir;
mod go;
mod graphql;
mod groovy;
mod java;
mod javascript;
mod kotlin;
mod lua;
mod outlines;
mod php;
mod python;
mod ruby;
mod rust;
mod scala;
mod shell;
mod swift;
mod templates;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use tree_sitter::{Node, Tree};

use crate::repo::RepoPath;
pub use arity::Arity;
pub use callbacks::{
    EventName, Handed, Handover, Position, Reference, Sink, Trigger, TriggerSource,
};
use engine::TokenRules;
pub use engine::{Fingerprints, NameUse, Piece, PieceKind, Spans, parse, sum_of_lines};
pub use facts::{Base, Binds, By, Call, Facts, Import, Read, Usage, Variable};
pub use grammar::{Grammar, Reach};
pub use resolve::{Files, Module, Resolver, bare_name, nearness, nearness_of};
pub use symbol::{Kind, Symbol};
pub use value::{Step, Value, is_type_parameter};
pub use vocabulary::{Meaning, Vocabulary};

/// Each language with the extensions, or else the whole names, of its files.
static LANGUAGES: [(&str, Extractor); 34] = [
    (
        "js jsx mjs cjs",
        Extractor::Grammar(&javascript::JAVASCRIPT),
    ),
    ("ts mts cts", Extractor::Grammar(&javascript::TYPESCRIPT)),
    ("tsx", Extractor::Grammar(&javascript::TSX)),
    (
        "vue svelte astro",
        Extractor::Grammar(&components::COMPONENT),
    ),
    ("py pyi pyw ipynb", Extractor::Grammar(&python::PYTHON)),
    ("go", Extractor::Grammar(&go::GO)),
    ("rs", Extractor::Grammar(&rust::RUST)),
    ("java", Extractor::Grammar(&java::JAVA)),
    ("kt kts", Extractor::Grammar(&kotlin::KOTLIN)),
    ("scala sc sbt", Extractor::Grammar(&scala::SCALA)),
    (
        "groovy gradle gvy Jenkinsfile",
        Extractor::Grammar(&groovy::GROOVY),
    ),
    ("cs", Extractor::Grammar(&csharp::CSHARP)),
    ("c h", Extractor::Grammar(&c::C)),
    (
        "cpp cc cxx c++ hpp hh hxx h++ ipp inl cu cuh",
        Extractor::Grammar(&c::CPP),
    ),
    ("m mm", Extractor::Grammar(&c::OBJECTIVE_C)),
    (
        "rb rake gemspec ru jbuilder Rakefile Gemfile",
        Extractor::Grammar(&ruby::RUBY),
    ),
    ("erb", Extractor::Grammar(&ruby::ERB)),
    ("php phtml", Extractor::Grammar(&php::PHP)),
    ("swift", Extractor::Grammar(&swift::SWIFT)),
    ("dart", Extractor::Grammar(&dart::DART)),
    ("lua", Extractor::Grammar(&lua::LUA)),
    ("ex exs", Extractor::Grammar(&elixir::ELIXIR)),
    ("sh bash zsh ksh bats", Extractor::Grammar(&shell::SHELL)),
    (
        "graphql graphqls gql",
        Extractor::Grammar(&graphql::GRAPHQL),
    ),
    ("sql ddl psql pgsql", Extractor::Outline(outlines::sql)),
    ("tf hcl", Extractor::Outline(outlines::terraform)),
    ("proto", Extractor::Outline(outlines::protobuf)),
    ("md markdown mdx", Extractor::Outline(outlines::markdown)),
    ("yml yaml", Extractor::Outline(outlines::yaml)),
    ("toml", Extractor::Outline(outlines::toml)),
    (
        "xml xsd xsl xslt wsdl csproj props targets xaml",
        Extractor::Outline(outlines::xml),
    ),
    ("env", Extractor::Outline(outlines::environment)),
    (
        "html htm jinja jinja2 j2",
        Extractor::Links(templates::django),
    ),
    ("haml slim", Extractor::Links(templates::rails)),
];
static QUERIES: [OnceLock<engine::FactsQuery>; LANGUAGES.len()] =
    [const { OnceLock::new() }; LANGUAGES.len()];
/// For pages, style sheets and other files without a grammar.
const WEB_ENTRY_POINTS: &[&str] = &["index"];

#[derive(Clone, Copy)]
enum Extractor {
    Grammar(&'static Grammar),
    Outline(fn(&str) -> Vec<Symbol>),
    /// A template, of which only the files that it names are read.
    Links(fn(&RepoPath, &str) -> Vec<Import>),
}

impl Extractor {
    fn entry_points(self) -> &'static [&'static str] {
        match self {
            Extractor::Grammar(grammar) => grammar.entry_points,
            _ => WEB_ENTRY_POINTS,
        }
    }
}

/// A position in the list of languages.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Language(u8);

impl Language {
    /// By the file's name, or by its text where the name leaves it open.
    pub fn of(path: &RepoPath, text: &str) -> Option<Language> {
        let key = match path.extension() {
            _ if path.is_env_file() => "env",
            "h" if c::is_objective_c(text) => "m",
            "m" if !text.is_empty() && !c::is_objective_c(text) => return None,
            "h" if c::is_cpp(text) => "hpp",
            "" => interpreter_extension(text).unwrap_or(path.name()),
            extension => extension,
        };
        // An extension is lower case and a whole name is not, so that a file called `go` is no Go.
        let is_whole_name = key == path.name();
        let position = LANGUAGES.iter().position(|(keys, _)| {
            keys.split(' ')
                .filter(|known| !is_whole_name || known.starts_with(char::is_uppercase))
                .any(|known| known.eq_ignore_ascii_case(key))
        })?;
        Some(Language(position as u8))
    }

    pub fn number(self) -> u8 {
        self.0
    }

    pub fn numbered(number: u8) -> Option<Language> {
        (usize::from(number) < LANGUAGES.len()).then_some(Language(number))
    }

    pub fn grammar(self) -> Option<&'static Grammar> {
        match self.extractor() {
            Extractor::Grammar(grammar) => Some(grammar),
            _ => None,
        }
    }

    pub fn has_symbols(self) -> bool {
        !matches!(self.extractor(), Extractor::Links(_))
    }

    pub fn has_imports(self) -> bool {
        !matches!(self.extractor(), Extractor::Outline(_))
    }

    /// `None` when the text is too large or too tangled to parse within bounds.
    pub fn facts(self, path: &RepoPath, text: &str) -> Option<Facts> {
        match self.extractor() {
            Extractor::Grammar(grammar) => self.read(grammar, text, |query, tree, code| {
                let mut facts = engine::facts(grammar, query, tree, code);
                (grammar.finish)(path, text, &mut facts);
                facts
            }),
            _ if text.len() > engine::MAX_PARSE_BYTES => None,
            Extractor::Outline(outline) => Some(Facts {
                symbols: outline(text),
                ..Facts::default()
            }),
            Extractor::Links(links) => Some(Facts {
                imports: links(path, text),
                ..Facts::default()
            }),
        }
    }

    pub fn fingerprints(self, path: &RepoPath, text: &str) -> Option<Fingerprints> {
        match self.extractor() {
            Extractor::Grammar(grammar) => self.read(grammar, text, |query, tree, code| {
                let (mut facts, context) =
                    engine::facts_and(grammar, query, tree, code, |it| it.context());
                (grammar.finish)(path, text, &mut facts);
                let masked = (grammar.mask)(text);
                let hashed = masked.as_deref().unwrap_or(text);
                let own_tree = if hashed == code {
                    tree.clone()
                } else {
                    engine::parse(&(grammar.parser)(), hashed)?
                };
                Some(Fingerprints::of_tokens(
                    grammar, &own_tree, text, &facts, context,
                ))
            })?,
            Extractor::Outline(_) => Some(Fingerprints::of_lines(
                text,
                self.facts(path, text)?.symbols,
            )),
            Extractor::Links(_) => None,
        }
    }

    /// Every name that may stand for a definition, in order. The facts keep only some.
    pub fn name_uses(self, text: &str) -> Option<Vec<NameUse>> {
        let grammar = self.grammar()?;
        self.read(grammar, text, |query, tree, code| {
            let (_, uses) = engine::facts_and(grammar, query, tree, code, |it| it.name_uses());
            uses
        })
    }

    /// `extract` is given the tree, and the masked text that it was parsed from.
    fn read<T>(
        self,
        grammar: &Grammar,
        text: &str,
        extract: impl FnOnce(&engine::FactsQuery, &Tree, &str) -> T,
    ) -> Option<T> {
        if text.len() > engine::MAX_PARSE_BYTES || (grammar.is_too_tangled)(text) {
            return None;
        }
        let parser = (grammar.parser)();
        let masked = (grammar.mask)(text);
        let code = masked.as_deref().unwrap_or(text);
        let masked_further = (grammar.mask_for_facts)(code);
        let code = masked_further.as_deref().unwrap_or(code);
        let query = QUERIES[usize::from(self.0)]
            .get_or_init(|| engine::FactsQuery::new(&parser, grammar.queries));
        let tree = engine::parse(&parser, code)?;
        Some(extract(query, &tree, code))
    }

    fn extractor(self) -> Extractor {
        LANGUAGES[usize::from(self.0)].1
    }
}

/// The usual extension for the program that a script's `#!` line names.
fn interpreter_extension(text: &str) -> Option<&'static str> {
    let mut programs = text.strip_prefix("#!")?.lines().next()?.split([' ', '/']);
    programs.find_map(|program| {
        match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "sh" | "bash" | "zsh" | "ksh" | "dash" => Some("sh"),
            "python" => Some("py"),
            "node" => Some("js"),
            "ruby" => Some("rb"),
            "php" => Some("php"),
            "lua" => Some("lua"),
            _ => None,
        }
    })
}

/// The name by which others know a file: its own, or its folder's if it is the folder's entry
/// point.
pub fn module_name(path: &RepoPath) -> &str {
    let folder_name = path.folder().rsplit('/').next().unwrap_or_default();
    if is_entry_point(path) && !folder_name.is_empty() {
        folder_name
    } else {
        path.stem()
    }
}

/// The family of a file's language, as far as its name tells.
pub fn family(path: &RepoPath) -> Option<&'static str> {
    Some(Language::of(path, "")?.grammar()?.family)
}

/// The words of a file's language, as far as its name tells.
pub fn vocabulary(path: &RepoPath) -> &'static Vocabulary {
    Vocabulary::of(Language::of(path, "").and_then(Language::grammar))
}

pub fn is_entry_point(path: &RepoPath) -> bool {
    let stem = path.stem();
    // Ranking asks this of many files, and telling the language costs more than ruling the stem
    // out.
    if !LANGUAGES
        .iter()
        .any(|(_, extractor)| extractor.entry_points().contains(&stem))
    {
        return false;
    }
    match Language::of(path, "") {
        Some(language) => language.extractor().entry_points().contains(&stem),
        None => WEB_ENTRY_POINTS.contains(&stem),
    }
}

fn node_text<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

fn field_text<'a>(node: Node, field: &str, text: &'a str) -> Option<&'a str> {
    node.child_by_field_name(field)
        .map(|child| node_text(child, text))
}

/// Gives the line, from 1, of any byte of `text`.
fn line_finder(text: &str) -> impl Fn(usize) -> u32 + use<> {
    let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    move |byte| line_ends.partition_point(|&end| end < byte) as u32 + 1
}

fn unquoted(literal: &str) -> &str {
    literal.trim_matches(['"', '\'', '`'])
}

pub fn named_children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

#[cfg(test)]
mod tests;
