//! Every line that holds a definition's name and is no call of it. Syntax shows some to be uses and
//! rules others out; the rest are mentions, so that "none" is said only where there is none.

mod files;
mod lines;
mod meaning;

use std::collections::BTreeSet;

use serde::Serialize;

use super::{FileFacts, Links, Target};
use crate::index::FileId;
use crate::lang::{Handed, Read, Sink, Symbol, Usage};
use crate::text;
use lines::{defines_on, is_a_label, is_only_prose, is_quoted, lines_holding};
use meaning::Meaning;

const BRIEF_FILES: usize = 20;

/// A symbol, or a field that is none.
pub struct Sought<'a> {
    pub file: FileId,
    pub qualified: &'a str,
    /// Only its own file can name it.
    pub is_local: bool,
    /// It is read, where a function or a type is referred to.
    pub is_value: bool,
    /// The lines that are shown as its callers.
    pub shown: &'a BTreeSet<(FileId, u32)>,
    /// How many files may be looked into.
    pub max_files: usize,
}

#[derive(Default)]
pub struct Occurrences {
    /// Source first.
    pub uses: Vec<Use>,
    pub mentions: Vec<(FileId, u32)>,
    /// Files that hold the word, in some form, and were not looked into.
    pub unread_files: usize,
}

pub struct Use {
    pub file: FileId,
    pub line: u32,
    pub within: Option<u32>,
    pub kind: UseKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum UseKind {
    /// As an argument.
    Passed,
    /// In a field, a variable or a table.
    Stored,
    Read,
    Written,
    /// As in a type annotation or an export.
    Referenced,
    /// By a call that is listed elsewhere, as a constructor's are on its class.
    Called,
    /// By a file that shows no other use, as one does that renames it or exports it again.
    Imported,
}

impl Use {
    fn imported(file: FileId, line: u32) -> Use {
        Use {
            file,
            line,
            within: None,
            kind: UseKind::Imported,
        }
    }
}

impl UseKind {
    pub fn name(self) -> &'static str {
        match self {
            UseKind::Passed => "passed",
            UseKind::Stored => "stored",
            UseKind::Read => "read",
            UseKind::Written => "written",
            UseKind::Referenced => "referenced",
            UseKind::Called => "called",
            UseKind::Imported => "imported",
        }
    }
}

impl Links<'_> {
    pub fn occurrences(&self, sought: &Sought) -> Occurrences {
        let name = Symbol::last_name(sought.qualified);
        let mut names = vec![name.to_owned()];
        if let Some(grammar) = self.grammar(sought.file) {
            if sought.qualified != name {
                names.extend((grammar.other_names)(name));
            } else if sought.shown.is_empty() {
                names.extend((grammar.tag_name)(name));
            }
        }
        let files = self.files_holding(sought, &names);
        // A word that is also in use for much else, and is known to be called, earns a short search.
        let is_brief = text::is_plain_word(name) && !sought.shown.is_empty() && !sought.is_value;
        let max_files = if is_brief {
            sought.max_files.min(BRIEF_FILES)
        } else {
            sought.max_files
        };
        let (searched, rest) = files.split_at(files.len().min(max_files));
        let mut found = Occurrences {
            unread_files: rest.len(),
            ..Occurrences::default()
        };
        for (&file, text) in searched.iter().zip(self.texts_of(searched)) {
            let known = found.uses.len();
            for name in &names {
                let lines = lines_holding(name, &text);
                self.sort_lines(sought, name, file, &lines, &mut found);
                if let Some(&(line, _)) = lines.first()
                    && found.uses.len() == known
                    && sought
                        .shown
                        .range((file, 0)..=(file, u32::MAX))
                        .next()
                        .is_none()
                    && self.imports_it(sought, file, name)
                {
                    found.mentions.retain(|&it| it != (file, line));
                    found.uses.push(Use::imported(file, line));
                }
            }
        }
        found.mentions.dedup();
        if found.uses.is_empty() && sought.shown.is_empty() {
            found.uses = self.imports_as_default(sought);
        }
        found
    }

    fn imports_it(&self, sought: &Sought, file: FileId, name: &str) -> bool {
        let facts = self.facts(file);
        let mut imports = facts.imports.iter().enumerate();
        file != sought.file
            && imports.any(|(number, import)| {
                import.members.last().is_some_and(|it| it == name)
                    && self
                        .imported(file, number)
                        .iter()
                        .any(|it| self.is_sought(sought, it))
            })
    }

    /// What a module stands for is used under any name, or under none.
    fn imports_as_default(&self, sought: &Sought) -> Vec<Use> {
        let exported = self.default_export(sought.file);
        if !exported.iter().any(|it| self.is_sought(sought, it)) {
            return Vec::new();
        }
        let module = crate::lang::module_name(self.index.path(sought.file));
        let importers = self.importers(sought.file).files.into_iter();
        let mut uses = Vec::new();
        for file in importers.take(sought.max_files) {
            let line = lines_holding(module, &self.index.text(file))
                .first()
                .map(|it| it.0);
            uses.push(Use::imported(file, line.unwrap_or(1)));
        }
        uses.sort_by_key(|it| {
            (
                self.index.role(it.file).is_secondary(),
                self.index.path(it.file),
            )
        });
        uses
    }

    fn is_sought(&self, sought: &Sought, target: &Target) -> bool {
        let defined = self.definition_of(target);
        defined.is_some_and(|(file, name)| file == sought.file && name == sought.qualified)
    }

    fn sort_lines(
        &self,
        sought: &Sought,
        name: &str,
        file: FileId,
        lines: &[(u32, &str)],
        found: &mut Occurrences,
    ) {
        let open = lines
            .iter()
            .filter(|(number, _)| !sought.shown.contains(&(file, *number)));
        let mut open = open.peekable();
        if open.peek().is_none() {
            return;
        }
        let facts = self.facts(file);
        let reads: Vec<&Read> = facts.reads.iter().filter(|it| it.name == name).collect();
        let calls = facts.calls.iter();
        let calls: Vec<_> = calls
            .filter(|it| it.usage == Usage::Call && it.name == name)
            .collect();
        let has_grammar = self.grammar(file).is_some();
        let is_bound = facts
            .bound_names
            .binary_search_by(|it| it.as_str().cmp(name))
            .is_ok();
        for &(line, written) in open {
            let mut meanings = Vec::new();
            for read in reads.iter().filter(|it| it.line == line) {
                let meaning = self.meaning_of_read(sought, file, read);
                if meaning == Meaning::Ours && !meanings.contains(&Meaning::Ours) {
                    found.uses.push(Use {
                        file,
                        line,
                        within: read.within,
                        kind: kind_of(sought, &facts, read),
                    });
                }
                meanings.push(meaning);
            }
            for call in calls.iter().filter(|it| it.line == line) {
                let meaning = self.meaning_of_call(sought, file, call);
                // One caller stands for all of its calls, so only without any is a call news.
                let is_news = sought.shown.is_empty() && !meanings.contains(&Meaning::Ours);
                if (meaning == Meaning::Ours && is_news) || meaning == Meaning::Declared {
                    found.uses.push(Use {
                        file,
                        line,
                        within: call.within,
                        kind: UseKind::Called,
                    });
                }
                meanings.push(meaning);
            }
            // A value's name may stand in a query or a template that is written as a string.
            let is_prose = has_grammar && !sought.is_value && is_only_prose(name, written);
            let is_in_a_string = is_quoted(name, written) && !is_prose;
            let is_mention = if meanings.is_empty() {
                let is_its_own_name = is_bound || defines_on(&facts, name, line, written);
                let is_a_field = sought.is_value && sought.qualified != name;
                !(is_its_own_name || is_prose)
                    || is_in_a_string
                    || (is_a_field && is_a_label(name, written))
            } else {
                (is_in_a_string || meanings.contains(&Meaning::Unknown))
                    && !meanings.contains(&Meaning::Ours)
            };
            let mut own = facts.defining(sought.qualified);
            let is_its_definition = file == sought.file
                && own.any(|(_, it)| (it.first_line, it.last_line) == (line, line));
            if is_mention && !is_its_definition {
                found.mentions.push((file, line));
            }
        }
    }
}

fn kind_of(sought: &Sought, facts: &FileFacts, read: &Read) -> UseKind {
    if read.is_assigned && sought.is_value {
        return UseKind::Written;
    }
    if sought.is_value {
        return UseKind::Read;
    }
    let handover = facts.handovers.iter().find(|it| {
        it.line == read.line && matches!(&it.what, Handed::Named(named) if named.name == read.name)
    });
    match handover.map(|it| &it.to) {
        Some(Sink::Argument(..) | Sink::Event(_)) => UseKind::Passed,
        Some(Sink::Holder(_) | Sink::Collection(_)) => UseKind::Stored,
        None => UseKind::Referenced,
    }
}
