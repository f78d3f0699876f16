//! The symbols that `gs` shows, each with its callers.

use anyhow::{Result, bail};
use serde::Serialize;

use crate::answers::NotFound;
use crate::answers::routes::ShownRoute;
use crate::answers::uses::OtherUses;
use crate::index::{FileId, Index};
use crate::lang::{Kind, Symbol};
use crate::links::routes::HandledRoute;
use crate::links::{Basis, Caller, Callers, FileFacts, Links, SymbolId};
use crate::repo::{FileText, RepoPath};
use crate::text;

const SIGNATURE_BYTES: usize = 400;
const FEW_FILES: usize = 8;
const MANY_FILES: usize = 150;
const FILES_OF_A_PAGE: usize = 300;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ShownSymbol {
    pub name: String,
    pub kind: Kind,
    #[serde(skip_serializing_if = "String::is_empty")]
    signature: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bases: Vec<String>,
    pub first_line: u32,
    pub last_line: u32,
    /// Those that it handles.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<ShownRoute>,
    /// Certain ones before guesses, and source before tests.
    pub callers: Vec<CallSite>,
    #[serde(flatten)]
    pub other: OtherUses,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// Files that were not looked into call its name.
    #[serde(skip)]
    pub may_have_more: bool,
    #[serde(skip)]
    pub parameters: String,
    #[serde(skip)]
    pub symbol: Symbol,
    #[serde(skip)]
    pub path: RepoPath,
}

#[derive(Serialize)]
pub struct CallSite {
    pub path: RepoPath,
    pub line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    pub guess: bool,
    /// What the call names, if that is a base type's method or another name for the symbol.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    #[serde(skip)]
    pub is_local: bool,
}

/// The numbers of the symbols that `names` mean, or of all without any, and a word on each name
/// that means none.
pub fn chosen(
    facts: &FileFacts,
    names: &[String],
    path: &RepoPath,
) -> Result<(Vec<u32>, Vec<String>)> {
    if names.is_empty() {
        let mut all: Vec<u32> = facts.numbered().map(|(number, _)| number).collect();
        all.sort_by_key(|&number| facts.symbol(number).bytes.start);
        return Ok((all, Vec::new()));
    }
    let mut chosen = Vec::new();
    let mut not_found = Vec::new();
    for name in names {
        let meant = Symbol::meant_by(
            name,
            facts.symbols.iter().map(|symbol| symbol.qualified.as_str()),
        );
        if meant.is_empty() {
            not_found.push(not_defined(name, facts, path));
        }
        for (number, symbol) in facts.numbered() {
            if meant.contains(&symbol.qualified.as_str()) && !chosen.contains(&number) {
                chosen.push(number);
            }
        }
    }
    if chosen.is_empty() {
        bail!(NotFound(not_found.join("\n")));
    }
    Ok((chosen, not_found))
}

fn not_defined(name: &str, facts: &FileFacts, path: &RepoPath) -> String {
    let known = facts
        .symbols
        .iter()
        .flat_map(|symbol| [symbol.name(), &symbol.qualified]);
    let hint = match text::closest(name, known).as_slice() {
        [] => "run gs without --symbol to list what it does".to_owned(),
        near => format!("did you mean {}?", near.join(" or ")),
    };
    text::one_line(&format!("{path} does not define `{name}`; {hint}"))
}

pub fn files_for_each_of(symbols: usize) -> usize {
    (FILES_OF_A_PAGE / symbols.max(1)).clamp(FEW_FILES, MANY_FILES)
}

/// Which symbols are searched for other uses than calls.
#[derive(Clone, Copy, PartialEq)]
pub enum UseSearch {
    None,
    /// Those that would otherwise look unused, each in a few files.
    Uncalled,
    UncalledOnThePage,
    All,
}

pub struct SymbolDescriber<'a, 'index> {
    pub index: &'a Index,
    pub links: &'a Links<'index>,
    pub file: FileId,
    pub path: &'a RepoPath,
    pub facts: &'a FileFacts,
    pub text: &'a FileText,
    pub callers: &'a mut Callers,
    pub search: UseSearch,
    /// For each symbol, where all are searched.
    pub max_files: usize,
}

impl SymbolDescriber<'_, '_> {
    pub fn describe(&mut self, number: u32) -> ShownSymbol {
        let symbol = self.facts.symbol(number);
        let bases = self
            .facts
            .bases
            .iter()
            .filter(|base| symbol.kind.is_type() && base.of == symbol.qualified);
        let id = SymbolId {
            file: self.file,
            number,
        };
        let routes = self.links.routes_to(id.into());
        let mut callers = self.callers.of.remove(&number).unwrap_or_default();
        callers.extend(self.requests(id, &routes));
        ShownSymbol {
            name: symbol.qualified.clone(),
            kind: symbol.kind,
            signature: shortened(&symbol.signature(self.text)),
            bases: bases.filter_map(|base| base.base.leading_path()).collect(),
            first_line: symbol.first_line,
            last_line: symbol.last_line,
            other: self.other_uses(id, &callers, &routes),
            routes: ShownRoute::all(self.index, &routes),
            callers: self.call_sites(callers),
            body: None,
            may_have_more: self.callers.incomplete.contains(&number),
            parameters: shortened(&symbol.parameters(self.text)),
            symbol: symbol.clone(),
            path: self.path.clone(),
        }
    }

    pub fn with_body(&mut self, number: u32) -> ShownSymbol {
        let mut shown = self.describe(number);
        let body = self.text.shown_lines(shown.first_line, shown.last_line);
        shown.body = Some(body.into_owned());
        shown
    }

    fn other_uses(&self, id: SymbolId, callers: &[Caller], routes: &[HandledRoute]) -> OtherUses {
        let is_called = callers
            .iter()
            .any(|it| !self.index.role(it.file).is_test || it.file == self.file);
        let symbol = self.facts.symbol(id.number);
        // A page leaves out what is local, and has a constructor's uses on its class.
        let is_detail = symbol.local_to.is_some() || self.links.is_constructor(self.file, symbol);
        let looks_unused = !is_called && routes.is_empty();
        let max_files = match self.search {
            UseSearch::All if looks_unused => self.max_files,
            UseSearch::All => (self.max_files / 4).max(FEW_FILES),
            UseSearch::Uncalled if looks_unused => FEW_FILES,
            UseSearch::UncalledOnThePage if looks_unused && !is_detail => FEW_FILES,
            _ => return OtherUses::default(),
        };
        let shown = callers.iter().map(|it| (it.file, it.line)).collect();
        OtherUses::of_symbol(self.links, id, &shown, max_files)
    }

    fn requests(&self, id: SymbolId, routes: &[HandledRoute]) -> Vec<Caller> {
        if self.search == UseSearch::None {
            return Vec::new();
        }
        let sites = self.links.requests_to(id.into(), routes).into_iter();
        let callers = sites.map(|site| Caller {
            file: site.file,
            line: site.line,
            within: site.within,
            basis: Basis::Request,
        });
        callers.collect()
    }

    fn call_sites(&self, mut callers: Vec<Caller>) -> Vec<CallSite> {
        let index = self.index;
        callers.sort_by_key(|it| {
            let path = index.path(it.file);
            (
                it.basis != Basis::Resolved,
                path != self.path,
                index.role(it.file).is_secondary(),
                it.basis,
                path,
                it.line,
            )
        });
        callers.iter().map(|it| self.call_site(it)).collect()
    }

    fn call_site(&self, caller: &Caller) -> CallSite {
        let path = self.index.path(caller.file);
        CallSite {
            path: path.clone(),
            line: caller.line,
            within: caller
                .within
                .map(|number| self.name_of(caller.file, number)),
            guess: caller.basis != Basis::Resolved,
            via: match caller.basis {
                Basis::Via(named) => Some(self.name_of(named.file, named.number)),
                Basis::Request => Some("its URL".to_owned()),
                _ => None,
            },
            is_local: path == self.path,
        }
    }

    fn name_of(&self, file: FileId, number: u32) -> String {
        self.links.facts(file).symbol(number).qualified.clone()
    }
}

fn shortened(written: &str) -> String {
    text::one_line(&text::clip(written, SIGNATURE_BYTES))
}
