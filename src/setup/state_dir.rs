//! Creates and clears a project's `.coldstart/`. It is ours, so it needs no plan and no receipt.

use std::io;

use anyhow::{Context, Result};

use super::wiring::SetupScope;
use crate::clients::whereabouts;
use crate::notebook::sharing::{self, Started};
use crate::notebook::{Notebook, hiding, layout};
use crate::repo::{CAPTURE_IGNORE_FILE, Repo};
use crate::text::{count, list_some};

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
    let started = if share {
        sharing::start_sharing(repo)?
    } else {
        sharing::start(repo)?
    };
    create_files(repo)
        .with_context(|| format!("cannot write in {}", repo.state_dir().display()))?;
    restrict_copies(repo);
    Ok(describe(&started))
}

fn describe(started: &Started) -> String {
    const COMMIT: &str = "`coldstart kb commit` publishes new notes.";
    match started {
        Started::Private => {
            "The notebook is private; `coldstart kb init --commit-notebook` shares it through git."
                .to_owned()
        }
        Started::Ignored(rule) => format!(
            "The notebook stays private while git ignores it by {rule}; remove that rule to \
             share it."
        ),
        Started::Shared(0) => format!("The notebook is shared; {COMMIT}"),
        Started::Shared(private) => format!(
            "The notebook is shared; {COMMIT} It shares none of your {}; \
             `coldstart kb share --all` would.",
            count(*private, "private note")
        ),
        Started::NewlyShared(published) => {
            let notes = count(published.shared.len(), "note");
            let mut text = format!("The notebook is shared, with {notes}; {COMMIT}");
            if !published.shared.is_empty() {
                text += &format!("\nShared: {}.", list_some(&published.shared, 10));
            }
            for (id, reason) in &published.refused {
                text += &format!("\n{id} stays private: {reason}.");
            }
            text
        }
    }
}

fn create_files(repo: &Repo) -> io::Result<()> {
    if let Some(git) = repo.git() {
        git.opt_out_file().remove_all()?;
    }
    repo.local_dir().create_ignored_dir()?;
    // In a subfolder, it marks the root.
    layout::notebook_folder(repo).create_dir()?;
    hiding::hide_personal_files(repo)?;
    let ignore_file = repo.state_dir().join(CAPTURE_IGNORE_FILE);
    if !ignore_file.exists() {
        ignore_file.write_durably(CAPTURE_IGNORE.as_bytes())?;
    }
    Ok(())
}

/// Release 3.0.0 left these open to other users. Any of them may be absent.
fn restrict_copies(repo: &Repo) {
    let notebook = layout::notebook_folder(repo);
    let copies = [
        SetupScope::of_project(repo).backup_folder,
        layout::copies_folder(&notebook),
        layout::copies_folder(Notebook::of(repo).private_folder()),
        layout::rendered_folder(&notebook),
        layout::viewer_file(repo),
        layout::graph_file(repo),
    ];
    for copy in copies {
        let _ = copy.restrict();
    }
}

/// Keeps the hooks in the user's settings from wiring the repository again. Returns whether they
/// would have.
pub fn opt_out(repo: &Repo) -> io::Result<bool> {
    let Some(git) = repo.git() else {
        return Ok(false);
    };
    git.our_folder().create_dir()?;
    git.opt_out_file()
        .write_durably(b"`coldstart kb init` undoes this.\n")?;
    Ok(true)
}

pub fn remove(repo: &Repo, removal: Removal) -> io::Result<()> {
    whereabouts::forget_all(repo);
    if removal != Removal::KeepingNotebook {
        remove_private_store(repo)?;
    }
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
        layout::outbox_folder(&state).remove_all()?;
        layout::graph_file(repo).remove_all()?;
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
    let privacy_file = hiding::rules_file(&state);
    if state
        .list()?
        .iter()
        .all(|name| state.join(name) == privacy_file)
    {
        state.remove_all()?;
    }
    Ok(())
}

/// All worktrees use it, so only the main checkout may take it away.
fn remove_private_store(repo: &Repo) -> io::Result<()> {
    let Some(git) = repo.git().filter(|git| git.worktree_name().is_none()) else {
        return Ok(());
    };
    let store = git.project_dir(repo.root());
    store.remove_all()?;
    // It stays while a project in a subfolder has notes.
    let _ = store.parent().remove_empty_dir();
    Ok(())
}
