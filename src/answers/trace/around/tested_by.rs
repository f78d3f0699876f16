//! Finds the tests that reach a symbol, nearest first, by following its callers outwards.

use std::collections::{HashSet, VecDeque};

use serde::Serialize;

use crate::answers::trace::tracer::{SymbolPlace, Tracer};
use crate::lang::Symbol;
use crate::links::SymbolId;
use crate::links::flow::{Extent, Node};

pub const TEST_DEPTH: usize = 6;
const TESTS_KEPT: usize = 200;

#[derive(Serialize)]
pub struct ReachingTest {
    #[serde(flatten)]
    pub place: SymbolPlace,
    /// Where it makes the call.
    pub line: u32,
    /// How many calls away it is.
    pub distance: usize,
}

pub struct ReachingTests {
    pub found: Vec<ReachingTest>,
    /// The search stopped early, or found more than are kept.
    pub has_more: bool,
}

pub fn tests_reaching(tracer: &Tracer, id: SymbolId, work: usize) -> ReachingTests {
    let flow = &tracer.flow;
    let work_limit = flow.work() + work;
    let mut found: Vec<ReachingTest> = Vec::new();
    let mut stopped_early = false;
    let mut pending = VecDeque::from([(id, 1)]);
    let mut seen = HashSet::from([Node::from(id)]);
    while let Some((callee, distance)) = pending.pop_front() {
        let is_far = found.first().is_some_and(|it| distance > it.distance + 2);
        if is_far || found.len() >= TESTS_KEPT || flow.work() > work_limit {
            stopped_early = true;
            break;
        }
        for link in flow.incoming(callee).links {
            let leads_here = callee == id || link.to.extent == Extent::Whole;
            if !leads_here || !seen.insert(link.from) {
                continue;
            }
            let place = tracer.place(link.from);
            if flow.is_test(link.from) && !is_helper(tracer, link.from, &place) {
                found.push(ReachingTest {
                    place,
                    line: link.line,
                    distance,
                });
            } else if distance < TEST_DEPTH
                && let Some(caller) = link.from.id()
            {
                pending.push_back((caller, distance + 1));
            }
        }
    }
    let has_more = stopped_early || found.len() > TESTS_KEPT;
    found.truncate(TESTS_KEPT);
    ReachingTests { found, has_more }
}

/// Code among the tests that is only the way to those that use it.
fn is_helper(tracer: &Tracer, node: Node, place: &SymbolPlace) -> bool {
    let name = Symbol::last_name(&place.name).to_lowercase();
    if name.starts_with("test") {
        return false;
    }
    if !says_test(place.path.name()) && !says_test(&place.name) {
        return true;
    }
    let Some(id) = node.id() else {
        return false;
    };
    let callers = tracer.flow.incoming(id).links;
    callers.iter().any(|link| !link.kind.is_inferred())
}

fn says_test(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("test") || name.contains("spec")
}
