//! Python: `import` statements, and modules found through packages, script folders and `src/`
//! layouts.

mod django;
mod routing;
mod words;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::{
    Binds, Files, Grammar, Import, Module, Resolver, TokenRules, field_text, named_children,
    node_text,
};
use crate::repo::RepoPath;

pub const PYTHON: Grammar = Grammar {
    directives: &[
        "coding:", "coding=", "type:", "mypy:", "pyright:", "cython:", "noqa", "pylint:", "pragma:",
    ],
    preambles: &["from __future__ "],
    vocabulary: &words::VOCABULARY,
    routing: &routing::ROUTING,
    constructor_names: &["__init__", "__new__"],
    entry_points: &["__init__"],
    docstring_quotes: Some("\"\"\""),
    is_too_tangled: super::scanner_limits::python,
    self_words: &["self", "cls"],
    token_rules: TokenRules {
        literals: &["string"],
        either_quote: true,
        indented_blocks: &["block"],
        statement_endings: &["_statement"],
        one_item_tuples: &[
            "tuple",
            "tuple_pattern",
            "subscript",
            "expression_list",
            "pattern_list",
        ],
        line_continuation: Some("line_continuation"),
        is_layout,
    },
    read_import,
    finish: django::finish,
    new_resolver: |files| {
        Box::new(PythonResolver {
            files,
            projects: OnceCell::new(),
            package_names: OnceCell::new(),
            known: RefCell::default(),
        })
    },
    ..Grammar::new(
        "python",
        || tree_sitter_python::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

fn is_layout(token: &str, parent: Node, grandparent: &str) -> bool {
    const HOLD_A_WHOLE_VALUE: [&str; 8] = [
        "assignment",
        "augmented_assignment",
        "return_statement",
        "if_statement",
        "elif_clause",
        "while_statement",
        "keyword_argument",
        "pair",
    ];
    match (token, parent.kind()) {
        (";", _) | ("(" | ")", "import_from_statement") => true,
        ("(" | ")", "parenthesized_expression") => HOLD_A_WHOLE_VALUE.contains(&grandparent),
        _ => false,
    }
}

fn read_import(statement: Node, text: &str) -> Vec<Import> {
    if statement.kind() == "string_content" {
        return django::link(statement, text).into_iter().collect();
    }
    let from = field_text(statement, "module_name", text);
    let mut imports = Vec::new();
    for item in statement.children_by_field_name("name", &mut statement.walk()) {
        let name = field_text(item, "name", text).unwrap_or(node_text(item, text));
        let binds = Binds::Name(field_text(item, "alias", text).unwrap_or(name).to_owned());
        imports.push(match from {
            Some(module) => Import::new(module, &[name], binds),
            None => Import::new(name, &[], binds),
        });
    }
    let children = named_children(statement);
    if let Some(module) = from
        && children
            .iter()
            .any(|child| child.kind() == "wildcard_import")
    {
        imports.push(Import::new(module, &[], Binds::Everything));
    }
    imports
}

struct PythonResolver<'a> {
    files: &'a dyn Files,
    /// The folders of the repository's installable projects, which can import each other.
    projects: OnceCell<Vec<String>>,
    package_names: OnceCell<HashSet<String>>,
    /// By the importer's folder and the name.
    known: RefCell<HashMap<(String, String), Option<Module>>>,
}

impl Resolver for PythonResolver<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        let key = (importer.folder().to_owned(), name.to_owned());
        self.known
            .borrow_mut()
            .entry(key)
            .or_insert_with(|| self.search(importer, name))
            .clone()
    }

    fn submodule(&self, package: &RepoPath, name: &str) -> Option<RepoPath> {
        if package.stem() != "__init__" {
            return None;
        }
        self.module_in(package.folder(), name)
    }
}

impl PythonResolver<'_> {
    fn search(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        let dotted = name.trim_start_matches('.');
        // Most imports are of libraries, which no folder need be searched for.
        let last = dotted.rsplit('.').next().unwrap_or_default();
        if !last.is_empty() && self.files.namesakes(last).is_empty() && !self.is_package_name(last)
        {
            return None;
        }
        if let Some(levels_up) = (name.len() - dotted.len()).checked_sub(1) {
            return self
                .module_in(importer.folders().nth(levels_up)?, dotted)
                .map(Module::File);
        }
        // A package's own folder is not on the search path, or its `logging.py` would hide the
        // library's.
        let search_path = importer
            .folders()
            .filter(|folder| folder.is_empty() || self.module_in(folder, "").is_none());
        let projects = self.projects.get_or_init(|| self.find_projects());
        search_path
            .chain(projects.iter().map(String::as_str))
            .find_map(|folder| self.module_in_project(folder, dotted))
            .map(Module::File)
    }

    fn module_in_project(&self, folder: &str, dotted: &str) -> Option<RepoPath> {
        self.module_in(folder, dotted)
            .or_else(|| self.module_in(&format!("{folder}/src"), dotted))
            .or_else(|| self.module_in(&format!("{folder}/lib"), dotted))
    }

    fn is_package_name(&self, name: &str) -> bool {
        let names = self.package_names.get_or_init(|| self.find_package_names());
        names.contains(name)
    }

    fn find_package_names(&self) -> HashSet<String> {
        self.files
            .namesakes("__init__")
            .into_iter()
            .map(|path| super::module_name(path).to_owned())
            .collect()
    }

    fn find_projects(&self) -> Vec<String> {
        let manifests = ["pyproject.toml", "setup.py"]
            .into_iter()
            .flat_map(|name| self.files.named(name));
        let mut folders: Vec<String> = manifests
            .map(|manifest| manifest.folder().to_owned())
            .collect();
        folders.sort();
        folders.dedup();
        folders
    }

    fn module_in(&self, folder: &str, dotted: &str) -> Option<RepoPath> {
        let path = dotted.replace('.', "/");
        ["/__init__.py", ".py", "/__init__.pyi", ".pyi"]
            .into_iter()
            .find_map(|ending| self.files.existing(folder, &format!("{path}{ending}")))
    }
}
