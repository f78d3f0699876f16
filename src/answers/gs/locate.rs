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
        "{path} is denied to agents by the user's client settings, so only its path is known; ask the user"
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
    let may_end_so = |path: &[u8]| path.ends_with(ending.as_bytes()) || !path.is_ascii();
    let ends_so = |&file: &FileId| {
        may_end_so(index.path_order(file))
            && ends_with_parts(&text::nfc(index.path(file).as_str()), &ending)
    };
    let shown = |files: &[FileId]| {
        list_some(
            files.iter().map(|&file| index.path(file).to_string()),
            MAX_LISTED,
        )
    };
    match index.files().filter(ends_so).collect::<Vec<_>>().as_slice() {
        [only] => Ok(*only),
        [] => {
            let near_names = text::closest(
                path.name(),
                index.files().map(|file| index.path(file).name()),
            );
            let is_near = |&file: &FileId| {
                near_names.first() == Some(&index.path(file).name())
                    || index.path(file).stem() == path.name()
            };
            let hint = match index.files().filter(is_near).collect::<Vec<_>>().as_slice() {
                [] => "`coldstart find` searches by name and content".to_owned(),
                near => format!("did you mean {}?", shown(near)),
            };
            bail!(NotFound(format!("no file is called {path}; {hint}")))
        }
        several => bail!(NotFound(format!(
            "{} files end in {ending}; name one: {}",
            several.len(),
            shown(several)
        ))),
    }
}
