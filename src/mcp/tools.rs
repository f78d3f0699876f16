//! The tools. Each turns its arguments into one operation's request, and returns that one's page.

use std::num::NonZeroUsize;

use anyhow::{Context, Result, anyhow, bail};
use clap::ValueEnum;
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::arguments::{
    self, FindArguments, GsArguments, LookupArguments, OneNoteArguments, RepairAliasesArguments,
    RepairArguments, SearchArguments, StatusArguments, TraceArguments, VerifyArguments,
    WhyArguments, WriteArguments,
};
use crate::answers::kb::write::Written;
use crate::answers::kb::{
    diff, lookup, repair, repair_aliases, search, show, status, verify, write,
};
use crate::answers::{Answer, Environment, Workspace, find, gs, trace, why};
use crate::index::{Patience, Progress};
use crate::notebook::write::Reuse;
use crate::rank::Standing;
use crate::session::{self, Who};
use crate::text;

pub struct ToolCall {
    pub name: String,
    pub arguments: JsonObject,
    pub environment: Environment,
    pub progress: Box<dyn Progress + Send>,
}

pub struct ToolReply {
    pub text: String,
    pub is_error: bool,
}

impl ToolCall {
    pub fn answer(self) -> Result<ToolReply> {
        match self.name.as_str() {
            "find" => self.run(find),
            "gs" => self.run(gs),
            "trace" => self.run(trace),
            "why" => self.run(why),
            "kb_search" => self.run(kb_search),
            "kb_lookup" => self.run(kb_lookup),
            "kb_show" => self.run(kb_show),
            "kb_diff" => self.run(kb_diff),
            "kb_write" => self.run(kb_write),
            "kb_verify" => self.run(kb_verify),
            "kb_status" => self.run(kb_status),
            "kb_repair" => self.run(kb_repair),
            "kb_repair_aliases" => self.run(kb_repair_aliases),
            name => bail!("there is no tool `{name}`; tools/list names them"),
        }
    }

    fn run<A: DeserializeOwned>(
        self,
        tool: fn(&Workspace, A) -> Result<ToolReply>,
    ) -> Result<ToolReply> {
        let arguments = arguments::parse(self.arguments)
            .with_context(|| format!("the arguments of {} do not fit its schema", self.name))?;
        let workspace = Workspace::open(&self.environment, Patience::Wait(self.progress))?;
        if self.name.starts_with("kb_") {
            // The marks on the page tell the agent that a note has become private.
            workspace.catch_up_with_notes();
        }
        tool(&workspace, arguments)
    }
}

impl ToolReply {
    fn success(text: String) -> ToolReply {
        ToolReply {
            text,
            is_error: false,
        }
    }

    fn page(answer: &impl Answer) -> ToolReply {
        ToolReply::success(answer.page())
    }

    pub fn failure(error: &anyhow::Error) -> ToolReply {
        let reply = json!({"error": format!("{error:#}")});
        ToolReply {
            text: text::inert_json(&reply.to_string()),
            is_error: true,
        }
    }
}

fn find(workspace: &Workspace, given: FindArguments) -> Result<ToolReply> {
    let request = find::Request {
        query: given.query.context("find needs `query`")?,
        paths: given.path.into_iter().filter(|it| it != ".").collect(),
        standing: if given.tests {
            Standing::TestsLevel
        } else {
            Standing::TestsLower
        },
        max: find::DEFAULT_MAX,
        page: given.page.map_or(1, NonZeroUsize::get),
        name_terms: false,
    };
    Ok(ToolReply::page(&find::find(workspace, request)?))
}

fn gs(workspace: &Workspace, given: GsArguments) -> Result<ToolReply> {
    let file = given.file_path.context("gs needs `file_path`")?;
    let view = match &given.view {
        Some(view) => gs::View::from_str(view, true)
            .map_err(|_| anyhow!("`view` must be full, symbols, imports, importers or callers"))?,
        None => gs::View::default(),
    };
    let symbols = given.symbol.unwrap_or_default();
    let symbols = symbols.split(',').filter(|name| !name.trim().is_empty());
    let request = gs::Request {
        file,
        symbols: symbols.map(str::to_owned).collect(),
        matching: given.r#match,
        view,
        is_for_a_page: true,
    };
    Ok(ToolReply::page(&gs::gs(workspace, request)?))
}

fn trace(workspace: &Workspace, given: TraceArguments) -> Result<ToolReply> {
    let request = trace::Request {
        names: given.symbols,
        diff: given.diff,
        depth: given.depth,
        budget: given.budget.unwrap_or(trace::DEFAULT_BUDGET),
    };
    Ok(ToolReply::page(&trace::trace(workspace, &request)?))
}

fn why(workspace: &Workspace, given: WhyArguments) -> Result<ToolReply> {
    let file = given.file_path.context("why needs `file_path`")?;
    Ok(ToolReply::page(&why::why(
        workspace,
        &file,
        given.symbol.as_deref(),
    )?))
}

fn kb_search(workspace: &Workspace, given: SearchArguments) -> Result<ToolReply> {
    let request = search::Request {
        query: given.query.context("kb_search needs `query`")?,
        max: search::DEFAULT_MAX,
        seen: Vec::new(),
    };
    Ok(ToolReply::page(&search::search(workspace, &request)?))
}

fn kb_lookup(workspace: &Workspace, given: LookupArguments) -> Result<ToolReply> {
    let path = given.path.context("kb_lookup needs `path`")?;
    let found = lookup::lookup(workspace, &path, given.symbol.as_deref())?;
    Ok(ToolReply::page(&found))
}

fn kb_show(workspace: &Workspace, given: OneNoteArguments) -> Result<ToolReply> {
    let id = given.id.context("kb_show needs `id`")?;
    Ok(ToolReply::page(&show::show(workspace, &id)?))
}

fn kb_diff(workspace: &Workspace, given: OneNoteArguments) -> Result<ToolReply> {
    let id = given.id.context("kb_diff needs `id`")?;
    Ok(ToolReply::page(&diff::diff(workspace, &id)?))
}

fn kb_write(workspace: &Workspace, given: WriteArguments) -> Result<ToolReply> {
    let forms = [given.notes.map(Value::from), given.spec, given.specs];
    let mut forms = forms.into_iter().flatten();
    let first = forms.next();
    if forms.next().is_some() {
        bail!("give `notes`, `spec` or `specs`, and only one");
    }
    let specs = match first {
        None => return Ok(ToolReply::success(write::GUIDE.to_owned())),
        // Models sometimes send an object as its JSON text.
        Some(Value::String(text)) => write::parse_specs(text.as_bytes())?,
        Some(specs) => specs,
    };
    let request = write::Request {
        specs,
        reuse: Reuse {
            into: given.into,
            is_new: given.is_new,
            force: false,
        },
        is_private: given.private,
        dry_run: false,
    };
    let who = given.session.map(|session| Who::new(session, given.agent));
    let written = session::write_notes(workspace, &request, who)?;
    Ok(ToolReply {
        text: text::inert_json(&json_of(&written)?.to_string()),
        is_error: written.written == 0 && written.errors > 0,
    })
}

/// A batch gets a result for each note. A single note gets its own, or an error.
fn json_of(written: &Written) -> Result<Value> {
    if written.is_batch {
        let mut reply = json!(written);
        reply["status"] = json!("batch");
        return Ok(reply);
    }
    if written.errors > 0 {
        bail!("{}", written.to_string().trim_end());
    }
    let mut reply = json!(written.results[0].outcome);
    if let Some(coverage) = &written.coverage {
        reply["coverage"] = json!(coverage);
    }
    Ok(reply)
}

fn kb_verify(workspace: &Workspace, given: VerifyArguments) -> Result<ToolReply> {
    let request = verify::Request {
        id: given.id.context("kb_verify needs `id`")?,
        paths: given.path.into_iter().collect(),
        symbols: given.symbol.into_iter().collect(),
        claims: Vec::new(),
    };
    Ok(ToolReply::page(&session::verify_note(
        workspace, &request, None,
    )?))
}

fn kb_status(workspace: &Workspace, given: StatusArguments) -> Result<ToolReply> {
    let status = status::for_programs(workspace, &given.paths)?;
    Ok(ToolReply::success(status.json()?))
}

fn kb_repair(workspace: &Workspace, given: RepairArguments) -> Result<ToolReply> {
    let request = repair::Request {
        ids: given.id.into_iter().collect(),
        path: given.path,
        offset: given.offset,
        limit: repair::DEFAULT_LIMIT,
    };
    Ok(ToolReply::page(&repair::repair(workspace, &request)?))
}

fn kb_repair_aliases(workspace: &Workspace, given: RepairAliasesArguments) -> Result<ToolReply> {
    let limit = given
        .limit
        .map_or(repair_aliases::DEFAULT_LIMIT, NonZeroUsize::get);
    let review = repair_aliases::review(workspace, given.offset, limit)?;
    Ok(ToolReply::page(&review))
}
