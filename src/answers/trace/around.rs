//! What surrounds a symbol: its callers, its callees, and the tests that reach it.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;

use serde::Serialize;

use super::bodies::{Bodies, Wanted, Worth};
use super::names::{Named, Pick, write_picks};
use super::notes::Riders;
use super::places::{Link, Place, Places, position};
use crate::answers::Workspace;
use crate::index::flow::{self, How, Node, Part};
use crate::index::{Field, SymbolId};
use crate::lang::Symbol;
use crate::repo::RepoPath;
use crate::text::{Tokeniser, count, list_some};

/// The most links that are kept of the symbol itself, and of each one further out.
const KEPT: (usize, usize) = (100, 12);
/// The same for a page, from roomy to tight.
pub const WIDTHS: [(usize, usize); 9] =
    [(100, 12), (60, 6), (40, 3), (40, 1), (40, 0), (20, 0), (10, 0), (4, 0), (1, 0)];
const MAX_NODES: usize = 400;
/// In the unit of the graph's work, for each of the three questions about a symbol.
const MAX_WORK: usize = 6_000;
/// A call that can run more methods than this says little about any, so they are counted and not listed.
const MAX_IMPLEMENTATIONS_OF_A_CALL: usize = 6;
const TEST_DEPTH: usize = 6;
const TESTS_KEPT: usize = 200;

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

#[derive(Serialize)]
struct Branch {
    #[serde(flatten)]
    place: Place,
    link: Link,
    /// Its own callers, or its own callees.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    next: Vec<Branch>,
    /// How many more of those it has.
    more: usize,
    /// How many methods may run in its place, where they are too many to list.
    #[serde(skip_serializing_if = "Option::is_none")]
    implementations: Option<usize>,
}

#[derive(Serialize)]
struct Test {
    #[serde(flatten)]
    place: Place,
    /// Where it makes the call.
    line: u32,
    /// How many calls away it is.
    distance: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Callers,
    Callees,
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
    let wanted = vec![Wanted { id, worth: Worth::Named, key_lines: Vec::new() }];
    all.bodies = Bodies::fitted(places, wanted, budget.saturating_sub(all.to_string().len()).min(budget / 2));
    all
}

/// Grows the trees of one symbol, within a limit on the work for each.
struct Grower<'a, 'index> {
    places: &'a Places<'index>,
    direction: Direction,
    work_limit: usize,
    seen: HashSet<Node>,
}

impl Around {
    pub fn of(places: &Places, id: SymbolId, depth: usize, work: usize) -> Around {
        let grow = |direction| {
            let work_limit = places.flow.work() + work;
            Grower { places, direction, work_limit, seen: HashSet::from([id.into()]) }.tree(id.into(), depth)
        };
        let ((callers, more_callers), (callees, more_callees)) = (grow(Direction::Callers), grow(Direction::Callees));
        let (tests, more_tests) = tests_reaching(places, id, places.flow.work() + work);
        let is_read =
            callers.is_empty() && callees.is_empty() && places.facts(id.file).symbol(id.number).kind.is_value();
        let named_in = is_read.then(|| files_naming(places, id));
        let unread_files = places.flow.incoming(id).unread_files;
        let mut implementations = places.flow.implementations(id).to_vec();
        implementations.sort_by_key(|&it| places.flow.is_test(it.into()));
        Around {
            place: places.place(id),
            implementations: implementations.into_iter().take(KEPT.0).map(|it| places.place(it)).collect(),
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

    pub fn write(&self, f: &mut fmt::Formatter<'_>, width: (usize, usize)) -> fmt::Result {
        let path = &self.place.path;
        if let Some(files) = &self.named_in {
            return writeln!(f, "Named in: {}", list_some(files.iter().map(RepoPath::to_string), width.0.div_ceil(5)));
        }
        if !self.implementations.is_empty() {
            let shown = |it: &Place| format!("{} {}", it.shown_name(), position(&it.path, it.first_line, path));
            writeln!(f, "Implementations: {}", list_some(self.implementations.iter().map(shown), width.0.div_ceil(4)))?;
        }
        if self.callers.is_empty() && self.callees.is_empty() && self.tests.is_empty() && self.unread_files == 0 {
            return writeln!(f, "No callers, callees or tests");
        }
        match (self.callers.is_empty(), self.unread_files) {
            (true, 0) => writeln!(f, "Callers: none{}", if self.tests.is_empty() { "" } else { " but tests" })?,
            (_, 0) => writeln!(f, "Callers:")?,
            (_, unread) => writeln!(
                f,
                "Callers ({} with the name not read; gs --view callers reads all):",
                count(unread, "more file")
            )?,
        }
        write_branches(f, &self.callers, self.more_callers, Direction::Callers, path, width, 1)?;
        writeln!(f, "Callees:{}", if self.callees.is_empty() { " none in this repository" } else { "" })?;
        write_branches(f, &self.callees, self.more_callees, Direction::Callees, path, width, 1)?;
        self.write_tests(f, width.0.div_ceil(8))
    }

    fn write_tests(&self, f: &mut fmt::Formatter<'_>, max_files: usize) -> fmt::Result {
        let mut files: Vec<&RepoPath> = Vec::new();
        self.tests.iter().for_each(|it| files.extend((!files.contains(&&it.place.path)).then_some(&it.place.path)));
        let limit = if self.more_tests { " (the nearest)" } else { "" };
        match (files.is_empty(), self.more_tests) {
            (true, true) => return writeln!(f, "Tests: none nearby"),
            (true, false) => return writeln!(f, "Tests: none within {TEST_DEPTH} calls"),
            _ => writeln!(f, "Tests{limit}:")?,
        }
        for &path in files.iter().take(max_files) {
            let tests = || self.tests.iter().filter(|it| it.place.path == *path);
            let named = |it: &Test| if it.place.is_symbol() { it.place.shown_name() } else { format!("L{}", it.line) };
            let away = match tests().map(|it| it.distance).min() {
                Some(distance @ 2..) => format!(", {distance} calls away"),
                _ => String::new(),
            };
            writeln!(f, "  {path}{away}: {}", list_some(tests().map(named), 2))?;
        }
        match files.len().saturating_sub(max_files) {
            0 => Ok(()),
            more => writeln!(f, "  +{}", count(more, "more file")),
        }
    }
}

impl Grower<'_, '_> {
    /// Level by level, so that a symbol is opened where it is nearest, and once.
    fn tree(mut self, root: Node, depth: usize) -> (Vec<Branch>, usize) {
        let mut grown: Vec<(Option<usize>, Option<Branch>)> = Vec::new();
        let (mut pending, mut more_of_root) = (VecDeque::from([(None, root, 1)]), 0);
        while let Some((parent, node, level)) = pending.pop_front() {
            let mut links = self.links_of(node);
            let counted = if self.direction == Direction::Callees { take_wide_dispatch(&mut links) } else { [].into() };
            let kept = if parent.is_none() { KEPT.0 } else { KEPT.1 };
            let more = links.len().saturating_sub(kept);
            match parent.and_then(|at: usize| grown[at].1.as_mut()) {
                Some(branch) => branch.more = more,
                None => more_of_root = more,
            }
            for link in links.into_iter().take(kept) {
                let next = if self.direction == Direction::Callers { link.from } else { link.to };
                if !self.seen.insert(next) && level > 1 {
                    continue;
                }
                pending.extend((next != root && level < depth).then_some((Some(grown.len()), next, level + 1)));
                let (place, link) = (self.places.place(next), self.places.link(&link));
                let implementations = counted.get(&place.name).copied();
                let branch = Branch { place, link, next: Vec::new(), more: 0, implementations };
                grown.push((parent, Some(branch)));
            }
            if grown.len() > MAX_NODES || self.places.flow.work() > self.work_limit {
                break;
            }
        }
        let mut top = Vec::new();
        while let Some((parent, Some(branch))) = grown.pop() {
            parent.and_then(|at| grown[at].1.as_mut()).map_or(&mut top, |it| &mut it.next).insert(0, branch);
        }
        (top, more_of_root)
    }

    fn links_of(&self, node: Node) -> Vec<flow::Link> {
        let flow = &self.places.flow;
        let mut links = match (self.direction, node.id()) {
            (Direction::Callers, Some(id)) => flow.incoming(id).links,
            (Direction::Callers, None) => Vec::new(),
            (Direction::Callees, _) => flow.outgoing(node),
        };
        // Tests have a list of their own, and overloads go by one name.
        let mut names = HashSet::new();
        links.retain(|link| match self.direction {
            Direction::Callers => !flow.is_test(link.from) || flow.is_test(node),
            Direction::Callees => !flow.strays(link) && names.insert((link.to.file, self.places.place(link.to).name)),
        });
        if self.direction == Direction::Callees {
            // A method that stores functions stands in for them only where none is known.
            let known: HashSet<u32> = links
                .iter()
                .filter(|it| it.how == How::Collection && it.to.part != Part::Stored)
                .map(|it| it.line)
                .collect();
            links.retain(|link| link.to.part != Part::Stored || !known.contains(&link.line));
        } else if links.len() > KEPT.0 {
            // A few from each file say more than all from the first.
            let mut earlier = HashMap::new();
            links.sort_by_cached_key(|link| *earlier.entry(link.from.file).and_modify(|it| *it += 1).or_insert(0));
        }
        links
    }
}

/// Returns how many links were taken out for each method that is called.
fn take_wide_dispatch(links: &mut Vec<flow::Link>) -> HashMap<String, usize> {
    let method = |link: &flow::Link| link.via.clone().filter(|_| link.how == How::Dispatch);
    let mut counts = HashMap::new();
    links.iter().filter_map(method).for_each(|method| *counts.entry(method).or_default() += 1);
    counts.retain(|_, count| *count > MAX_IMPLEMENTATIONS_OF_A_CALL);
    links.retain(|link| method(link).is_none_or(|method| !counts.contains_key(&method)));
    counts
}

/// Its own file and its importers, as far as they hold the word.
fn files_naming(places: &Places, id: SymbolId) -> Vec<RepoPath> {
    let (index, facts) = (places.index, places.facts(id.file));
    let term = Tokeniser::default().whole_term(facts.symbol(id.number).name());
    let holding = index.files_with(Field::Text, &term).filter(|&file| file != id.file).take(MAX_NODES);
    let mut files: Vec<_> = holding.filter(|&file| places.flow.links().uses(file, id.file)).collect();
    files.sort_by_key(|&file| index.role(file).is_secondary());
    [id.file].into_iter().chain(files).map(|file| index.path(file).clone()).collect()
}

/// Also says whether the search stopped early.
fn tests_reaching(places: &Places, id: SymbolId, work_limit: usize) -> (Vec<Test>, bool) {
    let (flow, mut tests) = (&places.flow, Vec::new());
    let (mut pending, mut seen) = (VecDeque::from([(id, 1)]), HashSet::from([Node::from(id)]));
    while let Some((callee, distance)) = pending.pop_front() {
        let is_far = tests.first().is_some_and(|nearest: &Test| distance > nearest.distance + 2);
        if is_far || tests.len() >= TESTS_KEPT || flow.work() > work_limit {
            tests.truncate(TESTS_KEPT);
            return (tests, true);
        }
        let is_its_own = |link: &flow::Link| callee == id || link.to.part == Part::Whole;
        for link in flow.incoming(callee).links.into_iter().filter(|link| is_its_own(link) && seen.insert(link.from)) {
            let place = places.place(link.from);
            match flow.is_test(link.from) && !is_helper(places, link.from, &place) {
                true => tests.push(Test { place, line: link.line, distance }),
                false => pending.extend(link.from.id().filter(|_| distance < TEST_DEPTH).map(|it| (it, distance + 1))),
            }
        }
    }
    let has_more = tests.len() > TESTS_KEPT;
    tests.truncate(TESTS_KEPT);
    (tests, has_more)
}

/// Code among the tests that is only the way to those that use it.
fn is_helper(places: &Places, node: Node, place: &Place) -> bool {
    let says_test = |name: &str| ["test", "spec"].iter().any(|word| name.to_lowercase().contains(word));
    let is_called = |id| places.flow.incoming(id).links.iter().any(|link| !link.how.is_inferred());
    let is_named_so = Symbol::last_name(&place.name).to_lowercase().starts_with("test");
    !is_named_so && (!(says_test(place.path.name()) || says_test(&place.name)) || node.id().is_some_and(is_called))
}

fn write_branches(
    f: &mut fmt::Formatter<'_>,
    branches: &[Branch],
    more: usize,
    direction: Direction,
    current: &RepoPath,
    width: (usize, usize),
    level: usize,
) -> fmt::Result {
    let (indent, shown) = ("  ".repeat(level), if level == 1 { width.0 } else { width.1 });
    for Branch { place, link, next, more, implementations } in branches.iter().take(shown) {
        let line = if direction == Direction::Callers { link.site.line } else { place.first_line };
        let hidden =
            if width.1 == 0 && !next.is_empty() { format!(" (+{})", next.len() + more) } else { String::new() };
        let counted = implementations.map(|it| format!(" [{it} implementations; trace it to list them]"));
        writeln!(
            f,
            "{indent}{} {}{}{}{hidden}",
            place.shown_name(),
            position(&place.path, line, current),
            link.mark(false),
            counted.unwrap_or_default()
        )?;
        write_branches(f, next, *more, direction, &place.path, width, level + 1)?;
    }
    match branches.len().saturating_sub(shown) + more {
        more if more > 0 && shown > 0 => writeln!(f, "{indent}+{more} more"),
        _ => Ok(()),
    }
}

impl fmt::Display for Surroundings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.symbols[0].place)?;
        write_picks(f, &self.ends, false)?;
        write!(f, "{}", self.riders)?;
        self.symbols[0].write(f, self.width)?;
        write!(f, "{}", self.bodies)
    }
}
