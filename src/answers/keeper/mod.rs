//! Starts, shows and stops the keeper, through its files alone.

mod process;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::{Message, Surroundings};
use crate::index::StoredIndex;
use crate::index::vouch::KeeperFolder;
use crate::notebook::layout::viewer_file;
use crate::repo::Repo;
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
pub(super) fn start_if_useful(surroundings: &Surroundings, repo: &Repo, cache: &Path) -> Option<()> {
    let (policy, folder) = (surroundings.keeper.as_ref()?, KeeperFolder::of(cache));
    let is_useful =
        || Some(StoredIndex::sweep_size(cache)? >= policy.min_sweep_size || viewer_file(repo.root()).is_file());
    if folder.is_kept() || !is_useful()? || folder.reason_aside().is_some() {
        return None;
    }
    let (lock, cache) = (folder.take_over().ok()?, dunce::canonicalize(cache).ok()?);
    let mut command = Command::new(&policy.program);
    command.args(["keeper", "--root"]).arg(repo.root()).arg("--cache").arg(&cache);
    command.args(policy.owner.map(|owner| format!("--owner={owner}")));
    // It must not keep a folder in use, or get the terminal's signals.
    command.current_dir("/").stdin(lock).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut keeper = command.spawn().ok()?;
    folder.record_pid(keeper.id());
    // A server outlives its keepers, and must reap them.
    std::thread::spawn(move || keeper.wait());
    let registry = registry(surroundings)?;
    let name = blake3::hash(cache.as_os_str().as_encoded_bytes()).to_hex();
    fs::create_dir_all(&registry)
        .and_then(|()| fs::write(registry.join(&name[..16]), cache.to_string_lossy().as_bytes()))
        .ok()
}

/// Names the cache of each keeper, for `stop --all`.
fn registry(surroundings: &Surroundings) -> Option<PathBuf> {
    Some(surroundings.user_cache.as_ref()?.with_file_name("keepers"))
}

pub fn running(cache: &Path) -> Option<Running> {
    let folder = KeeperFolder::of(cache);
    Some(Running { pid: folder.pid().filter(|_| folder.is_kept())?, current: folder.current_claim().is_some() })
}

pub fn stop(surroundings: &Surroundings) -> Result<Message> {
    match surroundings.repo() {
        Err(_) if surroundings.root.is_none() => Ok(stopped(0)),
        repo => Ok(stopped(end(&surroundings.cache_for(&repo?))?.into())),
    }
}

pub fn stop_all(surroundings: &Surroundings) -> Result<Message> {
    let mut ended = usize::from(surroundings.repo().map_or(Ok(false), |repo| end(&surroundings.cache_for(&repo)))?);
    for entry in registry(surroundings).and_then(|it| fs::read_dir(it).ok()).into_iter().flatten().flatten() {
        if let Ok(cache) = fs::read_to_string(entry.path()) {
            ended += usize::from(end(Path::new(&cache))?);
        }
        // A sandbox may refuse; an entry without a keeper does no harm.
        let _ = fs::remove_file(entry.path());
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
pub fn end(cache: &Path) -> Result<bool> {
    let (folder, deadline) = (KeeperFolder::of(cache), Instant::now() + STOP_PATIENCE);
    folder.forget_aside();
    if !folder.is_kept() {
        return Ok(false);
    }
    let pid = folder.pid();
    let by_hand = || format!("end process {} yourself", pid.unwrap_or_default());
    fs::write(folder.stop_file(), "")
        .with_context(|| format!("cannot write to {}; {}", folder.0.display(), by_hand()))?;
    // A query may start the next keeper at once.
    while folder.is_kept() && folder.pid() == pid {
        ensure!(Instant::now() < deadline, "the keeper does not answer; {}", by_hand());
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(true)
}
