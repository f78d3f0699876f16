//! Follows a router outwards through the places where it is mounted, for the prefixes of its routes.

use foldhash::HashMap;

use crate::index::FileId;
use crate::lang::Files;
use crate::lang::web::{Does, Route, Router, Url, UrlPart};
use crate::links::names::outwards;
use crate::links::{Links, Target, owner_of};

/// A router that is mounted in more ways has only the first.
const MAX_PREFIXES: usize = 8;
const MAX_DEPTH: usize = 24;

#[derive(Clone, PartialEq, Eq, Hash)]
enum RouterKey {
    Local(FileId, u32),
    /// A variable, a function or a class, by its qualified name.
    Named(FileId, String),
    File(FileId),
    Controllers(&'static str),
}

#[derive(Clone)]
struct Mounted {
    /// `None` for the router's own prefix.
    parent: Option<Vec<RouterKey>>,
    prefix: Url,
    replaces_own_prefix: bool,
}

pub struct Mounts<'a, 'index> {
    links: &'a Links<'index>,
    by_child: HashMap<RouterKey, Vec<Mounted>>,
    prefixes: HashMap<Vec<RouterKey>, Vec<Url>>,
}

impl<'a, 'index> Mounts<'a, 'index> {
    pub fn new(links: &'a Links<'index>, files: &[FileId]) -> Mounts<'a, 'index> {
        let mut mounts = Mounts {
            links,
            by_child: HashMap::default(),
            prefixes: HashMap::default(),
        };
        for &file in files {
            mounts.add_those_of(file, files);
        }
        mounts
    }

    fn add_those_of(&mut self, file: FileId, all: &[FileId]) {
        let index = self.links.index;
        let facts = self.links.facts(file);
        for mount in facts.mounts.iter() {
            let scope = facts.scope(mount.within);
            let mut children = self.own_keys(file, scope, &mount.child);
            if children.is_empty() {
                children = self.extensions(file, &mount.child, all);
            }
            // A test may mount a router of the source anywhere.
            if index.role(file).is_secondary() {
                children.retain(|it| it.file().is_some_and(|it| index.role(it).is_secondary()));
            }
            if children.is_empty() {
                continue;
            }
            let mounted = Mounted {
                parent: mount.parent.as_ref().map(|it| self.keys(file, scope, it)),
                prefix: self.links.expanded(file, scope, &mount.prefix),
                replaces_own_prefix: mount.replaces_own_prefix,
            };
            for child in children {
                self.by_child
                    .entry(child)
                    .or_default()
                    .push(mounted.clone());
            }
        }
    }

    /// A method that extends a library's router is known by its name alone.
    fn extensions(&self, file: FileId, router: &Router, all: &[FileId]) -> Vec<RouterKey> {
        let links = self.links;
        let mut keys = Vec::new();
        let (Router::Named(method), Some(grammar)) = (router, links.grammar(file)) else {
            return keys;
        };
        if let Some((Does::Extension, _)) = Does::of(grammar.routing.calls, &method.name) {
            for &home in all.iter().filter(|&&it| links.are_of_one_family(file, it)) {
                let facts = links.facts(home);
                let named = facts.symbols.iter().filter(|it| it.name() == method.name);
                keys.extend(named.map(|it| RouterKey::Named(home, it.qualified.clone())));
            }
        }
        keys
    }

    /// None if the file only looks like one with a route.
    pub fn paths_of(&mut self, file: FileId, route: &Route) -> Vec<Url> {
        let links = self.links;
        if let Router::Project(marker) = &route.on
            && !self.is_a_file(marker)
        {
            return Vec::new();
        }
        let facts = links.facts(file);
        let scope = facts.scope(route.within);
        let own = links.expanded(file, scope, &route.path);
        let prefixes = self.prefixes(&self.keys(file, scope, &route.on), MAX_DEPTH);
        let mut paths: Vec<Url> = prefixes.iter().map(|it| it.join(&own)).collect();
        for part in paths.iter_mut().flat_map(|it| &mut it.0) {
            if let UrlPart::Text(text) = part
                && let Some((grammar, number)) = links.grammar(file).zip(route.within)
                && let Some(filled) = (grammar.routing.fill_in)(text, facts.symbol(number))
            {
                *text = filled;
            }
        }
        paths
    }

    fn is_a_file(&self, without_extension: &str) -> bool {
        let without_extension = without_extension.trim_start_matches('/');
        let name = crate::repo::file_name(without_extension);
        let namesakes = self.links.index.namesakes(name);
        namesakes
            .iter()
            .any(|it| it.as_str().starts_with(without_extension))
    }

    /// `keys` are the ways in which one router may be mounted. The first that is gives the prefixes.
    fn prefixes(&mut self, keys: &[RouterKey], depth: usize) -> Vec<Url> {
        if let Some(known) = self.prefixes.get(keys) {
            return known.clone();
        }
        // A router that is mounted on itself has no prefix along that way.
        self.prefixes.insert(keys.to_vec(), Vec::new());
        let mut inner = vec![Url::default()];
        for key in keys.iter().take_while(|_| depth > 0) {
            let all = self.by_child.get(key).cloned().unwrap_or_default();
            let own = all.iter().filter(|it| it.parent.is_none());
            let with_own = product(own.map(|it| &it.prefix), &inner);
            let with_own = if with_own.is_empty() {
                inner.clone()
            } else {
                with_own
            };
            let mut outer = Vec::new();
            for mounted in &all {
                let Some(parent) = &mounted.parent else {
                    continue;
                };
                let rest = if mounted.replaces_own_prefix {
                    &inner
                } else {
                    &with_own
                };
                let below = product([&mounted.prefix], rest);
                for prefix in product(&self.prefixes(parent, depth - 1), &below) {
                    if outer.len() < MAX_PREFIXES && !outer.contains(&prefix) {
                        outer.push(prefix);
                    }
                }
            }
            if !outer.is_empty() {
                inner = outer;
                break;
            }
            inner = with_own;
        }
        self.prefixes.insert(keys.to_vec(), inner.clone());
        inner
    }

    /// The router itself, then what holds it and may be mounted in its place.
    fn keys(&self, file: FileId, scope: &str, router: &Router) -> Vec<RouterKey> {
        if matches!(router, Router::Root | Router::Project(_)) {
            return Vec::new();
        }
        let mut keys = self.own_keys(file, scope, router);
        if *router == Router::Controller {
            keys.extend(self.own_keys(file, scope, &Router::Controllers));
            return keys;
        }
        let home = keys.first().and_then(RouterKey::file).unwrap_or(file);
        if home == file {
            keys.extend(outwards(scope).map(|it| RouterKey::Named(file, it.to_owned())));
        }
        keys.push(RouterKey::File(home));
        keys
    }

    fn own_keys(&self, file: FileId, scope: &str, router: &Router) -> Vec<RouterKey> {
        let links = self.links;
        let targets = match router {
            Router::Local(token) => return vec![RouterKey::Local(file, *token)],
            Router::Controllers => {
                let family = links.grammar(file).map(|it| it.family);
                return Vec::from_iter(family.map(RouterKey::Controllers));
            }
            Router::Controller => return Vec::from_iter(self.class_with_prefix(file, scope)),
            Router::Named(named) => {
                links.targets_named(file, scope, named.on.as_ref(), &named.name)
            }
            Router::File(ending) => links.modules_ending_with(file, ending),
            Router::Module(name) => links.module(file, name),
            Router::Around | Router::Project(_) | Router::Root => Vec::new(),
        };
        let mut keys = Vec::new();
        for target in targets {
            let exported = match target {
                Target::Module(module) => links.default_export(module),
                _ => Vec::new(),
            };
            let all = exported.iter().chain([&target]);
            keys.extend(all.filter_map(|it| self.key_of(it)));
        }
        keys.dedup();
        keys
    }

    /// The class of a method, or else the nearest of its bases that has a prefix.
    fn class_with_prefix(&self, file: FileId, method: &str) -> Option<RouterKey> {
        let class = Target::Symbol(file, owner_of(method)?.into());
        let own = self.key_of(&class)?;
        if self.by_child.contains_key(&own) {
            return Some(own);
        }
        let bases = self.links.ancestors(&class);
        let mut inherited = bases.iter().rev().filter_map(|it| self.key_of(it));
        inherited.find(|it| self.by_child.contains_key(it))
    }

    fn key_of(&self, target: &Target) -> Option<RouterKey> {
        match target {
            Target::Module(file) => Some(RouterKey::File(*file)),
            other => {
                let (file, qualified) = self.links.definition_of(other)?;
                Some(RouterKey::Named(file, qualified))
            }
        }
    }
}

impl RouterKey {
    fn file(&self) -> Option<FileId> {
        match self {
            RouterKey::Local(file, _) | RouterKey::Named(file, _) | RouterKey::File(file) => {
                Some(*file)
            }
            RouterKey::Controllers(_) => None,
        }
    }
}

fn product<'u>(prefixes: impl IntoIterator<Item = &'u Url>, rests: &[Url]) -> Vec<Url> {
    let prefixes = prefixes.into_iter();
    let joined = prefixes.flat_map(|prefix| rests.iter().map(|rest| prefix.join(rest)));
    joined.take(MAX_PREFIXES).collect()
}
