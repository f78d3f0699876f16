//! The files that the user has told an agent's client not to read. Our commands run unasked, so
//! they must not be a way round that: such a file is known by its path alone.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::patterns::{Case, Patterns, relative_to};
use super::{MAX_FILE_BYTES, disk};

#[derive(Debug, Default)]
pub struct Fence {
    /// Each list with the folder that it applies from. No list can lift what another has fenced
    /// off.
    lists: Vec<(PathBuf, Patterns)>,
    /// A file of one of these names holds rules for its folder.
    rule_file_names: Vec<&'static str>,
    /// Those files, as far as they were asked about.
    rule_files: Mutex<HashMap<PathBuf, Arc<Patterns>>>,
}

impl Fence {
    /// `rules` are lines in the syntax of `.gitignore`.
    pub fn add(&mut self, folder: &Path, rules: &str) {
        let patterns = Patterns::parse(rules.as_bytes());
        if !patterns.is_empty() {
            // Files are asked about by their real paths.
            self.lists.push((
                dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned()),
                patterns,
            ));
        }
    }

    /// Heeds the files of this name in `folders`, and in any folder below the root.
    pub fn add_rule_files(&mut self, folders: &[&Path], name: &'static str) {
        for folder in folders {
            self.add(folder, &read_rules(&folder.join(name)));
        }
        self.rule_file_names.push(name);
    }

    pub fn is_rule_file(&self, name: &str) -> bool {
        self.rule_file_names.contains(&name)
    }

    /// Changes when any rule does, other than those of the rule files below the root.
    pub fn digest(&self) -> u64 {
        foldhash::quality::FixedState::default().hash_one(&self.lists)
    }

    /// `file` is absolute, and holds no link.
    pub fn covers(&self, root: &Path, file: &Path) -> bool {
        if self
            .lists
            .iter()
            .any(|(folder, patterns)| excludes(patterns, folder, file))
        {
            return true;
        }
        let mut inner_folders = file
            .ancestors()
            .skip(1)
            .take_while(|it| *it != root && it.starts_with(root));
        inner_folders.any(|folder| {
            self.rule_file_names
                .iter()
                .any(|name| excludes(&self.rule_file(folder.join(name)), folder, file))
        })
    }

    fn rule_file(&self, file: PathBuf) -> Arc<Patterns> {
        let mut known = self
            .rule_files
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        known
            .entry(file)
            .or_insert_with_key(|file| Arc::new(Patterns::parse(read_rules(file).as_bytes())))
            .clone()
    }
}

fn read_rules(file: &Path) -> String {
    let bytes = disk::read_limited(file, MAX_FILE_BYTES).unwrap_or_default();
    crate::text::decode_source(&bytes)
        .map(|rules| rules.text.into_owned())
        .unwrap_or_default()
}

/// As in git, nothing comes back from a folder that is excluded. Case is ignored, as it is by the
/// clients.
fn excludes(patterns: &Patterns, folder: &Path, file: &Path) -> bool {
    if patterns.is_empty() {
        return false;
    }
    let Some(path) = relative_to(folder, file) else {
        return false;
    };
    let mut folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
    folders.any(|folder| patterns.verdict(folder, true, Case::Fold) == Some(true))
        || patterns.verdict(&path, false, Case::Fold) == Some(true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::repo_with;

    #[test]
    fn lists_and_rule_files_add_up() {
        let (_folder, repo) = repo_with(&[
            (".noread", "\u{feff}*.sql\r\n!schema.sql\r\n!private/\r\n"),
            ("app/.noread", "/keys.py\n"),
        ]);
        let mut fence = Fence::default();
        fence.add(repo.root(), "private/\n");
        fence.add_rule_files(&[repo.root()], ".noread");
        let covers = |path: &&str| fence.covers(repo.root(), &repo.root().join(path));
        let fenced = ["db/dump.sql", "Private/a/b.py", "app/keys.py"];
        let open = ["db/schema.sql", "private.py", "keys.py", "app/deep/keys.py"];
        assert_eq!(
            fenced
                .into_iter()
                .chain(open)
                .filter(covers)
                .collect::<Vec<_>>(),
            fenced
        );
    }
}
