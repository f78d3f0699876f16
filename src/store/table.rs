//! A map from text to bytes that is read in place, so that a look-up costs the same whatever its
//! size.

use bytes::{Buf, Bytes};
use fst::{IntoStreamer, Streamer};

pub struct Table {
    /// Each key with where its value starts.
    keys: fst::Map<Bytes>,
    /// Each after its length.
    values: Bytes,
}

impl Table {
    /// The keys must come in order, each once.
    pub fn write<'a>(entries: impl Iterator<Item = (&'a [u8], &'a [u8])>, out: &mut Vec<u8>) {
        let mut keys = fst::MapBuilder::memory();
        let mut values = Vec::new();
        for (key, value) in entries {
            keys.insert(key, values.len() as u64)
                .expect("the keys are in order");
            put_number(value.len() as u32, &mut values);
            values.extend_from_slice(value);
        }
        put_section(&keys.into_inner().expect("memory takes any write"), out);
        put_section(&values, out);
    }

    /// Takes a table off the start of `bytes`.
    pub fn read(bytes: &mut Bytes) -> Option<Table> {
        Some(Table {
            keys: fst::Map::new(take_section(bytes)?).ok()?,
            values: take_section(bytes)?,
        })
    }

    /// Empty if the key is absent.
    pub fn get(&self, key: &[u8]) -> &[u8] {
        self.keys
            .get(key)
            .and_then(|start| self.value_at(start))
            .unwrap_or_default()
    }

    pub fn for_each_starting_with(&self, prefix: &[u8], mut visit: impl FnMut(&[u8], &[u8])) {
        let mut entries = self.keys.range().ge(prefix).into_stream();
        while let Some((key, start)) = entries.next() {
            if !key.starts_with(prefix) {
                break;
            }
            visit(key, self.value_at(start).unwrap_or_default());
        }
    }

    fn value_at(&self, start: u64) -> Option<&[u8]> {
        let mut rest = self.values.get(start as usize..)?;
        let length = take_number(&mut rest)?;
        rest.get(..length as usize)
    }
}

/// In as few bytes as it needs.
pub(super) fn put_number(number: u32, out: &mut impl Extend<u8>) {
    let mut buffer = [0; 5];
    let encoded = postcard::to_slice(&number, &mut buffer).expect("five bytes hold any number");
    out.extend(encoded.iter().copied());
}

#[inline]
pub(super) fn take_number(bytes: &mut &[u8]) -> Option<u32> {
    let (number, rest) = match bytes {
        [small @ ..0x80, rest @ ..] => (u32::from(*small), rest),
        _ => postcard::take_from_bytes(bytes).ok()?,
    };
    *bytes = rest;
    Some(number)
}

pub fn put_section(section: &[u8], out: &mut Vec<u8>) {
    out.extend((section.len() as u64).to_le_bytes());
    out.extend_from_slice(section);
}

pub fn take_section(bytes: &mut Bytes) -> Option<Bytes> {
    let (header, rest) = bytes.split_first_chunk()?;
    let length = usize::try_from(u64::from_le_bytes(*header)).ok()?;
    if length > rest.len() {
        return None;
    }
    bytes.advance(size_of::<u64>());
    Some(bytes.split_to(length))
}

/// Numbers of one width, any of which can be read without the others.
#[derive(Default, Clone)]
pub struct Numbers {
    bytes: Bytes,
}

impl Numbers {
    pub fn write(numbers: impl IntoIterator<Item = u32>, out: &mut Vec<u8>) {
        let bytes: Vec<u8> = numbers.into_iter().flat_map(u32::to_le_bytes).collect();
        put_section(&bytes, out);
    }

    pub fn read(bytes: &mut Bytes) -> Option<Numbers> {
        Some(Numbers {
            bytes: take_section(bytes)?,
        })
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / 4
    }

    #[inline]
    pub fn get(&self, at: usize) -> u32 {
        u32::from_le_bytes(self.encoded()[at])
    }

    /// Where they ascend, the positions of those that equal `wanted`.
    pub fn positions_of(&self, wanted: u32) -> impl Iterator<Item = usize> {
        let encoded = self.encoded();
        let first = encoded.partition_point(|&own| u32::from_le_bytes(own) < wanted);
        (first..self.len()).take_while(move |&at| self.get(at) == wanted)
    }

    /// A binary search, for numbers that are in the order which `compare` sees.
    pub fn find_by(&self, compare: impl Fn(u32) -> std::cmp::Ordering) -> Option<u32> {
        let found = self
            .encoded()
            .binary_search_by(|&own| compare(u32::from_le_bytes(own)));
        Some(self.get(found.ok()?))
    }

    #[inline]
    fn encoded(&self) -> &[[u8; 4]] {
        let (whole, _rest) = self.bytes.as_chunks();
        whole
    }
}

/// Runs of bytes of any length, by number.
#[derive(Default)]
pub struct Slices {
    ends: Numbers,
    bytes: Bytes,
}

#[derive(Default)]
pub struct SlicesWriter {
    ends: Vec<u32>,
    bytes: Vec<u8>,
}

impl SlicesWriter {
    pub fn push(&mut self, slice: &[u8]) {
        self.bytes.extend_from_slice(slice);
        self.ends.push(self.bytes.len() as u32);
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn write(self, out: &mut Vec<u8>) {
        Numbers::write(self.ends, out);
        put_section(&self.bytes, out);
    }
}

impl Slices {
    pub fn read(bytes: &mut Bytes) -> Option<Slices> {
        Some(Slices {
            ends: Numbers::read(bytes)?,
            bytes: take_section(bytes)?,
        })
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, at: usize) -> &[u8] {
        let start = if at == 0 { 0 } else { self.ends.get(at - 1) };
        &self.bytes[start as usize..self.ends.get(at) as usize]
    }

    /// The same, for a reader that outlives the table.
    pub fn share(&self, at: usize) -> Bytes {
        self.bytes.slice_ref(self.get(at))
    }
}
