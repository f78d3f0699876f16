//! `gs FOLDER`: a map of its parts, each with its most used symbols and its notes.

mod parts;
mod usage;

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Result, bail};
use serde::Serialize;

use super::name_filter::NameFilter;
use crate::answers::kb::{NoteMention, short};
use crate::answers::room::Room;
use crate::answers::{NotFound, Workspace};
use crate::index::{FileId, Index};
use crate::notebook::address::WHOLE_REPOSITORY;
use crate::notebook::{Checker, Note, NoteType};
use crate::repo::RepoPath;
use crate::text::{self, count, list_some};
use parts::Part;

const PAGE_BYTES: usize = 4000;
const NOTES_BYTES: usize = 1400;
/// For the first and the last lines, besides the folder's name.
const FRAME_BYTES: usize = 400;
const SYMBOLS_SHOWN: usize = 5;
const NOTES_OF_A_PART: usize = 2;
const NOTES_OF_THE_FOLDER: usize = 3;
const SUMMARY_BYTES: usize = 140;
const OTHERS_NAMED: usize = 8;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Map {
    folder: String,
    files: usize,
    /// Those that apply to all of it.
    notes: Vec<MapNote>,
    parts: Vec<ShownPart>,
    /// The parts that did not fit, or have no code.
    other_parts: Vec<String>,
    omitted_notes: usize,
}

#[derive(Serialize)]
struct ShownPart {
    /// As a [`Part`] has it.
    path: String,
    files: usize,
    /// The most used first.
    symbols: Vec<String>,
    notes: Vec<MapNote>,
    /// From the mapped folder.
    #[serde(skip)]
    name: String,
}

#[derive(Serialize)]
struct MapNote {
    #[serde(flatten)]
    mention: NoteMention,
    #[serde(skip)]
    line: String,
}

/// With no `folder`, of the repository.
pub fn map(workspace: &Workspace, folder: Option<&RepoPath>, filter: &NameFilter) -> Result<Map> {
    let index = workspace.index_for_query()?;
    let prefix = folder
        .map(|it| format!("{}/", it.as_str()))
        .unwrap_or_default();
    let mut files: Vec<FileId> = index.files().collect();
    files.retain(|&it| index.path_order(it).starts_with(prefix.as_bytes()));
    if let Some(folder) = folder.filter(|_| files.is_empty()) {
        bail!(NotFound(format!(
            "{folder} has no indexed file, being empty, binary or ignored by git; list it directly"
        )));
    }
    let mut map = Map {
        folder: folder.map_or(WHOLE_REPOSITORY, RepoPath::as_str).to_owned(),
        files: files.len(),
        notes: Vec::new(),
        parts: Vec::new(),
        other_parts: Vec::new(),
        omitted_notes: 0,
    };
    let parts = parts::divide(index, &prefix, files);
    let notes_bytes = map.add_parts(index, &parts, &prefix, filter, workspace.notebook.exists());
    // An unreadable notebook has none.
    let notes = workspace.notebook.load().unwrap_or_default();
    let mut notes: Vec<&Note> = notes.active().collect();
    notes.sort_by(|a, b| {
        (!a.is_rule(), a.note_type != NoteType::Lesson, &a.id).cmp(&(
            !b.is_rule(),
            b.note_type != NoteType::Lesson,
            &b.id,
        ))
    });
    map.add_notes(&notes, folder, &workspace.checker(), Room::new(notes_bytes));
    Ok(map)
}

impl Map {
    /// Returns how many bytes are left for notes.
    fn add_parts(
        &mut self,
        index: &Index,
        parts: &[Part],
        prefix: &str,
        filter: &NameFilter,
        has_notes: bool,
    ) -> usize {
        let reserved = if has_notes { NOTES_BYTES } else { 0 };
        let mut left = (PAGE_BYTES - FRAME_BYTES - reserved).saturating_sub(2 * prefix.len());
        for (part, symbols) in
            parts
                .iter()
                .zip(usage::most_used(index, parts, filter, SYMBOLS_SHOWN))
        {
            let shown = ShownPart {
                name: part.path[prefix.len()..].to_owned(),
                path: part.path.clone(),
                files: part.files.len(),
                symbols,
                notes: Vec::new(),
            };
            let says_something =
                shown.files > 1 || !shown.symbols.is_empty() || part.source_files > 0;
            match left
                .checked_sub(shown.to_string().len())
                .filter(|_| says_something)
            {
                Some(rest) => {
                    left = rest;
                    self.parts.push(shown);
                }
                None => self.other_parts.push(shown.name),
            }
        }
        self.parts.sort_by(|a, b| a.path.cmp(&b.path));
        left + reserved
    }

    /// Each note stands once, and every part gets its first before any gets a second.
    fn add_notes(
        &mut self,
        notes: &[&Note],
        folder: Option<&RepoPath>,
        checker: &Checker,
        mut room: Room,
    ) {
        let mut shown = BTreeSet::new();
        let mut take = |note: &Note, list: &mut Vec<MapNote>| {
            let entry = MapNote::of(note, checker);
            if room.take(&format!("  {}\n", entry.line)) {
                list.push(entry);
            }
        };
        let within: Vec<&Note> = notes
            .iter()
            .copied()
            .filter(|it| is_within(it, folder, checker))
            .collect();
        let (overall, local): (Vec<&Note>, Vec<&Note>) =
            within.iter().partition(|it| applies_to_all(it, folder));
        for note in overall.into_iter().take(NOTES_OF_THE_FOLDER) {
            take(note, &mut self.notes);
        }
        for _ in 0..NOTES_OF_A_PART {
            for part in &mut self.parts {
                let next = local
                    .iter()
                    .find(|it| !shown.contains(&it.id) && part.has(it, checker));
                if let Some(note) = next {
                    shown.insert(&note.id);
                    take(note, &mut part.notes);
                }
            }
        }
        let on_parts: usize = self.parts.iter().map(|it| it.notes.len()).sum();
        self.omitted_notes = within.len() - on_parts - self.notes.len();
    }
}

/// `place` is a file, a folder, or with none the repository.
fn is_within(note: &Note, place: Option<&RepoPath>, checker: &Checker) -> bool {
    let Some(place) = place else {
        return true;
    };
    let is_there = |path: &&str| {
        let rest = path.strip_prefix(place.as_str());
        rest.is_some_and(|it| it.is_empty() || it.starts_with('/'))
    };
    let applies = !note.applies_everywhere()
        && (note.applies_at(place) || checker.applies_within(note, place));
    applies || note.paths().iter().any(is_there)
}

fn applies_to_all(note: &Note, folder: Option<&RepoPath>) -> bool {
    match folder {
        Some(folder) => note.applies_at(folder),
        None => note.applies_everywhere(),
    }
}

impl ShownPart {
    fn has(&self, note: &Note, checker: &Checker) -> bool {
        let Some(folder) = self.path.strip_suffix("/*") else {
            return is_within(note, RepoPath::new(&self.path).as_ref(), checker);
        };
        let named = note
            .paths()
            .into_iter()
            .chain(note.applies_to.iter().map(String::as_str));
        named
            .filter_map(RepoPath::new)
            .any(|it| it.folder() == folder && !checker.repo().absolute(&it).is_dir())
    }
}

impl MapNote {
    fn of(note: &Note, checker: &Checker) -> MapNote {
        let mention = NoteMention::of(note, checker);
        let line = match note.file().filter(|_| note.note_type == NoteType::File) {
            Some(file) => {
                let label = checker.report(note).label();
                let text = note.gist().or(note.texts().next()).unwrap_or_default();
                let text = short(text, SUMMARY_BYTES);
                format!(
                    "{}: {label} {text} (kb show {})",
                    text::escaped(file.name()),
                    note.id
                )
            }
            None => mention.to_string(),
        };
        MapNote { mention, line }
    }
}

impl fmt::Display for ShownPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", text::escaped(&self.name))?;
        if self.files > 1 {
            write!(f, " ({})", self.files)?;
        }
        if !self.symbols.is_empty() {
            write!(f, ": {}", text::one_line(&self.symbols.join(", ")))?;
        }
        writeln!(f)?;
        for note in &self.notes {
            writeln!(f, "  {}", note.line)?;
        }
        Ok(())
    }
}

impl fmt::Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = count(self.files, "file");
        let folder = text::shell_word(&self.folder);
        writeln!(
            f,
            "{folder}: {files}. Parts (files): most used symbols, by name"
        )?;
        for note in &self.notes {
            writeln!(f, "{}", note.line)?;
        }
        for part in &self.parts {
            write!(f, "{part}")?;
        }
        if !self.other_parts.is_empty() {
            let names = self
                .other_parts
                .iter()
                .map(|it| short(&text::escaped(it), 30));
            writeln!(f, "Also: {}", list_some(names, OTHERS_NAMED))?;
        }
        if self.omitted_notes > 0 {
            writeln!(
                f,
                "+{}: gs or kb lookup of a part",
                count(self.omitted_notes, "note")
            )?;
        }
        Ok(())
    }
}
