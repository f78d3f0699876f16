//! One module for each coding client: how to read its events and transcript, how to answer, and
//! what to install for it.

mod claude;
mod codex;
mod cursor;
mod deny_rules;
pub mod doctor;
pub mod hook;
mod installed;
mod journal;
mod launcher;
mod nested_hooks;
mod npm_tool;
mod other;
mod sender;
pub mod setup;
mod setup_report;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::answers::Environment;
use crate::repo::{Fence, Repo, disk};
use crate::session::{Event, Logged, Reply, Who};
use crate::text;
use crate::wiring::Wire;

const MAX_SETTINGS_BYTES: u64 = 64 << 20;

pub static CLIENTS: [&dyn Client; 4] = [
    &claude::Claude,
    &codex::Codex,
    &cursor::Cursor,
    &other::Other,
];

/// The machine, as the command layer found it.
pub struct Host {
    pub environment: Environment,
    /// Looks up an environment variable. An empty one counts as unset.
    pub variable: fn(&str) -> Option<String>,
    /// The running executable.
    pub program: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Transport {
    /// Shell commands
    #[default]
    #[value(alias = "1")]
    Cli,
    /// Tools of an MCP server, besides the commands
    #[value(alias = "2")]
    Mcp,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Choices {
    pub experience: Transport,
    /// Nothing that the team would see may change.
    pub is_local: bool,
}

pub trait Client: Sync {
    /// As given to `--client` and to `coldstart hook`, then the other spellings that `--client`
    /// accepts.
    fn names(&self) -> &'static [&'static str];

    fn name(&self) -> &'static str {
        self.names()[0]
    }

    /// Whether the repository or the machine shows signs of this client.
    fn is_in_use(&self, repo: &Repo, host: &Host) -> bool;

    fn wires(&self, repo: &Repo, choices: Choices) -> Vec<Wire>;

    /// The file in which it looks for the project's MCP servers.
    fn server_file(&self) -> Option<&'static str> {
        None
    }

    /// Those of its files that are never committed.
    fn personal_files(&self) -> &'static [&'static str] {
        &[]
    }

    /// What the user has still to do or approve in the client, as far as its files tell.
    fn still_to_approve(&self, repo: &Repo, host: &Host, experience: Transport) -> Vec<String>;

    /// Adds the files that its settings keep from agents.
    fn add_to_fence(&self, _fence: &mut Fence, _repo: &Repo, _host: &Host) {}

    fn hooks(&self) -> Option<&dyn Hooks>;
}

pub trait Hooks: Sync {
    fn command(&self) -> String;

    /// The files that may register the command, the shared one first.
    fn files(&self) -> &'static [&'static str];

    /// Whether the payload is in this client's form. It goes by what is there, never by what is
    /// not.
    fn speaks(&self, payload: &Value) -> bool;

    /// `Ok(None)` for an event that means nothing to us.
    fn event(&self, payload: &Value) -> serde_json::Result<Option<Event>>;

    /// The output that gives `reply` in answer to `payload`.
    fn output(&self, payload: &Value, reply: &Reply) -> Value;

    /// What one line of the transcript says happened.
    fn read_line(&self, line: &[u8]) -> Vec<Logged>;

    /// The session and subagent in whose shell we run, if it is this client's.
    fn shell_session(&self, host: &Host) -> Option<Who>;

    /// The folder that the client was started for, if it tells its hooks.
    fn project_dir(&self, _host: &Host) -> Option<PathBuf> {
        None
    }

    /// Whether the client loads the guide by itself. If not, the hook hands it over.
    fn has_guide(&self, _repo: &Repo) -> bool {
        true
    }
}

pub fn named(name: &str) -> Option<&'static dyn Client> {
    let name = name.trim().to_lowercase();
    CLIENTS
        .into_iter()
        .find(|client| client.names().contains(&name.as_str()))
}

/// What any client's settings deny holds for every caller: they share one index, and a shell does
/// not say whose it is.
pub fn fence(repo: &Repo, host: &Host) -> Fence {
    let mut fence = Fence::default();
    for client in CLIENTS {
        client.add_to_fence(&mut fence, repo, host);
    }
    fence
}

/// The conversation whose agent is running this command, if the environment says so.
pub fn calling_session(host: &Host) -> Option<Who> {
    CLIENTS
        .iter()
        .find_map(|client| client.hooks()?.shell_session(host))
}

fn is_wired(hooks: &dyn Hooks, repo: &Repo) -> bool {
    let command = Value::from(hooks.command()).to_string();
    hooks
        .files()
        .iter()
        .any(|file| read_settings(&repo.root().join(file)).contains(&command))
}

/// Whether the main checkout is wired. A client may load its personal settings from there.
fn is_wired_from_main(hooks: &dyn Hooks, repo: &Repo) -> bool {
    repo.main_checkout()
        .and_then(|main| Repo::at(&main, None).ok())
        .is_some_and(|main| main.is_wired() && is_wired(hooks, &main))
}

/// How the client was last wired here, by us or by the npm tool: whether its guide names our
/// server, or a file registers it.
fn transport_of(client: &dyn Client, repo: &Repo) -> Transport {
    let shows_server = |wire: &Wire| {
        let text = read_settings(&repo.root().join(&wire.path));
        let is_registered = || {
            wire.edit
                .remove(&text, None)
                .is_ok_and(|rest| rest.as_ref() != Some(&text))
        };
        installed::names_the_server(&text)
            || (client.server_file() == Some(&wire.path) && is_registered())
    };
    let wires = client.wires(
        repo,
        Choices {
            experience: Transport::Mcp,
            is_local: false,
        },
    );
    if wires.iter().any(shows_server) {
        Transport::Mcp
    } else {
        Transport::Cli
    }
}

/// The text of a client's file; empty if it cannot be read.
fn read_settings(file: &Path) -> String {
    let bytes = disk::read_limited(file, MAX_SETTINGS_BYTES).unwrap_or_default();
    text::decode(&bytes).text.into_owned()
}

/// Whether `line` holds any of the fragments. Most transcript lines fail this and are never parsed.
fn mentions(line: &[u8], fragments: &[&str]) -> bool {
    fragments
        .iter()
        .any(|fragment| memchr::memmem::find(line, fragment.as_bytes()).is_some())
}

impl Host {
    /// Whether any of the paths exists in the repository, or the first in the home folder.
    fn has_any(&self, repo: &Repo, paths: &[&str]) -> bool {
        paths.iter().any(|path| repo.root().join(path).exists())
            || self
                .environment
                .home
                .as_ref()
                .is_some_and(|home| home.join(paths[0]).exists())
    }

    /// The folder that `variable` names, or else `default` in the home folder.
    fn config_dir(&self, variable: &str, default: &str) -> Option<PathBuf> {
        (self.variable)(variable)
            .map(PathBuf::from)
            .or_else(|| Some(self.environment.home.as_ref()?.join(default)))
    }
}
