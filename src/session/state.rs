//! What is remembered of a conversation between hooks: one small file for each agent in it. It
//! holds paths, ids and counts, and never a prompt.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};
use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::capture::Progress;
use super::evidence::Ledger;
use super::nudges::Habits;
use super::tail::Position;
use crate::repo::disk::Lock;
use crate::repo::{ConfinedPath, Repo, RepoPath};

/// Parallel tool calls fire parallel hooks, each of which holds the lock for a moment.
const LOCK_PATIENCE: Duration = Duration::from_millis(600);
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);
const SWEPT_EVERY: Duration = Duration::from_secs(24 * 3600);
const MAX_SWEPT_AT_ONCE: usize = 300;
const STATE_ENDING: &str = ".json";
const LOCK_ENDING: &str = ".lock";
const MAX_STATE_BYTES: u64 = 256 << 20;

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
    file: ConfinedPath,
    /// Without it, as on a full or read-only disk, the state can be used but not saved.
    lock: io::Result<Lock>,
}

impl Session {
    pub fn open(repo: &Repo, who: &Who) -> Session {
        let folder = folder(repo);
        let name = name_of(who);
        // Not `create_dir_all`: a hook that races with `unwire` must not bring our folder back.
        let _ = folder.create_dir();
        let lock = Lock::wait_at_most(&folder.join(format!("{name}{LOCK_ENDING}")), LOCK_PATIENCE);
        let file = folder.join(name + STATE_ENDING);
        Session {
            state: State {
                who: who.clone(),
                ..read(&file).unwrap_or_default()
            },
            file,
            lock,
        }
    }

    pub fn save(self) -> Result<()> {
        let _held = self.lock.with_context(|| {
            format!("cannot lock a session in {}", self.file.parent().display())
        })?;
        let written = self
            .file
            .write_perishable(&serde_json::to_vec(&self.state)?);
        written.with_context(|| format!("cannot write {}", self.file.display()))
    }
}

/// Reads a state without waiting for its lock.
pub fn peek(repo: &Repo, who: &Who) -> Option<State> {
    read(&folder(repo).join(name_of(who) + STATE_ENDING))
}

/// The states that changed within `period`, latest first.
pub fn recent(repo: &Repo, period: Duration) -> impl Iterator<Item = State> {
    let folder = folder(repo);
    let mut files: Vec<(Duration, String)> = ages_in(&folder)
        .into_iter()
        .map(|(name, age)| (age, name))
        .collect();
    files.retain(|(age, name)| *age <= period && name.ends_with(STATE_ENDING));
    files.sort();
    files
        .into_iter()
        .filter_map(move |(_, name)| read(&folder.join(name)))
}

/// Deletes old states, and the old worklists in `notebook`. On most days it only looks at one
/// marker.
pub fn sweep(repo: &Repo, notebook: &ConfinedPath) {
    let marker = repo.local_dir().join("swept");
    if marker
        .modified()
        .is_ok_and(|time| age_of(time) < SWEPT_EVERY)
    {
        return;
    }
    let sessions = folder(repo);
    let ages = ages_in(&sessions);
    let mut old = Vec::new();
    for (name, age) in &ages {
        // A lock file is never written to, so it is as old as its state.
        let state = name
            .strip_suffix(LOCK_ENDING)
            .and_then(|stem| ages.get(&format!("{stem}{STATE_ENDING}")));
        if *state.unwrap_or(age) > KEPT_FOR {
            old.push(sessions.join(name));
        }
    }
    for (name, age) in ages_in(notebook) {
        if name.starts_with(".worklist-") && age > KEPT_FOR {
            old.push(notebook.join(name));
        }
    }
    let mut removed = 0;
    for file in old.iter().take(MAX_SWEPT_AT_ONCE) {
        removed += usize::from(file.remove_file().is_ok());
    }
    if removed < MAX_SWEPT_AT_ONCE {
        let _ = marker.write_perishable(b"\n");
    }
}

/// A short stand-in for an id or a text that need only be known again.
pub fn digest(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

fn folder(repo: &Repo) -> ConfinedPath {
    repo.local_dir().join("sessions")
}

/// The ids are the client's text, so they name a file only through a hash.
fn name_of((session, agent): &Who) -> String {
    let hash =
        blake3::hash(format!("{session}\0{}", agent.as_deref().unwrap_or_default()).as_bytes());
    hash.to_hex()[..24].to_owned()
}

fn read(file: &ConfinedPath) -> Option<State> {
    serde_json::from_slice(&file.read(MAX_STATE_BYTES).ok()?).ok()
}

fn ages_in(folder: &ConfinedPath) -> BTreeMap<String, Duration> {
    folder
        .list_with_times()
        .unwrap_or_default()
        .into_iter()
        .map(|(name, time)| (name, age_of(time)))
        .collect()
}

fn age_of(time: SystemTime) -> Duration {
    time.elapsed().unwrap_or_default()
}

impl State {
    /// After a compaction, everything may be said again.
    pub fn forget_context(&mut self) {
        self.shown.clear();
        self.habits.forget_searches();
    }
}
