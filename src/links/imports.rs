//! Which files a file uses: by imports, by a framework's conventions, and by naming
//! what they define where the language needs no import for that.

use std::collections::BTreeSet;

use super::names::outwards;
use super::{LinkQuestion, Links, Target, Targets, foreign, or_foreign};
use crate::index::{Field, FileId, keys};
use crate::lang::{By, Call, Files, Import, Kind, Module, Reach, Usage};

/// A convention that fits more files than this has found none.
const MAX_FITTING: usize = 4;

#[derive(Debug, Default)]
pub struct Imports {
    pub files: BTreeSet<FileId>,
    /// Modules that are not in the repository, as written.
    pub external: BTreeSet<String>,
}

/// Where one import leads.
pub(super) struct ImportedFiles {
    /// The last module that it names.
    pub named: Vec<FileId>,
    /// The files that define what it takes from there.
    pub defining: Vec<FileId>,
}

impl Links<'_> {
    pub fn imports(&self, file: FileId) -> Imports {
        let facts = self.facts(file);
        let mut imports = Imports::default();
        for (number, import) in facts.imports.iter().enumerate() {
            let ImportedFiles { named, defining } = self.files_of_import(file, number);
            let is_external = import.by == By::Language
                && !import.module.is_empty()
                && self.import_start(file, import).is_empty()
                && defining.is_empty();
            if is_external {
                let module = import.module.trim_matches(['<', '>']);
                imports.external.insert(module.to_owned());
            }
            if defining.is_empty() {
                imports.files.extend(named);
            } else {
                imports.files.extend(defining);
            }
        }
        for call in facts.calls.iter() {
            imports.files.extend(self.files_named_by(file, call));
        }
        imports.files.remove(&file);
        imports
    }

    /// The other files that define what this one is sure to call.
    pub fn called_files(&self, file: FileId) -> BTreeSet<FileId> {
        let facts = self.facts(file);
        let mut called = BTreeSet::new();
        for call in facts.calls.iter().filter(|call| call.usage == Usage::Call) {
            let reached = self.callees(file, call).symbols;
            // Overloads in one file leave no doubt about the file.
            if let Some(first) = reached.first()
                && first.file != file
                && reached.iter().all(|id| id.file == first.file)
            {
                called.insert(first.file);
            }
        }
        called
    }

    pub(super) fn files_named_by(&self, file: FileId, call: &Call) -> Vec<FileId> {
        if !self.has(file, |grammar| grammar.imports_by_naming)
            || call.on.as_ref().is_some_and(|on| !on.is_path())
        {
            return Vec::new();
        }
        let mut definers = self.files_with(Field::Members, &keys::nameable(&call.name));
        if definers.next().is_none() {
            return Vec::new();
        }
        let mut symbols = self.callees(file, call).symbols;
        symbols.retain(|&id| self.symbol_is(id, keys::is_nameable));
        // A module that many files open is no one file's.
        let is_shared = symbols.len() > 1
            && symbols
                .iter()
                .all(|&id| self.symbol_is(id, |it| it.kind == Kind::Module));
        if is_shared {
            return Vec::new();
        }
        symbols.into_iter().map(|id| id.file).collect()
    }

    pub(super) fn files_of_import(&self, file: FileId, number: usize) -> ImportedFiles {
        let import = &self.facts(file).imports[number];
        let mut defining = files_of(&self.imported(file, number));
        if import.by != By::Language {
            let named = Vec::new();
            return ImportedFiles { named, defining };
        }
        let mut reached = self.import_start(file, import);
        let mut named = files_of(&reached);
        for name in &import.members {
            reached = self.members(&reached, name);
            if reached.iter().any(Target::is_module) {
                named = files_of(&reached);
            }
        }
        if defining.is_empty()
            && let [name] = &import.members[..]
            && self.reach(file) == Reach::Package
        {
            defining = self.extending_files(file, &import.module, name);
        }
        ImportedFiles { named, defining }
    }

    /// An extension function is imported from its package, although it counts as a member of a
    /// type.
    fn extending_files(&self, asker: FileId, package: &str, name: &str) -> Vec<FileId> {
        let mut extending = Vec::new();
        for file in self.index.files_with(Field::Symbols, name) {
            if !self.are_of_one_family(asker, file) {
                continue;
            }
            let facts = self.facts(file);
            if facts.packages.iter().any(|it| it == package)
                && keys::extensions(&facts).any(|it| it == name)
            {
                extending.push(file);
            }
        }
        extending
    }

    /// What the import of this number brings in.
    pub(super) fn imported(&self, file: FileId, number: usize) -> Targets {
        self.answer(LinkQuestion::Import(file, number), || {
            self.follow_import(file, &self.facts(file).imports[number])
        })
    }

    fn follow_import(&self, file: FileId, import: &Import) -> Targets {
        let start = self.import_start(file, import);
        if import.by == By::Definition {
            return start;
        }
        let Some((first, rest)) = import.members.split_first() else {
            return or_foreign(start, "");
        };
        if !start.is_empty() {
            return self.follow_members(start, &import.members);
        }
        // A folder without an entry point is no module, though its files are.
        let folder = import.module.strip_suffix('.').unwrap_or(&import.module);
        let inner = self.module(file, &format!("{folder}.{first}"));
        if inner.is_empty() {
            foreign(rest.last().unwrap_or(first))
        } else {
            self.follow_members(inner, rest)
        }
    }

    fn follow_members(
        &self,
        mut reached: Targets,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Targets {
        for name in names {
            reached = self.members(&reached, name.as_ref());
        }
        reached
    }

    fn import_start(&self, file: FileId, import: &Import) -> Targets {
        let name = import.module.as_str();
        match import.by {
            By::PathEnding => self.modules_ending_with(file, name),
            By::Folder => {
                let files = self.index.files();
                let inside = files.filter(|&it| self.index.path(it).folder() == name);
                inside.map(Target::Module).collect()
            }
            By::Definition => self.defined_anywhere(file, name, &import.members.concat()),
            _ if name.is_empty() => vec![Target::Module(file)],
            _ if self.reach(file) == Reach::Modules => {
                let found = self.name_in_scope(file, &import.scope, name);
                if found.iter().all(Target::is_foreign) {
                    self.module(file, name)
                } else {
                    found
                }
            }
            _ => self.module(file, name),
        }
    }

    pub(super) fn modules_ending_with(&self, importer: FileId, ending: &str) -> Targets {
        let fitting = (self.index as &dyn Files).ending_with(self.index.path(importer), ending);
        if fitting.len() > MAX_FITTING {
            return Vec::new();
        }
        let files = fitting.into_iter().filter_map(|it| self.index.find(it));
        files.map(Target::Module).collect()
    }

    pub(super) fn module(&self, importer: FileId, name: &str) -> Targets {
        self.answer(LinkQuestion::Module(importer, name.into()), || {
            self.find_module(importer, name)
        })
    }

    fn find_module(&self, importer: FileId, name: &str) -> Targets {
        let resolver = self.resolver(importer);
        match resolver.and_then(|it| it.module(self.index.path(importer), name)) {
            Some(Module::File(path)) => Vec::from_iter(self.index.find(&path).map(Target::Module)),
            Some(Module::Package(package)) => vec![Target::Package(package.into(), importer)],
            None if self.has(importer, |grammar| grammar.reach.has_packages()) => {
                self.dotted_package(importer, name)
            }
            None => Vec::new(),
        }
    }

    /// A package or a type by its full name, or else by its name within the importer's own package.
    fn dotted_package(&self, importer: FileId, dotted: &str) -> Targets {
        let facts = self.facts(importer);
        let own_packages = facts.packages.iter().flat_map(|package| outwards(package));
        for package in std::iter::once("").chain(own_packages) {
            let start = vec![Target::Package(package.into(), importer)];
            let names = dotted.split('.').filter(|name| !name.is_empty());
            let mut found = self.follow_members(start, names);
            found.retain(|target| !target.is_foreign());
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// What a framework injects under this name. An empty `folder` means any.
    fn defined_anywhere(&self, asker: FileId, folder: &str, name: &str) -> Targets {
        let injects_classes = !self.has(asker, |it| it.injects_only_services);
        let mut found = Vec::new();
        for file in self.index.files_with(Field::Symbols, name) {
            if !self.are_of_one_family(asker, file)
                || (!folder.is_empty() && !self.is_under(file, folder))
            {
                continue;
            }
            let facts = self.facts(file);
            let injected = facts.symbols.iter().find(|it| {
                it.name() == name
                    && (it.kind == Kind::Service || (it.kind == Kind::Class && injects_classes))
            });
            if let Some(symbol) = injected {
                found.push(Target::Symbol(file, symbol.qualified.as_str().into()));
            }
        }
        let nearest = self.nearest(found, asker, Target::file);
        if nearest.len() > MAX_FITTING {
            return Vec::new();
        }
        nearest
    }

    fn is_under(&self, file: FileId, folder_name: &str) -> bool {
        let mut folders = self.index.path(file).folder().split('/');
        folders.any(|it| it.eq_ignore_ascii_case(folder_name))
    }
}

fn files_of(targets: &[Target]) -> Vec<FileId> {
    targets.iter().filter_map(Target::file).collect()
}
