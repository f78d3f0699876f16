//! A change file holds one shared record. Writes only ever add such files, so branches merge with
//! no help, and it is laid out for the person who reviews the pull request.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::{Map, Value};

use super::id;
use super::log::MAX_LOG_BYTES;
use super::record::{Op, Origin, Record};
use crate::repo::{ConfinedPath, disk};
use crate::text;

/// Not `.json`, which a project's formatter would fail or rewrite.
const ENDING: &str = ".note";
/// `.gitattributes` marks these as generated, so that a review folds them away.
pub const STAMP_ENDING: &str = ".stamp";
/// No id has one.
const SEPARATOR: char = '_';
/// What a reviewer reads first, in this order. Other words follow.
const LEADING_KEYS: [&str; 6] = ["title", "summary", "body", "facets", "steps", "invariants"];
const TRAILING_KEYS: [&str; 9] = [
    "ts",
    "id",
    "type",
    "op",
    "v",
    "character",
    "head",
    "target",
    "anchors",
];

/// The names of the change files, by the id of their note.
pub type ChangeFiles = BTreeMap<String, Vec<String>>;

pub fn list(folder: &ConfinedPath) -> io::Result<ChangeFiles> {
    let mut names = folder.list()?;
    names.sort_unstable();
    let mut files = ChangeFiles::new();
    for name in names {
        if let Some(id) = id_in(&name) {
            files.entry(id.to_owned()).or_default().push(name);
        }
    }
    Ok(files)
}

/// `None` unless `name` is that of a change file.
pub fn id_in(name: &str) -> Option<&str> {
    let stem = name
        .strip_suffix(ENDING)
        .or(name.strip_suffix(STAMP_ENDING))?;
    let (id, _) = stem.split_once(SEPARATOR)?;
    id::is_valid(id).then_some(id)
}

/// What the names of a note's change files start with.
pub fn prefix(id: &str) -> String {
    format!("{id}{SEPARATOR}")
}

/// A note's names sort by time, and two branches give one name only to one record. It is in lower
/// case, and Windows reserves no name with the separator in it.
pub fn name(id: &str, record: &Record, is_restamp: bool) -> String {
    let digits = record.time.chars().filter(char::is_ascii_digit);
    let time: String = digits.take("YYYYMMDDhhmmssSSS".len()).collect();
    let hash = blake3::hash(record.to_line().as_bytes()).to_hex();
    let ending = if is_restamp { STAMP_ENDING } else { ENDING };
    format!("{}{time}-{}{ending}", prefix(id), &hash[..10])
}

/// `None` if the file has gone, as it does in a compaction, or if a problem was added.
pub fn read(folder: &ConfinedPath, name: &str, problems: &mut Vec<String>) -> Option<Record> {
    let parsed = match disk::if_found(folder.join(name).read(MAX_LOG_BYTES)) {
        Ok(bytes) => parse(name, &bytes?),
        Err(error) => Err(error.to_string()),
    };
    match parsed {
        Ok(record) => Some(record),
        Err(problem) => {
            problems.push(format!("changes/{name} was skipped: {problem}"));
            None
        }
    }
}

pub fn parse(name: &str, bytes: &[u8]) -> Result<Record, String> {
    let text = text::decode(bytes).text;
    // The lenient reader is for a file that a person has edited, and is much slower.
    let value = serde_json::from_str(&text)
        .or_else(|_| text::parse_json(&text))
        .map_err(|error| format!("not valid JSON: {error}"))?;
    let record = Record::new(value, id_in(name).unwrap_or_default(), Origin::ChangeFile)?;
    if name.ends_with(STAMP_ENDING) && !record.is_wordless() {
        return Err(format!(
            "it holds text, which a review would not show; end its name in {ENDING}"
        ));
    }
    Ok(record)
}

/// One sentence to a line, and then all that is for programs on the last.
pub fn text_of(record: &Record) -> String {
    let mut words = record.fields.clone();
    let mut lines = Vec::new();
    let leading: &[&str] = if record.op == Op::Put {
        &LEADING_KEYS
    } else {
        &["op", "target", "by"]
    };
    for &key in leading {
        if let Some(value) = words.shift_remove(key) {
            lines.push(entry(key, &value));
        }
    }
    let mut trailing = Map::new();
    for key in TRAILING_KEYS {
        trailing.extend(words.shift_remove_entry(key));
    }
    lines.extend(words.iter().map(|(key, value)| entry(key, value)));
    lines.push(unevenly_spaced(&trailing, &record.time));
    text::inert_json(&format!("{{\n  {}\n}}\n", lines.join(",\n  ")))
}

fn entry(key: &str, value: &Value) -> String {
    let key = Value::from(key);
    match value {
        Value::Array(items) if items.len() > 1 || items.iter().any(Value::is_object) => {
            let items: Vec<String> = items.iter().map(Value::to_string).collect();
            format!("{key}: [\n    {}\n  ]", items.join(",\n    "))
        }
        _ => format!("{key}: {value}"),
    }
}

/// The entries of an object, without its braces. Git takes a deleted file and a similar new one
/// for a rename, which conflicts if another branch deleted the first too, by a revert or a
/// compaction. Spacing that differs from file to file keeps two stamps of one code from looking
/// alike to it.
fn unevenly_spaced(object: &Map<String, Value>, seed: &str) -> String {
    let spacing = UnevenSpacing(blake3::Hasher::new().update(seed.as_bytes()).finalize_xof());
    let mut bytes = Vec::new();
    object
        .serialize(&mut serde_json::Serializer::with_formatter(
            &mut bytes, spacing,
        ))
        .expect("JSON values always serialise");
    String::from_utf8_lossy(&bytes[1..bytes.len() - 1]).into_owned()
}

struct UnevenSpacing(blake3::OutputReader);

impl UnevenSpacing {
    fn write<W: ?Sized + io::Write>(&mut self, out: &mut W, mark: &str) -> io::Result<()> {
        let mut random = [0];
        self.0.fill(&mut random);
        write!(out, "{mark}{}", " ".repeat(usize::from(random[0] % 3)))
    }
}

impl Formatter for UnevenSpacing {
    fn begin_array_value<W: ?Sized + io::Write>(
        &mut self,
        out: &mut W,
        is_first: bool,
    ) -> io::Result<()> {
        if is_first {
            return Ok(());
        }
        self.write(out, ",")
    }

    fn begin_object_key<W: ?Sized + io::Write>(
        &mut self,
        out: &mut W,
        is_first: bool,
    ) -> io::Result<()> {
        self.begin_array_value(out, is_first)
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.write(out, ":")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn put(mut fields: Value) -> Record {
        fields["anchors"] = json!([{"path": "a.py", "hash": "sha256:0123456789ab"}]);
        for (key, value) in [
            ("ts", "2026-01-02T03:04:05.678Z"),
            ("op", "put"),
            ("type", "file"),
        ] {
            fields[key] = json!(value);
        }
        fields["v"] = json!(1);
        Record::new(fields, "aux", Origin::ChangeFile).unwrap()
    }

    #[test]
    fn words_come_first_and_read_back_the_same() {
        let record = put(json!({
            "identityAliases": ["Grüße"],
            "facets": [{"symbol": "f", "detail": "Says \"hi\"\u{202e}."}],
            "summary": "Two\nlines.",
        }));
        let text = text_of(&record);
        insta::assert_snapshot!(format!("{}\n{text}", name("aux", &record, false)), @r#"
        aux_20260102030405678-5ae77c1490.note
        {
          "summary": "Two\nlines.",
          "facets": [
            {"symbol":"f","detail":"Says \"hi\"\u202e."}
          ],
          "identityAliases": ["Grüße"],
          "ts":"2026-01-02T03:04:05.678Z",  "type": "file","op":"put", "v":  1,  "anchors":  [{"path": "a.py",  "hash": "sha256:0123456789ab"}]
        }
        "#);
        for saved in [
            text.clone(),
            format!("\u{feff}// Reviewed.\n{text}").replace('\n', "\r\n"),
        ] {
            assert_eq!(parse("aux_1.note", saved.as_bytes()).as_ref(), Ok(&record));
        }
    }

    #[test]
    fn a_file_that_reviews_fold_away_may_hold_no_text() {
        let stamp = text_of(&put(json!({"facets": [{"symbol": "f"}]})));
        assert!(parse("aux_1.stamp", stamp.as_bytes()).is_ok());
        for words in [
            json!({"summary": "s"}),
            json!({"facets": [{"symbol": "f", "detail": "d"}]}),
        ] {
            let text = text_of(&put(words));
            assert!(parse("aux_1.stamp", text.as_bytes()).is_err());
        }
    }
}
