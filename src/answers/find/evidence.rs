//! Picks what to show of a matching file: the definitions and the lines that say the most about the query.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::index::{FileId, Index, Query, Ranking};
use crate::lang::{Facts, Files, Symbol};
use crate::text::{self, Tokeniser};

const DEFINITIONS_IN_FULL: usize = 4;
const DEFINITIONS_IN_BRIEF: usize = 2;
const LINES: usize = 4;
const LINE_BYTES: usize = 130;
/// Only the weightiest terms of a long query are looked for in lines.
const SOUGHT_TERMS: usize = 12;
/// A definition or line with less than this share of the best one's weight is left out.
const WORTH_SHOWING: f32 = 0.4;
/// Once a line shows a term, another line with that term is worth this much of it.
const REPEAT_WORTH: f32 = 0.5;
const IMPORT_WORTH: f32 = 0.2;
const IMPORT_STARTS: [&str; 7] = ["import ", "from ", "use ", "pub use ", "#include", "using ", "require "];

#[derive(Default, Serialize)]
pub struct Evidence {
    pub symbols: Vec<Definition>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<Line>,
}

#[derive(Serialize)]
pub struct Definition {
    pub name: String,
    pub lines: String,
}

#[derive(Serialize)]
pub struct Line {
    pub line: usize,
    pub text: String,
    /// The innermost symbol around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<Definition>,
}

pub struct Reader<'a> {
    index: &'a Index,
    query: &'a Query,
    /// One for each term of the query.
    weights: Vec<f32>,
    clues: Vec<&'a str>,
    tokeniser: Tokeniser,
}

impl<'a> Reader<'a> {
    pub fn new(index: &'a Index, query: &'a Query, ranking: &Ranking) -> Reader<'a> {
        let weights: Vec<f32> =
            query.terms.iter().enumerate().map(|(number, term)| term.weight * ranking.term_idf(number)).collect();
        Reader { index, query, clues: clues(query, &weights), weights, tokeniser: Tokeniser::default() }
    }

    pub fn in_brief(&mut self, file: FileId) -> Evidence {
        Evidence { symbols: self.definitions(&self.index.facts(file), DEFINITIONS_IN_BRIEF), lines: Vec::new() }
    }

    pub fn in_full(&mut self, file: FileId) -> Evidence {
        let facts = self.index.facts(file);
        let mut text = self.index.repo().text(self.index.path(file)).unwrap_or_default();
        // Other secrets fit on one line, and only the lines that are shown need looking at.
        if text.contains("PRIVATE KEY") {
            text = text::redact(&text).into_owned();
        }
        Evidence { symbols: self.definitions(&facts, DEFINITIONS_IN_FULL), lines: self.lines(&text, &facts) }
    }

    fn definitions(&mut self, facts: &Facts, max: usize) -> Vec<Definition> {
        let mut scored: Vec<(f32, &Symbol)> = Vec::new();
        for symbol in facts.symbols.iter().filter(|symbol| has_clue(&squeezed(symbol.name()), &self.clues)) {
            let held = self.query.terms_in(symbol.name(), &mut self.tokeniser);
            // Of two names that hold the same terms, the shorter is the closer match.
            scored.push((weight_of(&held, &self.weights) / (1.0 + symbol.name().len() as f32 / 200.0), symbol));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let floor = scored.first().map_or(0.0, |best| best.0 * WORTH_SHOWING);
        scored
            .into_iter()
            .take_while(|&(weight, _)| weight > floor)
            .take(max)
            .map(|(_, symbol)| Definition::of(symbol))
            .collect()
    }

    fn lines(&mut self, text: &str, facts: &Facts) -> Vec<Line> {
        let lines: Vec<&str> = text.lines().collect();
        let mut candidates: Vec<(usize, Vec<bool>, f32)> = Vec::new();
        for at in self.lines_with_clues(text) {
            let line = lines[at].trim();
            let worth = if IMPORT_STARTS.iter().any(|start| line.starts_with(start)) { IMPORT_WORTH } else { 1.0 };
            candidates.push((at, self.query.terms_in(line, &mut self.tokeniser), worth));
        }
        let mut weights = self.weights.clone();
        let (mut chosen, mut floor) = (Vec::new(), 0.0);
        while chosen.len() < LINES {
            let worth = |(_, held, worth): &(usize, Vec<bool>, f32)| worth * weight_of(held, &weights);
            let Some(best) =
                candidates.iter().rev().max_by(|a, b| worth(a).total_cmp(&worth(b))).filter(|best| worth(best) > floor)
            else {
                break;
            };
            floor = f32::max(floor, worth(best) * WORTH_SHOWING * REPEAT_WORTH);
            let (at, held, _) = best.clone();
            weights
                .iter_mut()
                .zip(held)
                .filter(|(_, is_held)| *is_held)
                .for_each(|(weight, _)| *weight *= REPEAT_WORTH);
            candidates.retain(|(other, ..)| lines[*other].trim() != lines[at].trim());
            chosen.push(at);
        }
        chosen.sort_unstable();
        let within = |line: u32| {
            facts.symbols.iter().rfind(|it| !it.kind.is_value() && (it.first_line..=it.last_line).contains(&line))
        };
        let line = |at: usize| Line {
            line: at + 1,
            text: self.excerpt(lines[at]),
            within: within(at as u32 + 1).map(Definition::of),
        };
        chosen.into_iter().map(line).collect()
    }

    /// Tokenising a whole file is slow, so lines are first picked by substring.
    fn lines_with_clues(&self, text: &str) -> BTreeSet<usize> {
        let squeezed = squeezed(text);
        let line_ends: Vec<usize> = memchr::memchr_iter(b'\n', squeezed.as_bytes()).collect();
        let hits = self.clues.iter().flat_map(|clue| memchr::memmem::find_iter(squeezed.as_bytes(), clue.as_bytes()));
        hits.map(|at| line_ends.partition_point(|&end| end < at)).collect()
    }

    /// A long line is cut around its first clue.
    fn excerpt(&self, line: &str) -> String {
        let line = text::one_line(&text::redact(line));
        let lower = line.to_ascii_lowercase();
        let clue_at = self
            .clues
            .iter()
            .find_map(|clue| lower.find(clue))
            .filter(|&at| line.len() > LINE_BYTES && at > LINE_BYTES * 3 / 4);
        match clue_at.map(|at| line.floor_char_boundary(at - LINE_BYTES / 3)) {
            Some(start) => format!("…{}", text::clip(&line[start..], LINE_BYTES)),
            None => text::clip(&line, LINE_BYTES).into_owned(),
        }
    }
}

impl Definition {
    fn of(symbol: &Symbol) -> Definition {
        Definition { name: text::clip(&symbol.qualified, 100).into_owned(), lines: symbol.lines() }
    }
}

/// What any spelling of each term starts with, weightiest first. A stem's last letter may be the stemmer's own.
fn clues<'a>(query: &'a Query, weights: &[f32]) -> Vec<&'a str> {
    let mut terms: Vec<usize> = (0..weights.len()).collect();
    terms.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    let clue = |term: &'a str| term.strip_suffix(['i', 'e']).filter(|start| start.len() > 2).unwrap_or(term);
    terms.into_iter().take(SOUGHT_TERMS).map(|term| clue(&query.terms[term].text)).collect()
}

/// In lower case and without underscores, as whole terms are.
fn squeezed(text: &str) -> String {
    text::nfc(text).to_lowercase().replace('_', "")
}

fn has_clue(squeezed: &str, clues: &[&str]) -> bool {
    clues.iter().any(|clue| squeezed.contains(clue))
}

fn weight_of(held: &[bool], weights: &[f32]) -> f32 {
    held.iter().zip(weights).filter(|(is_held, _)| **is_held).map(|(_, weight)| weight).sum()
}
