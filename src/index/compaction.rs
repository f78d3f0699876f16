//! Every refresh adds a batch of segments. This picks the batches whose files should be indexed
//! again together, so that the number of segments and the share of dead documents both stay small.

use std::collections::BTreeMap;

use super::manifest::Manifest;

/// This many batches of similar size are folded into one, which is then about this many times
/// larger.
const BATCHES_PER_TIER: usize = 8;
/// Batches below each of these sizes form a tier. Larger ones would take too long to redo during a
/// query.
const TIER_LIMITS: [u64; 3] = [64 << 10, 512 << 10, 4 << 20];

/// For each segment, whether to retire it.
pub fn segments_to_retire(manifest: &Manifest) -> Vec<bool> {
    let mut live_bytes = vec![0; manifest.head.segments.len()];
    for file in manifest.files() {
        let entry = manifest.entry(file);
        if let Some(location) = entry.location {
            live_bytes[location.segment as usize] += u64::from(entry.bytes);
        }
    }
    let mut batch_bytes: BTreeMap<u32, u64> = BTreeMap::new();
    for (segment, live) in manifest.head.segments.iter().zip(&live_bytes) {
        *batch_bytes.entry(segment.batch).or_default() += live;
    }
    let mut batches_in_tier = [0; TIER_LIMITS.len()];
    for tier in batch_bytes.values().copied().filter_map(tier_of) {
        batches_in_tier[tier] += 1;
    }
    let mut retired = Vec::new();
    for (segment, live) in manifest.head.segments.iter().zip(live_bytes) {
        let is_mostly_dead = live < segment.source_bytes / 4;
        let tier = tier_of(batch_bytes[&segment.batch]);
        let is_crowded = tier.is_some_and(|tier| batches_in_tier[tier] >= BATCHES_PER_TIER);
        retired.push(is_mostly_dead || is_crowded);
    }
    retired
}

fn tier_of(batch_bytes: u64) -> Option<usize> {
    TIER_LIMITS.iter().position(|&limit| batch_bytes < limit)
}
