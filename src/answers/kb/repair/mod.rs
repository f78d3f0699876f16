//! `kb repair`: the notes that need an agent's attention, a page at a time. It writes nothing,
//! because only someone who reads the code can say what is true.

mod gaps;

use std::cmp::Reverse;
use std::fmt;

use anyhow::{Result, bail};
use serde::Serialize;

use super::differ::{Differ, changed_files};
use super::excerpt::{heading, withdrawal};
use super::note_by_id;
use super::unsettled::{Limits, Page, Unsettled};
use crate::answers::{Answer, NotFound, Workspace};
use crate::notebook::{Checker, Note, NoteType, Notes, Report, State};
use crate::repo::RepoPath;
use crate::text::{count, shell_word};

pub const DEFAULT_LIMIT: usize = 8;
const FINDINGS_SHOWN: usize = 20;
const RECALL_DAYS: i64 = 30;
const LIMITS: Limits = Limits {
    page: 9000,
    text: 2000,
    diff: 1500,
};

pub struct Request {
    /// With none, all the notes.
    pub ids: Vec<String>,
    /// Only those that a change to this file has put in doubt.
    pub path: Option<String>,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Repairs {
    v: u32,
    /// How many notes have a finding.
    notes: usize,
    findings: Vec<gaps::Finding>,
    /// Always empty. The npm tool lists here what it rewrote.
    mechanically_fixed: [(); 0],
    unsettled_total: usize,
    offset: usize,
    unsettled: Vec<UnsettledNote>,
    #[serde(skip)]
    page: String,
    /// The words that ask for the same notes again.
    #[serde(skip)]
    command: String,
}

#[derive(Serialize)]
struct UnsettledNote {
    #[serde(flatten)]
    subject: Subject,
    state: State,
    broken: bool,
    disputed: bool,
    /// How often hooks have recalled it lately.
    recalled: usize,
    claims: Vec<UnsettledClaim>,
    /// A spec, as JSON text.
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

#[derive(Serialize)]
struct UnsettledClaim {
    claim: String,
    text: String,
    label: String,
}

/// The note that a repair is about.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    note: String,
    #[serde(rename = "type")]
    note_type: NoteType,
    title: String,
    note_path: String,
    paths: Vec<String>,
    #[serde(skip)]
    pub heading: String,
}

pub fn repair(workspace: &Workspace, request: &Request) -> Result<Repairs> {
    let notes = workspace.notes()?;
    let checker = workspace.checker();
    let path = request
        .path
        .as_deref()
        .map(|typed| workspace.resolve(typed));
    let path = path.transpose()?;
    let wanted = named(&request.ids, &notes)?;
    let reports: Vec<Report> = wanted.iter().map(|note| checker.report(note)).collect();
    let recalls = workspace.notebook.recalls_within(RECALL_DAYS);
    let recalled = |note: &Note| recalls.get(&note.id).copied().unwrap_or_default();

    let mut due: Vec<Unsettled> = reports.iter().map(Unsettled::of).collect();
    due.retain(|it| !it.is_empty() || it.note().is_disputed());
    due.retain(|it| path.as_ref().is_none_or(|path| concerns(it, path)));
    // The mere surroundings of code change too often to review unasked.
    if request.ids.is_empty() && path.is_none() {
        due.retain(|it| it.is_stale() || it.note().is_disputed());
    }
    due.sort_by_key(|it| {
        Reverse((
            recalled(it.note()),
            it.is_broken(),
            it.note().is_disputed(),
            it.is_stale(),
        ))
    });
    let mut repairs = Repairs {
        v: 1,
        notes: 0,
        findings: Vec::new(),
        mechanically_fixed: [],
        unsettled_total: due.len(),
        offset: request.offset,
        unsettled: Vec::new(),
        page: String::new(),
        command: request.command(path.as_ref()),
    };
    let differ = Differ::new(workspace, usize::MAX);
    let mut page = Page::new(&checker, Some(differ), LIMITS);
    for unsettled in due.iter_mut().skip(request.offset).take(request.limit) {
        if !page.add(unsettled) {
            break;
        }
        let recalled = recalled(unsettled.note());
        let listed = UnsettledNote::of(unsettled, recalled, workspace, &checker);
        repairs.unsettled.push(listed);
    }
    repairs.page = page.finish();
    for note in wanted {
        if path
            .as_ref()
            .is_none_or(|path| note.paths().contains(&path.as_str()))
        {
            let findings = gaps::findings(note, workspace, &checker);
            repairs.notes += usize::from(!findings.is_empty());
            repairs.findings.extend(findings);
        }
    }
    Ok(repairs)
}

fn named<'a>(ids: &[String], notes: &'a Notes) -> Result<Vec<&'a Note>> {
    if ids.is_empty() {
        return Ok(notes.active().collect());
    }
    let mut named: Vec<&Note> = Vec::new();
    for id in ids {
        let note = note_by_id(notes, id)?;
        if let Some(withdrawal) = withdrawal(note) {
            let id = &note.id;
            bail!(NotFound(format!(
                "{id} is {withdrawal}, so it needs no repair"
            )));
        }
        if named.iter().all(|earlier| earlier.id != note.id) {
            named.push(note);
        }
    }
    Ok(named)
}

fn concerns(unsettled: &Unsettled, path: &RepoPath) -> bool {
    let mut verdicts = unsettled.claims.iter().map(|(_, verdict)| verdict);
    unsettled.note().paths().contains(&path.as_str())
        || verdicts.any(|verdict| changed_files(verdict).contains(path))
        || unsettled.live.iter().any(|it| it.broken_by.contains(path))
}

impl Request {
    fn command(&self, path: Option<&RepoPath>) -> String {
        let mut command = "coldstart kb repair".to_owned();
        for id in &self.ids {
            command += &format!(" {}", shell_word(id));
        }
        if let Some(path) = path {
            command += &format!(" --path {}", shell_word(path.as_str()));
        }
        command
    }
}

impl Subject {
    pub fn of(note: &Note, workspace: &Workspace) -> Subject {
        let file = workspace.notebook.current_file(note);
        Subject {
            note: note.id.clone(),
            note_type: note.note_type,
            title: note.title.clone(),
            note_path: file
                .strip_prefix(workspace.repo().root())
                .unwrap_or(&file)
                .to_string_lossy()
                .into_owned(),
            paths: note.paths().into_iter().map(str::to_owned).collect(),
            heading: heading(note),
        }
    }
}

impl UnsettledNote {
    fn of(
        unsettled: &Unsettled,
        recalled: usize,
        workspace: &Workspace,
        checker: &Checker,
    ) -> UnsettledNote {
        let note = unsettled.note();
        let claims = unsettled
            .claims
            .iter()
            .map(|(claim, verdict)| UnsettledClaim {
                claim: claim.name(),
                text: claim.text.to_owned(),
                label: verdict.to_string(),
            });
        UnsettledNote {
            subject: Subject::of(note, workspace),
            state: unsettled.report.state(),
            broken: unsettled.report.is_broken(),
            disputed: note.is_disputed(),
            recalled,
            claims: claims.collect(),
            fix: unsettled.spec(checker).map(|spec| spec.to_string()),
        }
    }
}

impl Answer for Repairs {}

impl fmt::Display for Repairs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.unsettled.len();
        if shown > 0 {
            let total = count(self.unsettled_total, "note");
            writeln!(
                f,
                "kb repair: {total} to hold against the code, most recalled first."
            )?;
            f.write_str(&self.page)?;
        }
        let next = self.offset.saturating_add(shown);
        if next < self.unsettled_total {
            return writeln!(
                f,
                "+{} more: run `{}` again once these are settled, or add --offset {next} to pass \
                 over them",
                self.unsettled_total - next,
                self.command
            );
        }
        if self.findings.is_empty() {
            return match (shown, self.unsettled_total) {
                (0, 0) => writeln!(f, "kb repair: nothing to repair."),
                (0, total) => writeln!(f, "kb repair: no more; {total} passed over."),
                _ => Ok(()),
            };
        }
        writeln!(
            f,
            "kb repair: {}. Read each note (`coldstart kb show ID`) and its code, \
             adjust the spec, and send all to `coldstart kb write -` as one list.",
            count(self.findings.len(), "finding")
        )?;
        for finding in self.findings.iter().take(FINDINGS_SHOWN) {
            write!(f, "{finding}")?;
        }
        match self.findings.len().saturating_sub(FINDINGS_SHOWN) {
            0 => Ok(()),
            more => writeln!(f, "+{more} more: run this again once these are written"),
        }
    }
}
