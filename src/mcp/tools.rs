//! The tools: `tools.json` describes them, and each call runs one operation and returns its page.

use std::num::NonZeroUsize;

use anyhow::{Context, Result, anyhow, bail};
use clap::ValueEnum;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::answers::kb::{
    diff, lookup, repair, repair_aliases, search, show, status, verify, write,
};
use crate::answers::pages::view;
use crate::answers::{Answer, Environment, Workspace, find, gs, trace};
use crate::index::{Patience, Quiet};
use crate::notebook::write::Reuse;
use crate::rank::Standing;
use crate::{session, text};

#[derive(Deserialize)]
struct Description {
    name: String,
    description: String,
    #[serde(default)]
    required: Vec<String>,
    parameters: JsonObject,
    #[serde(default)]
    writes: bool,
}

/// The parameters of all tools, with the other names that the npm tool accepts for them.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Arguments {
    #[serde(alias = "domain_filter")]
    query: Option<String>,
    #[serde(alias = "file", alias = "file_name")]
    file_path: Option<String>,
    path: Option<String>,
    paths: Vec<String>,
    symbol: Option<String>,
    symbols: Vec<String>,
    /// A commit, or `true` for the latest.
    diff: Option<Value>,
    depth: Option<usize>,
    budget: Option<usize>,
    r#match: Option<String>,
    view: Option<String>,
    tests: bool,
    page: Option<NonZeroUsize>,
    id: Option<String>,
    spec: Option<Value>,
    specs: Option<Value>,
    into: Option<String>,
    is_new: bool,
    session: Option<String>,
    agent: Option<String>,
    offset: usize,
    limit: Option<NonZeroUsize>,
}

pub struct Reply {
    pub text: String,
    pub is_error: bool,
}

pub fn list() -> Vec<Tool> {
    let descriptions: Vec<Description> =
        serde_json::from_str(include_str!("tools.json")).expect("a test lists the tools");
    let tool = |it: Description| {
        let required =
            (!it.required.is_empty()).then(|| ("required".to_owned(), json!(it.required)));
        let schema: JsonObject = [
            ("type".to_owned(), json!("object")),
            ("properties".to_owned(), json!(it.parameters)),
        ]
        .into_iter()
        .chain(required)
        .collect();
        // A write only ever appends, so even a retraction destroys nothing.
        let annotations = ToolAnnotations::new()
            .read_only(!it.writes)
            .open_world(false);
        Tool::new(it.name, it.description, schema).with_annotations(if it.writes {
            annotations.destructive(false)
        } else {
            annotations
        })
    };
    descriptions.into_iter().map(tool).collect()
}

pub fn call(name: &str, mut given: JsonObject, environment: &Environment) -> Result<Reply> {
    given.retain(|_, value| {
        if let Value::Array(items) = value {
            items.retain(|item| item != "");
        }
        !is_empty(value)
    });
    let it: Arguments = serde_json::from_value(given.into())
        .with_context(|| format!("the arguments of {name} do not fit its schema"))?;
    let workspace = &Workspace::open(environment, Patience::Wait(Box::new(Quiet)))?;
    let need = |value: &Option<String>, parameter: &str| {
        value
            .clone()
            .with_context(|| format!("{name} needs `{parameter}`"))
    };
    let file = it.file_path.clone().or(it.path.clone());
    let text = match name {
        "find" => {
            let request = find::Request {
                query: need(&it.query, "query")?,
                paths: it.path.iter().cloned().collect(),
                standing: if it.tests {
                    Standing::TestsLevel
                } else {
                    Standing::TestsLower
                },
                max: find::DEFAULT_MAX,
                page: it.page.map_or(1, NonZeroUsize::get),
                name_terms: false,
            };
            find::find(workspace, request)?.page()
        }
        "gs" => {
            let view = it.view.map(|view| {
                gs::View::from_str(&view, true).map_err(|_| {
                    anyhow!("`view` must be full, symbols, imports, importers or callers")
                })
            });
            let symbols = it
                .symbol
                .iter()
                .flat_map(|list| list.split(','))
                .filter(|name| !name.trim().is_empty())
                .map(str::to_owned)
                .collect();
            let request = gs::Request {
                file: need(&file, "file_path")?,
                symbols,
                matching: it.r#match,
                view: view.transpose()?.unwrap_or_default(),
                is_for_a_page: true,
            };
            gs::gs(workspace, request)?.page()
        }
        "trace" => {
            let (names, budget) = (
                it.symbols.into_iter().chain(it.symbol),
                it.budget.unwrap_or(trace::DEFAULT_BUDGET),
            );
            let names: Vec<String> = names.collect();
            let diff = match it.diff {
                Some(Value::String(commit)) => Some(commit),
                None => None,
                Some(_) => names.is_empty().then(|| "HEAD".to_owned()),
            };
            trace::trace(
                workspace,
                &trace::Request {
                    names,
                    diff,
                    depth: it.depth,
                    budget,
                },
            )?
            .page()
        }
        "kb_search" => search::search(
            workspace,
            &search::Request {
                query: need(&it.query, "query")?,
                max: search::DEFAULT_MAX,
                seen: Vec::new(),
            },
        )?
        .page(),
        "kb_lookup" => {
            lookup::lookup(workspace, &need(&file, "path")?, it.symbol.as_deref())?.page()
        }
        "kb_show" => show::show(workspace, &need(&it.id, "id")?)?.page(),
        "kb_diff" => diff::diff(workspace, &need(&it.id, "id")?)?.page(),
        "kb_verify" => {
            let (paths, symbols) = (
                it.paths.into_iter().chain(file),
                it.symbols.into_iter().chain(it.symbol),
            );
            let request = verify::Request {
                id: need(&it.id, "id")?,
                paths: paths.collect(),
                symbols: symbols.collect(),
            };
            verify::verify(workspace, &request)
                .inspect(|_| view::follow_notes(workspace))?
                .page()
        }
        "kb_write" => return write_notes(workspace, it).inspect(|_| view::follow_notes(workspace)),
        "kb_status" => status::for_programs(workspace, &it.paths)?.json()?,
        "kb_repair" => repair::repair(workspace)?.page(),
        "kb_repair_aliases" => repair_aliases::review(
            workspace,
            it.offset,
            it.limit
                .map_or(repair_aliases::DEFAULT_LIMIT, NonZeroUsize::get),
        )?
        .page(),
        _ => bail!("there is no tool `{name}`; tools/list names them"),
    };
    Ok(Reply {
        text,
        is_error: false,
    })
}

/// Some models fill in every optional argument, with the emptiest value of its type.
fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(is_set) => !is_set,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.iter().all(is_empty),
        Value::Object(fields) => fields.is_empty(),
    }
}

/// Answers in the JSON that callers of the npm tool expect.
fn write_notes(workspace: &Workspace, it: Arguments) -> Result<Reply> {
    let specs = match (it.spec, it.specs) {
        (None, None) => {
            return Ok(Reply {
                text: write::GUIDE.to_owned(),
                is_error: false,
            });
        }
        (Some(_), Some(_)) => bail!("give `spec` or `specs`, not both"),
        // Models sometimes send an object as its JSON text.
        (Some(Value::String(text)), _) | (_, Some(Value::String(text))) => {
            write::parse_specs(text.as_bytes())?
        }
        (Some(specs), _) | (_, Some(specs)) => specs,
    };
    let mut written = write::write(
        workspace,
        &write::Request {
            specs,
            reuse: Reuse {
                into: it.into,
                is_new: it.is_new,
                force: false,
            },
            dry_run: false,
        },
    )?;
    written.coverage = session::coverage(workspace, it.session.map(|session| (session, it.agent)));
    let mut reply = json!(written);
    if written.is_batch {
        reply["status"] = json!("batch");
    } else if written.errors > 0 {
        bail!("{}", written.to_string().trim_end());
    } else {
        reply = json!(written.results[0].outcome);
        written
            .coverage
            .iter()
            .for_each(|coverage| reply["coverage"] = json!(coverage));
    }
    Ok(Reply {
        text: text::inert_json(&reply.to_string()),
        is_error: written.written == 0 && written.errors > 0,
    })
}
