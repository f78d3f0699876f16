//! Every line that holds a definition's name and is no call of it. Syntax shows some to be uses and
//! rules others out; the rest are mentions, so that "none" is said only where there is none.

mod lines;
mod meaning;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;

use super::{FileFacts, Links, Target};
use crate::index::{Field, FileId};
use crate::lang::{Handed, Read, Sink, Symbol, Usage, nearness_of};
use crate::text::{self, Tokeniser};
use lines::{defines_on, is_a_label, is_quoted, lines_holding};
use meaning::Meaning;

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
        if sought.qualified != name
            && let Some(grammar) = self.grammar(sought.file)
        {
            names.extend((grammar.other_names)(name));
        }
        let files = self.files_holding(sought, &names);
        let mut found = Occurrences {
            unread_files: files.len().saturating_sub(sought.max_files),
            ..Occurrences::default()
        };
        for &file in files.iter().take(sought.max_files) {
            let text = self.index.text(file);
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

    /// Its own file, then source of its language before other source and tests, the nearest first.
    /// Prose runs nothing.
    fn files_holding(&self, sought: &Sought, names: &[String]) -> Vec<FileId> {
        if sought.is_local {
            return vec![sought.file];
        }
        let index = self.index;
        let mut tokeniser = Tokeniser::default();
        let mut files = Vec::new();
        for name in names {
            let term = tokeniser.whole_term(text::words(name).next().unwrap_or_default());
            files.extend(
                index
                    .unordered_postings(Field::Text, &term)
                    .map(|(file, _)| file),
            );
        }
        files.sort_unstable();
        files.dedup();
        files.retain(|&it| index.role(it).is_code || !index.role(it).is_doc);
        let home = index.path_order(sought.file);
        files.sort_by_cached_key(|&file| {
            let path = index.path_order(file);
            let is_foreign = !self.are_of_one_family(sought.file, file);
            let role = index.role(file);
            (
                file != sought.file,
                role.is_derived,
                role.is_secondary(),
                is_foreign,
                Reverse(nearness_of(home, path)),
                path,
            )
        });
        files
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
        let reads = facts.reads.select(|it| it.name == name);
        let calls = facts
            .calls
            .select(|it| it.usage == Usage::Call && it.name == name);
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
                if meaning == Meaning::Ours && is_news {
                    found.uses.push(Use {
                        file,
                        line,
                        within: call.within,
                        kind: UseKind::Called,
                    });
                }
                meanings.push(meaning);
            }
            let is_mention = if meanings.is_empty() {
                let is_its_own_name = is_bound || defines_on(&facts, name, line, written);
                let is_a_field = sought.is_value && sought.qualified != name;
                !is_its_own_name
                    || is_quoted(name, written)
                    || (is_a_field && is_a_label(name, written))
            } else {
                meanings.contains(&Meaning::Unknown) && !meanings.contains(&Meaning::Ours)
            };
            if is_mention {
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
