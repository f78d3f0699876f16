//! Chooses among the definitions of one name by the number and the types of a call's arguments.

use super::results::can_be_called;
use super::{Links, SymbolId, Target, Targets, foreign, owner_of};
use crate::index::FileId;
use crate::lang::{Arity, Call, Kind};

/// How many base types up an overload is looked for.
const MAX_OVERLOAD_HOPS: usize = 6;

impl Links<'_> {
    /// The overloads that take the call's arguments, from a base type if need be; failing that,
    /// all.
    pub(super) fn fitting(&self, named: Targets, file: FileId, call: &Call) -> Vec<SymbolId> {
        let Some(passed) = &call.arity else {
            return self.all_definitions(&named);
        };
        let mut level = named.clone();
        for _ in 0..MAX_OVERLOAD_HOPS {
            let accepting = self.accepting(self.all_definitions(&level), passed);
            if !accepting.is_empty() {
                let mut fitting = self.most_exact(accepting, passed);
                if fitting.len() > 1
                    && fitting
                        .iter()
                        .any(|&id| self.may_take(id, passed, file, call))
                {
                    fitting.retain(|&id| self.may_take(id, passed, file, call));
                }
                return fitting;
            }
            let bases: Targets = level.iter().filter_map(bases_of_owner).collect();
            level = self.members(&bases, &call.name);
            if level.iter().any(Target::is_foreign) {
                return Vec::new();
            }
        }
        self.all_definitions(&named)
    }

    /// Those that take so many arguments. A prototype states the defaults that its definition
    /// leaves out.
    fn accepting(&self, mut overloads: Vec<SymbolId>, passed: &Arity) -> Vec<SymbolId> {
        let prototypes: Vec<SymbolId> = overloads
            .iter()
            .copied()
            .filter(|&id| self.accepts(id, passed) && self.symbol_is(id, |it| !it.has_body))
            .collect();
        overloads.retain(|&id| {
            self.accepts(id, passed) || prototypes.iter().any(|&it| self.is_body_of(id, it))
        });
        overloads
    }

    fn accepts(&self, id: SymbolId, passed: &Arity) -> bool {
        let facts = self.facts(id.file);
        let arity = facts.symbol(id.number).arity.as_ref();
        arity.is_none_or(|own| own.accepts(passed))
    }

    fn is_body_of(&self, body: SymbolId, prototype: SymbolId) -> bool {
        if body.file == prototype.file {
            return false;
        }
        let facts = self.facts(body.file);
        let Some(own) = &facts.symbol(body.number).arity else {
            return false;
        };
        self.symbol_is(prototype, |it| {
            it.arity
                .as_ref()
                .is_some_and(|stated| stated.has_most_of(own))
        })
    }

    /// The overloads whose types are exactly the arguments'; failing that, all.
    fn most_exact(&self, overloads: Vec<SymbolId>, passed: &Arity) -> Vec<SymbolId> {
        let mut arities = Vec::new();
        for id in &overloads {
            match &self.facts(id.file).symbol(id.number).arity {
                Some(arity) => arities.push(arity.clone()),
                None => return overloads,
            }
        }
        let mut exact = Vec::new();
        for (&id, own) in overloads.iter().zip(&arities) {
            if own.is_exact_for(passed, &arities) {
                exact.push(id);
            }
        }
        if exact.is_empty() { overloads } else { exact }
    }

    /// A class of the repository takes no value of another type, unless that extends it. Languages
    /// with open types also convert values unasked, so nothing is ruled out there.
    fn may_take(&self, id: SymbolId, passed: &Arity, file: FileId, call: &Call) -> bool {
        let facts = self.facts(id.file);
        let caller_facts = self.facts(file);
        let symbol = facts.symbol(id.number);
        if self.has(file, |it| it.open_types) {
            return true;
        }
        let Some(arity) = &symbol.arity else {
            return true;
        };
        for (parameter, argument) in arity.differing_types(passed) {
            let wanted = self.name_in_scope(id.file, &symbol.qualified, parameter);
            let is_our_class = !wanted.is_empty()
                && wanted
                    .iter()
                    .all(|it| self.is(it, |it| it.kind == Kind::Class));
            let given = match argument {
                Arity::STRING => foreign(argument),
                _ => self.name_or_foreign(file, caller_facts.scope_of(call), argument),
            };
            if is_our_class
                && !given.is_empty()
                && given.iter().all(|it| self.is_another_type(it, &wanted))
            {
                return false;
            }
        }
        true
    }

    fn is_another_type(&self, given: &Target, wanted: &[Target]) -> bool {
        let is_a_type = given.is_foreign() || self.is(given, |it| it.kind.is_type());
        is_a_type
            && !wanted
                .iter()
                .any(|it| it == given || self.is_subtype(given, it))
    }

    fn all_definitions(&self, targets: &[Target]) -> Vec<SymbolId> {
        targets.iter().flat_map(|it| self.definitions(it)).collect()
    }

    /// Each overload. Where a language has none, namesakes are one function, known by its last
    /// body.
    pub(super) fn definitions(&self, target: &Target) -> Vec<SymbolId> {
        let &Target::Symbol(file, ref name) = target else {
            return Vec::new();
        };
        let facts = self.facts(file);
        let are_overloads = self.has(file, |grammar| grammar.overloads)
            && facts.defining(name).all(|(_, it)| it.kind.is_callable());
        let namesakes = facts.defining(name);
        if are_overloads {
            return namesakes
                .map(|(number, _)| SymbolId { file, number })
                .collect();
        }
        match namesakes.max_by_key(|(_, it)| (can_be_called(it), it.has_body)) {
            Some((number, _)) => vec![SymbolId { file, number }],
            None => Vec::new(),
        }
    }
}

fn bases_of_owner(member: &Target) -> Option<Target> {
    let Target::Symbol(file, name) = member else {
        return None;
    };
    Some(Target::BasesOf(*file, owner_of(name)?.into()))
}
