//! The repository as a graph of what runs what. Links are worked out as they are asked for, and
//! every step is capped, so that a hub with thousands of callers costs no more than one with a
//! hundred.

mod callbacks;
mod calls;
mod dispatch;
mod ends;
mod guesses;
mod holders;
mod requests;
mod routes;
mod search;

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;

use foldhash::HashMap;
use serde::Serialize;

use super::{Links, Memo, SymbolId, Targets};
use crate::index::{Field, FileId, Index};
use crate::lang::{Kind, Symbol, nearness_of};
pub use ends::Endpoint;
use holders::{CallbackHolder, StoredCallback};
pub use routes::ChosenRoute;
pub use search::SearchOutcome;

/// So many of the files that hold a name are looked into, the nearest first.
const MAX_FILES: usize = 120;
/// Reading a file's facts takes about as long as resolving this many calls.
const WORK_OF_A_FILE: usize = 12;

/// Code that can run: a symbol, or without one, the top of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub file: FileId,
    pub symbol: Option<u32>,
    pub extent: Extent,
}

/// How much of a symbol runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Extent {
    Whole,
    /// The closure on these lines.
    Closure(u32, u32),
    /// None of its own code, but a function that it was given and stored.
    Stored,
    /// The handler of the file's route of this number, which the repository does not define.
    Route(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileLine {
    pub file: FileId,
    pub line: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Link {
    pub from: Node,
    pub to: Node,
    pub kind: LinkKind,
    /// In the file of `from`.
    pub line: u32,
    /// Where a callback is registered, a subtype declared or a closure begun.
    pub bound_at: Option<FileLine>,
    /// The method, field, event or function that the link goes through.
    pub via: Option<String>,
}

/// Surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LinkKind {
    Call,
    Closure,
    /// The call fits several overloads or copies.
    Overload,
    Dispatch,
    Collection,
    Event,
    Callback,
    /// It requests a URL of the other's route.
    Request,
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

/// The nearest [`MAX_FILES`] of the files that have a key.
struct NearFiles {
    files: Vec<FileId>,
    /// How many more there are.
    unread: usize,
}

pub struct FlowGraph<'a> {
    links: Links<'a>,
    overrides: Memo<(Targets, SymbolId), SymbolId>,
    stored: Memo<CallbackHolder, StoredCallback>,
    incoming: RefCell<HashMap<SymbolId, Incoming>>,
    calls_resolved: Cell<usize>,
}

impl<'a> FlowGraph<'a> {
    pub fn new(index: &'a Index) -> FlowGraph<'a> {
        FlowGraph {
            links: Links::new(index),
            overrides: RefCell::default(),
            stored: RefCell::default(),
            incoming: RefCell::default(),
            calls_resolved: Cell::default(),
        }
    }

    pub fn links(&self) -> &Links<'a> {
        &self.links
    }

    /// What `node` may run, in the order of its lines, each by its surest link.
    pub fn outgoing(&self, node: Node) -> Vec<Link> {
        let mut found = Vec::new();
        if node.extent != Extent::Stored {
            self.calls_from(node, &mut found);
            self.callbacks_from(node, &mut found);
            self.requests_from(node, &mut found);
        }
        found.sort_by_key(|link| (link.to, link.kind, link.line));
        found.dedup_by_key(|link| link.to);
        let index = self.links.index;
        found.sort_by_key(|link| (link.line, link.kind, index.path(link.to.file), link.to));
        found
    }

    /// What may run the symbol, or a closure in it: source before tests, and surest first.
    pub fn incoming(&self, id: SymbolId) -> Incoming {
        if let Some(known) = self.incoming.borrow().get(&id) {
            return known.clone();
        }
        let mut found = Incoming::default();
        self.calls_into(id, &mut found);
        self.callbacks_into(id, &mut found);
        let links = &mut found.links;
        links.extend(self.requests_into(id.into()));
        let caller = |link: &Link| self.handler_around(link).unwrap_or(link.from);
        links.sort_by_cached_key(|link| (caller(link), link.kind, link.line));
        links.dedup_by_key(|link| caller(link));
        links.sort_by_key(|link| {
            let is_elsewhere = link.from.file != id.file;
            let path = self.links.index.path(link.from.file);
            (
                self.is_test(link.from),
                link.kind,
                is_elsewhere,
                path,
                link.line,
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
        self.links.index.role(node.file).is_test
            || node.id().is_some_and(|id| self.is_in_test_module(id))
    }

    fn is_in_test_module(&self, id: SymbolId) -> bool {
        let facts = self.links.facts(id.file);
        let Some((outermost, _)) = facts.symbol(id.number).qualified.split_once('.') else {
            return false;
        };
        self.links
            .has(id.file, |it| it.test_module == Some(outermost))
            && facts
                .defining(outermost)
                .any(|(_, it)| it.kind == Kind::Module)
    }

    fn is_secondary(&self, node: Node) -> bool {
        self.links.index.role(node.file).is_secondary() || self.is_test(node)
    }

    /// Tests, examples and vendored code implement and listen to everything, and are seldom what is
    /// meant.
    pub fn strays(&self, link: &Link) -> bool {
        let is_elsewhere =
            link.to.file != link.from.file || self.is_test(link.to) != self.is_test(link.from);
        link.kind > LinkKind::Overload && self.is_secondary(link.to) && is_elsewhere
    }

    /// Only files of `near`'s family count.
    fn files_near(&self, near: FileId, field: Field, key: &str) -> NearFiles {
        let index = self.links.index;
        let mut files: Vec<FileId> = index
            .files_with(field, key)
            .filter(|&file| self.links.are_of_one_family(near, file))
            .collect();
        let unread = files.len().saturating_sub(MAX_FILES);
        if unread > 0 {
            files.sort_by_cached_key(|&file| {
                let path = index.path_order(file);
                let shared = nearness_of(index.path_order(near), path);
                let is_secondary = index.role(file).is_secondary();
                (file != near, is_secondary, Reverse(shared), path)
            });
            files.truncate(MAX_FILES);
        }
        NearFiles { files, unread }
    }

    /// The same for one of the index's derived keys, where nobody counts the files left out.
    fn files_keyed(&self, near: FileId, key: &str) -> Vec<FileId> {
        self.files_near(near, Field::Members, key).files
    }
}

fn is_function(symbol: &Symbol) -> bool {
    symbol.kind.is_callable() && !symbol.is_getter
}

impl Node {
    pub fn whole(file: FileId, symbol: Option<u32>) -> Node {
        Node {
            file,
            symbol,
            extent: Extent::Whole,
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
        let is_in_extent = match self.extent {
            Extent::Whole => true,
            Extent::Closure(first, last) => (first..=last).contains(&line),
            Extent::Stored | Extent::Route(_) => false,
        };
        within == self.symbol && is_in_extent
    }
}

impl From<SymbolId> for Node {
    fn from(id: SymbolId) -> Node {
        Node::whole(id.file, Some(id.number))
    }
}

impl Link {
    fn new(from: Node, to: impl Into<Node>, kind: LinkKind, line: u32) -> Link {
        Link {
            from,
            to: to.into(),
            kind,
            line,
            bound_at: None,
            via: None,
        }
    }

    fn through(self, via: &str, bound_at: FileLine) -> Link {
        Link {
            via: Some(via.to_owned()),
            bound_at: Some(bound_at),
            ..self
        }
    }
}

impl LinkKind {
    /// Whether the code leaves it to run time that the link is taken.
    pub fn is_inferred(self) -> bool {
        !matches!(self, LinkKind::Call | LinkKind::Overload)
    }
}
