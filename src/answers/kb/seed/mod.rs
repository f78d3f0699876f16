//! `capture --seed`: a short worklist from which an agent writes a repository's first notes.

mod item;
mod survey;

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use crate::answers::{Answer, Workspace};
use crate::notebook::Note;
use crate::text::count;
use item::Item;
use survey::Survey;

const TEMPLATE: &str = include_str!("../../../../templates/seed-request.md");
const PAGES: usize = 3;
/// Of each sort, on one page.
const FILES: usize = 3;
const REVERTS: usize = 2;
const PAIRS: usize = 2;

#[derive(Serialize)]
pub struct Worklist {
    items: Vec<String>,
    next_page: Option<usize>,
}

/// An item keeps its page whatever is noted, so that writing notes makes no later item skip a turn.
/// A page with nothing left gives way to the next.
pub fn worklist(workspace: &Workspace, page: usize) -> Result<Worklist> {
    let survey = Survey::take(workspace)?;
    let notes = workspace.notebook.load()?;
    let notes: Vec<&Note> = notes.active().collect();
    let checker = workspace.checker();
    let mut open_pages = (page..=PAGES).filter_map(|number| {
        let mut items = items_of_page(&survey, number - 1);
        items.retain(|item| !notes.iter().any(|note| item.is_covered_by(note, &checker)));
        (!items.is_empty()).then_some((number, items))
    });
    let (_, items) = open_pages.next().unwrap_or_default();
    Ok(Worklist {
        items: items.iter().map(|item| item.to_string()).collect(),
        next_page: open_pages.next().map(|(number, _)| number),
    })
}

fn items_of_page(survey: &Survey, earlier_pages: usize) -> Vec<&Item> {
    let mut items = Vec::new();
    for (list, each) in [
        (std::slice::from_ref(&survey.building), 1),
        (&survey.fixed, FILES),
        (&survey.reverts, REVERTS),
        (&survey.pairs, PAIRS),
    ] {
        items.extend(list.iter().skip(earlier_pages * each).take(each));
    }
    items
}

/// What there is to start from, in a sentence.
pub fn findings(workspace: &Workspace) -> Result<String> {
    let survey = Survey::take(workspace)?;
    if survey.commits == 0 {
        return Ok("Found no history to read.".to_owned());
    }
    let mut found = Vec::new();
    for (list, one, several) in [
        (
            &survey.fixed,
            "file that is often fixed",
            "files that are often fixed",
        ),
        (
            &survey.reverts,
            "revert with its reason",
            "reverts with their reasons",
        ),
        (
            &survey.pairs,
            "pair of files that change together",
            "pairs of files that change together",
        ),
    ] {
        match list.len() {
            0 => {}
            1 => found.push(format!("1 {one}")),
            number => found.push(format!("{number} {several}")),
        }
    }
    let commits = count(survey.commits, "commit");
    if found.is_empty() {
        return Ok(format!("Read {commits}."));
    }
    Ok(format!("Read {commits}, and found {}.", found.join(", ")))
}

impl Answer for Worklist {}

impl fmt::Display for Worklist {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.items.is_empty() {
            return writeln!(
                f,
                "Nothing is left to seed. Hooks ask for further notes as you work."
            );
        }
        f.write_str(&TEMPLATE.replacen("{{WORKLIST}}", self.items.concat().trim_end(), 1))?;
        match self.next_page {
            Some(page) => writeln!(f, "Then go on: coldstart capture --seed --page {page}"),
            None => writeln!(f, "This is the last page."),
        }
    }
}
