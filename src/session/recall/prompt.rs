//! Recall at a prompt: the few notes that it is clearly about.

use anyhow::Result;

use super::RecallState;
use super::claims::Said;
use super::entry::Entry;
use super::judge::judge;
use super::preamble::quoted;
use super::shown::{ClaimKey, Shown};
use crate::answers::Workspace;
use crate::answers::kb::briefing::Briefing;
use crate::index::Query;
use crate::notebook::matching::gate::MAX_JUDGED;
use crate::notebook::usage::Use;
use crate::notebook::{Checker, Note};
use crate::text;

pub const MAX_RECALLED: usize = 3;
/// Some may only repeat others.
const MAX_READ: usize = 12;
const PAGE_BYTES: usize = 2000;

/// Adds what it returns to what was shown, and returns nothing that is already there.
pub fn for_prompt(
    prompt: &str,
    workspace: &Workspace,
    checker: &Checker,
    state: &mut RecallState,
) -> Result<Option<String>> {
    let catalog = workspace.catalog()?;
    let mut judgements = judge(prompt, workspace, checker)?;
    if state.task.add_prompt(prompt, &judgements, catalog) {
        state.shown.reconsider();
    }
    state.arrivals.end_task();
    judgements.retain(|judgement| judgement.passes());
    let mut page = String::new();
    let mut said = Said::default();
    let mut slots = MAX_RECALLED;
    let mut left_out = 0;
    let mut recalled = Vec::new();
    let mut has_rules = false;
    for (rank, judgement) in judgements.iter().enumerate() {
        if slots == 0 || rank == MAX_READ {
            left_out += judgements.len() - rank;
            break;
        }
        let Some(note) = catalog.load(judgement.note) else {
            continue;
        };
        let report = checker.report(&note);
        if report.is_inactive() {
            continue;
        }
        let entry = Entry::of(
            &report,
            &Query::parse(&judgement.matched_words()),
            &state.shown,
        );
        let is_repeat = entry.parts.iter().all(|(_, words)| said.has(words, &note));
        slots -= usize::from(!is_repeat);
        for (_, words) in &entry.parts {
            said.add(words, &note);
        }
        // Its slot is not refilled: a repeated prompt must add nothing.
        if entry.text.is_empty() {
            continue;
        }
        if !is_repeat {
            if !page.is_empty() && page.len() + entry.text.len() > PAGE_BYTES {
                left_out += 1;
                continue;
            }
            page += &text::clip(&entry.text, PAGE_BYTES);
            recalled.push(note.id.clone());
            has_rules |= note.is_rule();
            if !judgement.is_asked_for() && !state.task.has_opened(&note) {
                let files = report.claims.iter().filter_map(|(_, it)| it.place());
                state.arrivals.add(&note, files);
            }
        }
        state.shown.add_note(&note);
        for (part, _) in entry.parts {
            state.shown.add_claim(ClaimKey::of_part(&note, part));
        }
    }
    if recalled.is_empty() {
        return Ok(None);
    }
    workspace.notebook.note_use(&Use::Prompt(recalled));
    if left_out > 0 {
        let is_cut = judgements.len() == MAX_JUDGED;
        let more = if is_cut { "or more" } else { "more" };
        page += &format!("+{left_out} {more}: coldstart kb search\n");
    }
    Ok(Some(quoted(&page, has_rules)))
}

/// What the agent searches for tells of its task too. It recalls nothing by itself.
pub fn note_search(
    query: &str,
    workspace: &Workspace,
    checker: &Checker,
    state: &mut RecallState,
) -> Result<()> {
    let judgements = judge(query, workspace, checker)?;
    if state.task.add_search(&judgements, workspace.catalog()?) {
        state.shown.reconsider();
    }
    Ok(())
}

/// For a rule that the user states and the notebook has. The same words may also say its opposite.
pub fn for_repeated_rule(note: Note, checker: &Checker, shown: &mut Shown) -> String {
    let notes = [note];
    shown.add_whole(&notes);
    let entry = Briefing::of(&notes, PAGE_BYTES, checker).text;
    quoted(
        &format!(
            "This is noted already. If the user has changed it, write it again with a line `id: ID`:\n{entry}"
        ),
        true,
    )
}
