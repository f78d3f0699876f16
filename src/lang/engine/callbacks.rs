//! Finds where functions are handed over and where they are run. Passing, storing and invoking look
//! alike in all languages, so they are read from the tokens.

use super::captures::Found;
use super::expressions::Reader;
use super::syntax::Tokens;
use crate::lang::{
    EventName, Handed, Handover, Meaning, Position, Reference, Sink, Trigger, TriggerSource, Usage,
};

/// So many arguments of a call, or entries of a table, are looked at.
const MAX_ENTRIES: usize = 64;
const MAX_EVENT_BYTES: usize = 80;
/// How far a declared type may set a name apart from its `=`.
const MAX_TYPE_TOKENS: usize = 60;

pub struct Callbacks<'a> {
    reader: &'a Reader<'a>,
    pub handovers: Vec<Handover>,
    pub triggers: Vec<Trigger>,
}

/// One value that a call passes.
struct Argument {
    value: Tokens,
    position: Position,
}

impl<'a> Callbacks<'a> {
    pub fn read(reader: &'a Reader<'a>, found: &Found) -> Callbacks<'a> {
        let (syntax, mut wires) = (
            reader.syntax,
            Callbacks {
                reader,
                handovers: Vec::new(),
                triggers: Vec::new(),
            },
        );
        for (&item, _) in found
            .uses
            .iter()
            .filter(|(_, usage)| **usage == Usage::Call)
        {
            syntax
                .tokens_of(item)
                .last()
                .into_iter()
                .for_each(|name| wires.read_call(name));
        }
        for (&name, definition) in &found.definitions {
            let prefix = |item: &usize| found.prefixes.get(item).copied();
            for decorator in std::iter::successors(prefix(&definition.item), prefix) {
                let called = found
                    .uses
                    .range(decorator..syntax.after(decorator))
                    .find(|(_, it)| **it == Usage::Call);
                called.and_then(|(&it, _)| {
                    wires.read_decorator(
                        syntax.tokens_of(it).last()?,
                        syntax.tokens_of(name).last()?,
                    )
                });
            }
        }
        for token in 1..syntax.tokens_of(0).end {
            match syntax.word(token) {
                "=" | "+=" | "<<" => drop(wires.read_assignment(token)),
                "(" => drop(wires.read_invocation(token)),
                _ => {}
            }
        }
        wires.handovers.sort_by_key(|it| it.line);
        wires.handovers.dedup();
        wires.triggers.sort_by_key(|it| it.line);
        wires.triggers.dedup();
        wires
    }

    fn read_call(&mut self, name: usize) {
        let (reader, word) = (self.reader, self.reader.syntax.word(name));
        let receiver = || {
            reader
                .is_separator(name.checked_sub(1)?)
                .then(|| reader.chain_start(name - 1))?
        };
        let arguments = self.arguments(name);
        let runs_each = || {
            arguments
                .first()
                .is_some_and(|it| it.value.clone().take(3).any(|it| self.names_invoking(it)))
        };
        if reader.means(name, Meaning::Invokes)
            || (reader.means(name, Meaning::Iterates) && runs_each())
        {
            receiver()
                .into_iter()
                .for_each(|start| self.run_holders_of(start, name));
        } else if reader.grammar.has_functional_interfaces
            && !reader.grammar.vocabulary.is_common_method(word)
        {
            let mut holders = receiver()
                .map(|start| reader.holders(start))
                .unwrap_or_default();
            holders.retain(|it| !it.name.starts_with(char::is_uppercase));
            holders
                .into_iter()
                .for_each(|holder| self.trigger(TriggerSource::Object(holder), name));
        }
        if reader.means(name, Meaning::Raises) {
            let events = self
                .named_event(name, &arguments, 1)
                .into_iter()
                .chain(self.signal(name));
            events
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|event| self.trigger(TriggerSource::Event(event), name));
        }
        for argument in &arguments {
            for what in self.functions_in(argument.value.clone()) {
                if argument.position.is_last && reader.means(name, Meaning::AddsAnItem) {
                    // A function, as opposed to a method, takes the collection first.
                    let start =
                        receiver().or((arguments.len() > 1).then(|| arguments[0].value.start));
                    for holder in start.map(|start| reader.holders(start)).unwrap_or_default() {
                        self.hand(what.clone(), Sink::Collection(holder), name);
                    }
                }
                // In `connect(handler, sender)`, the first argument names no event.
                let is_first = argument.position.number == Some(0)
                    && arguments.iter().all(|it| !self.names_an_event(it));
                let heard = || {
                    self.named_event(name, &arguments, 2)
                        .filter(|_| !is_first)
                        .or_else(|| self.signal(name))
                };
                let event = reader.means(name, Meaning::Listens).then(heard).flatten();
                match (event, &what) {
                    (_, Handed::Parameter(_)) => continue,
                    (Some(event), _) => self.hand(what.clone(), Sink::Event(event), name),
                    // Such a closure runs on the spot.
                    (None, Handed::Closure(..)) if reader.means(name, Meaning::Iterates) => {
                        continue;
                    }
                    (None, _) => {}
                }
                if let Some(callee) = reader.reference(name) {
                    self.hand(
                        what,
                        Sink::Argument(callee, argument.position.clone()),
                        name,
                    );
                }
            }
        }
    }

    /// As in `each(&:call)` and `forEach(Runnable::run)`.
    fn names_invoking(&self, token: usize) -> bool {
        let (word, before) = (
            self.reader.syntax.word(token),
            self.reader.syntax.word(token - 1),
        );
        matches!(before, "&" | "::")
            && self
                .reader
                .grammar
                .vocabulary
                .has(word.trim_start_matches(':'), Meaning::Invokes)
    }

    /// A decorator is given the function below it.
    fn read_decorator(&mut self, name: usize, decorated: usize) -> Option<()> {
        let reader = self.reader;
        let on = reader
            .scopes
            .around(reader.syntax.item_of(name))
            .next()
            .filter(|it| it.is_type)
            .map(|_| reader.own_type(name));
        let what = Handed::Named(Reference {
            on,
            name: reader.syntax.word(decorated).to_owned(),
        });
        let to = match reader.syntax.word(name + 1) {
            "(" if reader.means(name, Meaning::Listens) => {
                Sink::Event(self.named_event(name, &self.arguments(name), 1)?)
            }
            "(" => return None,
            _ => Sink::Argument(
                reader.reference(name)?,
                Position {
                    number: Some(0),
                    label: String::new(),
                    is_last: true,
                },
            ),
        };
        self.hand(what, to, name);
        Some(())
    }

    fn read_assignment(&mut self, mark: usize) -> Option<()> {
        let (reader, syntax) = (self.reader, self.reader.syntax);
        let whole = syntax.parent(syntax.item_of(mark));
        let statement = syntax.tokens_of(whole);
        let value = mark + 1..statement.end;
        let functions = self.functions_in(value.clone());
        if functions.is_empty() {
            return None;
        }
        let colon = syntax
            .top_level(statement.start..mark)
            .take(MAX_TYPE_TOKENS)
            .find(|&it| syntax.word(it) == ":");
        let end = colon.unwrap_or(mark);
        let start = reader.chain_start(end)?;
        let kind = syntax.items[whole].node.kind();
        let sinks = match (kind, syntax.word(end - 1)) {
            // A label or a default is no variable that outlives the call.
            _ if kind.contains("argument") || kind.contains("parameter") => return None,
            (_, label) if reader.grammar.attribute_kind == Some(kind) => {
                let position = Position {
                    number: None,
                    label: label.to_owned(),
                    is_last: false,
                };
                vec![Sink::Argument(
                    Reference {
                        on: None,
                        name: label.to_owned(),
                    },
                    position,
                )]
            }
            (_, "]") => reader
                .holders(start)
                .into_iter()
                .map(Sink::Collection)
                .collect(),
            _ if syntax.word(mark) == "=" && self.table_at(value).is_none() => {
                vec![Sink::Holder(reader.holder_named(start..end)?)]
            }
            _ => vec![Sink::Collection(reader.holder_named(start..end)?)],
        };
        for (what, sink) in functions
            .iter()
            .flat_map(|what| sinks.iter().map(move |sink| (what, sink)))
        {
            self.hand(what.clone(), sink.clone(), mark);
        }
        Some(())
    }

    /// Brackets after a local variable, a subscript or other brackets run a value.
    fn read_invocation(&mut self, opener: usize) -> Option<()> {
        let (reader, syntax) = (self.reader, self.reader.syntax);
        let end = opener - usize::from(matches!(syntax.word(opener - 1), "?" | "?." | "!" | "."));
        let last = end.checked_sub(1)?;
        let is_value = match syntax.word(last) {
            ")" | "]" => syntax.opens_arguments(opener),
            _ => {
                reader.origin(last).is_some()
                    && !reader.is_separator(last.wrapping_sub(1))
                    && reader.grammar.calls_variables
            }
        };
        let start = is_value.then(|| reader.chain_start(end))??;
        self.run_holders_of(start, last);
        Some(())
    }

    fn run_holders_of(&mut self, start: usize, at: usize) {
        self.reader
            .holders(start)
            .into_iter()
            .for_each(|holder| self.trigger(TriggerSource::Holder(holder), at));
    }

    /// What follows the name that is called: the values in brackets, and a closure after them.
    fn arguments(&self, name: usize) -> Vec<Argument> {
        let (reader, syntax) = (self.reader, self.reader.syntax);
        let opener = syntax
            .closer(name + 1)
            .filter(|_| syntax.word(name + 1) == "<")
            .unwrap_or(name)
            + 1;
        let has_list =
            matches!(syntax.word(opener), "(" | "{") && reader.closure_at(opener).is_none();
        let closer = syntax.closer(opener).filter(|_| has_list);
        let argument = |(part, number): (Tokens, u8)| {
            let has_label =
                matches!(syntax.word(part.start + 1), ":" | "=") && syntax.is_name(part.start);
            let label = if has_label {
                syntax.word(part.start)
            } else {
                ""
            }
            .to_owned();
            let position = Position {
                number: (!has_label).then_some(number),
                label,
                is_last: false,
            };
            Argument {
                value: part.start + if has_label { 2 } else { 0 }..part.end,
                position,
            }
        };
        let listed = syntax.parts(closer.map_or(0..0, |closer| opener + 1..closer), &[","]);
        let mut all: Vec<Argument> = listed.take(MAX_ENTRIES).zip(0..).map(argument).collect();
        let after = closer.map_or(opener, |closer| closer + 1);
        if let Some(closure) = matches!(syntax.word(after), "{" | "do")
            .then(|| reader.closure_at(after))
            .flatten()
        {
            let position = Position {
                number: None,
                label: String::new(),
                is_last: true,
            };
            all.push(Argument {
                value: syntax.tokens_of(closure),
                position,
            });
        }
        all.last_mut()
            .into_iter()
            .for_each(|last| last.position.is_last = true);
        all
    }

    /// The value itself, or the values of the list or table that it spells out.
    fn functions_in(&self, value: Tokens) -> Vec<Handed> {
        let (reader, syntax) = (self.reader, self.reader.syntax);
        let Some(entries) = self.table_at(value.clone()) else {
            return reader.handed(value.start).into_iter().collect();
        };
        let in_entry = |entry: Tokens| {
            let key_end = syntax
                .top_level(entry.clone())
                .take(4)
                .find(|&it| matches!(syntax.word(it), ":" | "=>" | "="));
            reader.handed(
                key_end
                    .filter(|_| reader.closure_at(entry.start).is_none())
                    .map_or(entry.start, |it| it + 1),
            )
        };
        syntax
            .parts(entries, &[","])
            .take(MAX_ENTRIES)
            .filter_map(in_entry)
            .collect()
    }

    /// The entries of a list or a table that is all of `value`.
    fn table_at(&self, value: Tokens) -> Option<Tokens> {
        let syntax = self.reader.syntax;
        let opener = syntax
            .opener(value.clone().last()?)
            .filter(|&it| it >= value.start)?;
        let is_typed =
            self.reader.starts_a_collection_type(value.start) && syntax.word(opener) == "{";
        let is_table =
            (opener == value.start || is_typed) && self.reader.closure_at(value.start).is_none();
        is_table.then_some(opener + 1..value.end - 1)
    }

    /// The field or variable that a call is made on, as in `post_save.connect(…)`.
    fn signal(&self, name: usize) -> Option<EventName> {
        let (reader, syntax) = (self.reader, self.reader.syntax);
        let signal = name
            .checked_sub(2)
            .filter(|&it| reader.is_separator(it + 1) && syntax.is_name(it))?;
        let is_local =
            reader.origin(signal).is_some() && !reader.is_separator(signal.wrapping_sub(1));
        let signal = reader.reference(signal).filter(|_| !is_local)?;
        Some(EventName {
            name: signal.name,
            emitter: signal.on,
        })
    }

    /// The event that a string or a constant names, in a call of at least so many arguments.
    fn named_event(&self, name: usize, arguments: &[Argument], least: usize) -> Option<EventName> {
        let (reader, syntax) = (self.reader, self.reader.syntax);

        let first = arguments
            .first()
            .filter(|it| it.position.label.is_empty() && arguments.len() >= least);
        let labelled = arguments.iter().find(|it| self.names_an_event(it));
        let mut key = labelled.or(first)?.value.clone();
        // As in `dispatchEvent(new CustomEvent("saved"))`.
        if reader.means(key.start, Meaning::New) && syntax.word(key.start + 2) == "(" {
            key = syntax.parts(key.start + 3..key.end - 1, &[","]).next()?;
        }
        let written = syntax
            .text
            .get(syntax.token_bytes(key.start).start..syntax.token_bytes(key.end - 1).end)?;
        let event = match written.strip_prefix(['"', '\'', '`', ':']) {
            Some(quoted) => quoted.trim_end_matches(['"', '\'', '`']).to_owned(),
            None => {
                let constant = reader.holder_named(key)?;
                let is_own = constant.on.as_ref().is_some_and(|on| !on.is_path());
                (labelled.is_some() || !is_own).then_some(constant.name)?
            }
        };
        let is_name =
            (1..=MAX_EVENT_BYTES).contains(&event.len()) && !event.contains(['"', '\'', '`', '\n']);
        is_name.then(|| EventName {
            name: event,
            emitter: reader.receiver(name),
        })
    }

    fn hand(&mut self, what: Handed, to: Sink, at: usize) {
        let (line, within) = self.place(at);
        self.handovers.push(Handover {
            what,
            to,
            line,
            within,
        });
    }

    fn trigger(&mut self, of: TriggerSource, at: usize) {
        let (line, within) = self.place(at);
        self.triggers.push(Trigger { of, line, within });
    }

    fn place(&self, token: usize) -> (u32, Option<u32>) {
        let item = self.reader.syntax.item_of(token);
        (
            self.reader.syntax.line(item),
            self.reader.scopes.symbol(item),
        )
    }

    fn names_an_event(&self, argument: &Argument) -> bool {
        self.reader
            .grammar
            .vocabulary
            .has(&argument.position.label, Meaning::EventLabel)
    }
}
