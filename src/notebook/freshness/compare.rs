//! Compares a claim's evidence with one file. It is a pure function of the two, and in doubt it
//! says `changed`: a false alarm costs a read, a false `fresh` costs a bug.

use std::collections::BTreeSet;

use super::merged::is_merge_of_verified;
use super::{FileVersion, Finding, State};
use crate::lang::{Fingerprints, Symbol};
use crate::notebook::stamp::Evidence;
use crate::notebook::{Claim, Stamp};

pub struct Comparison {
    pub state: State,
    pub findings: Vec<Finding>,
    pub is_merged: bool,
}

impl Comparison {
    fn plain(state: State) -> Comparison {
        Comparison::new(state, Vec::new())
    }

    fn new(state: State, findings: Vec<Finding>) -> Comparison {
        Comparison {
            state,
            findings,
            is_merged: false,
        }
    }
}

/// By the best of the claim's stamps. What changed is always told from the latest.
pub fn compare_claim(claim: &Claim, source: &FileVersion) -> Comparison {
    let mut stamps = claim.trail.vouching();
    let mut best = compare(&claim.symbols, stamps.next(), source);
    for stamp in stamps {
        if best.state == State::Fresh {
            break;
        }
        let other = compare(&claim.symbols, Some(stamp), source);
        let is_better = (other.state, other.findings.len()) < (best.state, best.findings.len());
        if other.state.is_trusted() && is_better {
            best = other;
        }
    }
    if best.state == State::Changed && is_merge_of_verified(claim, source) {
        best.state = State::Unverified;
        best.is_merged = true;
    }
    best
}

/// `symbols` are those that the claim names; with none it rests on the whole file.
pub fn compare(symbols: &[&str], stamp: Option<&Stamp>, source: &FileVersion) -> Comparison {
    let absent: Vec<Finding> = symbols
        .iter()
        .filter(|symbol| !source.mentions(symbol))
        .map(|symbol| finding(symbol, None))
        .collect();
    let of_file = match stamp {
        None => Comparison::plain(State::Unverified),
        Some(stamp) if source.is_as_stamped(stamp) => Comparison::plain(State::Fresh),
        Some(stamp) => {
            if let Some(evidence) = &stamp.evidence
                && let Some(now) = source.fingerprints()
            {
                if let Some(names) = stamped_names(symbols, evidence) {
                    return compare_symbols(&names, evidence, now, source);
                }
                compare_whole(evidence, now)
            } else {
                Comparison::plain(State::Changed)
            }
        }
    };
    if absent.is_empty() {
        of_file
    } else {
        Comparison::new(State::Missing, absent)
    }
}

/// The qualified names that `symbols` meant when stamped; `None` if the claim rests on the whole
/// file.
pub fn stamped_names<'a>(symbols: &[&str], evidence: &'a Evidence) -> Option<BTreeSet<&'a str>> {
    let mut names = BTreeSet::new();
    for symbol in symbols {
        let meant = Symbol::meant_by(symbol, evidence.symbols.keys().map(String::as_str));
        if meant.is_empty() {
            return None;
        }
        names.extend(meant);
    }
    (!names.is_empty()).then_some(names)
}

fn compare_whole(evidence: &Evidence, now: &Fingerprints) -> Comparison {
    if now.file.is_some() && now.file == evidence.tokens {
        return Comparison::plain(State::Intact);
    }
    let added = now
        .names()
        .filter(|name| evidence.all_symbols && !evidence.symbols.contains_key(*name));
    let differing: Vec<&str> = evidence
        .symbols
        .keys()
        .map(String::as_str)
        .filter(|name| differs(name, evidence, now))
        .chain(added)
        .collect();
    Comparison::new(State::Changed, narrowest(&differing, now))
}

fn compare_symbols(
    names: &BTreeSet<&str>,
    evidence: &Evidence,
    now: &Fingerprints,
    source: &FileVersion,
) -> Comparison {
    let stamped = evidence.symbols.keys().map(String::as_str);
    let mut differing = Vec::new();
    let mut changed_members = Vec::new();
    for &name in names {
        // A type's methods need not lie within its definition.
        let known = changed_members.len();
        changed_members.extend(
            stamped
                .clone()
                .filter(|other| is_member(other, name) && differs(other, evidence, now)),
        );
        if changed_members.len() > known || differs(name, evidence, now) {
            differing.push(name);
        }
    }
    if differing.is_empty() {
        let used: Vec<&str> = stamped
            .filter(|other| is_used_by(other, names, now) && differs(other, evidence, now))
            .collect();
        return Comparison::new(State::Intact, narrowest(&used, now));
    }
    // A syntax error can hide a definition that is still there.
    let is_one_gone = differing
        .iter()
        .any(|name| now.get(name).is_none() && (now.file.is_some() || !source.mentions(name)));
    let state = if is_one_gone {
        State::Missing
    } else {
        State::Changed
    };
    differing.extend(changed_members);
    Comparison::new(state, narrowest(&differing, now))
}

/// Whether the code of `names` mentions the definition `other`, which is neither part of them nor
/// around them.
pub fn is_used_by(other: &str, names: &BTreeSet<&str>, prints: &Fingerprints) -> bool {
    let is_related = names
        .iter()
        .any(|&name| name == other || is_member(other, name) || is_member(name, other));
    !is_related && names.iter().any(|name| uses(name, other, prints))
}

fn uses(name: &str, other: &str, prints: &Fingerprints) -> bool {
    let Some(own) = prints.get(name) else {
        return false;
    };
    if !own.uses.contains(Symbol::last_name(other)) {
        return false;
    }
    // A method of another class that happens to share a name is not the one that is called.
    match other.rsplit_once('.') {
        Some((owner, _)) => is_member(name, owner) || own.uses.contains(Symbol::last_name(owner)),
        None => true,
    }
}

pub fn is_member(inner: &str, outer: &str) -> bool {
    inner
        .strip_prefix(outer)
        .is_some_and(|rest| rest.starts_with('.'))
}

fn differs(name: &str, evidence: &Evidence, now: &Fingerprints) -> bool {
    now.get(name).map(|symbol| &symbol.print) != evidence.symbols.get(name)
}

/// A changed method says more than its changed class; a class that is gone says more than its
/// methods.
fn narrowest(names: &[&str], now: &Fingerprints) -> Vec<Finding> {
    let mut shown: Vec<&str> = names
        .iter()
        .copied()
        .filter(|name| !is_implied(name, names, now))
        .collect();
    shown.sort_by_key(|name| {
        (
            now.get(name)
                .map_or(u32::MAX, |symbol| symbol.definitions[0].first_line),
            *name,
        )
    });
    shown.dedup();
    shown
        .into_iter()
        .map(|name| finding(name, Some(now)))
        .collect()
}

fn is_implied(name: &str, others: &[&str], now: &Fingerprints) -> bool {
    if now.get(name).is_some() {
        others.iter().any(|other| is_member(other, name))
    } else {
        others
            .iter()
            .any(|other| is_member(name, other) && now.get(other).is_none())
    }
}

fn finding(name: &str, now: Option<&Fingerprints>) -> Finding {
    let lines = now.and_then(|now| now.get(name)).map(|it| {
        it.definitions
            .iter()
            .map(Symbol::lines)
            .collect::<Vec<_>>()
            .join(" ")
    });
    Finding {
        symbol: name.to_owned(),
        lines,
    }
}
