//! The repository as a graph of what runs what. Links are worked out as they are asked for, and
//! every step is capped, so that a hub with thousands of callers costs no more than one with a
//! hundred.

mod callbacks;
mod calls;
mod ends;
mod routes;
mod search;

use std::cell::{Cell, RefCell};

use foldhash::HashMap;
use serde::Serialize;

use super::{Links, Memo, SymbolId, Targets};
use crate::index::{Field, FileId, Index};
use crate::lang::{Kind, nearness_of};
pub use ends::End;
pub use search::Outcome;

/// So many of the files that hold a name are looked into, the nearest first.
const MAX_FILES: usize = 120;
/// Reading a file's facts takes about as long as resolving this many calls.
const WORK_OF_A_FILE: usize = 12;

/// Code that can run: a symbol, or without one, the top of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub file: FileId,
    pub symbol: Option<u32>,
    pub part: Part,
}

/// How much of a symbol runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Whole,
    /// The closure on these lines.
    Closure(u32, u32),
    /// None of its own code, but a function that it was given and stored.
    Stored,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub file: FileId,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Link {
    pub from: Node,
    pub to: Node,
    pub how: How,
    /// In the file of `from`.
    pub line: u32,
    pub wired_at: Option<Site>,
    /// The method, field, event or function that the link goes through.
    pub via: Option<String>,
}

/// Surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Call,
    Closure,
    /// The call fits several overloads or copies.
    Overload,
    Dispatch,
    Collection,
    Event,
    Callback,
    /// The receiver's type is unknown, and only the name fits.
    Guess,
    /// A function that the other defines and gives away.
    Nested,
}

/// The links into a node, as far as they were looked for.
#[derive(Default, Clone)]
pub struct Incoming {
    pub links: Vec<Link>,
    /// Files that hold the name and were not looked into.
    pub unread_files: usize,
}

pub struct Flow<'a> {
    links: Links<'a>,
    overrides: Memo<(Targets, SymbolId), SymbolId>,
    stored: Memo<callbacks::Holder, callbacks::Stored>,
    incoming: RefCell<HashMap<SymbolId, Incoming>>,
    calls_resolved: Cell<usize>,
}

impl<'a> Flow<'a> {
    pub fn new(index: &'a Index) -> Flow<'a> {
        let (overrides, stored, incoming, calls_resolved) = Default::default();
        Flow {
            links: Links::new(index),
            overrides,
            stored,
            incoming,
            calls_resolved,
        }
    }

    pub fn links(&self) -> &Links<'a> {
        &self.links
    }

    /// What `node` may run, in the order of its lines, each by its surest link.
    pub fn outgoing(&self, node: Node) -> Vec<Link> {
        let mut found = Vec::new();
        if node.part != Part::Stored {
            self.calls_from(node, &mut found);
            self.callbacks_from(node, &mut found);
        }
        found.sort_by_key(|link| (link.to, link.how, link.line));
        found.dedup_by_key(|link| link.to);
        found.sort_by_key(|link| {
            (
                link.line,
                link.how,
                self.links.index.path(link.to.file),
                link.to,
            )
        });
        found
    }

    /// What may run the symbol, or a closure in it: source before tests, and surest first.
    pub fn incoming(&self, id: SymbolId) -> Incoming {
        if let Some(known) = self.incoming.borrow().get(&id) {
            return known.clone();
        }
        let (index, mut found) = (self.links.index, Incoming::default());
        self.calls_into(id, &mut found);
        self.callbacks_into(id, &mut found);
        found
            .links
            .sort_by_key(|link| (link.from, link.how, link.line));
        found.links.dedup_by_key(|link| link.from);
        found.links.sort_by_key(|it| {
            (
                self.is_test(it.from),
                it.how,
                it.from.file != id.file,
                index.path(it.from.file),
                it.line,
            )
        });
        self.incoming.borrow_mut().insert(id, found.clone());
        found
    }

    /// A measure of the time spent so far that is the same on every machine.
    pub fn work(&self) -> usize {
        self.calls_resolved.get() + self.links.facts.borrow().len() * WORK_OF_A_FILE
    }

    /// Some languages keep tests in the file that they test.
    pub fn is_test(&self, node: Node) -> bool {
        let facts = || self.links.facts(node.file);
        let is_in_test_module = |number| {
            let facts = facts();
            facts
                .scope(Some(number))
                .split_once('.')
                .is_some_and(|(outermost, _)| {
                    self.links
                        .has(node.file, |grammar| grammar.test_module == Some(outermost))
                        && facts
                            .defining(outermost)
                            .any(|(_, it)| it.kind == Kind::Module)
                })
        };
        self.links.index.role(node.file).is_test || node.symbol.is_some_and(is_in_test_module)
    }

    /// Tests, examples and vendored code implement and listen to everything, and are seldom what is
    /// meant.
    pub fn strays(&self, link: &Link) -> bool {
        let is_secondary =
            |node: Node| self.links.index.role(node.file).is_secondary() || self.is_test(node);
        let is_elsewhere =
            link.to.file != link.from.file || self.is_test(link.to) != self.is_test(link.from);
        link.how > How::Overload && is_secondary(link.to) && is_elsewhere
    }

    /// The files of `near`'s family that have the key, at most [`MAX_FILES`], and how many more
    /// there are.
    fn files_near(&self, near: FileId, field: Field, key: &str) -> (Vec<FileId>, usize) {
        let index = self.links.index;
        let mut files: Vec<FileId> = index
            .files_with(field, key)
            .filter(|&file| self.links.are_of_one_family(near, file))
            .collect();
        let unread = files.len().saturating_sub(MAX_FILES);
        if unread > 0 {
            files.sort_by_cached_key(|&file| {
                let shared = nearness_of(index.path_order(near), index.path_order(file));
                (
                    file != near,
                    index.role(file).is_secondary(),
                    std::cmp::Reverse(shared),
                    index.path_order(file),
                )
            });
            files.truncate(MAX_FILES);
        }
        (files, unread)
    }
}

impl Node {
    pub fn whole(file: FileId, symbol: Option<u32>) -> Node {
        Node {
            file,
            symbol,
            part: Part::Whole,
        }
    }

    pub fn id(self) -> Option<SymbolId> {
        Some(SymbolId {
            file: self.file,
            number: self.symbol?,
        })
    }

    /// Whether what stands on `line` of the symbol `within` is this node's own code.
    fn holds(self, within: Option<u32>, line: u32) -> bool {
        within == self.symbol
            && match self.part {
                Part::Whole => true,
                Part::Closure(first, last) => (first..=last).contains(&line),
                Part::Stored => false,
            }
    }
}

impl From<SymbolId> for Node {
    fn from(id: SymbolId) -> Node {
        Node::whole(id.file, Some(id.number))
    }
}

impl Link {
    fn new(from: Node, to: impl Into<Node>, how: How, line: u32) -> Link {
        Link {
            from,
            to: to.into(),
            how,
            line,
            wired_at: None,
            via: None,
        }
    }

    fn through(self, via: &str, wired_at: Site) -> Link {
        Link {
            via: Some(via.to_owned()),
            wired_at: Some(wired_at),
            ..self
        }
    }
}

impl How {
    /// Whether the code leaves it to run time that the link is taken.
    pub fn is_inferred(self) -> bool {
        !matches!(self, How::Call | How::Overload)
    }
}
