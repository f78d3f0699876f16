//! Reads `mod`, `extern crate` and `use` as imports.

use tree_sitter::Node;

use super::CHILD_PREFIX;
use crate::lang::{Binds, Import, field_text, named_children, node_text, unquoted};

const MAX_USE_SEGMENTS: usize = 32;

pub fn read(item: Node, text: &str) -> Vec<Import> {
    let ancestors = std::iter::successors(item.parent(), Node::parent);
    let inline_modules: Vec<Node> = ancestors.filter(|it| it.kind() == "mod_item").collect();
    if let Some(name) = field_text(item, "name", text) {
        let module = match item.kind() {
            "mod_item" => child_module(item, name, &inline_modules, text),
            _ => name.to_owned(),
        };
        let local = field_text(item, "alias", text).unwrap_or(name);
        return vec![Import::new(&module, &[], Binds::Name(local.to_owned()))];
    }
    match item.child_by_field_name("argument") {
        Some(tree) => read_use_tree(tree, inline_modules.len(), text),
        None => Vec::new(),
    }
}

/// Each inline module around a `mod` is a folder on the way to its file.
fn child_module(item: Node, name: &str, inline_modules: &[Node], text: &str) -> String {
    let mut path = stated_path(item, text).unwrap_or(name).to_owned();
    for &module in inline_modules {
        if let Some(folder) = field_text(module, "name", text) {
            path = format!("{folder}/{path}");
        }
    }
    format!("{CHILD_PREFIX}{path}")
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

fn read_use_tree(root: Node, inline_modules: usize, text: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    let mut pending: Vec<(Node, Vec<&str>)> = vec![(root, Vec::new())];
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
        let list = match tree.kind() {
            "use_list" => Some(tree),
            _ => tree.child_by_field_name("list"),
        };
        if let Some(list) = list {
            for child in named_children(list).into_iter().rev() {
                pending.push((child, path.clone()));
            }
            continue;
        }
        let Some(last) = path.last() else { continue };
        let binds = match tree.kind() {
            "use_wildcard" => Binds::Everything,
            _ => Binds::Name(field_text(tree, "alias", text).unwrap_or(last).to_owned()),
        };
        imports.push(import_of(&path, inline_modules, binds));
    }
    imports
}

fn import_of(path: &[&str], inline_modules: usize, binds: Binds) -> Import {
    // Inside an inline module, `super` has not yet left the file.
    let stays_in_file = path
        .iter()
        .take(inline_modules)
        .take_while(|&&segment| segment == "super")
        .count();
    match &path[stays_in_file..] {
        [module, members @ ..] if stays_in_file == 0 || *module == "super" => {
            Import::new(module, members, binds)
        }
        members => Import::new("", members, binds),
    }
}
