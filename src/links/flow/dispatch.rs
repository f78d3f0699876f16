//! The links from a call to the methods that may run in place of the one that it names.

use std::rc::Rc;

use super::{FileLine, FlowGraph, Link, LinkKind, Node};
use crate::index::{Field, FileId, keys};
use crate::lang::{Call, Kind, Step, Symbol};
use crate::links::callees::Callees;
use crate::links::{SymbolId, Target};

/// So many files are searched for the overrides of one method.
const MAX_OVERRIDING_FILES: usize = 60;

impl FlowGraph<'_> {
    /// The methods that may run in place of this one.
    pub fn implementations(&self, id: SymbolId) -> Rc<[SymbolId]> {
        let facts = self.links.facts(id.file);
        let symbol = facts.symbol(id.number);
        if symbol.kind != Kind::Method || self.links.is_constructor(id.file, symbol) {
            return Rc::default();
        }
        let Some(owner) = symbol.owner() else {
            return Rc::default();
        };
        let callees = Callees {
            symbols: vec![id],
            receivers: self.links.own_type(id.file, owner),
            ..Callees::default()
        };
        self.overrides_of(id, &callees)
    }

    pub(super) fn overrides(&self, call: &Call, callees: &Callees) -> Rc<[SymbolId]> {
        let mut symbols = callees.symbols.iter().copied();
        match symbols.find(|&id| self.links.symbol_is(id, |it| it.kind == Kind::Method)) {
            Some(named) if self.may_dispatch(named.file, call) => self.overrides_of(named, callees),
            _ => Rc::default(),
        }
    }

    /// It is bound where the method's type says what it extends, or failing that, at the method.
    pub(super) fn dispatched(
        &self,
        from: Node,
        to: SymbolId,
        call: &Call,
        callees: &Callees,
    ) -> Option<Link> {
        let named = self.links.dispatch_to(to, callees)?;
        if !self.may_dispatch(to.file, call) || self.is_bypassed(from, to, call) {
            return None;
        }
        let facts = self.links.facts(to.file);
        let method = facts.symbol(to.number);
        let stated_above = facts.bases.iter().filter(|base| {
            Some(base.of.as_str()) == method.owner() && base.line <= method.first_line
        });
        let nearest = stated_above.map(|base| base.line).max();
        let bound_at = FileLine {
            file: to.file,
            line: nearest.unwrap_or(method.first_line),
        };
        let named_facts = self.links.facts(named.file);
        let link = Link::new(from, to, LinkKind::Dispatch, call.line);
        Some(link.through(&named_facts.symbol(named.number).qualified, bound_at))
    }

    fn overrides_of(&self, named: SymbolId, callees: &Callees) -> Rc<[SymbolId]> {
        let key = (callees.receivers.clone(), named);
        if let Some(known) = self.overrides.borrow().get(&key) {
            return known.clone();
        }
        let home = self.links.facts(named.file);
        let name = home.symbol(named.number).name();
        let mut found = Vec::new();
        for file in self.overriding_files(named.file, name, callees) {
            for (number, symbol) in self.links.facts(file).numbered() {
                let id = SymbolId { file, number };
                if symbol.name() == name
                    && symbol.has_body
                    && self.links.dispatch_to(id, callees).is_some()
                {
                    found.push(id);
                }
            }
        }
        let found: Rc<[SymbolId]> = found.into();
        self.overrides.borrow_mut().insert(key, found.clone());
        found
    }

    /// The files that define the name and may do so for a subtype. Those of direct subtypes come
    /// first.
    fn overriding_files(&self, home: FileId, name: &str, callees: &Callees) -> Vec<FileId> {
        let index = self.links.index;
        let mut direct = Vec::new();
        let mut is_structural = false;
        for receiver in &callees.receivers {
            let Target::Symbol(file, qualified) = receiver else {
                continue;
            };
            let key = keys::extended(Symbol::last_name(qualified));
            direct.extend(index.files_with(Field::Members, &key));
            is_structural |= self.links.has(*file, |it| it.structural_interfaces)
                && self.links.is(receiver, |it| it.kind == Kind::Interface);
        }
        if direct.is_empty() && !is_structural {
            return Vec::new();
        }
        direct.sort_unstable();
        let mut files: Vec<FileId> = index
            .files_with(Field::Symbols, name)
            .filter(|file| direct.binary_search(file).is_ok())
            .collect();
        files.sort_by_key(|&file| (index.role(file).is_secondary(), index.path(file)));
        let mut others = self.files_near(home, Field::Symbols, name).files;
        others.retain(|file| direct.binary_search(file).is_err());
        files.extend(others);
        files.truncate(MAX_OVERRIDING_FILES);
        files
    }

    /// Whether a call on `self` stands in a method that the type of `target` replaces without
    /// calling it.
    fn is_bypassed(&self, from: Node, target: SymbolId, call: &Call) -> bool {
        let own = self.links.facts(from.file);
        let theirs = self.links.facts(target.file);
        let Some(number) = from.symbol else {
            return false;
        };
        let caller = own.symbol(number);
        if !is_on_self(call) || caller.is_private || self.links.is_constructor(from.file, caller) {
            return false;
        }
        let subtype = theirs.symbol(target.number).owner().unwrap_or_default();
        let qualified = Symbol::join(subtype, caller.name());
        let mut replacements = theirs
            .defining(&qualified)
            .filter(|(_, it)| takes_as_many(it, caller));
        replacements.any(|(number, _)| {
            let mut calls = theirs.calls.iter();
            !calls.any(|it| it.within == Some(number) && it.name == caller.name())
        })
    }

    /// A constructor is never overridden, and a value that was just constructed has no subtype.
    fn may_dispatch(&self, file: FileId, call: &Call) -> bool {
        !call.is_on_new
            && !self
                .links
                .constructor_names(file)
                .contains(&call.name.as_str())
    }
}

fn is_on_self(call: &Call) -> bool {
    match &call.on {
        Some(on) => matches!(on.last_step(), Some(Step::Own(_))),
        None => true,
    }
}

fn takes_as_many(one: &Symbol, other: &Symbol) -> bool {
    match (&one.arity, &other.arity) {
        (Some(one), Some(other)) => one.has_most_of(other),
        _ => true,
    }
}
