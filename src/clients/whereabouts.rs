//! An MCP server stays where it was started while its agents move among worktrees. Hooks know where
//! each one is, and leave word of that where every checkout can find it.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use crate::repo::{ConfinedPath, Repo};

const FOLDER: &str = "callers";
const KEPT_FOR: Duration = Duration::from_secs(3600);

pub(super) fn note(repo: &Repo, caller: &str) {
    let Some(file) = file_of(repo, caller) else {
        return;
    };
    let folder = file.parent();
    let _ = folder.create_dir_all();
    for (name, time) in folder.list_with_times().unwrap_or_default() {
        if time.elapsed().is_ok_and(|age| age > KEPT_FOR) {
            let _ = folder.join(name).remove_file();
        }
    }
    // Without it, the server asks the client.
    let _ = file.write_perishable(repo.root().to_string_lossy().as_bytes());
}

/// The checkout of `repo` in which the sender of a request with this `_meta` last was.
pub fn of_request(repo: &Repo, meta: &Value) -> Option<PathBuf> {
    let caller = super::all().find_map(|client| client.hooks()?.caller_of_request(meta))?;
    let root = PathBuf::from(file_of(repo, &caller)?.read_text().ok()?);
    let checkout = Repo::at(&root, None).ok()?;
    checkout.is_sibling_of(repo).then_some(root)
}

pub fn forget_all(repo: &Repo) {
    if let Some(git) = repo.git() {
        let _ = git.our_folder().join(FOLDER).remove_all();
    }
}

/// `None` in a repository with one checkout.
fn file_of(repo: &Repo, caller: &str) -> Option<ConfinedPath> {
    let git = repo.git().filter(|git| git.has_worktrees())?;
    let hash = blake3::hash(caller.as_bytes()).to_hex();
    Some(git.our_folder().join(FOLDER).private().join(&hash[..24]))
}
