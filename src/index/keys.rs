//! The exact terms under which a file is indexed so that links can find it, and the terms to look
//! for.

use std::collections::BTreeSet;

use crate::lang::web::{Handler, UrlPart, WebFacts, literal_segments, short_route_name};
use crate::lang::{self, Binds, By, Facts, Grammar, Handed, Import, Kind, Sink, Symbol};
use crate::repo::RepoPath;

/// The import key of a module that is named by position alone, such as `..` or `super`.
const UNNAMED_MODULE: &str = ".";
/// The key of a file whose imports hold for its whole project.
pub const EVERYWHERE: &str = "*";
/// The key of a file that declares or mounts routes.
pub const ROUTES: &str = "%";

/// With an empty name, the key of every file that has anything in or below the package.
pub fn in_package(package: &str, name: &str) -> String {
    [package, "/", name].concat()
}

pub fn attached(owner_name: &str, name: &str) -> String {
    [owner_name, ".", name].concat()
}

pub fn given_bases(type_name: &str) -> String {
    [type_name, "<"].concat()
}

/// Of a file with a type that extends or implements one of this name.
pub fn extended(type_name: &str) -> String {
    ["<", type_name].concat()
}

/// Of a file that imports a name under another.
pub fn renamed(name: &str) -> String {
    ["=", name].concat()
}

/// Of a file that uses a function of this name as a value.
pub fn handed(name: &str) -> String {
    ["&", name].concat()
}

/// Of a file that passes a function to one of this name.
pub fn given_a_function(name: &str) -> String {
    ["(", name].concat()
}

/// Of a file that stores a function in a holder of this name, or registers one for this event.
pub fn stored_in(name: &str) -> String {
    [">", name].concat()
}

/// Of a file that runs what is stored or registered under this name.
pub fn triggered(name: &str) -> String {
    ["!", name].concat()
}

/// Of a file that others can use by writing this name.
pub fn nameable(name: &str) -> String {
    ["^", name].concat()
}

/// Of a file with a route to a handler of this name.
pub fn routed(handler: &str) -> String {
    ["%>", handler].concat()
}

/// Of a file with a URL that has this segment; empty for the root.
pub fn in_url(segment: &str) -> String {
    ["%/", segment].concat()
}

/// Of a file with a URL that it takes from a route or a constant of this name.
pub fn url_named(name: &str) -> String {
    ["%=", short_route_name(name)].concat()
}

/// Whether naming the symbol amounts to using its file, as opposed to calling a method on a value.
pub fn is_nameable(symbol: &Symbol) -> bool {
    symbol.local_to.is_none()
        && (symbol.owner().is_none() || symbol.kind.is_type() || symbol.kind == Kind::Module)
}

/// The names of the functions that stand outside of any type, yet are called on values of one.
pub fn extensions(facts: &Facts) -> impl Iterator<Item = &str> {
    let mut covered = 0;
    facts.symbols.iter().filter_map(move |symbol| {
        let is_outermost = symbol.bytes.start >= covered;
        covered = covered.max(symbol.bytes.end);
        let is_extension = is_outermost && symbol.owner().is_some() && !symbol.is_private;
        is_extension.then(|| symbol.name())
    })
}

/// What the file contributes to packages, to types that other files define, and to calls made at
/// run time.
pub(super) fn members(grammar: &Grammar, facts: &Facts) -> Vec<String> {
    let mut keys = Vec::new();
    add_definitions(grammar, facts, &mut keys);
    add_bindings(facts, &mut keys);
    add_callbacks(facts, &mut keys);
    add_routes(facts, &mut keys);
    add_urls(&facts.web, &mut keys);
    keys
}

fn add_definitions(grammar: &Grammar, facts: &Facts, keys: &mut Vec<String>) {
    let defined: BTreeSet<&str> = facts
        .symbols
        .iter()
        .map(|symbol| symbol.qualified.as_str())
        .collect();
    for symbol in &facts.symbols {
        if grammar.imports_by_naming && is_nameable(symbol) {
            keys.push(nameable(symbol.name()));
        }
        if symbol.local_to.is_some() || symbol.is_private || symbol.kind.is_outline() {
            continue;
        }
        let outside_owner = symbol.owner().filter(|owner| !defined.contains(owner));
        if let Some(owner) = outside_owner {
            keys.push(attached(Symbol::last_name(owner), symbol.name()));
        }
        if grammar.reach.has_packages() && (grammar.open_types || symbol.owner().is_none()) {
            let full_name = facts.full_name(symbol);
            let package = full_name
                .rsplit_once('.')
                .map_or("", |(package, _)| package);
            keys.push(in_package(package, symbol.name()));
            if symbol.owner().is_none() || (outside_owner.is_some() && is_nameable(symbol)) {
                add_package_and_its_parents(package, keys);
            }
        }
    }
    for base in &facts.bases {
        if grammar.open_types || !defined.contains(base.of.as_str()) {
            keys.push(given_bases(Symbol::last_name(&base.of)));
        }
        if let Some(path) = base.base.leading_path() {
            keys.push(extended(Symbol::last_name(&path)));
        }
    }
}

fn add_package_and_its_parents(package: &str, keys: &mut Vec<String>) {
    let dots = package.match_indices('.').map(|(at, _)| at);
    for end in dots.chain([package.len()]) {
        if end > 0 {
            keys.push(in_package(&package[..end], ""));
        }
    }
}

fn add_bindings(facts: &Facts, keys: &mut Vec<String>) {
    for import in &facts.imports {
        match &import.binds {
            Binds::Everywhere => keys.push(EVERYWHERE.to_owned()),
            Binds::Name(name) if import.module.is_empty() && name.contains('.') => {
                keys.push(name.clone())
            }
            Binds::Name(name) => {
                if let Some(original) = import.members.last()
                    && original != name
                {
                    keys.push(renamed(original));
                }
            }
            _ => {}
        }
    }
}

fn add_callbacks(facts: &Facts, keys: &mut Vec<String>) {
    for trigger in &facts.triggers {
        keys.push(triggered(trigger.of.name()));
    }
    for handover in &facts.handovers {
        if let Some(holder) = handover.holder() {
            keys.push(stored_in(&holder.name));
        }
        match &handover.to {
            Sink::Argument(callee, _) => keys.push(given_a_function(&callee.name)),
            sink => keys.push(stored_in(sink.name())),
        }
        if let Handed::Named(named) = &handover.what {
            keys.push(handed(&named.name));
        }
    }
}

fn add_routes(facts: &Facts, keys: &mut Vec<String>) {
    if !facts.web.routes.is_empty() || !facts.web.mounts.is_empty() {
        keys.push(ROUTES.to_owned());
    }
    for route in &facts.web.routes {
        match &route.handler {
            Handler::Annotated => keys.push(routed(Symbol::last_name(facts.scope(route.within)))),
            handler => keys.extend(handler.names().into_iter().map(routed)),
        }
    }
}

fn add_urls(web: &WebFacts, keys: &mut Vec<String>) {
    let requested = web.requests.iter().map(|it| &it.url);
    for url in requested.chain(web.constants.iter().map(|(_, url)| url)) {
        let known = keys.len();
        for part in &url.0 {
            match part {
                UrlPart::Text(text) => keys.extend(literal_segments(text).map(|it| in_url(&it))),
                UrlPart::Constant(constant) => keys.push(url_named(&constant.name)),
                UrlPart::Route(name) => keys.push(url_named(name)),
            }
        }
        if keys.len() == known {
            keys.push(in_url(""));
        }
    }
}

/// The last parts of the module's name, the members taken from it, and the name that it binds.
pub fn of_import(import: &Import) -> impl Iterator<Item = &str> {
    let mut keys: Vec<&str> = module_parts(&import.module).rev().take(2).collect();
    if (keys.is_empty() && !import.module.is_empty())
        || matches!(import.module.as_str(), "super" | "crate")
    {
        keys.push(UNNAMED_MODULE);
    }
    let members: &[String] = if !import.module.is_empty() || import.by == By::Definition {
        &import.members
    } else {
        &[]
    };
    let members = members.iter().map(String::as_str);
    keys.into_iter()
        .chain(members.filter(|&member| member != "default"))
        .chain(import.binds.name())
}

/// Any file that imports this one has one of these among its import keys.
pub fn of_module<'a>(
    path: &'a RepoPath,
    grammar: Option<&Grammar>,
    facts: &'a Facts,
) -> BTreeSet<&'a str> {
    let mut keys: BTreeSet<&str> = facts
        .symbols
        .iter()
        .filter(|symbol| is_nameable(symbol))
        .map(Symbol::name)
        .collect();
    keys.extend(
        facts
            .imports
            .iter()
            .filter(|import| import.module.is_empty())
            .filter_map(|import| import.binds.name()),
    );
    if grammar.is_some_and(|it| it.imports_extensions) {
        keys.extend(extensions(facts));
    }
    // As a member it narrows nothing down, but a file may have that name.
    keys.remove("default");
    keys.extend(module_parts(path.stem()));
    let stands_for_folder = lang::is_entry_point(path) || matches!(path.stem(), "lib" | "main");
    if stands_for_folder || grammar.is_some_and(|it| it.imports_by_position) {
        keys.insert(UNNAMED_MODULE);
    }
    if stands_for_folder {
        keys.extend(module_parts(path.folder()));
    } else if facts.symbols.is_empty() || lang::bare_name(path.name()) == "build" {
        // A view or a build file is named by its folder.
        keys.extend(module_parts(path.folder()).next_back());
    }
    keys
}

fn module_parts(module: &str) -> impl DoubleEndedIterator<Item = &str> {
    module
        .split(['/', '.', ' ', '@', ':', '<', '>'])
        .filter(|part| !part.is_empty())
}
