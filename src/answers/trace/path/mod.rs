//! The call path through the named symbols, one leg for each name after the first.

mod attempts;
mod page;

use serde::Serialize;

use super::bodies::{Bodies, BodyPriority, WantedBody};
use super::names::{NamedSymbol, Pick};
use super::notes::TraceNotes;
use super::tracer::{QuotedLine, ShownLink, SymbolPlace, Tracer};
use crate::answers::Workspace;
use crate::lang::Symbol;
use crate::links::SymbolId;
use crate::links::flow::{ChosenRoute, Endpoint, Extent, Link, Node, SearchOutcome};
use attempts::Attempt;

const FRONTIER_SHOWN: usize = 4;
const ALTERNATIVES_KEPT: usize = 8;

#[derive(Serialize)]
pub struct Paths {
    ends: Vec<Pick>,
    paths: Vec<Leg>,
    #[serde(flatten)]
    notes: TraceNotes,
    #[serde(flatten)]
    bodies: Bodies,
    /// The budget leaves no room for what lies beside the path.
    #[serde(skip)]
    is_brief: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Leg {
    from: String,
    to: String,
    found: bool,
    /// It runs from a later name to an earlier one, since there is no path the other way.
    is_reversed: bool,
    hops: Vec<Hop>,
    /// Other definitions of the last name that the last call reaches in the same way.
    alternatives: Vec<Hop>,
    /// On other routes of about the same length.
    bypassed: Vec<SymbolPlace>,
    #[serde(skip)]
    further_alternatives: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<Stop>,
}

#[derive(Serialize)]
struct Hop {
    #[serde(flatten)]
    place: SymbolPlace,
    /// How the hop before leads here.
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<ShownLink>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stop {
    forward: Frontier,
    backward: Frontier,
    /// Calls of the goal's name on the way, whose receivers are of unknown type.
    unresolved: Vec<QuotedLine>,
    /// A path may lie beyond the limit on work.
    gave_up: bool,
}

#[derive(Serialize)]
struct Frontier {
    of: SymbolPlace,
    reached: usize,
    furthest: Vec<SymbolPlace>,
}

pub fn paths(
    workspace: &Workspace,
    tracer: &Tracer,
    named: &[NamedSymbol],
    budget: usize,
) -> Paths {
    let attempts = attempts::connect_all(&tracer.flow, named);
    let picked: Vec<SymbolId> = (0..named.len())
        .map(|at| attempts::picked(&attempts, at).unwrap_or(named[at].end.definitions[0]))
        .collect();
    let mut legs = Vec::new();
    let mut wanted = Vec::new();
    for attempt in &attempts {
        legs.push(Leg::new(tracer, named, &picked, attempt, &mut wanted));
    }
    wanted.extend(picked.iter().copied().map(WantedBody::named));
    let on_the_way: Vec<SymbolPlace> = wanted.iter().map(|it| tracer.place(it.node)).collect();
    let picks = named.iter().zip(picked);
    let mut paths = Paths {
        ends: picks.map(|(name, id)| name.pick(tracer, id)).collect(),
        paths: legs,
        notes: TraceNotes::on(workspace, &Vec::from_iter(&on_the_way), budget),
        bodies: Bodies::default(),
        is_brief: false,
    };
    if paths.to_string().len() > budget * 2 / 5 {
        paths.is_brief = true;
        wanted.retain(|it| it.priority != BodyPriority::Beside);
    }
    let room = budget.saturating_sub(paths.to_string().len());
    paths.bodies = Bodies::fitted(tracer, wanted, room).with_neighbours(tracer, room);
    paths
}

impl Leg {
    /// Also adds the bodies along it to `wanted`.
    fn new(
        tracer: &Tracer,
        named: &[NamedSymbol],
        picked: &[SymbolId],
        attempt: &Attempt,
        wanted: &mut Vec<WantedBody>,
    ) -> Leg {
        let Attempt { from, to, .. } = *attempt;
        let mut leg = Leg {
            from: named[from].typed.clone(),
            to: named[to].typed.clone(),
            is_reversed: from > to,
            ..Leg::default()
        };
        match &attempt.outcome {
            SearchOutcome::Found(route) => leg.follow(tracer, route, &named[to].end, wanted),
            SearchOutcome::Stopped {
                forward,
                backward,
                gave_up,
            } => {
                leg.stopped = Some(Stop {
                    forward: Frontier::new(tracer, picked[from], forward),
                    backward: Frontier::new(tracer, picked[to], backward),
                    unresolved: unresolved_calls(tracer, picked[from], forward, picked[to]),
                    gave_up: *gave_up,
                });
            }
        }
        leg
    }

    fn follow(
        &mut self,
        tracer: &Tracer,
        route: &ChosenRoute,
        goal: &Endpoint,
        wanted: &mut Vec<WantedBody>,
    ) {
        self.found = true;
        if let Some(first) = route.links.first() {
            self.hops.push(Hop {
                place: tracer.place(first.from),
                link: None,
            });
        }
        for link in &route.links {
            self.hops.push(Hop::along(tracer, link));
            want_both_ends(link, BodyPriority::OnTheWay, wanted);
        }
        if let Some(last) = route.links.last() {
            let alternatives = tracer.flow.other_ways_in(last, goal);
            self.further_alternatives = alternatives.len().saturating_sub(ALTERNATIVES_KEPT);
            for link in alternatives.iter().take(ALTERNATIVES_KEPT) {
                self.alternatives.push(Hop::along(tracer, link));
                want_both_ends(link, BodyPriority::Beside, wanted);
            }
        }
        let bypassed = route.bypassed.iter().take(ALTERNATIVES_KEPT);
        self.bypassed = bypassed.map(|&node| tracer.place(node)).collect();
    }
}

fn want_both_ends(link: &Link, priority: BodyPriority, wanted: &mut Vec<WantedBody>) {
    if let Some(id) = link.from.id() {
        wanted.push(WantedBody {
            node: id.into(),
            priority,
            key_lines: vec![link.line],
        });
    }
    if let Some(id) = link.to.id() {
        // Where only a callback in the symbol runs, the line that registers it is what matters.
        let key_lines = match link.bound_at {
            Some(site) if site.file == id.file && link.to.extent != Extent::Whole => {
                vec![site.line]
            }
            _ => Vec::new(),
        };
        wanted.push(WantedBody {
            node: id.into(),
            priority,
            key_lines,
        });
    }
}

/// The first few calls of the goal's name that nothing resolves, from the start outwards.
fn unresolved_calls(
    tracer: &Tracer,
    start: SymbolId,
    reached: &[Node],
    goal: SymbolId,
) -> Vec<QuotedLine> {
    let goal = tracer.place(goal);
    let name = Symbol::last_name(&goal.name);
    let nearest_first = std::iter::once(start.into()).chain(reached.iter().rev().copied());
    nearest_first
        .flat_map(|node| tracer.flow.unresolved_calls(node, name))
        .take(FRONTIER_SHOWN)
        .map(|site| tracer.site(site.file, site.line))
        .collect()
}

impl Hop {
    fn along(tracer: &Tracer, link: &Link) -> Hop {
        Hop {
            place: tracer.place(link.to),
            link: Some(tracer.link(link)),
        }
    }
}

impl Frontier {
    fn new(tracer: &Tracer, of: SymbolId, reached: &[Node]) -> Frontier {
        let furthest = reached
            .iter()
            .filter(|&&it| it.symbol.is_some() && !tracer.flow.is_test(it))
            .take(FRONTIER_SHOWN);
        Frontier {
            of: tracer.place(of),
            reached: reached.len(),
            furthest: furthest.map(|&node| tracer.place(node)).collect(),
        }
    }
}
