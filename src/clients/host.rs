//! What adapters and set-up may know of the machine. The command layer gathers it, so that they
//! read no environment themselves.

use std::path::PathBuf;

use crate::answers::Environment;

#[derive(Clone)]
pub struct Host {
    pub environment: Environment,
    /// Looks up an environment variable. An empty one counts as unset.
    pub variable: fn(&str) -> Option<String>,
    /// The running executable.
    pub program: Option<PathBuf>,
}

impl Host {
    /// The folder that `variable` names, or else `default` in the home folder.
    pub(super) fn config_dir(&self, variable: &str, default: &str) -> Option<PathBuf> {
        match (self.variable)(variable) {
            Some(folder) => Some(self.environment.cwd.join(folder)),
            None => Some(self.environment.home.as_ref()?.join(default)),
        }
    }
}
