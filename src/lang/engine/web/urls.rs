//! Reads what text an expression makes, as far as a URL needs it.

use super::WebReader;
use crate::lang::engine::operands::Origin;
use crate::lang::engine::syntax::{ItemId, Tokens};
use crate::lang::web::{Does, Url, UrlPart};
use crate::lang::{Reference, Step, Symbol};

/// How many variables and wrappers are looked through.
const MAX_HOPS: usize = 6;
const MAX_PARTS: usize = 12;
const MAX_URL_BYTES: usize = 400;
/// How far a declared type may set a name apart from its `=`.
const MAX_TYPE_TOKENS: usize = 6;
const UNKNOWN: &str = "{}";

impl WebReader<'_> {
    /// `None` if nothing is known of it.
    pub fn url(&self, value: Tokens) -> Option<Url> {
        self.url_within(value, MAX_HOPS)
    }

    /// A value that is only a string.
    pub fn string(&self, value: Tokens) -> Option<String> {
        match &self.url(value)?.0[..] {
            [UrlPart::Text(text)] => Some(text.clone()),
            _ => None,
        }
    }

    fn url_within(&self, value: Tokens, hops: usize) -> Option<Url> {
        let syntax = self.syntax;
        let hops = hops.checked_sub(1)?;
        let written = syntax.text_between(value.start, value.clone().last()?)?;
        if written.len() > MAX_URL_BYTES {
            return None;
        }
        let mut url = Url::default();
        let mut is_known = false;
        let marks = [self.routing.concatenation];
        for part in self.operands(value, &marks).into_iter().take(MAX_PARTS) {
            match self.operand(part, hops) {
                Some(known) => {
                    is_known = true;
                    url.append(&known);
                }
                None => url.push_text(UNKNOWN),
            }
        }
        let bytes: usize = url.texts().map(str::len).sum();
        (is_known && url.0.len() <= MAX_PARTS && bytes <= MAX_URL_BYTES).then_some(url)
    }

    /// A mark inside a string joins nothing.
    fn operands(&self, value: Tokens, marks: &[&str]) -> Vec<Tokens> {
        let syntax = self.syntax;
        let mut operands = Vec::new();
        let mut start = value.start;
        let mut token = start;
        while token < value.end {
            if let Some(literal) = self.literal_at(token) {
                token = syntax.tokens_of(literal).end;
                continue;
            }
            if marks.contains(&syntax.word(token)) {
                operands.push(start..token);
                start = token + 1;
            }
            token = syntax.closer(token).unwrap_or(token) + 1;
        }
        operands.push(start..value.end);
        operands.retain(|it| !it.is_empty());
        operands
    }

    fn operand(&self, value: Tokens, hops: usize) -> Option<Url> {
        let syntax = self.syntax;
        let value = self.in_this_round(value);
        let first = syntax.word(value.start);
        let has_prefix = first == "&" || self.evaluator.is_prefix_word(first);
        let start = value.start + usize::from(has_prefix && value.len() > 1);
        if let Some(literal) = self.literal_at(start) {
            return Some(self.literal(literal, hops));
        }
        let chain = self.chain(start, value.end);
        let last = chain.last().filter(|it| it.end >= value.end)?;
        let argument = self.arguments(last.name).first();
        match self.does(last.name) {
            Some(Does::UrlHelper) if !self.evaluator.is_local(last.name) => {
                let (name, _) = syntax.word(last.name).rsplit_once('_')?;
                return Some(Url(vec![UrlPart::Route(name.to_owned())]));
            }
            Some(Does::NamedUrl) if last.is_called => {
                let name = self.string(argument?)?;
                return Some(Url(vec![UrlPart::Route(name)]));
            }
            Some(Does::FormatUrl) if last.is_called => return self.url_within(argument?, hops),
            _ => {}
        }
        if chain.len() == 1
            && let Some(origin) = self.evaluator.origin(start)
        {
            let Origin::Expression(earlier) = origin else {
                return None;
            };
            return self.url_within(self.expression_at(earlier), hops);
        }
        let reference = self.evaluator.reference(last.name)?;
        if let Some(own) = self.own_constant(&reference, last.name) {
            return Some(own.clone());
        }
        let may_resolve = reference.on.as_ref().is_none_or(|it| it.is_known());
        may_resolve.then(|| Url(vec![UrlPart::Constant(reference)]))
    }

    /// The whole of the value that starts at a token.
    pub fn expression_at(&self, start: usize) -> Tokens {
        let outermost = self.syntax.starting_at(start).last();
        outermost.map_or(start..start + 1, |it| self.syntax.tokens_of(it))
    }

    pub fn literal_at(&self, token: usize) -> Option<ItemId> {
        let literals = self.evaluator.grammar.token_rules.literals;
        let mut starting = self.syntax.starting_at(token).take(3);
        starting.find(|&it| literals.contains(&self.syntax.node_kind(it)))
    }

    fn literal(&self, literal: ItemId, hops: usize) -> Url {
        let syntax = self.syntax;
        let mut url = Url::default();
        for child in syntax.children(literal) {
            let kind = syntax.node_kind(child);
            let is_one_of = |endings: &[&str]| endings.iter().any(|it| kind.ends_with(it));
            if is_one_of(&["content", "fragment", "escape_sequence", "pattern"]) {
                url.push_text(syntax.text_of(child));
            } else if syntax.items[child].is_named && !is_one_of(&["start", "end", "quote"]) {
                let mut inner = syntax.tokens_of(child);
                if syntax.word(inner.start).ends_with('{') {
                    inner = inner.start + 1..inner.end.saturating_sub(1);
                }
                match self.url_within(inner, hops) {
                    Some(known) => url.append(&known),
                    None => url.push_text(UNKNOWN),
                }
            }
        }
        url
    }

    /// One of this file's is written in, so that the index finds the URL by its words. Of several
    /// values, the first is the default.
    fn own_constant(&self, reference: &Reference, token: usize) -> Option<&Url> {
        let own_type = self.evaluator.scopes.own_type(self.syntax.item_of(token));
        let owners = match reference.on.as_ref().map(|it| it.last_step()) {
            None => [own_type.unwrap_or_default(), ""],
            Some(Some(Step::Own(owner) | Step::Name(owner))) => [owner, owner],
            Some(_) => return None,
        };
        owners.into_iter().find_map(|owner| {
            let mut constants = self.facts.constants.iter();
            let (_, url) = constants.find(|(qualified, _)| {
                qualified.rsplit_once('.').unwrap_or(("", qualified)) == (owner, &*reference.name)
            })?;
            Some(url)
        })
    }

    pub fn read_constants(&mut self) {
        let file = self.file.file;
        let syntax = self.syntax;
        let mut values: Vec<(Tokens, &str, &str)> = Vec::new();
        for variable in file.found.variables.values() {
            if let Some(value) = self.string_given_to(variable.name)
                && let Some(owner) = self.evaluator.owner_of(variable, self.file.blocks)
            {
                let name = self.evaluator.field_name(syntax.text_of(variable.name));
                values.push((value, owner, name));
            }
        }
        for (&name, definition) in &file.found.definitions {
            let scope = self.evaluator.scopes.around(name).next();
            if definition.kind.is_some_and(|it| it.is_value())
                && !file.found.variables.contains_key(&name)
                && let Some(scope) = scope.filter(|it| it.item == definition.item)
                && let Some(value) = self.string_given_to(name)
            {
                values.push((value, "", &scope.qualified));
            }
        }
        for &returned in &file.found.returned {
            let value = syntax.tokens_of(returned);
            if self.may_be_a_string(&value)
                && syntax.text_of(returned).contains('/')
                && let Some(function) = self.evaluator.scopes.function(returned)
            {
                values.push((value, "", &file.facts.symbols[function as usize].qualified));
            }
        }
        values.sort_by_key(|(value, ..)| value.start);
        for (value, owner, name) in values {
            if let Some(url) = self.url(value)
                && url.texts().all(|it| !it.contains(char::is_whitespace))
                && self.facts.constants.len() < crate::lang::web::MAX_PER_FILE
            {
                self.facts.constants.push((Symbol::join(owner, name), url));
            }
        }
    }

    fn string_given_to(&self, name: ItemId) -> Option<Tokens> {
        let syntax = self.syntax;
        let after = syntax.tokens_of(name).end;
        for token in after..after + MAX_TYPE_TOKENS {
            match syntax.word(token) {
                "=" if !syntax.word(token + 1).is_empty() => {
                    let value = self.expression_at(token + 1);
                    return self.may_be_a_string(&value).then_some(value);
                }
                "" | "," | ";" | ")" | "(" | "{" => return None,
                _ if syntax.starts_line(token) => return None,
                _ => {}
            }
        }
        None
    }

    /// It starts or ends with one, or a function makes a URL of one.
    fn may_be_a_string(&self, value: &Tokens) -> bool {
        let syntax = self.syntax;
        let Some(last) = value.clone().last() else {
            return false;
        };
        let is_quote = |token| syntax.word(token).ends_with(['"', '\'', '`']);
        self.literal_at(value.start).is_some()
            || is_quote(last)
            || (syntax.word(value.start + 1) == "("
                && matches!(self.does(value.start), Some(Does::NamedUrl)))
    }
}
