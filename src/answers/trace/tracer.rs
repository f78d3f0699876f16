//! Turns the graph's nodes and links into names, paths and lines of text.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use serde::Serialize;

use crate::answers::routes::{self, ShownRoute};
use crate::index::{FileId, Index};
use crate::links::FileFacts;
use crate::links::flow::{self, Extent, FlowGraph, LinkKind, Node};
use crate::repo::{FileText, RepoPath};
use crate::text;

const SITE_BYTES: usize = 160;
const NAME_BYTES: usize = 120;
const TOP_OF_FILE: &str = "(top of file)";

/// The graph of one trace, with the text of each file that it has quoted.
pub struct Tracer<'a> {
    pub index: &'a Index,
    pub flow: FlowGraph<'a>,
    texts: RefCell<HashMap<FileId, Rc<FileText>>>,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SymbolPlace {
    pub name: String,
    pub path: RepoPath,
    pub first_line: u32,
    pub last_line: u32,
}

#[derive(Clone, Serialize)]
pub struct QuotedLine {
    pub path: RepoPath,
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Serialize)]
pub struct ShownLink {
    pub kind: LinkKind,
    pub inferred: bool,
    pub site: QuotedLine,
    #[serde(rename = "wiredAt", skip_serializing_if = "Option::is_none")]
    pub bound_at: Option<QuotedLine>,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<String>,
    /// What runs is a closure in the symbol, or a function that it was given.
    #[serde(skip)]
    extent: Extent,
}

impl<'a> Tracer<'a> {
    pub fn new(index: &'a Index) -> Tracer<'a> {
        Tracer {
            index,
            flow: FlowGraph::new(index),
            texts: RefCell::default(),
        }
    }

    pub fn facts(&self, file: FileId) -> Rc<FileFacts> {
        self.flow.links().facts(file)
    }

    pub fn text(&self, file: FileId) -> Rc<FileText> {
        let mut texts = self.texts.borrow_mut();
        let text = texts
            .entry(file)
            .or_insert_with(|| self.index.text(file).into());
        text.clone()
    }

    pub fn place(&self, node: impl Into<Node>) -> SymbolPlace {
        let node: Node = node.into();
        let facts = self.facts(node.file);
        let path = self.index.path(node.file).clone();
        if node.extent != Extent::Whole
            && let routes @ [first, ..] = &self.routes(node)[..]
        {
            let (first_line, last_line) = match node.extent {
                Extent::Closure(first, last) => (first, last),
                _ => (first.line, first.line),
            };
            return SymbolPlace {
                name: routes::listed(routes, 1),
                path,
                first_line,
                last_line,
            };
        }
        match node.symbol.map(|number| facts.symbol(number)) {
            Some(it) => SymbolPlace {
                name: it.qualified.clone(),
                path,
                first_line: it.first_line,
                last_line: it.last_line,
            },
            None => SymbolPlace {
                name: TOP_OF_FILE.to_owned(),
                path,
                first_line: 1,
                last_line: 1,
            },
        }
    }

    /// Those that it handles.
    pub fn routes(&self, node: Node) -> Vec<ShownRoute> {
        ShownRoute::all(self.index, &self.flow.links().routes_to(node))
    }

    pub fn link(&self, link: &flow::Link) -> ShownLink {
        ShownLink {
            kind: link.kind,
            inferred: link.kind.is_inferred(),
            site: self.site(link.from.file, link.line),
            bound_at: link.bound_at.map(|site| self.site(site.file, site.line)),
            via: link.via.as_deref().map(|it| text::redact(it).into_owned()),
            extent: link.to.extent,
        }
    }

    pub fn site(&self, file: FileId, line: u32) -> QuotedLine {
        let source = self.text(file);
        let written = source.shown_lines(line, line);
        let text = text::inert(&text::clip(written.trim(), SITE_BYTES));
        QuotedLine {
            path: self.index.path(file).clone(),
            line,
            text,
        }
    }
}

impl SymbolPlace {
    pub fn shown_name(&self) -> String {
        text::one_line(&text::clip(&self.name, NAME_BYTES))
    }

    pub fn is_symbol(&self) -> bool {
        self.name != TOP_OF_FILE
    }
}

impl fmt::Display for SymbolPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}:{}", self.shown_name(), self.path, self.first_line)
    }
}

/// In the order in which they first appear.
pub fn distinct_paths<'a>(places: impl IntoIterator<Item = &'a SymbolPlace>) -> Vec<&'a RepoPath> {
    let mut paths = Vec::new();
    for place in places {
        if !paths.contains(&&place.path) {
            paths.push(&place.path);
        }
    }
    paths
}

/// `L9` in the file that the reader is already in, and `path:9` elsewhere.
pub fn position(path: &RepoPath, line: u32, current: &RepoPath) -> String {
    if path == current {
        format!("L{line}")
    } else {
        format!("{path}:{line}")
    }
}

impl ShownLink {
    /// Why the link is taken to exist; empty for a plain call. `with_text` quotes the line that
    /// binds it.
    pub fn mark(&self, with_text: bool) -> String {
        let via = self.via.as_deref().unwrap_or_default();
        let via = text::one_line(&text::clip(via, NAME_BYTES));
        let runs = match self.extent {
            Extent::Whole | Extent::Route(_) => "it",
            Extent::Closure(..) => "its closure",
            Extent::Stored => "what it was given",
        };
        let reason = match self.kind {
            LinkKind::Call => return String::new(),
            LinkKind::Overload => return " [one of several overloads]".to_owned(),
            LinkKind::Closure => "in a closure".to_owned(),
            LinkKind::Dispatch => format!("runs for {via}"),
            LinkKind::Collection => format!("`{via}` holds {runs}"),
            LinkKind::Event => format!("event `{via}` runs {runs}"),
            LinkKind::Callback if self.is_bound_here() => {
                return format!(" [inferred: passed to `{via}`]");
            }
            LinkKind::Callback => format!("`{via}` is set to {runs}"),
            LinkKind::Request => return format!(" [inferred: requests {via}]"),
            LinkKind::Guess => "by name only".to_owned(),
            LinkKind::Nested => "defined inside, and given away".to_owned(),
        };
        format!(" [inferred: {reason}{}]", self.binding(with_text))
    }

    /// Where the link is bound, unless that is on its own line.
    fn binding(&self, with_text: bool) -> String {
        let Some(site) = &self.bound_at else {
            return String::new();
        };
        if self.is_bound_here() {
            return String::new();
        }
        let place = position(&site.path, site.line, &self.site.path);
        match self.kind {
            LinkKind::Closure => format!(" from {place}"),
            _ if with_text => format!(", wired at {place} `{}`", site.text),
            _ => format!(", wired at {place}"),
        }
    }

    fn is_bound_here(&self) -> bool {
        self.bound_at
            .as_ref()
            .is_some_and(|it| it.path == self.site.path && it.line == self.site.line)
    }
}
