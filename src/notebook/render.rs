//! Writes notes as Markdown files for people and for tools that expect them. They are never read
//! back, and never hold a freshness label, which would be out of date as soon as it was written.

use std::fmt::{self, Write};
use std::io;

use serde_json::{Value, json};

use super::{Note, Notes, Status, layout};
use crate::repo::{ConfinedPath, disk};
use crate::text::{inert, inert_json, one_line};

const CONTENTS_FILE: &str = "_index.md";

/// Brings the files of the `chosen` notes, and the list of contents, up to date.
pub fn render<'a>(
    notebook: &ConfinedPath,
    notes: &Notes,
    chosen: impl IntoIterator<Item = &'a Note>,
) -> io::Result<()> {
    let folder = layout::rendered_folder(notebook);
    folder.create_ignored_dir()?;
    for note in chosen {
        write_if_changed(
            &layout::rendered_file(notebook, &note.id),
            &Markdown(note).to_string(),
        )?;
    }
    let entries = notes.active().map(|note| {
        format!(
            "- [[{}]] {}: {}\n",
            note.id,
            note.sort_name(),
            one_line(&note.title)
        )
    });
    write_if_changed(
        &folder.join(CONTENTS_FILE),
        &format!("# Notes\n\n{}", entries.collect::<String>()),
    )
}

/// Removes the note's file, and its line in the list of contents.
pub fn forget(notebook: &ConfinedPath, id: &str) -> io::Result<()> {
    layout::rendered_file(notebook, id).remove_all()?;
    let contents = layout::rendered_folder(notebook).join(CONTENTS_FILE);
    let Some(text) = disk::if_found(contents.read_text())? else {
        return Ok(());
    };
    let link = format!("[[{id}]]");
    let file = format!("({id}.md)");
    let lines = text.split_inclusive('\n');
    let kept = lines.filter(|line| !line.contains(&link) && !line.contains(&file));
    write_if_changed(&contents, &kept.collect::<String>())
}

pub fn is_current(notebook: &ConfinedPath, note: &Note) -> bool {
    layout::rendered_file(notebook, &note.id)
        .read_text()
        .is_ok_and(|had| had == Markdown(note).to_string())
}

fn write_if_changed(file: &ConfinedPath, text: &str) -> io::Result<()> {
    if file.read_text().is_ok_and(|had| had == text) {
        Ok(())
    } else {
        file.write_disposable(text.as_bytes())
    }
}

struct Markdown<'a>(&'a Note);

impl fmt::Display for Markdown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let note = &self.0.without_withdrawn_text();
        writeln!(
            f,
            "---\n{}---\n\n# {}",
            front_matter(note),
            one_line(&note.title)
        )?;
        match (note.status, &note.superseded_by) {
            (Status::Active, _) => f.write_str(&inert(&content(note)?)),
            (Status::Superseded, Some(successor)) => {
                writeln!(f, "\nSuperseded by [[{}]].", one_line(successor))
            }
            _ => writeln!(f, "\nRetracted."),
        }
    }
}

/// Values are written as JSON, which is also YAML.
fn front_matter(note: &Note) -> String {
    let aliases = [note.identity_aliases.as_slice(), &note.incident_aliases].concat();
    let known = json!({
        "id": note.id,
        "type": note.note_type,
        "character": note.character,
        "kind": note.kind,
        "title": note.title,
        "aliases": aliases,
        "identityAliases": note.identity_aliases,
        "incidentAliases": note.incident_aliases,
        "anchors": note.anchors,
        "scope": note.scope,
        "appliesTo": note.applies_to,
        "statedBy": note.author(),
        "status": note.status,
        "private": note.private,
        "superseded_by": note.superseded_by,
        "updated": note.updated,
        "edits": note.edits,
        "aliasesVerifiedAtEdit": note.aliases_verified_at_edit,
    });
    let Value::Object(known) = known else {
        unreachable!("an object literal")
    };
    let extra = note
        .extra
        .iter()
        .filter(|(key, _)| !known.contains_key(*key));
    let mut out = String::new();
    for (key, value) in known.iter().chain(extra) {
        if value.is_null() || value.as_array().is_some_and(Vec::is_empty) {
            continue;
        }
        let line = format!("{}: {}\n", scalar(&json!(key)), scalar(value));
        out.push_str(&inert_json(&line));
    }
    out
}

/// A plain word goes without quotes.
fn scalar(value: &Value) -> String {
    if let Some(text) = value.as_str()
        && text.starts_with(char::is_alphabetic)
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c))
    {
        return text.to_owned();
    }
    value.to_string()
}

fn content(note: &Note) -> Result<String, fmt::Error> {
    let mut out = String::new();
    for text in note.texts() {
        writeln!(out, "\n{text}")?;
    }
    let rivals = note.disputes.iter().flat_map(|dispute| {
        let texts = dispute.texts.iter();
        texts.map(|text| format!("- {}: {text}", dispute.part))
    });
    section(&mut out, "Disputed", rivals)?;
    let facets = note
        .facets
        .iter()
        .map(|it| format!("- `{}`: {}{}", it.symbol, it.detail, links(&it.flows)));
    section(&mut out, "Facets", facets)?;
    let steps = (1..)
        .zip(&note.steps)
        .map(|(n, it)| format!("{n}. `{}`{}: {}", it.path, code(&it.symbols), it.role));
    section(&mut out, "Steps", steps)?;
    for list in note.statement_lists() {
        section(
            &mut out,
            list.heading,
            list.items.iter().map(|item| format!("- {item}")),
        )?;
    }
    let behaviors = note
        .behaviors
        .iter()
        .map(|it| format!("- {}{}: {}", it.concept_id, code(&it.symbols), it.detail));
    section(&mut out, "Behaviors", behaviors)?;
    let features = note
        .features
        .iter()
        .map(|it| format!("- [[{}]] {}", it.concept_id, it.role));
    section(&mut out, "Features", features)?;
    Ok(out)
}

fn section(out: &mut String, heading: &str, lines: impl Iterator<Item = String>) -> fmt::Result {
    let lines: Vec<String> = lines.collect();
    if lines.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n## {heading}\n\n{}", lines.join("\n"))
}

fn links(ids: &[String]) -> String {
    ids.iter().map(|id| format!(" [[{id}]]")).collect()
}

fn code(symbols: &[String]) -> String {
    symbols
        .iter()
        .map(|symbol| format!(" `{symbol}`"))
        .collect()
}
