//! The text page of what surrounds a symbol, at a width that the budget decides.

use std::fmt;

use super::tested_by::{ReachingTest, TEST_DEPTH};
use super::trees::{Branch, Direction, KEPT, TreeWidth};
use super::{SymbolLinks, SymbolTrace};
use crate::answers::routes;
use crate::answers::trace::names::write_picks;
use crate::answers::trace::tracer::{SymbolPlace, distinct_paths, position};
use crate::repo::RepoPath;
use crate::text::{count, list_some};

/// From roomy to tight.
pub const WIDTHS: [TreeWidth; 9] = [
    KEPT,
    TreeWidth::new(60, 6),
    TreeWidth::new(40, 3),
    TreeWidth::new(40, 1),
    TreeWidth::new(40, 0),
    TreeWidth::new(20, 0),
    TreeWidth::new(10, 0),
    TreeWidth::new(4, 0),
    TreeWidth::new(1, 0),
];

impl fmt::Display for SymbolTrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [symbol] = &self.symbols;
        writeln!(f, "{}", symbol.place)?;
        write_picks(f, &self.ends, false)?;
        write!(f, "{}", self.notes)?;
        symbol.write(f, self.width)?;
        write!(f, "{}", self.bodies)
    }
}

impl SymbolLinks {
    pub fn write(&self, f: &mut fmt::Formatter<'_>, width: TreeWidth) -> fmt::Result {
        if let Some(reason) = self.unseen_caller {
            writeln!(f, "{reason}")?;
        }
        let has_other_uses = !self.other.found.is_empty();
        if self.named_in.is_some() && !has_other_uses {
            return writeln!(f, "No uses or mentions");
        }
        if self.named_in.is_some() {
            return self.other.write(f, &self.place.path, width.own);
        }
        self.write_routes(f, width.own.div_ceil(8))?;
        self.write_implementations(f, width.own.div_ceil(4))?;
        if self.callers.is_empty()
            && self.callees.is_empty()
            && self.tests.is_empty()
            && self.unread_files == 0
            && !has_other_uses
            && self.routes.is_empty()
        {
            return writeln!(f, "No callers, callees or tests");
        }
        self.write_callers(f, width)?;
        self.other
            .write(f, &self.place.path, width.own.div_ceil(2))?;
        self.write_callees(f, width)?;
        self.write_tests(f, width.own.div_ceil(8))
    }

    fn write_routes(&self, f: &mut fmt::Formatter<'_>, max: usize) -> fmt::Result {
        let by_line: Vec<_> = self
            .routes
            .chunk_by(|a, b| (&a.path, a.line) == (&b.path, b.line))
            .collect();
        for together in by_line.iter().take(max) {
            let place = position(&together[0].path, together[0].line, &self.place.path);
            writeln!(f, "Route: {} at {place}", routes::listed(together, max))?;
        }
        match by_line.len().saturating_sub(max) {
            0 => Ok(()),
            more => writeln!(f, "+{}", count(more, "more route")),
        }
    }

    fn write_implementations(&self, f: &mut fmt::Formatter<'_>, max: usize) -> fmt::Result {
        if self.implementations.is_empty() {
            return Ok(());
        }
        let shown = self.implementations.iter().map(|it| {
            let position = position(&it.path, it.first_line, &self.place.path);
            format!("{} {position}", it.shown_name())
        });
        writeln!(f, "Implementations: {}", list_some(shown, max))
    }

    fn write_callers(&self, f: &mut fmt::Formatter<'_>, width: TreeWidth) -> fmt::Result {
        if self.unread_files > 0 {
            writeln!(
                f,
                "Callers ({} with the name not read; gs --view callers reads all):",
                count(self.unread_files, "more file")
            )?;
        } else if !self.callers.is_empty() {
            writeln!(f, "Callers:")?;
        } else if !self.other.found.is_empty() || !self.routes.is_empty() {
            return Ok(());
        } else if self.tests.is_empty() {
            writeln!(f, "Callers: none")?;
        } else {
            writeln!(f, "Callers: none but tests")?;
        }
        let layout = TreeLayout {
            direction: Direction::Callers,
            width,
        };
        layout.write(f, &self.callers, self.more_callers, &self.place.path, 1)
    }

    fn write_callees(&self, f: &mut fmt::Formatter<'_>, width: TreeWidth) -> fmt::Result {
        if self.lacks_handler {
            return writeln!(
                f,
                "Its handler was not found: a library, a template or a value may supply it"
            );
        }
        if let Some(changed) = &self.changed_callees {
            let names = changed.iter().map(SymbolPlace::shown_name);
            return match changed.len() {
                0 => Ok(()),
                _ => writeln!(f, "Changed callees: {}", list_some(names, width.own)),
            };
        }
        if self.callees.is_empty() {
            writeln!(f, "Callees: none in this repository")?;
        } else {
            writeln!(f, "Callees:")?;
        }
        let layout = TreeLayout {
            direction: Direction::Callees,
            width,
        };
        layout.write(f, &self.callees, self.more_callees, &self.place.path, 1)
    }

    fn write_tests(&self, f: &mut fmt::Formatter<'_>, max_files: usize) -> fmt::Result {
        let files = distinct_paths(self.tests.iter().map(|it| &it.place));
        match (files.is_empty(), self.more_tests) {
            (true, _) if self.other.has_any_in_tests() => writeln!(f, "Tests: some mention it")?,
            (true, true) => writeln!(f, "Tests: none nearby")?,
            (true, false) => writeln!(f, "Tests: none within {TEST_DEPTH} calls")?,
            (false, true) => writeln!(f, "Tests (the nearest):")?,
            (false, false) => writeln!(f, "Tests:")?,
        }
        for &path in files.iter().take(max_files) {
            let tests = self.tests.iter().filter(|it| it.place.path == *path);
            let away = match tests.clone().map(|it| it.distance).min() {
                Some(distance @ 2..) => format!(", {distance} calls away"),
                _ => String::new(),
            };
            let is_inferred = tests.clone().all(|it| it.by_request);
            let mark = if is_inferred {
                " [inferred: by URL]"
            } else {
                ""
            };
            writeln!(
                f,
                "  {path}{away}: {}{mark}",
                list_some(tests.map(test_name), 2)
            )?;
        }
        match files.len().saturating_sub(max_files) {
            0 => Ok(()),
            more => writeln!(f, "  +{}", count(more, "more file")),
        }
    }
}

/// A test at the top of a file goes by its line.
fn test_name(test: &ReachingTest) -> String {
    if test.place.is_symbol() {
        test.place.shown_name()
    } else {
        format!("L{}", test.line)
    }
}

struct TreeLayout {
    direction: Direction,
    width: TreeWidth,
}

impl TreeLayout {
    /// `more` counts the siblings of `branches` that were not kept, and `current` is the file of
    /// their parent.
    fn write(
        &self,
        f: &mut fmt::Formatter<'_>,
        branches: &[Branch],
        more: usize,
        current: &RepoPath,
        level: usize,
    ) -> fmt::Result {
        let indent = "  ".repeat(level);
        let shown = self.width.at(level);
        for branch in branches.iter().take(shown) {
            f.write_str(&indent)?;
            self.write_line(f, branch, current)?;
            self.write(f, &branch.next, branch.more, &branch.place.path, level + 1)?;
        }
        let unshown = branches.len().saturating_sub(shown) + more;
        if unshown > 0 && shown > 0 {
            writeln!(f, "{indent}+{unshown} more")?;
        }
        Ok(())
    }

    fn write_line(
        &self,
        f: &mut fmt::Formatter<'_>,
        branch: &Branch,
        current: &RepoPath,
    ) -> fmt::Result {
        let Branch { place, link, .. } = branch;
        let line = match self.direction {
            Direction::Callers => link.site.line,
            Direction::Callees => place.first_line,
        };
        let position = position(&place.path, line, current);
        write!(f, "{} {position}{}", place.shown_name(), link.mark(false))?;
        if let Some(count) = branch.implementations {
            write!(f, " [{count} implementations; trace it to list them]")?;
        }
        if self.width.further == 0 && !branch.next.is_empty() {
            write!(f, " (+{})", branch.next.len() + branch.more)?;
        }
        writeln!(f)
    }
}
