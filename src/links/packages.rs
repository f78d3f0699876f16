//! Packages and namespaces: names that many files contribute to, found by what those files declare.

use super::{Links, Question, Target, Targets};
use crate::index::{Field, FileId, keys};
use crate::lang::{Symbol, nearness};

/// A name that more files define is a namespace that each of them opens, and a few stand for all.
const MAX_DEFINERS: usize = 8;

impl Links<'_> {
    /// What `name` means in a package, to the file that asks.
    pub(super) fn package_symbols(&self, package: &str, name: &str, asker: FileId) -> Targets {
        let key = keys::in_package(package, name);
        self.answer(Question::InPackage(key.as_str().into(), asker), || {
            let full_name = Symbol::join(package, name);
            let files = self.definers(&key, name, asker, package.is_empty());
            let home = (files.len() > 1).then(|| {
                self.resolver(asker)?
                    .home(self.index.path(asker), &full_name)
            });
            let files = home
                .flatten()
                .and_then(|home| self.index.find(&home))
                .map_or(files, |home| vec![home]);
            let found = self.with_full_name(&files, &full_name);
            let (bodies, prototypes) = found
                .into_iter()
                .partition(|target| self.is(target, |it| it.has_body));
            [
                self.nearest(bodies, asker, Target::file),
                self.nearest(prototypes, asker, Target::file),
            ]
            .concat()
        })
    }

    /// The members that any file gives to the type of this full name.
    pub(super) fn members_anywhere(&self, owner: &str, name: &str, asker: FileId) -> Targets {
        self.with_full_name(
            &self.definers(&keys::in_package(owner, name), name, asker, false),
            &Symbol::join(owner, name),
        )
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
            let is_its_own = |&file: &FileId| {
                index
                    .path(file)
                    .stem()
                    .replace('_', "")
                    .eq_ignore_ascii_case(name)
            };
            if files.iter().any(is_its_own) {
                files.retain(is_its_own);
            }
            files = self.nearest(files, asker, |&file| Some(file));
            files.sort_by_key(|&file| index.path(file));
            files.truncate(MAX_DEFINERS);
        }
        files
    }

    fn with_full_name(&self, files: &[FileId], full_name: &str) -> Targets {
        let symbol = |&file: &FileId| {
            Some(Target::Symbol(
                file,
                self.facts(file).with_full_name(full_name)?.into(),
            ))
        };
        files.iter().filter_map(symbol).collect()
    }

    /// Of several projects in one repository that define the same name, a file means its own.
    pub(super) fn nearest<T>(
        &self,
        mut all: Vec<T>,
        asker: FileId,
        file_of: impl Fn(&T) -> Option<FileId>,
    ) -> Vec<T> {
        let near = |item: &T| {
            file_of(item).map(|file| nearness(self.index.path(file), self.index.path(asker)))
        };
        let best = all.iter().filter_map(near).max();
        all.retain(|item| near(item) == best);
        all
    }
}
