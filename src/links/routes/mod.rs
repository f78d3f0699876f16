//! The repository's HTTP routes with their whole paths, their handlers, and the code that requests
//! them. The table is made when a query first meets a route or a request.

mod handlers;
mod mounts;
mod requests;
mod urls;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::fmt;

use foldhash::HashMap;

use super::Links;
use crate::index::{Field, FileId, keys};
use crate::lang::nearness_of;
use crate::lang::web::{Fit, Pattern, Requested, Verb, short_route_name};
pub use handlers::HandledRoute;
use mounts::Mounts;

pub struct RouteTable {
    /// In the order of their paths and lines.
    routes: Vec<MountedRoute>,
    by_last_literal: HashMap<String, Vec<usize>>,
    by_short_name: HashMap<String, Vec<usize>>,
    by_file: HashMap<FileId, std::ops::Range<usize>>,
    /// The route of each request that was followed, by its file and its number there.
    reached: RefCell<HashMap<(FileId, usize), Option<usize>>>,
}

/// A route that is mounted twice is two of these.
pub struct MountedRoute {
    /// In the table.
    position: usize,
    pub file: FileId,
    /// As an index into the file's routes.
    number: usize,
    pub line: u32,
    /// `None` for any.
    pub verb: Option<Verb>,
    pub path: String,
    name: String,
    pattern: Pattern,
}

impl RouteTable {
    fn new(links: &Links) -> RouteTable {
        let index = links.index;
        let mut files: Vec<FileId> = index.files_with(Field::Members, keys::ROUTES).collect();
        files.retain(|&it| !index.role(it).is_derived);
        files.sort_by_key(|&it| index.path_order(it));
        let mut mounts = Mounts::new(links, &files);
        let mut table = RouteTable {
            routes: Vec::new(),
            by_last_literal: HashMap::default(),
            by_short_name: HashMap::default(),
            by_file: HashMap::default(),
            reached: RefCell::default(),
        };
        for file in files {
            let first = table.routes.len();
            for (number, route) in links.facts(file).routes.iter().enumerate() {
                if links.lacks_action(file, route) {
                    continue;
                }
                for written in mounts.paths_of(file, route) {
                    let (path, pattern) = urls::shown_and_parsed(&written);
                    table.add(MountedRoute {
                        position: table.routes.len(),
                        file,
                        number,
                        line: route.line,
                        verb: route.verb,
                        path,
                        name: route.name.clone(),
                        pattern,
                    });
                }
            }
            table.by_file.insert(file, first..table.routes.len());
        }
        table
    }

    fn add(&mut self, route: MountedRoute) {
        let at = route.position;
        let literal = route.pattern.last_literal().to_owned();
        self.by_last_literal.entry(literal).or_default().push(at);
        if !route.name.is_empty() {
            let name = short_route_name(&route.name).to_owned();
            self.by_short_name.entry(name).or_default().push(at);
        }
        self.routes.push(route);
    }

    fn of_file(&self, file: FileId) -> &[MountedRoute] {
        let range = self.by_file.get(&file).cloned();
        &self.routes[range.unwrap_or_default()]
    }

    fn listed<'t>(
        &'t self,
        numbers: Option<&'t Vec<usize>>,
    ) -> impl Iterator<Item = &'t MountedRoute> {
        numbers.into_iter().flatten().map(|&at| &self.routes[at])
    }

    /// Whatever their verbs.
    fn fitting(&self, url: &Requested) -> Vec<(Fit, &MountedRoute)> {
        let mut literals: Vec<&str> = url.literals().chain([""]).collect();
        literals.sort_unstable();
        literals.dedup();
        let mut fitting = Vec::new();
        for literal in literals {
            for route in self.listed(self.by_last_literal.get(literal)) {
                fitting.extend(route.pattern.fit(url).map(|fit| (fit, route)));
            }
        }
        fitting
    }
}

impl MountedRoute {
    pub fn has_literal(&self) -> bool {
        !self.pattern.last_literal().is_empty()
    }

    /// A server answers `HEAD` as it does `GET`.
    fn takes(&self, verb: Option<Verb>) -> bool {
        self.verb
            .zip(verb)
            .is_none_or(|(own, asked)| own == asked || (own == Verb::Get && asked == Verb::Head))
    }
}

impl fmt::Display for MountedRoute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verb.map_or("ANY", Verb::name), self.path)
    }
}

impl Links<'_> {
    fn route_table(&self) -> &RouteTable {
        self.route_table.get_or_init(|| RouteTable::new(self))
    }

    pub fn routes_declared_in(&self, file: FileId) -> &[MountedRoute] {
        if self.facts(file).routes.is_empty() {
            return &[];
        }
        self.route_table().of_file(file)
    }

    /// The routes that answer a URL that someone typed: the best, and without a verb, the others of
    /// its path.
    pub fn routes_for(&self, verb: Option<Verb>, url: &str) -> Vec<&MountedRoute> {
        // Whoever types a URL means this repository's, whatever its host.
        let path = match url.split_once("://") {
            Some((_, rest)) => rest.find('/').map_or("/", |at| &rest[at..]),
            None => url,
        };
        let Some(url) = Requested::new(path) else {
            return Vec::new();
        };
        let mut fitting = self.route_table().fitting(&url);
        fitting.retain(|(_, route)| route.takes(verb));
        fitting.sort_by_key(|&(fit, route)| {
            let is_secondary = self.index.role(route.file).is_secondary();
            let is_other_verb = verb.is_some() && route.verb != verb;
            let place = (self.index.path_order(route.file), route.line);
            (
                !fit.is_specific(),
                is_secondary,
                Reverse(fit),
                is_other_verb,
                route.verb,
                place,
            )
        });
        let best = fitting.first().map(|&(fit, _)| fit);
        let equals = fitting
            .into_iter()
            .take_while(|&(fit, _)| Some(fit) == best);
        equals.map(|(_, route)| route).collect()
    }

    /// Those that share the most words with a URL, for a hint.
    pub fn routes_like(&self, url: &str) -> Vec<&MountedRoute> {
        let words: Vec<String> = crate::lang::web::literal_segments(url).collect();
        let mut scored = Vec::new();
        for route in &self.route_table().routes {
            let own: Vec<String> = crate::lang::web::literal_segments(&route.path).collect();
            let shared = own.iter().filter(|it| words.contains(it)).count();
            if shared > 0 && !self.index.role(route.file).is_test {
                scored.push(((Reverse(shared), own.len()), route));
            }
        }
        scored.sort_by_key(|&(score, _)| score);
        scored.into_iter().map(|(_, route)| route).collect()
    }

    fn shared_folders(&self, a: FileId, b: FileId) -> usize {
        nearness_of(self.index.path_order(a), self.index.path_order(b))
    }
}
