//! Moves private notes to their store, from a sandbox's outbox or from a working tree. Nothing is
//! deleted before every line of it has been read back from the store, so a kill at any point loses
//! nothing and the next attempt goes on.

use std::collections::HashSet;
use std::io;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::lock::{WRITER_PATIENCE, lock_folder};
use super::log::{self, MAX_LOG_BYTES};
use super::stores::Stores;
use super::stray::Stray;
use super::{Notebook, hiding, layout, usage, verified_copies};
use crate::repo::{ConfinedPath, Repo, disk};
use crate::text;

/// A hook leaves the rest of a large notebook to the next one.
const HOOK_PATIENCE: Duration = Duration::from_secs(1);

impl Notebook {
    /// For a hook: it starts no process and waits for no writer.
    pub fn carry_over(&self) -> io::Result<()> {
        let stores = self.stores();
        if stores.strays.iter().any(|stray| stray.is_movable) {
            let _lock = stores.lock_private(Duration::ZERO)?;
            move_strays(&self.repo, stores, Some(Instant::now() + HOOK_PATIENCE))?;
        }
        hiding::exclude_pages_if_any(&self.repo)
    }

    /// Moves all, and returns how many notes that was.
    pub fn migrate(&self) -> Result<usize> {
        let folder = self.private_folder().display();
        self.lock()?.carried.with_context(|| {
            format!(
                "cannot move the private notes to {folder}; none is lost. Check its permissions \
                 and the free space, and run this outside any sandbox"
            )
        })
    }

    /// Whether a pull or a checkout has left private logs where `git add` would take them.
    pub fn has_exposed_strays(&self) -> bool {
        let stores = self.stores();
        let mut strays = stores.strays.iter();
        strays.any(|it| it.folder == stores.shared && !it.ids.is_empty())
            && !hiding::is_hidden(&stores.shared)
    }

    /// How many private notes are still where git could delete them.
    pub fn count_strays(&self) -> usize {
        let strays = self.stores().strays.iter();
        strays.map(|stray| stray.ids.len()).sum()
    }
}

/// The caller holds the private store's lock. Returns how many notes were moved.
pub(super) fn move_strays(
    repo: &Repo,
    stores: &Stores,
    deadline: Option<Instant>,
) -> io::Result<usize> {
    let mut moved = 0;
    let mut first_error = None;
    for stray in stores.strays.iter().filter(|stray| stray.is_movable) {
        let patience = deadline.map_or(WRITER_PATIENCE, |_| Duration::ZERO);
        let _lock = lock_folder(&stray.folder, patience)?;
        if stray.folder != stores.outbox {
            hiding::exclude_derived_files_if_any(repo, &stray.folder)?;
        }
        for id in stray.ids.union(&stray.linked_ids) {
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Ok(moved);
            }
            // One log that cannot be moved must not keep the others at risk.
            match move_note(stray, id, &stores.private) {
                Ok(was_moved) => moved += usize::from(was_moved),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        move_the_rest(stray, stores)?;
    }
    first_error.map_or(Ok(moved), Err)
}

fn move_note(stray: &Stray, id: &str, store: &ConfinedPath) -> io::Result<bool> {
    let target = layout::log_file(store, id);
    let log = layout::log_file(&stray.folder, id);
    let displaced = stray.displaced_log(id);
    let is_private = stray.ids.contains(id);
    if is_private {
        copy_lines(&log, &target)?;
    }
    if let Some(link) = &displaced {
        copy_lines(link, &target)?;
    }
    // The log goes first, since its link may be what tells that it is private.
    if is_private {
        disk::if_found(log.remove_file())?;
    }
    if stray.linked_ids.contains(id) {
        let link = layout::links_folder(&stray.folder).join(layout::log_name(id));
        disk::if_found(link.remove_file())?;
    }
    Ok(is_private || displaced.is_some())
}

/// By lines and not by records, so that damaged lines and those of a later format come too.
pub(super) fn copy_lines(source: &ConfinedPath, target: &ConfinedPath) -> io::Result<()> {
    // A link keeps every byte, and even a line that the npm tool is appending at this moment.
    if source.is_file() && source.hard_link(target).is_ok() {
        target.parent().sync_dir()?;
    }
    let missing = lines_missing(source, target)?;
    if missing.is_empty() {
        return Ok(());
    }
    if let Some(obstacle) = log::obstacle(target, &[]) {
        return Err(io::Error::other(obstacle));
    }
    log::append_lines(target, missing)?;
    if lines_missing(source, target)?.is_empty() {
        Ok(())
    } else {
        let target = target.display();
        Err(io::Error::other(format!(
            "{target} did not read back whole"
        )))
    }
}

fn lines_missing(source: &ConfinedPath, target: &ConfinedPath) -> io::Result<String> {
    let source = text_of(source)?;
    let target = text_of(target)?;
    let arrived: HashSet<&str> = target.lines().map(str::trim).collect();
    let mut missing = String::new();
    for line in source.lines().map(str::trim) {
        if !line.is_empty() && !arrived.contains(line) {
            missing.extend([line, "\n"]);
        }
    }
    Ok(missing)
}

fn text_of(file: &ConfinedPath) -> io::Result<String> {
    let bytes = disk::if_found(file.read(MAX_LOG_BYTES))
        .map_err(|error| io::Error::other(format!("cannot read {}: {error}", file.display())))?;
    Ok(text::decode(&bytes.unwrap_or_default()).text.into_owned())
}

fn move_the_rest(stray: &Stray, stores: &Stores) -> io::Result<()> {
    let from = &stray.folder;
    let to = &stores.private;
    let _ = layout::links_folder(from).remove_empty_dir();
    if !stray.is_wholly_private {
        return Ok(());
    }
    for folder_of in [layout::uncommitted_folder, layout::drafts_folder] {
        for name in folder_of(from).list()? {
            folder_of(to).create_dir()?;
            let file = folder_of(from).join(&name);
            copy_lines(&file, &folder_of(to).join(&name))?;
            file.remove_file()?;
        }
    }
    // These are conveniences, whose loss is no reason to fail.
    let _ = verified_copies::move_all(from, to);
    let _ = usage::move_tally(from, to);
    // Once the rule that hides it went, this file would make the checkout pass for a shared one.
    if *from != stores.outbox && log::ids_in(&layout::logs_folder(from))?.is_empty() {
        disk::if_found(from.join(layout::FORMAT_FILE).remove_file())?;
        let _ = layout::logs_folder(from).remove_empty_dir();
    }
    Ok(())
}
