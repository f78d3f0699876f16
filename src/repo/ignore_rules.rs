//! Git's ignore rules as a chain from a folder up to the top of its repository. A rule file is only
//! parsed when a folder below it has to be listed, which an unchanged tree never needs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::git::GitDirs;

#[derive(Clone, Default)]
pub struct IgnoreRules(Option<Arc<Link>>);

struct Link {
    folder: PathBuf,
    file: PathBuf,
    matcher: OnceLock<Gitignore>,
    outer: IgnoreRules,
}

impl IgnoreRules {
    /// The rules that apply to `folder` from outside it: the user's, the clone's, and those of folders above.
    pub fn above(folder: &Path, git: Option<&GitDirs>) -> IgnoreRules {
        let mut rules = IgnoreRules::default();
        let top = git.map_or(folder, |git| &git.top);
        let exclude_files = [super::git_config::excludes_file(), git.map(|git| git.common.join("info/exclude"))];
        for file in exclude_files.into_iter().flatten() {
            rules = rules.with_file(top, file);
        }
        let parents: Vec<&Path> = folder.ancestors().skip(1).take_while(|parent| parent.starts_with(top)).collect();
        parents.into_iter().rev().fold(rules, |rules, parent| rules.with_gitignore_of(parent))
    }

    pub fn with_gitignore_of(&self, folder: &Path) -> IgnoreRules {
        self.with_file(folder, folder.join(".gitignore"))
    }

    fn with_file(&self, folder: &Path, file: PathBuf) -> IgnoreRules {
        let link = Link { folder: folder.to_owned(), file, matcher: OnceLock::new(), outer: self.clone() };
        IgnoreRules(Some(Arc::new(link)))
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.links().map(|link| link.file.as_path())
    }

    pub fn ignores(&self, path: &Path, is_dir: bool) -> bool {
        let nearest_verdict = self.links().map(|link| link.matcher().matched(path, is_dir)).find(|it| !it.is_none());
        nearest_verdict.is_some_and(|verdict| verdict.is_ignore())
    }

    fn links(&self) -> impl Iterator<Item = &Link> {
        std::iter::successors(self.0.as_deref(), |link| link.outer.0.as_deref())
    }
}

impl Link {
    fn matcher(&self) -> &Gitignore {
        self.matcher.get_or_init(|| {
            let bytes = super::disk::read_limited(&self.file, super::MAX_FILE_BYTES).unwrap_or_default();
            compile(&self.folder, String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'))
        })
    }
}

/// The rules of one file, which apply from `folder` down.
pub fn compile(folder: &Path, rules: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for line in rules.lines() {
        // Git, too, passes over a pattern that it cannot read.
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
