//! `kb view`: the notebook as one page, which is kept up to date from then on.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use chrono::{SecondsFormat, Utc};
use serde::Serialize;

use super::notes::{Describer, PageNote};
use super::{html, name_of};
use crate::answers::{Answer, NotFound, Workspace};
use crate::notebook::sharing::Standing;
use crate::notebook::{hiding, layout};
use crate::repo::{ConfinedPath, RepoPath};
use crate::text::count;

#[derive(Serialize)]
pub struct Viewer {
    pub path: PathBuf,
    notes: usize,
}

#[derive(Serialize)]
struct ViewerData<'a> {
    name: String,
    checked: String,
    shared: bool,
    /// The source, and whatever else has a note.
    files: BTreeSet<&'a str>,
    /// Latest first.
    notes: &'a [PageNote],
}

pub fn view(workspace: &Workspace) -> Result<Viewer> {
    ensure!(
        workspace.notebook.exists(),
        NotFound(workspace.no_notebook())
    );
    let index = workspace.index()?;
    // Before the notes are read, so that a write meanwhile leaves the page marked as behind.
    let mark = format!("{}{} -->\n", mark_of_notes(workspace)?, index.seal());
    let mut all = workspace.notes()?.all;
    all.sort_by(|a, b| b.updated.cmp(&a.updated));
    let mut describer = Describer::new(workspace);
    let notes: Vec<PageNote> = all.iter().map(|note| describer.describe(note)).collect();
    let noted = notes.iter().flat_map(PageNote::paths);
    let noted =
        noted.filter(|path| RepoPath::new(path).is_some_and(|path| index.find(&path).is_some()));
    let source = index
        .files()
        .filter(|&file| index.role(file).is_code && !index.role(file).is_derived);
    let page = html::NOTEBOOK.filled(&ViewerData {
        name: name_of(workspace.repo()),
        checked: Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true),
        shared: Standing::of(workspace.repo()).shares(),
        files: source
            .map(|file| index.path(file).as_str())
            .chain(noted)
            .collect(),
        notes: &notes,
    })?;
    let path = layout::viewer_file(workspace.repo());
    hiding::make_room_for(workspace.repo(), &path)
        .and_then(|()| path.write_disposable((mark + &page).as_bytes()))
        .with_context(|| {
            format!(
                "cannot write {}; check the permissions and the free space",
                path.display()
            )
        })?;
    Ok(Viewer {
        path: path.path().to_owned(),
        notes: notes.len(),
    })
}

/// Writes the page again if there is one and any log has changed. The notes are safe whatever
/// happens here.
pub fn follow_notes(workspace: &Workspace) {
    rewrite_unless_marked(workspace, || mark_of_notes(workspace));
}

/// The same, and also if the code has changed, which the labels rest on.
#[cfg(target_os = "linux")]
pub fn follow_notes_and_code(workspace: &Workspace) {
    rewrite_unless_marked(workspace, || {
        Ok(mark_of_notes(workspace)? + &workspace.index()?.seal())
    });
}

fn rewrite_unless_marked(workspace: &Workspace, mark: impl FnOnce() -> Result<String>) {
    let path = layout::viewer_file(workspace.repo());
    if path.is_file()
        && let Ok(mark) = mark()
        && let Ok(start) = start_of(&path, mark.len())
        && start != mark.as_bytes()
    {
        let _ = view(workspace);
    }
}

fn start_of(file: &ConfinedPath, bytes: usize) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    file.open()?.take(bytes as u64).read_to_end(&mut start)?;
    Ok(start)
}

/// How the page starts.
fn mark_of_notes(workspace: &Workspace) -> Result<String> {
    Ok(format!(
        "<!-- coldstart {} {:x} ",
        env!("CARGO_PKG_VERSION"),
        workspace.notebook.digest(workspace.cache())?
    ))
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
