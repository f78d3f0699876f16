//! `gs`: one file's structure. Its symbols and their callers, what it imports, and who imports it.

mod locate;
mod outline;
mod page;
mod related;
mod symbols;

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use regex::{Regex, RegexBuilder};
use serde::Serialize;

use super::kb::{FileSummary, NoteMention};
use super::{Answer, Workspace};
use crate::history::History;
use crate::index::FileId;
use crate::lang::{Facts, Language};
use crate::links::{Callers, Importers, Imports, Links};
use crate::repo::RepoPath;
pub(super) use locate::file as locate_file;
use related::Related;
use symbols::{Describer, Entry};

const MAX_NOTES: usize = 4;
const MAX_COMPANIONS: usize = 3;
/// From so many files of code on, the default page limits its search.
const LARGE_TREE_FILES: usize = 5000;
const EFFORT_FOR_IMPORTERS: usize = 2000;
const EFFORT_FOR_CALLERS: usize = 5000;

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum View {
    #[default]
    Full,
    Symbols,
    Imports,
    Importers,
    Callers,
}

#[derive(Default)]
pub struct Request {
    pub file: String,
    /// Show the bodies of these, and nothing of the rest.
    pub symbols: Vec<String>,
    /// Part of a name, `a|b`, or `/regex/`.
    pub matching: Option<String>,
    pub view: View,
    /// A page shows only a few callers of each symbol, so in a large tree not all need be found.
    pub is_for_a_page: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Structure {
    path: RepoPath,
    lines: usize,
    /// Whether its symbols could be read.
    parsed: bool,
    /// Some of its bytes did not decode.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    not_utf8: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<FileSummary>,
    /// Flows and lessons.
    notes: Vec<NoteMention>,
    symbols: Vec<Entry>,
    imports: Vec<RepoPath>,
    external_imports: Vec<String>,
    importers: Vec<RepoPath>,
    related: Vec<Related>,
    edited_together: Vec<Companion>,
    /// Why a symbol that was asked for is not shown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    not_found: Vec<String>,
    /// How many files were not looked into.
    #[serde(skip)]
    unread_importers: usize,
    #[serde(skip)]
    unread_callers: usize,
    #[serde(skip)]
    further_notes: usize,
    #[serde(skip)]
    language: Option<Language>,
    #[serde(skip)]
    request: Request,
}

#[derive(Serialize)]
struct Companion {
    path: RepoPath,
    /// How many commits changed both files.
    commits: usize,
}

pub fn gs(workspace: &Workspace, request: Request) -> Result<Structure> {
    let pattern = request.matching.as_deref().map(name_pattern).transpose()?;
    let is_match = |name: &str| {
        pattern
            .as_ref()
            .is_none_or(|pattern| pattern.is_match(name))
    };
    let index = workspace.index_for_query()?;
    let file = locate_file(workspace, index, &request.file)?;
    let (path, links) = (index.path(file), &Links::new(index));
    let (facts, text) = (&links.facts(file), &index.text(file));
    let (mut chosen, not_found) = symbols::chosen(facts, &request.symbols, path)?;
    chosen.retain(|&number| is_match(&facts.symbol(number).qualified));

    let wants = |views: &[View]| request.view == View::Full || views.contains(&request.view);
    let is_whole = request.view == View::Full && request.symbols.is_empty();
    let is_hurried = is_whole
        && request.is_for_a_page
        && pattern.is_none()
        && index.count_files(|role, _| role.is_code) >= LARGE_TREE_FILES;
    let own_facts: &Facts = facts;
    let (mut imports, mut shared, mut importers, mut callers): (Imports, _, Importers, Callers) =
        Default::default();
    rayon::in_place_scope(|scope| {
        if wants(&[View::Imports]) {
            scope.spawn(|_| imports = Links::new(index).imports(file));
        }
        if is_whole {
            scope.spawn(|_| shared = related::shared_tokens(index, own_facts, text));
        }
        if wants(&[View::Importers, View::Callers]) {
            links
                .budget
                .allow(is_hurried.then_some(EFFORT_FOR_IMPORTERS));
            importers = links.importers(file);
        }
        if wants(&[View::Callers]) {
            links.budget.allow(is_hurried.then_some(EFFORT_FOR_CALLERS));
            callers = links.callers(file, &chosen, &importers);
        }
    });
    let calling = callers.of.values().flatten().map(|caller| caller.file);
    let known = importers
        .files
        .iter()
        .chain(&importers.unread)
        .chain(&imports.files)
        .copied();
    let mut related =
        related::related(index, shared, &calling.chain(known).chain([file]).collect());
    related.retain(|it| is_match(&it.token) || is_match(it.path.as_str()));

    let paths = |files: BTreeSet<FileId>| {
        let mut files: Vec<FileId> = files
            .into_iter()
            .filter(|&file| is_match(index.path(file).as_str()))
            .collect();
        files.sort_by_key(|&file| (index.role(file).is_secondary(), index.path(file)));
        files
            .into_iter()
            .map(|file| index.path(file).clone())
            .collect()
    };
    let mut describer = Describer {
        index,
        links,
        path,
        facts,
        text,
        callers: &mut callers,
    };
    let describe = if request.symbols.is_empty() {
        Describer::entry
    } else {
        Describer::entry_with_body
    };
    let checker = workspace.checker();
    let notes = workspace.notes_on([path], &checker);
    let about = NoteMention::about(path, &notes, &checker);
    Ok(Structure {
        path: path.clone(),
        lines: text.lines().count(),
        parsed: index.language(file).is_some_and(Language::has_symbols) && !facts.is_unread,
        not_utf8: text.had_errors,
        note: FileSummary::of(path, &notes, &checker, None),
        notes: about
            .iter()
            .take(MAX_NOTES)
            .map(|note| NoteMention::of(note, &checker))
            .collect(),
        symbols: chosen
            .into_iter()
            .map(|number| describe(&mut describer, number))
            .collect(),
        imports: paths(imports.files),
        external_imports: imports
            .external
            .into_iter()
            .filter(|name| is_match(name))
            .collect(),
        unread_importers: importers.unread.len(),
        unread_callers: callers.unread_files,
        importers: paths(importers.files),
        related,
        edited_together: if is_whole {
            companions(workspace, path)
        } else {
            Vec::new()
        },
        not_found,
        further_notes: about.len().saturating_sub(MAX_NOTES),
        language: index.language(file),
        request,
    })
}

fn companions(workspace: &Workspace, path: &RepoPath) -> Vec<Companion> {
    let history = History::updated(workspace.repo(), workspace.cache());
    let others = history
        .edited_with(path)
        .1
        .into_iter()
        .filter(|&(other, commits)| commits > 1 && workspace.repo().is_file(other));
    others
        .take(MAX_COMPANIONS)
        .map(|(other, commits)| Companion {
            path: other.clone(),
            commits,
        })
        .collect()
}

fn name_pattern(typed: &str) -> Result<Regex> {
    let source = match typed
        .strip_prefix('/')
        .and_then(|rest| rest.strip_suffix("/i").or(rest.strip_suffix('/')))
    {
        Some(regex) => regex.to_owned(),
        None => typed
            .split('|')
            .map(regex::escape)
            .collect::<Vec<_>>()
            .join("|"),
    };
    RegexBuilder::new(&source)
        .case_insensitive(true)
        .build()
        .context("--match is not a usable pattern; give part of a name, a|b or /regex/")
}

impl Answer for Structure {}
