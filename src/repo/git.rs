//! Runs the `git` program, so that a question takes no lock and never reaches the network.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Output, Stdio};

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

/// The same, for a command that reads all of its input before it prints.
pub fn ask_with_input(repo: &Repo, args: &[&str], input: &str) -> Result<Vec<u8>> {
    let mut command = question(repo.root());
    command.args(args).stdin(Stdio::piped());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context(NO_GIT)?;
    // If git ends early, what it says is the better error.
    let _ = child
        .stdin
        .take()
        .context(NO_GIT)?
        .write_all(input.as_bytes());
    stdout_of(child.wait_with_output()?, args[0])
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
    stdout_of(command.stdin(Stdio::null()).output().context(NO_GIT)?, verb)
}

fn stdout_of(output: Output, verb: &str) -> Result<Vec<u8>> {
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
    let mut objects = Objects::open(repo)?;
    let files = paths.iter().map(|path| objects.file_at(commit, path));
    files.collect()
}

/// Reads one object after another from a single git process.
pub struct Objects {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Objects {
    pub fn open(repo: &Repo) -> Result<Objects> {
        let mut command = question(repo.root());
        command.args(["cat-file", "--batch=%(objectsize)"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().context(NO_GIT)?;
        let replies = BufReader::new(child.stdout.take().context(NO_GIT)?);
        Ok(Objects { child, replies })
    }

    pub fn file_at(&mut self, commit: &str, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        self.read(&format!("{commit}:./{}", path.as_str()))
    }

    /// `None` if there is no such object, or a partial clone has not fetched it.
    pub fn read(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        // Git would take it for two requests.
        if name.contains('\n') {
            return Ok(None);
        }
        let requests = self.child.stdin.as_mut().context(NO_GIT)?;
        requests.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        let length = self.replies.read_line(&mut header)?;
        ensure!(length > 0, "git cat-file failed");
        let Ok(size) = header.trim().parse::<usize>() else {
            return Ok(None);
        };
        let mut bytes = vec![0; size + "\n".len()];
        self.replies.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(Some(bytes))
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        let _ = self.child.wait();
    }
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
    entry_at(repo, commit, path)
        .split(|&byte| byte == b' ')
        .nth(1)
        == Some(b"blob")
}

/// The same for a file or a folder.
pub fn has_path(repo: &Repo, commit: &str, path: &RepoPath) -> bool {
    !entry_at(repo, commit, path).is_empty()
}

fn entry_at(repo: &Repo, commit: &str, path: &RepoPath) -> Vec<u8> {
    let args = [
        "--literal-pathspecs",
        "ls-tree",
        commit,
        "--",
        path.as_str(),
    ];
    ask(repo, &args).unwrap_or_default()
}
