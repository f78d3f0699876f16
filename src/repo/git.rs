//! Runs the `git` program, so that a question takes no lock and never reaches the network.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

pub use super::git_dirs::is_top;
use super::{Repo, RepoPath, disk};

const NO_GIT: &str = "cannot run git; install it or put it on PATH";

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
    Ok(paths_in(&ask_below(folder, args)?))
}

pub(super) fn ask_below(folder: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let mut command = question(folder);
    // In a hook of git's, these name the outer repository.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    output(command.args(args), args[0])
}

/// Settings, each after its origin.
pub(super) fn config(folder: &Path, git_dir: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let mut command = question(folder);
    // Only `git config` heeds this variable, and then reads no other file.
    command
        .env_remove("GIT_CONFIG")
        .arg("--git-dir")
        .arg(git_dir);
    command.args(["config", "--includes", "--show-origin", "-z"]);
    output(command.args(args), "config")
}

/// For a change that the user asked for, which runs their hooks as any other would.
pub fn run(repo: &Repo, args: &[&str]) -> Result<()> {
    let mut command = Command::new("git");
    command.current_dir(repo.root()).args(args);
    output(&mut command, args[0])?;
    Ok(())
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
    let output = command.stdin(Stdio::null()).output().context(NO_GIT)?;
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
    let object = format!("{commit}:./{}", path.as_str());
    ask(repo, &["cat-file", "blob", &object]).ok()
}

/// The same for many files, in one process. What `commit` lacks is `None`.
pub fn files_at(repo: &Repo, commit: &str, paths: &[&RepoPath]) -> Result<Vec<Option<Vec<u8>>>> {
    let mut command = question(repo.root());
    command.args(["cat-file", "--batch=%(objectsize)"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::null()).spawn().context(NO_GIT)?;
    let mut requests = child.stdin.take().context(NO_GIT)?;
    let mut replies = BufReader::new(child.stdout.take().context(NO_GIT)?);
    let mut files = Vec::new();
    for path in paths {
        writeln!(requests, "{commit}:./{}", path.as_str())?;
        let mut header = String::new();
        ensure!(replies.read_line(&mut header)? > 0, "git cat-file failed");
        let Ok(size) = header.trim().parse::<usize>() else {
            files.push(None);
            continue;
        };
        let mut bytes = vec![0; size + "\n".len()];
        replies.read_exact(&mut bytes)?;
        bytes.pop();
        files.push(Some(bytes));
    }
    drop(requests);
    child.wait()?;
    Ok(files)
}

/// The tracked files that are not as `commit` has them. `git diff` would say the same, but it
/// locks and rewrites git's index even when told not to, which fails a commit made at that moment.
pub fn changed_since(repo: &Repo, commit: &str) -> Result<BTreeSet<RepoPath>> {
    let diff = ["diff-index", "--cached", "--name-only", "--relative", "-z"];
    let staged = paths(repo, &[&diff[..], &[commit, "--"]].concat())?;
    let mut changed = BTreeSet::from_iter(staged);
    let unstaged = paths(repo, &["ls-files", "--modified", "-z"])?;
    for path in BTreeSet::from_iter(unstaged) {
        // A change that was staged may have been taken back in the working tree.
        if changed.contains(&path) && is_as_committed(repo, commit, &path) {
            changed.remove(&path);
        } else {
            changed.insert(path);
        }
    }
    Ok(changed)
}

fn is_as_committed(repo: &Repo, commit: &str, path: &RepoPath) -> bool {
    let file = repo.absolute(path);
    match file_at(repo, commit, path) {
        Some(before) => {
            disk::read_limited(&file, before.len() as u64).is_ok_and(|now| now == before)
        }
        None => file.symlink_metadata().is_err() && !has_file(repo, commit, path),
    }
}

/// Whether `commit` lists a file there, whether or not its content was fetched.
pub fn has_file(repo: &Repo, commit: &str, path: &RepoPath) -> bool {
    let path = path.as_str();
    let args = ["--literal-pathspecs", "ls-tree", commit, "--", path];
    let listing = ask(repo, &args).unwrap_or_default();
    listing.split(|&byte| byte == b' ').nth(1) == Some(b"blob")
}
