//! Small files of the cache, each after a checksum. One that is damaged, of another build or made
//! from other input reads as absent.

use std::hash::BuildHasher;

use bytes::Bytes;

use super::VERSION;
use crate::repo::{ConfinedPath, disk};

/// `input` stands for what the content was made from.
pub fn read(file: &ConfinedPath, input: u64) -> Option<Bytes> {
    let (_, mut bytes) = disk::load_stamped(file).ok()?;
    let (stored_checksum, body) = bytes.split_first_chunk()?;
    if *stored_checksum != checksum(input, body) {
        return None;
    }
    Some(bytes.split_off(size_of::<u64>()))
}

/// A failure only means that the content is worked out again.
pub fn write(file: &ConfinedPath, input: u64, body: &[u8]) {
    // A hook that races with `unwire` must not bring our folder back.
    let cache = file.parent();
    if cache.parent().is_dir() && cache.create_ignored_dir().is_ok() {
        let _ = file.write_perishable(&[&checksum(input, body), body].concat());
    }
}

fn checksum(input: u64, body: &[u8]) -> [u8; 8] {
    foldhash::quality::FixedState::default()
        .hash_one((VERSION, input, body))
        .to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_input_and_damage_to_any_byte_are_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let file = ConfinedPath::trusting(folder.path()).join("file");
        let body = [7; 300];
        write(&file, 1, &body);
        assert_eq!(read(&file, 1).as_deref(), Some(&body[..]));
        assert_eq!(read(&file, 2), None);
        let whole = std::fs::read(file.path()).unwrap();
        for at in 0..whole.len() {
            let mut damaged = whole.clone();
            damaged[at] ^= 1;
            std::fs::write(file.path(), damaged).unwrap();
            assert_eq!(read(&file, 1), None, "byte {at}");
        }
    }
}
