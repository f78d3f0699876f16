//! Writes notes as Markdown files for people and for tools that expect them. They are never read
//! back, and never hold a freshness label, which would be out of date as soon as it was written.

use std::fmt::{self, Write};
use std::io;

use serde_json::{Value, json};

use super::{Note, Notes, Status, layout};
use crate::repo::ConfinedPath;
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
        "id": note.id, "type": note.note_type, "character": note.character, "kind": note.kind, "title": note.title,
        "aliases": aliases, "identityAliases": note.identity_aliases, "incidentAliases": note.incident_aliases,
        "anchors": note.anchors, "scope": note.scope, "status": note.status, "superseded_by": note.superseded_by,
        "updated": note.updated, "edits": note.edits, "aliasesVerifiedAtEdit": note.aliases_verified_at_edit,
    });
    let Value::Object(known) = known else {
        unreachable!("an object literal")
    };
    let extra = note
        .extra
        .iter()
        .filter(|(key, _)| !known.contains_key(*key));
    let is_plain = |text: &str| {
        text.starts_with(char::is_alphabetic)
            && text
                .chars()
                .all(|c| c.is_alphanumeric() || "-_".contains(c))
    };
    let scalar = |value: &Value| {
        value
            .as_str()
            .filter(|text| is_plain(text))
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    (known.iter().chain(extra))
        .filter(|(_, value)| {
            !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty())
        })
        .map(|(key, value)| inert_json(&format!("{}: {}\n", scalar(&json!(key)), scalar(value))))
        .collect()
}

fn content(note: &Note) -> Result<String, fmt::Error> {
    let mut out = String::new();
    note.texts()
        .try_for_each(|text| writeln!(out, "\n{text}"))?;
    let links = |ids: &[String]| {
        ids.iter()
            .map(|id| format!(" [[{id}]]"))
            .collect::<String>()
    };
    let code = |symbols: &[String]| {
        symbols
            .iter()
            .map(|symbol| format!(" `{symbol}`"))
            .collect::<String>()
    };
    let sections: [(&str, Vec<String>); 5] = [
        (
            "Facets",
            note.facets
                .iter()
                .map(|it| format!("- `{}`: {}{}", it.symbol, it.detail, links(&it.flows)))
                .collect(),
        ),
        (
            "Steps",
            (1..)
                .zip(&note.steps)
                .map(|(n, it)| format!("{n}. `{}`{}: {}", it.path, code(&it.symbols), it.role))
                .collect(),
        ),
        (
            "Invariants",
            note.invariants
                .iter()
                .map(|invariant| format!("- {invariant}"))
                .collect(),
        ),
        (
            "Behaviors",
            note.behaviors
                .iter()
                .map(|it| format!("- {}{}: {}", it.concept_id, code(&it.symbols), it.detail))
                .collect(),
        ),
        (
            "Features",
            note.features
                .iter()
                .map(|it| format!("- [[{}]] {}", it.concept_id, it.role))
                .collect(),
        ),
    ];
    for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
        writeln!(out, "\n## {heading}\n\n{}", lines.join("\n"))?;
    }
    Ok(out)
}
