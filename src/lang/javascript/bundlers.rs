//! The aliases in a bundler's configuration, as far as they are written out. Nothing is run.

use tree_sitter::Node;

use crate::lang::{field_text, named_children, node_text, parse, unquoted};

pub const CONFIG_STEMS: [&str; 6] = [
    "vite.config",
    "vitest.config",
    "webpack.config",
    "rollup.config",
    "vue.config",
    "svelte.config",
];
pub const CONFIG_EXTENSIONS: [&str; 5] = ["js", "ts", "mjs", "mts", "cjs"];

/// Each name with the path that it stands for, from the configuration's folder.
pub fn aliases(config: &str) -> Vec<(String, String)> {
    let Some(tree) = parse(&tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), config) else {
        return Vec::new();
    };
    let mut aliases = Vec::new();
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        match value_of(node, "alias", config) {
            Some(table) => aliases.extend(
                named_children(table)
                    .into_iter()
                    .filter_map(|it| entry(it, config)),
            ),
            None => pending.extend(named_children(node)),
        }
    }
    aliases
}

/// Either `name: path`, or `{ find: name, replacement: path }`.
fn entry(node: Node, text: &str) -> Option<(String, String)> {
    let field = |key| {
        named_children(node)
            .into_iter()
            .find_map(|it| value_of(it, key, text))
    };
    let (name, target) = match node.kind() {
        "pair" => (
            node.child_by_field_name("key")?,
            node.child_by_field_name("value")?,
        ),
        _ => (field("find")?, field("replacement")?),
    };
    let name = unquoted(node_text(name, text)).trim_end_matches(['$', '/']);
    Some((name.to_owned(), joined_strings(target, text)?))
}

fn value_of<'t>(pair: Node<'t>, key: &str, text: &str) -> Option<Node<'t>> {
    if pair.kind() != "pair" || unquoted(field_text(pair, "key", text)?) != key {
        return None;
    }
    pair.child_by_field_name("value")
}

/// A path is mostly the arguments of a call that joins them to the configuration's folder.
fn joined_strings(expression: Node, text: &str) -> Option<String> {
    let mut parts = Vec::new();
    let mut pending = vec![expression];
    while let Some(node) = pending.pop() {
        if node.kind() == "string_fragment" {
            parts.push(node_text(node, text));
        }
        pending.extend(named_children(node).into_iter().rev());
    }
    (!parts.is_empty()).then(|| parts.join("/"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_forms_are_read() {
        let table = "export default { resolve: { alias: { '@a': path.resolve(__dirname, 'src', 'a'), b: x } } }";
        assert_eq!(
            super::aliases(table),
            [("@a".to_owned(), "src/a".to_owned())]
        );
        let list = "f({ alias: [{ find: '~', replacement: fileURLToPath(new URL('./lib', u)) }] })";
        assert_eq!(super::aliases(list), [("~".to_owned(), "./lib".to_owned())]);
    }
}
