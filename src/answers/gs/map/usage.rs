//! Which of a part's symbols the most other files use. Resolving every use would take far longer
//! than a map is worth, so files are counted by the names that they call or import.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::parts::{Part, is_source};
use crate::answers::gs::name_filter::NameFilter;
use crate::index::{Field, FileId, Index, keys};
use crate::lang::{self, Kind, Symbol};
use crate::text;

const MAX_NAME_BYTES: usize = 60;

struct Used {
    name: String,
    files: usize,
    lines: u32,
}

/// For each part, in order.
pub fn most_used(
    index: &Index,
    parts: &[Part],
    filter: &NameFilter,
    most: usize,
) -> Vec<Vec<String>> {
    // In a folder of tests, the tests are what is asked about.
    let has_source = parts.iter().any(|part| part.source_files > 0);
    let of_part = parts.par_iter().map(|part| {
        let files = part.files.par_iter();
        let code =
            files.filter(|&&it| is_source(index, it) || (!has_source && index.role(it).is_code));
        let mut all: Vec<Used> = code
            .flat_map_iter(|&file| symbols_of(index, file, filter))
            .collect();
        all.sort_by(|a, b| {
            (Reverse((a.files, a.lines)), &a.name).cmp(&(Reverse((b.files, b.lines)), &b.name))
        });
        let mut names = Vec::new();
        for used in all {
            if names.len() < most && !names.contains(&used.name) {
                names.push(used.name);
            }
        }
        names
    });
    of_part.collect()
}

fn symbols_of(index: &Index, file: FileId, filter: &NameFilter) -> Vec<Used> {
    let mut symbols = index.symbols(file);
    symbols.retain(|it| {
        let is_definition = !it.kind.is_outline() && it.kind != Kind::Module;
        let is_outermost = it.owner().is_none() || it.kind.is_type();
        is_definition
            && is_outermost
            && keys::is_nameable(it)
            && it.qualified.len() <= MAX_NAME_BYTES
            && filter.admits(&it.qualified)
    });
    let module = lang::module_name(index.path(file));
    let package = index
        .path(file)
        .folder()
        .rsplit('/')
        .next()
        .unwrap_or_default();
    let mut importers: Vec<FileId> = index.files_with(Field::Imports, module).collect();
    importers.extend(index.files_with(Field::Imports, package));
    importers.sort_unstable();
    let mut all = Vec::new();
    for symbol in &symbols {
        let files = count_users(index, file, symbol, &importers);
        // Many files have a `logger` of their own.
        if symbol.kind.is_value() && (files == 0 || definers(index, symbol.name()) > 1) {
            continue;
        }
        all.push(Used {
            name: symbol.qualified.clone(),
            files,
            lines: symbol.last_line - symbol.first_line,
        });
    }
    all
}

fn definers(index: &Index, name: &str) -> usize {
    let files = index.unordered_postings(Field::Symbols, name);
    files.filter(|&(it, _)| index.role(it).is_code).count()
}

/// A name that may mean something else counts only in files that import this one's module, or lie
/// beside it.
fn count_users(index: &Index, file: FileId, symbol: &Symbol, importers: &[FileId]) -> usize {
    if symbol.is_private {
        return 0;
    }
    let name = symbol.name();
    let mut users: Vec<FileId> = index.files_with(Field::Calls, name).collect();
    users.extend(index.files_with(Field::Imports, name));
    users.sort_unstable();
    users.dedup();
    users.retain(|&it| it != file && !index.role(it).is_test);
    let is_only_one = definers(index, name) <= 1;
    let is_distinct =
        (symbol.kind.is_type() && symbol.owner().is_none()) || text::is_code_shaped(name);
    if !(is_only_one && is_distinct) {
        let folder = index.path(file).folder();
        users
            .retain(|it| importers.binary_search(it).is_ok() || index.path(*it).folder() == folder);
    }
    users.len()
}
