//! Reads routes, mounts and requests from a file's tokens, by its language's [`Routing`].

mod annotations;
mod calls;
mod handlers;
mod loops;
mod requests;
mod resources;
mod routers;
mod routes;
mod urls;

use foldhash::HashMap;

use super::context::ContextReader;
use super::expressions::Evaluator;
use super::syntax::{Syntax, Tokens};
use crate::lang::Usage;
use crate::lang::web::{Does, MAX_PER_FILE, Routing, Verb, WebFacts};
use loops::Round;
use routers::Place;

struct WebReader<'a> {
    file: &'a ContextReader<'a>,
    evaluator: &'a Evaluator<'a>,
    syntax: &'a Syntax<'a>,
    routing: &'static Routing,
    /// The arguments of the calls that give a prefix to the routes in them, outer ones first.
    groups: Vec<(Tokens, Place)>,
    /// Of the loop around the call that is being read.
    round: Round<'a>,
    facts: WebFacts,
}

impl ContextReader<'_> {
    pub fn web_facts(&self) -> WebFacts {
        let routing = self.file.grammar.routing;
        if routing.calls.is_empty() {
            return WebFacts::default();
        }
        let mut reader = WebReader {
            file: self,
            evaluator: self.evaluator,
            syntax: self.file.syntax,
            routing,
            groups: Vec::new(),
            round: Round::new(),
            facts: WebFacts::default(),
        };
        reader.read_constants();
        reader.read_annotations();
        reader.read_calls();
        reader.read_router_variables();
        reader.read_required_files();
        let mut facts = reader.facts;
        if facts.routes.is_empty() && facts.mounts.is_empty() {
            facts.constants.retain(|(_, url)| url.has_slash());
        }
        facts.routes.sort_by_key(|it| it.line);
        facts.routes.truncate(MAX_PER_FILE);
        facts
    }
}

impl WebReader<'_> {
    fn read_calls(&mut self) {
        let syntax = self.syntax;
        let mut known = HashMap::default();
        let mut plain_calls = Vec::new();
        let mut names_a_router = false;
        for (&item, &usage) in &self.file.file.found.uses {
            let Some(name) = syntax.tokens_of(item).last() else {
                continue;
            };
            let rule = *known
                .entry(syntax.word(name))
                .or_insert_with(|| self.rule(name));
            names_a_router |= matches!(rule, Some((Does::Router | Does::Group, _)));
            if usage != Usage::Call || self.is_full() {
                continue;
            }
            match rule {
                Some(_) if self.is_annotation(name) => {}
                Some((Does::Request, verb)) => self.read_request(name, verb),
                Some((does, verb)) => self.read_each_round(name, does, verb),
                None => plain_calls.push(name),
            }
        }
        for name in plain_calls {
            self.read_request_with_verb(name);
            if names_a_router && !self.is_full() {
                self.read_passed_router(name);
            }
        }
    }

    fn read_each_round(&mut self, name: usize, does: Does, verb: Option<Verb>) {
        for round in self.rounds(name) {
            self.round = round;
            if !self.is_full() {
                self.read_call(name, does, verb);
            }
        }
        self.round.clear();
    }

    fn read_call(&mut self, name: usize, does: Does, verb: Option<Verb>) {
        match does {
            Does::Route
            | Does::RouteForGet
            | Does::RouteByRegex
            | Does::RouteOrTree
            | Does::RouteOfVerbs => {
                self.read_route(name, does, verb);
            }
            Does::RouteOrRequest => {
                let is_a_route = self.read_route(name, does, verb);
                if !is_a_route {
                    self.read_request(name, verb);
                }
            }
            Does::Resource(resource) => self.read_resource(name, resource),
            Does::Group | Does::Mount => self.read_mount(name, does),
            Does::MountLabelled(label, path) => self.read_labelled_mount(name, label, path),
            Does::Extension => self.read_extension(name),
            Does::GlobalPrefix => self.read_global_prefix(name),
            _ => {}
        }
    }

    fn is_full(&self) -> bool {
        let facts = &self.facts;
        let longest = facts.routes.len().max(facts.mounts.len());
        longest.max(facts.requests.len()).max(self.groups.len()) >= MAX_PER_FILE
    }

    fn rule(&self, name: usize) -> Option<(Does, Option<Verb>)> {
        Does::of(self.routing.calls, self.syntax.word(name))
    }

    fn does(&self, name: usize) -> Option<Does> {
        self.rule(name).map(|(does, _)| does)
    }

    fn line(&self, token: usize) -> u32 {
        self.syntax.line(self.syntax.item_of(token))
    }

    fn within(&self, token: usize) -> Option<u32> {
        self.evaluator.scopes.symbol(self.syntax.item_of(token))
    }
}
