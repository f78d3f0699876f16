//! What surrounds a symbol: its callers, its callees, and the tests that reach it.

mod page;
mod tested_by;
mod trees;

use serde::Serialize;

use super::bodies::{Bodies, WantedBody};
use super::names::{NamedSymbol, Pick};
use super::notes::TraceNotes;
use super::tracer::{SymbolPlace, Tracer};
use crate::answers::Workspace;
use crate::index::{Field, FileId};
use crate::links::SymbolId;
use crate::repo::RepoPath;
use crate::text::Tokeniser;
pub use page::WIDTHS;
use tested_by::{ReachingTest, tests_reaching};
pub use trees::TreeWidth;
use trees::{Branch, Direction, KEPT, MAX_NODES};

/// In the unit of the graph's work, for each of the three questions about a symbol.
const MAX_WORK: usize = 6_000;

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
    /// Without the tests.
    callers: Vec<Branch>,
    callees: Vec<Branch>,
    /// The methods that may run in its place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    implementations: Vec<SymbolPlace>,
    /// The nearest first.
    tests: Vec<ReachingTest>,
    more_callers: usize,
    more_callees: usize,
    /// Files that hold its name and were not looked into.
    unread_files: usize,
    /// The search for tests stopped at its limit.
    more_tests: bool,
    /// Of a value that is read and not called: the files that hold its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    named_in: Option<Vec<RepoPath>>,
}

pub fn trace_symbol(
    workspace: &Workspace,
    tracer: &Tracer,
    named: &NamedSymbol,
    depth: usize,
    budget: usize,
) -> SymbolTrace {
    let id = named.end.definitions[0];
    let links = SymbolLinks::of(tracer, id, depth, MAX_WORK);
    let mut trace = SymbolTrace {
        ends: [named.pick(tracer, id)],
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
    trace.bodies = Bodies::fitted(tracer, vec![WantedBody::named(id)], left.min(budget / 2));
    trace
}

impl SymbolLinks {
    /// Callers, callees and tests may each take so much `work`.
    pub fn of(tracer: &Tracer, id: SymbolId, depth: usize, work: usize) -> SymbolLinks {
        let callers = trees::build(tracer, id, Direction::Callers, depth, work);
        let callees = trees::build(tracer, id, Direction::Callees, depth, work);
        let tests = tests_reaching(tracer, id, work);
        let is_only_read = callers.branches.is_empty()
            && callees.branches.is_empty()
            && tracer.facts(id.file).symbol(id.number).kind.is_value();
        let named_in = is_only_read.then(|| files_naming(tracer, id));
        let unread_files = tracer.flow.incoming(id).unread_files;
        SymbolLinks {
            place: tracer.place(id),
            implementations: implementations(tracer, id),
            callers: callers.branches,
            callees: callees.branches,
            tests: tests.found,
            more_callers: callers.more,
            more_callees: callees.more,
            unread_files,
            more_tests: tests.has_more,
            named_in,
        }
    }
}

/// Those in tests come last.
fn implementations(tracer: &Tracer, id: SymbolId) -> Vec<SymbolPlace> {
    let mut found = tracer.flow.implementations(id).to_vec();
    found.sort_by_key(|&it| tracer.flow.is_test(it.into()));
    found.truncate(KEPT.own);
    found.into_iter().map(|it| tracer.place(it)).collect()
}

/// Its own file and its importers, as far as they hold the word.
fn files_naming(tracer: &Tracer, id: SymbolId) -> Vec<RepoPath> {
    let index = tracer.index;
    let facts = tracer.facts(id.file);
    let term = Tokeniser::default().whole_term(facts.symbol(id.number).name());
    let holding = index
        .files_with(Field::Text, &term)
        .filter(|&file| file != id.file)
        .take(MAX_NODES);
    let mut files: Vec<FileId> = holding
        .filter(|&file| tracer.flow.links().uses(file, id.file))
        .collect();
    files.sort_by_key(|&file| index.role(file).is_secondary());
    files.insert(0, id.file);
    files.iter().map(|&file| index.path(file).clone()).collect()
}
