//! Note ids. They name files, so they are derived in the one way that both tools agree on.

use sha1::{Digest, Sha1};

const MAX_ID_BYTES: usize = 100;
const MAX_SLUG_BYTES: usize = 60;

pub fn is_valid(id: &str) -> bool {
    (1..=MAX_ID_BYTES).contains(&id.len())
        && !id.starts_with('-')
        && id
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// Whether Windows would take a log of this name for a device, and refuse to check it out.
pub fn is_reserved(id: &str) -> bool {
    match id.as_bytes() {
        [b'c', b'o', b'm', digit] | [b'l', b'p', b't', digit] => digit.is_ascii_digit(),
        _ => ["con", "prn", "aux", "nul"].contains(&id),
    }
}

/// The id, with a tag if it is reserved.
pub fn portable(id: &str) -> String {
    if is_reserved(id) {
        with_hash(id, id)
    } else {
        id.to_owned()
    }
}

pub fn of_file(path: &str) -> String {
    with_hash(&slug(path), path)
}

/// The slug of a title. Where the slug loses part of the title, a hash of the title follows it, so
/// that two branches cannot give one id to different notes.
pub fn of_title(title: &str) -> String {
    let whole = uncut_slug(title);
    if whole.is_empty() || whole.len() > MAX_SLUG_BYTES || title.contains(is_lost_in_slug) {
        with_hash(&slug(title), title.trim())
    } else {
        portable(&whole)
    }
}

/// `stem`, then the first 8 hex digits of the SHA-1 of `text`.
pub fn with_hash(stem: &str, text: &str) -> String {
    let hash = hex(&Sha1::digest(text)[..4]);
    if stem.is_empty() {
        hash
    } else {
        format!("{stem}-{hash}")
    }
}

/// Whether `id` is `stem` with a hash after it.
pub fn is_tagged(id: &str, stem: &str) -> bool {
    let tag = id
        .strip_prefix(stem)
        .and_then(|rest| rest.strip_prefix('-'));
    tag.is_some_and(|tag| tag.len() == 8 && tag.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn is_lost_in_slug(c: char) -> bool {
    (!c.is_ascii() && c.is_alphanumeric()) || matches!(c, '+' | '#')
}

fn slug(text: &str) -> String {
    let whole = uncut_slug(text);
    whole[..whole.len().min(MAX_SLUG_BYTES)]
        .trim_end_matches('-')
        .to_owned()
}

fn uncut_slug(text: &str) -> String {
    let lower = text.to_lowercase();
    lower
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_match_the_npm_tools() {
        assert_eq!(of_file("src/flask/app.py"), "src-flask-app-py-a0402e78");
        assert_eq!(
            of_title("The request lifecycle, WSGI → response!"),
            "the-request-lifecycle-wsgi-response"
        );
    }

    #[test]
    fn titles_with_one_slug_get_different_ids() {
        let long = "word ".repeat(14);
        for (first, second) in [
            ("支付流程", "订单导出"),
            ("API 支付", "API 导出"),
            ("C++ build", "C# build"),
            (&format!("{long}a"), &format!("{long}b")),
        ] {
            assert_ne!(of_title(first), of_title(second));
            assert!(is_valid(&of_title(first)));
        }
    }

    #[test]
    fn an_id_cannot_name_another_folder() {
        assert!(
            !["", "../a", "a/b", "-a", "A", "a.b"]
                .into_iter()
                .any(is_valid)
        );
    }
}
