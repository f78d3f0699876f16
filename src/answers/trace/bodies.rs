//! The source on a page, within a budget. The longest bodies shrink first, to the lines around the
//! calls that matter. Only then is one dropped, and never that of a symbol that was named.

use std::fmt;

use serde::Serialize;

use super::neighbours::{Neighbour, neighbours};
use super::tracer::{SymbolPlace, Tracer, distinct_paths};
use crate::answers::room::Room;
use crate::lang::Symbol;
use crate::links::SymbolId;
use crate::links::flow::{Extent, Node};
use crate::repo::RepoPath;
use crate::text;

const LINE_BYTES: usize = 300;
const MAX_BODIES: usize = 40;
/// To cut a smaller body saves less than it takes to say so.
const SMALLEST_BYTES: usize = 160;
/// How many lines are kept on each side of a line that matters, from all of them down to none.
const REACHES: [u32; 8] = [u32::MAX, 60, 30, 16, 8, 4, 2, 0];

/// A body that a page would like to show.
pub struct WantedBody {
    pub node: Node,
    pub priority: BodyPriority,
    pub key_lines: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum BodyPriority {
    Beside,
    OnTheWay,
    Named,
}

#[derive(Default, Serialize)]
pub struct Bodies {
    bodies: Vec<Body>,
    neighbours: Vec<Neighbour>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Body {
    #[serde(flatten)]
    place: SymbolPlace,
    /// Without blank lines, and without the indentation that all share.
    lines: Vec<BodyLine>,
    is_whole: bool,
    #[serde(skip)]
    node: Node,
}

#[derive(Clone, Serialize)]
struct BodyLine {
    line: u32,
    text: String,
    #[serde(skip)]
    follows_a_gap: bool,
}

struct BodyDraft {
    wanted: WantedBody,
    all: Vec<BodyLine>,
    name_line: u32,
    /// As an index into the reaches.
    level: usize,
}

impl WantedBody {
    pub fn named(node: impl Into<Node>) -> WantedBody {
        WantedBody {
            node: node.into(),
            priority: BodyPriority::Named,
            key_lines: Vec::new(),
        }
    }
}

impl Bodies {
    pub fn fitted(tracer: &Tracer, wanted: Vec<WantedBody>, budget: usize) -> Bodies {
        let mut drafts = drafts(tracer, wanted);
        let mut shown = Bodies {
            bodies: drafts.iter().map(|it| it.body(tracer)).collect(),
            neighbours: Vec::new(),
        };
        while shown.to_string().len() > budget {
            let Some(at) = next_to_shrink(&drafts, &shown.bodies) else {
                break;
            };
            drafts[at].level += 1;
            shown.bodies[at] = drafts[at].body(tracer);
        }
        shown
    }

    /// Fills what is left of the budget.
    pub fn with_neighbours(mut self, tracer: &Tracer, budget: usize) -> Bodies {
        let mut room = Room::new(budget.saturating_sub(self.to_string().len()));
        let shown: Vec<SymbolId> = self
            .bodies
            .iter()
            .filter_map(|body| body.node.id())
            .collect();
        for neighbour in neighbours(tracer, &shown) {
            if room.take(&neighbour) {
                self.neighbours.push(neighbour);
            }
        }
        self
    }
}

/// One for each symbol, however often it is wanted.
fn drafts(tracer: &Tracer, wanted: Vec<WantedBody>) -> Vec<BodyDraft> {
    let mut drafts: Vec<BodyDraft> = Vec::new();
    for one in wanted {
        if let Some(known) = drafts.iter_mut().find(|it| it.wanted.node == one.node) {
            known.wanted.priority = known.wanted.priority.max(one.priority);
            known.wanted.key_lines.extend(one.key_lines);
        } else if one.priority == BodyPriority::Named || drafts.len() < MAX_BODIES {
            drafts.push(BodyDraft::new(tracer, one));
        }
    }
    drafts
}

/// The longest for its priority, and one that would vanish only when there is no other.
fn next_to_shrink(drafts: &[BodyDraft], bodies: &[Body]) -> Option<usize> {
    let shrinkable = (0..drafts.len()).filter(|&at| drafts[at].can_shrink(&bodies[at]));
    shrinkable.max_by_key(|&at| {
        let draft = &drafts[at];
        let would_remain = draft.level + 1 < REACHES.len();
        (
            would_remain,
            bodies[at].bytes() >> draft.wanted.priority as u8,
        )
    })
}

impl BodyDraft {
    fn new(tracer: &Tracer, wanted: WantedBody) -> BodyDraft {
        let source = tracer.text(wanted.node.file);
        let symbol = tracer.place(wanted.node);
        let name = Symbol::last_name(&symbol.name);
        let written = source.shown_lines(symbol.first_line, symbol.last_line);
        let lines: Vec<(u32, &str)> = (symbol.first_line..)
            .zip(written.lines())
            .filter(|(_, line)| !line.trim().is_empty())
            .collect();
        let shared = lines.first().map_or(0, |(_, line)| indentation(line));
        let head = lines
            .iter()
            .find(|(_, line)| line.contains(name) && !is_attribute(line));
        let mut all = Vec::new();
        for &(line, written) in &lines {
            let dedented = written[shared.min(indentation(written))..].trim_end();
            all.push(BodyLine {
                line,
                text: text::inert(&text::clip(dedented, LINE_BYTES)),
                follows_a_gap: false,
            });
        }
        BodyDraft {
            wanted,
            all,
            name_line: head.map_or(symbol.first_line, |&(number, _)| number),
            level: 0,
        }
    }

    fn body(&self, tracer: &Tracer) -> Body {
        let mut lines = Vec::new();
        let mut follows_a_gap = false;
        for line in &self.all {
            let is_kept = self.keeps(line.line);
            if is_kept {
                lines.push(BodyLine {
                    follows_a_gap,
                    ..line.clone()
                });
            }
            follows_a_gap = !is_kept;
        }
        Body {
            node: self.wanted.node,
            place: tracer.place(self.wanted.node),
            is_whole: lines.len() == self.all.len(),
            lines,
        }
    }

    fn keeps(&self, line: u32) -> bool {
        let Some(&reach) = REACHES.get(self.level) else {
            return false;
        };
        let keys = &self.wanted.key_lines;
        // The start says little beside a call on the way, unless there is no such call.
        let reach_of_start = if keys.is_empty() {
            reach.saturating_mul(2)
        } else {
            reach / 2
        };
        line.abs_diff(self.name_line) <= reach_of_start
            || keys.iter().any(|key| key.abs_diff(line) <= reach)
    }

    /// `body` is what the draft gives at its present level.
    fn can_shrink(&self, body: &Body) -> bool {
        let last_level = match self.wanted.priority {
            BodyPriority::Named => REACHES.len() - 1,
            _ => REACHES.len(),
        };
        let smallest = if body.is_whole { SMALLEST_BYTES } else { 0 };
        self.level < last_level && body.bytes() > smallest
    }
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

fn is_attribute(line: &str) -> bool {
    line.trim_start().starts_with(['@', '#', '['])
}

impl Body {
    fn bytes(&self) -> usize {
        self.lines.iter().map(|it| it.text.len()).sum()
    }

    /// A function inside another is shown with it.
    fn shows(&self, inner: &Body) -> bool {
        self.is_whole
            && self.place.path == inner.place.path
            && self.place.first_line < inner.place.first_line
            && inner.place.last_line <= self.place.last_line
    }
}

impl fmt::Display for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in &self.lines {
            if line.follows_a_gap {
                writeln!(f, "…")?;
            }
            writeln!(f, "{}\t{}", line.line, line.text)?;
        }
        match self.lines.last() {
            Some(last) if last.line < self.place.last_line && !self.is_whole => writeln!(f, "…"),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Bodies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for path in distinct_paths(self.bodies.iter().map(|it| &it.place)) {
            let outermost: Vec<&Body> = self
                .bodies
                .iter()
                .filter(|it| it.place.path == *path)
                .filter(|inner| !self.bodies.iter().any(|outer| outer.shows(inner)))
                .collect();
            if outermost.iter().any(|it| !it.lines.is_empty()) {
                self.write_file(f, path, &outermost)?;
            }
            write_how_to_read_on(f, path, &outermost)?;
        }
        Ok(())
    }
}

impl Bodies {
    /// The bodies and their neighbours, in the order of the file.
    fn write_file(
        &self,
        f: &mut fmt::Formatter<'_>,
        path: &RepoPath,
        bodies: &[&Body],
    ) -> fmt::Result {
        let mut parts = Vec::new();
        for body in bodies {
            parts.push((body.place.first_line, body.to_string()));
        }
        for neighbour in self.neighbours.iter().filter(|it| it.place.path == *path) {
            parts.push((neighbour.place.first_line, neighbour.to_string()));
        }
        parts.sort();
        writeln!(f, "\n{path}")?;
        for (_, part) in &parts {
            f.write_str(part)?;
        }
        Ok(())
    }
}

fn write_how_to_read_on(
    f: &mut fmt::Formatter<'_>,
    path: &RepoPath,
    bodies: &[&Body],
) -> fmt::Result {
    let cut = bodies
        .iter()
        .filter(|it| !it.is_whole && it.node.extent == Extent::Whole);
    let mut names: Vec<String> = cut.map(|it| it.place.shown_name()).collect();
    names.dedup();
    if names.is_empty() {
        return Ok(());
    }
    writeln!(
        f,
        "The rest: gs {} --symbol {}",
        text::shell_word(&path.to_string()),
        text::shell_word(&names.join(","))
    )
}
