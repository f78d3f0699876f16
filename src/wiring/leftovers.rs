//! What an earlier tool wrote and we have no use for. Wiring and unwiring both take it away.

use anyhow::Result;

use super::{Added, Edit, without_lines};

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
        Ok(Added::Done(current.filter(|text| !self.0(text)).map(str::to_owned)))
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
        Ok(Added::Done(current.map(|text| self.remove(text, None)).transpose()?.flatten()))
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
        current.lines().any(|line| self.lines.contains(&line.trim_end()))
    }
}
