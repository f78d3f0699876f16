//! `kb compact`: folds the shared writes into the logs. It is for people, on the main branch.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::share::Refused;
use crate::answers::{Answer, Exit, Workspace};
use crate::notebook::sharing::Standing;
use crate::text::{count, one_line};

const REASONS_SHOWN: usize = 20;

#[derive(Default, Serialize)]
pub struct Compaction {
    files: usize,
    notes: usize,
    left: Vec<Refused>,
    #[serde(skip)]
    is_private: bool,
}

pub fn compact(workspace: &Workspace) -> Result<Compaction> {
    workspace.notes()?;
    if Standing::of(workspace.repo()) == Standing::Private {
        return Ok(Compaction {
            is_private: true,
            ..Compaction::default()
        });
    }
    let compacted = workspace.notebook.compact()?;
    Ok(Compaction {
        files: compacted.files,
        notes: compacted.notes,
        left: Refused::all(compacted.left),
        is_private: false,
    })
}

impl Answer for Compaction {
    fn exit(&self) -> Exit {
        if self.left.is_empty() {
            Exit::Success
        } else {
            Exit::Failed
        }
    }
}

impl fmt::Display for Compaction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_private {
            return writeln!(f, "kb compact: nothing to do; the notebook is private");
        }
        if self.files > 0 {
            writeln!(
                f,
                "kb compact: folded {} into the logs of {}. Commit this to the main branch \
                 (`coldstart kb commit`): open branches still merge, but two compactions may not.",
                count(self.files, "change file"),
                count(self.notes, "note")
            )?;
        } else if self.left.is_empty() {
            writeln!(f, "kb compact: nothing to do")?;
        }
        for Refused { id, reason } in self.left.iter().take(REASONS_SHOWN) {
            writeln!(f, "kb compact: left files of {id}: {}", one_line(reason))?;
        }
        if self.left.len() > REASONS_SHOWN {
            let more = self.left.len() - REASONS_SHOWN;
            writeln!(f, "+{more} more: --json has them all")?;
        }
        Ok(())
    }
}
