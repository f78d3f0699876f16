//! What a writer last saw of each file. A note describes that text, so it must not be stamped with
//! a later one.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64;

use crate::notebook::Checker;
use crate::notebook::record::Put;
use crate::repo::RepoPath;

/// What a formatter adds and takes away.
const LAYOUT: &[u8] = b" \t\r\n,;'\"()";
const HAS_CHANGED: &str = "has changed since";

#[derive(Debug, Default, Clone)]
pub struct Readings {
    /// The digest of each text that the writer may have seen.
    pub seen: BTreeMap<RepoPath, Vec<u64>>,
    /// Otherwise they are those of any session that is running, and the writer may be a person.
    pub is_writer_known: bool,
}

impl Readings {
    /// It takes no parsing, since a hook makes one for each read.
    pub fn digest(bytes: &[u8]) -> u64 {
        let mut kept = bytes.to_vec();
        kept.retain(|byte| !LAYOUT.contains(byte));
        xxh3_64(&kept)
    }

    /// Whether a writer's warning is one of these.
    pub fn is_warning(warning: &str) -> bool {
        warning.contains(HAS_CHANGED)
    }

    /// `is_new_text` says that the put is no answer to a change which its writer was shown.
    pub(super) fn apply(
        &self,
        put: &mut Put,
        is_new_text: bool,
        checker: &Checker,
        warnings: &mut Vec<String>,
    ) {
        put.verified.retain(|path| {
            if !self.is_outdated(path, checker) {
                return true;
            }
            let is_stamped = !is_new_text || !self.is_writer_known;
            warnings.push(if is_stamped {
                format!(
                    "{path} {HAS_CHANGED} a session last read it. The stamp is of its present \
                     text, so read it again unless you have seen the change"
                )
            } else {
                format!(
                    "{path} {HAS_CHANGED} you read it, so it was not stamped. Read it again, \
                     and then send the note again, corrected if need be"
                )
            });
            is_stamped
        });
    }

    fn is_outdated(&self, path: &str, checker: &Checker) -> bool {
        let Some((path, seen)) = RepoPath::new(path).and_then(|it| self.seen.get_key_value(&it))
        else {
            return false;
        };
        let source = checker.source(path);
        source.is_some_and(|it| !seen.contains(&Readings::digest(it.bytes())))
    }
}
