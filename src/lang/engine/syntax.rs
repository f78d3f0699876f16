//! A syntax tree laid out flat, with its tokens and their bracket pairs. Every step through it is
//! an array access, where tree-sitter's own nodes search again from the root.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::fingerprint::TokenRules;

/// Deeper nodes are not looked into, which bounds the work that nesting can cause.
const MAX_DEPTH: usize = 256;
const UNPAIRED: u32 = u32::MAX;

/// A position in [`Syntax::items`].
pub type ItemId = usize;
/// Positions in the list of tokens.
pub type Tokens = Range<usize>;

pub struct Syntax<'a> {
    pub text: &'a str,
    /// Each node before its children. Comments are left out.
    pub items: Vec<SyntaxItem<'a>>,
    tokens: Vec<SyntaxToken>,
}

pub struct SyntaxItem<'a> {
    pub node: Node<'a>,
    pub kind: u16,
    /// Zero for none.
    pub field: u16,
    pub is_named: bool,
    parent: u32,
    /// The item after its last descendant.
    after: u32,
    tokens: Range<u32>,
}

struct SyntaxToken {
    item: u32,
    bytes: Range<u32>,
    partner: u32,
}

impl<'a> Syntax<'a> {
    /// Nodes of the kinds in `whole` are single tokens, whatever parts the grammar gives them.
    pub fn new(tree: &'a Tree, text: &'a str, whole: &[u16], rules: &TokenRules) -> Syntax<'a> {
        let mut syntax = Syntax {
            text,
            items: Vec::with_capacity(tree.root_node().descendant_count()),
            tokens: Vec::new(),
        };
        let mut cursor = tree.walk();
        // Each open item, with how many brackets were open before it.
        let mut ancestors: Vec<(u32, usize)> = Vec::new();
        let mut brackets: Vec<u32> = Vec::new();
        loop {
            let node = cursor.node();
            if !rules.is_comment(node) {
                let id = syntax.items.len() as u32;
                let token = syntax.tokens.len() as u32;
                let kind = node.kind_id();
                let (parent, outer_brackets) = ancestors.last().copied().unwrap_or_default();
                syntax.items.push(SyntaxItem {
                    node,
                    kind,
                    field: cursor.field_id().map_or(0, u16::from),
                    is_named: node.is_named(),
                    parent,
                    after: id + 1,
                    tokens: token..token,
                });
                if ancestors.len() < MAX_DEPTH
                    && !whole.contains(&kind)
                    && cursor.goto_first_child()
                {
                    ancestors.push((id, brackets.len()));
                    continue;
                }
                syntax.push_token(&mut brackets, outer_brackets);
            }
            while !cursor.goto_next_sibling() {
                let Some((closed, outer_brackets)) = ancestors.pop() else {
                    return syntax;
                };
                cursor.goto_parent();
                brackets.truncate(outer_brackets);
                syntax.items[closed as usize].after = syntax.items.len() as u32;
                syntax.items[closed as usize].tokens.end = syntax.tokens.len() as u32;
            }
        }
    }

    /// Makes the latest item a token. Only siblings pair up, so `a < b` opens nothing for long.
    fn push_token(&mut self, brackets: &mut Vec<u32>, outer_brackets: usize) {
        let id = self.items.len() - 1;
        let token = self.tokens.len();
        let bytes = self.items[id].node.byte_range();
        let opener = match self.text.get(bytes.clone()).unwrap_or_default() {
            // What error recovery made up, and line breaks that end a statement.
            "" | "\n" => return,
            "(" | "[" | "{" | "<" | "?[" => {
                brackets.push(token as u32);
                None
            }
            ")" => Some('('),
            "]" => Some('['),
            "}" => Some('{'),
            ">" => Some('<'),
            _ => None,
        };
        self.items[id].tokens.end += 1;
        self.tokens.push(SyntaxToken {
            item: id as u32,
            bytes: bytes.start as u32..bytes.end as u32,
            partner: UNPAIRED,
        });
        let Some(opener) = opener else { return };
        let mut latest = brackets[outer_brackets..].iter().rev().take(4);
        if let Some(at) = latest.position(|&open| self.word(open as usize).ends_with(opener)) {
            let open = brackets[brackets.len() - 1 - at];
            brackets.truncate(brackets.len() - 1 - at);
            self.tokens[open as usize].partner = token as u32;
            self.tokens[token].partner = open;
        }
    }

    /// The next sibling, or else where the parent's children end.
    pub fn after(&self, item: ItemId) -> ItemId {
        self.items[item].after as usize
    }

    pub fn children(&self, item: ItemId) -> impl Iterator<Item = ItemId> {
        self.siblings(item + 1..self.after(item))
    }

    /// The items in `span` that are siblings of its first.
    pub fn siblings(&self, span: Range<ItemId>) -> impl Iterator<Item = ItemId> {
        let first = (!span.is_empty()).then_some(span.start);
        std::iter::successors(first, move |&item| {
            let next = self.after(item);
            (next < span.end).then_some(next)
        })
    }

    /// The root is its own.
    pub fn parent(&self, item: ItemId) -> ItemId {
        self.items[item].parent as usize
    }

    /// The item itself, then each one around it.
    pub fn outwards(&self, item: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(Some(item), |&item| {
            (item > 0).then(|| self.items[item].parent as usize)
        })
    }

    /// The items whose first token this is, innermost first.
    pub fn starting_at(&self, token: usize) -> impl Iterator<Item = ItemId> {
        self.outwards(self.item_of(token))
            .take_while(move |&item| self.tokens_of(item).start == token)
    }

    pub fn node_kind(&self, item: ItemId) -> &'a str {
        self.items[item].node.kind()
    }

    pub fn bytes(&self, item: ItemId) -> Range<usize> {
        self.items[item].node.byte_range()
    }

    pub fn text_of(&self, item: ItemId) -> &'a str {
        self.text.get(self.bytes(item)).unwrap_or_default()
    }

    pub fn line(&self, item: ItemId) -> u32 {
        self.items[item].node.start_position().row as u32 + 1
    }

    pub fn last_line(&self, item: ItemId) -> u32 {
        self.items[item].node.end_position().row as u32 + 1
    }

    pub fn starts_line(&self, token: usize) -> bool {
        let gap = self.token_bytes(token.wrapping_sub(1)).end..self.token_bytes(token).start;
        self.text.get(gap).is_some_and(|gap| gap.contains('\n'))
    }

    /// Whether a bracket opens the arguments of a call, as opposed to a group, a cast or a
    /// declaration.
    pub fn opens_arguments(&self, token: usize) -> bool {
        self.node_kind(self.parent(self.item_of(token)))
            .contains("argument")
    }

    pub fn tokens_of(&self, item: ItemId) -> Tokens {
        self.items[item].tokens.start as usize..self.items[item].tokens.end as usize
    }

    pub fn item_of(&self, token: usize) -> ItemId {
        self.tokens[token].item as usize
    }

    pub fn token_bytes(&self, token: usize) -> Range<usize> {
        self.tokens.get(token).map_or(0..0, |token| {
            token.bytes.start as usize..token.bytes.end as usize
        })
    }

    /// A token's text; empty beyond either end of the file.
    pub fn word(&self, token: usize) -> &'a str {
        self.text.get(self.token_bytes(token)).unwrap_or_default()
    }

    /// The text from one token to another, both included.
    pub fn text_between(&self, first: usize, last: usize) -> Option<&'a str> {
        self.text
            .get(self.token_bytes(first).start..self.token_bytes(last).end)
    }

    /// The closing bracket, if `token` is this bracket and opens a pair.
    pub fn closer_of(&self, bracket: &str, token: usize) -> Option<usize> {
        let closer = self.closer(token)?;
        (self.word(token) == bracket).then_some(closer)
    }

    /// The closing bracket, if `token` opens a pair.
    pub fn closer(&self, token: usize) -> Option<usize> {
        self.partner(token).filter(|&partner| partner > token)
    }

    pub fn opener(&self, token: usize) -> Option<usize> {
        self.partner(token).filter(|&partner| partner < token)
    }

    fn partner(&self, token: usize) -> Option<usize> {
        self.tokens
            .get(token)
            .filter(|token| token.partner != UNPAIRED)
            .map(|token| token.partner as usize)
    }

    /// The tokens of `span` that are in no bracket pair, each pair standing as its opener.
    pub fn top_level(&self, span: Tokens) -> impl Iterator<Item = usize> {
        let first = (!span.is_empty()).then_some(span.start);
        std::iter::successors(first, move |&token| {
            let next = self.closer(token).unwrap_or(token) + 1;
            (next < span.end).then_some(next)
        })
    }

    /// The parts of `span` between the `marks` that are in no bracket pair.
    pub fn split(&self, span: Tokens, marks: &[&str]) -> Vec<Tokens> {
        self.parts(span, marks).collect()
    }

    pub fn parts(&self, span: Tokens, marks: &[&str]) -> impl Iterator<Item = Tokens> {
        let cuts = self
            .top_level(span.clone())
            .filter(|&token| marks.contains(&self.word(token)));
        let mut start = span.start;
        let parts = cuts.chain([span.end]).map(move |cut| {
            let part = start..cut;
            start = cut + 1;
            part
        });
        parts.filter(|part| !part.is_empty())
    }

    /// Whether a token is an identifier, as opposed to a keyword, a mark or a literal.
    pub fn is_name(&self, token: usize) -> bool {
        let word = self.word(token);
        let is_spelt_so = word.starts_with(|c: char| c.is_alphabetic() || "_$@#".contains(c))
            && word.contains(|c: char| c.is_alphanumeric() || "_$".contains(c))
            && !word.contains(char::is_whitespace);
        if !is_spelt_so {
            return false;
        }
        // A keyword that may serve as a name has a named node of its own around it.
        let mut nearest = self.outwards(self.item_of(token)).take(2);
        nearest.any(|item| self.items[item].is_named && self.tokens_of(item).len() == 1)
    }

    /// Whether a token is a string, a number or the like, or the edge of one.
    pub fn is_literal(&self, token: usize) -> bool {
        let word = self.word(token);
        word.starts_with(|c: char| c.is_ascii_digit()) || word.ends_with(['"', '\'', '`'])
    }
}
