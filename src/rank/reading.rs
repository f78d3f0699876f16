//! Reads a file for the query's terms: which lines and names hold them, and which stand side by
//! side. Only words that a substring search points at are tokenised, so it costs little more than
//! that search.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::terms::Terms;
use crate::index::Query;
use crate::index::{FileId, Index};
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
const COMMENT_STARTS: [&str; 6] = ["#", "//", "*", "/*", "\"\"\"", "--"];
const IMPORT_STARTS: [&str; 9] = [
    "import ", "from ", "use ", "pub use ", "#include", "using ", "require ", "require(",
    "package ",
];

thread_local! {
    /// Reused, since fresh memory costs more than the search.
    static LOWERED: RefCell<Vec<u8>> = RefCell::default();
}

pub struct Reader {
    /// The weightiest terms of the query, each with its weight.
    sought: Vec<(String, f32)>,
    /// To be looked for in text whose ASCII letters are in lower case.
    clues: Vec<Finder<'static>>,
    /// The sought terms that follow each other in the query.
    pairs: Vec<(u8, u8)>,
    phrase: Vec<String>,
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
    pub lines: Vec<Line>,
    /// How often each pair of the query stands together here.
    pair_counts: Vec<u32>,
    /// The most pairs of the query's words that one place repeats, and the line of that place.
    pub quotation: (usize, u32),
    /// Whether a line says what the query says and no more, as a heading would.
    pub has_query_as_line: bool,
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
pub struct Line {
    /// From 1.
    pub number: u32,
    pub bytes: std::ops::Range<usize>,
    pub held: Held,
    pub is_comment: bool,
    pub is_import: bool,
}

/// For each word met so far, the sought term of each of its parts, and all that it holds.
#[derive(Default)]
struct KnownWords {
    tokeniser: Tokeniser,
    words: HashMap<Box<str>, (Vec<Option<u8>>, Held)>,
}

impl Reader {
    pub(super) fn new(query: &Query, terms: &Terms) -> Reader {
        let mut numbers: Vec<usize> = (0..terms.all.len())
            .filter(|&number| terms.all[number].weight > 0.0)
            .collect();
        // The `or` of `get_or_create` is in half of all words.
        numbers.retain(|&number| {
            query.terms[number].is_whole || !text::is_stop_word(&query.terms[number].text)
        });
        numbers.sort_by(|&a, &b| terms.all[b].weight.total_cmp(&terms.all[a].weight));
        numbers.truncate(Held::BITS as usize);
        let bit = |term: usize| {
            numbers
                .iter()
                .position(|&number| number == term)
                .map(|bit| bit as u8)
        };
        let pair = |terms: &[usize]| bit(terms[0]).zip(bit(terms[1])).filter(|(a, b)| a != b);
        let mut pairs: Vec<(u8, u8)> = query.sequence.windows(2).filter_map(pair).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let clues: BTreeSet<String> = numbers
            .iter()
            .flat_map(|&number| spellings(&query.terms[number].clue))
            .collect();
        Reader {
            sought: numbers
                .iter()
                .map(|&number| (query.terms[number].text.clone(), terms.all[number].weight))
                .collect(),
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

    /// Each term's weight, times the factor for its bit.
    pub fn weight_with(&self, mut held: Held, factor: impl Fn(usize) -> f32) -> f32 {
        let mut total = 0.0;
        while held != 0 {
            let bit = held.trailing_zeros() as usize;
            total += self.sought[bit].1 * factor(bit);
            held &= held - 1;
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
        let worth = |(&(a, b), &count): (&(u8, u8), &u32)| {
            self.weight(1 << a | 1 << b) * count as f32 / (count as f32 + 0.7)
        };
        self.pairs.iter().zip(&reading.pair_counts).map(worth).sum()
    }

    pub fn read_all(&self, index: &Index, files: &[FileId]) -> BTreeMap<FileId, Reading> {
        // Each thread keeps its words, since the files share most of them.
        let known: Vec<Mutex<KnownWords>> = (0..rayon::current_num_threads())
            .map(|_| Mutex::default())
            .collect();
        let read = |&file: &FileId| {
            let known = known[rayon::current_thread_index().unwrap_or_default()].lock();
            (
                file,
                self.read(
                    index,
                    file,
                    &mut known.unwrap_or_else(PoisonError::into_inner),
                ),
            )
        };
        files.par_iter().with_max_len(1).map(read).collect()
    }

    fn read(&self, index: &Index, file: FileId, known: &mut KnownWords) -> Reading {
        let source = index.text(file);
        let mut altered = match text::nfc(start_of(&source)) {
            Cow::Owned(composed) => Some(composed),
            Cow::Borrowed(_) => None,
        };
        // A key's lines would otherwise match, and crowd out others that can be shown.
        let text = altered.as_deref().unwrap_or(start_of(&source));
        if memchr::memmem::find(text.as_bytes(), b"PRIVATE KEY").is_some() {
            altered = Some(text::redact(text).into_owned());
        }
        let symbols = index.symbols(file);
        let held_by = |name: &str| match self.first_clue(name).is_some() {
            true => text::words(name).fold(0, |held, word| held | self.look_up(word, known).1),
            false => 0,
        };
        let names = symbols.iter().map(Symbol::name).map(held_by).collect();
        let (lines, pair_counts) =
            self.scan(altered.as_deref().unwrap_or(start_of(&source)), known);
        let mut reading = Reading {
            source,
            altered,
            symbols,
            names,
            lines,
            pair_counts,
            quotation: (0, 0),
            has_query_as_line: false,
        };
        self.compare_lines(&mut reading);
        reading
    }

    fn scan(&self, text: &str, known: &mut KnownWords) -> (Vec<Line>, Vec<u32>) {
        let (mut lines, mut pair_counts): (Vec<Line>, _) = (Vec::new(), vec![0; self.pairs.len()]);
        let (mut from, mut previous, mut line_number, mut counted_to) = (0, None, 1, 0);
        for clue in self.clues_in(text) {
            if clue < from {
                continue;
            }
            let span = word_around(text, from, clue);
            if span.start - from > NEIGHBOUR_GAP {
                previous = None;
            }
            from = span.end;
            let mut held = 0;
            for word in text::words(&text[span.clone()]) {
                let (parts, in_word) = self.look_up(word, known);
                held |= in_word;
                for &part in parts {
                    let pair = std::mem::replace(&mut previous, part).zip(part);
                    pair.and_then(|pair| self.pairs.binary_search(&pair).ok())
                        .into_iter()
                        .for_each(|at| pair_counts[at] += 1);
                }
            }
            match lines
                .last_mut()
                .filter(|line| line.bytes.contains(&span.start))
            {
                Some(line) => line.held |= held,
                None if held != 0 => {
                    line_number += memchr::memchr_iter(
                        b'\n',
                        &text.as_bytes()[counted_to..span.start],
                    )
                    .count() as u32;
                    counted_to = span.start;
                    lines.push(Line::around(text, span.start, line_number, held));
                }
                None => {}
            }
        }
        (lines, pair_counts)
    }

    fn look_up<'k>(&self, word: &str, known: &'k mut KnownWords) -> &'k (Vec<Option<u8>>, Held) {
        if !known.words.contains_key(word) {
            let bit = |term: &String| {
                self.sought
                    .iter()
                    .position(|(sought, _)| sought == term)
                    .map(|bit| bit as u8)
            };
            let bits: Vec<Option<u8>> = known
                .tokeniser
                .terms_of_word(word)
                .iter()
                .map(bit)
                .collect();
            let held = bits.iter().flatten().fold(0, |held, bit| held | 1 << bit);
            let has_whole_term = bits.len() > 1 && !word.starts_with(text::is_unspaced);
            known.words.insert(
                word.into(),
                (bits[usize::from(has_whole_term)..].to_vec(), held),
            );
        }
        &known.words[word]
    }

    fn compare_lines(&self, reading: &mut Reading) {
        let mut best: Vec<(f32, &Line)> = reading
            .lines
            .iter()
            .map(|line| (self.weight(line.held), line))
            .collect();
        best.sort_by(|a, b| {
            b.0.total_cmp(&a.0)
                .then(a.1.bytes.len().cmp(&b.1.bytes.len()))
        });
        let text = reading
            .altered
            .as_deref()
            .unwrap_or(start_of(&reading.source));
        let lowered = |bytes: std::ops::Range<usize>| {
            text::words(&text[bytes])
                .take(200)
                .map(str::to_lowercase)
                .collect::<Vec<_>>()
        };
        for (_, line) in best
            .into_iter()
            .take(COMPARED_LINES)
            .filter(|_| self.phrase.len() > 1)
        {
            reading.has_query_as_line |= lowered(line.bytes.clone()) == self.phrase;
            // A long message is often wrapped.
            let before = text[..line.bytes.start.saturating_sub(1)]
                .rfind('\n')
                .map_or(0, |at| at + 1);
            let after = text
                .get(line.bytes.end + 1..)
                .and_then(|rest| rest.find('\n'))
                .map_or(text.len(), |at| line.bytes.end + 1 + at);
            let pairs = shared_pairs(&self.phrase, &lowered(before..after));
            if pairs > reading.quotation.0 {
                reading.quotation = (pairs, line.number);
            }
        }
    }
}

impl Line {
    fn around(text: &str, byte: usize, number: u32, held: Held) -> Line {
        let start = memchr::memrchr(b'\n', &text.as_bytes()[..byte]).map_or(0, |at| at + 1);
        let end =
            memchr::memchr(b'\n', &text.as_bytes()[byte..]).map_or(text.len(), |at| byte + at);
        let content = text[start..end].trim();
        // An item of a list of imports is one name or one path, alone on its line.
        let is_import = IMPORT_STARTS.iter().any(|it| content.starts_with(it))
            || content.starts_with("} from ")
            || (content.starts_with('"')
                && content.ends_with('"')
                && content.contains('/')
                && !content.contains(' '));
        let is_comment = !is_import && COMMENT_STARTS.iter().any(|it| content.starts_with(it));
        Line {
            number,
            bytes: start..end,
            held,
            is_comment,
            is_import,
        }
    }
}

/// The run of word characters around `at`, starting no earlier than `floor`.
fn word_around(text: &str, floor: usize, at: usize) -> std::ops::Range<usize> {
    let is_word_byte =
        |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_' || !byte.is_ascii();
    let before = text.as_bytes()[floor..at]
        .iter()
        .rev()
        .take(MAX_WORD_REACH)
        .take_while(is_word_byte)
        .count();
    let after = text.as_bytes()[at..]
        .iter()
        .take(MAX_WORD_REACH)
        .take_while(is_word_byte)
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
