//! Chooses among routes of about the same length. The shortest is often a special case that skips a
//! step, so the one is taken that has most in common with the rest.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{FlowGraph, Link, Node};
use crate::lang::{Symbol, Usage};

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

pub struct ChosenRoute {
    pub links: Vec<Link>,
    /// On the other routes, and not on this one.
    pub bypassed: Vec<Node>,
}

struct Route<'a> {
    links: Vec<&'a Link>,
    cost: u32,
}

/// The nodes between the ends of some routes, and how much the best of those counts.
struct Passage {
    nodes: Vec<Node>,
    weight: f32,
}

impl Route<'_> {
    fn inner_nodes(&self) -> impl Iterator<Item = Node> {
        self.links[1..].iter().map(|link| link.from)
    }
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
        penalty: impl Fn(Node) -> Option<u32>,
        limit: u32,
    ) -> Vec<Route<'_>> {
        let mut found = Vec::new();
        let mut pending = vec![Route {
            links: Vec::new(),
            cost: 0,
        }];
        for _ in 0..MAX_STEPS {
            if found.len() >= MAX_ROUTES {
                break;
            }
            let Some(Route { links, cost }) = pending.pop() else {
                break;
            };
            let here = links.last().map_or(start, |link| link.to);
            if !links.is_empty()
                && let Some(penalty) = penalty(here)
                && cost + penalty <= limit
            {
                let cost = cost + penalty;
                found.push(Route { links, cost });
                continue;
            }
            let Some(onward) = self.links.get(&here) else {
                continue;
            };
            for (link, step) in onward.iter().rev() {
                if cost + step <= limit
                    && link.to != start
                    && links.iter().all(|it| it.to != link.to)
                {
                    pending.push(Route {
                        links: [&links[..], &[link]].concat(),
                        cost: cost + step,
                    });
                }
            }
        }
        found
    }
}

/// How much dearer than the cheapest a route may be. A short one has no step to skip.
pub fn slack(calls: usize) -> u32 {
    if calls >= 4 { 20 } else { 4 }
}

impl FlowGraph<'_> {
    /// `cost` is that of the cheapest route, from its first link on.
    pub(super) fn choose(
        &self,
        cheapest: Vec<Link>,
        cost: u32,
        seen: &Explored,
        penalty: impl Fn(Node) -> Option<u32>,
    ) -> ChosenRoute {
        let start = cheapest[0].from;
        let routes = seen.routes(start, penalty, cost + slack(cheapest.len()));
        let passages = passages(&routes, cost);
        let shares = shares_by_node(&passages);
        let best = routes.iter().rev().max_by_key(|route| {
            let usual_nodes = route.inner_nodes().filter(|node| shares[node] > 0.5);
            let steps = route.links.iter();
            let handlers = steps.filter(|link| self.handles_what_is_made_in(start, link.to));
            (
                usual_nodes.count(),
                Reverse(route.links.len()),
                handlers.count(),
                Reverse(route.cost),
            )
        });
        let links = match best {
            Some(route) => route.links.iter().copied().cloned().collect(),
            None => cheapest,
        };
        let mut bypassed = Vec::new();
        for &node in passages.iter().flat_map(|passage| &passage.nodes) {
            if !bypassed.contains(&node) && links.iter().all(|it| it.from != node) {
                bypassed.push(node);
            }
        }
        ChosenRoute { links, bypassed }
    }

    /// Whether `node` is a method of a type that `start` constructs, or takes one.
    fn handles_what_is_made_in(&self, start: Node, node: Node) -> bool {
        let own = self.links.facts(start.file);
        let theirs = self.links.facts(node.file);
        let Some(number) = node.symbol else {
            return false;
        };
        own.calls.iter().any(|call| {
            call.usage == Usage::Call
                && start.holds(call.within, call.line)
                && handles(theirs.symbol(number), &call.name)
        })
    }
}

fn handles(symbol: &Symbol, type_name: &str) -> bool {
    symbol.owner().map(Symbol::last_name) == Some(type_name)
        || symbol
            .arity
            .as_ref()
            .is_some_and(|it| it.takes_a(type_name))
}

/// Routes that differ only in the definition that they end on count once.
fn passages(routes: &[Route], least_cost: u32) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    for route in routes {
        let nodes: Vec<Node> = route.inner_nodes().collect();
        let weight = 0.5f32.powf(route.cost.saturating_sub(least_cost) as f32 / HALVING_COST);
        match passages.iter_mut().find(|known| known.nodes == nodes) {
            Some(known) => known.weight = known.weight.max(weight),
            None => passages.push(Passage { nodes, weight }),
        }
    }
    passages
}

/// How much of all the weight passes through each node.
fn shares_by_node(passages: &[Passage]) -> HashMap<Node, f32> {
    let total: f32 = passages.iter().map(|passage| passage.weight).sum();
    let mut shares: HashMap<Node, f32> = HashMap::default();
    for passage in passages {
        for &node in &passage.nodes {
            *shares.entry(node).or_default() += passage.weight / total;
        }
    }
    shares
}
