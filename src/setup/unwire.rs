//! `unwire`: takes our files and the npm tool's out of a project, for every client at once.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::report::{SetupReport, describe};
use super::state_dir::{self, Removal};
use super::wiring::Plan;
use super::{UNCHANGED, git_exclude, global, npm_tool, wires};
use crate::answers;
use crate::clients::{self, Host};
use crate::notebook::{Notebook, hiding, layout, sharing};
use crate::repo::Repo;
use crate::text::count;

pub struct UnwireRequest {
    pub purge: bool,
    pub dry_run: bool,
}

pub fn unwire(host: &Host, request: &UnwireRequest) -> Result<SetupReport> {
    let repo = host.environment.repo()?;
    let mut plan = plan(&repo, host, request)?;
    if !request.dry_run && Notebook::of(&repo).count_strays() > 0 {
        // Those that a sandbox left in a worktree would go with it.
        Notebook::of(&repo).migrate()?;
    }
    let notes = count_notes(&repo);
    let notebook_fate = describe_notebook(&repo, notes.unwrap_or_default(), request);
    if request.dry_run {
        return Ok(SetupReport::dry_run(&plan, &notebook_fate));
    }

    let removal = if request.purge {
        Removal::Everything
    } else if notes.is_some_and(|it| it.all == 0) && !sharing::is_tracked(&repo) {
        Removal::WithEmptyNotebook
    } else {
        Removal::KeepingNotebook
    };
    if removal != Removal::KeepingNotebook {
        // They are in a file that the plan restores, and came after its receipt.
        hiding::unhide_derived_files(&repo).context("cannot edit git's info/exclude")?;
        plan = self::plan(&repo, host, request)?;
    }
    plan.apply()?;
    let mut report = describe(&plan);
    if global::is_wired(host)
        && state_dir::opt_out(&repo).context("cannot write in git's folder")?
    {
        report += "The hooks in your own settings now leave this repository alone; `coldstart kb init` undoes that.\n";
    }
    // One that does not answer ends when its folder goes.
    let _ = answers::keeper::end(&host.environment.cache_for(&repo));
    state_dir::remove(&repo, removal).with_context(|| {
        format!(
            "cannot clear {}; delete it by hand",
            repo.state_dir().display()
        )
    })?;
    Ok(SetupReport::of(report + &notebook_fate))
}

fn plan(repo: &Repo, host: &Host, request: &UnwireRequest) -> Result<Plan> {
    let mut wires = Vec::new();
    for client in clients::all() {
        wires.extend(wires::widest(client, repo.root()));
    }
    wires.extend(git_exclude::wire(repo, &[]));
    if request.purge {
        wires.extend(npm_tool::git_lines(repo.root()));
    }
    Plan::to_unwire(&global::scope_of(repo, host), &wires).context(UNCHANGED)
}

#[derive(Clone, Copy, Default)]
struct NoteCount {
    all: usize,
    private: usize,
}

/// By their files, so that a note which cannot be read counts. `None` if they cannot be listed.
fn count_notes(repo: &Repo) -> Option<NoteCount> {
    let notebook = Notebook::of(repo);
    let private = layout::logs_folder(notebook.private_folder()).list().ok()?;
    let mut names = notebook.changes_folder().list().ok()?;
    names.retain(|name| sharing::note_in(name).is_some());
    for folder in notebook.log_folders() {
        names.extend(folder.list().ok()?);
    }
    let ids = names.iter().map(|it| sharing::note_in(it).unwrap_or(it));
    Some(NoteCount {
        all: BTreeSet::from_iter(ids).len(),
        private: private.len(),
    })
}

fn describe_notebook(repo: &Repo, notes: NoteCount, request: &UnwireRequest) -> String {
    if notes.all == 0 {
        return String::new();
    }
    let all = count(notes.all, "note");
    if !request.purge {
        return format!("The notebook stays, with {all}; --purge deletes it.");
    }
    if repo.main_checkout().is_some() && notes.private > 0 {
        return format!(
            "All worktrees use the {} in {}, which only --purge in the main checkout deletes.",
            count(notes.private, "private note"),
            Notebook::of(repo).private_folder().display()
        );
    }
    if request.dry_run {
        format!("The notebook would be deleted, with {all}.")
    } else {
        format!("Deleted the notebook, with {all}.")
    }
}
