//! Where a client's hooks are registered, and so which repositories they serve.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Choices, Client, Host, Transport, UserFolders, launcher, read_settings};
use crate::answers::Environment;
use crate::notebook::Notebook;
use crate::repo::Repo;
use crate::session::Event;

const MAX_FOLDERS: usize = 24;
const MAX_VISITS: usize = 2;

/// Whether the user's own settings register our hooks.
pub fn is_wired_globally(client: &dyn Client, host: &Host) -> bool {
    user_file(client, host).is_some_and(|file| registers(&read_settings(&file), client))
}

/// Whether one of the client's files in this very checkout does.
pub fn is_wired_in(client: &dyn Client, repo: &Repo) -> bool {
    project_files(client, repo).any(|file| registers(&read_settings(&file), client))
}

/// The same, or one in the main checkout, from which a client may load its personal settings.
pub fn is_wired_for(client: &dyn Client, repo: &Repo) -> bool {
    if is_wired_in(client, repo) {
        return true;
    }
    repo.main_checkout()
        .and_then(|main| Repo::at(&main, None).ok())
        .is_some_and(|main| main.is_wired() && is_wired_in(client, &main))
}

/// Whether a session that starts in this checkout loads our hooks from the project's files.
pub fn is_loaded_in(client: &dyn Client, repo: &Repo) -> bool {
    match client.hooks() {
        Some(hooks) if hooks.loads_from_main_checkout() => is_wired_for(client, repo),
        _ => is_wired_in(client, repo),
    }
}

/// Whether the client may run more than one hook of ours for one event.
pub(super) fn is_wired_twice(client: &dyn Client, repo: &Repo, host: &Host) -> bool {
    let Some(hooks) = client.hooks() else {
        return false;
    };
    let files = project_files(client, repo).chain(user_file(client, host));
    let texts = files.map(|file| read_settings(&file));
    let texts: Vec<String> = texts.filter(|text| registers(text, client)).collect();
    let command = Value::from(hooks.command()).to_string();
    let are_merged = hooks.merges_equal_commands() && texts.iter().all(|it| it.contains(&command));
    texts.len() > 1 && !are_merged
}

/// Whether the project's settings or the user's give the client our server.
pub(super) fn transport(client: &dyn Client, repo: &Repo, host: &Host) -> Transport {
    let mut installs = client.installs(Choices::WIDEST);
    if let Some((own, home)) = client.user_folder(host).zip(host.environment.home.as_ref()) {
        installs.extend(client.user_installs(UserFolders { own: &own, home }, Transport::Mcp));
    }
    let mut all = installs.iter();
    if all.any(|it| it.gives_server(&read_settings(&repo.root().join(&it.path)))) {
        Transport::Mcp
    } else {
        Transport::Cli
    }
}

/// The repository that an agent in `cwd` works in. It may have walked into a nested clone, or out
/// of the project altogether.
pub(super) fn repo_served(entry: &dyn Client, cwd: &Path, host: &Host) -> Option<Repo> {
    let mut nearest = repo_around(cwd, host);
    while let Some(repo) = nearest {
        if repo.is_opted_out() {
            return None;
        }
        if serves(entry, &repo, host) {
            return Some(repo);
        }
        nearest = repo.root().parent().and_then(|it| repo_around(it, host));
    }
    let project = repo_around(&entry.hooks()?.project_dir(host)?, host)?;
    serves(entry, &project, host).then_some(project)
}

/// The other repositories whose files the event touches. One without a notebook has nothing to say,
/// and is not wired by being read.
pub(super) fn repos_visited(
    entry: &dyn Client,
    event: &Event,
    own: Option<&Repo>,
    host: &Host,
) -> Vec<Repo> {
    let files = event.files();
    let folders: BTreeSet<&Path> = files.iter().filter_map(|it| it.parent()).collect();
    let mut visited: Vec<Repo> = Vec::new();
    for folder in folders.into_iter().take(MAX_FOLDERS) {
        if let Some(repo) = repo_around(folder, host)
            && visited.iter().chain(own).all(|it| it.root() != repo.root())
            && visited.len() < MAX_VISITS
            && Notebook::of(&repo).exists()
            && serves(entry, &repo, host)
        {
            visited.push(repo);
        }
    }
    visited
}

pub fn repo_around(folder: &Path, host: &Host) -> Option<Repo> {
    let environment = Environment {
        cwd: folder.to_owned(),
        ..host.environment.clone()
    };
    environment.repo().ok()
}

/// A checkout is wired by its first hook if it has our hooks and a notebook, or if the user's
/// settings have them. One that was unwired is not, although its client may go on firing.
fn serves(entry: &dyn Client, repo: &Repo, host: &Host) -> bool {
    if repo.is_opted_out() {
        return false;
    }
    if repo.is_wired() {
        return true;
    }
    let is_ours = (repo.git().is_some() && is_wired_globally(entry, host))
        || (Notebook::of(repo).exists() && is_wired_for(entry, repo));
    if is_ours {
        // In a checkout that cannot be written to, the notes are still recalled.
        let _ = repo.local_dir().create_ignored_dir();
    }
    is_ours
}

fn project_files(client: &dyn Client, repo: &Repo) -> impl Iterator<Item = PathBuf> {
    let files = client.hooks().map_or(&[][..], |hooks| hooks.files());
    files.iter().map(|file| repo.root().join(file))
}

fn user_file(client: &dyn Client, host: &Host) -> Option<PathBuf> {
    Some(client.user_folder(host)?.join(client.hooks()?.user_file()))
}

pub(super) fn registers(settings: &str, client: &dyn Client) -> bool {
    settings.contains(&launcher::bare(client.name()))
}
