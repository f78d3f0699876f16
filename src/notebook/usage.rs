//! A tally of when notes were recalled and searched for. It stays on this machine, and holds no
//! prompt.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use chrono::{TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::{Notebook, layout};
use crate::repo::{ConfinedPath, disk};
use crate::text;

/// At this size the file takes the place of the earlier one, so the two never hold more than twice
/// as much.
const MAX_BYTES: u64 = 2 << 20;
const FILES: [&str; 2] = ["usage.earlier.jsonl", "usage.jsonl"];
const QUERY_BYTES: usize = 100;
/// A longer search may be a prompt that was passed on.
const MAX_KEPT_WORDS: usize = 8;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Use {
    /// The ids of the notes that came with a prompt.
    Prompt(Vec<String>),
    /// The same for a file that was read or edited.
    File(Vec<String>),
    /// The same for the start of a context, and for a command that failed.
    Start(Vec<String>),
    Failure(Vec<String>),
    Found,
    /// The words of a search, if they are few.
    NotFound(String),
}

impl Use {
    pub fn not_found(query: &str) -> Use {
        if text::words(query).nth(MAX_KEPT_WORDS).is_some() {
            return Use::NotFound("(a long search)".to_owned());
        }
        let redacted = text::redact(query);
        let line = text::one_line(&redacted);
        Use::NotFound(text::clip(&line, QUERY_BYTES).into_owned())
    }
}

impl Notebook {
    /// A failure, as in a read-only sandbox, only leaves the tally short.
    pub fn note_use(&self, used: &Use) {
        if !self.exists() {
            return;
        }
        let stores = self.stores();
        if append(&stores.private, used).is_err() {
            let _ = append(&stores.outbox, used);
        }
    }

    pub fn uses_within(&self, days: i64) -> Vec<Use> {
        let since = (Utc::now() - TimeDelta::days(days)).timestamp();
        let mut uses = Vec::new();
        for file in self.stores().all().into_iter().flat_map(files_in) {
            let bytes = file.read(2 * MAX_BYTES).unwrap_or_default();
            for line in bytes.split(|&byte| byte == b'\n') {
                if let Ok((time, used)) = serde_json::from_slice::<(i64, Use)>(line)
                    && time >= since
                {
                    uses.push(used);
                }
            }
        }
        uses
    }

    /// How often hooks have recalled each note, by its id.
    pub fn recalls_within(&self, days: i64) -> HashMap<String, usize> {
        let mut recalls = HashMap::new();
        for used in self.uses_within(days) {
            if let Use::Prompt(ids) | Use::File(ids) | Use::Start(ids) | Use::Failure(ids) = used {
                for id in ids {
                    *recalls.entry(id).or_default() += 1;
                }
            }
        }
        recalls
    }
}

fn append(store: &ConfinedPath, used: &Use) -> io::Result<()> {
    layout::local_folder(store).create_ignored_dir()?;
    let [earlier, latest] = files_in(store);
    match latest.metadata() {
        Ok(it) if !it.is_file() => return Ok(()),
        Ok(it) if it.len() > MAX_BYTES => latest.rename(&earlier)?,
        _ => {}
    }
    // One write, so that lines from several processes do not mix.
    let line = serde_json::to_string(&(Utc::now().timestamp(), used))? + "\n";
    latest.open_to_append()?.write_all(line.as_bytes())
}

pub(super) fn move_tally(from: &ConfinedPath, to: &ConfinedPath) -> io::Result<()> {
    for (source, target) in files_in(from).into_iter().zip(files_in(to)) {
        if let Some(lines) = disk::if_found(source.read(2 * MAX_BYTES))? {
            target.open_to_append()?.write_all(&lines)?;
            source.remove_file()?;
        }
    }
    Ok(())
}

/// An id is made of a title's words, and a search that failed may have asked for any of `text`'s.
pub(super) fn forget(store: &ConfinedPath, id: &str, text: &str) -> io::Result<()> {
    let text = text.to_lowercase();
    let words: HashSet<&str> = text::words(&text).collect();
    for file in files_in(store).iter().filter(|file| file.is_file()) {
        let mut kept = String::new();
        for line in file.read_text()?.lines() {
            let Ok((time, mut used)) = serde_json::from_str::<(i64, Use)>(line) else {
                continue;
            };
            match &mut used {
                Use::Prompt(ids) | Use::File(ids) | Use::Start(ids) | Use::Failure(ids) => {
                    ids.retain(|other| other != id)
                }
                Use::NotFound(query) => {
                    if text::words(&query.to_lowercase()).any(|word| words.contains(word)) {
                        continue;
                    }
                }
                Use::Found => {}
            }
            kept += &(serde_json::to_string(&(time, used))? + "\n");
        }
        file.write_disposable(kept.as_bytes())?;
    }
    Ok(())
}

fn files_in(store: &ConfinedPath) -> [ConfinedPath; 2] {
    FILES.map(|name| layout::local_folder(store).join(name).private())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::testing::{repo_with, write};

    #[test]
    fn old_and_torn_lines_are_left_out_and_a_full_file_is_set_aside() {
        let (_folder, repo) = repo_with(&[]);
        let notebook = Notebook::of(&repo);
        let now = Utc::now().timestamp();
        let lines = format!(
            "[1,\"found\"]\n[{now},\"fou\n[{now},{{\"file\":[\"a\"]}}]\n{}",
            " ".repeat(MAX_BYTES as usize)
        );
        write(&repo, ".coldstart/notebook/.local/usage.jsonl", &lines);
        notebook.note_use(&Use::Found);
        assert_eq!(
            notebook.uses_within(30),
            [Use::File(vec!["a".to_owned()]), Use::Found]
        );
        let [_, latest] = files_in(notebook.private_folder());
        assert_eq!(latest.read_text().unwrap().lines().count(), 1);
    }
}
