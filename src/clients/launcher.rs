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

/// What every command for this client holds.
pub fn bare(client: &str) -> String {
    format!("coldstart hook {client}")
}

/// For a client that runs its hooks in a Unix shell.
pub fn in_unix_shell(client: &str) -> String {
    format!(
        r#"PATH="$PATH:{}" {} 2>/dev/null || true"#,
        INSTALL_FOLDERS.join(":").replace('~', "$HOME"),
        bare(client)
    )
}

/// For `cmd` and PowerShell.
pub fn on_windows(client: &str) -> String {
    format!(r#"cmd /d /c "{} 2>nul & exit 0""#, bare(client))
}

/// The same for a hook that fires in any repository. `cmd` would otherwise prefer a `coldstart.bat`
/// that came with a clone.
pub fn anywhere_on_windows(client: &str) -> String {
    let guard = "set NoDefaultCurrentDirectoryInExePath=1";
    format!(r#"cmd /d /c "{guard}&& {} 2>nul & exit 0""#, bare(client))
}

/// One plain command with nothing for the outer shell to expand, for a client whose shell is not
/// known.
pub fn in_any_shell(client: &str) -> String {
    format!(r#"sh -c "{}; exit 0""#, in_each_folder(client))
}

/// For a client that runs one command in a Unix shell or in PowerShell, as the machine has it.
pub fn in_either_shell(client: &str) -> String {
    let folders = INSTALL_FOLDERS.join(":").replace('~', "$HOME");
    let unix = format!("PATH=$PATH:{folders} {} 2>/dev/null", bare(client));
    or_in_powershell(&unix, client)
}

/// The same for a client that would fill in variables itself.
pub fn in_either_shell_without_variables(client: &str) -> String {
    or_in_powershell(&in_each_folder(client), client)
}

/// To PowerShell, the quotes make the Unix part a string. To a Unix shell, the first quote is
/// escaped and the rest is a comment.
fn or_in_powershell(unix: &str, client: &str) -> String {
    let powershell = format!("try {{ {} 2>$null }} catch {{}}", bare(client));
    format!(r"echo \' >/dev/null; {unix}; exit 0 #' | Out-Null; {powershell}; exit 0")
}

fn in_each_folder(client: &str) -> String {
    let mut attempts = vec![bare(client)];
    for folder in INSTALL_FOLDERS {
        attempts.push(format!("{folder}/{}", bare(client)));
    }
    format!("exec 2>/dev/null; {}", attempts.join(" || "))
}
