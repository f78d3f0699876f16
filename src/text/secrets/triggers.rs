//! Finds in one pass the few places where a secret can start, so that the rest of the text costs
//! almost nothing.

use super::bytes::starts_with;
use super::formats::Format;

#[derive(Clone, Copy)]
pub enum Trigger {
    /// Part of what may be a secret's name.
    Name,
    Format(Format),
}

const ACCESS_TOKEN: Trigger = Trigger::Format(Format::AccessToken);

/// Matched in any letter case.
const FRAGMENTS: &[(&str, Trigger)] = &[
    ("pass", Trigger::Name),
    ("pw", Trigger::Name),
    ("psk", Trigger::Name),
    ("secret", Trigger::Name),
    ("token", Trigger::Name),
    ("key", Trigger::Name),
    ("cred", Trigger::Name),
    ("auth", Trigger::Name),
    ("salt", Trigger::Name),
    ("pepper", Trigger::Name),
    ("identified", Trigger::Name),
    ("begin ", Trigger::Format(Format::PrivateKey)),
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
    ("akia", Trigger::Format(Format::AwsKey)),
    ("asia", Trigger::Format(Format::AwsKey)),
    ("eyj", Trigger::Format(Format::WebToken)),
    ("hooks.slack.com/", Trigger::Format(Format::Webhook)),
    ("/api/webhooks/", Trigger::Format(Format::Webhook)),
    ("://", Trigger::Format(Format::UrlPassword)),
    ("@tcp(", Trigger::Format(Format::DsnPassword)),
    ("bearer ", Trigger::Format(Format::Authorization)),
    ("basic ", Trigger::Format(Format::Authorization)),
    ("-p", Trigger::Format(Format::PasswordFlag)),
    ("-u ", Trigger::Format(Format::UserFlag)),
    ("-user ", Trigger::Format(Format::UserFlag)),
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
pub fn next(text: &[u8], from: usize) -> Option<(usize, Trigger)> {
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
