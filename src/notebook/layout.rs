//! The names of the notebook's files. Every store has the same ones below its own folder.

use crate::repo::{ConfinedPath, Repo};

pub const FOLDER: &str = "notebook";
/// From the root, as git spells it.
pub const SHARED_FOLDER: &str = ".coldstart/notebook";
pub const LOGS_FOLDER: &str = ".raw";
pub const CHANGES_FOLDER: &str = "changes";
pub const LOG_ENDING: &str = ".jsonl";
pub const FORMAT_FILE: &str = "okf.yaml";
pub const FORMAT_TEXT: &str = "okf_version: \"0.1\"\ncoldstart_kb: 1\n";
/// The npm tool's.
pub const METRICS_FOLDER: &str = ".metrics";
pub const VIEWER: &str = "index.html";
pub const GRAPH: &str = "graph.html";

/// The shared store, which is also where each checkout keeps what it derives from the notes.
pub fn notebook_folder(repo: &Repo) -> ConfinedPath {
    repo.state_dir().join(FOLDER)
}

/// For a sandbox that cannot write the private store. It ignores itself.
pub fn outbox_folder(state_dir: &ConfinedPath) -> ConfinedPath {
    state_dir.join("outbox")
}

pub fn logs_folder(store: &ConfinedPath) -> ConfinedPath {
    store.join(LOGS_FOLDER)
}

pub fn log_name(id: &str) -> String {
    [id, LOG_ENDING].concat()
}

pub fn log_file(store: &ConfinedPath, id: &str) -> ConfinedPath {
    logs_folder(store).join(log_name(id))
}

pub fn changes_folder(store: &ConfinedPath) -> ConfinedPath {
    store.join(CHANGES_FOLDER)
}

pub fn rendered_folder(notebook: &ConfinedPath) -> ConfinedPath {
    notebook.join("notes").private()
}

pub fn rendered_file(notebook: &ConfinedPath, id: &str) -> ConfinedPath {
    rendered_folder(notebook).join(format!("{id}.md"))
}

/// In the checkout itself, since its labels are about that checkout's code. It quotes that code
/// too.
pub fn graph_file(repo: &Repo) -> ConfinedPath {
    repo.state_dir().join(GRAPH).private()
}

pub fn viewer_file(repo: &Repo) -> ConfinedPath {
    notebook_folder(repo).join(VIEWER).private()
}

/// For what belongs to this copy of a store alone. It ignores itself.
pub fn local_folder(store: &ConfinedPath) -> ConfinedPath {
    store.join(".local")
}

pub fn lock_file(store: &ConfinedPath) -> ConfinedPath {
    local_folder(store).join("write.lock")
}

pub fn root_file(notebook: &ConfinedPath) -> ConfinedPath {
    local_folder(notebook).join("root")
}

pub fn copies_folder(store: &ConfinedPath) -> ConfinedPath {
    local_folder(store).join("verified").private()
}

/// The private logs of notes that have been shared since. Only `kb log` reads them.
pub fn drafts_folder(store: &ConfinedPath) -> ConfinedPath {
    local_folder(store).join("before-sharing")
}

/// Copies of the shared writes that no commit has yet.
pub fn uncommitted_folder(store: &ConfinedPath) -> ConfinedPath {
    local_folder(store).join("uncommitted")
}

/// Where release 3.0.0 kept a hard link to each private log.
pub fn links_folder(store: &ConfinedPath) -> ConfinedPath {
    local_folder(store).join("logs")
}
