//! Holds a spec's JSON against the schema, so that every mistake is reported at once, by name.

use serde_json::Value;

use super::Problem;
use crate::notebook::record::codec::{FieldShape, JsonObject, Shape};
use crate::text;

/// A spec copied from a log may hold these, but only a write sets them.
const RECORD_FIELDS: [&str; 3] = ["v", "ts", "head"];

#[derive(Default)]
pub struct Findings {
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
}

/// Checks `spec`, and drops from it the nulls and what cannot be stored.
pub fn check(spec: &mut JsonObject, fields: &[FieldShape]) -> Findings {
    let mut findings = Findings::default();
    findings.check_object(spec, fields, "");
    findings
}

impl Findings {
    fn check_object(&mut self, object: &mut JsonObject, fields: &[FieldShape], prefix: &str) {
        for (key, mut value) in std::mem::take(object) {
            if value.is_null() {
                continue;
            }
            let place = format!("{prefix}{key}");
            if let Some(field) = fields.iter().find(|field| field.name == key) {
                self.check_value(&mut value, &field.shape, &place);
            } else {
                let is_stored = prefix.is_empty() && !RECORD_FIELDS.contains(&key.as_str());
                self.report_unknown(&key, fields, &place, is_stored);
                if !is_stored {
                    continue;
                }
            }
            object.insert(key, value);
        }
        for field in fields {
            if field.is_required && object.get(field.name).is_none_or(is_blank) {
                let place = format!("{prefix}{}", field.name);
                self.problems
                    .push(Problem::new(place, "is missing or empty; add it"));
            }
        }
    }

    fn report_unknown(&mut self, key: &str, fields: &[FieldShape], place: &str, is_stored: bool) {
        let near = text::closest(key, fields.iter().map(|field| field.name));
        if let Some(meant) = near.first()
            && !RECORD_FIELDS.contains(&key)
        {
            let message = format!("is not a field; did you mean `{meant}`?");
            self.problems.push(Problem::new(place, message));
        } else if is_stored {
            self.warnings.push(format!(
                "`{place}` is not a known field: it is stored, but never searched or recalled"
            ));
        } else {
            self.warnings.push(format!(
                "`{place}` is not a field that a spec sets, and was left out"
            ));
        }
    }

    fn check_value(&mut self, value: &mut Value, shape: &Shape, place: &str) {
        match (shape, value) {
            (Shape::Text, Value::String(_)) | (Shape::Flag, Value::Bool(_)) => {}
            (Shape::OneOf(choices), Value::String(given)) if choices.contains(given) => {}
            (Shape::Object(fields), Value::Object(object)) => {
                self.check_object(object, fields, &format!("{place}."));
            }
            (Shape::List(each), Value::Array(items)) if matches!(**each, Shape::Object(_)) => {
                for (number, item) in items.iter_mut().enumerate() {
                    self.check_value(item, each, &format!("{place}[{number}]"));
                }
            }
            (Shape::List(_), Value::Array(items)) if items.iter().all(Value::is_string) => {
                items.retain(|item| !is_blank(item));
            }
            (_, given) => {
                let message = format!("must be {}", expectation(shape, given));
                self.problems.push(Problem::new(place, message));
            }
        }
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        _ => false,
    }
}

fn expectation(shape: &Shape, given: &Value) -> String {
    match shape {
        Shape::Text => "a string".to_owned(),
        Shape::Flag => "true or false".to_owned(),
        Shape::OneOf(choices) => {
            format!(
                "one of {}, not {}",
                choices.join(", "),
                text::clip(&given.to_string(), 40)
            )
        }
        Shape::Object(fields) => format!("an object like {}", outline(fields)),
        Shape::List(each) => match &**each {
            Shape::Object(fields) => format!("a list of objects like {}", outline(fields)),
            _ => r#"a list of strings, like ["a", "b"]"#.to_owned(),
        },
    }
}

fn outline(fields: &[FieldShape]) -> String {
    let entries: Vec<String> = fields
        .iter()
        .map(|field| format!("\"{}\": …", field.name))
        .collect();
    format!("{{{}}}", entries.join(", "))
}
