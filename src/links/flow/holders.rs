//! Which callbacks a field, a variable or an event has been given, anywhere in the repository.

use std::rc::Rc;

use super::{Extent, FileLine, FlowGraph, LinkKind, Node, is_function};
use crate::index::{FileId, keys};
use crate::lang::{Call, EventName, Handed, Handover, Meaning, Position, Reference, Sink, Symbol};
use crate::links::{SymbolId, Target, Targets, owner_of};

/// A field or a variable, as far as it could be told which.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CallbackHolder {
    name: String,
    meant: Targets,
    /// The file that names it, if nothing else is known.
    named_in: Option<FileId>,
}

/// Something that a holder was given, and where.
pub struct StoredCallback {
    pub node: Node,
    pub kind: LinkKind,
    pub site: FileLine,
}

impl FlowGraph<'_> {
    pub(super) fn stored_in(
        &self,
        file: FileId,
        within: Option<u32>,
        named: &Reference,
    ) -> Rc<[StoredCallback]> {
        let files = self.files_keyed(file, &keys::stored_in(&named.name));
        if files.is_empty() {
            return Rc::default();
        }
        let Some(holder) = self.holder(file, within, named) else {
            return Rc::default();
        };
        if let Some(known) = self.stored.borrow().get(&holder) {
            return known.clone();
        }
        let mut found = Vec::new();
        for other in files {
            for handover in self.links.facts(other).handovers.iter() {
                if self.stores_in(&holder, other, handover) {
                    let kind = match handover.to {
                        Sink::Collection(_) => LinkKind::Collection,
                        _ => LinkKind::Callback,
                    };
                    self.add_handed(other, handover, kind, &mut found);
                }
            }
        }
        let mut stored = self.stored.borrow_mut();
        stored.entry(holder).or_insert(found.into()).clone()
    }

    fn stores_in(&self, holder: &CallbackHolder, file: FileId, handover: &Handover) -> bool {
        let Some(named) = handover.holder() else {
            return false;
        };
        if named.name != holder.name {
            return false;
        }
        let theirs = self.holder(file, handover.within, &named);
        theirs.is_some_and(|theirs| self.is_same(holder, &theirs))
    }

    pub(super) fn listeners(
        &self,
        file: FileId,
        within: Option<u32>,
        raised: &EventName,
    ) -> Rc<[StoredCallback]> {
        let vocabulary = self.links.vocabulary(file);
        let is_common = vocabulary.has(&raised.name, Meaning::CommonEvent);
        let raisers = self.emitter_types(file, within, raised);
        let mut found = Vec::new();
        for other in self.files_keyed(file, &keys::stored_in(&raised.name)) {
            for handover in self.links.facts(other).handovers.iter() {
                let Sink::Event(heard) = &handover.to else {
                    continue;
                };
                if heard.name != raised.name {
                    continue;
                }
                let theirs = self.emitter_types(other, handover.within, heard);
                let is_same_emitter = if theirs.is_empty() || raisers.is_empty() {
                    !is_common || (other == file && heard.emitter == raised.emitter)
                } else {
                    self.are_related(&raisers, &theirs)
                };
                if is_same_emitter {
                    self.add_handed(other, handover, LinkKind::Event, &mut found);
                }
            }
        }
        found.into()
    }

    fn emitter_types(&self, file: FileId, within: Option<u32>, event: &EventName) -> Targets {
        let Some(emitter) = &event.emitter else {
            return Vec::new();
        };
        let links = &self.links;
        let facts = links.facts(file);
        let mut types = links.as_values(links.evaluate(file, facts.scope(within), emitter));
        types.retain(|it| matches!(it, Target::Symbol(..)));
        types
    }

    fn add_handed(
        &self,
        file: FileId,
        handover: &Handover,
        kind: LinkKind,
        found: &mut Vec<StoredCallback>,
    ) {
        let site = FileLine {
            file,
            line: handover.line,
        };
        match &handover.what {
            Handed::Named(named) => {
                for id in self.functions(file, handover.within, named) {
                    let node = id.into();
                    found.push(StoredCallback { node, kind, site });
                }
            }
            Handed::Closure(first, last) => {
                let node = self.closure(file, handover, *first, *last);
                found.push(StoredCallback { node, kind, site });
            }
            Handed::Parameter(parameter) => {
                let taker = Node {
                    file,
                    symbol: handover.within,
                    extent: Extent::Stored,
                };
                if kind == LinkKind::Collection {
                    found.push(StoredCallback {
                        node: taker,
                        kind,
                        site,
                    });
                }
                if let Some(taker) = taker.id() {
                    self.add_arguments(taker, parameter, kind, found);
                }
            }
        }
    }

    /// The closure on these lines. One that is assigned to a name is a symbol of its own.
    fn closure(&self, file: FileId, handover: &Handover, first: u32, last: u32) -> Node {
        let facts = self.links.facts(file);
        let is_assigned = match &handover.to {
            Sink::Holder(it) => Symbol::ends_with_name(facts.scope(handover.within), &it.name),
            _ => false,
        };
        let on_its_lines = facts.numbered().filter(|&(number, it)| {
            it.first_line == first
                && it.last_line == last
                && is_function(it)
                && (is_assigned || Some(number) > handover.within)
        });
        match on_its_lines.last() {
            Some((number, _)) => Node::whole(file, Some(number)),
            None => Node {
                file,
                symbol: handover.within,
                extent: Extent::Closure(first, last),
            },
        }
    }

    /// What the callers of `taker` pass for one of its parameters.
    fn add_arguments(
        &self,
        taker: SymbolId,
        parameter: &Position,
        kind: LinkKind,
        found: &mut Vec<StoredCallback>,
    ) {
        let facts = self.links.facts(taker.file);
        for name in self.names_called_by(taker.file, facts.symbol(taker.number)) {
            for file in self.files_keyed(taker.file, &keys::given_a_function(name)) {
                let theirs = self.links.facts(file);
                for handover in theirs.handovers.iter() {
                    let Sink::Argument(callee, argument) = &handover.to else {
                        continue;
                    };
                    if callee.name != name || !parameter.takes(argument) {
                        continue;
                    }
                    // A listener is run for its own event, not for whichever one the emitter is
                    // given.
                    if registers_a_listener(&theirs.handovers, handover.line) {
                        continue;
                    }
                    let call = Call::of_reference(callee, handover.line, handover.within);
                    if self.link_to(taker, file, &call).is_some() {
                        self.add_handed(file, handover, kind, found);
                    }
                }
            }
        }
    }

    fn meant(&self, file: FileId, within: Option<u32>, named: &Reference) -> Targets {
        let links = &self.links;
        let facts = links.facts(file);
        let scope = facts.scope(within);
        match &named.on {
            Some(on) => {
                let owners = links.as_values(links.evaluate(file, scope, on));
                links.members(&owners, &named.name)
            }
            None => links.name_in_scope(file, scope, &named.name),
        }
    }

    /// None where a field has the name too, since that is then what is meant.
    pub(super) fn functions(
        &self,
        file: FileId,
        within: Option<u32>,
        named: &Reference,
    ) -> Vec<SymbolId> {
        let links = &self.links;
        let meant = self.meant(file, within, named);
        if meant.iter().any(Target::is_variable) && links.has(file, |it| it.overloads) {
            return Vec::new();
        }
        meant
            .iter()
            .flat_map(|it| links.definitions(it))
            .filter(|&id| {
                links.symbol_is(id, is_function) && links.are_of_one_family(file, id.file)
            })
            .collect()
    }

    /// `None` for a member of a library's type.
    fn holder(
        &self,
        file: FileId,
        within: Option<u32>,
        named: &Reference,
    ) -> Option<CallbackHolder> {
        let meant = self.meant(file, within, named);
        let is_on_an_unknown = meant.is_empty() && named.on.is_some();
        if !is_on_an_unknown && meant.iter().all(Target::is_foreign) {
            return None;
        }
        Some(CallbackHolder {
            name: named.name.clone(),
            named_in: meant.is_empty().then_some(file),
            meant,
        })
    }

    /// A subtype that assigns a field again still means the same field.
    fn is_same(&self, a: &CallbackHolder, b: &CallbackHolder) -> bool {
        if a.meant.is_empty() || b.meant.is_empty() {
            return a.files().any(|file| b.files().any(|other| other == file));
        }
        a.meant.iter().any(|it| b.meant.contains(it))
            || self.are_related(&self.owner_types(a), &self.owner_types(b))
    }

    /// The types that have the holder as a field.
    fn owner_types(&self, holder: &CallbackHolder) -> Targets {
        let mut owners = Vec::new();
        for target in &holder.meant {
            let &Target::Variable(file, number) = target else {
                continue;
            };
            let facts = self.links.facts(file);
            if let Some(owner) = owner_of(&facts.variables[number].qualified) {
                owners.extend(self.links.own_type(file, owner));
            }
        }
        owners
    }

    fn are_related(&self, some: &[Target], others: &[Target]) -> bool {
        for a in some {
            for b in others {
                if a == b || self.links.is_subtype(a, b) || self.links.is_subtype(b, a) {
                    return true;
                }
            }
        }
        false
    }
}

impl CallbackHolder {
    fn files(&self) -> impl Iterator<Item = FileId> {
        let defining = self.meant.iter().filter_map(Target::file);
        defining.chain(self.named_in)
    }
}

fn registers_a_listener(handovers: &[Handover], line: u32) -> bool {
    handovers
        .iter()
        .any(|it| matches!(it.to, Sink::Event(_)) && it.line == line)
}
