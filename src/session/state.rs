//! What is remembered of a conversation between hooks: one small file for each agent in it. It holds
//! paths, ids and counts, and never a prompt.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::capture::Progress;
use super::evidence::Ledger;
use super::nudges::Habits;
use super::tail::Position;
use crate::repo::disk::{self, Lock};
use crate::repo::{Repo, RepoPath};

/// Parallel tool calls fire parallel hooks, each of which holds the lock for a moment.
const LOCK_PATIENCE: Duration = Duration::from_millis(600);
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);
const SWEPT_EVERY: Duration = Duration::from_secs(24 * 3600);
const MAX_SWEPT_AT_ONCE: usize = 300;
const STATE_ENDING: &str = "json";

/// A session's id, and a subagent's within it.
pub type Who = (String, Option<String>);

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub who: Who,
    pub cwd: Option<PathBuf>,
    /// `HEAD` at the last event; `None` before the first.
    pub head: Option<String>,
    pub files: BTreeMap<RepoPath, Work>,
    pub progress: Progress,
    /// The notes, claims and files of which the agent's context has heard.
    pub shown: BTreeSet<String>,
    pub ledger: Ledger,
    pub transcript: Position,
    pub habits: Habits,
}

/// What the agent did with a file.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub reads: u32,
    pub edits: u32,
    /// How many requests for notes have listed it since it was last edited.
    pub offers: u32,
}

/// A state, locked against other hooks until it is saved or dropped.
pub struct Session {
    pub state: State,
    file: PathBuf,
    _lock: Lock,
}

impl Session {
    pub fn open(repo: &Repo, who: &Who) -> Result<Session> {
        let (folder, file) = (folder(repo), file_of(repo, who));
        // Not `create_dir_all`: a hook that races with `unwire` must not bring our folder back.
        let _ = fs::create_dir(&folder);
        let _lock = Lock::wait_at_most(&file.with_extension("lock"), LOCK_PATIENCE)
            .with_context(|| format!("cannot lock a session in {}", folder.display()))?;
        Ok(Session { state: State { who: who.clone(), ..read(&file).unwrap_or_default() }, file, _lock })
    }

    pub fn save(self) -> Result<()> {
        disk::write_perishable(&self.file, &serde_json::to_vec(&self.state)?)
            .with_context(|| format!("cannot write {}", self.file.display()))
    }
}

/// Reads a state without the lock, which a read-only sandbox could not take.
pub fn peek(repo: &Repo, who: &Who) -> Option<State> {
    read(&file_of(repo, who))
}

/// The states that changed within `period`, latest first.
pub fn recent(repo: &Repo, period: Duration) -> impl Iterator<Item = State> {
    let mut files: Vec<(Duration, PathBuf)> = with_ages(&folder(repo)).collect();
    files.retain(|(age, file)| *age <= period && file.extension().is_some_and(|ending| ending == STATE_ENDING));
    files.sort();
    files.into_iter().filter_map(|(_, file)| read(&file))
}

/// Deletes old states, and the old worklists in `notebook`. On most days it only looks at one marker.
pub fn sweep(repo: &Repo, notebook: &Path) {
    let marker = repo.local_dir().join("swept");
    if age_of(&marker).is_some_and(|age| age < SWEPT_EVERY) {
        return;
    }
    let is_worklist =
        |file: &Path| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".worklist-"));
    // A lock file is never written to, so it is as old as its state.
    let states =
        with_ages(&folder(repo)).map(|(age, file)| (age_of(&file.with_extension(STATE_ENDING)).unwrap_or(age), file));
    let old =
        states.chain(with_ages(notebook).filter(|(_, file)| is_worklist(file))).filter(|(age, _)| *age > KEPT_FOR);
    if old.take(MAX_SWEPT_AT_ONCE).filter(|(_, file)| fs::remove_file(file).is_ok()).count() < MAX_SWEPT_AT_ONCE {
        let _ = fs::write(marker, "\n");
    }
}

/// A short stand-in for an id or a text that need only be known again.
pub fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

fn folder(repo: &Repo) -> PathBuf {
    repo.local_dir().join("sessions")
}

/// The ids are the client's text, so they name a file only through a hash.
fn file_of(repo: &Repo, (session, agent): &Who) -> PathBuf {
    let hash = blake3::hash(format!("{session}\0{}", agent.as_deref().unwrap_or_default()).as_bytes());
    folder(repo).join(&hash.to_hex()[..24]).with_extension(STATE_ENDING)
}

fn read(file: &Path) -> Option<State> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

fn with_ages(folder: &Path) -> impl Iterator<Item = (Duration, PathBuf)> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| Some((age_of(&entry.path())?, entry.path())))
}

fn age_of(file: &Path) -> Option<Duration> {
    Some(SystemTime::now().duration_since(file.metadata().ok()?.modified().ok()?).unwrap_or_default())
}

impl State {
    /// After a compaction, everything may be said again.
    pub fn forget_context(&mut self) {
        self.shown.clear();
        self.habits.forget_searches();
    }
}
