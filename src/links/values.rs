//! Follows the steps of a value, such as `shop.cart().items[0]`, to the type that it has.

use super::{LinkQuestion, Links, Target, Targets, foreign, merged, owner_of};
use crate::index::FileId;
use crate::lang::{Kind, Meaning, Step, Symbol, Value, Vocabulary};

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
                    receiver = self.as_values(pop(&mut stack));
                    self.value_member(file, &receiver, name)
                }
                Step::Call => self.results(pop(&mut stack), &receiver),
                Step::Element => {
                    let collections = self.as_values(pop(&mut stack));
                    merged(collections.iter().flat_map(|it| self.elements(it)))
                }
                Step::Many => vec![Target::Many(pop(&mut stack).into())],
                Step::Or => {
                    let right = pop(&mut stack);
                    let left = pop(&mut stack);
                    merged(right.into_iter().chain(left))
                }
            };
            stack.push(next);
        }
        pop(&mut stack)
    }

    /// Python's `import a.b` binds all of `a.b`. Returns that name, and how many further steps it
    /// takes.
    fn longest_imported(&self, file: FileId, name: &str, later: &[Step]) -> (String, usize) {
        let facts = self.facts(file);
        let mut longest = name;
        let mut most_steps = 0;
        for import in &facts.imports {
            if !import.module.is_empty()
                && let Some(bound) = import.binds.name()
                && let Some(steps) = steps_that_spell(bound, name, later)
                && steps >= most_steps
            {
                longest = bound;
                most_steps = steps;
            }
        }
        (longest.to_owned(), most_steps)
    }

    /// Puts what variables hold in their place. Where a field and a method share a name, the field
    /// is meant.
    pub(super) fn as_values(&self, mut targets: Targets) -> Targets {
        if targets.iter().any(Target::is_variable) {
            targets.retain(Target::is_variable);
        }
        merged(targets.into_iter().flat_map(|it| self.as_value(it)))
    }

    fn as_value(&self, target: Target) -> Targets {
        match &target {
            Target::Variable(..) => self.held(&target),
            Target::Symbol(file, name)
                if self.is(&target, |it| it.kind.is_value() || it.kind.is_callable()) =>
            {
                let is_an_object = self.is(&target, |it| it.kind != Kind::Method)
                    && self.facts(*file).has_members(name);
                if is_an_object {
                    vec![target]
                } else {
                    self.held(&target)
                }
            }
            _ => vec![target],
        }
    }

    /// What a variable holds, or a function returns.
    pub(super) fn held(&self, holder: &Target) -> Targets {
        self.answer(LinkQuestion::Held(holder.clone()), || {
            self.as_values(self.stated_for(holder))
        })
    }

    /// The same, without looking through the variables and functions that it was given.
    pub(super) fn stated_for(&self, holder: &Target) -> Targets {
        self.answer(LinkQuestion::Stated(holder.clone()), || {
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
                let returns = facts.defining(name).find_map(|(_, it)| it.returns.as_ref());
                if let Some(returns) = returns {
                    return self.evaluate(file, scope_of_result(name, returns), returns);
                }
                facts.variable(name)
            }
            Target::Variable(_, number) => Some(*number),
            _ => None,
        };
        let Some(number) = number else {
            return Vec::new();
        };
        let variable = &facts.variables[number];
        let scope = owner_of(&variable.qualified).unwrap_or_default();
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
        let passed = merged(owners.iter().flat_map(|it| passed_on(it, name, vocabulary)));
        // What a library's collection holds is as likely ours as not.
        let is_opaque = owners.iter().any(|owner| !owner.is_foreign())
            || vocabulary.has(name, Meaning::GivesAnItem);
        if passed.is_empty() && !is_opaque {
            found
        } else {
            passed
        }
    }

    fn elements(&self, many: &Target) -> Targets {
        match many {
            Target::Symbol(..) => self.ancestors(many).iter().flat_map(items).collect(),
            _ => items(many),
        }
    }
}

/// A value that lacks an operand is unknown.
fn pop(stack: &mut Vec<Targets>) -> Targets {
    stack.pop().unwrap_or_default()
}

/// How many of the `later` steps, after `first`, spell out a dotted name.
fn steps_that_spell(dotted: &str, first: &str, later: &[Step]) -> Option<usize> {
    let members = dotted.strip_prefix(first)?.strip_prefix('.')?.split('.');
    let count = members.clone().count();
    let written = later.iter().copied().take(count);
    members.map(Step::Member).eq(written).then_some(count)
}

/// In `Color Color { get; }`, the type is found outside the property's owner.
fn scope_of_result<'a>(qualified: &'a str, returns: &Value) -> &'a str {
    if returns.steps().next() == Some(Step::Name(Symbol::last_name(qualified))) {
        owner_of(qualified).and_then(owner_of).unwrap_or_default()
    } else {
        qualified
    }
}

/// What a library's method gives, if that is its receiver or the receiver's items.
fn passed_on(owner: &Target, method: &str, vocabulary: &Vocabulary) -> Targets {
    match owner {
        Target::Many(items) if vocabulary.has(method, Meaning::GivesAnItem) => items.to_vec(),
        Target::Many(_) if vocabulary.has(method, Meaning::GivesTheItems) => vec![owner.clone()],
        Target::Symbol(..) if vocabulary.has(method, Meaning::GivesTheSame) => vec![owner.clone()],
        _ => Vec::new(),
    }
}

fn items(many: &Target) -> Targets {
    match many {
        Target::Many(items) => items.to_vec(),
        _ => Vec::new(),
    }
}
