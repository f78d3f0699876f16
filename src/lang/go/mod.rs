//! Go. A package is a folder, and an import path leads to one through the repository's `go.mod`
//! files.

mod words;

use std::cell::OnceCell;

use tree_sitter::Node;

use super::{
    Binds, Facts, Files, Grammar, Import, Module, Reach, Resolver, TokenRules, field_text, unquoted,
};
use crate::repo::RepoPath;

pub const GO: Grammar = Grammar {
    vocabulary: &words::VOCABULARY,
    read_import,
    finish: name_package_by_folder,
    new_resolver: |files| {
        Box::new(Packages {
            files,
            modules: OnceCell::new(),
        })
    },
    token_rules: TokenRules {
        statement_endings: &["_statement", "_declaration"],
        ..TokenRules::literals(&[
            "interpreted_string_literal",
            "raw_string_literal",
            "rune_literal",
        ])
    },
    self_words: &[],
    super_word: None,
    reach: Reach::Package,
    open_types: true,
    imports_by_naming: true,
    declares_apart: true,
    structural_interfaces: true,
    capitalises_functions: true,
    has_type_assertions: true,
    types_lead_collections: true,
    ..Grammar::new(
        "go",
        || tree_sitter_go::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

fn read_import(spec: Node, text: &str) -> Vec<Import> {
    let path = unquoted(field_text(spec, "path", text).unwrap_or_default());
    let binds = match field_text(spec, "name", text) {
        Some("_") => Binds::Nothing,
        Some(".") => Binds::Everything,
        alias => Binds::Name(alias.unwrap_or_else(|| usual_name(path)).to_owned()),
    };
    vec![Import::new(path, &[], binds)]
}

/// The name of a package that follows custom: `yaml` for `go-yaml/v3` and for `yaml.v3`.
fn usual_name(path: &str) -> &str {
    let is_version = |part: &str| {
        part.strip_prefix('v')
            .is_some_and(|number| number.parse::<u32>().is_ok_and(|it| it > 1))
    };
    let last = path
        .rsplit('/')
        .find(|part| !is_version(part))
        .unwrap_or(path);
    let plain = last
        .split('.')
        .next()
        .unwrap_or(last)
        .trim_end_matches("-go");
    plain.rsplit('-').next().unwrap_or(plain)
}

fn name_package_by_folder(path: &RepoPath, _text: &str, facts: &mut Facts) {
    for package in &mut facts.packages {
        // Tests in `package x_test` stand outside the package of their folder.
        *package = package_in(path.folder())
            + if package.ends_with("_test") {
                "/_test"
            } else {
                ""
            };
    }
}

/// Free of dots, which would make it a package within another.
fn package_in(folder: &str) -> String {
    format!("/{}", folder.replace('.', "·").replace(' ', "␣"))
}

struct Packages<'a> {
    files: &'a dyn Files,
    /// Each module's path and folder. Reading them all also covers `go.work` and local `replace`
    /// lines.
    modules: OnceCell<Vec<(String, &'a RepoPath)>>,
}

impl Resolver for Packages<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        let modules = self.modules.get_or_init(|| {
            let declared = |manifest| Some((module_path(&self.files.text(manifest)?)?, manifest));
            self.files
                .named("go.mod")
                .into_iter()
                .filter_map(declared)
                .collect()
        });
        let holding = modules.iter().filter_map(|(module, manifest)| {
            // Go's own library is imported without its module's name.
            let rest = if module == "std" {
                name
            } else {
                name.strip_prefix(module.as_str())?
            };
            (module == "std" || rest.is_empty() || rest.starts_with('/'))
                .then_some((rest, *manifest))
        });
        let best = holding.max_by_key(|(rest, manifest)| {
            (name.len() - rest.len(), super::nearness(manifest, importer))
        });
        let folder = match best {
            Some((rest, manifest)) => RepoPath::within(manifest.folder(), rest),
            None => RepoPath::within(
                self.files
                    .upwards(importer, "vendor/modules.txt")
                    .first()?
                    .folder(),
                name,
            ),
        };
        Some(Module::Package(package_in(
            folder.as_ref().map_or("", RepoPath::as_str),
        )))
    }
}

fn module_path(manifest: &str) -> Option<String> {
    let declared = manifest
        .lines()
        .find_map(|line| line.trim().strip_prefix("module"))?;
    Some(unquoted(declared.split_whitespace().next()?).to_owned())
}
