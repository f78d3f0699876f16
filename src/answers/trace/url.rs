//! Reads a URL as it was typed, and finds the handlers of its routes.

use anyhow::{Result, bail};

use super::tracer::Tracer;
use crate::answers::NotFound;
use crate::answers::routes::{self, ShownRoute};
use crate::lang::web::Verb;
use crate::links::flow::Node;
use crate::text::one_line;

const HINTS: usize = 4;

/// `DELETE /a` may come without quotes, as two names.
pub fn with_verbs_joined(names: &[String]) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for name in names {
        match joined.last_mut() {
            Some(verb) if Verb::named(verb).is_some() && routes::typed_request(name).is_some() => {
                verb.extend([" ", name]);
            }
            _ => joined.push(name.clone()),
        }
    }
    joined
}

/// The likeliest first, and none if it is no URL.
pub fn handlers(tracer: &Tracer, typed: &str) -> Result<Vec<Node>> {
    let Some((verb, url)) = routes::typed_request(typed) else {
        return Ok(Vec::new());
    };
    // An absolute path may name a symbol in a file.
    if std::path::Path::new(url.split(':').next().unwrap_or_default()).is_file() && verb.is_none() {
        return Ok(Vec::new());
    }
    let links = tracer.flow.links();
    let mut handlers = Vec::new();
    for route in links.routes_for(verb, url) {
        let handler = links.handler(route, verb);
        if !handlers.contains(&handler) {
            handlers.push(handler);
        }
    }
    if handlers.is_empty() {
        let message = format!("no route was found for `{typed}`; {}", hint(tracer, url));
        bail!(NotFound(one_line(&message)));
    }
    Ok(handlers)
}

fn hint(tracer: &Tracer, url: &str) -> String {
    let links = tracer.flow.links();
    let mut near = links.routes_for(None, url);
    if near.is_empty() {
        near = links.routes_like(url);
    }
    let near = near
        .into_iter()
        .map(|it| ShownRoute::new(tracer.index, it.into()));
    let near: Vec<ShownRoute> = near.collect();
    let search = "one that is made at run time is not seen, so try `coldstart find` with its words";
    match &near[..] {
        [] => search.to_owned(),
        near => format!("there is {}; {search}", routes::listed(near, HINTS)),
    }
}
