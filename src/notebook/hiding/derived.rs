//! Keeps the files that are made from notes out of git, by rules in its `info/exclude`.

use std::io;
use std::path::Path;

use anyhow::{Result, ensure};

use super::lines::{add_lines, remove_lines};
use super::{hides_everything, rules_file};
use crate::notebook::layout;
use crate::repo::{ConfinedPath, PathFilter, Repo, git};

/// What may quote or name a private note, and what is personal. Checking out a branch replaces or
/// removes the rules in the working tree, and cannot reach these.
const EXCLUDED: [&str; 6] = [
    "**/.coldstart/.coldstartignore",
    "**/.coldstart/graph.html",
    "**/.coldstart/notebook/index.html",
    "**/.coldstart/notebook/notes/",
    "**/.coldstart/notebook/.metrics/",
    "**/.coldstart/notebook/.worklist*",
];

/// Called before the viewer, the graph or a worklist is written. In a sandbox, a rule in the working
/// tree has to do until the next hook.
pub fn make_room_for(repo: &Repo, file: &ConfinedPath) -> io::Result<()> {
    if repo.git().is_none() || exclude_derived_files(repo).is_err() {
        hide_pages_in_tree(&repo.state_dir())?;
    }
    file.parent().create_dir_all()
}

fn hide_pages_in_tree(state_dir: &ConfinedPath) -> io::Result<()> {
    if !state_dir.exists() {
        return state_dir.create_ignored_dir();
    }
    if hides_everything(state_dir) {
        return Ok(());
    }
    let viewer = format!("{}/{}", layout::FOLDER, layout::VIEWER);
    add_lines(&rules_file(state_dir), &[layout::GRAPH, &viewer])
}

/// For a page that is written where the user says. Returns whether git would have seen it.
pub fn exclude_chosen_file(repo: &Repo, file: &Path) -> Result<bool> {
    let (Some(git), Some(exclude)) = (repo.git(), exclude_file(repo)) else {
        return Ok(false);
    };
    let folder = dunce::canonicalize(file.parent().unwrap_or(file))?;
    if !folder.starts_with(&git.top) {
        return Ok(false);
    }
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let tracked = git::paths_below(
        &folder,
        &["ls-files", "-z", "--", &format!(":(literal){name}")],
    )?;
    ensure!(
        tracked.is_empty(),
        "git tracks it, so a commit would publish private notes"
    );
    let rule = PathFilter::pattern_for(&(git.prefix_of(&folder) + &name));
    exclude.parent().create_dir_all()?;
    add_lines(&exclude, &[&rule])?;
    Ok(true)
}

/// For those that a sandbox or an earlier release wrote.
pub fn exclude_pages_if_any(repo: &Repo) -> io::Result<()> {
    if layout::viewer_file(repo).exists() || layout::graph_file(repo).exists() {
        exclude_derived_files(repo)?;
    }
    Ok(())
}

/// The same for all that an earlier release or the npm tool wrote beside its private notes.
pub fn exclude_derived_files_if_any(repo: &Repo, notebook: &ConfinedPath) -> io::Result<()> {
    if layout::rendered_folder(notebook).exists() || !derived_files(notebook)?.is_empty() {
        exclude_derived_files(repo)?;
    }
    Ok(())
}

pub fn exclude_derived_files(repo: &Repo) -> io::Result<()> {
    let Some(exclude) = exclude_file(repo) else {
        return Ok(());
    };
    exclude.parent().create_dir_all()?;
    add_lines(&exclude, &EXCLUDED)
}

/// The viewer, the graph, the worklists and the npm tool's metrics. They may name any note.
pub fn derived_files(notebook: &ConfinedPath) -> io::Result<Vec<ConfinedPath>> {
    let mut files = vec![
        notebook.join(layout::VIEWER),
        notebook.parent().join(layout::GRAPH),
    ];
    for name in notebook.list()? {
        if name.starts_with(".worklist") {
            files.push(notebook.join(name));
        }
    }
    let metrics = notebook.join(layout::METRICS_FOLDER);
    for name in metrics.list().unwrap_or_default() {
        files.push(metrics.join(name));
    }
    files.retain(ConfinedPath::is_file);
    Ok(files)
}

/// Once there is nothing left to hide. Worktrees share the rules, so they stay while there are any.
pub fn unhide_derived_files(repo: &Repo) -> io::Result<()> {
    match (repo.git(), exclude_file(repo)) {
        (Some(git), Some(exclude)) if git.linked_worktrees().is_empty() => {
            remove_lines(&exclude, &EXCLUDED)
        }
        _ => Ok(()),
    }
}

/// The user may have linked it to a file of their own.
fn exclude_file(repo: &Repo) -> Option<ConfinedPath> {
    let file = repo.git()?.common.join("info/exclude");
    let real = dunce::canonicalize(&file).unwrap_or(file);
    Some(ConfinedPath::chosen(&real))
}
