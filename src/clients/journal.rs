//! When each hook last fired, each client's last error, and the last payload that went unanswered.
//! Hooks never print an error, so this is where `doctor` finds it. No prompt, and no value of a
//! payload, is ever kept.

use std::io::Write;
use std::time::SystemTime;

use serde_json::Value;

use super::fields_of;
use crate::repo::{ConfinedPath, DRAFT_PREFIX, Repo};
use crate::text;

const ERROR: &str = "error";
const UNANSWERED: &str = "unanswered";
const MESSAGE_BYTES: usize = 500;
const MAX_NAME_BYTES: usize = 40;
const KEYS_NAMED: usize = 12;

pub struct JournalEntry {
    /// The name of an event, or a message.
    pub text: String,
    pub time: SystemTime,
}

/// The file's time is the record.
pub fn note_fired(repo: &Repo, client: &str, event: &str) {
    if is_plain_name(event) {
        // Replacing the file would make some file systems write it out at once.
        let known = folder(repo, client).join(event).open_to_write();
        if known.and_then(|mut file| file.write_all(b"\n")).is_err() {
            write(repo, client, event, "\n");
        }
    }
}

pub fn note_error(repo: &Repo, client: &str, message: &str) {
    let masked = text::redact(message);
    write(repo, client, ERROR, &text::clip(&masked, MESSAGE_BYTES));
}

pub fn note_unanswered(repo: &Repo, client: &str, payload: &Value, reason: &str) {
    let event = payload["hook_event_name"]
        .as_str()
        .filter(|name| is_plain_name(name))
        .unwrap_or("no event name");
    let plain_keys = fields_of(payload)
        .map(|(key, _)| key)
        .filter(|key| is_plain_name(key));
    let mut keys = text::list_some(plain_keys, KEYS_NAMED);
    if keys.is_empty() {
        keys = "none".to_owned();
    }
    let message = format!("{reason} ({event}; keys: {keys})");
    write(repo, client, UNANSWERED, &message);
}

/// Each event that has fired, by name, and when it last did.
pub fn fired(repo: &Repo, client: &str) -> Vec<JournalEntry> {
    let mut files = folder(repo, client).list_with_times().unwrap_or_default();
    files.sort();
    let mut fired = Vec::new();
    for (name, time) in files {
        if name != ERROR && name != UNANSWERED && !name.starts_with(DRAFT_PREFIX) {
            fired.push(JournalEntry { text: name, time });
        }
    }
    fired
}

pub fn last_error(repo: &Repo, client: &str) -> Option<JournalEntry> {
    read(repo, client, ERROR)
}

pub fn last_unanswered(repo: &Repo, client: &str) -> Option<JournalEntry> {
    read(repo, client, UNANSWERED)
}

fn is_plain_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
}

fn read(repo: &Repo, client: &str, name: &str) -> Option<JournalEntry> {
    let file = folder(repo, client).join(name);
    Some(JournalEntry {
        text: file.read_text().ok()?,
        time: file.modified().ok()?,
    })
}

/// Creates nothing in a repository that is not wired. A failure has nowhere to be reported.
fn write(repo: &Repo, client: &str, name: &str, text: &str) {
    let folder = folder(repo, client);
    if folder.create_dir().is_ok() {
        let _ = folder.join(name).write_perishable(text.as_bytes());
    }
}

fn folder(repo: &Repo, client: &str) -> ConfinedPath {
    repo.local_dir().join(format!("hooks-{client}"))
}
