//! What adapters and set-up may know of the machine. The command layer gathers it, so that they
//! read no environment themselves.

use std::path::PathBuf;

use crate::answers::Environment;
use crate::repo::Repo;

pub struct Host {
    pub environment: Environment,
    /// Looks up an environment variable. An empty one counts as unset.
    pub variable: fn(&str) -> Option<String>,
    /// The running executable.
    pub program: Option<PathBuf>,
}

impl Host {
    /// Whether any of the paths exists in the repository, or the first in the home folder.
    pub(super) fn has_any(&self, repo: &Repo, paths: &[&str]) -> bool {
        let home = self.environment.home.as_ref();
        paths.iter().any(|path| repo.root().join(path).exists())
            || home.is_some_and(|home| home.join(paths[0]).exists())
    }

    /// The folder that `variable` names, or else `default` in the home folder.
    pub(super) fn config_dir(&self, variable: &str, default: &str) -> Option<PathBuf> {
        match (self.variable)(variable) {
            Some(folder) => Some(PathBuf::from(folder)),
            None => Some(self.environment.home.as_ref()?.join(default)),
        }
    }
}
