//! Turns bytes into text. A byte-order mark names the encoding; without one it is UTF-8.

use std::borrow::Cow;

use encoding_rs::UTF_8;

/// How far to look for the NULs that mark a binary file. Git looks as far.
const BINARY_PROBE_BYTES: usize = 8000;
/// A NUL is stray if there is at most one in so many bytes.
const BYTES_PER_STRAY_NUL: usize = 16;
/// Parsers take a NUL for the end of the text, and pages cannot show one.
const VISIBLE_NUL: &str = "\u{2400}";

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// Some bytes were not valid, and became U+FFFD.
    pub had_errors: bool,
}

pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, _, had_errors) = UTF_8.decode(bytes);
    Decoded { text, had_errors }
}

/// The text of a source file, the same however it was saved. `None` if the file is binary.
pub fn decode_source(bytes: &[u8]) -> Option<Decoded<'_>> {
    let mut source = decode(bytes);
    if source.is_binary() {
        return None;
    }
    if source.text.contains('\r') {
        source.text = with_line_feeds(&source.text).into();
    }
    if source.text.contains('\0') {
        source.text = source.text.replace('\0', VISIBLE_NUL).into();
    }
    Some(source)
}

impl Decoded<'_> {
    fn is_binary(&self) -> bool {
        let probe = &self.text.as_bytes()[..self.text.len().min(BINARY_PROBE_BYTES)];
        let nuls = memchr::memchr_iter(0, probe).count();
        nuls > 0 && (self.had_errors || nuls * BYTES_PER_STRAY_NUL > probe.len())
    }
}

/// Among line feeds, a lone carriage return ends no line, so that lines keep the numbers that git
/// and grep give them.
fn with_line_feeds(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    let count = |byte| memchr::memchr_iter(byte, text.as_bytes()).count();
    if count(b'\r') > count(b'\n') {
        text.replace('\r', "\n")
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(bytes: &[u8]) -> Option<(String, bool)> {
        decode_source(bytes).map(|it| (it.text.into_owned(), it.had_errors))
    }

    #[test]
    fn marks_and_line_ends_leave_no_trace() {
        let forms: [&[u8]; 5] = [
            b"\xef\xbb\xbfa\nb\n",
            b"\xff\xfea\0\r\0\n\0b\0\n\0",
            b"a\r\nb\r\n",
            b"a\r\nb\n",
            b"a\rb\r",
        ];
        for form in forms {
            assert_eq!(source(form), Some(("a\nb\n".to_owned(), false)), "{form:?}");
        }
        assert_eq!(source(b"a = '\r'\nb\n").unwrap().0, "a = '\r'\nb\n");
    }

    #[test]
    fn invalid_bytes_are_reported() {
        assert_eq!(source(b"caf\xe9"), Some(("caf\u{fffd}".to_owned(), true)));
    }

    #[test]
    fn a_nul_means_binary_unless_it_is_stray_in_valid_text() {
        assert_eq!(
            source(b"const separator = '\0';").unwrap().0,
            "const separator = '\u{2400}';"
        );
        assert_eq!(source(b"const separator = '\0\xe9';"), None);
        assert_eq!(source(b"d\0e\0f\0 \0f\0(\0)\0:\0 \0p\0a\0s\0s\0"), None);
    }
}
