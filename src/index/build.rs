//! Reads, parses and indexes a list of files on all cores. Each worker fills segments of its own.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::cache::{self, Cache};
use super::document::{ContentHash, Document};
use super::entry::{Content, Location, ManifestEntry};
use super::manifest::SegmentInfo;
use super::segment::{Segment, SegmentWriter};
use super::{Progress, Role};
use crate::lang::Language;
use crate::repo::{FileStamp, FileText, NoText, Repo, RepoPath};
use crate::text::Tokeniser;

/// Fewer files than this do not repay another worker's segment.
const FILES_PER_WORKER: usize = 16;

/// What the segments that are being filled may take together, which bounds the memory of a build.
const WRITER_BYTES: usize = 160 << 20;

pub struct Job<'a> {
    /// Where in the manifest the entry belongs.
    pub slot: usize,
    pub path: &'a RepoPath,
    /// Kept if the file turns out to have the same text.
    pub earlier: Option<ManifestEntry>,
}

pub struct Build<'a> {
    pub repo: &'a Repo,
    /// `None` keeps the new segments in memory.
    pub cache: Option<Cache<'a>>,
    pub batch: u32,
    pub progress: &'a dyn Progress,
}

#[derive(Default)]
pub struct WorkerOutput {
    /// Entries that are in no new segment.
    pub settled: Vec<(usize, ManifestEntry)>,
    pub segments: Vec<NewSegment>,
}

pub struct NewSegment {
    pub info: SegmentInfo,
    pub segment: Segment,
    /// Their locations still lack the segment's number.
    pub entries: Vec<(usize, ManifestEntry)>,
    pub save_error: Option<io::Error>,
}

/// A segment that is being filled.
#[derive(Default)]
struct OpenSegment {
    writer: SegmentWriter,
    entries: Vec<(usize, ManifestEntry)>,
}

impl OpenSegment {
    fn add(&mut self, job: &Job, content: Content, text: &str, tokeniser: &mut Tokeniser) {
        let language = if content == Content::Fenced {
            None
        } else {
            Language::of(job.path, text)
        };
        let document = Document::new(job.path, text, language);
        let (doc, terms) = self.writer.add(&document, tokeniser);
        let entry = ManifestEntry {
            content,
            bytes: text.len() as u32,
            terms,
            branches: document.branches,
            role: Role::of(job.path, text),
            language,
            location: Some(Location { segment: 0, doc }),
        };
        self.entries.push((job.slot, entry));
    }
}

impl Build<'_> {
    pub fn run(&self, jobs: &[Job]) -> Result<Vec<WorkerOutput>> {
        let workers = jobs
            .len()
            .div_ceil(FILES_PER_WORKER)
            .min(rayon::current_num_threads());
        let taken = AtomicUsize::new(0);
        self.progress.start(jobs.len());
        let outputs = (0..workers)
            .into_par_iter()
            .with_max_len(1)
            .map(|_| self.work(jobs, &taken, WRITER_BYTES / workers))
            .collect();
        self.progress.finish();
        outputs
    }

    /// `taken` counts the jobs that any worker has begun.
    fn work(&self, jobs: &[Job], taken: &AtomicUsize, memory: usize) -> Result<WorkerOutput> {
        let mut output = WorkerOutput::default();
        let mut tokeniser = Tokeniser::default();
        let mut open = OpenSegment::default();
        while let Some(job) = jobs.get(taken.fetch_add(1, Ordering::Relaxed)) {
            self.progress.advance();
            let (content, text) = if self.progress.is_cancelled() {
                // The next build tries such a file again.
                (Content::Unreadable, None)
            } else {
                self.read(job.path)
            };
            if let Some(earlier) = job.earlier
                && earlier.content == content
            {
                output.settled.push((job.slot, earlier));
                continue;
            }
            let Some(text) = text else {
                let unsearched = ManifestEntry {
                    content,
                    ..ManifestEntry::default()
                };
                output.settled.push((job.slot, unsearched));
                continue;
            };
            open.add(job, content, &text, &mut tokeniser);
            if open.writer.memory() > memory {
                output
                    .segments
                    .push(self.finish(std::mem::take(&mut open))?);
            }
        }
        if !open.entries.is_empty() {
            output.segments.push(self.finish(open)?);
        }
        Ok(output)
    }

    /// The text is `None` for a file that is not searched at all.
    fn read(&self, path: &RepoPath) -> (Content, Option<FileText>) {
        match self.repo.text_of_listed(path) {
            Ok(text) if text.had_errors => (Content::NotUtf8(ContentHash::of(&text)), Some(text)),
            Ok(text) => (Content::Text(ContentHash::of(&text)), Some(text)),
            Err(NoText::Fenced) => (Content::Fenced, Some(FileText::default())),
            Err(NoText::Binary) => (Content::Binary, None),
            Err(NoText::Unread(error)) => match error.kind() {
                io::ErrorKind::FileTooLarge => (Content::TooLarge, Some(FileText::default())),
                io::ErrorKind::NotFound => (Content::Gone, None),
                _ => (Content::Unreadable, None),
            },
        }
    }

    fn finish(&self, open: OpenSegment) -> Result<NewSegment> {
        let OpenSegment { writer, entries } = open;
        let bytes = writer.finish();
        let source_bytes = entries
            .iter()
            .map(|(_, entry)| u64::from(entry.bytes))
            .sum();
        let info = SegmentInfo {
            checksum: cache::checksum(&bytes),
            stamp: FileStamp::Unproven,
            batch: self.batch,
            docs: entries.len() as u32,
            source_bytes,
        };
        let (bytes, save_error) = match self.cache.map(|cache| cache.write_segment(&info, &bytes)) {
            Some(Ok(mapped)) => (mapped, None),
            Some(Err(error)) => (bytes.into(), Some(error)),
            None => (bytes.into(), None),
        };
        let segment = Segment::open(bytes)
            .context("a new index segment does not open; please report this")?;
        Ok(NewSegment {
            info,
            segment,
            entries,
            save_error,
        })
    }
}
