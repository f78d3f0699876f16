//! `gs`: one file's structure. Its symbols and their callers, what it imports, and who imports it.

mod locate;
mod page;

use anyhow::{Context, Result, bail};
use regex::{Regex, RegexBuilder};
use serde::Serialize;

use super::kb::FileSummary;
use super::{Answer, NotFound, Workspace};
use crate::index::{Caller, FileId, History, Index, Links};
use crate::lang::{Facts, Kind, Language, Symbol};
use crate::repo::RepoPath;
use crate::text;

const MAX_COMPANIONS: usize = 3;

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
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Structure {
    path: RepoPath,
    lines: usize,
    /// Whether the file's language has a grammar.
    parsed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<FileSummary>,
    symbols: Vec<Entry>,
    imports: Vec<RepoPath>,
    external_imports: Vec<String>,
    importers: Vec<RepoPath>,
    edited_together: Vec<Companion>,
    /// Why a symbol that was asked for is not shown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    not_found: Vec<String>,
    #[serde(skip)]
    request: Request,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    name: String,
    kind: Kind,
    first_line: u32,
    last_line: u32,
    /// From other files: source before tests, and certain ones before guesses.
    callers: Vec<CallSite>,
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<String>,
    #[serde(skip)]
    symbol: Symbol,
}

#[derive(Serialize)]
struct Companion {
    path: RepoPath,
    /// How many commits changed both files.
    commits: usize,
}

#[derive(Serialize)]
struct CallSite {
    path: RepoPath,
    line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    within: Option<String>,
    guess: bool,
}

pub fn gs(workspace: &Workspace, request: Request) -> Result<Structure> {
    let pattern = request.matching.as_deref().map(name_pattern).transpose()?;
    let is_match = |name: &str| pattern.as_ref().is_none_or(|pattern| pattern.is_match(name));
    let index = workspace.index()?;
    let file = locate::file(workspace, index, &request.file)?;
    let (path, links) = (index.path(file), Links::new(index));
    let (facts, text) = (links.facts(file), workspace.repo().text(path).unwrap_or_default());
    let (mut symbols, not_found) = chosen_symbols(&facts, &request.symbols, path)?;
    symbols.retain(|symbol| is_match(&symbol.qualified));

    let wants = |views: &[View]| request.view == View::Full || views.contains(&request.view);
    let importers = if wants(&[View::Importers, View::Callers]) { links.importers(file) } else { Default::default() };
    let mut callers = if wants(&[View::Callers]) { links.callers(file, &importers) } else { Default::default() };
    let imports = if wants(&[View::Imports]) { links.imports(file) } else { Default::default() };
    let paths = |files: &mut dyn Iterator<Item = FileId>| {
        let mut files: Vec<FileId> = files.filter(|&file| is_match(index.path(file).as_str())).collect();
        files.sort_by_key(|&file| (is_secondary(index, file), index.path(file)));
        files.into_iter().map(|file| index.path(file).clone()).collect()
    };
    // Overloads share their callers, which are listed under the last: the one with the body.
    let mut entries: Vec<Entry> = (symbols.into_iter().rev())
        .map(|symbol| Entry {
            name: symbol.qualified.clone(),
            kind: symbol.kind,
            first_line: symbol.first_line,
            last_line: symbol.last_line,
            callers: call_sites(index, callers.remove(&symbol.qualified).unwrap_or_default()),
            body: (!request.symbols.is_empty()).then(|| body_of(symbol, &text)),
            symbol: symbol.clone(),
        })
        .collect();
    entries.reverse();
    Ok(Structure {
        path: path.clone(),
        lines: text.lines().count(),
        parsed: Language::of(path).is_some(),
        note: FileSummary::of(path, &workspace.notebook.load().unwrap_or_default(), &workspace.checker(), None),
        symbols: entries,
        imports: paths(&mut imports.files.into_iter()),
        external_imports: imports.external.into_iter().filter(|name| is_match(name)).collect(),
        importers: paths(&mut importers.into_iter()),
        edited_together: if request.view == View::Full && request.symbols.is_empty() {
            companions(workspace, path)
        } else {
            Vec::new()
        },
        not_found,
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
    others.take(MAX_COMPANIONS).map(|(other, commits)| Companion { path: other.clone(), commits }).collect()
}

/// The symbols to show, and a word on each name that means none.
fn chosen_symbols<'a>(facts: &'a Facts, names: &[String], path: &RepoPath) -> Result<(Vec<&'a Symbol>, Vec<String>)> {
    if names.is_empty() {
        return Ok((facts.symbols.iter().collect(), Vec::new()));
    }
    let (mut chosen, mut not_found) = (Vec::new(), Vec::new());
    for name in names {
        let found = facts.symbols_named(name);
        if found.is_empty() {
            let known = facts.symbols.iter().flat_map(|symbol| [symbol.name(), &symbol.qualified]);
            let hint = match text::closest(name, known).as_slice() {
                [] => "run gs without --symbol to list what it does".to_owned(),
                near => format!("did you mean {}?", near.join(" or ")),
            };
            not_found.push(text::one_line(&format!("{path} does not define `{name}`; {hint}")));
        }
        chosen.extend(found.into_iter().filter(|symbol| !chosen.contains(symbol)).collect::<Vec<_>>());
    }
    if chosen.is_empty() {
        bail!(NotFound(not_found.join("\n")));
    }
    Ok((chosen, not_found))
}

fn name_pattern(typed: &str) -> Result<Regex> {
    let source = match typed.strip_prefix('/').and_then(|rest| rest.strip_suffix("/i").or(rest.strip_suffix('/'))) {
        Some(regex) => regex.to_owned(),
        None => typed.split('|').map(regex::escape).collect::<Vec<_>>().join("|"),
    };
    RegexBuilder::new(&source)
        .case_insensitive(true)
        .build()
        .context("--match is not a usable pattern; give part of a name, a|b or /regex/")
}

fn body_of(symbol: &Symbol, text: &str) -> String {
    let lines = text.lines().take(symbol.last_line as usize).skip(symbol.first_line as usize - 1);
    text::redact(&lines.collect::<Vec<_>>().join("\n")).into_owned()
}

fn call_sites(index: &Index, mut callers: Vec<Caller>) -> Vec<CallSite> {
    callers.sort_by_key(|caller| {
        (is_secondary(index, caller.file), caller.is_guess, index.path(caller.file), caller.line)
    });
    let site = |caller: Caller| CallSite {
        path: index.path(caller.file).clone(),
        line: caller.line,
        within: caller.within,
        guess: caller.is_guess,
    };
    callers.into_iter().map(site).collect()
}

fn is_secondary(index: &Index, file: FileId) -> bool {
    let role = index.role(file);
    role.is_test || role.is_doc || role.is_derived
}

impl Answer for Structure {}
