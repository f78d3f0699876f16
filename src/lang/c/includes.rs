//! Finds an included header: beside the file, under an include root, or as the only file that fits.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::lang::{Files, Module, Resolver};
use crate::repo::RepoPath;

pub struct Includes<'a> {
    files: &'a dyn Files,
    /// The include roots that each build file states.
    roots: RefCell<HashMap<RepoPath, Vec<String>>>,
}

impl Resolver for Includes<'_> {
    fn module(&self, importer: &RepoPath, written: &str) -> Option<Module> {
        let files = self.files;
        let name = written.trim_matches(['<', '>']);
        let is_quoted = name == written;
        if files.namesakes(name.rsplit('/').next()?).is_empty() {
            return None;
        }
        if is_quoted && let Some(beside) = files.existing(importer.folder(), name) {
            return Some(Module::File(beside));
        }
        let rooted = self
            .under_stated_root(importer, name)
            .or_else(|| files.nearest(importer, &format!("include/{name}")));
        // `<time.h>` is the system's, even if the repository has one somewhere.
        if rooted.is_none() && (is_quoted || name.contains('/')) {
            return files.only_ending_with(importer, name).map(Module::File);
        }
        rooted.map(Module::File)
    }
}

impl<'a> Includes<'a> {
    pub fn new(files: &'a dyn Files) -> Includes<'a> {
        Includes {
            files,
            roots: RefCell::default(),
        }
    }

    fn under_stated_root(&self, importer: &RepoPath, name: &str) -> Option<RepoPath> {
        ["CMakeLists.txt", "Makefile", "compile_flags.txt"]
            .into_iter()
            .flat_map(|build| self.files.upwards(importer, build))
            .find_map(|build| self.under_roots_of(&build, name))
    }

    fn under_roots_of(&self, build: &RepoPath, name: &str) -> Option<RepoPath> {
        let mut known = self.roots.borrow_mut();
        let roots = known
            .entry(build.clone())
            .or_insert_with(|| stated_roots(&self.files.text(build).unwrap_or_default()));
        // A variable at the start is this folder or a project's around it.
        roots
            .iter()
            .find_map(|root| self.files.nearest(build, &format!("{root}/{name}")))
    }
}

fn stated_roots(build: &str) -> Vec<String> {
    static STATED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i:include_directories)\s*\(([^)]*)\)|-I *(\S+)").expect("a valid pattern")
    });
    let lists = STATED
        .captures_iter(build)
        .filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()));
    let mut roots = Vec::new();
    for word in lists.flat_map(str::split_whitespace) {
        let after_variables = word.trim_matches(['"', '>']).rsplit(['}', ')', ':']).next();
        roots.push(after_variables.unwrap_or_default().to_owned());
    }
    roots
}
