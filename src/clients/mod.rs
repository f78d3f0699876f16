//! One adapter for each coding client: how to read its events and transcript, how to answer, and
//! what to install for it. Outside the adapters, only the lists here name a client.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod deny_rules;
mod escaping;
mod gemini;
pub mod guide;
pub mod hook;
mod host;
mod install;
pub mod journal;
pub mod launcher;
mod nested_hooks;
mod opencode;
mod other;
mod prompt;
pub mod reach;
mod repeats;
mod sender;
pub mod whereabouts;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::repo::{Fence, Repo, disk};
use crate::session::{Delivery, Event, Logged, Reply, Who};
use crate::text;
pub use host::Host;
pub use install::{Choices, Install, InstallKind, Transport, UserFolders};
use prompt::PromptWrappers;

const MAX_SETTINGS_BYTES: u64 = 64 << 20;

/// In the order of help and menus. `kb init` wires the first.
pub static CLIENTS: &[&dyn Client] = &[
    &claude::Claude,
    &codex::Codex,
    &cursor::Cursor,
    &gemini::Gemini,
    &copilot::Copilot,
    &opencode::OpenCode,
    &other::Other,
];

/// The instruction files that many clients load, and those of clients that have no adapter.
const COMMON_INSTRUCTION_FILES: &[&str] = &[
    "AGENTS.md",
    "AGENT.md",
    "**/.agents/**/*.md",
    ".clinerules",
    ".windsurfrules",
    ".{roo,windsurf}/rules/**/*.md",
];

pub trait Client: Sync {
    /// As given to `--client` and to `coldstart hook`.
    fn name(&self) -> &'static str;

    /// The files and folders that show it to be in use in a repository.
    fn signs(&self) -> &'static [&'static str] {
        &[]
    }

    /// Where it keeps the user's own settings.
    fn user_folder(&self, _host: &Host) -> Option<PathBuf> {
        None
    }

    /// What to put where in a project, in the order in which it is written and reported.
    fn installs(&self, choices: Choices) -> Vec<Install>;

    /// The same for the user's settings. They get no guide, which would be read in any folder.
    fn user_installs(&self, _folders: UserFolders, _transport: Transport) -> Vec<Install> {
        Vec::new()
    }

    /// Whether the guide can join the user's instructions without putting any out of its sight.
    fn has_room_for_section(&self, _repo: &Repo, _host: &Host) -> bool {
        true
    }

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

    /// The same after the user's settings were wired.
    fn still_to_approve_globally(&self, _host: &Host) -> Vec<String> {
        Vec::new()
    }

    /// What it wants to be told of each MCP tool, if `peer` is its name in that protocol.
    fn tool_metadata(&self, _peer: &str) -> Option<Map<String, Value>> {
        None
    }

    /// Adds the files that its settings keep from agents.
    fn add_to_fence(&self, _fence: &mut Fence, _repo: &Repo, _host: &Host) {}

    fn hooks(&self) -> Option<&dyn Hooks>;
}

pub trait Hooks: Sync {
    fn command(&self) -> String;

    /// The files that may register the command, the shared one first.
    fn files(&self) -> &'static [&'static str];

    /// The same, from the user's folder.
    fn user_file(&self) -> &'static str;

    /// Whether it also looks there for those files, when it is started in a worktree.
    fn loads_from_main_checkout(&self) -> bool {
        false
    }

    /// Whether it runs a command once, however many of its files register that.
    fn merges_equal_commands(&self) -> bool {
        false
    }

    /// Whether it has sent this payload through the hook file of the client `entry`, and in that
    /// one's form.
    fn has_borrowed(&self, _entry: &str, _payload: &Value, _host: &Host) -> bool {
        false
    }

    /// Whether the payload is in this client's form. It goes by what is there, never by what is
    /// not.
    fn speaks(&self, payload: &Value) -> bool;

    /// `Ok(None)` for an event that means nothing to us.
    fn event(&self, payload: &Value) -> serde_json::Result<Option<Event>>;

    /// Names the subagent of an event, for a client whose payloads do not.
    fn attribute(&self, _event: &mut Event, _repo: &Repo) {}

    /// What it adds to a prompt, besides what any client may.
    fn prompt_wrappers(&self) -> PromptWrappers {
        PromptWrappers::default()
    }

    /// The output that gives `reply` in answer to `payload`.
    fn output(&self, payload: &Value, reply: &Reply) -> Value;

    fn delivery(&self, _event: &Event) -> Delivery {
        Delivery::Promised
    }

    /// What one line of the transcript says happened. A client without this is followed by its
    /// tool events alone.
    fn read_line(&self, _line: &[u8]) -> Vec<Logged> {
        Vec::new()
    }

    /// Whether only its transcript tells of a compaction, which may come in the middle of a turn.
    fn compacts_unannounced(&self) -> bool {
        false
    }

    /// The id by which an MCP call will name the agent that this payload comes from.
    fn caller_of_payload(&self, _payload: &Value) -> Option<String> {
        None
    }

    /// The same id, in the `_meta` of an MCP call.
    fn caller_of_request(&self, _meta: &Value) -> Option<String> {
        None
    }

    /// The session and subagent in whose shell we run, if it is this client's.
    fn shell_session(&self, _host: &Host) -> Option<Who> {
        None
    }

    /// The folder that the client was started for, if it tells its hooks.
    fn project_dir(&self, _host: &Host) -> Option<PathBuf> {
        None
    }

    /// Whether the client loads the guide by itself. If not, the hook hands it over.
    fn has_guide(&self, repo: &Repo, host: &Host) -> bool;
}

pub fn all() -> impl Iterator<Item = &'static dyn Client> {
    CLIENTS.iter().copied()
}

pub fn named(name: &str) -> Option<&'static dyn Client> {
    let name = name.trim().to_lowercase();
    all().find(|client| client.name() == name)
}

/// Whether the machine or the repository shows signs of the client.
pub fn is_in_use(client: &dyn Client, repo: Option<&Repo>, host: &Host) -> bool {
    let is_in = |repo: &Repo| {
        client
            .signs()
            .iter()
            .any(|it| repo.root().join(it).exists())
    };
    repo.is_some_and(is_in)
        || client.user_folder(host).is_some_and(|it| it.exists())
        || client
            .hooks()
            .is_some_and(|it| it.shell_session(host).is_some())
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

/// The value of the first of `keys` that holds any text.
fn first_text<'a>(input: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter()
        .filter_map(|&key| input[key].as_str())
        .find(|text| !text.is_empty())
}

/// Whether `line` holds any of the fragments. Most transcript lines fail this and are never parsed.
fn mentions(line: &[u8], fragments: &[&str]) -> bool {
    fragments
        .iter()
        .any(|fragment| memchr::memmem::find(line, fragment.as_bytes()).is_some())
}
