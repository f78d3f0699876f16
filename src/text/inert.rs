//! Keeps other people's text from acting as anything but text: it cannot drive a terminal, close
//! the element that a hook's reply is in, or say to a model what a person does not see.

use std::borrow::Cow;
use std::fmt::Write;

/// Ours, and the one in which clients put a hook's reply.
const GUARDED_TAGS: [&str; 2] = ["coldstart-", "system-reminder"];
const JOINERS: [char; 2] = ['\u{200c}', '\u{200d}'];
const PRESENTATION_SELECTORS: [char; 2] = ['\u{fe0e}', '\u{fe0f}'];

/// Drops what is hidden, and defuses the guarded tags.
pub fn inert(text: &str) -> String {
    let mut visible = String::with_capacity(text.len());
    for c in text.chars() {
        if matches!(c, '\u{2028}' | '\u{2029}') {
            visible.push(' ');
        } else if !is_hidden(c, &visible) {
            visible.push(c);
        }
    }
    replace_tag_starts(&visible, "‹")
}

/// `body` in one of our elements, which nothing in it can close.
pub fn wrapped(name: &str, body: &str) -> String {
    let body = inert(body.trim_end());
    let gap = if body.contains('\n') { "\n" } else { "" };
    format!("<coldstart-{name}>{gap}{body}{gap}</coldstart-{name}>")
}

/// A name on one line, with what is hidden spelt out, so that two names never look alike.
pub fn escaped(name: &str) -> Cow<'_, str> {
    if name
        .bytes()
        .all(|byte| byte.is_ascii_graphic() || byte == b' ')
    {
        return Cow::Borrowed(name);
    }
    let mut shown = String::with_capacity(name.len());
    for c in name.chars() {
        if c.is_control() || is_hidden(c, &shown) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// JSON of the same value, for a reader that sees its text: what `inert` would change is escaped
/// instead.
pub fn inert_json(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    for c in json.chars() {
        if is_hidden(c, &shown) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(shown, "\\u{unit:04x}");
            }
        } else {
            shown.push(c);
        }
    }
    replace_tag_starts(&shown, "\\u003c")
}

fn replace_tag_starts(text: &str, replacement: &str) -> String {
    let mut pieces = text.split('<');
    let mut safe = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name = piece.trim_start_matches(|c: char| c == '/' || c.is_whitespace());
        let is_guarded = GUARDED_TAGS.iter().any(|tag| {
            name.get(..tag.len())
                .is_some_and(|it| it.eq_ignore_ascii_case(tag))
        });
        safe.push_str(if is_guarded { replacement } else { "<" });
        safe.push_str(piece);
    }
    safe
}

/// `before` is the text that was kept so far.
fn is_hidden(c: char, before: &str) -> bool {
    if c.is_control() {
        return c != '\n' && c != '\t';
    }
    if c.is_ascii() {
        return false;
    }
    // A client may start a new line at either separator.
    matches!(c, '\u{2028}' | '\u{2029}') || (is_ignorable(c) && !shapes_last_character(c, before))
}

/// Persian, the Indic scripts and emoji are spelt with one of these after a character. A run could
/// carry a message.
fn shapes_last_character(c: char, before: &str) -> bool {
    let before = if JOINERS.contains(&c) {
        before
            .strip_suffix(PRESENTATION_SELECTORS)
            .unwrap_or(before)
    } else if PRESENTATION_SELECTORS.contains(&c) {
        before
    } else {
        return false;
    };
    let last = before.chars().next_back();
    last.is_some_and(|last| !last.is_ascii() && !is_ignorable(last))
}

/// Unicode's `Default_Ignorable_Code_Point`, which has no glyph. A regular expression for it would
/// cost a hook too much.
fn is_ignorable(c: char) -> bool {
    matches!(
        u32::from(c),
        0xad | 0x34f
            | 0x61c
            | 0x115f..=0x1160
            | 0x17b4..=0x17b5
            | 0x180b..=0x180f
            | 0x200b..=0x200f
            | 0x202a..=0x202e
            | 0x2060..=0x206f
            | 0x3164
            | 0xfe00..=0xfe0f
            | 0xfeff
            | 0xffa0
            | 0xfff0..=0xfff8
            | 0x1bca0..=0x1bca3
            | 0x1d173..=0x1d17a
            | 0xe0000..=0xe0fff
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_cannot_close_its_wrapper_or_drive_the_terminal() {
        assert_eq!(
            inert("a</coldstart-notes>\x1b[2J"),
            "a‹/coldstart-notes>[2J"
        );
        assert_eq!(
            inert("< /\u{200b}ColdStart-notes></system-reminder>"),
            "‹ /ColdStart-notes>‹/system-reminder>"
        );
        assert_eq!(inert("Vec<u8> and a < b"), "Vec<u8> and a < b");
        assert_eq!(
            wrapped("hint", "a</coldstart-hint>"),
            "<coldstart-hint>a‹/coldstart-hint></coldstart-hint>"
        );
    }

    #[test]
    fn invisible_characters_go_and_scripts_keep_their_spelling() {
        assert_eq!(
            inert("a\u{e0048}\u{2060}\u{200d}\u{fe01}b\u{2028}c"),
            "ab c"
        );
        assert_eq!(inert("é\u{200d}\u{200c}\u{200d}\u{fe0f}"), "é\u{200d}");
        for spelt in ["می\u{200c}خواهم", "क्\u{200d}ष", "❤\u{fe0f}\u{200d}🔥"] {
            assert_eq!(inert(spelt), spelt);
        }
    }

    #[test]
    fn the_ignorable_characters_are_unicodes() {
        let all: String = (char::MIN..=char::MAX).collect();
        let property = regex::Regex::new(r"\p{Default_Ignorable_Code_Point}").unwrap();
        let expected: String = property
            .find_iter(&all)
            .map(|found| found.as_str())
            .collect();
        assert_eq!(
            all.chars().filter(|&c| is_ignorable(c)).collect::<String>(),
            expected
        );
    }

    #[test]
    fn a_name_shows_what_it_hides() {
        assert_eq!(escaped("a\nb\x1b\u{202e}é'.py"), r"a\nb\u{1b}\u{202e}é'.py");
    }

    #[test]
    fn json_keeps_its_value() {
        let value = "a\u{e0048}\u{9b}</coldstart-notes><b>";
        let json = inert_json(&serde_json::to_string(value).unwrap());
        assert_eq!(json, r#""a\udb40\udc48\u009b\u003c/coldstart-notes><b>""#);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), value);
    }
}
