//! Finds the cheapest way from any definition of one name to any of another. It searches from both
//! ends, because a few calls into a large tree are thousands of functions, and it gives up after a
//! fixed amount of work.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};

use super::routes::{ChosenRoute, Explored, slack};
use super::{Endpoint, Extent, FlowGraph, Link, LinkKind, Node};

/// In the unit of [`FlowGraph::work`]. It is about a second.
const MAX_WORK: usize = 40_000;
/// Once there is a way, a better one is worth only so much more.
const MAX_WORK_TO_IMPROVE: usize = 2_500;
/// The further that a method may dispatch, the less any one of its targets says.
const COST_OF_TWICE_THE_TARGETS: u32 = 2;

pub enum SearchOutcome {
    Found(ChosenRoute),
    Stopped {
        /// What the start leads to.
        forward: Reached,
        /// What leads to the goal.
        backward: Reached,
        /// The work ran out before the links did.
        gave_up: bool,
    },
}

/// The functions that the search reached from one end, the furthest first.
pub type Reached = Vec<Node>;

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
    /// By cost, and then in the order of arrival.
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

/// The cheapest way that is known so far.
struct BestWay {
    cost: u32,
    links: Vec<Link>,
}

struct PathSearch<'a, 'index> {
    flow: &'a FlowGraph<'index>,
    start: &'a Endpoint,
    goal: &'a Endpoint,
    ahead: Side,
    behind: Side,
    explored: Explored,
}

impl FlowGraph<'_> {
    pub fn search(&self, start: &Endpoint, goal: &Endpoint) -> SearchOutcome {
        let search = PathSearch {
            flow: self,
            start,
            goal,
            ahead: Side::starting_at(start),
            behind: Side::starting_at(goal),
            explored: Explored::default(),
        };
        search.run()
    }

    /// The links by which the same place reaches other definitions of the goal, where it is left to
    /// run time which runs.
    pub fn other_ways_in(&self, last: &Link, goal: &Endpoint) -> Vec<Link> {
        let mut links = self.outgoing(last.from);
        links.retain(|link| {
            let is_alike = link.line == last.line
                && link.to.id() != last.to.id()
                && link.kind > LinkKind::Overload;
            is_alike && self.penalty_at(goal, link.to).is_some() && !self.strays(link)
        });
        links
    }

    fn penalty_at(&self, end: &Endpoint, node: Node) -> Option<u32> {
        self.penalty(end, node.id()?)
    }
}

impl PathSearch<'_, '_> {
    fn run(mut self) -> SearchOutcome {
        if let Some(BestWay { cost, links }) = self.find_best_way() {
            let of_start = self.ahead.penalty_of(links[0].from).unwrap_or_default();
            let cost = cost.saturating_sub(of_start);
            let route = self.flow.choose(links, cost, &self.explored, |node| {
                self.behind.penalty_of(node)
            });
            return SearchOutcome::Found(route);
        }
        // The page says where both ends lead, even if the start leads nowhere.
        while self.behind.next_cost().is_some() && self.behind.work < MAX_WORK_TO_IMPROVE {
            self.step_backward();
        }
        SearchOutcome::Stopped {
            forward: self.ahead.reached(),
            backward: self.behind.reached(),
            gave_up: self.ahead.next_cost().is_some(),
        }
    }

    fn find_best_way(&mut self) -> Option<BestWay> {
        let mut best: Option<BestWay> = None;
        let mut work_limit = MAX_WORK;
        while let Some(nearest) = self.ahead.next_cost()
            && self.work() < work_limit
        {
            if let Some(best) = &best
                && nearest + self.behind.radius > best.cost + slack(best.links.len())
            {
                break;
            }
            let is_forward =
                self.ahead.work <= self.behind.work || self.behind.next_cost().is_none();
            let meetings = if is_forward {
                self.step_forward()
            } else {
                self.step_backward()
            };
            for Meeting { cost, link } in meetings {
                let is_cheaper = best.as_ref().is_none_or(|best| cost < best.cost);
                if is_cheaper && let Some(links) = self.way(&link) {
                    work_limit = work_limit.min(self.work() + MAX_WORK_TO_IMPROVE);
                    best = Some(BestWay { cost, links });
                }
            }
        }
        best
    }

    fn work(&self) -> usize {
        self.ahead.work + self.behind.work
    }

    fn step_forward(&mut self) -> Vec<Meeting> {
        let before = self.flow.work();
        let mut met = Vec::new();
        if let Some((node, here)) = self.ahead.take_next() {
            self.follow_links_from(node, &here, &mut met);
        }
        self.ahead.work += 1 + self.flow.work() - before;
        met
    }

    fn step_backward(&mut self) -> Vec<Meeting> {
        let before = self.flow.work();
        let mut met = Vec::new();
        if let Some((node, here)) = self.behind.take_next() {
            self.follow_links_into(node, &here, &mut met);
        }
        self.behind.work += 1 + self.flow.work() - before;
        met
    }

    fn follow_links_from(&mut self, node: Node, here: &Visit, met: &mut Vec<Meeting>) {
        let links = self.flow.outgoing(node);
        for rivals in links.chunk_by(|a, b| a.line == b.line && a.kind == b.kind) {
            let spread = if rivals[0].kind > LinkKind::Overload {
                rivals.len().ilog2() * COST_OF_TWICE_THE_TARGETS
            } else {
                0
            };
            for link in rivals {
                if let Some(penalty) = self.penalty_as_goal(link.to) {
                    self.behind.offer(link.to, Visit::start(penalty));
                } else if self.flow.strays(link) {
                    continue;
                }
                let step = link.kind.cost() + spread;
                let cost = here.cost + step;
                self.explored.add(link, step);
                if let Some(rest) = self.behind.visits.get(&link.to) {
                    met.push(Meeting {
                        cost: cost + rest.cost,
                        link: link.clone(),
                    });
                }
                self.ahead.offer(link.to, here.onward(link.clone(), step));
            }
        }
    }

    /// `None` if the node is not in a definition of the goal.
    fn penalty_as_goal(&self, node: Node) -> Option<u32> {
        let id = node.id()?;
        let known = self.behind.penalty_of(id.into());
        known.or_else(|| self.flow.penalty(self.goal, id))
    }

    fn follow_links_into(&mut self, node: Node, here: &Visit, met: &mut Vec<Meeting>) {
        let Some(id) = node.id() else {
            return;
        };
        if node.extent != Extent::Whole {
            return;
        }
        for link in self.flow.incoming(id).links {
            // A closure in a function leads only where its own lines do, which the forward side
            // follows.
            let leads_on = here.link.is_none() || (link.to == node && !self.flow.strays(&link));
            if !leads_on {
                continue;
            }
            self.behind.offer(link.to, here.clone());
            if let Some(penalty) = self.flow.penalty_at(self.start, link.from) {
                self.ahead.offer(link.from, Visit::start(penalty));
            }
            let step = link.kind.cost();
            self.explored.add(&link, step);
            if let Some(so_far) = self.ahead.visits.get(&link.from) {
                met.push(Meeting {
                    cost: here.cost + step + so_far.cost,
                    link: link.clone(),
                });
            }
            self.behind.offer(link.from, here.onward(link, step));
        }
    }

    /// `None` if it passes a symbol twice. It may end where it starts.
    fn way(&self, middle: &Link) -> Option<Vec<Link>> {
        let mut links = vec![middle.clone()];
        let mut first = middle.from;
        while let Some(link) = self.ahead.link_to(first) {
            first = link.from;
            links.push(link.clone());
        }
        links.reverse();
        let mut last = middle.to;
        while let Some(link) = self.behind.link_to(last) {
            last = link.to;
            links.push(link.clone());
        }
        let passed: HashSet<Node> = links.iter().map(|link| link.to).collect();
        (passed.len() == links.len()).then_some(links)
    }
}

impl Visit {
    fn start(penalty: u32) -> Visit {
        Visit {
            cost: penalty,
            link: None,
            hops: 0,
        }
    }

    /// The visit that lies one link further.
    fn onward(&self, link: Link, cost: u32) -> Visit {
        Visit {
            cost: self.cost + cost,
            link: Some(link),
            hops: self.hops + 1,
        }
    }
}

impl Side {
    fn starting_at(end: &Endpoint) -> Side {
        let mut side = Side::default();
        for &(id, penalty) in &end.starts {
            side.offer(id.into(), Visit::start(penalty));
        }
        side
    }

    fn offer(&mut self, node: Node, visit: Visit) {
        let known = self.visits.get(&node);
        if known.is_none_or(|known| visit.cost < known.cost) {
            self.queued += 1;
            self.queue.push(Reverse((visit.cost, self.queued, node)));
            self.visits.insert(node, visit);
        }
    }

    /// `None` unless this side starts there.
    fn penalty_of(&self, node: Node) -> Option<u32> {
        let visit = self.visits.get(&node)?;
        visit.link.is_none().then_some(visit.cost)
    }

    /// The link by which this side came to the node.
    fn link_to(&self, node: Node) -> Option<&Link> {
        self.visits.get(&node)?.link.as_ref()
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

    fn reached(&self) -> Reached {
        let mut reached = Vec::new();
        for (&node, visit) in &self.visits {
            if visit.link.is_some() {
                reached.push((Reverse(visit.hops), visit.cost, node));
            }
        }
        reached.sort_unstable();
        reached.into_iter().map(|(.., node)| node).collect()
    }
}

impl LinkKind {
    fn cost(self) -> u32 {
        match self {
            LinkKind::Call => 10,
            LinkKind::Closure => 11,
            LinkKind::Overload | LinkKind::Dispatch => 13,
            LinkKind::Collection | LinkKind::Event => 15,
            LinkKind::Callback | LinkKind::Request | LinkKind::Guess => 19,
            LinkKind::Nested => 40,
        }
    }
}
