//! `doctor`: whether each client is wired and its hooks really fire, and whether the index and the
//! notebook are sound. Each problem comes with its fix.

use std::time::SystemTime;
use std::{fmt, io};

use anyhow::Result;
use chrono::{DateTime, SecondsFormat, Utc};
use serde::Serialize;

use super::wiring::Plan;
use super::{choices, global, program, wires};
use crate::answers::kb::check::FailOn;
use crate::answers::kb::docs;
use crate::answers::{self, Answer, Exit, Workspace};
use crate::clients::{self, Client, Hooks, Host, journal, reach};
use crate::notebook::Notebook;
use crate::notebook::sharing::Standing;
use crate::repo::{Config, Repo};
use crate::session::checklist;
use crate::text::{count, one_line};

#[derive(Serialize)]
pub struct Diagnosis {
    sections: Vec<Checkup>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Checkup {
    name: &'static str,
    state: String,
    /// Steps that only the user can take, and things to know. They do not fail the command.
    to_do: Vec<String>,
    problems: Vec<String>,
}

impl Checkup {
    fn new(name: &'static str, state: impl Into<String>) -> Checkup {
        Checkup {
            name,
            state: state.into(),
            to_do: Vec::new(),
            problems: Vec::new(),
        }
    }
}

pub fn diagnose(workspace: &Workspace, host: &Host) -> Result<Diagnosis> {
    let repo = workspace.repo();
    let mut sections = vec![check_program(host, repo)];
    for client in clients::all() {
        if let Some(hooks) = client.hooks() {
            sections.push(check_client(client, hooks, repo, host));
        }
    }
    sections.push(check_index(workspace));
    sections.push(check_notebook(workspace));
    sections.extend(check_instructions(workspace));
    Ok(Diagnosis { sections })
}

fn check_program(host: &Host, repo: &Repo) -> Checkup {
    let place = match program::on_path(host) {
        Some(found) => format!("on PATH as {}", found.display()),
        None => "not on PATH".to_owned(),
    };
    let mut checkup = Checkup::new("program", format!("{}, {place}", env!("CARGO_PKG_VERSION")));
    if cfg!(unix) && repo.is_wired() && program::in_install_folders(host).is_none() {
        checkup.to_do.push(
            "an editor with a bare PATH would not find it; `coldstart init` links it".to_owned(),
        );
    }
    if repo.is_opted_out() {
        let step = "hooks and MCP tools leave this repository alone until `coldstart kb init`";
        checkup.to_do.push(step.to_owned());
    }
    checkup.to_do.extend(checklist::notice(repo));
    checkup.problems.extend(program::path_problem(host));
    if repo.local_dir().path().is_dir()
        && let Err(error) = try_writing(repo)
    {
        checkup.problems.push(format!(
            "hooks cannot write in {}: {error}",
            repo.local_dir().display()
        ));
    }
    checkup.problems.extend(Config::load(repo).problems);
    checkup
}

fn try_writing(repo: &Repo) -> io::Result<()> {
    let probe = repo.local_dir().join("probe");
    probe.write_disposable(b"\n")?;
    probe.remove_file()
}

fn check_client(client: &dyn Client, hooks: &dyn Hooks, repo: &Repo, host: &Host) -> Checkup {
    let mut checkup = Checkup::new(client.name(), "not wired");
    let init = format!("`coldstart init --client {}`", client.name());
    let is_wired = reach::is_loaded_in(client, repo);
    let is_wired_globally = reach::is_wired_globally(client, host);
    let choices = choices::standing(client, &[], repo, host);
    let wires = wires::of(client.installs(choices), repo.root(), choices);
    match Plan::to_wire(&global::scope_of(repo, host), &wires) {
        Ok(plan) => {
            if !plan.backups.is_empty() {
                let problem = format!("the npm tool's wiring is still there; {init} replaces it");
                checkup.problems.push(problem);
            }
            if is_wired && plan.updates_our_wiring() {
                checkup.to_do.push(format!(
                    "its wiring is older than this program, so some hooks or permission rules are \
                     missing, or the guide is out of date; {init} updates it"
                ));
            }
        }
        Err(error) => {
            let problem = format!("{error:#}; correct the file");
            // For a client that is not wired, only the file that should hold our hooks matters.
            if is_wired || hooks.files().iter().any(|file| problem.starts_with(file)) {
                checkup.problems.push(problem);
            }
        }
    }
    if (is_wired || is_wired_globally) && repo.is_opted_out() {
        checkup.state = "this repository is opted out; `coldstart kb init` undoes that".to_owned();
        return checkup;
    }
    if is_wired_globally {
        check_users_settings(&mut checkup, client, host);
    }
    if is_wired_globally && !is_wired {
        checkup.to_do.extend(client.still_to_approve_globally(host));
        if repo.git().is_some() || repo.is_wired() {
            add_journal(&mut checkup, repo, "wired in your own settings");
        } else {
            checkup.state = "wired in your own settings, but this is no git repository".to_owned();
        }
        return checkup;
    }
    if !is_wired {
        if clients::is_in_use(client, Some(repo), host) {
            checkup
                .to_do
                .push(format!("it seems to be in use; {init} wires it"));
        }
        return checkup;
    }
    if !repo.is_wired() && !Notebook::of(repo).exists() {
        checkup.problems.push(format!(
            "this checkout has no notebook, so the hooks do nothing; run {init}"
        ));
    }
    checkup
        .to_do
        .extend(client.still_to_approve(repo, host, choices.transport));
    add_journal(&mut checkup, repo, "wired");
    checkup
}

fn check_users_settings(checkup: &mut Checkup, client: &dyn Client, host: &Host) {
    match global::is_outdated(client, host) {
        Ok(false) => {}
        Ok(true) => checkup.to_do.push(format!(
            "its wiring is older than this program; `coldstart init --global --client {}` updates it",
            client.name()
        )),
        Err(error) => checkup.problems.push(format!("{error:#}; correct the file")),
    }
}

/// Says when the hooks of a wired client last fired, and what went wrong.
fn add_journal(checkup: &mut Checkup, repo: &Repo, wiring: &str) {
    let client = checkup.name;
    let fired = journal::fired(repo, client);
    checkup.state = if fired.is_empty() {
        format!("{wiring}, but never seen running; start a new session")
    } else {
        let events: Vec<String> = fired
            .iter()
            .map(|event| format!("{} {}", event.text, utc(event.time)))
            .collect();
        format!("{wiring}; last fired: {}", events.join(", "))
    };
    if let Some(error) = journal::last_error(repo, client) {
        let line = format!("last error, {}: {}", utc(error.time), error.text);
        if fired.iter().all(|event| event.time <= error.time) {
            checkup.problems.push(line);
        } else {
            checkup.to_do.push(line);
        }
    }
    if let Some(payload) = journal::last_unanswered(repo, client) {
        let time = utc(payload.time);
        let line = format!(
            "a payload went unanswered, last at {time}: {}",
            payload.text
        );
        if fired.is_empty() {
            checkup.problems.push(line);
        } else {
            // Beside hooks that work, it is most likely another client's.
            checkup.to_do.push(line);
        }
    }
}

fn check_index(workspace: &Workspace) -> Checkup {
    let mut checkup = Checkup::new("index", "unusable");
    match answers::index::status(workspace) {
        Ok(status) => {
            checkup.state = status.summary();
            if let Some(error) = status.save_error() {
                checkup.problems.push(format!(
                    "it cannot be saved in {}: {error}",
                    workspace.cache().display()
                ));
            }
        }
        Err(error) => checkup.problems.push(format!("{error:#}")),
    }
    checkup
}

fn check_notebook(workspace: &Workspace) -> Checkup {
    let mut checkup = Checkup::new("notebook", "none yet");
    let notes = match workspace.notebook.load() {
        Ok(notes) => notes,
        Err(error) => {
            checkup.problems.push(format!("{error:#}"));
            return checkup;
        }
    };
    if !workspace.notebook.exists() {
        return checkup;
    }
    let checker = workspace.checker();
    let stale = notes
        .active()
        .filter(|note| checker.report(note).state().is_stale())
        .count();
    let sharing = if Standing::of(workspace.repo()).shares() {
        "shared"
    } else {
        "private"
    };
    checkup.state = format!("{}, {sharing}", count(notes.active().count(), "note"));
    if stale > 0 {
        checkup
            .to_do
            .push(format!("{stale} stale; `coldstart kb check` lists them"));
    }
    let strays = workspace.notebook.count_strays();
    if strays > 0 {
        checkup.to_do.push(format!(
            "git could delete {}; `coldstart kb migrate` moves them out of its reach",
            count(strays, "private note")
        ));
    }
    if !notes.problems.is_empty() {
        let damaged = count(notes.problems.len(), "damaged line");
        checkup
            .problems
            .push(format!("{damaged}; `coldstart kb lint` lists them"));
    }
    checkup
}

/// `None` if there are none, or git cannot tell what they should name.
fn check_instructions(workspace: &Workspace) -> Option<Checkup> {
    let request = docs::Request {
        instruction_files: clients::instruction_files(),
        since: None,
        fail_on: FailOn::Never,
    };
    let found = docs::check(workspace, &request).ok()?;
    if found.checked.is_empty() {
        return None;
    }
    let mut checkup = Checkup::new("instructions", count(found.checked.len(), "file"));
    if !found.lost.is_empty() {
        let lost = count(found.lost.len(), "lost name");
        checkup
            .to_do
            .push(format!("{lost}; `coldstart kb check --docs` lists them"));
    }
    Some(checkup)
}

fn utc(time: SystemTime) -> String {
    DateTime::<Utc>::from(time).to_rfc3339_opts(SecondsFormat::Secs, true)
}

impl Answer for Diagnosis {
    fn exit(&self) -> Exit {
        if self
            .sections
            .iter()
            .all(|checkup| checkup.problems.is_empty())
        {
            Exit::Success
        } else {
            Exit::Failed
        }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for checkup in &self.sections {
            writeln!(f, "{}: {}", checkup.name, checkup.state)?;
            for problem in &checkup.problems {
                writeln!(f, "  problem: {}", one_line(problem))?;
            }
            for step in &checkup.to_do {
                writeln!(f, "  to do: {}", one_line(step))?;
            }
        }
        Ok(())
    }
}
