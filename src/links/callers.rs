//! Who calls into a file. The index narrows the files down by name, and each call there is then
//! resolved, so that only a marked guess rests on a name alone.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::callees::Callees;
use super::{FileFacts, Importers, Links, SymbolId};
use crate::index::{Field, FileId};
use crate::lang::{Call, Kind, Step, Symbol, Usage, Variable};

/// A file that may import this one is read as soon as a stranger whose call is so many times rarer.
const FAVOUR_OF_AN_IMPORTER: usize = 50;
/// The commonness of a file that is not to be read at all.
const NOT_A_CANDIDATE: u32 = u32::MAX;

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
    /// It requests a URL of the symbol's route.
    Request,
}

#[derive(Default)]
pub struct Callers {
    /// By the number of the symbol that is called.
    pub of: BTreeMap<u32, Vec<Caller>>,
    /// Files that hold a name and were not looked into, because the budget was used up.
    pub unread_files: usize,
    /// The symbols that those may call.
    pub incomplete: BTreeSet<u32>,
}

/// The symbols of one name in the file whose callers are sought.
#[derive(Default)]
struct Namesakes {
    numbers: Vec<u32>,
    /// The files that call the name, if other files can call these.
    calling_files: Vec<FileId>,
    /// How many other source files define the name, as far as that matters.
    rivals: OnceCell<usize>,
}

/// What is known of the file whose callers are sought.
struct CalledFile<'a> {
    file: FileId,
    by_name: HashMap<&'a str, Namesakes>,
    /// The names of variables that may hold one of the symbols.
    aliases: BTreeSet<String>,
}

impl Links<'_> {
    /// The calls into each of the `wanted` symbols of `file`.
    pub fn callers(&self, file: FileId, wanted: &[u32], importers: &Importers) -> Callers {
        let facts = self.facts(file);
        let mut called = CalledFile {
            file,
            by_name: self.group_by_name(&facts, wanted),
            aliases: BTreeSet::new(),
        };
        for &other in importers.files.iter().chain([&file]) {
            called.add_aliases_in(&self.facts(other));
        }

        let mut callers = Callers {
            of: wanted.iter().map(|&number| (number, Vec::new())).collect(),
            ..Callers::default()
        };
        let candidates = self.candidates(&called, importers);
        let mut read = HashSet::default();
        for &other in &candidates {
            if other != file && self.budget.is_used_up() {
                break;
            }
            let is_near = other == file
                || importers.files.contains(&other)
                || (importers.unread.contains(&other) && self.uses(other, file));
            self.add_calls_in(other, is_near, &called, &mut callers);
            read.insert(other);
        }
        callers.unread_files = candidates.len() - read.len();
        if callers.unread_files > 0 {
            for namesakes in called.by_name.values() {
                let mut calling = namesakes.calling_files.iter();
                if calling.any(|it| !read.contains(it) && self.are_of_one_family(file, *it)) {
                    callers.incomplete.extend(&namesakes.numbers);
                }
            }
        }
        callers
    }

    fn group_by_name<'f>(
        &self,
        facts: &'f FileFacts,
        wanted: &[u32],
    ) -> HashMap<&'f str, Namesakes> {
        let mut by_name: HashMap<&str, Namesakes> = HashMap::default();
        for &number in wanted {
            let symbol = facts.symbol(number);
            if symbol.kind.is_outline() {
                continue;
            }
            let namesakes = by_name.entry(symbol.name()).or_default();
            namesakes.numbers.push(number);
            let is_reachable =
                (symbol.local_to.is_none() || symbol.kind == Kind::Method) && !symbol.is_private;
            if is_reachable && namesakes.calling_files.is_empty() {
                let postings = self.index.unordered_postings(Field::Calls, symbol.name());
                namesakes.calling_files = postings.map(|(file, _)| file).collect();
            }
        }
        by_name
    }

    /// Where the budget is limited, those that are likely to tell the most come first: the file
    /// itself, then those that call a name which few do, or that may use the file.
    fn candidates(&self, called: &CalledFile, importers: &Importers) -> Vec<FileId> {
        let commonness = self.commonness_by_file(called, importers);
        let mut files = Vec::new();
        for (file, &count) in (0..).map(FileId).zip(&commonness) {
            if count != NOT_A_CANDIDATE && self.are_of_one_family(called.file, file) {
                files.push(file);
            }
        }
        if self.budget.is_limited() {
            files.sort_by_cached_key(|&file| {
                let is_secondary = self.index.role(file).is_secondary();
                (commonness[file.0 as usize], is_secondary)
            });
        }
        files
    }

    /// For each file, how common the rarest of the names is that it calls.
    fn commonness_by_file(&self, called: &CalledFile, importers: &Importers) -> Vec<u32> {
        let mut commonness = vec![NOT_A_CANDIDATE; self.index.capacity()];
        for namesakes in called.by_name.values() {
            note_callers_of_a_name(&mut commonness, &namesakes.calling_files);
        }
        for alias in &called.aliases {
            let calling: Vec<FileId> = self.index.files_with(Field::Calls, alias).collect();
            note_callers_of_a_name(&mut commonness, &calling);
        }
        // An importer is read even if it calls none of the names, since it may rename them.
        for importer in &importers.files {
            let own = &mut commonness[importer.0 as usize];
            *own = (*own).min(NOT_A_CANDIDATE - 1);
        }
        commonness[called.file.0 as usize] = 0;
        for importer in importers.files.iter().chain(&importers.unread) {
            let own = &mut commonness[importer.0 as usize];
            if *own != NOT_A_CANDIDATE {
                *own /= FAVOUR_OF_AN_IMPORTER as u32;
            }
        }
        commonness
    }

    /// `is_near` says that `other` is the called file, or uses it.
    fn add_calls_in(
        &self,
        other: FileId,
        is_near: bool,
        called: &CalledFile,
        callers: &mut Callers,
    ) {
        let facts = self.facts(other);
        // An import may have given the symbol another name.
        let imported: BTreeSet<&str> = if is_near {
            facts
                .imports
                .iter()
                .filter_map(|it| it.binds.name())
                .collect()
        } else {
            BTreeSet::new()
        };
        let calls = facts.calls.select(|call| {
            let name = call.name.as_str();
            call.usage == Usage::Call
                && (called.by_name.contains_key(name)
                    || called.aliases.contains(name)
                    || (call.on.is_none() && imported.contains(name)))
        });
        for call in &calls {
            for (number, basis) in self.symbols_reached(other, call, is_near, called) {
                let caller = Caller {
                    file: other,
                    line: call.line,
                    within: call.within,
                    basis,
                };
                if let Some(known) = callers.of.get_mut(&number)
                    && known.last() != Some(&caller)
                {
                    known.push(caller);
                }
            }
        }
    }

    /// The numbers of the symbols in the called file that a call in `other` may reach, and why.
    fn symbols_reached(
        &self,
        other: FileId,
        call: &Call,
        is_near: bool,
        called: &CalledFile,
    ) -> Vec<(u32, Basis)> {
        let file = called.file;
        let callees = self.callees(other, call);
        let mut reached = resolved_in(file, &callees);
        if !reached.is_empty() {
            return reached;
        }
        let Some(namesakes) = called.by_name.get(call.name.as_str()) else {
            return reached;
        };
        for &number in &namesakes.numbers {
            let id = SymbolId { file, number };
            if callees.is_unknown || (callees.symbols.is_empty() && self.extends_a_library(id)) {
                let rivals = namesakes
                    .rivals
                    .get_or_init(|| self.rivals(file, &call.name));
                if self.is_likely(id, *rivals, other, call, is_near) {
                    reached.push((number, Basis::Name));
                }
            } else if let Some(named) = self.dispatch_to(id, &callees) {
                reached.push((number, Basis::Via(named)));
            }
        }
        reached
    }
}

impl CalledFile<'_> {
    fn add_aliases_in(&mut self, facts: &FileFacts) {
        for variable in &facts.variables {
            if self.may_be_held_by(variable, facts) {
                let name = Symbol::last_name(&variable.qualified);
                self.aliases.insert(name.to_owned());
            }
        }
    }

    fn may_be_held_by(&self, variable: &Variable, facts: &FileFacts) -> bool {
        if variable.value.steps().any(|step| step == Step::Call) {
            return false;
        }
        variable.value.steps().any(|step| match step {
            Step::Name(name) | Step::Member(name) => {
                self.by_name.contains_key(name) || self.is_imported_as(name, facts)
            }
            _ => false,
        })
    }

    fn is_imported_as(&self, name: &str, facts: &FileFacts) -> bool {
        let imports = facts.imports.iter();
        let binding = imports.filter(|import| import.binds.name() == Some(name));
        let mut taken = binding.filter_map(|import| import.members.last());
        taken.any(|member| self.by_name.contains_key(member.as_str()))
    }
}

fn note_callers_of_a_name(commonness: &mut [u32], files: &[FileId]) {
    let count = (files.len() * FAVOUR_OF_AN_IMPORTER) as u32;
    for file in files {
        let own = &mut commonness[file.0 as usize];
        *own = (*own).min(count);
    }
}

fn resolved_in(file: FileId, callees: &Callees) -> Vec<(u32, Basis)> {
    let basis = if callees.is_ambiguous {
        Basis::OneOf
    } else {
        Basis::Resolved
    };
    let basis_of_aliased = match callees.symbols.first() {
        Some(&alias) => Basis::Via(alias),
        None => Basis::OneOf,
    };
    let mut reached = Vec::new();
    for id in callees.symbols.iter().filter(|id| id.file == file) {
        reached.push((id.number, basis));
    }
    for id in callees.aliased.iter().filter(|id| id.file == file) {
        reached.push((id.number, basis_of_aliased));
    }
    reached
}
