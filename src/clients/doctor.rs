//! `doctor`: whether each client is wired and its hooks really fire, and whether the index and the
//! notebook are sound. Each problem comes with its fix.

use std::fmt;
use std::time::SystemTime;

use anyhow::Result;
use chrono::{DateTime, SecondsFormat, Utc};
use serde::Serialize;

use super::{
    CLIENTS, Choices, Client, Hooks, Host, is_wired, is_wired_from_main, journal, launcher,
    transport_of,
};
use crate::answers::{self, Answer, Exit, Workspace};
use crate::repo::{Config, Repo};
use crate::session::checklist;
use crate::text::{count, list_some, one_line};
use crate::wiring::Plan;

#[derive(Serialize)]
pub struct Diagnosis {
    sections: Vec<Section>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Section {
    name: &'static str,
    state: String,
    /// Steps that only the user can take, and things to know. They do not fail the command.
    to_do: Vec<String>,
    problems: Vec<String>,
}

pub fn diagnose(workspace: &Workspace, host: &Host) -> Result<Diagnosis> {
    let repo = workspace.repo();
    let mut sections = vec![program(host, repo)];
    sections.extend(
        CLIENTS
            .iter()
            .filter_map(|&it| Some(client(it, it.hooks()?, repo, host))),
    );
    sections.extend([index(workspace), notebook(workspace)]);
    Ok(Diagnosis { sections })
}

/// Why the agent's `coldstart` command would not reach this program.
pub fn program_problem(host: &Host) -> Option<String> {
    match launcher::on_path(host) {
        None => {
            let folder = host
                .program
                .as_ref()
                .and_then(|program| program.parent())
                .map_or("its folder".into(), |folder| folder.to_string_lossy());
            Some(format!(
                "`coldstart` is not on PATH, so the agent cannot run it; add {folder} to PATH"
            ))
        }
        Some(found) if launcher::is_npm_tool(&found) => Some(format!(
            "{} is the npm tool and comes first on PATH; run `npm uninstall -g @cstart/coldstart`",
            found.display()
        )),
        Some(_) => None,
    }
}

fn program(host: &Host, repo: &Repo) -> Section {
    let place = launcher::on_path(host).map_or("not on PATH".to_owned(), |found| {
        format!("on PATH as {}", found.display())
    });
    let state = format!("{}, {place}", env!("CARGO_PKG_VERSION"));
    let mut section = Section {
        name: "program",
        state,
        ..Section::default()
    };
    if cfg!(unix) && repo.is_wired() && launcher::in_install_folders(host).is_none() {
        section.to_do.push(
            "an editor with a bare PATH would not find it; `coldstart init` links it".to_owned(),
        );
    }
    section.to_do.extend(checklist::notice(repo));
    section.problems.extend(program_problem(host));
    if repo.local_dir().path().is_dir() {
        let probe = repo.local_dir().join("probe");
        if let Err(error) = probe
            .write_disposable(b"\n")
            .and_then(|()| probe.remove_file())
        {
            section.problems.push(format!(
                "hooks cannot write in {}: {error}",
                repo.local_dir().display()
            ));
        }
    }
    section.problems.extend(Config::load(repo).problems);
    section
}

fn client(client: &dyn Client, hooks: &dyn Hooks, repo: &Repo, host: &Host) -> Section {
    let name = client.name();
    let mut section = Section {
        name,
        ..Section::default()
    };
    let init = format!("`coldstart init --client {name}`");
    let wires = client.wires(
        repo,
        Choices {
            experience: transport_of(client, repo),
            is_local: false,
        },
    );
    let plan = Plan::to_wire(repo, &wires).inspect_err(|error| {
        section
            .problems
            .push(format!("{error:#}; correct the file"))
    });
    if plan.as_ref().is_ok_and(|plan| !plan.backups.is_empty()) {
        section.problems.push(format!(
            "the npm tool's wiring is still there; {init} replaces it"
        ));
    }
    if !is_wired(hooks, repo) && !is_wired_from_main(hooks, repo) {
        // A file that cannot be edited matters only if it is the one that should hold our hooks.
        section.problems.retain(|problem| {
            plan.is_ok() || hooks.files().iter().any(|file| problem.starts_with(file))
        });
        section.state = "not wired".to_owned();
        section.to_do.extend(
            client
                .is_in_use(repo, host)
                .then(|| format!("it seems to be in use; {init} wires it")),
        );
        return section;
    }
    let is_incomplete =
        |file: &str| hooks.files().contains(&file) && !client.personal_files().contains(&file);
    if plan.is_ok_and(|plan| {
        plan.changes.iter().any(|it| {
            is_incomplete(&it.path)
                && it
                    .before
                    .as_ref()
                    .is_some_and(|text| text.contains("coldstart hook"))
        })
    }) {
        section.to_do.push(format!(
            "some of our hooks or permission rules are missing from its settings; {init} adds them"
        ));
    }
    if !repo.is_wired() && !crate::notebook::Notebook::of(repo).exists() {
        section.problems.push(format!(
            "this checkout has no notebook, so the hooks do nothing; run {init}"
        ));
    }
    section
        .to_do
        .extend(client.still_to_approve(repo, host, transport_of(client, repo)));
    let fired = journal::fired(repo, name);
    section.state = match fired.is_empty() {
        true => "wired, but never seen running; start a new session".to_owned(),
        false => format!(
            "wired; last fired: {}",
            list_some(
                fired
                    .iter()
                    .map(|(event, time)| format!("{event} {}", utc(*time))),
                usize::MAX
            )
        ),
    };
    if let Some((error, time)) = journal::last_error(repo, name) {
        let is_latest = fired.iter().all(|(_, fired)| *fired <= time);
        (if is_latest {
            &mut section.problems
        } else {
            &mut section.to_do
        })
        .push(format!("last error, {}: {error}", utc(time)));
    }
    if let Some((payload, time)) = journal::last_unanswered(repo, name) {
        // Beside hooks that work, it is most likely another client's.
        let list = if fired.is_empty() {
            &mut section.problems
        } else {
            &mut section.to_do
        };
        list.push(format!(
            "a payload went unanswered, last at {}: {payload}",
            utc(time)
        ));
    }
    section
}

fn index(workspace: &Workspace) -> Section {
    match answers::index::status(workspace) {
        Ok(status) => {
            let problems = status.save_error().map(|error| {
                format!(
                    "it cannot be saved in {}: {error}",
                    workspace.cache().display()
                )
            });
            Section {
                name: "index",
                state: status.summary(),
                problems: problems.into_iter().collect(),
                ..Section::default()
            }
        }
        Err(error) => Section {
            name: "index",
            state: "unusable".to_owned(),
            problems: vec![format!("{error:#}")],
            ..Section::default()
        },
    }
}

fn notebook(workspace: &Workspace) -> Section {
    let mut section = Section {
        name: "notebook",
        state: "none yet".to_owned(),
        ..Section::default()
    };
    match workspace.notebook.load() {
        Ok(notes) if workspace.notebook.exists() => {
            let checker = workspace.checker();
            let stale = notes
                .active()
                .filter(|note| checker.report(note).state().is_stale())
                .count();
            section.state = format!(
                "{}, {}",
                count(notes.active().count(), "note"),
                if workspace.notebook.is_shared() {
                    "shared"
                } else {
                    "private"
                }
            );
            section.to_do.extend(
                (stale > 0).then(|| format!("{stale} stale; `coldstart kb check` lists them")),
            );
            let damaged = notes.problems.len();
            section.problems.extend((damaged > 0).then(|| {
                format!(
                    "{}; `coldstart kb lint` lists them",
                    count(damaged, "damaged line")
                )
            }));
        }
        Ok(_) => {}
        Err(error) => section.problems.push(format!("{error:#}")),
    }
    section
}

fn utc(time: SystemTime) -> String {
    DateTime::<Utc>::from(time).to_rfc3339_opts(SecondsFormat::Secs, true)
}

impl Answer for Diagnosis {
    fn exit(&self) -> Exit {
        if self
            .sections
            .iter()
            .all(|section| section.problems.is_empty())
        {
            Exit::Success
        } else {
            Exit::Failed
        }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for section in &self.sections {
            writeln!(f, "{}: {}", section.name, section.state)?;
            section
                .problems
                .iter()
                .try_for_each(|problem| writeln!(f, "  problem: {}", one_line(problem)))?;
            section
                .to_do
                .iter()
                .try_for_each(|step| writeln!(f, "  to do: {}", one_line(step)))?;
        }
        Ok(())
    }
}
