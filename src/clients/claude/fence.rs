//! The settings files in which Claude Code may be told not to read a file of this repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{PERSONAL_SETTINGS, SETTINGS_FILES};
use crate::clients::Host;
use crate::clients::deny_rules::{self, PatternBases};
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
    add_project_rules(fence, repo, host);
    add_machine_rules(fence, repo, host);
}

fn add_project_rules(fence: &mut Fence, repo: &Repo, host: &Host) {
    // The client may have been started above the root, or anywhere on the way to where the agent is
    // now.
    let started_in = (host.variable)("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    let mut projects: BTreeSet<&Path> = repo.root().ancestors().collect();
    projects.extend(host.environment.cwd.ancestors());
    projects.extend(started_in.as_deref());
    if let Some(home) = host.environment.home.as_deref() {
        projects.remove(home);
    }
    for project in projects {
        for file in SETTINGS_FILES {
            deny_rules::add(fence, &project.join(file), &in_project(project, host));
        }
    }
    // In a worktree, the client loads the main checkout's personal settings.
    if let Some(main) = repo.main_checkout() {
        let bases = in_project(repo.root(), host);
        deny_rules::add(fence, &main.join(PERSONAL_SETTINGS), &bases);
    }
}

/// The user's and the administrator's, which hold in every project.
fn add_machine_rules(fence: &mut Fence, repo: &Repo, host: &Host) {
    let user_folder = host.config_dir("CLAUDE_CONFIG_DIR", ".claude");
    let managed_files = managed_files();
    for project in deny_rules::projects(repo, host) {
        if let Some(folder) = &user_folder {
            let bases = PatternBases {
                slash: Some(folder),
                ..in_project(project, host)
            };
            deny_rules::add(fence, &folder.join("settings.json"), &bases);
        }
        for file in &managed_files {
            deny_rules::add(fence, file, &in_project(project, host));
        }
    }
}

fn in_project<'a>(project: &'a Path, host: &'a Host) -> PatternBases<'a> {
    PatternBases {
        start: project,
        slash: Some(project),
        home: host.environment.home.as_deref(),
    }
}

fn managed_files() -> BTreeSet<PathBuf> {
    let folder = Path::new(MANAGED_FOLDER);
    let mut files = BTreeSet::from([folder.join("managed-settings.json")]);
    let Ok(entries) = std::fs::read_dir(folder.join("managed-settings.d")) else {
        return files;
    };
    for entry in entries.flatten() {
        let file = entry.path();
        if file
            .extension()
            .is_some_and(|extension| extension == "json")
        {
            files.insert(file);
        }
    }
    files
}
