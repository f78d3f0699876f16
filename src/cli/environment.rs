//! Reads what the process was told and where it stands, and hands that on as values.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::args::{Conversation, Place};
use super::progress;
use crate::answers::{Environment, Workspace, keeper};
use crate::clients::{self, Host};
use crate::index::Patience;
use crate::repo::{Fence, Repo};
use crate::session::Who;

pub fn program() -> Option<PathBuf> {
    env::current_exe().and_then(dunce::canonicalize).ok()
}

fn keeper_policy() -> Option<keeper::Policy> {
    let is_off =
        env::var_os("COLDSTART_NO_KEEPER").is_some_and(|value| !value.is_empty() && value != "0");
    if is_off || !cfg!(target_os = "linux") {
        return None;
    }
    let program = env::current_exe().ok()?;
    let min_sweep_size = number_in("COLDSTART_KEEPER_MIN_FILES").unwrap_or(keeper::MIN_SWEEP_SIZE);
    Some(keeper::Policy {
        program,
        min_sweep_size,
        owner: None,
    })
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn fence(repo: &Repo, environment: &Environment) -> Fence {
    clients::fence(
        repo,
        &Host {
            environment: environment.clone(),
            variable,
            program: None,
        },
    )
}

pub fn number_in(variable: &str) -> Option<usize> {
    env::var(variable).ok()?.trim().parse().ok()
}

impl Conversation {
    pub fn who(&self, place: &Place) -> Result<Option<Who>> {
        let Some(session) = self.session.clone() else {
            return Ok(clients::calling_session(&place.host()?));
        };
        let subagent = self.agent.clone().filter(|agent| agent != "main");
        Ok(Some(Who::new(session, subagent)))
    }
}

impl Place {
    pub fn host(&self) -> Result<Host> {
        Ok(Host {
            environment: self.environment()?,
            variable,
            program: program(),
        })
    }

    pub fn environment(&self) -> Result<Environment> {
        let chosen_home = env::var_os("COLDSTART_HOME")
            .filter(|home| !home.is_empty())
            .map(PathBuf::from);
        Ok(Environment {
            cwd: env::current_dir()
                .context("the working directory is gone; change to one that exists")?,
            home: env::home_dir(),
            user_cache: chosen_home.or_else(|| Some(dirs::cache_dir()?.join("coldstart"))),
            root: self.root.clone(),
            cache_dir: self.cache_dir.clone(),
            keeper: keeper_policy(),
            fence,
        })
    }

    pub fn workspace(&self) -> Result<Workspace> {
        Workspace::open(
            &self.environment()?,
            Patience::Wait(progress::on_terminal("Indexing")),
        )
    }
}
