//! HTTP routes as `gs`, `trace` and `find` give them, and as people type them.

use std::fmt;

use serde::Serialize;

use crate::index::Index;
use crate::lang::web::Verb;
use crate::links::routes::HandledRoute;
use crate::repo::RepoPath;
use crate::text;

const URL_BYTES: usize = 200;

#[derive(Clone, PartialEq, Serialize)]
pub struct ShownRoute {
    verb: &'static str,
    url: String,
    /// Where it is declared.
    pub path: RepoPath,
    pub line: u32,
}

impl ShownRoute {
    pub fn new(index: &Index, handled: HandledRoute) -> ShownRoute {
        let url = text::redact(&handled.route.path);
        ShownRoute {
            verb: handled.verb.map_or("ANY", Verb::name),
            url: text::one_line(&text::clip(&url, URL_BYTES)),
            path: index.path(handled.route.file).clone(),
            line: handled.route.line,
        }
    }

    pub fn all(index: &Index, routes: &[HandledRoute]) -> Vec<ShownRoute> {
        routes
            .iter()
            .map(|&it| ShownRoute::new(index, it))
            .collect()
    }
}

impl fmt::Display for ShownRoute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verb, self.url)
    }
}

/// Routes that differ only in their verbs are joined, as in `PATCH|PUT /a`.
pub fn listed(routes: &[ShownRoute], max: usize) -> String {
    let joined = routes.chunk_by(|a, b| a.url == b.url).map(|alike| {
        let mut verbs: Vec<&str> = alike.iter().map(|it| it.verb).collect();
        verbs.dedup();
        format!("{} {}", verbs.join("|"), alike[0].url)
    });
    text::list_some(joined, max)
}

/// A verb and a path, or a path or a URL alone.
pub fn typed_request(typed: &str) -> Option<(Option<Verb>, &str)> {
    let typed = typed.trim().trim_matches(['`', '"', '\'']);
    let (verb, url) = Verb::split_off(typed.strip_prefix("ANY ").unwrap_or(typed));
    let is_absolute = ["/", "http://", "https://"]
        .iter()
        .any(|it| url.starts_with(it));
    let is_url = is_absolute || (verb.is_some() && url.contains('/'));
    (is_url && !url.contains(char::is_whitespace)).then_some((verb, url))
}
