//! `kb check --format github`: each finding as a workflow command, which GitHub Actions shows on the
//! lines that changed.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::{Blame, Checked, FailOn, Flags, Request, Sort, check_with};
use crate::answers::kb::annotation::{Annotation, Level, from_the_top};
use crate::answers::kb::differ::{self, Differ, LineRange};
use crate::answers::kb::excerpt::short;
use crate::answers::{Answer, Exit, Workspace};
use crate::notebook::{Claim, Note, Verdict};
use crate::repo::RepoPath;

const TEXT_BYTES: usize = 500;
const GIT_SEARCHES: usize = 100;
const FILES_OF_AN_ABSENCE: usize = 3;

#[derive(Serialize)]
pub struct Annotated {
    #[serde(flatten)]
    checked: Checked,
    #[serde(skip)]
    annotations: Vec<Annotation>,
}

struct Annotator<'a> {
    workspace: &'a Workspace,
    differ: Differ<'a>,
    fail_on: FailOn,
    annotations: Vec<Annotation>,
}

pub fn annotate(workspace: &Workspace, request: &Request) -> Result<Annotated> {
    let mut annotator = Annotator {
        workspace,
        differ: Differ::new(workspace, GIT_SEARCHES),
        fail_on: request.fail_on,
        annotations: Vec::new(),
    };
    let checked = check_with(workspace, request, |note, flags, blame| {
        annotator.add(note, flags, blame)
    })?;
    let mut annotations = annotator.annotations;
    annotations.sort_by_key(|annotation| annotation.level);
    Ok(Annotated {
        checked,
        annotations,
    })
}

impl Annotator<'_> {
    fn add(&mut self, note: &Note, flags: &Flags, blame: &Blame) {
        let advice = format!(
            "`coldstart kb repair {}` shows how to confirm or correct it.",
            note.id
        );
        for (claim, verdict) in &flags.claims {
            let is_broken = flags.is_broken && verdict.is_broken;
            let says = if claim.text.is_empty() {
                note.gist().unwrap_or_default()
            } else {
                claim.text
            };
            let mut message = format!(
                "{}: {verdict}\nThe note says: {}",
                claim.part,
                short(says, TEXT_BYTES)
            );
            let mut file = None;
            let mut lines = None;
            if flags.sort != Sort::Unchecked {
                file = changed_file(verdict);
                lines = file
                    .as_ref()
                    .and_then(|it| self.changed_lines(claim, verdict, it, blame));
                message += &format!("\n{advice}");
            }
            self.push(note, flags.sort, is_broken, file.as_ref(), lines, message);
        }
        for check in &flags.live {
            let says = short(note.gist().unwrap_or_default(), TEXT_BYTES);
            let message = format!("{}\nThe note says: {says}", check.label);
            if check.broken_by.is_empty() {
                self.push(note, flags.sort, false, None, None, message.clone());
            }
            for path in check.broken_by.iter().take(FILES_OF_AN_ABSENCE) {
                let lines = self.line_with_a_term(note, path).map(|line| line..=line);
                self.push(
                    note,
                    flags.sort,
                    check.is_broken,
                    Some(path),
                    lines,
                    format!("{message}\n{advice}"),
                );
            }
        }
    }

    fn push(
        &mut self,
        note: &Note,
        sort: Sort,
        is_broken: bool,
        file: Option<&RepoPath>,
        lines: Option<LineRange>,
        message: String,
    ) {
        let (level, what) = match sort {
            Sort::Stale => {
                let fails = self.fail_on.fails(is_broken);
                let what = if is_broken {
                    "Broken note"
                } else {
                    "Note on changed code"
                };
                (if fails { Level::Error } else { Level::Warning }, what)
            }
            Sort::Affected => (Level::Notice, "Note on code that rests on this"),
            Sort::Unchecked => (Level::Notice, "Note that could not be checked"),
        };
        let repo = self.workspace.repo();
        self.annotations.push(Annotation {
            level,
            file: file.map(|path| from_the_top(repo, path)),
            lines,
            title: format!("{what}: {}", note.id),
            message,
        });
    }

    /// Those that the change set edited, or else those that differ from what was verified.
    fn changed_lines(
        &mut self,
        claim: &Claim,
        verdict: &Verdict,
        file: &RepoPath,
        blame: &Blame,
    ) -> Option<LineRange> {
        let now = blame.checker.source(file)?;
        let before = blame.version_before(file).ok().flatten();
        if let Some(lines) = before.and_then(|it| differ::changed_lines(claim, verdict, &it, &now))
        {
            return Some(lines);
        }
        let verified = self.differ.verified_version(claim, verdict, file);
        let lines = verified.and_then(|it| differ::changed_lines(claim, verdict, &it, &now));
        lines.or_else(|| differ::present_lines(claim, verdict, &now))
    }

    fn line_with_a_term(&self, note: &Note, path: &RepoPath) -> Option<u32> {
        let text = self.workspace.repo().text(path)?.to_lowercase();
        let terms = note.scope_terms().map(|term| term.trim().to_lowercase());
        let first = terms.filter_map(|term| text.find(&term)).min()?;
        Some(text[..first].matches('\n').count() as u32 + 1)
    }
}

fn changed_file(verdict: &Verdict) -> Option<RepoPath> {
    let finding = verdict.findings.iter().find(|it| it.unchecked.is_none());
    finding
        .and_then(|it| it.path.clone())
        .or_else(|| verdict.place())
}

impl Answer for Annotated {
    fn exit(&self) -> Exit {
        self.checked.exit()
    }
}

impl fmt::Display for Annotated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for annotation in &self.annotations {
            writeln!(f, "{annotation}")?;
        }
        writeln!(f, "{}", self.checked.headline())
    }
}
