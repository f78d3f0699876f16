//! Fingerprints of a file and of each symbol in it, which stay the same when only layout or
//! comments change. They hash token text, never grammar node ids, so that they outlast grammar
//! upgrades. Stored notes hold them: a change to what is hashed needs a new evidence version.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::context::{Context, Spans};
use super::edit_sum::{sum_of_lines, sum_of_tokens};
use super::pieces::{PieceReader, Pieces};
use crate::lang::grammar::blanked;
use crate::lang::{Facts, Grammar, Symbol, node_text};

const PRINT_HEX_DIGITS: usize = 12;

/// What a language's formatters may change without changing the meaning. The names are node kinds.
#[derive(Clone, Copy)]
pub struct TokenRules {
    /// Taken whole, since blanks within them matter.
    pub literals: &'static [&'static str],
    pub either_quote: bool,
    /// Marked by indentation alone, so they get an opening and a closing token.
    pub indented_blocks: &'static [&'static str],
    /// Nodes whose kind ends so get a closing token, whether or not a semicolon is written.
    pub statement_endings: &'static [&'static str],
    /// Where a lone trailing comma means something.
    pub one_item_tuples: &'static [&'static str],
    /// Joins two lines, and counts as little as a comment.
    pub line_continuation: Option<&'static str>,
    /// Other tokens to leave out, given the token, its parent and its grandparent's kind.
    pub is_layout: fn(&str, Node, &str) -> bool,
}

impl TokenRules {
    /// For a language in which layout means nothing outside these literals.
    pub const fn literals(literals: &'static [&'static str]) -> TokenRules {
        TokenRules {
            literals,
            either_quote: false,
            indented_blocks: &[],
            statement_endings: &[],
            one_item_tuples: &[],
            line_continuation: None,
            is_layout: |_, _, _| false,
        }
    }

    /// Some grammars also let code float between nodes, such as the body of a here-document.
    pub(super) fn is_comment(&self, node: Node) -> bool {
        node.is_extra()
            && (node.kind().contains("comment") || self.line_continuation == Some(node.kind()))
    }

    /// The token that stands for the end of a node of this kind.
    fn closing_mark(&self, kind: &str) -> Option<&'static str> {
        if self.indented_blocks.contains(&kind) {
            Some("}")
        } else if self
            .statement_endings
            .iter()
            .any(|ending| kind.ends_with(ending))
        {
            Some(";")
        } else {
            None
        }
    }
}

pub struct Fingerprints {
    /// `None` if the file has a syntax error, and so no reliable tokens.
    pub file: Option<String>,
    /// Of the same tokens, and such that separate edits add up.
    pub sum: u32,
    /// By qualified name. Definitions that share a name, as overloads do, share an entry.
    symbols: BTreeMap<String, SymbolPrint>,
    /// The same under the other names that stamps may have for them.
    stamped_as: BTreeMap<String, SymbolPrint>,
    pub(super) pieces: Pieces,
    /// The text, with blanks in place of comments and docstrings.
    code: String,
    free_names: Spans,
}

pub struct SymbolPrint {
    pub print: String,
    pub sum: u32,
    pub definitions: Vec<Symbol>,
    /// The print of each definition alone.
    pub each: Vec<String>,
}

impl Fingerprints {
    pub fn of_tokens(
        grammar: &Grammar,
        tree: &Tree,
        text: &str,
        facts: &Facts,
        context: Context,
    ) -> Fingerprints {
        let tokens = &HashedTokens::of(&grammar.token_rules, tree, text);
        let mut prints = Fingerprints::new(tokens, text, facts.symbols.clone());
        let others = facts.symbols.iter().filter_map(|symbol| {
            let name = (grammar.stamped_name)(symbol, &facts.symbols, text)?;
            Some((name, symbol.clone()))
        });
        prints.stamped_as = tokens.prints_by_name(others, text);
        let reader = PieceReader {
            grammar,
            tokens,
            text,
            facts,
            context: &context,
        };
        prints.pieces = reader.read(&prints);
        prints.free_names = context.free_names;
        prints
    }

    /// For an outline, which knows no tokens: each line counts as one, and blank lines as none.
    pub fn of_lines(text: &str, all: Vec<Symbol>) -> Fingerprints {
        let mut tokens = HashedTokens {
            are_lines: true,
            ..HashedTokens::default()
        };
        let mut position = 0;
        for line in text.split_inclusive('\n') {
            let owner = position..position + line.trim_end().len();
            if !owner.is_empty() {
                tokens.list.push(HashedToken {
                    text: line.trim_end().into(),
                    position,
                    owner,
                });
            }
            position += line.len();
        }
        Fingerprints::new(&tokens, text, all)
    }

    fn new(tokens: &HashedTokens, text: &str, all: Vec<Symbol>) -> Fingerprints {
        let named = all.into_iter().map(|it| (it.qualified.clone(), it));
        let symbols = tokens.prints_by_name(named, text);
        let has_errors = !tokens.errors.is_empty();
        let file = (!has_errors).then(|| hash(tokens.list.iter().map(|token| &*token.text)));
        let sum = tokens.sum(tokens.list.iter().map(|token| &*token.text));
        let prose = tokens.comments.iter().chain(&tokens.docstrings).cloned();
        Fingerprints {
            file,
            sum,
            symbols,
            stamped_as: BTreeMap::new(),
            pieces: Pieces::new(),
            code: blanked(text, prose).unwrap_or_else(|| text.to_owned()),
            free_names: Spans::new(),
        }
    }

    /// The text of the file without its comments, each byte in its place.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// From 1.
    pub fn line_of(&self, byte: usize) -> u32 {
        let before = &self.code.as_bytes()[..byte.min(self.code.len())];
        memchr::memchr_iter(b'\n', before).count() as u32 + 1
    }

    /// The names within these bytes that are neither local nor a member of something.
    pub fn free_names(&self, spans: &[Range<usize>]) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for span in spans {
            let first = self.free_names.partition_point(|it| it.start < span.start);
            let within = self.free_names[first..]
                .iter()
                .take_while(|it| it.end <= span.end);
            names.extend(within.filter_map(|name| self.code.get(name.clone())));
        }
        names
    }

    pub fn get(&self, qualified: &str) -> Option<&SymbolPrint> {
        self.symbols
            .get(qualified)
            .or(self.stamped_as.get(qualified))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.symbols.keys().map(String::as_str)
    }

    pub fn named(&self, name: &str) -> Vec<&str> {
        let meant = Symbol::meant_by(name, self.names());
        if meant.is_empty() {
            Symbol::meant_by(name, self.stamped_as.keys().map(String::as_str))
        } else {
            meant
        }
    }
}

#[derive(Default)]
pub(super) struct HashedTokens<'a> {
    /// In order of position.
    list: Vec<HashedToken<'a>>,
    errors: Vec<Range<usize>>,
    pub comments: Spans,
    docstrings: Spans,
    are_lines: bool,
}

struct HashedToken<'a> {
    text: Cow<'a, str>,
    position: usize,
    /// The token belongs to the symbols that contain all of this.
    owner: Range<usize>,
}

impl<'a> HashedTokens<'a> {
    /// Walks with a cursor, since a stack overflow on deep nesting could not be caught.
    fn of(rules: &TokenRules, tree: &Tree, text: &'a str) -> HashedTokens<'a> {
        let mut tokens = HashedTokens::default();
        let mut cursor = tree.walk();
        let mut ancestors: Vec<Node> = Vec::new();
        let mut covered = 0;
        loop {
            let node = cursor.node();
            // Some grammars keep text in no node of its own. It still counts.
            tokens.push_words(text, covered..node.start_byte());
            covered = covered.max(node.start_byte());
            if node.is_error() || node.is_missing() {
                tokens.errors.push(node.byte_range());
            }
            let is_comment = rules.is_comment(node);
            if rules.indented_blocks.contains(&node.kind()) {
                tokens.push_mark("{", node.start_byte(), node);
            }
            if !is_comment && !rules.literals.contains(&node.kind()) && cursor.goto_first_child() {
                ancestors.push(node);
                continue;
            }
            if is_comment {
                tokens.comments.push(node.byte_range());
            } else {
                tokens.push_leaf(rules, node, &ancestors, text);
            }
            covered = covered.max(node.end_byte());
            while !cursor.goto_next_sibling() {
                let Some(closed) = ancestors.pop() else {
                    tokens.push_words(text, covered..text.len());
                    return tokens;
                };
                cursor.goto_parent();
                tokens.push_words(text, covered..closed.end_byte());
                covered = covered.max(closed.end_byte());
                if let Some(mark) = rules.closing_mark(closed.kind()) {
                    tokens.push_mark(mark, covered, closed);
                }
            }
        }
    }

    fn push_leaf(&mut self, rules: &TokenRules, node: Node, ancestors: &[Node], text: &'a str) {
        let written = node_text(node, text);
        if rules.literals.contains(&node.kind()) {
            if ancestors
                .last()
                .is_some_and(|it| it.kind() == "expression_statement")
            {
                self.docstrings.push(node.byte_range());
            }
            let text = if rules.either_quote {
                with_plain_quotes(written)
            } else {
                written.into()
            };
            return self.list.push(HashedToken {
                text,
                position: node.start_byte(),
                owner: node.byte_range(),
            });
        }
        let mut above = ancestors.iter().rev();
        if let Some(&parent) = above.next() {
            let grandparent = above.next().map_or("", |it| it.kind());
            let is_idle_comma = written == "," && is_idle_comma(rules, node, parent, text);
            if is_idle_comma
                || (!node.is_named() && (rules.is_layout)(written, parent, grandparent))
            {
                return;
            }
        }
        self.push_blank(&written[..written.len() - written.trim_start().len()], node);
        self.push_words(text, node.byte_range());
        self.push_blank(&written[written.trim_end().len()..], node);
    }

    /// Between tags, a blank on the same line is part of the text.
    fn push_blank(&mut self, edge: &str, node: Node) {
        if !edge.is_empty() && !edge.contains('\n') {
            self.list.push(HashedToken {
                text: " ".into(),
                position: node.start_byte(),
                owner: node.byte_range(),
            });
        }
    }

    /// Prose between tags is one node, which a formatter may wrap anywhere.
    fn push_words(&mut self, text: &'a str, bytes: Range<usize>) {
        let words = text
            .get(bytes.clone())
            .unwrap_or_default()
            .split_whitespace();
        self.list.extend(words.map(|word| HashedToken {
            text: word.into(),
            position: bytes.start,
            owner: bytes.clone(),
        }));
    }

    /// A mark belongs to the symbols around its node, not to one that merely starts where the node
    /// does.
    fn push_mark(&mut self, mark: &'static str, position: usize, node: Node) {
        let owner = node
            .start_byte()
            .checked_sub(1)
            .map_or(0..usize::MAX, |before| before..node.end_byte());
        self.list.push(HashedToken {
            text: mark.into(),
            position,
            owner,
        });
    }

    fn sum<'p>(&self, pieces: impl Iterator<Item = &'p str>) -> u32 {
        if self.are_lines {
            sum_of_lines(pieces)
        } else {
            sum_of_tokens(pieces)
        }
    }

    fn prints_by_name(
        &self,
        named: impl Iterator<Item = (String, Symbol)>,
        text: &str,
    ) -> BTreeMap<String, SymbolPrint> {
        let mut by_name: BTreeMap<String, Vec<Symbol>> = BTreeMap::new();
        for (name, symbol) in named {
            by_name.entry(name).or_default().push(symbol);
        }
        let all = by_name.into_iter();
        all.map(|(name, definitions)| (name, self.print_of(definitions, text)))
            .collect()
    }

    fn print_of(&self, definitions: Vec<Symbol>, text: &str) -> SymbolPrint {
        let mut pieces: Vec<&str> = Vec::new();
        let mut spans = Vec::new();
        for symbol in &definitions {
            let start = pieces.len();
            self.add_pieces(symbol, text, &mut pieces);
            spans.push(start..pieces.len());
        }
        let print = hash(pieces.iter().copied());
        let each = if definitions.len() == 1 {
            vec![print.clone()]
        } else {
            spans
                .into_iter()
                .map(|span| hash(pieces[span].iter().copied()))
                .collect()
        };
        SymbolPrint {
            print,
            sum: self.sum(pieces.iter().copied()),
            definitions,
            each,
        }
    }

    /// Adds a symbol's tokens, or its whole text if a syntax error touches it.
    fn add_pieces<'p>(&'p self, symbol: &Symbol, text: &'p str, pieces: &mut Vec<&'p str>) {
        let span = symbol.span();
        let mut errors = self.errors.iter();
        if errors.any(|error| error.start <= span.end && span.start <= error.end) {
            pieces.push(text.get(span).unwrap_or_default());
            return;
        }
        pieces.extend(self.within(&span));
    }

    pub fn within(&self, span: &Range<usize>) -> impl Iterator<Item = &str> + use<'_> {
        let Range { start, end } = *span;
        let from = self.list.partition_point(|token| token.position < start);
        let near = self.list[from..]
            .iter()
            .take_while(move |it| it.position <= end);
        let owned = near.filter(move |it| start <= it.owner.start && it.owner.end <= end);
        owned.map(|token| &*token.text)
    }

    /// Where the last written token before this position starts, and the first after it.
    pub fn neighbours(&self, position: usize) -> (Option<usize>, Option<usize>) {
        let at = self.list.partition_point(|token| token.position < position);
        let (before, after) = self.list.split_at(at);
        let is_written = |token: &&HashedToken| token.owner.start == token.position;
        let before = before.iter().rfind(is_written).map(|it| it.position);
        (before, after.iter().find(is_written).map(|it| it.position))
    }
}

/// A comma that ends a list, except where it makes a tuple of one item or a hole in an array.
fn is_idle_comma(rules: &TokenRules, comma: Node, parent: Node, text: &str) -> bool {
    let after = text
        .get(comma.end_byte()..parent.end_byte())
        .unwrap_or_default()
        .trim_start();
    let may_be_last = after.len() == 1 || after.starts_with(['#', '/']);
    if !may_be_last {
        return false;
    }
    let tokens: Vec<Node> = parent
        .children(&mut parent.walk())
        .filter(|child| !child.is_extra())
        .collect();
    let [.., before, last_comma, closer] = tokens[..] else {
        return false;
    };
    let makes_a_tuple = rules.one_item_tuples.contains(&parent.kind())
        && tokens.iter().filter(|it| it.kind() == ",").count() == 1;
    last_comma == comma
        && matches!(closer.kind(), ")" | "]" | "}" | ">")
        && !matches!(before.kind(), "," | "[")
        && !makes_a_tuple
}

fn with_plain_quotes(literal: &str) -> Cow<'_, str> {
    let prefix_length = literal.find(|c: char| !c.is_ascii_alphabetic());
    let (prefix, quoted) = literal.split_at(prefix_length.unwrap_or_default());
    let inner = ["\"\"\"", "'''", "\"", "'"]
        .iter()
        .find_map(|quote| quoted.strip_prefix(quote)?.strip_suffix(quote));
    inner.map_or(literal.into(), |inner| {
        format!("{prefix}\"{inner}\"").into()
    })
}

pub(super) fn hash<'a>(pieces: impl Iterator<Item = &'a str>) -> String {
    let mut bytes = Vec::new();
    for piece in pieces {
        bytes.extend_from_slice(piece.as_bytes());
        // No UTF-8 text holds this byte, so two lists of tokens never run together alike.
        bytes.push(0xff);
    }
    blake3::hash(&bytes).to_hex()[..PRINT_HEX_DIGITS].to_owned()
}

#[cfg(test)]
mod tests {
    use crate::lang::Language;
    use crate::repo::testing::path;

    fn print_of_f(file: &str, source: &str) -> String {
        let prints = Language::of(&path(file), source)
            .unwrap()
            .fingerprints(&path(file), source)
            .unwrap();
        prints.get(prints.named("f")[0]).unwrap().print.clone()
    }

    #[test]
    fn layout_does_not_count() {
        for (file, before, after) in [
            (
                "a.py",
                "def f(a,b):\n  return g(a,'x')",
                "def f(\n    a,\n    b,  # why\n):\n\n    \
                 return (\n        g(a, \"x\",)\n    )\n",
            ),
            (
                "a.py",
                "def f(): a = 1; b = 2",
                "def f():\n\ta = 1\n\tb = \\\n 2\n\t# end\n",
            ),
            (
                "a.py",
                "class A:\n  def f(s): pass\n",
                "class A:\n  def e(s): pass\n  def f(s): pass\n  def g(s): pass\n",
            ),
            (
                "a.ts",
                "function f() { const g = x => [x, 'a']\n return g }",
                "export function f() {\n  const g = (x) => [\n x,\n \"a\",\n];\n  return g;\n}",
            ),
            (
                "a.jsx",
                "const f = () => { return <p>one two</p> }",
                "const f = () => {\n return (\n<p>\n one\n two\n</p>\n);\n};",
            ),
            (
                "a.rs",
                "fn f(a: u8) { match a { 1 => {}, _ => g(a) } }",
                "/// Doc.\nfn f(\n a: u8,\n) {\n match a {\n 1 => {}\n _ => g(a),\n}\n}",
            ),
        ] {
            assert_eq!(print_of_f(file, before), print_of_f(file, after), "{after}");
        }
    }

    #[test]
    fn meaning_counts() {
        for (file, before, after) in [
            (
                "a.py",
                "def f():\n  if a:\n    b()\n    c()",
                "def f():\n  if a:\n    b()\n  c()",
            ),
            (
                "a.py",
                "def f(): return 'a b\\n'",
                "def f(): return 'a  b\\n'",
            ),
            ("a.py", "def f(): return (a,)", "def f(): return (a)"),
            ("a.py", "def f(): return a[1,]", "def f(): return a[1]"),
            (
                "a.py",
                "def f(): return (a + b) * c",
                "def f(): return a + b * c",
            ),
            ("a.py", "def f():\n  return a", "def f():\n  return\n  a"),
            ("a.py", "def f(): return f'{a}'", "def f(): return '{a}'"),
            ("a.py", "@cached\ndef f(): pass", "def f(): pass"),
            (
                "a.py",
                "def f(): pass\ndef f(): return 1",
                "def f(): pass\ndef f(): return 2",
            ),
            (
                "a.js",
                "function f() { return a }",
                "function f() { return\na }",
            ),
            (
                "a.js",
                "function f() { return [a,,] }",
                "function f() { return [a,] }",
            ),
            (
                "a.js",
                "function f() { return `a ${b}` }",
                "function f() { return `a  ${b}` }",
            ),
            (
                "a.js",
                "function f() { if (a) b() }",
                "function f() { if (a); b() }",
            ),
            (
                "a.jsx",
                "const f = () => <p>a <b>c</b></p>",
                "const f = () => <p>a<b>c</b></p>",
            ),
            ("a.rs", "fn f() -> u8 { g() }", "fn f() -> u8 { g(); }"),
            ("a.rs", "#[test]\nfn f() {}", "fn f() {}"),
        ] {
            assert_ne!(print_of_f(file, before), print_of_f(file, after), "{after}");
        }
    }

    /// Notes in users' repositories hold these values.
    #[test]
    fn fingerprints_stay_the_same_between_releases() {
        let prints = [
            ("a.py", "def f(a):\n  return a + 'x'"),
            ("a.ts", "function f(a: A) { return a; }"),
            ("a.rs", "fn f(a: &A) -> u8 { a.0 }"),
        ];
        let prints = prints.map(|(file, source)| print_of_f(file, source));
        insta::assert_snapshot!(prints.join(" "), @"be7f23fd8cf4 3da7c2801fb8 914479179a2e");
    }
}
