//! Where a file treats a function as a value: it hands one over in one place, and runs whatever was
//! handed over in another. The index joins the two, to follow a call that names no function.

use serde::{Deserialize, Serialize};

use super::{Step, Value};

/// A function, or what may be one, is put somewhere to be run later.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Handover {
    pub what: Handed,
    pub to: Sink,
    pub line: u32,
    /// The innermost symbol around it, as an index into the symbols.
    pub within: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Handed {
    Named(Reference),
    /// By its first and last line.
    Closure(u32, u32),
    /// Whatever the function around it is given as this parameter.
    Parameter(Position),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Sink {
    /// It is passed in a call.
    Argument(Reference, Position),
    /// It becomes the value of a field, or of a variable at the top of a file.
    Holder(Reference),
    /// It is added to the collection in one.
    Collection(Reference),
    /// It is registered for an event.
    Event(EventName),
}

/// What was handed over is run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trigger {
    pub of: TriggerSource,
    pub line: u32,
    pub within: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum TriggerSource {
    /// What a field or a variable holds is invoked, or an element of that.
    Holder(Reference),
    /// A method is called on it, where a closure can stand for an object of one method.
    Object(Reference),
    Event(EventName),
}

/// A name, alone or as the member of a value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub on: Option<Value>,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EventName {
    pub name: String,
    /// What it is raised on, or listened for on.
    pub emitter: Option<Value>,
}

/// Which parameter or argument. Either way of telling may be all that the other side knows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// From 0, without the receiver. `None` for an argument that has a label or follows the
    /// brackets.
    pub number: Option<u8>,
    /// A parameter's name or an argument's label; empty for none.
    pub label: String,
    pub is_last: bool,
}

impl Handover {
    /// The field or variable that it ends up in. An argument labelled for a type, as in `Job{run:
    /// f}`, names a field.
    pub fn holder(&self) -> Option<Reference> {
        match &self.to {
            Sink::Holder(holder) | Sink::Collection(holder) => Some(holder.clone()),
            Sink::Argument(callee, Position { label, .. }) if !label.is_empty() => {
                let owner = callee
                    .on
                    .clone()
                    .map_or(Step::Name(&callee.name).into(), |on| {
                        on.then(Step::Member(&callee.name))
                    });
                Some(Reference {
                    on: Some(owner),
                    name: label.clone(),
                })
            }
            _ => None,
        }
    }
}

impl Position {
    /// An argument that has no number.
    pub(super) fn labelled(label: &str) -> Position {
        Position {
            number: None,
            label: label.to_owned(),
            is_last: false,
        }
    }

    /// Whether this parameter receives that argument.
    pub fn takes(&self, argument: &Position) -> bool {
        match (argument.number, argument.label.as_str()) {
            (Some(number), _) => self.number == Some(number),
            (None, "") => self.is_last,
            (None, label) => self.label.split(' ').any(|own| own == label),
        }
    }
}

impl Sink {
    /// The name under which the index finds it.
    pub fn name(&self) -> &str {
        match self {
            Sink::Argument(it, _) | Sink::Holder(it) | Sink::Collection(it) => &it.name,
            Sink::Event(event) => &event.name,
        }
    }
}

impl TriggerSource {
    pub fn name(&self) -> &str {
        match self {
            TriggerSource::Holder(holder) | TriggerSource::Object(holder) => &holder.name,
            TriggerSource::Event(event) => &event.name,
        }
    }
}
