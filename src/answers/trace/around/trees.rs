//! Builds the tree of a symbol's callers or of its callees, within a limit on the work.

use std::collections::{HashMap, HashSet, VecDeque};

use serde::Serialize;

use crate::answers::trace::tracer::{ShownLink, SymbolPlace, Tracer};
use crate::links::flow::{Extent, Link, LinkKind, Node};

/// The most links that are kept.
pub const KEPT: TreeWidth = TreeWidth::new(100, 12);
const MAX_NODES: usize = 400;
/// A call that can run more methods than this says little about any, so they are counted and not
/// listed.
const MAX_IMPLEMENTATIONS_OF_A_CALL: usize = 6;

/// A number of links.
#[derive(Clone, Copy)]
pub struct TreeWidth {
    /// Of the symbol itself.
    pub own: usize,
    /// Of each one further out.
    pub further: usize,
}

#[derive(Default)]
pub struct CallTree {
    pub branches: Vec<Branch>,
    /// How many of the symbol's own links were not kept.
    pub more: usize,
}

#[derive(Serialize)]
pub struct Branch {
    #[serde(flatten)]
    pub place: SymbolPlace,
    pub link: ShownLink,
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

/// A branch whose children are not yet inside it.
struct FlatBranch {
    /// As an index into the list that both are in; `None` for the root.
    parent: Option<usize>,
    branch: Branch,
}

/// A node whose links are still to be followed.
struct Unexpanded {
    node: Node,
    /// The index of its branch; `None` for the root.
    at: Option<usize>,
    /// That of its links, from 1 for the root's.
    level: usize,
}

struct TreeBuilder<'a, 'index> {
    tracer: &'a Tracer<'index>,
    direction: Direction,
    root: Node,
    depth: usize,
    seen: HashSet<Node>,
    pending: VecDeque<Unexpanded>,
    flat: Vec<FlatBranch>,
    tree: CallTree,
}

impl TreeWidth {
    pub const fn new(own: usize, further: usize) -> TreeWidth {
        TreeWidth { own, further }
    }

    /// The symbol's own links are on level 1.
    pub fn at(self, level: usize) -> usize {
        if level == 1 { self.own } else { self.further }
    }
}

/// Level by level, so that a symbol is opened where it is nearest, and once.
pub fn build(
    tracer: &Tracer,
    root: Node,
    direction: Direction,
    depth: usize,
    work: usize,
) -> CallTree {
    let work_limit = tracer.flow.work() + work;
    let mut builder = TreeBuilder {
        tracer,
        direction,
        root,
        depth,
        seen: HashSet::from([root]),
        pending: VecDeque::from([Unexpanded {
            node: root,
            at: None,
            level: 1,
        }]),
        flat: Vec::new(),
        tree: CallTree::default(),
    };
    while let Some(next) = builder.pending.pop_front() {
        builder.expand(next);
        if builder.flat.len() > MAX_NODES || tracer.flow.work() > work_limit {
            break;
        }
    }
    builder.finish()
}

impl TreeBuilder<'_, '_> {
    fn expand(&mut self, Unexpanded { node, at, level }: Unexpanded) {
        let mut links = match self.direction {
            Direction::Callers => caller_links(self.tracer, node),
            Direction::Callees => callee_links(self.tracer, node),
        };
        let counted = match self.direction {
            Direction::Callers => HashMap::new(),
            Direction::Callees => take_wide_dispatch(&mut links),
        };
        let kept = KEPT.at(level);
        let more = links.len().saturating_sub(kept);
        match at {
            Some(at) => self.flat[at].branch.more = more,
            None => self.tree.more = more,
        }
        for link in links.iter().take(kept) {
            let next = match self.direction {
                Direction::Callers => link.from,
                Direction::Callees => link.to,
            };
            let is_new = self.seen.insert(next);
            if !is_new && level > 1 {
                continue;
            }
            if next != self.root && level < self.depth {
                self.pending.push_back(Unexpanded {
                    node: next,
                    at: Some(self.flat.len()),
                    level: level + 1,
                });
            }
            let place = self.tracer.place(next);
            let branch = Branch {
                implementations: counted.get(&place.name).copied(),
                place,
                link: self.tracer.link(link),
                next: Vec::new(),
                more: 0,
            };
            self.flat.push(FlatBranch { parent: at, branch });
        }
    }

    /// A branch lies after its parent, so the last one is always complete.
    fn finish(mut self) -> CallTree {
        while let Some(FlatBranch { parent, branch }) = self.flat.pop() {
            let siblings = match parent {
                Some(at) => &mut self.flat[at].branch.next,
                None => &mut self.tree.branches,
            };
            siblings.insert(0, branch);
        }
        self.tree
    }
}

fn caller_links(tracer: &Tracer, node: Node) -> Vec<Link> {
    let flow = &tracer.flow;
    let mut links = flow.links_into(node);
    // Tests have a list of their own.
    links.retain(|link| !flow.is_test(link.from) || flow.is_test(node));
    if links.len() <= KEPT.own {
        return links;
    }
    // A few from each file say more than all from the first.
    let mut counts = HashMap::new();
    let mut ranked = Vec::new();
    for link in links {
        let count: &mut usize = counts.entry(link.from.file).or_default();
        *count += 1;
        ranked.push((*count, link));
    }
    ranked.sort_by_key(|&(rank_in_file, _)| rank_in_file);
    ranked.into_iter().map(|(_, link)| link).collect()
}

fn callee_links(tracer: &Tracer, node: Node) -> Vec<Link> {
    let mut links = Vec::new();
    let mut names = HashSet::new();
    for link in tracer.flow.outgoing(node) {
        if tracer.flow.strays(&link) {
            continue;
        }
        // Overloads go by one name.
        if names.insert((link.to.file, tracer.place(link.to).name)) {
            links.push(link);
        }
    }
    // A method that stores functions stands in for them only where none is known.
    let known: HashSet<u32> = links
        .iter()
        .filter(|it| it.kind == LinkKind::Collection && it.to.extent != Extent::Stored)
        .map(|it| it.line)
        .collect();
    links.retain(|link| link.to.extent != Extent::Stored || !known.contains(&link.line));
    links
}

/// Returns how many links were taken out for each method that is called.
fn take_wide_dispatch(links: &mut Vec<Link>) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    for method in links.iter().filter_map(dispatched_method) {
        *counts.entry(method.to_owned()).or_default() += 1;
    }
    counts.retain(|_, count| *count > MAX_IMPLEMENTATIONS_OF_A_CALL);
    links.retain(|link| dispatched_method(link).is_none_or(|it| !counts.contains_key(it)));
    counts
}

fn dispatched_method(link: &Link) -> Option<&str> {
    match link.kind {
        LinkKind::Dispatch => link.via.as_deref(),
        _ => None,
    }
}
