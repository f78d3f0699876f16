//! Asks the agent for notes on what it worked on: at a natural pause, or when the user says so.

pub mod checklist;
mod trigger;
mod worklist;

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::state::{self, Session, State, Who, Work};
use crate::answers::{Answer, Workspace};
use crate::notebook::layout;
use crate::repo::{CaptureFilter, ConfinedPath, git};
use crate::text::{self, count};
pub use trigger::{Pause, Progress};
use worklist::{Item, MAX_OFFERS};

const REQUEST: &str = include_str!("../../../templates/capture-request.md");
const WORKLIST: &str = "{{WORKLIST}}";
const WORKLIST_BYTES: usize = 1500;
/// A command that names no session belongs to the latest one, if that is this recent.
const STILL_RUNNING: Duration = Duration::from_secs(30 * 60);
const STILL_OF_INTEREST: Duration = Duration::from_secs(24 * 3600);

/// The request, if this pause calls for one. The files that it lists count as offered.
pub fn request_at(
    pause: Pause,
    state: &mut State,
    workspace: &Workspace,
) -> Result<Option<String>> {
    if !state
        .progress
        .should_ask(pause, worklist::backlog_at_most(&state.files))
    {
        return Ok(None);
    }
    let items = due_items(state, workspace)?;
    Ok(state
        .progress
        .should_ask(pause, worklist::backlog(&items))
        .then(|| offer(&items, state, workspace)))
}

/// At the end of a session, keeps the open worklist as a file. Nobody is asked.
pub fn keep_open_worklist(state: &State, workspace: &Workspace) -> Result<()> {
    if state
        .progress
        .should_ask(Pause::Resume, worklist::backlog_at_most(&state.files))
    {
        let items = due_items(state, workspace)?;
        if state
            .progress
            .should_ask(Pause::Resume, worklist::backlog(&items))
        {
            keep(
                &compose(&items, &state.who, workspace).0,
                &state.who,
                workspace,
            );
        }
    }
    Ok(())
}

/// It is inert already, and its wrapper must stay as it is.
#[derive(Serialize)]
pub struct Request(String);

impl Answer for Request {
    fn page(&self) -> String {
        self.to_string()
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.0)
    }
}

/// `coldstart capture`. With no session to go by, the files are those that git shows as changed.
pub fn on_demand(workspace: &Workspace, who: Option<Who>) -> Result<Request> {
    let known = find_state(workspace, who, STILL_OF_INTEREST);
    let mut locked = known
        .as_ref()
        .map(|state| Session::open(workspace.repo(), &state.who));
    let mut unlocked = known.unwrap_or_else(|| State {
        who: ("manual".to_owned(), None),
        files: changed_files(workspace),
        ..State::default()
    });
    let state = locked
        .as_mut()
        .map_or(&mut unlocked, |session| &mut session.state);
    // A subagent's shell may not say which it is, and what it edited is the session's work too.
    let mut files = state.files.clone();
    let is_delegate = |other: &State| {
        state.who.1.is_none() && other.who.0 == state.who.0 && other.who.1.is_some()
    };
    for (path, work) in state::recent(workspace.repo(), STILL_OF_INTEREST)
        .filter(is_delegate)
        .flat_map(|other| other.files)
    {
        if work.edits > 0 {
            files.entry(path).or_default().edits += work.edits;
        }
    }
    let items = worklist::items(&files, workspace)?;
    if items.is_empty() {
        return Ok(Request(
            "Nothing to capture: no file that was read or edited lacks a fresh note.".to_owned(),
        ));
    }
    let request = offer(&items, state, workspace);
    // A read-only sandbox cannot save it, and gets the request all the same.
    let _ = locked.map(Session::save);
    Ok(Request(request))
}

/// The line with which `kb write` ends: the files of the session that still lack a note.
pub fn coverage(workspace: &Workspace, who: Option<Who>) -> Option<String> {
    let state =
        find_state(workspace, who, STILL_RUNNING).filter(|state| !state.files.is_empty())?;
    let items = worklist::items(&state.files, workspace).ok()?;
    if items.is_empty() {
        let _ = worklist_file(&state.who, workspace).remove_file();
        return Some("Every file that you worked on has a note.".to_owned());
    }
    let paths = text::list_some(items.iter().map(|item| item.path.to_string()), 8);
    Some(format!(
        "Worked on, and still without a fresh note (skip any that taught you nothing): {paths}"
    ))
}

fn find_state(workspace: &Workspace, who: Option<Who>, period: Duration) -> Option<State> {
    match who {
        Some(who) => state::peek(workspace.repo(), &who),
        None => state::recent(workspace.repo(), period)
            .find(|state| state.who.1.is_none() && !state.files.is_empty()),
    }
}

fn changed_files(workspace: &Workspace) -> BTreeMap<crate::repo::RepoPath, Work> {
    let repo = workspace.repo();
    let filter = CaptureFilter::load(repo);
    let new =
        git::paths(repo, &["ls-files", "--others", "--exclude-standard", "-z"]).unwrap_or_default();
    let paths = git::changed_since(repo, "HEAD")
        .unwrap_or_default()
        .into_iter()
        .chain(new);
    // Untracked files in dot-folders are mostly what `init` has just written.
    paths
        .filter(|path| !filter.excludes(path) && !path.as_str().starts_with('.'))
        .map(|path| {
            (
                path,
                Work {
                    edits: 1,
                    ..Work::default()
                },
            )
        })
        .collect()
}

fn due_items(state: &State, workspace: &Workspace) -> Result<Vec<Item>> {
    let due = state
        .files
        .iter()
        .filter(|(_, work)| work.offers < MAX_OFFERS)
        .map(|(path, work)| (path.clone(), *work))
        .collect();
    worklist::items(&due, workspace)
}

fn offer(items: &[Item], state: &mut State, workspace: &Workspace) -> String {
    let (request, listed) = compose(items, &state.who, workspace);
    // Files that did not fit count as offered too, or the request would repeat with no new work.
    for (place, item) in items.iter().enumerate() {
        state.files.entry(item.path.clone()).and_modify(|work| {
            work.offers = if place < listed {
                work.offers + 1
            } else {
                work.offers.max(1)
            }
        });
    }
    state.progress.note_request();
    keep(&request, &state.who, workspace);
    text::wrapped("capture", &request)
}

/// The text of the request, and how many of the items it lists.
fn compose(items: &[Item], who: &Who, workspace: &Workspace) -> (String, usize) {
    let (mut lines, mut listed) = (String::new(), 0);
    for line in items.iter().map(Item::line) {
        if lines.len() + line.len() > WORKLIST_BYTES {
            lines += &format!(
                "and {}, less worked on\n",
                count(items.len() - listed, "more file")
            );
            break;
        }
        (lines, listed) = (lines + &line, listed + 1);
    }
    let template = checklist::template(workspace.repo(), who).unwrap_or_else(|| REQUEST.to_owned());
    let (before, after) = template
        .split_once(WORKLIST)
        .map_or((format!("{template}\n"), ""), |(before, after)| {
            (before.to_owned(), after)
        });
    (
        [&before, lines.trim_end(), after]
            .concat()
            .trim()
            .to_owned(),
        listed,
    )
}

/// The request may leave the agent's context before it is answered. Failing to keep it loses
/// nothing else.
fn keep(request: &str, who: &Who, workspace: &Workspace) {
    if workspace.notebook.folder().is_dir() && layout::create(workspace.notebook.folder()).is_ok() {
        let _ = worklist_file(who, workspace)
            .write_disposable(format!("{}\n", text::inert(request)).as_bytes());
    }
}

fn worklist_file((session, agent): &Who, workspace: &Workspace) -> ConfinedPath {
    let safe = |id: &str| {
        id.chars()
            .filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c))
            .take(80)
            .collect::<String>()
    };
    workspace.notebook.folder().join(format!(
        ".worklist-{}-{}.md",
        safe(session),
        safe(agent.as_deref().unwrap_or("main"))
    ))
}
