//! Reads the names in git's index, so that a commit, which changes none, costs no sweep and no
//! process.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hasher};
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::git_dirs::GitDirs;
use super::reftable::take_varint;
use super::{ConfinedPath, FileStamp, GitUse, git};

/// Before a name: ten numbers of stat data, then the object's id, then two bytes of flags.
const STAT_BYTES: usize = 40;
const HAS_MORE_FLAGS: u16 = 0x4000;
const SKIP_WORKTREE: u16 = 0x4000;
const MODE_AT: usize = 24;
const SUBMODULE_MODE: u32 = 0o160000;

pub struct IndexEntry<'a> {
    /// In a sparse index, a folder has one that ends in `/`.
    pub name: &'a [u8],
    pub is_submodule: bool,
    pub is_outside_sparse_checkout: bool,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct GitIndex {
    pub stamp: FileStamp,
    /// A hash of them all.
    names: Option<u64>,
}

impl GitIndex {
    pub fn of(git: &GitDirs, now: SystemTime) -> GitIndex {
        GitIndex {
            stamp: stamp(git, now),
            names: hash_names(git),
        }
    }

    pub fn has_same_names(&self, git: &GitDirs, now: SystemTime) -> bool {
        stamp(git, now).proves_same_as(self.stamp)
            || (self.names.is_some() && hash_names(git) == self.names)
    }
}

fn stamp(git: &GitDirs, now: SystemTime) -> FileStamp {
    FileStamp::of_path(&git.own.join("index"), now)
}

fn hash_names(git: &GitDirs) -> Option<u64> {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    for_each_tracked(git, |name| hasher.write(name))?;
    Some(hasher.finish())
}

/// The files that git tracks in `folder` of `root`, checked out or not, by their paths from
/// `folder`. `None` if only git could tell.
pub fn tracked_below(root: &Path, folder: &str, git_use: GitUse) -> Option<BTreeSet<String>> {
    let Some(dirs) = GitDirs::find(root).filter(|it| it.own.join("index").exists()) else {
        return Some(BTreeSet::new());
    };
    let prefix = format!("{}{folder}/", dirs.prefix_of(root));
    let mut paths = BTreeSet::new();
    let mut is_collapsed = false;
    let is_read = for_each_tracked(&dirs, |name| {
        // A sparse index has one entry for a whole folder.
        if name.ends_with(b"/") {
            is_collapsed |= prefix.as_bytes().starts_with(name);
            is_collapsed |= name.starts_with(prefix.as_bytes());
        } else if let Some(path) = name.strip_prefix(prefix.as_bytes()) {
            paths.insert(String::from_utf8_lossy(path).into_owned());
        }
    });
    if is_read.is_some() && !is_collapsed {
        return Some(paths);
    }
    if git_use == GitUse::Never {
        return None;
    }
    let listed = git::paths_below(root, &["ls-files", "-z", "--", folder]).ok()?;
    let within = listed
        .iter()
        .filter_map(|path| path.as_str().strip_prefix(folder)?.strip_prefix('/'));
    Some(within.map(str::to_owned).collect())
}

/// Calls `visit` with each name. `None` if the index has a form that only git can be trusted to
/// read.
pub fn for_each_tracked(git: &GitDirs, mut visit: impl FnMut(&[u8])) -> Option<()> {
    for_each_entry(git, |entry| visit(entry.name))
}

pub fn for_each_entry(git: &GitDirs, visit: impl FnMut(IndexEntry)) -> Option<()> {
    // Git, too, replaces this file and never writes into it.
    let path = ConfinedPath::trusting(&git.own).join("index");
    let (_, index) = super::disk::load_stamped(&path).ok()?;
    read_entries(&index, git.head().map_or(20, |id| id.len() / 2), visit)
}

fn read_entries(index: &[u8], id_bytes: usize, mut visit: impl FnMut(IndexEntry)) -> Option<()> {
    let version = number_at(index, 4)?;
    if !index.starts_with(b"DIRC") || !matches!(version, 2..=4) {
        return None;
    }
    let mut at = 12;
    let mut name = Vec::new();
    for _ in 0..number_at(index, 8)? {
        let flags_at = at + STAT_BYTES + id_bytes;
        let flags = u16::from_be_bytes(*index.get(flags_at..)?.first_chunk()?);
        let mut rest = index.get(flags_at + 2..)?;
        let mut more_flags = 0;
        if flags & HAS_MORE_FLAGS != 0 {
            more_flags = u16::from_be_bytes(*rest.first_chunk()?);
            rest = &rest[2..];
        }
        // Version 4 gives a name as a change to the one before, and pads no entry.
        let kept = if version == 4 {
            name.len().checked_sub(take_varint(&mut rest)?)?
        } else {
            0
        };
        let length = memchr::memchr(0, rest)?;
        name.truncate(kept);
        name.extend_from_slice(&rest[..length]);
        if name.len().min(0xfff) != usize::from(flags & 0xfff) {
            return None;
        }
        visit(IndexEntry {
            name: &name,
            is_submodule: number_at(index, at + MODE_AT)? == SUBMODULE_MODE,
            is_outside_sparse_checkout: more_flags & SKIP_WORKTREE != 0,
        });
        let entry_bytes = index.len() - rest.len() + length + 1 - at;
        at += if version == 4 {
            entry_bytes
        } else {
            entry_bytes.next_multiple_of(8)
        };
    }
    // A split index keeps most of its names in another file.
    while at + id_bytes < index.len() {
        if index[at..].starts_with(b"link") {
            return None;
        }
        at += 8 + number_at(index, at + 4)? as usize;
    }
    (at + id_bytes == index.len()).then_some(())
}

fn number_at(index: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*index.get(at..)?.first_chunk()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::git;
    use crate::repo::testing::repo_with;

    #[test]
    fn the_names_are_gits_and_other_forms_are_refused() {
        let (_folder, repo) = repo_with(&[("a.py", ""), ("src/é è.py", ""), ("later.py", "")]);
        let names_after = |args: &[&str]| {
            git::run(&repo, args).unwrap();
            let index = std::fs::read(repo.root().join(".git/index")).ok()?;
            let mut names = Vec::new();
            read_entries(&index, 20, |entry| {
                names.push(String::from_utf8_lossy(entry.name).into_owned())
            })?;
            Some(names.join("|"))
        };
        assert_eq!(names_after(&["init", "--object-format=sha1"]), None);
        assert_eq!(
            names_after(&["add", "a.py", "src"]).unwrap(),
            "a.py|src/é è.py"
        );
        assert_eq!(
            names_after(&["add", "--intent-to-add", "later.py"]).unwrap(),
            "a.py|later.py|src/é è.py"
        );
        assert_eq!(names_after(&["update-index", "--split-index"]), None);
        assert_eq!(
            names_after(&["update-index", "--no-split-index", "--index-version=4"]).unwrap(),
            "a.py|later.py|src/é è.py"
        );
    }
}
