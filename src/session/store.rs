//! What is remembered of a conversation between hooks: one small file for each agent in it. It
//! holds paths, ids and counts, and never a prompt.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::capture::{Capture, CaptureState, KEPT_FILE_PREFIX};
use super::evidence::{EvidenceState, NewWork};
use super::nudges::NudgeState;
use super::recall::{RecallState, Shown};
use super::reverts::RevertState;
use super::settle::{SettleState, kept};
use super::tail::TranscriptPosition;
use super::who::Who;
use crate::answers::Workspace;
use crate::notebook::layout;
use crate::notebook::write::Readings;
use crate::repo::disk::Lock;
use crate::repo::{ConfinedPath, Repo};

/// Parallel tool calls fire parallel hooks, each of which holds the lock for a moment.
const LOCK_PATIENCE: Duration = Duration::from_millis(600);
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);
const SWEPT_EVERY: Duration = Duration::from_secs(24 * 3600);
const MAX_SWEPT_AT_ONCE: usize = 300;
const STATE_ENDING: &str = ".json";
const LOCK_ENDING: &str = ".lock";
const MAX_STATE_BYTES: u64 = 256 << 20;

/// The state of each part. One that a file lacks is empty, and so are all if it cannot be read.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    pub who: Who,
    pub evidence: EvidenceState,
    pub capture: CaptureState,
    pub settle: SettleState,
    pub recall: RecallState,
    pub reverts: RevertState,
    pub nudges: NudgeState,
    pub tail: TranscriptPosition,
}

/// A state, locked against other hooks until it is saved or dropped.
pub struct LockedSession {
    pub state: SessionState,
    file: ConfinedPath,
    /// Without it, as on a full or read-only disk, the state can be used but not saved.
    lock: io::Result<Lock>,
}

impl SessionState {
    pub fn capture<'a>(&'a mut self, workspace: &'a Workspace) -> Capture<'a> {
        Capture {
            state: &mut self.capture,
            who: &self.who,
            files: self.evidence.files(),
            being_settled: BTreeSet::new(),
            workspace,
        }
    }

    /// After a compaction, everything may be said again.
    pub fn forget_context(&mut self) {
        self.recall.shown = Shown::default();
        self.recall.shown.needs_start = true;
        self.settle.forget_told();
        self.nudges.forget_finds();
    }
}

impl LockedSession {
    pub fn open(repo: &Repo, who: &Who) -> LockedSession {
        let folder = folder(repo);
        let name = name_of(who);
        // Not `create_dir_all`: a hook that races with `unwire` must not bring our folder back.
        let _ = folder.create_dir();
        let lock = Lock::wait_at_most(&folder.join(format!("{name}{LOCK_ENDING}")), LOCK_PATIENCE);
        let file = folder.join(name + STATE_ENDING);
        LockedSession {
            state: SessionState {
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

/// The state of `who`, or else of the latest main agent that worked on a file within `period`. It
/// waits for no lock.
pub fn find(repo: &Repo, who: Option<Who>, period: Duration) -> Option<SessionState> {
    match who {
        Some(who) => read(&folder(repo).join(name_of(&who) + STATE_ENDING)),
        None => recent(repo, period)
            .find(|state| state.who.is_main_agent() && !state.evidence.files().is_empty()),
    }
}

/// What the writer of a note last saw of each file. A subagent's shell may name its parent, so all
/// the agents of a session count; with no session, all that worked within `period` do.
pub fn readings(repo: &Repo, who: Option<&Who>, period: Duration) -> Readings {
    let own = who.and_then(|who| find(repo, Some(who.clone()), period));
    let mut readings = Readings {
        is_writer_known: who.is_some(),
        ..Readings::default()
    };
    let others =
        recent(repo, period).filter(|it| who.is_none_or(|who| who.session == it.who.session));
    for state in own.into_iter().chain(others) {
        for (path, &digest) in state.evidence.last_seen() {
            readings.seen.entry(path.clone()).or_default().push(digest);
        }
    }
    readings
}

/// Nothing can be said to a subagent that has ended, so its parent is asked about its edits.
pub fn hand_to_parent(workspace: &Workspace, subagent: &mut SessionState) {
    let repo = workspace.repo();
    let mut work = NewWork::default();
    let mut parent = LockedSession::open(repo, &Who::new(subagent.who.session.clone(), None));
    for (path, &done) in subagent.evidence.files() {
        if done.edits > 0 && !subagent.capture.has_offered(path) {
            parent.state.evidence.adopt(path, done);
            work.edited.insert(path.clone());
        }
    }
    parent.state.capture.note_work(&work);
    let touched = Vec::from_iter(subagent.evidence.last_seen().keys());
    parent
        .state
        .recall
        .arrivals
        .follow(&touched, &workspace.notebook);
    parent.state.settle.adopt(&mut subagent.settle);
    // The subagent's own save meets any failure again, and reports it.
    let _ = parent.save();
}

/// The states that changed within `period`, latest first.
pub fn recent(repo: &Repo, period: Duration) -> impl Iterator<Item = SessionState> {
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

/// Takes a note's id, which is made of its title's words, out of every state.
pub fn forget_note(repo: &Repo, id: &str) -> Result<()> {
    for mut state in recent(repo, Duration::MAX) {
        if state.recall.forget_note(id) {
            let mut session = LockedSession::open(repo, &state.who);
            session.state.recall.forget_note(id);
            session.save()?;
        }
    }
    Ok(())
}

/// Deletes what old sessions have left. On most days it only looks at one marker.
pub fn sweep(repo: &Repo) {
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
    let notebook = layout::notebook_folder(repo);
    for (name, age) in ages_in(&notebook) {
        if name.starts_with(KEPT_FILE_PREFIX) && age > KEPT_FOR {
            old.push(notebook.join(name));
        }
    }
    let unsettled = kept::folder(repo);
    for (name, age) in ages_in(&unsettled) {
        if age > KEPT_FOR {
            old.push(unsettled.join(name));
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

fn folder(repo: &Repo) -> ConfinedPath {
    repo.local_dir().join("sessions")
}

/// The ids are the client's text, so they name a file only through a hash.
fn name_of(who: &Who) -> String {
    let subagent = who.subagent.as_deref().unwrap_or_default();
    let hash = blake3::hash(format!("{}\0{subagent}", who.session).as_bytes());
    hash.to_hex()[..24].to_owned()
}

fn read(file: &ConfinedPath) -> Option<SessionState> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_of_another_shape_reads_as_empty_and_has_its_transcript_read_again() {
        let other = r#"{"who": ["s", null], "files": {"a.py": {"reads": 1}}, "shown": ["/a.py"],
            "transcript": {"offset": 9, "guard": 1, "inode": 2}}"#;
        let state: SessionState = serde_json::from_str(other).unwrap();
        assert!(state.evidence.files().is_empty());
        assert_eq!(state.tail, TranscriptPosition::default());
    }
}
