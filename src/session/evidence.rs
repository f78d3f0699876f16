//! Turns tool calls into a count of what the agent read and edited. A call is seen twice, live and
//! in the transcript, and a rewritten transcript shows it again; it is counted once.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::digest::digest;
use super::event::{Access, Action, Logged, ToolCall, ToolOutcome};
use super::observation::{Observation, is_written_since};
use super::shell::{Dialect, Effects};
use crate::notebook::write::Readings;
use crate::repo::{CaptureFilter, Repo, RepoPath};

/// These bound a state's size in a session of any length.
const MAX_COUNTED_CALLS: usize = 20_000;
const MAX_OPEN_CALLS: usize = 64;
const MAX_FILES: usize = 3000;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EvidenceState {
    files: WorkedFiles,
    /// A digest of each file as it was when the agent last read or edited it.
    last_seen: BTreeMap<RepoPath, u64>,
    /// Where the agent stood at the last event.
    cwd: Option<PathBuf>,
    last_event: Option<SystemTime>,
    /// That of the agent's latest command.
    dialect: Dialect,
    /// Digests of the calls that touched a file.
    counted: HashSet<u64>,
    /// The calls that are logged without a result yet, by their ids.
    open: BTreeMap<String, OpenCall>,
    /// For a client without call ids: how often each touch was seen live and not yet in the
    /// transcript.
    unmatched: BTreeMap<u64, u32>,
}

/// Only those that are worth a note.
pub type WorkedFiles = BTreeMap<RepoPath, Work>;

/// What the agent did with a file.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub reads: u32,
    pub edits: u32,
    /// Only a subagent has touched it.
    pub is_delegated: bool,
}

/// A touch of a file that lies in the repository.
#[derive(Debug, Serialize, Deserialize)]
pub struct RepoTouch {
    pub path: RepoPath,
    pub access: Access,
}

/// What a call will have touched. Only paths are kept, since a command may hold a secret.
#[derive(Debug, Serialize, Deserialize)]
struct OpenCall {
    on_success: Vec<RepoTouch>,
    on_failure: Vec<RepoTouch>,
}

/// Counts the calls that one event brings.
pub struct Observer<'a> {
    repo: &'a Repo,
    cwd: &'a Path,
    filter: OnceCell<CaptureFilter>,
    state: &'a mut EvidenceState,
    new_work: NewWork,
    /// The call that is being counted has only just ended.
    is_live: bool,
}

/// What one event added to the count.
#[derive(Default)]
pub struct NewWork {
    pub has_first_reads: bool,
    pub edited: BTreeSet<RepoPath>,
}

impl<'a> Observer<'a> {
    pub fn new(repo: &'a Repo, cwd: &'a Path, state: &'a mut EvidenceState) -> Observer<'a> {
        Observer {
            repo,
            cwd,
            filter: OnceCell::new(),
            state,
            new_work: NewWork::default(),
            is_live: false,
        }
    }

    /// Counts a call that a hook reports. The transcript may know its outcome better than the hook.
    pub fn live(&mut self, call: &ToolCall, outcome: ToolOutcome) -> Observation {
        self.is_live = true;
        let effects = call.action.effects(self.cwd, self.state.cwd.as_deref());
        if let Action::Shell { dialect, .. } = call.action {
            self.state.dialect = dialect;
        }
        let mut touches = self.existing_touches(&effects, outcome);
        self.add_written(&effects, &mut touches);
        match &call.id {
            Some(id) => self.count_once(digest(id), &touches),
            None => {
                // The transcript will not say that the call failed, so all that it tried is
                // expected there.
                for touch in self.existing_touches(&effects, ToolOutcome::Unknown) {
                    self.state.expect_in_transcript(&touch);
                }
                self.count(&touches);
            }
        }
        let mut removed = self.touches(&effects, outcome);
        removed.retain(|touch| touch.is_edit() && !self.repo.absolute(&touch.path).exists());
        let is_shell_command = matches!(call.action, Action::Shell { .. });
        let is_incidental = |path: &RepoPath| {
            path.holds_secrets() || (is_shell_command && self.filter().excludes(path))
        };
        Observation {
            has_edits: touches
                .iter()
                .any(|it| it.is_edit() && !is_incidental(&it.path)),
            removed: removed.into_iter().map(|touch| touch.path).collect(),
            new_texts: self.look_at(&touches),
            touches,
            effects,
            is_shell_command,
            outcome,
            output: call.output.clone(),
            since: self.state.last_event,
        }
    }

    /// What an unknown program or a script does with a file that it names shows only in the file.
    fn add_written(&self, effects: &Effects, touches: &mut Vec<RepoTouch>) {
        for path in effects.named.iter().filter_map(|it| self.repo.relative(it)) {
            let is_known = touches.iter().any(|it| it.is_edit() && it.path == path);
            if !is_known && is_written_since(self.repo, &path, self.state.last_event) {
                let access = Access::Edit;
                touches.push(RepoTouch { path, access });
            }
        }
    }

    /// Returns the files whose text is new to the agent.
    fn look_at(&mut self, touches: &[RepoTouch]) -> BTreeSet<RepoPath> {
        let mut new_texts = BTreeSet::new();
        for RepoTouch { path, .. } in touches {
            let seen = &mut self.state.last_seen;
            let has_room = seen.len() < MAX_FILES || seen.contains_key(path);
            // No note may rest on such a file.
            if !has_room || path.holds_secrets() {
                continue;
            }
            let digest = self
                .repo
                .read(path)
                .ok()
                .map(|bytes| Readings::digest(&bytes));
            let earlier = match digest {
                Some(digest) => seen.insert(path.clone(), digest),
                None => seen.remove(path),
            };
            if earlier != digest {
                new_texts.insert(path.clone());
            }
        }
        new_texts
    }

    /// Counts the calls that a line of the transcript tells of.
    pub fn transcript_line(&mut self, line: &[u8], calls: Vec<Logged>) {
        for (place, logged) in calls.into_iter().enumerate() {
            match logged {
                Logged::Whole(call) => match &call.id {
                    Some(id) => self.logged_with_id(id, &call),
                    None => self.logged_without_id(&call, line, place),
                },
                Logged::Begun { id, action } => self.begun(id, &action),
                Logged::Ended { id, outcome } => self.ended(&id, outcome),
                Logged::Compacted => {}
            }
        }
    }

    pub fn finish(self) -> NewWork {
        self.state.cwd = Some(self.cwd.to_owned());
        self.state.last_event = Some(SystemTime::now());
        self.new_work
    }

    fn logged_with_id(&mut self, id: &str, call: &ToolCall) {
        if self.state.is_counted(id) {
            return;
        }
        let effects = call.action.effects(self.cwd, None);
        let touches = self.existing_touches(&effects, call.outcome);
        self.count_once(digest(id), &touches);
    }

    /// Such a call is known by its line and its place in that.
    fn logged_without_id(&mut self, call: &ToolCall, line: &[u8], place: usize) {
        let effects = call.action.effects(self.cwd, None);
        let touches = self.existing_touches(&effects, call.outcome);
        if touches.is_empty() || !self.state.remember(digest((line, place))) {
            return;
        }
        for touch in &touches {
            let was_seen_live = self.state.take_expected(touch);
            if !was_seen_live {
                self.count_touch(touch);
            }
        }
    }

    fn begun(&mut self, id: String, action: &Action) {
        if self.state.is_counted(&id) {
            return;
        }
        let effects = action.effects(self.cwd, None);
        // The files need not exist yet.
        let call = OpenCall {
            on_success: self.touches(&effects, ToolOutcome::Succeeded),
            on_failure: self.touches(&effects, ToolOutcome::Failed),
        };
        if self.state.open.len() >= MAX_OPEN_CALLS {
            self.state.open.pop_first();
        }
        if !call.on_success.is_empty() {
            self.state.open.insert(id, call);
        }
    }

    fn ended(&mut self, id: &str, outcome: ToolOutcome) {
        let Some(call) = self.state.open.remove(id) else {
            return;
        };
        let mut touches = match outcome {
            ToolOutcome::Succeeded | ToolOutcome::Started | ToolOutcome::Unknown => call.on_success,
            ToolOutcome::Failed => call.on_failure,
            ToolOutcome::NeverRan => return,
        };
        touches.retain(|touch| self.repo.is_file(&touch.path));
        self.count_once(digest(id), &touches);
    }

    fn existing_touches(&self, effects: &Effects, outcome: ToolOutcome) -> Vec<RepoTouch> {
        let mut touches = self.touches(effects, outcome);
        touches.retain(|touch| self.repo.is_file(&touch.path));
        touches
    }

    /// Those that a call with this outcome came to make.
    fn touches(&self, effects: &Effects, outcome: ToolOutcome) -> Vec<RepoTouch> {
        let done = match outcome {
            ToolOutcome::Succeeded | ToolOutcome::Started | ToolOutcome::Unknown => {
                effects.touches.len()
            }
            ToolOutcome::Failed => effects.touches_before_failure.unwrap_or_default(),
            ToolOutcome::NeverRan => 0,
        };
        let mut touches = Vec::new();
        for touch in &effects.touches[..done] {
            if let Some(path) = self.repo.relative(&self.cwd.join(&touch.path)) {
                let access = touch.access;
                touches.push(RepoTouch { path, access });
            }
        }
        touches
    }

    fn filter(&self) -> &CaptureFilter {
        self.filter.get_or_init(|| CaptureFilter::load(self.repo))
    }

    fn count_once(&mut self, call: u64, touches: &[RepoTouch]) {
        if !touches.is_empty() && self.state.remember(call) {
            self.count(touches);
        }
    }

    fn count(&mut self, touches: &[RepoTouch]) {
        for touch in touches {
            self.count_touch(touch);
        }
    }

    fn count_touch(&mut self, touch: &RepoTouch) {
        // A transcript does not say when the file was seen.
        if !self.is_live {
            self.state.last_seen.remove(&touch.path);
        }
        let files = &mut self.state.files;
        if files.len() >= MAX_FILES && !files.contains_key(&touch.path) {
            return;
        }
        let filter = self.filter.get_or_init(|| CaptureFilter::load(self.repo));
        if filter.excludes(&touch.path) {
            return;
        }
        let work = files.entry(touch.path.clone()).or_default();
        work.is_delegated = false;
        match touch.access {
            Access::Read(_) => {
                self.new_work.has_first_reads |= work.reads == 0;
                work.reads += 1;
            }
            Access::Edit => {
                if !self.new_work.edited.contains(&touch.path) {
                    self.new_work.edited.insert(touch.path.clone());
                }
                work.edits += 1;
            }
        }
    }
}

impl EvidenceState {
    /// For work that no hook has seen.
    pub fn of_files(files: WorkedFiles) -> EvidenceState {
        EvidenceState {
            files,
            ..EvidenceState::default()
        }
    }

    pub fn files(&self) -> &WorkedFiles {
        &self.files
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Whether no event has come yet.
    pub fn is_new(&self) -> bool {
        self.last_event.is_none()
    }

    pub fn last_seen(&self) -> &BTreeMap<RepoPath, u64> {
        &self.last_seen
    }

    /// Takes over what a subagent did to a file.
    pub fn adopt(&mut self, path: &RepoPath, work: Work) {
        if self.files.len() < MAX_FILES {
            let delegated = Work {
                is_delegated: true,
                ..Work::default()
            };
            self.files.entry(path.clone()).or_insert(delegated).edits += work.edits;
        }
    }

    /// A fork's transcript repeats the calls of its parent, which are not its own work.
    pub fn inherit_counted_calls(&mut self, parent: EvidenceState) {
        self.counted.extend(parent.counted);
    }

    fn is_counted(&self, id: &str) -> bool {
        self.counted.contains(&digest(id))
    }

    /// Returns whether the call is new.
    fn remember(&mut self, call: u64) -> bool {
        if self.counted.len() >= MAX_COUNTED_CALLS {
            self.counted.clear();
        }
        self.counted.insert(call)
    }

    fn expect_in_transcript(&mut self, touch: &RepoTouch) {
        *self.unmatched.entry(touch.digest()).or_default() += 1;
    }

    /// Returns whether the touch was expected.
    fn take_expected(&mut self, touch: &RepoTouch) -> bool {
        match self.unmatched.get_mut(&touch.digest()) {
            Some(left) if *left > 0 => {
                *left -= 1;
                true
            }
            _ => false,
        }
    }
}

impl RepoTouch {
    pub fn is_edit(&self) -> bool {
        self.access == Access::Edit
    }

    fn digest(&self) -> u64 {
        digest((&self.path, self.is_edit()))
    }
}
