//! One line of a log, checked just enough to be ordered and folded. The rest is read leniently by
//! the fold, because logs also come from other tools and later releases.

use std::cmp::Ordering;
use std::fmt;

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::note::{NoteType, display_as_stored};

pub const FORMAT_VERSION: u64 = 1;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    #[default]
    Put,
    Retract,
    Supersede,
}

display_as_stored!(Op);

#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub op: Op,
    pub note_type: NoteType,
    pub time: String,
    /// The whole line, the fields above included.
    pub fields: Map<String, Value>,
}

impl Record {
    /// `id` is the name of the log that the value was found in.
    pub fn new(value: Value, id: &str) -> Result<Record, String> {
        let Value::Object(fields) = value else {
            return Err("not a JSON object".to_owned());
        };
        let field = |name: &str| fields.get(name).unwrap_or(&Value::Null);
        match field("v").as_f64() {
            None => return Err("no format version `v`".to_owned()),
            Some(version) if version > FORMAT_VERSION as f64 => {
                return Err(format!(
                    "format version {version} is newer than this release reads; upgrade coldstart"
                ));
            }
            Some(_) => {}
        }
        if field("id").as_str().is_some_and(|own| own != id) {
            return Err("its `id` is not the name of the log".to_owned());
        }
        Ok(Record {
            time: field("ts").as_str().ok_or("no time `ts`")?.to_owned(),
            op: Op::deserialize(field("op")).map_err(|_| "unknown `op`")?,
            note_type: NoteType::deserialize(field("type")).map_err(|_| "unknown `type`")?,
            fields,
        })
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.fields.get(name)?.as_str()
    }

    /// The kind of secret that some text in the record looks like.
    pub fn secret(&self) -> Option<&'static str> {
        self.fields.values().find_map(secret_in)
    }

    pub fn to_line(&self) -> String {
        serde_json::to_string(&self.fields).expect("JSON values always serialise") + "\n"
    }

    /// Compact JSON with sorted keys, as UTF-16, which is how the npm tool breaks ties.
    fn canonical(&self) -> Vec<u16> {
        let mut value = Value::Object(self.fields.clone());
        value.sort_all_objects();
        value.to_string().encode_utf16().collect()
    }
}

/// By time, whatever the order of the lines, and with each repeated record once.
pub fn in_fold_order(mut records: Vec<Record>) -> Vec<Record> {
    let order = |a: &Record, b: &Record| {
        a.time
            .cmp(&b.time)
            .then_with(|| a.canonical().cmp(&b.canonical()))
    };
    records.sort_by(order);
    records.dedup_by(|a, b| order(a, b) == Ordering::Equal);
    records
}

/// The time for a new record: `now`, unless a clock that ran ahead wrote `latest`.
pub fn time_after(latest: Option<&str>, now: DateTime<Utc>) -> String {
    let format = |time: DateTime<Utc>| time.to_rfc3339_opts(SecondsFormat::Millis, true);
    let Some(latest) = latest else {
        return format(now);
    };
    let just_after = latest
        .parse::<DateTime<Utc>>()
        .ok()
        .and_then(|time| time.checked_add_signed(TimeDelta::milliseconds(1)))
        .map(format);
    // Times are ordered as text, so even one that is no date at all has a successor.
    [format(now)]
        .into_iter()
        .chain(just_after)
        .find(|time| time.as_str() > latest)
        .unwrap_or(format!("{latest}0"))
}

fn secret_in(value: &Value) -> Option<&'static str> {
    match value {
        Value::String(text) => crate::text::find_secret(text),
        Value::Array(items) => items.iter().find_map(secret_in),
        Value::Object(fields) => fields.values().find_map(secret_in),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_record_always_sorts_last() {
        let now = "2026-01-02T03:04:05.678Z".parse().unwrap();
        assert_eq!(
            time_after(Some("2020-01-01T00:00:00.000Z"), now),
            "2026-01-02T03:04:05.678Z"
        );
        assert_eq!(
            time_after(Some("2026-01-02T03:04:05.678Z"), now),
            "2026-01-02T03:04:05.679Z"
        );
        assert_eq!(
            time_after(Some("2099-12-31T23:59:59.999Z"), now),
            "2100-01-01T00:00:00.000Z"
        );
        assert_eq!(
            time_after(Some("+262142-12-31T23:59:59.999Z"), now),
            "2026-01-02T03:04:05.678Z"
        );
        assert_eq!(time_after(Some("tomorrow"), now), "tomorrow0");
    }
}
