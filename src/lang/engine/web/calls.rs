//! The parts of a call that routing is made of: its arguments, its options, and the calls chained
//! to it.

use super::WebReader;
use crate::lang::engine::syntax::Tokens;
use crate::lang::web::Verb;
use crate::text::is_listed;

const MAX_ARGUMENTS: usize = 32;
const MAX_LINKS: usize = 400;
const MAX_LABEL_TOKENS: usize = 4;

/// The entries of a table of options count as labelled arguments.
#[derive(Default)]
pub struct Arguments<'a> {
    pub positional: Vec<Tokens>,
    labelled: Vec<(&'a str, Tokens)>,
}

/// One name of a chain such as `a.b().c()`.
#[derive(Clone, Copy)]
pub struct ChainLink {
    pub name: usize,
    pub is_called: bool,
    /// The token after it and its arguments.
    pub end: usize,
}

impl Arguments<'_> {
    /// `labels` are set off by blanks.
    pub fn labelled(&self, labels: &str) -> Option<Tokens> {
        let mut all = self.labelled.iter();
        let (_, value) = all.find(|(label, _)| is_listed(label, labels))?;
        Some(value.clone())
    }

    pub fn first(&self) -> Option<Tokens> {
        self.positional.first().cloned()
    }
}

impl<'a> WebReader<'a> {
    /// The tokens between a call's brackets.
    pub fn argument_span(&self, name: usize) -> Option<Tokens> {
        let syntax = self.syntax;
        let mut next = name + 1 + usize::from(syntax.word(name + 1) == "!");
        next = syntax.closer_of("<", next).map_or(next, |it| it + 1);
        if let Some(closer) = syntax.closer_of("(", next) {
            return Some(next + 1..closer);
        }
        if !self.evaluator.grammar.calls_without_brackets || syntax.word(next).is_empty() {
            return None;
        }
        let mut starting = syntax.starting_at(next);
        let list = starting.find(|&it| syntax.node_kind(it) == "argument_list")?;
        Some(syntax.tokens_of(list))
    }

    pub fn arguments(&self, name: usize) -> Arguments<'a> {
        let mut arguments = Arguments::default();
        for part in self.entries(self.argument_span(name).unwrap_or_default()) {
            if let Some((label, value)) = self.labelled(part.clone()) {
                arguments.labelled.push((label, self.in_this_round(value)));
                continue;
            }
            let part = self.in_this_round(part);
            let entries = self.entries(self.table(part.clone()).unwrap_or_default());
            let options: Vec<_> = entries.filter_map(|it| self.labelled(it)).collect();
            if options.is_empty() {
                arguments.positional.push(part);
            }
            arguments.labelled.extend(options);
        }
        arguments
    }

    pub fn entries(&self, span: Tokens) -> impl Iterator<Item = Tokens> + use<'a> {
        self.syntax.parts(span, &[","]).take(MAX_ARGUMENTS)
    }

    /// What lies between the brackets that are all of `value`.
    pub fn table(&self, value: Tokens) -> Option<Tokens> {
        let closer = self.syntax.closer(value.start)?;
        let is_whole = closer + 1 == value.end;
        is_whole.then_some(value.start + 1..closer)
    }

    /// The items of a list, or else the value alone.
    pub fn one_or_more(&self, value: Tokens) -> Vec<Tokens> {
        match self.table(value.clone()) {
            Some(list) => self.entries(list).collect(),
            None => vec![value],
        }
    }

    pub fn labelled(&self, part: Tokens) -> Option<(&'a str, Tokens)> {
        let syntax = self.syntax;
        let mut head = syntax.top_level(part.clone()).take(MAX_LABEL_TOKENS);
        let mark = head.find(|&it| matches!(syntax.word(it), "=" | ":" | "=>"))?;
        if mark == part.start || self.evaluator.closure_at(part.start).is_some() {
            return None;
        }
        let label = crate::lang::unquoted(syntax.text_between(part.start, mark - 1)?);
        let is_a_word = crate::text::words(label).eq([label]);
        (is_a_word && mark + 1 < part.end).then_some((label, mark + 1..part.end))
    }

    /// From the name at `start`, as far as the chain goes and no further than `end`.
    pub fn chain(&self, start: usize, end: usize) -> Vec<ChainLink> {
        let syntax = self.syntax;
        let mut links = Vec::new();
        let mut name = start;
        while name < end && links.len() < MAX_LINKS {
            if !syntax.word(name).contains(char::is_alphanumeric) || syntax.is_literal(name) {
                break;
            }
            let arguments = self.argument_span(name);
            let after = match &arguments {
                Some(span) if syntax.word(span.start - 1) == "(" => span.end + 1,
                Some(span) => span.end,
                None => name + 1,
            };
            links.push(ChainLink {
                name,
                is_called: arguments.is_some(),
                end: after,
            });
            let separator = after + usize::from(syntax.word(after) == "!");
            if !self.evaluator.is_separator(separator) {
                break;
            }
            // As in `Router::<State>::new`.
            name = syntax
                .closer_of("<", separator + 1)
                .map_or(separator + 1, |it| it + 2);
        }
        links
    }

    /// The calls that follow the one at `name`.
    pub fn calls_after(&self, name: usize) -> impl Iterator<Item = usize> + use<> {
        let links = self.chain(name, usize::MAX).into_iter().skip(1);
        links.filter(|it| it.is_called).map(|it| it.name)
    }

    /// The token that the chain around `name` starts with, however long it is.
    pub fn start_of_chain(&self, name: usize) -> usize {
        let syntax = self.syntax;
        let mut start = name;
        for _ in 0..MAX_LINKS {
            if start < 2 || !self.evaluator.is_separator(start - 1) {
                break;
            }
            let mut earlier = start - 2;
            while let Some(opener) = syntax.opener(earlier).filter(|&it| it > 0) {
                earlier = opener - 1 - usize::from(opener > 1 && syntax.word(opener - 1) == "::");
            }
            if !syntax.word(earlier).contains(char::is_alphanumeric) {
                break;
            }
            start = earlier;
        }
        start
    }

    /// Those that a value spells out, as `"post"`, `[GET, PUT]` and `http.MethodGet` do.
    pub fn verbs_in(&self, value: Tokens) -> Vec<Verb> {
        let items = self.one_or_more(value).into_iter();
        items.filter_map(|item| self.verb_in(item)).collect()
    }

    pub fn verb_in(&self, value: Tokens) -> Option<Verb> {
        if value.len() > 5 {
            return None;
        }
        let written = self.syntax.text_between(value.start, value.end - 1)?;
        let bare = written.trim_matches(['"', '\'', '`', ':']);
        let last = match bare.rsplit_once("Method") {
            Some((_, last)) => last.trim_start_matches(['.', ':', 's']),
            // A variable may be called `post` or `options`.
            None if bare == written && bare.contains(char::is_lowercase) => return None,
            None => bare,
        };
        Verb::named(last)
    }
}
