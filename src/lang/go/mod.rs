//! Go. A package is a folder, and an import path leads to one through the repository's `go.mod`
//! files.

mod routing;
mod words;

use std::cell::OnceCell;

use tree_sitter::Node;

use super::{
    Binds, Facts, Files, Grammar, Import, Module, Reach, Resolver, TokenRules, field_text, unquoted,
};
use crate::repo::RepoPath;

pub const GO: Grammar = Grammar {
    directives: &[
        "go:", "+build", "+k", "export ", "cgo ", "include ", "nolint",
    ],
    counter: Some("iota"),
    vocabulary: &words::VOCABULARY,
    routing: &routing::ROUTING,
    read_import,
    finish: name_package_by_folder,
    new_resolver: |files| {
        Box::new(GoResolver {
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

fn is_version(part: &str) -> bool {
    let number = part.strip_prefix('v').and_then(|it| it.parse::<u32>().ok());
    number.is_some_and(|number| number > 1)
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

struct GoResolver<'a> {
    files: &'a dyn Files,
    /// Each module's path and folder. Reading them all also covers `go.work` and local `replace`
    /// lines.
    modules: OnceCell<Vec<(String, &'a RepoPath)>>,
}

impl<'a> GoResolver<'a> {
    fn find_modules(&self) -> Vec<(String, &'a RepoPath)> {
        let mut modules = Vec::new();
        for manifest in self.files.named("go.mod") {
            if let Some(path) = self
                .files
                .text(manifest)
                .and_then(|text| module_path(&text))
            {
                modules.push((path, manifest));
            }
        }
        modules
    }
}

/// The rest of a package's name, if the package is in this module.
fn path_in_module<'n>(name: &'n str, module: &str) -> Option<&'n str> {
    // Go's own library is imported without its module's name.
    if module == "std" {
        return Some(name);
    }
    let rest = name.strip_prefix(module)?;
    (rest.is_empty() || rest.starts_with('/')).then_some(rest)
}

impl Resolver for GoResolver<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        let modules = self.modules.get_or_init(|| self.find_modules());
        let holding = modules
            .iter()
            .filter_map(|(module, manifest)| Some((path_in_module(name, module)?, *manifest)));
        let best = holding.max_by_key(|(rest, manifest)| {
            (name.len() - rest.len(), super::nearness(manifest, importer))
        });
        let folder = match best {
            Some((rest, manifest)) => RepoPath::within(manifest.folder(), rest),
            None => {
                let list = self.files.nearest(importer, "vendor/modules.txt")?;
                RepoPath::within(list.folder(), name)
            }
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
