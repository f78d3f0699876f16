//! The views, controllers and models that Laravel names in strings. What it names as `Shop::class`
//! is an ordinary mention.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use crate::lang::engine::{Gives, Syntax, Tokens};
use crate::lang::web::Handler;
use crate::lang::{Binds, By, Call, Facts, Import, Step, Usage, Value, Variable, line_finder};
use crate::repo::RepoPath;

const NARROWING: [&str; 11] = [
    "query",
    "where",
    "whereIn",
    "with",
    "withTrashed",
    "orderBy",
    "latest",
    "all",
    "get",
    "factory",
    "for",
];
const FINDING: [&str; 10] = [
    "find",
    "findOrFail",
    "first",
    "firstOrFail",
    "firstWhere",
    "firstOrCreate",
    "firstOrNew",
    "updateOrCreate",
    "create",
    "createOne",
];

pub fn finish(path: &RepoPath, text: &str, facts: &mut Facts) {
    read_names(text, facts);
    call_routed_actions(facts);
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
            concat!(
                r"(?:\bview|\bmarkdown|View::make|@extends|@include\w*|@component|@each)",
                r#"(?:\(|: )\s*["'](?<view>[\w./-]+)["']"#,
            ),
            r"<x-(?<component>[\w.-]+)",
            r#"["'](?:\w+\\+)*(?<controller>\w+Controller)(?:@(?<action>\w+))?["']"#,
            r#"["']\\*(?<class>[A-Z]\w*(?:\\+[A-Z]\w*)+)["']"#,
        ];
        Regex::new(&format!("(?-u){}", patterns.join("|"))).expect("a valid pattern")
    });
    let line_of = line_finder(text);
    for found in NAMED.captures_iter(text) {
        if let Some(name) = found.name("view") {
            facts.imports.push(view("views", name.as_str()));
        } else if let Some(name) = found.name("component") {
            facts.imports.push(view("views/components", name.as_str()));
        } else if let Some(name) = found.name("controller") {
            let action = found.name("action").map(|action| action.as_str());
            link_controller(name.as_str(), action, line_of(name.start()), facts);
        } else if let Some(name) = found.name("class") {
            facts.imports.extend(class(name.as_str()));
        }
    }
}

fn view(folder: &str, name: &str) -> Import {
    let ending = format!("{folder}/{}", name.replace('.', "/"));
    Import::link(By::PathEnding, &ending, &[])
}

fn class(written: &str) -> Option<Import> {
    let dotted = written.replace("\\\\", ".").replace('\\', ".");
    let (namespace, name) = dotted.rsplit_once('.')?;
    Some(Import::link(By::String, namespace, &[name]))
}

fn link_controller(name: &str, action: Option<&str>, line: u32, facts: &mut Facts) {
    let local = Import::name_in_string(name);
    if let Some(action) = action {
        facts
            .calls
            .push(Call::of_member(Step::Name(&local).into(), action, line));
    }
    facts.imports.push(Import {
        binds: Binds::Name(local),
        ..Import::link(By::Definition, "", &[name])
    });
}

/// A route calls its action, also where it leaves the name to convention.
fn call_routed_actions(facts: &mut Facts) {
    if facts.web.routes.is_empty() {
        return;
    }
    let written = facts
        .calls
        .iter()
        .map(|it| (it.on.clone(), it.name.clone()));
    let mut called: HashSet<_> = written.collect();
    for route in &facts.web.routes {
        if let Handler::Named(named) = &route.handler
            && let [action] = &named[..]
            && called.insert((action.on.clone(), action.name.clone()))
        {
            let call = Call::of_reference(action, route.line, route.within);
            facts.calls.push(call);
        }
    }
}

/// A method that returns a relation also gives its model a property that holds the related records.
fn read_relations(text: &str, facts: &mut Facts) {
    static RELATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(concat!(
            r"return \$this\s*->(?:belongsTo|has|morph(?:To|edBy)?)(One|Many)?(?:Through)?",
            r"\(\s*(\\?)([\w\\]+)::class",
        ))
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
            let on = if let Some(class) = found.get(1) {
                Some(Value::path(class.as_str()))
            } else if found.get(3).is_some() {
                Some(Value::unknown(
                    found.get(2).map_or("", |variable| variable.as_str()),
                ))
            } else {
                None
            };
            let line = line_of(code.start() + found.get(5).map_or(0, |name| name.start()));
            facts.calls.push(Call {
                on,
                ..Call::plain(&found[5], Usage::Call, line)
            });
        }
    }
}
