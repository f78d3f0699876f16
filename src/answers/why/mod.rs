//! `why`: what the notebook, the documents and the commits say of one file or symbol.

mod commits;
mod documents;
mod follow;
mod notes;

use std::fmt;

use anyhow::{Result, bail};
use serde::Serialize;

use super::room::Room;
use super::{Answer, NotFound, Workspace, gs};
use crate::history::version::Version;
use crate::index::{FileId, Index};
use crate::lang::Symbol;
use crate::repo::RepoPath;
use crate::text::{self, clip, count, shell_word};
use commits::{Changes, ShownCommit};
use documents::Passage;
use notes::ShownNote;

const PAGE_BYTES: usize = 2500;
const NOTES_BYTES: usize = 1000;
const DOCUMENTS_BYTES: usize = 700;
/// For the headings and the lines that say what was left out, besides the names in them.
const FRAME_BYTES: usize = 330;
const NAME_BYTES: usize = 200;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reasons {
    path: RepoPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol: Option<String>,
    notes: Vec<ShownNote>,
    documents: Vec<Passage>,
    commits: Vec<ShownCommit>,
    omitted: Omitted,
    /// What could not be searched.
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'static str>,
}

/// How many of each did not fit.
#[derive(Default, Serialize)]
struct Omitted {
    notes: usize,
    documents: usize,
    commits: usize,
}

pub fn why(workspace: &Workspace, typed_file: &str, typed_symbol: Option<&str>) -> Result<Reasons> {
    let (index, history) = workspace.index_beside_history(Workspace::index_for_query, |it| it)?;
    let file = gs::locate_file(workspace, index, typed_file)?;
    let path = index.path(file);
    let symbol = typed_symbol
        .map(|it| one_symbol(index, file, it))
        .transpose()?;
    let name = symbol.as_deref();
    let repo = workspace.repo();
    let (changes, mut documents) = std::thread::scope(|scope| {
        let search = scope.spawn(|| documents::naming(index, file, name));
        let changes = match name {
            Some(name) => {
                let present = Version::of_text(path, index.text(file));
                Changes::of_symbol(repo, &history, present, name)
            }
            None => Changes::of_file(repo, &history, path),
        };
        (changes, search.join().unwrap_or_default())
    });
    let mut notes = notes::on(workspace, path, name);

    let names = 3 * shown_path(path).len() + name.map_or(0, |it| clip(it, NAME_BYTES).len());
    let mut room = Room::new(PAGE_BYTES - FRAME_BYTES - names);
    let omitted_notes = keep_what_fits(&mut notes, NOTES_BYTES, &mut room);
    let omitted_documents = keep_what_fits(&mut documents, DOCUMENTS_BYTES, &mut room);
    let (commits, omitted_commits) = changes.choose(&mut room);
    Ok(Reasons {
        path: path.clone(),
        notes,
        documents,
        commits,
        omitted: Omitted {
            notes: omitted_notes,
            documents: omitted_documents,
            commits: omitted_commits,
        },
        limit: changes.limit,
        symbol,
    })
}

/// Its qualified name.
fn one_symbol(index: &Index, file: FileId, typed: &str) -> Result<String> {
    let symbols = index.symbols(file);
    let path = index.path(file);
    let mut meant = Symbol::meant_by(typed, symbols.iter().map(|it| it.qualified.as_str()));
    meant.sort_unstable();
    meant.dedup();
    let known = symbols.iter().flat_map(|it| [it.name(), &it.qualified]);
    let problem = match (meant.as_slice(), text::closest(typed, known).as_slice()) {
        ([only], _) => return Ok((*only).to_owned()),
        ([], []) => format!("{path} does not define `{typed}`; `coldstart gs` lists what it does"),
        ([], near) => format!(
            "{path} does not define `{typed}`; did you mean {}?",
            near.join(" or ")
        ),
        (several, _) => format!(
            "{path} has several `{typed}`; name one: {}",
            text::list_some(several, 12)
        ),
    };
    bail!(NotFound(text::one_line(&problem)))
}

/// Returns how many were dropped.
fn keep_what_fits(parts: &mut Vec<impl fmt::Display>, most: usize, room: &mut Room) -> usize {
    let all = parts.len();
    let mut own = Room::new(most);
    parts.retain(|part| own.take(part) && room.take(part));
    all - parts.len()
}

/// As a word for the shell, unless that would crowd the page.
fn shown_path(path: &RepoPath) -> String {
    clip(&shell_word(path.as_str()), NAME_BYTES).into_owned()
}

impl Answer for Reasons {}

impl fmt::Display for Reasons {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = shown_path(&self.path);
        match &self.symbol {
            Some(symbol) => writeln!(f, "why {path} {}", clip(symbol, NAME_BYTES))?,
            None => writeln!(f, "why {path}")?,
        }
        let omitted = &self.omitted;
        for note in &self.notes {
            write!(f, "{note}")?;
        }
        if omitted.notes > 0 {
            writeln!(
                f,
                "+{}: coldstart kb lookup {path}",
                count(omitted.notes, "note")
            )?;
        }
        for passage in &self.documents {
            write!(f, "{passage}")?;
        }
        if omitted.documents > 0 {
            writeln!(f, "+{} naming it", count(omitted.documents, "document"))?;
        }
        for commit in &self.commits {
            write!(f, "{commit}")?;
        }
        if omitted.commits > 0 {
            writeln!(
                f,
                "+{}: git log --follow -- {path}",
                count(omitted.commits, "commit")
            )?;
        }
        match self.limit {
            Some(limit) => writeln!(f, "{limit}"),
            None if self.commits.is_empty() && omitted.commits == 0 => {
                writeln!(f, "No commit has it yet.")
            }
            None => Ok(()),
        }
    }
}
