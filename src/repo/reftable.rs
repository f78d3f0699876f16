//! Looks one ref up in a reftable, the format that replaces git's ref files. Hooks need `HEAD` and
//! start no process, and no crate reads it.

use std::fmt::Write;
use std::path::Path;

use super::{ConfinedPath, disk};

const REF_BLOCK: u8 = b'r';
const BLOCK_HEADER_BYTES: usize = 4;

#[derive(Debug, PartialEq)]
pub enum RefTarget {
    Commit(String),
    Ref(String),
    Deleted,
}

/// `git_dir` holds the folder `reftable`.
pub fn find(git_dir: &Path, name: &str) -> Option<RefTarget> {
    let folder = ConfinedPath::trusting(git_dir.join("reftable"));
    // Git may merge the tables, and delete the old ones, between our reading their list and opening
    // them.
    (0..3).find_map(|_| find_in_stack(&folder, name).ok())?
}

fn find_in_stack(folder: &ConfinedPath, name: &str) -> std::io::Result<Option<RefTarget>> {
    for newest in folder.join("tables.list").read_text()?.lines().rev() {
        let (_, table) = disk::load_stamped(&folder.join(newest))?;
        if let Some(target) = find_in_table(&table, name.as_bytes()) {
            return Ok(Some(target));
        }
    }
    Ok(None)
}

/// Refs are in order, and the branches come before the many remote ones and tags, so it reads from
/// the start.
fn find_in_table(table: &[u8], wanted: &[u8]) -> Option<RefTarget> {
    let (header_bytes, id_bytes) = match table.strip_prefix(b"REFT")?.first()? {
        1 => (24, 20),
        2 if table.get(24..28)? == b"s256" => (28, 32),
        2 => (28, 20),
        _ => return None,
    };
    // The first block counts the file's header as its own.
    let mut block_start = 0;
    let mut at = header_bytes;
    while *table.get(at)? == REF_BLOCK {
        let block_end = block_start + number(table.get(at + 1..at + BLOCK_HEADER_BYTES)?);
        let restarts = number(table.get(block_end.checked_sub(2)?..block_end)?);
        let mut records =
            table.get(at + BLOCK_HEADER_BYTES..block_end.checked_sub(2 + 3 * restarts)?)?;
        let mut name = Vec::new();
        while !records.is_empty() {
            let target = take_record(&mut records, &mut name, id_bytes)?;
            if name.as_slice() >= wanted {
                return (name == wanted).then_some(target);
            }
        }
        let padding = table[block_end..].iter().position(|&byte| byte != 0)?;
        block_start = block_end + padding;
        at = block_start;
    }
    None
}

/// A record gives its name as a change to the one before.
fn take_record(records: &mut &[u8], name: &mut Vec<u8>, id_bytes: usize) -> Option<RefTarget> {
    let shared = take_varint(records)?;
    let length_and_kind = take_varint(records)?;
    name.truncate(shared);
    name.extend(records.split_off(..length_and_kind >> 3)?);
    let _update_index = take_varint(records)?;
    match length_and_kind & 7 {
        0 => Some(RefTarget::Deleted),
        // The second id is that of what a tag points to.
        ids @ (1 | 2) => {
            let mut id = String::new();
            for byte in &records.split_off(..ids * id_bytes)?[..id_bytes] {
                write!(id, "{byte:02x}").ok()?;
            }
            Some(RefTarget::Commit(id))
        }
        3 => {
            let length = take_varint(records)?;
            Some(RefTarget::Ref(
                String::from_utf8_lossy(records.split_off(..length)?).into_owned(),
            ))
        }
        _ => None,
    }
}

/// Git's index has the same numbers.
pub(super) fn take_varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut value = 0usize;
    loop {
        let byte = *bytes.split_off_first()?;
        value |= usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}

fn number(big_endian: &[u8]) -> usize {
    big_endian
        .iter()
        .fold(0, |value, &byte| value << 8 | usize::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fixture(name: &str) -> std::path::PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/fixtures/reftable")
            .join(name)
    }

    #[test]
    fn every_ref_is_as_git_lists_it() {
        for git_dir in ["sha1", "sha256"].map(fixture) {
            let listed = std::fs::read_to_string(git_dir.join("refs.txt")).unwrap();
            assert!(listed.lines().count() > 30);
            for (id, name) in listed.lines().filter_map(|line| line.split_once(' ')) {
                assert_eq!(
                    find(&git_dir, name),
                    Some(RefTarget::Commit(id.to_owned())),
                    "{name}"
                );
            }
            assert_eq!(
                find(&git_dir, "HEAD"),
                Some(RefTarget::Ref("refs/heads/main".to_owned()))
            );
            assert_eq!(
                find(&git_dir, "refs/heads/topic-7"),
                Some(RefTarget::Deleted)
            );
            assert_eq!(find(&git_dir, "refs/heads/never"), None);
        }
    }

    #[test]
    fn a_damaged_table_gives_no_panic_and_a_cut_one_no_wrong_answer() {
        let folder = fixture("sha1").join("reftable");
        let oldest = std::fs::read_to_string(folder.join("tables.list")).unwrap();
        let table = std::fs::read(folder.join(oldest.lines().next().unwrap())).unwrap();
        let whole = find_in_table(&table, b"refs/tags/v1");
        assert!(whole.is_some());
        for at in 0..table.len() {
            let cut = find_in_table(&table[..at], b"refs/tags/v1");
            assert!(cut.is_none() || cut == whole);
            let mut damaged = table.clone();
            damaged[at] ^= 0xff;
            find_in_table(&damaged, b"refs/tags/v1");
        }
    }
}
