//! Judges a call that nothing resolves: whether its name alone is ground enough to show it as a
//! guess.

use super::{Links, SymbolId};
use crate::index::{Field, FileId};
use crate::lang::{Call, Kind, Meaning, Reach, Step, Symbol};
use crate::text;

/// A name that more source files define says too little for a guess, unless something else points
/// here.
const MAX_RIVALS: usize = 2;
const MAX_RIVALS_OF_AN_IMPORT: usize = 8;

impl Links<'_> {
    /// `rivals` counts the other files that define the name. `is_near` says that `caller` is the
    /// symbol's file, or uses it.
    pub(super) fn is_likely(
        &self,
        id: SymbolId,
        rivals: usize,
        caller: FileId,
        call: &Call,
        is_near: bool,
    ) -> bool {
        let facts = self.facts(id.file);
        let symbol = facts.symbol(id.number);
        let fits = match (&symbol.arity, &call.arity) {
            (Some(own), Some(passed)) => own.accepts(passed),
            _ => true,
        };
        let is_for_tests_only =
            self.index.role(id.file).is_test && !self.index.role(caller).is_test;
        let vocabulary = self.vocabulary(caller);
        if !self.can_be_meant(symbol, caller, call, is_near)
            || !fits
            || is_for_tests_only
            || vocabulary.has(&call.name, Meaning::Special)
        {
            return false;
        }
        // A plain word such as `get` is also a method of countless library types.
        if vocabulary.is_common_method(&call.name) {
            return receiver_resembles_owner(call, symbol);
        }
        let most_rivals = if is_near {
            MAX_RIVALS_OF_AN_IMPORT
        } else if text::is_code_shaped(&call.name) {
            MAX_RIVALS
        } else {
            0
        };
        rivals <= most_rivals || receiver_resembles_owner(call, symbol)
    }

    /// Whether the caller's language lets a call of this form reach a symbol of this kind.
    fn can_be_meant(&self, symbol: &Symbol, caller: FileId, call: &Call, is_near: bool) -> bool {
        let is_member = matches!(symbol.kind, Kind::Method | Kind::Property);
        let sees_all_loaded = self.reach(caller) == Reach::Loaded;
        match &call.on {
            Some(_) => is_member || (is_near && symbol.kind == Kind::Function && sees_all_loaded),
            None if is_member => self.has(caller, |grammar| grammar.implicit_self),
            None => symbol.local_to.is_none() && !symbol.is_private && sees_all_loaded,
        }
    }

    /// How many other source files define the name, as far as that matters.
    pub(super) fn rivals(&self, file: FileId, name: &str) -> usize {
        let definers = self.index.unordered_postings(Field::Symbols, name);
        let rivals = definers.filter(|&(other, _)| {
            other != file && !self.index.role(other).is_test && self.are_of_one_family(file, other)
        });
        rivals.take(MAX_RIVALS_OF_AN_IMPORT + 1).count()
    }

    /// Whether a method is added to a library's type, which any value from a library may turn out
    /// to have.
    pub(super) fn extends_a_library(&self, id: SymbolId) -> bool {
        let facts = self.facts(id.file);
        if !self.has(id.file, |grammar| grammar.implicit_self) {
            return false;
        }
        let symbol = facts.symbol(id.number);
        let mut own_imports = facts.imports.iter().filter(|it| it.module.is_empty());
        let given_to = own_imports.find_map(|import| {
            let bound = import.binds.name()?;
            bound.strip_suffix(symbol.name())?.strip_suffix('.')
        });
        let Some(owner) = given_to.or(symbol.owner()) else {
            return false;
        };
        let types = self.own_type(id.file, owner);
        !types.iter().any(|it| self.is_defined(it))
    }
}

/// Whether any name in the receiver ends as the name of the symbol's owner does.
fn receiver_resembles_owner(call: &Call, symbol: &Symbol) -> bool {
    let Some(receiver) = &call.on else {
        return false;
    };
    let owner = folded(symbol.owner().map_or("", Symbol::last_name));
    if owner.is_empty() {
        return false;
    }
    let mut names = receiver.steps().filter_map(name_of).map(folded);
    names.any(|name| name.len() >= 3 && (owner.ends_with(&name) || name.ends_with(&owner)))
}

/// Whether the receiver's name ends with the whole name of a type, as `base_queryset` does with
/// `QuerySet`.
pub(super) fn receiver_is_named_after(call: &Call, owner: &str) -> bool {
    let last_step = call.on.as_ref().and_then(|on| on.last_step());
    let Some(name) = last_step.and_then(name_of) else {
        return false;
    };
    !owner.is_empty() && !owner.contains('.') && folded(name).ends_with(&folded(owner))
}

fn name_of(step: Step<'_>) -> Option<&str> {
    match step {
        Step::Name(name) | Step::Member(name) | Step::Unknown(name) => Some(name),
        _ => None,
    }
}

/// Without case and punctuation.
fn folded(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}
