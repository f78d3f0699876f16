//! The folder in which the index is kept. Whatever in it fails a check is treated as absent.

use std::io;
use std::time::Duration;

use bytes::Bytes;

use super::manifest::{Manifest, SegmentInfo};
use super::segment::Segment;
use crate::repo::disk::{self, Lock};
use crate::repo::{ConfinedPath, DRAFT_PREFIX, FileStamp};

pub const MANIFEST: &str = "index.manifest";
const SEGMENT_ENDING: &str = ".segment";

#[derive(Clone, Copy)]
pub struct Cache<'a> {
    pub folder: &'a ConfinedPath,
}

impl Cache<'_> {
    pub fn manifest(self) -> Option<Manifest> {
        let (_, bytes) = self.stamped_manifest()?;
        Manifest::read(bytes)
    }

    pub fn manifest_other_than(self, known: &Manifest) -> Option<Manifest> {
        let (_, bytes) = self.stamped_manifest()?;
        if bytes.starts_with(&known.seal) {
            return None;
        }
        Manifest::read(bytes)
    }

    /// Skips the hashing, if the file still has the stamp under which someone else checked it.
    pub fn unchecked_manifest(self, checked: FileStamp) -> Option<(FileStamp, Manifest)> {
        let (stamp, bytes) = self.stamped_manifest()?;
        if !stamp.proves_same_as(checked) {
            return None;
        }
        Some((stamp, Manifest::read_unchecked(bytes)?))
    }

    pub fn stamped_manifest(self) -> Option<(FileStamp, Bytes)> {
        disk::load_stamped(&self.folder.join(MANIFEST)).ok()
    }

    /// The right to change the cache, waiting for as long as another builder works.
    pub fn lock(self) -> io::Result<Lock> {
        Lock::wait(&self.lock_path()?)
    }

    pub fn lock_if_free(self) -> io::Result<Lock> {
        Lock::wait_at_most(&self.lock_path()?, Duration::ZERO)
    }

    fn lock_path(self) -> io::Result<ConfinedPath> {
        self.folder.create_ignored_dir()?;
        Ok(self.folder.join("index.lock"))
    }

    /// Opens a segment if its bytes are those that were written, and brings its stamp up to date.
    pub fn open_segment(self, info: &mut SegmentInfo) -> Option<Segment> {
        let (stamp, bytes) = disk::map_stamped(&self.folder.join(segment_name(info))).ok()?;
        if !stamp.proves_same_as(info.stamp) && checksum(&bytes) != info.checksum {
            return None;
        }
        info.stamp = stamp;
        Segment::open(bytes)
    }

    pub fn unchecked_segment(self, info: &SegmentInfo) -> Option<Segment> {
        let (_, bytes) = disk::map_stamped(&self.folder.join(segment_name(info))).ok()?;
        Segment::open(bytes)
    }

    /// Returns the bytes as mapped from the new file, so that a large build does not keep them in
    /// memory.
    pub fn write_segment(self, info: &SegmentInfo, bytes: &[u8]) -> io::Result<Bytes> {
        let file = self.folder.join(segment_name(info));
        // A stamp outlives a power cut, so the bytes that it vouches for must too.
        file.write_durably(bytes)?;
        let (_, mapped) = disk::map_stamped(&file)?;
        Ok(mapped)
    }

    /// A segment never changes, so two caches can share its file. If this fails, the segment is
    /// absent.
    pub fn adopt_segment(self, from: Cache, info: &SegmentInfo) {
        let name = segment_name(info);
        let source = from.folder.join(&name);
        if source.hard_link(&self.folder.join(name)).is_err()
            && let Ok((_, bytes)) = disk::map_stamped(&source)
        {
            let _ = self.write_segment(info, &bytes);
        }
    }

    /// Makes `manifest` the index and deletes what it no longer needs. The lock must be held.
    pub fn commit(self, manifest: &[u8], segments: &[SegmentInfo]) -> io::Result<()> {
        self.folder.join(MANIFEST).write_perishable(manifest)?;
        let needed: Vec<String> = segments.iter().map(segment_name).collect();
        for name in self.folder.list()? {
            if name.starts_with(DRAFT_PREFIX)
                || (name.ends_with(SEGMENT_ENDING) && !needed.contains(&name))
            {
                // Windows refuses while a reader has it mapped; a later commit tries again.
                let _ = self.folder.join(name).remove_file();
            }
        }
        Ok(())
    }
}

pub fn checksum(bytes: &[u8]) -> [u8; 16] {
    *blake3::hash(bytes)
        .as_bytes()
        .first_chunk()
        .expect("a blake3 hash has 32 bytes")
}

fn segment_name(info: &SegmentInfo) -> String {
    format!(
        "{:032x}{SEGMENT_ENDING}",
        u128::from_be_bytes(info.checksum)
    )
}
