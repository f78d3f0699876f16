//! Turns the graph's nodes and links into names, paths and lines of text.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use serde::Serialize;

use crate::index::{FileId, Index};
use crate::links::FileFacts;
use crate::links::flow::{self, Flow, How, Node, Part};
use crate::repo::{FileText, RepoPath};
use crate::text;

const SITE_BYTES: usize = 160;
const NAME_BYTES: usize = 120;
const TOP_OF_FILE: &str = "(top of file)";

pub struct Places<'a> {
    pub index: &'a Index,
    pub flow: Flow<'a>,
    texts: RefCell<HashMap<FileId, Rc<FileText>>>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub name: String,
    pub path: RepoPath,
    pub first_line: u32,
    pub last_line: u32,
}

#[derive(Clone, Serialize)]
pub struct Site {
    pub path: RepoPath,
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    pub kind: How,
    pub inferred: bool,
    pub site: Site,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wired_at: Option<Site>,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<String>,
    /// What runs is a closure in the symbol, or a function that it was given.
    #[serde(skip)]
    part: Part,
}

impl<'a> Places<'a> {
    pub fn new(index: &'a Index) -> Places<'a> {
        Places {
            index,
            flow: Flow::new(index),
            texts: RefCell::default(),
        }
    }

    pub fn facts(&self, file: FileId) -> Rc<FileFacts> {
        self.flow.links().facts(file)
    }

    pub fn text(&self, file: FileId) -> Rc<FileText> {
        self.texts
            .borrow_mut()
            .entry(file)
            .or_insert_with(|| self.index.text(file).into())
            .clone()
    }

    pub fn place(&self, node: impl Into<Node>) -> Place {
        let node: Node = node.into();
        let (facts, path) = (self.facts(node.file), self.index.path(node.file).clone());
        match node.symbol.map(|number| facts.symbol(number)) {
            Some(it) => Place {
                name: it.qualified.clone(),
                path,
                first_line: it.first_line,
                last_line: it.last_line,
            },
            None => Place {
                name: TOP_OF_FILE.to_owned(),
                path,
                first_line: 1,
                last_line: 1,
            },
        }
    }

    pub fn link(&self, link: &flow::Link) -> Link {
        Link {
            kind: link.how,
            inferred: link.how.is_inferred(),
            site: self.site(link.from.file, link.line),
            wired_at: link.wired_at.map(|site| self.site(site.file, site.line)),
            via: link.via.clone(),
            part: link.to.part,
        }
    }

    pub fn site(&self, file: FileId, line: u32) -> Site {
        let text = text::inert(&text::clip(
            self.text(file).shown_lines(line, line).trim(),
            SITE_BYTES,
        ));
        Site {
            path: self.index.path(file).clone(),
            line,
            text,
        }
    }
}

impl Place {
    pub fn shown_name(&self) -> String {
        text::one_line(&text::clip(&self.name, NAME_BYTES))
    }

    pub fn is_symbol(&self) -> bool {
        self.name != TOP_OF_FILE
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}:{}", self.shown_name(), self.path, self.first_line)
    }
}

/// In the order in which they first appear.
pub fn distinct_paths<'a>(places: impl IntoIterator<Item = &'a Place>) -> Vec<&'a RepoPath> {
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

impl Link {
    /// Why the link is taken to exist; empty for a plain call. `with_text` quotes the line that
    /// wires it.
    pub fn mark(&self, with_text: bool) -> String {
        let via = text::one_line(&text::clip(
            self.via.as_deref().unwrap_or_default(),
            NAME_BYTES,
        ));
        let runs = match self.part {
            Part::Whole => "it",
            Part::Closure(..) => "its closure",
            Part::Stored => "what it was given",
        };
        let reason = match self.kind {
            How::Call => return String::new(),
            How::Overload => return " [one of several overloads]".to_owned(),
            How::Closure => "in a closure".to_owned(),
            How::Dispatch => format!("runs for {via}"),
            How::Collection => format!("`{via}` holds {runs}"),
            How::Event => format!("event `{via}` runs {runs}"),
            How::Callback if self.is_wired_here() => {
                return format!(" [inferred: passed to `{via}`]");
            }
            How::Callback => format!("`{via}` is set to {runs}"),
            How::Guess => "by name only".to_owned(),
            How::Nested => "defined inside, and given away".to_owned(),
        };
        let wired = self
            .wired_at
            .as_ref()
            .filter(|_| !self.is_wired_here())
            .map(|site| {
                let place = position(&site.path, site.line, &self.site.path);
                match self.kind {
                    How::Closure => format!(" from {place}"),
                    _ if with_text => format!(", wired at {place} `{}`", site.text),
                    _ => format!(", wired at {place}"),
                }
            });
        format!(" [inferred: {reason}{}]", wired.unwrap_or_default())
    }

    fn is_wired_here(&self) -> bool {
        self.wired_at
            .as_ref()
            .is_some_and(|it| (&it.path, it.line) == (&self.site.path, self.site.line))
    }
}
