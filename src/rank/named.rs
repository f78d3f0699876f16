//! What a query names outright: a symbol, a file, or the files in the frames of a stack trace.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::index::Query;
use crate::index::{Field, FileId, Index};
use crate::lang::{Files, Symbol};

/// A name that more files answer to is ranked like any other word.
const MAX_NAMESAKES: usize = 200;
const MAX_MENTIONS: usize = 200;
/// A bare file name that more files have points at none of them.
const MAX_FILES_OF_A_MENTION: usize = 4;

#[derive(Default)]
pub struct Named {
    /// The higher, the more surely the whole query means this file.
    tiers: BTreeMap<FileId, u8>,
    pub mentions: BTreeMap<FileId, Mention>,
    /// The share of the query's text that is taken up by lines of a stack trace, or by paths.
    pub share: f32,
}

pub struct Mention {
    /// 1 for a path or the innermost frame, and less for frames further out.
    pub strength: f32,
    pub lines: Vec<u32>,
}

impl Named {
    pub fn find(index: &Index, query: &Query) -> Named {
        let mut named = Named::default();
        let typed = query.typed.trim().trim_matches(['`', '"', '\'']);
        if typed.contains('.') {
            named.find_mentions(index, typed);
        }
        if !typed.contains('\n') {
            named.find_definitions(index, typed);
            if typed.contains(['.', '/', '\\']) && !typed.contains(' ') {
                let path = typed.split(':').next().unwrap_or_default();
                named.tiers.extend(
                    files_ending_like(index, path)
                        .into_iter()
                        .map(|file| (file, u8::MAX)),
                );
            }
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

    fn find_definitions(&mut self, index: &Index, typed: &str) {
        let dotted = Symbol::dotted(&typed.replace("->", ".").replace('\\', "."));
        let (owners, name) = dotted.rsplit_once('.').unwrap_or(("", &dotted));
        let mut files: Vec<FileId> = index.files_with(Field::Symbols, name).collect();
        let is_as_spelt = !files.is_empty();
        if !is_as_spelt && crate::text::is_code_shaped(name) && !name.contains(' ') {
            files = index
                .files_with(
                    Field::Defines,
                    &crate::text::Tokeniser::default().whole_term(name),
                )
                .collect();
        }
        if files.len() > MAX_NAMESAKES {
            files = index
                .files_with(Field::Symbols, &dotted)
                .take(MAX_NAMESAKES)
                .filter(|_| !owners.is_empty())
                .collect();
        }
        let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        for file in files {
            let is_named = |it: &&Symbol| {
                if is_as_spelt {
                    it.name() == name
                } else {
                    plain(it.name()) == plain(name)
                }
            };
            // What the symbol's own name lacks of the owners may be the file's package or folder.
            let is_owned = |it: &&Symbol| {
                let path = index.path(file).as_str();
                let mut around = it
                    .qualified
                    .rsplit('.')
                    .skip(1)
                    .chain(path.rsplit(['/', '.']));
                owners
                    .rsplit('.')
                    .take(2)
                    .all(|owner| owner.is_empty() || around.any(|part| plain(part) == plain(owner)))
            };
            // A heading or a key that is an everyday word says little.
            let is_telling = |it: &&Symbol| {
                !it.kind.is_outline() || name.contains(' ') || crate::text::is_code_shaped(name)
            };
            let tier = |it: &Symbol| {
                let is_own_code = !index.role(file).is_secondary() && !it.kind.is_outline();
                let marks = [
                    !it.kind.is_outline(),
                    is_own_code,
                    it.local_to.is_none(),
                    !it.kind.is_value(),
                    it.has_body,
                ];
                1 + marks
                    .into_iter()
                    .fold(0, |tier, mark| tier * 2 + u8::from(mark))
            };
            let best = index
                .symbols(file)
                .iter()
                .filter(is_named)
                .filter(is_owned)
                .filter(is_telling)
                .map(tier)
                .max();
            self.tiers.extend(best.map(|tier| (file, tier)));
        }
    }

    fn find_mentions(&mut self, index: &Index, typed: &str) {
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?:at ([a-z][0-9A-Za-z_.]*)\.[A-Z][^ (]*\()?((?-u:[\w@./\\-])*(?-u:\w)\.[a-z]{1,6})(?-u:\b)(?:(?::|", line |:line |\()([0-9]+))?"#)
                .expect("a valid pattern")
        });
        let (mut frames, mut bytes) = (Vec::new(), 0);
        for found in PATH.captures_iter(typed).take(MAX_MENTIONS) {
            // The JVM gives a package and a file's name.
            let folder = found.get(1).map_or(String::new(), |package| {
                package.as_str().replace('.', "/") + "/"
            });
            let line = found
                .get(3)
                .and_then(|line| line.as_str().parse::<u32>().ok());
            let files = files_ending_like(index, &(folder + &found[2]));
            let whole = found.get_match();
            let line_start = typed[..whole.start()].rfind('\n').map_or(0, |at| at + 1);
            let line_end = typed[whole.end()..]
                .find('\n')
                .map_or(typed.len(), |at| whole.end() + at);
            // A frame usually comes with a second line, of source or of arguments.
            bytes += if line.is_some() {
                2 * (line_end - line_start)
            } else {
                whole.len() * usize::from(!files.is_empty())
            };
            if (1..=MAX_FILES_OF_A_MENTION).contains(&files.len()) {
                frames.push((files, line));
            }
        }
        if typed.contains("\", line ") {
            frames.reverse();
        }
        let mut depth = 0.0;
        for (files, line) in frames {
            let is_new = files
                .iter()
                .any(|file| !self.mentions.contains_key(file) && !index.role(*file).is_test);
            let strength = if line.is_some() {
                1.0 / (1.0 + depth)
            } else {
                1.0
            } / files.len() as f32;
            depth += f32::from(is_new && line.is_some());
            for file in files {
                self.mentions
                    .entry(file)
                    .or_insert(Mention {
                        strength,
                        lines: Vec::new(),
                    })
                    .lines
                    .extend(line);
            }
        }
        self.share = (bytes as f32 / typed.len() as f32).min(1.0);
    }
}

/// The files that share the longest ending with a path, which may be from another machine or lack
/// its extension.
fn files_ending_like(index: &Index, written: &str) -> Vec<FileId> {
    let written = crate::text::nfc(written).replace('\\', "/");
    let parts: Vec<&str> = written
        .split('/')
        .filter(|part| !matches!(*part, "" | "." | ".."))
        .collect();
    let Some((name, folders)) = parts.split_last() else {
        return Vec::new();
    };
    let shared = |path: &crate::repo::RepoPath| {
        let own: Vec<&str> = path
            .folder()
            .split('/')
            .filter(|part| !part.is_empty())
            .collect();
        let count = own
            .iter()
            .rev()
            .zip(folders.iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        let is_named = path.name() == *name || (path.stem() == *name && count > 0);
        // One path has to end with the other, or a library's `json/encoder.py` would be ours.
        (is_named && (count == folders.len() || (count == own.len() && count > 0) || count > 1))
            .then_some(count + usize::from(count == own.len()))
    };
    let candidates = index.namesakes(name);
    let best = candidates.iter().filter_map(|path| shared(path)).max();
    candidates
        .into_iter()
        .filter(|path| best.is_some() && shared(path) == best)
        .filter_map(|path| index.find(path))
        .collect()
}
