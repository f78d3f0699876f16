//! The routes that answer the URLs in a query.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::answers::routes::{ShownRoute, typed_request};
use crate::index::{Field, FileId, Index, keys};
use crate::lang::web::{Requested, Verb};
use crate::links::Links;
use crate::links::flow::Extent;
use crate::links::routes::HandledRoute;
use crate::repo::RepoPath;
use crate::text;

const MAX_URLS: usize = 8;
const MAX_ROUTES: usize = 4;

#[derive(Serialize)]
pub struct FoundRoute {
    #[serde(flatten)]
    route: ShownRoute,
    handler: FoundHandler,
}

#[derive(Serialize)]
struct FoundHandler {
    /// `None` for a closure, and for one that the repository does not define.
    name: Option<String>,
    path: RepoPath,
    line: u32,
    #[serde(skip)]
    file: FileId,
}

pub fn routes_in(index: &Index, typed: &str) -> Vec<FoundRoute> {
    let mut found: Vec<FoundRoute> = Vec::new();
    if !typed.contains('/')
        || index
            .files_with(Field::Members, keys::ROUTES)
            .next()
            .is_none()
    {
        return found;
    }
    let links = Links::new(index);
    let whole = typed_request(typed);
    let requests = whole.map_or_else(|| requests_in_prose(typed), |it| vec![it]);
    for (verb, url) in requests {
        for route in links.routes_for(verb, url) {
            // Any path in a text fits a catch-all, or some route of a test.
            let is_chance = !route.has_literal() || index.role(route.file).is_secondary();
            if is_chance && (whole.is_none() || verb.is_none()) {
                continue;
            }
            let node = links.handler(route, verb);
            let facts = links.facts(node.file);
            let symbol = node.symbol.map(|number| facts.symbol(number));
            let symbol = symbol.filter(|_| node.extent == Extent::Whole);
            let verb = route.verb.or(verb);
            let shown = ShownRoute::new(index, HandledRoute { route, verb });
            if found.len() == MAX_ROUTES || found.iter().any(|it| it.route == shown) {
                continue;
            }
            let handler = FoundHandler {
                name: symbol.map(|it| it.qualified.clone()),
                path: index.path(node.file).clone(),
                line: symbol.map_or(route.line, |it| it.name_line(&index.text(node.file))),
                file: node.file,
            };
            found.push(FoundRoute {
                route: shown,
                handler,
            });
        }
    }
    found
}

fn requests_in_prose(text: &str) -> Vec<(Option<Verb>, &str)> {
    static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"(?-u)(?:\b([A-Z]{3,7}) +["'`]?|^|[\s"'`(])((?:https?:/)?/[\w./:{}<>-]*[\w}>])"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    let mut requests = Vec::new();
    for found in REQUEST.captures_iter(text).take(MAX_URLS) {
        let verb = found.get(1).and_then(|it| Verb::named(it.as_str()));
        let url = found.get(2).map_or("", |it| it.as_str());
        if Requested::new(url).is_some() {
            requests.push((verb, url));
        }
    }
    requests
}

impl FoundRoute {
    pub fn handler_line(&self) -> (FileId, u32) {
        (self.handler.file, self.handler.line)
    }
}

impl fmt::Display for FoundRoute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Route: {} →", self.route)?;
        if let Some(name) = &self.handler.name {
            write!(f, " {}", text::one_line(&text::clip(name, 120)))?;
        }
        write!(f, " {}:{}", self.handler.path, self.handler.line)
    }
}
