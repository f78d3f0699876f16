//! The links that no call names: from where a function is invoked, or an event raised, to what was
//! stored or registered for it, and from where a function is passed on to that function.

use std::rc::Rc;

use super::calls::is_function;
use super::{Flow, How, Incoming, Link, Node, Part, Site};
use crate::index::{Field, FileId, keys};
use crate::lang::{
    Call, EventName, Handed, Handover, Meaning, Position, Reference, Sink, Symbol, Trigger,
    TriggerSource, Usage,
};
use crate::links::{SymbolId, Target, Targets};

/// A field or a variable, as far as it could be told which.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Holder {
    name: String,
    meant: Targets,
    /// The file that names it, if nothing else is known.
    named_in: Option<FileId>,
}

/// Something that a holder was given, and where.
pub struct Stored {
    node: Node,
    how: How,
    site: Site,
}

impl Flow<'_> {
    pub(super) fn callbacks_from(&self, node: Node, found: &mut Vec<Link>) {
        let facts = self.links.facts(node.file);
        for trigger in facts
            .triggers
            .iter()
            .filter(|it| node.holds(it.within, it.line))
        {
            self.triggered(node, trigger, found);
        }
        for handover in facts
            .handovers
            .iter()
            .filter(|it| node.holds(it.within, it.line))
        {
            self.passed_on(node, handover, found);
        }
    }

    /// A call of a field or a variable runs what that was given.
    pub(super) fn callbacks_from_call(&self, node: Node, call: &Call, found: &mut Vec<Link>) {
        let of = TriggerSource::Holder(Reference {
            on: call.on.clone(),
            name: call.name.clone(),
        });
        self.triggered(
            node,
            &Trigger {
                of,
                line: call.line,
                within: call.within,
            },
            found,
        );
    }

    /// Gathers the places that could lead here, and keeps those whose own links do.
    pub(super) fn callbacks_into(&self, id: SymbolId, found: &mut Incoming) {
        let facts = self.links.facts(id.file);
        let name = facts.symbol(id.number).name();
        let (mut links, mut sinks) = (Vec::new(), Vec::new());
        let own = facts
            .handovers
            .iter()
            .filter(|it| it.within == Some(id.number) && !matches!(it.what, Handed::Named(_)));
        own.for_each(|handover| self.add_sinks(id.file, handover, &mut sinks));
        for file in self
            .files_near(id.file, Field::Members, &keys::handed(name))
            .0
        {
            for handover in self.links.facts(file).handovers.iter() {
                let is_it = matches!(&handover.what, Handed::Named(named) if named.name == name
                    && self.functions(file, handover.within, named).contains(&id));
                if is_it {
                    self.passed_on(Node::whole(file, handover.within), handover, &mut links);
                    self.add_sinks(file, handover, &mut sinks);
                }
            }
        }
        sinks.sort();
        sinks.dedup();
        sinks
            .iter()
            .for_each(|sink| self.links_of_triggers(id.file, sink, &mut links));
        found
            .links
            .extend(links.into_iter().filter(|link| link.to.id() == Some(id)));
    }

    /// The names of the holders and events in which a handed function may end up.
    fn add_sinks(&self, file: FileId, handover: &Handover, names: &mut Vec<String>) {
        names.extend(handover.holder().map(|holder| holder.name));
        names.extend(self.holders_of_argument(file, handover));
        if let Sink::Event(event) = &handover.to {
            names.push(event.name.clone());
        }
    }

    fn links_of_triggers(&self, near: FileId, name: &str, found: &mut Vec<Link>) {
        for file in self
            .files_near(near, Field::Members, &keys::triggered(name))
            .0
        {
            for trigger in self
                .links
                .facts(file)
                .triggers
                .iter()
                .filter(|it| it.of.name() == name)
            {
                self.triggered(Node::whole(file, trigger.within), trigger, found);
            }
        }
        for file in self.files_near(near, Field::Calls, name).0 {
            for call in self
                .links
                .facts(file)
                .calls
                .iter()
                .filter(|it| it.usage == Usage::Call && it.name == name)
            {
                self.callbacks_from_call(Node::whole(file, call.within), call, found);
            }
        }
    }

    fn passed_on(&self, from: Node, handover: &Handover, found: &mut Vec<Link>) {
        let (Handed::Named(named), Sink::Argument(callee, _)) = (&handover.what, &handover.to)
        else {
            return;
        };
        let site = Site {
            file: from.file,
            line: handover.line,
        };
        let functions = self
            .functions(from.file, handover.within, named)
            .into_iter();
        let links = functions
            .map(|id| Link::new(from, id, How::Callback, site.line).through(&callee.name, site));
        // In the body of a type, it is a method that is being decorated.
        let is_in_a_type = from
            .id()
            .is_some_and(|id| self.links.test(id, |it| it.kind.is_type()));
        let is_looked_at = self
            .links
            .vocabulary(from.file)
            .has(&callee.name, Meaning::LooksAtAFunction);
        let is_run = || !is_looked_at && !self.is_only_kept(from.file, handover);
        found.extend(links.filter(|_| !is_in_a_type && is_run()));
    }

    /// Whether an argument goes to a function that stores it where nothing is ever invoked or
    /// handed on.
    fn is_only_kept(&self, file: FileId, handover: &Handover) -> bool {
        let (index, holders) = (self.links.index, self.holders_of_argument(file, handover));
        let is_run = |name: &String| {
            index
                .files_with(Field::Members, &keys::triggered(name))
                .chain(index.files_with(Field::Calls, name))
                .next()
                .is_some()
        };
        !holders.is_empty() && !holders.iter().any(is_run)
    }

    /// The names of the holders in which the function that is called stores the argument.
    fn holders_of_argument(&self, file: FileId, handover: &Handover) -> Vec<String> {
        let Sink::Argument(callee, argument) = &handover.to else {
            return Vec::new();
        };
        let mut names = Vec::new();
        for callee in self.callees_of(
            file,
            &Call::of_reference(callee, handover.line, handover.within),
        ) {
            let facts = self.links.facts(callee.file);
            let own = facts
                .handovers
                .iter()
                .filter(|it| it.within == Some(callee.number));
            let storing = own.filter(
                |it| matches!(&it.what, Handed::Parameter(parameter) if parameter.takes(argument)),
            );
            names.extend(storing.map(|it| it.to.name().to_owned()));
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
        let link = |it: &Stored| {
            Link::new(from, it.node, it.how, trigger.line).through(trigger.of.name(), it.site)
        };
        // A function that replaces a field's value and calls the field means the value that it
        // replaced.
        if !stored
            .iter()
            .any(|it| it.how == How::Callback && it.node == from)
        {
            let is_run = |it: &&Stored| {
                it.node.part != Part::Stored || !matches!(trigger.of, TriggerSource::Object(_))
            };
            found.extend(stored.iter().filter(is_run).map(link));
        }
    }

    fn stored_in(&self, file: FileId, within: Option<u32>, named: &Reference) -> Rc<[Stored]> {
        let files = self
            .files_near(file, Field::Members, &keys::stored_in(&named.name))
            .0;
        let Some(holder) = (!files.is_empty())
            .then(|| self.holder(file, within, named))
            .flatten()
        else {
            return Rc::default();
        };
        if let Some(known) = self.stored.borrow().get(&holder) {
            return known.clone();
        }
        let mut found = Vec::new();
        for other in files {
            for handover in self.links.facts(other).handovers.iter() {
                let theirs = handover.holder().filter(|it| it.name == named.name);
                if theirs
                    .and_then(|it| self.holder(other, handover.within, &it))
                    .is_some_and(|it| self.is_same(&holder, &it))
                {
                    let how = if matches!(handover.to, Sink::Collection(_)) {
                        How::Collection
                    } else {
                        How::Callback
                    };
                    self.add_handed(other, handover, how, &mut found);
                }
            }
        }
        self.stored
            .borrow_mut()
            .entry(holder)
            .or_insert(found.into())
            .clone()
    }

    fn listeners(&self, file: FileId, within: Option<u32>, raised: &EventName) -> Rc<[Stored]> {
        let links = &self.links;
        let emitter = |file: FileId, within, event: &EventName| {
            let values = event
                .emitter
                .iter()
                .flat_map(|it| links.evaluate(file, links.facts(file).scope(within), it));
            let mut types = links.as_values(values.collect());
            types.retain(|it| matches!(it, Target::Symbol(..)));
            types
        };
        let is_common = links
            .vocabulary(file)
            .has(&raised.name, Meaning::CommonEvent);
        let (raisers, mut found) = (emitter(file, within, raised), Vec::new());
        for other in self
            .files_near(file, Field::Members, &keys::stored_in(&raised.name))
            .0
        {
            for handover in links.facts(other).handovers.iter() {
                let Sink::Event(heard) = &handover.to else {
                    continue;
                };
                let is_same_emitter = || match emitter(other, handover.within, heard) {
                    theirs if !theirs.is_empty() && !raisers.is_empty() => {
                        self.are_related(&raisers, &theirs)
                    }
                    _ => !is_common || (other == file && heard.emitter == raised.emitter),
                };
                if heard.name == raised.name && is_same_emitter() {
                    self.add_handed(other, handover, How::Event, &mut found);
                }
            }
        }
        found.into()
    }

    fn add_handed(&self, file: FileId, handover: &Handover, how: How, found: &mut Vec<Stored>) {
        let (around, site) = (
            Node::whole(file, handover.within),
            Site {
                file,
                line: handover.line,
            },
        );
        match &handover.what {
            Handed::Named(named) => {
                let functions = self.functions(file, handover.within, named);
                found.extend(functions.into_iter().map(|id| Stored {
                    node: id.into(),
                    how,
                    site,
                }));
            }
            Handed::Closure(first, last) => {
                found.push(Stored {
                    node: self.closure(file, handover, (*first, *last)),
                    how,
                    site,
                });
            }
            Handed::Parameter(parameter) => {
                if how == How::Collection {
                    found.push(Stored {
                        node: Node {
                            part: Part::Stored,
                            ..around
                        },
                        how,
                        site,
                    });
                }
                around
                    .id()
                    .into_iter()
                    .for_each(|taker| self.add_arguments(taker, parameter, how, found));
            }
        }
    }

    /// A closure that is assigned to a name is a symbol of its own.
    fn closure(&self, file: FileId, handover: &Handover, (first, last): (u32, u32)) -> Node {
        let (facts, around) = (self.links.facts(file), Node::whole(file, handover.within));
        let is_assigned = matches!(&handover.to, Sink::Holder(it) if Symbol::ends_with_name(facts.scope(around.symbol), &it.name));
        let is_it = |&(number, it): &(u32, &Symbol)| {
            (it.first_line, it.last_line) == (first, last)
                && is_function(it)
                && (is_assigned || Some(number) > around.symbol)
        };
        match facts.numbered().filter(is_it).last() {
            Some((number, _)) => Node::whole(around.file, Some(number)),
            None => Node {
                part: Part::Closure(first, last),
                ..around
            },
        }
    }

    /// What the callers of `taker` pass for one of its parameters.
    fn add_arguments(
        &self,
        taker: SymbolId,
        parameter: &Position,
        how: How,
        found: &mut Vec<Stored>,
    ) {
        let facts = self.links.facts(taker.file);
        for name in self.names_called_by(taker.file, facts.symbol(taker.number)) {
            for file in self
                .files_near(taker.file, Field::Members, &keys::given_a_function(name))
                .0
            {
                let theirs = self.links.facts(file);
                for handover in theirs.handovers.iter() {
                    let Sink::Argument(callee, argument) = &handover.to else {
                        continue;
                    };
                    // A listener is run for its own event, not for whichever one the emitter is
                    // given.
                    let is_its_event =
                        |it: &Handover| matches!(it.to, Sink::Event(_)) && it.line == handover.line;
                    let call = || Call::of_reference(callee, handover.line, handover.within);
                    if callee.name == name
                        && parameter.takes(argument)
                        && !theirs.handovers.iter().any(is_its_event)
                        && self.link_to(taker, file, &call()).is_some()
                    {
                        self.add_handed(file, handover, how, found);
                    }
                }
            }
        }
    }

    fn meant(&self, file: FileId, within: Option<u32>, named: &Reference) -> Targets {
        let (links, facts) = (&self.links, self.links.facts(file));
        match &named.on {
            Some(on) => links.members(
                &links.as_values(links.evaluate(file, facts.scope(within), on)),
                &named.name,
            ),
            None => links.name_in_scope(file, facts.scope(within), &named.name),
        }
    }

    /// None where a field has the name too, since that is then what is meant.
    fn functions(&self, file: FileId, within: Option<u32>, named: &Reference) -> Vec<SymbolId> {
        let meant = self.meant(file, within, named);
        let is_field = meant.iter().any(|it| matches!(it, Target::Variable(..)))
            && self.links.has(file, |it| it.overloads);
        let all = meant
            .iter()
            .filter(|_| !is_field)
            .flat_map(|it| self.links.definitions(it));
        all.filter(|&id| {
            self.links.test(id, is_function) && self.links.are_of_one_family(file, id.file)
        })
        .collect()
    }

    /// `None` for a member of a library's type.
    fn holder(&self, file: FileId, within: Option<u32>, named: &Reference) -> Option<Holder> {
        let meant = self.meant(file, within, named);
        let is_ours =
            (meant.is_empty() && named.on.is_some()) || !meant.iter().all(Target::is_foreign);
        is_ours.then(|| Holder {
            name: named.name.clone(),
            named_in: meant.is_empty().then_some(file),
            meant,
        })
    }

    /// A subtype that assigns a field again still means the same field.
    fn is_same(&self, a: &Holder, b: &Holder) -> bool {
        let files = |it: &Holder| {
            it.meant
                .iter()
                .filter_map(Target::file)
                .chain(it.named_in)
                .collect::<Vec<_>>()
        };
        if a.meant.is_empty() || b.meant.is_empty() {
            return files(a).iter().any(|file| files(b).contains(file));
        }
        let owner = |target: &Target| {
            let Target::Variable(file, number) = target else {
                return None;
            };
            let facts = self.links.facts(*file);
            Some(self.links.own_type(
                *file,
                facts.variables[*number].qualified.rsplit_once('.')?.0,
            ))
        };
        let owners = |it: &Holder| {
            it.meant
                .iter()
                .filter_map(owner)
                .flatten()
                .collect::<Targets>()
        };
        a.meant.iter().any(|it| b.meant.contains(it)) || self.are_related(&owners(a), &owners(b))
    }

    fn are_related(&self, some: &[Target], others: &[Target]) -> bool {
        let is_kin = |a, b| a == b || self.links.is_subtype(a, b) || self.links.is_subtype(b, a);
        some.iter().any(|a| others.iter().any(|b| is_kin(a, b)))
    }
}
