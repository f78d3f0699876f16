//! `trace`: how one symbol reaches another, what surrounds one, and what a change touches.

mod around;
mod bodies;
mod changes;
mod names;
mod neighbours;
mod notes;
mod path;
mod tracer;
mod url;

use std::fmt;
use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::{Answer, NotFound, Workspace};
pub(super) use changes::renames;
use names::Pick;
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
    Field(around::FieldTrace),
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
    let names = &url::with_verbs_joined(&request.names);
    validate(request, names)?;
    let budget = request.budget;
    let tracer = &Tracer::new(workspace.index_for_query()?);
    let kind = if let Some(since) = &request.diff {
        let depth = request.depth.unwrap_or(1);
        TraceKind::Changes(changes::changes(workspace, tracer, since, depth, budget)?)
    } else if let [typed] = &names[..] {
        trace_one(workspace, tracer, typed, request.depth.unwrap_or(2), budget)?
    } else {
        let named = names.iter().map(|it| names::look_up(workspace, tracer, it));
        let named: Vec<_> = named.collect::<Result<_>>()?;
        TraceKind::Path(path::paths(workspace, tracer, &named, budget))
    };
    Ok(Trace { kind, budget })
}

/// `typed` is a URL, a symbol or a field.
fn trace_one(
    workspace: &Workspace,
    tracer: &Tracer,
    typed: &str,
    depth: usize,
    budget: usize,
) -> Result<TraceKind> {
    let (node, pick) = if let [first, others @ ..] = &url::handlers(tracer, typed)?[..] {
        (*first, Pick::among(tracer, typed, *first, others))
    } else {
        match names::look_up(workspace, tracer, typed) {
            Ok(named) => {
                let id = named.end.definitions[0];
                (id.into(), named.pick(tracer, id))
            }
            Err(error) if error.is::<NotFound>() => {
                return around::trace_field(tracer, typed)
                    .map(TraceKind::Field)
                    .ok_or(error);
            }
            Err(error) => return Err(error),
        }
    };
    let trace = around::trace_node(workspace, tracer, node, pick, depth, budget);
    Ok(TraceKind::Symbol(Box::new(trace)))
}

fn validate(request: &Request, names: &[String]) -> Result<()> {
    let Request {
        diff,
        depth,
        budget,
        ..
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
            TraceKind::Field(it) => it.to_string(),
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
