//! `coldstart capture`: the request for notes when the user asks for it, outside any hook.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::evidence::{EvidenceState, Work, WorkedFiles};
use super::store::{self, LockedSession, SessionState};
use super::who::Who;
use crate::answers::{Answer, Workspace};
use crate::repo::{CaptureFilter, Repo, git};

const STILL_OF_INTEREST: Duration = Duration::from_secs(24 * 3600);

/// It is inert already, and its wrapper must stay as it is.
#[derive(Serialize)]
pub struct CaptureRequest(String);

/// With no session to go by, the files are those that git shows as changed.
pub fn on_demand(workspace: &Workspace, who: Option<Who>) -> Result<CaptureRequest> {
    let repo = workspace.repo();
    let request = match store::find(repo, who, STILL_OF_INTEREST) {
        Some(known) => {
            let mut session = LockedSession::open(repo, &known.who);
            let request = request_for(&mut session.state, workspace)?;
            // A read-only sandbox cannot save it, and gets the request all the same.
            let _ = session.save();
            request
        }
        None => {
            let mut state = SessionState {
                who: Who::new("manual".to_owned(), None),
                evidence: EvidenceState::of_files(changed_files(repo)),
                ..SessionState::default()
            };
            request_for(&mut state, workspace)?
        }
    };
    Ok(CaptureRequest(request))
}

fn request_for(state: &mut SessionState, workspace: &Workspace) -> Result<String> {
    let files = with_edits_of_subagents(state, workspace.repo());
    let request = state.capture(workspace).request_for(&files)?;
    Ok(state.evidence.dialect().adapt(request))
}

/// A subagent's shell may not say which it is, and what it edited is the session's work too.
fn with_edits_of_subagents(state: &SessionState, repo: &Repo) -> WorkedFiles {
    let mut files = state.evidence.files().clone();
    for other in store::recent(repo, STILL_OF_INTEREST) {
        if !other.who.is_subagent_of(&state.who) {
            continue;
        }
        for (path, work) in other.evidence.files() {
            if work.edits > 0 {
                files.entry(path.clone()).or_default().edits += work.edits;
            }
        }
    }
    files
}

fn changed_files(repo: &Repo) -> WorkedFiles {
    let filter = CaptureFilter::load(repo);
    let untracked =
        git::paths(repo, &["ls-files", "--others", "--exclude-standard", "-z"]).unwrap_or_default();
    let changed = git::changed_since(repo, "HEAD").unwrap_or_default();
    let mut files = WorkedFiles::new();
    for path in changed.into_iter().chain(untracked) {
        // Untracked files in dot-folders are mostly what `init` has just written.
        if !filter.excludes(&path) && !path.as_str().starts_with('.') {
            files.insert(
                path,
                Work {
                    edits: 1,
                    ..Work::default()
                },
            );
        }
    }
    files
}

impl Answer for CaptureRequest {
    fn page(&self) -> String {
        self.to_string()
    }
}

impl fmt::Display for CaptureRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.0)
    }
}
