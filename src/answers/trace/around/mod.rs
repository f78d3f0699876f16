//! What surrounds a symbol: its callers, its callees, and the tests that reach it.

mod page;
mod tested_by;
mod trees;

use serde::Serialize;

use super::bodies::{Bodies, Wanted, Worth};
use super::names::{Named, Pick};
use super::notes::Riders;
use super::places::{Place, Places};
use crate::answers::Workspace;
use crate::index::Field;
use crate::links::SymbolId;
use crate::repo::RepoPath;
use crate::text::Tokeniser;
pub use page::WIDTHS;
use tested_by::{Test, tests_reaching};
use trees::{Branch, Direction, KEPT, MAX_NODES};

/// In the unit of the graph's work, for each of the three questions about a symbol.
const MAX_WORK: usize = 6_000;

#[derive(Serialize)]
pub struct Surroundings {
    ends: [Pick; 1],
    symbols: [Around; 1],
    #[serde(flatten)]
    riders: Riders,
    #[serde(flatten)]
    bodies: Bodies,
    #[serde(skip)]
    width: (usize, usize),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Around {
    #[serde(flatten)]
    pub place: Place,
    /// Without the tests.
    callers: Vec<Branch>,
    callees: Vec<Branch>,
    /// The methods that may run in its place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    implementations: Vec<Place>,
    /// The nearest first.
    tests: Vec<Test>,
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

pub fn surroundings(
    workspace: &Workspace,
    places: &Places,
    named: &Named,
    depth: usize,
    budget: usize,
) -> Surroundings {
    let id = named.end.definitions[0];
    let around = Around::of(places, id, depth, MAX_WORK);
    let mut all = Surroundings {
        ends: [named.pick(places, id)],
        riders: Riders::on(workspace, &[&around.place], budget),
        symbols: [around],
        bodies: Bodies::default(),
        width: WIDTHS[0],
    };
    // The links come first, though they leave the body a part.
    for width in WIDTHS {
        all.width = width;
        if all.to_string().len() <= budget * 2 / 3 {
            break;
        }
    }
    let wanted = vec![Wanted {
        id,
        worth: Worth::Named,
        key_lines: Vec::new(),
    }];
    all.bodies = Bodies::fitted(
        places,
        wanted,
        budget.saturating_sub(all.to_string().len()).min(budget / 2),
    );
    all
}

impl Around {
    pub fn of(places: &Places, id: SymbolId, depth: usize, work: usize) -> Around {
        let grow = |direction| trees::grow(places, id, direction, depth, places.flow.work() + work);
        let ((callers, more_callers), (callees, more_callees)) =
            (grow(Direction::Callers), grow(Direction::Callees));
        let (tests, more_tests) = tests_reaching(places, id, places.flow.work() + work);
        let is_read = callers.is_empty()
            && callees.is_empty()
            && places.facts(id.file).symbol(id.number).kind.is_value();
        let named_in = is_read.then(|| files_naming(places, id));
        let unread_files = places.flow.incoming(id).unread_files;
        let mut implementations = places.flow.implementations(id).to_vec();
        implementations.sort_by_key(|&it| places.flow.is_test(it.into()));
        Around {
            place: places.place(id),
            implementations: implementations
                .into_iter()
                .take(KEPT.0)
                .map(|it| places.place(it))
                .collect(),
            callers,
            callees,
            tests,
            more_callers,
            more_callees,
            unread_files,
            more_tests,
            named_in,
        }
    }
}

/// Its own file and its importers, as far as they hold the word.
fn files_naming(places: &Places, id: SymbolId) -> Vec<RepoPath> {
    let (index, facts) = (places.index, places.facts(id.file));
    let term = Tokeniser::default().whole_term(facts.symbol(id.number).name());
    let holding = index
        .files_with(Field::Text, &term)
        .filter(|&file| file != id.file)
        .take(MAX_NODES);
    let mut files: Vec<_> = holding
        .filter(|&file| places.flow.links().uses(file, id.file))
        .collect();
    files.sort_by_key(|&file| index.role(file).is_secondary());
    [id.file]
        .into_iter()
        .chain(files)
        .map(|file| index.path(file).clone())
        .collect()
}
