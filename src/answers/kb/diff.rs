//! `kb diff`: what changed in the code under a note since each claim was verified.

use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Write};

use anyhow::Result;
use serde::Serialize;
use similar::TextDiff;

use super::excerpt::{heading, withdrawal};
use super::note_by_id;
use crate::answers::{Answer, NotFound, Workspace};
use crate::notebook::{
    Checker, Claim, FileVersion, LiveLabels, Stamp, State, Verdict, committed_source,
};
use crate::repo::{Repo, RepoPath};
use crate::text;

const PAGE_BYTES: usize = 8000;
const LINE_BYTES: usize = 300;
const CONTEXT_LINES: usize = 2;

#[derive(Serialize)]
pub struct Diff {
    id: String,
    claims: Vec<ClaimDiff>,
    #[serde(skip)]
    heading: String,
    #[serde(skip)]
    live: LiveLabels,
}

#[derive(Serialize)]
struct ClaimDiff {
    claim: String,
    #[serde(flatten)]
    verdict: Verdict,
    /// Empty if its code is the same; `None` if the verified text cannot be had.
    diff: Option<String>,
    #[serde(skip)]
    is_fenced: bool,
}

pub fn diff(workspace: &Workspace, id: &str) -> Result<Diff> {
    let notes = workspace.notes()?;
    let checker = workspace.checker();
    let note = note_by_id(&notes, id)?;
    if let Some(withdrawal) = withdrawal(note) {
        anyhow::bail!(NotFound(format!(
            "{} is {withdrawal}, so it claims nothing to compare",
            note.id
        )));
    }
    let report = checker.report(note);
    let mut differ = Differ::new(workspace, usize::MAX);
    let claims = report.claims.iter().map(|(claim, verdict)| ClaimDiff {
        claim: claim.part.to_string(),
        verdict: verdict.clone(),
        diff: differ.of(claim, verdict, &checker),
        is_fenced: is_fenced(workspace.repo(), verdict),
    });
    Ok(Diff {
        id: note.id.clone(),
        claims: claims.collect(),
        heading: heading(note),
        live: report.live_labels(),
    })
}

/// Finds each verified text once.
pub struct Differ<'a> {
    workspace: &'a Workspace,
    /// By path and stamped hash.
    verified: HashMap<(RepoPath, String), Option<FileVersion>>,
    git_searches_left: usize,
}

impl<'a> Differ<'a> {
    pub fn new(workspace: &'a Workspace, git_searches: usize) -> Differ<'a> {
        Differ {
            workspace,
            verified: HashMap::new(),
            git_searches_left: git_searches,
        }
    }

    /// Empty if the claim's code is the same; `None` if the verified text cannot be had.
    pub fn of(&mut self, claim: &Claim, verdict: &Verdict, checker: &Checker) -> Option<String> {
        if (verdict.state == State::Unverified && !verdict.is_merged)
            || (verdict.state.is_trusted() && verdict.findings.is_empty())
        {
            return Some(String::new());
        }
        let (path, stamp) = RepoPath::new(claim.path).zip(claim.stamp())?;
        let repo = self.workspace.repo();
        if is_fenced(repo, verdict) {
            return None;
        }
        let key = (path.clone(), stamp.hash.clone());
        if !self.verified.contains_key(&key) {
            let found = self.find_verified(&path, stamp);
            self.verified.insert(key.clone(), found);
        }
        let then = self.verified[&key].as_ref()?;
        let now = verdict.place().and_then(|place| checker.source(&place));
        Some(changes(claim, verdict, then, now.as_deref()))
    }

    fn find_verified(&mut self, path: &RepoPath, stamp: &Stamp) -> Option<FileVersion> {
        let repo = self.workspace.repo();
        if let Some(copy) = self.workspace.notebook.verified_copy(stamp) {
            return Some(FileVersion::new(repo, path.clone(), copy));
        }
        self.git_searches_left = self.git_searches_left.checked_sub(1)?;
        committed_source(repo, path, stamp)
    }
}

fn is_fenced(repo: &Repo, verdict: &Verdict) -> bool {
    RepoPath::new(&verdict.path)
        .iter()
        .chain(&verdict.moved_to)
        .any(|path| repo.is_fenced(&repo.absolute(path)))
}

fn changes(
    claim: &Claim,
    verdict: &Verdict,
    then: &FileVersion,
    now: Option<&FileVersion>,
) -> String {
    let names: BTreeSet<&str> = if verdict.state.is_trusted() {
        verdict
            .findings
            .iter()
            .map(|it| it.symbol.as_str())
            .collect()
    } else {
        defined_names(&claim.symbols, then).unwrap_or_default()
    };
    if names.is_empty() {
        return hunks(&numbered(Some(then), None), &numbered(now, None));
    }
    names
        .into_iter()
        .map(|name| {
            hunks(
                &numbered(Some(then), Some(name)),
                &numbered(now, Some(name)),
            )
        })
        .collect()
}

/// The definitions that `symbols` mean in a file; `None` if one of them means none.
fn defined_names<'a>(symbols: &[&str], source: &'a FileVersion) -> Option<BTreeSet<&'a str>> {
    let mut names = BTreeSet::new();
    for symbol in symbols {
        let meant = source.fingerprints()?.named(symbol);
        if meant.is_empty() {
            return None;
        }
        names.extend(meant);
    }
    Some(names)
}

struct DiffLine<'a> {
    number: u32,
    /// What is compared, so that a change within a masked value shows as a change.
    written: &'a str,
    shown: String,
}

/// The lines of a symbol, or of the whole file.
fn numbered<'a>(source: Option<&'a FileVersion>, symbol: Option<&str>) -> Vec<DiffLine<'a>> {
    let Some(text) = source.and_then(FileVersion::text) else {
        return Vec::new();
    };
    let definitions = symbol.map(|name| {
        source
            .and_then(|it| it.fingerprints()?.get(name))
            .map_or(&[][..], |it| &it.definitions)
    });
    let mut lines = Vec::new();
    for ((number, written), shown) in (1..).zip(text.lines()).zip(text.shown_whole().split('\n')) {
        let is_wanted = definitions.is_none_or(|all| {
            all.iter()
                .any(|it| (it.first_line..=it.last_line).contains(&number))
        });
        if is_wanted {
            lines.push(DiffLine {
                number,
                written,
                shown: text::clip(shown, LINE_BYTES).into_owned(),
            });
        }
    }
    lines
}

fn hunks(old: &[DiffLine], new: &[DiffLine]) -> String {
    let old_lines: Vec<&str> = old.iter().map(|line| line.written).collect();
    let new_lines: Vec<&str> = new.iter().map(|line| line.written).collect();
    let diff = TextDiff::from_slices(&old_lines, &new_lines);
    let mut out = String::new();
    for group in diff.grouped_ops(CONTEXT_LINES) {
        let _ = writeln!(
            out,
            "@@ -{} +{} @@",
            line_number(old, group[0].old_range().start),
            line_number(new, group[0].new_range().start)
        );
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let _ = match (change.old_index(), change.new_index()) {
                (Some(at), None) => writeln!(out, "-{}", old[at].shown),
                (None, Some(at)) => writeln!(out, "+{}", new[at].shown),
                (_, at) => writeln!(out, " {}", at.map_or("", |at| &new[at].shown)),
            };
        }
    }
    text::inert(&out)
}

fn line_number(side: &[DiffLine], at: usize) -> u32 {
    side.get(at).or(side.last()).map_or(0, |line| line.number)
}

/// As many whole lines of `diff` as fit in `allowance` bytes.
fn write_within(f: &mut fmt::Formatter<'_>, diff: &str, allowance: usize) -> fmt::Result {
    if diff.len() <= allowance {
        return f.write_str(diff);
    }
    let fitting = &diff[..diff.floor_char_boundary(allowance)];
    let (kept, rest) = diff.split_at(fitting.rfind('\n').map_or(0, |at| at + 1));
    let left_out = text::count(rest.lines().count(), "line");
    writeln!(f, "{kept}… {left_out} left out: --json has them")
}

impl Answer for Diff {}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.heading)?;
        for label in self.live.iter() {
            writeln!(f, "{label}")?;
        }
        let distinct: BTreeSet<&str> = self
            .claims
            .iter()
            .filter_map(|it| it.diff.as_deref())
            .filter(|diff| !diff.is_empty())
            .collect();
        let allowance = PAGE_BYTES / distinct.len().max(1);
        let mut shown = BTreeSet::new();
        for ClaimDiff {
            claim,
            verdict,
            diff,
            is_fenced,
        } in &self.claims
        {
            writeln!(f, "{}: {verdict}", text::one_line(claim))?;
            match diff.as_deref() {
                None if *is_fenced => {
                    writeln!(f, "The user's client settings deny this file to agents.")?
                }
                None => writeln!(
                    f,
                    "The verified text is neither kept here nor in git; read the code as it is now."
                )?,
                Some("") => {}
                Some(diff) if shown.contains(diff) => writeln!(f, "The same change as above.")?,
                Some(diff) => {
                    shown.insert(diff);
                    write_within(f, diff, allowance)?;
                }
            }
        }
        if self
            .claims
            .iter()
            .any(|it| it.verdict.state > State::Intact)
        {
            writeln!(
                f,
                "If the note still holds: coldstart kb verify {}",
                self.id
            )?;
        }
        Ok(())
    }
}
