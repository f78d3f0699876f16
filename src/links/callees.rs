//! Which definitions one call reaches.

use super::{Links, SymbolId, Target, Targets, foreign, merged};
use crate::index::FileId;
use crate::lang::{Arity, Call, Kind, Symbol};

/// How many base types up an overload is looked for.
const MAX_OVERLOAD_HOPS: usize = 6;

#[derive(Default)]
pub struct Callees {
    /// Definitions, and the prototypes that go with them.
    pub symbols: Vec<SymbolId>,
    /// It reaches only one of several definitions, and the code does not say which.
    pub is_ambiguous: bool,
    /// What the variable that is called was given.
    pub aliased: Vec<SymbolId>,
    /// Nothing shows what it reaches, not even that it is a library.
    pub is_unknown: bool,
    /// The types that it is called on.
    pub(super) receivers: Targets,
}

impl Links<'_> {
    pub fn callees(&self, file: FileId, call: &Call) -> Callees {
        self.budget.note_question();
        let facts = self.facts(file);
        let scope = facts.scope_of(call);
        let (receivers, mut found) = match &call.on {
            Some(on) => {
                let receivers = self.as_values(self.evaluate(file, scope, on));
                let found = self.members(&receivers, &call.name);
                (receivers, found)
            }
            None => (
                self.implied_receiver(file, scope),
                self.name_in_scope(file, scope, &call.name),
            ),
        };
        let callable = |target| match target {
            Target::Module(module) => self.default_export(module),
            other => vec![other],
        };
        let is_unknown = found.is_empty();
        found = merged(found.into_iter().flat_map(callable));
        found.retain(|target| {
            target
                .file()
                .is_some_and(|home| self.are_of_one_family(file, home))
        });
        let holders = found
            .iter()
            .filter(|it| !self.is(it, |symbol| !symbol.kind.is_value()));
        let mut held: Targets = holders.flat_map(|holder| self.stated_for(holder)).collect();
        held.retain(|target| self.is(target, |it| it.kind.is_callable()));

        // `const { buy } = shop` only passes a name on.
        if found.iter().all(|it| matches!(it, Target::Variable(..)))
            && held
                .iter()
                .any(|it| self.is(it, |it| it.name() == call.name))
        {
            found = std::mem::take(&mut held);
        }
        let symbols = self.fitting(found, file, call);
        let is_body = |id: &&SymbolId| self.test(**id, |it| it.has_body && !it.kind.is_type());
        let types: Vec<&SymbolId> = symbols
            .iter()
            .filter(|id| self.test(**id, |it| it.kind.is_type()))
            .collect();
        // The parts of one type lie together, and copies of it do not.
        let is_one_type = types
            .iter()
            .all(|id| self.index.path(id.file).folder() == self.index.path(types[0].file).folder())
            && (types.len() == 1 || self.has(file, |grammar| grammar.open_types));
        let declared: Vec<&SymbolId> = symbols
            .iter()
            .filter(|id| self.test(**id, |it| !it.has_body))
            .collect();
        let is_ambiguous = symbols.iter().filter(is_body).count() > 1
            || declared.windows(2).any(|pair| pair[0].file == pair[1].file)
            || (types.len() > 1 && !is_one_type);
        let mut aliased = self.fitting(held, file, call);
        aliased.retain(|id| !symbols.contains(id));
        Callees {
            symbols,
            is_ambiguous,
            aliased,
            is_unknown,
            receivers,
        }
    }

    fn implied_receiver(&self, file: FileId, scope: &str) -> Targets {
        let facts = self.facts(file);
        let is_code = |name: &&str| {
            facts
                .defining(name)
                .any(|(_, it)| it.kind.is_callable() || it.kind.is_value())
        };
        let own_type = super::names::outwards(scope).find(|name| !is_code(name));
        own_type
            .filter(|_| self.has(file, |it| it.implicit_self))
            .map_or(Vec::new(), |name| self.own_type(file, name))
    }

    /// The overloads that take the call's arguments, from a base type if need be; failing that,
    /// all.
    pub(super) fn fitting(&self, named: Targets, file: FileId, call: &Call) -> Vec<SymbolId> {
        let all = |targets: &Targets| {
            targets
                .iter()
                .flat_map(|it| self.definitions(it))
                .collect::<Vec<_>>()
        };
        let Some(passed) = &call.arity else {
            return all(&named);
        };
        let mut level = named.clone();
        for _ in 0..MAX_OVERLOAD_HOPS {
            let mut fitting = all(&level);
            // A prototype states the defaults that its definition leaves out.
            let accepts = |id: &SymbolId| {
                self.test(*id, |it| {
                    it.arity.as_ref().is_none_or(|own| own.accepts(passed))
                })
            };
            let prototypes: Vec<SymbolId> = fitting
                .iter()
                .copied()
                .filter(|id| accepts(id) && self.test(*id, |it| !it.has_body))
                .collect();
            let is_its_body = |id: &SymbolId| {
                let facts = self.facts(id.file);
                let takes_as_many = |it: &Symbol| {
                    it.arity
                        .as_ref()
                        .zip(facts.symbol(id.number).arity.as_ref())
                        .is_some_and(|(a, b)| a.has_most_of(b))
                };
                prototypes.iter().any(|&prototype| {
                    prototype.file != id.file && self.test(prototype, takes_as_many)
                })
            };
            fitting.retain(|id| accepts(id) || is_its_body(id));
            if !fitting.is_empty() {
                let mut fitting = self.most_exact(fitting, passed);
                let may_take = |&id: &SymbolId| self.may_take(id, passed, file, call);
                if fitting.len() > 1 && fitting.iter().any(may_take) {
                    fitting.retain(may_take);
                }
                return fitting;
            }
            let bases_of_owner = |target: &Target| match target {
                Target::Symbol(file, name) => {
                    Some(Target::BasesOf(*file, name.rsplit_once('.')?.0.into()))
                }
                _ => None,
            };
            level = self.members(
                &level.iter().filter_map(bases_of_owner).collect::<Targets>(),
                &call.name,
            );
            if level.iter().any(Target::is_foreign) {
                return Vec::new();
            }
        }
        all(&named)
    }

    /// The overloads whose types are exactly the arguments'; failing that, all.
    fn most_exact(&self, overloads: Vec<SymbolId>, passed: &Arity) -> Vec<SymbolId> {
        let arity = |id: &SymbolId| self.facts(id.file).symbol(id.number).arity.clone();
        let Some(arities) = overloads.iter().map(arity).collect::<Option<Vec<_>>>() else {
            return overloads;
        };
        let exact = overloads
            .iter()
            .zip(&arities)
            .filter(|(_, own)| own.is_exact_for(passed, &arities));
        let exact: Vec<SymbolId> = exact.map(|(&id, _)| id).collect();
        if exact.is_empty() { overloads } else { exact }
    }

    /// A class of the repository takes no value of another type, unless that extends it. Languages
    /// with open types also convert values unasked, so nothing is ruled out there.
    fn may_take(&self, id: SymbolId, passed: &Arity, file: FileId, call: &Call) -> bool {
        let (facts, theirs) = (self.facts(id.file), self.facts(file));
        let symbol = facts.symbol(id.number);
        let fits = |(own, given): (&str, &str)| {
            let wanted = self.name_in_scope(id.file, &symbol.qualified, own);
            let is_ours = !wanted.is_empty()
                && wanted
                    .iter()
                    .all(|it| self.is(it, |it| it.kind == Kind::Class));
            let given = match given {
                Arity::STRING => foreign(given),
                _ => self.name_or_foreign(file, theirs.scope_of(call), given),
            };
            let is_wanted = |it: &Target| {
                wanted
                    .iter()
                    .any(|own| own == it || self.is_subtype(it, own))
            };
            let is_other = |it: &Target| {
                (it.is_foreign() || self.is(it, |it| it.kind.is_type())) && !is_wanted(it)
            };
            !is_ours || given.is_empty() || !given.iter().all(is_other)
        };
        self.has(file, |it| it.open_types)
            || symbol
                .arity
                .iter()
                .flat_map(|own| own.differing_types(passed))
                .all(fits)
    }

    /// Each overload. Where a language has none, namesakes are one function, known by its last
    /// body.
    pub(super) fn definitions(&self, target: &Target) -> Vec<SymbolId> {
        let Target::Symbol(file, name) = target else {
            return Vec::new();
        };
        let facts = self.facts(*file);
        let id = |(number, _): (u32, &Symbol)| SymbolId {
            file: *file,
            number,
        };
        if self.has(*file, |grammar| grammar.overloads)
            && facts.defining(name).all(|(_, it)| it.kind.is_callable())
        {
            return facts.defining(name).map(id).collect();
        }
        let is_code = |it: &Symbol| it.kind.is_callable() || it.kind == Kind::Class;
        facts
            .defining(name)
            .max_by_key(|(_, it)| (is_code(it), it.has_body))
            .map(id)
            .into_iter()
            .collect()
    }

    pub(super) fn test(&self, id: SymbolId, test: impl Fn(&Symbol) -> bool) -> bool {
        test(self.facts(id.file).symbol(id.number))
    }
}
