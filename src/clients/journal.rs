//! When each hook last fired, and each client's last error. Hooks never print an error, so this is
//! where `doctor` finds it. No prompt or payload is ever kept.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use crate::repo::Repo;

const ERROR: &str = "error";

/// The file's time is the record.
pub fn note_fired(repo: &Repo, client: &str, event: &str) {
    if event.len() <= 40 && event.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        // Truncating the file would make some file systems write it out at once.
        let known = fs::File::options().write(true).open(folder(repo, client).join(event));
        if known.and_then(|mut file| file.write_all(b"\n")).is_err() {
            write(repo, client, event, "\n");
        }
    }
}

pub fn note_error(repo: &Repo, client: &str, message: &str) {
    write(repo, client, ERROR, &crate::text::clip(&crate::text::redact(message), 500));
}

/// Each event that has fired, and when it last did.
pub fn fired(repo: &Repo, client: &str) -> Vec<(String, SystemTime)> {
    let entries =
        fs::read_dir(folder(repo, client)).into_iter().flatten().flatten().filter(|entry| entry.file_name() != ERROR);
    let mut fired: Vec<_> = entries
        .filter_map(|it| Some((it.file_name().into_string().ok()?, it.metadata().ok()?.modified().ok()?)))
        .collect();
    fired.sort();
    fired
}

pub fn last_error(repo: &Repo, client: &str) -> Option<(String, SystemTime)> {
    let file = folder(repo, client).join(ERROR);
    Some((fs::read_to_string(&file).ok()?, file.metadata().ok()?.modified().ok()?))
}

/// Creates nothing in a repository that is not wired. A failure has nowhere to be reported.
fn write(repo: &Repo, client: &str, name: &str, text: &str) {
    let file = folder(repo, client).join(name);
    if fs::write(&file, text).is_err() && fs::create_dir(folder(repo, client)).is_ok() {
        let _ = fs::write(file, text);
    }
}

fn folder(repo: &Repo, client: &str) -> PathBuf {
    repo.local_dir().join(format!("hooks-{client}"))
}
