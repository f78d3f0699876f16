//! The URLs that tests and clients request. Much else looks like a request, and does no harm unless
//! it fits a route.

use super::WebReader;
use crate::lang::engine::syntax::Tokens;
use crate::lang::web::{Does, Request, Url, UrlPart, Verb};

/// A context or a verb may come before the URL.
const MAX_POSITION: usize = 4;
/// In the name of a constant that is worth following to another file.
const URL_WORDS: [&str; 6] = ["url", "uri", "path", "route", "endpoint", "api"];
/// In the name of a receiver for which a single word is a URL.
const CLIENT_WORDS: [&str; 4] = ["http", "client", "axios", "api"];

impl WebReader<'_> {
    pub fn read_request(&mut self, name: usize, in_name: Option<Verb>) {
        if self.argument_span(name).is_none_or(|it| it.is_empty()) {
            return;
        }
        let arguments = self.arguments(name);
        let reach = if in_name.is_some() { 1 } else { MAX_POSITION };
        let positional = arguments.positional.iter().take(reach).cloned();
        let mut values = positional.chain(arguments.labelled(self.routing.paths));
        let Some(url) = values.find_map(|it| self.requested(it, name)) else {
            return;
        };
        let positional = arguments.positional.iter().take(MAX_POSITION);
        let mut stated = positional.filter_map(|it| self.verb_in(it.clone()));
        let verb = match arguments.labelled(self.routing.verbs) {
            _ if in_name.is_some() => in_name,
            Some(labelled) => self.verb_in(labelled),
            None => stated.next().or_else(|| self.verb_of_builder(name)),
        };
        self.add_request(verb, url, name);
    }

    /// Any function that is given a verb and then a URL, as helpers in tests are.
    pub fn read_request_with_verb(&mut self, name: usize) {
        let Some(span) = self.argument_span(name).filter(|it| it.len() > 2) else {
            return;
        };
        let mut verb = None;
        for value in self.entries(span).take(MAX_POSITION + 1) {
            if verb.is_none() {
                verb = self.verb_in(value);
            } else if let Some(url) = self.requested(value, name).filter(|_| !self.is_full()) {
                return self.add_request(verb, url, name);
            }
        }
    }

    fn add_request(&mut self, verb: Option<Verb>, url: Url, name: usize) {
        self.facts.requests.push(Request {
            verb,
            url,
            line: self.line(name),
            within: self.within(name),
        });
    }

    /// As in `client.post().uri("/a")`. It is `GET` where nothing else could state one.
    fn verb_of_builder(&self, name: usize) -> Option<Verb> {
        let syntax = self.syntax;
        for link in self.chain(self.start_of_chain(name), usize::MAX) {
            if let Some(verb) = Verb::named(syntax.word(link.name)).filter(|_| link.is_called) {
                return Some(verb);
            }
            if matches!(self.does(link.name), Some(Does::Verbs)) {
                return self.verb_in(self.arguments(link.name).first()?);
            }
        }
        let only_url = self.arguments(name).positional.len() <= 1;
        only_url.then_some(Verb::Get)
    }

    fn requested(&self, value: Tokens, name: usize) -> Option<Url> {
        let syntax = self.syntax;
        let url = self.url(value.clone())?;
        let start = url.texts().next().and_then(|it| it.split('?').next());
        if start.is_some_and(|it| it.contains(char::is_whitespace)) {
            return None;
        }
        let has_any = |first: usize, last: usize, words: &[&str]| {
            let written = syntax.text_between(first, last).unwrap_or_default();
            let written = written.to_lowercase();
            words.iter().any(|it| written.contains(it))
        };
        let is_url = match url.0.first()? {
            _ if url.has_slash() => true,
            UrlPart::Route(_) => true,
            UrlPart::Constant(_) => {
                let is_plain_verb = Verb::named(syntax.word(name)).is_some();
                let is_request = is_plain_verb || matches!(self.rule(name), Some((_, None)));
                is_request && has_any(value.start, value.end - 1, &URL_WORDS)
            }
            UrlPart::Text(_) => {
                let receiver = name.wrapping_sub(2);
                Verb::named(syntax.word(name)).is_some()
                    && self.evaluator.is_separator(name.wrapping_sub(1))
                    && has_any(receiver, receiver, &CLIENT_WORDS)
            }
        };
        is_url.then_some(url)
    }
}
