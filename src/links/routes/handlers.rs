//! Which code a route runs, and which routes run some code.

use std::fmt;

use super::MountedRoute;
use crate::index::{Field, FileId, keys};
use crate::lang::web::{Handler, Route, Verb};
use crate::lang::{Call, Reference, Step, Symbol};
use crate::links::flow::{Extent, Node};
use crate::links::{Links, SymbolId, Target};

/// A route for any verb has one where it leads to the method of a view's class.
#[derive(Clone, Copy)]
pub struct HandledRoute<'t> {
    pub route: &'t MountedRoute,
    pub verb: Option<Verb>,
}

impl<'t> From<&'t MountedRoute> for HandledRoute<'t> {
    fn from(route: &'t MountedRoute) -> HandledRoute<'t> {
        let verb = route.verb;
        HandledRoute { route, verb }
    }
}

impl fmt::Display for HandledRoute<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = self.verb.map_or("ANY", Verb::name);
        write!(f, "{verb} {}", self.route.path)
    }
}

impl Links<'_> {
    pub fn handler(&self, mounted: &MountedRoute, verb: Option<Verb>) -> Node {
        let facts = self.facts(mounted.file);
        let route = &facts.routes[mounted.number];
        match self.named_handler(mounted.file, route) {
            Some(id) => self
                .method_for(id, verb.or(route.verb))
                .unwrap_or(id)
                .into(),
            None => unnamed_handler(mounted.file, mounted.number, route),
        }
    }

    /// The routes that lead to a symbol, or to a closure that is no symbol.
    pub fn routes_to(&self, node: Node) -> Vec<HandledRoute<'_>> {
        let Some(id) = node.id().filter(|_| node.extent == Extent::Whole) else {
            let routes = self.routes_declared_in(node.file).iter();
            let own = routes.filter(|it| self.is_at(it, node) && self.handler(it, None) == node);
            return own.map(HandledRoute::from).collect();
        };
        let facts = self.facts(id.file);
        let symbol = facts.symbol(id.number);
        let mut found = Vec::new();
        self.add_routes_naming(id, None, &mut found);
        if let Some(owner) = symbol.owner() {
            if let Some(verb) = verb_of_method(symbol)
                && let Some((number, _)) = facts.defining(owner).find(|(_, it)| it.kind.is_type())
            {
                self.add_routes_naming(SymbolId { number, ..id }, Some(verb), &mut found);
            }
            if found.is_empty() {
                self.add_routes_of_bases(id.file, symbol, &mut found);
            }
        }
        found
    }

    /// Whether a resource's class lacks the method for this route, and so do all its bases.
    pub(super) fn lacks_action(&self, file: FileId, route: &Route) -> bool {
        let Handler::Inherited(method) = &route.handler else {
            return false;
        };
        let Some((id, grammar)) = self.named_handler(file, route).zip(self.grammar(file)) else {
            return false;
        };
        let facts = self.facts(id.file);
        let class = facts.symbol(id.number);
        let bases = self.ancestors(&Target::Symbol(id.file, class.qualified.as_str().into()));
        let may_have_it = |base: &Target| match base {
            Target::Foreign(name) => (grammar.routing.base_has_action)(name, &method.name),
            _ => false,
        };
        class.kind.is_type() && !bases.is_empty() && !bases.iter().any(may_have_it)
    }

    fn is_at(&self, mounted: &MountedRoute, node: Node) -> bool {
        let route = &self.facts(mounted.file).routes[mounted.number];
        unnamed_handler(mounted.file, mounted.number, route) == node
    }

    /// The handler that is a closure around this line, directly in the symbol `within`.
    pub fn handler_around(&self, file: FileId, within: Option<u32>, line: u32) -> Option<Node> {
        let facts = self.facts(file);
        let (number, route) = facts.routes.iter().enumerate().find(|(_, route)| {
            matches!(route.handler, Handler::Closure(first, last) if (first..=last).contains(&line))
                && route.within == within
        })?;
        Some(unnamed_handler(file, number, route))
    }

    fn add_routes_naming<'t>(
        &'t self,
        id: SymbolId,
        verb: Option<Verb>,
        found: &mut Vec<HandledRoute<'t>>,
    ) {
        let facts = self.facts(id.file);
        let name = facts.symbol(id.number).name();
        let mut files: Vec<FileId> = self
            .files_with(Field::Members, &keys::routed(name))
            .collect();
        files.retain(|&it| it != id.file && self.are_of_one_family(id.file, it));
        files.sort_by_key(|&it| {
            (
                self.index.role(it).is_secondary(),
                self.index.path_order(it),
            )
        });
        for file in [id.file].into_iter().chain(files) {
            for (number, route) in self.facts(file).routes.iter().enumerate() {
                // An export may give it another name.
                let may_name_it = file == id.file || route.handler.names().contains(&name);
                if may_name_it && self.named_handler(file, route) == Some(id) {
                    let mounted = self.routes_declared_in(file).iter();
                    found.extend(mounted.filter(|it| it.number == number).map(|route| {
                        let verb = verb.or(route.verb);
                        HandledRoute { route, verb }
                    }));
                }
            }
        }
    }

    /// An interface may carry the annotations for the method that implements it.
    fn add_routes_of_bases<'t>(
        &'t self,
        file: FileId,
        method: &Symbol,
        found: &mut Vec<HandledRoute<'t>>,
    ) {
        let name = method.name();
        if self
            .files_with(Field::Members, &keys::routed(name))
            .next()
            .is_none()
        {
            return;
        }
        let bases = Target::BasesOf(file, method.owner().unwrap_or_default().into());
        for overridden in self.symbols_of(&self.members(&[bases], name)) {
            let routes = &self.facts(overridden.file).routes;
            if routes.iter().any(|it| it.within == Some(overridden.number)) {
                self.add_routes_naming(overridden, None, found);
            }
        }
    }

    fn named_handler(&self, file: FileId, route: &Route) -> Option<SymbolId> {
        match &route.handler {
            Handler::Annotated => route.within.map(|number| SymbolId { file, number }),
            Handler::Named(all) => all.iter().find_map(|it| self.defined(file, route, it)),
            Handler::Inherited(method) => self.defined(file, route, method).or_else(|| {
                let class = method.on.as_ref()?;
                let step @ (Step::Name(name) | Step::Member(name)) = class.last_step()? else {
                    return None;
                };
                let class = Reference {
                    on: class.before(step),
                    name: name.to_owned(),
                };
                self.defined(file, route, &class)
            }),
            Handler::Closure(..) => None,
        }
    }

    fn defined(&self, file: FileId, route: &Route, named: &Reference) -> Option<SymbolId> {
        let callees = self.callees(file, &Call::of_reference(named, route.line, route.within));
        callees.aliased.first().or(callees.symbols.first()).copied()
    }

    /// The class of a view has a method for each verb.
    fn method_for(&self, class: SymbolId, verb: Option<Verb>) -> Option<SymbolId> {
        let facts = self.facts(class.file);
        let symbol = facts.symbol(class.number);
        if !symbol.kind.is_type() {
            return None;
        }
        let owner = Target::Symbol(class.file, symbol.qualified.as_str().into());
        let methods = self.members(&[owner], &verb?.name().to_lowercase());
        self.symbols_of(&methods).first().copied()
    }

    fn symbols_of(&self, targets: &[Target]) -> Vec<SymbolId> {
        let mut symbols = Vec::new();
        for (file, qualified) in targets.iter().filter_map(|it| self.definition_of(it)) {
            let facts = self.facts(file);
            symbols.extend(
                facts
                    .defining(&qualified)
                    .map(|(number, _)| SymbolId { file, number }),
            );
        }
        symbols
    }
}

fn verb_of_method(method: &Symbol) -> Option<Verb> {
    Verb::named(method.name()).filter(|_| method.name().starts_with(char::is_lowercase))
}

fn unnamed_handler(file: FileId, number: usize, route: &Route) -> Node {
    let extent = match route.handler {
        Handler::Closure(first, last) => Extent::Closure(first, last),
        _ => Extent::Route(number),
    };
    Node {
        file,
        symbol: route.within,
        extent,
    }
}
