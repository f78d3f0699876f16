//! What the manifest says of one file, in a record of fixed size.

use super::{ContentHash, Role};
use crate::lang::Language;

pub const BYTES: usize = 32;
const NO_SEGMENT: u16 = u16::MAX;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Entry {
    pub content: Content,
    pub bytes: u32,
    pub terms: u32,
    /// How many of its lines open a condition or a loop.
    pub branches: u16,
    pub role: Role,
    pub language: Option<Language>,
    /// `None` for files that are not searched.
    pub location: Option<Location>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Content {
    Text(ContentHash),
    /// Text in which some bytes did not decode.
    NotUtf8(ContentHash),
    Fenced,
    TooLarge,
    Binary,
    Unreadable,
    /// Git still tracks it, or it went while the tree was being read.
    #[default]
    Gone,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Location {
    pub segment: u16,
    pub doc: u32,
}

impl Entry {
    pub fn to_bytes(self) -> [u8; BYTES] {
        let (kind, hash) = match self.content {
            Content::Text(hash) => (0, hash.0),
            Content::TooLarge => (1, [0; 12]),
            Content::Binary => (2, [0; 12]),
            Content::Unreadable => (3, [0; 12]),
            Content::NotUtf8(hash) => (4, hash.0),
            Content::Fenced => (5, [0; 12]),
            Content::Gone => (6, [0; 12]),
        };
        let Location { segment, doc } = self.location.unwrap_or(Location {
            segment: NO_SEGMENT,
            doc: 0,
        });
        let Role {
            is_test,
            is_doc,
            is_derived,
            is_code,
        } = self.role;
        let role = [is_test, is_doc, is_derived, is_code]
            .into_iter()
            .fold(0, |bits, it| bits << 1 | u8::from(it));
        let mut record = [0; BYTES];
        record[..12].copy_from_slice(&hash);
        record[12..24].copy_from_slice(
            [self.bytes, self.terms, doc]
                .map(u32::to_le_bytes)
                .as_flattened(),
        );
        record[24..28].copy_from_slice(
            [segment, self.branches]
                .map(u16::to_le_bytes)
                .as_flattened(),
        );
        record[28..31].copy_from_slice(&[
            kind,
            role,
            self.language.map_or(u8::MAX, Language::number),
        ]);
        record
    }

    /// Inlined, so that a caller pays only for the fields that it reads.
    #[inline(always)]
    pub fn from_bytes(record: &[u8; BYTES]) -> Entry {
        let long = |at: usize| u32::from_le_bytes(record.as_chunks().0[at / 4]);
        let short = |at: usize| u16::from_le_bytes(record.as_chunks().0[at / 2]);
        let has = |bit: u8| record[29] & bit != 0;
        Entry {
            content: match record[28] {
                0 => Content::Text(ContentHash(record.as_chunks().0[0])),
                1 => Content::TooLarge,
                2 => Content::Binary,
                3 => Content::Unreadable,
                4 => Content::NotUtf8(ContentHash(record.as_chunks().0[0])),
                5 => Content::Fenced,
                _ => Content::Gone,
            },
            bytes: long(12),
            terms: long(16),
            branches: short(26),
            role: Role {
                is_test: has(8),
                is_doc: has(4),
                is_derived: has(2),
                is_code: has(1),
            },
            language: Language::numbered(record[30]),
            location: (short(24) != NO_SEGMENT).then(|| Location {
                segment: short(24),
                doc: long(20),
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_keeps_every_field() {
        let entry = Entry {
            content: Content::Text(ContentHash::of("a")),
            bytes: 70_001,
            terms: 70_002,
            branches: 300,
            role: Role {
                is_test: true,
                is_doc: false,
                is_derived: false,
                is_code: true,
            },
            language: Language::numbered(3),
            location: Some(Location {
                segment: 301,
                doc: 70_003,
            }),
        };
        for entry in [entry, Entry::default()] {
            assert_eq!(Entry::from_bytes(&entry.to_bytes()), entry);
        }
    }
}
