//! Which files use a file. The index narrows them down by name, and each is then resolved.

use std::collections::BTreeSet;

use super::{FileFacts, Links};
use crate::index::{Field, FileId, keys};
use crate::lang::{Call, Import};

#[derive(Debug, Default)]
pub struct Importers {
    pub files: BTreeSet<FileId>,
    /// Those that may be, and were not looked into because the effort allowed was used up.
    pub unread: BTreeSet<FileId>,
}

impl Links<'_> {
    pub fn importers(&self, file: FileId) -> Importers {
        let facts = self.facts(file);
        let mut pending: Vec<String> =
            keys::of_module(self.index.path(file), self.grammar(file), &facts)
                .into_iter()
                .map(str::to_owned)
                .collect();
        let (mut files, mut tried, mut unread) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        // An inner type is mostly named in files that import the outer one.
        pending.sort_by_key(|key| key == self.index.path(file).stem());
        while let Some(key) = pending.pop() {
            for other in self
                .index
                .files_with(Field::Imports, &key)
                .filter(|&other| other != file)
            {
                if self.budget.is_used_up() {
                    unread.push(other);
                    continue;
                }
                for (number, import) in self.facts(other).imports.iter().enumerate() {
                    if keys::of_import(import).any(|own| own == key)
                        && tried.insert((other, number))
                        && self.leads_to(other, number, file)
                    {
                        files.insert(other);
                        // Others may import it from there, under the name that it has there.
                        let new_name = import
                            .binds
                            .name()
                            .filter(|&name| import.members.last().is_some_and(|it| it != name));
                        pending.extend(new_name.map(str::to_owned));
                    }
                }
            }
        }
        let names = self.names_to_use_it_by(file, &facts);
        let mut naming: Vec<FileId> = names
            .iter()
            .flat_map(|name| self.index.files_with(Field::Calls, name))
            .collect();
        naming.sort_unstable();
        naming.dedup();
        naming.retain(|other| *other != file && !files.contains(other));
        if self.budget.is_limited() {
            naming.sort_by_key(|&other| !self.share_a_folder(file, other));
        }
        for other in naming {
            match self.budget.is_used_up() {
                true => unread.push(other),
                false => files.extend(self.names_any(other, &names, file).then_some(other)),
            }
        }
        Importers {
            unread: unread
                .into_iter()
                .filter(|other| !files.contains(other))
                .collect(),
            files,
        }
    }

    /// Whether `file` is among the importers of `other`. Only what could lead there is resolved.
    pub fn uses(&self, file: FileId, other: FileId) -> bool {
        let (facts, theirs) = (self.facts(file), self.facts(other));
        let keys = keys::of_module(self.index.path(other), self.grammar(other), &theirs);
        let imports_it = |(number, import): (usize, &Import)| {
            keys::of_import(import).any(|key| keys.contains(key))
                && self.leads_to(file, number, other)
        };
        let is_called = |name: &&str| {
            self.files_with(Field::Calls, name)
                .any(|caller| caller == file)
        };
        facts.imports.iter().enumerate().any(imports_it)
            || (self.has(file, |grammar| grammar.imports_by_naming)
                && keys.iter().any(is_called)
                && self.names_any(file, &keys, other))
    }

    fn share_a_folder(&self, a: FileId, b: FileId) -> bool {
        let folder = |file| {
            let path = self.index.path_order(file);
            &path[..memchr::memrchr(b'/', path).unwrap_or_default()]
        };
        folder(a) == folder(b)
    }

    fn names_to_use_it_by<'f>(&self, file: FileId, facts: &'f FileFacts) -> BTreeSet<&'f str> {
        let by_naming = self.has(file, |grammar| grammar.imports_by_naming);
        let nameable = facts
            .symbols
            .iter()
            .filter(|it| by_naming && !it.is_private && keys::is_nameable(it));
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
        let (named, defining) = self.files_of_import(importer, number);
        named.contains(&file) || defining.contains(&file)
    }
}
