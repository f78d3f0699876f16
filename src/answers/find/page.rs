//! The text page of `find`. It lists files in the same order as the JSON. Its alternate form is in
//! colour.

use std::borrow::Cow;
use std::fmt;

use super::evidence::{Evidence, Place};
use super::{Found, PREVIEWED_FILES, Ranked};
use crate::answers::Answer;
use crate::repo::RepoPath;
use crate::text::{clip, count, escaped, inert, list_some};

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
        let searched = count(self.n_files, "file");
        writeln!(
            f,
            "find {}: {} of {searched} match",
            term_list(&self.terms),
            self.n_matches
        )?;
        // A pasted issue always has words of its own, and listing them helps nobody.
        if !self.absent_terms.is_empty()
            && (self.terms.len() <= LONG_QUERY_TERMS || self.ranked.is_empty())
        {
            let absent = term_list(&self.absent_terms);
            writeln!(
                f,
                "In no file as a whole word: {absent} (searched the paths and text that git does not ignore{})",
                self.skipped
            )?;
        }
        for (word, near) in &self.near_spellings {
            let near = near
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|it| it.as_str());
            writeln!(
                f,
                "Spelt like {}: {}",
                clip(word, 80),
                list_some(near, FEW_TERMS)
            )?;
        }
        if self.outside_paths > 0 {
            writeln!(
                f,
                "--path, read from the repository's root, left out {} more.",
                self.outside_paths
            )?;
        }
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "{note}"))?;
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
        match self
            .n_matches
            .saturating_sub(self.request.page.saturating_mul(self.request.max))
        {
            0 if self.ranked.is_empty() && self.n_matches > 0 => {
                writeln!(
                    f,
                    "The last page is {}.",
                    self.n_matches.div_ceil(self.request.max)
                )
            }
            0 => Ok(()),
            more => writeln!(f, "+{more} weaker: --page {}", self.request.page + 1),
        }
    }
}

impl Found {
    fn write_in_full(&self, f: &mut fmt::Formatter<'_>, file: &Ranked) -> fmt::Result {
        let is_lacking =
            |term: &&String| !file.covers.contains(term) && !self.absent_terms.contains(term);
        let lacking: Vec<&String> = self.terms.iter().filter(is_lacking).collect();
        let lacks = if lacking.is_empty() || self.terms.len() > FEW_TERMS {
            String::new()
        } else {
            format!(" lacks {}", list_some(lacking, FEW_TERMS))
        };
        writeln!(f, "\n▸ {}{lacks}", self.heading(f, file))?;
        let Evidence {
            symbols,
            read,
            lines,
        } = &file.evidence;
        let ranges = read.iter().map(|place| {
            if symbols.contains(place) {
                place.lines.clone()
            } else {
                place.to_string()
            }
        });
        let wiring = [("uses", &file.uses), ("used by", &file.used_by)]
            .into_iter()
            .filter(|(_, paths)| !paths.is_empty());
        let wiring = wiring.map(|(verb, paths)| {
            format!(
                "{verb} {}",
                list_some(paths.iter().map(|it| self.short_path(it)), FEW_TERMS)
            )
        });
        for (title, list) in [
            ("Defines", places(symbols)),
            ("Read", list_some(ranges, FEW_TERMS)),
            ("Wired", wiring.collect::<Vec<_>>().join("; ")),
        ] {
            if !list.is_empty() {
                writeln!(f, "  {}{list}", painted(f, DIM, &format!("{title}: ")))?;
            }
        }
        if let Some(note) = &file.note {
            writeln!(f, "  {}", note.line(FULL_SUMMARY_BYTES))?;
        }
        let mut named: Vec<&Place> = symbols.iter().chain(read).collect();
        for line in lines {
            let new_place = line
                .within
                .as_ref()
                .filter(|within| named.iter().all(|it| it.name != within.name));
            let place = new_place
                .map(|within| format!("  ‹in {within}›"))
                .unwrap_or_default();
            writeln!(
                f,
                "  {} {}{}",
                painted(f, GREEN, &format!("L{}:", line.line)),
                line.text,
                painted(f, DIM, &place)
            )?;
            named.extend(new_place);
        }
        Ok(())
    }

    fn write_in_brief(&self, f: &mut fmt::Formatter<'_>, file: &Ranked) -> fmt::Result {
        let defines = if file.evidence.symbols.is_empty() {
            String::new()
        } else {
            format!(" {}", places(&file.evidence.symbols))
        };
        writeln!(f, "  {}{defines}", self.heading(f, file))?;
        file.note
            .iter()
            .try_for_each(|note| writeln!(f, "    {}", note.line(BRIEF_SUMMARY_BYTES)))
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

fn painted(f: &fmt::Formatter<'_>, style: &str, text: &str) -> String {
    if f.alternate() && !text.is_empty() {
        format!("\x1b[{style}m{text}\x1b[{PLAIN}m")
    } else {
        text.to_owned()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name.is_empty() {
            write!(f, "{}", self.lines)
        } else {
            write!(f, "{} [{}]", self.name, self.lines)
        }
    }
}

fn places<'a>(all: impl IntoIterator<Item = &'a Place>) -> String {
    all.into_iter()
        .map(Place::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

fn term_list(terms: &[String]) -> String {
    list_some(terms.iter().map(|term| clip(term, 80)), FEW_TERMS)
}
