//! The links that a call makes: to what it names, to the constructor of a type, and to the methods
//! that may run in place of the one named.

use std::rc::Rc;

use super::{Flow, How, Incoming, Link, Node, Part, Site};
use crate::index::{Field, FileId, keys};
use crate::lang::{Call, Kind, Step, Symbol, Usage};
use crate::links::callees::Callees;
use crate::links::callers::plain;
use crate::links::{SymbolId, Target};
use crate::text;

/// So many files are searched for the overrides of one method.
const MAX_OVERRIDING_FILES: usize = 60;
/// A name that more source files define is no ground for a link.
const MAX_GUESSED_FILES: usize = 4;

impl Flow<'_> {
    pub(super) fn calls_from(&self, node: Node, found: &mut Vec<Link>) {
        let facts = self.links.facts(node.file);
        let is_its = |call: &&Call| call.usage == Usage::Call && node.holds(call.within, call.line);
        // On a closure's first line also stands the call that is given the closure.
        let is_around = |call: &Call| matches!(node.part, Part::Closure(first, _) if call.line == first && call.closure.is_none());
        for call in facts
            .calls
            .iter()
            .filter(is_its)
            .filter(|call| !is_around(call))
        {
            let callees = self.resolve(node.file, call);
            found.extend(
                self.named_by(node.file, call, &callees)
                    .into_iter()
                    .map(|id| self.direct(node, id, call, &callees)),
            );
            found.extend(
                self.overrides(call, &callees)
                    .iter()
                    .filter_map(|&id| self.dispatched(node, id, call, &callees)),
            );
            if !callees.symbols.iter().any(|&id| {
                self.links
                    .test(id, |it| it.kind.is_type() || is_function(it))
            }) {
                self.callbacks_from_call(node, call, found);
                found.extend(
                    callees
                        .aliased
                        .iter()
                        .map(|&id| self.aliased(node, id, call)),
                );
            }
            if callees.is_unknown {
                found.extend(
                    self.guesses(node.file, call)
                        .into_iter()
                        .map(|id| Link::new(node, id, How::Guess, call.line)),
                );
            }
        }
        let is_inner = |(_, it): &(u32, &Symbol)| {
            it.local_to.is_some()
                && node.holds(it.local_to, it.first_line)
                && it.kind == Kind::Function
                && !facts.calls.iter().any(|call| call.name == it.name())
                && self.is_given_away(node.file, it)
        };
        for (number, nested) in facts.numbered().filter(is_inner) {
            found.push(Link::new(
                node,
                SymbolId {
                    file: node.file,
                    number,
                },
                How::Nested,
                nested.first_line,
            ));
        }
    }

    pub(super) fn calls_into(&self, id: SymbolId, found: &mut Incoming) {
        let facts = self.links.facts(id.file);
        let symbol = facts.symbol(id.number);
        for name in self.names_called_by(id.file, symbol) {
            let (mut files, unread) = match symbol.local_to.is_some() && symbol.kind != Kind::Method
            {
                true => (vec![id.file], 0),
                false => self.files_near(id.file, Field::Calls, name),
            };
            // An import may have given it another name.
            files.extend(
                self.files_near(id.file, Field::Members, &keys::renamed(name))
                    .0,
            );
            found.unread_files += unread;
            for file in files {
                let theirs = self.links.facts(file);
                let renaming = theirs
                    .imports
                    .iter()
                    .filter(|it| it.members.last().is_some_and(|last| last == name));
                let names: Vec<&str> = renaming
                    .filter_map(|it| it.binds.name())
                    .chain([name])
                    .collect();
                let calls = theirs.calls.select(|call| {
                    call.usage == Usage::Call && names.contains(&call.name.as_str())
                });
                found
                    .links
                    .extend(calls.iter().filter_map(|call| self.link_to(id, file, call)));
            }
        }
        if let Some(outer) = symbol.local_to.filter(|_| {
            found.links.is_empty()
                && symbol.kind == Kind::Function
                && self.is_given_away(id.file, symbol)
        }) {
            found.links.push(Link::new(
                Node::whole(id.file, Some(outer)),
                id,
                How::Nested,
                symbol.first_line,
            ));
        }
    }

    /// Whether a function inside another is decorated, assigned to a member, or named again there.
    fn is_given_away(&self, file: FileId, inner: &Symbol) -> bool {
        let (facts, text) = (self.links.facts(file), self.links.index.text(file));
        let source = |bytes: std::ops::Range<u32>| {
            text.get(bytes.start as usize..bytes.end as usize)
                .unwrap_or_default()
        };
        let outer = inner
            .local_to
            .map_or("", |number| source(facts.symbol(number).bytes.clone()));
        source(inner.bytes.start..inner.name_end).contains(['.', '@'])
            || text::words(outer)
                .filter(|&word| word == inner.name())
                .nth(1)
                .is_some()
    }

    /// The lines of `node` that call this name on something of unknown type.
    pub fn unresolved_calls(&self, node: Node, name: &str) -> Vec<Site> {
        let facts = self.links.facts(node.file);
        let own = facts.calls.iter().filter(|it| {
            it.usage == Usage::Call && it.name == name && node.holds(it.within, it.line)
        });
        own.filter(|call| self.resolve(node.file, call).is_unknown)
            .map(|it| Site {
                file: node.file,
                line: it.line,
            })
            .collect()
    }

    /// How a call reaches the symbol, if it does.
    pub(super) fn link_to(&self, id: SymbolId, file: FileId, call: &Call) -> Option<Link> {
        let (from, callees) = (Node::whole(file, call.within), self.resolve(file, call));
        if callees.symbols.contains(&id) || self.named_by(file, call, &callees).contains(&id) {
            return Some(self.direct(from, id, call, &callees));
        }
        match callees.is_unknown {
            _ if callees.aliased.contains(&id) => Some(self.aliased(from, id, call)),
            true => self
                .guesses(file, call)
                .contains(&id)
                .then(|| Link::new(from, id, How::Guess, call.line)),
            false => self.dispatched(from, id, call, &callees),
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
        let run_by = |&id: &SymbolId| {
            let facts = links.facts(id.file);
            let symbol = facts.symbol(id.number);
            let own = [Target::Symbol(id.file, symbol.qualified.as_str().into())];
            let names = self
                .constructor_names(id.file)
                .iter()
                .copied()
                .chain([symbol.name()])
                .filter(|_| symbol.kind.is_type());
            let mut constructors =
                names.map(|name| links.fitting(links.members(&own, name), file, call));
            let is_one = |id: &SymbolId| {
                links.test(*id, |it| self.is_constructor(id.file, it))
                    && links.are_of_one_family(file, id.file)
            };
            constructors
                .find(|all| all.iter().any(is_one))
                .unwrap_or(vec![id])
        };
        let mut named: Vec<SymbolId> = callees.symbols.iter().flat_map(run_by).collect();
        if named.iter().any(|&id| links.test(id, |it| it.has_body)) {
            named.retain(|&id| links.test(id, |it| it.has_body));
        }
        named
    }

    fn direct(&self, from: Node, to: SymbolId, call: &Call, callees: &Callees) -> Link {
        let closure = call.closure.filter(|_| {
            from.part == Part::Whole
                && from.symbol.is_some()
                && !self.links.test(to, |it| it.kind.is_type())
        });
        let how = match closure {
            _ if callees.is_ambiguous => How::Overload,
            Some(_) => How::Closure,
            None => How::Call,
        };
        Link {
            wired_at: closure.map(|line| Site {
                file: from.file,
                line,
            }),
            ..Link::new(from, to, how, call.line)
        }
    }

    fn aliased(&self, from: Node, to: SymbolId, call: &Call) -> Link {
        Link {
            via: Some(call.name.clone()),
            ..Link::new(from, to, How::Callback, call.line)
        }
    }

    /// It is wired where the method's type says what it extends, or failing that, at the method.
    fn dispatched(&self, from: Node, to: SymbolId, call: &Call, callees: &Callees) -> Option<Link> {
        let named = self
            .links
            .dispatch_to(to, callees)
            .filter(|_| self.may_dispatch(to.file, call) && !self.is_bypassed(from, to, call))?;
        let facts = self.links.facts(to.file);
        let method = facts.symbol(to.number);
        let stated = facts
            .bases
            .iter()
            .filter(|base| Some(base.of.as_str()) == method.owner());
        let line = stated
            .map(|base| base.line)
            .filter(|&line| line <= method.first_line)
            .max()
            .unwrap_or(method.first_line);
        let link = Link::new(from, to, How::Dispatch, call.line);
        Some(link.through(
            &self.links.facts(named.file).symbol(named.number).qualified,
            Site {
                file: to.file,
                line,
            },
        ))
    }

    fn overrides(&self, call: &Call, callees: &Callees) -> Rc<[SymbolId]> {
        let named = callees
            .symbols
            .iter()
            .find(|&&id| self.links.test(id, |it| it.kind == Kind::Method));
        named
            .filter(|named| self.may_dispatch(named.file, call))
            .map(|&named| self.overrides_of(named, callees))
            .unwrap_or_default()
    }

    /// The methods that may run in place of this one.
    pub fn implementations(&self, id: SymbolId) -> Rc<[SymbolId]> {
        let facts = self.links.facts(id.file);
        let symbol = facts.symbol(id.number);
        let Some(owner) = symbol
            .owner()
            .filter(|_| symbol.kind == Kind::Method && !self.is_constructor(id.file, symbol))
        else {
            return Rc::default();
        };
        let receivers = self.links.own_type(id.file, owner);
        self.overrides_of(
            id,
            &Callees {
                symbols: vec![id],
                receivers,
                ..Callees::default()
            },
        )
    }

    fn overrides_of(&self, named: SymbolId, callees: &Callees) -> Rc<[SymbolId]> {
        let key = (callees.receivers.clone(), named);
        if let Some(known) = self.overrides.borrow().get(&key) {
            return known.clone();
        }
        let home = self.links.facts(named.file);
        let name = home.symbol(named.number).name();
        let in_file = |file: FileId| {
            let facts = self.links.facts(file);
            let namesakes = facts
                .numbered()
                .filter(|(_, it)| it.name() == name && it.has_body);
            namesakes
                .map(|(number, _)| SymbolId { file, number })
                .collect::<Vec<_>>()
        };
        let candidates = self
            .overriding_files(named.file, name, callees)
            .into_iter()
            .flat_map(in_file);
        let found: Rc<[SymbolId]> = candidates
            .filter(|&id| self.links.dispatch_to(id, callees).is_some())
            .collect();
        self.overrides.borrow_mut().insert(key, found.clone());
        found
    }

    /// The files that define the name and may do so for a subtype. Those of direct subtypes come
    /// first.
    fn overriding_files(&self, home: FileId, name: &str, callees: &Callees) -> Vec<FileId> {
        let (links, mut direct, mut is_open) = (&self.links, Vec::new(), false);
        for receiver in &callees.receivers {
            let Target::Symbol(file, qualified) = receiver else {
                continue;
            };
            direct.extend(links.index.files_with(
                Field::Members,
                &keys::extended(Symbol::last_name(qualified)),
            ));
            is_open |= links.has(*file, |it| it.structural_interfaces)
                && links.is(receiver, |it| it.kind == Kind::Interface);
        }
        if direct.is_empty() && !is_open {
            return Vec::new();
        }
        direct.sort_unstable();
        let is_direct = |file: &FileId| direct.binary_search(file).is_ok();
        let mut files: Vec<FileId> = links
            .index
            .files_with(Field::Symbols, name)
            .filter(is_direct)
            .collect();
        files.sort_by_key(|&file| {
            (
                links.index.role(file).is_secondary(),
                links.index.path(file),
            )
        });
        files.extend(
            self.files_near(home, Field::Symbols, name)
                .0
                .into_iter()
                .filter(|file| !is_direct(file)),
        );
        files.truncate(MAX_OVERRIDING_FILES);
        files
    }

    /// The one method that the name can mean, or those of the one type that the receiver is named
    /// after.
    fn guesses(&self, file: FileId, call: &Call) -> Vec<SymbolId> {
        let links = &self.links;
        let is_source = |&other: &FileId| {
            !links.index.role(other).is_test && links.are_of_one_family(file, other)
        };
        let files: Vec<FileId> = links
            .index
            .files_with(Field::Symbols, &call.name)
            .filter(is_source)
            .take(MAX_GUESSED_FILES + 1)
            .collect();
        if files.len() > MAX_GUESSED_FILES {
            return Vec::new();
        }
        let in_file = |&home: &FileId| {
            let facts = links.facts(home);
            let namesakes = facts.numbered().filter(|(_, it)| it.name() == call.name);
            namesakes
                .map(|(number, _)| SymbolId { file: home, number })
                .collect::<Vec<_>>()
        };
        let namesakes: Vec<SymbolId> = files.iter().flat_map(in_file).collect();
        let is_only = namesakes.len() == 1;
        let is_meant = |&id: &SymbolId| {
            let facts = links.facts(id.file);
            let symbol = facts.symbol(id.number);
            // A library may have the name too, so something must tie the caller to this definition.
            let is_tied = || id.file == file || links.uses(file, id.file);
            let is_telling = || is_only && text::is_code_shaped(&call.name);
            // A method that calls its own name on something else is a wrapper, not a recursion.
            (id.file, Some(id.number)) != (file, call.within)
                && symbol.has_body
                && links.is_likely(id, 0, file, call, false)
                && (is_named_after(call, symbol.owner().unwrap_or_default())
                    || (is_telling() && is_tied()))
        };
        namesakes.iter().copied().filter(is_meant).collect()
    }

    /// Whether a call on `self` stands in a method that the type of `target` replaces without
    /// calling it.
    fn is_bypassed(&self, from: Node, target: SymbolId, call: &Call) -> bool {
        let (own, theirs) = (self.links.facts(from.file), self.links.facts(target.file));
        let is_on_self = call
            .on
            .as_ref()
            .is_none_or(|on| matches!(on.last_step(), Some(Step::Own(_))));
        let Some(caller) = from
            .symbol
            .map(|number| own.symbol(number))
            .filter(|it| is_on_self && !it.is_private)
        else {
            return false;
        };
        let qualified = Symbol::join(
            theirs.symbol(target.number).owner().unwrap_or_default(),
            caller.name(),
        );
        let calls_base = |number: u32| {
            theirs
                .calls
                .iter()
                .any(|it| it.within == Some(number) && it.name == caller.name())
        };
        let is_same = |it: &Symbol| {
            it.arity
                .as_ref()
                .zip(caller.arity.as_ref())
                .is_none_or(|(a, b)| a.has_most_of(b))
        };
        !self.is_constructor(from.file, caller)
            && theirs
                .defining(&qualified)
                .any(|(number, it)| is_same(it) && !calls_base(number))
    }

    fn constructor_names(&self, file: FileId) -> &'static [&'static str] {
        self.links
            .grammar(file)
            .map_or(&[], |grammar| grammar.constructor_names)
    }

    fn is_constructor(&self, file: FileId, symbol: &Symbol) -> bool {
        symbol.kind == Kind::Constructor
            || (symbol.kind == Kind::Method
                && self.constructor_names(file).contains(&symbol.name()))
    }

    /// Its own name, and for a constructor its type's.
    pub(super) fn names_called_by<'s>(&self, file: FileId, symbol: &'s Symbol) -> Vec<&'s str> {
        match symbol.owner().map(Symbol::last_name) {
            Some(owner) if owner != symbol.name() && self.is_constructor(file, symbol) => {
                vec![owner, symbol.name()]
            }
            _ => vec![symbol.name()],
        }
    }

    /// A constructor is never overridden, and a value that was just constructed has no subtype.
    fn may_dispatch(&self, file: FileId, call: &Call) -> bool {
        !call.is_on_new && !self.constructor_names(file).contains(&call.name.as_str())
    }
}

/// Whether the receiver's name ends with the whole name of a type, as `base_queryset` does with
/// `QuerySet`.
fn is_named_after(call: &Call, owner: &str) -> bool {
    let Some(Step::Name(name) | Step::Member(name) | Step::Unknown(name)) =
        call.on.as_ref().and_then(|on| on.last_step())
    else {
        return false;
    };
    !owner.is_empty() && !owner.contains('.') && plain(name).ends_with(&plain(owner))
}

pub(super) fn is_function(symbol: &Symbol) -> bool {
    symbol.kind.is_callable() && !symbol.is_getter
}
