//! The stored form of the history: one row for each commit, read in place. A row depends on no
//! other commit, so it is copied as it is to any later history that has that commit.

use bytes::Buf;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::CommitKind;
use super::log::Change;
use crate::repo::{ConfinedPath, RepoPath};
use crate::store::table::{Numbers, Slices, SlicesWriter, put_section, take_section};
use crate::store::{self, cache_file};

pub(super) const FILE: &str = "rows";

#[derive(Default)]
pub struct Columns {
    pub head: String,
    /// False if git lacked the content by which it tells a file that was renamed and edited.
    pub has_edited_renames: bool,
    ids: Slices,
    headers: Slices,
    terms: Slices,
    changed: Slices,
    added: Slices,
    deleted: Slices,
    renames: Slices,
    /// Some may be of commits that have since left.
    names: Slices,
    /// Their numbers, in the order of their text.
    sorted_names: Numbers,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Header {
    pub date: String,
    pub kind: CommitKind,
    pub subject: String,
    /// Kept for a revert alone.
    pub reason: String,
}

pub struct Rename {
    pub from: u32,
    pub to: u32,
}

pub struct NewRow<'a> {
    pub id: &'a str,
    pub header: Header,
    /// Hashes, each once.
    pub terms: Vec<u32>,
    pub changes: Vec<&'a Change>,
}

impl Columns {
    pub fn read(cache: &ConfinedPath) -> Option<Columns> {
        Columns::decode(cache_file::read(&super::file(cache, FILE), 0)?)
    }

    fn decode(mut bytes: bytes::Bytes) -> Option<Columns> {
        let bytes = &mut bytes;
        Some(Columns {
            head: String::from_utf8(take_section(bytes)?.to_vec()).ok()?,
            has_edited_renames: bytes.try_get_u8().ok()? == 1,
            ids: Slices::read(bytes)?,
            headers: Slices::read(bytes)?,
            terms: Slices::read(bytes)?,
            changed: Slices::read(bytes)?,
            added: Slices::read(bytes)?,
            deleted: Slices::read(bytes)?,
            renames: Slices::read(bytes)?,
            names: Slices::read(bytes)?,
            sorted_names: Numbers::read(bytes)?,
        })
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn id(&self, position: usize) -> &str {
        str::from_utf8(self.ids.get(position)).unwrap_or_default()
    }

    pub fn header(&self, position: usize) -> Header {
        store::decode(self.headers.get(position))
    }

    pub fn kind(&self, position: usize) -> CommitKind {
        let (_date, kind): (&str, CommitKind) =
            postcard::from_bytes(self.headers.get(position)).unwrap_or_default();
        kind
    }

    #[inline]
    pub fn terms(&self, position: usize) -> impl ExactSizeIterator<Item = u32> + Clone {
        numbers(self.terms.get(position))
    }

    /// As the commit left them.
    #[inline]
    pub fn paths(&self, position: usize) -> impl ExactSizeIterator<Item = u32> + Clone {
        numbers(self.changed.get(position))
    }

    pub fn added(&self, position: usize) -> impl Iterator<Item = u32> {
        numbers(self.added.get(position))
    }

    pub fn deleted(&self, position: usize) -> impl Iterator<Item = u32> {
        numbers(self.deleted.get(position))
    }

    /// The paths that were added or renamed to.
    #[inline]
    pub fn arrivals(&self, position: usize) -> impl Iterator<Item = u32> {
        self.added(position)
            .chain(self.renames(position).map(|it| it.to))
    }

    #[inline]
    pub fn renames(&self, position: usize) -> impl Iterator<Item = Rename> {
        let mut numbers = numbers(self.renames.get(position));
        std::iter::from_fn(move || {
            Some(Rename {
                from: numbers.next()?,
                to: numbers.next()?,
            })
        })
    }

    pub fn count_paths(&self) -> usize {
        self.names.len()
    }

    pub fn path(&self, number: u32) -> RepoPath {
        RepoPath::listed(self.name(number).to_owned())
    }

    pub fn name(&self, number: u32) -> &str {
        str::from_utf8(self.names.get(number as usize)).unwrap_or_default()
    }

    pub fn number_of(&self, path: &RepoPath) -> Option<u32> {
        let wanted = path.as_str().as_bytes();
        self.sorted_names
            .find_by(|number| self.names.get(number as usize).cmp(wanted))
    }
}

#[inline]
fn numbers(bytes: &[u8]) -> impl ExactSizeIterator<Item = u32> + Clone {
    let (whole, _rest) = bytes.as_chunks();
    whole.iter().map(|&number| u32::from_le_bytes(number))
}

fn encoded(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|it| it.to_le_bytes()).collect()
}

/// Takes rows latest first.
pub struct ColumnsWriter<'a> {
    earlier: &'a Columns,
    ids: SlicesWriter,
    headers: SlicesWriter,
    terms: SlicesWriter,
    changed: SlicesWriter,
    added: SlicesWriter,
    deleted: SlicesWriter,
    renames: SlicesWriter,
    new_names: HashMap<&'a str, u32>,
}

impl<'a> ColumnsWriter<'a> {
    pub fn after(earlier: &'a Columns) -> ColumnsWriter<'a> {
        ColumnsWriter {
            earlier,
            ids: SlicesWriter::default(),
            headers: SlicesWriter::default(),
            terms: SlicesWriter::default(),
            changed: SlicesWriter::default(),
            added: SlicesWriter::default(),
            deleted: SlicesWriter::default(),
            renames: SlicesWriter::default(),
            new_names: HashMap::default(),
        }
    }

    pub fn copy(&mut self, position: usize) {
        self.ids.push(self.earlier.ids.get(position));
        self.headers.push(self.earlier.headers.get(position));
        self.terms.push(self.earlier.terms.get(position));
        self.changed.push(self.earlier.changed.get(position));
        self.added.push(self.earlier.added.get(position));
        self.deleted.push(self.earlier.deleted.get(position));
        self.renames.push(self.earlier.renames.get(position));
    }

    pub fn add(&mut self, row: &NewRow<'a>) {
        let mut changed = Vec::new();
        let mut renames = Vec::new();
        let mut added = Vec::new();
        let mut deleted = Vec::new();
        for change in &row.changes {
            let number = self.number_for(&change.path);
            changed.push(number);
            if let Some(from) = &change.renamed_from {
                renames.extend([self.number_for(from), number]);
            } else if change.before.is_none() {
                added.push(number);
            } else if change.after.is_none() {
                deleted.push(number);
            }
        }
        self.ids.push(row.id.as_bytes());
        self.headers.push(&store::encode(&row.header));
        self.terms.push(&encoded(&row.terms));
        self.changed.push(&encoded(&changed));
        self.added.push(&encoded(&added));
        self.deleted.push(&encoded(&deleted));
        self.renames.push(&encoded(&renames));
    }

    fn number_for(&mut self, path: &'a RepoPath) -> u32 {
        let next = (self.earlier.count_paths() + self.new_names.len()) as u32;
        let known = self.earlier.number_of(path);
        known.unwrap_or_else(|| *self.new_names.entry(path.as_str()).or_insert(next))
    }

    pub fn store(self, head: &str, has_edited_renames: bool, cache: &ConfinedPath) -> Columns {
        let earlier = self.earlier;
        let known = earlier.count_paths();
        let mut names: Vec<&[u8]> = (0..known).map(|it| earlier.names.get(it)).collect();
        names.resize(known + self.new_names.len(), &[]);
        for (name, &number) in &self.new_names {
            names[number as usize] = name.as_bytes();
        }
        // The stable sort makes use of the order that the earlier ones are in.
        let mut sorted: Vec<u32> = (0..known).map(|it| earlier.sorted_names.get(it)).collect();
        sorted.extend(known as u32..names.len() as u32);
        sorted.sort_by_key(|&number| names[number as usize]);
        let mut all_names = SlicesWriter::default();
        for name in names {
            all_names.push(name);
        }

        let mut bytes = Vec::new();
        put_section(head.as_bytes(), &mut bytes);
        bytes.push(u8::from(has_edited_renames));
        for column in [
            self.ids,
            self.headers,
            self.terms,
            self.changed,
            self.added,
            self.deleted,
            self.renames,
            all_names,
        ] {
            column.write(&mut bytes);
        }
        Numbers::write(sorted, &mut bytes);
        cache_file::write(&super::file(cache, FILE), 0, &bytes);
        Columns::decode(bytes.into()).expect("what was just written can be read")
    }
}
