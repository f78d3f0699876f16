//! The reader proves freshness: it compares the stored index with the tree and indexes what
//! differs. Only a reader that has something to store takes the lock, and one that cannot store
//! still answers.

use std::io;

use anyhow::{Context, Result};

use super::build::{Build, Job};
use super::cache::Cache;
use super::entry::{Content, Entry};
use super::manifest::{FenceMark, Manifest, SegmentInfo};
use super::segment::Segment;
use super::{Index, RefreshReport, compaction, keeper_protocol};
use crate::repo::disk::Lock;
use crate::repo::{ConfinedPath, FileStamp, GitUse, Repo, Tree, TreeFile};

/// The most files that a caller in a hurry will read.
const QUICK_JOBS: usize = 40;

pub trait Progress: Sync {
    fn start(&self, _files: usize) {}
    fn advance(&self) {}
    fn finish(&self) {}
}

pub struct Quiet;

impl Progress for Quiet {}

pub fn open(repo: &Repo, cache: &ConfinedPath, progress: &dyn Progress) -> Result<Index> {
    let cache = Cache(cache);
    let take = |stored: Option<Manifest>| {
        Survey::take(repo, cache, stored.unwrap_or_default(), GitUse::Ask)
    };
    let mut survey = take(cache.manifest());
    if survey.is_current {
        return Ok(survey.into_index(repo));
    }
    let lock = cache.lock();
    // Whoever held the lock may have done the work.
    if let Some(latest) = cache.manifest_other_than(&survey.stored) {
        survey = take(Some(latest));
    }
    if survey.is_current {
        return Ok(survey.into_index(repo));
    }
    let retired = compaction::segments_to_retire(&survey.stored);
    survey
        .segments
        .iter_mut()
        .zip(retired)
        .filter(|&(_, retire)| retire)
        .for_each(|(segment, _)| *segment = None);
    survey.update(repo, cache, lock, progress)
}

pub fn open_if_quick(repo: &Repo, cache: &ConfinedPath) -> Option<Index> {
    let cache = Cache(cache);
    let survey = Survey::take(repo, cache, cache.manifest()?, GitUse::Never);
    if survey.is_current {
        return Some(survey.into_index(repo));
    }
    if survey.plan(repo, &survey.tree.files()).1.len() > QUICK_JOBS {
        return None;
    }
    let is_latest = |lock| match cache.manifest_other_than(&survey.stored) {
        None => Ok(lock),
        Some(_) => Err(io::ErrorKind::WouldBlock.into()),
    };
    let lock = cache.lock_if_free().and_then(is_latest);
    survey.update(repo, cache, lock, &Quiet).ok()
}

/// The stored index, if a keeper has seen nothing change since it was current.
pub fn open_if_vouched_for(repo: &Repo, cache: &ConfinedPath) -> Option<Index> {
    let question = keeper_protocol::Question::ask(cache)?;
    let (stamp, manifest) = Cache(cache).unchecked_manifest(question.claim.manifest)?;
    let is_as_stamped = |info: &SegmentInfo| Cache(cache).open_segment(&mut info.clone());
    let segments = manifest
        .head
        .segments
        .iter()
        .map(is_as_stamped)
        .collect::<Option<Vec<_>>>()?;
    let is_current = manifest.head.fence.digest == repo.fence().digest()
        && manifest.head.unwatched.is_unchanged(repo)
        && question.is_confirmed(stamp);
    is_current.then(|| Index::new(repo, manifest, segments, RefreshReport::default()))
}

/// The stored index beside the tree as it is now.
struct Survey {
    stored: Manifest,
    tree: Tree,
    infos: Vec<SegmentInfo>,
    /// `None` for a segment that is damaged, gone or retired.
    segments: Vec<Option<Segment>>,
    /// Whether the stored index already says all that there is to say.
    is_current: bool,
}

impl Survey {
    fn take(repo: &Repo, cache: Cache, stored: Manifest, git_use: GitUse) -> Survey {
        let mut infos = stored.head.segments.clone();
        let swept = |mut tree: Tree| (tree.sweep(repo, git_use), tree);
        let ((may_differ, tree), segments): (_, Vec<_>) = rayon::join(
            || swept(stored.tree()),
            || {
                infos
                    .iter_mut()
                    .map(|info| cache.open_segment(info))
                    .collect()
            },
        );
        let is_current = !may_differ
            && stored.head.fence.digest == repo.fence().digest()
            && !stored.head.unwatched.can_read_more(repo)
            && segments.iter().all(Option::is_some)
            && infos
                .iter()
                .zip(&stored.head.segments)
                .all(|(now, before)| now.stamp == before.stamp);
        Survey {
            stored,
            tree,
            infos,
            segments,
            is_current,
        }
    }

    /// An entry for each of the tree's `files`, and those whose entry is still to be found out.
    fn plan<'a>(&self, repo: &Repo, files: &'a [TreeFile]) -> (Vec<Entry>, Vec<Job<'a>>) {
        let stamps = self.stored.tree().stamps();
        let is_usable = |entry: &Entry| {
            entry
                .location
                .is_none_or(|at| self.segments[at.segment as usize].is_some())
        };
        let has_same_fence =
            FenceMark::of(repo.fence(), &self.tree).proves_same_as(&self.stored.head.fence);
        // Why a file could not be read, or must not be, does not show in its stamp.
        let still_holds = |file: &TreeFile, entry: Entry| {
            entry.content != Content::Unreadable
                && (has_same_fence
                    || repo.is_listed_file_fenced(&file.path) == (entry.content == Content::Fenced))
        };
        let mut entries = vec![Entry::default(); files.len()];
        let mut jobs = Vec::new();
        for (slot, file) in files
            .iter()
            .enumerate()
            .filter(|(_, file)| file.stamp != FileStamp::Absent)
        {
            let earlier = self
                .stored
                .find(file.path.as_str())
                .map(|it| (stamps[it.0 as usize], self.stored.entry(it)));
            match earlier.filter(|(_, entry)| is_usable(entry)) {
                Some((stamp, entry))
                    if file.stamp.proves_same_as(stamp) && still_holds(file, entry) =>
                {
                    entries[slot] = entry
                }
                earlier => jobs.push(Job {
                    slot,
                    path: &file.path,
                    earlier: earlier.map(|(_, entry)| entry),
                }),
            }
        }
        (entries, jobs)
    }

    fn update(
        mut self,
        repo: &Repo,
        cache: Cache,
        lock: io::Result<Lock>,
        progress: &dyn Progress,
    ) -> Result<Index> {
        let files = self.tree.files();
        let (mut entries, jobs) = self.plan(repo, &files);
        let batch = self
            .infos
            .iter()
            .map(|info| info.batch + 1)
            .max()
            .unwrap_or_default();
        let outputs = Build {
            repo,
            cache: lock.is_ok().then_some(cache),
            batch,
            progress,
        }
        .run(&jobs)?;

        let mut report = RefreshReport {
            files_indexed: 0,
            save_error: lock.as_ref().err().map(io::Error::to_string),
        };
        for output in outputs {
            output
                .settled
                .into_iter()
                .for_each(|(slot, entry)| entries[slot] = entry);
            for new in output.segments {
                report.files_indexed += new.entries.len();
                report.save_error = report
                    .save_error
                    .or(new.save_error.map(|error| error.to_string()));
                for (slot, mut entry) in new.entries {
                    entry
                        .location
                        .iter_mut()
                        .for_each(|at| at.segment = self.segments.len() as u16);
                    entries[slot] = entry;
                }
                self.infos.push(new.info);
                self.segments.push(Some(new.segment));
            }
        }
        let (infos, segments) = self.segments_in_use(&mut entries);
        let bytes = Manifest::write(&self.tree, &files, &entries, infos.clone(), repo.fence());
        if report.save_error.is_none() {
            report.save_error = cache
                .commit(&bytes, &infos)
                .err()
                .map(|error| error.to_string());
        }
        let manifest = Manifest::read_unchecked(bytes.into())
            .context("a new manifest does not open; please report this")?;
        Ok(Index::new(repo, manifest, segments, report))
    }

    /// Numbers them anew in the entries.
    fn segments_in_use(&mut self, entries: &mut [Entry]) -> (Vec<SegmentInfo>, Vec<Segment>) {
        let (mut infos, mut segments, mut new_numbers) =
            (Vec::new(), Vec::new(), vec![None; self.infos.len()]);
        for location in entries
            .iter_mut()
            .filter_map(|entry| entry.location.as_mut())
        {
            let old = location.segment as usize;
            location.segment = *new_numbers[old].get_or_insert_with(|| {
                infos.push(self.infos[old].clone());
                segments.extend(self.segments[old].take());
                infos.len() as u16 - 1
            });
        }
        (infos, segments)
    }

    fn into_index(self, repo: &Repo) -> Index {
        Index::new(
            repo,
            self.stored,
            self.segments.into_iter().flatten().collect(),
            RefreshReport::default(),
        )
    }
}
