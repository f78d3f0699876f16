//! `unwire`: takes our files and the npm tool's out of a project, for every client at once.

use anyhow::{Context, Result, ensure};

use super::report::{SetupReport, describe};
use super::state_dir::{self, Removal};
use super::wiring::{Plan, SetupScope};
use super::{UNCHANGED, git_exclude, npm_tool, wires};
use crate::answers;
use crate::clients::{self, Host};
use crate::notebook::{Notebook, layout, sharing};
use crate::repo::Repo;
use crate::text::count;

pub struct UnwireRequest {
    pub purge: bool,
    pub dry_run: bool,
}

pub fn unwire(host: &Host, request: &UnwireRequest) -> Result<SetupReport> {
    let repo = host.environment.repo()?;
    let plan = plan(&repo, request)?;
    if !request.dry_run {
        // Notes that a sandbox left in a worktree belong to the main checkout.
        ensure!(
            Notebook::of(&repo).carry_over().is_ok(),
            "cannot move this worktree's notes to the main checkout; check its permissions"
        );
    }
    let notes = count_notes(&repo);
    let notebook_fate = describe_notebook(notes.unwrap_or(0), request);
    if request.dry_run {
        return Ok(SetupReport::dry_run(&plan, &notebook_fate));
    }

    plan.apply()?;
    // One that does not answer ends when its folder goes.
    let _ = answers::keeper::end(&host.environment.cache_for(&repo));
    let removal = if request.purge {
        Removal::Everything
    } else if notes == Some(0) && !sharing::is_tracked(&repo) {
        Removal::WithEmptyNotebook
    } else {
        Removal::KeepingNotebook
    };
    state_dir::remove(&repo, removal).with_context(|| {
        format!(
            "cannot clear {}; delete it by hand",
            repo.state_dir().display()
        )
    })?;
    Ok(SetupReport::of(describe(&plan) + &notebook_fate))
}

fn plan(repo: &Repo, request: &UnwireRequest) -> Result<Plan> {
    let mut wires = Vec::new();
    for client in clients::all() {
        wires.extend(wires::widest(client, repo.root()));
    }
    wires.extend(git_exclude::wire(repo, &[]));
    if request.purge {
        wires.extend(npm_tool::git_lines(repo.root()));
    }
    Plan::to_unwire(&SetupScope::of_project(repo), &wires).context(UNCHANGED)
}

/// `None` if they cannot be listed.
fn count_notes(repo: &Repo) -> Option<usize> {
    let logs = layout::logs_folder(&layout::notebook_folder(repo));
    Some(logs.list().ok()?.len())
}

fn describe_notebook(notes: usize, request: &UnwireRequest) -> String {
    if notes == 0 {
        return String::new();
    }
    let notes = count(notes, "note");
    if !request.purge {
        format!("The notebook stays, with {notes}; --purge deletes it.")
    } else if request.dry_run {
        format!("The notebook would be deleted, with {notes}.")
    } else {
        format!("Deleted the notebook, with {notes}.")
    }
}
