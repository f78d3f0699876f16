//! Packages and namespaces: names that many files contribute to, found by what those files declare.

use super::{LinkQuestion, Links, Target, Targets};
use crate::index::{Field, FileId, keys};
use crate::lang::{Symbol, nearness};

/// A name that more files define is a namespace that each of them opens, and a few stand for all.
const MAX_DEFINERS: usize = 8;

impl Links<'_> {
    /// What `name` means in a package, to the file that asks.
    pub(super) fn package_symbols(&self, package: &str, name: &str, asker: FileId) -> Targets {
        let key = keys::in_package(package, name);
        self.answer(LinkQuestion::InPackage(key.as_str().into(), asker), || {
            let full_name = Symbol::join(package, name);
            let mut files = self.definers(&key, name, asker, package.is_empty());
            if files.len() > 1
                && let Some(home) = self.conventional_home(&full_name, asker)
            {
                files = vec![home];
            }
            let (bodies, prototypes) = self
                .with_full_name(&files, &full_name)
                .into_iter()
                .partition(|target| self.is(target, |it| it.has_body));
            let mut found = self.nearest(bodies, asker, Target::file);
            found.extend(self.nearest(prototypes, asker, Target::file));
            found
        })
    }

    /// The file in which the language or the project's settings expect a definition.
    fn conventional_home(&self, full_name: &str, asker: FileId) -> Option<FileId> {
        let resolver = self.resolver(asker)?;
        let home = resolver.home(self.index.path(asker), full_name)?;
        self.index.find(&home)
    }

    /// The members that any file gives to the type of this full name.
    pub(super) fn members_anywhere(&self, owner: &str, name: &str, asker: FileId) -> Targets {
        let files = self.definers(&keys::in_package(owner, name), name, asker, false);
        self.with_full_name(&files, &Symbol::join(owner, name))
    }

    pub(super) fn subpackage(&self, package: &str, name: &str, asker: FileId) -> Option<Target> {
        let full_name = Symbol::join(package, name);
        let key = keys::in_package(&full_name, "");
        let mut holders = self.index.unordered_postings(Field::Members, &key);
        holders
            .any(|(file, _)| self.are_of_one_family(file, asker))
            .then(|| Target::Package(full_name.into(), asker))
    }

    fn definers(&self, key: &str, name: &str, asker: FileId, is_global: bool) -> Vec<FileId> {
        let index = self.index;
        let mut files: Vec<FileId> = self
            .files_with(Field::Members, key)
            .filter(|&file| self.are_of_one_family(file, asker))
            .collect();
        // Source does not use what only its tests define.
        if !index.role(asker).is_test
            && (is_global || files.iter().any(|&file| !index.role(file).is_test))
        {
            files.retain(|&file| !index.role(file).is_test);
        }
        if files.len() > MAX_DEFINERS {
            if files.iter().any(|&file| self.is_named_for(file, name)) {
                files.retain(|&file| self.is_named_for(file, name));
            }
            files = self.nearest(files, asker, |&file| Some(file));
            files.sort_by_key(|&file| index.path(file));
            files.truncate(MAX_DEFINERS);
        }
        files
    }

    fn is_named_for(&self, file: FileId, name: &str) -> bool {
        let stem = self.index.path(file).stem();
        stem.replace('_', "").eq_ignore_ascii_case(name)
    }

    fn with_full_name(&self, files: &[FileId], full_name: &str) -> Targets {
        let mut found = Vec::new();
        for &file in files {
            if let Some(qualified) = self.facts(file).with_full_name(full_name) {
                found.push(Target::Symbol(file, qualified.into()));
            }
        }
        found
    }

    /// Of several projects in one repository that define the same name, a file means its own.
    pub(super) fn nearest<T>(
        &self,
        mut all: Vec<T>,
        asker: FileId,
        file_of: impl Fn(&T) -> Option<FileId>,
    ) -> Vec<T> {
        let files = all.iter().filter_map(&file_of);
        let best = files.map(|file| self.nearness(file, asker)).max();
        all.retain(|item| file_of(item).map(|file| self.nearness(file, asker)) == best);
        all
    }

    fn nearness(&self, file: FileId, asker: FileId) -> usize {
        nearness(self.index.path(file), self.index.path(asker))
    }
}
