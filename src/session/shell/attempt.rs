//! One try at getting a program to do something, as digests by which another try at the same can be
//! known and compared.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::words::ShellWord;
use crate::session::digest::digest;
use crate::text;

/// They look around or tidy up, and teach nothing by failing.
const UTILITIES: &str = "ls wc sort uniq cut tr tree file stat du df which type whereis test diff \
    cmp mkdir touch chmod ln date sleep xargs basename dirname realpath readlink printenv env uname \
    whoami id ps pgrep kill exit read column rmdir command";
const SETTERS: [&str; 2] = ["source", "."];
const MAX_WORDS: usize = 40;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub is_test: bool,
    /// The program as it is spelt, its variables and its folder, and what the command did first.
    pub setup: BTreeSet<u64>,
    pub options: BTreeSet<u64>,
    /// The program's bare name and its operands.
    pub subject: BTreeSet<u64>,
}

impl Attempt {
    /// `words` start at the program. `None` for a utility or an inline script.
    pub(super) fn of(words: &[ShellWord], is_test: bool, setup: &BTreeSet<u64>) -> Option<Attempt> {
        let (program, arguments) = words.split_first()?;
        let name = program.text.rsplit('/').next()?;
        let is_inline = arguments.is_empty() && name.starts_with("python")
            || arguments
                .iter()
                .any(|it| ["-", "-c", "-e", "--version"].contains(&it.text.as_str()));
        if !is_test && (is_inline || text::is_listed(name, UTILITIES) || SETTERS.contains(&name)) {
            return None;
        }
        let mut attempt = Attempt {
            is_test,
            setup: setup.clone(),
            ..Attempt::default()
        };
        attempt.setup.insert(digest(&program.text));
        attempt.subject.insert(digest(
            name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'),
        ));
        for word in arguments.iter().take(MAX_WORDS) {
            if word.text.starts_with('-') {
                attempt.options.insert(digest(&word.text));
            } else if word.text.contains('=') {
                attempt.setup.insert(digest(&word.text));
            } else {
                attempt
                    .subject
                    .insert(digest(word.text.trim_start_matches("./")));
            }
        }
        Some(attempt)
    }

    pub fn is_after_the_same_as(&self, other: &Attempt) -> bool {
        if self.is_test || other.is_test {
            return self.is_test && other.is_test;
        }
        let shared = self.subject.intersection(&other.subject).count();
        2 * shared > self.subject.len().min(other.subject.len())
    }
}

/// Whether the program changes the shell's surroundings for those after it.
pub(super) fn is_setter(words: &[ShellWord]) -> bool {
    words
        .first()
        .is_some_and(|it| SETTERS.contains(&it.text.as_str()))
}
