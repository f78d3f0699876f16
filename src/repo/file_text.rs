//! The one value that a file's text is. The index parses it and pages quote from it, so an offset
//! means the same to both, and a quotation is masked with what surrounds it in view.

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::OnceLock;

use super::{RepoPath, jupyter, sensitive};
use crate::text;

/// Far more than lies between a secret and its name.
const CONTEXT_BYTES: usize = 2048;

/// With line feeds, and without what a file of its kind must hide. Other secrets are masked as it
/// is shown.
#[derive(Debug, Default)]
pub struct FileText {
    text: String,
    /// Some bytes were not valid, so the words that held them are not as they were written.
    pub had_errors: bool,
    secrets: OnceLock<Vec<Range<usize>>>,
}

impl FileText {
    /// `None` if the file is binary.
    pub(super) fn new(path: &RepoPath, bytes: &[u8]) -> Option<FileText> {
        let decoded = text::decode_source(bytes)?;
        let text = if path.is_jupyter_notebook() {
            jupyter::code_of(&decoded.text)
        } else {
            sensitive::showable(path, decoded.text.into_owned())
        };
        Some(FileText {
            text,
            had_errors: decoded.had_errors,
            secrets: OnceLock::new(),
        })
    }

    /// Some bytes of it, as a page may have them. Empty if they are not in it.
    pub fn shown(&self, bytes: Range<usize>) -> Cow<'_, str> {
        if self.text.get(bytes.clone()).is_none() {
            return Cow::Borrowed("");
        }
        text::redact_part(
            &self.text,
            self.secrets.get_or_init(|| text::secret_spans(&self.text)),
            bytes,
        )
    }

    /// All of it, with the same lines.
    pub fn shown_whole(&self) -> Cow<'_, str> {
        self.shown(0..self.text.len())
    }

    /// From 1, inclusive, and without the last line's end. A page quotes few lines of a file, so
    /// only their surroundings are searched for secrets.
    pub fn shown_lines(&self, first: u32, last: u32) -> Cow<'_, str> {
        let bytes = self.text.as_bytes();
        let line_ends = || memchr::memchr_iter(b'\n', bytes);
        let start = match (first as usize).checked_sub(2) {
            Some(before) => line_ends().nth(before).map_or(bytes.len(), |end| end + 1),
            None => 0,
        };
        let end = line_ends()
            .nth((last as usize).saturating_sub(1))
            .unwrap_or(bytes.len());
        // A key is the one secret that can run on for any number of lines.
        if end < start || memchr::memmem::find(&bytes[..start], b"PRIVATE KEY").is_some() {
            return self.shown(start..end);
        }
        let from =
            memchr::memrchr(b'\n', &bytes[..start.saturating_sub(CONTEXT_BYTES)]).unwrap_or(0);
        let beyond = bytes.len().min(end + CONTEXT_BYTES);
        let to = memchr::memchr(b'\n', &bytes[beyond..])
            .map_or(bytes.len(), |line_end| beyond + line_end);
        let around = &self.text[from..to];
        text::redact_part(
            around,
            &text::secret_spans(around),
            start - from..end - from,
        )
    }

    /// The line, from 1, that holds a byte.
    pub fn line_of(&self, byte: usize) -> u32 {
        memchr::memchr_iter(b'\n', &self.text.as_bytes()[..byte.min(self.text.len())]).count()
            as u32
            + 1
    }
}

/// For parsing and searching. What goes on a page comes from the `shown` methods.
impl Deref for FileText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::path;

    #[test]
    fn a_part_is_masked_although_the_name_of_its_secret_is_outside_it() {
        let value = "aB3dE6gH9".repeat(2);
        let file = format!("x = 1\r\nDB_PASSWORD = (\r\n    \"{value}\"\r\n)");
        let text = FileText::new(&path("a.py"), file.as_bytes()).unwrap();
        let at = text.find(&value).unwrap();
        assert_eq!(text.shown(at + 2..at + 9), "[redacted]");
        assert_eq!(text.line_of(at), 3);
        assert_eq!(text.shown_lines(3, 9), "    \"[redacted]\"\n)");
        assert_eq!(
            [text.shown_lines(1, 1), text.shown_lines(7, 7)],
            ["x = 1", ""]
        );
    }
}
