//! Recall at a prompt: the few notes that it is clearly about.

use anyhow::Result;

use super::preamble::quoted;
use super::shown::{ClaimKey, Shown};
use crate::answers::Workspace;
use crate::answers::kb::{excerpt, heading};
use crate::index::Query;
use crate::notebook::matching::gate;
use crate::notebook::usage::Use;
use crate::text;

pub const MAX_RECALLED: usize = 3;
const PAGE_BYTES: usize = 2000;
const EXCERPT_BYTES: usize = 400;

/// Adds what it returns to `shown`, and returns nothing that is already there.
pub fn for_prompt(
    prompt: &str,
    workspace: &Workspace,
    shown: &mut Shown,
) -> Result<Option<String>> {
    let catalog = workspace.catalog()?;
    let checker = workspace.checker();
    let matches = gate::judge(prompt, catalog, catalog.follow_renames(&checker));
    let mut page = String::new();
    let mut left_out = matches.passed().count().saturating_sub(MAX_RECALLED);
    let mut recalled = Vec::new();
    for judgement in matches.passed().take(MAX_RECALLED) {
        // Its slot is not refilled: a repeated prompt must add nothing.
        if shown.has_note(catalog.card(judgement.note).id) {
            continue;
        }
        let Some(note) = catalog.load(judgement.note) else {
            continue;
        };
        let report = checker.report(&note);
        if report.is_inactive() {
            continue;
        }
        let query = Query::parse(&matches.matched_words(judgement));
        let lines = excerpt(&report, &query, EXCERPT_BYTES);
        let mut entry = format!("- {}\n", heading(&note));
        for (_, line) in &lines {
            entry += &format!("  {line}\n");
        }
        if !page.is_empty() && page.len() + entry.len() > PAGE_BYTES {
            left_out += 1;
            continue;
        }
        page += &text::clip(&entry, PAGE_BYTES);
        recalled.push(note.id.clone());
        shown.add_note(&note);
        for (part, _) in &lines {
            shown.add_claim(ClaimKey::of_part(&note, *part));
        }
    }
    if recalled.is_empty() {
        return Ok(None);
    }
    workspace.notebook.note_use(&Use::Prompt(recalled));
    if left_out > 0 {
        page += &format!("+{left_out} more: coldstart kb search\n");
    }
    Ok(Some(quoted(&page)))
}
