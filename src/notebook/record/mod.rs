//! One line of a log. Logs also come from other tools and later releases, so the line is kept as it
//! is, checked just enough to be ordered, and read leniently into an [`NoteEdit`].

pub(super) mod codec;
mod lineage;
mod schema;

use std::cmp::Ordering;
use std::fmt;

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::note::{LessonKind, NoteType, display_as_stored};
use codec::JsonObject;
pub use codec::Verbatim;
pub use lineage::{Lineage, Origin, RecordTag, Revision};
pub use schema::{
    NoteEdit, Put, PutAnchor, PutBehavior, PutFacet, PutFeature, PutStep, Retract, RetractTarget,
    Supersede, TargetKind,
};

pub const FORMAT_VERSION: u64 = 1;
/// Never unknown, whatever the `op`.
const RESERVED_KEYS: [&str; 8] = ["v", "ts", "id", "type", "op", "head", "target", "by"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    #[default]
    Put,
    Retract,
    Supersede,
}

impl Op {
    const ALL: [Op; 3] = [Op::Put, Op::Retract, Op::Supersede];
}

display_as_stored!(Op);

#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub op: Op,
    pub note_type: NoteType,
    pub time: String,
    /// The whole line, the fields above included.
    pub fields: JsonObject,
    pub origin: Origin,
}

impl Record {
    /// `id` is the name of the log that the value was found in.
    pub fn new(value: Value, id: &str, origin: Origin) -> Result<Record, String> {
        let Value::Object(fields) = value else {
            return Err("not a JSON object".to_owned());
        };
        let Some(version) = fields.get("v").and_then(Value::as_f64) else {
            return Err("no format version `v`".to_owned());
        };
        if version > FORMAT_VERSION as f64 {
            return Err(format!(
                "format version {version} is newer than this release reads; upgrade coldstart"
            ));
        }
        if text_of(&fields, "id").is_some_and(|own| own != id) {
            return Err("its `id` is not the name of the log".to_owned());
        }
        Ok(Record {
            time: text_of(&fields, "ts").ok_or("no time `ts`")?.to_owned(),
            op: word_of(&fields, "op").ok_or("unknown `op`")?,
            note_type: word_of(&fields, "type").ok_or("unknown `type`")?,
            fields,
            origin,
        })
    }

    /// The line that makes `edit` to the note `id`, with `head` checked out.
    pub fn of(
        edit: &NoteEdit,
        id: &str,
        note_type: NoteType,
        time: String,
        head: Option<String>,
        origin: Origin,
    ) -> Record {
        let op = edit.op();
        let mut fields = edit.to_json();
        // The npm tool warns of a `kind` that it does not know, and of nothing in `target`.
        if let NoteEdit::Put(put) = edit
            && put.kind.is_some_and(|kind| kind != LessonKind::Absence)
        {
            let kind = fields.shift_remove("kind");
            fields.insert("target".to_owned(), json!({"lessonKind": kind}));
        }
        fields.insert("id".to_owned(), json!(id));
        fields.insert("type".to_owned(), json!(note_type));
        fields.insert("op".to_owned(), json!(op));
        fields.insert("v".to_owned(), json!(FORMAT_VERSION));
        fields.insert("ts".to_owned(), json!(time));
        if let Some(head) = head {
            fields.insert("head".to_owned(), json!(head));
        }
        Record {
            op,
            note_type,
            time,
            fields,
            origin,
        }
    }

    /// What the record says. An error says why it must be skipped, and `problems` what was ignored.
    pub fn edit(&self, problems: &mut Vec<String>) -> Result<NoteEdit, &'static str> {
        let line = &self.fields;
        match self.op {
            Op::Put => {
                let mut put: Put = codec::read_object(line).expect("a put has no essential field");
                put.kind = known_word("kind", self.stated_kind(), problems);
                put.character = known_word("character", line.get("character"), problems);
                put.extra = codec::unknown_entries::<Put>(line, &RESERVED_KEYS);
                Ok(NoteEdit::Put(put))
            }
            Op::Retract => {
                let mut retract: Retract =
                    codec::read_object(line).ok_or("it retracts an unknown kind of thing")?;
                retract.extra = codec::unknown_entries::<Retract>(line, &RESERVED_KEYS);
                Ok(NoteEdit::Retract(retract))
            }
            Op::Supersede => {
                let mut supersede: Supersede =
                    codec::read_object(line).ok_or("it supersedes without `by`")?;
                supersede.extra = codec::unknown_entries::<Supersede>(line, &RESERVED_KEYS);
                Ok(NoteEdit::Supersede(supersede))
            }
        }
    }

    /// The record's `kind`, or else its target's, or the first that an anchor holds, even a malformed anchor.
    fn stated_kind(&self) -> Option<&Value> {
        if let Some(kind) = self.fields.get("kind") {
            return Some(kind);
        }
        if let Some(kind) = self
            .fields
            .get("target")
            .and_then(|it| it.get("lessonKind"))
        {
            return Some(kind);
        }
        let anchors = self.fields.get("anchors")?.as_array()?;
        anchors.iter().find_map(|anchor| anchor.get("lessonKind"))
    }

    /// Malformed entries count too, which a [`Put`] no longer shows.
    pub(super) fn lists_facets_or_steps(&self) -> bool {
        ["facets", "steps"].into_iter().any(|name| {
            let list = self.fields.get(name).and_then(Value::as_array);
            list.is_some_and(|items| !items.is_empty())
        })
    }

    /// Whether it is a put that holds nothing for a person to read.
    pub fn is_wordless(&self) -> bool {
        matches!(self.edit(&mut Vec::new()), Ok(NoteEdit::Put(put)) if !put.has_words())
    }

    /// The commit that was checked out.
    pub fn head(&self) -> Option<&str> {
        text_of(&self.fields, "head")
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
    records.sort_by(|a, b| fold_order(a, b).then(a.origin.cmp(&b.origin)));
    records.dedup_by(|a, b| fold_order(a, b) == Ordering::Equal);
    records
}

fn fold_order(a: &Record, b: &Record) -> Ordering {
    a.time
        .cmp(&b.time)
        .then_with(|| a.canonical().cmp(&b.canonical()))
}

/// The time for a new record: `now`, unless a clock that ran ahead wrote `latest`.
pub fn time_after(latest: Option<&str>, now: DateTime<Utc>) -> String {
    let by_the_clock = format_time(now);
    let Some(latest) = latest else {
        return by_the_clock;
    };
    if by_the_clock.as_str() > latest {
        return by_the_clock;
    }
    let just_after = latest
        .parse::<DateTime<Utc>>()
        .ok()
        .and_then(|time| time.checked_add_signed(step_past(time, now)))
        .map(format_time);
    match just_after {
        Some(time) if time.as_str() > latest => time,
        // Times are ordered as text, so even one that is no date at all has a successor.
        _ => format!("{latest}0"),
    }
}

/// A time names its record, so two branches that both follow a clock that ran ahead must not take
/// the same step.
fn step_past(latest: DateTime<Utc>, now: DateTime<Utc>) -> TimeDelta {
    let mut milliseconds = 1;
    if latest - now > TimeDelta::seconds(10) {
        milliseconds += i64::from(now.timestamp_subsec_millis());
    }
    TimeDelta::milliseconds(milliseconds)
}

fn format_time(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}

fn text_of<'a>(fields: &'a JsonObject, name: &str) -> Option<&'a str> {
    fields.get(name)?.as_str()
}

fn word_of<'a, T: Deserialize<'a>>(fields: &'a JsonObject, name: &str) -> Option<T> {
    T::deserialize(fields.get(name)?).ok()
}

/// A word from a later release is worth a mention, unlike other fields that cannot be read.
fn known_word<'a, T: Deserialize<'a>>(
    name: &str,
    value: Option<&'a Value>,
    problems: &mut Vec<String>,
) -> Option<T> {
    let value = value.filter(|value| !value.is_null())?;
    let word = T::deserialize(value).ok();
    if word.is_none() {
        problems.push(format!("the unknown {name} {value} was ignored"));
    }
    word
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
mod tests;
