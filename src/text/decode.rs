//! Turns bytes into text. A byte-order mark names the encoding; without one it is UTF-8.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// How far to look for the NUL byte that marks a binary file. Git looks as far.
const BINARY_PROBE_BYTES: usize = 8000;

/// The text of a source file, or `None` if it is binary. Invalid bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let probe = &bytes[..bytes.len().min(BINARY_PROBE_BYTES)];
    let is_binary = Encoding::for_bom(bytes).is_none() && memchr::memchr(0, probe).is_some();
    (!is_binary).then(|| UTF_8.decode(bytes).0)
}

/// The same, without a copy where the bytes are the text already.
pub fn decode_owned(bytes: Vec<u8>) -> Option<String> {
    match decode(&bytes)? {
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).ok(),
        text => Some(text.into_owned()),
    }
}

/// For text that will be stored, where a replaced character would be a silent loss.
pub fn decode_strict(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, had_errors) = UTF_8.decode(bytes);
    (!had_errors).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_picks_the_encoding_and_is_dropped() {
        assert_eq!(decode(b"\xef\xbb\xbfab").unwrap(), "ab");
        assert_eq!(decode_owned(b"\xef\xbb\xbfab".into()).unwrap(), "ab");
        assert_eq!(decode(b"\xff\xfea\0b\0").unwrap(), "ab");
    }

    #[test]
    fn binary_is_refused_and_invalid_bytes_only_when_strict() {
        assert_eq!(decode(b"a\0b"), None);
        assert_eq!(decode(b"caf\xe9").unwrap(), "caf\u{fffd}");
        assert_eq!(decode_strict(b"caf\xe9"), None);
    }
}
