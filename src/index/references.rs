//! Who imports a file and who calls into it. The index narrows the files down by name, and each
//! candidate is then resolved, so that only a marked guess rests on a name alone.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::document::{UNNAMED_MODULE, module_parts};
use super::links::{Links, Target};
use super::{Field, FileId};
use crate::lang::{self, Binds, Call, Facts, Kind, Receiver};
use crate::text;

#[derive(Debug, Default)]
pub struct Imports {
    pub files: BTreeSet<FileId>,
    /// Modules that are not in the repository, as written.
    pub external: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Caller {
    pub file: FileId,
    pub line: u32,
    /// The symbol that makes the call.
    pub within: Option<String>,
    /// Matched by name only.
    pub is_guess: bool,
}

impl Links<'_> {
    pub fn imports(&self, file: FileId) -> Imports {
        let mut imports = Imports::default();
        for (number, import) in self.facts(file).imports.iter().enumerate() {
            match self.files_of_import(file, number).last() {
                Some(&source) => drop(imports.files.insert(source)),
                None => drop(imports.external.insert(import.module.clone())),
            }
        }
        imports.files.remove(&file);
        imports
    }

    /// The last module that an import names, then the file that defines what it takes from there.
    fn files_of_import(&self, file: FileId, number: usize) -> Vec<FileId> {
        let import = &self.facts(file).imports[number];
        let mut reached = self.import_start(file, import);
        let mut files: Vec<FileId> = reached.iter().map(Target::file).collect();
        for name in &import.members {
            reached = self.members(&reached, name);
            if reached.iter().any(|target| matches!(target, Target::Module(_))) {
                files.clear();
            }
            files.extend(reached.iter().map(Target::file));
        }
        files
    }

    pub fn importers(&self, file: FileId) -> BTreeSet<FileId> {
        let (path, facts) = (self.index.path(file), self.facts(file));
        let mut keys: BTreeSet<&str> = module_parts(path.stem()).collect();
        keys.extend(facts.symbols.iter().filter(|symbol| symbol.owner().is_none()).map(|symbol| symbol.name()));
        keys.insert(UNNAMED_MODULE);
        if lang::is_entry_point(path) || matches!(path.stem(), "lib" | "main") {
            keys.extend(module_parts(path.folder()));
        }
        let candidates: BTreeSet<FileId> =
            keys.iter().flat_map(|key| self.index.files_with(Field::Imports, key)).collect();
        let imports_it = |&other: &FileId| {
            (0..self.facts(other).imports.len()).any(|it| self.files_of_import(other, it).contains(&file))
        };
        candidates.into_iter().filter(|&other| other != file).filter(imports_it).collect()
    }

    /// The calls from other files into each symbol of `file`, by qualified name.
    pub fn callers(&self, file: FileId, importers: &BTreeSet<FileId>) -> BTreeMap<String, Vec<Caller>> {
        let facts = self.facts(file);
        let names: BTreeSet<&str> =
            facts.symbols.iter().filter(|it| it.local_to.is_none()).map(|it| it.name()).collect();
        let mut candidates = importers.clone();
        candidates.extend(names.iter().flat_map(|name| self.index.files_with(Field::Calls, name)));
        candidates.retain(|&other| other != file && self.family(other) == self.family(file));
        let guessable = self.guessable_methods(file, &facts);

        let mut callers: BTreeMap<String, Vec<Caller>> = BTreeMap::new();
        for other in candidates {
            let their = self.facts(other);
            // An import may have given the symbol another name.
            let is_imported = |name: &str| {
                importers.contains(&other)
                    && their.imports.iter().any(|it| matches!(&it.binds, Binds::Name(bound) if bound == name))
            };
            for call in their.calls.iter().filter(|call| names.contains(call.name.as_str()) || is_imported(&call.name))
            {
                let mut record = |symbol: &str, is_guess| {
                    let within = call.within.map(|index| their.symbols[index as usize].qualified.clone());
                    let caller = Caller { file: other, line: call.line, within, is_guess };
                    let known = callers.entry(symbol.to_owned()).or_default();
                    if known.last() != Some(&caller) {
                        known.push(caller);
                    }
                };
                let callees = self.callees(other, call);
                for callee in &callees {
                    if let Target::Symbol(home, symbol) = callee
                        && *home == file
                    {
                        record(symbol, false);
                    }
                }
                // A plain word such as `get` is also a method of countless library types.
                let is_telling = text::is_code_shaped(&call.name) || importers.contains(&other);
                if callees.is_empty() && is_telling && self.has_unknown_receiver(other, &their, call) {
                    guessable.get(call.name.as_str()).into_iter().flatten().for_each(|symbol| record(symbol, true));
                }
            }
        }
        callers
    }

    /// The methods of `file`, by name, that no other source file defines too.
    fn guessable_methods<'f>(&self, file: FileId, facts: &'f Facts) -> HashMap<&'f str, BTreeSet<&'f str>> {
        let mut methods: HashMap<&str, BTreeSet<&str>> = HashMap::new();
        for symbol in facts.symbols.iter().filter(|symbol| symbol.kind == Kind::Method && symbol.local_to.is_none()) {
            methods.entry(symbol.name()).or_default().insert(&symbol.qualified);
        }
        let is_rival =
            |other| other != file && !self.index.role(other).is_test && self.family(other) == self.family(file);
        methods.retain(|name, _| !self.index.files_with(Field::Symbols, name).any(is_rival));
        methods
    }

    /// A receiver that is a known type or module, or comes from a library, rules a guess out.
    fn has_unknown_receiver(&self, file: FileId, facts: &Facts, call: &Call) -> bool {
        let Receiver::Path(path) = &call.receiver else { return call.receiver == Receiver::Unknown };
        let first = path.split('.').next().unwrap_or_default();
        let start = self.path_in_scope(file, "", first);
        let is_imported = |bound: &str| bound.split('.').next() == Some(first);
        if start.is_empty() {
            let is_type_name = first.starts_with(char::is_uppercase);
            return !is_type_name
                && !facts.imports.iter().any(|it| matches!(&it.binds, Binds::Name(bound) if is_imported(bound)));
        }
        self.path_in_scope(file, "", path).iter().all(|target| match target {
            Target::Module(_) => false,
            Target::Symbol(home, name) => {
                self.facts(*home).symbols.iter().any(|it| it.qualified == *name && !it.kind.is_type())
            }
        })
    }

    fn family(&self, file: FileId) -> Option<&'static str> {
        lang::family(self.index.path(file))
    }
}
