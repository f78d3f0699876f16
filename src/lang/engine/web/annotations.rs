//! The routes that decorators, annotations and attributes give to the definitions after them.

use super::WebReader;
use super::calls::Arguments;
use super::routers::Place;
use super::routes::verbs_or_default;
use crate::lang::web::{Does, Handler, Mount, Request, Route, Router, Url, UrlPart, Verb};
use crate::lang::{Reference, Symbol};

struct Annotation {
    name: usize,
    does: Does,
    verbs: Vec<Verb>,
    /// None if it states none.
    paths: Vec<Url>,
    /// The definition, as an index into the symbols.
    of: u32,
}

impl WebReader<'_> {
    pub fn is_annotation(&self, name: usize) -> bool {
        let syntax = self.syntax;
        let parent = syntax.parent(syntax.item_of(name));
        let is_first = syntax.tokens_of(parent).start == name;
        (is_first && self.routing.annotation_kind == Some(syntax.node_kind(parent)))
            || syntax.word(self.start_of_chain(name).wrapping_sub(1)) == "@"
    }

    pub fn read_annotations(&mut self) {
        let annotations = self.annotations();
        let mut client_prefix = None;
        for on_one in annotations.chunk_by(|a, b| a.of == b.of) {
            let symbol = &self.file.file.facts.symbols[on_one[0].of as usize];
            let has_router = self.start_of_chain(on_one[0].name) != on_one[0].name;
            if symbol.kind.is_type() && !has_router {
                let paths: Vec<&Url> = on_one.iter().flat_map(|it| &it.paths).collect();
                let is_client = on_one.iter().any(|it| matches!(it.does, Does::Client));
                client_prefix = is_client.then(|| paths.first().copied().cloned());
                if !is_client {
                    self.give_prefixes(symbol, on_one[0].of, &paths);
                }
                continue;
            }
            for (annotation, path) in with_paths(on_one) {
                for verb in verbs_or_default(annotation.verbs.clone(), annotation.does) {
                    match &client_prefix {
                        Some(prefix) => self.facts.requests.push(Request {
                            verb,
                            url: prefix.clone().unwrap_or_default().join(&path),
                            line: self.line(annotation.name),
                            within: Some(annotation.of),
                        }),
                        None => self.add_annotated(annotation, symbol, verb, &path),
                    }
                }
            }
        }
    }

    fn annotations(&self) -> Vec<Annotation> {
        let syntax = self.syntax;
        let symbols = &self.file.file.facts.symbols;
        let mut annotations = Vec::new();
        if self.routing.annotations.is_empty() {
            return annotations;
        }
        for mark in syntax.tokens_of(0) {
            let name = match syntax.word(mark) {
                "@" => {
                    let chain = self.chain(mark + 1, usize::MAX);
                    chain.last().map_or(mark, |it| it.name)
                }
                "[" | "," if self.routing.annotation_kind.is_some() => mark + 1,
                _ => continue,
            };
            if !syntax.is_name(name) || !self.is_annotation(name) {
                continue;
            }
            let rule = |name| Does::of(self.routing.annotations, syntax.word(name));
            let mut arguments = self.arguments(name);
            let name = match rule(name) {
                Some(_) => name,
                None => self.take_wrapped_method(&mut arguments).unwrap_or(name),
            };
            let Some((does, verb)) = rule(name) else {
                continue;
            };
            let position = syntax.token_bytes(name).end as u32;
            let next = symbols.partition_point(|it| it.name_end <= position);
            if next < symbols.len() && annotations.len() < crate::lang::web::MAX_PER_FILE {
                annotations.push(self.annotation(name, arguments, (does, verb), next as u32));
            }
        }
        annotations
    }

    /// A decorator of the repository's may be given the router's, as in `@guarded(app.get, "/a")`.
    fn take_wrapped_method(&self, arguments: &mut Arguments) -> Option<usize> {
        let first = arguments
            .first()
            .filter(|_| self.routing.annotations_need_a_router)?;
        let [_, .., method] = self.chain(first.start, first.end)[..] else {
            return None;
        };
        arguments.positional.remove(0);
        (!method.is_called).then_some(method.name)
    }

    fn annotation(
        &self,
        name: usize,
        mut arguments: Arguments,
        (does, verb): (Does, Option<Verb>),
        of: u32,
    ) -> Annotation {
        let verbs = self.stated_verbs(name, verb, &mut arguments);
        let stated = match does {
            Does::Client => arguments.labelled("path"),
            _ => arguments.labelled(self.routing.paths).or(arguments.first()),
        };
        let mut paths = Vec::new();
        if let Some(value) = stated {
            paths = self.paths_in(value);
            if paths.is_empty() {
                paths.push(Url::text("{}"));
            }
        }
        if matches!(does, Does::Action) {
            let own_name = self.file.file.facts.symbols[of as usize].name();
            let detail = arguments.labelled("detail");
            let is_of_one = detail.is_some_and(|it| self.syntax.word(it.start) == "True");
            let record = Url::text(if is_of_one { "<pk>" } else { "" });
            paths = vec![record.join(&paths.pop().unwrap_or(Url::text(own_name)))];
            if arguments.labelled("detail").is_none() {
                paths.clear();
            }
        }
        Annotation {
            name,
            does,
            verbs,
            paths,
            of,
        }
    }

    fn give_prefixes(&mut self, class: &Symbol, number: u32, paths: &[&Url]) {
        for &path in paths {
            self.facts.mounts.push(Mount {
                parent: None,
                child: Router::Named(Reference {
                    on: None,
                    name: class.name().to_owned(),
                }),
                prefix: without_tilde(path),
                replaces_own_prefix: false,
                within: Some(number),
            });
        }
    }

    fn add_annotated(&mut self, by: &Annotation, symbol: &Symbol, verb: Option<Verb>, path: &Url) {
        let mut starts = self.routing.absolute_starts.iter();
        let place = if self.start_of_chain(by.name) != by.name {
            // `mock.patch("a.b")` is a decorator too.
            let is_path = path.is_empty() || path.starts_with("/");
            let receiver = self.start_of_chain(by.name)..by.name - 1;
            if by.paths.is_empty() || !(is_path || self.is_router(receiver)) {
                return;
            }
            self.place_of_call(by.name)
        } else if self.routing.annotations_need_a_router && !matches!(by.does, Does::Action) {
            return;
        } else if starts.any(|it| path.starts_with(it)) {
            Place::of(Router::Root)
        } else {
            Place::of(Router::Controller)
        };
        let stated = self.arguments(by.name).labelled(self.routing.names);
        let stated = stated.and_then(|it| self.string(it));
        self.facts.routes.push(Route {
            on: place.router,
            verb,
            path: place.prefix.join(&without_tilde(path)),
            name: stated.unwrap_or_else(|| symbol.name().to_owned()),
            handler: Handler::Annotated,
            line: self.line(by.name),
            within: Some(by.of),
        });
    }
}

/// In `[HttpGet] [Route("a")]`, one annotation has the verb and another the path.
fn with_paths(on_one: &[Annotation]) -> Vec<(&Annotation, Url)> {
    let needs_path = |it: &Annotation| !it.verbs.is_empty() && it.paths.is_empty();
    let shares = on_one.iter().any(needs_path);
    let shared = on_one.iter().filter(|it| shares && it.verbs.is_empty());
    let shared: Vec<Url> = shared.flat_map(|it| it.paths.clone()).collect();
    let mut pairs = Vec::new();
    for annotation in on_one.iter().filter(|it| !shares || !it.verbs.is_empty()) {
        let paths = match (&annotation.paths[..], &shared[..]) {
            ([], _) if matches!(annotation.does, Does::Action) => &[],
            ([], []) => &[Url::default()][..],
            ([], shared) => shared,
            (own, _) => own,
        };
        pairs.extend(paths.iter().map(|path| (annotation, path.clone())));
    }
    pairs
}

fn without_tilde(path: &Url) -> Url {
    let mut path = path.clone();
    if let Some(UrlPart::Text(text)) = path.0.first_mut() {
        *text = text.trim_start_matches('~').to_owned();
    }
    path
}
