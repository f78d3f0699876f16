//! A new worktree starts from the index of another checkout. Its files are then only compared with
//! that, and those that differ are parsed.

use std::cmp::Reverse;

use super::cache::{Cache, MANIFEST};
use super::manifest::{Manifest, SegmentInfo};
use super::segment::Segment;
use crate::repo::ConfinedPath;

pub struct Borrowed {
    pub manifest: Manifest,
    pub infos: Vec<SegmentInfo>,
    /// `None` for one that has gone meanwhile.
    pub segments: Vec<Option<Segment>>,
}

/// Without a cache of one's `own` to write to, the segments are read where they are.
pub fn latest_of(siblings: &[ConfinedPath], own: Option<Cache>) -> Option<Borrowed> {
    let mut caches: Vec<Cache> = siblings.iter().map(|folder| Cache { folder }).collect();
    caches.sort_by_cached_key(|it| Reverse(it.folder.join(MANIFEST).modified().ok()));
    let (sibling, manifest) = caches
        .into_iter()
        .find_map(|it| Some((it, it.manifest()?)))?;
    let mut infos = manifest.head.segments.clone();
    let mut segments = Vec::new();
    for info in &mut infos {
        if let Some(own) = own {
            own.adopt_segment(sibling, info);
        }
        segments.push(own.unwrap_or(sibling).open_segment(info));
    }
    Some(Borrowed {
        manifest,
        infos,
        segments,
    })
}
