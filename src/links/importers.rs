//! Which files use a file. The index narrows them down by name, and each is then resolved.

use std::collections::BTreeSet;

use super::{FileFacts, Links};
use crate::index::{Field, FileId, keys};
use crate::lang::{Call, Import};

#[derive(Debug, Default)]
pub struct Importers {
    pub files: BTreeSet<FileId>,
    /// Those that may be, and were not looked into because the budget was used up.
    pub unread: BTreeSet<FileId>,
}

impl Links<'_> {
    pub fn importers(&self, file: FileId) -> Importers {
        let facts = self.facts(file);
        let mut found = Importers::default();
        self.add_importing_files(file, &facts, &mut found);
        self.add_naming_files(file, &facts, &mut found);
        found.unread.retain(|other| !found.files.contains(other));
        found
    }

    /// Those with an import that leads to `file`, directly or through another file.
    fn add_importing_files(&self, file: FileId, facts: &FileFacts, found: &mut Importers) {
        let path = self.index.path(file);
        let own_keys = keys::of_module(path, self.grammar(file), facts);
        let mut pending: Vec<String> = own_keys.into_iter().map(str::to_owned).collect();
        // An inner type is mostly named in files that import the outer one.
        pending.sort_by_key(|key| key == path.stem());
        let mut tried = BTreeSet::new();
        while let Some(key) = pending.pop() {
            for other in self.index.files_with(Field::Imports, &key) {
                if other == file {
                    continue;
                }
                if self.budget.is_used_up() {
                    found.unread.insert(other);
                    continue;
                }
                for (number, import) in self.facts(other).imports.iter().enumerate() {
                    if !keys::of_import(import).any(|own| own == key) {
                        continue;
                    }
                    let is_new = tried.insert((other, number));
                    if is_new && self.leads_to(other, number, file) {
                        found.files.insert(other);
                        // Others may import it from there, under the name that it has there.
                        if let Some(name) = new_name(import) {
                            pending.push(name.to_owned());
                        }
                    }
                }
            }
        }
    }

    /// Those that name what `file` defines, in a language that needs no import for that.
    fn add_naming_files(&self, file: FileId, facts: &FileFacts, found: &mut Importers) {
        let names = self.names_to_use_it_by(file, facts);
        let mut naming: Vec<FileId> = names
            .iter()
            .flat_map(|name| self.index.files_with(Field::Calls, name))
            .collect();
        naming.sort_unstable();
        naming.dedup();
        naming.retain(|other| *other != file && !found.files.contains(other));
        if self.budget.is_limited() {
            naming.sort_by_key(|&other| self.folder_of(other) != self.folder_of(file));
        }
        for other in naming {
            if self.budget.is_used_up() {
                found.unread.insert(other);
            } else if self.names_any(other, &names, file) {
                found.files.insert(other);
            }
        }
    }

    /// Whether `file` is among the importers of `other`. Only what could lead there is resolved.
    pub fn uses(&self, file: FileId, other: FileId) -> bool {
        let facts = self.facts(file);
        let theirs = self.facts(other);
        let keys = keys::of_module(self.index.path(other), self.grammar(other), &theirs);
        for (number, import) in facts.imports.iter().enumerate() {
            if keys::of_import(import).any(|key| keys.contains(key))
                && self.leads_to(file, number, other)
            {
                return true;
            }
        }
        self.has(file, |grammar| grammar.imports_by_naming)
            && keys.iter().any(|name| self.calls_name(file, name))
            && self.names_any(file, &keys, other)
    }

    fn calls_name(&self, file: FileId, name: &str) -> bool {
        self.files_with(Field::Calls, name).any(|it| it == file)
    }

    fn folder_of(&self, file: FileId) -> &[u8] {
        let path = self.index.path_order(file);
        &path[..memchr::memrchr(b'/', path).unwrap_or_default()]
    }

    fn names_to_use_it_by<'f>(&self, file: FileId, facts: &'f FileFacts) -> BTreeSet<&'f str> {
        if !self.has(file, |grammar| grammar.imports_by_naming) {
            return BTreeSet::new();
        }
        let symbols = facts.symbols.iter();
        let nameable = symbols.filter(|it| !it.is_private && keys::is_nameable(it));
        nameable.map(|symbol| symbol.name()).collect()
    }

    /// Whether one of `names`, where `file` writes it, means what `other` defines.
    fn names_any(&self, file: FileId, names: &BTreeSet<&str>, other: FileId) -> bool {
        let calls = self
            .facts(file)
            .calls
            .select(|call: &Call| names.contains(call.name.as_str()));
        calls
            .iter()
            .any(|call| self.files_named_by(file, call).contains(&other))
    }

    fn leads_to(&self, importer: FileId, number: usize, file: FileId) -> bool {
        let files = self.files_of_import(importer, number);
        files.named.contains(&file) || files.defining.contains(&file)
    }
}

/// The name that an import binds, if that is not the name of what it takes.
fn new_name(import: &Import) -> Option<&str> {
    let bound = import.binds.name()?;
    let taken = import.members.last()?;
    (taken != bound).then_some(bound)
}
