//! `kb view`: the notebook as one page.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::notes::{Describer, PageNote};
use super::{Header, PageFile, files_shown, html};
use crate::answers::{Answer, NotFound, Workspace};
use crate::notebook::matching::search::SearchTable;
use crate::notebook::sharing::Standing;
use crate::repo::RepoPath;
use crate::text::count;

#[derive(Serialize)]
pub struct Viewer {
    pub path: PathBuf,
    /// Without those that were withdrawn.
    notes: usize,
}

/// `templates/viewer/notebook-data.js` states the same shape.
#[derive(Serialize)]
struct ViewerData<'a> {
    #[serde(flatten)]
    header: Header,
    shared: bool,
    files: Vec<&'a RepoPath>,
    /// Latest first.
    notes: &'a [PageNote],
    search: SearchTable,
}

pub fn view(workspace: &Workspace) -> Result<Viewer> {
    ensure!(
        workspace.notebook.exists(),
        NotFound(workspace.no_notebook())
    );
    let index = workspace.index()?;
    let mark = PageFile::Viewer.mark(workspace)?;
    let all = workspace.notes()?;
    let mut latest_first = Vec::from_iter(&all.all);
    latest_first.sort_by(|a, b| b.updated.cmp(&a.updated));
    let mut describer = Describer::new(workspace, &all, index);
    let notes: Vec<PageNote> = latest_first
        .into_iter()
        .map(|note| describer.describe(note))
        .collect();
    let files = files_shown(index, notes.iter().map(|note| &note.card));
    let page = html::NOTEBOOK.filled(&ViewerData {
        header: Header::new(workspace, PageFile::Viewer.link_to_other(workspace)),
        shared: Standing::of(workspace.repo()).shares(),
        files: files.into_iter().map(|file| index.path(file)).collect(),
        notes: &notes,
        search: describer.search_table()?,
    })?;
    PageFile::Viewer.write(workspace, &mark, &page)?;
    Ok(Viewer {
        path: PageFile::Viewer.path(workspace).path().to_owned(),
        notes: all.active().count(),
    })
}

impl Answer for Viewer {}

impl fmt::Display for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "kb view: {} in {}",
            count(self.notes, "note"),
            self.path.display()
        )
    }
}
