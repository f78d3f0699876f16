//! Prepares text from the repository for a page: short, and on one line.

use std::borrow::Cow;

use super::{escaped, inert};

/// Inert text with each run of white space as one blank.
pub fn one_line(text: &str) -> String {
    inert(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// At most `max_bytes` of `text`, with an ellipsis where it was cut.
pub fn clip(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return Cow::Borrowed(text);
    }
    let kept = &text[..text.floor_char_boundary(max_bytes.saturating_sub('…'.len_utf8()))];
    let last_blank = kept.rfind(' ').filter(|&at| at > kept.len() * 3 / 4);
    Cow::Owned(format!("{}…", &kept[..last_blank.unwrap_or(kept.len())]))
}

/// `text` as one word of a command that the reader may paste into a shell.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    if text
        .chars()
        .all(|c| c.is_alphanumeric() || "_-./,:@+".contains(c))
    {
        Cow::Borrowed(text)
    } else if escaped(text) == text {
        Cow::Owned(format!("'{}'", text.replace('\'', r"'\''")))
    } else {
        Cow::Owned(format!("$'{}'", text.as_bytes().escape_ascii()))
    }
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `max` items joined by commas, then the number left out.
pub fn list_some<S: AsRef<str>>(items: impl IntoIterator<Item = S>, max: usize) -> String {
    let mut items = items.into_iter();
    let shown = items
        .by_ref()
        .take(max)
        .map(|item| item.as_ref().to_owned())
        .collect::<Vec<_>>()
        .join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} (+{rest} more)"),
    }
}

/// Up to three of `known` that `typed` may be a misspelling of, likeliest first.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let typed = typed.to_lowercase();
    let tolerance = (typed.chars().count() / 3).clamp(1, 4);
    let mut near: Vec<_> = known
        .into_iter()
        .filter(|name| name.len().abs_diff(typed.len()) <= 4 * tolerance)
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= tolerance)
        .collect();
    near.sort_unstable();
    near.dedup();
    near.into_iter().take(3).map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_respects_characters_and_the_budget() {
        assert_eq!(clip("支付流程支付", 11), "支付…");
        assert_eq!(clip("short", 5), "short");
    }

    #[test]
    fn a_word_for_the_shell_is_quoted_only_where_it_must_be() {
        assert_eq!(shell_word("src/a.py"), "src/a.py");
        assert_eq!(shell_word("it's $(a).py"), r"'it'\''s $(a).py'");
        assert_eq!(shell_word("it's\n\u{202e}"), r"$'it\'s\n\xe2\x80\xae'");
    }

    #[test]
    fn lists_count_what_they_leave_out() {
        assert_eq!(list_some(["a", "b", "c"], 2), "a, b (+1 more)");
        assert_eq!(list_some(["a", "b"], 2), "a, b");
    }

    #[test]
    fn only_near_spellings_are_suggested() {
        assert_eq!(closest("sumary", ["summary", "steps", "body"]), ["summary"]);
        assert!(closest("zebra", ["summary", "steps"]).is_empty());
    }
}
