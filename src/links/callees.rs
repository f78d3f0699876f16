//! Which definitions one call reaches.

use super::names::outwards;
use super::{FileFacts, Links, SymbolId, Target, Targets, merged};
use crate::index::FileId;
use crate::lang::{Call, Kind, Symbol};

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
        let receivers = match &call.on {
            Some(on) => self.as_values(self.evaluate(file, scope, on)),
            None => self.implied_receiver(file, &facts, scope),
        };
        let named = match &call.on {
            Some(_) => self.members(&receivers, &call.name),
            None => self.name_in_scope(file, scope, &call.name),
        };
        let is_unknown = named.is_empty();
        let mut found = self.callable_from(file, named);
        let mut held = self.functions_held_by(&found);
        // `const { buy } = shop` only passes a name on.
        if found.iter().all(Target::is_variable)
            && held
                .iter()
                .any(|it| self.is(it, |it| it.name() == call.name))
        {
            found = std::mem::take(&mut held);
        }
        let symbols = self.fitting(found, file, call);
        let is_ambiguous = self.are_rivals(&symbols, file);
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

    fn implied_receiver(&self, file: FileId, facts: &FileFacts, scope: &str) -> Targets {
        if !self.has(file, |it| it.implicit_self) {
            return Vec::new();
        }
        for name in outwards(scope) {
            let mut definitions = facts.defining(name);
            if !definitions.any(|(_, it)| it.kind.is_callable() || it.kind.is_value()) {
                return self.own_type(file, name);
            }
        }
        Vec::new()
    }

    /// A module stands for its default export, and no call leaves the family of its language.
    pub(super) fn callable_from(&self, file: FileId, named: Targets) -> Targets {
        let mut found = merged(named.into_iter().flat_map(|target| match target {
            Target::Module(module) => self.default_export(module),
            other => vec![other],
        }));
        found.retain(|it| {
            it.file()
                .is_some_and(|home| self.are_of_one_family(file, home))
        });
        found
    }

    fn functions_held_by(&self, called: &[Target]) -> Targets {
        let holders = called.iter().filter(|it| self.is_only_a_value(it));
        let mut held: Targets = holders.flat_map(|holder| self.stated_for(holder)).collect();
        held.retain(|target| self.is_callable(target));
        held
    }

    /// Whether a call in `file` can reach only one of them. A prototype and its body are no rivals,
    /// and nor are the parts of one type.
    fn are_rivals(&self, symbols: &[SymbolId], file: FileId) -> bool {
        let mut bodies = 0;
        let mut type_files = Vec::new();
        let mut prototype_files = Vec::new();
        for id in symbols {
            let facts = self.facts(id.file);
            let symbol = facts.symbol(id.number);
            if symbol.kind.is_type() {
                type_files.push(id.file);
            } else if symbol.has_body {
                bodies += 1;
            }
            if !symbol.has_body {
                prototype_files.push(id.file);
            }
        }
        bodies > 1
            || prototype_files.windows(2).any(|pair| pair[0] == pair[1])
            || (type_files.len() > 1 && !self.hold_one_type(&type_files, file))
    }

    /// The parts of one type lie together, and copies of it do not.
    fn hold_one_type(&self, files: &[FileId], caller: FileId) -> bool {
        let folder = self.index.path(files[0]).folder();
        self.has(caller, |grammar| grammar.open_types)
            && files
                .iter()
                .all(|&it| self.index.path(it).folder() == folder)
    }

    /// The method that the call names, if `method` may run in its place.
    pub(super) fn dispatch_to(&self, method: SymbolId, callees: &Callees) -> Option<SymbolId> {
        let facts = self.facts(method.file);
        let symbol = facts.symbol(method.number);
        // Elsewhere a type goes by many names, through aliases and associated types.
        let is_strict = !self.has(method.file, |grammar| grammar.open_types);
        let mut symbols = callees.symbols.iter().copied();
        let named =
            symbols.find(|&id| self.symbol_is(id, |base| may_replace(symbol, base, is_strict)))?;
        let is_hidden = is_strict && symbol.is_private && symbol.local_to.is_none();
        if symbol.kind != Kind::Method || is_hidden {
            return None;
        }
        let owners = self.own_type(method.file, symbol.owner()?);
        for receiver in &callees.receivers {
            for owner in &owners {
                if owner != receiver && self.is_subtype(owner, receiver) {
                    return Some(named);
                }
            }
        }
        None
    }
}

/// Whether `base` is a method that can be overridden, and `own` takes the same arguments.
fn may_replace(own: &Symbol, base: &Symbol, is_strict: bool) -> bool {
    if base.kind != Kind::Method || base.is_private {
        return false;
    }
    match (&own.arity, &base.arity) {
        (Some(own), Some(base)) if is_strict => own.can_override(base),
        (Some(own), Some(base)) => own.has_most_of(base),
        _ => true,
    }
}
