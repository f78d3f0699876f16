//! What a query names outright: a symbol, a file, or the files in the frames of a stack trace.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::Search;
use crate::index::{Field, FileId, Index, Role};
use crate::lang::{Files, Symbol};
use crate::repo::RepoPath;
use crate::text::{self, Tokeniser};

/// A name that more files answer to is ranked like any other word.
const MAX_NAMESAKES: usize = 200;
const MAX_MENTIONS: usize = 200;
/// A bare file name that more files have points at none of them.
const MAX_FILES_OF_A_MENTION: usize = 4;

#[derive(Default)]
pub struct NamedFiles {
    /// The higher, the more surely the whole query means this file.
    tiers: BTreeMap<FileId, u8>,
    pub mentions: BTreeMap<FileId, FileMention>,
    /// The share of the query's text that is taken up by lines of a stack trace, or by paths.
    share: f32,
}

pub struct FileMention {
    /// 1 for a path or the innermost frame, and less for frames further out.
    strength: f32,
    pub lines: Vec<u32>,
}

/// A path in the query, with the files that it may mean.
struct PathInQuery {
    files: Vec<FileId>,
    /// Given by a frame of a stack trace.
    line: Option<u32>,
}

impl NamedFiles {
    pub fn find(index: &Index, search: &Search) -> NamedFiles {
        let mut named = NamedFiles::default();
        let typed = search.query.typed.trim().trim_matches(['`', '"', '\'']);
        if typed.contains('.') {
            named.find_mentions(index, typed);
        }
        if !typed.contains('\n') {
            named.find_definitions(index, typed);
            if typed.contains(['.', '/', '\\']) && !typed.contains(' ') {
                let path = typed.split(':').next().unwrap_or_default();
                for file in files_ending_like(index, path) {
                    named.tiers.insert(file, u8::MAX);
                }
            }
        }
        for &(file, line) in search.routed {
            if search.is_a_url {
                named.tiers.entry(file).or_insert(u8::MAX - 1);
            }
            let unmentioned = FileMention {
                strength: 0.0,
                lines: Vec::new(),
            };
            named
                .mentions
                .entry(file)
                .or_insert(unmentioned)
                .lines
                .push(line);
        }
        named
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.tiers.keys().chain(self.mentions.keys()).copied()
    }

    pub fn decides(&self) -> bool {
        !self.tiers.is_empty()
    }

    pub fn tier(&self, file: FileId) -> u8 {
        self.tiers.get(&file).copied().unwrap_or_default()
    }

    /// A path counts for less in a query that is mostly prose.
    pub fn mention_strength(&self, file: FileId) -> f32 {
        let strength = self.mentions.get(&file).map_or(0.0, |it| it.strength);
        strength * self.share.powi(2).max(0.05)
    }

    fn find_definitions(&mut self, index: &Index, typed: &str) {
        let dotted = Symbol::dotted(&typed.replace("->", ".").replace('\\', "."));
        let (owners, name) = dotted.rsplit_once('.').unwrap_or(("", &dotted));
        let mut files: Vec<FileId> = index.files_with(Field::Symbols, name).collect();
        let is_as_spelt = !files.is_empty();
        if !is_as_spelt && text::is_code_shaped(name) && !name.contains(' ') {
            let term = Tokeniser::default().whole_term(name);
            files = index.files_with(Field::Defines, &term).collect();
        }
        if files.len() > MAX_NAMESAKES {
            if owners.is_empty() {
                return;
            }
            files = index
                .files_with(Field::Symbols, &dotted)
                .take(MAX_NAMESAKES)
                .collect();
        }
        for file in files {
            for symbol in index.symbols(file) {
                let is_named = if is_as_spelt {
                    symbol.name() == name
                } else {
                    is_same_name(symbol.name(), name)
                };
                if is_named
                    && is_owned_by(&symbol, index.path(file), owners)
                    && is_telling(&symbol, name)
                {
                    let best = self.tiers.entry(file).or_default();
                    *best = tier_of(&symbol, index.role(file)).max(*best);
                }
            }
        }
    }

    fn find_mentions(&mut self, index: &Index, typed: &str) {
        let (mut paths, bytes) = paths_in(index, typed);
        self.share = (bytes as f32 / typed.len() as f32).min(1.0);
        // Python prints the innermost frame last.
        if typed.contains("\", line ") {
            paths.reverse();
        }
        let mut depth = 0.0;
        for PathInQuery { files, line } in paths {
            let is_new = files
                .iter()
                .any(|file| !self.mentions.contains_key(file) && !index.role(*file).is_test);
            let nearness = if line.is_some() {
                1.0 / (1.0 + depth)
            } else {
                1.0
            };
            let strength = nearness / files.len() as f32;
            depth += f32::from(is_new && line.is_some());
            for file in files {
                let first = FileMention {
                    strength,
                    lines: Vec::new(),
                };
                let mention = self.mentions.entry(file).or_insert(first);
                mention.lines.extend(line);
            }
        }
    }
}

/// Whatever the case, and whatever sets off their parts.
fn is_same_name(a: &str, b: &str) -> bool {
    a.replace(['_', '-'], "").to_lowercase() == b.replace(['_', '-'], "").to_lowercase()
}

/// What the symbol's own name lacks of the owners may be the file's package or folder.
fn is_owned_by(symbol: &Symbol, path: &RepoPath, owners: &str) -> bool {
    let own_owners = symbol.qualified.rsplit('.').skip(1);
    let mut around = own_owners.chain(path.as_str().rsplit(['/', '.']));
    for owner in owners.rsplit('.').take(2) {
        if !owner.is_empty() && !around.any(|part| is_same_name(part, owner)) {
            return false;
        }
    }
    true
}

/// A heading or a key that is an everyday word says little.
fn is_telling(symbol: &Symbol, name: &str) -> bool {
    !symbol.kind.is_outline() || name.contains(' ') || text::is_code_shaped(name)
}

/// From 1. Each mark outweighs all those after it.
fn tier_of(symbol: &Symbol, role: Role) -> u8 {
    let is_code = !symbol.kind.is_outline();
    let marks = [
        is_code,
        is_code && !role.is_secondary(),
        symbol.local_to.is_none(),
        !symbol.kind.is_value(),
        symbol.has_body,
    ];
    1 + marks
        .into_iter()
        .fold(0, |tier, mark| tier * 2 + u8::from(mark))
}

/// The paths that mean some few files, and how many bytes of the query are paths and frames.
fn paths_in(index: &Index, typed: &str) -> (Vec<PathInQuery>, usize) {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        let package = r"(?:at ([a-z][0-9A-Za-z_.]*)\.[A-Z][^ (]*\()?";
        let path = r"((?-u:[\w@./\\-])*(?-u:\w)\.[a-z]{1,6})(?-u:\b)";
        let line = r#"(?:(?::|", line |:line |\()([0-9]+))?"#;
        Regex::new(&[package, path, line].concat()).expect("a valid pattern")
    });
    let mut paths = Vec::new();
    let mut bytes = 0;
    for found in PATH.captures_iter(typed).take(MAX_MENTIONS) {
        // The JVM gives a package and a file's name.
        let folder = match found.get(1) {
            Some(package) => package.as_str().replace('.', "/") + "/",
            None => String::new(),
        };
        let line: Option<u32> = found.get(3).and_then(|line| line.as_str().parse().ok());
        let files = files_ending_like(index, &(folder + &found[2]));
        let whole = found.get_match();
        if line.is_some() {
            let line_start = typed[..whole.start()].rfind('\n').map_or(0, |at| at + 1);
            let line_end = typed[whole.end()..]
                .find('\n')
                .map_or(typed.len(), |at| whole.end() + at);
            // A frame usually comes with a second line, of source or of arguments.
            bytes += 2 * (line_end - line_start);
        } else if !files.is_empty() {
            bytes += whole.len();
        }
        if (1..=MAX_FILES_OF_A_MENTION).contains(&files.len()) {
            paths.push(PathInQuery { files, line });
        }
    }
    (paths, bytes)
}

/// The files that share the longest ending with a path, which may be from another machine or lack
/// its extension.
fn files_ending_like(index: &Index, written: &str) -> Vec<FileId> {
    let written = text::nfc(written).replace('\\', "/");
    let parts: Vec<&str> = written
        .split('/')
        .filter(|part| !matches!(*part, "" | "." | ".."))
        .collect();
    let Some((name, folders)) = parts.split_last() else {
        return Vec::new();
    };
    let namesakes = index.namesakes(name);
    let endings = namesakes
        .iter()
        .filter_map(|path| shared_ending(path, folders, name));
    let Some(longest) = endings.max() else {
        return Vec::new();
    };
    namesakes
        .into_iter()
        .filter(|path| shared_ending(path, folders, name) == Some(longest))
        .filter_map(|path| index.find(path))
        .collect()
}

/// How many folders the two end with, and one more if those are all of `path`'s. `None` if they
/// cannot be the same file.
fn shared_ending(path: &RepoPath, folders: &[&str], name: &str) -> Option<usize> {
    let own: Vec<&str> = path
        .folder()
        .split('/')
        .filter(|part| !part.is_empty())
        .collect();
    let from_the_end = own.iter().rev().zip(folders.iter().rev());
    let count = from_the_end.take_while(|(a, b)| a == b).count();
    let is_named = path.name() == name || (path.stem() == name && count > 0);
    // One path has to end with the other, or a library's `json/encoder.py` would be ours.
    let is_same_place = count == folders.len() || (count == own.len() && count > 0) || count > 1;
    (is_named && is_same_place).then_some(count + usize::from(count == own.len()))
}
