//! Whether the agent's shell and the hooks find this program, and the link that helps hooks to.

use std::path::{Path, PathBuf};

use super::npm_tool;
use crate::clients::Host;
use crate::clients::launcher::INSTALL_FOLDERS;

/// The program that the name `coldstart` leads to in the user's shell.
pub fn on_path(host: &Host) -> Option<PathBuf> {
    std::env::split_paths(&(host.variable)("PATH")?).find_map(|folder| program_in(&folder))
}

/// The program that a hook finds when `PATH` does not help.
pub fn in_install_folders(host: &Host) -> Option<PathBuf> {
    INSTALL_FOLDERS
        .iter()
        .find_map(|folder| program_in(&expanded(folder, host)?))
}

/// Why the agent's `coldstart` command would not reach this program.
pub fn path_problem(host: &Host) -> Option<String> {
    match on_path(host) {
        None => {
            let folder = host.program.as_deref().and_then(Path::parent);
            let folder = folder.map_or("its folder".into(), Path::to_string_lossy);
            Some(format!(
                "`coldstart` is not on PATH, so the agent cannot run it; add {folder} to PATH"
            ))
        }
        Some(found) if npm_tool::is_program(&found) => Some(format!(
            "{} is the npm tool and comes first on PATH; run `npm uninstall -g @cstart/coldstart`",
            found.display()
        )),
        Some(_) => None,
    }
}

/// Makes this program findable from a bare `PATH`. Returns the link if one had to be made.
#[cfg(unix)]
pub fn link_if_hidden(host: &Host) -> Option<PathBuf> {
    let program = host.program.as_ref()?;
    let folder = expanded(INSTALL_FOLDERS.last()?, host)?;
    let link = folder.join("coldstart");
    if let Some(found) = in_install_folders(host) {
        let is_outdated_link =
            found == link && !dunce::canonicalize(found).is_ok_and(|real| real == *program);
        if !is_outdated_link {
            return None;
        }
    }
    std::fs::create_dir_all(folder).ok()?;
    if link.is_symlink() {
        std::fs::remove_file(&link).ok()?;
    }
    std::os::unix::fs::symlink(program, &link).ok()?;
    Some(link)
}

/// Windows gives every program the user's whole `PATH`.
#[cfg(not(unix))]
pub fn link_if_hidden(_: &Host) -> Option<PathBuf> {
    None
}

pub fn describe_link(link: &Path) -> String {
    format!(
        "Linked {} to this program, so that hooks find it from any editor.\n",
        link.display()
    )
}

pub fn remove_link(host: &Host) {
    let Some(folder) = INSTALL_FOLDERS.last().and_then(|it| expanded(it, host)) else {
        return;
    };
    let link = folder.join("coldstart");
    if link.is_symlink() && std::fs::remove_file(link).is_ok() {
        let _ = std::fs::remove_dir(folder);
    }
}

fn program_in(folder: &Path) -> Option<PathBuf> {
    // On Windows, npm installs a command as a batch file.
    let names: &[&str] = if cfg!(windows) {
        &["coldstart.exe", "coldstart.cmd"]
    } else {
        &["coldstart"]
    };
    let mut programs = names.iter().map(|name| folder.join(name));
    programs.find(|program| program.is_file())
}

fn expanded(folder: &str, host: &Host) -> Option<PathBuf> {
    match folder.strip_prefix("~/") {
        Some(rest) => Some(host.environment.home.as_ref()?.join(rest)),
        None => Some(folder.into()),
    }
}
