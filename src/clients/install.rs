//! What a client needs installed, as plain data. Set-up turns it into edits, so an adapter never
//! has to know how a file is merged or restored.

use std::path::Path;

use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Transport {
    /// Shell commands
    #[default]
    Cli,
    /// Tools of an MCP server, besides the commands
    Mcp,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Choices {
    pub transport: Transport,
    /// Nothing that the team would see may change.
    pub is_local: bool,
    /// The guide may stand in a file of the user's. If not, it is taken out of that.
    pub allows_section: bool,
}

impl Choices {
    /// With these, the installs reach every file that any choice writes to.
    pub const WIDEST: Choices = Choices {
        transport: Transport::Mcp,
        is_local: false,
        allows_section: true,
    };
}

/// Where a client keeps the settings that hold in all of a user's repositories.
#[derive(Clone, Copy)]
pub struct UserFolders<'a> {
    pub own: &'a Path,
    pub home: &'a Path,
}

pub struct Install {
    /// From the project's root, or absolute for the user's settings. It has no backslashes.
    pub path: String,
    pub kind: InstallKind,
}

pub enum InstallKind {
    /// A JSON table of hooks and permissions, to be merged into the file.
    Hooks {
        /// Its `{{HOOK}}` and `{{WINDOWS_HOOK}}` stand for the two commands.
        template: &'static str,
        command: String,
        windows_command: Option<String>,
        /// Strings that an earlier release wrote, each with the one that takes its place.
        upgrades: Vec<(String, String)>,
    },
    /// The guide, as a whole file of ours.
    GuideFile { text: String },
    /// A script that relays the client's events, as a whole file of ours.
    Plugin { text: String },
    /// The guide, between two marker lines in a file of the user's.
    GuideSection {
        start: &'static str,
        end: &'static str,
        text: String,
        /// What the npm tool began the file with, if it created it.
        npm_heading: &'static str,
    },
    /// One file for each command that a user can invoke. The path and the template may hold
    /// `{{NAME}}`, `{{DESCRIPTION}}`, `{{COMMAND}}` and `{{THEN}}`.
    Commands { template: &'static str },
    /// Our entry under `mcpServers`. It is taken out unless the transport is MCP.
    JsonServer { entry: Value },
    /// The same as a TOML table.
    TomlServer {
        keys: [&'static str; 2],
        /// The whole table, with its header.
        text: &'static str,
        /// A key that tells our table from one that the user wrote for the same command.
        telltale_key: &'static str,
    },
    /// The line by which the npm tool had this file import its guide. Both are taken out.
    NpmGuideImport { npm_heading: &'static str },
}

impl Install {
    pub fn new(path: impl AsRef<Path>, kind: InstallKind) -> Install {
        let mut path = path.as_ref().to_string_lossy().into_owned();
        if cfg!(windows) {
            path = path.replace('\\', "/");
        }
        Install { path, kind }
    }

    pub fn is_server(&self) -> bool {
        matches!(
            self.kind,
            InstallKind::JsonServer { .. } | InstallKind::TomlServer { .. }
        )
    }

    /// Whether its file, which holds `text`, gives the client a server of our name.
    pub fn gives_server(&self, text: &str) -> bool {
        match self.kind {
            InstallKind::JsonServer { .. } => text.contains(r#""coldstart":"#),
            InstallKind::TomlServer { .. } => text.contains(".coldstart]"),
            InstallKind::Plugin { .. } => text.contains("HAS_SERVER = true"),
            _ => false,
        }
    }
}

impl InstallKind {
    pub fn hooks(template: &'static str, command: String) -> InstallKind {
        InstallKind::Hooks {
            template,
            command,
            windows_command: None,
            upgrades: Vec::new(),
        }
    }

    pub fn plain_server() -> InstallKind {
        let entry = plain_server();
        InstallKind::JsonServer { entry }
    }
}

/// Several clients read these, so all write the same.
pub fn skills(folder: impl AsRef<Path>) -> Install {
    let template = include_str!("../../integrations/SKILL.md");
    let path = folder.as_ref().join("skills/{{NAME}}/SKILL.md");
    Install::new(path, InstallKind::Commands { template })
}

/// The MCP entry for a client that starts its servers in the project.
pub fn plain_server() -> Value {
    json!({"command": "coldstart", "args": ["mcp"]})
}
