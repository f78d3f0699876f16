//! A notebook is private until someone shares it. From then on git carries the shared store.

use std::collections::BTreeSet;
use std::io;

use anyhow::{Result, bail};

use super::lock::cannot_write;
use super::publish::{self, Published};
use super::{Notebook, change, hiding, layout, log};
use crate::repo::{self, ConfinedPath, GitUse, Repo};

/// For the npm tool, whose writes still add to the logs.
const MERGE_RULE: &str = ".raw/*.jsonl merge=union";
pub(super) const ATTRIBUTES_FILE: &str = ".gitattributes";
pub const CHECK_IT_OUT: &str = "git tracks a shared notebook that is not checked out here; \
    in a sparse checkout, `git sparse-checkout add .coldstart` brings it";

/// Whether a repository shares. It goes by what git tracks, and not by what is checked out.
#[derive(Debug, Clone, PartialEq)]
pub enum Standing {
    Private,
    Shared,
    /// Shared, but outside a sparse checkout.
    NotCheckedOut,
    /// Git tracks a notebook, but would ignore a new file in it by this rule.
    Ignored(String),
}

/// How a notebook stands after `start`.
pub enum Started {
    Private,
    /// It was shared already, and has this many private notes, which stay so.
    Shared(usize),
    NewlyShared(Published),
    /// It was to be shared, but git ignores it by this rule.
    Ignored(String),
}

impl Standing {
    /// It may start git, so it is not for hooks.
    pub fn of(repo: &Repo) -> Standing {
        let folder = layout::notebook_folder(repo);
        let tracked = tracked_files(repo);
        if tracked.is_empty() && !hiding::is_exposed(&folder) {
            return Standing::Private;
        }
        match hiding::rule_against_sharing(repo) {
            Some(_) if tracked.is_empty() => return Standing::Private,
            Some(rule) => return Standing::Ignored(rule),
            None => {}
        }
        let sample = tracked.get(layout::FORMAT_FILE).or(tracked.first());
        if sample.is_some_and(|file| !folder.join(file).exists()) {
            return Standing::NotCheckedOut;
        }
        Standing::Shared
    }

    pub fn shares(&self) -> bool {
        matches!(self, Standing::Shared | Standing::NotCheckedOut)
    }

    /// Fails unless the shared store can be changed as a whole.
    pub fn require_shared(&self) -> Result<()> {
        match self {
            Standing::Shared => Ok(()),
            Standing::NotCheckedOut => bail!(CHECK_IT_OUT),
            Standing::Ignored(rule) => {
                bail!("git ignores the notebook by {rule}; remove that rule to share it")
            }
            Standing::Private => bail!(
                "the notebook is private; share it first with `coldstart kb init --commit-notebook`"
            ),
        }
    }
}

/// From the shared store's folder.
pub(super) fn tracked_files(repo: &Repo) -> BTreeSet<String> {
    if repo.git().is_none() {
        return BTreeSet::new();
    }
    repo::tracked_below(repo.root(), layout::SHARED_FOLDER, GitUse::Ask).unwrap_or_default()
}

pub fn is_tracked(repo: &Repo) -> bool {
    !tracked_files(repo).is_empty()
}

/// Creates the notebook if there is none.
pub fn start(repo: &Repo) -> Result<Started> {
    let lock = Notebook::of(repo).lock()?;
    Ok(match &lock.standing {
        Standing::Private => Started::Private,
        Standing::Ignored(rule) => Started::Ignored(rule.clone()),
        Standing::Shared | Standing::NotCheckedOut => {
            Started::Shared(publish::private_ids(&lock.notebook.load()?).len())
        }
    })
}

/// The same, and makes it a shared one. Only the first sharing publishes private notes, and none
/// that was asked to be private.
pub fn start_sharing(repo: &Repo) -> Result<Started> {
    let notebook = Notebook::of(repo);
    // Without the rule that hides them, notes that are still in the working tree would be in git.
    notebook.migrate()?;
    let lock = notebook.lock()?;
    let was_private = lock.standing == Standing::Private;
    let is_in_place = *lock.shared() == lock.private;
    if lock.standing != Standing::NotCheckedOut {
        let folder = lock.shared();
        hiding::stop_hiding(repo).map_err(|error| cannot_write(folder, &error))?;
        if let Some(rule) = hiding::rule_against_sharing(repo) {
            return Ok(Started::Ignored(rule));
        }
        create_shared_files(folder).map_err(|error| cannot_write(folder, &error))?;
    }
    drop(lock);
    if !was_private {
        return start(repo);
    }
    let notebook = Notebook::of(repo);
    let mut published = notebook.share_impersonal()?;
    if is_in_place {
        let logs = layout::logs_folder(&layout::notebook_folder(repo));
        published.shared.extend(log::listed_ids(&logs)?);
        layout::links_folder(&layout::notebook_folder(repo)).remove_all()?;
    }
    Ok(Started::NewlyShared(published))
}

/// What the npm tool would otherwise add.
pub(super) fn create_format_files(notebook: &ConfinedPath) -> io::Result<()> {
    let format_file = notebook.join(layout::FORMAT_FILE);
    if !format_file.exists() {
        format_file.write_durably(layout::FORMAT_TEXT.as_bytes())?;
    }
    hiding::ignore_npm_tools_files(notebook)
}

/// Returns whether anything was missing.
pub(super) fn create_shared_files(notebook: &ConfinedPath) -> io::Result<bool> {
    layout::changes_folder(notebook).create_dir_all()?;
    create_format_files(notebook)?;
    hiding::add_lines(&notebook.join(ATTRIBUTES_FILE), &[MERGE_RULE])?;
    mark_stamps_as_generated(notebook)
}

/// The file also keeps its folder in git after a compaction. Were the folder to go, git could take
/// it for renamed, and stop at an open branch's new files. Returns whether it was missing.
pub(super) fn mark_stamps_as_generated(notebook: &ConfinedPath) -> io::Result<bool> {
    let attributes = layout::changes_folder(notebook).join(ATTRIBUTES_FILE);
    if attributes.exists() {
        return Ok(false);
    }
    let pattern = format!("*{}", change::STAMP_ENDING);
    let rule = format!("{pattern} linguist-generated=true gitlab-generated\n");
    attributes.write_durably(rule.as_bytes())?;
    Ok(true)
}

/// Adds what a notebook that an earlier release shared is lacking. Returns whether it did.
pub fn upgrade(repo: &Repo) -> Result<bool> {
    if Standing::of(repo) != Standing::Shared {
        return Ok(false);
    }
    let folder = layout::notebook_folder(repo);
    let changes = layout::changes_folder(&folder);
    changes
        .create_dir()
        .and_then(|()| mark_stamps_as_generated(&folder))
        .map_err(|error| cannot_write(&folder, &error))
}

/// The id of the note whose log or change file has this name.
pub fn note_in(name: &str) -> Option<&str> {
    let log = name.strip_suffix(layout::LOG_ENDING);
    log.filter(|id| super::id::is_valid(id))
        .or_else(|| change::id_in(name))
}

/// The pathspecs of all the files that have ever held a note.
pub(super) fn pathspecs_of(id: &str) -> [String; 2] {
    let folder = layout::SHARED_FOLDER;
    [
        format!("{folder}/{}/{}", layout::LOGS_FOLDER, layout::log_name(id)),
        format!(
            "{folder}/{}/{}*",
            layout::CHANGES_FOLDER,
            change::prefix(id)
        ),
    ]
}
