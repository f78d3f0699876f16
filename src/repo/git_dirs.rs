//! Where git keeps a repository, and which commit is checked out. Both are read from its files,
//! because hooks cannot afford a child process.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::reftable::{self, RefTarget};
use super::{ConfinedPath, without_dots};

const OUR_FOLDER: &str = "coldstart";
/// What the file `HEAD` names when the real one is in a reftable.
const HEAD_IN_A_REFTABLE: &str = "refs/heads/.invalid";

#[derive(Debug, Clone)]
pub struct GitDirs {
    /// The top of the working tree.
    pub top: PathBuf,
    /// Holds this worktree's `HEAD` and index.
    pub own: PathBuf,
    /// Holds what all worktrees share.
    pub common: PathBuf,
}

impl GitDirs {
    pub fn find(start: &Path) -> Option<GitDirs> {
        start.ancestors().find_map(GitDirs::at)
    }

    pub fn at(top: &Path) -> Option<GitDirs> {
        if !is_top(top) {
            return None;
        }
        let mut own = top.join(".git");
        if !own.is_dir() {
            let pointer = first_line(&own)?;
            own = without_dots(&top.join(pointer.strip_prefix("gitdir:")?.trim()));
        }
        let common = match first_line(&own.join("commondir")) {
            Some(folder) => without_dots(&own.join(folder)),
            None => own.clone(),
        };
        Some(GitDirs {
            top: top.to_owned(),
            own,
            common,
        })
    }

    /// Our folder for the project at `root`. No checkout, clean or stash reaches it, and every
    /// worktree has the same one.
    pub fn project_dir(&self, root: &Path) -> ConfinedPath {
        let ours = self.our_folder();
        let prefix = self.prefix_of(root);
        if prefix.is_empty() {
            return ours.join("notebook");
        }
        let hash = blake3::hash(prefix.as_bytes()).to_hex();
        ours.join(format!("notebook-{}", &hash[..16]))
    }

    /// What all checkouts and projects of the repository share.
    pub fn our_folder(&self) -> ConfinedPath {
        ConfinedPath::trusting(&self.common).join(OUR_FOLDER)
    }

    /// No clone can bring it or take it away.
    pub fn opt_out_file(&self) -> ConfinedPath {
        self.our_folder().join("opted-out")
    }

    pub fn has_worktrees(&self) -> bool {
        self.common.join("worktrees").exists()
    }

    /// The way from the top to `folder`. It is empty or ends in `/`.
    pub fn prefix_of(&self, folder: &Path) -> String {
        let parts = folder.strip_prefix(&self.top).into_iter().flatten();
        parts
            .map(|part| format!("{}/", part.to_string_lossy()))
            .collect()
    }

    /// `None` in the main checkout.
    pub fn worktree_name(&self) -> Option<String> {
        if self.own == self.common {
            return None;
        }
        Some(self.own.file_name()?.to_string_lossy().into_owned())
    }

    /// The top of each linked worktree that git knows, by its name.
    pub fn linked_worktrees(&self) -> BTreeMap<String, PathBuf> {
        let mut tops = BTreeMap::new();
        let entries = fs::read_dir(self.common.join("worktrees"));
        for entry in entries.into_iter().flatten().flatten() {
            if let Some(pointer) = first_line(&entry.path().join("gitdir")) {
                let mut top = without_dots(&entry.path().join(pointer));
                top.pop();
                tops.insert(entry.file_name().to_string_lossy().into_owned(), top);
            }
        }
        tops
    }

    /// The commit that is checked out; `None` before the first commit.
    pub fn head(&self) -> Option<String> {
        let head = first_line(&self.own.join("HEAD"))?;
        let commit = match head.strip_prefix("ref:").map(str::trim) {
            Some(HEAD_IN_A_REFTABLE) => self.head_in_reftable()?,
            Some(name) => first_line(&self.common.join(name)).or_else(|| self.packed_ref(name))?,
            None => head,
        };
        (commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .then_some(commit)
    }

    /// Whether this is a second checkout of a repository that has one within the tree of `outer`.
    pub fn is_copy_within(&self, root: &Path, outer: Option<&GitDirs>) -> bool {
        // Not `self.common`, which a worktree no longer tells once git has pruned it.
        let common = match self.own.parent() {
            Some(folder) if folder.ends_with("worktrees") => folder.parent().unwrap_or(folder),
            _ => &self.common,
        };
        let is_linked = common != self.own;
        let common = real(common);
        // A bare repository, with its worktrees beside it, has no index and no files of its own.
        let outer = outer
            .filter(|outer| outer.own.join("index").exists())
            .map(|outer| real(&outer.common));
        let is_of_nested_clone = common.ends_with(".git") && common.starts_with(root);
        outer.as_ref() == Some(&common)
            || (is_linked
                && (is_of_nested_clone || outer.is_some_and(|outer| common.starts_with(outer))))
    }

    fn head_in_reftable(&self) -> Option<String> {
        let mut target = reftable::find(&self.own, "HEAD")?;
        if let RefTarget::Ref(branch) = &target {
            target = reftable::find(&self.common, branch)?;
        }
        if let RefTarget::Commit(id) = target {
            Some(id)
        } else {
            None
        }
    }

    fn packed_ref(&self, name: &str) -> Option<String> {
        let refs = fs::read_to_string(self.common.join("packed-refs")).ok()?;
        refs.lines()
            .filter_map(|line| line.split_once(' '))
            .find(|&(_, of)| of == name)
            .map(|(id, _)| id.to_owned())
    }
}

/// Whether a working tree starts here. A sandbox may mount an empty `.git` in any folder.
pub fn is_top(folder: &Path) -> bool {
    folder.join(".git/HEAD").exists()
        || folder
            .join(".git")
            .metadata()
            .is_ok_and(|link| link.is_file() && link.len() > 0)
}

fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn first_line(path: &Path) -> Option<String> {
    let text = fs::read_to_string(path).ok()?;
    Some(text.lines().next()?.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use crate::repo::Repo;
    use crate::repo::testing::repo_with;

    const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

    fn head_of(files: &[(&str, &str)], checkout: &str) -> Option<String> {
        let (_folder, repo) = repo_with(files);
        Repo::at(&repo.root().join(checkout), None).unwrap().head()
    }

    #[test]
    fn head_is_read_from_loose_packed_detached_and_worktree_layouts() {
        let on_main = (".git/HEAD", "ref: refs/heads/main\n");
        let packed = format!("# pack-refs\n{COMMIT} refs/heads/main\n");
        assert_eq!(
            head_of(&[on_main, (".git/refs/heads/main", COMMIT)], "").unwrap(),
            COMMIT
        );
        assert_eq!(
            head_of(&[on_main, (".git/packed-refs", &packed)], "").unwrap(),
            COMMIT
        );
        assert_eq!(head_of(&[(".git/HEAD", COMMIT)], "").unwrap(), COMMIT);
        assert_eq!(head_of(&[on_main], ""), None);
        let worktree = [
            ("wt/.git", "gitdir: ../main/.git/worktrees/wt\n"),
            ("main/.git/worktrees/wt/HEAD", "ref: refs/heads/topic\n"),
            ("main/.git/worktrees/wt/commondir", "../..\n"),
            ("main/.git/refs/heads/topic", COMMIT),
        ];
        assert_eq!(head_of(&worktree, "wt").unwrap(), COMMIT);
    }
}
