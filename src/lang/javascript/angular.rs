//! AngularJS hands each registered part the others that it names, as parameters or as strings.

use tree_sitter::Node;

use crate::lang::{Binds, By, Import, field_text, named_children, node_text, unquoted};

/// How far above a registration the block with its function may lie.
const MAX_NESTING: usize = 40;

/// `recipe` is a function, the name of one, or a list of names that ends with one.
pub fn injected(recipe: Node, text: &str) -> Vec<Import> {
    let recipe = declared_function(recipe, text).unwrap_or(recipe);
    let parts = if recipe.kind() == "array" {
        named_children(recipe)
    } else {
        vec![recipe]
    };
    let strings = parts.iter().filter(|part| part.kind() == "string");
    let mut names: Vec<&str> = strings
        .map(|&string| unquoted(node_text(string, text)))
        .collect();
    let parameters = parts
        .last()
        .and_then(|function| function.child_by_field_name("parameters"));
    let parameters: Vec<&str> = parameters
        .map(named_children)
        .unwrap_or_default()
        .into_iter()
        .map(|it| node_text(it, text))
        .collect();
    if names.is_empty() {
        names.clone_from(&parameters);
    }
    let mut imports = Vec::new();
    for (number, name) in names.into_iter().enumerate() {
        // A test asks for `_shop_`, and a configuration for `shopProvider`.
        let service = name.trim_matches('_').trim_end_matches("Provider");
        if service.starts_with('$') {
            continue;
        }
        let binds = match parameters.get(number) {
            Some(&local) => Binds::Name(local.to_owned()),
            None => Binds::Nothing,
        };
        imports.push(Import {
            binds,
            ..Import::link(By::Definition, "", &[service])
        });
    }
    imports
}

fn declared_function<'tree>(name: Node<'tree>, text: &str) -> Option<Node<'tree>> {
    let mut around =
        std::iter::successors((name.kind() == "identifier").then_some(name), Node::parent)
            .take(MAX_NESTING);
    let block = around.find(|outer| matches!(outer.kind(), "program" | "statement_block"))?;
    named_children(block)
        .into_iter()
        .find(|&it| field_text(it, "name", text) == Some(node_text(name, text)))
}

/// `controller: "Shop as shop"` or `templateUrl: "shop.html"`.
pub fn routed(pair: Node, text: &str) -> Option<Import> {
    let value = unquoted(field_text(pair, "value", text)?);
    Some(match field_text(pair, "key", text)? {
        "controller" => Import::link(By::Definition, "", &[value.split(' ').next()?]),
        _ => Import::link(By::PathEnding, value.trim_start_matches(['.', '/']), &[]),
    })
}
