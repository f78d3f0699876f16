//! The index for callers that seldom need it: opened on first use, and at most once.

use std::cell::OnceCell;

use anyhow::{Result, anyhow};

use super::{Index, Progress};
use crate::repo::{ConfinedPath, Repo};

pub enum Patience {
    /// Build whatever is missing, reporting on the way.
    Wait(Box<dyn Progress>),
    /// Do without the index rather than keep an agent waiting.
    Hurry,
}

pub struct LazyIndex {
    repo: Repo,
    cache: ConfinedPath,
    patience: Patience,
    siblings: Box<dyn Fn() -> Vec<ConfinedPath>>,
    opened: OnceCell<Result<Index>>,
}

impl LazyIndex {
    pub fn new(repo: Repo, cache: ConfinedPath, patience: Patience) -> LazyIndex {
        LazyIndex {
            repo,
            cache,
            patience,
            siblings: Box::new(Vec::new),
            opened: OnceCell::new(),
        }
    }

    /// `siblings` gives the caches of other checkouts, from which a first build may start.
    pub fn beside(self, siblings: impl Fn() -> Vec<ConfinedPath> + 'static) -> LazyIndex {
        LazyIndex {
            siblings: Box::new(siblings),
            ..self
        }
    }

    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    pub fn cache(&self) -> &ConfinedPath {
        &self.cache
    }

    pub fn is_hurried(&self) -> bool {
        matches!(self.patience, Patience::Hurry)
    }

    pub fn get(&self) -> Result<&Index> {
        let opened = self.opened.get_or_init(|| match &self.patience {
            Patience::Wait(progress) => {
                Index::open_beside(&self.repo, &self.cache, &self.siblings, progress.as_ref())
            }
            Patience::Hurry => Index::open_if_quick(&self.repo, &self.cache)
                .ok_or_else(|| anyhow!("it is out of date")),
        });
        opened.as_ref().map_err(|error| {
            anyhow!(
                "cannot open the index in {}: {error:#}",
                self.cache.display()
            )
        })
    }
}
