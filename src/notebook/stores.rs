//! Which folders hold a repository's notes. Private ones belong in git's common folder, where no
//! checkout reaches them and every worktree sees them. Shared ones are tracked files.

use std::path::PathBuf;

use super::stray::Stray;
use super::{hiding, layout};
use crate::repo::{self, ConfinedPath, GitUse, Repo};

pub struct Stores {
    pub shared: ConfinedPath,
    pub private: ConfinedPath,
    pub outbox: ConfinedPath,
    /// Other folders with private logs, which the next write or hook moves to `private`.
    pub strays: Vec<Stray>,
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
            strays.extend(Stray::in_checkout(repo, &root, git_use));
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
        let mut in_place = self.strays.iter().filter(|it| it.folder == self.shared);
        self.private != self.shared && !in_place.any(|stray| stray.ids.contains(id))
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
    a == b || dunce::canonicalize(a.path()).ok() == dunce::canonicalize(b.path()).ok()
}
