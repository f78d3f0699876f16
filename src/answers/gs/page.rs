//! The text page of `gs`.

use std::fmt;

use super::outline::{self, Detail};
use super::{ShownSymbol, Structure, View};
use crate::lang::Language;
use crate::repo::RepoPath;
use crate::text::{self, count, list_some};

const PATHS_SHOWN: usize = 15;
const PATHS_SHOWN_ON_REQUEST: usize = 200;
const BODY_LINES: usize = 450;
const BODY_LINE_BYTES: usize = 400;
const SUMMARY_BYTES: usize = 600;

impl fmt::Display for Structure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.path, count(self.lines, "line"))?;
        if self.not_utf8 {
            writeln!(
                f,
                "Not UTF-8: what did not decode shows as \u{fffd}, \
                 and symbols may be cut short or missing."
            )?;
        }
        if let Some(note) = &self.note {
            writeln!(f, "{}", note.line(SUMMARY_BYTES))?;
        }
        for note in &self.notes {
            writeln!(f, "{note}")?;
        }
        if self.further_notes > 0 {
            writeln!(
                f,
                "+{} more: kb lookup {}",
                self.further_notes,
                text::shell_word(self.path.as_str())
            )?;
        }
        if !self.request.symbols.is_empty() {
            return self.write_bodies(f);
        }
        if self.parsed {
            self.write_symbols(f)?;
        } else {
            let reason = if self.language.is_some_and(Language::has_symbols) {
                "Too large or too tangled to parse"
            } else {
                "No grammar for this kind of file"
            };
            writeln!(
                f,
                "{reason}, so no symbols; `coldstart find` searches its text."
            )?;
        }
        self.write_routes(f)?;
        self.write_links(f)
    }
}

impl Structure {
    fn write_symbols(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let view = self.request.view;
        if matches!(view, View::Imports | View::Importers) {
            return Ok(());
        }
        let only_called = view == View::Callers;
        let all: Vec<&ShownSymbol> = self.symbols.iter().filter(|it| self.lists(it)).collect();
        if all.is_empty() {
            let title = if only_called { "Callers" } else { "Symbols" };
            return writeln!(f, "{title}: {}", self.none());
        }
        let details = if only_called || self.is_narrowed() {
            Detail::ON_REQUEST
        } else {
            Detail::USUAL
        };
        let outline = outline::fitted(&all, details);
        write!(f, "Symbols{}:\n{}", outline.legend, outline.lines)?;
        if all.iter().any(|it| it.may_have_more) {
            let files = count(self.unread_callers, "file");
            writeln!(
                f,
                "… may have more callers in {files} not read: \
                 --match NAME or --view callers reads all"
            )?;
        }
        match outline.left_out {
            0 => Ok(()),
            hidden => writeln!(f, "+{hidden} more symbols: --match TEXT lists them by name"),
        }
    }

    fn lists(&self, shown: &ShownSymbol) -> bool {
        let is_unused =
            shown.callers.is_empty() && shown.other.is_empty() && shown.routes.is_empty();
        if self.request.view == View::Callers && is_unused {
            return false;
        }
        // What a function defines for its own use is detail, unless it is asked for or has users
        // elsewhere.
        shown.symbol.local_to.is_none()
            || self.is_narrowed()
            || !shown.routes.is_empty()
            || shown.callers.iter().any(|it| !it.is_local && !it.guess)
    }

    /// Those that no symbol above shows.
    fn write_routes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown: Vec<_> = self.symbols.iter().flat_map(|it| &it.routes).collect();
        let rest: Vec<_> = self
            .routes
            .iter()
            .filter(|it| !shown.contains(it))
            .collect();
        let listed = rest.iter().map(|it| format!("{it} L{}", it.line));
        self.write_list(f, "Routes", listed)
    }

    fn write_links(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.request.shows(View::Imports) {
            self.write_paths(f, "Imports", &self.imports)?;
            let external = self.external_imports.iter();
            self.write_list(
                f,
                "External",
                external.map(|it| text::one_line(&text::clip(it, 80))),
            )?;
        }
        if self.request.shows(View::Importers) {
            let title = match self.unread_importers {
                0 => "Importers".to_owned(),
                unread => format!(
                    "Importers ({} not read; --view importers reads all)",
                    count(unread, "likely file")
                ),
            };
            self.write_paths(f, &title, &self.importers)?;
        }
        let related = self
            .related
            .iter()
            .map(|it| format!("{} ({})", it.path, it.token));
        self.write_list(f, "Related", related)?;
        let companions = self
            .edited_together
            .iter()
            .map(|it| format!("{} ({} commits)", it.path, it.commits));
        self.write_list(f, "Edited together", companions)
    }

    fn write_paths(
        &self,
        f: &mut fmt::Formatter<'_>,
        title: &str,
        paths: &[RepoPath],
    ) -> fmt::Result {
        // "None" is news only for a kind of file that could have some.
        let can_import = self.parsed && self.language.is_some_and(Language::has_imports);
        if paths.is_empty() && (can_import || self.request.view != View::Full) {
            return writeln!(f, "{title}: {}", self.none());
        }
        self.write_list(f, title, paths.iter().map(RepoPath::to_string))
    }

    /// An empty list gets no line.
    fn write_list(
        &self,
        f: &mut fmt::Formatter<'_>,
        title: &str,
        items: impl ExactSizeIterator<Item = String>,
    ) -> fmt::Result {
        if items.len() == 0 {
            return Ok(());
        }
        let max = if self.request.view == View::Full {
            PATHS_SHOWN
        } else {
            PATHS_SHOWN_ON_REQUEST
        };
        writeln!(f, "{title}: {}", list_some(items, max))
    }

    fn write_bodies(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let allowance = (BODY_LINES / self.symbols.len().max(1)).max(1);
        for shown in self.symbols.iter().take(BODY_LINES) {
            write_body(f, shown, allowance)?;
        }
        for reason in &self.not_found {
            writeln!(f, "\n{reason}")?;
        }
        Ok(())
    }

    fn is_narrowed(&self) -> bool {
        self.request.matching.is_some()
    }

    fn none(&self) -> &'static str {
        if self.is_narrowed() {
            "none that match"
        } else {
            "none"
        }
    }
}

fn write_body(f: &mut fmt::Formatter<'_>, shown: &ShownSymbol, max_lines: usize) -> fmt::Result {
    let heading: String = outline::lines(&[shown], Detail::OVER_A_BODY).collect();
    write!(f, "\n{heading}")?;
    let body = shown.body.as_deref().unwrap_or_default();
    let mut lines = (shown.first_line..).zip(body.lines());
    for (number, line) in lines.by_ref().take(max_lines) {
        let line = text::inert(&text::clip(line, BODY_LINE_BYTES));
        writeln!(f, "{number}\t{line}")?;
    }
    if let Some((next, _)) = lines.next() {
        writeln!(
            f,
            "… L{next}-{} left out; read those lines, or ask for one member",
            shown.last_line
        )?;
    }
    Ok(())
}
