//! Keeps credentials out of the notebook, whose logs are append-only and may be published.

use serde_json::Value;

use super::Problem;
use crate::text;

const ADVICE: &str = "Notes are kept for good and may be shared: say where it is read from instead";

/// Runs before every other check, so that no message can quote the secret.
pub fn refuse(spec: &Value) -> Result<(), Vec<Problem>> {
    let mut problems = Vec::new();
    let mut pending = vec![(String::new(), spec)];
    while let Some((place, value)) = pending.pop() {
        match value {
            // It quotes what is being taken back.
            Value::String(_) if place == "target.key" && spec["op"] == "retract" => {}
            Value::String(given) => {
                // The field's name is the context that makes `"password": "…"` a secret.
                if let Some(what) = text::find_secret(&format!("{place}={given}")) {
                    let message = format!("holds what looks like {what}. {ADVICE}");
                    problems.push(Problem::new(text::redact(&place), message));
                }
            }
            Value::Array(items) => {
                for (number, item) in items.iter().enumerate() {
                    pending.push((format!("{place}[{number}]"), item));
                }
            }
            Value::Object(fields) => {
                let dot = if place.is_empty() { "" } else { "." };
                for (key, field) in fields {
                    pending.push((format!("{place}{dot}{key}"), field));
                }
            }
            _ => {}
        }
    }
    problems.reverse();
    if problems.is_empty() {
        Ok(())
    } else {
        Err(problems)
    }
}
