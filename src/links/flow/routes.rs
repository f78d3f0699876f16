//! Chooses among routes of about the same length. The shortest is often a special case that skips a
//! step, so the one is taken that has most in common with the rest.

use foldhash::HashMap;

use super::{Flow, Link, Node};
use crate::lang::Symbol;

const MAX_ROUTES: usize = 500;
const MAX_STEPS: usize = 20_000;
/// A route that costs this much more counts half.
const HALVING_COST: f32 = 10.0;

/// What the search has seen.
#[derive(Default)]
pub struct Explored {
    /// By where they start, each with its cost.
    links: HashMap<Node, Vec<(Link, u32)>>,
}

pub struct Choice {
    pub links: Vec<Link>,
    /// On the other routes, and not on this one.
    pub bypassed: Vec<Node>,
}

struct Route<'a> {
    links: Vec<&'a Link>,
    cost: u32,
}

impl Explored {
    pub fn add(&mut self, link: &Link, cost: u32) {
        let known = self.links.entry(link.from).or_default();
        if known.iter().all(|(other, _)| other.to != link.to) {
            known.push((link.clone(), cost));
        }
    }

    /// Every route from `start` to a goal within the cost, in the order of the code.
    fn routes(
        &self,
        start: Node,
        doubt: impl Fn(Node) -> Option<u32>,
        limit: u32,
    ) -> Vec<Route<'_>> {
        let (mut found, mut pending) = (
            Vec::new(),
            vec![Route {
                links: Vec::new(),
                cost: 0,
            }],
        );
        for _ in 0..MAX_STEPS {
            let Some(Route { links, cost }) = pending.pop().filter(|_| found.len() < MAX_ROUTES)
            else {
                break;
            };
            let here = links.last().map_or(start, |link| link.to);
            if let Some(doubt) =
                doubt(here).filter(|doubt| !links.is_empty() && cost + doubt <= limit)
            {
                found.push(Route {
                    links,
                    cost: cost + doubt,
                });
                continue;
            }
            let is_new = |link: &Link| link.to != start && links.iter().all(|it| it.to != link.to);
            let onward = self
                .links
                .get(&here)
                .into_iter()
                .flatten()
                .filter(|(it, step)| cost + step <= limit && is_new(it));
            pending.extend(onward.rev().map(|(link, step)| Route {
                links: [&links[..], &[link]].concat(),
                cost: cost + step,
            }));
        }
        found
    }
}

/// How much dearer than the cheapest a route may be. A short one has no step to skip.
pub fn slack(calls: usize) -> u32 {
    if calls >= 4 { 20 } else { 4 }
}

impl Flow<'_> {
    /// `cost` is that of the cheapest route, from its first link on.
    pub(super) fn choose(
        &self,
        cheapest: Vec<Link>,
        cost: u32,
        seen: &Explored,
        doubt: impl Fn(Node) -> Option<u32>,
    ) -> Choice {
        let start = cheapest[0].from;
        let routes = seen.routes(start, doubt, cost + slack(cheapest.len()));
        let between = |route: &Route| {
            route.links[1..]
                .iter()
                .map(|link| link.from)
                .collect::<Vec<_>>()
        };
        // Routes that differ only in the definition that they end on count once.
        let mut weights: Vec<(Vec<Node>, f32)> = Vec::new();
        for route in &routes {
            let (nodes, weight) = (
                between(route),
                0.5f32.powf(route.cost.saturating_sub(cost) as f32 / HALVING_COST),
            );
            match weights.iter_mut().find(|(known, _)| *known == nodes) {
                Some((_, known)) => *known = known.max(weight),
                None => weights.push((nodes, weight)),
            }
        }
        let total: f32 = weights.iter().map(|(_, weight)| weight).sum();
        let mut shares: HashMap<Node, f32> = HashMap::default();
        for (nodes, weight) in &weights {
            nodes
                .iter()
                .for_each(|&node| *shares.entry(node).or_default() += weight / total);
        }
        let typicality = |route: &Route| {
            between(route)
                .iter()
                .filter(|node| shares[node] > 0.5)
                .count()
        };
        let affinity = |route: &Route| {
            route
                .links
                .iter()
                .filter(|link| self.handles_what_is_made_in(start, link.to))
                .count()
        };
        let best = routes.iter().rev().max_by_key(|it| {
            (
                typicality(it),
                std::cmp::Reverse(it.links.len()),
                affinity(it),
                std::cmp::Reverse(it.cost),
            )
        });
        let links = best.map_or(cheapest, |route| {
            route.links.iter().copied().cloned().collect()
        });
        let mut bypassed = Vec::new();
        for &node in weights.iter().flat_map(|(nodes, _)| nodes) {
            bypassed.extend(
                (!bypassed.contains(&node) && links.iter().all(|it| it.from != node))
                    .then_some(node),
            );
        }
        Choice { links, bypassed }
    }

    /// Whether `node` is a method of a type that `start` constructs, or takes one.
    fn handles_what_is_made_in(&self, start: Node, node: Node) -> bool {
        let (own, theirs) = (self.links.facts(start.file), self.links.facts(node.file));
        let Some(symbol) = node.symbol.map(|number| theirs.symbol(number)) else {
            return false;
        };
        let is_handled = |name: &str| {
            symbol.owner().map(Symbol::last_name) == Some(name)
                || symbol.arity.as_ref().is_some_and(|it| it.takes_a(name))
        };
        own.calls.iter().any(|call| {
            call.usage == crate::lang::Usage::Call
                && start.holds(call.within, call.line)
                && is_handled(&call.name)
        })
    }
}
