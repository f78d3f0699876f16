//! The folder in which the index is kept. Whatever in it fails a check is treated as absent.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use tantivy::Directory;
use tantivy::directory::{MmapDirectory, OwnedBytes};

use super::manifest::{Manifest, SegmentInfo};
use super::segment::Segment;
use crate::repo::Stamp;
use crate::repo::disk::{self, Lock};

const MANIFEST: &str = "index.manifest";
const SEGMENT_ENDING: &str = ".segment";

#[derive(Clone, Copy)]
pub struct Cache<'a>(pub &'a Path);

impl Cache<'_> {
    pub fn read_manifest(self) -> Vec<u8> {
        fs::read(self.0.join(MANIFEST)).unwrap_or_default()
    }

    /// The right to change the cache, waiting for as long as another builder works.
    pub fn lock(self) -> io::Result<Lock> {
        Lock::wait(&self.lock_path()?)
    }

    pub fn lock_if_free(self) -> io::Result<Lock> {
        Lock::wait_at_most(&self.lock_path()?, Duration::ZERO)
    }

    fn lock_path(self) -> io::Result<PathBuf> {
        disk::create_ignored_folder(self.0)?;
        Ok(self.0.join("index.lock"))
    }

    /// Opens a segment if its bytes are those that were written, and brings its stamp up to date.
    pub fn open_segment(self, info: &mut SegmentInfo) -> Option<Segment> {
        let name = segment_name(info);
        let stamp = Stamp::of_path(&self.0.join(&name), SystemTime::now());
        let bytes = self.map(&name)?;
        if !stamp.proves_same_as(info.stamp) && checksum(&bytes) != info.checksum {
            return None;
        }
        info.stamp = stamp;
        Segment::open(&bytes)
    }

    /// Returns the bytes as mapped from the new file, so that a large build does not keep them in memory.
    pub fn write_segment(self, info: &SegmentInfo, bytes: &[u8]) -> io::Result<OwnedBytes> {
        let name = segment_name(info);
        // A stamp outlives a power cut, so the bytes that it vouches for must too.
        disk::write_durably(&self.0.join(&name), bytes)?;
        self.map(&name).ok_or_else(|| io::Error::other("cannot map a new segment"))
    }

    /// Makes `manifest` the index and deletes what it no longer needs. The lock must be held.
    pub fn commit(self, manifest: &Manifest) -> io::Result<()> {
        disk::write_disposable(&self.0.join(MANIFEST), &manifest.to_bytes())?;
        let needed: Vec<String> = manifest.segments.iter().map(segment_name).collect();
        for entry in fs::read_dir(self.0)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with(disk::DRAFT_PREFIX) || (name.ends_with(SEGMENT_ENDING) && !needed.contains(&name)) {
                // Windows refuses while a reader has it mapped; a later commit tries again.
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }

    fn map(self, name: &str) -> Option<OwnedBytes> {
        MmapDirectory::open(self.0).ok()?.open_read(Path::new(name)).ok()?.read_bytes().ok()
    }
}

pub fn checksum(bytes: &[u8]) -> [u8; 16] {
    *blake3::hash(bytes).as_bytes().first_chunk().expect("a blake3 hash has 32 bytes")
}

fn segment_name(info: &SegmentInfo) -> String {
    format!("{:032x}{SEGMENT_ENDING}", u128::from_be_bytes(info.checksum))
}
