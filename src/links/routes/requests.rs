//! Which route a request reaches, and which requests reach a handler.

use std::cmp::Reverse;

use super::urls::written_out;
use super::{HandledRoute, MountedRoute};
use crate::index::{Field, FileId, keys};
use crate::lang::Symbol;
use crate::lang::web::{Request, Requested, Url, UrlPart, literal_segments, short_route_name};
use crate::links::Links;
use crate::links::flow::Node;

/// So many of the files that hold a word of a route's path are looked into.
const MAX_FILES: usize = 300;

pub struct RequestSite<'t> {
    pub file: FileId,
    pub line: u32,
    pub within: Option<u32>,
    pub to: HandledRoute<'t>,
}

impl Links<'_> {
    /// `routes` are those of `handler`.
    pub fn requests_to<'t>(
        &'t self,
        handler: Node,
        routes: &[HandledRoute<'t>],
    ) -> Vec<RequestSite<'t>> {
        let mut found = Vec::new();
        for file in self.files_that_may_request(routes) {
            for (number, request) in self.facts(file).requests.iter().enumerate() {
                let mut fitting = routes
                    .iter()
                    .filter(|it| may_reach(request, it.route))
                    .peekable();
                if fitting.peek().is_some()
                    && let Some(route) = self.route_of(file, number)
                    && let Some(&to) = fitting.find(|it| it.route.position == route.position)
                    && self.reaches(route, request, handler)
                {
                    found.push(RequestSite {
                        file,
                        line: request.line,
                        within: request.within,
                        to,
                    });
                }
            }
        }
        found
    }

    /// The requests that have this word of a path and reach no route, each as a file and a line.
    pub fn unanswered_requests(&self, word: &str) -> Vec<(FileId, u32)> {
        let mut found = Vec::new();
        let key = keys::in_url(word);
        for file in self.files_with(Field::Members, &key).take(MAX_FILES) {
            for (number, request) in self.facts(file).requests.iter().enumerate() {
                let mut words = request.url.texts().flat_map(literal_segments);
                if words.any(|it| it == word)
                    && Requested::new(&written_out(&request.url, "{}")).is_some()
                    && self.route_of(file, number).is_none()
                {
                    found.push((file, request.line));
                }
            }
        }
        found
    }

    /// A view's class and its methods share a route, and the verb decides among them.
    fn reaches(&self, route: &MountedRoute, request: &Request, handler: Node) -> bool {
        let reached = self.handler(route, request.verb);
        let name =
            |node: Node| Symbol::last_name(self.facts(node.file).scope(node.symbol)).to_owned();
        reached == handler || name(reached) == name(handler)
    }

    fn files_that_may_request(&self, routes: &[HandledRoute]) -> Vec<FileId> {
        let mut files = Vec::new();
        for HandledRoute { route, .. } in routes {
            let word = route.pattern.last_literal();
            let table = self.route_table();
            let of_its_path = table.listed(table.by_last_literal.get(word));
            let named = of_its_path.filter(|it| it.path == route.path && !it.name.is_empty());
            let mut sought: Vec<String> = named.map(|it| keys::url_named(&it.name)).collect();
            sought.push(keys::in_url(word));
            for key in sought {
                for file in self.files_with(Field::Members, &key).take(MAX_FILES) {
                    files.push(file);
                    files.extend(self.users_of_constants(file, word, &route.name));
                }
            }
        }
        files.sort_by_key(|&it| self.index.path_order(it));
        files.dedup();
        files
    }

    /// Of those in `file` that hold a route's word or its name.
    fn users_of_constants(&self, file: FileId, word: &str, name: &str) -> Vec<FileId> {
        let mut users = Vec::new();
        for (qualified, url) in self.facts(file).url_constants.iter() {
            let holds_it = url.0.iter().any(|part| match part {
                UrlPart::Text(text) => literal_segments(text).any(|it| it == word),
                UrlPart::Route(own) => short_route_name(own) == short_route_name(name),
                UrlPart::Constant(_) => false,
            });
            if holds_it {
                let key = keys::url_named(qualified);
                users.extend(self.files_with(Field::Members, &key).take(MAX_FILES));
            }
        }
        users
    }

    /// Of the file's request of this number. `None` if none fits, or if it is open which does.
    pub fn route_of(&self, file: FileId, number: usize) -> Option<&MountedRoute> {
        let key = (file, number);
        let table = self.route_table();
        if let Some(&known) = table.reached.borrow().get(&key) {
            return known.map(|at| &table.routes[at]);
        }
        let facts = self.facts(file);
        let request = &facts.requests[number];
        let url = self.expanded(file, facts.scope(request.within), &request.url);
        let named = url.0.iter().position(|it| matches!(it, UrlPart::Route(_)));
        let route = match named {
            Some(at) => self.route_by_name(file, request, &url.0[at..]),
            None => self.route_by_path(file, request, &url),
        };
        table
            .reached
            .borrow_mut()
            .insert(key, route.map(|it| it.position));
        route
    }

    fn route_by_path(&self, file: FileId, request: &Request, url: &Url) -> Option<&MountedRoute> {
        let url = Requested::new(&written_out(url, "{}"))?;
        let mut fitting = self.route_table().fitting(&url);
        fitting.retain(|(fit, route)| {
            fit.is_specific() && route.takes(request.verb) && self.can_request(file, route)
        });
        let rank = |&(fit, route): &(_, &MountedRoute)| {
            let is_source = !self.index.role(route.file).is_secondary();
            let has_its_verb = route.verb == request.verb;
            let nearness = self.shared_folders(file, route.file);
            (route.file == file, fit, nearness, is_source, has_its_verb)
        };
        let top = fitting.iter().map(rank).max()?;
        fitting.retain(|it| rank(it) == top);
        let &(fit, first) = fitting.iter().min_by_key(|(_, it)| it.position)?;
        // A server takes the first of equal paths.
        let is_settled =
            |it: &MountedRoute| it.verb == first.verb && (fit.is_exact() || it.path == first.path);
        fitting
            .iter()
            .all(|(_, it)| is_settled(it))
            .then_some(first)
    }

    /// A name gives a path, which routes with other verbs may share. `parts` start with the name.
    fn route_by_name(
        &self,
        file: FileId,
        request: &Request,
        parts: &[UrlPart],
    ) -> Option<&MountedRoute> {
        let (UrlPart::Route(name), rest) = parts.split_first()? else {
            return None;
        };
        if matches!(rest.first(), Some(UrlPart::Text(text)) if !text.starts_with(['?', '#', '{'])) {
            return None;
        }
        let table = self.route_table();
        let namesakes = table.listed(table.by_short_name.get(short_route_name(name)));
        let named = namesakes.filter_map(|route| {
            let namespace = name.strip_suffix(&route.name)?.trim_end_matches([':', '.']);
            let path = self.index.path(route.file).as_str();
            let is_in_namespace = path.contains(short_route_name(namespace));
            let rank = (
                namespace.is_empty(),
                is_in_namespace,
                self.shared_folders(file, route.file),
                route.takes(request.verb),
                Reverse(route.position),
            );
            let is_reachable =
                self.can_request(file, route) && self.are_of_one_family(file, route.file);
            is_reachable.then_some((rank, route))
        });
        let (_, named) = named.max_by_key(|&(rank, _)| rank)?;
        if named.takes(request.verb) {
            return Some(named);
        }
        let mut others = table.listed(table.by_last_literal.get(named.pattern.last_literal()));
        others.find(|it| it.path == named.path && it.takes(request.verb))
    }

    /// The routes that a test declares are its own.
    fn can_request(&self, file: FileId, route: &MountedRoute) -> bool {
        route.file == file || !self.index.role(route.file).is_test
    }
}

/// Most requests are ruled out without the table, since they lack the route's word.
fn may_reach(request: &Request, route: &MountedRoute) -> bool {
    let word = route.pattern.last_literal();
    route.takes(request.verb)
        && match &request.url.0[..] {
            [UrlPart::Text(url)] => url.contains(word) || url.to_lowercase().contains(word),
            _ => true,
        }
}
