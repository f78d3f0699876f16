//! What was once written, by an earlier tool or by us, and is no longer wanted. Wiring and unwiring
//! both take it away.

use anyhow::Result;

use super::{Added, Edit, names_us, without_lines};

/// A whole file, known by its content.
pub struct OldFile {
    pub is_old: fn(&str) -> bool,
}

/// Some lines of a file.
pub struct OldLines {
    pub lines: &'static [&'static str],
    /// What that tool put into a file that it created, besides the lines.
    pub heading: &'static str,
}

impl Edit for OldFile {
    fn add(&self, current: Option<&str>) -> Result<Added> {
        add_by_removing(self, current)
    }

    fn remove(&self, current: &str, _original: Option<&str>) -> Result<Option<String>> {
        if self.has_old_wiring(current) {
            return Ok(None);
        }
        Ok(Some(current.to_owned()))
    }

    fn has_old_wiring(&self, current: &str) -> bool {
        (self.is_old)(current)
    }
}

impl Edit for OldLines {
    fn add(&self, current: Option<&str>) -> Result<Added> {
        add_by_removing(self, current)
    }

    fn remove(&self, current: &str, _original: Option<&str>) -> Result<Option<String>> {
        let mut rest = current.to_owned();
        let mut end = current.len();
        for line in current.split_inclusive('\n').rev() {
            let start = end - line.len();
            if self.lines.contains(&line.trim_end()) {
                rest = without_lines(&rest, start..end.min(rest.len()));
            }
            end = start;
        }
        let is_bare = rest.trim().is_empty() || rest.trim() == self.heading;
        if rest != current && is_bare {
            return Ok(None);
        }
        Ok(Some(rest))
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
        if current.is_some_and(|text| names_us(text.as_bytes())) {
            add_by_removing(self, current)
        } else {
            Ok(Added::Done(current.map(str::to_owned)))
        }
    }

    fn remove(&self, current: &str, original: Option<&str>) -> Result<Option<String>> {
        self.0.remove(current, original)
    }

    fn has_old_wiring(&self, current: &str) -> bool {
        self.0.has_old_wiring(current)
    }
}

fn add_by_removing(edit: &impl Edit, current: Option<&str>) -> Result<Added> {
    match current {
        Some(text) => Ok(Added::Done(edit.remove(text, None)?)),
        None => Ok(Added::Done(None)),
    }
}
