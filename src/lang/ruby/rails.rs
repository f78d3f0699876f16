//! What Rails connects by name alone: associations to models, routes to controllers, and those to
//! views.

use std::sync::LazyLock;

use regex::Regex;

use crate::lang::{By, Facts, Import, Kind, Step, Value};
use crate::repo::RepoPath;

#[rustfmt::skip]
const NARROWING: [&str; 12] =
    ["where", "not", "all", "order", "includes", "joins", "preload", "limit", "distinct", "unscoped", "lock", "to_a"];
#[rustfmt::skip]
const FINDING: [&str; 12] = ["find", "find_by", "find_by!", "find_or_create_by", "find_or_create_by!",
    "find_or_initialize_by", "first", "first!", "last", "take", "create", "create!"];

pub fn link(method: &str, arguments: &str) -> Option<Import> {
    let (model, _) = associated(&format!("{method} {arguments}"))?;
    let (namespace, name) = model.rsplit_once("::").unwrap_or(("", &model));
    Some(Import::link(
        By::Definition,
        &namespace.to_lowercase(),
        &[name],
    ))
}

/// The model that an association holds, and whether it holds many.
fn associated(statement: &str) -> Option<(String, bool)> {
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
    Some((
        option(arguments, "class_name")
            .map_or_else(|| crate::text::pascal_case(&singular), str::to_owned),
        is_many,
    ))
}

pub fn first_name(arguments: &str) -> Option<&str> {
    let name = arguments.trim_start_matches([':', '"', '\'', ' ', '(']);
    name.split(|c: char| !(c.is_alphanumeric() || "_/:".contains(c)))
        .next()
        .filter(|name| !name.is_empty())
}

/// The name in `key: :name` or `:key => "name"`.
pub fn option<'a>(arguments: &'a str, key: &str) -> Option<&'a str> {
    let rest = [format!("{key}: "), format!(":{key} =>")]
        .iter()
        .find_map(|start| Some(arguments.split_once(start)?.1));
    first_name(rest?)
}

pub fn finish(path: &RepoPath, text: &str, facts: &mut Facts) {
    for symbol in facts
        .symbols
        .iter_mut()
        .filter(|symbol| symbol.kind == Kind::Property)
    {
        let statement = symbol.source(text);
        let value = |(model, is_many): (String, bool)| {
            if is_many {
                Value::path(&model).then(Step::Many)
            } else {
                Value::path(&model)
            }
        };
        symbol.returns = associated(statement).map(value);
    }
    facts.change_values(|value| value.through_query(&NARROWING, &FINDING));
    // A mailer's methods are called on its class.
    if path.stem().ends_with("_mailer") {
        facts
            .symbols
            .iter_mut()
            .for_each(|symbol| symbol.arity = None);
    }
    if path.name() == "routes.rb" || path.folder().ends_with("config/routes") {
        super::routes::read(text, facts);
    }
    if matches!(path.extension(), "erb" | "jbuilder") {
        facts.imports.extend(rendered(path.folder(), text));
    }
    let rooted = format!("/{path}");
    let served = [("/controllers/", "_controller.rb"), ("/mailers/", ".rb")]
        .into_iter()
        .find_map(|(folder, ending)| {
            let (app, rest) = rooted.rsplit_once(folder)?;
            RepoPath::within(app, &format!("views/{}", rest.strip_suffix(ending)?))
        });
    if let Some(views) = served {
        facts
            .imports
            .push(Import::link(By::Folder, views.as_str(), &[]));
        facts.imports.extend(rendered(views.as_str(), text));
    }
}

/// The templates and partials that `render` names. One without a folder is in `own_folder`.
pub fn rendered(own_folder: &str, text: &str) -> Vec<Import> {
    static RENDERED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:\b(?:render|partial!)[ (]\s*|\b(?:partial|template)(?::| =>) *)["']/?([\w/]+)["']"#)
            .expect("a valid pattern")
    });
    let endings = |written: &str| {
        let (folder, name) = written
            .rsplit_once('/')
            .map_or((own_folder.to_owned(), written), |(folder, name)| {
                (format!("views/{folder}"), name)
            });
        [format!("{folder}/_{name}"), format!("{folder}/{name}")]
    };
    let all = RENDERED
        .captures_iter(text)
        .flat_map(|found| endings(&found[1]));
    all.map(|ending| Import::link(By::PathEnding, &ending, &[]))
        .collect()
}
