//! Reads which function an argument names as a route's handler.

use super::WebReader;
use super::routers::Place;
use crate::lang::engine::operands::Origin;
use crate::lang::engine::syntax::Tokens;
use crate::lang::web::{Does, Handler};
use crate::lang::{Import, Reference, Step, Value};

/// How many variables and wrappers are looked through.
const MAX_HOPS: usize = 5;

impl WebReader<'_> {
    pub fn handler(&self, value: Tokens, place: &Place) -> Option<Handler> {
        match self.action(value.clone(), place) {
            Some(action) => Some(Handler::Named(vec![action])),
            None => self.function(value, MAX_HOPS),
        }
    }

    /// A method that is named by a string or left to convention, beside its class.
    fn action(&self, value: Tokens, place: &Place) -> Option<Reference> {
        let default = self.routing.default_action?;
        let parts = self.one_or_more(value);
        let written = self.string(parts.last()?.clone());
        let (class, method) = match (self.class_named(parts[0].clone()), &written) {
            (Some(class), Some(method)) if parts.len() == 2 => (class, method.as_str()),
            (Some(class), _) => (class, default),
            (None, Some(written)) => match written.split_once('@') {
                Some((class, method)) => (class_in_string(class), method),
                None if written.ends_with("Controller") => (class_in_string(written), default),
                None => (place.controller.clone()?, written.as_str()),
            },
            (None, None) => return None,
        };
        Some(Reference {
            on: Some(class),
            name: method.to_owned(),
        })
    }

    /// As in `Shop::class`.
    pub fn class_named(&self, value: Tokens) -> Option<Value> {
        let is_class = value.len() > 2 && self.syntax.word(value.end - 1) == "class";
        is_class.then(|| self.evaluator.written_type(value.start..value.end - 2))
    }

    /// The class of a resource.
    pub fn controller(&self, value: Tokens) -> Option<Value> {
        if self.literal_at(value.start).is_some() {
            return Some(class_in_string(&self.string(value)?));
        }
        let class = self.class_named(value.clone());
        Some(class.unwrap_or_else(|| self.evaluator.value(value))).filter(Value::is_known)
    }

    fn function(&self, value: Tokens, hops: usize) -> Option<Handler> {
        let syntax = self.syntax;
        let hops = hops.checked_sub(1)?;
        if let Some(closure) = self.evaluator.closure_at(value.start) {
            let last_line = syntax.last_line(closure);
            return Some(Handler::Closure(syntax.line(closure), last_line));
        }
        if let Some(list) = self.table(value.clone()) {
            return self.function(self.entries(list).last()?, hops);
        }
        let chain = self.chain(value.start, value.end);
        let (last, before) = chain.split_last()?;
        if last.end < value.end {
            return None;
        }
        if chain.len() == 1
            && !last.is_called
            && let Some(origin) = self.evaluator.origin(last.name)
        {
            let Origin::Expression(start) = origin else {
                return None;
            };
            return self.function(self.expression_at(start), hops);
        }
        let named = match before.last() {
            Some(owner) if matches!(self.does(last.name), Some(Does::View)) => {
                return Some(Handler::Named(vec![self.evaluator.reference(owner.name)?]));
            }
            _ => self.evaluator.reference(last.name)?,
        };
        let mut candidates = Vec::new();
        for argument in self.arguments(last.name).positional.into_iter().rev() {
            match self.function(argument, hops) {
                Some(Handler::Named(inner)) => candidates.extend(inner),
                Some(closure) => return Some(closure),
                None => {}
            }
        }
        candidates.retain(|it| it.name.contains(char::is_lowercase));
        candidates.truncate(MAX_HOPS);
        candidates.push(named);
        Some(Handler::Named(candidates))
    }
}

fn class_in_string(written: &str) -> Value {
    let name = written.rsplit('\\').next().unwrap_or_default();
    Step::Name(&Import::name_in_string(name)).into()
}
