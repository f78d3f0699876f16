//! Edits to git's files of rules, which leave every other byte as it is.

use std::io;

use crate::repo::{ConfinedPath, MAX_FILE_BYTES, disk};

pub fn has_any_rule(file: &ConfinedPath, rules: &[&str]) -> bool {
    file.read_text()
        .is_ok_and(|text| text.lines().any(|line| rules.contains(&line.trim())))
}

/// Appends those of `lines` that the file lacks.
pub fn add_lines(file: &ConfinedPath, lines: &[&str]) -> io::Result<()> {
    let mut bytes = disk::if_found(file.read(MAX_FILE_BYTES))?.unwrap_or_default();
    let text = crate::text::decode(&bytes).text;
    let missing: Vec<&str> = lines
        .iter()
        .copied()
        .filter(|&line| text.lines().all(|had| had.trim() != line))
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    if !bytes.is_empty() && !bytes.ends_with(b"\n") {
        bytes.push(b'\n');
    }
    bytes.extend(format!("{}\n", missing.join("\n")).as_bytes());
    file.write_durably(&bytes)
}

/// Git reads no rules from a link, so one is left alone.
pub fn remove_lines(file: &ConfinedPath, lines: &[&str]) -> io::Result<()> {
    if !file.is_file() {
        return Ok(());
    }
    let text = file.read(MAX_FILE_BYTES)?;
    let mut kept = Vec::new();
    for had in text.split_inclusive(|&byte| byte == b'\n') {
        if lines.iter().all(|line| had.trim_ascii() != line.as_bytes()) {
            kept.extend_from_slice(had);
        }
    }
    if kept == text {
        Ok(())
    } else {
        file.write_durably(&kept)
    }
}
