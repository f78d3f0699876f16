//! Keeps credentials out of the notebook, whose logs are append-only and may be published.

use serde_json::Value;

use super::Problem;
use crate::text;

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
                let found = text::find_secret(&format!("{place}={given}"));
                let advice =
                    "Notes are kept for good and may be shared: say where it is read from instead";
                problems.extend(found.map(|what| {
                    Problem::new(
                        text::redact(&place),
                        format!("holds what looks like {what}. {advice}"),
                    )
                }));
            }
            Value::Array(items) => pending.extend(
                items
                    .iter()
                    .enumerate()
                    .map(|(number, item)| (format!("{place}[{number}]"), item)),
            ),
            Value::Object(fields) => {
                let dot = if place.is_empty() { "" } else { "." };
                pending.extend(
                    fields
                        .iter()
                        .map(|(key, field)| (format!("{place}{dot}{key}"), field)),
                );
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
