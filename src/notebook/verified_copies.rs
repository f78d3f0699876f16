//! The text of each file as it was when stamped, for `kb diff`: that text may never be committed.
//! The copies are a convenience only, so a failure here loses nothing.

use std::collections::HashSet;
use std::io;
use std::rc::Rc;

use super::layout::copies_folder;
use super::{FileVersion, Note, Notebook, Notes, Stamp};
use crate::repo::{ConfinedPath, MAX_FILE_BYTES, Repo, RepoPath, git};

/// Text grows as it is decoded.
const MAX_COPY_BYTES: u64 = 3 * MAX_FILE_BYTES;
/// How many of a file's commits are searched for the verified text.
const COMMITS_SEARCHED: &str = "--max-count=40";

impl Notebook {
    /// `None` unless the stamp was made in this clone.
    pub fn verified_copy(&self, hash: &str) -> Option<Vec<u8>> {
        self.stores().all().into_iter().find_map(|store| {
            let file = copies_folder(store).join(name_of(hash));
            file.read(MAX_COPY_BYTES).ok()
        })
    }

    /// From that copy, or else from git.
    pub(super) fn verified_source(&self, path: &RepoPath, stamp: &Stamp) -> Option<FileVersion> {
        match self.verified_copy(&stamp.hash) {
            Some(copy) => Some(FileVersion::new(&self.repo, path.clone(), copy)),
            None => committed_version(&self.repo, path, stamp.head.as_deref(), |it| {
                it.is_as_stamped(stamp)
            }),
        }
    }
}

/// A clone has no copy of the verified text. `head` is the commit at which it was stamped.
pub fn committed_version(
    repo: &Repo,
    path: &RepoPath,
    head: Option<&str>,
    is_wanted: impl Fn(&FileVersion) -> bool,
) -> Option<FileVersion> {
    let log = git::ask(
        repo,
        &[
            "log",
            COMMITS_SEARCHED,
            "--format=%H",
            "--",
            &format!(":(literal){}", path.as_str()),
        ],
    )
    .unwrap_or_default();
    let log = String::from_utf8_lossy(&log);
    let commits = head
        .filter(|head| head.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .into_iter()
        .chain(log.lines());
    let versions = commits.filter_map(|commit| git::file_at(repo, commit, path));
    versions
        .map(|bytes| FileVersion::new(repo, path.clone(), bytes))
        .find(is_wanted)
}

pub fn keep(store: &ConfinedPath, sources: &[Rc<FileVersion>]) {
    let folder = copies_folder(store);
    if sources.is_empty() || folder.create_dir().is_err() {
        return;
    }
    for source in sources {
        let file = folder.join(name_of(source.hash()));
        if let Some(text) = source.text()
            && !file.exists()
        {
            let _ = file.write_disposable(text.as_bytes());
        }
    }
}

pub fn drop_unneeded<'a>(stores: impl IntoIterator<Item = &'a ConfinedPath>, notes: &Notes) {
    let claims = notes.active().flat_map(Note::claims);
    let stamps = claims.filter_map(|claim| claim.stamp());
    let needed: HashSet<String> = stamps.map(|stamp| name_of(&stamp.hash)).collect();
    for folder in stores.into_iter().map(copies_folder) {
        for name in folder.list().unwrap_or_default() {
            if !needed.contains(&name) {
                let _ = folder.join(name).remove_file();
            }
        }
    }
}

pub fn move_all(from: &ConfinedPath, to: &ConfinedPath) -> io::Result<()> {
    let from = copies_folder(from);
    let to = copies_folder(to);
    for name in from.list()? {
        to.create_dir()?;
        let source = from.join(&name);
        if source.rename(&to.join(&name)).is_err() {
            let text = source.read(MAX_COPY_BYTES)?;
            to.join(&name).write_disposable(&text)?;
        }
    }
    from.remove_all()
}

/// A stored hash is foreign text, so only its letters and digits may name a file.
fn name_of(hash: &str) -> String {
    hash.chars().filter(char::is_ascii_alphanumeric).collect()
}
