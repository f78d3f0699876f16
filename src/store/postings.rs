//! The one encoding of a list of postings, for the index and the catalog alike: for each document
//! that has a key, its distance from the one before and one number, such as a count.

use super::table::{put_number, take_number};

/// Documents must come in order. `last_doc` starts at 0, and is the caller's to keep with the list.
#[inline]
pub fn append(doc: u32, value: u32, last_doc: &mut u32, list: &mut impl Extend<u8>) {
    put_number(doc - *last_doc, list);
    put_number(value, list);
    *last_doc = doc;
}

/// Each document with its number.
#[inline]
pub fn read(mut list: &[u8]) -> impl Iterator<Item = (u32, u32)> {
    let mut doc = 0;
    std::iter::from_fn(move || {
        doc += take_number(&mut list)?;
        Some((doc, take_number(&mut list)?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_as_it_was_written_and_near_documents_take_two_bytes() {
        let written = [(0, 1), (70_000, u32::MAX), (70_001, 127)];
        let mut list = Vec::new();
        let mut last_doc = 0;
        for (doc, value) in written {
            append(doc, value, &mut last_doc, &mut list);
        }
        assert_eq!(read(&list).collect::<Vec<_>>(), written);
        assert!(list.ends_with(&[1, 127]));
    }
}
