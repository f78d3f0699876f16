//! Starts, shows and stops the keeper, through its files alone.

mod process;

use std::path::PathBuf;
use std::process::{Command, Stdio};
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
    let (policy, folder) = (environment.keeper.as_ref()?, KeeperFolder::of(cache));
    let is_useful = || {
        Some(
            StoredIndex::sweep_size(cache)? >= policy.min_sweep_size || viewer_file(repo).is_file(),
        )
    };
    if folder.is_kept() || !is_useful()? || folder.reason_aside().is_some() {
        return None;
    }
    let (lock, cache) = (
        folder.take_over().ok()?,
        dunce::canonicalize(cache.path()).ok()?,
    );
    let mut command = Command::new(&policy.program);
    command
        .args(["keeper", "--root"])
        .arg(repo.root())
        .arg("--cache")
        .arg(&cache);
    command.args(policy.owner.map(|owner| format!("--owner={owner}")));
    // It must not keep a folder in use, or get the terminal's signals.
    command
        .current_dir("/")
        .stdin(lock)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut keeper = command.spawn().ok()?;
    folder.record_pid(keeper.id());
    // A server outlives its keepers, and must reap them.
    std::thread::spawn(move || keeper.wait());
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
    Some(Running {
        pid: folder.pid().filter(|_| folder.is_kept())?,
        current: folder.current_claim().is_some(),
    })
}

pub fn stop(environment: &Environment) -> Result<Message> {
    match environment.repo() {
        Err(_) if environment.root.is_none() => Ok(stopped(0)),
        repo => Ok(stopped(end(&environment.cache_for(&repo?))?.into())),
    }
}

pub fn stop_all(environment: &Environment) -> Result<Message> {
    let mut ended = usize::from(
        environment
            .repo()
            .map_or(Ok(false), |repo| end(&environment.cache_for(&repo)))?,
    );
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
    let (folder, deadline) = (KeeperFolder::of(cache), Instant::now() + STOP_PATIENCE);
    folder.forget_aside();
    if !folder.is_kept() {
        return Ok(false);
    }
    let pid = folder.pid();
    let by_hand = || format!("end process {} yourself", pid.unwrap_or_default());
    folder
        .stop_file()
        .open_to_write()
        .with_context(|| format!("cannot write to {}; {}", folder.0.display(), by_hand()))?;
    // A query may start the next keeper at once.
    while folder.is_kept() && folder.pid() == pid {
        ensure!(
            Instant::now() < deadline,
            "the keeper does not answer; {}",
            by_hand()
        );
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(true)
}
