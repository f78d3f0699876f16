//! One repository as an operation sees it: its tree, its index and its notebook.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::{panic, thread};

use anyhow::{Result, bail};

use super::{NotFound, keeper};
use crate::history::History;
use crate::index::{Index, LazyIndex, Patience, StoredIndex};
use crate::notebook::sharing::{self, Standing};
use crate::notebook::{Catalog, Checker, Notebook, Notes};
use crate::repo::{ConfinedPath, Fence, FileStamp, Repo, RepoPath};
use crate::text;

/// What the process was told and where it stands. Only the command layer reads the environment.
#[derive(Debug, Clone)]
pub struct Environment {
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
    /// Holds the indexes of repositories that are not wired, and the list of keepers.
    pub user_cache: Option<PathBuf>,
    pub root: Option<PathBuf>,
    /// Holds the index whether or not the repository is wired.
    pub cache_dir: Option<PathBuf>,
    /// `None` if no keeper may be started.
    pub keeper: Option<keeper::Policy>,
    /// Reads from the clients' settings what agents must not read in the repository.
    pub fence: fn(&Repo, &Environment) -> Fence,
}

pub struct Workspace {
    pub cwd: PathBuf,
    pub notebook: Notebook,
    environment: Environment,
    index: LazyIndex,
    catalog: OnceCell<Catalog>,
}

impl Environment {
    pub fn repo(&self) -> Result<Repo> {
        let repo = match &self.root {
            Some(root) => Repo::at(&self.cwd.join(root), self.home.as_deref())?,
            None => Repo::containing(&self.cwd, self.home.as_deref())?,
        };
        let home = self
            .home
            .as_ref()
            .and_then(|home| dunce::canonicalize(home).ok());
        let is_home = home.as_deref() == Some(repo.root());
        if is_home || repo.root().parent().is_none() {
            bail!(
                "{} holds far more than one project; \
                run coldstart inside a project, or pass --root",
                repo.root().display()
            );
        }
        let unfenced = repo.clone();
        let environment = self.clone();
        Ok(repo.fenced_by(move || (environment.fence)(&unfenced, &environment)))
    }

    /// Any keeper that is started from here ends with this process. Without one, none is started.
    pub fn owned_by(mut self, process: Option<u32>) -> Environment {
        match (&mut self.keeper, process) {
            (Some(policy), Some(owner)) => policy.owner = Some(owner),
            _ => self.keeper = None,
        }
        self
    }

    /// Inside a wired repository, because sandboxes refuse writes to the home folder; otherwise
    /// outside it, so that a query leaves no litter.
    pub fn cache_for(&self, repo: &Repo) -> ConfinedPath {
        let cache = match (&self.cache_dir, self.user_folder("indexes")) {
            (Some(chosen), _) => {
                ConfinedPath::trusting(self.cwd.join(chosen)).join(cache_name(repo.root()))
            }
            (None, Some(indexes)) if !repo.is_wired() => indexes.join(cache_name(repo.root())),
            _ => repo.state_dir().join("cache"),
        };
        cache.private()
    }

    fn checkouts(&self, repo: &Repo) -> Vec<(Repo, Vec<ConfinedPath>)> {
        let mut checkouts = Vec::new();
        for root in repo.checkouts() {
            let Ok(repo) = Repo::at(&root, self.home.as_deref()) else {
                continue;
            };
            let mut caches = vec![self.cache_for(&repo), repo.state_dir().join("cache")];
            let indexes = self.user_folder("indexes");
            caches.extend(indexes.map(|folder| folder.join(cache_name(&root))));
            checkouts.push((repo, caches));
        }
        checkouts
    }

    fn sibling_caches(&self, repo: &Repo) -> Vec<ConfinedPath> {
        if !repo.git().is_some_and(|git| git.has_worktrees()) {
            return Vec::new();
        }
        let checkouts = self.checkouts(repo).into_iter();
        checkouts.flat_map(|(_, caches)| caches).collect()
    }

    /// Even the names in it tell of the user's projects.
    pub(super) fn user_folder(&self, name: &str) -> Option<ConfinedPath> {
        Some(
            ConfinedPath::trusting(self.user_cache.as_ref()?)
                .join(name)
                .private(),
        )
    }
}

fn cache_name(root: &Path) -> String {
    let hash = blake3::hash(root.as_os_str().as_encoded_bytes());
    format!(
        "{}-{}",
        root.file_name().unwrap_or_default().to_string_lossy(),
        &hash.to_hex()[..16]
    )
}

impl Workspace {
    pub fn open(environment: &Environment, patience: Patience) -> Result<Workspace> {
        let repo = environment.repo()?;
        let cache = environment.cache_for(&repo);
        Ok(Workspace::of(repo, cache, environment, patience))
    }

    pub fn of(
        repo: Repo,
        cache: ConfinedPath,
        environment: &Environment,
        patience: Patience,
    ) -> Workspace {
        let siblings = {
            let environment = environment.clone();
            let repo = repo.clone();
            move || environment.sibling_caches(&repo)
        };
        Workspace {
            cwd: environment.cwd.clone(),
            notebook: Notebook::of(&repo),
            environment: environment.clone(),
            index: LazyIndex::new(repo, cache, patience).beside(siblings),
            catalog: OnceCell::new(),
        }
    }

    pub fn repo(&self) -> &Repo {
        self.index.repo()
    }

    pub fn index(&self) -> Result<&Index> {
        self.index.get()
    }

    /// The same for a query, which others are likely to follow.
    pub fn index_for_query(&self) -> Result<&Index> {
        let index = self.index()?;
        if index.refresh.save_error.is_none() {
            self.start_keeper();
        }
        Ok(index)
    }

    pub fn history(&self) -> History {
        self.borrow_history();
        History::updated(self.repo(), self.cache())
    }

    fn borrow_history(&self) {
        History::borrow(self.cache(), || {
            self.environment.sibling_caches(self.repo())
        });
    }

    /// Does `work` on the history while `open` opens the index, since both mostly wait.
    pub fn index_beside_history<T: Send>(
        &self,
        open: fn(&Workspace) -> Result<&Index>,
        work: impl FnOnce(History) -> T + Send,
    ) -> Result<(&Index, T)> {
        let repo = self.repo();
        let cache = self.cache();
        self.borrow_history();
        thread::scope(|scope| {
            let worker = scope.spawn(|| work(History::updated(repo, cache)));
            let index = open(self)?;
            let outcome = worker.join().unwrap_or_else(|it| panic::resume_unwind(it));
            Ok((index, outcome))
        })
    }

    pub fn start_keeper(&self) {
        keeper::start_if_useful(&self.environment, self.repo(), self.cache());
    }

    /// For operations that must not start a first build.
    pub fn index_if_built(&self) -> Result<Option<&Index>> {
        if StoredIndex::stamp(self.cache()) == FileStamp::Absent {
            return Ok(None);
        }
        Ok(Some(self.index()?))
    }

    pub fn cache(&self) -> &ConfinedPath {
        self.index.cache()
    }

    pub fn checker(&self) -> Checker<'_> {
        Checker::new(&self.index)
    }

    pub fn resolve(&self, typed: &str) -> Result<RepoPath> {
        self.repo().resolve(typed, &self.cwd)
    }

    /// The root has no path of its own.
    pub fn is_root(&self, typed: &str) -> bool {
        let root = self.repo().root();
        let readings = [root.join(typed), self.cwd.join(typed)];
        readings
            .iter()
            .any(|it| dunce::canonicalize(it).is_ok_and(|it| it == root))
    }

    /// As of the first call, so a writer calls it when it is done.
    pub fn catalog(&self) -> Result<&Catalog> {
        if let Some(catalog) = self.catalog.get() {
            return Ok(catalog);
        }
        let catalog = Catalog::open(&self.notebook, self.repo(), self.cache())?;
        Ok(self.catalog.get_or_init(|| catalog))
    }

    /// The notes that may have something to say about these files. An unreadable notebook has none.
    pub fn notes_on<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p RepoPath>,
        checker: &Checker,
    ) -> Notes {
        self.catalog()
            .map(|catalog| catalog.notes_on(paths, checker))
            .unwrap_or_default()
    }

    /// The notes, for an operation that makes no sense without a notebook.
    pub fn notes(&self) -> Result<Notes> {
        if !self.notebook.exists() {
            bail!(NotFound(self.no_notebook()));
        }
        self.notebook.load()
    }

    /// Catches up with what git or an editor did to the notebook, before a command about
    /// notes. Returns a sentence if any had to be recovered. A failure is met again by the command.
    pub fn catch_up_with_notes(&self) -> Option<String> {
        if self.notebook.has_exposed_strays() {
            let _ = self.notebook.carry_over();
        }
        let _ = self.notebook.notice_edits(self.cache());
        let recovered = self.notebook.recover_uncommitted().ok()?;
        if recovered.is_empty() {
            return None;
        }
        Some(format!(
            "shared writes were deleted before any commit had them, and are kept as private: {}. \
             `coldstart kb share ID` shares one again, and `kb forget --private ID` erases it",
            text::list_some(recovered, 8)
        ))
    }

    /// Each checkout of the repository, with the caches that it may have.
    pub fn checkouts(&self) -> Vec<(Repo, Vec<ConfinedPath>)> {
        self.environment.checkouts(self.repo())
    }

    pub fn no_notebook(&self) -> String {
        if Standing::of(self.repo()) == Standing::NotCheckedOut {
            return sharing::CHECK_IT_OUT.to_owned();
        }
        format!(
            "{} has no notebook yet; the first `coldstart kb write` starts one",
            self.repo().root().display()
        )
    }
}
