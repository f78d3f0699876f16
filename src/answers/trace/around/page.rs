//! The text page of what surrounds a symbol, at a width that the budget decides.

use std::fmt;

use super::tested_by::{TEST_DEPTH, Test};
use super::trees::{Branch, Direction, KEPT};
use super::{Around, Surroundings};
use crate::answers::trace::names::write_picks;
use crate::answers::trace::places::{Place, distinct_paths, position};
use crate::repo::RepoPath;
use crate::text::{count, list_some};

/// How many links are shown of the symbol itself and of each one further out, from roomy to tight.
pub const WIDTHS: [(usize, usize); 9] = [
    KEPT,
    (60, 6),
    (40, 3),
    (40, 1),
    (40, 0),
    (20, 0),
    (10, 0),
    (4, 0),
    (1, 0),
];

impl fmt::Display for Surroundings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.symbols[0].place)?;
        write_picks(f, &self.ends, false)?;
        write!(f, "{}", self.riders)?;
        self.symbols[0].write(f, self.width)?;
        write!(f, "{}", self.bodies)
    }
}

impl Around {
    pub fn write(&self, f: &mut fmt::Formatter<'_>, width: (usize, usize)) -> fmt::Result {
        let path = &self.place.path;
        if let Some(files) = &self.named_in {
            return writeln!(
                f,
                "Named in: {}",
                list_some(files.iter().map(RepoPath::to_string), width.0.div_ceil(5))
            );
        }
        if !self.implementations.is_empty() {
            let shown = |it: &Place| {
                format!(
                    "{} {}",
                    it.shown_name(),
                    position(&it.path, it.first_line, path)
                )
            };
            writeln!(
                f,
                "Implementations: {}",
                list_some(self.implementations.iter().map(shown), width.0.div_ceil(4))
            )?;
        }
        if self.callers.is_empty()
            && self.callees.is_empty()
            && self.tests.is_empty()
            && self.unread_files == 0
        {
            return writeln!(f, "No callers, callees or tests");
        }
        match (self.callers.is_empty(), self.unread_files) {
            (true, 0) => writeln!(
                f,
                "Callers: none{}",
                if self.tests.is_empty() {
                    ""
                } else {
                    " but tests"
                }
            )?,
            (_, 0) => writeln!(f, "Callers:")?,
            (_, unread) => writeln!(
                f,
                "Callers ({} with the name not read; gs --view callers reads all):",
                count(unread, "more file")
            )?,
        }
        write_branches(
            f,
            &self.callers,
            self.more_callers,
            Direction::Callers,
            path,
            width,
            1,
        )?;
        writeln!(
            f,
            "Callees:{}",
            if self.callees.is_empty() {
                " none in this repository"
            } else {
                ""
            }
        )?;
        write_branches(
            f,
            &self.callees,
            self.more_callees,
            Direction::Callees,
            path,
            width,
            1,
        )?;
        self.write_tests(f, width.0.div_ceil(8))
    }

    fn write_tests(&self, f: &mut fmt::Formatter<'_>, max_files: usize) -> fmt::Result {
        let files = distinct_paths(self.tests.iter().map(|it| &it.place));
        let limit = if self.more_tests {
            " (the nearest)"
        } else {
            ""
        };
        match (files.is_empty(), self.more_tests) {
            (true, true) => return writeln!(f, "Tests: none nearby"),
            (true, false) => return writeln!(f, "Tests: none within {TEST_DEPTH} calls"),
            _ => writeln!(f, "Tests{limit}:")?,
        }
        for &path in files.iter().take(max_files) {
            let tests = || self.tests.iter().filter(|it| it.place.path == *path);
            let named = |it: &Test| {
                if it.place.is_symbol() {
                    it.place.shown_name()
                } else {
                    format!("L{}", it.line)
                }
            };
            let away = match tests().map(|it| it.distance).min() {
                Some(distance @ 2..) => format!(", {distance} calls away"),
                _ => String::new(),
            };
            writeln!(f, "  {path}{away}: {}", list_some(tests().map(named), 2))?;
        }
        match files.len().saturating_sub(max_files) {
            0 => Ok(()),
            more => writeln!(f, "  +{}", count(more, "more file")),
        }
    }
}

fn write_branches(
    f: &mut fmt::Formatter<'_>,
    branches: &[Branch],
    more: usize,
    direction: Direction,
    current: &RepoPath,
    width: (usize, usize),
    level: usize,
) -> fmt::Result {
    let (indent, shown) = (
        "  ".repeat(level),
        if level == 1 { width.0 } else { width.1 },
    );
    for Branch {
        place,
        link,
        next,
        more,
        implementations,
    } in branches.iter().take(shown)
    {
        let line = if direction == Direction::Callers {
            link.site.line
        } else {
            place.first_line
        };
        let hidden = if width.1 == 0 && !next.is_empty() {
            format!(" (+{})", next.len() + more)
        } else {
            String::new()
        };
        let counted =
            implementations.map(|it| format!(" [{it} implementations; trace it to list them]"));
        writeln!(
            f,
            "{indent}{} {}{}{}{hidden}",
            place.shown_name(),
            position(&place.path, line, current),
            link.mark(false),
            counted.unwrap_or_default()
        )?;
        write_branches(f, next, *more, direction, &place.path, width, level + 1)?;
    }
    match branches.len().saturating_sub(shown) + more {
        more if more > 0 && shown > 0 => writeln!(f, "{indent}+{more} more"),
        _ => Ok(()),
    }
}
