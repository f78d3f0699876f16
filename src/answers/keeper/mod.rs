//! Starts, shows and stops the keeper, through its files alone.

mod process;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::{Environment, Message};
use crate::index::StoredIndex;
use crate::index::keeper_protocol::KeeperFolder;
use crate::notebook::layout::viewer_file;
use crate::repo::{ConfinedPath, Repo};
use crate::text::count;
pub use process::Process;

/// A sweep of fewer files and folders takes about as long as the rest of a query.
pub const MIN_SWEEP_SIZE: usize = 4000;
const STOP_PATIENCE: Duration = Duration::from_secs(3);

/// When and how to start one.
#[derive(Debug, Clone)]
pub struct Policy {
    pub program: PathBuf,
    pub min_sweep_size: usize,
    /// The process that it must not outlive.
    pub owner: Option<u32>,
}

#[derive(Serialize)]
pub struct Running {
    pub pid: u32,
    /// Whether queries skip the sweep at this moment.
    pub current: bool,
}

/// A failure costs only speed, so none is reported.
pub(super) fn start_if_useful(
    environment: &Environment,
    repo: &Repo,
    cache: &ConfinedPath,
) -> Option<()> {
    let policy = environment.keeper.as_ref()?;
    let folder = KeeperFolder::of(cache);
    if folder.is_kept() || !is_useful(policy, repo, cache) || folder.reason_aside().is_some() {
        return None;
    }
    let lock = folder.take_over().ok()?;
    let cache = dunce::canonicalize(cache.path()).ok()?;
    let mut keeper = spawn(policy, repo, &cache, lock).ok()?;
    folder.record_pid(keeper.id());
    // A server outlives its keepers, and must reap them.
    std::thread::spawn(move || keeper.wait());
    register(environment, &cache)
}

fn is_useful(policy: &Policy, repo: &Repo, cache: &ConfinedPath) -> bool {
    let Some(sweep_size) = StoredIndex::sweep_size(cache) else {
        return false;
    };
    sweep_size >= policy.min_sweep_size || viewer_file(repo).is_file()
}

fn spawn(policy: &Policy, repo: &Repo, cache: &Path, lock: File) -> io::Result<Child> {
    let mut command = Command::new(&policy.program);
    command
        .args(["keeper", "--root"])
        .arg(repo.root())
        .arg("--cache")
        .arg(cache);
    if let Some(owner) = policy.owner {
        command.arg(format!("--owner={owner}"));
    }
    // It must not keep a folder in use, or get the terminal's signals.
    command
        .current_dir("/")
        .stdin(lock)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.spawn()
}

fn register(environment: &Environment, cache: &Path) -> Option<()> {
    let registry = registry(environment)?;
    let name = blake3::hash(cache.as_os_str().as_encoded_bytes()).to_hex();
    registry.create_dir_all().ok()?;
    registry
        .join(&name[..16])
        .write_disposable(cache.to_string_lossy().as_bytes())
        .ok()
}

/// Names the cache of each keeper, for `stop --all`.
fn registry(environment: &Environment) -> Option<ConfinedPath> {
    environment.user_folder("keepers")
}

pub fn running(cache: &ConfinedPath) -> Option<Running> {
    let folder = KeeperFolder::of(cache);
    let pid = folder.pid()?;
    if !folder.is_kept() {
        return None;
    }
    Some(Running {
        pid,
        current: folder.current_claim().is_some(),
    })
}

pub fn stop(environment: &Environment) -> Result<Message> {
    let repo = match environment.repo() {
        Ok(repo) => repo,
        Err(_) if environment.root.is_none() => return Ok(stopped(0)),
        Err(error) => return Err(error),
    };
    let was_running = end(&environment.cache_for(&repo))?;
    Ok(stopped(usize::from(was_running)))
}

pub fn stop_all(environment: &Environment) -> Result<Message> {
    let mut ended = 0;
    if let Ok(repo) = environment.repo() {
        ended += usize::from(end(&environment.cache_for(&repo))?);
    }
    let Some(registry) = registry(environment) else {
        return Ok(stopped(ended));
    };
    for name in registry.list().unwrap_or_default() {
        let entry = registry.join(name);
        if let Ok(cache) = entry.read_text() {
            // It was named without links, and must not have become one since.
            ended += usize::from(end(&ConfinedPath::chosen(cache.as_ref()))?);
        }
        // A sandbox may refuse; an entry without a keeper does no harm.
        let _ = entry.remove_file();
    }
    Ok(stopped(ended))
}

fn stopped(keepers: usize) -> Message {
    Message::new(match keepers {
        0 => "No keeper is running.".to_owned(),
        _ => format!(
            "Stopped {}. The next query starts another, unless COLDSTART_NO_KEEPER=1.",
            count(keepers, "keeper")
        ),
    })
}

/// Returns whether there was one.
pub fn end(cache: &ConfinedPath) -> Result<bool> {
    let folder = KeeperFolder::of(cache);
    let deadline = Instant::now() + STOP_PATIENCE;
    folder.forget_aside();
    if !folder.is_kept() {
        return Ok(false);
    }
    let pid = folder.pid();
    let by_hand = format!("end process {} yourself", pid.unwrap_or_default());
    folder
        .stop_file()
        .open_to_write()
        .with_context(|| format!("cannot write to {}; {by_hand}", folder.0.display()))?;
    // A query may start the next keeper at once.
    while folder.is_kept() && folder.pid() == pid {
        ensure!(
            Instant::now() < deadline,
            "the keeper does not answer; {by_hand}"
        );
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(true)
}
