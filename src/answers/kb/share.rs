//! `kb share`: publishes private notes. It is for people, so no tool and no allow rule leads here.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::note_by_id;
use crate::answers::{Answer, Exit, Workspace};
use crate::notebook::publish::Published;
use crate::text::{count, list_some, one_line};

const IDS_SHOWN: usize = 10;

#[derive(Serialize)]
pub struct Shared {
    shared: Vec<String>,
    refused: Vec<Refused>,
}

#[derive(Serialize)]
pub(super) struct Refused {
    pub id: String,
    pub reason: String,
}

pub fn share(workspace: &Workspace, typed_ids: &[String]) -> Result<Shared> {
    let notes = workspace.notes()?;
    let mut ids = Vec::new();
    for typed in typed_ids {
        let id = &note_by_id(&notes, typed)?.id;
        if !ids.contains(id) {
            ids.push(id.clone());
        }
    }
    Ok(workspace.notebook.share(&ids)?.into())
}

pub fn share_all(workspace: &Workspace) -> Result<Shared> {
    workspace.notes()?;
    Ok(workspace.notebook.share_all()?.into())
}

impl Refused {
    pub fn all(reasons: Vec<(String, String)>) -> Vec<Refused> {
        let refused = reasons
            .into_iter()
            .map(|(id, reason)| Refused { id, reason });
        refused.collect()
    }
}

impl From<Published> for Shared {
    fn from(published: Published) -> Shared {
        Shared {
            shared: published.shared,
            refused: Refused::all(published.refused),
        }
    }
}

impl Answer for Shared {
    fn exit(&self) -> Exit {
        if self.refused.is_empty() {
            Exit::Success
        } else {
            Exit::Failed
        }
    }
}

impl fmt::Display for Shared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.shared.is_empty() {
            writeln!(
                f,
                "kb share: shared {}: {}. `coldstart kb commit` commits the notebook.",
                count(self.shared.len(), "note"),
                list_some(&self.shared, IDS_SHOWN)
            )?;
        } else if self.refused.is_empty() {
            writeln!(f, "kb share: nothing is private")?;
        }
        for Refused { id, reason } in &self.refused {
            writeln!(f, "kb share: {id} was not shared: {}", one_line(reason))?;
        }
        Ok(())
    }
}
