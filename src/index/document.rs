//! What is indexed of one file.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::lang::{self, Facts};
use crate::repo::RepoPath;
use crate::text::Tokeniser;

/// The import key of a module that is named by position alone, such as `..` or `super`.
pub(super) const UNNAMED_MODULE: &str = ".";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// The terms of the content and of the path.
    Text,
    /// The terms of the name by which the file is imported.
    Name,
    Path,
    /// The terms of the names it defines.
    Defines,
    /// The names it defines, exactly, both bare and qualified.
    Symbols,
    /// The names it calls, exactly.
    Calls,
    /// Keys that narrow down which files can be importing a given one.
    Imports,
}

impl Field {
    pub(super) const ALL: [Field; 7] =
        [Field::Text, Field::Name, Field::Path, Field::Defines, Field::Symbols, Field::Calls, Field::Imports];
}

/// Identifies a file's text, line endings aside.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContentHash([u8; 12]);

impl ContentHash {
    pub fn of(text: &str) -> ContentHash {
        let mut hash = [0; 12];
        let unix_text = if text.contains('\r') { &text.replace("\r\n", "\n") } else { text };
        hash.copy_from_slice(&blake3::hash(unix_text.as_bytes()).as_bytes()[..12]);
        ContentHash(hash)
    }
}

impl std::fmt::Display for ContentHash {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

pub struct Document {
    /// Terms set off by blanks.
    pub fields: Vec<(Field, String)>,
    pub terms: u32,
    pub facts: Facts,
}

impl Document {
    pub fn new(path: &RepoPath, text: &str, facts: Facts, tokeniser: &mut Tokeniser) -> Document {
        let path_terms = tokeniser.joined_terms(path.as_str());
        let all_terms = tokeniser.joined_terms(text) + &path_terms;
        let names = || facts.symbols.iter().map(|symbol| symbol.name());
        let terms = memchr::memchr_iter(b' ', all_terms.as_bytes()).count() as u32;
        let fields = vec![
            (Field::Text, all_terms),
            (Field::Name, tokeniser.joined_terms(lang::module_name(path))),
            (Field::Path, path_terms),
            (Field::Defines, names().map(|name| tokeniser.joined_terms(name)).collect()),
            (Field::Symbols, distinct(names().chain(facts.symbols.iter().map(|symbol| symbol.qualified.as_str())))),
            (Field::Calls, distinct(facts.calls.iter().map(|call| call.name.as_str()))),
            (Field::Imports, distinct(import_keys(&facts))),
        ];
        Document { fields, terms, facts }
    }
}

/// The last two parts of each imported module's name, and the members taken from it.
fn import_keys(facts: &Facts) -> impl Iterator<Item = &str> {
    facts.imports.iter().filter(|import| !import.module.is_empty()).flat_map(|import| {
        let mut keys: Vec<&str> = module_parts(&import.module).rev().take(2).collect();
        if keys.is_empty() || matches!(import.module.as_str(), "super" | "crate") {
            keys.push(UNNAMED_MODULE);
        }
        keys.into_iter().chain(import.members.iter().map(String::as_str))
    })
}

pub(super) fn module_parts(module: &str) -> impl DoubleEndedIterator<Item = &str> {
    module.split(['/', '.', ' ', '@']).filter(|part| !part.is_empty())
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(" ")
}
