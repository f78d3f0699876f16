//! What git tracks and has not put on the disk. Such a file is not missing, and no search has read
//! it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use super::git_dirs::{GitDirs, is_top};
use super::tracked::{IndexEntry, for_each_entry};
use super::{GitUse, Repo, RepoPath, git};

/// By their paths from the root. That of a folder ends in `/`.
#[derive(Default)]
pub struct Checkout {
    pub left_out: BTreeMap<String, LeftOut>,
    /// Those that are checked out, outer ones first.
    pub submodules: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LeftOut {
    Sparse,
    Submodule,
}

impl Checkout {
    pub fn of(repo: &Repo, git_use: GitUse) -> Checkout {
        let mut checkout = Checkout::default();
        if let Some(dirs) = repo.git() {
            checkout.read(dirs, repo.root(), "", git_use);
        }
        checkout
    }

    /// Why a file is not on the disk, if git left it out.
    pub fn why_left_out(&self, path: &RepoPath) -> Option<LeftOut> {
        let mut folders = path.folders().map(|folder| format!("{folder}/"));
        let of_file = self.left_out.get(path.as_str());
        of_file
            .or_else(|| folders.find_map(|folder| self.left_out.get(&folder)))
            .copied()
    }

    /// Adds what lies below `folder`, whose path from the root is `prefix`.
    fn read(&mut self, dirs: &GitDirs, folder: &Path, prefix: &str, git_use: GitUse) {
        // Most checkouts are whole, and need no look into git's index.
        if !dirs.own.join("info/sparse-checkout").exists() && !dirs.top.join(".gitmodules").exists()
        {
            return;
        }
        let way_down = dirs.prefix_of(folder);
        let mut submodules = Vec::new();
        let mut visit = |entry: IndexEntry| {
            let Some(name) = entry.name.strip_prefix(way_down.as_bytes()) else {
                return;
            };
            if entry.is_submodule {
                submodules.push(format!("{}/", String::from_utf8_lossy(name)));
            } else if entry.is_outside_sparse_checkout {
                let path = format!("{prefix}{}", String::from_utf8_lossy(name));
                self.left_out.insert(path, LeftOut::Sparse);
            }
        };
        if for_each_entry(dirs, &mut visit).is_none() && git_use != GitUse::Never {
            for_each_listed(&dirs.top, visit);
        }
        submodules.sort();
        submodules.dedup();
        for name in submodules {
            let path = format!("{prefix}{name}");
            let top = folder.join(&name);
            if !is_top(&top) {
                self.left_out.insert(path, LeftOut::Submodule);
            } else if let Some(inner) = GitDirs::at(&top) {
                self.submodules.push(path.clone());
                self.read(&inner, &top, &path, git_use);
            }
        }
    }
}

/// The same entries, from git itself.
fn for_each_listed(top: &Path, mut visit: impl FnMut(IndexEntry)) {
    let listing = git::ask_below(top, &["ls-files", "-t", "--stage", "-z"]).unwrap_or_default();
    for line in listing.split(|&byte| byte == 0) {
        if let Some(tab) = memchr::memchr(b'\t', line) {
            visit(IndexEntry {
                name: &line[tab + 1..],
                is_submodule: line[1..].starts_with(b" 160000 "),
                is_outside_sparse_checkout: line.starts_with(b"S"),
            });
        }
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            LeftOut::Sparse => "outside the sparse checkout",
            LeftOut::Submodule => "in a submodule that is not checked out",
        })
    }
}
