//! The settings files in which Claude Code may be told not to read a file of this repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::SETTINGS_FILES;
use crate::clients::Host;
use crate::clients::deny_rules::{self, Anchors};
use crate::repo::{Fence, Repo};

/// Where an administrator puts settings.
const MANAGED_FOLDER: &str = if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

pub fn add(fence: &mut Fence, repo: &Repo, host: &Host) {
    let home = host.environment.home.as_deref();
    let in_project = |folder| Anchors {
        start: folder,
        slash: Some(folder),
        home,
    };
    // The client may have been started above the root, or anywhere on the way to where the agent is
    // now.
    let started_in = (host.variable)("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    let mut projects: BTreeSet<&Path> = repo.root().ancestors().collect();
    projects.extend(
        host.environment
            .cwd
            .ancestors()
            .chain(started_in.as_deref()),
    );
    for project in projects.into_iter().filter(|&folder| Some(folder) != home) {
        for file in SETTINGS_FILES {
            deny_rules::add(fence, &project.join(file), &in_project(project));
        }
    }
    // In a worktree, the client loads the main checkout's personal settings.
    if let Some(main) = repo.main_checkout() {
        deny_rules::add(
            fence,
            &main.join(super::PERSONAL_SETTINGS),
            &in_project(repo.root()),
        );
    }
    let user_folder = host.config_dir("CLAUDE_CONFIG_DIR", ".claude");
    let managed_files = managed_files();
    for project in deny_rules::projects(repo, host) {
        if let Some(folder) = &user_folder {
            let anchors = Anchors {
                start: project,
                slash: Some(folder),
                home,
            };
            deny_rules::add(fence, &folder.join("settings.json"), &anchors);
        }
        for file in &managed_files {
            deny_rules::add(fence, file, &in_project(project));
        }
    }
}

fn managed_files() -> BTreeSet<PathBuf> {
    let folder = Path::new(MANAGED_FOLDER);
    let parts = std::fs::read_dir(folder.join("managed-settings.d"))
        .into_iter()
        .flatten()
        .flatten();
    let parts = parts
        .map(|entry| entry.path())
        .filter(|file| file.extension().is_some_and(|it| it == "json"));
    parts
        .chain([folder.join("managed-settings.json")])
        .collect()
}
