//! One repository as an operation sees it: its tree, its index and its notebook.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::NotFound;
use crate::index::{Index, LazyIndex, Patience};
use crate::notebook::{Checker, Notebook, Notes};
use crate::repo::{Repo, RepoPath};

/// What the process was told and where it stands. Only the command layer reads the environment.
#[derive(Debug, Clone, Default)]
pub struct Surroundings {
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
    /// Holds the indexes of repositories that are not wired.
    pub user_cache: Option<PathBuf>,
    pub root: Option<PathBuf>,
    /// Holds the index whether or not the repository is wired.
    pub cache_dir: Option<PathBuf>,
}

pub struct Workspace {
    pub cwd: PathBuf,
    pub notebook: Notebook,
    index: LazyIndex,
}

impl Surroundings {
    pub fn repo(&self) -> Result<Repo> {
        let repo = match &self.root {
            Some(root) => Repo::at(&self.cwd.join(root))?,
            None => Repo::containing(&self.cwd, self.home.as_deref())?,
        };
        let is_home =
            self.home.as_ref().and_then(|home| dunce::canonicalize(home).ok()).as_deref() == Some(repo.root());
        if is_home || repo.root().parent().is_none() {
            bail!(
                "{} holds far more than one project; run coldstart inside a project, or pass --root",
                repo.root().display()
            );
        }
        Ok(repo)
    }

    /// Inside a wired repository, because sandboxes refuse writes to the home folder; otherwise
    /// outside it, so that a query leaves no litter.
    fn cache_for(&self, repo: &Repo) -> PathBuf {
        let in_repo = repo.state_dir().join("cache");
        match (&self.cache_dir, &self.user_cache) {
            (Some(chosen), _) => self.cwd.join(chosen).join(cache_name(repo.root())),
            (None, Some(user_cache)) if !repo.is_wired() => user_cache.join(cache_name(repo.root())),
            _ => in_repo,
        }
    }
}

fn cache_name(root: &Path) -> String {
    let hash = blake3::hash(root.as_os_str().as_encoded_bytes());
    format!("{}-{}", root.file_name().unwrap_or_default().to_string_lossy(), &hash.to_hex()[..16])
}

impl Workspace {
    pub fn open(surroundings: &Surroundings, patience: Patience) -> Result<Workspace> {
        let repo = surroundings.repo()?;
        let cache = surroundings.cache_for(&repo);
        Ok(Workspace {
            cwd: surroundings.cwd.clone(),
            notebook: Notebook::of(&repo),
            index: LazyIndex::new(repo, cache, patience),
        })
    }

    pub fn repo(&self) -> &Repo {
        self.index.repo()
    }

    pub fn index(&self) -> Result<&Index> {
        self.index.get()
    }

    /// For operations that must not start a first build.
    pub fn index_if_built(&self) -> Result<Option<&Index>> {
        self.cache().exists().then(|| self.index()).transpose()
    }

    pub fn cache(&self) -> &Path {
        self.index.cache()
    }

    pub fn checker(&self) -> Checker<'_> {
        Checker::new(&self.index)
    }

    pub fn resolve(&self, typed: &str) -> Result<RepoPath> {
        self.repo().resolve(typed, &self.cwd)
    }

    /// The notes, for an operation that makes no sense without a notebook.
    pub fn notes(&self) -> Result<Notes> {
        if !self.notebook.exists() {
            bail!(NotFound(self.no_notebook()));
        }
        self.notebook.load()
    }

    pub fn no_notebook(&self) -> String {
        format!("{} has no notebook yet; the first `coldstart kb write` starts one", self.repo().root().display())
    }
}
