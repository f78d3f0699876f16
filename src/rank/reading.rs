//! Reads a file for the query's terms: which lines and names hold them, and which stand side by
//! side. Only words that a substring search points at are tokenised, so it costs little more than
//! that search.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::terms::Terms;
use crate::index::{FileId, Index, Query, Term};
use crate::lang::Symbol;
use crate::repo::FileText;
use crate::text::{self, Tokeniser};

/// One bit for each sought term.
pub type Held = u32;

/// Of a larger file only the start is read.
const MAX_READ_BYTES: usize = 1 << 20;
/// Two words are neighbours across this many bytes, which allows for a mark or a short word between
/// them.
const NEIGHBOUR_GAP: usize = 6;
const MAX_WORD_REACH: usize = 120;
/// So many of the weightiest lines are compared with the query word by word.
const COMPARED_LINES: usize = 6;
const MAX_COMPARED_WORDS: usize = 200;
/// In a query of so many words, none is filler.
const FEW_WORDS: usize = 5;
const MAX_TELLING_TERMS: usize = 10;
const COMMENT_STARTS: [&str; 6] = ["#", "//", "*", "/*", "\"\"\"", "--"];
const IMPORT_STARTS: [&str; 9] = [
    "import ", "from ", "use ", "pub use ", "#include", "using ", "require ", "require(",
    "package ",
];

thread_local! {
    /// Reused, since fresh memory costs more than the search.
    static LOWERED: RefCell<Vec<u8>> = RefCell::default();
}

pub struct TermFinder {
    /// The weightiest terms of the query. A term's place here is its bit.
    sought: Vec<SoughtTerm>,
    /// What holds none of these is not worth showing.
    pub telling: Held,
    /// To be looked for in text whose ASCII letters are in lower case.
    clues: Vec<Finder<'static>>,
    /// The sought terms that follow each other in the query.
    pairs: Vec<(u8, u8)>,
    phrase: Vec<String>,
}

struct SoughtTerm {
    text: String,
    forms: Vec<String>,
    weight: f32,
}

pub struct Reading {
    /// What the offsets of the symbols count in, and what a page quotes.
    pub source: FileText,
    /// What was searched instead, if the source would not do. The lines are the same, but not the
    /// offsets.
    altered: Option<String>,
    pub symbols: Vec<Symbol>,
    /// For each symbol, the terms in its own name.
    pub names: Vec<Held>,
    /// Those that hold a term, in order.
    pub lines: Vec<MatchingLine>,
    /// How often each pair of the query stands together here.
    pair_counts: Vec<u32>,
    pub quotation: Quotation,
    /// Whether a line says what the query says and no more, as a heading would.
    pub has_query_as_line: bool,
}

/// The place that repeats the most pairs of the query's words.
#[derive(Clone, Copy, Default)]
pub struct Quotation {
    pub pairs: usize,
    pub line: u32,
    /// The terms on that line and those beside it.
    pub held: Held,
}

impl Reading {
    /// What the bytes of its lines count in.
    pub fn text(&self) -> &str {
        self.altered.as_deref().unwrap_or(start_of(&self.source))
    }
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_READ_BYTES)]
}

#[derive(Clone)]
pub struct MatchingLine {
    /// From 1.
    pub number: u32,
    pub bytes: Range<usize>,
    pub held: Held,
    /// Never so for an import.
    pub is_comment: bool,
    pub is_import: bool,
}

/// The words met so far, so that each is tokenised once.
#[derive(Default)]
struct KnownWords {
    tokeniser: Tokeniser,
    words: HashMap<Box<str>, KnownWord>,
}

struct KnownWord {
    /// For each of its parts, the bit of the term that it is.
    parts: Vec<Option<u8>>,
    held: Held,
}

impl TermFinder {
    pub(super) fn new(query: &Query, terms: &Terms) -> TermFinder {
        let numbers = weightiest_terms(query, terms);
        let telling = telling_terms(query, terms, &numbers);
        let mut sought = Vec::new();
        let mut clues = BTreeSet::new();
        let mut bits = vec![None; query.terms.len()];
        for (bit, number) in numbers.into_iter().enumerate() {
            let term = &query.terms[number];
            sought.push(SoughtTerm {
                text: term.text.clone(),
                forms: terms.all[number].forms.clone(),
                weight: terms.all[number].weight,
            });
            clues.extend(spellings(&term.clue));
            let forms = terms.all[number].forms.iter().map(|it| Term::clue_of(it));
            clues.extend(
                forms
                    .filter(|it| !it.contains(&term.clue))
                    .map(str::to_owned),
            );
            bits[number] = Some(bit as u8);
        }
        let mut pairs = Vec::new();
        for pair in query.sequence.windows(2) {
            if let Some(first) = bits[pair[0]]
                && let Some(second) = bits[pair[1]]
                && first != second
            {
                pairs.push((first, second));
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        TermFinder {
            sought,
            telling,
            clues: clues
                .iter()
                .map(|clue| Finder::new(clue).into_owned())
                .collect(),
            pairs,
            phrase: query.phrase.clone(),
        }
    }

    pub fn weight(&self, held: Held) -> f32 {
        self.weight_with(held, |_| 1.0)
    }

    pub fn whole_weight(&self) -> f32 {
        self.sought.iter().map(|it| it.weight).sum()
    }

    /// Each term's weight, times the factor for its bit.
    pub fn weight_with(&self, held: Held, factor: impl Fn(usize) -> f32) -> f32 {
        let mut total = 0.0;
        for bit in bits_of(held) {
            total += self.sought[bit].weight * factor(bit);
        }
        total
    }

    /// Where the first clue of a term stands in a line.
    pub fn first_clue(&self, line: &str) -> Option<usize> {
        self.clues_in(line).first().copied()
    }

    fn clues_in(&self, text: &str) -> Vec<usize> {
        LOWERED.with_borrow_mut(|lowered| {
            lowered.clear();
            lowered.extend(text.bytes().map(|byte| byte.to_ascii_lowercase()));
            let mut starts: Vec<usize> = self
                .clues
                .iter()
                .flat_map(|clue| clue.find_iter(lowered))
                .collect();
            starts.sort_unstable();
            starts
        })
    }

    pub(super) fn neighbours(&self, reading: &Reading) -> f32 {
        let counted = self.pairs.iter().zip(&reading.pair_counts);
        counted
            .map(|(&(a, b), &count)| {
                self.weight(1 << a | 1 << b) * count as f32 / (count as f32 + 0.7)
            })
            .sum()
    }

    pub fn read_all(&self, index: &Index, files: &[FileId]) -> BTreeMap<FileId, Reading> {
        // Each thread keeps its words, since the files share most of them.
        let known: Vec<Mutex<KnownWords>> = (0..rayon::current_num_threads())
            .map(|_| Mutex::default())
            .collect();
        files
            .par_iter()
            .with_max_len(1)
            .map(|&file| {
                let own = &known[rayon::current_thread_index().unwrap_or_default()];
                let mut own = own.lock().unwrap_or_else(PoisonError::into_inner);
                (file, self.read(index, file, &mut own))
            })
            .collect()
    }

    fn read(&self, index: &Index, file: FileId, known: &mut KnownWords) -> Reading {
        let source = index.text(file);
        let altered = altered_for_search(start_of(&source));
        let symbols = index.symbols(file);
        let names = symbols
            .iter()
            .map(|symbol| self.held_by_name(symbol.name(), known))
            .collect();
        let text = altered.as_deref().unwrap_or(start_of(&source));
        let (lines, pair_counts) = self.scan(text, known);
        let (quotation, has_query_as_line) = self.compare_lines(text, &lines);
        Reading {
            source,
            altered,
            symbols,
            names,
            lines,
            pair_counts,
            quotation,
            has_query_as_line,
        }
    }

    fn held_by_name(&self, name: &str, known: &mut KnownWords) -> Held {
        if self.first_clue(name).is_none() {
            return 0;
        }
        let mut held = 0;
        for word in text::words(name) {
            held |= self.look_up(word, known).held;
        }
        held
    }

    /// The lines that hold a term, and how often each pair of the query stands together.
    fn scan(&self, text: &str, known: &mut KnownWords) -> (Vec<MatchingLine>, Vec<u32>) {
        let mut lines: Vec<MatchingLine> = Vec::new();
        let mut pair_counts = vec![0; self.pairs.len()];
        let mut scanned_to = 0;
        let mut previous_part = None;
        let mut line_number = 1;
        let mut counted_to = 0;
        for clue in self.clues_in(text) {
            if clue < scanned_to {
                continue;
            }
            let span = word_around(text, scanned_to, clue);
            if span.start - scanned_to > NEIGHBOUR_GAP {
                previous_part = None;
            }
            scanned_to = span.end;
            let mut held = 0;
            for word in text::words(&text[span.clone()]) {
                let word = self.look_up(word, known);
                held |= word.held;
                for &part in &word.parts {
                    if let Some(pair) = previous_part.zip(part)
                        && let Ok(at) = self.pairs.binary_search(&pair)
                    {
                        pair_counts[at] += 1;
                    }
                    previous_part = part;
                }
            }
            if let Some(line) = lines.last_mut()
                && line.bytes.contains(&span.start)
            {
                line.held |= held;
            } else if held != 0 {
                let passed = &text.as_bytes()[counted_to..span.start];
                line_number += memchr::memchr_iter(b'\n', passed).count() as u32;
                counted_to = span.start;
                lines.push(MatchingLine::around(text, span.start, line_number, held));
            }
        }
        (lines, pair_counts)
    }

    fn look_up<'k>(&self, word: &str, known: &'k mut KnownWords) -> &'k KnownWord {
        if !known.words.contains_key(word) {
            let terms = known.tokeniser.terms_of_word(word);
            let bits: Vec<Option<u8>> = terms.iter().map(|term| self.bit_of(term)).collect();
            let held = bits.iter().flatten().fold(0, |held, bit| held | 1 << bit);
            let has_whole_term = bits.len() > 1 && !word.starts_with(text::is_unspaced);
            let parts = bits[usize::from(has_whole_term)..].to_vec();
            known.words.insert(word.into(), KnownWord { parts, held });
        }
        &known.words[word]
    }

    fn bit_of(&self, term: &str) -> Option<u8> {
        let bit = self
            .sought
            .iter()
            .position(|it| it.text == term || it.forms.iter().any(|form| form == term))?;
        Some(bit as u8)
    }

    /// The best quotation of the query, and whether some line is the query and no more.
    fn compare_lines(&self, text: &str, lines: &[MatchingLine]) -> (Quotation, bool) {
        let mut quotation = Quotation::default();
        let mut has_query_as_line = false;
        if self.phrase.len() < 2 {
            return (quotation, has_query_as_line);
        }
        let mut best: Vec<(f32, &MatchingLine)> = lines
            .iter()
            .map(|line| (self.weight(line.held), line))
            .collect();
        best.sort_by(|(a_weight, a), (b_weight, b)| {
            b_weight
                .total_cmp(a_weight)
                .then(a.bytes.len().cmp(&b.bytes.len()))
        });
        for (_, line) in best.into_iter().take(COMPARED_LINES) {
            has_query_as_line |= lowered_words(&text[line.bytes.clone()]) == self.phrase;
            // A long message is often wrapped.
            let pairs = shared_pairs(&self.phrase, &lowered_words(line.with_neighbours(text)));
            if pairs > quotation.pairs {
                let near = lines
                    .iter()
                    .filter(|it| it.number.abs_diff(line.number) <= 1);
                quotation = Quotation {
                    held: MatchingLine::held_by_any(near),
                    pairs,
                    line: line.number,
                };
            }
        }
        (quotation, has_query_as_line)
    }
}

impl MatchingLine {
    /// One bare name is an item of some list, most often of imports or exports.
    pub fn is_list_item(&self, text: &str) -> bool {
        let item = text[self.bytes.clone()].trim().trim_end_matches(',');
        let mut bytes = item.trim_matches(['"', '\'']).bytes();
        bytes.all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    pub fn held_by_any<'a>(lines: impl Iterator<Item = &'a MatchingLine>) -> Held {
        lines.fold(0, |held, line| held | line.held)
    }

    /// With the line before it and the line after it.
    fn with_neighbours<'a>(&self, text: &'a str) -> &'a str {
        let before = &text[..self.bytes.start.saturating_sub(1)];
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        let next = self.bytes.end + 1;
        let next_length = text.get(next..).and_then(|rest| rest.find('\n'));
        let end = next_length.map_or(text.len(), |length| next + length);
        &text[start..end]
    }

    fn around(text: &str, byte: usize, number: u32, held: Held) -> MatchingLine {
        let start = memchr::memrchr(b'\n', &text.as_bytes()[..byte]).map_or(0, |at| at + 1);
        let end =
            memchr::memchr(b'\n', &text.as_bytes()[byte..]).map_or(text.len(), |at| byte + at);
        let content = text[start..end].trim();
        // An item of a list of imports is one name or one path, alone on its line.
        let is_import = IMPORT_STARTS.iter().any(|it| content.starts_with(it))
            || content.starts_with("} from ")
            || (content.starts_with("export ")
                && content.contains(['{', '*'])
                && content.contains(" from "))
            || (content.starts_with('"')
                && content.ends_with('"')
                && content.contains('/')
                && !content.contains(' '));
        let is_comment = !is_import && COMMENT_STARTS.iter().any(|it| content.starts_with(it));
        MatchingLine {
            number,
            bytes: start..end,
            held,
            is_comment,
            is_import,
        }
    }
}

/// From the lowest up.
pub fn bits_of(mut held: Held) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if held == 0 {
            return None;
        }
        let bit = held.trailing_zeros() as usize;
        held &= held - 1;
        Some(bit)
    })
}

/// The numbers of as many of the query's terms as there are bits.
fn weightiest_terms(query: &Query, terms: &Terms) -> Vec<usize> {
    let mut numbers = Vec::new();
    for (number, term) in query.terms.iter().enumerate() {
        // The `or` of `get_or_create` is in half of all words.
        let is_telling = term.is_whole || !text::is_stop_word(&term.text);
        if terms.all[number].weight > 0.0 && is_telling {
            numbers.push(number);
        }
    }
    numbers.sort_by(|&a, &b| terms.all[b].weight.total_cmp(&terms.all[a].weight));
    numbers.truncate(Held::BITS as usize);
    numbers
}

/// The bits of the rarer half of a long query's terms. A subject counts for more than a turn of
/// phrase that is as rare.
fn telling_terms(query: &Query, terms: &Terms, numbers: &[usize]) -> Held {
    if query.words.len() <= FEW_WORDS {
        return Held::MAX;
    }
    let worth = |bit: usize| {
        let hits = &terms.all[numbers[bit]];
        hits.weight * (0.5 + hits.burstiness)
    };
    let mut bits: Vec<usize> = (0..numbers.len()).collect();
    bits.sort_by(|&a, &b| worth(b).total_cmp(&worth(a)));
    bits.truncate(numbers.len().div_ceil(2).min(MAX_TELLING_TERMS));
    bits.into_iter().fold(0, |held, bit| held | 1 << bit)
}

/// `None` if the source can be searched as it is.
fn altered_for_search(source: &str) -> Option<String> {
    let composed = text::nfc(source);
    // A key's lines would otherwise match, and crowd out others that can be shown.
    if memchr::memmem::find(composed.as_bytes(), b"PRIVATE KEY").is_some() {
        return Some(text::redact(&composed).into_owned());
    }
    match composed {
        Cow::Owned(composed) => Some(composed),
        Cow::Borrowed(_) => None,
    }
}

fn lowered_words(text: &str) -> Vec<String> {
    text::words(text)
        .take(MAX_COMPARED_WORDS)
        .map(str::to_lowercase)
        .collect()
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The run of word characters around `at`, starting no earlier than `floor`.
fn word_around(text: &str, floor: usize, at: usize) -> Range<usize> {
    let before = text.as_bytes()[floor..at]
        .iter()
        .rev()
        .take(MAX_WORD_REACH)
        .take_while(|&&byte| is_word_byte(byte))
        .count();
    let after = text.as_bytes()[at..]
        .iter()
        .take(MAX_WORD_REACH)
        .take_while(|&&byte| is_word_byte(byte))
        .count();
    text.ceil_char_boundary(at - before)..text.floor_char_boundary(at + after)
}

/// The search ignores only ASCII's case.
fn spellings(clue: &str) -> Vec<String> {
    let mut all = vec![clue.to_owned()];
    if !clue.is_ascii() {
        all.extend(
            [text::pascal_case(clue), clue.to_uppercase()].map(|it| it.to_ascii_lowercase()),
        );
    }
    all.retain(|spelling| !spelling.is_empty());
    all
}

/// Counting pairs rather than one run lets a message match across the values that were put into it.
fn shared_pairs(query: &[String], line: &[String]) -> usize {
    query
        .windows(2)
        .filter(|pair| line.windows(2).any(|own| own == *pair))
        .count()
}
