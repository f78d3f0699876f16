//! The definitions that a name in a question may mean, and how good an answer each would be.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::Flow;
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

pub struct End {
    /// Dotted.
    name: String,
    only_in: Option<FileId>,
    /// The likeliest first.
    pub definitions: Vec<SymbolId>,
    /// Files that define the name and were not read.
    pub unread_files: usize,
    /// Each with what speaks against it. A type also stands for its members.
    pub(super) starts: Vec<(SymbolId, u32)>,
    texts: RefCell<HashMap<FileId, Rc<str>>>,
}

impl Flow<'_> {
    /// `name` may have its owners before it, and before those its package or module.
    pub fn end(&self, typed: &str, only_in: Option<FileId>) -> End {
        let (index, name) = (self.links.index, Symbol::dotted(typed));
        let holding = |name: &str| index.files_with(Field::Symbols, name).collect::<Vec<_>>();
        let mut files = only_in.map_or_else(
            || [holding(&name), holding(typed)].concat(),
            |file| vec![file],
        );
        if files.is_empty() {
            // The index has whole names and last names, and this may be the end of a whole one.
            let qualifier = name.rsplit('.').nth(1).unwrap_or_default();
            let owning = holding(qualifier);
            files = holding(Symbol::last_name(&name));
            files.retain(|file| {
                owning.contains(file) || index.path(*file).as_str().contains(qualifier)
            });
        }
        files.retain(|&file| index.language(file).is_some_and(|it| it.has_imports()));
        files.sort_by_key(|&file| (index.role(file).is_secondary(), index.path(file)));
        files.dedup();
        let unread_files = files.len().saturating_sub(MAX_FILES);
        let mut end = End {
            name,
            only_in,
            definitions: Vec::new(),
            unread_files,
            starts: Vec::new(),
            texts: RefCell::default(),
        };
        for &file in files.iter().take(MAX_FILES) {
            let facts = self.links.facts(file);
            let named = facts
                .numbered()
                .map(|(number, _)| SymbolId { file, number });
            let named: Vec<_> = named
                .filter_map(|id| Some((id, self.doubt(&end, id)?)))
                .collect();
            end.starts.extend(named);
        }
        let size = |id: SymbolId| self.links.facts(id.file).symbol(id.number).bytes.len();
        end.starts
            .sort_by_key(|&(id, doubt)| (doubt, std::cmp::Reverse(size(id))));
        let is_named = |&id: &SymbolId| {
            self.is_named(&end, id.file, self.links.facts(id.file).symbol(id.number))
        };
        end.definitions = end
            .starts
            .iter()
            .map(|&(id, _)| id)
            .filter(is_named)
            .collect();
        end
    }

    /// `None` if the name does not mean this symbol.
    pub(super) fn doubt(&self, end: &End, id: SymbolId) -> Option<u32> {
        let facts = self.links.facts(id.file);
        let symbol = facts.symbol(id.number);
        let is_of_the_type = || {
            let mut owners = symbol
                .owner()
                .into_iter()
                .flat_map(|owner| facts.defining(owner));
            symbol.kind.is_callable()
                && owners.any(|(_, it)| it.kind.is_type() && self.is_named(end, id.file, it))
        };
        if !self.is_named(end, id.file, symbol) && !is_of_the_type() {
            return None;
        }
        let is_secondary = self.links.index.role(id.file).is_secondary() || self.is_test(id.into());
        let doubts = [
            (is_secondary, SECONDARY),
            (
                symbol.kind.is_callable() && self.is_stub(end, id.file, symbol),
                STUB,
            ),
            (
                symbol.kind.is_value() || symbol.kind == Kind::Property,
                NOT_A_FUNCTION,
            ),
            (symbol.local_to.is_some(), LOCAL),
            (symbol.qualified != end.name, INEXACT),
        ];
        let slightness = SLIGHT.saturating_sub(symbol.last_line - symbol.first_line);
        Some(
            doubts
                .iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, doubt)| doubt)
                .sum::<u32>()
                + slightness,
        )
    }

    fn is_named(&self, end: &End, file: FileId, symbol: &Symbol) -> bool {
        if end.only_in.is_some_and(|only| only != file)
            || symbol.kind.is_outline()
            || !end
                .name
                .ends_with(symbol.name().rsplit(':').next().unwrap_or_default())
        {
            return false;
        }
        let qualified = Symbol::dotted(&symbol.qualified);
        let in_module = || {
            let path = self.links.index.path(file);
            [
                path.folder().replace('/', "."),
                format!("{}.{}", path.folder().replace('/', "."), path.stem()),
            ]
            .into_iter()
            .chain(self.links.facts(file).packages.clone())
            .any(|module| Symbol::ends_with_name(&Symbol::join(&module, &qualified), &end.name))
        };
        Symbol::ends_with_name(&qualified, &end.name) || (end.name.contains('.') && in_module())
    }

    /// Whether a function has no body, or one that does nothing but refuse.
    fn is_stub(&self, end: &End, file: FileId, symbol: &Symbol) -> bool {
        let text = end
            .texts
            .borrow_mut()
            .entry(file)
            .or_insert_with(|| (*self.links.index.text(file)).into())
            .clone();
        let body = text
            .get(symbol.header.end as usize..symbol.bytes.end as usize)
            .unwrap_or_default();
        // A docstring is not code.
        let quotes = self
            .links
            .grammar(file)
            .and_then(|grammar| grammar.docstring_quotes);
        let code = quotes
            .and_then(|quotes| body.rsplit_once(quotes))
            .map_or(body, |(_, rest)| rest);
        let is_code = |line: &&str| {
            line.contains(char::is_alphanumeric) && !line.trim_start().starts_with(['#', '/', '*'])
        };
        let statements: Vec<&str> = code.lines().filter(is_code).take(2).collect();
        !symbol.has_body
            || statements.is_empty()
            || (statements.len() == 1 && self.is_placeholder(file, statements[0]))
    }

    fn is_placeholder(&self, file: FileId, statement: &str) -> bool {
        let first = statement
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .find(|word| !word.is_empty());
        first.is_some_and(|word| self.links.vocabulary(file).has(word, Meaning::Placeholder))
    }
}

impl End {
    pub fn fixed_on(id: SymbolId) -> End {
        let (name, texts) = Default::default();
        End {
            name,
            only_in: Some(id.file),
            definitions: vec![id],
            unread_files: 0,
            starts: vec![(id, 0)],
            texts,
        }
    }
}
