//! The call path through the named symbols, one leg for each name after the first.

use std::fmt;

use serde::Serialize;

use super::bodies::{Bodies, Wanted, Worth};
use super::names::{Named, Pick, write_picks};
use super::notes::Riders;
use super::places::{Link, Place, Places, Site, position};
use crate::answers::Workspace;
use crate::lang::Symbol;
use crate::links::SymbolId;
use crate::links::flow::{self, End, Node, Outcome, Part};
use crate::text::{count, list_some, one_line};

const FRONTIER_SHOWN: usize = 4;
const ALTERNATIVES_KEPT: usize = 8;

#[derive(Serialize)]
pub struct Paths {
    ends: Vec<Pick>,
    paths: Vec<Leg>,
    #[serde(flatten)]
    riders: Riders,
    #[serde(flatten)]
    bodies: Bodies,
    /// The budget leaves no room for what lies beside the path.
    #[serde(skip)]
    is_brief: bool,
}

#[derive(Serialize)]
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
    bypassed: Vec<Place>,
    #[serde(skip)]
    further_alternatives: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<Stop>,
}

#[derive(Serialize)]
struct Hop {
    #[serde(flatten)]
    place: Place,
    /// How the hop before leads here.
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<Link>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stop {
    forward: Frontier,
    backward: Frontier,
    /// Calls of the goal's name on the way, whose receivers are of unknown type.
    unresolved: Vec<Site>,
    /// A path may lie beyond the limit on work.
    gave_up: bool,
}

#[derive(Serialize)]
struct Frontier {
    of: Place,
    reached: usize,
    furthest: Vec<Place>,
}

/// A search between two of the names, by their positions.
struct Attempt {
    from: usize,
    to: usize,
    outcome: Outcome,
}

pub fn paths(workspace: &Workspace, places: &Places, named: &[Named], budget: usize) -> Paths {
    let mut attempts: Vec<Attempt> = Vec::new();
    for next in 1..named.len() {
        connect(places, named, next, &mut attempts);
    }
    let picked: Vec<SymbolId> = (0..named.len())
        .map(|at| picked(&attempts, at).unwrap_or(named[at].end.definitions[0]))
        .collect();
    let mut wanted = Vec::new();
    let legs: Vec<Leg> = attempts
        .iter()
        .map(|it| leg(places, named, &picked, it, &mut wanted))
        .collect();
    wanted.extend(picked.iter().map(|&id| Wanted {
        id,
        worth: Worth::Named,
        key_lines: Vec::new(),
    }));
    let on_the_way: Vec<Place> = wanted.iter().map(|it| places.place(it.id)).collect();
    let mut paths = Paths {
        is_brief: false,
        ends: named
            .iter()
            .zip(picked)
            .map(|(name, id)| name.pick(places, id))
            .collect(),
        paths: legs,
        riders: Riders::on(workspace, &on_the_way.iter().collect::<Vec<_>>(), budget),
        bodies: Bodies::default(),
    };
    paths.is_brief = paths.to_string().len() > budget * 2 / 5;
    wanted.retain(|it| !paths.is_brief || it.worth != Worth::Beside);
    let room = budget.saturating_sub(paths.to_string().len());
    paths.bodies = Bodies::fitted(places, wanted, room).with_neighbours(places, room);
    paths
}

/// Joins one more name to the earlier ones: after the latest if it can, and otherwise wherever it
/// fits.
fn connect(places: &Places, named: &[Named], next: usize, attempts: &mut Vec<Attempt>) {
    let search = |attempts: &[Attempt], from: usize, to: usize| {
        let fixed = [from, to].map(|at| picked(attempts, at).map(End::fixed_on));
        let outcome = places.flow.search(
            fixed[0].as_ref().unwrap_or(&named[from].end),
            fixed[1].as_ref().unwrap_or(&named[to].end),
        );
        Attempt { from, to, outcome }
    };
    let plain = search(attempts, next - 1, next);
    if plain.links().is_some() {
        return attempts.push(plain);
    }
    // Another definition of the latest name may lead on, and be reached as well.
    if let Some((latest, earlier)) = attempts
        .split_last()
        .filter(|(it, _)| it.to == next - 1 && it.links().is_some())
    {
        let onward = search(&[], next - 1, next);
        let again = onward
            .links()
            .and_then(|links| links[0].from.id())
            .map(|id| {
                let start = picked(earlier, latest.from).map(End::fixed_on);
                let outcome = places.flow.search(
                    start.as_ref().unwrap_or(&named[latest.from].end),
                    &End::fixed_on(id),
                );
                Attempt {
                    from: latest.from,
                    to: latest.to,
                    outcome,
                }
            });
        if let Some(again) = again.filter(|it| it.links().is_some()) {
            attempts.pop();
            return attempts.extend([again, onward]);
        }
    }
    let from_earlier = (0..next - 1).rev().take(2).map(|earlier| (earlier, next));
    let others = from_earlier
        .chain([(next, 0)])
        .chain((next > 1).then_some((next, next - 1)));
    let found = others
        .map(|(from, to)| search(attempts, from, to))
        .find(|it| it.links().is_some());
    attempts.push(found.unwrap_or(plain));
}

fn picked(attempts: &[Attempt], name: usize) -> Option<SymbolId> {
    attempts.iter().find_map(|attempt| {
        let links = attempt.links()?;
        let node = if attempt.from == name {
            links[0].from
        } else {
            links.last().filter(|_| attempt.to == name)?.to
        };
        node.id()
    })
}

impl Attempt {
    fn links(&self) -> Option<&[flow::Link]> {
        if let Outcome::Found(choice) = &self.outcome {
            Some(&choice.links)
        } else {
            None
        }
    }
}

fn leg(
    places: &Places,
    named: &[Named],
    picked: &[SymbolId],
    attempt: &Attempt,
    wanted: &mut Vec<Wanted>,
) -> Leg {
    let links = attempt.links().unwrap_or_default();
    let mut alternatives = links
        .last()
        .map(|last| places.flow.other_ways_in(last, &named[attempt.to].end))
        .unwrap_or_default();
    let further_alternatives = alternatives.len().saturating_sub(ALTERNATIVES_KEPT);
    alternatives.truncate(ALTERNATIVES_KEPT);
    for (link, worth) in links
        .iter()
        .map(|it| (it, Worth::OnTheWay))
        .chain(alternatives.iter().map(|it| (it, Worth::Beside)))
    {
        let mut want = |node: Node, key_lines| {
            wanted.extend(node.id().map(|id| Wanted {
                id,
                worth,
                key_lines,
            }))
        };
        want(link.from, vec![link.line]);
        let wiring = link
            .wired_at
            .filter(|site| site.file == link.to.file && link.to.part != Part::Whole);
        want(link.to, wiring.map(|site| site.line).into_iter().collect());
    }
    let hop = |link: &flow::Link| Hop {
        place: places.place(link.to),
        link: Some(places.link(link)),
    };
    let start = links.first().map(|link| Hop {
        place: places.place(link.from),
        link: None,
    });
    let frontier = |name: usize, reached: usize, nodes: &[Node]| {
        let furthest = nodes
            .iter()
            .filter(|&&it| it.symbol.is_some() && !places.flow.is_test(it))
            .take(FRONTIER_SHOWN)
            .map(|&node| places.place(node))
            .collect();
        Frontier {
            of: places.place(picked[name]),
            reached,
            furthest,
        }
    };
    let bypassed = if let Outcome::Found(choice) = &attempt.outcome {
        &choice.bypassed[..]
    } else {
        &[]
    };
    let stopped = match &attempt.outcome {
        Outcome::Found(_) => None,
        Outcome::Stopped {
            reached,
            frontiers,
            gave_up,
        } => Some(Stop {
            forward: frontier(attempt.from, reached.0, &frontiers.0),
            backward: frontier(attempt.to, reached.1, &frontiers.1),
            unresolved: {
                let goal = places.place(picked[attempt.to]);
                let reached = frontiers
                    .0
                    .iter()
                    .copied()
                    .chain([picked[attempt.from].into()])
                    .rev();
                let sites = reached.flat_map(|node| {
                    places
                        .flow
                        .unresolved_calls(node, Symbol::last_name(&goal.name))
                });
                sites
                    .take(FRONTIER_SHOWN)
                    .map(|site| places.site(site.file, site.line))
                    .collect()
            },
            gave_up: *gave_up,
        }),
    };
    Leg {
        from: named[attempt.from].typed.clone(),
        to: named[attempt.to].typed.clone(),
        found: stopped.is_none(),
        is_reversed: attempt.from > attempt.to,
        hops: start.into_iter().chain(links.iter().map(hop)).collect(),
        alternatives: alternatives.iter().map(hop).collect(),
        bypassed: bypassed
            .iter()
            .take(ALTERNATIVES_KEPT)
            .map(|&node| places.place(node))
            .collect(),
        further_alternatives,
        stopped,
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.paths
            .iter()
            .try_for_each(|leg| leg.write(f, self.is_brief))?;
        write_picks(f, &self.ends, self.is_brief)?;
        write!(f, "{}{}", self.riders, self.bodies)
    }
}

impl Leg {
    fn write(&self, f: &mut fmt::Formatter<'_>, is_brief: bool) -> fmt::Result {
        let (from, to) = (one_line(&self.from), one_line(&self.to));
        if let Some(stop) = &self.stopped {
            let how = if stop.gave_up {
                "within the search limit; name a symbol in between"
            } else {
                "in either direction"
            };
            writeln!(
                f,
                "No path from `{from}` to `{to}` {how}. Reflection and other languages are not followed."
            )?;
            stop.forward.write(f, "leads to")?;
            stop.backward.write(f, "is reached from")?;
            let unresolved = |it: &Site| {
                writeln!(
                    f,
                    "  Its name is called on an unknown type at {}:{} `{}`",
                    it.path, it.line, it.text
                )
            };
            return stop.unresolved.iter().try_for_each(unresolved);
        }
        if self.is_reversed {
            writeln!(f, "No path from `{to}` to `{from}`, but one the other way.")?;
        }
        writeln!(f, "{from} → {to}, {}:", count(self.hops.len() - 1, "call"))?;
        for (number, hop) in (1..).zip(&self.hops) {
            let Some(link) = &hop.link else {
                writeln!(f, "{number}. {}", hop.place)?;
                continue;
            };
            let place = position(&hop.place.path, hop.place.first_line, &link.site.path);
            writeln!(
                f,
                "   L{}: {}{}\n{number}. {} {place}",
                link.site.line,
                link.site.text,
                link.mark(!is_brief),
                hop.place.shown_name()
            )?;
        }
        if is_brief {
            let names = list_some(
                self.alternatives.iter().map(|hop| hop.place.shown_name()),
                FRONTIER_SHOWN,
            );
            return if names.is_empty() {
                Ok(())
            } else {
                writeln!(f, "   or {names}")
            };
        }
        for hop in &self.alternatives {
            writeln!(
                f,
                "   or {}{}",
                hop.place,
                hop.link
                    .as_ref()
                    .map(|it| it.mark(false))
                    .unwrap_or_default()
            )?;
        }
        if self.further_alternatives > 0 {
            writeln!(f, "   or {} more", self.further_alternatives)?;
        }
        let mut names: Vec<String> = self.bypassed.iter().map(Place::shown_name).collect();
        names.retain(|name| self.hops.iter().all(|hop| hop.place.name != *name));
        names.dedup();
        match names.is_empty() {
            true => Ok(()),
            false => writeln!(
                f,
                "Other routes pass {}",
                list_some(names, ALTERNATIVES_KEPT)
            ),
        }
    }
}

impl Frontier {
    fn write(&self, f: &mut fmt::Formatter<'_>, verb: &str) -> fmt::Result {
        let furthest = list_some(self.furthest.iter().map(Place::to_string), FRONTIER_SHOWN);
        match self.reached {
            0 => writeln!(f, "  {} {verb} nothing in this repository", self.of),
            reached if furthest.is_empty() => {
                writeln!(
                    f,
                    "  {} {verb} {}, all tests or scripts",
                    self.of,
                    count(reached, "place")
                )
            }
            reached => {
                writeln!(
                    f,
                    "  {} {verb} {}; the search stopped at {furthest}",
                    self.of,
                    count(reached, "symbol")
                )
            }
        }
    }
}
