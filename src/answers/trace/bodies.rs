//! The source on a page, within a budget. The longest bodies shrink first, to the lines around the
//! calls that matter. Only then is one dropped, and never that of a symbol that was named.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::places::{Place, Places, distinct_paths};
use crate::links::SymbolId;
use crate::text;

const LINE_BYTES: usize = 300;
const MAX_BODIES: usize = 40;
/// To cut a smaller body saves less than it takes to say so.
const SMALLEST_BYTES: usize = 160;
const SIGNATURE_BYTES: usize = 110;
/// How many lines are kept on each side of a line that matters, from all of them down to none.
const REACHES: [u32; 8] = [u32::MAX, 60, 30, 16, 8, 4, 2, 0];
/// In a shorter file, an agent that wants the neighbours can afford to read it.
const LARGE_FILE_LINES: usize = 500;
const NEIGHBOURS_OF_A_FILE: usize = 6;

/// A body that a page would like to show.
pub struct Wanted {
    pub id: SymbolId,
    pub worth: Worth,
    pub key_lines: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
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
    place: Place,
    /// Without blank lines, and without the indentation that all share.
    lines: Vec<Line>,
    is_whole: bool,
    #[serde(skip)]
    id: SymbolId,
}

#[derive(Clone, Serialize)]
struct Line {
    line: u32,
    text: String,
    #[serde(skip)]
    follows_a_gap: bool,
}

#[derive(Serialize)]
struct Neighbour {
    #[serde(flatten)]
    place: Place,
    signature: String,
}

struct Draft {
    wanted: Wanted,
    all: Vec<Line>,
    name_line: u32,
    /// As an index into the reaches.
    level: usize,
}

impl Bodies {
    pub fn fitted(places: &Places, wanted: Vec<Wanted>, budget: usize) -> Bodies {
        let mut drafts: Vec<Draft> = Vec::new();
        for one in wanted {
            let has_room = one.worth == Worth::Named || drafts.len() < MAX_BODIES;
            match drafts.iter_mut().find(|it| it.wanted.id == one.id) {
                Some(known) => {
                    known.wanted.worth = known.wanted.worth.max(one.worth);
                    known.wanted.key_lines.extend(one.key_lines);
                }
                None if has_room => drafts.push(Draft::new(places, one)),
                None => {}
            }
        }
        let mut shown = Bodies {
            bodies: drafts.iter().map(|it| it.body(places)).collect(),
            neighbours: Vec::new(),
        };
        while shown.to_string().len() > budget {
            let urgency = |&at: &usize| {
                let (draft, bytes) = (&drafts[at], shown.bodies[at].bytes());
                (
                    draft.level + 1 < REACHES.len(),
                    bytes >> draft.wanted.worth as u8,
                )
            };
            let can_shrink = |&at: &usize| {
                drafts[at].level + usize::from(drafts[at].wanted.worth == Worth::Named)
                    < REACHES.len()
                    && shown.bodies[at].bytes()
                        > SMALLEST_BYTES * usize::from(shown.bodies[at].is_whole)
            };
            let Some(at) = (0..drafts.len()).filter(can_shrink).max_by_key(urgency) else {
                break;
            };
            drafts[at].level += 1;
            shown.bodies[at] = drafts[at].body(places);
        }
        shown
    }

    /// Fills what is left of the budget.
    pub fn with_neighbours(mut self, places: &Places, budget: usize) -> Bodies {
        let mut room = budget.saturating_sub(self.to_string().len());
        let fits = |it: &Neighbour| {
            room.checked_sub(it.to_string().len())
                .map(|left| room = left)
                .is_some()
        };
        self.neighbours = neighbours(places, &self.bodies)
            .into_iter()
            .filter(fits)
            .collect();
        self
    }
}

impl Draft {
    fn new(places: &Places, wanted: Wanted) -> Draft {
        let facts = places.facts(wanted.id.file);
        let source = places.text(wanted.id.file);
        let symbol = facts.symbol(wanted.id.number);
        let written = source.shown_lines(symbol.first_line, symbol.last_line);
        let numbered = || {
            (symbol.first_line..)
                .zip(written.lines())
                .filter(|(_, line)| !line.trim().is_empty())
        };
        let indentation = |line: &str| line.len() - line.trim_ascii_start().len();
        let shared = numbered().next().map_or(0, |(_, line)| indentation(line));
        let line = |(line, written): (u32, &str)| {
            let text = text::inert(&text::clip(
                written[shared.min(indentation(written))..].trim_end(),
                LINE_BYTES,
            ));
            Line {
                line,
                text,
                follows_a_gap: false,
            }
        };
        let is_head = |line: &str| {
            line.contains(symbol.name()) && !line.trim_start().starts_with(['@', '#', '['])
        };
        let name_line = numbered()
            .find(|(_, line)| is_head(line))
            .map_or(symbol.first_line, |(number, _)| number);
        Draft {
            all: numbered().map(line).collect(),
            name_line,
            level: 0,
            wanted,
        }
    }

    fn body(&self, places: &Places) -> Body {
        let keys = &self.wanted.key_lines;
        let is_kept = |line: u32| {
            // The start says little beside a call on the way, unless there is no such call.
            let of_start = |reach: u32| {
                if keys.is_empty() {
                    reach.saturating_mul(2)
                } else {
                    reach / 2
                }
            };
            REACHES.get(self.level).is_some_and(|&reach| {
                line.abs_diff(self.name_line) <= of_start(reach)
                    || keys.iter().any(|key| key.abs_diff(line) <= reach)
            })
        };
        let follows_a_gap = |at: usize| at > 0 && !is_kept(self.all[at - 1].line);
        let kept = self
            .all
            .iter()
            .enumerate()
            .filter(|(_, it)| is_kept(it.line));
        let lines: Vec<Line> = kept
            .map(|(at, it)| Line {
                follows_a_gap: follows_a_gap(at),
                ..it.clone()
            })
            .collect();
        Body {
            id: self.wanted.id,
            place: places.place(self.wanted.id),
            is_whole: lines.len() == self.all.len(),
            lines,
        }
    }
}

/// In each large file, what the bodies call there, and then the members next to them.
fn neighbours(places: &Places, bodies: &[Body]) -> Vec<Neighbour> {
    let ids = || bodies.iter().map(|body| body.id);
    let files: BTreeSet<_> = ids()
        .map(|id| id.file)
        .filter(|&file| places.text(file).lines().count() >= LARGE_FILE_LINES)
        .collect();
    let mut found = Vec::new();
    for file in files {
        let (facts, text) = (places.facts(file), places.text(file));
        let own = || ids().filter(move |id| id.file == file);
        let called = own()
            .flat_map(|id| places.flow.outgoing(id.into()))
            .filter_map(|link| link.to.id());
        let adjacent = own().flat_map(|id| {
            let siblings = || {
                facts
                    .numbered()
                    .filter(|(_, it)| it.owner() == facts.symbol(id.number).owner())
            };
            let before = siblings()
                .take_while(|&(number, _)| number < id.number)
                .last();
            before
                .into_iter()
                .chain(siblings().find(|&(number, _)| number > id.number))
                .map(|(number, _)| SymbolId { file, number })
        });
        let is_in_a_body = |id: &SymbolId| {
            own().any(|it| {
                facts
                    .symbol(it.number)
                    .bytes
                    .contains(&facts.symbol(id.number).bytes.start)
            })
        };
        let mut seen = BTreeSet::new();
        let new = called
            .chain(adjacent)
            .filter(|id| id.file == file && !is_in_a_body(id) && seen.insert(*id));
        found.extend(new.take(NEIGHBOURS_OF_A_FILE).map(|id| {
            let written = facts.symbol(id.number).signature(&text);
            Neighbour {
                place: places.place(id),
                signature: text::one_line(&text::clip(&written, SIGNATURE_BYTES)),
            }
        }));
    }
    found
}

impl Body {
    fn bytes(&self) -> usize {
        self.lines.iter().map(|it| it.text.len()).sum()
    }
}

impl fmt::Display for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Line {
            line,
            text,
            follows_a_gap,
        } in &self.lines
        {
            writeln!(
                f,
                "{}{line}\t{text}",
                if *follows_a_gap { "…\n" } else { "" }
            )?;
        }
        match self.lines.last() {
            Some(last) if last.line < self.place.last_line && !self.is_whole => writeln!(f, "…"),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Neighbour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}\t{} …",
            self.place.first_line,
            self.signature.trim_end_matches('…')
        )
    }
}

impl fmt::Display for Bodies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for path in distinct_paths(self.bodies.iter().map(|it| &it.place)) {
            let bodies = || self.bodies.iter().filter(|it| it.place.path == *path);
            // A function inside another is shown with it.
            let is_shown_in = |inner: &Body, outer: &Body| {
                let (a, b) = (&inner.place, &outer.place);
                outer.is_whole && b.first_line < a.first_line && a.last_line <= b.last_line
            };
            let own = || bodies().filter(|inner| !bodies().any(|outer| is_shown_in(inner, outer)));
            let near = self.neighbours.iter().filter(|it| it.place.path == *path);
            let mut parts: Vec<(u32, String)> = own()
                .map(|it| (it.place.first_line, it.to_string()))
                .collect();
            parts.extend(near.map(|it| (it.place.first_line, it.to_string())));
            parts.sort();
            if own().any(|it| !it.lines.is_empty()) {
                writeln!(f, "\n{path}")?;
                parts.iter().try_for_each(|(_, part)| f.write_str(part))?;
            }
            let mut cut: Vec<String> = own()
                .filter(|it| !it.is_whole)
                .map(|it| it.place.shown_name())
                .collect();
            cut.dedup();
            if !cut.is_empty() {
                writeln!(
                    f,
                    "The rest: gs {} --symbol {}",
                    text::shell_word(&path.to_string()),
                    text::shell_word(&cut.join(","))
                )?;
            }
        }
        Ok(())
    }
}
