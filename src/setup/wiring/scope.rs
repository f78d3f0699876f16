//! All that planning and applying know of the place that they edit, so that it need not be a
//! project.

use std::path::{Path, PathBuf};

use crate::repo::{ConfinedPath, Repo, STATE_DIR};

#[derive(Clone)]
pub struct SetupScope {
    /// The folder that the paths of wires are relative to.
    pub root: PathBuf,
    /// Both should be private: they hold copies of settings, which may hold keys.
    pub receipt_folder: ConfinedPath,
    pub backup_folder: ConfinedPath,
    /// The top of git's working tree, if the root is in one.
    pub working_tree: Option<PathBuf>,
    /// The files and folders of the user's own settings, which a project must not edit. Links can
    /// make them its files too, as in a repository of dotfiles.
    pub users_own: Vec<PathBuf>,
}

impl SetupScope {
    /// Every link in it is the user's own.
    pub fn of_user(home: &Path) -> SetupScope {
        let folder = ConfinedPath::trusting(home.join(STATE_DIR))
            .join("global")
            .private();
        SetupScope {
            root: home.to_owned(),
            backup_folder: folder.parent().join("backup").private(),
            receipt_folder: folder,
            working_tree: None,
            users_own: Vec::new(),
        }
    }

    pub fn of_project(repo: &Repo) -> SetupScope {
        SetupScope {
            root: repo.root().to_owned(),
            receipt_folder: repo.local_dir(),
            backup_folder: repo.state_dir().join("backup").private(),
            working_tree: repo.git().map(|git| git.top.clone()),
            users_own: Vec::new(),
        }
    }
}
