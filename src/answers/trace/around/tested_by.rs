//! Finds the tests that reach a symbol, nearest first, by following its callers outwards.

use std::collections::{HashSet, VecDeque};

use serde::Serialize;

use crate::answers::trace::places::{Place, Places};
use crate::lang::Symbol;
use crate::links::SymbolId;
use crate::links::flow::{self, Node, Part};

pub const TEST_DEPTH: usize = 6;
const TESTS_KEPT: usize = 200;

#[derive(Serialize)]
pub struct Test {
    #[serde(flatten)]
    pub place: Place,
    /// Where it makes the call.
    pub line: u32,
    /// How many calls away it is.
    pub distance: usize,
}

/// Also says whether the search stopped early.
pub fn tests_reaching(places: &Places, id: SymbolId, work_limit: usize) -> (Vec<Test>, bool) {
    let (flow, mut tests) = (&places.flow, Vec::new());
    let (mut pending, mut seen) = (VecDeque::from([(id, 1)]), HashSet::from([Node::from(id)]));
    while let Some((callee, distance)) = pending.pop_front() {
        let is_far = tests
            .first()
            .is_some_and(|nearest: &Test| distance > nearest.distance + 2);
        if is_far || tests.len() >= TESTS_KEPT || flow.work() > work_limit {
            tests.truncate(TESTS_KEPT);
            return (tests, true);
        }
        let is_its_own = |link: &flow::Link| callee == id || link.to.part == Part::Whole;
        for link in flow
            .incoming(callee)
            .links
            .into_iter()
            .filter(|link| is_its_own(link) && seen.insert(link.from))
        {
            let place = places.place(link.from);
            match flow.is_test(link.from) && !is_helper(places, link.from, &place) {
                true => tests.push(Test {
                    place,
                    line: link.line,
                    distance,
                }),
                false => pending.extend(
                    link.from
                        .id()
                        .filter(|_| distance < TEST_DEPTH)
                        .map(|it| (it, distance + 1)),
                ),
            }
        }
    }
    let has_more = tests.len() > TESTS_KEPT;
    tests.truncate(TESTS_KEPT);
    (tests, has_more)
}

/// Code among the tests that is only the way to those that use it.
fn is_helper(places: &Places, node: Node, place: &Place) -> bool {
    let says_test = |name: &str| {
        ["test", "spec"]
            .iter()
            .any(|word| name.to_lowercase().contains(word))
    };
    let is_called = |id| {
        places
            .flow
            .incoming(id)
            .links
            .iter()
            .any(|link| !link.how.is_inferred())
    };
    let is_named_so = Symbol::last_name(&place.name)
        .to_lowercase()
        .starts_with("test");
    !is_named_so
        && (!(says_test(place.path.name()) || says_test(&place.name))
            || node.id().is_some_and(is_called))
}
