//! `kb search --hook`: what a prompt would recall, as the results of a search.

use anyhow::Result;

use super::gate;
use super::wrappers::typed_part;
use crate::answers::Workspace;
use crate::answers::kb::search::{Request, Results};
use crate::index::Query;
use crate::notebook::search::Hit;

pub fn rehearse(workspace: &Workspace, request: &Request) -> Result<Results> {
    let catalog = workspace.catalog()?;
    let checker = workspace.checker();
    let prompt = typed_part(&request.query).unwrap_or_default();
    let matches = gate::judge(&prompt, catalog, catalog.follow_renames(&checker));
    let hits = matches
        .passed()
        .map(|judgement| Hit {
            note: judgement.note,
            score: judgement.score,
        })
        .collect();
    Ok(Results::of(
        request,
        &Query::parse(&prompt),
        hits,
        catalog,
        &checker,
        String::new(),
    ))
}
