//! `init --global` and `unwire --global`: the user's own settings, which serve every repository.
//! Nothing here reads the repository that the command is run in.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::report::{SetupReport, describe};
use super::wiring::{Plan, SetupScope, Wire};
use super::{InitRequest, UNCHANGED, program, wires};
use crate::clients::{self, Choices, Client, Host, Transport, UserFolders, reach};
use crate::repo::Repo;

const RECORD_FILE: &str = "folders.json";

/// What `unwire` must undo, under whichever variables it is run.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    /// Each client's name, with a folder of its settings.
    folders: BTreeSet<(String, PathBuf)>,
    /// It made the link to the program, and no project's hooks rely on that.
    owns_link: bool,
}

pub fn init(host: &Host, request: &InitRequest) -> Result<SetupReport> {
    let home = home_of(host)?;
    let scope = SetupScope::of_user(home);
    let mut record = Record::load(&scope);
    let mut wires = Vec::new();
    let mut from_anywhere = host.clone();
    from_anywhere.environment.cwd = PathBuf::new();
    for &client in &request.clients {
        let Some(own) = client.user_folder(&from_anywhere) else {
            bail!(
                "`{}` has no settings that we know; wire it in each project",
                client.name()
            );
        };
        ensure!(
            own.is_absolute(),
            "{UNCHANGED}: a variable puts the settings of {} in {}, which is another folder in \
             each repository; set it to an absolute path",
            client.name(),
            own.display()
        );
        wires.extend(wires_for(
            client,
            UserFolders { own: &own, home },
            request.transport,
        ));
        record.folders.insert((client.name().to_owned(), own));
    }
    let plan = Plan::to_wire(&scope, &wires).context(UNCHANGED)?;
    if request.dry_run {
        let besides =
            "init also links this program into ~/.coldstart/bin if hooks would not find it.";
        return Ok(SetupReport::dry_run(&plan, besides));
    }

    record.save(&scope)?;
    plan.apply()?;
    let mut report = describe(&plan);
    let was_findable = program::in_install_folders(host).is_some();
    if let Some(link) = program::link_if_hidden(host) {
        report += &program::describe_link(&link);
        record.owns_link |= !was_findable;
        record.save(&scope)?;
    }
    report +=
        "Every git repository now has a private notebook; `coldstart unwire` in one opts it out.\n";
    writeln!(report, "Still to do:")?;
    if let Some(problem) = program::path_problem(host) {
        writeln!(report, "- {problem}")?;
    }
    for client in &request.clients {
        for step in client.still_to_approve_globally(host) {
            writeln!(report, "- {}: {step}", client.name())?;
        }
    }
    report += "- start a new session in a repository; `coldstart doctor` there shows whether the hooks fire";
    Ok(SetupReport::of(report))
}

pub fn unwire(host: &Host, dry_run: bool) -> Result<SetupReport> {
    let home = home_of(host)?;
    let scope = SetupScope::of_user(home);
    let mut record = Record::load(&scope);
    for client in clients::all() {
        let folder = client.user_folder(host);
        record
            .folders
            .extend(folder.map(|it| (client.name().to_owned(), it)));
    }
    let mut wires = Vec::new();
    for (name, own) in &record.folders {
        if let Some(client) = clients::named(name) {
            wires.extend(wires_for(
                client,
                UserFolders { own, home },
                Some(Transport::Mcp),
            ));
        }
    }
    let plan = Plan::to_unwire(&scope, &wires).context(UNCHANGED)?;
    let notebooks = "Each repository keeps its notebook, and any wiring of its own.";
    if dry_run {
        return Ok(SetupReport::dry_run(&plan, notebooks));
    }

    plan.apply()?;
    if record.owns_link {
        program::remove_link(host);
    }
    let folder = &scope.receipt_folder;
    folder
        .remove_all()
        .with_context(|| format!("cannot clear {}; delete it by hand", folder.display()))?;
    // This fails, as it should, if it holds anything else.
    let _ = std::fs::remove_dir(folder.parent().path());
    Ok(SetupReport::of(describe(&plan) + notebooks))
}

/// Whether any client is wired so, also under variables that are not set now.
pub fn is_wired(host: &Host) -> bool {
    let is_recorded = |home| !Record::load(&SetupScope::of_user(home)).folders.is_empty();
    home_of(host).is_ok_and(is_recorded)
        || clients::all().any(|client| reach::is_wired_globally(client, host))
}

/// It fails if one of the client's files cannot be edited.
pub(super) fn is_outdated(client: &dyn Client, host: &Host) -> Result<bool> {
    let Some((own, home)) = client.user_folder(host).zip(home_of(host).ok()) else {
        return Ok(false);
    };
    let wires = wires_for(client, UserFolders { own: &own, home }, None);
    Ok(Plan::to_wire(&SetupScope::of_user(home), &wires)?.updates_our_wiring())
}

/// The scope of a project, kept apart from the user's.
pub(super) fn scope_of(repo: &Repo, host: &Host) -> SetupScope {
    let mut scope = SetupScope::of_project(repo);
    for client in clients::all() {
        if let Some((own, home)) = client.user_folder(host).zip(home_of(host).ok()) {
            let wires = wires_for(
                client,
                UserFolders { own: &own, home },
                Some(Transport::Mcp),
            );
            scope
                .users_own
                .extend(wires.into_iter().map(|it| PathBuf::from(it.path)));
            scope.users_own.push(own);
        }
    }
    scope
}

/// Without a `transport`, the client keeps the one that it has.
fn wires_for(client: &dyn Client, folders: UserFolders, transport: Option<Transport>) -> Vec<Wire> {
    let transport = transport.unwrap_or_else(|| {
        wires::installed_transport(client.user_installs(folders, Transport::Mcp), folders.home)
    });
    let choices = Choices {
        transport,
        ..Choices::WIDEST
    };
    wires::of(
        client.user_installs(folders, transport),
        folders.home,
        choices,
    )
}

/// For a project whose hooks will need the link after the user's have gone.
pub(super) fn keep_link(host: &Host) {
    let Ok(scope) = home_of(host).map(SetupScope::of_user) else {
        return;
    };
    let mut record = Record::load(&scope);
    if std::mem::take(&mut record.owns_link) {
        // At worst, `doctor` asks for another `init`.
        let _ = record.save(&scope);
    }
}

fn home_of(host: &Host) -> Result<&Path> {
    let home = host.environment.home.as_deref();
    home.context("there is no home folder; set HOME")
}

impl Record {
    fn load(scope: &SetupScope) -> Record {
        let text = scope.receipt_folder.join(RECORD_FILE).read_text();
        serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default()
    }

    fn save(&self, scope: &SetupScope) -> Result<()> {
        let folder = &scope.receipt_folder;
        let bytes = serde_json::to_vec_pretty(self)?;
        folder
            .create_ignored_dir()
            .and_then(|()| folder.join(RECORD_FILE).write_durably(&bytes))
            .with_context(|| format!("cannot write in {}", folder.display()))
    }
}
