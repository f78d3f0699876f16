//! Next.js takes its routes from the paths of files.

use crate::lang::web::{Handler, Route, Router, Url, Verb};
use crate::lang::{Facts, Reference};
use crate::repo::RepoPath;

pub fn add_routes(path: &RepoPath, text: &str, facts: &mut Facts) {
    let folders: Vec<&str> = path.folder().split('/').collect();
    let Some(root) = root_of_routes(&folders, path.stem()) else {
        return;
    };
    let mut segments = folders[root + 1..].to_vec();
    let mut exports = vec![(Some(Verb::Get), "default")];
    let mut on = Router::Root;
    if folders[root] == "pages" {
        segments.extend(Some(path.stem()).filter(|&it| it != "index"));
        if segments.first() == Some(&"api") {
            exports = vec![(None, "default")];
        }
        // Other projects have a folder of that name too.
        let project = &folders[..root];
        let project = project.strip_suffix(&["src"]).unwrap_or(project);
        on = Router::Project([project, &["next.config"]].concat().join("/"));
    } else if path.stem() == "route" {
        exports = Verb::ALL.map(|verb| (Some(verb), verb.name())).to_vec();
    }
    if segments.iter().any(|it| it.starts_with('_')) {
        return;
    }
    // Groups and slots only arrange the files.
    segments.retain(|it| !it.starts_with('@') && !it.ends_with(')'));
    for (verb, name) in exports {
        let Some(line) = line_of_export(name, text, facts) else {
            continue;
        };
        let handler = Reference {
            on: None,
            name: name.to_owned(),
        };
        facts.web.routes.push(Route {
            on: on.clone(),
            verb,
            path: Url::text(&segments.join("/")),
            name: String::new(),
            handler: Handler::Named(vec![handler]),
            line,
            within: None,
        });
    }
}

/// A package may be called `app` too, and then holds the real one.
fn root_of_routes(folders: &[&str], stem: &str) -> Option<usize> {
    let name = if matches!(stem, "route" | "page") && folders.contains(&"app") {
        "app"
    } else {
        "pages"
    };
    let in_source = folders.windows(2).position(|it| it == ["src", name]);
    let outermost = folders.iter().position(|&it| it == name);
    in_source.map(|at| at + 1).or(outermost)
}

fn line_of_export(name: &str, text: &str, facts: &Facts) -> Option<u32> {
    if let Some(symbol) = facts.symbols.iter().find(|it| it.qualified == name) {
        return Some(symbol.first_line);
    }
    let has_it = |line: &str| crate::text::words(line).any(|word| word == name);
    let is_bound = facts.imports.iter().any(|it| it.binds.name() == Some(name));
    let mut lines = (1..).zip(text.lines());
    let found = lines.find(|(_, line)| (is_bound || line.starts_with("export")) && has_it(line));
    found.map(|(number, _)| number)
}
