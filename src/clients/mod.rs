//! One adapter for each coding client: how to read its events and transcript, how to answer, and
//! what to install for it. Outside the adapters, only the two lists here name a client.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod deny_rules;
pub mod guide;
pub mod hook;
mod host;
mod install;
pub mod journal;
pub mod launcher;
mod nested_hooks;
mod other;
mod prompt;
mod sender;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::repo::{Fence, Repo, disk};
use crate::session::{Event, Logged, Reply, Who};
use crate::text;
pub use host::Host;
pub use install::{Choices, Install, InstallKind, Transport};
use prompt::PromptWrappers;
use sender::UnsupportedClient;

const MAX_SETTINGS_BYTES: u64 = 64 << 20;

/// In the order of help and menus. `kb init` wires the first.
pub static CLIENTS: &[&dyn Client] = &[
    &claude::Claude,
    &codex::Codex,
    &cursor::Cursor,
    &other::Other,
];

static UNSUPPORTED: &[UnsupportedClient] = &[copilot::COPILOT];

/// The instruction files that many clients load, and those of clients that have no adapter.
const COMMON_INSTRUCTION_FILES: &[&str] = &[
    "AGENTS.md",
    "AGENT.md",
    "GEMINI.md",
    "**/.agents/**/*.md",
    ".gemini/**/*.md",
    ".github/copilot-instructions.md",
    ".github/{agents,instructions,prompts,skills}/**/*.md",
    ".opencode/**/*.md",
    ".clinerules",
    ".windsurfrules",
    ".{roo,windsurf}/rules/**/*.md",
];

pub trait Client: Sync {
    /// As given to `--client` and to `coldstart hook`.
    fn name(&self) -> &'static str;

    /// Whether the repository or the machine shows signs of this client.
    fn is_in_use(&self, repo: &Repo, host: &Host) -> bool;

    /// What to put where, in the order in which it is written and reported.
    fn installs(&self, choices: Choices) -> Vec<Install>;

    /// Globs of its own instruction, rule and skill files.
    fn instruction_files(&self) -> &'static [&'static str] {
        &[]
    }

    /// Those of its files that are never committed.
    fn personal_files(&self) -> &'static [&'static str] {
        &[]
    }

    /// What the npm tool put before the names of this client's hook scripts, if anything.
    fn npm_script_prefix(&self) -> Option<&'static str> {
        None
    }

    /// What the user has still to do or approve in the client, as far as its files tell.
    fn still_to_approve(&self, repo: &Repo, host: &Host, transport: Transport) -> Vec<String>;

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

    /// What it adds to a prompt, besides what any client may.
    fn prompt_wrappers(&self) -> PromptWrappers {
        PromptWrappers::default()
    }

    /// The output that gives `reply` in answer to `payload`.
    fn output(&self, payload: &Value, reply: &Reply) -> Value;

    /// Whether the client promises to pass on the reply to this event.
    fn passes_on_reply(&self, _event: &Event) -> bool {
        true
    }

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

pub fn all() -> impl Iterator<Item = &'static dyn Client> {
    CLIENTS.iter().copied()
}

pub fn named(name: &str) -> Option<&'static dyn Client> {
    let name = name.trim().to_lowercase();
    all().find(|client| client.name() == name)
}

/// What any client's settings deny holds for every caller: they share one index, and a shell does
/// not say whose it is.
pub fn fence(repo: &Repo, host: &Host) -> Fence {
    let mut fence = Fence::default();
    for client in all() {
        client.add_to_fence(&mut fence, repo, host);
    }
    fence
}

/// The conversation whose agent is running this command, if the environment says so.
pub fn calling_session(host: &Host) -> Option<Who> {
    all().find_map(|client| client.hooks()?.shell_session(host))
}

/// What a person typed of a prompt that may be any client's. Empty if they typed none of it.
pub fn typed_part(prompt: &str) -> String {
    let wrappers: Vec<PromptWrappers> = all()
        .filter_map(|client| client.hooks())
        .map(|hooks| hooks.prompt_wrappers())
        .collect();
    prompt::typed_part(prompt, &wrappers)
}

/// Whether the client runs our hooks in this checkout. It may load its personal settings from the
/// main checkout.
pub fn runs_our_hooks(hooks: &dyn Hooks, repo: &Repo) -> bool {
    if registers_our_hooks(hooks, repo) {
        return true;
    }
    repo.main_checkout()
        .and_then(|main| Repo::at(&main, None).ok())
        .is_some_and(|main| main.is_wired() && registers_our_hooks(hooks, &main))
}

/// Whether one of the client's files in this very checkout holds our command.
fn registers_our_hooks(hooks: &dyn Hooks, repo: &Repo) -> bool {
    let command = Value::from(hooks.command()).to_string();
    hooks
        .files()
        .iter()
        .any(|file| read_settings(&repo.root().join(file)).contains(&command))
}

/// Globs of every file that some client tells its agent to trust.
pub fn instruction_files() -> Vec<&'static str> {
    let own = all().flat_map(|client| client.instruction_files());
    COMMON_INSTRUCTION_FILES
        .iter()
        .chain(own)
        .copied()
        .collect()
}

/// The text of a client's file; empty if it cannot be read.
pub fn read_settings(file: &Path) -> String {
    let bytes = disk::read_limited(file, MAX_SETTINGS_BYTES).unwrap_or_default();
    text::decode(&bytes).text.into_owned()
}

/// Null if the file cannot be read or parsed.
fn read_json_settings(file: &Path) -> Value {
    text::parse_json(&read_settings(file)).unwrap_or_default()
}

/// The items of a list. Anything else has none.
pub fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The keys and values of an object. Anything else has none.
pub fn fields_of(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Whether `line` holds any of the fragments. Most transcript lines fail this and are never parsed.
fn mentions(line: &[u8], fragments: &[&str]) -> bool {
    fragments
        .iter()
        .any(|fragment| memchr::memmem::find(line, fragment.as_bytes()).is_some())
}
