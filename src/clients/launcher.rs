//! The command by which a hook reaches us. It is the same on every machine and in every release,
//! because a client may withdraw its trust from a hook that changes. It also looks in the usual
//! install folders, since editors start with a bare `PATH`, and it is silent and succeeds when the
//! program is missing or is the npm one.

/// `init` links the program into the last of these if it is in none of the others.
pub const INSTALL_FOLDERS: [&str; 5] = [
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
    let mut attempts = vec![format!("coldstart hook {client}")];
    for folder in INSTALL_FOLDERS {
        attempts.push(format!("{folder}/coldstart hook {client}"));
    }
    format!(
        r#"sh -c "exec 2>/dev/null; {}; exit 0""#,
        attempts.join(" || ")
    )
}
