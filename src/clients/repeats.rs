//! Where several hook files of ours deliver one event, the first to claim its payload answers.

use std::io::ErrorKind;
use std::time::Duration;

use serde_json::Value;

use crate::repo::Repo;

/// After so long, an equal payload is a new event.
const WINDOW: Duration = Duration::from_secs(10);

/// Returns whether the payload is the first of its kind. Where nothing can be written, each is.
pub fn claim(repo: &Repo, payload: &Value) -> bool {
    let folder = repo.local_dir().join("answered");
    let _ = folder.create_dir();
    for (name, time) in folder.list_with_times().unwrap_or_default() {
        if time.elapsed().is_ok_and(|age| age > WINDOW) {
            let _ = folder.join(name).remove_file();
        }
    }
    let hash = blake3::hash(payload.to_string().as_bytes()).to_hex();
    let claimed = folder.join(&hash[..16]).create_new();
    !claimed.is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
}
