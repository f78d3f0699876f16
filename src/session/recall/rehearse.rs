//! `kb search --hook`: what a prompt would recall, as the results of a search.

use anyhow::Result;

use crate::answers::Workspace;
use crate::answers::kb::search::{Request, Results};
use crate::index::Query;
use crate::notebook::matching::gate;
use crate::notebook::matching::search::Hit;

pub fn rehearse(workspace: &Workspace, request: &Request, typed: &str) -> Result<Results> {
    let catalog = workspace.catalog()?;
    let checker = workspace.checker();
    let matches = gate::judge(typed, catalog, catalog.follow_renames(&checker));
    let hits = matches
        .passed()
        .map(|judgement| Hit {
            note: judgement.note,
            score: judgement.score,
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
