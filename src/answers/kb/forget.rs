//! `kb forget`: erases a note and the copies of its text, and says what is beyond its reach. It is
//! for people.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::note_by_id;
use crate::answers::{Answer, Workspace};
use crate::notebook::catalog;
use crate::notebook::forget::Reach;
use crate::repo::Repo;
use crate::text::{count, list_some};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Erased {
    pub erased: Vec<String>,
    /// `None` if git could not say.
    commits: Option<Vec<String>>,
    checked_out_in: Vec<PathBuf>,
    quoted_in: Vec<String>,
    #[serde(skip)]
    was_tracked: bool,
    #[serde(skip)]
    reach: Reach,
}

pub fn forget(workspace: &Workspace, typed_id: &str, reach: Reach) -> Result<Erased> {
    let notes = workspace.notes()?;
    let id = if workspace.notebook.has_files_of(typed_id) {
        typed_id
    } else {
        &note_by_id(&notes, typed_id)?.id
    };
    if reach == Reach::PrivatePart
        && let Some(note) = notes.get(id)
    {
        let notebook = &workspace.notebook;
        let records = [notebook.history(note).records, notebook.drafts(id)].concat();
        ensure!(
            records.iter().any(|record| record.is_private()),
            "{id} has no private part; without --private, the shared note is erased"
        );
    }
    let (checkouts, caches): (Vec<Repo>, Vec<_>) = workspace.checkouts().into_iter().unzip();
    let forgotten = workspace.notebook.forget(id, reach, &checkouts)?;
    for cache in caches.iter().flatten() {
        catalog::erase(cache)
            .with_context(|| format!("cannot clear {}; delete that folder", cache.display()))?;
    }
    Ok(Erased {
        erased: forgotten.ids,
        commits: forgotten.commits,
        checked_out_in: forgotten.checked_out_in.into_iter().collect(),
        quoted_in: forgotten.quoted_in,
        was_tracked: forgotten.was_tracked,
        reach,
    })
}

impl Answer for Erased {}

impl fmt::Display for Erased {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ids = list_some(&self.erased, 8);
        if self.reach == Reach::PrivatePart {
            writeln!(f, "kb forget: erased what was private of {ids}.")?;
        } else {
            writeln!(f, "kb forget: erased {ids}.")?;
        }
        if self.was_tracked && self.commits.as_ref().is_some_and(Vec::is_empty) {
            writeln!(
                f,
                "It was staged once, and git keeps that copy until `git gc --prune=now`."
            )?;
        } else if self.was_tracked {
            writeln!(
                f,
                "The deletion of its files is staged. Commit it to the main branch \
                 (`coldstart kb commit`) before the next `kb compact`, which would keep the note."
            )?;
        }
        match self.commits.as_deref() {
            None => writeln!(f, "Git could not say whether its history has the note.")?,
            Some([]) => {}
            Some(commits) => writeln!(
                f,
                "Git history still has it, in {}: {}. Only rewriting that history removes it, so \
                 revoke any secret that it held.",
                count(commits.len(), "commit"),
                list_some(commits, 5)
            )?,
        }
        for root in &self.checked_out_in {
            writeln!(f, "It is still checked out in {}.", root.display())?;
        }
        if !self.quoted_in.is_empty() {
            let others = list_some(&self.quoted_in, 8);
            writeln!(
                f,
                "Other notes, or their histories, hold sentences of it: {others}."
            )?;
        }
        Ok(())
    }
}
