//! Reads which event a call raises or listens for.

use super::arguments::Argument;
use super::expressions::Evaluator;
use crate::lang::{EventName, Meaning};

const MAX_EVENT_BYTES: usize = 80;

impl Evaluator<'_> {
    /// The event for which the call at `name` registers `listener`, one of its arguments.
    pub fn event_listened_for(
        &self,
        name: usize,
        arguments: &[Argument],
        listener: &Argument,
    ) -> Option<EventName> {
        if !self.means(name, Meaning::Listens) {
            return None;
        }
        // In `connect(handler, sender)`, the first argument names no event.
        let comes_first = listener.position.number == Some(0)
            && !arguments.iter().any(|it| self.names_an_event(it));
        if !comes_first && let Some(event) = self.named_event(name, arguments, 2) {
            return Some(event);
        }
        self.signal(name)
    }

    /// The field or variable that a call is made on, as in `post_save.connect(…)`.
    pub fn signal(&self, name: usize) -> Option<EventName> {
        let token = name.checked_sub(2)?;
        if !self.is_separator(token + 1) || !self.syntax.is_name(token) || self.is_local(token) {
            return None;
        }
        let signal = self.reference(token)?;
        Some(EventName {
            name: signal.name,
            emitter: signal.on,
        })
    }

    /// The event that a string or a constant names, in a call of at least so many arguments.
    pub fn named_event(
        &self,
        name: usize,
        arguments: &[Argument],
        least: usize,
    ) -> Option<EventName> {
        let syntax = self.syntax;
        let first = arguments
            .first()
            .filter(|it| it.position.label.is_empty() && arguments.len() >= least);
        let labelled = arguments.iter().find(|it| self.names_an_event(it));
        let mut key = labelled.or(first)?.value.clone();
        // As in `dispatchEvent(new CustomEvent("saved"))`.
        if self.means(key.start, Meaning::New) && syntax.word(key.start + 2) == "(" {
            key = syntax.parts(key.start + 3..key.end - 1, &[","]).next()?;
        }
        let written = syntax.text_between(key.start, key.end - 1)?;
        let event = match written.strip_prefix(['"', '\'', '`', ':']) {
            Some(quoted) => quoted.trim_end_matches(['"', '\'', '`']).to_owned(),
            None => {
                let constant = self.holder_named(key)?;
                let is_own = constant.on.as_ref().is_some_and(|on| !on.is_path());
                if is_own && labelled.is_none() {
                    return None;
                }
                constant.name
            }
        };
        let is_name =
            (1..=MAX_EVENT_BYTES).contains(&event.len()) && !event.contains(['"', '\'', '`', '\n']);
        is_name.then(|| EventName {
            name: event,
            emitter: self.receiver(name),
        })
    }

    fn names_an_event(&self, argument: &Argument) -> bool {
        let label = &argument.position.label;
        self.grammar.vocabulary.has(label, Meaning::EventLabel)
    }
}
