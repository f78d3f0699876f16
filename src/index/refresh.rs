//! The reader proves freshness: it compares the stored index with the tree and indexes what differs.
//! Only a reader that has something to store takes the lock, and one that cannot store still answers.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use anyhow::Result;

use super::build::{Build, Job};
use super::cache::Cache;
use super::manifest::{Entry, Manifest};
use super::segment::Segment;
use super::{FileId, Index, Upkeep, compaction};
use crate::repo::disk::Lock;
use crate::repo::{Repo, Stamp, Tree, TreeFile};

/// The most files that a caller in a hurry will read.
const QUICK_JOBS: usize = 40;

pub trait Progress: Sync {
    fn start(&self, _files: usize) {}
    fn advance(&self) {}
    fn finish(&self) {}
}

pub struct Quiet;

impl Progress for Quiet {}

pub fn open(repo: &Repo, cache: &Path, progress: &dyn Progress) -> Result<Index> {
    let cache = Cache(cache);
    let stored = cache.read_manifest();
    let mut survey = Survey::take(repo, cache, &stored);
    if survey.is_current {
        return Ok(survey.into_index(repo, Upkeep::default()));
    }
    let lock = cache.lock();
    // Whoever held the lock may have done the work.
    let latest = cache.read_manifest();
    if latest != stored {
        survey = Survey::take(repo, cache, &latest);
    }
    if survey.is_current {
        return Ok(survey.into_index(repo, Upkeep::default()));
    }
    let retired = compaction::segments_to_retire(&survey.manifest);
    survey.retire(&retired);
    survey.update(repo, cache, lock, progress)
}

pub fn open_if_quick(repo: &Repo, cache: &Path) -> Option<Index> {
    let cache = Cache(cache);
    let stored = cache.read_manifest();
    let survey = Survey::against(cache, Manifest::from_bytes(&stored)?, |tree| tree.sweep_without_git(repo));
    if survey.is_current {
        return Some(survey.into_index(repo, Upkeep::default()));
    }
    if survey.plan().1.len() > QUICK_JOBS {
        return None;
    }
    let is_latest =
        |lock| if cache.read_manifest() == stored { Ok(lock) } else { Err(io::ErrorKind::WouldBlock.into()) };
    survey.update(repo, cache, cache.lock_if_free().and_then(is_latest), &Quiet).ok()
}

/// The stored index beside the tree as it is now.
struct Survey {
    manifest: Manifest,
    /// `None` for a segment that is damaged, gone or retired.
    segments: Vec<Option<Segment>>,
    /// Whether the stored index already says all that there is to say.
    is_current: bool,
    /// The files that the manifest's entries describe; empty if the survey is current.
    earlier_files: Vec<TreeFile>,
    files: Vec<TreeFile>,
}

impl Survey {
    fn take(repo: &Repo, cache: Cache, stored: &[u8]) -> Survey {
        Survey::against(cache, Manifest::from_bytes(stored).unwrap_or_default(), |tree| tree.sweep(repo))
    }

    fn against(cache: Cache, mut manifest: Manifest, sweep: impl FnOnce(&mut Tree) -> bool + Send) -> Survey {
        let stamps: Vec<Stamp> = manifest.segments.iter().map(|info| info.stamp).collect();
        let stored_files = manifest.tree.files();
        let (may_differ, segments): (_, Vec<_>) = rayon::join(
            || sweep(&mut manifest.tree),
            || manifest.segments.iter_mut().map(|info| cache.open_segment(info)).collect(),
        );
        let is_current = !may_differ
            && segments.iter().all(Option::is_some)
            && manifest.segments.iter().map(|info| info.stamp).eq(stamps);
        let (earlier_files, files) =
            if is_current { (Vec::new(), stored_files) } else { (stored_files, manifest.tree.files()) };
        Survey { manifest, segments, is_current, earlier_files, files }
    }

    fn retire(&mut self, retired: &[bool]) {
        self.segments.iter_mut().zip(retired).filter(|&(_, &retire)| retire).for_each(|(segment, _)| *segment = None);
    }

    /// An entry for each file, and the files whose entry is still to be found out.
    fn plan(&self) -> (Vec<Entry>, Vec<Job<'_>>) {
        let is_usable = |entry: &Entry| entry.location.is_none_or(|at| self.segments[at.segment as usize].is_some());
        let known: HashMap<_, _, foldhash::fast::RandomState> = (self.earlier_files.iter().zip(&self.manifest.entries))
            .filter(|(_, entry)| is_usable(entry))
            .map(|(file, &entry)| (&file.path, (file.stamp, entry)))
            .collect();
        let mut entries = vec![Entry::default(); self.files.len()];
        let mut jobs = Vec::new();
        for (slot, file) in self.files.iter().enumerate().filter(|(_, file)| file.stamp != Stamp::Absent) {
            match known.get(&file.path) {
                Some(&(stamp, entry)) if file.stamp.proves_same_as(stamp) => entries[slot] = entry,
                earlier => jobs.push(Job { slot, path: &file.path, earlier: earlier.map(|&(_, entry)| entry) }),
            }
        }
        (entries, jobs)
    }

    fn update(mut self, repo: &Repo, cache: Cache, lock: io::Result<Lock>, progress: &dyn Progress) -> Result<Index> {
        let (mut entries, jobs) = self.plan();
        let batch = self.manifest.segments.iter().map(|info| info.batch + 1).max().unwrap_or_default();
        let outputs = Build { repo, cache: lock.is_ok().then_some(cache), batch, progress }.run(&jobs)?;

        let mut upkeep = Upkeep { files_indexed: 0, save_error: lock.as_ref().err().map(io::Error::to_string) };
        for output in outputs {
            output.settled.into_iter().for_each(|(slot, entry)| entries[slot] = entry);
            for new in output.segments {
                upkeep.files_indexed += new.entries.len();
                upkeep.save_error = upkeep.save_error.or(new.save_error.map(|error| error.to_string()));
                for (slot, mut entry) in new.entries {
                    entry.location.iter_mut().for_each(|at| at.segment = self.segments.len() as u32);
                    entries[slot] = entry;
                }
                self.manifest.segments.push(new.info);
                self.segments.push(Some(new.segment));
            }
        }
        self.manifest.entries = entries;
        self.drop_unused_segments();
        if upkeep.save_error.is_none() {
            upkeep.save_error = cache.commit(&self.manifest).err().map(|error| error.to_string());
        }
        Ok(self.into_index(repo, upkeep))
    }

    fn drop_unused_segments(&mut self) {
        let infos = std::mem::take(&mut self.manifest.segments);
        let mut segments = std::mem::take(&mut self.segments);
        let mut new_numbers = vec![None; infos.len()];
        for location in self.manifest.entries.iter_mut().filter_map(|entry| entry.location.as_mut()) {
            let old = location.segment as usize;
            location.segment = *new_numbers[old].get_or_insert_with(|| {
                self.manifest.segments.push(infos[old].clone());
                self.segments.push(segments[old].take());
                self.segments.len() as u32 - 1
            });
        }
    }

    fn into_index(self, repo: &Repo, upkeep: Upkeep) -> Index {
        let segments: Vec<Segment> = self.segments.into_iter().flatten().collect();
        let mut owners: Vec<Vec<Option<FileId>>> = segments.iter().map(|segment| vec![None; segment.docs()]).collect();
        for (slot, entry) in self.manifest.entries.iter().enumerate() {
            if let Some(at) = entry.location {
                owners[at.segment as usize][at.doc as usize] = Some(FileId(slot as u32));
            }
        }
        Index {
            repo: repo.clone(),
            files: self.files,
            entries: self.manifest.entries,
            segments,
            owners,
            by_path: Default::default(),
            by_bare_name: Default::default(),
            unlisted: self.manifest.tree.unlisted(),
            upkeep,
        }
    }
}
