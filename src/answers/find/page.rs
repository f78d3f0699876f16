//! The text page of `find`. It lists files in the same order as the JSON. Its alternate form is in
//! colour.

use std::borrow::Cow;
use std::fmt;

use super::preview::{NamedRange, Preview};
use super::{Found, PREVIEWED_FILES, Ranked, Request};
use crate::answers::Answer;
use crate::history::Commit;
use crate::repo::RepoPath;
use crate::text::{clip, escaped, inert, list_some};

/// With more terms than this, naming those that a file lacks says nothing.
const FEW_TERMS: usize = 8;
const LONG_QUERY_TERMS: usize = 40;
const BRIEF_SUMMARY_BYTES: usize = 140;
const FULL_SUMMARY_BYTES: usize = 400;
const PLAIN: &str = "0";
const BOLD: &str = "1";
const DIM: &str = "2";
const GREEN: &str = "32";

impl Answer for Found {
    fn page_in_colour(&self) -> String {
        // An escape stays only where it starts one of our styles.
        let page = format!("{self:#}");
        let mut pieces = page.split('\x1b');
        let mut shown = inert(pieces.next().unwrap_or_default());
        for piece in pieces {
            if [PLAIN, BOLD, DIM, GREEN]
                .iter()
                .any(|style| piece.starts_with(&format!("[{style}m")))
            {
                shown.push('\x1b');
            }
            shown += &inert(piece);
        }
        shown
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = if self.n_matches == 0 {
            ": no file matches"
        } else {
            ""
        };
        writeln!(f, "find {}{outcome}", term_list(&self.terms))?;
        for route in &self.routes {
            writeln!(f, "{route}")?;
        }
        self.write_what_is_missing(f)?;
        for note in &self.notes {
            writeln!(f, "{note}")?;
        }
        for (place, file) in self.ranked.iter().enumerate() {
            if place == PREVIEWED_FILES {
                writeln!(f, "\nAlso:")?;
            }
            if place < PREVIEWED_FILES {
                self.write_in_full(f, file)?
            } else {
                self.write_in_brief(f, file)?
            }
        }
        self.write_further_pages(f)
    }
}

impl Found {
    fn write_what_is_missing(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A pasted issue always has words of its own, and listing them helps nobody.
        if !self.absent_terms.is_empty()
            && self.routes.is_empty()
            && (self.terms.len() <= LONG_QUERY_TERMS || self.ranked.is_empty())
        {
            let absent = term_list(&self.absent_terms);
            writeln!(
                f,
                "In no file as a whole word: {absent} \
                 (searched the paths and text that git does not ignore{})",
                self.skipped
            )?;
        }
        for (word, near) in &self.near_spellings {
            let near = near.as_array().into_iter().flatten();
            let near = list_some(near.filter_map(|it| it.as_str()), FEW_TERMS);
            writeln!(f, "Close to {}: {near}", clip(word, 80))?;
        }
        if self.outside_paths > 0 {
            writeln!(
                f,
                "--path, read from the repository's root, left out {} more.",
                self.outside_paths
            )?;
        }
        Ok(())
    }

    fn write_further_pages(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Request { page, max, .. } = self.request;
        let more = self.n_matches.saturating_sub(page.saturating_mul(max));
        if more > 0 {
            writeln!(f, "+{more} weaker: --page {}", page + 1)?;
        } else if self.ranked.is_empty() && self.n_matches > 0 {
            writeln!(f, "The last page is {}.", self.n_matches.div_ceil(max))?;
        }
        Ok(())
    }

    fn write_in_full(&self, f: &mut fmt::Formatter<'_>, file: &Ranked) -> fmt::Result {
        writeln!(f, "\n▸ {}{}", self.heading(f, file), self.lacks(file))?;
        for (title, list) in [
            ("Defines", joined(&file.preview.symbols)),
            ("Read", ranges_to_read(&file.preview)),
            ("Wired", self.wiring(file)),
        ] {
            if !list.is_empty() {
                writeln!(f, "  {}{list}", painted(f, DIM, &format!("{title}: ")))?;
            }
        }
        if let Some(note) = &file.note {
            writeln!(f, "  {}", note.line(FULL_SUMMARY_BYTES))?;
        }
        for commit in self.changes_not_yet_shown(file) {
            writeln!(f, "  {}{commit}", painted(f, DIM, "Changed: "))?;
        }
        write_quoted_lines(f, &file.preview)
    }

    /// A file that holds no term is there for its commits alone, so it always shows them.
    fn changes_not_yet_shown<'a>(&'a self, file: &'a Ranked) -> impl Iterator<Item = &'a Commit> {
        file.changes.iter().filter(move |commit| {
            let mut above = self.ranked.iter().take_while(|it| it.path != file.path);
            file.coverage == 0 || above.all(|it| !it.changes.contains(commit))
        })
    }

    fn write_in_brief(&self, f: &mut fmt::Formatter<'_>, file: &Ranked) -> fmt::Result {
        write!(f, "  {}", self.heading(f, file))?;
        if !file.preview.symbols.is_empty() {
            write!(f, " {}", joined(&file.preview.symbols))?;
        }
        writeln!(f)?;
        if let Some(note) = &file.note {
            writeln!(f, "    {}", note.line(BRIEF_SUMMARY_BYTES))?;
        }
        if let Some(commit) = file.changes.first() {
            writeln!(f, "    {}{commit}", painted(f, DIM, "Changed: "))?;
        }
        Ok(())
    }

    fn lacks(&self, file: &Ranked) -> String {
        let lacking: Vec<&String> = self
            .terms
            .iter()
            .filter(|term| !file.covers.contains(term) && !self.absent_terms.contains(term))
            .collect();
        if lacking.is_empty() || self.terms.len() > FEW_TERMS {
            return String::new();
        }
        format!(" lacks {}", list_some(lacking, FEW_TERMS))
    }

    fn wiring(&self, file: &Ranked) -> String {
        let mut clauses = Vec::new();
        for (verb, paths) in [("uses", &file.uses), ("used by", &file.used_by)] {
            if !paths.is_empty() {
                let names = paths.iter().map(|it| self.short_path(it));
                clauses.push(format!("{verb} {}", list_some(names, FEW_TERMS)));
            }
        }
        clauses.join("; ")
    }

    fn heading(&self, f: &fmt::Formatter<'_>, file: &Ranked) -> String {
        let via = if self.request.name_terms {
            format!(" via {}", term_list(&file.covers))
        } else {
            String::new()
        };
        let fenced = if file.fenced {
            " (denied by client settings)"
        } else {
            ""
        };
        format!(
            "{} [{}/{}]{via}{fenced}",
            painted(f, BOLD, &file.path.to_string()),
            file.coverage,
            self.terms.len()
        )
    }

    /// Its name alone, if no other file on the page has it.
    fn short_path<'a>(&self, path: &'a RepoPath) -> Cow<'a, str> {
        let namesakes = self
            .ranked
            .iter()
            .filter(|other| other.path.name() == path.name())
            .count();
        escaped(if namesakes == 1 {
            path.name()
        } else {
            path.as_str()
        })
    }
}

/// A definition that was named just before goes by its lines alone.
fn ranges_to_read(preview: &Preview) -> String {
    let ranges = preview.read.iter().map(|range| {
        if preview.symbols.contains(range) {
            range.lines.clone()
        } else {
            range.to_string()
        }
    });
    list_some(ranges, FEW_TERMS)
}

/// A line says which symbol it is in, unless that one has been named.
fn write_quoted_lines(f: &mut fmt::Formatter<'_>, preview: &Preview) -> fmt::Result {
    let mut named: Vec<&NamedRange> = preview.symbols.iter().chain(&preview.read).collect();
    for line in &preview.lines {
        let number = painted(f, GREEN, &format!("L{}:", line.line));
        write!(f, "  {number} {}", line.text)?;
        if let Some(within) = &line.within
            && named.iter().all(|it| it.name != within.name)
        {
            write!(f, "{}", painted(f, DIM, &format!("  ‹in {within}›")))?;
            named.push(within);
        }
        writeln!(f)?;
    }
    Ok(())
}

fn painted(f: &fmt::Formatter<'_>, style: &str, text: &str) -> String {
    if f.alternate() && !text.is_empty() {
        format!("\x1b[{style}m{text}\x1b[{PLAIN}m")
    } else {
        text.to_owned()
    }
}

impl fmt::Display for NamedRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name.is_empty() {
            write!(f, "{}", self.lines)
        } else {
            write!(f, "{} [{}]", self.name, self.lines)
        }
    }
}

fn joined(ranges: &[NamedRange]) -> String {
    let shown: Vec<String> = ranges.iter().map(NamedRange::to_string).collect();
    shown.join(", ")
}

fn term_list(terms: &[String]) -> String {
    list_some(terms.iter().map(|term| clip(term, 80)), FEW_TERMS)
}
