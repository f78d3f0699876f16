//! The modules, models and templates that Django projects name in strings: in settings, in
//! `include()`, in relations and in views.

use tree_sitter::Node;

use crate::lang::{By, Facts, Import, Step, field_text, node_text};
use crate::repo::RepoPath;

const RELATIONS: [&str; 4] = [
    "ForeignKey",
    "OneToOneField",
    "ManyToManyField",
    "get_model",
];
const TEMPLATE_EXTENSIONS: [&str; 6] = ["html", "htm", "txt", "jinja", "jinja2", "j2"];
const NARROWING: [&str; 9] = [
    "objects",
    "all",
    "filter",
    "exclude",
    "order_by",
    "select_related",
    "prefetch_related",
    "annotate",
    "distinct",
];
const FINDING: [&str; 5] = ["get", "create", "first", "last", "latest"];

pub fn finish(_path: &RepoPath, _text: &str, facts: &mut Facts) {
    facts.change_values(|value| {
        if !value.steps().any(|step| step == Step::Member("objects")) {
            return None;
        }
        value.through_query(&NARROWING, &FINDING)
    });
}

/// `content` is the inside of a string that looks like a dotted name or a file's path, or names a
/// related model.
pub fn link(content: Node, text: &str) -> Option<Import> {
    let written = node_text(content, text);
    let (before, last) = written.rsplit_once('.').unwrap_or(("", written));
    if TEMPLATE_EXTENSIONS.contains(&last) {
        return Some(Import::link(
            By::PathEnding,
            &format!("templates/{written}"),
            &[],
        ));
    }
    let mut holders = std::iter::successors(content.parent(), Node::parent).take(4);
    let holder =
        holders.find_map(|it| field_text(it, "function", text).or(field_text(it, "left", text)));
    match holder.and_then(|name| name.rsplit('.').next()) {
        Some(name) if RELATIONS.contains(&name) || name.ends_with("_MODEL") => {
            Some(Import::link(By::Definition, before, &[last]))
        }
        _ => (!written.contains(['/', '-'])).then(|| Import::link(By::String, before, &[last])),
    }
}
