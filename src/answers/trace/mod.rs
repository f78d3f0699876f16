//! `trace`: how one symbol reaches another, what surrounds one, and what a change touches.

mod around;
mod bodies;
mod changes;
mod names;
mod neighbours;
mod notes;
mod path;
mod tracer;

use std::fmt;
use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::{Answer, Workspace};
pub(super) use changes::renames;
use tracer::Tracer;

pub const DEFAULT_BUDGET: usize = 12_000;
const BUDGETS: RangeInclusive<usize> = 2_000..=200_000;
const DEPTHS: RangeInclusive<usize> = 1..=6;
const MAX_NAMES: usize = 8;

pub struct Request {
    pub names: Vec<String>,
    /// Trace what changed since this commit.
    pub diff: Option<String>,
    pub depth: Option<usize>,
    /// The most bytes that the page may have.
    pub budget: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
enum TraceKind {
    Path(path::Paths),
    Symbol(Box<around::SymbolTrace>),
    Changes(changes::Changes),
}

#[derive(Serialize)]
pub struct Trace {
    #[serde(flatten)]
    kind: TraceKind,
    #[serde(skip)]
    budget: usize,
}

pub fn trace(workspace: &Workspace, request: &Request) -> Result<Trace> {
    validate(request)?;
    let budget = request.budget;
    let tracer = &Tracer::new(workspace.index_for_query()?);
    let mut named = Vec::new();
    for typed in &request.names {
        named.push(names::look_up(workspace, tracer, typed)?);
    }
    let kind = if let Some(since) = &request.diff {
        let depth = request.depth.unwrap_or(1);
        TraceKind::Changes(changes::changes(workspace, tracer, since, depth, budget)?)
    } else if let [one] = &named[..] {
        let depth = request.depth.unwrap_or(2);
        let trace = around::trace_symbol(workspace, tracer, one, depth, budget);
        TraceKind::Symbol(Box::new(trace))
    } else {
        TraceKind::Path(path::paths(workspace, tracer, &named, budget))
    };
    Ok(Trace { kind, budget })
}

fn validate(request: &Request) -> Result<()> {
    let Request {
        names,
        diff,
        depth,
        budget,
    } = request;
    ensure!(
        BUDGETS.contains(budget),
        "the budget must be from {} to {} bytes",
        BUDGETS.start(),
        BUDGETS.end()
    );
    ensure!(
        depth.is_none_or(|it| DEPTHS.contains(&it)),
        "the depth must be from {} to {}",
        DEPTHS.start(),
        DEPTHS.end()
    );
    ensure!(
        names.len() <= MAX_NAMES,
        "a trace takes at most {MAX_NAMES} names; split the question"
    );
    match (names.len(), diff) {
        (0, None) => bail!("name a symbol, two for the path between them, or ask for the diff"),
        (1.., Some(_)) => bail!("give symbols or ask for the diff, not both"),
        (2.., _) if depth.is_some() => {
            bail!("a path has no depth; leave it out, or name one symbol")
        }
        _ => Ok(()),
    }
}

impl fmt::Display for Trace {
    /// Each page shrinks its parts to fit. This is for what is left over when they can shrink no
    /// further.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CUT: &str = "… the rest is over the budget; raise it\n";
        let page = match &self.kind {
            TraceKind::Path(it) => it.to_string(),
            TraceKind::Symbol(it) => it.to_string(),
            TraceKind::Changes(it) => it.to_string(),
        };
        if page.len() <= self.budget {
            return f.write_str(&page);
        }
        let kept = &page[..page.floor_char_boundary(self.budget - CUT.len())];
        let whole_lines = &kept[..kept.rfind('\n').map_or(0, |at| at + 1)];
        write!(f, "{whole_lines}{CUT}")
    }
}

impl Answer for Trace {}
