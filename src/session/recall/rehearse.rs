//! `kb search --hook`: what a prompt would recall, as the results of a search.

use anyhow::Result;

use super::judge::judge;
use crate::answers::Workspace;
use crate::answers::kb::search::{Request, Results};
use crate::index::Query;
use crate::notebook::matching::search::Hit;

pub fn rehearse(workspace: &Workspace, request: &Request, typed: &str) -> Result<Results> {
    let catalog = workspace.catalog()?;
    let checker = workspace.checker();
    let hits = judge(typed, workspace, &checker)?
        .iter()
        .filter(|judgement| judgement.passes())
        .map(|judgement| Hit {
            note: judgement.note,
            score: judgement.chance,
        })
        .collect();
    Ok(Results::of(
        request,
        &Query::parse(typed),
        hits,
        catalog,
        &checker,
        String::new(),
    ))
}
