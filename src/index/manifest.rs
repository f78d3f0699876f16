//! The index's table of contents. Replacing it is the one step that commits a change, so a builder
//! killed at any point leaves either the old index or the new one. It is read in place: opening it
//! does no work for each file.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::entry::{self, Content, ManifestEntry};
use super::lookup::Lookup;
use super::{FileId, Role, Skipped};
use crate::lang::{Language, bare_name};
use crate::repo::{Fence, FileStamp, RepoPath, Tree, TreeFile, Unwatched};
use crate::store::table::{Numbers, Slices, SlicesWriter, put_section, take_section};
use crate::store::{VERSION, decode, encode};

/// In place of the file of a document whose file has since changed or gone.
const NO_FILE: u32 = u32::MAX;

/// The hash of a manifest, which also tells it from any other.
pub type Seal = [u8; blake3::OUT_LEN];

#[derive(Default)]
pub struct Manifest {
    pub seal: Seal,
    pub head: Head,
    /// One for each file of the tree, in its order.
    entries: Bytes,
    paths: Slices,
    /// For each segment, the file of each document.
    owners: Vec<Numbers>,
    by_path: Lookup,
    pub by_bare_name: Lookup,
    tree: Bytes,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Head {
    /// For a reader that does not check the seal.
    pub build: String,
    pub segments: Vec<SegmentInfo>,
    /// How many files of each sort a search can find.
    pub census: Vec<CensusRow>,
    pub total_terms: u64,
    pub skipped: Skipped,
    /// How many `stat` calls a sweep takes.
    pub sweep_size: usize,
    pub unwatched: Unwatched,
    pub fence: FenceMark,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CensusRow {
    pub role: Role,
    pub language: Option<Language>,
    pub files: usize,
}

/// The rules by which files were fenced off.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct FenceMark {
    pub digest: u64,
    /// The tree's files that hold rules for their own folders.
    rule_files: Vec<(RepoPath, FileStamp)>,
}

impl FenceMark {
    pub fn of(fence: &Fence, tree: &Tree) -> FenceMark {
        let rule_files = tree.fence_files().into_iter();
        FenceMark {
            digest: fence.digest(),
            rule_files: rule_files.map(|it| (it.path, it.stamp)).collect(),
        }
    }

    pub fn proves_same_as(&self, earlier: &FenceMark) -> bool {
        self == earlier
            && self
                .rule_files
                .iter()
                .all(|(_, stamp)| *stamp != FileStamp::Unproven)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SegmentInfo {
    /// The hash of the segment's bytes, which also names its file.
    pub checksum: [u8; 16],
    /// While the file keeps this stamp, it need not be hashed again.
    pub stamp: FileStamp,
    /// Segments written by one refresh share a batch.
    pub batch: u32,
    pub docs: u32,
    pub source_bytes: u64,
}

impl Manifest {
    /// `files` are the tree's, and there is one of the `entries` for each.
    pub fn write(
        tree: &Tree,
        files: &[TreeFile],
        entries: &[ManifestEntry],
        segments: Vec<SegmentInfo>,
        fence: &Fence,
    ) -> Vec<u8> {
        let owners = owners_of_documents(entries, &segments);
        let head = Head {
            build: VERSION.to_owned(),
            segments,
            census: census(entries),
            total_terms: entries.iter().map(|entry| u64::from(entry.terms)).sum(),
            skipped: Skipped::of(tree, files, entries),
            sweep_size: files.len() + tree.folders().len(),
            unwatched: unwatched(tree, files, entries),
            fence: FenceMark::of(fence, tree),
        };
        let records: Vec<_> = entries.iter().map(|entry| entry.to_bytes()).collect();
        let mut paths = SlicesWriter::default();
        for file in files {
            paths.push(file.path.as_str().as_bytes());
        }
        let by_path = files.iter().map(|file| file.path.as_str()).zip(0..);
        let by_bare_name = files
            .iter()
            .zip(0u32..)
            .filter(|&(_, number)| entries[number as usize].location.is_some())
            .map(|(file, number)| (bare_name(file.path.name()), number));

        let mut bytes = Seal::default().to_vec();
        put_section(&encode(&head), &mut bytes);
        put_section(records.as_flattened(), &mut bytes);
        paths.write(&mut bytes);
        for of_segment in owners {
            Numbers::write(of_segment, &mut bytes);
        }
        Lookup::write(by_path, &mut bytes);
        Lookup::write(by_bare_name, &mut bytes);
        put_section(&encode(tree), &mut bytes);
        let (stored_seal, body) = bytes.split_at_mut(blake3::OUT_LEN);
        stored_seal.copy_from_slice(&seal(body));
        bytes
    }

    /// `None` if the bytes are damaged or come from another build.
    pub fn read(bytes: Bytes) -> Option<Manifest> {
        let (stored_seal, body) = bytes.split_first_chunk()?;
        if seal(body) != *stored_seal {
            return None;
        }
        Manifest::read_unchecked(bytes)
    }

    /// For bytes that are known to be whole and of this build.
    pub fn read_unchecked(mut bytes: Bytes) -> Option<Manifest> {
        let seal = *bytes.first_chunk()?;
        let rest = &mut bytes.split_off(blake3::OUT_LEN);
        let head: Head = postcard::from_bytes(&take_section(rest)?).ok()?;
        Some(Manifest {
            seal,
            entries: take_section(rest)?,
            paths: Slices::read(rest)?,
            owners: head
                .segments
                .iter()
                .map(|_| Numbers::read(rest))
                .collect::<Option<_>>()?,
            by_path: Lookup::read(rest)?,
            by_bare_name: Lookup::read(rest)?,
            tree: take_section(rest)?,
            head,
        })
    }

    pub fn seal_text(&self) -> String {
        blake3::Hash::from(self.seal).to_string()
    }

    pub fn tree(&self) -> Tree {
        decode(&self.tree)
    }

    /// How many files the tree has, searched or not.
    pub fn len(&self) -> usize {
        self.paths.len()
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.len() as u32).map(FileId)
    }

    #[inline(always)]
    pub fn entry(&self, file: FileId) -> ManifestEntry {
        let (records, _) = self.entries.as_chunks::<{ entry::BYTES }>();
        ManifestEntry::from_bytes(&records[file.0 as usize])
    }

    pub fn path(&self, file: FileId) -> &[u8] {
        self.paths.get(file.0 as usize)
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.by_path
            .candidates(path)
            .find(|&file| self.path(file) == path.as_bytes())
    }

    #[inline]
    pub fn owner(&self, segment: usize, doc: u32) -> Option<FileId> {
        let file = self.owners[segment].get(doc as usize);
        (file != NO_FILE).then_some(FileId(file))
    }
}

fn owners_of_documents(entries: &[ManifestEntry], segments: &[SegmentInfo]) -> Vec<Vec<u32>> {
    let mut owners: Vec<Vec<u32>> = segments
        .iter()
        .map(|info| vec![NO_FILE; info.docs as usize])
        .collect();
    for (entry, number) in entries.iter().zip(0..) {
        if let Some(at) = entry.location {
            owners[at.segment as usize][at.doc as usize] = number;
        }
    }
    owners
}

fn census(entries: &[ManifestEntry]) -> Vec<CensusRow> {
    let mut counts = BTreeMap::new();
    for entry in entries.iter().filter(|entry| entry.location.is_some()) {
        *counts.entry((entry.role, entry.language)).or_default() += 1;
    }
    counts
        .into_iter()
        .map(|((role, language), files)| CensusRow {
            role,
            language,
            files,
        })
        .collect()
}

fn unwatched(tree: &Tree, files: &[TreeFile], entries: &[ManifestEntry]) -> Unwatched {
    let mut unwatched = tree.unwatched();
    for (file, entry) in files.iter().zip(entries) {
        if entry.content == Content::Unreadable {
            unwatched.unreadable.push(file.path.as_str().to_owned());
        }
    }
    unwatched
}

fn seal(body: &[u8]) -> Seal {
    blake3::Hasher::new_derive_key(VERSION)
        .update_rayon(body)
        .finalize()
        .into()
}
