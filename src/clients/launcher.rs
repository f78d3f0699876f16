//! The command by which a hook reaches us. It is the same on every machine and in every release,
//! because a client may withdraw its trust from a hook that changes. It also looks in the usual
//! install folders, since editors start with a bare `PATH`, and it is silent and succeeds when the
//! program is missing or is the npm one.

use std::path::{Path, PathBuf};

use super::Host;

/// `init` links the program into the last of these if it is in none of the others.
const INSTALL_FOLDERS: [&str; 5] = [
    "~/.cargo/bin",
    "~/.local/bin",
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "~/.coldstart/bin",
];

/// For a client that runs its hooks in a Unix shell.
pub fn in_unix_shell(client: &str) -> String {
    format!(
        r#"PATH="$PATH:{}" coldstart hook {client} 2>/dev/null || true"#,
        INSTALL_FOLDERS.join(":").replace('~', "$HOME")
    )
}

/// For `cmd` and PowerShell.
pub fn on_windows(client: &str) -> String {
    format!(r#"cmd /d /c "coldstart hook {client} 2>nul & exit 0""#)
}

/// One plain command with nothing for the outer shell to expand, for a client whose shell is not
/// known.
pub fn in_any_shell(client: &str) -> String {
    let programs = ["coldstart".to_owned()]
        .into_iter()
        .chain(INSTALL_FOLDERS.map(|folder| format!("{folder}/coldstart")));
    let attempts: Vec<String> = programs
        .map(|program| format!("{program} hook {client}"))
        .collect();
    format!(
        r#"sh -c "exec 2>/dev/null; {}; exit 0""#,
        attempts.join(" || ")
    )
}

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

pub fn is_npm_tool(program: &Path) -> bool {
    dunce::canonicalize(program)
        .is_ok_and(|real| real.extension().is_some_and(|it| it == "js" || it == "mjs"))
}

/// Makes this program findable from a bare `PATH`. Returns the link if one had to be made.
#[cfg(unix)]
pub fn link_if_hidden(host: &Host) -> Option<PathBuf> {
    let (program, link) = (
        host.program.as_ref()?,
        expanded(INSTALL_FOLDERS[INSTALL_FOLDERS.len() - 1], host)?.join("coldstart"),
    );
    if in_install_folders(host).is_some_and(|found| {
        found != link || dunce::canonicalize(found).is_ok_and(|real| real == *program)
    }) {
        return None;
    }
    std::fs::create_dir_all(link.parent()?).ok()?;
    if link.is_symlink() {
        std::fs::remove_file(&link).ok()?;
    }
    std::os::unix::fs::symlink(program, &link)
        .ok()
        .map(|()| link)
}

/// Windows gives every program the user's whole `PATH`.
#[cfg(not(unix))]
pub fn link_if_hidden(_: &Host) -> Option<PathBuf> {
    None
}

fn program_in(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(format!("coldstart{}", std::env::consts::EXE_SUFFIX)))
        .filter(|program| program.is_file())
}

fn expanded(folder: &str, host: &Host) -> Option<PathBuf> {
    folder
        .strip_prefix("~/")
        .map_or(Some(folder.into()), |rest| {
            Some(host.environment.home.as_ref()?.join(rest))
        })
}
