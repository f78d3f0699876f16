//! Grows the tree of a symbol's callers or of its callees, within a limit on the work.

use std::collections::{HashMap, HashSet, VecDeque};

use serde::Serialize;

use crate::answers::trace::places::{Link, Place, Places};
use crate::links::SymbolId;
use crate::links::flow::{self, How, Node, Part};

/// The most links that are kept of the symbol itself, and of each one further out.
pub const KEPT: (usize, usize) = (100, 12);
pub const MAX_NODES: usize = 400;
/// A call that can run more methods than this says little about any, so they are counted and not
/// listed.
const MAX_IMPLEMENTATIONS_OF_A_CALL: usize = 6;

#[derive(Serialize)]
pub struct Branch {
    #[serde(flatten)]
    pub place: Place,
    pub link: Link,
    /// Its own callers, or its own callees.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub next: Vec<Branch>,
    /// How many more of those it has.
    pub more: usize,
    /// How many methods may run in its place, where they are too many to list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub implementations: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Callers,
    Callees,
}

/// Also returns how many of the symbol's own links were not kept.
pub fn grow(
    places: &Places,
    id: SymbolId,
    direction: Direction,
    depth: usize,
    work_limit: usize,
) -> (Vec<Branch>, usize) {
    Grower {
        places,
        direction,
        work_limit,
        seen: HashSet::from([id.into()]),
    }
    .tree(id.into(), depth)
}

struct Grower<'a, 'index> {
    places: &'a Places<'index>,
    direction: Direction,
    work_limit: usize,
    seen: HashSet<Node>,
}

impl Grower<'_, '_> {
    /// Level by level, so that a symbol is opened where it is nearest, and once.
    fn tree(mut self, root: Node, depth: usize) -> (Vec<Branch>, usize) {
        let mut grown: Vec<(Option<usize>, Option<Branch>)> = Vec::new();
        let (mut pending, mut more_of_root) = (VecDeque::from([(None, root, 1)]), 0);
        while let Some((parent, node, level)) = pending.pop_front() {
            let mut links = self.links_of(node);
            let counted = if self.direction == Direction::Callees {
                take_wide_dispatch(&mut links)
            } else {
                [].into()
            };
            let kept = if parent.is_none() { KEPT.0 } else { KEPT.1 };
            let more = links.len().saturating_sub(kept);
            match parent.and_then(|at: usize| grown[at].1.as_mut()) {
                Some(branch) => branch.more = more,
                None => more_of_root = more,
            }
            for link in links.into_iter().take(kept) {
                let next = if self.direction == Direction::Callers {
                    link.from
                } else {
                    link.to
                };
                if !self.seen.insert(next) && level > 1 {
                    continue;
                }
                pending.extend((next != root && level < depth).then_some((
                    Some(grown.len()),
                    next,
                    level + 1,
                )));
                let (place, link) = (self.places.place(next), self.places.link(&link));
                let implementations = counted.get(&place.name).copied();
                let branch = Branch {
                    place,
                    link,
                    next: Vec::new(),
                    more: 0,
                    implementations,
                };
                grown.push((parent, Some(branch)));
            }
            if grown.len() > MAX_NODES || self.places.flow.work() > self.work_limit {
                break;
            }
        }
        let mut top = Vec::new();
        while let Some((parent, Some(branch))) = grown.pop() {
            parent
                .and_then(|at| grown[at].1.as_mut())
                .map_or(&mut top, |it| &mut it.next)
                .insert(0, branch);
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
            Direction::Callees => {
                !flow.strays(link) && names.insert((link.to.file, self.places.place(link.to).name))
            }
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
            links.sort_by_cached_key(|link| {
                *earlier
                    .entry(link.from.file)
                    .and_modify(|it| *it += 1)
                    .or_insert(0)
            });
        }
        links
    }
}

/// Returns how many links were taken out for each method that is called.
fn take_wide_dispatch(links: &mut Vec<flow::Link>) -> HashMap<String, usize> {
    let method = |link: &flow::Link| link.via.clone().filter(|_| link.how == How::Dispatch);
    let mut counts = HashMap::new();
    links
        .iter()
        .filter_map(method)
        .for_each(|method| *counts.entry(method).or_default() += 1);
    counts.retain(|_, count| *count > MAX_IMPLEMENTATIONS_OF_A_CALL);
    links.retain(|link| method(link).is_none_or(|method| !counts.contains_key(&method)));
    counts
}
