//! People link their settings to a dotfiles folder, and we follow such a link. One that git tracks
//! came with the clone, and must not lead an edit out of the working tree.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use super::SetupScope;
use crate::repo::git;

/// As many as a system follows.
const MAX_LINKS: usize = 40;

/// The tracked link by which `path`, from the root, leads out of the working tree or into git's
/// folder.
pub fn tracked_way_out(scope: &SetupScope, path: &str) -> Option<PathBuf> {
    let top = scope.working_tree.as_ref()?;
    let mut links = Vec::new();
    let real = resolve(scope.root.clone(), Path::new(path), &mut links);
    if is_in_working_tree(&real, top) {
        return None;
    }
    links
        .into_iter()
        .find(|link| is_in_working_tree(link, top) && may_be_tracked(link))
}

/// Whether `path`, from the root, is part of the user's own settings.
pub fn is_users_own(scope: &SetupScope, path: &str) -> bool {
    let real_path = |path: &Path| resolve(scope.root.clone(), path, &mut Vec::new());
    let real = real_path(Path::new(path));
    let mut own = scope.users_own.iter().map(|it| real_path(it));
    // Some clients keep their worktrees in their own folder.
    own.any(|own| real.starts_with(&own) && !scope.root.starts_with(&own))
}

fn is_in_working_tree(path: &Path, top: &Path) -> bool {
    path.strip_prefix(top)
        .is_ok_and(|inner| inner.iter().all(|name| !name.eq_ignore_ascii_case(".git")))
}

/// Like `canonicalize`, but it notes each link on the way, and the end need not exist.
fn resolve(mut reached: PathBuf, path: &Path, links: &mut Vec<PathBuf>) -> PathBuf {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                reached.pop();
            }
            _ => reached.push(part),
        }
        if links.len() < MAX_LINKS
            && let Ok(target) = reached.read_link()
        {
            links.push(reached.clone());
            reached.pop();
            reached = resolve(reached, &target, links);
        }
    }
    reached
}

/// Git is asked in the link's own folder, which may be a submodule's. If it will not say, the link
/// is not followed.
fn may_be_tracked(link: &Path) -> bool {
    let Some((folder, name)) = link.parent().zip(link.file_name().and_then(OsStr::to_str)) else {
        return true;
    };
    let tracked = git::paths_below(
        folder,
        &["ls-files", "-z", "--", &format!(":(literal,icase){name}")],
    );
    tracked.map_or(true, |paths| !paths.is_empty())
}
