//! Small steps over text as bytes. The rules look ahead by fixed distances, which may split a
//! character.

/// Zero outside the text.
pub fn byte_at(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(0)
}

/// Zero at the start of the text.
pub fn byte_before(text: &[u8], at: usize) -> u8 {
    byte_at(text, at.wrapping_sub(1))
}

/// Where the run of accepted bytes that starts at `from` ends.
pub fn run_end(text: &[u8], from: usize, accepts: impl Fn(u8) -> bool) -> usize {
    from + text[from..]
        .iter()
        .take_while(|&&byte| accepts(byte))
        .count()
}

/// Where the run of accepted bytes that ends at `to` starts, looking back no further than `limit`
/// bytes.
pub fn run_start(text: &[u8], to: usize, limit: usize, accepts: impl Fn(u8) -> bool) -> usize {
    to - text[..to]
        .iter()
        .rev()
        .take(limit)
        .take_while(|&&byte| accepts(byte))
        .count()
}

/// The text up to `limit` bytes after `from`. Positions in it are those of the whole text.
pub fn limited(text: &[u8], from: usize, limit: usize) -> &[u8] {
    &text[..text.len().min(from + limit)]
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub fn is_word_or_hyphen(byte: u8) -> bool {
    is_word(byte) || byte == b'-'
}

pub fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

pub fn is_line_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

pub fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len())
        .any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

/// Ignores case, as `contains`, `ends_with` and `is_one_of` do.
pub fn starts_with(text: &[u8], start: &str) -> bool {
    text.get(..start.len())
        .is_some_and(|head| head.eq_ignore_ascii_case(start.as_bytes()))
}

pub fn ends_with(text: &[u8], end: &str) -> bool {
    text.len() >= end.len() && text[text.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
}

pub fn is_one_of(word: &[u8], list: &[&str]) -> bool {
    list.iter()
        .any(|listed| word.eq_ignore_ascii_case(listed.as_bytes()))
}
