//! The definitions that a name in a question may mean, and how good an answer each would be.

use std::cell::RefCell;
use std::cmp::Reverse;

use foldhash::HashMap;

use super::FlowGraph;
use crate::index::{Field, FileId};
use crate::lang::{Kind, Meaning, Symbol};
use crate::links::SymbolId;

/// So many of the files that define a name are read before a search. It still knows the rest on
/// meeting them.
const MAX_FILES: usize = 40;

/// What speaks against a definition, in the search's unit, in which a plain call costs 10.
const STUB: u32 = 90;
const SECONDARY: u32 = 150;
const NOT_A_FUNCTION: u32 = 60;
const LOCAL: u32 = 15;
const INEXACT: u32 = 5;
/// Spread over the sizes of a body up to this many lines.
const SLIGHT: u32 = 8;

pub struct Endpoint {
    /// Dotted.
    name: String,
    only_in: Option<FileId>,
    /// The likeliest first.
    pub definitions: Vec<SymbolId>,
    /// Files that define the name and were not read.
    pub unread_files: usize,
    /// Each with what speaks against it. A type also stands for its members.
    pub(super) starts: Vec<(SymbolId, u32)>,
    texts: RefCell<HashMap<FileId, Box<str>>>,
}

impl FlowGraph<'_> {
    /// `name` may have its owners before it, and before those its package or module.
    pub fn end(&self, typed: &str, only_in: Option<FileId>) -> Endpoint {
        let name = Symbol::dotted(typed);
        let files = self.files_to_read(typed, &name, only_in);
        let mut end = Endpoint {
            name,
            only_in,
            definitions: Vec::new(),
            unread_files: files.len().saturating_sub(MAX_FILES),
            starts: Vec::new(),
            texts: RefCell::default(),
        };
        for &file in files.iter().take(MAX_FILES) {
            for (number, _) in self.links.facts(file).numbered() {
                let id = SymbolId { file, number };
                if let Some(penalty) = self.penalty(&end, id) {
                    end.starts.push((id, penalty));
                }
            }
        }
        end.starts.sort_by_key(|&(id, penalty)| {
            let size = self.links.facts(id.file).symbol(id.number).bytes.len();
            (penalty, Reverse(size))
        });
        for &(id, _) in &end.starts {
            if self
                .links
                .symbol_is(id, |it| self.is_named(&end, id.file, it))
            {
                end.definitions.push(id);
            }
        }
        end
    }

    /// The files of code that may define the name, source first.
    fn files_to_read(&self, typed: &str, dotted: &str, only_in: Option<FileId>) -> Vec<FileId> {
        let index = self.links.index;
        let mut files = match only_in {
            Some(file) => vec![file],
            None => self.files_defining(typed, dotted),
        };
        files.retain(|&file| {
            index.role(file).is_code || index.language(file).is_some_and(|it| it.has_imports())
        });
        files.sort_by_key(|&file| (index.role(file).is_secondary(), index.path(file)));
        files.dedup();
        files
    }

    fn files_defining(&self, typed: &str, dotted: &str) -> Vec<FileId> {
        let index = self.links.index;
        let mut files: Vec<FileId> = index.files_with(Field::Symbols, dotted).collect();
        files.extend(index.files_with(Field::Symbols, typed));
        if !files.is_empty() {
            return files;
        }
        // The index has whole names and last names, and this may be the end of a whole one.
        let qualifier = dotted.rsplit('.').nth(1).unwrap_or_default();
        let owning: Vec<FileId> = index.files_with(Field::Symbols, qualifier).collect();
        index
            .files_with(Field::Symbols, Symbol::last_name(dotted))
            .filter(|file| owning.contains(file) || index.path(*file).as_str().contains(qualifier))
            .collect()
    }

    /// What speaks against the symbol as the one that is meant. `None` if the name does not mean
    /// it.
    pub(super) fn penalty(&self, end: &Endpoint, id: SymbolId) -> Option<u32> {
        let facts = self.links.facts(id.file);
        let symbol = facts.symbol(id.number);
        if !self.is_named(end, id.file, symbol) && !self.is_of_named_type(end, id.file, symbol) {
            return None;
        }
        let mut penalty = SLIGHT.saturating_sub(symbol.last_line - symbol.first_line);
        if self.is_secondary(id.into()) {
            penalty += SECONDARY;
        }
        if symbol.kind.is_callable() && self.is_stub(end, id.file, symbol) {
            penalty += STUB;
        }
        if symbol.kind.is_value() || symbol.kind == Kind::Property {
            penalty += NOT_A_FUNCTION;
        }
        if symbol.local_to.is_some() {
            penalty += LOCAL;
        }
        if symbol.qualified != end.name {
            penalty += INEXACT;
        }
        Some(penalty)
    }

    /// Whether it is a method of a type that the name means.
    fn is_of_named_type(&self, end: &Endpoint, file: FileId, symbol: &Symbol) -> bool {
        if !symbol.kind.is_callable() {
            return false;
        }
        let Some(owner) = symbol.owner() else {
            return false;
        };
        let facts = self.links.facts(file);
        let mut owners = facts.defining(owner);
        owners.any(|(_, it)| it.kind.is_type() && self.is_named(end, file, it))
    }

    fn is_named(&self, end: &Endpoint, file: FileId, symbol: &Symbol) -> bool {
        if end.only_in.is_some_and(|only| only != file) || symbol.kind.is_outline() {
            return false;
        }
        let last_name = symbol.name().rsplit(':').next().unwrap_or_default();
        if !end.name.ends_with(last_name) {
            return false;
        }
        let qualified = Symbol::dotted(&symbol.qualified);
        if Symbol::ends_with_name(&qualified, &end.name) {
            return true;
        }
        end.name.contains('.')
            && self
                .module_names(file)
                .iter()
                .any(|module| Symbol::ends_with_name(&Symbol::join(module, &qualified), &end.name))
    }

    /// What may be typed before a name to say that it is this file's.
    fn module_names(&self, file: FileId) -> Vec<String> {
        let path = self.links.index.path(file);
        let folder = path.folder().replace('/', ".");
        let module = format!("{folder}.{}", path.stem());
        let mut names = vec![folder, module];
        names.extend_from_slice(&self.links.facts(file).packages);
        names
    }

    /// Whether a function has no body, or one that does nothing but refuse.
    fn is_stub(&self, end: &Endpoint, file: FileId, symbol: &Symbol) -> bool {
        if !symbol.has_body {
            return true;
        }
        let mut texts = end.texts.borrow_mut();
        let text = texts
            .entry(file)
            .or_insert_with(|| (*self.links.index.text(file)).into());
        let body = symbol.header.end as usize..symbol.bytes.end as usize;
        let mut code = text.get(body).unwrap_or_default();
        // A docstring is not code.
        if let Some(quotes) = self.links.grammar(file).and_then(|it| it.docstring_quotes)
            && let Some((_, rest)) = code.rsplit_once(quotes)
        {
            code = rest;
        }
        let mut statements = code.lines().filter(|line| is_statement(line));
        match statements.next() {
            None => true,
            Some(first) => statements.next().is_none() && self.is_placeholder(file, first),
        }
    }

    fn is_placeholder(&self, file: FileId, statement: &str) -> bool {
        let first = statement
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .find(|word| !word.is_empty());
        first.is_some_and(|word| self.links.vocabulary(file).has(word, Meaning::Placeholder))
    }
}

impl Endpoint {
    pub fn fixed_on(id: SymbolId) -> Endpoint {
        Endpoint {
            name: String::new(),
            only_in: Some(id.file),
            definitions: vec![id],
            unread_files: 0,
            starts: vec![(id, 0)],
            texts: RefCell::default(),
        }
    }
}

fn is_statement(line: &str) -> bool {
    line.contains(char::is_alphanumeric) && !line.trim_start().starts_with(['#', '/', '*'])
}
