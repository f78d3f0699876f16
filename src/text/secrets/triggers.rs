//! Finds in one pass the few places where a secret can start, so that the rest of the text costs
//! almost nothing.

use super::bytes::starts_with;
use super::formats::SecretFormat;

#[derive(Clone, Copy)]
pub enum SecretSign {
    /// Part of what may be a secret's name.
    Name,
    Format(SecretFormat),
}

const ACCESS_TOKEN: SecretSign = SecretSign::Format(SecretFormat::AccessToken);

/// Matched in any letter case.
const FRAGMENTS: &[(&str, SecretSign)] = &[
    ("pass", SecretSign::Name),
    ("pw", SecretSign::Name),
    ("psk", SecretSign::Name),
    ("secret", SecretSign::Name),
    ("token", SecretSign::Name),
    ("key", SecretSign::Name),
    ("cred", SecretSign::Name),
    ("auth", SecretSign::Name),
    ("salt", SecretSign::Name),
    ("pepper", SecretSign::Name),
    ("identified", SecretSign::Name),
    ("begin ", SecretSign::Format(SecretFormat::PrivateKey)),
    ("ghp_", ACCESS_TOKEN),
    ("gho_", ACCESS_TOKEN),
    ("ghu_", ACCESS_TOKEN),
    ("ghs_", ACCESS_TOKEN),
    ("ghr_", ACCESS_TOKEN),
    ("github_pat_", ACCESS_TOKEN),
    ("glpat-", ACCESS_TOKEN),
    ("xox", ACCESS_TOKEN),
    ("xapp-", ACCESS_TOKEN),
    ("sk-", ACCESS_TOKEN),
    ("sk_", ACCESS_TOKEN),
    ("rk_", ACCESS_TOKEN),
    ("whsec_", ACCESS_TOKEN),
    ("npm_", ACCESS_TOKEN),
    ("pypi-", ACCESS_TOKEN),
    ("hf_", ACCESS_TOKEN),
    ("aiza", ACCESS_TOKEN),
    ("ya29.", ACCESS_TOKEN),
    ("dop_v1_", ACCESS_TOKEN),
    ("shpat_", ACCESS_TOKEN),
    ("sg.", ACCESS_TOKEN),
    ("akia", SecretSign::Format(SecretFormat::AwsKey)),
    ("asia", SecretSign::Format(SecretFormat::AwsKey)),
    ("eyj", SecretSign::Format(SecretFormat::WebToken)),
    (
        "hooks.slack.com/",
        SecretSign::Format(SecretFormat::Webhook),
    ),
    ("/api/webhooks/", SecretSign::Format(SecretFormat::Webhook)),
    ("://", SecretSign::Format(SecretFormat::UrlPassword)),
    ("@tcp(", SecretSign::Format(SecretFormat::DsnPassword)),
    ("bearer ", SecretSign::Format(SecretFormat::Authorization)),
    ("basic ", SecretSign::Format(SecretFormat::Authorization)),
    ("-p", SecretSign::Format(SecretFormat::PasswordFlag)),
    ("-u ", SecretSign::Format(SecretFormat::UserFlag)),
    ("-user ", SecretSign::Format(SecretFormat::UserFlag)),
];

/// For each of three positions and each byte, the set of fragments that allow the byte there.
static ALLOWED: [[u64; 256]; 3] = [allowed_at(0), allowed_at(1), allowed_at(2)];

const fn allowed_at(position: usize) -> [u64; 256] {
    let mut sets = [0; 256];
    let mut byte = 0;
    while byte < sets.len() {
        let mut number = 0;
        while number < FRAGMENTS.len() {
            let fragment = FRAGMENTS[number].0.as_bytes();
            if position >= fragment.len() || fragment[position] == (byte as u8).to_ascii_lowercase()
            {
                sets[byte] |= 1 << number;
            }
            number += 1;
        }
        byte += 1;
    }
    sets
}

/// The first trigger that starts at or after `from`, and where. One in the last two bytes has no
/// value after it.
pub fn next(text: &[u8], from: usize) -> Option<(usize, SecretSign)> {
    for (offset, start) in text[from..].windows(3).enumerate() {
        let mut possible = ALLOWED[0][usize::from(start[0])]
            & ALLOWED[1][usize::from(start[1])]
            & ALLOWED[2][usize::from(start[2])];
        while possible != 0 {
            let (fragment, trigger) = FRAGMENTS[possible.trailing_zeros() as usize];
            if starts_with(&text[from + offset..], fragment) {
                return Some((from + offset, trigger));
            }
            possible &= possible - 1;
        }
    }
    None
}
