//! What we need from git. Layout and `HEAD` are read from its files, because hooks cannot afford a
//! child process; everything else asks the `git` program.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::{RepoPath, disk, without_dots};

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
        let marker = is_top(top).then(|| top.join(".git"))?;
        let own = match marker.is_dir() {
            true => marker,
            false => without_dots(&top.join(first_line(&marker)?.strip_prefix("gitdir:")?.trim())),
        };
        let common = first_line(&own.join("commondir")).map_or_else(|| own.clone(), |dir| without_dots(&own.join(dir)));
        Some(GitDirs { top: top.to_owned(), own, common })
    }

    /// The commit that is checked out; `None` before the first commit, or when refs are kept in a reftable.
    pub fn head(&self) -> Option<String> {
        let head = first_line(&self.own.join("HEAD"))?;
        let commit = match head.strip_prefix("ref:").map(str::trim) {
            Some(name) => first_line(&self.common.join(name)).or_else(|| self.packed_ref(name))?,
            None => head,
        };
        (commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(commit)
    }

    /// A value that changes when `HEAD` moves, whichever way refs are stored.
    pub fn head_mark(&self) -> Option<String> {
        self.head().or_else(|| fs::read_to_string(self.own.join("reftable/tables.list")).ok())
    }

    fn packed_ref(&self, name: &str) -> Option<String> {
        let refs = fs::read_to_string(self.common.join("packed-refs")).ok()?;
        refs.lines().filter_map(|line| line.split_once(' ')).find(|&(_, of)| of == name).map(|(id, _)| id.to_owned())
    }
}

/// Whether a working tree starts here. A sandbox may mount an empty `.git` in any folder.
pub fn is_top(folder: &Path) -> bool {
    folder.join(".git/HEAD").exists()
        || folder.join(".git").metadata().is_ok_and(|link| link.is_file() && link.len() > 0)
}

fn first_line(path: &Path) -> Option<String> {
    Some(fs::read_to_string(path).ok()?.lines().next()?.trim().to_owned())
}

/// Runs git in `folder` and returns what it printed.
pub fn run(folder: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new("git")
        // A question to git must neither take its locks nor start a monitor that the repository configures.
        .args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
        .args(args)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .context("cannot run git; install it or put it on PATH")?;
    if !output.status.success() {
        let said = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
        bail!("git {} failed: {}", args[0], String::from_utf8_lossy(said).trim());
    }
    Ok(output.stdout)
}

/// A file as `commit` has it.
pub fn file_at(folder: &Path, commit: &str, path: &RepoPath) -> Option<Vec<u8>> {
    run(folder, &["cat-file", "blob", &format!("{commit}:./{}", path.as_str())]).ok()
}

/// The tracked files below `folder` that are not as `commit` has them. `git diff` would say the same, but it
/// locks and rewrites git's index even when told not to, which fails a commit made at that moment.
pub fn changed_since(folder: &Path, commit: &str) -> Result<BTreeSet<RepoPath>> {
    let listed = |args: &[&str]| paths(folder, args).map(BTreeSet::from_iter);
    let staged = listed(&["diff-index", "--cached", "--name-only", "--relative", "-z", commit, "--"])?;
    let unstaged = listed(&["ls-files", "--modified", "-z"])?;
    let is_taken_back = |path: &RepoPath| {
        let file = folder.join(path.as_str());
        match file_at(folder, commit, path) {
            Some(before) => disk::read_limited(&file, before.len() as u64).is_ok_and(|now| now == before),
            None => file.symlink_metadata().is_err(),
        }
    };
    let is_changed = |path: &&RepoPath| !(staged.contains(path) && unstaged.contains(path) && is_taken_back(path));
    Ok(staged.union(&unstaged).filter(is_changed).cloned().collect())
}

/// Runs a git command that prints NUL-separated paths.
pub fn paths(folder: &Path, args: &[&str]) -> Result<Vec<RepoPath>> {
    let listing = run(folder, args)?;
    Ok(listing.split(|&byte| byte == 0).filter_map(|path| RepoPath::new(str::from_utf8(path).ok()?)).collect())
}

#[cfg(test)]
mod tests {
    use crate::repo::Repo;
    use crate::repo::testing::repo_with;

    const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

    fn head_of(files: &[(&str, &str)], checkout: &str) -> Option<String> {
        let (_folder, repo) = repo_with(files);
        Repo::at(&repo.root().join(checkout)).unwrap().head()
    }

    #[test]
    fn head_is_read_from_loose_packed_detached_and_worktree_layouts() {
        let on_main = (".git/HEAD", "ref: refs/heads/main\n");
        let packed = format!("# pack-refs\n{COMMIT} refs/heads/main\n");
        assert_eq!(head_of(&[on_main, (".git/refs/heads/main", COMMIT)], "").unwrap(), COMMIT);
        assert_eq!(head_of(&[on_main, (".git/packed-refs", &packed)], "").unwrap(), COMMIT);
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
