//! The routes that a call declares.

use std::sync::LazyLock;

use regex::Regex;

use super::WebReader;
use super::calls::Arguments;
use super::routers::Place;
use crate::lang::engine::syntax::Tokens;
use crate::lang::web::{Does, Handler, Route, Url, UrlPart, Verb};

impl WebReader<'_> {
    /// Returns whether the call is one.
    pub fn read_route(&mut self, name: usize, does: Does, verb: Option<Verb>) -> bool {
        let mut arguments = self.arguments(name);
        let labelled_handler = arguments.labelled(self.routing.handlers);
        let is_chained = self.syntax.word(name.wrapping_sub(2)) == ")";
        if arguments.positional.len() < 2 && labelled_handler.is_none() && !is_chained {
            return false;
        }
        let mut verbs = self.stated_verbs(name, verb, &mut arguments);
        let place = self.place_of_call(name);
        let mut paths = vec![Url::default()];
        if !place.is_whole_path {
            paths = self.take_paths(&mut arguments);
        }
        for path in &mut paths {
            verbs.extend(take_verb(path));
            if matches!(does, Does::RouteByRegex) {
                *path = without_regex(path);
            }
        }
        let mut values = arguments.positional.iter().rev().cloned();
        if let Some(include) = values.clone().find_map(|it| self.include_in(it)) {
            for path in paths {
                let mut inner = place.clone();
                inner.prefix = place.prefix.join(&path);
                self.read_include(include, inner);
            }
            return true;
        }
        if matches!(does, Does::RouteOrTree) {
            paths.iter_mut().for_each(open_below);
        }
        let mut handlers = Vec::new();
        if matches!(does, Does::RouteOfVerbs) {
            handlers = self.handlers_by_verb(values.next().unwrap_or_default(), &place);
        } else {
            let has_several = arguments.positional.len() > 1;
            let values = values.filter(|it| !has_several || !self.handles_errors(it));
            let mut values = labelled_handler.into_iter().chain(values);
            let Some(handler) = values.find_map(|it| self.handler(it, &place)) else {
                return false;
            };
            let is_open = matches!(does, Does::RouteOrRequest) && !place.is_whole_path;
            if paths.is_empty() || (is_open && !self.is_for_a_router(name, &paths[0], &handler)) {
                return false;
            }
            handlers.extend(verbs_or_default(verbs, does).map(|verb| (verb, handler.clone())));
        }
        let route_name = self.name_of_route(name, &arguments, &place);
        for path in &paths {
            for (verb, handler) in &handlers {
                self.facts.routes.push(Route {
                    on: place.router.clone(),
                    verb: *verb,
                    path: place.prefix.join(path),
                    name: route_name.clone(),
                    handler: handler.clone(),
                    line: self.line(name),
                    within: self.within(name),
                });
            }
        }
        true
    }

    /// Such a function comes after the handler, and runs only if that fails.
    fn handles_errors(&self, value: &Tokens) -> bool {
        let name = self.syntax.word(value.end - 1).to_lowercase();
        let endings = ["errorhandler", "handleerror", "handleerrors", "onerror"];
        endings.iter().any(|it| name.ends_with(it))
    }

    /// In its name, its options or a later call. One that comes first is taken off the arguments.
    pub fn stated_verbs(
        &self,
        name: usize,
        in_name: Option<Verb>,
        arguments: &mut Arguments,
    ) -> Vec<Verb> {
        if let Some(verb) = in_name {
            return vec![verb];
        }
        if let Some(labelled) = arguments.labelled(self.routing.verbs) {
            return self.verbs_in(labelled);
        }
        for at in 0..arguments.positional.len().min(2) {
            let verbs = self.verbs_in(arguments.positional[at].clone());
            let is_a_path = at == 0 && arguments.positional.len() < 3;
            if !verbs.is_empty() && !is_a_path {
                arguments.positional.remove(at);
                return verbs;
            }
        }
        let mut later = self.calls_after(name);
        let limit = later.find(|&it| matches!(self.does(it), Some(Does::Verbs)));
        let listed = limit.map_or(Vec::new(), |it| self.arguments(it).positional);
        listed
            .into_iter()
            .flat_map(|it| self.verbs_in(it))
            .collect()
    }

    /// The first argument, or the first string if a handler comes before that.
    fn take_paths(&self, arguments: &mut Arguments) -> Vec<Url> {
        if let Some(labelled) = arguments.labelled(self.routing.paths) {
            return self.paths_in(labelled);
        }
        let is_a_string = |it: &Tokens| self.literal_at(it.start).is_some();
        let at = match &arguments.positional[..] {
            [] => return Vec::new(),
            [first, second, ..] if first.len() == 1 && is_a_string(second) => {
                usize::from(self.syntax.is_name(first.start))
            }
            _ => 0,
        };
        self.paths_in(arguments.positional.remove(at))
    }

    pub fn paths_in(&self, value: Tokens) -> Vec<Url> {
        let items = self.one_or_more(value).into_iter();
        items.filter_map(|it| self.url(it)).collect()
    }

    fn include_in(&self, value: Tokens) -> Option<usize> {
        let call = *self.chain(value.start, value.end).last()?;
        (call.is_called && matches!(self.does(call.name), Some(Does::Include))).then_some(call.name)
    }

    fn handlers_by_verb(&self, value: Tokens, place: &Place) -> Vec<(Option<Verb>, Handler)> {
        let mut handlers = Vec::new();
        for call in self.chain(value.start, value.end) {
            let word = self.syntax.word(call.name);
            if (word == "any" || Verb::named(word).is_some())
                && let Some(first) = self.arguments(call.name).first()
                && let Some(handler) = self.handler(first, place)
            {
                handlers.push((Verb::named(word), handler));
            }
        }
        handlers
    }

    /// A client's `get` looks the same, but is awaited, and is seldom given a closure.
    fn is_for_a_router(&self, name: usize, path: &Url, handler: &Handler) -> bool {
        let start = self.start_of_chain(name);
        if start == name || self.syntax.word(start.wrapping_sub(1)) == "await" {
            return false;
        }
        let is_closure = matches!(handler, Handler::Closure(..));
        let first_call = self.chain(start, name).into_iter().find(|it| it.is_called);
        let is_given_a_router = first_call.is_some_and(|it| it.name == start);
        self.is_router(start..name - 1)
            || (is_closure && path.starts_with("/") && !is_given_a_router)
    }

    fn name_of_route(&self, name: usize, arguments: &Arguments, place: &Place) -> String {
        let mut later = self.calls_after(name);
        let naming = later.find(|&it| matches!(self.does(it), Some(Does::Name)));
        let chained = naming.and_then(|it| self.arguments(it).first());
        let stated = chained.or(arguments.labelled(self.routing.names));
        let stated = stated.and_then(|it| self.string(it));
        stated.map_or(String::new(), |it| format!("{}{it}", place.name_prefix))
    }
}

pub fn verbs_or_default(verbs: Vec<Verb>, does: Does) -> impl Iterator<Item = Option<Verb>> {
    let default = matches!(does, Does::RouteForGet | Does::Action).then_some(Verb::Get);
    let default = verbs.is_empty().then_some(default);
    verbs.into_iter().map(Some).chain(default)
}

fn open_below(path: &mut Url) {
    let end = path.texts().last().unwrap_or_default();
    if end.len() > 1 && end.ends_with('/') {
        path.push_text(Url::ANY_SEGMENTS);
    }
}

/// As in `GET /a`.
fn take_verb(path: &mut Url) -> Option<Verb> {
    let Some(UrlPart::Text(text)) = path.0.first_mut() else {
        return None;
    };
    let (verb, rest) = Verb::split_off(text);
    *text = rest.to_owned();
    verb
}

/// Each group becomes a parameter, and anchors and escapes go.
fn without_regex(path: &Url) -> Url {
    static SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
        let group = r"\((?:\?P?<(\w+)>)?(?:[^()]|\([^()]*\))*\)|\[[^\]]*\][+*]?|\\[dw][+*]?";
        Regex::new(&format!(r"(?<group>{group})(?<optional>\?)?|[\\^$?]")).expect("a valid pattern")
    });
    let mut plain = path.clone();
    for part in &mut plain.0 {
        if let UrlPart::Text(text) = part {
            let replaced = SYNTAX.replace_all(text, |found: &regex::Captures| {
                let name = found.get(2).map_or("", |it| it.as_str());
                match found.name("group") {
                    Some(group)
                        if group.as_str().contains(".*") || group.as_str().contains(".+") =>
                    {
                        format!("<path:{name}>")
                    }
                    Some(_) if found.name("optional").is_some() => format!("{{{name}?}}"),
                    Some(_) => format!("<{name}>"),
                    None => String::new(),
                }
            });
            *text = replaced.into_owned();
        }
    }
    plain
}
