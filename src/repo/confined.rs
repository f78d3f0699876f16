//! The only way to our own files. A clone can ship links under `.coldstart/`, so each operation
//! starts from a handle on a trusted folder, which it cannot leave, and follows no link on its way
//! down.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Display, Path, PathBuf};
use std::time::SystemTime;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, Metadata, OpenOptions};

use super::disk;

/// How the name of a file that is still being written begins.
pub const DRAFT_PREFIX: &str = ".draft-";

/// A file or folder below a trusted one. It need not exist.
#[derive(Debug, Clone, PartialEq)]
pub struct ConfinedPath {
    /// The trusted folder, followed by `depth` names.
    path: PathBuf,
    depth: usize,
    /// From this depth down, only the owner may read.
    private_from: Option<usize>,
}

/// A file that is still being written. It is deleted unless it has been given its real name.
struct DraftFile {
    folder: Dir,
    name: String,
    file: File,
    is_renamed: bool,
}

impl ConfinedPath {
    /// Links in `folder` itself are followed, so the user must have chosen it.
    pub fn trusting(folder: impl Into<PathBuf>) -> ConfinedPath {
        ConfinedPath {
            path: folder.into(),
            depth: 0,
            private_from: None,
        }
    }

    /// A file of the user's, in a folder that is trusted.
    pub fn chosen(file: &Path) -> ConfinedPath {
        ConfinedPath::trusting(file.parent().unwrap_or(file))
            .join(file.file_name().unwrap_or_default())
    }

    pub fn join(&self, relative: impl AsRef<Path>) -> ConfinedPath {
        let mut joined = self.clone();
        for part in relative.as_ref().components() {
            // A root or a `.` would not add one name to the path. The handle refuses a `..`.
            if matches!(
                part,
                std::path::Component::Normal(_) | std::path::Component::ParentDir
            ) {
                joined.path.push(part);
                joined.depth += 1;
            }
        }
        joined
    }

    /// For copies and caches, whose sources may be hidden from other users. It covers all that is
    /// below.
    pub fn private(mut self) -> ConfinedPath {
        self.private_from = self.private_from.or(Some(self.depth));
        self
    }

    /// The trusted folder is its own parent.
    pub fn parent(&self) -> ConfinedPath {
        let mut parent = self.clone();
        if parent.depth > 0 {
            parent.path.pop();
            parent.depth -= 1;
            parent.private_from = parent.private_from.filter(|&from| from <= parent.depth);
        }
        parent
    }

    /// To show, to compare or to `stat`. Opening it would follow links.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn display(&self) -> Display<'_> {
        self.path.display()
    }

    /// A link counts too.
    pub fn exists(&self) -> bool {
        self.metadata().is_ok()
    }

    pub fn is_file(&self) -> bool {
        self.metadata().is_ok_and(|it| it.is_file())
    }

    pub fn is_dir(&self) -> bool {
        self.open_dir().is_ok()
    }

    /// Of a link itself, if it is one.
    pub fn metadata(&self) -> io::Result<Metadata> {
        if self.depth == 0 {
            return self.open_dir()?.dir_metadata();
        }
        self.parent().open_dir()?.symlink_metadata(self.name())
    }

    pub fn modified(&self) -> io::Result<SystemTime> {
        Ok(self.metadata()?.modified()?.into_std())
    }

    /// The names in this folder that are text. One that does not exist has none.
    pub fn list(&self) -> io::Result<Vec<String>> {
        let Some(folder) = disk::if_found(self.open_dir())? else {
            return Ok(Vec::new());
        };
        Ok(folder
            .entries()?
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect())
    }

    /// The same, each with the time at which it was last written.
    pub fn list_with_times(&self) -> io::Result<Vec<(String, SystemTime)>> {
        let mut listed = Vec::new();
        for entry in self.open_dir()?.entries()?.flatten() {
            let time = entry.metadata().and_then(|it| it.modified());
            if let (Ok(name), Ok(time)) = (entry.file_name().into_string(), time) {
                listed.push((name, time.into_std()));
            }
        }
        Ok(listed)
    }

    pub fn open(&self) -> io::Result<File> {
        self.open_with(OpenOptions::new().read(true))
    }

    /// Creates it if need be, and keeps what it holds.
    pub fn open_to_write(&self) -> io::Result<File> {
        self.open_with(OpenOptions::new().create(true).write(true))
    }

    pub fn open_to_append(&self) -> io::Result<File> {
        self.open_with(OpenOptions::new().create(true).read(true).append(true))
    }

    pub fn create_new(&self) -> io::Result<File> {
        self.open_with(OpenOptions::new().create_new(true).write(true))
    }

    pub fn read(&self, max_bytes: u64) -> io::Result<Vec<u8>> {
        disk::read_opened(self.open()?, max_bytes)
    }

    pub fn read_text(&self) -> io::Result<String> {
        Ok(crate::text::decode(&self.read(super::MAX_FILE_BYTES)?)
            .text
            .into_owned())
    }

    /// Replaces the file in one step and waits for the disk. The file keeps its mode.
    pub fn write_durably(&self, bytes: &[u8]) -> io::Result<()> {
        let draft = self.draft(bytes)?;
        draft.file.sync_all()?;
        draft.rename(self.name())
    }

    /// Replaces the file in one step, without waiting for the disk: for what can be made again.
    pub fn write_disposable(&self, bytes: &[u8]) -> io::Result<()> {
        self.draft(bytes)?.rename(self.name())
    }

    /// The same at less cost, for a file whose reader copes with finding it empty after a power
    /// cut.
    pub fn write_perishable(&self, bytes: &[u8]) -> io::Result<()> {
        let draft = self.draft(bytes)?;
        // ext4 starts writing a file out when it is renamed over another, but not when the two swap
        // names.
        #[cfg(target_os = "linux")]
        if draft
            .folder
            .symlink_metadata(self.name())
            .is_ok_and(|it| it.is_file())
        {
            use rustix::fs::{RenameFlags, renameat_with};
            if renameat_with(
                &draft.folder,
                &draft.name,
                &draft.folder,
                self.name(),
                RenameFlags::EXCHANGE,
            )
            .is_ok()
            {
                return Ok(());
            }
        }
        draft.rename(self.name())
    }

    /// Waits until the names in this folder are on disk.
    pub fn sync_dir(&self) -> io::Result<()> {
        if cfg!(unix) {
            self.open_dir()?.open(".")?.sync_all()
        } else {
            Ok(())
        }
    }

    /// With the folders above it.
    pub fn create_dir_all(&self) -> io::Result<()> {
        if self.depth == 0 {
            return std::fs::create_dir_all(&self.path);
        }
        let parent = self.parent();
        if parent.private_from.is_some() || !parent.is_dir() {
            parent.create_dir_all()?;
        }
        self.create_dir()
    }

    /// Only in a folder that exists. It may exist itself, and then it is made private if it should
    /// be.
    pub fn create_dir(&self) -> io::Result<()> {
        if disk::if_found(self.open_dir())?.is_none() {
            match self.parent().open_dir()?.create_dir(self.name()) {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
                _ => {}
            }
        }
        self.restrict()
    }

    /// Creates a folder whose content git ignores, without an edit to any ignore file of the
    /// user's.
    pub fn create_ignored_dir(&self) -> io::Result<()> {
        self.create_dir_all()?;
        let rules = self.join(".gitignore");
        if rules.is_file() {
            Ok(())
        } else {
            rules.write_disposable(b"*\n")
        }
    }

    /// Takes other users' rights to a private file or folder away.
    #[cfg(unix)]
    pub fn restrict(&self) -> io::Result<()> {
        use std::os::unix::fs::PermissionsExt;
        if self.private_from != Some(self.depth) {
            return Ok(());
        }
        let opened = self.open()?;
        let mode = opened.metadata()?.permissions().mode();
        if mode & 0o077 != 0 {
            // Some file systems have no modes, and only the owner may change one.
            let _ = opened.set_permissions(PermissionsExt::from_mode(mode & 0o700));
        }
        Ok(())
    }

    #[cfg(not(unix))]
    pub fn restrict(&self) -> io::Result<()> {
        Ok(())
    }

    /// Of a link, only the link goes.
    pub fn remove_file(&self) -> io::Result<()> {
        self.parent()
            .open_dir()?
            .remove_file_or_symlink(self.name())
    }

    /// A file, a link, or a folder with all that is in it. The trusted folder is not ours to
    /// remove.
    pub fn remove_all(&self) -> io::Result<()> {
        match disk::if_found(self.metadata())? {
            Some(_) if self.depth == 0 => Ok(()),
            Some(it) if it.is_dir() => self.parent().open_dir()?.remove_dir_all(self.name()),
            Some(_) => self.remove_file(),
            None => Ok(()),
        }
    }

    /// Fails unless it is empty.
    pub fn remove_empty_dir(&self) -> io::Result<()> {
        self.parent().open_dir()?.remove_dir(self.name())
    }

    pub fn rename(&self, to: &ConfinedPath) -> io::Result<()> {
        let source = self.parent().open_dir()?;
        let target = to.parent().open_dir()?;
        disk::patiently(|| source.rename(self.name(), &target, to.name()))
    }

    pub fn hard_link(&self, to: &ConfinedPath) -> io::Result<()> {
        self.parent()
            .open_dir()?
            .hard_link(self.name(), &to.parent().open_dir()?, to.name())
    }

    fn name(&self) -> &OsStr {
        self.path.iter().next_back().unwrap_or_default()
    }

    fn open_dir(&self) -> io::Result<Dir> {
        let mut parts = self.path.components();
        let names: Vec<OsString> = parts
            .by_ref()
            .rev()
            .take(self.depth)
            .map(|it| it.as_os_str().into())
            .collect();
        let mut reached = parts.as_path().to_owned();
        let mut folder = Dir::open_ambient_dir(&reached, cap_std::ambient_authority())?;
        for name in names.iter().rev() {
            reached.push(name);
            folder = folder
                .open_dir_nofollow(name)
                .map_err(|error| explained(error, &reached))?;
        }
        Ok(folder)
    }

    fn open_with(&self, options: &mut OpenOptions) -> io::Result<File> {
        let opened = self
            .parent()
            .open_dir()?
            .open_with(self.name(), self.guarded(options));
        Ok(opened
            .map_err(|error| explained(error, &self.path))?
            .into_std())
    }

    fn guarded<'a>(&self, options: &'a mut OpenOptions) -> &'a OpenOptions {
        #[cfg(unix)]
        if self.private_from.is_some() {
            cap_std::fs::OpenOptionsExt::mode(options, 0o600);
        }
        // Opening a pipe would block.
        options.follow(FollowSymlinks::No).nonblock(true)
    }

    fn draft(&self, bytes: &[u8]) -> io::Result<DraftFile> {
        let folder = self.parent().open_dir()?;
        let name = format!(
            "{DRAFT_PREFIX}{:016x}",
            RandomState::new().hash_one(SystemTime::now())
        );
        let file = folder.open_with(
            &name,
            self.guarded(OpenOptions::new().create_new(true).write(true)),
        )?;
        let earlier = folder
            .symlink_metadata(self.name())
            .ok()
            .filter(Metadata::is_file);
        let mode_kept = match earlier {
            Some(earlier) if self.private_from.is_none() => {
                file.set_permissions(earlier.permissions())
            }
            _ => Ok(()),
        };
        let mut draft = DraftFile {
            folder,
            name,
            file: file.into_std(),
            is_renamed: false,
        };
        mode_kept?;
        draft.file.write_all(bytes)?;
        Ok(draft)
    }
}

impl DraftFile {
    fn rename(mut self, name: &OsStr) -> io::Result<()> {
        disk::patiently(|| self.folder.rename(&self.name, &self.folder, name))?;
        self.is_renamed = true;
        Ok(())
    }
}

impl Drop for DraftFile {
    fn drop(&mut self) {
        if !self.is_renamed {
            let _ = self.folder.remove_file(&self.name);
        }
    }
}

/// The system's own words for a link that was not followed name neither the link nor the remedy.
fn explained(error: io::Error, path: &Path) -> io::Error {
    if error.kind() == io::ErrorKind::NotFound || !path.is_symlink() {
        return error;
    }
    let remedy = if path.ends_with(super::STATE_DIR) {
        "delete it, or if you made it, take it out of git's index, which must not be split"
    } else {
        "delete it, or if you made it, move what it points to into its place"
    };
    io::Error::other(format!(
        "{} is a symbolic link, which coldstart does not follow; {remedy}",
        path.display()
    ))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;
    use crate::repo::testing::repo_with;

    #[test]
    fn no_link_is_followed_even_within_the_trusted_folder() {
        let (_folder, repo) = repo_with(&[("own/real/a", "kept"), ("beside/a", "kept")]);
        let own = ConfinedPath::trusting(repo.root()).join("own");
        for (name, target) in [
            ("inward", "real"),
            ("outward", "../beside"),
            ("file", "real/a"),
        ] {
            symlink(target, own.path().join(name)).unwrap();
        }
        for path in ["inward/a", "outward/a", "file", "../beside/a"].map(|path| own.join(path)) {
            assert!(
                path.read(100).is_err() && path.open_to_append().is_err(),
                "{}",
                path.display()
            );
            let _ = path.write_durably(b"changed");
            let _ = path.remove_all();
        }
        assert!(
            own.join("outward")
                .list()
                .unwrap_err()
                .to_string()
                .contains("outward is a symbolic link")
        );
        own.join("outward").remove_all().unwrap();
        for kept in ["own/real/a", "beside/a"] {
            assert_eq!(
                std::fs::read_to_string(repo.root().join(kept)).unwrap(),
                "kept"
            );
        }
    }

    #[test]
    fn what_is_private_is_its_owners_alone_even_if_it_was_not() {
        let (_folder, repo) = repo_with(&[("own/copies/a", "old")]);
        let copies = ConfinedPath::trusting(repo.root())
            .join("own/copies")
            .private();
        copies.join("deep").create_dir_all().unwrap();
        copies.join("a").write_disposable(b"new").unwrap();
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!(
            [mode(copies.path()), mode(copies.join("a").path())],
            [0o700, 0o600]
        );
        assert_eq!(copies.list().unwrap().len(), 2);
    }
}
