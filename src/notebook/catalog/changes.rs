//! One hash of all the change files, for a `stat` of their folder. There may be tens of thousands,
//! and git and our writer only ever add, replace or delete one, which the folder shows.

use anyhow::Result;

use super::logs;
use crate::notebook::{Notebook, change};
use crate::repo::{ConfinedPath, FileStamp, FileStamper};
use crate::store::{self, cache_file};

const SUMMARY_FILE: &str = "notes.changes";
const LISTING_FILE: &str = "notes.change-files";

/// The folder's stamp, and the hash that goes with it.
type Summary = (FileStamp, Option<u64>);

/// `None` if there is no change file.
pub fn digest(notebook: &Notebook, cache: &ConfinedPath) -> Result<Option<u64>> {
    let folder = notebook.changes_folder();
    if !folder.exists() {
        return Ok(None);
    }
    let (known_stamp, digest) = stored_summary(cache);
    if stamp_of(&folder).proves_same_as(known_stamp) {
        return Ok(digest);
    }
    rescan(notebook, cache, |_, _| {})
}

impl Notebook {
    /// Looks at each change file, in case an editor has written into one.
    pub fn notice_edits(&self, cache: &ConfinedPath) -> Result<()> {
        rescan(self, cache, |_, _| {})?;
        Ok(())
    }
}

/// `visit` is given each name with its hash.
pub fn rescan(
    notebook: &Notebook,
    cache: &ConfinedPath,
    visit: impl FnMut(&str, u64),
) -> Result<Option<u64>> {
    let folder = notebook.changes_folder();
    if !folder.exists() {
        return Ok(None);
    }
    let stamp = stamp_of(&folder);
    let is_change = |name: &str| change::id_in(name).is_some();
    let digest = logs::digest(vec![folder], is_change, &cache.join(LISTING_FILE), visit)?;
    let summary: Summary = (stamp, digest);
    if summary != stored_summary(cache) {
        cache_file::write(&cache.join(SUMMARY_FILE), 0, &store::encode(&summary));
    }
    Ok(digest)
}

fn stored_summary(cache: &ConfinedPath) -> Summary {
    store::decode(&cache_file::read(&cache.join(SUMMARY_FILE), 0).unwrap_or_default())
}

fn stamp_of(folder: &ConfinedPath) -> FileStamp {
    FileStamper::new(folder.path()).folder("")
}
