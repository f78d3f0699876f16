//! Creates and clears a project's `.coldstart/`. It is ours, so it needs no plan and no receipt.

use std::io;

use anyhow::{Context, Result};

use super::wiring::SetupScope;
use crate::answers;
use crate::notebook::{Notebook, layout, sharing};
use crate::repo::{CAPTURE_IGNORE_FILE, Repo};

const CAPTURE_IGNORE: &str = include_str!("../../templates/coldstartignore");

/// How much goes, besides the sessions and the cache.
#[derive(Clone, Copy, PartialEq)]
pub enum Removal {
    KeepingNotebook,
    WithEmptyNotebook,
    /// The notes, the backups and the user's ignore rules too.
    Everything,
}

/// Returns a sentence on how the notebook stands.
pub fn create(repo: &Repo, share: bool) -> Result<String> {
    let notebook_status = sharing::start(repo, share)?;
    create_files(repo)
        .with_context(|| format!("cannot write in {}", repo.state_dir().display()))?;
    restrict_copies(repo);
    Ok(notebook_status)
}

fn create_files(repo: &Repo) -> io::Result<()> {
    repo.local_dir().create_ignored_dir()?;
    sharing::hide_personal_files(repo)?;
    let ignore_file = repo.state_dir().join(CAPTURE_IGNORE_FILE);
    if !ignore_file.exists() {
        ignore_file.write_durably(CAPTURE_IGNORE.as_bytes())?;
    }
    Ok(())
}

/// Release 3.0.0 left these open to other users. Any of them may be absent.
fn restrict_copies(repo: &Repo) {
    let notebook = Notebook::of(repo);
    let copies = [
        SetupScope::of_project(repo).backup_folder,
        layout::copies_folder(notebook.folder()),
        layout::rendered_folder(notebook.folder()),
        layout::viewer_file(repo),
        answers::pages::graph::default_file(repo),
    ];
    for copy in copies {
        let _ = copy.restrict();
    }
}

pub fn remove(repo: &Repo, removal: Removal) -> io::Result<()> {
    let state = repo.state_dir();
    // If it is a link that came with the clone, nothing of ours is behind it.
    if !state.is_dir() {
        return Ok(());
    }
    repo.local_dir().remove_all()?;
    state.join("cache").remove_all()?;
    let notebook = layout::notebook_folder(repo);
    if removal != Removal::KeepingNotebook {
        notebook.remove_all()?;
    }
    let ignore_file = state.join(CAPTURE_IGNORE_FILE);
    if removal == Removal::Everything {
        SetupScope::of_project(repo).backup_folder.remove_all()?;
        ignore_file.remove_all()?;
    } else if ignore_file
        .read_text()
        .is_ok_and(|text| text == CAPTURE_IGNORE)
    {
        ignore_file.remove_all()?;
    }
    // Git's ignore file stays for as long as it hides something of the user's.
    let privacy_file = layout::privacy_file(&notebook);
    if state
        .list()?
        .iter()
        .all(|name| state.join(name) == privacy_file)
    {
        state.remove_all()?;
    }
    Ok(())
}
