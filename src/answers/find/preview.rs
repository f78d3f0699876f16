//! Picks what to show of a matching file: the definitions, ranges and lines that say the most about
//! the query.

use rayon::prelude::*;
use serde::Serialize;

use super::PREVIEWED_FILES;
use crate::index::{FileId, Index};
use crate::lang::Symbol;
use crate::rank::{MatchingLine, Ranking, Reading, TermFinder, bits_of};
use crate::text;

const DEFINITIONS_IN_FULL: usize = 3;
const DEFINITIONS_IN_BRIEF: usize = 2;
const RANGES: usize = 2;
const LINES: usize = 4;
const LINE_BYTES: usize = 130;
/// A longer definition is not worth reading whole, so the lines around its matches are named
/// instead.
const MAX_RANGE_LINES: u32 = 120;
const CONTEXT_LINES: u32 = 20;
/// A definition, range or line with less than this share of the best one's weight is left out.
const WORTH_SHOWING: f32 = 0.4;
/// Once a line shows a term, another line with that term is worth this much of it.
const REPEAT_WORTH: f32 = 0.5;
/// For a line that is one bare name.
const LIST_ITEM_WORTH: f32 = 0.2;
/// A range that holds a line which the query asks for is worth this many times more.
const ASKED_FOR_WORTH: f32 = 10.0;
/// So many pairs of the query's words are a quotation, which is shown whatever else matches.
const QUOTATION_PAIRS: usize = 3;

#[derive(Default, Serialize)]
pub struct Preview {
    pub symbols: Vec<NamedRange>,
    /// The ranges worth reading, best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub read: Vec<NamedRange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<QuotedLine>,
}

#[derive(Serialize, PartialEq)]
pub struct NamedRange {
    /// Empty for lines that are in no symbol.
    pub name: String,
    pub lines: String,
}

#[derive(Serialize)]
pub struct QuotedLine {
    pub line: u32,
    pub text: String,
    /// The innermost symbol around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<NamedRange>,
}

pub fn of_page(index: &Index, ranking: &Ranking, files: &[FileId]) -> Vec<Preview> {
    let unread: Vec<FileId> = files
        .iter()
        .copied()
        .filter(|file| !ranking.readings.contains_key(file))
        .collect();
    let read_now = ranking.finder.read_all(index, &unread);
    files
        .par_iter()
        .enumerate()
        .map(|(place, file)| {
            let picker = Picker {
                finder: &ranking.finder,
                reading: read_now
                    .get(file)
                    .unwrap_or_else(|| &ranking.readings[file]),
                named_lines: ranking.lines_named(*file),
            };
            if place < PREVIEWED_FILES {
                picker.in_full()
            } else {
                picker.in_brief()
            }
        })
        .collect()
}

struct Picker<'a> {
    finder: &'a TermFinder,
    reading: &'a Reading,
    /// Lines that the query gives by number.
    named_lines: &'a [u32],
}

/// Matching lines that are read together: those of a short definition, or neighbours elsewhere.
struct LineGroup<'a> {
    within: Option<&'a Symbol>,
    /// Never empty.
    lines: Vec<&'a MatchingLine>,
}

impl LineGroup<'_> {
    fn takes(&self, line: &MatchingLine, within: Option<&Symbol>) -> bool {
        let is_in_same_symbol = self.within.map(|it| &it.bytes) == within.map(|it| &it.bytes);
        let is_near = line.number < self.lines[0].number + CONTEXT_LINES * 2;
        is_in_same_symbol && (within.is_some_and(is_worth_reading_whole) || is_near)
    }
}

impl Picker<'_> {
    fn in_brief(&self) -> Preview {
        Preview {
            symbols: self.definitions(DEFINITIONS_IN_BRIEF),
            ..Preview::default()
        }
    }

    fn in_full(&self) -> Preview {
        Preview {
            symbols: self.definitions(DEFINITIONS_IN_FULL),
            read: self.ranges(),
            lines: self.lines(),
        }
    }

    fn definitions(&self, max: usize) -> Vec<NamedRange> {
        let mut scored = Vec::new();
        for (symbol, &held) in self.reading.symbols.iter().zip(&self.reading.names) {
            if held & self.finder.telling != 0 {
                // Of two names that hold the same terms, the shorter is the closer match.
                let length_penalty = 1.0 + symbol.name().len() as f32 / 200.0;
                scored.push((self.finder.weight(held) / length_penalty, symbol));
            }
        }
        best(scored, max).into_iter().map(NamedRange::of).collect()
    }

    /// The innermost definitions that hold the most terms.
    fn ranges(&self) -> Vec<NamedRange> {
        let groups = self.groups();
        let scored = groups
            .iter()
            .filter(|group| {
                self.is_asked_for(group)
                    || group
                        .lines
                        .iter()
                        .any(|it| it.held & self.finder.telling != 0)
            })
            .map(|group| (self.worth_of_group(group), group));
        let chosen = best(scored.collect(), RANGES);
        chosen
            .into_iter()
            .map(|group| self.range_of(group))
            .collect()
    }

    fn groups(&self) -> Vec<LineGroup<'_>> {
        let mut groups: Vec<LineGroup> = Vec::new();
        for line in self.lines_outside_imports() {
            let within = self.within(line.number);
            match groups.last_mut() {
                Some(group) if group.takes(line, within) => group.lines.push(line),
                _ => groups.push(LineGroup {
                    within,
                    lines: vec![line],
                }),
            }
        }
        groups
    }

    /// Each term counts less the more often it is repeated, and once more in a definition's header.
    fn worth_of_group(&self, group: &LineGroup) -> f32 {
        let lines = &group.lines;
        let held = MatchingLine::held_by_any(lines.iter().copied());
        let weight = self.finder.weight_with(held, |bit| {
            let repeats = lines
                .iter()
                .filter(|line| line.held & 1 << bit != 0)
                .count() as f32;
            repeats / (repeats + 0.5)
        });
        let name_line = group
            .within
            .map(|symbol| symbol.name_line(&self.reading.source));
        let header = lines.iter().find(|line| Some(line.number) == name_line);
        let worth = weight + header.map_or(0.0, |line| self.finder.weight(line.held));
        if self.is_asked_for(group) {
            worth * ASKED_FOR_WORTH
        } else {
            worth
        }
    }

    fn is_asked_for(&self, group: &LineGroup) -> bool {
        self.asked_for().any(|number| {
            group.lines.iter().any(|line| line.number == number)
                || (group.within.is_some() && group.within == self.within(number))
        })
    }

    fn range_of(&self, group: &LineGroup) -> NamedRange {
        let (name, bounds) = match group.within {
            Some(symbol) if is_worth_reading_whole(symbol) => return NamedRange::of(symbol),
            Some(symbol) => (shown_name(symbol), symbol.first_line..=symbol.last_line),
            None => (
                String::new(),
                1..=self.reading.text().lines().count() as u32,
            ),
        };
        let first_match = group.lines[0].number;
        let last_match = group.lines[group.lines.len() - 1].number;
        let first = first_match
            .saturating_sub(CONTEXT_LINES / 4)
            .max(*bounds.start());
        let last = (last_match + CONTEXT_LINES / 2).min(*bounds.end());
        NamedRange {
            name,
            lines: format!("L{first}-{last}"),
        }
    }

    /// The lines that the query names or quotes.
    fn asked_for(&self) -> impl Iterator<Item = u32> {
        let quotation = self.reading.quotation;
        let quoted = (quotation.pairs >= QUOTATION_PAIRS).then_some(quotation.line);
        self.named_lines.iter().copied().take(2).chain(quoted)
    }

    fn lines(&self) -> Vec<QuotedLine> {
        let mut numbers = self.choose_lines();
        numbers.sort_unstable();
        numbers.dedup();
        // The query may name a line that the file does not have.
        let last_line = self.reading.source.lines().count() as u32;
        numbers.retain(|number| (1..=last_line).contains(number));
        numbers
            .into_iter()
            .map(|number| self.quote(number))
            .collect()
    }

    /// One at a time, each the line that adds the most to those before it.
    fn choose_lines(&self) -> Vec<u32> {
        let mut candidates: Vec<&MatchingLine> = self.lines_outside_imports().collect();
        if candidates.is_empty() {
            candidates.extend(self.reading.lines.first());
        }
        candidates.retain(|line| line.held & self.finder.telling != 0);
        let mut chosen: Vec<u32> = self.asked_for().collect();
        let mut factors = [1.0; 32];
        let mut floor = 0.0;
        while chosen.len() < LINES {
            // Reversed, so that the first of equals wins.
            let best = candidates
                .iter()
                .rev()
                .map(|&line| (self.worth_of_line(line, &factors), line))
                .max_by(|(a, _), (b, _)| a.total_cmp(b));
            let Some((worth, line)) = best.filter(|(worth, _)| *worth > floor) else {
                break;
            };
            floor = f32::max(floor, worth * WORTH_SHOWING * REPEAT_WORTH);
            for bit in bits_of(line.held) {
                factors[bit] *= REPEAT_WORTH;
            }
            candidates.retain(|other| self.text_of(other) != self.text_of(line));
            chosen.push(line.number);
        }
        chosen
    }

    fn worth_of_line(&self, line: &MatchingLine, factors: &[f32]) -> f32 {
        let weight = self.finder.weight_with(line.held, |bit| factors[bit]);
        if line.is_list_item(self.reading.text()) {
            weight * LIST_ITEM_WORTH
        } else {
            weight
        }
    }

    fn quote(&self, number: u32) -> QuotedLine {
        QuotedLine {
            line: number,
            text: self.excerpt(&self.reading.source.shown_lines(number, number)),
            within: self.within(number).map(NamedRange::of),
        }
    }

    fn lines_outside_imports(&self) -> impl Iterator<Item = &MatchingLine> {
        self.reading.lines.iter().filter(|line| !line.is_import)
    }

    fn text_of(&self, line: &MatchingLine) -> &str {
        self.reading.text()[line.bytes.clone()].trim()
    }

    fn within(&self, line: u32) -> Option<&Symbol> {
        self.reading
            .symbols
            .iter()
            .filter(|it| !it.kind.is_value() && (it.first_line..=it.last_line).contains(&line))
            .min_by_key(|symbol| symbol.bytes.len())
    }

    /// A long line is cut around its first clue.
    fn excerpt(&self, line: &str) -> String {
        let line = text::one_line(&text::nfc(line));
        if let Some(clue) = self.finder.first_clue(&line)
            && line.len() > LINE_BYTES
            && clue > LINE_BYTES * 3 / 4
        {
            let start = line.floor_char_boundary(clue - LINE_BYTES / 3);
            return format!("…{}", text::clip(&line[start..], LINE_BYTES));
        }
        text::clip(&line, LINE_BYTES).into_owned()
    }
}

fn is_worth_reading_whole(symbol: &Symbol) -> bool {
    symbol.last_line - symbol.first_line < MAX_RANGE_LINES
}

fn shown_name(symbol: &Symbol) -> String {
    text::one_line(&text::clip(&symbol.qualified, 100))
}

fn best<T>(mut scored: Vec<(f32, T)>, max: usize) -> Vec<T> {
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let floor = scored.first().map_or(0.0, |(best, _)| best * WORTH_SHOWING);
    scored
        .into_iter()
        .take_while(|(weight, _)| *weight > floor)
        .take(max)
        .map(|(_, item)| item)
        .collect()
}

impl NamedRange {
    fn of(symbol: &Symbol) -> NamedRange {
        NamedRange {
            name: shown_name(symbol),
            lines: symbol.lines(),
        }
    }
}
