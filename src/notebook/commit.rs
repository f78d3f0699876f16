//! Commits the shared store, for those who keep notes apart from their other work.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::lock::cannot_write;
use super::sharing::{ATTRIBUTES_FILE, Standing, create_shared_files, note_in};
use super::{Notebook, layout};
use crate::repo::{Repo, git};

const PUBLISHED: [&str; 5] = [
    layout::CHANGES_FOLDER,
    layout::LOGS_FOLDER,
    layout::FORMAT_FILE,
    ".gitignore",
    ATTRIBUTES_FILE,
];

/// Commits the notebook and nothing else; other staged work stays staged. Returns how many notes
/// changed.
pub fn commit(repo: &Repo, message: &str) -> Result<Option<usize>> {
    if repo.git().is_none() {
        bail!(
            "{} is not in a git repository; run `git init` first",
            repo.root().display()
        );
    }
    let notebook = Notebook::of(repo);
    notebook.migrate()?;
    let standing = Standing::of(repo);
    let published = PUBLISHED.map(|name| format!("{}/{name}", layout::SHARED_FOLDER));
    let mut paths: Vec<&str> = published.iter().map(String::as_str).collect();
    paths.push(".coldstart/.gitignore");
    let mut add = vec!["add", "--all"];
    if standing == Standing::NotCheckedOut {
        // Only our own writes are there, and nothing else may be taken for deleted.
        add = vec!["add", "--ignore-removal", "--sparse"];
        paths.retain(|path| repo.root().join(path).exists());
        if paths.is_empty() {
            return Ok(None);
        }
    } else {
        standing.require_shared()?;
        let folder = layout::notebook_folder(repo);
        create_shared_files(&folder).map_err(|error| cannot_write(&folder, &error))?;
    }
    // Git refuses a path that matches no file, as an empty `.raw` does.
    let list = [
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ];
    let listed = git::paths(repo, &limited_to(&paths, &list))?;
    let mut present = paths.clone();
    present.retain(|path| listed.iter().any(|file| file.as_str().starts_with(path)));
    if !present.is_empty() {
        git::run(repo, &limited_to(&present, &add))?;
    }
    let diff = [
        "diff",
        "--cached",
        "--name-only",
        "--no-renames",
        "--relative",
        "-z",
    ];
    let changed = git::paths(repo, &limited_to(&paths, &diff))?;
    if changed.is_empty() {
        return Ok(None);
    }
    paths.retain(|path| changed.iter().any(|file| file.as_str().starts_with(path)));
    let commit = ["commit", "--quiet", "--only", "--message", message];
    git::run(repo, &limited_to(&paths, &commit))?;
    let ids = changed.iter().filter_map(|path| note_in(path.name()));
    Ok(Some(BTreeSet::from_iter(ids).len()))
}

/// The arguments of a git command that acts on `paths` alone.
fn limited_to<'a>(paths: &[&'a str], command: &[&'a str]) -> Vec<&'a str> {
    [command, &["--"], paths].concat()
}
