//! Puts a prompt to the gate, with all that this checkout knows.

use std::panic::{self, AssertUnwindSafe};

use anyhow::Result;

use crate::answers::Workspace;
use crate::notebook::Checker;
use crate::notebook::matching::background::Background;
use crate::notebook::matching::gate::{self, Grounds, Judgement};
use crate::notebook::noise::Noise;

pub fn judge(prompt: &str, workspace: &Workspace, checker: &Checker) -> Result<Vec<Judgement>> {
    let catalog = workspace.catalog()?;
    if catalog.len() == 0 {
        return Ok(Vec::new());
    }
    let noise = Noise::of(&workspace.notebook);
    let renames = catalog.follow_renames(checker);
    let against = |background: Background| {
        let grounds = Grounds {
            index: catalog,
            renames,
            background: &background,
            prior: &|id| -noise.handicap(id),
        };
        gate::judge(prompt, &grounds)
    };
    // The index is read unchecked, and damage to it must not cost the notes.
    let informed = AssertUnwindSafe(|| against(Background::stored(workspace.cache())));
    Ok(panic::catch_unwind(informed).unwrap_or_else(|_| against(Background::default())))
}
