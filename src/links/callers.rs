//! Who calls into a file. The index narrows the files down by name, and each call there is then
//! resolved, so that only a marked guess rests on a name alone.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::callees::Callees;
use super::{Importers, Links, SymbolId, Target};
use crate::index::{Field, FileId};
use crate::lang::{Call, Kind, Meaning, Reach, Step, Symbol, Usage, Variable};
use crate::text;

/// A name that more source files define says too little for a guess, unless something else points
/// here.
const MAX_RIVALS: usize = 2;
const MAX_RIVALS_OF_AN_IMPORT: usize = 8;
/// A file that may import this one is read as soon as a stranger whose call is so many times rarer.
const FAVOUR_OF_AN_IMPORTER: usize = 50;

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
    /// It is a call of this method of a base type or interface, or of this other name for the
    /// symbol.
    Via(SymbolId),
    Name,
}

#[derive(Default)]
pub struct Callers {
    /// By the number of the symbol that is called.
    pub of: BTreeMap<u32, Vec<Caller>>,
    /// Files that hold a name and were not looked into, because the effort allowed was used up.
    pub unread_files: usize,
    /// The symbols that those may call.
    pub incomplete: BTreeSet<u32>,
}

/// The symbols of one name in the file whose callers are sought.
#[derive(Default)]
struct Namesakes {
    numbers: Vec<u32>,
    /// The files that call the name, if other files can call these.
    holders: Vec<FileId>,
    /// How many other source files define the name, as far as that matters.
    rivals: OnceCell<usize>,
}

/// What is known of the file whose callers are sought.
struct Sought<'a> {
    file: FileId,
    by_name: HashMap<&'a str, Namesakes>,
    aliases: BTreeSet<String>,
}

impl Links<'_> {
    /// The calls into each of the `wanted` symbols of `file`.
    pub fn callers(&self, file: FileId, wanted: &[u32], importers: &Importers) -> Callers {
        let facts = self.facts(file);
        let mut by_name: HashMap<&str, Namesakes> = HashMap::default();
        for &number in wanted
            .iter()
            .filter(|&&number| !facts.symbol(number).kind.is_outline())
        {
            let symbol = facts.symbol(number);
            let namesakes = by_name.entry(symbol.name()).or_default();
            namesakes.numbers.push(number);
            let is_reachable =
                (symbol.local_to.is_none() || symbol.kind == Kind::Method) && !symbol.is_private;
            if is_reachable && namesakes.holders.is_empty() {
                let holders = self.index.unordered_postings(Field::Calls, symbol.name());
                holders.for_each(|(other, _)| namesakes.holders.push(other));
            }
        }
        let aliases = self.aliases(&by_name, importers.files.iter().copied().chain([file]));
        let sought = Sought {
            file,
            by_name,
            aliases,
        };

        let mut callers = Callers {
            of: wanted.iter().map(|&number| (number, Vec::new())).collect(),
            ..Callers::default()
        };
        let (candidates, mut read) = (self.candidates(&sought, importers), HashSet::default());
        for &other in candidates
            .iter()
            .take_while(|&&other| other == file || !self.budget.is_used_up())
        {
            let is_near = other == file
                || importers.files.contains(&other)
                || (importers.unread.contains(&other) && self.uses(other, file));
            for (number, caller) in self.calls_in(other, is_near, &sought) {
                let known = callers
                    .of
                    .get_mut(&number)
                    .filter(|known| known.last() != Some(&caller));
                known
                    .into_iter()
                    .for_each(|known| known.push(caller.clone()));
            }
            read.insert(other);
        }
        callers.unread_files = candidates.len() - read.len();
        let is_unread =
            |other: &FileId| !read.contains(other) && self.are_of_one_family(file, *other);
        let open = sought
            .by_name
            .values()
            .filter(|it| callers.unread_files > 0 && it.holders.iter().any(is_unread));
        callers.incomplete = open.flat_map(|it| it.numbers.iter().copied()).collect();
        callers
    }

    /// Where the effort is limited, those that are likely to tell the most come first: the file
    /// itself, then those that call a name which few do, or that may use the file.
    fn candidates(&self, sought: &Sought, importers: &Importers) -> Vec<FileId> {
        let mut commonness = vec![u32::MAX; self.index.capacity()];
        let mut note = |files: &[FileId], count: usize| {
            files.iter().for_each(|file| {
                commonness[file.0 as usize] = commonness[file.0 as usize].min(count as u32)
            })
        };
        sought
            .by_name
            .values()
            .for_each(|it| note(&it.holders, it.holders.len() * FAVOUR_OF_AN_IMPORTER));
        for alias in &sought.aliases {
            let holders: Vec<FileId> = self.index.files_with(Field::Calls, alias).collect();
            note(&holders, holders.len() * FAVOUR_OF_AN_IMPORTER);
        }
        importers
            .files
            .iter()
            .for_each(|&other| note(&[other], u32::MAX as usize - 1));
        note(&[sought.file], 0);
        for other in importers.files.iter().chain(&importers.unread) {
            let own = &mut commonness[other.0 as usize];
            *own = if *own == u32::MAX {
                *own
            } else {
                *own / FAVOUR_OF_AN_IMPORTER as u32
            };
        }
        let noted = (0..)
            .map(FileId)
            .zip(&commonness)
            .filter(|(_, count)| **count < u32::MAX)
            .map(|(file, _)| file);
        let mut files: Vec<FileId> = noted
            .filter(|&other| self.are_of_one_family(sought.file, other))
            .collect();
        if self.budget.is_limited() {
            let is_secondary = |file| self.index.role(file).is_secondary();
            files.sort_by_cached_key(|&file| (commonness[file.0 as usize], is_secondary(file)));
        }
        files
    }

    /// Each with the number of the symbol that it reaches.
    fn calls_in(&self, other: FileId, is_near: bool, sought: &Sought) -> Vec<(u32, Caller)> {
        let (
            Sought {
                file,
                by_name,
                aliases,
            },
            their,
        ) = (sought, self.facts(other));
        // An import may have given the symbol another name.
        let renamed: BTreeSet<&str> = their
            .imports
            .iter()
            .filter(|_| is_near)
            .filter_map(|it| it.binds.name())
            .collect();
        let may_reach = |call: &Call| {
            let name = call.name.as_str();
            call.usage == Usage::Call
                && (by_name.contains_key(name)
                    || aliases.contains(name)
                    || (call.on.is_none() && renamed.contains(name)))
        };
        let mut found = Vec::new();
        for call in &their.calls.select(may_reach) {
            let callees = self.callees(other, call);
            let mut reached = reached_in(*file, &callees);
            if let Some(namesakes) = by_name
                .get(call.name.as_str())
                .filter(|_| reached.is_empty())
            {
                let rivals = || {
                    *namesakes
                        .rivals
                        .get_or_init(|| self.rivals(*file, &call.name))
                };
                let basis = |id| match callees.is_unknown
                    || (callees.symbols.is_empty() && self.extends_a_library(id))
                {
                    true => self
                        .is_likely(id, rivals(), other, call, is_near)
                        .then_some(Basis::Name),
                    false => self.dispatch_to(id, &callees).map(Basis::Via),
                };
                let with_basis = |&number: &u32| {
                    Some((
                        number,
                        basis(SymbolId {
                            file: *file,
                            number,
                        })?,
                    ))
                };
                reached.extend(namesakes.numbers.iter().filter_map(with_basis));
            }
            let caller = |basis| Caller {
                file: other,
                line: call.line,
                within: call.within,
                basis,
            };
            found.extend(
                reached
                    .into_iter()
                    .map(|(number, basis)| (number, caller(basis))),
            );
        }
        found
    }

    fn rivals(&self, file: FileId, name: &str) -> usize {
        let is_rival = |&(other, _): &(FileId, u32)| {
            other != file && !self.index.role(other).is_test && self.are_of_one_family(file, other)
        };
        self.index
            .unordered_postings(Field::Symbols, name)
            .filter(is_rival)
            .take(MAX_RIVALS_OF_AN_IMPORT + 1)
            .count()
    }

    /// The names of the variables in `files` that may hold one of the symbols.
    fn aliases(
        &self,
        by_name: &HashMap<&str, Namesakes>,
        files: impl Iterator<Item = FileId>,
    ) -> BTreeSet<String> {
        let mut aliases = BTreeSet::new();
        for facts in files.map(|file| self.facts(file)) {
            let is_renamed = |name: &str| {
                let mut imports = facts
                    .imports
                    .iter()
                    .filter(|import| import.binds.name() == Some(name));
                imports.any(|import| {
                    import
                        .members
                        .last()
                        .is_some_and(|member| by_name.contains_key(member.as_str()))
                })
            };
            let holds_one = |variable: &&Variable| {
                let is_one = |step| matches!(step, Step::Name(name) | Step::Member(name) if by_name.contains_key(name) || is_renamed(name));
                variable.value.steps().all(|step| step != Step::Call)
                    && variable.value.steps().any(is_one)
            };
            let holders = facts.variables.iter().filter(holds_one);
            aliases
                .extend(holders.map(|variable| Symbol::last_name(&variable.qualified).to_owned()));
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
            self.test(id, |it| {
                it.kind == Kind::Method && !it.is_private && takes_the_same(it, symbol, is_strict)
            })
        })?;
        let owners = self.own_type(
            method.file,
            symbol.owner().filter(|_| {
                symbol.kind == Kind::Method
                    && !(is_strict && symbol.is_private && symbol.local_to.is_none())
            })?,
        );
        let is_below = |receiver: &Target| {
            owners
                .iter()
                .any(|owner| owner != receiver && self.is_subtype(owner, receiver))
        };
        callees.receivers.iter().any(is_below).then_some(named)
    }

    /// Whether a method is added to a library's type, which any value from a library may turn out
    /// to have.
    fn extends_a_library(&self, id: SymbolId) -> bool {
        let facts = self.facts(id.file);
        let symbol = facts.symbol(id.number);
        let own_imports = facts.imports.iter().filter(|it| it.module.is_empty());
        let mut given = own_imports.filter_map(|it| {
            it.binds
                .name()?
                .strip_suffix(symbol.name())?
                .strip_suffix('.')
        });
        let is_ours = |name: &str| {
            self.own_type(id.file, name)
                .iter()
                .any(|target| self.is(target, |_| true))
        };
        self.has(id.file, |grammar| grammar.implicit_self)
            && given
                .next()
                .or(symbol.owner())
                .is_some_and(|it| !is_ours(it))
    }

    /// Whether a call that nothing resolves is worth showing as a guess.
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
        let is_member = matches!(symbol.kind, Kind::Method | Kind::Property);
        let can_be_meant = match &call.on {
            Some(_) => {
                is_member
                    || (is_near
                        && symbol.kind == Kind::Function
                        && self.has(caller, |it| it.reach == Reach::Loaded))
            }
            None if is_member => self.has(caller, |grammar| grammar.implicit_self),
            None => {
                symbol.local_to.is_none()
                    && !symbol.is_private
                    && self.has(caller, |it| it.reach == Reach::Loaded)
            }
        };
        let fits = symbol
            .arity
            .as_ref()
            .zip(call.arity.as_ref())
            .is_none_or(|(own, passed)| own.accepts(passed));
        let is_for_tests_only =
            self.index.role(id.file).is_test && !self.index.role(caller).is_test;
        let vocabulary = self.vocabulary(caller);
        if !can_be_meant
            || !fits
            || is_for_tests_only
            || vocabulary.has(&call.name, Meaning::Special)
        {
            return false;
        }
        let is_named_after_owner = || {
            let owner = plain(symbol.owner().map_or("", Symbol::last_name));
            call.on
                .iter()
                .flat_map(|on| on.steps())
                .any(|step| match step {
                    Step::Name(name) | Step::Member(name) | Step::Unknown(name) => {
                        let name = plain(name);
                        name.len() >= 3
                            && !owner.is_empty()
                            && (owner.ends_with(&name) || name.ends_with(&owner))
                    }
                    _ => false,
                })
        };
        // A plain word such as `get` is also a method of countless library types.
        let most_rivals = match (
            vocabulary.is_common_method(&call.name),
            is_near,
            text::is_code_shaped(&call.name),
        ) {
            (true, ..) => return is_named_after_owner(),
            (_, true, _) => MAX_RIVALS_OF_AN_IMPORT,
            (_, _, true) => MAX_RIVALS,
            _ => 0,
        };
        rivals <= most_rivals || is_named_after_owner()
    }
}

fn reached_in(file: FileId, callees: &Callees) -> Vec<(u32, Basis)> {
    let basis = if callees.is_ambiguous {
        Basis::OneOf
    } else {
        Basis::Resolved
    };
    let alias = callees
        .symbols
        .first()
        .map_or(Basis::OneOf, |&alias| Basis::Via(alias));
    let all = callees
        .symbols
        .iter()
        .map(|id| (id, basis))
        .chain(callees.aliased.iter().map(|id| (id, alias)));
    all.filter(|(id, _)| id.file == file)
        .map(|(id, basis)| (id.number, basis))
        .collect()
}

fn takes_the_same(base: &Symbol, own: &Symbol, is_strict: bool) -> bool {
    let arities = base.arity.as_ref().zip(own.arity.as_ref());
    arities.is_none_or(|(base, own)| {
        if is_strict {
            own.can_override(base)
        } else {
            own.has_most_of(base)
        }
    })
}

pub(super) fn plain(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}
