//! The views, controllers and models that Laravel names in strings. What it names as `Shop::class`
//! is an ordinary mention.

use std::sync::LazyLock;

use regex::Regex;

use crate::lang::engine::{Gives, Syntax, Tokens};
use crate::lang::{Binds, By, Call, Facts, Import, Step, Usage, Value, Variable, line_finder};
use crate::repo::RepoPath;

const RESOURCE_ACTIONS: [&str; 7] = [
    "index", "show", "create", "store", "edit", "update", "destroy",
];
#[rustfmt::skip]
const NARROWING: [&str; 11] =
    ["query", "where", "whereIn", "with", "withTrashed", "orderBy", "latest", "all", "get", "factory", "for"];
#[rustfmt::skip]
const FINDING: [&str; 10] = ["find", "findOrFail", "first", "firstOrFail", "firstWhere", "firstOrCreate", "firstOrNew",
    "updateOrCreate", "create", "createOne"];

pub fn finish(path: &RepoPath, text: &str, facts: &mut Facts) {
    read_names(text, facts);
    read_routes(text, facts);
    read_relations(text, facts);
    facts.change_values(|value| value.through_query(&NARROWING, &FINDING));
    if path.name().ends_with(".blade.php") {
        read_blade(text, facts);
    }
}

/// The container gives a value of the class in `app(Shop::class)`.
pub fn read_container_call(syntax: &Syntax, name: &str, arguments: Tokens) -> Option<Gives> {
    let names_a_class =
        matches!(name, "app" | "resolve") && syntax.word(arguments.end - 1) == "class";
    names_a_class.then(|| Gives::Type(arguments.start..arguments.end - 2))
}

fn read_names(text: &str, facts: &mut Facts) {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = [
            r#"(?:\bview|\bmarkdown|View::make|@extends|@include\w*|@component|@each)(?:\(|: )\s*["'](?<view>[\w./-]+)["']"#,
            r"<x-(?<component>[\w.-]+)",
            r#"["'](?:\w+\\+)*(?<controller>\w+Controller)(?:@(?<action>\w+))?["']"#,
            r#"["']\\*(?<class>[A-Z]\w*(?:\\+[A-Z]\w*)+)["']"#,
        ];
        Regex::new(&format!("(?-u){}", patterns.join("|"))).expect("a valid pattern")
    });
    let line_of = line_finder(text);
    for found in NAMED.captures_iter(text) {
        let part = |name| found.name(name).map(|it| it.as_str());
        let view = |folder: &str, name: &str| {
            Import::link(
                By::PathEnding,
                &format!("{folder}/{}", name.replace('.', "/")),
                &[],
            )
        };
        let class = |written: &str| {
            let dotted = written.replace("\\\\", ".").replace('\\', ".");
            dotted
                .rsplit_once('.')
                .map(|(namespace, name)| Import::link(By::String, namespace, &[name]))
        };
        facts
            .imports
            .extend(part("view").map(|name| view("views", name)));
        facts
            .imports
            .extend(part("component").map(|name| view("views/components", name)));
        if let Some(controller) = found.name("controller") {
            let (name, line) = (controller.as_str(), line_of(controller.start()));
            // Under a name that no code can spell, so that it hides no import.
            let local = format!("route:{name}");
            let action = part("action")
                .map(|action| Call::of_member(Step::Name(&local).into(), action, line));
            facts.calls.extend(action);
            facts.imports.push(Import {
                binds: Binds::Name(local),
                ..Import::link(By::Definition, "", &[name])
            });
        }
        facts.imports.extend(part("class").and_then(class));
    }
}

/// The routes that name a controller and leave its methods to convention.
fn read_routes(text: &str, facts: &mut Facts) {
    static ROUTE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\bRoute::(\w+)\(\s*["'][^"'\n]*["'],\s*(\\?)([\w\\]+)::class([^;]*)"#)
            .expect("a valid pattern")
    });
    let line_of = line_finder(text);
    for found in ROUTE.captures_iter(text) {
        let (method, options) = (&found[1], &found[4]);
        let is_routed = |action: &&str| {
            let is_listed = options.split(['"', '\'']).any(|word| word == *action);
            let is_form = method == "apiResource" && matches!(*action, "create" | "edit");
            if options.contains("only") {
                is_listed
            } else {
                !(is_form || is_listed && options.contains("except"))
            }
        };
        let actions = match method {
            "resource" | "apiResource" => RESOURCE_ACTIONS.into_iter().filter(is_routed).collect(),
            _ => vec!["__invoke"],
        };
        let controller = Value::path(&found[3]).then_if_rooted(&found[2]);
        let line = line_of(found.get(3).map_or(0, |name| name.start()));
        facts.calls.extend(
            actions
                .into_iter()
                .map(|action| Call::of_member(controller.clone(), action, line)),
        );
    }
}

/// A method that returns a relation also gives its model a property that holds the related records.
fn read_relations(text: &str, facts: &mut Facts) {
    static RELATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"return \$this\s*->(?:belongsTo|has|morph(?:To|edBy)?)(One|Many)?(?:Through)?\(\s*(\\?)([\w\\]+)::class",
        )
        .expect("a valid pattern")
    });
    for method in facts
        .symbols
        .iter()
        .filter(|symbol| symbol.kind.is_callable())
    {
        let Some(found) = RELATION.captures(method.source(text)) else {
            continue;
        };
        let model = Value::path(&found[3]).then_if_rooted(&found[2]);
        let value = if found.get(1).is_some_and(|it| it.as_str() == "Many") {
            model.then(Step::Many)
        } else {
            model
        };
        facts.variables.push(Variable {
            qualified: method.qualified.clone(),
            value,
        });
    }
}

/// The calls in a Blade template's echoes and directives, which are plain text to PHP's grammar.
fn read_blade(text: &str, facts: &mut Facts) {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?s)\{\{--.*?--\}\}|\{\{(.*?)\}\}|\{!!(.*?)!!\}|@php\s(.*?)@endphp|@\w+ ?(\([^\n]*)",
        )
        .expect("a valid pattern")
    });
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:([\w\\]+)::|(?:\$?(\w+)|\))\??(->)|(\$))?\b([a-z_]\w*)\(")
            .expect("a valid pattern")
    });
    let line_of = line_finder(text);
    for code in CODE
        .captures_iter(text)
        .filter_map(|found| found.iter().skip(1).flatten().next())
    {
        for found in CALL
            .captures_iter(code.as_str())
            .filter(|found| found.get(4).is_none())
        {
            let part = |number| found.get(number).map(|it| it.as_str());
            let on = part(1)
                .map(Value::path)
                .or(part(3).map(|_| Value::unknown(part(2).unwrap_or_default())));
            let line = line_of(code.start() + found.get(5).map_or(0, |name| name.start()));
            facts.calls.push(Call {
                on,
                ..Call::plain(&found[5], Usage::Call, line)
            });
        }
    }
}
