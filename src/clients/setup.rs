//! `init` and `unwire`: put our files into a repository, and take them out again.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result};

use super::{CLIENTS, Client};
use crate::answers::{Message, Surroundings, Workspace};
use crate::index::{Patience, Progress};
use crate::notebook::{Notebook, layout, sharing};
use crate::repo::{Repo, disk};
use crate::text::count;
use crate::wiring::{Plan, Wire};

pub struct Init {
    pub clients: Vec<&'static dyn Client>,
    pub share_notebook: bool,
    pub dry_run: bool,
}

pub struct Unwire {
    pub purge: bool,
    pub dry_run: bool,
}

pub fn init(surroundings: &Surroundings, request: &Init, progress: Box<dyn Progress>) -> Result<Message> {
    let repo = surroundings.repo()?;
    let wires: Vec<Wire> = request.clients.iter().flat_map(|client| client.wires()).collect();
    let plan = Plan::to_wire(&repo, &wires)?;
    if request.dry_run {
        return Ok(rehearse(&plan, "init would also create .coldstart/, with the notebook and the index."));
    }
    plan.apply()?;
    disk::create_ignored_folder(&repo.local_dir())?;
    let mut report = describe(&plan);
    writeln!(report, "{}", sharing::start(&repo, request.share_notebook)?)?;
    let workspace = Workspace::open(surroundings, Patience::Wait(progress))?;
    writeln!(
        report,
        "Indexed {}. Start a new session of your client to load the hooks.",
        count(workspace.index()?.files().count(), "file")
    )?;
    Ok(Message::new(report))
}

/// `kb init`: the notebook and, unless a client is wired already, the hooks of the first client.
pub fn init_notebook(surroundings: &Surroundings, share: bool) -> Result<Message> {
    let (repo, client) = (surroundings.repo()?, CLIENTS[0]);
    let mut report = String::new();
    if !repo.is_wired() {
        let hooks: Vec<Wire> = client.wires().into_iter().filter(|wire| wire.path == client.hooks_file()).collect();
        let plan = Plan::to_wire(&repo, &hooks)?;
        plan.apply()?;
        disk::create_ignored_folder(&repo.local_dir())?;
        report = describe(&plan);
    }
    Ok(Message::new(report + &sharing::start(&repo, share)?))
}

pub fn unwire(surroundings: &Surroundings, request: &Unwire) -> Result<Message> {
    let repo = surroundings.repo()?;
    let wires: Vec<Wire> = CLIENTS.iter().flat_map(|client| client.wires()).collect();
    let plan = Plan::to_unwire(&repo, &wires)?;
    let notes = Notebook::of(&repo).load()?.all.len();
    let notebook = layout::notebook_folder(repo.root());
    let has_logs = fs::read_dir(layout::logs_folder(&notebook)).is_ok_and(|mut logs| logs.next().is_some());
    let drops_notebook = request.purge || !(has_logs || sharing::is_tracked(&repo));
    let fate = match (has_logs, drops_notebook, request.dry_run) {
        (false, ..) => String::new(),
        (true, false, _) => format!("The notebook stays, with {}; --purge deletes it.", count(notes, "note")),
        (true, true, true) => format!("The notebook would be deleted, with {}.", count(notes, "note")),
        (true, true, false) => format!("Deleted the notebook, with {}.", count(notes, "note")),
    };
    if request.dry_run {
        return Ok(rehearse(&plan, &fate));
    }
    plan.apply()?;
    remove_state(&repo, drops_notebook)
        .with_context(|| format!("cannot clear {}; delete it by hand", repo.state_dir().display()))?;
    Ok(Message::new(describe(&plan) + &fate))
}

fn remove_state(repo: &Repo, with_notebook: bool) -> std::io::Result<()> {
    let notebook = layout::notebook_folder(repo.root());
    for folder in
        [repo.local_dir(), repo.state_dir().join("cache")].into_iter().chain(with_notebook.then(|| notebook.clone()))
    {
        disk::if_found(fs::remove_dir_all(folder))?;
    }
    // The ignore file stays for as long as it hides something of the user's.
    let rest: Vec<_> = disk::if_found(fs::read_dir(repo.state_dir()))?
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    if rest.iter().all(|path| *path == layout::privacy_file(&notebook)) {
        disk::if_found(fs::remove_dir_all(repo.state_dir()))?;
    }
    Ok(())
}

fn rehearse(plan: &Plan, besides: &str) -> Message {
    let diffs: String = plan.changes.iter().map(|change| change.diff()).collect();
    Message::new(format!("{diffs}Dry run: nothing was changed. {besides}"))
}

fn describe(plan: &Plan) -> String {
    let changed = plan.changes.iter().map(|change| match (&change.before, &change.after) {
        (None, _) => format!("created {}\n", change.path),
        (_, None) => format!("removed {}\n", change.path),
        _ => format!("edited  {}\n", change.path),
    });
    let left = plan
        .left_alone
        .iter()
        .map(|path| format!("skipped {path}: it is yours. Move it away and run init again to get ours.\n"));
    let report: String = changed.chain(left).collect();
    if report.is_empty() { "No client file needed a change.\n".to_owned() } else { report }
}
