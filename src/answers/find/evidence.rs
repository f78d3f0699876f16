//! Picks what to show of a matching file: the definitions, ranges and lines that say the most about
//! the query.

use rayon::prelude::*;
use serde::Serialize;

use super::PREVIEWED_FILES;
use crate::index::{FileId, Index};
use crate::lang::Symbol;
use crate::rank::{Line as Hit, Ranking, Reader, Reading};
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
/// A line that is one bare name is an item of some list, most often of imports or exports.
const LIST_ITEM_WORTH: f32 = 0.2;
/// So many pairs of the query's words are a quotation, which is shown whatever else matches.
const QUOTATION_PAIRS: usize = 3;

#[derive(Default, Serialize)]
pub struct Evidence {
    pub symbols: Vec<Place>,
    /// The ranges worth reading, best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub read: Vec<Place>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<Line>,
}

#[derive(Serialize, PartialEq)]
pub struct Place {
    /// Empty for lines that are in no symbol.
    pub name: String,
    pub lines: String,
}

#[derive(Serialize)]
pub struct Line {
    pub line: u32,
    pub text: String,
    /// The innermost symbol around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<Place>,
}

pub fn of_page(index: &Index, ranking: &Ranking, files: &[FileId]) -> Vec<Evidence> {
    let unread: Vec<FileId> = files
        .iter()
        .copied()
        .filter(|file| !ranking.readings.contains_key(file))
        .collect();
    let read_now = ranking.reader.read_all(index, &unread);
    let pick = |(place, file): (usize, &FileId)| {
        let reading = read_now
            .get(file)
            .unwrap_or_else(|| &ranking.readings[file]);
        let picker = Picker {
            reader: &ranking.reader,
            reading,
            named_lines: ranking.lines_named(*file),
        };
        if place < PREVIEWED_FILES {
            picker.in_full()
        } else {
            picker.in_brief()
        }
    };
    files.par_iter().enumerate().map(pick).collect()
}

struct Picker<'a> {
    reader: &'a Reader,
    reading: &'a Reading,
    /// Lines that the query gives by number.
    named_lines: &'a [u32],
}

impl Picker<'_> {
    fn in_brief(&self) -> Evidence {
        Evidence {
            symbols: self.definitions(DEFINITIONS_IN_BRIEF),
            ..Evidence::default()
        }
    }

    fn in_full(&self) -> Evidence {
        Evidence {
            symbols: self.definitions(DEFINITIONS_IN_FULL),
            read: self.ranges(),
            lines: self.lines(),
        }
    }

    fn definitions(&self, max: usize) -> Vec<Place> {
        let named = self
            .reading
            .symbols
            .iter()
            .zip(&self.reading.names)
            .filter(|(_, held)| **held != 0);
        // Of two names that hold the same terms, the shorter is the closer match.
        let scored = named.map(|(symbol, &held)| {
            (
                self.reader.weight(held) / (1.0 + symbol.name().len() as f32 / 200.0),
                symbol,
            )
        });
        best(scored.collect(), max)
            .into_iter()
            .map(Place::of)
            .collect()
    }

    /// The innermost definitions that hold the most terms, each counted less the more often it is
    /// repeated.
    fn ranges(&self) -> Vec<Place> {
        let mut groups: Vec<(Option<&Symbol>, Vec<&Hit>)> = Vec::new();
        for hit in self.reading.lines.iter().filter(|hit| !hit.is_import) {
            let within = self.within(hit.number);
            let is_whole = within.is_some_and(|it| it.last_line - it.first_line < MAX_RANGE_LINES);
            match groups.last_mut() {
                Some((same, hits))
                    if same.map(|it| &it.bytes) == within.map(|it| &it.bytes)
                        && (is_whole || hit.number < hits[0].number + CONTEXT_LINES * 2) =>
                {
                    hits.push(hit);
                }
                _ => groups.push((within, vec![hit])),
            }
        }
        let scored = groups.iter().map(|group| {
            let hits = &group.1;
            let repeats =
                |bit: usize| hits.iter().filter(|hit| hit.held & 1 << bit != 0).count() as f32;
            let weight = self
                .reader
                .weight_with(hits.iter().fold(0, |held, hit| held | hit.held), |bit| {
                    repeats(bit) / (repeats(bit) + 0.5)
                });
            let is_asked_for = |line: u32| {
                self.asked_for()
                    .any(|it| it == line || group.0.is_some_and(|own| Some(own) == self.within(it)))
            };
            let name_line = group.0.map(|symbol| symbol.name_line(&self.reading.source));
            let in_header = hits
                .iter()
                .find(|hit| Some(hit.number) == name_line)
                .map_or(0.0, |hit| self.reader.weight(hit.held));
            (
                (weight + in_header)
                    * if hits.iter().any(|hit| is_asked_for(hit.number)) {
                        10.0
                    } else {
                        1.0
                    },
                group,
            )
        });
        let place = |(within, hits): &(Option<&Symbol>, Vec<&Hit>)| match within {
            Some(symbol) if symbol.last_line - symbol.first_line < MAX_RANGE_LINES => {
                Place::of(symbol)
            }
            _ => {
                let (low, high) = within
                    .map_or((1, self.reading.text().lines().count() as u32), |it| {
                        (it.first_line, it.last_line)
                    });
                let first = hits[0].number.saturating_sub(CONTEXT_LINES / 4).max(low);
                let last = (hits[hits.len() - 1].number + CONTEXT_LINES / 2).min(high);
                Place {
                    name: within.map_or(String::new(), |it| Place::of(it).name),
                    lines: format!("L{first}-{last}"),
                }
            }
        };
        best(scored.collect(), RANGES)
            .into_iter()
            .map(place)
            .collect()
    }

    fn asked_for(&self) -> impl Iterator<Item = u32> {
        let (pairs, line) = self.reading.quotation;
        self.named_lines
            .iter()
            .copied()
            .take(2)
            .chain((pairs >= QUOTATION_PAIRS).then_some(line))
    }

    fn lines(&self) -> Vec<Line> {
        let text_of = |hit: &Hit| self.reading.text()[hit.bytes.clone()].trim();
        let mut candidates: Vec<&Hit> = self
            .reading
            .lines
            .iter()
            .filter(|hit| !hit.is_import)
            .collect();
        if candidates.is_empty() {
            candidates.extend(self.reading.lines.first());
        }
        let (mut chosen, mut factors, mut floor): (Vec<u32>, _, _) =
            (self.asked_for().collect(), [1.0; 32], 0.0);
        while chosen.len() < LINES {
            let worth = |hit: &Hit| {
                let is_list_item = text_of(hit)
                    .trim_end_matches(',')
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
                self.reader.weight_with(hit.held, |bit| factors[bit])
                    * if is_list_item { LIST_ITEM_WORTH } else { 1.0 }
            };
            let best = candidates
                .iter()
                .rev()
                .map(|&hit| (worth(hit), hit))
                .max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((worth, hit)) = best.filter(|(worth, _)| *worth > floor) else {
                break;
            };
            floor = f32::max(floor, worth * WORTH_SHOWING * REPEAT_WORTH);
            (0..factors.len())
                .filter(|bit| hit.held & 1 << bit != 0)
                .for_each(|bit| factors[bit] *= REPEAT_WORTH);
            candidates.retain(|other| text_of(other) != text_of(hit));
            chosen.push(hit.number);
        }
        chosen.sort_unstable();
        chosen.dedup();
        let line = |number: u32| {
            let text = self.excerpt(&self.reading.source.shown_lines(number, number));
            Line {
                line: number,
                text,
                within: self.within(number).map(Place::of),
            }
        };
        // The query may name a line that the file does not have.
        let last_line = self.reading.source.lines().count() as u32;
        chosen
            .into_iter()
            .filter(|number| (1..=last_line).contains(number))
            .map(line)
            .collect()
    }

    fn within(&self, line: u32) -> Option<&Symbol> {
        let around =
            |it: &&Symbol| !it.kind.is_value() && (it.first_line..=it.last_line).contains(&line);
        self.reading
            .symbols
            .iter()
            .filter(around)
            .min_by_key(|symbol| symbol.bytes.len())
    }

    /// A long line is cut around its first clue.
    fn excerpt(&self, line: &str) -> String {
        let line = text::one_line(&text::nfc(line));
        let clue_at = self
            .reader
            .first_clue(&line)
            .filter(|&at| line.len() > LINE_BYTES && at > LINE_BYTES * 3 / 4);
        match clue_at.map(|at| line.floor_char_boundary(at - LINE_BYTES / 3)) {
            Some(start) => format!("…{}", text::clip(&line[start..], LINE_BYTES)),
            None => text::clip(&line, LINE_BYTES).into_owned(),
        }
    }
}

fn best<T>(mut scored: Vec<(f32, T)>, max: usize) -> Vec<T> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let floor = scored.first().map_or(0.0, |best| best.0 * WORTH_SHOWING);
    scored
        .into_iter()
        .take_while(|(weight, _)| *weight > floor)
        .take(max)
        .map(|(_, item)| item)
        .collect()
}

impl Place {
    fn of(symbol: &Symbol) -> Place {
        Place {
            name: text::one_line(&text::clip(&symbol.qualified, 100)),
            lines: symbol.lines(),
        }
    }
}
