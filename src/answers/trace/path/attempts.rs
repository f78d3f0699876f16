//! Decides which of the names to search between. A definition that one search has picked stays
//! picked in the next, so that the legs join up.

use crate::answers::trace::names::NamedSymbol;
use crate::links::SymbolId;
use crate::links::flow::{Endpoint, FlowGraph, Link, SearchOutcome};

/// A search between two of the names, by their positions.
pub struct Attempt {
    pub from: usize,
    pub to: usize,
    pub outcome: SearchOutcome,
}

struct Connector<'a, 'index> {
    flow: &'a FlowGraph<'index>,
    named: &'a [NamedSymbol],
}

/// One attempt for each name after the first.
pub fn connect_all(flow: &FlowGraph, named: &[NamedSymbol]) -> Vec<Attempt> {
    let connector = Connector { flow, named };
    let mut attempts = Vec::new();
    for next in 1..named.len() {
        connector.connect(next, &mut attempts);
    }
    attempts
}

/// The definition of the name at this position that a path has already passed.
pub fn picked(attempts: &[Attempt], name: usize) -> Option<SymbolId> {
    attempts.iter().find_map(|attempt| {
        let links = attempt.links()?;
        if attempt.from == name {
            links[0].from.id()
        } else if attempt.to == name {
            links.last()?.to.id()
        } else {
            None
        }
    })
}

impl Connector<'_, '_> {
    /// Joins one more name to the earlier ones: after the latest if it can, and otherwise wherever
    /// it fits.
    fn connect(&self, next: usize, attempts: &mut Vec<Attempt>) {
        let in_order = self.search(attempts, next - 1, next);
        if in_order.is_found() {
            attempts.push(in_order);
        } else if let Some(rerouted) = self.through_another_definition(attempts, next) {
            attempts.pop();
            attempts.extend(rerouted);
        } else {
            let out_of_order = self.out_of_order(attempts, next);
            attempts.push(out_of_order.unwrap_or(in_order));
        }
    }

    /// Another definition of the latest name may lead on, and be reached as well. Returns what
    /// replaces the latest attempt, and what follows it.
    fn through_another_definition(
        &self,
        attempts: &[Attempt],
        next: usize,
    ) -> Option<[Attempt; 2]> {
        let (latest, earlier) = attempts.split_last()?;
        if latest.to != next - 1 || !latest.is_found() {
            return None;
        }
        let onward = self.search(&[], next - 1, next);
        let middle = Endpoint::fixed_on(onward.links()?[0].from.id()?);
        let start = picked(earlier, latest.from).map(Endpoint::fixed_on);
        let start = start.as_ref().unwrap_or(&self.named[latest.from].end);
        let again = Attempt {
            from: latest.from,
            to: latest.to,
            outcome: self.flow.search(start, &middle),
        };
        again.is_found().then_some([again, onward])
    }

    /// From one of the two names before the latest, or else back to the first or the latest.
    fn out_of_order(&self, attempts: &[Attempt], next: usize) -> Option<Attempt> {
        let earlier = (0..next - 1).rev().take(2);
        let mut pairs: Vec<(usize, usize)> = earlier.map(|from| (from, next)).collect();
        pairs.push((next, 0));
        if next > 1 {
            pairs.push((next, next - 1));
        }
        pairs
            .into_iter()
            .map(|(from, to)| self.search(attempts, from, to))
            .find(Attempt::is_found)
    }

    fn search(&self, attempts: &[Attempt], from: usize, to: usize) -> Attempt {
        let start = picked(attempts, from).map(Endpoint::fixed_on);
        let goal = picked(attempts, to).map(Endpoint::fixed_on);
        let outcome = self.flow.search(
            start.as_ref().unwrap_or(&self.named[from].end),
            goal.as_ref().unwrap_or(&self.named[to].end),
        );
        Attempt { from, to, outcome }
    }
}

impl Attempt {
    fn links(&self) -> Option<&[Link]> {
        match &self.outcome {
            SearchOutcome::Found(route) => Some(&route.links),
            SearchOutcome::Stopped { .. } => None,
        }
    }

    fn is_found(&self) -> bool {
        self.links().is_some()
    }
}
