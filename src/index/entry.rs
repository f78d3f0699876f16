//! What the manifest says of one file, in a record of fixed size.

use super::{ContentHash, Role};
use crate::lang::Language;

pub const BYTES: usize = 32;
const NO_SEGMENT: u16 = u16::MAX;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ManifestEntry {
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

impl ManifestEntry {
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
    pub fn from_bytes(record: &[u8; BYTES]) -> ManifestEntry {
        let hash = ContentHash(*record.first_chunk().expect("a record starts with a hash"));
        let role = record[29];
        let segment = u16_at(record, 24);
        ManifestEntry {
            content: match record[28] {
                0 => Content::Text(hash),
                1 => Content::TooLarge,
                2 => Content::Binary,
                3 => Content::Unreadable,
                4 => Content::NotUtf8(hash),
                5 => Content::Fenced,
                _ => Content::Gone,
            },
            bytes: u32_at(record, 12),
            terms: u32_at(record, 16),
            branches: u16_at(record, 26),
            role: Role {
                is_test: role & 8 != 0,
                is_doc: role & 4 != 0,
                is_derived: role & 2 != 0,
                is_code: role & 1 != 0,
            },
            language: Language::numbered(record[30]),
            location: (segment != NO_SEGMENT).then(|| Location {
                segment,
                doc: u32_at(record, 20),
            }),
        }
    }
}

#[inline(always)]
fn u32_at(record: &[u8; BYTES], at: usize) -> u32 {
    let (numbers, _) = record.as_chunks();
    u32::from_le_bytes(numbers[at / 4])
}

#[inline(always)]
fn u16_at(record: &[u8; BYTES], at: usize) -> u16 {
    let (numbers, _) = record.as_chunks();
    u16::from_le_bytes(numbers[at / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_keeps_every_field() {
        let entry = ManifestEntry {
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
        for entry in [entry, ManifestEntry::default()] {
            assert_eq!(ManifestEntry::from_bytes(&entry.to_bytes()), entry);
        }
    }
}
