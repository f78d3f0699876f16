//! Reads and appends to log files. Damage costs the damaged record and no other.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use anyhow::Context;
use encoding_rs::{Encoding, UTF_8};
use serde_json::Value;

use super::layout::LOG_ENDING;
use super::record::{Op, Origin, Record};
use crate::repo::{ConfinedPath, disk};

pub const MAX_LOG_BYTES: u64 = 64 << 20;
/// Kept free by puts, so that a note with a full log can still be withdrawn.
const RESERVED_BYTES: u64 = 64 << 10;
/// Bounds the search for whole records within one damaged line.
const MAX_SALVAGE_ATTEMPTS: usize = 500;
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "=======", ">>>>>>>", "|||||||"];

pub fn ids_in(folder: &ConfinedPath) -> io::Result<BTreeSet<String>> {
    let names = folder.list()?;
    let ids = names
        .iter()
        .filter_map(|name| name.strip_suffix(LOG_ENDING));
    Ok(ids
        .filter(|id| super::id::is_valid(id))
        .map(str::to_owned)
        .collect())
}

/// The same, with an error for the user.
pub fn listed_ids(folder: &ConfinedPath) -> anyhow::Result<BTreeSet<String>> {
    ids_in(folder).with_context(|| format!("cannot list the notes in {}", folder.display()))
}

pub fn read(
    file: &ConfinedPath,
    id: &str,
    origin: Origin,
    problems: &mut Vec<String>,
) -> Vec<Record> {
    match disk::if_found(file.read(MAX_LOG_BYTES)) {
        Ok(bytes) => parse(
            &crate::text::decode(&bytes.unwrap_or_default()).text,
            id,
            origin,
            problems,
        ),
        Err(error) => {
            problems.push(format!("cannot read the log: {error}"));
            Vec::new()
        }
    }
}

pub fn parse(text: &str, id: &str, origin: Origin, problems: &mut Vec<String>) -> Vec<Record> {
    let mut records = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        // A merge can carry one side's byte-order mark into the middle of the file.
        let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if let Some(problem) = parse_line(line, id, origin, &mut records) {
            problems.push(format!("line {number}: {problem}"));
        }
    }
    records
}

/// Adds the records of one line to `records`, and returns what was wrong with it.
fn parse_line(line: &str, id: &str, origin: Origin, records: &mut Vec<Record>) -> Option<String> {
    if let Ok(value) = crate::text::parse_emitted_json(line) {
        match Record::new(value, id, origin) {
            Ok(record) => records.push(record),
            Err(problem) => return Some(format!("skipped: {problem}")),
        }
        return None;
    }
    if line.is_empty() {
        return None;
    }
    if CONFLICT_MARKERS
        .iter()
        .any(|marker| line.starts_with(marker))
    {
        let problem = "merge conflict marker; both sides were read, so delete the marker lines";
        return Some(problem.to_owned());
    }
    let salvaged = salvage(line, id, origin);
    let found = salvaged.len();
    records.extend(salvaged);
    Some(format!(
        "not valid JSON, as after a torn write; whole records found in it: {found}"
    ))
}

/// The npm tool appends without looking for a final newline, so a torn line may run into a whole
/// record.
fn salvage(line: &str, id: &str, origin: Origin) -> Vec<Record> {
    let mut records = Vec::new();
    let mut resume_at = 0;
    for (start, _) in line.match_indices("{\"").take(MAX_SALVAGE_ATTEMPTS) {
        if start < resume_at {
            continue;
        }
        let mut values = serde_json::Deserializer::from_str(&line[start..]).into_iter::<Value>();
        if let Some(record) = values
            .next()
            .and_then(|value| Record::new(value.ok()?, id, origin).ok())
        {
            records.push(record);
            resume_at = start + values.byte_offset();
        }
    }
    records
}

/// Why the records could not be read back once they were appended, with what to do instead.
pub fn obstacle(file: &ConfinedPath, records: &[Record]) -> Option<String> {
    let mut length = 0;
    let mut start = Vec::new();
    match disk::if_found(file.open()) {
        Ok(Some(log)) => {
            length = log.metadata().map_or(0, |it| it.len());
            let _ = log.take(3).read_to_end(&mut start);
        }
        Ok(None) => {}
        Err(error) => return Some(format!("its log cannot be opened: {error}")),
    }
    if Encoding::for_bom(&start).is_some_and(|(encoding, _)| encoding != UTF_8) {
        return Some(format!(
            "its log was saved as UTF-16, which cannot be added to; save {} as UTF-8",
            file.display()
        ));
    }
    if let Some(obstacle) = unreadable(records) {
        return Some(obstacle);
    }
    let reserved = if records.iter().any(|record| record.op == Op::Put) {
        RESERVED_BYTES
    } else {
        1
    };
    let added: usize = records.iter().map(|it| it.to_line().len()).sum();
    (length + added as u64 + reserved > MAX_LOG_BYTES).then(|| {
        format!(
            "its log would pass the limit of {} MiB; see `coldstart kb show`, move {} away, \
             and write the note afresh",
            MAX_LOG_BYTES >> 20,
            file.display()
        )
    })
}

/// Why no file could hold these records.
pub fn unreadable(records: &[Record]) -> Option<String> {
    let mut lines = records.iter().map(Record::to_line);
    lines
        .any(|line| serde_json::from_str::<Value>(&line).is_err())
        .then(|| "its values are nested too deeply to be read back; flatten them".to_owned())
}

/// Appends in one write and returns once the records are on disk.
pub fn append(file: &ConfinedPath, records: &[Record]) -> io::Result<()> {
    if let Some(obstacle) = obstacle(file, records) {
        return Err(io::Error::other(obstacle));
    }
    append_lines(file, records.iter().map(Record::to_line).collect())
}

/// The same for any lines, each with its newline.
pub fn append_lines(file: &ConfinedPath, mut text: String) -> io::Result<()> {
    let mut log = file.open_to_append()?;
    let is_new = log.metadata()?.len() == 0;
    if !is_new && !ends_with_newline(&mut log)? {
        text.insert(0, '\n');
    }
    log.write_all(text.as_bytes())?;
    log.sync_data()?;
    if is_new {
        file.parent().sync_dir()
    } else {
        Ok(())
    }
}

fn ends_with_newline(log: &mut File) -> io::Result<bool> {
    let mut last = [0];
    log.seek(SeekFrom::End(-1))?;
    log.read_exact(&mut last)?;
    Ok(last == *b"\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(time: &str) -> String {
        let steps = r#"[{"path":"a","role":"b"}]"#;
        format!(r#"{{"v":1,"ts":"{time}","op":"put","type":"flow","steps":{steps}}}"#)
    }

    fn times_and_problems(text: &str) -> (Vec<String>, usize) {
        let mut problems = Vec::new();
        (
            parse(text, "n", Origin::SharedLog, &mut problems)
                .into_iter()
                .map(|record| record.time)
                .collect(),
            problems.len(),
        )
    }

    #[test]
    fn damage_costs_no_other_record() {
        let a = line("a");
        let b = line("b");
        let both = vec!["a".to_owned(), "b".to_owned()];
        assert_eq!(
            times_and_problems(&format!("{a}\r\n\r\n\u{feff}{b}")),
            (both.clone(), 0)
        );
        assert_eq!(
            times_and_problems(&format!("<<<<<<< HEAD\n{a}\n=======\n{b}\n>>>>>>> x\n")),
            (both.clone(), 3)
        );
        assert_eq!(times_and_problems(&format!("{a}{b}\n")), (both.clone(), 1));
        assert_eq!(
            times_and_problems(&format!("{}\n{b}", a.replace(r#""b""#, r#""\ud83d""#))),
            (both.clone(), 0)
        );
        for cut in 1..a.len() {
            assert_eq!(
                times_and_problems(&format!("{a}\n{}{b}\n", &a[..cut])),
                (both.clone(), 1),
                "cut at {cut}"
            );
        }
    }

    #[test]
    fn records_of_another_note_or_a_newer_format_are_skipped() {
        for bad in [
            line("a").replace(r#""v":1"#, r#""v":2"#),
            line("a").replace(r#""v":1"#, r#""v":1,"id":"other""#),
            "[]".to_owned(),
        ] {
            assert_eq!(times_and_problems(&bad), (vec![], 1), "{bad}");
        }
    }

    /// Whether the append of `b` to a log that starts so succeeds, and the times that are then
    /// read.
    fn after_append(start: &[u8], b: &Record) -> (bool, Vec<String>) {
        let folder = tempfile::tempdir().unwrap();
        let file = ConfinedPath::trusting(folder.path()).join("n.jsonl");
        file.write_disposable(start).unwrap();
        let is_appended = append(&file, std::slice::from_ref(b)).is_ok();
        (
            is_appended,
            read(&file, "n", Origin::SharedLog, &mut Vec::new())
                .into_iter()
                .map(|record| record.time)
                .collect(),
        )
    }

    #[test]
    fn an_append_survives_a_torn_line_and_never_makes_a_log_unreadable() {
        let a = line("a");
        let b = parse(&line("b"), "n", Origin::SharedLog, &mut Vec::new()).remove(0);
        let refused = (false, vec!["a".to_owned()]);
        assert_eq!(
            after_append(format!("{a}\n{{\"cut").as_bytes(), &b),
            (true, vec!["a".into(), "b".into()])
        );
        let utf16: Vec<u8> = format!("\u{feff}{a}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(after_append(&utf16, &b), refused);
        let mut deep = b.clone();
        deep.fields.insert(
            "own".to_owned(),
            (0..200).fold(Value::Null, |inner, _| Value::Array(vec![inner])),
        );
        assert_eq!(after_append(a.as_bytes(), &deep), refused);
    }
}
