//! All that planning and applying know of the place that they edit, so that it need not be a
//! project.

use std::path::PathBuf;

use crate::repo::{ConfinedPath, Repo};

#[derive(Clone)]
pub struct SetupScope {
    /// The folder that the paths of wires are relative to.
    pub root: PathBuf,
    /// Both should be private: they hold copies of settings, which may hold keys.
    pub receipt_folder: ConfinedPath,
    pub backup_folder: ConfinedPath,
    /// The top of git's working tree, if the root is in one.
    pub working_tree: Option<PathBuf>,
}

impl SetupScope {
    pub fn of_project(repo: &Repo) -> SetupScope {
        SetupScope {
            root: repo.root().to_owned(),
            receipt_folder: repo.local_dir(),
            backup_folder: repo.state_dir().join("backup").private(),
            working_tree: repo.git().map(|git| git.top.clone()),
        }
    }
}
