//! Turns the names that a file calls or mentions into calls, each with what it is called on.

use foldhash::HashSet;

use super::expressions::Evaluator;
use super::extract::{Extraction, MAX_NAME_BYTES};
use super::header::passed;
use super::scopes::Nest;
use super::syntax::ItemId;
use crate::lang::{Call, Meaning, Step, Symbol, Usage, Value};

/// How far a name can lie below the import or package clause that it is part of.
const MAX_PATH_DEPTH: usize = 10;

/// A name as it stands in the file.
struct Occurrence<'a> {
    item: ItemId,
    token: usize,
    written: &'a str,
    usage: Usage,
}

/// What an occurrence refers to.
struct Callee {
    name: String,
    on: Option<Value>,
}

impl<'a> Extraction<'a> {
    pub fn read_uses(&mut self, evaluator: &Evaluator) {
        let found = self.found;
        let closures = self.deferred_closures(evaluator);
        let mut clauses: HashSet<ItemId> = found.imports.iter().copied().collect();
        clauses.extend(found.packages.iter().map(|package| package.name));
        let mut mentioned = HashSet::default();
        for (&item, &usage) in &found.uses {
            let Some(occurrence) = self.occurrence(item, usage) else {
                continue;
            };
            let (name, on) = self.written_callee(&occurrence, evaluator);
            let constructor = match on {
                Some(_) => None,
                None => self.constructor_meant(name, &occurrence, evaluator),
            };
            let (name, on) = match &constructor {
                Some(path) => split_path(path),
                None => (name, on),
            };
            let on = on.or_else(|| taken_from(name, &occurrence, evaluator));
            if on.is_none() && self.names_a_value(name, &occurrence, evaluator) {
                continue;
            }
            if usage == Usage::Mention {
                if !on.as_ref().is_none_or(Value::is_path) || self.is_part_of(&clauses, item) {
                    continue;
                }
                let own_type = evaluator.scopes.own_type(item);
                if !mentioned.insert((occurrence.written, on.clone(), own_type)) {
                    continue;
                }
            }
            let name = name.to_owned();
            let call = self.call(&occurrence, Callee { name, on }, &closures, evaluator);
            self.facts.calls.push(call);
        }
        self.facts.calls.dedup();
    }

    /// The closures that are not known to run on the spot.
    fn deferred_closures(&self, evaluator: &Evaluator) -> Nest<ItemId> {
        let mut closures = Nest::new();
        for &closure in &self.found.closures {
            let method = evaluator.method_given(closure);
            if method.is_none_or(|name| !evaluator.means(name, Meaning::Iterates)) {
                closures.push(closure..self.syntax.after(closure), closure);
            }
        }
        closures
    }

    /// `None` where a name is declared, and for what is no name.
    fn occurrence(&self, item: ItemId, usage: Usage) -> Option<Occurrence<'a>> {
        let syntax = self.syntax;
        let token = syntax.tokens_of(item).end.wrapping_sub(1);
        let written = syntax.word(token).trim_start_matches(':');
        let is_declared = syntax
            .outwards(item)
            .take(2)
            .any(|it| self.found.declares(it));
        if is_declared || written.is_empty() || written.len() > MAX_NAME_BYTES {
            return None;
        }
        Some(Occurrence {
            item,
            token,
            written,
            usage,
        })
    }

    /// The name, and the receiver that is written with it.
    fn written_callee(
        &self,
        occurrence: &Occurrence<'a>,
        evaluator: &Evaluator,
    ) -> (&'a str, Option<Value>) {
        let receiver = match self.found.receivers.get(&occurrence.item) {
            Some(&stated) => Some(evaluator.value(self.syntax.tokens_of(stated))),
            None => evaluator.receiver(occurrence.token),
        };
        match receiver {
            Some(_) => (occurrence.written, receiver),
            None => split_path(occurrence.written),
        }
    }

    /// The type whose constructor `this(…)` or `super(…)` calls.
    fn constructor_meant(
        &self,
        word: &str,
        occurrence: &Occurrence,
        evaluator: &Evaluator,
    ) -> Option<String> {
        if !self.grammar.overloads
            || !evaluator.is_own_word(word)
            || self.syntax.word(occurrence.token + 1) != "("
        {
            return None;
        }
        let own_type = evaluator.scopes.own_type(occurrence.item)?;
        if self.grammar.super_word == Some(word) {
            let first = self.facts.bases.iter().find(|it| it.of == own_type)?;
            first.base.leading_path()
        } else {
            Some(Symbol::last_name(own_type).to_owned())
        }
    }

    /// Calling a parameter or a local value is not calling a definition of the same name.
    fn names_a_value(&self, name: &str, occurrence: &Occurrence, evaluator: &Evaluator) -> bool {
        let locals_hide = occurrence.usage != Usage::Call || self.grammar.calls_variables;
        (locals_hide && evaluator.bindings.is_local(name, occurrence.item))
            || self.grammar.self_words.contains(&name)
    }

    fn is_part_of(&self, clauses: &HashSet<ItemId>, item: ItemId) -> bool {
        let mut around = self.syntax.outwards(item).take(MAX_PATH_DEPTH);
        around.any(|outer| clauses.contains(&outer))
    }

    fn call(
        &self,
        occurrence: &Occurrence,
        Callee { name, on }: Callee,
        closures: &Nest<ItemId>,
        evaluator: &Evaluator,
    ) -> Call {
        let Occurrence {
            item, token, usage, ..
        } = *occurrence;
        let is_call = usage == Usage::Call;
        let arity = if is_call && self.grammar.overloads {
            passed(evaluator, token)
        } else {
            None
        };
        let is_on_new = is_call && on.as_ref().is_some_and(|on| evaluator.is_new(token, on));
        let within = evaluator.scopes.symbol(item);
        Call {
            name,
            on,
            usage,
            arity,
            line: self.syntax.line(self.syntax.item_of(token)),
            within,
            closure: self.closure_line(item, within, closures),
            is_on_new,
        }
    }

    /// Where the outermost closure starts that is around the item and inside the symbol.
    fn closure_line(
        &self,
        item: ItemId,
        symbol: Option<u32>,
        closures: &Nest<ItemId>,
    ) -> Option<u32> {
        let own = symbol.map(|number| self.defined[number as usize].item);
        // A closure that is given a name is the symbol itself.
        let inner = closures.around(item).take_while(|&&closure| {
            own.is_none_or(|own| closure > own && self.syntax.parent(closure) != own)
        });
        inner.last().map(|&closure| self.syntax.line(closure))
    }
}

/// The last name of a dotted path, and the rest as its receiver.
fn split_path(path: &str) -> (&str, Option<Value>) {
    match path.rsplit_once('.') {
        Some((owner, name)) => (name, Some(Value::path(owner))),
        None => (path, None),
    }
}

/// A local name that was taken from a value, as in `const { buy } = shop`, stands for that member.
fn taken_from(name: &str, occurrence: &Occurrence, evaluator: &Evaluator) -> Option<Value> {
    let bindings = &evaluator.bindings;
    if occurrence.usage != Usage::Call || !bindings.is_local(name, occurrence.item) {
        return None;
    }
    let value = bindings.value(name, occurrence.item, evaluator.scopes)?;
    value.before(Step::Member(name))
}
