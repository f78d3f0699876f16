//! Which files a file uses: by imports, by a framework's conventions, and by naming
//! what they define where the language needs no import for that.

use std::collections::BTreeSet;

use super::{Links, Question, SymbolId, Target, Targets, foreign};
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

impl Links<'_> {
    pub fn imports(&self, file: FileId) -> Imports {
        let (mut imports, facts) = (Imports::default(), self.facts(file));
        for (number, import) in facts.imports.iter().enumerate() {
            let (named, defining) = self.files_of_import(file, number);
            if import.by == By::Language
                && !import.module.is_empty()
                && self.import_start(file, import).is_empty()
                && defining.is_empty()
            {
                imports
                    .external
                    .insert(import.module.trim_matches(['<', '>']).to_owned());
            }
            imports
                .files
                .extend(if defining.is_empty() { named } else { defining });
        }
        imports.files.extend(
            facts
                .calls
                .iter()
                .flat_map(|call| self.files_named_by(file, call)),
        );
        imports.files.remove(&file);
        imports
    }

    /// The other files that define what this one is sure to call.
    pub fn called_files(&self, file: FileId) -> BTreeSet<FileId> {
        let facts = self.facts(file);
        let calls = facts.calls.iter().filter(|call| call.usage == Usage::Call);
        let reached = calls.map(|call| self.callees(file, call).symbols);
        // Overloads in one file leave no doubt about the file.
        let only_file = |ids: Vec<SymbolId>| {
            ids.first()
                .map(|id| id.file)
                .filter(|&it| ids.iter().all(|id| id.file == it))
        };
        reached
            .filter_map(only_file)
            .filter(|&other| other != file)
            .collect()
    }

    pub(super) fn files_named_by(&self, file: FileId, call: &Call) -> Vec<FileId> {
        if !self.has(file, |grammar| grammar.imports_by_naming)
            || call.on.as_ref().is_some_and(|on| !on.is_path())
        {
            return Vec::new();
        }
        if self
            .files_with(Field::Members, &keys::nameable(&call.name))
            .next()
            .is_none()
        {
            return Vec::new();
        }
        let mut symbols = self.callees(file, call).symbols;
        symbols.retain(|&id| self.test(id, keys::is_nameable));
        // A module that many files open is no one file's.
        let is_shared = symbols.len() > 1
            && symbols
                .iter()
                .all(|&id| self.test(id, |it| it.kind == Kind::Module));
        symbols
            .into_iter()
            .filter(|_| !is_shared)
            .map(|id| id.file)
            .collect()
    }

    /// The last module that an import names, and the files that define what it takes from there.
    pub(super) fn files_of_import(
        &self,
        file: FileId,
        number: usize,
    ) -> (Vec<FileId>, Vec<FileId>) {
        let import = &self.facts(file).imports[number];
        let files = |targets: &Targets| targets.iter().filter_map(Target::file).collect::<Vec<_>>();
        let defining = files(&self.imported(file, number));
        if import.by != By::Language {
            return (Vec::new(), defining);
        }
        let mut reached = self.import_start(file, import);
        let mut named = files(&reached);
        for name in &import.members {
            reached = self.members(&reached, name);
            if reached
                .iter()
                .any(|target| matches!(target, Target::Module(_)))
            {
                named = files(&reached);
            }
        }
        if defining.is_empty()
            && import.members.len() == 1
            && self.has(file, |it| it.reach == Reach::Package)
        {
            return (
                named,
                self.extending_files(file, &import.module, &import.members[0]),
            );
        }
        (named, defining)
    }

    /// An extension function is imported from its package, although it counts as a member of a
    /// type.
    fn extending_files(&self, asker: FileId, package: &str, name: &str) -> Vec<FileId> {
        let extends = |&file: &FileId| {
            let facts = self.facts(file);
            facts.packages.iter().any(|it| it == package)
                && keys::extensions(&facts).any(|it| it == name)
        };
        let defining = self.index.files_with(Field::Symbols, name);
        defining
            .filter(|&file| self.are_of_one_family(asker, file))
            .filter(extends)
            .collect()
    }

    /// What the import of this number brings in.
    pub(super) fn imported(&self, file: FileId, number: usize) -> Targets {
        self.answer(Question::Import(file, number), || {
            let import = &self.facts(file).imports[number];
            let follow = |start, members: &[String]| {
                members
                    .iter()
                    .fold(start, |owners: Targets, it| self.members(&owners, it))
            };
            let start = self.import_start(file, import);
            match import.members.split_first() {
                _ if import.by == By::Definition => start,
                Some((first, rest)) if start.is_empty() => {
                    // A folder without an entry point is no module, though its files are.
                    let inner = self.module(
                        file,
                        &format!(
                            "{}.{first}",
                            import.module.strip_suffix('.').unwrap_or(&import.module)
                        ),
                    );
                    if inner.is_empty() {
                        foreign(rest.last().unwrap_or(first))
                    } else {
                        follow(inner, rest)
                    }
                }
                None if start.is_empty() => foreign(""),
                _ => follow(start, &import.members),
            }
        })
    }

    fn import_start(&self, file: FileId, import: &Import) -> Targets {
        let (index, name) = (self.index, import.module.as_str());
        let reach = self
            .grammar(file)
            .map_or(Reach::Nothing, |grammar| grammar.reach);
        match import.by {
            By::PathEnding => {
                let fitting = (index as &dyn Files).ending_with(index.path(file), name);
                let is_telling = fitting.len() <= MAX_FITTING;
                fitting
                    .into_iter()
                    .filter(|_| is_telling)
                    .filter_map(|path| index.find(path))
                    .map(Target::Module)
                    .collect()
            }
            By::Folder => index
                .files()
                .filter(|&it| index.path(it).folder() == name)
                .map(Target::Module)
                .collect(),
            By::Definition => self.defined_anywhere(file, name, &import.members.concat()),
            _ if name.is_empty() => vec![Target::Module(file)],
            _ if reach == Reach::Modules => {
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

    pub(super) fn module(&self, importer: FileId, name: &str) -> Targets {
        self.answer(Question::Module(importer, name.into()), || {
            self.find_module(importer, name)
        })
    }

    fn find_module(&self, importer: FileId, name: &str) -> Targets {
        match self
            .resolver(importer)
            .and_then(|resolver| resolver.module(self.index.path(importer), name))
        {
            Some(Module::File(path)) => self
                .index
                .find(&path)
                .map(Target::Module)
                .into_iter()
                .collect(),
            Some(Module::Package(package)) => vec![Target::Package(package.into(), importer)],
            None if self.has(importer, |grammar| grammar.reach.has_packages()) => {
                self.dotted_package(importer, name)
            }
            None => Vec::new(),
        }
    }

    /// A package or a type by its full name, or else by its name within the importer's own package.
    fn dotted_package(&self, importer: FileId, dotted: &str) -> Targets {
        let follow = |start: &str| {
            let names = dotted.split('.').filter(|name| !name.is_empty());
            let mut found = names.fold(
                vec![Target::Package(start.into(), importer)],
                |owners, it| self.members(&owners, it),
            );
            found.retain(|target| !target.is_foreign());
            found
        };
        let facts = self.facts(importer);
        let starts = std::iter::once("").chain(
            facts
                .packages
                .iter()
                .flat_map(|package| super::names::outwards(package)),
        );
        starts
            .map(follow)
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    fn defined_anywhere(&self, asker: FileId, folder: &str, name: &str) -> Targets {
        let index = self.index;
        let mut files: Vec<FileId> = index
            .files_with(Field::Symbols, name)
            .filter(|&it| self.are_of_one_family(asker, it))
            .collect();
        let is_under = |&file: &FileId| {
            index
                .path(file)
                .folder()
                .split('/')
                .any(|part| part.eq_ignore_ascii_case(folder))
        };
        if !folder.is_empty() {
            files.retain(is_under);
        }
        let is_registered = |kind| {
            kind == Kind::Service
                || (kind == Kind::Class && !self.has(asker, |it| it.injects_only_services))
        };
        let in_file = |file: FileId| {
            let facts = self.facts(file);
            let symbol = facts
                .symbols
                .iter()
                .find(|symbol| symbol.name() == name && is_registered(symbol.kind))?;
            Some(Target::Symbol(file, symbol.qualified.as_str().into()))
        };
        let found = self.nearest(
            files.into_iter().filter_map(in_file).collect(),
            asker,
            Target::file,
        );
        if found.len() > MAX_FITTING {
            Vec::new()
        } else {
            found
        }
    }
}
