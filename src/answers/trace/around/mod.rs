//! What surrounds a symbol: its callers, its callees, and the tests that reach it.

mod field;
mod other_uses;
mod page;
mod tested_by;
mod trees;

use serde::Serialize;

use super::bodies::{Bodies, WantedBody};
use super::names::Pick;
use super::notes::TraceNotes;
use super::tracer::{SymbolPlace, Tracer};
use crate::answers::Workspace;
use crate::answers::routes::ShownRoute;
use crate::answers::uses::OtherUses;
use crate::links::SymbolId;
use crate::links::flow::{Extent, Node};
use crate::repo::RepoPath;
pub use field::{FieldTrace, trace_field};
use other_uses::QuotedUses;
pub use page::WIDTHS;
use tested_by::{ReachingTest, tests_reaching};
pub use trees::TreeWidth;
use trees::{Branch, Direction, KEPT};

/// In the unit of the graph's work, for each of the three questions about a symbol.
const MAX_WORK: usize = 6_000;
const WORK_OF_A_SEARCHED_FILE: usize = 40;

/// The answer about one name.
#[derive(Serialize)]
pub struct SymbolTrace {
    ends: [Pick; 1],
    symbols: [SymbolLinks; 1],
    #[serde(flatten)]
    notes: TraceNotes,
    #[serde(flatten)]
    bodies: Bodies,
    #[serde(skip)]
    width: TreeWidth,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SymbolLinks {
    #[serde(flatten)]
    pub place: SymbolPlace,
    /// Those that it handles.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    routes: Vec<ShownRoute>,
    /// Without the tests.
    callers: Vec<Branch>,
    callees: Vec<Branch>,
    /// The methods that may run in its place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    implementations: Vec<SymbolPlace>,
    /// The nearest first.
    pub tests: Vec<ReachingTest>,
    more_callers: usize,
    more_callees: usize,
    /// Files that hold its name and were not looked into.
    unread_files: usize,
    /// The search for tests stopped at its limit.
    more_tests: bool,
    /// Of a value that is read and not called: the files that use it.
    #[serde(skip_serializing_if = "Option::is_none")]
    named_in: Option<Vec<RepoPath>>,
    #[serde(flatten)]
    other: QuotedUses,
    /// Why it may run although nothing names it.
    #[serde(skip)]
    unseen_caller: Option<&'static str>,
    /// It is a route whose handler the repository does not define.
    #[serde(skip)]
    lacks_handler: bool,
    /// What the page of a change shows in place of all callees.
    #[serde(skip)]
    changed_callees: Option<Vec<SymbolPlace>>,
}

pub fn trace_node(
    workspace: &Workspace,
    tracer: &Tracer,
    node: Node,
    pick: Pick,
    depth: usize,
    budget: usize,
) -> SymbolTrace {
    let links = SymbolLinks::of(tracer, node, depth, MAX_WORK);
    let mut trace = SymbolTrace {
        ends: [pick],
        notes: TraceNotes::on(workspace, &[&links.place], budget),
        symbols: [links],
        bodies: Bodies::default(),
        width: WIDTHS[0],
    };
    // The links come first, though they leave the body a part.
    for width in WIDTHS {
        trace.width = width;
        if trace.to_string().len() <= budget * 2 / 3 {
            break;
        }
    }
    let left = budget.saturating_sub(trace.to_string().len());
    trace.bodies = Bodies::fitted(tracer, vec![WantedBody::named(node)], left.min(budget / 2));
    trace
}

impl SymbolLinks {
    /// Callers, callees and tests may each take so much `work`.
    pub fn of(tracer: &Tracer, node: Node, depth: usize, work: usize) -> SymbolLinks {
        let callers = trees::build(tracer, node, Direction::Callers, depth, work);
        let callees = trees::build(tracer, node, Direction::Callees, depth, work);
        let tests = tests_reaching(tracer, node, work);
        let mut links = SymbolLinks {
            place: tracer.place(node),
            routes: tracer.routes(node),
            implementations: Vec::new(),
            callers: callers.branches,
            callees: callees.branches,
            tests: tests.found,
            more_callers: callers.more,
            more_callees: callees.more,
            unread_files: 0,
            more_tests: tests.has_more,
            named_in: None,
            changed_callees: None,
            unseen_caller: None,
            lacks_handler: matches!(node.extent, Extent::Route(_)),
            other: QuotedUses::default(),
        };
        if let Some(id) = node.id().filter(|_| node.extent == Extent::Whole) {
            links.add_what_its_name_shows(tracer, id, work);
        }
        links
    }

    pub fn show_only_callees_among(&mut self, changed: &[SymbolPlace]) {
        let callees = self.callees.iter().map(|it| &it.place);
        self.changed_callees = Some(callees.filter(|it| changed.contains(it)).cloned().collect());
    }

    fn add_what_its_name_shows(&mut self, tracer: &Tracer, id: SymbolId, work: usize) {
        let incoming = tracer.flow.incoming(id);
        let lines = incoming.links.iter().map(|it| (it.from.file, it.line));
        let facts = tracer.facts(id.file);
        let symbol = facts.symbol(id.number);
        let other = OtherUses::of_symbol(
            tracer.flow.links(),
            id,
            &lines.collect(),
            work / WORK_OF_A_SEARCHED_FILE,
        );
        let has_links =
            !(self.callers.is_empty() && self.callees.is_empty() && self.routes.is_empty());
        if symbol.kind.is_value() && !has_links {
            self.named_in = Some(files_naming(&self.place, &other));
        }
        if self.callers.is_empty() && self.routes.is_empty() && other.is_empty() {
            self.unseen_caller = unseen_caller(tracer, id);
        }
        self.implementations = implementations(tracer, id);
        self.unread_files = incoming.unread_files;
        self.other = QuotedUses::new(tracer, other);
    }
}

fn unseen_caller(tracer: &Tracer, id: SymbolId) -> Option<&'static str> {
    let facts = tracer.facts(id.file);
    let symbol = facts.symbol(id.number);
    let name = symbol.name();
    let is_special = name.starts_with("__") || !name.contains(char::is_alphanumeric);
    if is_special || name.starts_with("operator") {
        Some("The language may call it without its name.")
    } else if symbol.header.start > symbol.bytes.start && !tracer.flow.is_test(id.into()) {
        Some("It is annotated, so a framework may use it.")
    } else if symbol.kind.is_callable()
        && tracer.flow.links().inherits_from_a_library(id.file, symbol)
    {
        Some("Its type has a base in a library, which may call it.")
    } else {
        None
    }
}

/// Those in tests come last.
fn implementations(tracer: &Tracer, id: SymbolId) -> Vec<SymbolPlace> {
    let mut found = tracer.flow.implementations(id).to_vec();
    found.sort_by_key(|&it| tracer.flow.is_test(it.into()));
    found.truncate(KEPT.own);
    found.into_iter().map(|it| tracer.place(it)).collect()
}

/// Its own, and those that use it.
fn files_naming(place: &SymbolPlace, other: &OtherUses) -> Vec<RepoPath> {
    let using = other
        .uses
        .iter()
        .map(|it| &it.path)
        .filter(|it| **it != place.path);
    let mut files: Vec<RepoPath> = [&place.path].into_iter().chain(using).cloned().collect();
    files.dedup();
    files
}
