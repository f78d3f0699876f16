//! What Rails connects by name alone: associations to models, routes to controllers, and those to views.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::lang::{By, Facts, Import, Kind, Step, Value, field_text};
use crate::repo::RepoPath;

/// How many blocks of routes may lie around a route.
const MAX_NESTING: usize = 24;

pub fn link(method: &str, call: Node, text: &str) -> Option<Import> {
    let arguments = field_text(call, "arguments", text)?;
    if let Some((model, _)) = associated(&format!("{method} {arguments}")) {
        let (namespace, name) = model.rsplit_once("::").unwrap_or(("", &model));
        return Some(Import::link(By::Definition, &namespace.to_lowercase(), &[name]));
    }
    let controller = match (option(arguments, "controller"), method) {
        (Some(stated), _) => stated.to_owned(),
        (_, "resources") => first_name(arguments)?.to_owned(),
        (_, "resource") => pluralizer::pluralize(first_name(arguments)?, 2, false),
        _ => arguments.split(['"', '\'']).find_map(|part| Some(part.split_once('#')?.0))?.to_owned(),
    };
    let around = std::iter::successors(call.parent(), Node::parent).take(MAX_NESTING * 3);
    let folder = |outer: Node| match (field_text(outer, "method", text)?, field_text(outer, "arguments", text)?) {
        ("namespace", arguments) => first_name(arguments),
        (_, arguments) => option(arguments, "module"),
    };
    let folders = around.filter_map(folder).fold(String::new(), |inner, folder| format!("{folder}/{inner}"));
    Some(Import::link(By::PathEnding, &format!("controllers/{folders}{controller}_controller.rb"), &[]))
}

/// The model that an association holds, and whether it holds many.
fn associated(statement: &str) -> Option<(String, bool)> {
    let (method, arguments) = statement.split_once([' ', '('])?;
    let is_many = matches!(method, "has_many" | "has_and_belongs_to_many");
    if !is_many && !matches!(method, "belongs_to" | "has_one") {
        return None;
    }
    let name = option(arguments, "source").or(first_name(arguments))?;
    let singular = if is_many { pluralizer::pluralize(name, 1, false) } else { name.to_owned() };
    Some((option(arguments, "class_name").map_or_else(|| crate::text::pascal_case(&singular), str::to_owned), is_many))
}

fn first_name(arguments: &str) -> Option<&str> {
    let name = arguments.trim_start_matches([':', '"', '\'', ' ', '(']);
    name.split(|c: char| !(c.is_alphanumeric() || "_/:".contains(c))).next().filter(|name| !name.is_empty())
}

/// The name in `key: :name` or `:key => "name"`.
fn option<'a>(arguments: &'a str, key: &str) -> Option<&'a str> {
    let rest = [format!("{key}: "), format!(":{key} =>")].iter().find_map(|start| Some(arguments.split_once(start)?.1));
    first_name(rest?)
}

pub fn finish(path: &RepoPath, text: &str, facts: &mut Facts) {
    for symbol in facts.symbols.iter_mut().filter(|symbol| symbol.kind == Kind::Property) {
        let statement = text.get(symbol.bytes.start as usize..symbol.bytes.end as usize).unwrap_or_default();
        let value = |(model, is_many): (String, bool)| {
            if is_many { Value::path(&model).then(Step::Many) } else { Value::path(&model) }
        };
        symbol.returns = associated(statement).map(value);
    }
    // A test's `get "/path#top"` is no route.
    if !path.as_str().contains("routes") {
        facts.imports.retain(|import| import.by != By::PathEnding);
    }
    let rooted = format!("/{path}");
    let served =
        [("/controllers/", "_controller.rb"), ("/mailers/", ".rb")].into_iter().find_map(|(folder, ending)| {
            let (app, rest) = rooted.rsplit_once(folder)?;
            RepoPath::within(app, &format!("views/{}", rest.strip_suffix(ending)?))
        });
    if let Some(views) = served {
        facts.imports.push(Import::link(By::Folder, views.as_str(), &[]));
        facts.imports.extend(rendered(views.as_str(), text));
    }
}

/// The templates and partials that `render` names. One without a folder is in `own_folder`.
pub fn rendered(own_folder: &str, text: &str) -> Vec<Import> {
    static RENDERED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:\brender[ (]\s*|\b(?:partial|template)(?::| =>) *)["']/?([\w/]+)["']"#)
            .expect("a valid pattern")
    });
    let endings = |written: &str| {
        let (folder, name) = written
            .rsplit_once('/')
            .map_or((own_folder.to_owned(), written), |(folder, name)| (format!("views/{folder}"), name));
        [format!("{folder}/_{name}"), format!("{folder}/{name}")]
    };
    let all = RENDERED.captures_iter(text).flat_map(|found| endings(&found[1]));
    all.map(|ending| Import::link(By::PathEnding, &ending, &[])).collect()
}
