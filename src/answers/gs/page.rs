//! The text page of `gs`.

use std::fmt;

use super::outline::{self, Detail};
use super::{Entry, Structure, View};
use crate::lang::Language;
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
                "Not UTF-8: what did not decode shows as \u{fffd}, and symbols may be cut short or missing."
            )?;
        }
        self.note
            .iter()
            .try_for_each(|note| writeln!(f, "{}", note.line(SUMMARY_BYTES)))?;
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "{note}"))?;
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
        match self.language {
            _ if self.parsed => self.write_symbols(f)?,
            Some(language) if language.has_symbols() => {
                writeln!(
                    f,
                    "Too large or too tangled to parse, so no symbols; `coldstart find` searches its text."
                )?;
            }
            _ => writeln!(
                f,
                "No grammar for this kind of file, so no symbols; `coldstart find` searches its text."
            )?,
        }
        self.write_links(f)
    }
}

impl Structure {
    fn write_symbols(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (view, is_narrowed) = (self.request.view, self.request.matching.is_some());
        if matches!(view, View::Imports | View::Importers) {
            return Ok(());
        }
        let only_called = view == View::Callers;
        // What a function defines for its own use is detail, unless it is asked for or has users
        // elsewhere.
        let is_outline = |entry: &Entry| {
            entry.symbol.local_to.is_none()
                || is_narrowed
                || entry.callers.iter().any(|it| !it.is_local && !it.guess)
        };
        let all: Vec<&Entry> = self
            .symbols
            .iter()
            .filter(|entry| is_outline(entry) && !(only_called && entry.callers.is_empty()))
            .collect();
        if all.is_empty() {
            let none = if is_narrowed {
                "none that match"
            } else {
                "none"
            };
            return writeln!(
                f,
                "{}: {none}",
                if only_called { "Callers" } else { "Symbols" }
            );
        }
        let outline = outline::fitted(
            &all,
            if only_called || is_narrowed {
                Detail::ON_REQUEST
            } else {
                Detail::USUAL
            },
        );
        write!(f, "Symbols{}:\n{}", outline.legend, outline.lines)?;
        if all.iter().any(|entry| entry.may_have_more) {
            let files = count(self.unread_callers, "file");
            writeln!(
                f,
                "… may have more callers in {files} not read: --match NAME or --view callers reads all"
            )?;
        }
        match outline.left_out {
            0 => Ok(()),
            hidden => writeln!(f, "+{hidden} more symbols: --match TEXT lists them by name"),
        }
    }

    fn write_links(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let view = self.request.view;
        let max = if view == View::Full {
            PATHS_SHOWN
        } else {
            PATHS_SHOWN_ON_REQUEST
        };
        let none = if self.request.matching.is_some() {
            "none that match"
        } else {
            "none"
        };
        // "None" is news only for a kind of file that could have some.
        let can_import = self.parsed && self.language.is_some_and(Language::has_imports);
        let mut list = |title: &str, is_due: bool, items: Vec<String>| match items.is_empty() {
            true if is_due => writeln!(f, "{title}: {none}"),
            true => Ok(()),
            false => writeln!(f, "{title}: {}", list_some(items, max)),
        };
        if matches!(view, View::Full | View::Imports) {
            list(
                "Imports",
                can_import || view != View::Full,
                self.imports.iter().map(ToString::to_string).collect(),
            )?;
            list(
                "External",
                false,
                self.external_imports
                    .iter()
                    .map(|it| text::one_line(&text::clip(it, 80)))
                    .collect(),
            )?;
        }
        if matches!(view, View::Full | View::Importers) {
            let title = match self.unread_importers {
                0 => "Importers".to_owned(),
                unread => format!(
                    "Importers ({} not read; --view importers reads all)",
                    count(unread, "likely file")
                ),
            };
            list(
                &title,
                can_import || view != View::Full,
                self.importers.iter().map(ToString::to_string).collect(),
            )?;
        }
        list(
            "Related",
            false,
            self.related
                .iter()
                .map(|it| format!("{} ({})", it.path, it.token))
                .collect(),
        )?;
        let companions = self
            .edited_together
            .iter()
            .map(|it| format!("{} ({} commits)", it.path, it.commits));
        list("Edited together", false, companions.collect())
    }

    fn write_bodies(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let allowance = (BODY_LINES / self.symbols.len().max(1)).max(1);
        for entry in self.symbols.iter().take(BODY_LINES) {
            write!(
                f,
                "\n{}",
                outline::lines(&[entry], Detail::OVER_A_BODY).collect::<String>()
            )?;
            let mut lines =
                (entry.first_line..).zip(entry.body.as_deref().unwrap_or_default().lines());
            for (number, line) in lines.by_ref().take(allowance) {
                writeln!(
                    f,
                    "{number}\t{}",
                    text::inert(&text::clip(line, BODY_LINE_BYTES))
                )?;
            }
            if let Some((next, _)) = lines.next() {
                writeln!(
                    f,
                    "… L{next}-{} left out; read those lines, or ask for one member",
                    entry.last_line
                )?;
            }
        }
        self.not_found
            .iter()
            .try_for_each(|reason| writeln!(f, "\n{reason}"))
    }
}
