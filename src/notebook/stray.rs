//! Private logs outside the private store, and how they are told from shared ones.

use std::collections::BTreeSet;
use std::path::Path;

use super::record::{Origin, Record};
use super::{hiding, layout, log};
use crate::repo::{self, ConfinedPath, GitUse, Repo};

/// An outbox, or a notebook that the npm tool or release 3.0.0 kept private in a working tree.
pub struct Stray {
    pub folder: ConfinedPath,
    /// Of the logs that are private. The others are shared.
    pub ids: BTreeSet<String>,
    /// Of the hard links by which release 3.0.0 guarded its logs against git.
    pub linked_ids: BTreeSet<String>,
    /// It is false if only git could say that none of the logs is tracked.
    pub is_movable: bool,
    /// Git tracks nothing in it, and nobody has asked for it to be shared.
    pub is_wholly_private: bool,
}

impl Stray {
    pub fn whole(folder: ConfinedPath) -> Option<Stray> {
        let ids = ids_in(&layout::logs_folder(&folder));
        if ids.is_empty()
            && is_empty(&layout::uncommitted_folder(&folder))
            && is_empty(&layout::drafts_folder(&folder))
        {
            return None;
        }
        Some(Stray {
            folder,
            ids,
            linked_ids: BTreeSet::new(),
            is_movable: true,
            is_wholly_private: true,
        })
    }

    /// A clone may ship a folder of that name, whose files are not ours to move.
    pub fn in_outbox(repo: &Repo, outbox: &ConfinedPath, git_use: GitUse) -> Option<Stray> {
        if !outbox.exists() {
            return None;
        }
        let mut stray = Stray::whole(outbox.clone())?;
        let tracked = repo::tracked_below(repo.root(), ".coldstart/outbox", git_use);
        stray.is_movable = tracked.is_none_or(|files| files.is_empty());
        Some(stray)
    }

    /// An untracked log is private if it is hidden. A pull may have taken the rule that hid it, so
    /// it is also private if it has a hard link, or is older than the pulled notebook.
    pub fn in_checkout(repo: &Repo, root: &Path, git_use: GitUse) -> Option<Stray> {
        let folder = repo::state_dir_of(root).join(layout::FOLDER);
        let has_logs = layout::logs_folder(&folder).exists();
        let linked_ids = ids_in(&layout::links_folder(&folder));
        if !has_logs && linked_ids.is_empty() {
            return None;
        }
        let may_ask_git = git_use == GitUse::Ask && root == repo.root();
        let is_hidden = !hiding::is_exposed(&folder)
            || (may_ask_git && hiding::rule_against_sharing(repo).is_some());
        // A hook cannot afford to list a shared notebook's logs.
        if !is_hidden && linked_ids.is_empty() && git_use == GitUse::Never {
            return None;
        }
        let tracked = repo::tracked_below(root, layout::SHARED_FOLDER, git_use);
        let is_movable = tracked.is_some();
        let tracked = tracked.unwrap_or_default();
        let mut ids = ids_in(&layout::logs_folder(&folder));
        let is_pulled = tracked.contains(layout::FORMAT_FILE);
        ids.retain(|id| {
            let log = format!("{}/{}", layout::LOGS_FOLDER, layout::log_name(id));
            !tracked.contains(&log)
                && (is_hidden
                    || linked_ids.contains(id)
                    || (is_pulled && predates_pull(&folder, id)))
        });
        let is_wholly_private = is_hidden && tracked.is_empty();
        if ids.is_empty() && linked_ids.is_empty() && !is_wholly_private {
            return None;
        }
        Some(Stray {
            folder,
            ids,
            linked_ids,
            is_movable,
            is_wholly_private,
        })
    }

    pub fn records(&self, id: &str, problems: &mut Vec<String>) -> Vec<Record> {
        let mut records = Vec::new();
        if self.ids.contains(id) {
            let log = layout::log_file(&self.folder, id);
            records = log::read(&log, id, Origin::Private, problems);
        }
        if let Some(link) = self.displaced_log(id) {
            records.extend(log::read(&link, id, Origin::Private, problems));
        }
        records
    }

    /// The hard link to a private log that git has replaced or removed. A log that shares a record
    /// with its link was edited, and one that went while git left the rules alone was deleted on
    /// purpose.
    pub fn displaced_log(&self, id: &str) -> Option<ConfinedPath> {
        if !self.linked_ids.contains(id) {
            return None;
        }
        let link = layout::links_folder(&self.folder).join(layout::log_name(id));
        let current = records_in(&layout::log_file(&self.folder, id), id);
        if current.is_empty() {
            return (!hiding::hides_everything(&self.folder.parent())).then_some(link);
        }
        let is_edited = records_in(&link, id)
            .iter()
            .any(|kept| current.iter().any(|record| record.time == kept.time));
        (!is_edited).then_some(link)
    }
}

/// Checking a shared notebook out makes its format file anew. Only the npm tool's logs need this
/// test, and it always leaves its folder of metrics.
fn predates_pull(notebook: &ConfinedPath, id: &str) -> bool {
    if !notebook.join(layout::METRICS_FOLDER).exists() {
        return false;
    }
    let last_touched = layout::log_file(notebook, id)
        .path()
        .symlink_metadata()
        .and_then(|it| Ok(it.modified()?.max(it.created()?)));
    let format_file = notebook.join(layout::FORMAT_FILE).path().symlink_metadata();
    let pulled = format_file.and_then(|it| it.created());
    matches!((last_touched, pulled), (Ok(touched), Ok(pulled)) if touched < pulled)
}

fn ids_in(folder: &ConfinedPath) -> BTreeSet<String> {
    log::ids_in(folder).unwrap_or_default()
}

fn is_empty(folder: &ConfinedPath) -> bool {
    folder.list().unwrap_or_default().is_empty()
}

fn records_in(log: &ConfinedPath, id: &str) -> Vec<Record> {
    log::read(log, id, Origin::Private, &mut Vec::new())
}
