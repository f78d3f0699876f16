//! Finds the one file that an argument means, or says why there is not exactly one.

use anyhow::{Result, bail};

use crate::answers::{NotFound, Workspace};
use crate::index::{FileId, Index};
use crate::repo::{RepoPath, ends_with_parts};
use crate::text::{self, list_some};

const MAX_LISTED: usize = 12;

/// `typed` is a path, or the end of exactly one.
pub fn file(workspace: &Workspace, index: &Index, typed: &str) -> Result<FileId> {
    let file = indexed_file(workspace, index, typed)?;
    if index.is_fenced(file) {
        bail!(fenced(index.path(file)));
    }
    Ok(file)
}

fn fenced(path: &RepoPath) -> NotFound {
    NotFound(format!(
        "{path} is denied to agents by the user's client settings, \
         so only its path is known; ask the user"
    ))
}

fn indexed_file(workspace: &Workspace, index: &Index, typed: &str) -> Result<FileId> {
    let path = workspace
        .resolve(typed)
        .map_err(|error| NotFound(error.to_string()))?;
    if let Some(file) = index.find(&path) {
        return Ok(file);
    }
    let on_disk = workspace.repo().absolute(&path);
    if on_disk.is_dir() {
        let inside = index.files().filter_map(|file| {
            index
                .path(file)
                .as_str()
                .strip_prefix(path.as_str())?
                .strip_prefix('/')
        });
        bail!(NotFound(format!(
            "{path} is a folder; name one of its files: {}",
            list_some(inside.map(text::escaped), MAX_LISTED)
        )));
    }
    if on_disk.exists() {
        if workspace.repo().is_fenced(&on_disk) {
            bail!(fenced(&path));
        }
        let causes = "ignored by git, unreadable, binary, or UTF-16 without a byte-order mark";
        bail!(NotFound(format!(
            "{path} is not indexed, being {causes}; open it directly"
        )));
    }
    let ending = text::nfc(typed.trim().trim_start_matches("./")).replace('\\', "/");
    let files: Vec<FileId> = index
        .files()
        .filter(|&file| ends_in(index, file, &ending))
        .collect();
    match files.as_slice() {
        [only] => Ok(*only),
        [] => bail!(NotFound(format!(
            "no file is called {path}; {}",
            hint(index, &path)
        ))),
        several => bail!(NotFound(format!(
            "{} files end in {ending}; name one: {}",
            several.len(),
            listed(index, several)
        ))),
    }
}

fn ends_in(index: &Index, file: FileId, ending: &str) -> bool {
    // The bytes rule most files out without making their paths.
    let bytes = index.path_order(file);
    (bytes.ends_with(ending.as_bytes()) || !bytes.is_ascii())
        && ends_with_parts(&text::nfc(index.path(file).as_str()), ending)
}

fn hint(index: &Index, missing: &RepoPath) -> String {
    let names = index.files().map(|file| index.path(file).name());
    let nearest_name = text::closest(missing.name(), names).first().copied();
    let mut near = Vec::new();
    for file in index.files() {
        let path = index.path(file);
        if nearest_name == Some(path.name()) || path.stem() == missing.name() {
            near.push(file);
        }
    }
    if near.is_empty() {
        return "`coldstart find` searches by name and content".to_owned();
    }
    format!("did you mean {}?", listed(index, &near))
}

fn listed(index: &Index, files: &[FileId]) -> String {
    let paths = files.iter().map(|&file| index.path(file).to_string());
    list_some(paths, MAX_LISTED)
}
