//! `kb write`: one note or a batch. Good notes land whatever is wrong with the others.

use std::fmt;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;
use serde_json::Value;

use super::excerpt::short;
use super::verify;
use crate::answers::{Answer, Exit, Workspace};
use crate::notebook::write::{Audience, Outcome, Readings, Reuse, Writer, plain};
use crate::notebook::{Catalog, Checker, Notebook};
use crate::text::{self, one_line};

pub const GUIDE: &str = include_str!("../../../templates/write-guide.md");
pub const MAX_INPUT_BYTES: u64 = 32 << 20;
const MAX_BATCH: usize = 10_000;

pub struct Request {
    /// One spec, or a list of them.
    pub specs: Value,
    pub reuse: Reuse,
    /// Keep the notes out of git, although the repository shares.
    pub is_private: bool,
    pub dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Written {
    pub written: usize,
    pub errors: usize,
    pub candidates: usize,
    pub results: Vec<SpecOutcome>,
    dry_run: bool,
    /// A word on the files of the writer's session that still lack a note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<String>,
    #[serde(skip)]
    pub is_batch: bool,
}

#[derive(Serialize)]
pub struct SpecOutcome {
    index: usize,
    label: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// Reads plain lines, or JSON as people save it: with a byte-order mark, comments, trailing commas or a Markdown
/// fence.
pub fn parse_specs(bytes: &[u8]) -> Result<Value> {
    let decoded = text::decode(bytes);
    ensure!(
        !decoded.had_errors,
        "the notes are not UTF-8 text; save them as UTF-8"
    );
    let text = decoded.text;
    ensure!(
        !text.trim().is_empty(),
        "no note was given; `coldstart kb write` with no argument shows the format"
    );
    let fenced = text.trim().strip_prefix("```").and_then(|rest| {
        rest.trim_start_matches(char::is_alphabetic)
            .strip_suffix("```")
    });
    let text = fenced.unwrap_or(&text);
    if plain::is_plain(text) {
        return plain::parse(text);
    }
    text::parse_json(text).map_err(|error| {
        let remedy = if text.contains(':') && !text.contains('"') {
            "It has no quotes, which Windows PowerShell drops from an argument; pipe it to \
             `coldstart kb write -`"
        } else {
            "Give one object, or several in a list"
        };
        anyhow!("the notes are not valid JSON: {error}. {remedy}")
    })
}

pub fn write(workspace: &Workspace, request: &Request, readings: &Readings) -> Result<Written> {
    let specs = request
        .specs
        .as_array()
        .map_or(std::slice::from_ref(&request.specs), Vec::as_slice);
    ensure!(
        !specs.is_empty(),
        "the list of notes is empty; give at least one"
    );
    ensure!(
        specs.len() <= MAX_BATCH,
        "a batch may hold {MAX_BATCH} notes at most; split it"
    );
    if request.reuse.into.is_some() && specs.len() > 1 {
        bail!(
            "--into names one note, but the batch has {}; give each note that is an update its \
             own \"id\"",
            specs.len()
        );
    }
    let checker = workspace.checker();
    // A write that is refused outright must not leave a new, empty notebook behind.
    if request.dry_run || !workspace.notebook.exists() {
        let rehearsed = run(
            Writer::rehearsal(&workspace.notebook, &checker, &workspace.cwd)?.having_read(readings),
            &checker,
            specs,
            request,
        )?;
        if request.dry_run || rehearsed.written == 0 {
            return Ok(rehearsed);
        }
    }
    let written = run(
        Writer::new(&workspace.notebook, &checker, &workspace.cwd)?.having_read(readings),
        &checker,
        specs,
        request,
    )?;
    if workspace.repo().is_wired() {
        // So that no hook has to make it. If this fails, so does that hook, and it says why.
        let _ = Catalog::open(
            &Notebook::of(workspace.repo()),
            workspace.repo(),
            workspace.cache(),
        );
    }
    Ok(written)
}

fn run(
    mut writer: Writer,
    checker: &Checker,
    specs: &[Value],
    request: &Request,
) -> Result<Written> {
    let mut results = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        let outcome = if verify::is_settlement(spec) {
            let audience = request.is_private.then_some(Audience::Owner);
            Ok(verify::settle(spec, audience, &mut writer, checker))
        } else if request.is_private {
            writer.write_privately(spec, &request.reuse)
        } else {
            writer.write(spec, &request.reuse)
        };
        let outcome = outcome.with_context(|| {
            let number = index + 1;
            format!(
                "stopped at note {number} of {}; those before it were handled",
                specs.len()
            )
        })?;
        let name = ["title", "path", "id"]
            .iter()
            .find_map(|field| spec.get(field)?.as_str())
            .unwrap_or("unnamed");
        results.push(SpecOutcome {
            index,
            label: short(&text::redact(name), 80),
            outcome,
        });
    }
    writer.finish();
    let mut written = 0;
    let mut errors = 0;
    let mut candidates = 0;
    for item in &results {
        match item.outcome {
            Outcome::Written { .. } => written += 1,
            Outcome::Rejected { .. } => errors += 1,
            Outcome::Held { .. } => candidates += 1,
        }
    }
    Ok(Written {
        written,
        errors,
        candidates,
        results,
        dry_run: request.dry_run,
        coverage: None,
        is_batch: request.specs.is_array(),
    })
}

impl Answer for Written {
    fn exit(&self) -> Exit {
        match (self.errors, self.candidates) {
            (0, 0) => Exit::Success,
            (0, _) => Exit::NeedsDecision,
            _ => Exit::Failed,
        }
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = if self.dry_run {
            "kb write (dry run):"
        } else {
            "kb write:"
        };
        for item in &self.results {
            let which = if self.is_batch {
                format!("note {} ({})", item.index + 1, item.label)
            } else {
                "the note".to_owned()
            };
            write_outcome(f, prefix, &which, &item.outcome)?;
        }
        if self.is_batch && self.written < self.results.len() {
            writeln!(
                f,
                "{prefix} {} written, {} rejected, {} held. Send only the others again.",
                self.written, self.errors, self.candidates
            )?;
        }
        if let Some(coverage) = &self.coverage {
            writeln!(f, "{}", one_line(coverage))?;
        }
        Ok(())
    }
}

fn write_outcome(
    f: &mut fmt::Formatter<'_>,
    prefix: &str,
    which: &str,
    outcome: &Outcome,
) -> fmt::Result {
    match outcome {
        Outcome::Written {
            op,
            id,
            private,
            warnings,
        } => {
            writeln!(f, "{prefix} {op} → {id}")?;
            if *private {
                writeln!(f, "  private: it stays out of git until the user shares it")?;
            }
            for warning in warnings {
                writeln!(f, "  warning: {}", one_line(warning))?;
            }
        }
        Outcome::Held {
            candidates,
            message,
        } => {
            writeln!(f, "{prefix} {which} was not written: {message}")?;
            for note in candidates {
                let text = if note.summary.is_empty() {
                    &note.title
                } else {
                    &note.summary
                };
                writeln!(f, "  {}: {}", note.id, short(text, 300))?;
            }
        }
        Outcome::Rejected { problems, .. } => {
            writeln!(f, "{prefix} {which} was not written:")?;
            for problem in problems {
                writeln!(f, "  {problem}")?;
            }
        }
    }
    Ok(())
}
