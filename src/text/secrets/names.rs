//! Decides whether an identifier, in any case style, names a secret, and how surely.

use std::ops::Range;

use super::bytes::{
    byte_before, contains, ends_with, is_one_of, is_word_or_hyphen, limited, run_end, run_start,
    starts_with,
};
use super::values;

const MAX_NAME_BYTES: usize = 64;

/// What makes a `key` a secret one.
#[rustfmt::skip]
const KEY_QUALIFIERS: &[&str] = &[
    "access", "account", "admin", "aes", "api", "app", "application", "auth", "client", "consumer",
    "crypto", "decryption", "deploy", "encrypt", "encryption", "hmac", "jwt", "licence", "license",
    "master", "priv", "private", "secret", "service", "shared", "signing", "subscription",
    "webhook",
];
/// What makes a `key` one that is looked up or published.
#[rustfmt::skip]
const OPEN_KEY_QUALIFIERS: &[&str] = &[
    "blob", "bucket", "cache", "dedup", "dict", "entry", "file", "foreign", "hash", "host", "id",
    "idempotency", "index", "item", "lock", "lookup", "map", "message", "node", "object",
    "parameter", "partition", "primary", "project", "pub", "public", "publishable", "range",
    "record", "registry", "routing", "row", "s", "shard", "site", "sort", "storage", "translation",
    "unique",
];
/// What makes `pass` short for password, rather than a round of work or a verdict.
const PASS_QUALIFIERS: &[&str] = &[
    "admin", "api", "app", "auth", "database", "db", "email", "ftp", "key", "keystore", "ldap",
    "login", "mail", "mongo", "mysql", "pg", "postgres", "rabbitmq", "redis", "require", "root",
    "smtp", "sql", "ssh", "store", "user", "wifi",
];
/// After a secret's word, these name a fact about the secret rather than the secret.
#[rustfmt::skip]
const DESCRIPTORS: &[&str] = &[
    "address", "addr", "alg", "algo", "algorithm", "alias", "alphabet", "arn", "at", "characters",
    "chars", "charset", "checksum", "class", "column", "commit", "count", "digest", "dir",
    "encoder", "encoding", "endpoint", "error", "expiration", "expires", "expiry", "field", "file",
    "filename", "fingerprint", "format", "guid", "hash", "hasher", "id", "identifier", "ids",
    "index", "issuer", "kind", "label", "len", "length", "limit", "location", "message", "method",
    "mode", "model", "name", "names", "oid", "path", "pattern", "policy", "prefix", "prompt",
    "provider", "re", "ref", "regex", "regexp", "revision", "scheme", "sha", "size", "suffix",
    "timeout", "ttl", "type", "types", "uid", "uri", "url", "user", "username", "uuid", "version",
];
/// After a secret's word, these leave it the same secret.
#[rustfmt::skip]
const VARIANTS: &[&str] = &[
    "b", "base", "bytes", "confirm", "confirmation", "default", "dev", "hex", "live", "new", "old",
    "plain", "prod", "production", "raw", "staging", "str", "string", "test", "text", "v", "value",
];

/// From the least sure to the surest. The surer the name, the less random its value has to look.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// `key` alone, which is mostly a dictionary's.
    BareKey,
    /// `STRIPE_KEY`, `tokens`, `password_for_ci`.
    Weak,
    /// `token` and `pass`, which lexers and compilers use too.
    Ambiguous,
    /// `DB_PASS`, `clientSecret`, `api-key`.
    Strong,
}

pub struct Name {
    pub span: Range<usize>,
    pub strength: Strength,
}

/// The identifier around `at`, cut short if it is too long for a name.
pub fn identifier_at(text: &[u8], at: usize) -> Range<usize> {
    let mut start = run_start(text, at, MAX_NAME_BYTES, is_word_or_hyphen);
    // An escaped line break runs into the name on the next line.
    if start < at && byte_before(text, start) == b'\\' && b"nt".contains(&text[start]) {
        start += 1;
    }
    start..run_end(limited(text, at, MAX_NAME_BYTES), at, is_word_or_hyphen)
}

pub fn classify(text: &[u8], span: Range<usize>) -> Option<Name> {
    let identifier = &text[span.clone()];
    let mut strength = None;
    let mut previous = word_before(text, span.start);
    for word in words(identifier) {
        if let Some(found) = strength_of(word, previous) {
            strength = Some(found);
        } else if strength.is_some() && is_one_of(word, DESCRIPTORS) {
            strength = None;
        } else if strength.is_some() && !is_one_of(word, VARIANTS) {
            strength = strength.min(Some(Strength::Weak));
        }
        previous = word;
    }
    let strength = strength?;
    if is_noise(text, span.clone()) {
        None
    } else {
        Some(Name { span, strength })
    }
}

/// Base64 spells a short word, such as `pw` or `key`, now and then.
fn is_noise(text: &[u8], span: Range<usize>) -> bool {
    if ["pass", "secret", "token", "_"]
        .iter()
        .any(|part| contains(&text[span.clone()], part))
    {
        return false;
    }
    let start = run_start(text, span.start, MAX_NAME_BYTES, is_base64);
    let run = &text[start..run_end(limited(text, span.end, MAX_NAME_BYTES), span.end, is_base64)];
    run.len() >= 16 && values::has_both_cases(run) && values::is_generated(run)
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/'
}

/// Whether the identifier names a fact about something, as `client_id` and `length` do.
pub fn is_descriptor(identifier: &[u8]) -> bool {
    words(identifier)
        .last()
        .is_some_and(|word| is_one_of(word, DESCRIPTORS))
}

fn strength_of(word: &[u8], previous: &[u8]) -> Option<Strength> {
    let strong_endings = [
        "password",
        "passwd",
        "passphrase",
        "passcode",
        "secret",
        "credential",
        "credentials",
    ];
    if strong_endings.iter().any(|ending| ends_with(word, ending)) {
        return Some(Strength::Strong);
    }
    if let Some(qualifier) = qualifier_of("token", word, previous) {
        let is_qualified = is_one_of(qualifier, KEY_QUALIFIERS)
            || is_one_of(qualifier, &["bearer", "bot", "refresh"]);
        return Some(if is_qualified {
            Strength::Strong
        } else {
            Strength::Ambiguous
        });
    }
    if let Some(qualifier) = qualifier_of("key", word, previous) {
        return match qualifier {
            _ if KEY_QUALIFIERS
                .iter()
                .any(|known| ends_with(qualifier, known)) =>
            {
                Some(Strength::Strong)
            }
            _ if word.len() > "key".len() || is_one_of(qualifier, OPEN_KEY_QUALIFIERS) => None,
            [] => Some(Strength::BareKey),
            _ => Some(Strength::Weak),
        };
    }
    for short in ["pass", "pwd", "pw"] {
        match qualifier_of(short, word, previous) {
            Some(qualifier) if is_one_of(qualifier, PASS_QUALIFIERS) => {
                return Some(Strength::Strong);
            }
            Some(_) if short == "pwd" => return Some(Strength::Strong),
            Some(_) if word.len() == short.len() => return Some(Strength::Ambiguous),
            _ => {}
        }
    }
    if let Some(qualifier) = qualifier_of("keys", word, previous) {
        return is_one_of(qualifier, KEY_QUALIFIERS).then_some(Strength::Weak);
    }
    if is_one_of(word, &["identified", "psk"]) {
        return Some(Strength::Ambiguous);
    }
    let is_weak = starts_with(word, "passw")
        || is_one_of(
            word,
            &[
                "auth",
                "authorization",
                "cred",
                "creds",
                "pepper",
                "salt",
                "secrets",
                "tokens",
            ],
        );
    is_weak.then_some(Strength::Weak)
}

/// If `word` ends in `noun`, what stands before that: `api` in both `apikey` and `api_key`.
fn qualifier_of<'a>(noun: &str, word: &'a [u8], previous: &'a [u8]) -> Option<&'a [u8]> {
    if !ends_with(word, noun) {
        return None;
    }
    Some(if word.len() == noun.len() {
        previous
    } else {
        &word[..word.len() - noun.len()]
    })
}

/// The known qualifier, if any, in `API key`, `public key` and `db.pass`.
fn word_before(text: &[u8], start: usize) -> &[u8] {
    if !b" .".contains(&byte_before(text, start)) {
        return &[];
    }
    let word = &text[run_start(text, start - 1, MAX_NAME_BYTES, |byte| {
        byte.is_ascii_alphabetic()
    })..start - 1];
    let is_known = [KEY_QUALIFIERS, OPEN_KEY_QUALIFIERS, PASS_QUALIFIERS]
        .iter()
        .any(|list| is_one_of(word, list));
    if is_known { word } else { &[] }
}

/// Splits at anything but a letter, and where the case turns: `getAPIKey2` is `get`, `API` and
/// `Key`.
fn words(identifier: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = identifier;
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(u8::is_ascii_alphabetic)?..];
        let capitals = run_end(rest, 0, |byte| byte.is_ascii_uppercase());
        let letters = run_end(rest, capitals, |byte| byte.is_ascii_lowercase());
        let length = if capitals > 1 && letters > capitals {
            capitals - 1
        } else {
            letters
        };
        let (word, after) = rest.split_at(length);
        rest = after;
        Some(word)
    })
}
