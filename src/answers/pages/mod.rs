//! The two HTML pages for people: the notebook's viewer and the repository's graph. Once written,
//! each follows the notes and the code.

mod card;
mod file;
pub mod graph;
mod html;
mod notes;
mod reach;
pub mod view;

use chrono::{SecondsFormat, Utc};
use serde::Serialize;

use super::Workspace;
use crate::index::{FileId, Index};
use crate::repo::RepoPath;
use card::Card;
use file::PageFile;

/// What both pages say at the top. `templates/viewer/page.js` states the same shape.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    name: String,
    checked: String,
    /// The address of the other page, if that has been written.
    #[serde(skip_serializing_if = "Option::is_none")]
    other_page: Option<&'static str>,
}

impl Header {
    fn new(workspace: &Workspace, other_page: Option<&'static str>) -> Header {
        let name = workspace.repo().root().file_name().unwrap_or_default();
        Header {
            name: name.to_string_lossy().into_owned(),
            checked: now(),
            other_page,
        }
    }
}

pub fn exist(workspace: &Workspace) -> bool {
    PageFile::Viewer.exists(workspace) || PageFile::Graph.exists(workspace)
}

/// Writes again the pages that exist and are behind. The notes are safe whatever happens here.
pub fn follow(workspace: &Workspace) {
    rewrite(workspace, |page| page.is_behind(workspace));
}

/// The same whether or not they are behind, for a command that checks every note anyway.
pub fn refresh(workspace: &Workspace) {
    rewrite(workspace, |_| true);
}

fn rewrite(workspace: &Workspace, is_due: impl Fn(PageFile) -> bool) {
    if PageFile::Viewer.exists(workspace) && is_due(PageFile::Viewer) {
        let _ = view::view(workspace);
    }
    if PageFile::Graph.exists(workspace) && is_due(PageFile::Graph) {
        let _ = graph::refresh_notes(workspace);
    }
}

fn now() -> String {
    Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// What both pages count as files: the code, and whatever else has a note.
fn files_shown<'a>(index: &Index, cards: impl Iterator<Item = &'a Card>) -> Vec<FileId> {
    let code = index.files().filter(|&file| index.role(file).is_code);
    let places = cards.flat_map(|card| &card.places);
    let noted = places.filter_map(|path| index.find(&RepoPath::new(path)?));
    let mut files: Vec<FileId> = code.chain(noted).collect();
    files.sort_by_key(|&file| index.path_order(file));
    files.dedup();
    files
}
