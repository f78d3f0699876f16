//! Fingerprints of what a definition rests on besides its own text. Stored notes hold them under
//! the names that `Piece` displays.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use serde::Serialize;

use super::context::{Context, Spans};
use super::directives::directives_in;
use super::fingerprint::{Fingerprints, HashedTokens, hash};
use crate::lang::{Binds, By, Facts, Grammar, Symbol};

/// A change goes unseen once in four thousand million times.
const PIECE_HEX_DIGITS: usize = 8;

/// Something in a file that has a fingerprint.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Piece {
    pub kind: PieceKind,
    /// A qualified name, or the name that an import binds. Empty for the whole file.
    pub name: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PieceKind {
    /// What stands around a symbol: its class's or its `impl`'s header, an `export`, an `#if`.
    Header,
    Directive,
    Import,
    /// The declaration and the assignments of a variable.
    Value,
    /// A whole definition.
    Code,
    /// A type without its methods.
    Type,
}

#[derive(Clone)]
pub struct PiecePrint {
    pub print: String,
    /// An import has none.
    pub spans: Spans,
}

pub type Pieces = BTreeMap<Piece, PiecePrint>;

struct Directive {
    bytes: Range<usize>,
    /// A position in the code that it is about. `None` for the whole file.
    subject: Option<usize>,
    words: Vec<String>,
}

impl PieceKind {
    const NAMES: [(PieceKind, &str); 6] = [
        (PieceKind::Header, "header"),
        (PieceKind::Directive, "directive"),
        (PieceKind::Import, "import"),
        (PieceKind::Value, "value"),
        (PieceKind::Code, "code"),
        (PieceKind::Type, "type"),
    ];

    pub fn of(self, name: &str) -> Piece {
        Piece {
            kind: self,
            name: name.to_owned(),
        }
    }
}

impl Piece {
    /// `None` for a kind that a later release added.
    pub fn parse(stored: &str) -> Option<Piece> {
        let (word, name) = stored.split_once(' ')?;
        let (kind, _) = PieceKind::NAMES.iter().find(|(_, it)| *it == word)?;
        Some(kind.of(name))
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (_, word) = PieceKind::NAMES[self.kind as usize];
        write!(f, "{word} {}", self.name)
    }
}

impl PiecePrint {
    fn new<'a>(tokens: impl Iterator<Item = &'a str>, spans: Spans) -> PiecePrint {
        let mut print = hash(tokens);
        print.truncate(PIECE_HEX_DIGITS);
        PiecePrint { print, spans }
    }
}

impl Fingerprints {
    pub fn piece(&self, piece: &Piece) -> Option<PiecePrint> {
        if let Some(found) = self.pieces.get(piece) {
            return Some(found.clone());
        }
        // A type that has no methods in it is the same without them.
        if !matches!(piece.kind, PieceKind::Code | PieceKind::Type) {
            return None;
        }
        let symbol = self.get(&piece.name)?;
        Some(PiecePrint {
            print: symbol.print[..PIECE_HEX_DIGITS].to_owned(),
            spans: symbol.definitions.iter().map(Symbol::span).collect(),
        })
    }

    /// The names that imports bind, or `*` and the module for one that brings in everything.
    pub fn imports(&self) -> impl Iterator<Item = &str> {
        let from = self
            .pieces
            .range(PieceKind::Import.of("")..PieceKind::Value.of(""));
        from.map(|(piece, _)| piece.name.as_str())
    }
}

/// Gathers the pieces of one parsed file.
pub struct PieceReader<'a> {
    pub grammar: &'a Grammar,
    pub tokens: &'a HashedTokens<'a>,
    pub text: &'a str,
    pub facts: &'a Facts,
    pub context: &'a Context,
}

impl PieceReader<'_> {
    pub fn read(&self, prints: &Fingerprints) -> Pieces {
        let mut pieces = Pieces::new();
        let directives = self.directives();
        let of_file = print_of_directives(directives.iter().collect());
        pieces.extend(of_file.map(|print| (PieceKind::Directive.of(""), print)));
        for name in prints.names() {
            let definitions = prints.get(name).map_or(&[][..], |it| &it.definitions);
            let around = self.spans_around(definitions);
            let own = definitions.iter().map(Symbol::span);
            let reach: Spans = own.chain(around.iter().cloned()).collect();
            let relevant = directives.iter().filter(|directive| {
                let subject = directive.subject;
                subject.is_none_or(|at| reach.iter().any(|span| span.contains(&at)))
            });
            if let Some(print) = print_of_directives(relevant.collect()) {
                pieces.insert(PieceKind::Directive.of(name), print);
            }
            pieces.insert(PieceKind::Header.of(name), self.header(definitions, around));
        }
        self.add_types(&mut pieces);
        self.add_values(prints, &mut pieces);
        self.add_imports(&mut pieces);
        pieces
    }

    fn spans_around(&self, definitions: &[Symbol]) -> Spans {
        let headers = definitions
            .iter()
            .filter_map(|it| self.context.headers.get(&it.name_end));
        headers.flatten().cloned().collect()
    }

    fn header(&self, definitions: &[Symbol], mut spans: Spans) -> PiecePrint {
        spans.extend(self.context.preamble.iter().cloned());
        // Some languages say so once, above a run of members.
        let is_private = definitions.iter().any(|it| it.is_private);
        let tokens = spans.iter().flat_map(|span| self.tokens.within(span));
        let marks = is_private.then_some("private");
        PiecePrint::new(tokens.chain(marks), spans.clone())
    }

    fn add_types(&self, pieces: &mut Pieces) {
        let symbols = &self.facts.symbols;
        for (number, symbol) in symbols.iter().enumerate() {
            if symbol.kind.is_callable() || symbol.kind.is_value() {
                continue;
            }
            let whole = symbol.span();
            let later = symbols[number + 1..].iter();
            let members = later.take_while(|it| whole.contains(&it.span().start));
            let mut spans = Spans::new();
            let mut start = whole.start;
            for method in members.filter(|it| it.kind.is_callable()).map(Symbol::span) {
                if method.start >= start {
                    spans.push(start..method.start);
                    start = method.end;
                }
            }
            if spans.is_empty() {
                continue;
            }
            spans.push(start..whole.end);
            // Their number goes with that of the methods.
            let tokens = spans.iter().flat_map(|span| self.tokens.within(span));
            let print =
                PiecePrint::new(tokens.filter(|it| ![";", ","].contains(it)), spans.clone());
            pieces
                .entry(PieceKind::Type.of(&symbol.qualified))
                .or_insert(print);
        }
    }

    fn add_values(&self, prints: &Fingerprints, pieces: &mut Pieces) {
        let mut by_name: BTreeMap<&str, Spans> = BTreeMap::new();
        for (name, span) in &self.context.values {
            let definitions = prints.get(name).map_or(&[][..], |it| &it.definitions);
            let mut own = definitions.iter().map(Symbol::span);
            if !own.any(|own| own.start < span.end && span.start < own.end) {
                by_name.entry(name).or_default().push(span.clone());
            }
        }
        for (name, mut spans) in by_name {
            // Of a declaration and the assignment that it is, the longer stays.
            spans.sort_by_key(|span| (span.end, span.start));
            spans.dedup_by_key(|span| span.end);
            let tokens = spans.iter().flat_map(|span| self.tokens.within(span));
            pieces.insert(
                PieceKind::Value.of(name),
                PiecePrint::new(tokens, spans.clone()),
            );
        }
    }

    fn add_imports(&self, pieces: &mut Pieces) {
        let mut by_name: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for import in &self.facts.imports {
            let name = match &import.binds {
                Binds::Name(name) => name.clone(),
                Binds::Everything => format!("*{}", import.module),
                Binds::Everywhere | Binds::Nothing => continue,
            };
            // One inside a function is part of that function's code.
            let mut symbols = self.facts.symbols.iter();
            let is_local = !import.scope.is_empty()
                && symbols.any(|it| it.qualified == import.scope && it.kind.is_callable());
            if import.by == By::Language && !is_local {
                let words = by_name.entry(name).or_default();
                words.push(&import.module);
                words.extend(import.members.iter().map(String::as_str));
            }
        }
        for (name, words) in by_name {
            let print = PiecePrint::new(words.into_iter(), Spans::new());
            pieces.insert(PieceKind::Import.of(&name), print);
        }
    }

    fn directives(&self) -> Vec<Directive> {
        let mut directives = Vec::new();
        for bytes in &self.tokens.comments {
            let found = directives_in(&self.text[bytes.clone()], self.grammar);
            if found.is_empty() {
                continue;
            }
            let (before, after) = self.tokens.neighbours(bytes.start);
            let ends_a_line = before.is_some_and(|at| !self.text[at..bytes.start].contains('\n'));
            let words = found.iter().flat_map(|it| it.split_whitespace());
            directives.push(Directive {
                bytes: bytes.clone(),
                subject: if ends_a_line {
                    before
                } else {
                    before.and(after)
                },
                words: words.filter(|&it| it != "*").map(str::to_owned).collect(),
            });
        }
        directives
    }
}

fn print_of_directives(directives: Vec<&Directive>) -> Option<PiecePrint> {
    if directives.is_empty() {
        return None;
    }
    let words = directives.iter().flat_map(|it| &it.words);
    let spans = directives.iter().map(|it| it.bytes.clone()).collect();
    Some(PiecePrint::new(words.map(String::as_str), spans))
}
