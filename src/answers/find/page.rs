//! The text page of `find`. It lists files in the same order as the JSON.

use std::fmt;

use super::evidence::Definition;
use super::{Found, PREVIEWED_FILES, Ranked};
use crate::text::{clip, count, list_some};

/// With more terms than this, naming those that a file lacks says nothing.
const FEW_TERMS: usize = 8;
const BRIEF_SUMMARY_BYTES: usize = 140;
const FULL_SUMMARY_BYTES: usize = 400;

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let searched = count(self.n_files, "file");
        writeln!(f, "find {}: {} of {searched} match", term_list(&self.terms), self.n_matches)?;
        if !self.absent_terms.is_empty() {
            let absent = term_list(&self.absent_terms);
            writeln!(
                f,
                "In no file as a whole word: {absent} (searched the paths and text that git does not ignore{})",
                self.skipped
            )?;
        }
        if self.outside_paths > 0 {
            writeln!(f, "--path, read from the repository's root, left out {} more.", self.outside_paths)?;
        }
        for (place, file) in self.ranked.iter().enumerate() {
            if place == PREVIEWED_FILES {
                writeln!(f, "\nAlso:")?;
            }
            if place < PREVIEWED_FILES { self.write_in_full(f, file)? } else { self.write_in_brief(f, file)? }
        }
        match self.n_matches.saturating_sub(self.request.page.saturating_mul(self.request.max)) {
            0 if self.ranked.is_empty() && self.n_matches > 0 => {
                writeln!(f, "The last page is {}.", self.n_matches.div_ceil(self.request.max))
            }
            0 => Ok(()),
            more => writeln!(f, "+{more} weaker: --page {}", self.request.page + 1),
        }
    }
}

impl Found {
    fn write_in_full(&self, f: &mut fmt::Formatter<'_>, file: &Ranked) -> fmt::Result {
        let is_lacking = |term: &&String| !file.covers.contains(term) && !self.absent_terms.contains(term);
        let lacking: Vec<&String> = self.terms.iter().filter(is_lacking).collect();
        let lacks = if lacking.is_empty() || self.terms.len() > FEW_TERMS {
            String::new()
        } else {
            format!(" lacks {}", list_some(lacking, FEW_TERMS))
        };
        writeln!(f, "\n▸ {}{lacks}", self.heading(file))?;
        if !file.evidence.symbols.is_empty() {
            writeln!(f, "  Defines: {}", definitions(&file.evidence.symbols))?;
        }
        if let Some(note) = &file.note {
            writeln!(f, "  {}", note.line(FULL_SUMMARY_BYTES))?;
        }
        let mut named: Vec<&Definition> = file.evidence.symbols.iter().collect();
        for line in &file.evidence.lines {
            let new_place = line.within.as_ref().filter(|within| named.iter().all(|it| it.lines != within.lines));
            let place = new_place.map(|within| format!("  ‹in {within}›")).unwrap_or_default();
            writeln!(f, "  L{}: {}{place}", line.line, line.text)?;
            named.extend(new_place);
        }
        Ok(())
    }

    fn write_in_brief(&self, f: &mut fmt::Formatter<'_>, file: &Ranked) -> fmt::Result {
        let defines = if file.evidence.symbols.is_empty() {
            String::new()
        } else {
            format!(" {}", definitions(&file.evidence.symbols))
        };
        writeln!(f, "  {}{defines}", self.heading(file))?;
        file.note.iter().try_for_each(|note| writeln!(f, "    {}", note.line(BRIEF_SUMMARY_BYTES)))
    }

    fn heading(&self, file: &Ranked) -> String {
        let via = if self.request.name_terms { format!(" via {}", term_list(&file.covers)) } else { String::new() };
        format!("{} [{}/{}]{via}", file.path, file.coverage, self.terms.len())
    }
}

impl fmt::Display for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} [{}]", self.name, self.lines)
    }
}

fn definitions(symbols: &[Definition]) -> String {
    symbols.iter().map(Definition::to_string).collect::<Vec<_>>().join(", ")
}

fn term_list(terms: &[String]) -> String {
    list_some(terms.iter().map(|term| clip(term, 80)), FEW_TERMS)
}
