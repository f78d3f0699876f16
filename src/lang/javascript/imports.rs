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
    let (target, value) = (
        field_text(assignment, "left", text)?,
        assignment.child_by_field_name("right")?,
    );
    let exported = if target == "module.exports" {
        "default"
    } else {
        target.rsplit('.').next()?
    };
    let renamed = |name: Node, to: &str| {
        (name.kind() == "identifier" && node_text(name, text) != to)
            .then(|| member("", node_text(name, text), to))
    };
    let renamed_entry = |pair: Node| {
        renamed(
            pair.child_by_field_name("value")?,
            field_text(pair, "key", text)?,
        )
    };
    Some(match value.kind() {
        "object" => named_children(value)
            .into_iter()
            .filter_map(renamed_entry)
            .collect(),
        "call_expression" if field_text(value, "function", text) == Some("require") => {
            let module = string_value(
                value.child_by_field_name("arguments")?.named_child(0)?,
                text,
            )?;
            vec![if exported == "default" {
                Import::new(module, &[], Binds::Everything)
            } else {
                whole(module, exported)
            }]
        }
        _ => renamed(value, exported).into_iter().collect(),
    })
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
    let declared = statement
        .child_by_field_name("declaration")
        .and_then(|it| it.child_by_field_name("name"));
    let named = declared.or(statement
        .child_by_field_name("value")
        .filter(|value| value.kind() == "identifier"));
    // `export default memo(Shop)` stands for what it wraps.
    let arguments = statement
        .child_by_field_name("value")
        .and_then(|value| value.child_by_field_name("arguments"));
    let named = named.or(arguments
        .and_then(|it| it.named_child(0))
        .filter(|first| first.kind() == "identifier"));
    let default = named.filter(|_| child_of_kind(statement, "default").is_some());
    default
        .map(|name| member("", node_text(name, text), "default"))
        .into_iter()
        .collect()
}

fn specifiers(list: Node, module: &str, text: &str) -> Vec<Import> {
    let read = |specifier: Node| {
        let name = field_text(specifier, "name", text)?;
        Some(member(
            module,
            name,
            field_text(specifier, "alias", text).unwrap_or(name),
        ))
    };
    named_children(list).into_iter().filter_map(read).collect()
}

/// `require("m")` or `import("m")`, with whatever the result is assigned to.
fn required(call: Node, text: &str) -> Option<Vec<Import>> {
    let module = string_value(call.child_by_field_name("arguments")?.named_child(0)?, text)?;
    let mut holder = call.parent()?;
    let mut members = Vec::new();
    if matches!(holder.kind(), "await_expression" | "member_expression") {
        members.extend(field_text(holder, "property", text));
        holder = holder.parent()?;
    } else if let Some(loader) = lazy_loader(holder, text) {
        members.push("default");
        holder = loader.parent()?;
    }
    let target = holder
        .child_by_field_name("name")
        .filter(|_| holder.kind() == "variable_declarator");
    Some(match target {
        Some(name) if name.kind() == "identifier" => {
            vec![Import::new(
                module,
                &members,
                Binds::Name(node_text(name, text).to_owned()),
            )]
        }
        Some(pattern) if pattern.kind() == "object_pattern" => (named_children(pattern)
            .into_iter())
        .map(|entry| {
            let name = field_text(entry, "key", text).unwrap_or(node_text(entry, text));
            member(
                module,
                name,
                field_text(entry, "value", text).unwrap_or(name),
            )
        })
        .collect(),
        _ => vec![Import::in_place(module)],
    })
}

/// The call around `() => import("m")` that stands for the component which the module exports.
fn lazy_loader<'tree>(function: Node<'tree>, text: &str) -> Option<Node<'tree>> {
    let call = (function.kind() == "arrow_function").then(|| function.parent()?.parent())??;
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
