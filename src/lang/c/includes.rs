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
        let (files, name) = (self.files, written.trim_matches(['<', '>']));
        let is_quoted = name == written;
        if files.namesakes(name.rsplit('/').next()?).is_empty() {
            return None;
        }
        let found = (files
            .existing(importer.folder(), name)
            .filter(|_| is_quoted))
        .or_else(|| self.under_stated_root(importer, name))
        .or_else(|| {
            files
                .upwards(importer, &format!("include/{name}"))
                .into_iter()
                .next()
        })
        // `<time.h>` is the system's, even if the repository has one somewhere.
        .or_else(|| {
            files
                .only_ending_with(importer, name)
                .filter(|_| is_quoted || name.contains('/'))
        });
        found.map(Module::File)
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
        let builds = ["CMakeLists.txt", "Makefile", "compile_flags.txt"]
            .map(|build| self.files.upwards(importer, build));
        builds.into_iter().flatten().find_map(|build| {
            let mut known = self.roots.borrow_mut();
            let read = || stated_roots(&self.files.text(&build).unwrap_or_default());
            let roots = known.entry(build.clone()).or_insert_with(read);
            // A variable at the start is this folder or a project's around it.
            let under = |root: &String| {
                self.files
                    .upwards(&build, &format!("{root}/{name}"))
                    .into_iter()
                    .next()
            };
            roots.iter().find_map(under)
        })
    }
}

fn stated_roots(build: &str) -> Vec<String> {
    static STATED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i:include_directories)\s*\(([^)]*)\)|-I *(\S+)").expect("a valid pattern")
    });
    let lists = STATED
        .captures_iter(build)
        .filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()));
    let plain = |word: &str| {
        word.trim_matches(['"', '>'])
            .rsplit(['}', ')', ':'])
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    lists.flat_map(str::split_whitespace).map(plain).collect()
}
