//! A page on disk. Its first line marks what it was made from, so that a command can tell cheaply
//! whether it is behind.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;

use anyhow::{Context, Result, ensure};

use crate::answers::Workspace;
use crate::notebook::noise::Noise;
use crate::notebook::{Catalog, hiding, layout};
use crate::repo::{self, ConfinedPath, GitUse, RepoPath};

#[derive(Clone, Copy)]
pub enum PageFile {
    Viewer,
    Graph,
}

impl PageFile {
    pub fn path(self, workspace: &Workspace) -> ConfinedPath {
        match self {
            PageFile::Viewer => layout::viewer_file(workspace.repo()),
            PageFile::Graph => layout::graph_file(workspace.repo()),
        }
    }

    pub fn exists(self, workspace: &Workspace) -> bool {
        self.path(workspace).is_file()
    }

    /// The way from this page to the other, if that exists.
    pub fn link_to_other(self, workspace: &Workspace) -> Option<&'static str> {
        let (other, address) = match self {
            PageFile::Viewer => (PageFile::Graph, "../graph.html"),
            PageFile::Graph => (PageFile::Viewer, "notebook/index.html"),
        };
        other.exists(workspace).then_some(address)
    }

    /// Take it before the notes are read, so that a write meanwhile leaves the page behind.
    pub fn mark(self, workspace: &Workspace) -> Result<String> {
        Ok(format!(
            "<!-- coldstart {} {:x} {:x} {:x} {} {} -->\n",
            env!("CARGO_PKG_VERSION"),
            workspace.notebook.digest(workspace.cache())?,
            Noise::of(&workspace.notebook).digest(),
            digest_of_unindexed(workspace)?,
            workspace.index()?.seal(),
            self.link_to_other(workspace).is_some(),
        ))
    }

    pub fn is_behind(self, workspace: &Workspace) -> bool {
        let (Ok(mark), Ok(file)) = (self.mark(workspace), self.path(workspace).open()) else {
            return false;
        };
        let mut start = Vec::new();
        let is_read = file.take(mark.len() as u64).read_to_end(&mut start).is_ok();
        is_read && start != mark.as_bytes()
    }

    pub fn write(self, workspace: &Workspace, mark: &str, page: &str) -> Result<()> {
        let path = self.path(workspace);
        ensure!(
            !self.is_tracked(workspace),
            "git tracks {}, so a commit would publish private notes; untrack it with \
             `git rm --cached`",
            path.display()
        );
        hiding::make_room_for(workspace.repo(), &path)
            .and_then(|()| path.write_disposable([mark, page].concat().as_bytes()))
            .with_context(|| {
                format!(
                    "cannot write {}; check the permissions and the free space",
                    path.display()
                )
            })
    }

    fn is_tracked(self, workspace: &Workspace) -> bool {
        let (folder, name) = match self {
            PageFile::Viewer => (layout::SHARED_FOLDER, layout::VIEWER),
            PageFile::Graph => (repo::STATE_DIR, layout::GRAPH),
        };
        let repo = workspace.repo();
        repo.git().is_some()
            && repo::tracked_below(repo.root(), folder, GitUse::Ask)
                .is_some_and(|tracked| tracked.contains(name))
    }
}

/// Of the noted files that the index does not watch over, such as those that git ignores.
fn digest_of_unindexed(workspace: &Workspace) -> Result<u64> {
    let index = workspace.index()?;
    // The workspace's own may date from before a write.
    let catalog = Catalog::open(&workspace.notebook, workspace.repo(), workspace.cache())?;
    let mut hasher = DefaultHasher::new();
    for note in 0..catalog.len() {
        for path in catalog
            .card(note)
            .paths
            .into_iter()
            .filter_map(RepoPath::new)
        {
            if index.find(&path).is_none() {
                let metadata = workspace.repo().absolute(&path).metadata().ok();
                metadata
                    .map(|it| (it.len(), it.modified().ok()))
                    .hash(&mut hasher);
            }
        }
    }
    Ok(hasher.finish())
}
