//! Which shell an agent writes for, and how our requests read in it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::powershell;

const WRITE: &str = "coldstart kb write";
const HERE_DOCUMENT: &str = "coldstart kb write - <<'END'";
/// Without it, Windows PowerShell pipes every character beyond ASCII as a question mark.
const ENCODING: &str = "$OutputEncoding = [Text.Encoding]::UTF8;";

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Dialect {
    Posix,
    PowerShell,
}

impl Default for Dialect {
    fn default() -> Dialect {
        if cfg!(windows) {
            Dialect::PowerShell
        } else {
            Dialect::Posix
        }
    }
}

impl Dialect {
    /// By the command's first line, and otherwise by the system.
    pub fn of(command: &str) -> Dialect {
        let first_line = command.trim_start().lines().next().unwrap_or_default();
        if first_line.contains("<<") {
            Dialect::Posix
        } else if powershell::is_recognised(first_line) {
            Dialect::PowerShell
        } else {
            Dialect::default()
        }
    }

    /// A command that does the same to files.
    pub fn as_posix(self, command: &str) -> Cow<'_, str> {
        match self {
            Dialect::Posix => command.into(),
            Dialect::PowerShell => powershell::to_posix(command).into(),
        }
    }

    /// Our text with each `kb write` in it as this shell takes it. PowerShell has no here-documents,
    /// and its older releases drop the quotes from an argument.
    pub fn adapt(self, text: String) -> String {
        if self == Dialect::Posix || !text.contains(WRITE) {
            return text;
        }
        let opening = format!("{ENCODING} @'");
        let closing = format!("'@ | {WRITE} -");
        let mut lines = Vec::new();
        let mut is_open = false;
        for line in text.split('\n') {
            let argument = line.strip_prefix(WRITE).map(str::trim_start);
            if line.trim_start() == HERE_DOCUMENT {
                is_open = true;
                lines.push(line.replace(HERE_DOCUMENT, &opening));
            } else if is_open && line.trim_start() == "END" {
                is_open = false;
                lines.push(line.replace("END", &closing));
            } else if line.contains(&format!("`{HERE_DOCUMENT}`")) {
                let opened = line.replace(HERE_DOCUMENT, &opening);
                lines.push(opened.replace("`END`", &format!("`{closing}`")));
            } else if let Some(json) = argument.filter(|it| it.starts_with("'[")) {
                lines.push(format!("{ENCODING} {json} | {WRITE} -"));
            } else {
                lines.push(line.to_owned());
            }
        }
        lines.join("\n")
    }
}
