//! The links that no call names: from where a function is invoked, or an event raised, to what was
//! stored or registered for it, and from where a function is passed on to that function.

use super::{Extent, FileLine, FlowGraph, Incoming, Link, LinkKind, Node};
use crate::index::{Field, FileId, keys};
use crate::lang::{
    Call, Handed, Handover, Meaning, Reference, Sink, Trigger, TriggerSource, Usage,
};
use crate::links::SymbolId;

impl FlowGraph<'_> {
    pub(super) fn callbacks_from(&self, node: Node, found: &mut Vec<Link>) {
        let facts = self.links.facts(node.file);
        for trigger in facts.triggers.iter() {
            if node.holds(trigger.within, trigger.line) {
                self.triggered(node, trigger, found);
            }
        }
        for handover in facts.handovers.iter() {
            if node.holds(handover.within, handover.line) {
                self.passed_on(node, handover, found);
            }
        }
    }

    /// A call of a field or a variable runs what that was given.
    pub(super) fn callbacks_from_call(&self, node: Node, call: &Call, found: &mut Vec<Link>) {
        let holder = Reference {
            on: call.on.clone(),
            name: call.name.clone(),
        };
        let trigger = Trigger {
            of: TriggerSource::Holder(holder),
            line: call.line,
            within: call.within,
        };
        self.triggered(node, &trigger, found);
    }

    /// Gathers the places that could lead here, and keeps those whose own links do.
    pub(super) fn callbacks_into(&self, id: SymbolId, found: &mut Incoming) {
        let facts = self.links.facts(id.file);
        let name = facts.symbol(id.number).name();
        let mut links = Vec::new();
        let mut sinks = Vec::new();
        for handover in facts.handovers.iter() {
            if handover.within == Some(id.number) && !matches!(handover.what, Handed::Named(_)) {
                self.add_sinks(id.file, handover, &mut sinks);
            }
        }
        for file in self.files_keyed(id.file, &keys::handed(name)) {
            for handover in self.links.facts(file).handovers.iter() {
                if let Handed::Named(named) = &handover.what
                    && named.name == name
                    && self.functions(file, handover.within, named).contains(&id)
                {
                    self.passed_on(Node::whole(file, handover.within), handover, &mut links);
                    self.add_sinks(file, handover, &mut sinks);
                }
            }
        }
        sinks.sort();
        sinks.dedup();
        for sink in &sinks {
            self.links_of_triggers(id.file, sink, &mut links);
        }
        links.retain(|link| link.to.id() == Some(id));
        found.links.extend(links);
    }

    /// The names of the holders and events in which a handed function may end up.
    fn add_sinks(&self, file: FileId, handover: &Handover, names: &mut Vec<String>) {
        if let Some(holder) = handover.holder() {
            names.push(holder.name);
        }
        names.extend(self.holders_of_argument(file, handover));
        if let Sink::Event(event) = &handover.to {
            names.push(event.name.clone());
        }
    }

    fn links_of_triggers(&self, near: FileId, name: &str, found: &mut Vec<Link>) {
        for file in self.files_keyed(near, &keys::triggered(name)) {
            for trigger in self.links.facts(file).triggers.iter() {
                if trigger.of.name() == name {
                    self.triggered(Node::whole(file, trigger.within), trigger, found);
                }
            }
        }
        for file in self.files_near(near, Field::Calls, name).files {
            for call in self.links.facts(file).calls.iter() {
                if call.usage == Usage::Call && call.name == name {
                    self.callbacks_from_call(Node::whole(file, call.within), call, found);
                }
            }
        }
    }

    fn passed_on(&self, from: Node, handover: &Handover, found: &mut Vec<Link>) {
        let Handed::Named(named) = &handover.what else {
            return;
        };
        let Sink::Argument(callee, _) = &handover.to else {
            return;
        };
        let functions = self.functions(from.file, handover.within, named);
        // In the body of a type, it is a method that is being decorated.
        let is_in_a_type = from
            .id()
            .is_some_and(|id| self.links.symbol_is(id, |it| it.kind.is_type()));
        let vocabulary = self.links.vocabulary(from.file);
        if is_in_a_type || vocabulary.has(&callee.name, Meaning::LooksAtAFunction) {
            return;
        }
        let site = FileLine {
            file: from.file,
            line: handover.line,
        };
        for id in functions {
            if !self.is_only_kept(from.file, handover) {
                let link = Link::new(from, id, LinkKind::Callback, site.line);
                found.push(link.through(&callee.name, site));
            }
        }
    }

    /// Whether an argument goes to a function that stores it where nothing is ever invoked or
    /// handed on.
    fn is_only_kept(&self, file: FileId, handover: &Handover) -> bool {
        let holders = self.holders_of_argument(file, handover);
        !holders.is_empty() && !holders.iter().any(|name| self.is_ever_invoked(name))
    }

    fn is_ever_invoked(&self, holder: &str) -> bool {
        let index = self.links.index;
        let triggering = index.files_with(Field::Members, &keys::triggered(holder));
        let calling = index.files_with(Field::Calls, holder);
        triggering.chain(calling).next().is_some()
    }

    /// The names of the holders in which the function that is called stores the argument.
    fn holders_of_argument(&self, file: FileId, handover: &Handover) -> Vec<String> {
        let Sink::Argument(callee, argument) = &handover.to else {
            return Vec::new();
        };
        let call = Call::of_reference(callee, handover.line, handover.within);
        let mut names = Vec::new();
        for callee in self.callees_of(file, &call) {
            for inner in self.links.facts(callee.file).handovers.iter() {
                if inner.within == Some(callee.number)
                    && let Handed::Parameter(parameter) = &inner.what
                    && parameter.takes(argument)
                {
                    names.push(inner.to.name().to_owned());
                }
            }
        }
        names
    }

    fn triggered(&self, from: Node, trigger: &Trigger, found: &mut Vec<Link>) {
        let stored = match &trigger.of {
            TriggerSource::Holder(holder) | TriggerSource::Object(holder) => {
                self.stored_in(from.file, trigger.within, holder)
            }
            TriggerSource::Event(event) => self.listeners(from.file, trigger.within, event),
        };
        // A function that replaces a field's value and calls the field means the value that it
        // replaced.
        if stored
            .iter()
            .any(|it| it.kind == LinkKind::Callback && it.node == from)
        {
            return;
        }
        let is_on_an_object = matches!(trigger.of, TriggerSource::Object(_));
        for callback in stored.iter() {
            if is_on_an_object && callback.node.extent == Extent::Stored {
                continue;
            }
            let link = Link::new(from, callback.node, callback.kind, trigger.line);
            found.push(link.through(trigger.of.name(), callback.site));
        }
    }
}
