//! Finds every match of a query in one pass over the tree, trying at each node only the patterns
//! that start with its kind.

use std::ops::Range;

use super::query::{Condition, FactsQuery, Form, NodeForm, PatternStep};
use super::syntax::{ItemId, Syntax};

/// Ordinary code takes under ten steps a node. Past this many, a file keeps what was found so far.
const MAX_STEPS_PER_NODE: usize = 200;

/// Each captured item, with the number of its capture.
pub type Captured = [(usize, ItemId)];

/// What to do once a step has matched: match the steps after it, and at last report.
type Then<'t, 'a> = &'t mut dyn FnMut(&mut QueryMatcher<'a>);

struct QueryMatcher<'a> {
    syntax: &'a Syntax<'a>,
    captured: Vec<(usize, ItemId)>,
    steps_left: usize,
}

/// Calls `report` with the pattern's number for each match, outer nodes first.
pub fn for_each_match(
    query: &FactsQuery,
    syntax: &Syntax,
    mut report: impl FnMut(usize, &Captured),
) {
    let mut matcher = QueryMatcher {
        syntax,
        captured: Vec::new(),
        steps_left: syntax.items.len() * MAX_STEPS_PER_NODE,
    };
    for (id, item) in syntax.items.iter().enumerate() {
        let Some(numbers) = query.by_kind.get(usize::from(item.kind)) else {
            continue;
        };
        for &number in numbers {
            let pattern = &query.patterns[number];
            matcher.step(&pattern.root, id, &mut |matcher| {
                if pattern.conditions.iter().all(|it| matcher.meets(it)) {
                    report(number, &matcher.captured);
                }
            });
        }
    }
}

impl<'a> QueryMatcher<'a> {
    fn meets(&self, condition: &Condition) -> bool {
        self.captured.iter().all(|&(capture, item)| {
            capture != condition.capture
                || condition.holds_for(self.syntax.text_of(item)) == condition.must_hold
        })
    }

    fn has_field(&self, id: ItemId, field: u16) -> bool {
        let mut children = self.syntax.children(id);
        children.any(|child| self.syntax.items[child].field == field)
    }

    fn step(&mut self, step: &PatternStep, id: ItemId, then: Then<'_, 'a>) {
        let item = &self.syntax.items[id];
        self.steps_left = self.steps_left.saturating_sub(1);
        let is_of_kind = match &step.form {
            Form::Node(form) => form.kind.map_or(item.is_named, |kind| kind == item.kind),
            _ => true,
        };
        if !is_of_kind || (step.field != 0 && step.field != item.field) || self.steps_left == 0 {
            return;
        }
        let outer_captures = self.captured.len();
        self.captured
            .extend(step.captures.iter().map(|&capture| (capture, id)));
        match &step.form {
            Form::Anything => then(self),
            Form::AnyOf(steps) => {
                for step in steps {
                    self.step(step, id, then);
                }
            }
            Form::Node(form) => {
                if !form.absent_fields.iter().any(|&it| self.has_field(id, it)) {
                    self.children(form, &form.children, id + 1..self.syntax.after(id), then);
                }
            }
        }
        self.captured.truncate(outer_captures);
    }

    fn children(
        &mut self,
        form: &NodeForm,
        steps: &[PatternStep],
        span: Range<ItemId>,
        then: Then<'_, 'a>,
    ) {
        let syntax = self.syntax;
        let Some((step, later)) = steps.split_first() else {
            if !form.is_anchored_at_end
                || syntax.siblings(span).all(|id| !syntax.items[id].is_named)
            {
                then(self);
            }
            return;
        };
        let mut has_matched = false;
        for child in syntax.siblings(span.clone()) {
            self.step(step, child, &mut |matcher| {
                has_matched = true;
                matcher.children(form, later, syntax.after(child)..span.end, then);
            });
            if self.steps_left == 0 || (step.is_anchored && syntax.items[child].is_named) {
                break;
            }
        }
        if step.is_optional && !has_matched {
            self.children(form, later, span, then);
        }
    }
}
