//! Recall at the moment of need: the claims on a file that the agent has just read or edited.

use std::collections::BTreeSet;

use anyhow::Result;

use super::preamble::quoted;
use super::shown::{ClaimKey, Shown};
use crate::answers::Workspace;
use crate::answers::kb::{claim_line, short, tags, with_rivals};
use crate::notebook::usage::Use;
use crate::notebook::{Checker, Claim, Note, NoteType, Notes, Part, Verdict};
use crate::repo::RepoPath;
use crate::session::event::Lines;
use crate::session::evidence::RepoTouch;

/// For one file's claims. With the wrapper, a reply is about 600 bytes.
const FILE_BYTES: usize = 480;
const CLAIM_BYTES: usize = 240;
const MAX_FILES: usize = 4;
const TYPE_ORDER: [NoteType; 3] = [NoteType::Lesson, NoteType::File, NoteType::Flow];

/// What is said about one file.
struct FileSection {
    text: String,
    note_ids: Vec<String>,
}

struct UnshownClaim<'a> {
    note: &'a Note,
    key: ClaimKey,
    line: String,
    is_stale: bool,
}

/// Adds what it returns to `shown`.
pub fn for_touches(
    touches: &[RepoTouch],
    workspace: &Workspace,
    shown: &mut Shown,
) -> Result<Option<String>> {
    if touches.iter().all(|touch| is_served(touch, shown)) {
        return Ok(None);
    }
    let catalog = workspace.catalog()?;
    let checker = workspace.checker();
    let mut sections = Vec::new();
    for touch in touches {
        if sections.len() == MAX_FILES {
            break;
        }
        if is_served(touch, shown) {
            continue;
        }
        let notes = catalog.notes_on([&touch.path], &checker);
        if let Some(section) = serve(touch, &notes, &checker, shown) {
            sections.push(section);
        }
    }
    if sections.is_empty() {
        return Ok(None);
    }
    let mut page = String::new();
    for section in sections {
        page += &section.text;
        workspace.notebook.note_use(&Use::File(section.note_ids));
    }
    Ok(Some(quoted(&page)))
}

/// A file is served once. A later part of a large one may still hold something new.
fn is_served(touch: &RepoTouch, shown: &Shown) -> bool {
    match touch.access.lines() {
        Some(lines) => shown.has_range(&touch.path, lines),
        None => shown.has_file(&touch.path),
    }
}

fn serve(
    touch: &RepoTouch,
    notes: &Notes,
    checker: &Checker,
    shown: &mut Shown,
) -> Option<FileSection> {
    let mut claims: Vec<UnshownClaim> = notes
        .active()
        .flat_map(|note| unshown_claims(note, touch, checker, shown))
        .collect();
    if touch.access.lines().is_none() {
        shown.add_file(&touch.path);
    }
    if claims.is_empty() {
        return None;
    }
    claims.sort_by_key(|claim| {
        let type_order = TYPE_ORDER.iter().position(|&it| it == claim.note.note_type);
        (touch.is_edit() && !claim.is_stale, type_order)
    });
    let (mut text, listed) = list_what_fits(&claims);
    let mut note_ids = BTreeSet::new();
    for claim in listed {
        note_ids.insert(&claim.note.id);
        shown.add_claim(claim.key.clone());
        if claim.note.note_type != NoteType::Flow && shown.has_every_claim_of(claim.note) {
            shown.add_note(claim.note);
        }
    }
    let left_out = claims.len() - listed.len();
    if left_out > 0 {
        text += &format!("+{left_out} more: coldstart kb lookup on the file\n");
        // Reading the same lines again must not bring the rest, piece by piece.
        if let Some(lines) = touch.access.lines() {
            shown.add_range(&touch.path, lines);
        }
    }
    Some(FileSection {
        text: format!("On {}:\n{text}", short(&touch.path.to_string(), 200)),
        note_ids: note_ids.into_iter().cloned().collect(),
    })
}

/// The list, and the claims in it. The first is always among them.
fn list_what_fits<'a>(claims: &'a [UnshownClaim<'a>]) -> (String, &'a [UnshownClaim<'a>]) {
    let mut text = String::new();
    let mut last_id = None;
    for (place, claim) in claims.iter().enumerate() {
        let note = claim.note;
        let mut addition = String::new();
        if last_id != Some(&note.id) {
            addition += &format!("- {} ({})\n", note.sort_name(), tags(note));
        }
        addition += &format!("  {}\n", claim.line);
        if place > 0 && text.len() + addition.len() > FILE_BYTES {
            return (text, &claims[..place]);
        }
        text += &addition;
        last_id = Some(&note.id);
    }
    (text, claims)
}

fn unshown_claims<'a>(
    note: &'a Note,
    touch: &RepoTouch,
    checker: &Checker,
    shown: &Shown,
) -> Vec<UnshownClaim<'a>> {
    let mut unshown = Vec::new();
    for (claim, verdict) in checker.claims_on(note, &touch.path) {
        let key = ClaimKey::of_claim(note, &claim);
        if shown.has_claim(&key) {
            continue;
        }
        if let Some(lines) = touch.access.lines()
            && !is_within(&claim, &touch.path, lines, checker)
        {
            continue;
        }
        let Some(line) = line_of(note, &claim, &verdict, checker) else {
            continue;
        };
        // Half of a dispute would read as settled.
        let room = if note.is_disputed() { 2 } else { 1 } * (FILE_BYTES - 60);
        unshown.push(UnshownClaim {
            note,
            key,
            line: short(&line, room),
            is_stale: verdict.state.is_stale(),
        });
    }
    unshown.dedup_by(|a, b| a.key == b.key);
    unshown
}

/// `None` for a claim that has no words of its own.
fn line_of(note: &Note, claim: &Claim, verdict: &Verdict, checker: &Checker) -> Option<String> {
    match (note.note_type, claim.part) {
        (NoteType::File, Part::Anchor) => None,
        (NoteType::File, _) => Some(claim_line(claim, verdict, CLAIM_BYTES)),
        (_, Part::Step(number)) => {
            let step = format!("{}, step {number}: {}", note.title, claim.text);
            let text = with_rivals(&step, &claim.rivals, CLAIM_BYTES);
            Some(format!("{verdict} {text}"))
        }
        _ => {
            let report = checker.report(note);
            let gist = format!("{}: {}", note.title, note.gist().unwrap_or_default());
            let text = with_rivals(&gist, &note.rivals_of_text(), CLAIM_BYTES);
            Some(format!("{} {text}", report.label()))
        }
    }
}

/// A claim whose symbols cannot be placed is about the whole file.
fn is_within(claim: &Claim, path: &RepoPath, (first, last): Lines, checker: &Checker) -> bool {
    if claim.symbols.is_empty() {
        return true;
    }
    let source = checker.source(path);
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
