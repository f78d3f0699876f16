//! Follows the steps of a value, such as `shop.cart().items[0]`, to the type that it has.

use super::{Links, Question, Target, Targets, foreign, merged};
use crate::index::FileId;
use crate::lang::{Kind, Meaning, Step, Symbol, Value};

impl Links<'_> {
    pub(super) fn evaluate(&self, file: FileId, scope: &str, value: &Value) -> Targets {
        let steps: Vec<Step> = value.steps().collect();
        let mut stack: Vec<Targets> = Vec::new();
        // What the latest member was taken from, which is also what a method that returns `self`
        // gives.
        let mut receiver = Vec::new();
        let mut at = 0;
        while let Some(&step) = steps.get(at) {
            at += 1;
            let mut last = || stack.pop().unwrap_or_default();
            let next = match step {
                Step::Name(name) => {
                    let (path, taken) = self.longest_imported(file, name, &steps[at..]);
                    at += taken;
                    receiver.clear();
                    self.name_or_foreign(file, scope, &path)
                }
                Step::Own(qualified) => self.own_type(file, qualified),
                Step::BasesOf(qualified) => vec![Target::BasesOf(file, qualified.into())],
                Step::Root => vec![Target::Package("".into(), file)],
                Step::Foreign => foreign(""),
                Step::Unknown(_) => Vec::new(),
                Step::Member(name) => {
                    receiver = self.as_values(last());
                    self.value_member(file, &receiver, name)
                }
                Step::Call => self.results(last(), &receiver),
                Step::Element => merged(
                    self.as_values(last())
                        .iter()
                        .flat_map(|many| self.elements(many)),
                ),
                Step::Many => vec![Target::Many(last().into())],
                Step::Or => merged([last(), last()].concat()),
            };
            stack.push(next);
        }
        stack.pop().unwrap_or_default()
    }

    /// Python's `import a.b` binds all of `a.b`. Returns that name, and how many further steps it
    /// takes.
    fn longest_imported(&self, file: FileId, name: &str, later: &[Step]) -> (String, usize) {
        let facts = self.facts(file);
        let taken = |bound: &str| {
            let members = bound.strip_prefix(name)?.strip_prefix('.')?.split('.');
            let count = members.clone().count();
            members
                .map(Step::Member)
                .eq(later.iter().copied().take(count))
                .then(|| (bound.to_owned(), count))
        };
        let imported = facts
            .imports
            .iter()
            .filter(|import| !import.module.is_empty());
        let longest = imported
            .filter_map(|import| taken(import.binds.name()?))
            .max_by_key(|(_, count)| *count);
        longest.unwrap_or_else(|| (name.to_owned(), 0))
    }

    /// Puts what variables hold in their place. Where a field and a method share a name, the field
    /// is meant.
    pub(super) fn as_values(&self, mut targets: Targets) -> Targets {
        if targets
            .iter()
            .any(|target| matches!(target, Target::Variable(..)))
        {
            targets.retain(|target| matches!(target, Target::Variable(..)));
        }
        let value_of = |target: Target| match &target {
            Target::Variable(..) => self.held(&target),
            Target::Symbol(file, name)
                if self.is(&target, |it| it.kind.is_value() || it.kind.is_callable()) =>
            {
                let has_members = || self.facts(*file).has_members(name);
                if self.is(&target, |it| it.kind != Kind::Method) && has_members() {
                    vec![target]
                } else {
                    self.held(&target)
                }
            }
            _ => vec![target],
        };
        merged(targets.into_iter().flat_map(value_of))
    }

    /// What a variable holds, or a function returns.
    pub(super) fn held(&self, holder: &Target) -> Targets {
        self.answer(Question::Held(holder.clone()), || {
            self.as_values(self.stated_for(holder))
        })
    }

    /// The same, without looking through the variables and functions that it was given.
    pub(super) fn stated_for(&self, holder: &Target) -> Targets {
        self.answer(Question::Stated(holder.clone()), || {
            self.evaluate_holder(holder)
        })
    }

    fn evaluate_holder(&self, holder: &Target) -> Targets {
        let Some(file) = holder.file() else {
            return Vec::new();
        };
        let facts = self.facts(file);
        let number = match holder {
            Target::Symbol(_, name) => {
                match facts.defining(name).find_map(|(_, it)| it.returns.as_ref()) {
                    // In `Color Color { get; }`, the type is found outside the property's owner.
                    Some(returns)
                        if returns.steps().next() == Some(Step::Name(Symbol::last_name(name))) =>
                    {
                        return self.evaluate(
                            file,
                            name.rsplitn(3, '.').nth(2).unwrap_or_default(),
                            returns,
                        );
                    }
                    Some(returns) => return self.evaluate(file, name, returns),
                    None => facts.variable(name),
                }
            }
            Target::Variable(_, number) => Some(*number),
            _ => None,
        };
        let Some(variable) = number.map(|number| &facts.variables[number]) else {
            return Vec::new();
        };
        let scope = variable
            .qualified
            .rsplit_once('.')
            .map_or("", |(owner, _)| owner);
        let mut found = self.evaluate(file, scope, &variable.value);
        found.retain(|target| target != holder);
        found
    }

    /// Also knows the methods that pass a value or its items on, in the library of the language of
    /// `file`.
    fn value_member(&self, file: FileId, owners: &[Target], name: &str) -> Targets {
        let found = self.members(owners, name);
        if !found.iter().all(Target::is_foreign) {
            return found;
        }
        let vocabulary = self.vocabulary(file);
        let passed_on = |owner: &Target| match owner {
            Target::Many(items) if vocabulary.has(name, Meaning::GivesAnItem) => items.to_vec(),
            Target::Many(_) if vocabulary.has(name, Meaning::GivesTheItems) => vec![owner.clone()],
            Target::Symbol(..) if vocabulary.has(name, Meaning::GivesTheSame) => {
                vec![owner.clone()]
            }
            _ => Vec::new(),
        };
        let passed = merged(owners.iter().flat_map(passed_on));
        // What a library's collection holds is as likely ours as not.
        let is_opaque = owners.iter().any(|owner| !owner.is_foreign())
            || vocabulary.has(name, Meaning::GivesAnItem);
        if passed.is_empty() && !is_opaque {
            found
        } else {
            passed
        }
    }

    fn results(&self, mut called: Targets, receiver: &[Target]) -> Targets {
        if called
            .iter()
            .any(|target| self.is(target, |it| it.kind.is_callable()))
        {
            called.retain(|target| self.is(target, |it| it.kind.is_callable()));
        }
        merged(
            called
                .iter()
                .flat_map(|target| self.result(target, receiver)),
        )
    }

    fn result(&self, called: &Target, receiver: &[Target]) -> Targets {
        let is_constructor = |name: &str| Symbol::last_name(name).starts_with(char::is_uppercase);
        match called {
            Target::Foreign(name) if !is_constructor(name) => Vec::new(),
            Target::Module(file) => {
                let default = self.default_export(*file);
                default
                    .iter()
                    .filter(|it| !matches!(it, Target::Module(_)))
                    .flat_map(|it| self.result(it, &[]))
                    .collect()
            }
            Target::Symbol(file, name) if self.is(called, |it| it.kind.is_callable()) => {
                let facts = self.facts(*file);
                // A property may share a method's name.
                let functions = facts
                    .defining(name)
                    .filter(|(_, it)| it.kind != Kind::Property);
                let stated: Vec<&Value> = functions
                    .filter_map(|(_, it)| it.returns.as_ref())
                    .collect();
                let returns = stated.first().copied();
                let owner = name.rsplit_once('.').map(|(owner, _)| owner);
                let gives_self = returns
                    .is_some_and(|value| owner.is_some_and(|owner| *value == Value::own(owner)));
                match owner {
                    _ if gives_self
                        && receiver
                            .iter()
                            .any(|it| self.is(it, |it| it.kind.is_type())) =>
                    {
                        receiver.to_vec()
                    }
                    Some(owner) if self.is(called, |it| it.kind == Kind::Constructor) => {
                        self.own_type(*file, owner)
                    }
                    None if returns.is_none()
                        && (is_constructor(name) || facts.has_members(name)) =>
                    {
                        vec![called.clone()]
                    }
                    _ if facts.defining(name).count() > 1
                        && returns.is_some()
                        && self.has(*file, |it| it.overloads) =>
                    {
                        self.answer(Question::Results(called.clone()), || {
                            merged(
                                stated
                                    .iter()
                                    .flat_map(|it| self.as_values(self.evaluate(*file, name, it))),
                            )
                        })
                    }
                    _ => self.held(called),
                }
            }
            Target::Variable(..) | Target::Symbol(..)
                if !self.is(called, |it| !it.kind.is_value()) =>
            {
                let stated = self.stated_for(called).into_iter();
                let is_code = |it: &Symbol| it.kind.is_callable() || it.kind == Kind::Class;
                stated
                    .filter(|it| self.is(it, is_code))
                    .flat_map(|it| self.result(&it, &[]))
                    .collect()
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

    fn elements(&self, many: &Target) -> Targets {
        let items = |many: &Target| {
            if let Target::Many(items) = many {
                items.to_vec()
            } else {
                Vec::new()
            }
        };
        match many {
            Target::Symbol(..) => self.ancestors(many).iter().flat_map(items).collect(),
            _ => items(many),
        }
    }
}
