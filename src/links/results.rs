//! What a call gives: what a function returns, or an object of the type that is called.

use super::{LinkQuestion, Links, Target, Targets, merged, owner_of};
use crate::index::FileId;
use crate::lang::{Kind, Symbol, Value};

impl Links<'_> {
    pub(super) fn results(&self, mut called: Targets, receiver: &[Target]) -> Targets {
        if called.iter().any(|it| self.is_callable(it)) {
            called.retain(|it| self.is_callable(it));
        }
        merged(called.iter().flat_map(|it| self.result(it, receiver)))
    }

    fn result(&self, called: &Target, receiver: &[Target]) -> Targets {
        match called {
            Target::Foreign(name) if !is_named_like_a_type(name) => Vec::new(),
            Target::Module(file) => {
                let exported = self.default_export(*file);
                let callable = exported.iter().filter(|it| !it.is_module());
                callable.flat_map(|it| self.result(it, &[])).collect()
            }
            Target::Symbol(file, name) if self.is_callable(called) => {
                self.function_result(called, *file, name, receiver)
            }
            Target::Variable(..) | Target::Symbol(..) if self.is_only_a_value(called) => {
                let mut found = Vec::new();
                for given in self.stated_for(called) {
                    if self.is(&given, can_be_called) {
                        found.extend(self.result(&given, &[]));
                    }
                }
                found
            }
            // Nothing here tells an object from its class, so both meanings are kept.
            Target::Symbol(file, _)
                if let Some(method) = self.grammar(*file).and_then(|it| it.call_method) =>
            {
                let applied = self.as_values(self.members(std::slice::from_ref(called), method));
                merged(applied.into_iter().chain([called.clone()]))
            }
            _ => vec![called.clone()],
        }
    }

    /// `file` and `name` are those of `called`.
    fn function_result(
        &self,
        called: &Target,
        file: FileId,
        name: &str,
        receiver: &[Target],
    ) -> Targets {
        let facts = self.facts(file);
        // A property may share a method's name.
        let stated: Vec<&Value> = facts
            .defining(name)
            .filter(|(_, it)| it.kind != Kind::Property)
            .filter_map(|(_, it)| it.returns.as_ref())
            .collect();
        if let Some(owner) = owner_of(name) {
            let gives_self = stated.first().is_some_and(|it| **it == Value::own(owner));
            if gives_self
                && receiver
                    .iter()
                    .any(|it| self.is(it, |it| it.kind.is_type()))
            {
                return receiver.to_vec();
            }
            if self.is(called, |it| it.kind == Kind::Constructor) {
                return self.own_type(file, owner);
            }
        } else if stated.is_empty() && (is_named_like_a_type(name) || facts.has_members(name)) {
            return vec![called.clone()];
        }
        let is_overloaded = facts.defining(name).count() > 1 && self.has(file, |it| it.overloads);
        if !is_overloaded || stated.is_empty() {
            return self.held(called);
        }
        self.answer(LinkQuestion::Results(called.clone()), || {
            let evaluated = stated.iter().map(|it| self.evaluate(file, name, it));
            merged(evaluated.flat_map(|it| self.as_values(it)))
        })
    }

    /// Whether none of its definitions, if it has any, is a function or a type.
    pub(super) fn is_only_a_value(&self, target: &Target) -> bool {
        !self.is(target, |it| !it.kind.is_value())
    }
}

pub(super) fn can_be_called(symbol: &Symbol) -> bool {
    symbol.kind.is_callable() || symbol.kind == Kind::Class
}

fn is_named_like_a_type(name: &str) -> bool {
    Symbol::last_name(name).starts_with(char::is_uppercase)
}
