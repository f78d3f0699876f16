//! The text page of a change: first what may be broken or forgotten, then each symbol's links.

use std::fmt;

use super::{Changes, RemovedSymbol};
use crate::repo::RepoPath;
use crate::text::{self, count, list_some, one_line};

const LISTED: usize = 12;
const STALE_NOTES_LISTED: usize = 6;

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let since = one_line(&self.since);
        if self.files.is_empty() {
            return writeln!(f, "Nothing has changed since {since}.");
        }
        let symbols = self.symbols.len() + self.untraced.len() + self.removed.len();
        writeln!(
            f,
            "Changed since {since}: {} in {}",
            count(symbols, "symbol"),
            count(self.files.len(), "file")
        )?;
        self.write_removed(f)?;
        let requests = self.unanswered_requests.iter();
        write_list(
            f,
            "Requests that reach no route now",
            requests.map(|it| format!("{}:{}", it.path, it.line)),
        )?;
        write_list(
            f,
            "Tests to run",
            self.test_files.iter().map(RepoPath::to_string),
        )?;
        self.write_files(f)?;
        self.write_stale_notes(f, &since)?;
        self.write_symbols(f)
    }
}

impl Changes {
    fn write_removed(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unused, still_called): (Vec<&RemovedSymbol>, _) = self
            .removed
            .iter()
            .partition(|it| it.still_called_at.is_empty());
        for symbol in still_called.into_iter().take(LISTED) {
            let name = one_line(&symbol.name);
            let path = &symbol.path;
            let title = format!("Removed {name} from {path}; its name is still called at");
            let sites = symbol.still_called_at.iter();
            write_list(
                f,
                &title,
                sites.map(|it| format!("{}:{}", it.path, it.line)),
            )?;
        }
        let unused = unused
            .iter()
            .map(|it| format!("{} {}", one_line(&it.name), it.path));
        write_list(f, "Removed", unused)
    }

    fn write_files(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let renamed = self
            .renamed
            .iter()
            .map(|it| format!("{} → {}", it.from, it.to));
        write_list(f, "Renamed", renamed)?;
        let others = self.other_files.iter().map(RepoPath::to_string);
        write_list(f, "Other changed files", others)?;
        let co_changes = self.edited_together.iter().map(|it| {
            let with = text::escaped(it.with.name());
            format!(
                "{} ({} of {} commits of {with})",
                it.path, it.commits, it.of
            )
        });
        write_list(f, "Usually edited along, and not yet", co_changes)
    }

    fn write_stale_notes(&self, f: &mut fmt::Formatter<'_>, since: &str) -> fmt::Result {
        if self.stale_notes.is_empty() {
            return Ok(());
        }
        writeln!(
            f,
            "Notes made stale (kb repair ID shows how to settle one):"
        )?;
        for note in self.stale_notes.iter().take(STALE_NOTES_LISTED) {
            write!(f, "{note}")?;
        }
        match self.stale_notes.len().saturating_sub(STALE_NOTES_LISTED) {
            0 => Ok(()),
            more => writeln!(f, "+{more} more: kb check --since {since}"),
        }
    }

    fn write_symbols(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for symbol in self.symbols.iter().take(self.symbols_shown) {
            let mark = if symbol.is_new { " (new)" } else { "" };
            writeln!(f, "\n{}{mark}", symbol.links.place)?;
            symbol.links.write(f, self.width)?;
        }
        let unshown = self.symbols.iter().skip(self.symbols_shown);
        let rest = unshown
            .map(|it| it.links.place.to_string())
            .chain(self.untraced.iter().cloned());
        write_list(f, "\nAlso changed, for `trace NAME`", rest)
    }
}

/// Nothing if there are no items.
fn write_list(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    items: impl Iterator<Item = String>,
) -> fmt::Result {
    let mut items = items.peekable();
    if items.peek().is_none() {
        return Ok(());
    }
    writeln!(f, "{title}: {}", list_some(items, LISTED))
}
