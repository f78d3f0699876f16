//! Finds where functions are handed over and where they are run. Passing, storing and invoking look
//! alike in all languages, so they are read from the tokens.

use super::arguments::Argument;
use super::captures::Captures;
use super::expressions::Evaluator;
use super::syntax::{ItemId, Tokens};
use crate::lang::{
    Handed, Handover, Meaning, Position, Reference, Sink, Trigger, TriggerSource, Usage,
};

/// How far a declared type may set a name apart from its `=`.
const MAX_TYPE_TOKENS: usize = 60;

pub struct Callbacks<'a> {
    evaluator: &'a Evaluator<'a>,
    pub handovers: Vec<Handover>,
    pub triggers: Vec<Trigger>,
}

impl<'a> Callbacks<'a> {
    pub fn read(evaluator: &'a Evaluator<'a>, found: &Captures) -> Callbacks<'a> {
        let syntax = evaluator.syntax;
        let mut callbacks = Callbacks {
            evaluator,
            handovers: Vec::new(),
            triggers: Vec::new(),
        };
        for (&item, &usage) in &found.uses {
            if usage == Usage::Call
                && let Some(name) = syntax.tokens_of(item).last()
            {
                callbacks.read_call(name);
            }
        }
        for (&name, definition) in &found.definitions {
            for decorator in found.prefixes_of(definition.item) {
                callbacks.read_decorator(found, decorator, name);
            }
        }
        for token in 1..syntax.tokens_of(0).end {
            match syntax.word(token) {
                "=" | "+=" | "<<" => callbacks.read_assignment(token),
                "(" => callbacks.read_invocation(token),
                _ => {}
            }
        }
        callbacks.handovers.sort_by_key(|it| it.line);
        callbacks.handovers.dedup();
        callbacks.triggers.sort_by_key(|it| it.line);
        callbacks.triggers.dedup();
        callbacks
    }

    fn read_call(&mut self, name: usize) {
        let evaluator = self.evaluator;
        let arguments = evaluator.arguments(name);
        self.read_use_of_receiver(name, &arguments);
        if evaluator.means(name, Meaning::Raises) {
            let named = evaluator.named_event(name, &arguments, 1);
            for event in [named, evaluator.signal(name)].into_iter().flatten() {
                self.trigger(TriggerSource::Event(event), name);
            }
        }
        for argument in &arguments {
            for what in evaluator.functions_in(argument.value.clone()) {
                if argument.position.is_last && evaluator.means(name, Meaning::AddsAnItem) {
                    self.add_to_collection(&what, name, &arguments);
                }
                self.pass(what, name, &arguments, argument);
            }
        }
    }

    /// A call may run what its receiver holds.
    fn read_use_of_receiver(&mut self, name: usize, arguments: &[Argument]) {
        let evaluator = self.evaluator;
        let grammar = evaluator.grammar;
        if evaluator.means(name, Meaning::Invokes) || self.runs_each(name, arguments) {
            if let Some(start) = evaluator.receiver_start(name) {
                self.run_holders_of(start, name);
            }
        } else if grammar.has_functional_interfaces
            && !grammar
                .vocabulary
                .is_common_method(evaluator.syntax.word(name))
            && let Some(start) = evaluator.receiver_start(name)
        {
            for holder in evaluator.holders(start) {
                if !holder.name.starts_with(char::is_uppercase) {
                    self.trigger(TriggerSource::Object(holder), name);
                }
            }
        }
    }

    /// As in `each(&:call)` and `forEach(Runnable::run)`.
    fn runs_each(&self, name: usize, arguments: &[Argument]) -> bool {
        let Some(first) = arguments.first() else {
            return false;
        };
        let mut head = first.value.clone().take(3);
        self.evaluator.means(name, Meaning::Iterates) && head.any(|it| self.names_invoking(it))
    }

    fn names_invoking(&self, token: usize) -> bool {
        let Evaluator {
            syntax, grammar, ..
        } = *self.evaluator;
        let method = syntax.word(token).trim_start_matches(':');
        matches!(syntax.word(token - 1), "&" | "::")
            && grammar.vocabulary.has(method, Meaning::Invokes)
    }

    fn add_to_collection(&mut self, what: &Handed, name: usize, arguments: &[Argument]) {
        let start = match self.evaluator.receiver_start(name) {
            Some(start) => start,
            // A function, as opposed to a method, takes the collection first.
            None if arguments.len() > 1 => arguments[0].value.start,
            None => return,
        };
        for holder in self.evaluator.holders(start) {
            self.hand(what.clone(), Sink::Collection(holder), name);
        }
    }

    /// Hands what one of the arguments holds to the callee, and to the event that it listens for.
    fn pass(&mut self, what: Handed, name: usize, arguments: &[Argument], argument: &Argument) {
        let evaluator = self.evaluator;
        if matches!(what, Handed::Parameter(_)) {
            return;
        }
        if let Some(event) = evaluator.event_listened_for(name, arguments, argument) {
            self.hand(what.clone(), Sink::Event(event), name);
        } else if matches!(what, Handed::Closure(..)) && evaluator.means(name, Meaning::Iterates) {
            // Such a closure runs on the spot.
            return;
        }
        if let Some(callee) = evaluator.reference(name) {
            self.hand(
                what,
                Sink::Argument(callee, argument.position.clone()),
                name,
            );
        }
    }

    /// A decorator is given the function below it.
    fn read_decorator(&mut self, found: &Captures, decorator: ItemId, decorated: ItemId) {
        let evaluator = self.evaluator;
        let syntax = evaluator.syntax;
        let mut uses = found.uses.range(decorator..syntax.after(decorator));
        if let Some((&called, _)) = uses.find(|(_, usage)| **usage == Usage::Call)
            && let Some(name) = syntax.tokens_of(called).last()
            && let Some(function) = syntax.tokens_of(decorated).last()
            && let Some(sink) = self.sink_of_decorator(name)
        {
            let scope = evaluator.scopes.around(syntax.item_of(name)).next();
            let is_method = scope.is_some_and(|scope| scope.is_type);
            let what = Handed::Named(Reference {
                on: is_method.then(|| evaluator.own_type(name)),
                name: syntax.word(function).to_owned(),
            });
            self.hand(what, sink, name);
        }
    }

    fn sink_of_decorator(&self, name: usize) -> Option<Sink> {
        let evaluator = self.evaluator;
        if evaluator.syntax.word(name + 1) != "(" {
            let only = Position {
                number: Some(0),
                label: String::new(),
                is_last: true,
            };
            return Some(Sink::Argument(evaluator.reference(name)?, only));
        }
        if !evaluator.means(name, Meaning::Listens) {
            return None;
        }
        let event = evaluator.named_event(name, &evaluator.arguments(name), 1)?;
        Some(Sink::Event(event))
    }

    fn read_assignment(&mut self, mark: usize) {
        let syntax = self.evaluator.syntax;
        let statement = syntax.parent(syntax.item_of(mark));
        let functions = self
            .evaluator
            .functions_in(mark + 1..syntax.tokens_of(statement).end);
        if functions.is_empty() {
            return;
        }
        let sinks = self
            .sinks_of_assignment(statement, mark)
            .unwrap_or_default();
        for what in &functions {
            for sink in &sinks {
                self.hand(what.clone(), sink.clone(), mark);
            }
        }
    }

    fn sinks_of_assignment(&self, statement: ItemId, mark: usize) -> Option<Vec<Sink>> {
        let evaluator = self.evaluator;
        let syntax = evaluator.syntax;
        let tokens = syntax.tokens_of(statement);
        let target = self.assigned_target(tokens.start..mark)?;
        let kind = syntax.node_kind(statement);
        // A label or a default is no variable that outlives the call.
        if kind.contains("argument") || kind.contains("parameter") {
            return None;
        }
        let last_word = syntax.word(target.end - 1);
        if evaluator.grammar.attribute_kind == Some(kind) {
            let attribute = Reference {
                on: None,
                name: last_word.to_owned(),
            };
            return Some(vec![Sink::Argument(
                attribute,
                Position::labelled(last_word),
            )]);
        }
        if last_word == "]" {
            let holders = evaluator.holders(target.start);
            return Some(holders.into_iter().map(Sink::Collection).collect());
        }
        let holder = evaluator.holder_named(target)?;
        if syntax.word(mark) == "=" && evaluator.table_at(mark + 1..tokens.end).is_none() {
            Some(vec![Sink::Holder(holder)])
        } else {
            Some(vec![Sink::Collection(holder)])
        }
    }

    /// The left side of an assignment, without its keywords and its declared type.
    fn assigned_target(&self, left: Tokens) -> Option<Tokens> {
        let syntax = self.evaluator.syntax;
        let mut tokens = syntax.top_level(left.clone()).take(MAX_TYPE_TOKENS);
        let end = tokens
            .find(|&it| syntax.word(it) == ":")
            .unwrap_or(left.end);
        Some(self.evaluator.chain_start(end)?..end)
    }

    /// Brackets after a local variable, a subscript or other brackets run a value.
    fn read_invocation(&mut self, opener: usize) {
        let evaluator = self.evaluator;
        let syntax = evaluator.syntax;
        let end = opener - usize::from(matches!(syntax.word(opener - 1), "?" | "?." | "!" | "."));
        let Some(last) = end.checked_sub(1) else {
            return;
        };
        let is_value = match syntax.word(last) {
            ")" | "]" => syntax.opens_arguments(opener),
            _ => evaluator.is_local(last) && evaluator.grammar.calls_variables,
        };
        if is_value && let Some(start) = evaluator.chain_start(end) {
            self.run_holders_of(start, last);
        }
    }

    fn run_holders_of(&mut self, start: usize, at: usize) {
        for holder in self.evaluator.holders(start) {
            self.trigger(TriggerSource::Holder(holder), at);
        }
    }

    fn hand(&mut self, what: Handed, to: Sink, at: usize) {
        let item = self.evaluator.syntax.item_of(at);
        self.handovers.push(Handover {
            what,
            to,
            line: self.evaluator.syntax.line(item),
            within: self.evaluator.scopes.symbol(item),
        });
    }

    fn trigger(&mut self, of: TriggerSource, at: usize) {
        let item = self.evaluator.syntax.item_of(at);
        self.triggers.push(Trigger {
            of,
            line: self.evaluator.syntax.line(item),
            within: self.evaluator.scopes.symbol(item),
        });
    }
}
