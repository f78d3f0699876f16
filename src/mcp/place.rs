//! Which checkout a call is about. The server stays where it was started, while its agents move
//! among worktrees and roots.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::{Result, bail};
use rmcp::model::JsonObject;
use serde_json::Value;

use crate::answers::Environment;
use crate::answers::kb::write;
use crate::clients::{Host, reach, whereabouts};
use crate::notebook::Notebook;
use crate::repo::{Repo, native_path};
use crate::{setup, text};

/// The keys whose texts may be paths, among a call's arguments and within a note's spec.
const PATH_KEYS: [&str; 6] = [
    "file_path",
    "path",
    "paths",
    "symbols",
    "verified",
    "appliesTo",
];
const SPEC_KEYS: [&str; 3] = ["notes", "spec", "specs"];

/// Where a hook last saw the sender of a request with this `_meta`.
pub fn of_caller(host: &Host, meta: &Value) -> Option<PathBuf> {
    whereabouts::of_request(&host.environment.repo().ok()?, meta)
}

/// `roots` are the client's, of which the first is the agent's own. A call that names a path in
/// another, or in another worktree, is answered there, and its paths become relative to that.
pub fn choose(host: &Host, roots: &[PathBuf], arguments: &mut JsonObject) -> Environment {
    let mut environment = host.environment.clone();
    if let Some(first) = roots.first() {
        environment.cwd = first.clone();
    }
    let Ok(own) = environment.repo() else {
        return environment;
    };
    let mut anywhere = host.clone();
    anywhere.environment.root = None;
    let mut rewritten = with_specs_parsed(arguments);
    let mut chosen: Option<PathBuf> = None;
    for typed in paths_in(&mut rewritten) {
        let Some((other, within)) = locate(&own.root().join(native_path(typed)), &anywhere) else {
            continue;
        };
        let is_worktree = other.is_sibling_of(&own)
            && other.git().map(|it| &it.top) != own.git().map(|it| &it.top);
        let mut offered = roots.iter().filter_map(|it| dunce::canonicalize(it).ok());
        let is_offered = other.root() != own.root() && offered.any(|it| it == other.root());
        if (is_worktree || is_offered) && chosen.get_or_insert(other.root().into()) == other.root()
        {
            *typed = within;
        }
    }
    if let Some(root) = chosen {
        *arguments = rewritten;
        environment.cwd = root;
        environment.root = None;
    }
    environment
}

/// The agent has no other way to tell which of two checkouts a path on the page is in.
pub fn remark(environment: &Environment, host: &Host) -> Option<String> {
    let answering = environment.repo().ok()?;
    let started_in = host.environment.repo().ok()?;
    if answering.root() == started_in.root() || !answering.is_sibling_of(&started_in) {
        return None;
    }
    let root = answering.root().to_string_lossy();
    Some(format!(
        "(In the checkout at {})",
        text::inert(&text::escaped(&root))
    ))
}

/// A text that does not parse is left for the tool to refuse.
fn with_specs_parsed(arguments: &JsonObject) -> JsonObject {
    let mut parsed = arguments.clone();
    let mut forms = SPEC_KEYS
        .iter()
        .filter(|&&key| arguments.get(key).is_some_and(|it| !it.is_null()));
    if let (Some(&key), None) = (forms.next(), forms.next())
        && let Some(text) = arguments[key].as_str()
        && let Ok(specs) = write::parse_specs(text.as_bytes())
    {
        parsed.remove(key);
        parsed.insert("specs".to_owned(), specs);
    }
    parsed
}

fn paths_in(object: &mut JsonObject) -> Vec<&mut String> {
    let mut paths = Vec::new();
    for (key, value) in object {
        let items = match value {
            Value::Array(items) => items.as_mut_slice(),
            one => std::slice::from_mut(one),
        };
        for item in items {
            match item {
                Value::String(text) if PATH_KEYS.contains(&key.as_str()) => paths.push(text),
                Value::Object(inner) => paths.extend(paths_in(inner)),
                _ => {}
            }
        }
    }
    paths
}

/// The checkout that holds `path`, and the way from its root. The end of the path need not exist,
/// as in a glob or in `FILE:SYMBOL`.
fn locate(path: &Path, host: &Host) -> Option<(Repo, String)> {
    let folder = path.ancestors().find(|it| it.is_dir())?;
    let real = dunce::canonicalize(folder).ok()?;
    let repo = reach::repo_around(&real, host)?;
    let rest = path.strip_prefix(folder).ok()?;
    let within = real.strip_prefix(repo.root()).ok()?.join(rest);
    let within = within.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    Some((
        repo,
        if within.is_empty() {
            ".".to_owned()
        } else {
            within
        },
    ))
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
