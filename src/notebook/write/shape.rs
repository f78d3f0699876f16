//! Checks a spec's fields against a table, so that every mistake is reported at once, by name.

use serde_json::{Map, Value};

use super::Problem;
use crate::text;

enum Shape {
    Text,
    Flag,
    OneOf(&'static [&'static str]),
    Texts,
    Object(&'static [Field]),
    Objects(&'static [Field]),
}

struct Field {
    name: &'static str,
    shape: Shape,
    is_required: bool,
}

const fn optional(name: &'static str, shape: Shape) -> Field {
    Field {
        name,
        shape,
        is_required: false,
    }
}

const fn required(name: &'static str, shape: Shape) -> Field {
    Field {
        name,
        shape,
        is_required: true,
    }
}

const SYMBOLS: Field = optional("symbols", Shape::Texts);
const TARGET_KINDS: [&str; 7] = [
    "note",
    "anchor",
    "alias",
    "facet",
    "invariant",
    "behavior",
    "feature",
];
const SPEC: &[Field] = &[
    optional("op", Shape::OneOf(&["put", "retract", "supersede"])),
    optional(
        "type",
        Shape::OneOf(&["file-single", "file-hub", "file", "flow", "lesson"]),
    ),
    optional("id", Shape::Text),
    optional("path", Shape::Text),
    optional("character", Shape::OneOf(&["single", "hub"])),
    optional(
        "kind",
        Shape::OneOf(&["absence", "trap", "rule", "rationale", "bug-cause"]),
    ),
    optional("title", Shape::Text),
    optional("summary", Shape::Text),
    optional("body", Shape::Text),
    optional("identityAliases", Shape::Texts),
    optional("incidentAliases", Shape::Texts),
    optional("aliases", Shape::Texts),
    optional("aliasesVerified", Shape::Flag),
    optional(
        "anchors",
        Shape::Objects(&[required("path", Shape::Text), SYMBOLS]),
    ),
    optional("verified", Shape::Texts),
    optional(
        "facets",
        Shape::Objects(&[
            required("symbol", Shape::Text),
            required("detail", Shape::Text),
            optional("flows", Shape::Texts),
        ]),
    ),
    optional(
        "steps",
        Shape::Objects(&[
            required("path", Shape::Text),
            required("role", Shape::Text),
            SYMBOLS,
        ]),
    ),
    optional("invariants", Shape::Texts),
    optional(
        "scope",
        Shape::Object(&[
            required("terms", Shape::Texts),
            optional("globs", Shape::Texts),
        ]),
    ),
    optional(
        "behaviors",
        Shape::Objects(&[
            required("concept_id", Shape::Text),
            required("detail", Shape::Text),
            SYMBOLS,
        ]),
    ),
    optional(
        "features",
        Shape::Objects(&[
            required("concept_id", Shape::Text),
            optional("role", Shape::Text),
        ]),
    ),
    optional(
        "target",
        Shape::Object(&[
            required("kind", Shape::OneOf(&TARGET_KINDS)),
            optional("key", Shape::Text),
        ]),
    ),
    optional("by", Shape::Text),
];
/// A spec copied from a log may hold these, but only a write sets them.
const RECORD_FIELDS: [&str; 3] = ["v", "ts", "head"];

#[derive(Default)]
pub struct Findings {
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
}

/// Checks `spec`, and drops from it the nulls and what cannot be stored.
pub fn check(spec: &mut Map<String, Value>) -> Findings {
    let mut findings = Findings::default();
    findings.object(spec, SPEC, "");
    findings
}

impl Findings {
    fn object(&mut self, object: &mut Map<String, Value>, fields: &[Field], prefix: &str) {
        object.retain(|key, value| {
            let place = format!("{prefix}{key}");
            match fields.iter().find(|field| field.name == key) {
                _ if value.is_null() => return false,
                Some(field) => self.value(value, &field.shape, &place),
                None => return self.unknown_field(key, fields, &place),
            }
            true
        });
        let is_blank = |value: &Value| {
            value.as_str().is_some_and(|text| text.trim().is_empty())
                || value.as_array().is_some_and(Vec::is_empty)
        };
        for field in fields
            .iter()
            .filter(|field| field.is_required && object.get(field.name).is_none_or(is_blank))
        {
            self.problems.push(Problem::new(
                format!("{prefix}{}", field.name),
                "is missing or empty; add it",
            ));
        }
    }

    /// Returns whether the field is stored.
    fn unknown_field(&mut self, key: &str, fields: &[Field], place: &str) -> bool {
        let names = || fields.iter().map(|field| field.name);
        let is_stored = key == place && !RECORD_FIELDS.contains(&key);
        match text::closest(key, names())
            .first()
            .filter(|_| !RECORD_FIELDS.contains(&key))
        {
            Some(meant) => self.problems.push(Problem::new(
                place,
                format!("is not a field; did you mean `{meant}`?"),
            )),
            None if is_stored => self.warnings.push(format!(
                "`{place}` is not a known field: it is stored, but never searched or recalled"
            )),
            None => self.warnings.push(format!(
                "`{place}` is not a field that a spec sets, and was left out"
            )),
        }
        is_stored
    }

    fn value(&mut self, value: &mut Value, shape: &Shape, place: &str) {
        let expected = match (shape, value) {
            (Shape::Text, Value::String(_)) | (Shape::Flag, Value::Bool(_)) => return,
            (Shape::OneOf(choices), Value::String(given)) if choices.contains(&given.as_str()) => {
                return;
            }
            (Shape::Texts, Value::Array(items)) if items.iter().all(Value::is_string) => {
                return items
                    .retain(|item| item.as_str().is_some_and(|text| !text.trim().is_empty()));
            }
            (Shape::Object(fields), Value::Object(object)) => {
                return self.object(object, fields, &format!("{place}."));
            }
            (Shape::Objects(fields), Value::Array(items)) => {
                for (number, item) in items.iter_mut().enumerate() {
                    self.value(item, &Shape::Object(fields), &format!("{place}[{number}]"));
                }
                return;
            }
            (Shape::Text, _) => "a string".to_owned(),
            (Shape::Flag, _) => "true or false".to_owned(),
            (Shape::OneOf(choices), given) => {
                format!(
                    "one of {}, not {}",
                    choices.join(", "),
                    text::clip(&given.to_string(), 40)
                )
            }
            (Shape::Texts, _) => r#"a list of strings, like ["a", "b"]"#.to_owned(),
            (Shape::Object(fields), _) => format!("an object like {}", outline(fields)),
            (Shape::Objects(fields), _) => format!("a list of objects like {}", outline(fields)),
        };
        self.problems
            .push(Problem::new(place, format!("must be {expected}")));
    }
}

fn outline(fields: &[Field]) -> String {
    format!(
        "{{{}}}",
        fields
            .iter()
            .map(|field| format!("\"{}\": …", field.name))
            .collect::<Vec<_>>()
            .join(", ")
    )
}
