//! The one tokeniser. A *word* is a run of letters, digits and underscores; its *terms* are what
//! gets indexed: the stem of the whole word, then the stems of its parts. `chargeCard`,
//! `charge_card` and `CHARGE_CARDS` all give `chargecard`, `charg` and `card`.

use std::borrow::Cow;
use std::collections::HashMap;

use frostem::{Algorithm, Stemmer};
use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Longer runs are hashes or encoded data, which nobody searches for by word.
const MAX_WORD_BYTES: usize = 120;
const MAX_REMEMBERED_WORDS: usize = 100_000;

/// Splits text into words. A change between spaced and unspaced scripts ends a word too.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        // Most text is ASCII, which needs no decoding.
        let start = rest
            .bytes()
            .position(|byte| is_plain(byte) || !byte.is_ascii())?;
        rest = &rest[start..];
        let plain = rest
            .bytes()
            .position(|byte| !is_plain(byte))
            .unwrap_or(rest.len());
        if rest.as_bytes().get(plain).is_none_or(u8::is_ascii) {
            let (word, after) = rest.split_at(plain);
            rest = after;
            return Some(word);
        }
        rest = &rest[rest.find(is_word_char)?..];
        let unspaced = rest.starts_with(is_unspaced);
        let ends_word = |c: char| !is_word_char(c) || (is_unspaced(c) != unspaced && !is_mark(c));
        let (word, after) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()));
        rest = after;
        Some(word)
    })
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || is_mark(c)
}

fn is_mark(c: char) -> bool {
    !c.is_ascii() && is_combining_mark(c)
}

/// Scripts whose words are not set off by blanks, or have particles attached: Thai, Lao, Myanmar,
/// Khmer, kana, Han and Hangul. They are indexed as overlapping pairs of characters.
pub fn is_unspaced(c: char) -> bool {
    c >= '\u{0e00}'
        && matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{1000}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}'
            | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'
            | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3134f}')
}

/// Whether a word can only be an identifier: it has an underscore, an inner capital, or mixes
/// letters and digits.
pub fn is_code_shaped(word: &str) -> bool {
    let has_letter = word.chars().any(char::is_alphabetic);
    has_letter
        && (word.contains('_') || word.chars().any(|c| c.is_ascii_digit()) || parts(word).len() > 1)
}

/// A word of English letters that has no parts.
pub fn is_plain_word(word: &str) -> bool {
    word.len() <= MAX_WORD_BYTES
        && word.bytes().all(|byte| byte.is_ascii_alphabetic())
        && parts(word).len() == 1
}

/// `list` is words with blanks between them.
pub fn is_listed(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// `LineItem` for `line_item` or `line-item`.
pub fn pascal_case(name: &str) -> String {
    let mut joined = String::new();
    for part in name.split(|c: char| !c.is_alphanumeric()) {
        let mut characters = part.chars();
        if let Some(first) = characters.next() {
            joined.extend(first.to_uppercase());
            joined.push_str(characters.as_str());
        }
    }
    joined
}

/// The composed form, so that names from macOS file systems equal typed ones.
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.nfc().collect())
    }
}

/// Remembers each word's terms, because stemming is the costly step and code repeats its words.
#[derive(Default)]
pub struct Tokeniser {
    known: HashMap<Box<str>, Box<str>, foldhash::fast::RandomState>,
}

impl Tokeniser {
    /// The terms of one word, the whole word first.
    pub fn terms_of_word(&mut self, word: &str) -> Vec<String> {
        let mut terms = Vec::new();
        self.with_terms(word, |joined| {
            terms.extend(joined.split_terminator(' ').map(str::to_owned))
        });
        terms
    }

    /// The terms of a word's parts, without the one for the whole.
    pub fn parts_of_word(&mut self, word: &str) -> Vec<String> {
        let mut terms = self.terms_of_word(word);
        if terms.len() > 1 && !word.starts_with(is_unspaced) {
            terms.remove(0);
        }
        terms
    }

    /// The first of a word's terms; empty if it has none.
    pub fn whole_term(&mut self, word: &str) -> String {
        let mut whole = String::new();
        self.with_terms(word, |joined| whole.extend(joined.split(' ').next()));
        whole
    }

    /// Calls `visit` with each term of `text`, repeats included.
    pub fn for_each_term(&mut self, text: &str, mut visit: impl FnMut(&str)) {
        for word in words(text) {
            self.with_terms(word, |joined| {
                for term in joined.split_terminator(' ') {
                    visit(term);
                }
            });
        }
    }

    fn with_terms(&mut self, word: &str, take: impl FnOnce(&str)) {
        if let Some(joined) = self.known.get(word) {
            return take(joined);
        }
        let joined = joined_terms_of(word);
        take(&joined);
        if self.known.len() == MAX_REMEMBERED_WORDS {
            self.known.clear();
        }
        if word.len() <= MAX_WORD_BYTES {
            self.known.insert(word.into(), joined.into());
        }
    }
}

/// The terms of one word, each followed by a blank.
pub fn joined_terms_of(word: &str) -> String {
    let word: Cow<str> = if word.is_ascii() {
        word.into()
    } else {
        word.nfkc().collect::<String>().into()
    };
    let mut joined = String::new();
    if word.starts_with(is_unspaced) {
        let chars: Vec<char> = word.chars().collect();
        for pair in chars.windows(chars.len().min(2)) {
            joined.extend(pair);
            joined.push(' ');
        }
    } else if word.len() <= MAX_WORD_BYTES {
        let stemmer = Stemmer::new(Algorithm::English);
        let parts = parts(&word);
        let whole = (parts.len() > 1).then(|| parts.concat());
        for piece in whole.as_deref().into_iter().chain(parts) {
            joined.push_str(&stemmer.stem(&piece.to_lowercase()));
            joined.push(' ');
        }
    }
    joined
}

/// Splits at underscores and case changes: `parseHTTPHeader_v2` is `parse`, `HTTP`, `Header`, `v2`.
pub fn parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in word.split(['_', ' ']).filter(|piece| !piece.is_empty()) {
        let chars: Vec<(usize, char)> = piece.char_indices().collect();
        let is_lower_at = |index: usize| chars.get(index).is_some_and(|&(_, c)| c.is_lowercase());
        let mut start = 0;
        for (index, &(at, c)) in chars.iter().enumerate().skip(1) {
            // The plural of an acronym, as in `URLs`, is not the start of a new part.
            let is_plural = chars.get(index + 1).is_some_and(|&(_, next)| next == 's')
                && !is_lower_at(index + 2);
            if c.is_uppercase()
                && (is_lower_at(index - 1) || (is_lower_at(index + 1) && !is_plural))
            {
                parts.push(&piece[start..at]);
                start = at;
            }
        }
        parts.push(&piece[start..]);
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &str) {
        assert_eq!(
            words(text)
                .map(joined_terms_of)
                .collect::<String>()
                .trim_end(),
            expected
        );
    }

    #[test]
    fn every_case_style_gives_the_same_terms() {
        for spelling in ["chargeCard", "charge_card", "CHARGE_CARDS", "_ChargeCard"] {
            check(spelling, "chargecard charg card");
        }
    }

    #[test]
    fn acronyms_and_numbers_stay_whole() {
        check("HTTPServer", "httpserver http server");
        check("URLs sha256 404", "url sha256 404");
        check("utf8Decode", "utf8decod utf8 decod");
    }

    #[test]
    fn unspaced_scripts_become_pairs() {
        check(
            "修复parseToken的错误",
            "修复 parsetoken pars token 的错 错误",
        );
        check("库", "库");
    }

    #[test]
    fn composed_and_decomposed_accents_agree() {
        check("cafe\u{301}", "café");
        check("Café", "café");
    }

    #[test]
    fn encoded_data_and_punctuation_give_nothing() {
        check(&"aB".repeat(100), "");
        check("__ -> {}", "");
    }

    #[test]
    fn code_shape() {
        assert!(
            ["a_b", "getUser", "utf8", "_private"]
                .into_iter()
                .all(is_code_shaped)
        );
        assert!(
            !["Session", "JSON", "404", "card"]
                .into_iter()
                .any(is_code_shaped)
        );
    }
}
