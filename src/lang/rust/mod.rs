//! Rust. `mod x;` binds `x` to a file, so a path such as `crate::a::b` is followed member by member
//! and only its first segment needs the resolver.

mod words;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use toml_edit::DocumentMut;
use tree_sitter::Node;

use super::grammar::blanked;
use super::{
    Binds, Facts, Files, Grammar, Import, Kind, Module, Reach, Resolver, Step, TokenRules,
    field_text, named_children, node_text, unquoted,
};
use crate::repo::RepoPath;

pub const RUST: Grammar = Grammar {
    vocabulary: &words::VOCABULARY,
    body_kinds: &["field_initializer_list"],
    entry_points: &["mod"],
    test_module: Some("tests"),
    separators: &[".", "::"],
    self_words: &["self", "Self"],
    super_word: None,
    reach: Reach::Modules,
    declares_apart: true,
    paths_start_at_modules: true,
    imports_by_position: true,
    token_rules: TokenRules {
        literals: &["string_literal", "raw_string_literal", "char_literal"],
        either_quote: false,
        indented_blocks: &[],
        statement_endings: &[],
        one_item_tuples: &[
            "tuple_expression",
            "tuple_type",
            "tuple_pattern",
            "token_tree",
        ],
        line_continuation: None,
        is_layout: |token, parent, _| token == "," && parent.kind() == "match_arm",
    },
    mask: without_feature_macros,
    read_import,
    finish,
    new_resolver: |files| {
        Box::new(Modules {
            files,
            crates: OnceCell::new(),
        })
    },
    ..Grammar::new(
        "rust",
        || tree_sitter_rust::LANGUAGE.into(),
        &[include_str!("facts.scm")],
    )
};

/// How the module of a `mod` declaration is written, to tell it from a crate's name.
const CHILD_PREFIX: &str = "./";
const TARGET_TABLES: [&str; 4] = ["bin", "test", "bench", "example"];
const MAX_USE_SEGMENTS: usize = 32;
const MAX_FEATURE_MACROS: usize = 200;

/// A macro such as `cfg_net! { .. }` only puts a condition on the items in it, which would be read
/// as tokens.
fn without_feature_macros(text: &str) -> Option<String> {
    static OPENER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^( *)cfg_(\w+)! \{\r?$").expect("a valid pattern"));
    let edges = |found: regex::Captures| {
        let (opener, closing) = (found.get(0)?.range(), format!("\n{}}}", &found[1]));
        let closer = opener.end + text[opener.end..].find(&closing)?;
        Some([opener, closer..closer + closing.len()])
    };
    let openers = OPENER
        .captures_iter(text)
        .filter(|found| &found[2] != "if")
        .take(MAX_FEATURE_MACROS);
    blanked(text, openers.filter_map(edges).flatten())
}

/// In an inline module, `super::f()` has not yet left the file.
fn finish(_path: &RepoPath, _text: &str, facts: &mut Facts) {
    let modules: Vec<_> = facts
        .symbols
        .iter()
        .filter(|it| it.kind == Kind::Module && it.owner().is_none())
        .collect();
    for call in &mut facts.calls {
        if let Some(on) = call
            .on
            .as_mut()
            .filter(|on| on.steps().next() == Some(Step::Name("super")))
            && modules
                .iter()
                .any(|module| (module.first_line..=module.last_line).contains(&call.line))
        {
            *on = on.starting_from(Step::Name("self").into());
        }
    }
}

/// The file in `#[path = "file.rs"]` before a `mod`.
fn stated_path<'a>(item: Node, text: &'a str) -> Option<&'a str> {
    let before = std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling);
    let attributes = before
        .take_while(|it| it.kind() == "attribute_item")
        .filter_map(|it| it.named_child(0));
    let mut paths = attributes.filter(|&attribute| {
        attribute
            .named_child(0)
            .is_some_and(|name| node_text(name, text) == "path")
    });
    paths
        .find_map(|attribute| field_text(attribute, "value", text))
        .map(unquoted)
}

fn read_import(item: Node, text: &str) -> Vec<Import> {
    let ancestors = std::iter::successors(item.parent(), Node::parent);
    let around: Vec<Node> = ancestors
        .filter(|ancestor| ancestor.kind() == "mod_item")
        .collect();
    if let Some(name) = field_text(item, "name", text) {
        let folders = around
            .iter()
            .filter_map(|&module| field_text(module, "name", text));
        let path = folders.fold(
            stated_path(item, text).unwrap_or(name).to_owned(),
            |inner, it| format!("{it}/{inner}"),
        );
        let module = if item.kind() == "mod_item" {
            format!("{CHILD_PREFIX}{path}")
        } else {
            name.to_owned()
        };
        return vec![Import::new(
            &module,
            &[],
            Binds::Name(field_text(item, "alias", text).unwrap_or(name).to_owned()),
        )];
    }
    let inline_modules = around.len();
    let mut imports = Vec::new();
    let mut pending: Vec<(Node, Vec<&str>)> = item
        .child_by_field_name("argument")
        .map(|it| (it, vec![]))
        .into_iter()
        .collect();
    while let Some((tree, mut path)) = pending.pop() {
        let written = match tree.kind() {
            "use_list" => None,
            "scoped_use_list" | "use_as_clause" => tree.child_by_field_name("path"),
            "use_wildcard" => tree.named_child(0),
            _ if tree.is_extra() => continue,
            _ => Some(tree),
        };
        let segments = written
            .map_or("", |it| node_text(it, text))
            .split("::")
            .map(str::trim);
        let continues_a_path = !path.is_empty();
        path.extend(
            segments
                .filter(|&segment| !(segment.is_empty() || continues_a_path && segment == "self")),
        );
        if path.len() > MAX_USE_SEGMENTS {
            continue;
        }
        if let Some(list) = tree
            .child_by_field_name("list")
            .or((tree.kind() == "use_list").then_some(tree))
        {
            pending.extend(
                named_children(list)
                    .into_iter()
                    .rev()
                    .map(|child| (child, path.clone())),
            );
            continue;
        }
        let Some(last) = path.last() else { continue };
        let binds = match tree.kind() {
            "use_wildcard" => Binds::Everything,
            _ => Binds::Name(field_text(tree, "alias", text).unwrap_or(last).to_owned()),
        };
        // Inside an inline module, `super` has not yet left the file.
        let stays_in_file = path
            .iter()
            .take(inline_modules)
            .take_while(|&&segment| segment == "super")
            .count();
        imports.push(match &path[stays_in_file..] {
            [module, members @ ..] if stays_in_file == 0 || *module == "super" => {
                Import::new(module, members, binds)
            }
            members => Import::new("", members, binds),
        });
    }
    imports
}

struct Modules<'a> {
    files: &'a dyn Files,
    crates: OnceCell<Crates>,
}

#[derive(Default)]
struct Crates {
    /// The root file of each library in the repository, by the names that code uses for it.
    libraries: HashMap<String, RepoPath>,
    /// The root files that manifests give a path for.
    stated_roots: Vec<RepoPath>,
}

impl Resolver for Modules<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        let file = match name {
            "self" => Some(importer.clone()),
            "super" => self.parent(importer),
            "crate" => {
                std::iter::successors(Some(importer.clone()), |module| self.parent(module)).last()
            }
            _ => match name.strip_prefix(CHILD_PREFIX) {
                Some(child) => self.child(importer, child),
                None => self.crates().libraries.get(name).cloned(),
            },
        };
        file.map(Module::File)
    }

    fn submodule(&self, module: &RepoPath, name: &str) -> Option<RepoPath> {
        if name == "super" {
            self.parent(module)
        } else {
            None
        }
    }
}

impl Modules<'_> {
    fn child(&self, parent: &RepoPath, name: &str) -> Option<RepoPath> {
        if name.ends_with(".rs") {
            return self.files.existing(parent.folder(), name);
        }
        let stem = parent.stem();
        // The last two serve `mod.rs` and crate roots, whose children lie beside them.
        let layouts = [
            format!("{stem}/{name}.rs"),
            format!("{stem}/{name}/mod.rs"),
            format!("{name}.rs"),
            format!("{name}/mod.rs"),
        ];
        layouts
            .iter()
            .find_map(|layout| self.files.existing(parent.folder(), layout))
    }

    fn parent(&self, module: &RepoPath) -> Option<RepoPath> {
        let roots = &self.crates().stated_roots;
        if matches!(module.name(), "lib.rs" | "main.rs") || roots.contains(module) {
            return None;
        }
        let folder = module
            .folders()
            .nth(usize::from(module.name() == "mod.rs"))?;
        let inside = ["mod.rs", "lib.rs", "main.rs"]
            .iter()
            .filter_map(|name| self.files.existing(folder, name));
        let mut all: Vec<RepoPath> = self
            .files
            .existing("", &format!("{folder}.rs"))
            .into_iter()
            .chain(inside)
            .collect();
        all.extend(
            roots
                .iter()
                .filter(|root| root.folder() == folder && !all.contains(root))
                .cloned()
                .collect::<Vec<_>>(),
        );
        // A library and a program may share a folder.
        let declaration = format!("mod {};", super::module_name(module));
        let declares = |it: &&RepoPath| {
            all.len() > 1
                && self
                    .files
                    .text(it)
                    .is_some_and(|it| it.contains(&declaration))
        };
        all.iter().find(declares).or(all.first()).cloned()
    }

    fn crates(&self) -> &Crates {
        self.crates.get_or_init(|| {
            let (mut crates, mut renamed) = (Crates::default(), Vec::new());
            for path in self.files.named("Cargo.toml") {
                let Some(manifest) = self
                    .files
                    .text(path)
                    .and_then(|it| it.parse::<DocumentMut>().ok())
                else {
                    continue;
                };
                let setting = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
                let existing = |file| self.files.existing(path.folder(), file);
                let name = setting("lib", "name")
                    .or(setting("package", "name"))
                    .map(|name| name.replace('-', "_"));
                crates
                    .libraries
                    .extend(name.zip(existing(setting("lib", "path").unwrap_or("src/lib.rs"))));
                let targets = TARGET_TABLES
                    .iter()
                    .filter_map(|key| manifest.get(key)?.as_array_of_tables())
                    .flatten();
                let stated = targets
                    .filter_map(|target| target.get("path")?.as_str())
                    .chain(setting("lib", "path"));
                crates.stated_roots.extend(stated.filter_map(existing));
                renamed.extend(renamed_dependencies(&manifest));
            }
            for (name, package) in renamed {
                if let Some(root) = crates.libraries.get(&package).cloned() {
                    crates.libraries.entry(name).or_insert(root);
                }
            }
            crates
        })
    }
}

/// Each `name = { package = "other", path = ".." }`, as both names are spelt in code.
fn renamed_dependencies(manifest: &DocumentMut) -> impl Iterator<Item = (String, String)> {
    let holders = [Some(manifest.as_item()), manifest.get("workspace")]
        .into_iter()
        .flatten();
    let entries = holders
        .filter_map(|holder| holder.get("dependencies")?.as_table_like())
        .flat_map(|it| it.iter());
    let local = entries.filter(|(_, entry)| entry.get("path").is_some());
    local.filter_map(|(name, entry)| {
        Some((
            name.replace('-', "_"),
            entry.get("package")?.as_str()?.replace('-', "_"),
        ))
    })
}
