//! The keeper refreshes the index, and any viewer, in a child process, whose memory goes back to
//! the system when it ends.

use std::io;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use rustix::process::{Signal, set_parent_process_death_signal};

use super::{Ending, KeeperSettings};
use crate::answers::{Environment, Workspace, pages};
use crate::index::{Index, Patience, Quiet};
use crate::repo::ConfinedPath;

/// Longer than a stamp takes to settle.
const SETTLING: Duration = Duration::from_millis(30);

pub struct Refresher {
    child: Child,
}

/// The child's work. Returns the seal of the manifest that it found current.
pub fn refresh(environment: &Environment, cache: &ConfinedPath) -> Result<String> {
    let repo = &environment.repo()?;
    set_parent_process_death_signal(Some(Signal::KILL))?;
    let mut index = Index::open(repo, cache, &Quiet)?;
    if index.refresh.files_indexed > 0 {
        // Stores the stamps of the new segments, without which each reader would hash them.
        std::thread::sleep(SETTLING);
        index = Index::open(repo, cache, &Quiet)?;
    }
    if let Some(error) = &index.refresh.save_error {
        bail!("the index cannot be saved: {error}");
    }
    let patience = Patience::Wait(Box::new(Quiet));
    let workspace = Workspace::of(repo.clone(), cache.to_owned(), environment, patience);
    // For hooks, which cannot ask git.
    workspace.history();
    pages::follow(&workspace);
    Ok(index.seal())
}

impl Refresher {
    pub(super) fn start(settings: &KeeperSettings) -> Result<Refresher, Ending> {
        let mut command = Command::new(&settings.program);
        command
            .args(["keeper", "--refresh", "--root"])
            .arg(settings.repo.root())
            .arg("--cache")
            .arg(settings.cache.path());
        let child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| Ending::Aside(format!("it cannot start a refresh: {error}")))?;
        Ok(Refresher { child })
    }

    /// `None` while it is still at work.
    pub(super) fn outcome(&mut self) -> Result<Option<String>, Ending> {
        let Some(status) = self.child.try_wait().map_err(|_| Ending::Unwanted)? else {
            return Ok(None);
        };
        match status.code() {
            Some(0) => Ok(Some(text_in(self.child.stdout.take()))),
            Some(_) => Err(Ending::Aside(text_in(self.child.stderr.take()))),
            None => Err(Ending::Unwanted),
        }
    }
}

fn text_in(pipe: Option<impl io::Read>) -> String {
    pipe.and_then(|pipe| io::read_to_string(pipe).ok())
        .unwrap_or_default()
        .trim()
        .to_owned()
}

impl Drop for Refresher {
    fn drop(&mut self) {
        // A builder can be killed at any point.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
