//! The keeper refreshes the index, and any viewer, in a child process, whose memory goes back to
//! the system when it ends.

use std::io;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use rustix::process::{Signal, set_parent_process_death_signal};

use super::{Ending, Orders};
use crate::answers::pages::view;
use crate::answers::{Environment, Workspace};
use crate::index::{Index, Patience, Quiet};
use crate::repo::ConfinedPath;

/// Longer than a stamp takes to settle.
const SETTLING: Duration = Duration::from_millis(30);

pub struct Refresher(Child);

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
    match &index.refresh.save_error {
        Some(error) => bail!("the index cannot be saved: {error}"),
        None => {
            let patience = Patience::Wait(Box::new(Quiet));
            view::follow_notes_and_code(&Workspace::of(
                repo.clone(),
                cache.to_owned(),
                environment,
                patience,
            ));
            Ok(index.seal())
        }
    }
}

impl Refresher {
    pub(super) fn start(orders: &Orders) -> Result<Refresher, Ending> {
        let mut command = Command::new(&orders.program);
        command
            .args(["keeper", "--refresh", "--root"])
            .arg(orders.repo.root())
            .arg("--cache")
            .arg(orders.cache.path());
        let child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        child
            .map(Refresher)
            .map_err(|error| Ending::Aside(format!("it cannot start a refresh: {error}")))
    }

    /// `None` while it is still at work.
    pub(super) fn outcome(&mut self) -> Result<Option<String>, Ending> {
        let Some(status) = self.0.try_wait().map_err(|_| Ending::Unwanted)? else {
            return Ok(None);
        };
        match status.code() {
            Some(0) => Ok(Some(said(self.0.stdout.take()))),
            Some(_) => Err(Ending::Aside(said(self.0.stderr.take()))),
            None => Err(Ending::Unwanted),
        }
    }
}

fn said(pipe: Option<impl io::Read>) -> String {
    pipe.and_then(|pipe| io::read_to_string(pipe).ok())
        .unwrap_or_default()
        .trim()
        .to_owned()
}

impl Drop for Refresher {
    fn drop(&mut self) {
        // A builder can be killed at any point.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
