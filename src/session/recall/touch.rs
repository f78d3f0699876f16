//! Recall at the moment of need: the claims on a file that the agent has just read or edited.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{claim_key, quoted};
use crate::answers::Workspace;
use crate::answers::kb::{claim_line, short};
use crate::notebook::usage::Use;
use crate::notebook::{Checker, Claim, Note, NoteType, Notes, Part, Verdict};
use crate::repo::RepoPath;
use crate::session::{Access, Lines};

/// For one file's claims. With the wrapper, a reply is about 600 bytes.
const FILE_BYTES: usize = 480;
const CLAIM_BYTES: usize = 240;
const MAX_FILES: usize = 4;

struct Entry<'a> {
    note: &'a Note,
    key: String,
    line: String,
    is_stale: bool,
}

/// Adds what it returns to `shown`.
pub fn for_touches(
    touches: &[(RepoPath, Access)],
    workspace: &Workspace,
    shown: &mut BTreeSet<String>,
) -> Result<Option<String>> {
    let unserved: Vec<_> = touches
        .iter()
        .filter(|(path, access)| {
            matches!(access, Access::Read(Some(_))) || !shown.contains(&file_key(path))
        })
        .collect();
    if unserved.is_empty() {
        return Ok(None);
    }
    let (catalog, checker) = (workspace.catalog()?, workspace.checker());
    let (sections, recalled): (String, Vec<Vec<String>>) = unserved
        .into_iter()
        .filter_map(|(path, access)| {
            section(
                path,
                *access,
                &catalog.notes_on([path], &checker),
                &checker,
                shown,
            )
        })
        .take(MAX_FILES)
        .collect();
    recalled
        .into_iter()
        .for_each(|ids| workspace.notebook.note_use(&Use::File(ids)));
    Ok((!sections.is_empty()).then(|| quoted(&sections)))
}

/// With the ids of the notes in it.
fn section(
    path: &RepoPath,
    access: Access,
    notes: &Notes,
    checker: &Checker,
    shown: &mut BTreeSet<String>,
) -> Option<(String, Vec<String>)> {
    let lines = if let Access::Read(lines) = access {
        lines
    } else {
        None
    };
    let mut entries: Vec<Entry> = notes
        .active()
        .flat_map(|note| entries_of(note, path, lines, checker, shown))
        .collect();
    // A file is served once. A later part of a large one may still hold something new.
    if lines.is_none() && !shown.insert(file_key(path)) {
        return None;
    }
    let type_order = |entry: &Entry| {
        [NoteType::Lesson, NoteType::File, NoteType::Flow]
            .iter()
            .position(|&it| it == entry.note.note_type)
    };
    entries.sort_by_key(|entry| (access == Access::Edit && !entry.is_stale, type_order(entry)));
    let (mut text, mut listed, mut named): (String, usize, Option<&str>) = (String::new(), 0, None);
    for entry in &entries {
        let heading = if named == Some(&entry.note.id) {
            String::new()
        } else {
            format!("- {} (id {})\n", entry.note.sort_name(), entry.note.id)
        };
        let addition = format!("{heading}  {}\n", entry.line);
        if listed > 0 && text.len() + addition.len() > FILE_BYTES {
            break;
        }
        (text, listed, named) = (text + &addition, listed + 1, Some(entry.note.id.as_str()));
        shown.insert(entry.key.clone());
        if entry.note.note_type != NoteType::Flow
            && entry
                .note
                .claims()
                .iter()
                .all(|claim| shown.contains(&key_of(entry.note, claim)))
        {
            shown.insert(entry.note.id.clone());
        }
    }
    if listed < entries.len() {
        text += &format!(
            "+{} more: coldstart kb lookup on the file\n",
            entries.len() - listed
        );
        // Reading the same lines again must not bring the rest, piece by piece.
        shown.extend(lines.map(|lines| format!("{}{lines:?}", file_key(path))));
    }
    let ids: BTreeSet<&String> = entries[..listed]
        .iter()
        .map(|entry| &entry.note.id)
        .collect();
    (listed > 0).then(|| {
        (
            format!("On {}:\n{text}", short(&path.to_string(), 200)),
            ids.into_iter().cloned().collect(),
        )
    })
}

fn entries_of<'a>(
    note: &'a Note,
    path: &RepoPath,
    lines: Option<Lines>,
    checker: &Checker,
    shown: &BTreeSet<String>,
) -> Vec<Entry<'a>> {
    if lines.is_some_and(|lines| shown.contains(&format!("{}{lines:?}", file_key(path)))) {
        return Vec::new();
    }
    let is_new = |(claim, _): &(Claim, Verdict)| {
        !shown.contains(&key_of(note, claim))
            && lines.is_none_or(|lines| is_within(claim, path, lines, checker))
    };
    let entry = |(claim, verdict): (Claim, Verdict)| {
        let line = match (note.note_type, claim.part) {
            (NoteType::File, Part::Anchor) => return None,
            (NoteType::File, _) => claim_line(&claim, &verdict, CLAIM_BYTES),
            (_, Part::Step(number)) => {
                format!(
                    "{verdict} {}",
                    short(
                        &format!("{}, step {number}: {}", note.title, claim.text),
                        CLAIM_BYTES
                    )
                )
            }
            _ => format!(
                "{} {}",
                checker.report(note).label(),
                short(
                    &format!("{}: {}", note.title, note.gist().unwrap_or_default()),
                    CLAIM_BYTES
                )
            ),
        };
        Some(Entry {
            note,
            key: key_of(note, &claim),
            line: short(&line, FILE_BYTES - 60),
            is_stale: verdict.state.is_stale(),
        })
    };
    let mut entries: Vec<Entry> = checker
        .claims_on(note, path)
        .into_iter()
        .filter(is_new)
        .filter_map(entry)
        .collect();
    entries.dedup_by(|a, b| a.key == b.key);
    entries
}

/// A claim whose symbols cannot be placed is about the whole file.
fn is_within(claim: &Claim, path: &RepoPath, (first, last): Lines, checker: &Checker) -> bool {
    let source = checker.source(path).filter(|_| !claim.symbols.is_empty());
    let Some(prints) = source.as_ref().and_then(|source| source.fingerprints()) else {
        return true;
    };
    let names = claim.symbols.iter().flat_map(|symbol| prints.named(symbol));
    let mut definitions = names
        .filter_map(|name| prints.get(name))
        .flat_map(|symbol| &symbol.definitions)
        .peekable();
    definitions.peek().is_none()
        || definitions.any(|it| it.first_line <= last && first <= it.last_line)
}

fn key_of(note: &Note, claim: &Claim) -> String {
    claim_key(note, Some(claim.part).filter(|&part| part != Part::Anchor))
}

fn file_key(path: &RepoPath) -> String {
    format!("/{}", path.as_str())
}
