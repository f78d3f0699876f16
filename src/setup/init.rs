//! `init`: puts our files into a project, builds its index, and says what the user has yet to do.

use std::fmt::Write;

use anyhow::{Context, Result};

use super::report::{SetupReport, describe};
use super::wiring::{Added, Plan, Wire};
use super::{UNCHANGED, choices, git_exclude, global, program, state_dir, wires};
use crate::answers::{self, Message, Workspace};
use crate::clients::{
    self, CLIENTS, Choices, Client, Host, InstallKind, Transport, reach, read_settings,
};
use crate::index::{Patience, Progress};
use crate::notebook::Notebook;
use crate::notebook::sharing::Standing;
use crate::repo::{Repo, RepoPath, git};
use crate::session::checklist;
use crate::text::count;

pub struct InitRequest {
    pub clients: Vec<&'static dyn Client>,
    /// `None` keeps each client's as it is.
    pub transport: Option<Transport>,
    pub is_local: bool,
    pub share_notebook: bool,
    pub dry_run: bool,
}

/// What `init` is about to do.
struct InitPlan {
    edits: Plan,
    /// The files that would change too, were it not for `--local`.
    skipped_as_tracked: Vec<String>,
}

pub fn init(
    host: &Host,
    request: &InitRequest,
    progress: Box<dyn Progress>,
) -> Result<SetupReport> {
    let repo = host.environment.repo()?;
    let plan = plan(&repo, host, request)?;
    let skipped = describe_skipped(&plan.skipped_as_tracked);
    if request.dry_run {
        let mut sharing = String::new();
        if request.share_notebook {
            let notes = count(notes_to_share(&repo)?, "note");
            sharing = format!(" with a notebook that git sees, shares {notes}");
        }
        let besides = format!(
            "{skipped}init also sets up .coldstart/{sharing}, and links this program into \
             ~/.coldstart/bin if hooks would not find it."
        );
        return Ok(SetupReport::dry_run(&plan.edits, &besides));
    }

    plan.edits.apply()?;
    let mut report = describe(&plan.edits) + &skipped;
    let notebook_status = state_dir::create(&repo, request.share_notebook)?;
    writeln!(report, "{notebook_status}")?;
    let workspace = Workspace::open(&host.environment, Patience::Wait(progress))?;
    let indexed = answers::index::build(&workspace)?.files();
    writeln!(report, "Indexed {}.", count(indexed, "file"))?;
    if let Some(link) = program::link_if_hidden(host) {
        report += &program::describe_link(&link);
    }
    global::keep_link(host);
    writeln!(report, "Still to do:")?;
    for step in remaining_steps(&repo, host, request) {
        writeln!(report, "- {step}")?;
    }
    report += "- start a new session; `coldstart doctor` then shows whether the hooks fire\n";
    writeln!(report, "{}", answers::kb::seed::findings(&workspace)?)?;
    report += "For the first notes, give your agent /seed-notes, or have it run `coldstart capture --seed`.";
    Ok(SetupReport::of(report))
}

/// `kb init`: the notebook and, unless a client is wired already, the hooks of the first client.
pub fn init_notebook(host: &Host, share: bool) -> Result<Message> {
    let repo = host.environment.repo()?;
    let client = CLIENTS[0];
    let mut wires = Vec::new();
    if !repo.is_wired()
        && (repo.git().is_none() || !global::is_wired(host))
        && let Some(hooks) = client.hooks()
    {
        wires = wires::widest(client, repo.root());
        wires.retain(|wire| wire.path == hooks.files()[0]);
    }
    let plan = Plan::to_wire(&global::scope_of(&repo, host), &wires).context(UNCHANGED)?;
    plan.apply()?;
    let mut message = String::new();
    if !plan.changes.is_empty() {
        message += &describe(&plan);
    }
    message += &state_dir::create(&repo, share)?;
    Ok(Message::new(message))
}

fn notes_to_share(repo: &Repo) -> Result<usize> {
    if Standing::of(repo) != Standing::Private {
        return Ok(0);
    }
    let notebook = Notebook::of(repo);
    let notes = notebook.load()?;
    Ok(notes
        .active()
        .filter(|it| !notebook.is_personal(it))
        .count())
}

impl InitRequest {
    fn choices_for(&self, client: &dyn Client, repo: &Repo, host: &Host) -> Choices {
        let standing = choices::standing(client, &self.clients, repo, host);
        Choices {
            transport: self.transport.unwrap_or(standing.transport),
            is_local: self.is_local,
            ..standing
        }
    }

    /// The guide sections of other clients, which those that are being wired would see twice.
    fn displaced_sections(&self, repo: &Repo, host: &Host) -> Vec<Wire> {
        let mut wires = Vec::new();
        for client in clients::all().filter(|&it| reach::is_wired_in(it, repo)) {
            let choices = self.choices_for(client, repo, host);
            if !choices.allows_section {
                let mut installs = client.installs(choices);
                installs.retain(|it| matches!(it.kind, InstallKind::GuideSection { .. }));
                wires.extend(wires::of(installs, repo.root(), choices));
            }
        }
        wires
    }
}

fn plan(repo: &Repo, host: &Host, request: &InitRequest) -> Result<InitPlan> {
    let scope = global::scope_of(repo, host);
    let mut wires = request.displaced_sections(repo, host);
    let mut hidden_from_git = Vec::new();
    for &client in &request.clients {
        let choices = request.choices_for(client, repo, host);
        wires.extend(wires::of(client.installs(choices), repo.root(), choices));
        hidden_from_git.extend(client.personal_files().iter().map(|&file| file.to_owned()));
    }
    let mut skipped_as_tracked = Vec::new();
    if request.is_local {
        skipped_as_tracked = drop_tracked(repo, &mut wires)?;
        let trial = Plan::to_wire(&scope, &wires).context(UNCHANGED)?;
        for change in trial.changes {
            if change.before.is_none() {
                hidden_from_git.push(change.path);
            }
        }
    }
    wires.extend(git_exclude::wire(repo, &hidden_from_git));
    Ok(InitPlan {
        edits: Plan::to_wire(&scope, &wires).context(UNCHANGED)?,
        skipped_as_tracked,
    })
}

/// Removes the wires that lead to tracked files. Returns the files that would have changed.
fn drop_tracked(repo: &Repo, wires: &mut Vec<Wire>) -> Result<Vec<String>> {
    let tracked = tracked_files(repo, wires)?;
    let mut skipped = Vec::new();
    for wire in std::mem::take(wires) {
        let is_tracked = real_path(repo, &wire).is_some_and(|path| tracked.contains(&path));
        if !is_tracked {
            wires.push(wire);
        } else if would_change(repo, &wire) && !skipped.contains(&wire.path) {
            skipped.push(wire.path);
        }
    }
    Ok(skipped)
}

fn tracked_files(repo: &Repo, wires: &[Wire]) -> Result<Vec<RepoPath>> {
    if repo.git().is_none() {
        return Ok(Vec::new());
    }
    let pathspecs: Vec<String> = wires
        .iter()
        .filter_map(|wire| real_path(repo, wire))
        .map(|path| format!(":(literal){}", path.as_str()))
        .collect();
    let mut arguments = vec!["ls-files", "-z", "--"];
    arguments.extend(pathspecs.iter().map(String::as_str));
    git::paths(repo, &arguments)
}

/// Through a link, an untracked name can lead to a tracked file.
fn real_path(repo: &Repo, wire: &Wire) -> Option<RepoPath> {
    repo.relative(&repo.root().join(&wire.path))
}

fn would_change(repo: &Repo, wire: &Wire) -> bool {
    let file = repo.root().join(&wire.path);
    let current = file.exists().then(|| read_settings(&file));
    match wire.edit.add(current.as_deref()) {
        Ok(Added::Done(edited)) => edited != current,
        Ok(Added::Taken) | Err(_) => true,
    }
}

fn describe_skipped(tracked: &[String]) -> String {
    let mut lines = String::new();
    for path in tracked {
        lines += &format!(
            "skipped {path}: git tracks it, and --local leaves such files alone. Add to your \
             personal settings what `init --dry-run` shows for it.\n"
        );
    }
    lines
}

fn remaining_steps(repo: &Repo, host: &Host, request: &InitRequest) -> Vec<String> {
    let mut steps = Vec::new();
    steps.extend(program::path_problem(host));
    steps.extend(checklist::notice(repo));
    for &client in &request.clients {
        let transport = request.choices_for(client, repo, host).transport;
        for step in client.still_to_approve(repo, host, transport) {
            steps.push(format!("{}: {step}", client.name()));
        }
    }
    steps
}
