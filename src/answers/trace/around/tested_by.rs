//! Finds the tests that reach a symbol, nearest first, by following its callers outwards.

use std::collections::{HashSet, VecDeque};

use serde::Serialize;

use crate::answers::trace::tracer::{SymbolPlace, Tracer};
use crate::lang::Symbol;
use crate::links::flow::{LinkKind, Node};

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
    /// It is inferred from a URL.
    #[serde(rename = "byRequest", skip_serializing_if = "std::ops::Not::not")]
    pub by_request: bool,
}

pub struct ReachingTests {
    pub found: Vec<ReachingTest>,
    /// The search stopped early, or found more than are kept.
    pub has_more: bool,
}

pub fn tests_reaching(tracer: &Tracer, root: Node, work: usize) -> ReachingTests {
    let flow = &tracer.flow;
    let work_limit = flow.work() + work;
    let mut found: Vec<ReachingTest> = Vec::new();
    let mut stopped_early = false;
    let mut pending = VecDeque::from([(root, 1, false)]);
    let mut seen = HashSet::from([root]);
    while let Some((callee, distance, is_beyond_a_request)) = pending.pop_front() {
        let is_far = found.first().is_some_and(|it| distance > it.distance + 2);
        if is_far || found.len() >= TESTS_KEPT || flow.work() > work_limit {
            stopped_early = true;
            break;
        }
        for link in flow.links_into(callee) {
            let leads_here = callee == root || link.to == callee;
            let by_request = is_beyond_a_request || link.kind == LinkKind::Request;
            if !leads_here || !seen.insert(link.from) {
                continue;
            }
            let place = tracer.place(link.from);
            if flow.is_test(link.from) && !is_helper(tracer, link.from, &place) {
                found.push(ReachingTest {
                    place,
                    line: link.line,
                    distance,
                    by_request,
                });
            } else if distance < TEST_DEPTH && (!by_request || flow.is_test(link.from)) {
                // The tests of a client do not run the server.
                pending.push_back((link.from, distance + 1, by_request));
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
