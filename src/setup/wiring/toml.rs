//! One table of ours in a TOML file. The parser only finds it; the text is cut and joined directly,
//! because printing the document again would change the user's line endings.

use std::ops::Range;

use anyhow::{Result, anyhow, ensure};
use toml_edit::{Document, Item, Table};

use super::{Added, Edit, Predicate, appended, replaced, without_lines};

pub struct TomlTable {
    pub keys: [&'static str; 2],
    /// The whole table, with its header.
    pub text: &'static str,
    pub is_ours: Predicate<Table>,
    pub is_old: fn(&Table) -> bool,
}

impl Edit for TomlTable {
    fn add(&self, current: Option<&str>) -> Result<Added> {
        let text = current.unwrap_or_default();
        let document = parse(text)?;
        let edited = match self.table(&document) {
            Some(table) if (self.is_old)(table) => {
                replaced(text, own_lines(table, text), self.text)
            }
            Some(table) if (self.is_ours)(table) => {
                return Ok(Added::Done(current.map(str::to_owned)));
            }
            _ if self.item(&document).is_some() => return Ok(Added::Taken),
            _ => appended(text, self.text),
        };
        ensure!(
            parse(&edited).is_ok(),
            "`{0}` is written inline, so no table can be added to it; write it as [{0}.NAME] \
             tables",
            self.keys[0]
        );
        Ok(Added::Done(Some(edited)))
    }

    fn remove(&self, current: &str, original: Option<&str>) -> Result<Option<String>> {
        let document = parse(current)?;
        let Some(table) = self
            .table(&document)
            .filter(|table| (self.is_ours)(table) || (self.is_old)(table))
        else {
            return Ok(Some(current.to_owned()));
        };
        let mut rest = current.to_owned();
        for bytes in sections_last_first(table, current) {
            rest = without_lines(&rest, bytes);
        }
        let was_empty = original.is_some_and(|text| text.trim().is_empty());
        if rest.trim().is_empty() && !was_empty {
            return Ok(None);
        }
        Ok(Some(rest))
    }

    fn has_old_wiring(&self, current: &str) -> bool {
        parse(current).is_ok_and(|document| self.table(&document).is_some_and(self.is_old))
    }
}

impl TomlTable {
    fn item<'a>(&self, document: &'a Document<&str>) -> Option<&'a Item> {
        document.get(self.keys[0])?.get(self.keys[1])
    }

    /// Only a table with a header of its own can be one that a tool wrote.
    fn table<'a>(&self, document: &'a Document<&str>) -> Option<&'a Table> {
        self.item(document)?
            .as_table()
            .filter(|table| has_header(table))
    }
}

fn parse(text: &str) -> Result<Document<&str>> {
    Document::parse(text).map_err(|error| {
        let line = error.span().map_or(1, |span| {
            text[..span.start.min(text.len())].matches('\n').count() + 1
        });
        anyhow!(
            "it is not valid TOML: {} on line {line}",
            error.message().trim()
        )
    })
}

/// The lines of the table and of those within it, which mean nothing without it and would make the
/// client reject the file.
fn sections_last_first(table: &Table, text: &str) -> Vec<Range<usize>> {
    let mut sections = Vec::new();
    let mut pending = vec![table];
    while let Some(table) = pending.pop() {
        if has_header(table) {
            sections.push(own_lines(table, text));
        }
        pending.extend(table.iter().filter_map(|(_, item)| item.as_table()));
    }
    sections.sort_by_key(|bytes| std::cmp::Reverse(bytes.start));
    sections
}

fn has_header(table: &Table) -> bool {
    !table.is_dotted() && !table.is_implicit()
}

/// From the table's header to the end of the line on which its last value ends.
fn own_lines(table: &Table, text: &str) -> Range<usize> {
    let header = table.span().unwrap_or_default();
    let last = table
        .get_values()
        .iter()
        .filter_map(|(_, value)| value.span())
        .fold(header.end, |end, span| end.max(span.end));
    let start = text[..header.start].rfind('\n').map_or(0, |at| at + 1);
    let end = text[last..]
        .find('\n')
        .map_or(text.len(), |at| last + at + 1);
    start..end
}
