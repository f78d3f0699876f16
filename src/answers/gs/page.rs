//! The text page of `gs`. When a file is too large for the budget, callers are shortened first, and
//! then the symbols that nobody else calls are counted instead of listed.

use std::cmp::Reverse;
use std::fmt;

use super::{CallSite, Entry, Structure, View};
use crate::text::{self, count, list_some};

const SYMBOLS_BUDGET_BYTES: usize = 6000;
const CALLERS_SHOWN: [usize; 3] = [3, 1, 0];
const CALLERS_SHOWN_ON_REQUEST: [usize; 4] = [30, 8, 3, 1];
const PATHS_SHOWN: usize = 15;
const PATHS_SHOWN_ON_REQUEST: usize = 200;
const BODY_LINES: usize = 450;
const BODY_LINE_BYTES: usize = 400;
const SUMMARY_BYTES: usize = 600;

impl fmt::Display for Structure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.path, count(self.lines, "line"))?;
        self.note.iter().try_for_each(|note| writeln!(f, "{}", note.line(SUMMARY_BYTES)))?;
        if !self.request.symbols.is_empty() {
            return self.write_bodies(f);
        }
        let view = self.request.view;
        if !self.parsed {
            writeln!(
                f,
                "No grammar for this kind of file, so no symbols or imports; `coldstart find` searches its text."
            )?;
        } else if matches!(view, View::Full | View::Symbols | View::Callers) {
            self.write_symbols(f)?;
        }
        let max = if view == View::Full { PATHS_SHOWN } else { PATHS_SHOWN_ON_REQUEST };
        let none = if self.request.matching.is_some() { "none that match" } else { "none" };
        let listed = |items: Vec<String>| if items.is_empty() { none.to_owned() } else { list_some(items, max) };
        if self.parsed && matches!(view, View::Full | View::Imports) {
            writeln!(f, "Imports: {}", listed(self.imports.iter().map(ToString::to_string).collect()))?;
            if !self.external_imports.is_empty() {
                writeln!(
                    f,
                    "External: {}",
                    listed(self.external_imports.iter().map(|name| text::one_line(&text::clip(name, 80))).collect())
                )?;
            }
        }
        if (view == View::Full && (self.parsed || !self.importers.is_empty())) || view == View::Importers {
            writeln!(f, "Importers: {}", listed(self.importers.iter().map(ToString::to_string).collect()))?;
        }
        if !self.edited_together.is_empty() {
            let companions = self.edited_together.iter().map(|it| format!("{} ({} commits)", it.path, it.commits));
            writeln!(f, "Edited together: {}", list_some(companions, max))?;
        }
        Ok(())
    }
}

impl Structure {
    fn write_symbols(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let only_called = self.request.view == View::Callers;
        // What a function defines for its own use is detail, unless it is asked for.
        let is_outline = |entry: &Entry| entry.symbol.local_to.is_none() || self.request.matching.is_some();
        let all: Vec<&Entry> = self
            .symbols
            .iter()
            .filter(|entry| is_outline(entry) && !(only_called && entry.callers.is_empty()))
            .collect();
        if all.is_empty() {
            return writeln!(f, "{}", if only_called { "Callers in other files: none" } else { "Symbols: none" });
        }
        let allowances: &[usize] =
            if only_called || self.request.matching.is_some() { &CALLERS_SHOWN_ON_REQUEST } else { &CALLERS_SHOWN };
        let fits = |&&callers: &&usize| outline(&all, callers).len() <= SYMBOLS_BUDGET_BYTES;
        let callers = *allowances.iter().find(fits).unwrap_or(&allowances[allowances.len() - 1]);
        let shown = most_telling(&all, callers);
        let lines = outline(&shown, callers);
        let legend = match (lines.contains('←'), lines.contains('?')) {
            (true, true) => " (← callers in other files; ? matched by name only)",
            (true, false) => " (← callers in other files)",
            _ => "",
        };
        write!(f, "Symbols{legend}:\n{lines}")?;
        match all.len() - shown.len() {
            0 => Ok(()),
            hidden => writeln!(f, "+{hidden} more symbols: --match TEXT lists them by name"),
        }
    }

    fn write_bodies(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let allowance = (BODY_LINES / self.symbols.len().max(1)).max(1);
        for entry in self.symbols.iter().take(BODY_LINES) {
            write!(f, "\n{}", outline(&[entry], CALLERS_SHOWN_ON_REQUEST[1]))?;
            let mut lines = (entry.first_line..).zip(entry.body.as_deref().unwrap_or_default().lines());
            for (number, line) in lines.by_ref().take(allowance) {
                writeln!(f, "{number}\t{}", text::inert(&text::clip(line, BODY_LINE_BYTES)))?;
            }
            if let Some((next, _)) = lines.next() {
                writeln!(f, "… L{next}-{} left out; read those lines, or ask for one member", entry.last_line)?;
            }
        }
        self.not_found.iter().try_for_each(|reason| writeln!(f, "\n{reason}"))
    }
}

/// As many as fit the budget, in source order: called symbols and types before the rest.
fn most_telling<'a>(all: &[&'a Entry], callers: usize) -> Vec<&'a Entry> {
    if outline(all, callers).len() <= SYMBOLS_BUDGET_BYTES {
        return all.to_vec();
    }
    let mut by_worth = all.to_vec();
    by_worth.sort_by_key(|it| {
        (
            it.callers.is_empty() && !it.kind.is_type(),
            it.symbol.owner().is_some(),
            it.kind.is_value(),
            Reverse(it.callers.len()),
        )
    });
    let mut spent = 0;
    let within_budget = |entry: &&Entry| {
        spent += outline(&[entry], callers).len();
        spent <= SYMBOLS_BUDGET_BYTES
    };
    let mut kept: Vec<&Entry> = by_worth.into_iter().take_while(within_budget).collect();
    kept.sort_by_key(|entry| entry.symbol.bytes.start);
    kept
}

/// A member is indented under its owner and goes by its own name; away from it, by its full name.
fn outline(entries: &[&Entry], callers: usize) -> String {
    let mut page = String::new();
    let mut owners: Vec<&str> = Vec::new();
    for entry in entries {
        let owner = entry.symbol.owner();
        owners.truncate(owners.iter().position(|open| Some(*open) == owner).map_or(0, |at| at + 1));
        let name = if owners.is_empty() { &entry.name } else { entry.symbol.name() };
        let indent = "  ".repeat(owners.len());
        page += &format!(
            "{indent}{} {} [{}]{}\n",
            entry.kind.name(),
            text::clip(name, 120),
            entry.symbol.lines(),
            called_from(&entry.callers, callers)
        );
        owners.push(&entry.name);
    }
    page
}

/// One place for each calling file, so that a few entries say the most. With room for none, guesses are only counted.
fn called_from(sites: &[CallSite], max_files: usize) -> String {
    let by_file: Vec<&[CallSite]> = sites.chunk_by(|a, b| a.path == b.path && a.guess == b.guess).collect();
    let place = |sites: &&[CallSite]| {
        let lines = sites.iter().take(3).map(|site| site.line.to_string()).collect::<Vec<_>>().join(",");
        let more = if sites.len() > 3 { format!(",+{}", sites.len() - 3) } else { String::new() };
        let within = sites[0]
            .within
            .as_ref()
            .filter(|_| max_files > CALLERS_SHOWN[0] && sites.iter().all(|it| it.within == sites[0].within));
        let within = within.map(|name| format!(" in {name}")).unwrap_or_default();
        format!("{}{}:{lines}{more}{within}", if sites[0].guess { "?" } else { "" }, sites[0].path)
    };
    match (by_file.len(), max_files) {
        (0, _) => String::new(),
        (_, 0) if !sites[0].guess => format!(" ← {}", list_some(by_file.iter().map(place), 1)),
        (files, 0) => {
            format!(" ← {}{}", if sites.iter().all(|site| site.guess) { "?" } else { "" }, count(files, "file"))
        }
        _ => format!(" ← {}", list_some(by_file.iter().map(place), max_files)),
    }
}
