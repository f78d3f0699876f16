//! What Rails connects by name alone: associations to models, routes to controllers, and those to
//! views.

use std::sync::LazyLock;

use regex::Regex;

use crate::lang::{By, Facts, Import, Kind, Step, Value};
use crate::repo::RepoPath;

const NARROWING: [&str; 12] = [
    "where", "not", "all", "order", "includes", "joins", "preload", "limit", "distinct",
    "unscoped", "lock", "to_a",
];
const FINDING: [&str; 12] = [
    "find",
    "find_by",
    "find_by!",
    "find_or_create_by",
    "find_or_create_by!",
    "find_or_initialize_by",
    "first",
    "first!",
    "last",
    "take",
    "create",
    "create!",
];

struct Association {
    model: String,
    is_many: bool,
}

impl Association {
    fn value(self) -> Value {
        let record = Value::path(&self.model);
        if self.is_many {
            record.then(Step::Many)
        } else {
            record
        }
    }
}

pub fn link(method: &str, arguments: &str) -> Option<Import> {
    let model = association(&format!("{method} {arguments}"))?.model;
    let (namespace, name) = model.rsplit_once("::").unwrap_or(("", &model));
    Some(Import::link(
        By::Definition,
        &namespace.to_lowercase(),
        &[name],
    ))
}

fn association(statement: &str) -> Option<Association> {
    let (method, arguments) = statement.split_once([' ', '('])?;
    let is_many = matches!(method, "has_many" | "has_and_belongs_to_many");
    if !is_many && !matches!(method, "belongs_to" | "has_one") {
        return None;
    }
    let name = option(arguments, "source").or(first_name(arguments))?;
    let singular = if is_many {
        pluralizer::pluralize(name, 1, false)
    } else {
        name.to_owned()
    };
    let model = match option(arguments, "class_name") {
        Some(stated) => stated.to_owned(),
        None => crate::text::pascal_case(&singular),
    };
    Some(Association { model, is_many })
}

fn first_name(arguments: &str) -> Option<&str> {
    let name = arguments.trim_start_matches([':', '"', '\'', ' ', '(']);
    name.split(|c: char| !(c.is_alphanumeric() || "_/:".contains(c)))
        .next()
        .filter(|name| !name.is_empty())
}

/// The name in `key: :name` or `:key => "name"`.
fn option<'a>(arguments: &'a str, key: &str) -> Option<&'a str> {
    let rest = [format!("{key}: "), format!(":{key} =>")]
        .iter()
        .find_map(|start| Some(arguments.split_once(start)?.1));
    first_name(rest?)
}

pub fn finish(path: &RepoPath, text: &str, facts: &mut Facts) {
    for symbol in &mut facts.symbols {
        if symbol.kind == Kind::Property {
            symbol.returns = association(symbol.source(text)).map(Association::value);
        }
    }
    facts.change_values(|value| value.through_query(&NARROWING, &FINDING));
    // A mailer's methods are called on its class.
    if path.stem().ends_with("_mailer") {
        for symbol in &mut facts.symbols {
            symbol.arity = None;
        }
    }
    if path.name() == "routes.rb" || format!("{}/", path.folder()).contains("config/routes/") {
        super::routes::read(text, facts);
    }
    if matches!(path.extension(), "erb" | "jbuilder") {
        facts.imports.extend(rendered(path.folder(), text));
    }
    if let Some(views) = views_folder(path) {
        facts
            .imports
            .push(Import::link(By::Folder, views.as_str(), &[]));
        facts.imports.extend(rendered(views.as_str(), text));
    }
}

/// Where a controller or a mailer has its views.
fn views_folder(path: &RepoPath) -> Option<RepoPath> {
    let rooted = format!("/{path}");
    let layouts = [("/controllers/", "_controller.rb"), ("/mailers/", ".rb")];
    layouts.into_iter().find_map(|(folder, ending)| {
        let (app, rest) = rooted.rsplit_once(folder)?;
        RepoPath::within(app, &format!("views/{}", rest.strip_suffix(ending)?))
    })
}

/// The templates and partials that `render` names. One without a folder is in `own_folder`.
pub fn rendered(own_folder: &str, text: &str) -> Vec<Import> {
    static RENDERED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(concat!(
            r"(?:\b(?:render|partial!)[ (]\s*|\b(?:partial|template)(?::| =>) *)",
            r#"["']/?([\w/]+)["']"#,
        ))
        .expect("a valid pattern")
    });
    let mut imports = Vec::new();
    for found in RENDERED.captures_iter(text) {
        let (folder, name) = match found[1].rsplit_once('/') {
            Some((folder, name)) => (format!("views/{folder}"), name),
            None => (own_folder.to_owned(), &found[1]),
        };
        for ending in [format!("{folder}/_{name}"), format!("{folder}/{name}")] {
            imports.push(Import::link(By::PathEnding, &ending, &[]));
        }
    }
    imports
}
