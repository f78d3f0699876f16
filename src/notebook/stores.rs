//! Which folders hold a repository's notes. Private ones belong in git's common folder, where no
//! checkout reaches them and every worktree sees them. Shared ones are tracked files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::record::{Origin, Record};
use super::{hiding, layout, log};
use crate::repo::{self, ConfinedPath, GitUse, Repo};

pub struct Stores {
    pub shared: ConfinedPath,
    pub private: ConfinedPath,
    pub outbox: ConfinedPath,
    /// Other folders with private logs, which the next write or hook moves to `private`.
    pub strays: Vec<Stray>,
}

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

impl Stores {
    pub fn find(repo: &Repo, git_use: GitUse) -> Stores {
        let mut stores = Stores {
            shared: layout::notebook_folder(repo),
            private: private_store(repo),
            outbox: layout::outbox_folder(&repo.state_dir()),
            strays: Vec::new(),
        };
        let mut strays = Vec::from_iter(Stray::in_outbox(repo, &stores.outbox, git_use));
        for root in former_homes(repo) {
            let is_ignored = || {
                git_use == GitUse::Ask
                    && root == repo.root()
                    && hiding::rule_against_sharing(repo).is_some()
            };
            strays.extend(Stray::in_checkout(&root, is_ignored, git_use));
        }
        if let Some(git) = repo.git() {
            let in_git = git.project_dir(repo.root());
            if in_git != stores.private {
                strays.extend(Stray::whole(in_git));
            }
            strays.extend(store_before_rename(repo).and_then(Stray::whole));
        }
        // A move onto itself would delete a log, and links can give one folder two names.
        strays.retain(|stray| !is_same_folder(&stray.folder, &stores.private));
        stores.strays = strays;
        stores
    }

    /// Whether the private store is a notebook in the working tree, as it is without git.
    pub fn is_private_in_tree(&self) -> bool {
        self.private.path().ends_with(layout::SHARED_FOLDER)
    }

    /// Whether the log of `id` in the shared store's folder is indeed shared.
    pub fn is_shared_log(&self, id: &str) -> bool {
        let is_stray = |stray: &Stray| stray.folder == self.shared && stray.ids.contains(id);
        self.private != self.shared && !self.strays.iter().any(is_stray)
    }

    /// Each folder that may hold something local, such as copies of verified code.
    pub fn all(&self) -> Vec<&ConfinedPath> {
        let mut folders = Vec::new();
        let strays = self.strays.iter().map(|stray| &stray.folder);
        for folder in [&self.private, &self.outbox, &self.shared]
            .into_iter()
            .chain(strays)
        {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        folders
    }
}

/// A user who has linked `.coldstart` to another place has chosen where the notes are kept.
fn private_store(repo: &Repo) -> ConfinedPath {
    let state_dir = match repo.main_checkout() {
        Some(main) => repo::state_dir_of(&main),
        None => repo.state_dir(),
    };
    let is_linked = state_dir.path().is_symlink() && state_dir.is_dir();
    if !is_linked && let Some(git) = repo.git() {
        return git.project_dir(repo.root());
    }
    let notebook = state_dir.join(layout::FOLDER);
    if hiding::is_exposed(&notebook) {
        layout::outbox_folder(&state_dir)
    } else {
        notebook
    }
}

/// The private store of a project in a subfolder goes by that folder's path. A file in the folder
/// remembers the path, and moves with it.
pub fn remember_root(repo: &Repo) -> std::io::Result<()> {
    let prefix = repo.git().map(|git| git.prefix_of(repo.root()));
    let Some(prefix) = prefix.filter(|prefix| !prefix.is_empty()) else {
        return Ok(());
    };
    let file = layout::root_file(&layout::notebook_folder(repo));
    file.parent().create_ignored_dir()?;
    file.write_disposable(prefix.as_bytes())
}

fn store_before_rename(repo: &Repo) -> Option<ConfinedPath> {
    let git = repo.git().filter(|git| git.top != repo.root())?;
    let file = layout::root_file(&layout::notebook_folder(repo));
    let earlier = git.top.join(file.read_text().ok()?);
    (earlier.starts_with(&git.top) && !earlier.exists()).then(|| git.project_dir(&earlier))
}

/// The roots under which release 3.0.0 may have kept this repository's private notebook.
fn former_homes(repo: &Repo) -> Vec<PathBuf> {
    let mut roots = vec![repo.root().to_owned()];
    roots.extend(repo.main_checkout());
    // It took the git folder of a submodule for the main checkout of that one's worktrees.
    if let Some(git) = repo.git()
        && git.own == git.common
        && !git.common.ends_with(".git")
    {
        roots.push(git.common.join(git.prefix_of(repo.root())));
    }
    roots
}

fn is_same_folder(a: &ConfinedPath, b: &ConfinedPath) -> bool {
    let real = |folder: &ConfinedPath| dunce::canonicalize(folder.path()).ok();
    a == b || real(a) == real(b)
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

impl Stray {
    fn whole(folder: ConfinedPath) -> Option<Stray> {
        let ids = ids_in(&layout::logs_folder(&folder));
        let journals = layout::uncommitted_folder(&folder).list();
        let drafts = layout::drafts_folder(&folder).list();
        let is_empty = |names: std::io::Result<Vec<String>>| names.unwrap_or_default().is_empty();
        if ids.is_empty() && is_empty(journals) && is_empty(drafts) {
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
    fn in_outbox(repo: &Repo, outbox: &ConfinedPath, git_use: GitUse) -> Option<Stray> {
        if !outbox.exists() {
            return None;
        }
        let mut stray = Stray::whole(outbox.clone())?;
        let tracked = repo::tracked_below(repo.root(), ".coldstart/outbox", git_use);
        stray.is_movable = tracked.is_none_or(|files| files.is_empty());
        Some(stray)
    }

    /// A log that git does not track is private if it is hidden. A pull may have taken the rule that
    /// hid it, so it is also private if it has a hard link, or is older than the pulled notebook.
    fn in_checkout(root: &Path, is_ignored: impl Fn() -> bool, git_use: GitUse) -> Option<Stray> {
        let folder = repo::state_dir_of(root).join(layout::FOLDER);
        let has_logs = layout::logs_folder(&folder).exists();
        let linked_ids = ids_in(&layout::links_folder(&folder));
        if !has_logs && linked_ids.is_empty() {
            return None;
        }
        let is_hidden = !hiding::is_exposed(&folder) || is_ignored();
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
        let read = |file: &ConfinedPath| log::read(file, id, Origin::Private, &mut Vec::new());
        let current = read(&layout::log_file(&self.folder, id));
        if current.is_empty() {
            return (!hiding::hides_everything(&self.folder.parent())).then_some(link);
        }
        let is_edited = read(&link)
            .iter()
            .any(|kept| current.iter().any(|record| record.time == kept.time));
        (!is_edited).then_some(link)
    }
}
