//! The working tree: where it starts, which files are in it, and how to read and write them safely.

mod capture_filter;
mod changes;
pub mod disk;
mod folder;
pub mod git;
mod git_config;
mod ignore_rules;
mod path;
mod path_filter;
mod sensitive;
mod stamp;
mod tracked;
mod tree;
mod unwatched;

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail};

pub use capture_filter::{CAPTURE_IGNORE_FILE, CaptureFilter};
pub use changes::ChangeSet;
use git::GitDirs;
pub use path::{RepoPath, ends_with_parts};
pub use path_filter::PathFilter;
pub use sensitive::showable;
pub use stamp::{Stamp, Stamper};
pub use tree::{Tree, TreeFile};
pub use unwatched::Unwatched;

/// The folder, at the root, that holds everything of ours.
pub const STATE_DIR: &str = ".coldstart";
/// Larger files are known by their path alone.
pub const MAX_FILE_BYTES: u64 = 8 << 20;

/// Besides git's.
const ROOT_MARKERS: [&str; 4] = [".hg", ".jj", ".svn", ".coldstart/notebook"];

#[derive(Debug, Clone)]
pub struct Repo {
    root: PathBuf,
    git: Option<GitDirs>,
}

impl Repo {
    /// The repository that `start` is in. A folder under no version control is its own root.
    pub fn containing(start: &Path, home: Option<&Path>) -> Result<Repo> {
        let start = existing_folder(start)?;
        let home = home.and_then(|home| dunce::canonicalize(home).ok());
        // A dotfiles repository in the home folder does not own the projects below it.
        let root = start
            .ancestors()
            .take_while(|folder| Some(*folder) != home.as_deref())
            .find(|folder| git::is_top(folder) || ROOT_MARKERS.iter().any(|marker| folder.join(marker).exists()));
        Repo::at(root.unwrap_or(&start))
    }

    /// Takes `root` as the root, whatever lies above it.
    pub fn at(root: &Path) -> Result<Repo> {
        let root = existing_folder(root)?;
        Ok(Repo { git: GitDirs::find(&root), root })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn git(&self) -> Option<&GitDirs> {
        self.git.as_ref()
    }

    pub fn head(&self) -> Option<String> {
        self.git.as_ref()?.head()
    }

    /// In a linked git worktree: this root's counterpart in the main checkout, or the bare repository.
    pub fn main_checkout(&self) -> Option<PathBuf> {
        let git = self.git.as_ref().filter(|git| git.own != git.common)?;
        let top = if git.common.ends_with(".git") { git.common.parent()? } else { &git.common };
        Some(top.join(self.root.strip_prefix(&git.top).ok()?))
    }

    pub fn state_dir(&self) -> PathBuf {
        self.root.join(STATE_DIR)
    }

    /// For what belongs to this checkout alone and is not disposable: sessions, and the record of `init`.
    pub fn local_dir(&self) -> PathBuf {
        self.state_dir().join("local")
    }

    /// Whether hooks are at work in this checkout.
    pub fn is_wired(&self) -> bool {
        self.local_dir().is_dir()
    }

    pub fn absolute(&self, path: &RepoPath) -> PathBuf {
        self.root.join(path.as_str())
    }

    /// The name of `absolute` within the repository, or `None` if it lies outside.
    pub fn relative(&self, absolute: &Path) -> Option<RepoPath> {
        let tidy = without_dots(absolute);
        // Links are resolved first, so that one file has one name and a link out of the tree has none.
        let real = tidy
            .ancestors()
            .find_map(|existing| Some(dunce::canonicalize(existing).ok()?.join(tidy.strip_prefix(existing).ok()?)))?;
        let parts: Option<Vec<&str>> = real.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str()).collect();
        RepoPath::new(&parts?.join("/"))
    }

    /// Understands a path as typed: absolute, from the root, or from the working directory.
    pub fn resolve(&self, typed: &str, cwd: &Path) -> Result<RepoPath> {
        let typed = typed.trim();
        let slashed = typed.replace('\\', "/");
        let says_here = slashed.starts_with("./") || slashed.starts_with("../");
        let cwd = if self.relative(cwd).is_some() { cwd } else { &self.root };
        let bases = if says_here { [cwd, &self.root] } else { [&self.root, cwd] };
        let readings = bases.map(|base| base.join(&slashed));
        let chosen = readings.iter().find(|reading| reading.exists()).unwrap_or(&readings[0]);
        self.relative(chosen).with_context(|| {
            format!("`{typed}` is not a file inside {}; give a path within the repository", self.root.display())
        })
    }

    /// Reads a regular file of the tree. Links that leave the tree, pipes and oversized files are errors.
    pub fn read(&self, path: &RepoPath) -> io::Result<Vec<u8>> {
        let real = dunce::canonicalize(self.absolute(path))?;
        if !real.starts_with(&self.root) {
            return Err(io::Error::new(io::ErrorKind::NotFound, "the link leaves the repository"));
        }
        disk::read_limited(&real, MAX_FILE_BYTES)
    }

    /// The text of a file as it may be shown; `None` if it is binary or cannot be read.
    pub fn text(&self, path: &RepoPath) -> Option<String> {
        Some(showable(path, crate::text::decode_owned(self.read(path).ok()?)?))
    }

    /// The same for a file that a sweep has just listed, and which is therefore behind no link.
    pub fn text_of_listed(&self, path: &RepoPath) -> Option<String> {
        let bytes = disk::read_limited(&self.absolute(path), MAX_FILE_BYTES).ok()?;
        Some(showable(path, crate::text::decode_owned(bytes)?))
    }

    pub fn is_file(&self, path: &RepoPath) -> bool {
        self.absolute(path).is_file()
    }
}

fn existing_folder(path: &Path) -> Result<PathBuf> {
    let real = dunce::canonicalize(path)
        .with_context(|| format!("cannot open the folder {}; check the path", path.display()))?;
    if !fs::metadata(&real)?.is_dir() {
        bail!("{} is a file; name the repository's folder", path.display());
    }
    Ok(real)
}

/// A path as a client may spell it: a `file://` URL, `/c:/x`, or with backslashes. `C:\x` and `c:/x` come out alike.
pub fn native_path(spelled: &str) -> PathBuf {
    let plain = match spelled.strip_prefix("file://") {
        Some(encoded) => percent_encoding::percent_decode_str(encoded).decode_utf8_lossy().into_owned(),
        None => spelled.replace('\\', "/"),
    };
    match plain.trim_start_matches('/').as_bytes() {
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => {
            format!("{}{}", drive.to_ascii_uppercase() as char, &plain.trim_start_matches('/')[1..]).into()
        }
        _ => plain.into(),
    }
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
        let repo = Repo::at(folder.path()).unwrap();
        files.iter().for_each(|(path, text)| write(&repo, path, text));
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
        let root_of = |start: &str| Repo::containing(&home.root().join(start), Some(home.root())).unwrap().root;
        assert_eq!(root_of("app/src"), home.root().join("app"));
        assert_eq!(root_of("loose"), home.root().join("loose"));
    }

    #[test]
    fn typed_paths_are_normalised_and_confined() {
        let (_folder, repo) = repo_with(&[("a.py", ""), ("src/a.py", ""), ("src/b.py", "")]);
        let resolve = |typed: &str| repo.resolve(typed, &repo.root().join("src")).map(|path| path.to_string()).ok();
        assert_eq!(resolve("a.py").unwrap(), "a.py");
        assert_eq!(resolve("./a.py").unwrap(), "src/a.py");
        assert_eq!(resolve("b.py").unwrap(), "src/b.py");
        assert_eq!(resolve("src\\b.py").unwrap(), "src/b.py");
        assert_eq!(resolve("src/../new/c.py").unwrap(), "new/c.py");
        assert_eq!(resolve(repo.root().join("a.py").to_str().unwrap()).unwrap(), "a.py");
        assert_eq!(resolve("../../outside"), None);
    }

    #[test]
    fn clients_spellings_of_one_path_agree() {
        for spelled in [r"C:\Jane Doe\é", "c:/Jane Doe/é", "/c:/Jane Doe/é", "file:///c%3A/Jane%20Doe/%C3%A9"] {
            assert_eq!(native_path(spelled), Path::new("C:/Jane Doe/é"));
        }
        assert_eq!(native_path("file:///home/a%20b"), Path::new("/home/a b"));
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
