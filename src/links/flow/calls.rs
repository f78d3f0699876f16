//! The links that a call makes: to what it names, and to the constructor of a type. Every other
//! kind of link that starts at a call is gathered here too.

use std::ops::Range;

use super::{Extent, FileLine, FlowGraph, Incoming, Link, LinkKind, NearFiles, Node, is_function};
use crate::index::{Field, FileId, keys};
use crate::lang::{Call, Kind, Symbol, Usage};
use crate::links::callees::Callees;
use crate::links::{SymbolId, Target};
use crate::text;

impl FlowGraph<'_> {
    pub(super) fn calls_from(&self, node: Node, found: &mut Vec<Link>) {
        let file = node.file;
        let facts = self.links.facts(file);
        for call in facts.calls.iter().filter(|call| is_made_by(node, call)) {
            self.links_of_call(node, call, found);
        }
        for (number, inner) in facts.numbered() {
            let is_only_given_away = inner.local_to.is_some()
                && node.holds(inner.local_to, inner.first_line)
                && inner.kind == Kind::Function
                && !facts.calls.iter().any(|call| call.name == inner.name())
                && self.is_given_away(file, inner);
            if is_only_given_away {
                let id = SymbolId { file, number };
                found.push(Link::new(node, id, LinkKind::Nested, inner.first_line));
            }
        }
    }

    fn links_of_call(&self, from: Node, call: &Call, found: &mut Vec<Link>) {
        let callees = self.resolve(from.file, call);
        for id in self.named_by(from.file, call, &callees) {
            found.push(self.direct(from, id, call, &callees));
        }
        for &id in self.overrides(call, &callees).iter() {
            found.extend(self.dispatched(from, id, call, &callees));
        }
        let names_code = callees.symbols.iter().any(|&id| {
            self.links
                .symbol_is(id, |it| it.kind.is_type() || is_function(it))
        });
        if !names_code {
            self.callbacks_from_call(from, call, found);
            for &id in &callees.aliased {
                found.push(aliased(from, id, call));
            }
        }
        if callees.is_unknown {
            for id in self.guesses(from.file, call) {
                found.push(Link::new(from, id, LinkKind::Guess, call.line));
            }
        }
    }

    pub(super) fn calls_into(&self, id: SymbolId, found: &mut Incoming) {
        let facts = self.links.facts(id.file);
        let symbol = facts.symbol(id.number);
        for name in self.names_called_by(id.file, symbol) {
            let calling = self.files_that_may_call(id.file, symbol, name);
            found.unread_files += calling.unread;
            for file in calling.files {
                for call in &self.calls_of_name(file, name) {
                    found.links.extend(self.link_to(id, file, call));
                }
            }
        }
        if let Some(outer) = symbol.local_to
            && found.links.is_empty()
            && symbol.kind == Kind::Function
            && self.is_given_away(id.file, symbol)
        {
            let from = Node::whole(id.file, Some(outer));
            let link = Link::new(from, id, LinkKind::Nested, symbol.first_line);
            found.links.push(link);
        }
    }

    fn files_that_may_call(&self, home: FileId, symbol: &Symbol, name: &str) -> NearFiles {
        let is_local = symbol.local_to.is_some() && symbol.kind != Kind::Method;
        let mut calling = if is_local {
            NearFiles {
                files: vec![home],
                unread: 0,
            }
        } else {
            self.files_near(home, Field::Calls, name)
        };
        // An import may have given it another name.
        let renaming = self.files_keyed(home, &keys::renamed(name));
        calling.files.extend(renaming);
        calling
    }

    /// Also those of another name that an import gives it.
    fn calls_of_name(&self, file: FileId, name: &str) -> Vec<Call> {
        let facts = self.links.facts(file);
        let mut names = vec![name];
        for import in &facts.imports {
            if import.members.last().is_some_and(|last| last == name) {
                names.extend(import.binds.name());
            }
        }
        facts
            .calls
            .select(|call| call.usage == Usage::Call && names.contains(&call.name.as_str()))
    }

    /// Whether a function inside another is decorated, assigned to a member, or named again there.
    fn is_given_away(&self, file: FileId, inner: &Symbol) -> bool {
        let facts = self.links.facts(file);
        let text = self.links.index.text(file);
        if slice(&text, inner.bytes.start..inner.name_end).contains(['.', '@']) {
            return true;
        }
        let Some(outer) = inner.local_to else {
            return false;
        };
        let outer_text = slice(&text, facts.symbol(outer).bytes.clone());
        let mut mentions = text::words(outer_text).filter(|&word| word == inner.name());
        mentions.nth(1).is_some()
    }

    /// The lines of `node` that call this name on something of unknown type.
    pub fn unresolved_calls(&self, node: Node, name: &str) -> Vec<FileLine> {
        let mut lines = Vec::new();
        for call in self.links.facts(node.file).calls.iter() {
            if call.usage == Usage::Call
                && call.name == name
                && node.holds(call.within, call.line)
                && self.resolve(node.file, call).is_unknown
            {
                lines.push(FileLine {
                    file: node.file,
                    line: call.line,
                });
            }
        }
        lines
    }

    /// How a call reaches the symbol, if it does.
    pub(super) fn link_to(&self, id: SymbolId, file: FileId, call: &Call) -> Option<Link> {
        let from = Node::whole(file, call.within);
        let callees = self.resolve(file, call);
        if callees.symbols.contains(&id) || self.named_by(file, call, &callees).contains(&id) {
            Some(self.direct(from, id, call, &callees))
        } else if callees.aliased.contains(&id) {
            Some(aliased(from, id, call))
        } else if !callees.is_unknown {
            self.dispatched(from, id, call, &callees)
        } else if self.guesses(file, call).contains(&id) {
            Some(Link::new(from, id, LinkKind::Guess, call.line))
        } else {
            None
        }
    }

    pub(super) fn callees_of(&self, file: FileId, call: &Call) -> Vec<SymbolId> {
        let callees = self.resolve(file, call);
        if callees.is_unknown {
            self.guesses(file, call)
        } else {
            self.named_by(file, call, &callees)
        }
    }

    fn resolve(&self, file: FileId, call: &Call) -> Callees {
        self.calls_resolved.set(self.calls_resolved.get() + 1);
        self.links.callees(file, call)
    }

    /// A type stands for its constructors, and a prototype for its definition.
    fn named_by(&self, file: FileId, call: &Call, callees: &Callees) -> Vec<SymbolId> {
        let links = &self.links;
        let mut named = Vec::new();
        for &id in &callees.symbols {
            match self.constructors(id, file, call) {
                Some(constructors) => named.extend(constructors),
                None => named.push(id),
            }
        }
        if named
            .iter()
            .any(|&id| links.symbol_is(id, |it| it.has_body))
        {
            named.retain(|&id| links.symbol_is(id, |it| it.has_body));
        }
        named
    }

    /// Those that fit a call in `file`, if `called` is a type that has any.
    fn constructors(&self, called: SymbolId, file: FileId, call: &Call) -> Option<Vec<SymbolId>> {
        let links = &self.links;
        let facts = links.facts(called.file);
        let symbol = facts.symbol(called.number);
        if !symbol.kind.is_type() {
            return None;
        }
        let owner = [Target::Symbol(
            called.file,
            symbol.qualified.as_str().into(),
        )];
        let names = self.links.constructor_names(called.file).iter().copied();
        for name in names.chain([symbol.name()]) {
            let fitting = links.fitting(links.members(&owner, name), file, call);
            let has_one = fitting.iter().any(|&id| {
                links.symbol_is(id, |it| self.links.is_constructor(id.file, it))
                    && links.are_of_one_family(file, id.file)
            });
            if has_one {
                return Some(fitting);
            }
        }
        None
    }

    fn direct(&self, from: Node, to: SymbolId, call: &Call, callees: &Callees) -> Link {
        let mut link = Link::new(from, to, LinkKind::Call, call.line);
        if let Some(line) = call.closure
            && from.extent == Extent::Whole
            && from.symbol.is_some()
            && !self.links.symbol_is(to, |it| it.kind.is_type())
        {
            link.kind = LinkKind::Closure;
            link.bound_at = Some(FileLine {
                file: from.file,
                line,
            });
        }
        if callees.is_ambiguous {
            link.kind = LinkKind::Overload;
        }
        link
    }

    /// Its own name, and for a constructor its type's.
    pub(super) fn names_called_by<'s>(&self, file: FileId, symbol: &'s Symbol) -> Vec<&'s str> {
        match symbol.owner().map(Symbol::last_name) {
            Some(owner) if owner != symbol.name() && self.links.is_constructor(file, symbol) => {
                vec![owner, symbol.name()]
            }
            _ => vec![symbol.name()],
        }
    }
}

fn is_made_by(node: Node, call: &Call) -> bool {
    if call.usage != Usage::Call || !node.holds(call.within, call.line) {
        return false;
    }
    // On a closure's first line also stands the call that is given the closure.
    match node.extent {
        Extent::Closure(first, _) => call.line != first || call.closure.is_some(),
        _ => true,
    }
}

/// The call is of a variable that was given the function.
fn aliased(from: Node, to: SymbolId, call: &Call) -> Link {
    Link {
        via: Some(call.name.clone()),
        ..Link::new(from, to, LinkKind::Callback, call.line)
    }
}

/// Empty if the file has changed so that it has no such bytes.
fn slice(text: &str, bytes: Range<u32>) -> &str {
    text.get(bytes.start as usize..bytes.end as usize)
        .unwrap_or_default()
}
