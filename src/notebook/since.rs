//! The shared notes that a branch has touched, as they were at its base and as they are now.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::record::{self, Origin, Record};
use super::store::shared_only;
use super::{Note, Notebook, change, fold, layout, log, sharing};
use crate::repo::{ChangeSet, RepoPath};
use crate::text;

pub struct TouchedNote {
    pub before: Option<Note>,
    pub after: Option<Note>,
    /// Whether it has gained a record. A compaction moves records, and adds none.
    pub has_new_records: bool,
}

impl Notebook {
    /// In order of id.
    pub fn touched_by(&self, changes: &ChangeSet) -> Result<Vec<TouchedNote>> {
        let ids: BTreeSet<&str> = changes.paths.iter().filter_map(note_at).collect();
        let is_touched = |path: &RepoPath| note_at(path).is_some_and(|id| ids.contains(id));
        let mut earlier: BTreeMap<String, Vec<Record>> = BTreeMap::new();
        for (path, bytes) in changes.files_before(layout::SHARED_FOLDER, is_touched)? {
            let id = note_at(&path).unwrap_or_default();
            let records = earlier.entry(id.to_owned()).or_default();
            if path.name().ends_with(layout::LOG_ENDING) {
                let text = text::decode(&bytes).text;
                records.extend(log::parse(&text, id, Origin::SharedLog, &mut Vec::new()));
            } else {
                records.extend(change::parse(path.name(), &bytes));
            }
        }
        let change_files = self.change_files()?;
        let mut touched = Vec::new();
        for id in ids {
            let before = record::in_fold_order(earlier.remove(id).unwrap_or_default());
            let files = change_files.get(id).map_or(&[][..], Vec::as_slice);
            let after = shared_only(&self.records(id, files).records);
            let known: BTreeSet<&str> = before.iter().map(|it| it.time.as_str()).collect();
            touched.push(TouchedNote {
                has_new_records: after.iter().any(|it| !known.contains(it.time.as_str())),
                before: fold::fold(id, &before, &mut Vec::new()),
                after: fold::fold(id, &after, &mut Vec::new()),
            });
        }
        Ok(touched)
    }
}

/// The id of the note whose log or change file this is.
fn note_at(path: &RepoPath) -> Option<&str> {
    let folder = path.folder().strip_prefix(layout::SHARED_FOLDER)?;
    let expected = if path.name().ends_with(layout::LOG_ENDING) {
        layout::LOGS_FOLDER
    } else {
        layout::CHANGES_FOLDER
    };
    if folder.strip_prefix('/')? != expected {
        return None;
    }
    sharing::note_in(path.name())
}
