//! What is indexed of one file.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::keys;
use crate::lang::{self, Facts, Language, Symbol};
use crate::repo::RepoPath;
use crate::text::Tokeniser;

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
    /// Keys for what it adds to packages and to other files' types.
    Members,
}

impl Field {
    pub(super) const ALL: [Field; 8] = [
        Field::Text,
        Field::Name,
        Field::Path,
        Field::Defines,
        Field::Symbols,
        Field::Calls,
        Field::Imports,
        Field::Members,
    ];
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
    pub branches: u16,
    pub facts: Facts,
}

impl Document {
    pub fn new(path: &RepoPath, text: &str, language: Option<Language>, tokeniser: &mut Tokeniser) -> Document {
        let facts =
            language.map_or_else(Facts::default, |language| language.facts(path, text).unwrap_or_else(Facts::unread));
        let members =
            language.and_then(Language::grammar).map(|grammar| keys::members(grammar, &facts)).unwrap_or_default();
        let path_terms = tokeniser.joined_terms(path.as_str());
        let all_terms = tokeniser.joined_terms(text) + &path_terms;
        let symbols = || facts.symbols.iter().filter(|symbol| !symbol.kind.is_outline());
        let names = || symbols().map(|symbol| symbol.name());
        let terms = memchr::memchr_iter(b' ', all_terms.as_bytes()).count() as u32;
        let fields = vec![
            (Field::Text, all_terms),
            (Field::Name, tokeniser.joined_terms(lang::module_name(path))),
            (Field::Path, path_terms),
            (Field::Defines, names().map(|name| tokeniser.joined_terms(name)).collect()),
            (
                Field::Symbols,
                distinct(facts.symbols.iter().map(Symbol::name).chain(symbols().map(|it| it.qualified.as_str()))),
            ),
            (Field::Calls, distinct(facts.calls.iter().map(|call| call.name.as_str()))),
            (Field::Imports, distinct(facts.imports.iter().flat_map(keys::of_import))),
            (Field::Members, distinct(members.iter().map(String::as_str))),
        ];
        Document { fields, terms, branches: branches(text), facts }
    }
}

fn branches(text: &str) -> u16 {
    let opens_one = |line: &&str| {
        let after = ["if", "for", "while", "unless", "guard"]
            .iter()
            .find_map(|word| line.trim_ascii_start().strip_prefix(word));
        after.is_some_and(|rest| rest.starts_with([' ', '(']))
    };
    text.lines().filter(opens_one).count().try_into().unwrap_or(u16::MAX)
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.collect::<BTreeSet<_>>().into_iter().map(keys::symbol).collect::<Vec<_>>().join(" ")
}
