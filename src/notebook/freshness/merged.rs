//! Tells code that is only the merge of what several branches verified from code that was edited
//! since. Nobody has read the merged code against the note, but nobody has failed to either.

use super::compare::{compare, is_member, stamped_names};
use super::{FileVersion, State};
use crate::lang::sum_of_lines;
use crate::notebook::stamp::Evidence;
use crate::notebook::{Claim, Stamp};

/// The sum of a symbol with its members, or of the whole file. `None` if there is no such code.
pub fn sum_of(name: &str, source: &FileVersion) -> Option<u32> {
    let Some(prints) = source.fingerprints() else {
        if name != Evidence::WHOLE_FILE {
            return None;
        }
        return Some(sum_of_lines(source.marked_text()?.lines()));
    };
    if name == Evidence::WHOLE_FILE {
        return prints.file.is_some().then_some(prints.sum);
    }
    let mut sum = prints.get(name)?.sum;
    for member in prints.names().filter(|other| is_member(other, name)) {
        sum = sum.wrapping_add(prints.get(member)?.sum);
    }
    Some(sum)
}

pub fn is_merge_of_verified(claim: &Claim, source: &FileVersion) -> bool {
    let tips = claim.trail.tips();
    if tips.len() < 2 {
        return false;
    }
    let evidence = claim.stamp().and_then(|stamp| stamp.evidence.as_ref());
    let Some(names) = evidence.and_then(|it| stamped_names(&claim.symbols, it)) else {
        return is_as_on_a_branch(&[], &tips, source)
            || is_sum_of_edits(Evidence::WHOLE_FILE, claim, source);
    };
    names.into_iter().all(|name| {
        is_as_on_a_branch(&[name], &tips, source) || is_sum_of_edits(name, claim, source)
    })
}

fn is_as_on_a_branch(symbols: &[&str], tips: &[&Stamp], source: &FileVersion) -> bool {
    tips.iter()
        .any(|&tip| compare(symbols, Some(tip), source).state <= State::Intact)
}

/// Each stamp verified one edit: from what its writer knew to what it stamped.
fn is_sum_of_edits(name: &str, claim: &Claim, source: &FileVersion) -> bool {
    let mut edits: Vec<(&Stamp, u32)> = Vec::new();
    for stamp in claim.trail.stamps() {
        let Some(sum) = stamped_sum(name, stamp, claim) else {
            continue;
        };
        let known = edits
            .iter()
            .filter(|(earlier, _)| stamp.revision.knew(&earlier.revision));
        let edit = sum.wrapping_sub(total(known));
        edits.push((stamp, edit));
    }
    !edits.is_empty() && sum_of(name, source) == Some(total(edits.iter()))
}

fn stamped_sum(name: &str, stamp: &Stamp, claim: &Claim) -> Option<u32> {
    if let Some(&sum) = stamp.evidence.as_ref().and_then(|it| it.sums.get(name)) {
        return Some(sum);
    }
    let mut later = claim.trail.stamps().filter_map(|it| it.evidence.as_ref());
    later.find_map(|it| it.earlier_sums.get(&stamp.hash)?.get(name).copied())
}

fn total<'a>(edits: impl Iterator<Item = &'a (&'a Stamp, u32)>) -> u32 {
    edits.fold(0, |sum, (_, edit)| sum.wrapping_add(*edit))
}
