//! What is indexed of one file.

use super::keys;
use crate::lang::{self, Facts, Language};
use crate::repo::RepoPath;
use crate::text::Tokeniser;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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
    /// The names it calls or mentions, exactly.
    Calls,
    /// Keys that narrow down which files can be importing a given one.
    Imports,
    /// Keys for what it adds to packages and to other files' types, and for the functions it hands
    /// over or runs.
    Members,
    /// The plain words of its text, exactly. Their terms are shared by too many other words.
    PlainWords,
}

/// Identifies a file's text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ContentHash(pub(super) [u8; 12]);

impl ContentHash {
    pub fn of(text: &str) -> ContentHash {
        let mut hash = [0; 12];
        hash.copy_from_slice(&blake3::hash(text.as_bytes()).as_bytes()[..12]);
        ContentHash(hash)
    }
}

impl std::fmt::Display for ContentHash {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for byte in self.0 {
            write!(f, "{byte:02x}")?;
        }
        Ok(())
    }
}

pub struct Document<'a> {
    /// What [`Field::Text`] holds.
    pub texts: [&'a str; 2],
    pub branches: u16,
    pub facts: Facts,
    path: &'a RepoPath,
    language: Option<Language>,
}

impl<'a> Document<'a> {
    pub fn new(path: &'a RepoPath, text: &'a str, language: Option<Language>) -> Document<'a> {
        let facts = language.map_or_else(Facts::default, |language| {
            language.facts(path, text).unwrap_or_else(Facts::unread)
        });
        Document {
            texts: [text, path.as_str()],
            branches: branches(text),
            facts,
            path,
            language,
        }
    }

    /// The terms of every field but those of its text, with repeats.
    pub fn for_each_term(&self, tokeniser: &mut Tokeniser, mut visit: impl FnMut(Field, &str)) {
        let Document { facts, path, .. } = self;
        tokeniser.for_each_term(lang::module_name(path), |term| visit(Field::Name, term));
        tokeniser.for_each_term(path.as_str(), |term| visit(Field::Path, term));
        for symbol in &facts.symbols {
            visit(Field::Symbols, symbol.name());
            if !symbol.kind.is_outline() {
                visit(Field::Symbols, &symbol.qualified);
                tokeniser.for_each_term(symbol.name(), |term| visit(Field::Defines, term));
            }
        }
        for call in &facts.calls {
            visit(Field::Calls, &call.name);
        }
        for key in facts.imports.iter().flat_map(keys::of_import) {
            visit(Field::Imports, key);
        }
        if let Some(grammar) = self.language.and_then(Language::grammar) {
            for key in keys::members(grammar, facts) {
                visit(Field::Members, &key);
            }
        }
    }
}

fn branches(text: &str) -> u16 {
    let count = text.lines().filter(|line| opens_a_branch(line)).count();
    count.try_into().unwrap_or(u16::MAX)
}

fn opens_a_branch(line: &str) -> bool {
    let line = line.trim_ascii_start();
    let after = ["if", "for", "while", "unless", "guard"]
        .iter()
        .find_map(|word| line.strip_prefix(word));
    after.is_some_and(|rest| rest.starts_with([' ', '(']))
}
