//! What we need from git. Layout and `HEAD` are read from its files, because hooks cannot afford a
//! child process; everything else asks the `git` program.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::reftable::{self, Target};
use super::{Repo, RepoPath, disk, without_dots};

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
        let marker = is_top(top).then(|| top.join(".git"))?;
        let own = match marker.is_dir() {
            true => marker,
            false => without_dots(&top.join(first_line(&marker)?.strip_prefix("gitdir:")?.trim())),
        };
        let common = first_line(&own.join("commondir"))
            .map_or_else(|| own.clone(), |dir| without_dots(&own.join(dir)));
        Some(GitDirs {
            top: top.to_owned(),
            own,
            common,
        })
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
        let common = match self
            .own
            .parent()
            .filter(|folder| folder.ends_with("worktrees"))
        {
            Some(worktrees) => worktrees.parent().unwrap_or(worktrees),
            None => &self.common,
        };
        let real = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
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
        if let Target::Ref(branch) = &target {
            target = reftable::find(&self.common, branch)?;
        }
        if let Target::Commit(id) = target {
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

fn first_line(path: &Path) -> Option<String> {
    Some(
        fs::read_to_string(path)
            .ok()?
            .lines()
            .next()?
            .trim()
            .to_owned(),
    )
}

/// Asks git about `repo` and returns what it printed.
pub fn ask(repo: &Repo, args: &[&str]) -> Result<Vec<u8>> {
    // Left to itself, git would answer for a dotfiles repository in the home folder.
    ensure!(
        repo.git().is_some(),
        "{} is not in a git repository",
        repo.root().display()
    );
    output(question(repo.root()).args(args), args[0])
}

/// Runs a git command that prints NUL-separated paths.
pub fn paths(repo: &Repo, args: &[&str]) -> Result<Vec<RepoPath>> {
    Ok(paths_in(&ask(repo, args)?))
}

/// The same for the repository that `folder` is in, which may lie within the one that we were
/// started for.
pub fn paths_below(folder: &Path, args: &[&str]) -> Result<Vec<RepoPath>> {
    let mut command = question(folder);
    // In a hook of git's, these name the outer repository.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    Ok(paths_in(&output(command.args(args), args[0])?))
}

/// Settings, each after its origin.
pub(super) fn config(folder: &Path, git_dir: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let mut command = question(folder);
    // Only `git config` heeds this variable, and then reads no other file.
    command
        .env_remove("GIT_CONFIG")
        .arg("--git-dir")
        .arg(git_dir);
    output(
        command
            .args(["config", "--includes", "--show-origin", "-z"])
            .args(args),
        "config",
    )
}

/// For a change that the user asked for, which runs their hooks as any other would.
pub fn run(repo: &Repo, args: &[&str]) -> Result<()> {
    output(
        Command::new("git").current_dir(repo.root()).args(args),
        args[0],
    )
    .map(drop)
}

fn question(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // A question must neither take git's locks nor start a monitor that the repository configures.
    command
        .current_dir(folder)
        .args(["--no-optional-locks", "-c", "core.fsmonitor=false"]);
    // A partial clone would fetch what it lacks. A git too old for the first variable is allowed no
    // way to.
    command
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_ALLOW_PROTOCOL", "none");
    command
}

fn output(command: &mut Command, verb: &str) -> Result<Vec<u8>> {
    let output = command
        .stdin(Stdio::null())
        .output()
        .context("cannot run git; install it or put it on PATH")?;
    if !output.status.success() {
        let said = if output.stderr.is_empty() {
            &output.stdout
        } else {
            &output.stderr
        };
        bail!(
            "git {verb} failed: {}",
            String::from_utf8_lossy(said).trim()
        );
    }
    Ok(output.stdout)
}

/// A nested repository is listed as a folder, and is no file of this one.
fn paths_in(listing: &[u8]) -> Vec<RepoPath> {
    let files = listing
        .split(|&byte| byte == 0)
        .filter(|path| !path.ends_with(b"/"));
    files
        .filter_map(|path| RepoPath::new(str::from_utf8(path).ok()?))
        .collect()
}

/// A file as `commit` has it. `None` if it has none, or a partial clone has not fetched it.
pub fn file_at(repo: &Repo, commit: &str, path: &RepoPath) -> Option<Vec<u8>> {
    ask(
        repo,
        &["cat-file", "blob", &format!("{commit}:./{}", path.as_str())],
    )
    .ok()
}

/// The tracked files that are not as `commit` has them. `git diff` would say the same, but it
/// locks and rewrites git's index even when told not to, which fails a commit made at that moment.
pub fn changed_since(repo: &Repo, commit: &str) -> Result<BTreeSet<RepoPath>> {
    let listed = |args: &[&str]| paths(repo, args).map(BTreeSet::from_iter);
    let staged = listed(&[
        "diff-index",
        "--cached",
        "--name-only",
        "--relative",
        "-z",
        commit,
        "--",
    ])?;
    let unstaged = listed(&["ls-files", "--modified", "-z"])?;
    let is_taken_back = |path: &RepoPath| {
        let file = repo.absolute(path);
        match file_at(repo, commit, path) {
            Some(before) => {
                disk::read_limited(&file, before.len() as u64).is_ok_and(|now| now == before)
            }
            None => file.symlink_metadata().is_err() && !has_file(repo, commit, path),
        }
    };
    let is_changed = |path: &&RepoPath| {
        !(staged.contains(path) && unstaged.contains(path) && is_taken_back(path))
    };
    Ok(staged
        .union(&unstaged)
        .filter(is_changed)
        .cloned()
        .collect())
}

/// Whether `commit` lists a file there, whether or not its content was fetched.
pub fn has_file(repo: &Repo, commit: &str, path: &RepoPath) -> bool {
    let listing = ask(
        repo,
        &[
            "--literal-pathspecs",
            "ls-tree",
            commit,
            "--",
            path.as_str(),
        ],
    )
    .unwrap_or_default();
    listing.split(|&byte| byte == b' ').nth(1) == Some(b"blob")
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
