//! The working tree: where it starts, which files are in it, and how to read and write them safely.

mod capture_filter;
mod changes;
mod checkout;
mod config;
mod confined;
pub mod disk;
mod fence;
mod file_stamp;
mod file_text;
mod folder;
mod force_added;
pub mod git;
mod git_dirs;
mod git_settings;
mod ignore_rules;
mod jupyter;
mod native_path;
mod path;
mod path_filter;
mod patterns;
mod receipt;
mod reftable;
mod sensitive;
mod sweep;
mod tracked;
mod tree;
mod unwatched;

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::{fs, io};

use anyhow::{Context, Result, bail};

pub use capture_filter::{CAPTURE_IGNORE_FILE, CaptureFilter};
pub use changes::ChangeSet;
pub use checkout::Checkout;
pub use config::Config;
pub use confined::{ConfinedPath, DRAFT_PREFIX};
pub use fence::Fence;
pub use file_stamp::{FileStamp, FileStamper};
pub use file_text::FileText;
use git_dirs::GitDirs;
pub use native_path::native_path;
pub use path::{RepoPath, ends_with_parts, file_name};
pub use path_filter::PathFilter;
pub use receipt::{EditedFile, Receipt};
pub use sweep::GitUse;
pub use tracked::tracked_below;
pub use tree::{Tree, TreeFile};
pub use unwatched::Unwatched;

/// The folder, at the root, that holds everything of ours.
pub const STATE_DIR: &str = ".coldstart";
/// In the last line of each file that `init` writes whole.
pub const SEAL: &str = "From coldstart init. Once edited, it is yours and is left alone. ";
/// Larger files are known by their path alone.
pub const MAX_FILE_BYTES: u64 = 8 << 20;

/// Besides git's.
const ROOT_MARKERS: [&str; 4] = [".hg", ".jj", ".svn", ".coldstart/notebook"];

#[derive(Debug, Clone)]
pub struct Repo {
    root: PathBuf,
    git: Option<GitDirs>,
    /// Most hooks read no file's text, and so need not read the clients' settings either.
    fence: Arc<LazyLock<Fence, Box<dyn FnOnce() -> Fence + Send>>>,
}

impl Repo {
    /// The repository that `start` is in. A folder under no version control is its own root.
    pub fn containing(start: &Path, home: Option<&Path>) -> Result<Repo> {
        let start = existing_folder(start)?;
        let home = home.and_then(|home| dunce::canonicalize(home).ok());
        let root = start
            .ancestors()
            .take_while(|folder| Some(*folder) != home.as_deref())
            .find(|folder| {
                git::is_top(folder)
                    || ROOT_MARKERS
                        .iter()
                        .any(|marker| folder.join(marker).exists())
            });
        let Some(root) = root else {
            return Repo::at(&start, home.as_deref());
        };
        let repo = Repo::at(root, home.as_deref())?;
        // A project in a subfolder keeps its private notes when a clean has taken its marker.
        let mut between = start.ancestors().take_while(|&folder| folder != root);
        if let Some(git) = &repo.git
            && let Some(project) = between.find(|it| git.project_dir(it).path().exists())
        {
            return Repo::at(project, home.as_deref());
        }
        Ok(repo)
    }

    /// Takes `root` as the root, whatever lies above it.
    pub fn at(root: &Path, home: Option<&Path>) -> Result<Repo> {
        let root = existing_folder(root)?;
        let mut git = GitDirs::find(&root);
        // A dotfiles repository in the home folder does not own the projects below it.
        if let Some(above) = git.as_ref().map(|git| &git.top).filter(|top| **top != root) {
            let home = home.and_then(|home| dunce::canonicalize(home).ok());
            if home.is_some_and(|home| root.starts_with(&home) && home.starts_with(above)) {
                git = None;
            }
        }
        Ok(Repo {
            root,
            git,
            fence: Arc::new(LazyLock::new(Box::new(Fence::default))),
        })
    }

    pub fn fenced_by(self, load: impl FnOnce() -> Fence + Send + 'static) -> Repo {
        Repo {
            fence: Arc::new(LazyLock::new(Box::new(load))),
            ..self
        }
    }

    pub fn fence(&self) -> &Fence {
        &self.fence
    }

    /// Whether the user's settings keep agents from reading the file, by this name or by its real
    /// one.
    pub fn is_fenced(&self, file: &Path) -> bool {
        self.fence.covers(&self.root, file)
            || dunce::canonicalize(file)
                .is_ok_and(|real| real != file && self.fence.covers(&self.root, &real))
    }

    /// The same for a file that a sweep has just listed, and which is therefore behind no link.
    pub fn is_listed_file_fenced(&self, path: &RepoPath) -> bool {
        self.fence.covers(&self.root, &self.absolute(path))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn git(&self) -> Option<&GitDirs> {
        self.git.as_ref()
    }

    /// Of the root, or of a repository nested at `folder`.
    fn git_at(&self, folder: &str) -> Option<GitDirs> {
        if folder.is_empty() {
            self.git.clone()
        } else {
            GitDirs::at(&self.root.join(folder))
        }
    }

    pub fn head(&self) -> Option<String> {
        self.git.as_ref()?.head()
    }

    /// Whether the clone was made without its earlier commits.
    pub fn is_shallow(&self) -> bool {
        self.git()
            .is_some_and(|git| git.common.join("shallow").exists())
    }

    /// Whether a commit was made here since `HEAD` was at `earlier`, as against pulled or checked
    /// out. `None` if git keeps no such log as a file.
    pub fn has_committed_since(&self, earlier: &str) -> Option<bool> {
        let log = disk::read_limited(&self.git.as_ref()?.own.join("logs/HEAD"), 16 << 20).ok()?;
        for line in String::from_utf8_lossy(&log).lines().rev() {
            let (ids, message) = line.split_once('\t').unwrap_or((line, ""));
            if message.starts_with("commit") {
                return Some(true);
            }
            if ids.starts_with(earlier) {
                break;
            }
        }
        Some(false)
    }

    /// In a linked git worktree: this root's counterpart in the main checkout, or the bare
    /// repository.
    pub fn main_checkout(&self) -> Option<PathBuf> {
        let git = self.git.as_ref().filter(|git| git.own != git.common)?;
        let top = if git.common.ends_with(".git") {
            git.common.parent()?
        } else {
            &git.common
        };
        Some(top.join(self.root.strip_prefix(&git.top).ok()?))
    }

    /// This root's counterpart in each checkout of the repository, itself included.
    pub fn checkouts(&self) -> BTreeSet<PathBuf> {
        let mut roots = BTreeSet::from([self.root.clone()]);
        let Some(git) = &self.git else {
            return roots;
        };
        let mut tops: Vec<PathBuf> = git.linked_worktrees().into_values().collect();
        // A submodule's main checkout is not beside its git folder.
        if let Ok(said) = git::ask(self, &["config", "--local", "core.worktree"]) {
            tops.push(git.common.join(String::from_utf8_lossy(&said).trim()));
        }
        let prefix = git.prefix_of(&self.root);
        let others = tops.into_iter().map(|top| top.join(&prefix));
        for root in others.chain(self.main_checkout()) {
            roots.extend(dunce::canonicalize(root));
        }
        roots
    }

    pub fn state_dir(&self) -> ConfinedPath {
        state_dir_of(&self.root)
    }

    /// For what belongs to this checkout alone and is not disposable: sessions, and the record of
    /// `init`.
    pub fn local_dir(&self) -> ConfinedPath {
        self.state_dir().join("local").private()
    }

    /// Whether hooks are at work in this checkout.
    pub fn is_wired(&self) -> bool {
        self.local_dir().is_dir()
    }

    /// Whether the user has told the hooks of their own settings to leave the repository alone.
    pub fn is_opted_out(&self) -> bool {
        self.git()
            .is_some_and(|git| git.opt_out_file().path().exists())
    }

    /// Whether both are checkouts of one repository.
    pub fn is_sibling_of(&self, other: &Repo) -> bool {
        let common = |repo: &Repo| dunce::canonicalize(&repo.git()?.common).ok();
        common(self).is_some_and(|own| Some(own) == common(other))
    }

    pub fn absolute(&self, path: &RepoPath) -> PathBuf {
        self.root.join(path.as_str())
    }

    /// The name of `absolute` within the repository, or `None` if it lies outside.
    pub fn relative(&self, absolute: &Path) -> Option<RepoPath> {
        let tidy = without_dots(absolute);
        // Links are resolved first, so that one file has one name and a link out of the tree has
        // none.
        let real = tidy.ancestors().find_map(|existing| {
            Some(
                dunce::canonicalize(existing)
                    .ok()?
                    .join(tidy.strip_prefix(existing).ok()?),
            )
        })?;
        let parts: Option<Vec<&str>> = real
            .strip_prefix(&self.root)
            .ok()?
            .iter()
            .map(|part| part.to_str())
            .collect();
        RepoPath::new(&parts?.join("/"))
    }

    /// Understands a path as typed: absolute, from the root, or from the working directory.
    pub fn resolve(&self, typed: &str, cwd: &Path) -> Result<RepoPath> {
        let typed = typed.trim();
        let slashed = typed.replace('\\', "/");
        let says_here = slashed.starts_with("./") || slashed.starts_with("../");
        let cwd = if self.relative(cwd).is_some() {
            cwd
        } else {
            &self.root
        };
        let bases = if says_here {
            [cwd, &self.root]
        } else {
            [&self.root, cwd]
        };
        let readings = bases.map(|base| base.join(native_path(typed)));
        let chosen = readings
            .iter()
            .find(|reading| reading.exists())
            .unwrap_or(&readings[0]);
        self.relative(chosen).with_context(|| {
            format!(
                "`{typed}` is not a file inside {}; give a path within the repository",
                self.root.display()
            )
        })
    }

    /// Reads a regular file of the tree. Links that leave the tree, pipes and oversized files are
    /// errors.
    pub fn read(&self, path: &RepoPath) -> io::Result<Vec<u8>> {
        let real = dunce::canonicalize(self.absolute(path))?;
        if !real.starts_with(&self.root) {
            return Err(io::Error::new(
                io::ErrorKind::NotFound,
                "the link leaves the repository",
            ));
        }
        disk::read_limited(&real, MAX_FILE_BYTES)
    }

    /// `None` if the file is binary, is fenced off or cannot be read.
    pub fn text(&self, path: &RepoPath) -> Option<FileText> {
        self.text_from(path, &self.read(path).ok()?)
    }

    /// The same for bytes that the file has, or once had.
    pub fn text_from(&self, path: &RepoPath, bytes: &[u8]) -> Option<FileText> {
        if self.is_fenced(&self.absolute(path)) {
            None
        } else {
            FileText::new(path, bytes)
        }
    }

    /// The same for a file that a sweep has just listed, with the reason if it has no text.
    pub fn text_of_listed(&self, path: &RepoPath) -> Result<FileText, NoText> {
        if self.is_listed_file_fenced(path) {
            return Err(NoText::Fenced);
        }
        let bytes =
            disk::read_limited(&self.absolute(path), MAX_FILE_BYTES).map_err(NoText::Unread)?;
        FileText::new(path, &bytes).ok_or(NoText::Binary)
    }

    pub fn is_file(&self, path: &RepoPath) -> bool {
        self.absolute(path).is_file()
    }
}

pub enum NoText {
    Fenced,
    Binary,
    Unread(io::Error),
}

/// The folder may be a link to another place, if that link is known to be the user's and not a
/// clone's.
pub fn state_dir_of(root: &Path) -> ConfinedPath {
    let folder = root.join(STATE_DIR);
    if folder.is_symlink() && GitDirs::find(root).is_some_and(|git| tracks_no_state_link(&git)) {
        return ConfinedPath::trusting(folder);
    }
    ConfinedPath::trusting(root).join(STATE_DIR)
}

fn tracks_no_state_link(git: &GitDirs) -> bool {
    let mut tracks_one = false;
    let is_read = tracked::for_each_tracked(git, |path| {
        let name = path.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        tracks_one |= name.eq_ignore_ascii_case(STATE_DIR.as_bytes());
    });
    !tracks_one && (is_read.is_some() || !git.own.join("index").exists())
}

fn existing_folder(path: &Path) -> Result<PathBuf> {
    let real = dunce::canonicalize(path)
        .with_context(|| format!("cannot open the folder {}; check the path", path.display()))?;
    if !fs::metadata(&real)?.is_dir() {
        bail!("{} is a file; name the repository's folder", path.display());
    }
    Ok(real)
}

/// Resolves `.` and `..` without touching the disk.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(tidy.pop()),
            other => tidy.push(other),
        }
    }
    tidy
}

#[cfg(test)]
pub mod testing {
    use super::*;

    /// A temporary repository holding `files`. It is deleted when the first value is dropped.
    pub fn repo_with(files: &[(&str, &str)]) -> (tempfile::TempDir, Repo) {
        let folder = tempfile::tempdir().unwrap();
        let repo = Repo::at(folder.path(), None).unwrap();
        for (path, text) in files {
            write(&repo, path, text);
        }
        (folder, repo)
    }

    pub fn write(repo: &Repo, path: &str, text: &str) {
        let path = repo.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn path(text: &str) -> RepoPath {
        RepoPath::new(text).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::testing::repo_with;
    use super::*;

    #[test]
    fn the_root_is_found_from_a_subdirectory_but_is_never_the_home_folder() {
        let (_folder, home) = repo_with(&[
            (".git/HEAD", ""),
            ("app/.git/HEAD", ""),
            ("app/src/a", ""),
            ("loose/a", ""),
            ("app/src/.git/stray", ""),
        ]);
        let root_of = |start: &str| {
            Repo::containing(&home.root().join(start), Some(home.root()))
                .unwrap()
                .root
        };
        assert_eq!(root_of("app/src"), home.root().join("app"));
        assert_eq!(root_of("loose"), home.root().join("loose"));
    }

    #[test]
    fn typed_paths_are_normalised_and_confined() {
        let (_folder, repo) = repo_with(&[("a.py", ""), ("src/a.py", ""), ("src/b.py", "")]);
        let resolve = |typed: &str| {
            repo.resolve(typed, &repo.root().join("src"))
                .map(|path| path.to_string())
                .ok()
        };
        assert_eq!(resolve("a.py").unwrap(), "a.py");
        assert_eq!(resolve("./a.py").unwrap(), "src/a.py");
        assert_eq!(resolve("b.py").unwrap(), "src/b.py");
        assert_eq!(resolve("src\\b.py").unwrap(), "src/b.py");
        assert_eq!(resolve("src/../new/c.py").unwrap(), "new/c.py");
        assert_eq!(
            resolve(repo.root().join("a.py").to_str().unwrap()).unwrap(),
            "a.py"
        );
        assert_eq!(resolve("../../outside"), None);
    }

    #[cfg(unix)]
    #[test]
    fn a_link_out_of_the_tree_is_never_read() {
        let (_folder, repo) = repo_with(&[]);
        let (_other, outside) = repo_with(&[("private.txt", "x")]);
        std::os::unix::fs::symlink(outside.root(), repo.root().join("link")).unwrap();
        assert!(repo.read(&testing::path("link/private.txt")).is_err());
        assert!(repo.resolve("link/private.txt", repo.root()).is_err());
    }
}
