//! Tells a value that a machine generated, or a person chose as a password, from names, paths and
//! placeholders.

use std::borrow::Cow;

use super::bytes::{
    byte_at, byte_before, contains, ends_with, is_one_of, is_word, run_end, run_start, starts_with,
};

pub const MIN_BYTES: usize = 8;
/// Fewer letters with no digit among them cannot be told from an abbreviation.
const MIN_LETTERS: usize = 14;

/// For each letter, those that often follow it: 95% of the pairs in the words of a sample of source
/// code.
#[rustfmt::skip]
const COMMON_FOLLOWERS: [&str; 26] = [
    "bcdgiklmnprstuvwxy", "aeijlorsuy", "acehiklorstu", "adeilorsu", "acdefgilmnpqrstvwxy",
    "aefilortu", "ehilnorsu", "aeiot", "abcdefglmnoprstvxz", "aeosu", "eis", "adefilostuy",
    "abeimopsu", "acdefgiklnostuv", "abcdfgiklmnoprstuvw", "aeiloprstuy", "u", "acdegikmnorstuy",
    "acehiklopstuy", "acdehilmoprstuy", "abcefilmnprst", "aei", "aehinor", "ceipt", "pst", "e",
];
/// Words that take a number in the name of an algorithm, an encoding or a type.
const NUMBERED_STEMS: &[&str] = &[
    "aes", "argon", "ascii", "base", "bip", "blake", "chacha", "crc", "curve", "des", "ec",
    "ecdsa", "ed", "es", "float", "fnv", "gcm", "hs", "http", "int", "ipv", "kdf", "keccak",
    "latin", "log", "md", "murmur", "oauth", "pkcs", "poly", "ps", "rc", "ripemd", "rs", "rsa",
    "salsa", "saml", "secp", "sha", "ssl", "tls", "ucs", "uint", "utf", "uuid", "win",
];
const STEM_NUMBERS: &[&str] = &[
    "1", "2", "3", "4", "5", "6", "7", "8", "11", "12", "13", "16", "20", "32", "36", "39", "58",
    "62", "64", "85", "128", "160", "192", "224", "256", "384", "448", "512", "521", "1024",
    "1305", "2048", "3072", "4096", "25519",
];
const SHORT_TERMS: &[&str] = &[
    "b64", "f32", "f64", "i18", "i32", "i64", "k8", "l10", "p256", "p384", "s3", "s256", "u8",
    "u16", "u32", "u64", "v1", "v2", "v3", "v4", "x509", "x25519",
];
const UNITS: &[&str] = &["bit", "byte", "char", "digit", "min", "hour", "day"];

/// Whether it looks drawn at random: hexadecimal, or with neighbouring characters that words seldom
/// have.
pub fn is_generated(value: &[u8]) -> bool {
    let has_digit = value.iter().any(u8::is_ascii_digit);
    if value.len() < MIN_BYTES || (!has_digit && longest_word(value) < MIN_LETTERS) {
        return false;
    }
    let is_memory_address = value.starts_with(b"0x") && value.len() <= 18;
    if is_memory_address || is_pattern(value) || is_location(value) {
        return false;
    }
    if is_hexadecimal(value) {
        return true;
    }
    let value = without_terms(value);
    let pairs = Pairs::of(&value);
    // Abbreviations are odd too, so letters alone, and short values, have to be odder.
    if !value.iter().any(u8::is_ascii_digit) {
        return match longest_word(&value) {
            0..MIN_LETTERS => false,
            MIN_LETTERS..20 => pairs.odd_percent() >= 55,
            _ => pairs.odd_percent() >= 48,
        };
    }
    match pairs.count {
        0..6 => false,
        6..14 => pairs.odd_percent() >= 60,
        14..32 if pairs.has_long_word => pairs.odd_percent() >= 60,
        _ => pairs.odd_percent() >= 45,
    }
}

/// Whether it could be a password that a person made up. Many identifiers could.
pub fn is_chosen(value: &[u8]) -> bool {
    let is_code = value.contains(&b'(') || value.contains(&b'[') || value.starts_with(b"0x");
    if value.len() < MIN_BYTES || !value.iter().any(u8::is_ascii_digit) || is_code {
        return false;
    }
    let is_path = b"/.~".contains(&value[0]) || is_location(value) || ends_in_position(value);
    let has_escape = contains(value, "\\x") || contains(value, "\\u");
    let asks_for_a_value =
        starts_with(value, "your") || contains(value, "xxxx") || contains(value, "...");
    !is_path
        && !has_escape
        && !asks_for_a_value
        && !is_placeholder(value)
        && !is_pattern(value)
        && mixes_letters_and_digits(value)
        && mixes_letters_and_digits(&without_terms(value))
}

/// Whether it has what passwords have and identifiers seldom do: a symbol, several digits, or odd
/// spelling.
pub fn is_unlike_identifier(value: &[u8]) -> bool {
    let value = without_terms(value);
    // A leading one may be an operator.
    let has_symbol = value.iter().skip(1).any(|byte| b"!@#$%^&*+".contains(byte));
    let has_number = value
        .windows(2)
        .any(|pair| pair.iter().all(u8::is_ascii_digit));
    // In `vec2str`, the digit is a word.
    let has_digit_for_letter = value.windows(3).any(|three| {
        three[0].is_ascii_alphabetic()
            && b"013457".contains(&three[1])
            && three[2].is_ascii_lowercase()
    });
    has_symbol
        || has_number
        || has_digit_for_letter
        || count_numbers(&value) >= 2
        || Pairs::of(&value).odd_percent() >= 50
}

/// Whether it is an identifier with a number between its words, as `Erc20Token` is.
pub fn has_inner_number(value: &[u8]) -> bool {
    let is_identifier = value.iter().all(|&byte| is_word(byte) || byte == b'.');
    is_identifier
        && Pairs::of(&without_terms(value)).odd_percent() < 50
        && value.windows(3).any(|three| {
            three[0].is_ascii_digit()
                && three[1].is_ascii_uppercase()
                && three[2].is_ascii_lowercase()
        })
}

/// Whether it is words and abbreviations joined by separators, as `NTLMv2/MD4` is.
pub fn is_compound(value: &[u8]) -> bool {
    let is_joined = value.iter().any(|byte| b"_.-/+:".contains(byte));
    let value = without_terms(value);
    let mut parts = value.split(|byte| b"_.-/+:".contains(byte));
    is_joined
        && parts.all(|part| {
            let turns_case = part
                .windows(2)
                .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
            let is_word = (part.len() <= 6 && !turns_case) || Pairs::of(part).odd_percent() < 40;
            is_word && part.iter().all(u8::is_ascii_alphanumeric) && count_numbers(part) <= 1
        })
}

/// Whether it is odd throughout, though too short to be taken for generated anywhere but right
/// beside its name.
pub fn is_scrambled(value: &[u8]) -> bool {
    let pairs = Pairs::of(&without_terms(value));
    has_both_cases(value)
        && pairs.count >= 8
        && pairs.odd_percent() >= 65
        && !is_pattern(value)
        && !is_placeholder(value)
}

/// Words joined by separators do not count, even with a number on the end of each.
pub fn mixes_letters_and_digits(value: &[u8]) -> bool {
    let is_joined_name =
        value.iter().any(is_separator) && value.split(is_separator).all(is_numbered_word);
    value.iter().any(u8::is_ascii_digit)
        && value.iter().any(u8::is_ascii_alphabetic)
        && !is_joined_name
}

pub fn has_both_cases(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_uppercase) && value.iter().any(u8::is_ascii_lowercase)
}

pub fn is_placeholder(value: &[u8]) -> bool {
    let is_variable_name = value
        .iter()
        .all(|byte| byte.is_ascii_uppercase() || *byte == b'_');
    let stand_ins = [
        "password", "pass", "passwd", "pw", "pwd", "secret", "token", "true", "false", "null",
    ];
    starts_like_placeholder(value)
        || value.iter().all(|byte| b"xX.".contains(byte))
        || is_variable_name
        || stand_ins
            .iter()
            .any(|word| word.as_bytes() == value.trim_ascii())
}

pub fn starts_like_placeholder(value: &[u8]) -> bool {
    ["$", "{", "<", "%", "*", "[", "…", "#{", "\\("]
        .iter()
        .any(|start| value.starts_with(start.as_bytes()))
}

/// Digests, commits and UUIDs are, and so are many keys.
pub fn is_hexadecimal(value: &[u8]) -> bool {
    let digits = value
        .strip_prefix(b"0x")
        .filter(|digits| digits.len() >= 32)
        .unwrap_or(value);
    let is_uuid = digits.len() == 36 && digits[8] == b'-' && digits[13] == b'-';
    digits
        .iter()
        .all(|&byte| byte.is_ascii_hexdigit() || (is_uuid && byte == b'-'))
        && digits.iter().any(u8::is_ascii_digit)
        && digits.iter().any(u8::is_ascii_alphabetic)
}

fn count_numbers(value: &[u8]) -> usize {
    value
        .split(|byte| !byte.is_ascii_digit())
        .filter(|digits| !digits.is_empty())
        .count()
}

fn longest_word(value: &[u8]) -> usize {
    value
        .split(|byte| !byte.is_ascii_alphabetic())
        .map(<[u8]>::len)
        .max()
        .unwrap_or(0)
}

/// A tally of neighbouring characters. About three pairs in four are odd in base64, and one in five
/// in identifiers.
#[derive(Default)]
struct Pairs {
    count: usize,
    odd: usize,
    has_long_word: bool,
}

impl Pairs {
    fn of(value: &[u8]) -> Pairs {
        let mut pairs = Pairs::default();
        let mut common_in_a_row = 0;
        for pair in value.windows(2) {
            let is_odd = is_odd_pair(pair[0], pair[1]);
            pairs.count += usize::from(is_odd.is_some());
            pairs.odd += usize::from(is_odd == Some(true));
            common_in_a_row = if is_odd == Some(false) {
                common_in_a_row + 1
            } else {
                0
            };
            pairs.has_long_word |= common_in_a_row >= 6;
        }
        pairs
    }

    fn odd_percent(&self) -> usize {
        self.odd * 100 / self.count.max(1)
    }
}

/// `None` for a pair that says nothing either way.
fn is_odd_pair(first: u8, second: u8) -> Option<bool> {
    if !first.is_ascii_alphanumeric() || !second.is_ascii_alphanumeric() {
        return None;
    }
    if first.is_ascii_digit() && second.is_ascii_digit() {
        return None;
    }
    if first.is_ascii_digit()
        || second.is_ascii_digit()
        || (first.is_ascii_lowercase() && second.is_ascii_uppercase())
    {
        return Some(true);
    }
    // An alphabet, or a row of `x` that stands for a value.
    if second == first || second == first + 1 {
        return Some(false);
    }
    let followers = COMMON_FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')];
    Some(!followers.as_bytes().contains(&second.to_ascii_lowercase()))
}

/// A regular expression, a template or escaped bytes.
fn is_pattern(value: &[u8]) -> bool {
    let has_range = value.contains(&b'[')
        && ["a-z", "a-f", "0-9"]
            .iter()
            .any(|range| contains(value, range));
    let has_escapes = value
        .windows(2)
        .filter(|pair| pair[0] == b'\\' && b"dswux".contains(&pair[1]))
        .count()
        >= 2;
    let is_template =
        value.ends_with(b"}") && (value.starts_with(b"{") || value.starts_with(b"${"));
    has_range || has_escapes || is_template
}

/// An address or a path. Base64 has slashes too, but seldom around words.
fn is_location(value: &[u8]) -> bool {
    if value.starts_with(b"arn:") || value.starts_with(b"npm:") {
        return true;
    }
    if !value.contains(&b'/') {
        return false;
    }
    let folders = value
        .split(|&byte| byte == b'/')
        .filter(|part| is_folder_name(part))
        .count();
    let extension = value
        .rsplit(|&byte| byte == b'.')
        .next()
        .unwrap_or_default();
    let has_extension =
        (1..=4).contains(&extension.len()) && extension.iter().all(u8::is_ascii_lowercase);
    let is_rooted = b"/.~".contains(&value[0]);
    contains(value, "://") || folders + usize::from(is_rooted) + usize::from(has_extension) >= 2
}

/// A port, a line number or a time of day.
fn ends_in_position(value: &[u8]) -> bool {
    let start = run_start(value, value.len(), 12, |byte| {
        byte.is_ascii_digit() || b"-.Z".contains(&byte)
    });
    let has_host_or_date =
        value[..start].iter().any(is_separator) || value.starts_with(b"localhost");
    start < value.len() && byte_before(value, start) == b':' && has_host_or_date
}

fn is_folder_name(part: &[u8]) -> bool {
    part.len() >= 3
        && part
            .iter()
            .all(|byte| byte.is_ascii_lowercase() || is_separator(byte))
}

fn is_separator(byte: &u8) -> bool {
    b"_.-".contains(byte)
}

fn is_numbered_word(part: &[u8]) -> bool {
    let letters = run_end(part, 0, |byte| {
        !byte.is_ascii_digit() && (is_word(byte) || !byte.is_ascii())
    });
    part.len() < 16 && part[letters..].iter().all(u8::is_ascii_digit)
}

/// Blanks the numbers of terms such as `Sha256`, `base64` and `32-byte`, which are no sign of
/// randomness.
fn without_terms(value: &[u8]) -> Cow<'_, [u8]> {
    let mut plain = Cow::Borrowed(value);
    let mut at = 0;
    while at < value.len() {
        let start = run_end(value, at, |byte| !byte.is_ascii_digit());
        at = run_end(value, start, |byte| byte.is_ascii_digit());
        if start < at && is_term_number(value, start, at) {
            plain.to_mut()[start..at].fill(b'_');
        }
    }
    plain
}

fn is_term_number(value: &[u8], start: usize, end: usize) -> bool {
    let unit = end + usize::from(byte_at(value, end) == b'-');
    if UNITS.iter().any(|name| starts_with(&value[unit..], name)) {
        return true;
    }
    let stem_end = start - usize::from(b"-_".contains(&byte_before(value, start)));
    let letters =
        &value[run_start(value, stem_end, 16, |byte| byte.is_ascii_alphabetic())..stem_end];
    // The last word of `JwtHs` is `Hs`.
    let turn = letters
        .windows(2)
        .rposition(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let word = &letters[turn.map_or(0, |turn| turn + 1)..];
    if is_one_of(word, &["rfc", "iso", "cve"])
        || is_one_of(&value[stem_end - word.len()..end], SHORT_TERMS)
    {
        return true;
    }
    is_one_of(&value[start..end], STEM_NUMBERS)
        && NUMBERED_STEMS
            .iter()
            .any(|stem| ends_with(letters, stem) && (stem.len() > 2 || stem.len() == word.len()))
}
