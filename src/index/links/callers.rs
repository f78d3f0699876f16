//! Who calls into a file. The index narrows the files down by name, and each call there is then
//! resolved, so that only a marked guess rests on a name alone.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::callees::Callees;
use super::{Links, SymbolId, Target};
use crate::index::{Field, FileId};
use crate::lang::{Call, Kind, Reach, Step, Symbol, Usage, Variable, library};
use crate::text;

/// A name that more source files define says too little for a guess, unless something else points here.
const MAX_RIVALS: usize = 2;
const MAX_RIVALS_OF_AN_IMPORT: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub struct Caller {
    pub file: FileId,
    pub line: u32,
    /// The symbol that makes the call.
    pub within: Option<u32>,
    pub basis: Basis,
}

/// Why a call is taken to reach a symbol, strongest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    Resolved,
    /// It reaches one of several overloads or copies.
    OneOf,
    /// It is a call of this method of a base type or interface, or of this other name for the symbol.
    Via(SymbolId),
    Name,
}

/// The symbols of one name in the file whose callers are sought.
struct Namesakes {
    numbers: Vec<u32>,
    /// How many other source files define the name.
    rivals: usize,
}

impl Links<'_> {
    /// The calls into each of the `wanted` symbols of `file`, by number.
    pub fn callers(&self, file: FileId, wanted: &[u32], importers: &BTreeSet<FileId>) -> BTreeMap<u32, Vec<Caller>> {
        let facts = self.facts(file);
        let mut by_name: HashMap<&str, Namesakes> = HashMap::default();
        let mut candidates = importers.clone();
        candidates.insert(file);
        for &number in wanted.iter().filter(|&&number| !facts.symbol(number).kind.is_outline()) {
            let symbol = facts.symbol(number);
            let namesakes = by_name.entry(symbol.name()).or_insert_with(|| {
                let is_rival = |&other: &FileId| {
                    other != file && !self.index.role(other).is_test && self.are_of_one_family(file, other)
                };
                Namesakes {
                    numbers: Vec::new(),
                    rivals: self.index.files_with(Field::Symbols, symbol.name()).filter(is_rival).count(),
                }
            });
            namesakes.numbers.push(number);
            if (symbol.local_to.is_none() || symbol.kind == Kind::Method) && !symbol.is_private {
                candidates.extend(self.index.files_with(Field::Calls, symbol.name()));
            }
        }
        let aliases = self.aliases(&by_name, importers.iter().copied().chain([file]));
        candidates.extend(aliases.iter().flat_map(|alias| self.index.files_with(Field::Calls, alias)));
        candidates.retain(|&other| self.are_of_one_family(file, other));

        let mut callers: BTreeMap<u32, Vec<Caller>> = wanted.iter().map(|&number| (number, Vec::new())).collect();
        for other in candidates {
            let (their, is_near) = (self.facts(other), other == file || importers.contains(&other));
            // An import may have given the symbol another name.
            let renamed: BTreeSet<&str> =
                their.imports.iter().filter(|_| is_near).filter_map(|it| it.binds.name()).collect();
            for call in their.calls.iter().filter(|call| call.usage == Usage::Call) {
                let (name, namesakes) = (call.name.as_str(), by_name.get(call.name.as_str()));
                if namesakes.is_none() && !aliases.contains(name) && !(call.on.is_none() && renamed.contains(name)) {
                    continue;
                }
                let callees = self.callees(other, call);
                let mut reached = reached_in(file, &callees);
                if let Some(namesakes) = namesakes.filter(|_| reached.is_empty()) {
                    let basis = |&number: &u32| match callees.is_unknown
                        || (callees.symbols.is_empty() && self.extends_a_library(SymbolId { file, number }))
                    {
                        true => self
                            .is_likely(SymbolId { file, number }, namesakes.rivals, other, call, is_near)
                            .then_some(Basis::Name),
                        false => self.dispatch_to(SymbolId { file, number }, &callees).map(Basis::Via),
                    };
                    reached.extend(namesakes.numbers.iter().filter_map(|number| Some((*number, basis(number)?))));
                }
                for (number, basis) in reached {
                    let caller = Caller { file: other, line: call.line, within: call.within, basis };
                    callers
                        .get_mut(&number)
                        .filter(|known| known.last() != Some(&caller))
                        .into_iter()
                        .for_each(|it| it.push(caller.clone()));
                }
            }
        }
        callers
    }

    /// The names of the variables in `files` that may hold one of the symbols.
    fn aliases(&self, by_name: &HashMap<&str, Namesakes>, files: impl Iterator<Item = FileId>) -> BTreeSet<String> {
        let mut aliases = BTreeSet::new();
        for facts in files.map(|file| self.facts(file)) {
            let is_renamed = |name: &str| {
                let mut imports = facts.imports.iter().filter(|import| import.binds.name() == Some(name));
                imports.any(|import| import.members.last().is_some_and(|member| by_name.contains_key(member.as_str())))
            };
            let holds_one = |variable: &&Variable| {
                let is_one = |step| matches!(step, Step::Name(name) | Step::Member(name) if by_name.contains_key(name) || is_renamed(name));
                variable.value.steps().all(|step| step != Step::Call) && variable.value.steps().any(is_one)
            };
            let holders = facts.variables.iter().filter(holds_one);
            aliases.extend(holders.map(|variable| Symbol::last_name(&variable.qualified).to_owned()));
        }
        aliases
    }

    /// The method that the call names, if `method` may run in its place.
    pub(super) fn dispatch_to(&self, method: SymbolId, callees: &Callees) -> Option<SymbolId> {
        let facts = self.facts(method.file);
        let symbol = facts.symbol(method.number);
        // Elsewhere a type goes by many names, through aliases and associated types.
        let is_strict = !self.has(method.file, |grammar| grammar.open_types);
        let named = *callees.symbols.iter().find(|&&id| {
            self.test(id, |it| it.kind == Kind::Method && !it.is_private && takes_the_same(it, symbol, is_strict))
        })?;
        let owners = self.own_type(
            method.file,
            symbol.owner().filter(|_| {
                symbol.kind == Kind::Method && !(is_strict && symbol.is_private && symbol.local_to.is_none())
            })?,
        );
        let is_below =
            |receiver: &Target| owners.iter().any(|owner| owner != receiver && self.is_subtype(owner, receiver));
        callees.receivers.iter().any(is_below).then_some(named)
    }

    /// Whether a method is added to a library's type, which any value from a library may turn out to have.
    fn extends_a_library(&self, id: SymbolId) -> bool {
        let facts = self.facts(id.file);
        let symbol = facts.symbol(id.number);
        let own_imports = facts.imports.iter().filter(|it| it.module.is_empty());
        let mut given = own_imports.filter_map(|it| it.binds.name()?.strip_suffix(symbol.name())?.strip_suffix('.'));
        let is_ours = |name: &str| self.own_type(id.file, name).iter().any(|target| self.is(target, |_| true));
        self.has(id.file, |grammar| grammar.implicit_self)
            && given.next().or(symbol.owner()).is_some_and(|it| !is_ours(it))
    }

    /// Whether a call that nothing resolves is worth showing as a guess.
    pub(super) fn is_likely(&self, id: SymbolId, rivals: usize, caller: FileId, call: &Call, is_near: bool) -> bool {
        let facts = self.facts(id.file);
        let symbol = facts.symbol(id.number);
        let is_member = matches!(symbol.kind, Kind::Method | Kind::Property);
        let can_be_meant = match &call.on {
            Some(_) => {
                is_member
                    || (is_near && symbol.kind == Kind::Function && self.has(caller, |it| it.reach == Reach::Loaded))
            }
            None if is_member => self.has(caller, |grammar| grammar.implicit_self),
            None => symbol.local_to.is_none() && !symbol.is_private && self.has(caller, |it| it.reach == Reach::Loaded),
        };
        let fits = symbol.arity.as_ref().zip(call.arity.as_ref()).is_none_or(|(own, passed)| own.accepts(passed));
        let is_for_tests_only = self.index.role(id.file).is_test && !self.index.role(caller).is_test;
        if !can_be_meant || !fits || is_for_tests_only || call.name.starts_with("__") && call.name.ends_with("__") {
            return false;
        }
        let is_named_after_owner = || {
            let owner = plain(symbol.owner().map_or("", Symbol::last_name));
            call.on.iter().flat_map(|on| on.steps()).any(|step| match step {
                Step::Name(name) | Step::Member(name) | Step::Unknown(name) => {
                    let name = plain(name);
                    name.len() >= 3 && !owner.is_empty() && (owner.ends_with(&name) || name.ends_with(&owner))
                }
                _ => false,
            })
        };
        // A plain word such as `get` is also a method of countless library types.
        let most_rivals = match (library::is_common_method(&call.name), is_near, text::is_code_shaped(&call.name)) {
            (true, ..) => return is_named_after_owner(),
            (_, true, _) => MAX_RIVALS_OF_AN_IMPORT,
            (_, _, true) => MAX_RIVALS,
            _ => 0,
        };
        rivals <= most_rivals || is_named_after_owner()
    }
}

fn reached_in(file: FileId, callees: &Callees) -> Vec<(u32, Basis)> {
    let basis = if callees.is_ambiguous { Basis::OneOf } else { Basis::Resolved };
    let alias = callees.symbols.first().map_or(Basis::OneOf, |&alias| Basis::Via(alias));
    let all = callees.symbols.iter().map(|id| (id, basis)).chain(callees.aliased.iter().map(|id| (id, alias)));
    all.filter(|(id, _)| id.file == file).map(|(id, basis)| (id.number, basis)).collect()
}

fn takes_the_same(base: &Symbol, own: &Symbol, is_strict: bool) -> bool {
    let arities = base.arity.as_ref().zip(own.arity.as_ref());
    arities.is_none_or(|(base, own)| if is_strict { own.can_override(base) } else { own.has_most_of(base) })
}

pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
