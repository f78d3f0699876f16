//! Which router an expression stands for, and where routers are mounted.

use super::WebReader;
use super::calls::{Arguments, ChainLink};
use crate::lang::engine::operands::Origin;
use crate::lang::engine::syntax::Tokens;
use crate::lang::web::{Does, Mount, Router, Url};
use crate::lang::{Meaning, Reference, Step, Value};
use crate::text::is_listed;

/// How many variables are looked through.
const MAX_HOPS: usize = 12;

/// A router, with what the calls so far give to the routes that are added to it.
#[derive(Clone)]
pub struct Place {
    pub router: Router,
    pub prefix: Url,
    /// The prefix is a route's whole path, so that only its handlers follow.
    pub is_whole_path: bool,
    pub name_prefix: String,
    pub controller: Option<Value>,
    /// The function whose result it is.
    made_by: Option<Reference>,
}

impl Place {
    pub fn of(router: Router) -> Place {
        Place {
            router,
            prefix: Url::default(),
            is_whole_path: false,
            name_prefix: String::new(),
            controller: None,
            made_by: None,
        }
    }
}

impl WebReader<'_> {
    /// What the call at `name` is made on.
    pub fn place_of_call(&self, name: usize) -> Place {
        self.place(self.start_of_chain(name)..name, MAX_HOPS)
    }

    fn place(&self, value: Tokens, hops: usize) -> Place {
        let syntax = self.syntax;
        let mut starts = value.clone();
        let is_prefix = |word| word == "&" || self.evaluator.is_prefix_word(word);
        let start = starts.find(|&it| !is_prefix(syntax.word(it)));
        let chain = start.map_or(Vec::new(), |it| self.chain(it, value.end));
        if chain.is_empty() || hops == 0 {
            return self.surrounding_place(value.start);
        }
        let first_call = chain.iter().position(|it| it.is_called);
        let (names, calls) = chain.split_at(first_call.unwrap_or(chain.len()));
        let mut place = self.start_of_place(names, calls.first(), hops - 1);
        for call in calls.iter().filter(|it| it.is_called) {
            self.apply_call(call.name, &mut place);
        }
        place
    }

    fn start_of_place(&self, names: &[ChainLink], call: Option<&ChainLink>, hops: usize) -> Place {
        let syntax = self.syntax;
        let does = call.and_then(|it| self.does(it.name));
        let is_on_a_router = call.is_none() || does.is_some_and(|it| !matches!(it, Does::Router));
        let mut names = names;
        if let [before @ .., last] = names
            && !before.is_empty()
            && matches!(self.does(last.name), Some(Does::Same))
        {
            names = before;
        }
        let mut place = match names {
            [.., last] if self.routing.facade == Some(syntax.word(last.name)) => {
                return self.surrounding_place(last.name);
            }
            [only] if self.evaluator.is_local(only.name) => {
                match self.evaluator.origin(only.name) {
                    Some(Origin::Expression(start)) => self.place(self.expression_at(start), hops),
                    _ => self.surrounding_place(only.name),
                }
            }
            [.., last] if is_on_a_router => {
                let named = self.evaluator.reference(last.name);
                Place::of(named.map_or(Router::Around, Router::Named))
            }
            _ => Place::of(Router::Local(call.map_or(0, |it| it.name as u32))),
        };
        if let Some(call) = call.filter(|_| !is_on_a_router) {
            place.made_by = self.evaluator.reference(call.name);
        }
        place
    }

    /// That of the innermost group around the token.
    fn surrounding_place(&self, token: usize) -> Place {
        let mut groups = self.groups.iter().rev();
        match groups.find(|(span, _)| span.contains(&token)) {
            Some((_, place)) => place.clone(),
            None => Place::of(Router::Around),
        }
    }

    fn apply_call(&self, name: usize, place: &mut Place) {
        let Some(does) = self.does(name) else {
            return;
        };
        if !matches!(
            does,
            Does::Router | Does::Group | Does::Mount | Does::Name | Does::Controller
        ) {
            return;
        }
        let arguments = self.arguments(name);
        match (does, &arguments.positional[..]) {
            (Does::Router, _) => {
                let stated = arguments.labelled(self.routing.prefixes);
                place.prefix = stated.and_then(|it| self.url(it)).unwrap_or_default();
            }
            (Does::Group, _) => self.apply_options(&arguments, place),
            (Does::Mount, [only]) if self.literal_at(only.start).is_some() => {
                self.apply_options(&arguments, place);
                place.is_whole_path = true;
            }
            (Does::Name, [only]) => place.name_prefix.extend(self.string(only.clone())),
            (Does::Controller, [only]) => place.controller = self.class_named(only.clone()),
            _ => {}
        }
    }

    fn apply_options(&self, arguments: &Arguments, place: &mut Place) {
        if let Some(prefix) = self.prefix_in(arguments) {
            place.prefix = place.prefix.join(&prefix);
        }
        let name = arguments.labelled(self.routing.names);
        place
            .name_prefix
            .extend(name.and_then(|it| self.string(it)));
        if let Some(class) = arguments.labelled("controller") {
            place.controller = self.class_named(class);
        }
    }

    fn prefix_in(&self, arguments: &Arguments) -> Option<Url> {
        if let Some(labelled) = arguments.labelled(self.routing.prefixes) {
            return self.url(labelled);
        }
        let first = arguments.first()?;
        let url = self.url(first.clone())?;
        let is_text = url.texts().next().is_some() && self.file_in(&url).is_none();
        // A bare name may as well be a router or a middleware.
        let name = self.syntax.word(first.end - 1);
        let lower = name.to_lowercase();
        let is_named_so = ["prefix", "path", "url"]
            .iter()
            .any(|it| lower.ends_with(it));
        let is_constant = name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
        (is_text || is_named_so || is_constant).then_some(url)
    }

    /// The end of a source file's path, as in `__DIR__ . '/../routes/api.php'`.
    fn file_in(&self, url: &Url) -> Option<Router> {
        let written = url.texts().last()?;
        let ending = written.rsplit(['}']).next()?.rsplit("./").next()?;
        let path = crate::repo::RepoPath::within("", ending.trim_start_matches('/'))?;
        let is_source = !path.extension().is_empty()
            && crate::lang::family(&path) == Some(self.evaluator.grammar.family);
        is_source.then(|| Router::File(path.as_str().to_owned()))
    }

    pub fn read_mount(&mut self, name: usize, does: Does) {
        let arguments = self.arguments(name);
        let prefix = self.prefix_in(&arguments);
        if self.start_of_chain(name) == name
            && !prefix.as_ref().is_some_and(|it| it.starts_with("/"))
        {
            return;
        }
        let mut place = self.place_of_call(name);
        self.apply_options(&arguments, &mut place);
        let is_closure = |it: &Tokens| self.evaluator.closure_at(it.start).is_some();
        if let Some(closure) = arguments.positional.iter().find(|it| is_closure(it)) {
            self.groups.push((closure.clone(), place));
            return;
        }
        if matches!(does, Does::Group) {
            return;
        }
        let label = self.routing.replacing_prefix;
        let replaces = label.is_some_and(|it| arguments.labelled(it).is_some());
        let is_labelled = arguments.labelled(self.routing.prefixes).is_some();
        let children = arguments.positional.iter();
        for value in children.skip(usize::from(prefix.is_some() && !is_labelled)) {
            for child in self.routers_in(value.clone()) {
                self.mount(&place, child, replaces, name);
            }
        }
    }

    /// What an `include(..)` holds lies under `place`.
    pub fn read_include(&mut self, name: usize, place: Place) {
        let arguments = self.arguments(name).positional;
        // The last, since `StripPrefix` repeats the path first.
        let Some(value) = arguments.last() else {
            return;
        };
        let is_tuple = self.syntax.word(value.start) == "(";
        let value = match self.one_or_more(value.clone()).first() {
            Some(first) if is_tuple => first.clone(),
            _ => value.clone(),
        };
        if self.table(value.clone()).is_some() {
            self.groups.push((value, place));
        } else if self.literal_at(value.start).is_some() {
            let module = self.string(value).unwrap_or_default();
            self.mount(&place, Router::Module(module), false, name);
        } else {
            for child in self.routers_in(value) {
                self.mount(&place, child, false, name);
            }
        }
    }

    fn routers_in(&self, value: Tokens) -> Vec<Router> {
        if self.evaluator.means(value.start, Meaning::Requires) {
            let module = self.arguments(value.start).first();
            return Vec::from_iter(module.and_then(|it| self.string(it)).map(Router::Module));
        }
        if let Some(file) = self.url(value.clone()).and_then(|it| self.file_in(&it)) {
            return vec![file];
        }
        let place = self.place(value, MAX_HOPS);
        let mut routers = Vec::from_iter(place.made_by.map(Router::Named));
        if matches!(place.router, Router::Local(_) | Router::Named(_)) {
            routers.push(place.router);
        }
        routers
    }

    pub fn mount(&mut self, place: &Place, child: Router, replaces_own_prefix: bool, at: usize) {
        self.facts.mounts.push(Mount {
            parent: Some(place.router.clone()),
            child,
            prefix: place.prefix.clone(),
            replaces_own_prefix,
            within: self.within(at),
        });
    }

    pub fn read_labelled_mount(&mut self, name: usize, label: &str, path: &str) {
        let arguments = self.arguments(name);
        let stated = arguments.labelled(&format!("{label}Prefix"));
        let mut place = Place::of(Router::Root);
        place.prefix = stated
            .and_then(|it| self.url(it))
            .unwrap_or(Url::text(path));
        let files = arguments.labelled(label).map(|it| self.one_or_more(it));
        for value in files.into_iter().flatten() {
            for child in self.routers_in(value) {
                self.mount(&place, child, false, name);
            }
        }
    }

    /// The routes of a file that is run in place lie where its `require` stands.
    pub fn read_required_files(&mut self) {
        if self.routing.facade.is_none() || (self.groups.is_empty() && self.facts.routes.is_empty())
        {
            return;
        }
        for &import in &self.file.file.found.imports {
            let all = self.syntax.tokens_of(import);
            let value = self.one_or_more(all.start + 1..all.end).pop();
            if let Some(file) = value.and_then(|it| self.file_in(&self.url(it)?)) {
                self.mount(&self.surrounding_place(all.start), file, false, all.start);
            }
        }
    }

    pub fn read_global_prefix(&mut self, name: usize) {
        let mut place = Place::of(Router::Root);
        let stated = self.arguments(name).first();
        place.prefix = stated.and_then(|it| self.url(it)).unwrap_or_default();
        self.mount(&place, Router::Controllers, false, name);
    }

    pub fn read_extension(&mut self, name: usize) {
        let start = self.start_of_chain(name);
        if start < name
            && self.is_router(start..name - 1)
            && let Some(method) = self.evaluator.reference(name)
        {
            self.mount(
                &self.place_of_call(name),
                Router::Named(method),
                false,
                name,
            );
        }
    }

    /// A function that is given a router adds its routes there.
    pub fn read_passed_router(&mut self, name: usize) {
        for value in self.arguments(name).positional {
            if self.is_made_as_a_router(value.clone())
                && let Some(function) = self.evaluator.reference(name)
            {
                let place = self.place(value, MAX_HOPS);
                self.mount(&place, Router::Named(function), false, name);
            }
        }
    }

    /// One at the top of a file goes by its name, so its prefix is stated apart from its routes.
    pub fn read_router_variables(&mut self) {
        let syntax = self.syntax;
        for variable in self.file.file.found.variables.values() {
            let Some(value) = variable.value.map(|it| syntax.tokens_of(it)) else {
                continue;
            };
            let name = syntax.tokens_of(variable.name).end.wrapping_sub(1);
            if !syntax.word(value.end.wrapping_sub(1)).ends_with(')')
                || self
                    .evaluator
                    .owner_of(variable, self.file.blocks)
                    .is_none()
                || !self.is_made_as_a_router(value.clone())
            {
                continue;
            }
            let place = self.place(value, MAX_HOPS);
            let Some(child) = self.evaluator.reference(name) else {
                continue;
            };
            if !place.prefix.is_empty() && !self.is_full() {
                self.facts.mounts.push(Mount {
                    parent: Some(place.router).filter(|it| matches!(it, Router::Named(_))),
                    child: Router::Named(child),
                    prefix: place.prefix,
                    replaces_own_prefix: false,
                    within: self.within(name),
                });
            }
        }
    }

    /// By how it was made, by its type, or by its name.
    pub fn is_router(&self, value: Tokens) -> bool {
        let names = self.chain(value.start, value.end).into_iter();
        let mut names = names.map(|it| self.evaluator.field_name(self.syntax.word(it.name)));
        let is_named_so = names.any(|name| {
            let lower = name.to_lowercase();
            self.routing.facade == Some(name)
                || is_listed(&lower, self.routing.router_names)
                || (lower.ends_with("router") && !self.routing.router_names.is_empty())
        });
        is_named_so || self.is_made_as_a_router(value)
    }

    fn is_made_as_a_router(&self, value: Tokens) -> bool {
        if self.evaluator.closure_at(value.start).is_some() {
            return false;
        }
        let own = self.evaluator.value(value);
        let variables = &self.file.file.facts.variables;
        let held = match own.steps().next() {
            Some(Step::Name(name)) => variables.binary_search_by(|it| (*it.qualified).cmp(name)),
            _ => Err(0),
        };
        let held = held.map(|at| &variables[at].value);
        let mut steps = own.steps().chain(held.into_iter().flat_map(Value::steps));
        steps.any(|step| match step {
            Step::Name(name) | Step::Member(name) => matches!(
                Does::of(self.routing.calls, name),
                Some((Does::Router | Does::Group, _))
            ),
            _ => false,
        })
    }
}
