//! Finds the cheapest way from any definition of one name to any of another. It searches from both
//! ends, because a few calls into a large tree are thousands of functions, and it gives up after a
//! fixed amount of work.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::routes::{Choice, Explored, slack};
use super::{End, Flow, How, Link, Node, Part};

/// In the unit of [`Flow::work`]. It is about a second.
const MAX_WORK: usize = 40_000;
/// Once there is a way, a better one is worth only so much more.
const MAX_WORK_TO_IMPROVE: usize = 2_500;
/// The further that a method may dispatch, the less any one of its targets says.
const COST_OF_TWICE_THE_TARGETS: u32 = 2;

pub enum Outcome {
    Found(Choice),
    Stopped {
        /// How many functions were reached from the start, and how many were found to reach the
        /// goal.
        reached: (usize, usize),
        /// The furthest of each.
        frontiers: (Vec<Node>, Vec<Node>),
        /// The work ran out before the links did.
        gave_up: bool,
    },
}

#[derive(Clone)]
struct Visit {
    cost: u32,
    /// By which it was reached; `None` for a start.
    link: Option<Link>,
    hops: u32,
}

/// The search from one end.
#[derive(Default)]
struct Side {
    visits: HashMap<Node, Visit>,
    queue: BinaryHeap<Reverse<(u32, u32, Node)>>,
    queued: u32,
    /// Everything cheaper has been expanded.
    radius: u32,
    work: usize,
}

/// A way through one link: the part before it is the forward side's, and the part after it the
/// backward side's.
struct Meeting {
    cost: u32,
    link: Link,
}

struct Search<'a, 'index> {
    flow: &'a Flow<'index>,
    start: &'a End,
    goal: &'a End,
    ahead: Side,
    behind: Side,
    explored: Explored,
}

impl Flow<'_> {
    pub fn search(&self, start: &End, goal: &End) -> Outcome {
        let (ahead, behind) = (Side::starting_at(start), Side::starting_at(goal));
        Search {
            flow: self,
            start,
            goal,
            ahead,
            behind,
            explored: Explored::default(),
        }
        .run()
    }

    /// The links by which the same place reaches other definitions of the goal, where it is left to
    /// run time which runs.
    pub fn other_ways_in(&self, last: &Link, goal: &End) -> Vec<Link> {
        let is_alike = |link: &Link| {
            link.line == last.line && link.to.id() != last.to.id() && link.how > How::Overload
        };
        let is_goal = |link: &Link| {
            link.to
                .id()
                .is_some_and(|id| self.doubt(goal, id).is_some())
                && !self.strays(link)
        };
        self.outgoing(last.from)
            .into_iter()
            .filter(|link| is_alike(link) && is_goal(link))
            .collect()
    }
}

impl Search<'_, '_> {
    fn run(mut self) -> Outcome {
        let mut best: Option<(u32, Vec<Link>)> = None;
        let mut work_limit = MAX_WORK;
        while let Some(nearest) = self.ahead.next_cost().filter(|_| self.work() < work_limit) {
            if best.as_ref().is_some_and(|(cost, links)| {
                nearest + self.behind.radius > cost + slack(links.len())
            }) {
                break;
            }
            let is_forward =
                self.ahead.work <= self.behind.work || self.behind.next_cost().is_none();
            for Meeting { cost, link } in self.step(is_forward) {
                if let Some(links) = best
                    .as_ref()
                    .is_none_or(|best| cost < best.0)
                    .then(|| self.way(&link))
                    .flatten()
                {
                    work_limit = work_limit.min(self.work() + MAX_WORK_TO_IMPROVE);
                    best = Some((cost, links));
                }
            }
        }
        // The page says where both ends lead, even if the start leads nowhere.
        while best.is_none()
            && self.behind.next_cost().is_some()
            && self.behind.work < MAX_WORK_TO_IMPROVE
        {
            self.step(false);
        }
        let Search {
            flow,
            ahead,
            behind,
            explored,
            ..
        } = self;
        match best {
            Some((cost, links)) => {
                let cost = cost.saturating_sub(ahead.doubt_of(links[0].from).unwrap_or_default());
                Outcome::Found(flow.choose(links, cost, &explored, |node| behind.doubt_of(node)))
            }
            None => Outcome::Stopped {
                reached: (ahead.reached().count(), behind.reached().count()),
                frontiers: (ahead.furthest(), behind.furthest()),
                gave_up: ahead.next_cost().is_some(),
            },
        }
    }

    fn work(&self) -> usize {
        self.ahead.work + self.behind.work
    }

    fn step(&mut self, is_forward: bool) -> Vec<Meeting> {
        let before = self.flow.work();
        let met = if is_forward {
            self.step_forward()
        } else {
            self.step_backward()
        };
        (if is_forward {
            &mut self.ahead
        } else {
            &mut self.behind
        })
        .work += 1 + self.flow.work() - before;
        met
    }

    fn step_forward(&mut self) -> Vec<Meeting> {
        let Search {
            flow,
            goal,
            ahead,
            behind,
            explored,
            ..
        } = self;
        let Some((node, here)) = ahead.take_next() else {
            return Vec::new();
        };
        let (links, mut met) = (flow.outgoing(node), Vec::new());
        for rivals in links.chunk_by(|a, b| (a.line, a.how) == (b.line, b.how)) {
            let spread = if rivals[0].how > How::Overload {
                rivals.len().ilog2() * COST_OF_TWICE_THE_TARGETS
            } else {
                0
            };
            for link in rivals {
                match link
                    .to
                    .id()
                    .and_then(|id| behind.doubt_of(id.into()).or_else(|| flow.doubt(goal, id)))
                {
                    Some(doubt) => behind.offer(link.to, Visit::start(doubt)),
                    None if flow.strays(link) => continue,
                    None => {}
                }
                let cost = here.cost + link.how.cost() + spread;
                explored.add(link, cost - here.cost);
                met.extend(behind.visits.get(&link.to).map(|rest| Meeting {
                    cost: cost + rest.cost,
                    link: link.clone(),
                }));
                ahead.offer(
                    link.to,
                    Visit {
                        cost,
                        link: Some(link.clone()),
                        hops: here.hops + 1,
                    },
                );
            }
        }
        met
    }

    fn step_backward(&mut self) -> Vec<Meeting> {
        let Search {
            flow,
            start,
            ahead,
            behind,
            explored,
            ..
        } = self;
        let Some((node, here)) = behind.take_next() else {
            return Vec::new();
        };
        let Some(id) = node.id().filter(|_| node.part == Part::Whole) else {
            return Vec::new();
        };
        // A closure in a function leads only where its own lines do, which the forward side
        // follows.
        let leads_on = |link: &Link| here.link.is_none() || (link.to == node && !flow.strays(link));
        let mut met = Vec::new();
        for link in flow.incoming(id).links.into_iter().filter(leads_on) {
            let cost = here.cost + link.how.cost();
            behind.offer(link.to, here.clone());
            if let Some(doubt) = link.from.id().and_then(|id| flow.doubt(start, id)) {
                ahead.offer(link.from, Visit::start(doubt));
            }
            explored.add(&link, link.how.cost());
            met.extend(ahead.visits.get(&link.from).map(|so_far| Meeting {
                cost: cost + so_far.cost,
                link: link.clone(),
            }));
            behind.offer(
                link.from,
                Visit {
                    cost,
                    link: Some(link),
                    hops: here.hops + 1,
                },
            );
        }
        met
    }

    /// `None` if it passes a symbol twice. It may end where it starts.
    fn way(&self, middle: &Link) -> Option<Vec<Link>> {
        let step = |side: &Side, node: Node| side.visits.get(&node)?.link.clone();
        let mut links: Vec<Link> =
            std::iter::successors(Some(middle.clone()), |it| step(&self.ahead, it.from)).collect();
        links.reverse();
        links.extend(std::iter::successors(step(&self.behind, middle.to), |it| {
            step(&self.behind, it.to)
        }));
        let mut passed = foldhash::HashSet::default();
        links
            .iter()
            .all(|link| passed.insert(link.to))
            .then_some(links)
    }
}

impl Visit {
    fn start(doubt: u32) -> Visit {
        Visit {
            cost: doubt,
            link: None,
            hops: 0,
        }
    }
}

impl Side {
    fn starting_at(end: &End) -> Side {
        let mut side = Side::default();
        end.starts
            .iter()
            .for_each(|&(id, cost)| side.offer(id.into(), Visit::start(cost)));
        side
    }

    fn offer(&mut self, node: Node, visit: Visit) {
        if self
            .visits
            .get(&node)
            .is_none_or(|known| visit.cost < known.cost)
        {
            self.queued += 1;
            self.queue.push(Reverse((visit.cost, self.queued, node)));
            self.visits.insert(node, visit);
        }
    }

    fn doubt_of(&self, node: Node) -> Option<u32> {
        self.visits
            .get(&node)
            .filter(|visit| visit.link.is_none())
            .map(|visit| visit.cost)
    }

    fn next_cost(&self) -> Option<u32> {
        self.queue.peek().map(|Reverse((cost, ..))| *cost)
    }

    /// `None` for an entry that a cheaper one has overtaken.
    fn take_next(&mut self) -> Option<(Node, Visit)> {
        let Reverse((cost, _, node)) = self.queue.pop()?;
        self.radius = cost;
        self.visits
            .get(&node)
            .filter(|visit| visit.cost == cost)
            .map(|visit| (node, visit.clone()))
    }

    fn reached(&self) -> impl Iterator<Item = (&Node, &Visit)> {
        self.visits.iter().filter(|(_, visit)| visit.link.is_some())
    }

    fn furthest(&self) -> Vec<Node> {
        let mut reached: Vec<_> = self
            .reached()
            .map(|(&node, visit)| (Reverse(visit.hops), visit.cost, node))
            .collect();
        reached.sort_unstable();
        reached.into_iter().map(|(.., node)| node).collect()
    }
}

impl How {
    fn cost(self) -> u32 {
        match self {
            How::Call => 10,
            How::Closure => 11,
            How::Overload | How::Dispatch => 13,
            How::Collection | How::Event => 15,
            How::Callback | How::Guess => 19,
            How::Nested => 40,
        }
    }
}
