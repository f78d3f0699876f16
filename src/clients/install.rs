//! What a client needs installed, as plain data. Set-up turns it into edits, so an adapter never
//! has to know how a file is merged or restored.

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
}

pub struct Install {
    /// From the folder that is being set up.
    pub path: &'static str,
    pub kind: InstallKind,
}

pub enum InstallKind {
    /// A JSON table of hooks and permissions, to be merged into the file.
    Hooks {
        /// Its `{{HOOK}}` and `{{WINDOWS_HOOK}}` stand for the two commands.
        template: &'static str,
        command: String,
        windows_command: Option<String>,
    },
    /// The guide, as a whole file of ours.
    GuideFile { text: String },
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
    pub fn new(path: &'static str, kind: InstallKind) -> Install {
        Install { path, kind }
    }

    pub fn is_server(&self) -> bool {
        matches!(
            self.kind,
            InstallKind::JsonServer { .. } | InstallKind::TomlServer { .. }
        )
    }
}

/// The MCP entry for a client that starts its servers in the project.
pub fn plain_server() -> Value {
    json!({"command": "coldstart", "args": ["mcp"]})
}
