//! Reads and appends to log files. Damage costs the damaged record and no other.

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::Context;
use serde_json::Value;

use super::layout::LOG_ENDING;
use super::record::Record;
use crate::repo::disk;

pub const MAX_LOG_BYTES: u64 = 64 << 20;
/// Bounds the search for whole records within one damaged line.
const MAX_SALVAGE_ATTEMPTS: usize = 500;
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "=======", ">>>>>>>", "|||||||"];

pub fn ids_in(folder: &Path) -> io::Result<BTreeSet<String>> {
    let entries = disk::if_found(fs::read_dir(folder))?.into_iter().flatten().flatten();
    let id_of = |entry: fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(LOG_ENDING)?.to_owned());
    Ok(entries.filter_map(id_of).filter(|id| super::id::is_valid(id)).collect())
}

/// The same, with an error for the user.
pub fn listed_ids(folder: &Path) -> anyhow::Result<BTreeSet<String>> {
    ids_in(folder).with_context(|| format!("cannot list the notes in {}; check its permissions", folder.display()))
}

pub fn read(file: &Path, id: &str, problems: &mut Vec<String>) -> Vec<Record> {
    match disk::if_found(disk::read_limited(file, MAX_LOG_BYTES)) {
        Ok(bytes) => parse(&encoding_rs::UTF_8.decode(&bytes.unwrap_or_default()).0, id, problems),
        Err(error) => {
            problems.push(format!("cannot read the log: {error}"));
            Vec::new()
        }
    }
}

pub fn parse(text: &str, id: &str, problems: &mut Vec<String>) -> Vec<Record> {
    let mut records = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        // A merge can carry one side's byte-order mark into the middle of the file.
        let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let mut report = |problem: &str| problems.push(format!("line {number}: {problem}"));
        match crate::text::parse_emitted_json(line).map(|value| Record::new(value, id)) {
            Ok(Ok(record)) => records.push(record),
            Ok(Err(problem)) => report(&format!("skipped: {problem}")),
            Err(_) if line.is_empty() => {}
            Err(_) if CONFLICT_MARKERS.iter().any(|marker| line.starts_with(marker)) => {
                report("merge conflict marker; both sides were read, so delete the marker lines");
            }
            Err(_) => {
                let salvaged = salvage(line, id);
                report(&format!(
                    "not valid JSON, as after a torn write; whole records found in it: {}",
                    salvaged.len()
                ));
                records.extend(salvaged);
            }
        }
    }
    records
}

/// The npm tool appends without looking for a final newline, so a torn line may run into a whole record.
fn salvage(line: &str, id: &str) -> Vec<Record> {
    let mut records = Vec::new();
    let mut resume_at = 0;
    for (start, _) in line.match_indices("{\"").take(MAX_SALVAGE_ATTEMPTS) {
        if start < resume_at {
            continue;
        }
        let mut values = serde_json::Deserializer::from_str(&line[start..]).into_iter::<Value>();
        if let Some(record) = values.next().and_then(|value| Record::new(value.ok()?, id).ok()) {
            records.push(record);
            resume_at = start + values.byte_offset();
        }
    }
    records
}

/// Appends in one write and returns once the records are on disk.
pub fn append(file: &Path, records: &[Record]) -> io::Result<()> {
    let mut log = OpenOptions::new().create(true).read(true).append(true).open(file)?;
    let is_new = log.metadata()?.len() == 0;
    let mut text: String = records.iter().map(Record::to_line).collect();
    if !is_new {
        if is_utf16(&mut log)? {
            return disk::write_durably(
                file,
                format!("{}\n{text}", encoding_rs::UTF_8.decode(&fs::read(file)?).0).as_bytes(),
            );
        }
        if !ends_with_newline(&mut log)? {
            text.insert(0, '\n');
        }
    }
    log.write_all(text.as_bytes())?;
    log.sync_data()?;
    if is_new && cfg!(unix) {
        File::open(file.parent().unwrap_or(file))?.sync_all()?;
    }
    Ok(())
}

/// An editor may have saved the log as UTF-16, to which UTF-8 cannot be appended.
fn is_utf16(log: &mut File) -> io::Result<bool> {
    let mut start = [0; 2];
    log.rewind()?;
    Ok(log.read(&mut start)? == 2 && matches!(start, [0xff, 0xfe] | [0xfe, 0xff]))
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
        format!(r#"{{"v":1,"ts":"{time}","op":"put","type":"flow","steps":[{{"path":"a","role":"b"}}]}}"#)
    }

    fn times_and_problems(text: &str) -> (Vec<String>, usize) {
        let mut problems = Vec::new();
        (parse(text, "n", &mut problems).into_iter().map(|record| record.time).collect(), problems.len())
    }

    #[test]
    fn damage_costs_no_other_record() {
        let (a, b) = (line("a"), line("b"));
        let both = vec!["a".to_owned(), "b".to_owned()];
        assert_eq!(times_and_problems(&format!("{a}\r\n\r\n\u{feff}{b}")), (both.clone(), 0));
        assert_eq!(times_and_problems(&format!("<<<<<<< HEAD\n{a}\n=======\n{b}\n>>>>>>> x\n")), (both.clone(), 3));
        assert_eq!(times_and_problems(&format!("{a}{b}\n")), (both.clone(), 1));
        assert_eq!(times_and_problems(&format!("{}\n{b}", a.replace(r#""b""#, r#""\ud83d""#))), (both.clone(), 0));
        for cut in 1..a.len() {
            assert_eq!(times_and_problems(&format!("{a}\n{}{b}\n", &a[..cut])), (both.clone(), 1), "cut at {cut}");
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

    #[test]
    fn an_append_survives_a_torn_line_and_a_utf16_log() {
        let utf16: Vec<u8> = format!("\u{feff}{}", line("a")).encode_utf16().flat_map(u16::to_le_bytes).collect();
        for start in [format!("{}\n{{\"cut", line("a")).into_bytes(), utf16] {
            let file = tempfile::NamedTempFile::new().unwrap();
            fs::write(&file, start).unwrap();
            append(file.path(), &parse(&line("b"), "n", &mut Vec::new())).unwrap();
            let times: Vec<_> = read(file.path(), "n", &mut Vec::new()).into_iter().map(|record| record.time).collect();
            assert_eq!(times, ["a", "b"]);
        }
    }
}
