//! What the resolvers share: the files they may look at, and ways to search among them.

use crate::repo::{Repo, RepoPath};

/// The files that imports may resolve to.
pub trait Files {
    fn repo(&self) -> &Repo;
    fn contains(&self, path: &RepoPath) -> bool;
    /// The files whose name, up to its first dot, is the same as this one's.
    fn namesakes(&self, file_name: &str) -> Vec<&RepoPath>;
}

#[derive(Debug, Clone, PartialEq)]
pub enum Module {
    File(RepoPath),
    Package(String),
}

/// Finds what a module name means, as the language's own tools would.
pub trait Resolver {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module>;

    /// Where the project's settings say that a class of this full name is, when several files
    /// define one.
    fn home(&self, _user: &RepoPath, _full_name: &str) -> Option<RepoPath> {
        None
    }

    /// For languages in which a package's files are its members without being declared in it.
    fn submodule(&self, _package: &RepoPath, _name: &str) -> Option<RepoPath> {
        None
    }
}

/// A file's name up to its first dot, or all of it if it starts with one.
pub fn bare_name(file_name: &str) -> &str {
    file_name
        .bytes()
        .position(|byte| byte == b'.')
        .filter(|&at| at > 0)
        .map_or(file_name, |at| &file_name[..at])
}

/// How many leading folders two paths share.
pub fn nearness(a: &RepoPath, b: &RepoPath) -> usize {
    nearness_of(a.as_str().as_bytes(), b.as_str().as_bytes())
}

/// The same for paths as the index stores them.
pub fn nearness_of(a: &[u8], b: &[u8]) -> usize {
    let shared = a
        .iter()
        .zip(b)
        .take_while(|(a, b)| a == b)
        .filter(|(byte, _)| **byte == b'/')
        .count();
    // The root is a folder to two files that lie in it.
    shared.max(usize::from(!a.contains(&b'/') && !b.contains(&b'/')))
}

impl dyn Files + '_ {
    pub fn named(&self, file_name: &str) -> Vec<&RepoPath> {
        self.namesakes(file_name)
            .into_iter()
            .filter(|path| path.name() == file_name)
            .collect()
    }

    pub(super) fn existing(&self, folder: &str, rest: &str) -> Option<RepoPath> {
        RepoPath::within(folder, rest).filter(|path| self.contains(path))
    }

    /// Each file at `rest` under a folder around `from`, nearest first.
    pub(super) fn upwards(&self, from: &RepoPath, rest: &str) -> Vec<RepoPath> {
        from.folders()
            .filter_map(|folder| self.existing(folder, rest))
            .collect()
    }

    /// The nearest of those files.
    pub(super) fn nearest(&self, from: &RepoPath, rest: &str) -> Option<RepoPath> {
        from.folders()
            .find_map(|folder| self.existing(folder, rest))
    }

    pub(super) fn text(&self, path: &RepoPath) -> Option<String> {
        let bytes = self.repo().read(path).ok()?;
        let source = crate::text::decode_source(&bytes)?;
        Some(source.text.into_owned())
    }

    /// The files nearest to `from` whose path ends with `ending`, or with it and some extensions.
    pub fn ending_with(&self, from: &RepoPath, ending: &str) -> Vec<&RepoPath> {
        let (folder, name) = ending.rsplit_once('/').unwrap_or(("", ending));
        let mut found = self.namesakes(name);
        found.retain(|path| {
            path.name()
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                && (folder.is_empty() || crate::repo::ends_with_parts(path.folder(), folder))
        });
        let best = found.iter().map(|path| nearness(path, from)).max();
        found.retain(|path| Some(nearness(path, from)) == best);
        found
    }

    /// The one file nearest to `from` whose path ends with exactly `ending`.
    pub(super) fn only_ending_with(&self, from: &RepoPath, ending: &str) -> Option<RepoPath> {
        let mut found = self.ending_with(from, ending);
        found.retain(|path| path.as_str().ends_with(ending));
        (found.len() == 1).then(|| found[0].clone())
    }
}
