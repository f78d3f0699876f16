//! What was once written, by an earlier tool or by us, and is no longer wanted. Wiring and unwiring
//! both take it away.

use anyhow::Result;

use super::{Added, Edit, names_us, without_lines};

/// A whole file, known by its content.
pub struct OldFile(pub fn(&str) -> bool);

/// Some lines of a file.
pub struct OldLines {
    pub lines: &'static [&'static str],
    /// What that tool put into a file that it created, besides the lines.
    pub heading: &'static str,
}

impl Edit for OldFile {
    fn add(&self, current: Option<&str>) -> Result<Added> {
        Ok(Added::Done(
            current.filter(|text| !self.0(text)).map(str::to_owned),
        ))
    }

    fn remove(&self, current: &str, _original: Option<&str>) -> Result<Option<String>> {
        Ok((!self.0(current)).then(|| current.to_owned()))
    }

    fn has_old_wiring(&self, current: &str) -> bool {
        self.0(current)
    }
}

impl Edit for OldLines {
    fn add(&self, current: Option<&str>) -> Result<Added> {
        Ok(Added::Done(
            current
                .map(|text| self.remove(text, None))
                .transpose()?
                .flatten(),
        ))
    }

    fn remove(&self, current: &str, _original: Option<&str>) -> Result<Option<String>> {
        let (mut rest, mut end) = (current.to_owned(), current.len());
        for line in current.split_inclusive('\n').rev() {
            let start = end - line.len();
            if self.lines.contains(&line.trim_end()) {
                rest = without_lines(&rest, start..end.min(rest.len()));
            }
            end = start;
        }
        Ok((rest == current || !["", self.heading].contains(&rest.trim())).then_some(rest))
    }

    fn has_old_wiring(&self, current: &str) -> bool {
        current
            .lines()
            .any(|line| self.lines.contains(&line.trim_end()))
    }
}

/// The reverse of an edit, for a part that the user has chosen to do without.
pub struct Without<E>(pub E);

impl<E: Edit> Edit for Without<E> {
    fn add(&self, current: Option<&str>) -> Result<Added> {
        Ok(Added::Done(match current {
            Some(text) if names_us(text.as_bytes()) => self.0.remove(text, None)?,
            _ => current.map(str::to_owned),
        }))
    }

    fn remove(&self, current: &str, original: Option<&str>) -> Result<Option<String>> {
        self.0.remove(current, original)
    }

    fn has_old_wiring(&self, current: &str) -> bool {
        self.0.has_old_wiring(current)
    }
}
