//! What is remembered of a conversation between hooks: one small file for each agent in it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Access;
use crate::repo::disk::{self, Lock};
use crate::repo::{Repo, RepoPath};

/// Parallel tool calls fire parallel hooks, each of which holds the lock for a moment.
const LOCK_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub cwd: Option<PathBuf>,
    head: Option<String>,
    /// Whether `HEAD` has moved since the last request for notes.
    pub commit_landed: bool,
    /// The files worked on since the last request for notes.
    pub pending: BTreeMap<RepoPath, Work>,
    /// The ids of the notes that are in the agent's context.
    pub shown: BTreeSet<String>,
}

#[derive(Debug, Default, Clone, Copy, Serialize, Deserialize)]
pub struct Work {
    pub reads: u32,
    pub edits: u32,
}

/// A state, locked against other hooks until it is saved or dropped.
pub struct Session {
    pub state: State,
    file: PathBuf,
    is_new: bool,
    _lock: Lock,
}

impl Session {
    pub fn open(repo: &Repo, session: &str, agent: Option<&str>) -> Result<Session> {
        let folder = repo.local_dir().join("sessions");
        // The ids are the client's text, so they name a file only through a hash.
        let name = &blake3::hash(format!("{session}\0{}", agent.unwrap_or_default()).as_bytes()).to_hex()[..24];
        let lock = fs::create_dir_all(&folder)
            .and_then(|()| Lock::wait_at_most(&folder.join(format!("{name}.lock")), LOCK_PATIENCE));
        let _lock = lock.with_context(|| format!("cannot lock a session in {}", folder.display()))?;
        let file = folder.join(format!("{name}.json"));
        let state: Option<State> = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Ok(Session { is_new: state.is_none(), state: state.unwrap_or_default(), file, _lock })
    }

    pub fn note_head(&mut self, repo: &Repo) {
        let head = repo.git().and_then(|git| git.head_mark());
        self.state.commit_landed |= !self.is_new && head != self.state.head;
        self.state.head = head;
    }

    pub fn record(&mut self, path: RepoPath, access: Access) {
        let work = self.state.pending.entry(path).or_default();
        match access {
            Access::Read => work.reads += 1,
            Access::Edit => work.edits += 1,
        }
    }

    pub fn save(self) -> Result<()> {
        disk::write_disposable(&self.file, &serde_json::to_vec(&self.state)?)
            .with_context(|| format!("cannot write {}", self.file.display()))
    }
}
