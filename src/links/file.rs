//! One file's facts, with its names ready to be looked up.

use std::cell::OnceCell;
use std::ops::Deref;

use compact_str::CompactString;

use super::owner_of;
use crate::index::stored_facts::{self, LazyList, Part};
use crate::index::{FileId, Index};
use crate::lang::web::{Mount, Request, Route, Url};
use crate::lang::{Call, Facts, Handover, Kind, Read, Symbol, Trigger};

pub struct FileFacts {
    /// Without the lists below, which hide its empty ones.
    facts: Facts,
    pub calls: LazyList<Call>,
    pub handovers: LazyList<Handover>,
    pub triggers: LazyList<Trigger>,
    pub reads: LazyList<Read>,
    pub bound_names: LazyList<CompactString>,
    pub routes: LazyList<Route>,
    pub mounts: LazyList<Mount>,
    pub requests: LazyList<Request>,
    pub url_constants: LazyList<(String, Url)>,
    /// The numbers of the symbols, in the order of their qualified names.
    by_name: OnceCell<Vec<u32>>,
}

impl FileFacts {
    pub(super) fn new(index: &Index, file: FileId) -> FileFacts {
        let symbols = index.stored(file, Part::Symbols);
        let scope = index.stored(file, Part::Scope);
        FileFacts {
            facts: stored_facts::declarations(&symbols, &scope),
            calls: index.stored(file, Part::Calls).into(),
            handovers: index.stored(file, Part::Handovers).into(),
            triggers: index.stored(file, Part::Triggers).into(),
            reads: index.stored(file, Part::Reads).into(),
            bound_names: index.stored(file, Part::BoundNames).into(),
            routes: index.stored(file, Part::Routes).into(),
            mounts: index.stored(file, Part::Mounts).into(),
            requests: index.stored(file, Part::Requests).into(),
            url_constants: index.stored(file, Part::UrlConstants).into(),
            by_name: OnceCell::new(),
        }
    }

    pub fn symbol(&self, number: u32) -> &Symbol {
        &self.facts.symbols[number as usize]
    }

    pub fn numbered(&self) -> impl Iterator<Item = (u32, &Symbol)> {
        (0..).zip(&self.facts.symbols)
    }

    /// The symbols of this qualified name, in source order.
    pub fn defining<'a>(&'a self, qualified: &'a str) -> impl Iterator<Item = (u32, &'a Symbol)> {
        let by_name = self.by_name.get_or_init(|| {
            let mut numbers: Vec<u32> = (0..self.facts.symbols.len() as u32).collect();
            numbers.sort_by_key(|&number| &self.symbol(number).qualified);
            numbers
        });
        let first =
            by_name.partition_point(|&number| self.symbol(number).qualified.as_str() < qualified);
        let from_there = by_name[first..]
            .iter()
            .map(|&number| (number, self.symbol(number)));
        from_there.take_while(move |(_, symbol)| symbol.qualified == qualified)
    }

    pub fn defines(&self, qualified: &str) -> bool {
        self.defining(qualified).next().is_some()
    }

    /// The qualified name of the symbol that has this name once its package is put before it.
    pub(super) fn with_full_name<'a>(&self, full_name: &'a str) -> Option<&'a str> {
        self.packages
            .iter()
            .filter_map(|package| full_name.strip_prefix(package.as_str())?.strip_prefix('.'))
            .chain([full_name])
            .find(|qualified| self.defines(qualified))
    }

    /// Also for a type that the file only adds members to.
    pub(super) fn full_name_of(&self, qualified: &str) -> String {
        match self.defining(qualified).next() {
            Some((_, symbol)) => self.full_name(symbol),
            None => Symbol::join(self.packages.last().map_or("", String::as_str), qualified),
        }
    }

    /// Whether a constant or a function has methods or values of its own, as an object does.
    pub(super) fn has_members(&self, qualified: &str) -> bool {
        let has_methods = self
            .symbols
            .iter()
            .any(|it| it.kind == Kind::Method && owner_of(&it.qualified) == Some(qualified));
        let mut variables = self.variables.iter();
        has_methods || variables.any(|it| owner_of(&it.qualified) == Some(qualified))
    }

    pub fn variable(&self, qualified: &str) -> Option<usize> {
        self.variables
            .binary_search_by(|variable| variable.qualified.as_str().cmp(qualified))
            .ok()
    }
}

impl Deref for FileFacts {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.facts
    }
}
