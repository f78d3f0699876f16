//! Rust. `mod x;` binds `x` to a file, so a path such as `crate::a::b` is followed member by member
//! and only its first segment needs the resolver.

use std::cell::OnceCell;
use std::collections::HashMap;

use tree_sitter::Node;

use super::{
    Binds, Files, Grammar, Import, Module, Reach, Resolver, TokenRules, field_text, named_children, node_text,
};
use crate::repo::RepoPath;

pub const RUST: Grammar = Grammar {
    separators: &[".", "::"],
    self_words: &["self", "Self"],
    super_word: None,
    reach: Reach::Modules,
    declares_apart: true,
    token_rules: TokenRules {
        literals: &["string_literal", "raw_string_literal", "char_literal"],
        either_quote: false,
        indented_blocks: &[],
        statement_endings: &[],
        one_item_tuples: &["tuple_expression", "tuple_type", "tuple_pattern", "token_tree"],
        is_layout: |token, parent, _| token == "," && parent.kind() == "match_arm",
    },
    read_import,
    new_resolver: |files| Box::new(Modules { files, libraries: OnceCell::new() }),
    ..Grammar::new("rust", || tree_sitter_rust::LANGUAGE.into(), &[include_str!("facts.scm")])
};

/// How the module of a `mod` declaration is written, to tell it from a crate's name.
const CHILD_PREFIX: &str = "./";
const MAX_USE_SEGMENTS: usize = 32;

fn read_import(item: Node, text: &str) -> Vec<Import> {
    if let Some(name) = field_text(item, "name", text) {
        return vec![Import::new(&format!("{CHILD_PREFIX}{name}"), &[], Binds::Name(name.to_owned()))];
    }
    let ancestors = std::iter::successors(item.parent(), Node::parent);
    let inline_modules = ancestors.filter(|ancestor| ancestor.kind() == "mod_item").count();
    let mut imports = Vec::new();
    let mut pending: Vec<(Node, Vec<&str>)> =
        item.child_by_field_name("argument").map(|it| (it, vec![])).into_iter().collect();
    while let Some((tree, mut path)) = pending.pop() {
        let written = match tree.kind() {
            "use_list" => None,
            "scoped_use_list" | "use_as_clause" => tree.child_by_field_name("path"),
            "use_wildcard" => tree.named_child(0),
            _ if tree.is_extra() => continue,
            _ => Some(tree),
        };
        let segments = written.map_or("", |it| node_text(it, text)).split("::").map(str::trim);
        let continues_a_path = !path.is_empty();
        path.extend(segments.filter(|&segment| !(segment.is_empty() || continues_a_path && segment == "self")));
        if path.len() > MAX_USE_SEGMENTS {
            continue;
        }
        if let Some(list) = tree.child_by_field_name("list").or((tree.kind() == "use_list").then_some(tree)) {
            pending.extend(named_children(list).into_iter().rev().map(|child| (child, path.clone())));
            continue;
        }
        let Some(last) = path.last() else { continue };
        let binds = match tree.kind() {
            "use_wildcard" => Binds::Everything,
            _ => Binds::Name(field_text(tree, "alias", text).unwrap_or(last).to_owned()),
        };
        // Inside an inline module, `super` has not yet left the file.
        let stays_in_file = path.iter().take(inline_modules).take_while(|&&segment| segment == "super").count();
        imports.push(match &path[stays_in_file..] {
            [module, members @ ..] if stays_in_file == 0 || *module == "super" => Import::new(module, members, binds),
            members => Import::new("", members, binds),
        });
    }
    imports
}

struct Modules<'a> {
    files: &'a dyn Files,
    /// The root file of each library in the repository, by the name that code uses for it.
    libraries: OnceCell<HashMap<String, RepoPath>>,
}

impl Resolver for Modules<'_> {
    fn module(&self, importer: &RepoPath, name: &str) -> Option<Module> {
        let file = match name {
            "self" => Some(importer.clone()),
            "super" => self.parent(importer),
            "crate" => std::iter::successors(Some(importer.clone()), |module| self.parent(module)).last(),
            _ => match name.strip_prefix(CHILD_PREFIX) {
                Some(child) => self.child(importer, child),
                None => self.libraries.get_or_init(|| self.find_libraries()).get(name).cloned(),
            },
        };
        file.map(Module::File)
    }

    fn submodule(&self, module: &RepoPath, name: &str) -> Option<RepoPath> {
        if name == "super" { self.parent(module) } else { None }
    }
}

impl Modules<'_> {
    fn child(&self, parent: &RepoPath, name: &str) -> Option<RepoPath> {
        let stem = parent.stem();
        // The last two serve `mod.rs` and crate roots, whose children lie beside them.
        let layouts = [
            format!("{stem}/{name}.rs"),
            format!("{stem}/{name}/mod.rs"),
            format!("{name}.rs"),
            format!("{name}/mod.rs"),
        ];
        layouts.iter().find_map(|layout| self.files.existing(parent.folder(), layout))
    }

    fn parent(&self, module: &RepoPath) -> Option<RepoPath> {
        if matches!(module.name(), "lib.rs" | "main.rs") {
            return None;
        }
        let folder = module.folders().nth(usize::from(module.name() == "mod.rs"))?;
        let beside = self.files.existing("", &format!("{folder}.rs"));
        beside.or_else(|| ["mod.rs", "lib.rs", "main.rs"].iter().find_map(|name| self.files.existing(folder, name)))
    }

    fn find_libraries(&self) -> HashMap<String, RepoPath> {
        let library = |manifest_path: &RepoPath| {
            let manifest: toml_edit::DocumentMut = self.files.text(manifest_path)?.parse().ok()?;
            let setting = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
            let name = setting("lib", "name").or(setting("package", "name"))?.replace('-', "_");
            Some((name, self.files.existing(manifest_path.folder(), setting("lib", "path").unwrap_or("src/lib.rs"))?))
        };
        self.files.named("Cargo.toml").into_iter().filter_map(library).collect()
    }
}
