//! The stored index as it is, for a hook that only weighs words by it. It is neither checked nor
//! brought up to date, and no more than a bounded part is read, so the cost does not follow the
//! size of the tree.

use super::cache::Cache;
use super::manifest::Manifest;
use super::segment::Segment;
use super::{Field, FileId};
use crate::repo::ConfinedPath;
use crate::store::VERSION;

/// The files of a commoner term are counted, and not listed.
const MAX_LISTED: usize = 1000;

pub struct Glance {
    manifest: Manifest,
    segments: Vec<Segment>,
}

#[derive(Default)]
pub struct Holders {
    pub count: usize,
    /// Each with how often it has the term.
    pub files: Vec<(FileId, u32)>,
}

impl Glance {
    /// Any method may panic if the cache is damaged.
    pub fn open(folder: &ConfinedPath) -> Option<Glance> {
        let cache = Cache { folder };
        let (_, bytes) = cache.stamped_manifest()?;
        let manifest = Manifest::read_unchecked(bytes)?;
        if manifest.head.build != VERSION {
            return None;
        }
        let mut segments = Vec::new();
        for info in &manifest.head.segments {
            segments.push(cache.unchecked_segment(info)?);
        }
        Some(Glance { manifest, segments })
    }

    pub fn count_files(&self) -> usize {
        self.manifest.head.census.iter().map(|row| row.files).sum()
    }

    pub fn holders(&self, term: &str) -> Holders {
        let counts = self
            .segments
            .iter()
            .map(|it| it.count_about(Field::Text, term));
        let counts: Vec<usize> = counts.collect();
        let count = counts.iter().sum();
        let mut files = Vec::new();
        if count > MAX_LISTED {
            return Holders { count, files };
        }
        for (number, segment) in self.segments.iter().enumerate() {
            if counts[number] == 0 {
                continue;
            }
            for (doc, times) in segment.postings(Field::Text, term) {
                files.extend(self.manifest.owner(number, doc).map(|file| (file, times)));
            }
        }
        let count = files.len();
        Holders { count, files }
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.manifest.find(path)
    }

    /// Against the mean.
    pub fn relative_length(&self, file: FileId) -> f32 {
        let mean = self.manifest.head.total_terms as f32 / self.count_files().max(1) as f32;
        self.manifest.entry(file).terms as f32 / mean.max(1.0)
    }
}
