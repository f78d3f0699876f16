//! Which checkout a call is about. The server stays where it was started, while its agents move
//! among worktrees and roots.

use std::path::PathBuf;

use anyhow::{Result, bail};
use rmcp::model::JsonObject;
use serde_json::Value;

use crate::answers::Environment;
use crate::clients::{Host, reach, whereabouts};
use crate::notebook::Notebook;
use crate::repo::native_path;
use crate::setup;

/// The arguments that name one file.
const PATH_KEYS: [&str; 2] = ["file_path", "path"];

/// Where a hook last saw the sender of a request with this `_meta`.
pub fn of_caller(host: &Host, meta: &Value) -> Option<PathBuf> {
    whereabouts::of_request(&host.environment.repo().ok()?, meta)
}

/// `roots` are the client's, of which the first is the agent's own. A file that lies in another, or
/// in another worktree, is answered for there, and its argument becomes absolute.
pub fn choose(host: &Host, roots: &[PathBuf], arguments: &mut JsonObject) -> Environment {
    let mut environment = host.environment.clone();
    if let Some(first) = roots.first() {
        environment.cwd = first.clone();
    }
    let Ok(own) = environment.repo() else {
        return environment;
    };
    for key in PATH_KEYS {
        let Some(typed) = arguments.get(key).and_then(Value::as_str) else {
            continue;
        };
        let file = own.root().join(native_path(typed));
        let beside = Host {
            environment: Environment {
                root: None,
                ..environment.clone()
            },
            ..host.clone()
        };
        if file.is_file()
            && let Some(other) = file.parent().and_then(|it| reach::repo_around(it, &beside))
            && other.root() != own.root()
        {
            let mut offered = roots.iter().filter_map(|it| dunce::canonicalize(it).ok());
            let is_worktree = other.is_sibling_of(&own)
                && other.git().map(|it| &it.top) != own.git().map(|it| &it.top);
            if is_worktree || offered.any(|it| it == other.root()) {
                arguments.insert(key.to_owned(), file.to_string_lossy().into());
                environment.cwd = other.root().to_owned();
                environment.root = None;
            }
        }
    }
    environment
}

/// A server in the user's own settings is started in any folder.
pub fn check_welcome(environment: &Environment, host: &Host, tool: &str) -> Result<()> {
    let repo = environment.repo()?;
    let root = repo.root().display();
    if repo.is_opted_out() {
        bail!("the user has opted {root} out of coldstart; do without these tools here");
    }
    if tool == "kb_write"
        && repo.git().is_none()
        && !Notebook::of(&repo).exists()
        && setup::global::is_wired(host)
    {
        bail!(
            "{root} is no repository and has no notebook; the user can start one with `coldstart kb init`"
        );
    }
    Ok(())
}
