//! Reads ES imports and exports and CommonJS `require`. An export under another name counts as an
//! import from the file itself, so that both are followed in one way.

use tree_sitter::Node;

use super::angular;
use crate::lang::{Binds, By, Import, field_text, named_children, node_text};

/// Such files are in the repository without being in the index, and are no packages.
const BINARY_EXTENSIONS: [&str; 10] = [
    "png", "jpg", "jpeg", "gif", "webp", "avif", "ico", "mp3", "mp4", "woff2",
];

pub fn read(node: Node, text: &str) -> Vec<Import> {
    match node.kind() {
        "import_statement" => import_statement(node, text),
        "export_statement" => export_statement(node, text),
        "call_expression" => required(node, text).unwrap_or_default(),
        "assignment_expression" => assigned_exports(node, text).unwrap_or_default(),
        "pair" => angular::routed(node, text).into_iter().collect(),
        _ => angular::injected(node, text),
    }
}

/// `module.exports = …` or `exports.name = …`.
fn assigned_exports(assignment: Node, text: &str) -> Option<Vec<Import>> {
    let target = field_text(assignment, "left", text)?;
    let value = assignment.child_by_field_name("right")?;
    let exported = if target == "module.exports" {
        "default"
    } else {
        target.rsplit('.').next()?
    };
    Some(match value.kind() {
        "object" => named_children(value)
            .into_iter()
            .filter_map(|pair| renamed_entry(pair, text))
            .collect(),
        "call_expression" if field_text(value, "function", text) == Some("require") => {
            let module = string_value(first_argument(value)?, text)?;
            if exported == "default" {
                vec![Import::new(module, &[], Binds::Everything)]
            } else {
                vec![whole(module, exported)]
            }
        }
        _ => renamed(value, exported, text).into_iter().collect(),
    })
}

/// A name of this file that is exported under another.
fn renamed(value: Node, exported: &str, text: &str) -> Option<Import> {
    let name = node_text(value, text);
    (value.kind() == "identifier" && name != exported).then(|| member("", name, exported))
}

fn renamed_entry(pair: Node, text: &str) -> Option<Import> {
    let value = pair.child_by_field_name("value")?;
    renamed(value, field_text(pair, "key", text)?, text)
}

fn first_argument(call: Node) -> Option<Node> {
    call.child_by_field_name("arguments")?.named_child(0)
}

fn import_statement(statement: Node, text: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    if let Some(clause) = child_of_kind(statement, "import_require_clause") {
        let local = clause.named_child(0).map(|name| node_text(name, text));
        return source(clause, text)
            .zip(local)
            .map(|(module, local)| whole(module, local))
            .into_iter()
            .collect();
    }
    let Some(module) = source(statement, text) else {
        return imports;
    };
    if module
        .rsplit_once('.')
        .is_some_and(|(_, extension)| BINARY_EXTENSIONS.contains(&extension))
    {
        return vec![Import::link(By::String, module, &[])];
    }
    for part in child_of_kind(statement, "import_clause")
        .map(named_children)
        .unwrap_or_default()
    {
        match part.kind() {
            "identifier" => imports.push(member(module, "default", node_text(part, text))),
            "namespace_import" => imports.extend(
                part.named_child(0)
                    .map(|it| whole(module, node_text(it, text))),
            ),
            _ => imports.extend(specifiers(part, module, text)),
        }
    }
    if imports.is_empty() {
        imports.push(Import::new(module, &[], Binds::Nothing));
    }
    imports
}

fn export_statement(statement: Node, text: &str) -> Vec<Import> {
    let module = source(statement, text);
    if let Some(clause) = child_of_kind(statement, "export_clause") {
        let mut imports = specifiers(clause, module.unwrap_or_default(), text);
        imports.retain(|import| {
            module.is_some() || import.binds != Binds::Name(import.members[0].clone())
        });
        return imports;
    }
    if let Some(module) = module {
        let namespace =
            child_of_kind(statement, "namespace_export").and_then(|it| it.named_child(0));
        let binds = namespace.map_or(Binds::Everything, |name| {
            Binds::Name(node_text(name, text).to_owned())
        });
        return vec![Import::new(module, &[], binds)];
    }
    match default_export(statement) {
        Some(name) => vec![member("", node_text(name, text), "default")],
        None => Vec::new(),
    }
}

/// The name that an `export default` statement exports.
fn default_export(statement: Node) -> Option<Node> {
    child_of_kind(statement, "default")?;
    let declaration = statement.child_by_field_name("declaration");
    if let Some(name) = declaration.and_then(|it| it.child_by_field_name("name")) {
        return Some(name);
    }
    let value = statement.child_by_field_name("value")?;
    if value.kind() == "identifier" {
        return Some(value);
    }
    // `export default memo(Shop)` stands for what it wraps.
    first_argument(value).filter(|first| first.kind() == "identifier")
}

fn specifiers(list: Node, module: &str, text: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    for specifier in named_children(list) {
        if let Some(name) = field_text(specifier, "name", text) {
            let local = field_text(specifier, "alias", text).unwrap_or(name);
            imports.push(member(module, name, local));
        }
    }
    imports
}

/// `require("m")` or `import("m")`, with whatever the result is assigned to.
fn required(call: Node, text: &str) -> Option<Vec<Import>> {
    let module = string_value(first_argument(call)?, text)?;
    let mut holder = call.parent()?;
    let mut members = Vec::new();
    if matches!(holder.kind(), "await_expression" | "member_expression") {
        members.extend(field_text(holder, "property", text));
        holder = holder.parent()?;
    } else if let Some(loader) = lazy_loader(holder, text) {
        members.push("default");
        holder = loader.parent()?;
    }
    let target = match holder.kind() {
        "variable_declarator" => holder.child_by_field_name("name"),
        _ => None,
    };
    Some(match target {
        Some(name) if name.kind() == "identifier" => {
            let binds = Binds::Name(node_text(name, text).to_owned());
            vec![Import::new(module, &members, binds)]
        }
        Some(pattern) if pattern.kind() == "object_pattern" => destructured(pattern, module, text),
        _ => vec![Import::in_place(module)],
    })
}

/// The members in `const { a, b: c } = require("m")`.
fn destructured(pattern: Node, module: &str, text: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    for entry in named_children(pattern) {
        let name = field_text(entry, "key", text).unwrap_or(node_text(entry, text));
        let local = field_text(entry, "value", text).unwrap_or(name);
        imports.push(member(module, name, local));
    }
    imports
}

/// The call around `() => import("m")` that stands for the component which the module exports.
fn lazy_loader<'tree>(function: Node<'tree>, text: &str) -> Option<Node<'tree>> {
    if function.kind() != "arrow_function" {
        return None;
    }
    let call = function.parent()?.parent()?;
    let name = field_text(call, "function", text)?.rsplit('.').next()?;
    matches!(name, "lazy" | "dynamic" | "defineAsyncComponent").then_some(call)
}

fn member(module: &str, name: &str, local: &str) -> Import {
    Import::new(module, &[name], Binds::Name(local.to_owned()))
}

fn whole(module: &str, local: &str) -> Import {
    Import::new(module, &[], Binds::Name(local.to_owned()))
}

fn source<'a>(statement: Node, text: &'a str) -> Option<&'a str> {
    string_value(statement.child_by_field_name("source")?, text)
}

fn string_value<'a>(node: Node, text: &'a str) -> Option<&'a str> {
    let value = node_text(node, text).trim_matches(['"', '\'']);
    (node.kind() == "string" && !value.is_empty()).then_some(value)
}

fn child_of_kind<'tree>(node: Node<'tree>, kind: &str) -> Option<Node<'tree>> {
    node.children(&mut node.walk())
        .find(|child| child.kind() == kind)
}
