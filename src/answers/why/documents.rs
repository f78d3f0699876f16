//! The passages of decision records and other documents that name a file or a symbol.

use std::cmp::Reverse;
use std::fmt;

use serde::Serialize;

use crate::answers::kb::short;
use crate::index::{Field, FileId, Index};
use crate::lang::{Files, Symbol, module_name};
use crate::repo::{RepoPath, ends_with_parts};
use crate::text::{self, Tokeniser, is_listed};

const MAX_DOCUMENTS_READ: usize = 60;
const TEXT_BYTES: usize = 240;
const HEADING_BYTES: usize = 90;
const PROSE_EXTENSIONS: &str = "md mdx mdc markdown rst adoc asciidoc txt org";
const DECISION_WORDS: &str =
    "adr adrs decision decisions rfc rfcs design designs architecture proposals";
/// What they say, the commits say too.
const RELEASE_WORDS: &str = "changelog changes history news releases release";
/// A line of one of these, repeated, underlines a heading.
const UNDERLINES: [char; 4] = ['=', '-', '~', '^'];

#[derive(Serialize)]
pub struct Passage {
    path: RepoPath,
    line: usize,
    /// The document's title, and the heading above the passage.
    section: String,
    text: String,
    #[serde(skip)]
    strength: Naming,
}

/// Weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Naming {
    File,
    Symbol,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Genre {
    Decision,
    Manual,
    Release,
}

struct Subject<'a> {
    path: &'a RepoPath,
    /// The other files of its name.
    namesakes: Vec<&'a RepoPath>,
    /// Qualified.
    symbol: Option<&'a str>,
    /// Nothing else in the repository goes by the symbol's bare name.
    is_symbol_unique: bool,
}

/// One passage of each document, decision records first.
pub fn naming(index: &Index, file: FileId, symbol: Option<&str>) -> Vec<Passage> {
    let path = index.path(file);
    let name = symbol.map(Symbol::last_name);
    let mut namesakes = index.namesakes(path.name());
    namesakes.retain(|it| *it != path && it.name() == path.name());
    let definers = name
        .into_iter()
        .flat_map(|it| index.files_with(Field::Symbols, it));
    let subject = Subject {
        path,
        namesakes,
        symbol,
        is_symbol_unique: definers
            .filter(|&it| !index.role(it).is_secondary())
            .all(|it| it == file),
    };
    let mut documents = documents_holding(index, path.name());
    documents.extend(name.into_iter().flat_map(|it| documents_holding(index, it)));
    documents.retain(|&it| it != file);
    documents.sort_by_key(|&it| (genre(index.path(it)), index.path(it)));
    documents.dedup();
    let mut passages = Vec::new();
    for document in documents.into_iter().take(MAX_DOCUMENTS_READ) {
        let text = index.text(document);
        passages.extend(subject.passage_in(index.path(document), &text.shown_whole()));
    }
    // Of a symbol, only a decision record's word on the file as a whole is of use.
    passages.retain(|it| {
        symbol.is_none() || it.strength == Naming::Symbol || genre(&it.path) == Genre::Decision
    });
    passages.sort_by_key(|it| (genre(&it.path), Reverse(it.strength)));
    passages
}

/// Those with every word of `name`.
fn documents_holding(index: &Index, name: &str) -> Vec<FileId> {
    let mut tokeniser = Tokeniser::default();
    let mut terms = text::words(name).map(|word| tokeniser.whole_term(word));
    let first = terms.next().unwrap_or_default();
    let mut documents: Vec<FileId> = index.files_with(Field::Text, &first).collect();
    documents.retain(|&it| {
        let role = index.role(it);
        let extension = index.path(it).extension().to_lowercase();
        is_listed(&extension, PROSE_EXTENSIONS) && !role.is_derived && !role.is_test
    });
    for term in terms {
        let holding: Vec<FileId> = index.files_with(Field::Text, &term).collect();
        documents.retain(|it| holding.binary_search(it).is_ok());
    }
    documents
}

fn genre(path: &RepoPath) -> Genre {
    let lower = path.as_str().to_lowercase();
    let has_any = |list| {
        lower
            .split(|c: char| !c.is_alphabetic())
            .any(|it| is_listed(it, list))
    };
    if has_any(DECISION_WORDS) {
        Genre::Decision
    } else if has_any(RELEASE_WORDS) {
        Genre::Release
    } else {
        Genre::Manual
    }
}

impl Subject<'_> {
    fn passage_in(&self, path: &RepoPath, text: &str) -> Option<Passage> {
        let lines: Vec<&str> = text.lines().collect();
        let names_file = lines.iter().any(|line| self.file_in(line).is_some());
        let mut best = None;
        let mut is_fenced = false;
        let mut headings = Vec::new();
        for (at, line) in lines.iter().enumerate() {
            is_fenced ^= line.trim_start().starts_with("```");
            if !is_fenced && let Some(heading) = heading_at(&lines, at) {
                headings.push((at, heading));
            }
            let found = match self.symbol_in(line, names_file) {
                Some(name) => Some((Naming::Symbol, name)),
                None => self.file_in(line).map(|name| (Naming::File, name)),
            };
            // Prose says more than an example does.
            if let Some((strength, name)) = found
                && best.is_none_or(|(rank, _, _)| (strength, !is_fenced) > rank)
            {
                best = Some(((strength, !is_fenced), at, name));
            }
        }
        let ((strength, _), at, name) = best?;
        headings.retain(|&(line, _)| line <= at);
        let mut section: Vec<&str> = [headings.first(), headings.last()]
            .into_iter()
            .flatten()
            .map(|&(_, heading)| heading)
            .collect();
        section.dedup();
        Some(Passage {
            path: path.clone(),
            line: at + 1,
            section: short(&section.join(" › "), HEADING_BYTES),
            text: excerpt(&lines, at, name),
            strength,
        })
    }

    /// A path that is this file's, or an end of it that no other file has.
    fn file_in<'l>(&self, line: &'l str) -> Option<&'l str> {
        if !line.contains(self.path.name()) {
            return None;
        }
        let pieces = line.split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c));
        let mut written = pieces.map(|it| it.trim_end_matches('.'));
        written.find(|&written| {
            let ending = written.trim_start_matches("../").trim_start_matches("./");
            let is_shared = self.namesakes.iter().any(|it| ends_with_parts(it.as_str(), ending));
            ending == self.path.as_str()
                || (ends_with_parts(self.path.as_str(), ending) && !is_shared)
                // As in a link to the file at its host.
                || (!self.path.folder().is_empty() && ends_with_parts(ending, self.path.as_str()) && !is_shared)
        })
    }

    /// A plain word, or a name that other code has too, needs its owner or its file beside it.
    fn symbol_in(&self, line: &str, names_file: bool) -> Option<&str> {
        let qualified = self.symbol?;
        let name = Symbol::last_name(qualified);
        if !line.contains(name) || !text::words(line).any(|word| word == name) {
            return None;
        }
        let has_owner = qualified != name
            && line
                .replace("::", ".")
                .replace('#', ".")
                .contains(qualified);
        let is_in_module = line.contains(&format!("{}.{qualified}", module_name(self.path)));
        let is_meant = if text::is_code_shaped(name) {
            self.is_symbol_unique || names_file
        } else {
            let is_marked =
                line.contains(&format!("`{name}`")) || line.contains(&format!("`{name}("));
            is_marked && (names_file || (self.is_symbol_unique && qualified == name))
        };
        (has_owner || is_in_module || is_meant).then_some(name)
    }
}

fn heading_at<'l>(lines: &[&'l str], at: usize) -> Option<&'l str> {
    let line = lines[at].trim_end();
    let title = line.trim_start_matches(['#', '=']);
    if title.len() < line.len() && title.starts_with(' ') {
        return Some(title.trim());
    }
    let is_underlined = lines.get(at + 1).is_some_and(|it| is_underline(it));
    let is_front_matter = lines[0] == "---" && !lines[1..=at].contains(&"---");
    (is_underlined && !line.is_empty() && !is_front_matter).then_some(line.trim())
}

fn is_underline(line: &str) -> bool {
    let line = line.trim_end();
    line.len() >= 3
        && UNDERLINES
            .iter()
            .any(|&mark| line.chars().all(|c| c == mark))
}

/// From the sentence with `name` to the end of its paragraph or item. A heading, or a line that
/// only gives the name, goes on into the text below it.
fn excerpt(lines: &[&str], at: usize, name: &str) -> String {
    let starts_block = |line: &str| {
        ["- ", "* ", "|", "#", "```"]
            .iter()
            .any(|it| line.trim_start().starts_with(it))
    };
    let mut first = at;
    while first > 0 && !starts_block(lines[first]) {
        let above = lines[first - 1];
        if above.trim().is_empty() || above.starts_with(['#', '`']) || is_underline(above) {
            break;
        }
        first -= 1;
    }
    let mut passage = lines[first..=at].join(" ");
    let named_at = passage.rfind(name).unwrap_or_default();
    let sentence = passage[..named_at]
        .rfind(". ")
        .map_or(0, |it| it + ". ".len());
    let start = sentence.max(passage.floor_char_boundary(named_at.saturating_sub(TEXT_BYTES / 2)));
    passage.replace_range(..start, if start > sentence { "…" } else { "" });
    if heading_at(lines, at).is_some() {
        passage.clear();
    }
    for line in lines[at + 1..].iter().filter(|it| !is_underline(it)) {
        let says_more = text::words(&passage.replace(name, "")).count() > 1;
        let is_boundary = line.trim().is_empty() || starts_block(line);
        let is_next_item = !passage.is_empty() && starts_block(line);
        if (says_more && is_boundary) || is_next_item || passage.len() > TEXT_BYTES {
            break;
        }
        if !line.trim().is_empty() {
            passage.push(' ');
            passage.push_str(line);
        }
    }
    short(&passage, TEXT_BYTES)
}

impl fmt::Display for Passage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = format!("Doc: {}:{} {}", self.path, self.line, self.section);
        writeln!(f, "{}\n  | {}", heading.trim_end(), self.text)
    }
}
