//! The reader proves freshness: it compares the stored index with the tree and indexes what
//! differs. Only a reader that has something to store takes the lock, and one that cannot store
//! still answers.

use std::io;

use anyhow::{Context, Result, ensure};

use super::build::{Build, Job, NewSegment};
use super::cache::Cache;
use super::entry::{Content, ManifestEntry};
use super::manifest::{FenceMark, Manifest, SegmentInfo};
use super::segment::Segment;
use super::{FileId, Index, RefreshReport, borrowing, compaction, keeper_protocol};
use crate::repo::disk::Lock;
use crate::repo::{ConfinedPath, FileStamp, GitUse, Repo, Tree, TreeFile};

/// The most files that a caller in a hurry will read.
const QUICK_JOBS: usize = 40;

pub trait Progress: Sync {
    fn start(&self, _files: usize) {}
    fn advance(&self) {}
    fn finish(&self) {}
    /// The files that have been read by then are kept for the next build.
    fn is_cancelled(&self) -> bool {
        false
    }
}

pub struct Quiet;

impl Progress for Quiet {}

/// `siblings` gives the caches of the repository's other checkouts.
pub fn open(
    repo: &Repo,
    folder: &ConfinedPath,
    siblings: &dyn Fn() -> Vec<ConfinedPath>,
    progress: &dyn Progress,
) -> Result<Index> {
    let cache = Cache { folder };
    let stored = cache.manifest().unwrap_or_default();
    let mut survey = Survey::take(repo, cache, stored, GitUse::Ask);
    if survey.is_current {
        return Ok(survey.into_index(repo));
    }
    let lock = cache.lock();
    // Whoever held the lock may have done the work.
    if let Some(latest) = cache.manifest_other_than(&survey.stored) {
        survey = Survey::take(repo, cache, latest, GitUse::Ask);
    }
    if survey.is_current {
        return Ok(survey.into_index(repo));
    }
    if survey.stored.len() == 0
        && let Some(borrowed) = borrowing::latest_of(&siblings(), lock.is_ok().then_some(cache))
    {
        survey.stored = borrowed.manifest;
        survey.infos = borrowed.infos;
        survey.segments = borrowed.segments;
    }
    let retired = compaction::segments_to_retire(&survey.stored);
    for (segment, is_retired) in survey.segments.iter_mut().zip(retired) {
        if is_retired {
            *segment = None;
        }
    }
    survey.update(repo, cache, lock, progress)
}

pub fn open_if_quick(repo: &Repo, folder: &ConfinedPath) -> Option<Index> {
    let cache = Cache { folder };
    let survey = Survey::take(repo, cache, cache.manifest()?, GitUse::Never);
    if survey.is_current {
        return Some(survey.into_index(repo));
    }
    if survey.plan(repo, &survey.tree.files()).jobs.len() > QUICK_JOBS {
        return None;
    }
    let mut lock = cache.lock_if_free();
    // What another builder stored meanwhile must not be overwritten.
    if lock.is_ok() && cache.manifest_other_than(&survey.stored).is_some() {
        lock = Err(io::ErrorKind::WouldBlock.into());
    }
    survey.update(repo, cache, lock, &Quiet).ok()
}

/// The stored index, if a keeper has seen nothing change since it was current.
pub fn open_if_vouched_for(repo: &Repo, folder: &ConfinedPath) -> Option<Index> {
    let cache = Cache { folder };
    let question = keeper_protocol::KeeperQuestion::ask(folder)?;
    let (stamp, manifest) = cache.unchecked_manifest(question.claim.manifest)?;
    let mut segments = Vec::new();
    for info in &manifest.head.segments {
        let mut now = info.clone();
        segments.push(cache.open_segment(&mut now)?);
        // A sibling has linked it. Until the new stamp is stored, every query would hash it.
        if now.stamp != info.stamp && info.stamp != FileStamp::Unproven {
            return None;
        }
    }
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

struct RefreshPlan<'a> {
    /// One for each file of the tree.
    entries: Vec<ManifestEntry>,
    /// The files whose entry is still to be found out.
    jobs: Vec<Job<'a>>,
}

impl Survey {
    fn take(repo: &Repo, cache: Cache, stored: Manifest, git_use: GitUse) -> Survey {
        let mut infos = stored.head.segments.clone();
        let ((may_differ, tree), segments): (_, Vec<_>) = rayon::join(
            || {
                let mut tree = stored.tree();
                let may_differ = tree.sweep(repo, git_use);
                (may_differ, tree)
            },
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

    fn plan<'a>(&self, repo: &Repo, files: &'a [TreeFile]) -> RefreshPlan<'a> {
        let stamps = self.stored.tree().stamps();
        let has_same_fence =
            FenceMark::of(repo.fence(), &self.tree).proves_same_as(&self.stored.head.fence);
        let mut entries = vec![ManifestEntry::default(); files.len()];
        let mut jobs = Vec::new();
        for (slot, file) in files.iter().enumerate() {
            if file.stamp == FileStamp::Absent {
                continue;
            }
            let path = &file.path;
            let Some(known) = self
                .stored
                .find(path.as_str())
                .filter(|&it| self.is_usable(it))
            else {
                jobs.push(Job {
                    slot,
                    path,
                    earlier: None,
                });
                continue;
            };
            let entry = self.stored.entry(known);
            let was_fenced = entry.content == Content::Fenced;
            // Why a file could not be read, or must not be, does not show in its stamp.
            let still_holds = file.stamp.proves_same_as(stamps[known.0 as usize])
                && entry.content != Content::Unreadable
                && (has_same_fence || repo.is_listed_file_fenced(path) == was_fenced);
            if still_holds {
                entries[slot] = entry;
            } else {
                jobs.push(Job {
                    slot,
                    path,
                    earlier: Some(entry),
                });
            }
        }
        RefreshPlan { entries, jobs }
    }

    /// Whether the segment that holds a stored file, if any does, is still there.
    fn is_usable(&self, file: FileId) -> bool {
        let location = self.stored.entry(file).location;
        location.is_none_or(|at| self.segments[at.segment as usize].is_some())
    }

    fn update(
        mut self,
        repo: &Repo,
        cache: Cache,
        lock: io::Result<Lock>,
        progress: &dyn Progress,
    ) -> Result<Index> {
        let files = self.tree.files();
        let RefreshPlan { mut entries, jobs } = self.plan(repo, &files);
        let batch = self
            .infos
            .iter()
            .map(|info| info.batch + 1)
            .max()
            .unwrap_or_default();
        let build = Build {
            repo,
            cache: lock.is_ok().then_some(cache),
            batch,
            progress,
        };
        let outputs = build.run(&jobs)?;

        let mut report = RefreshReport {
            files_indexed: 0,
            save_error: lock.as_ref().err().map(io::Error::to_string),
        };
        for output in outputs {
            for (slot, entry) in output.settled {
                entries[slot] = entry;
            }
            for new in output.segments {
                self.add_segment(new, &mut entries, &mut report);
            }
        }
        let (infos, segments) = self.segments_in_use(&mut entries);
        let bytes = Manifest::write(&self.tree, &files, &entries, infos.clone(), repo.fence());
        if report.save_error.is_none()
            && let Err(error) = cache.commit(&bytes, &infos)
        {
            report.save_error = Some(error.to_string());
        }
        ensure!(!progress.is_cancelled(), "it was cancelled");
        let manifest = Manifest::read_unchecked(bytes.into())
            .context("a new manifest does not open; please report this")?;
        Ok(Index::new(repo, manifest, segments, report))
    }

    fn add_segment(
        &mut self,
        new: NewSegment,
        entries: &mut [ManifestEntry],
        report: &mut RefreshReport,
    ) {
        report.files_indexed += new.entries.len();
        if report.save_error.is_none() {
            report.save_error = new.save_error.map(|error| error.to_string());
        }
        for (slot, mut entry) in new.entries {
            if let Some(location) = &mut entry.location {
                location.segment = self.segments.len() as u16;
            }
            entries[slot] = entry;
        }
        self.infos.push(new.info);
        self.segments.push(Some(new.segment));
    }

    /// Numbers them anew in the entries.
    fn segments_in_use(
        &mut self,
        entries: &mut [ManifestEntry],
    ) -> (Vec<SegmentInfo>, Vec<Segment>) {
        let mut infos = Vec::new();
        let mut segments = Vec::new();
        let mut new_numbers = vec![None; self.infos.len()];
        for location in entries
            .iter_mut()
            .filter_map(|entry| entry.location.as_mut())
        {
            let old = location.segment as usize;
            if let Some(number) = new_numbers[old] {
                location.segment = number;
                continue;
            }
            location.segment = infos.len() as u16;
            new_numbers[old] = Some(location.segment);
            infos.push(self.infos[old].clone());
            segments.extend(self.segments[old].take());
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
