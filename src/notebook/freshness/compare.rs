//! Compares a claim's evidence with one file. It is a pure function of the two, and in doubt it
//! says `changed`: a false alarm costs a read, a false `fresh` costs a bug.

use std::collections::BTreeSet;

use super::context::changes_here;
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

/// `symbols` are those that the claim names; with none it rests on the whole file.
pub fn compare(symbols: &[&str], stamp: Option<&Stamp>, source: &FileVersion) -> Comparison {
    let absent: Vec<Finding> = symbols
        .iter()
        .filter(|symbol| !source.mentions(symbol))
        .map(|symbol| Finding::gone(symbol))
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

/// The names under which the evidence has what a claim rests on.
pub fn keys_of<'a>(claim: &Claim, evidence: &'a Evidence) -> Vec<&'a str> {
    match stamped_names(&claim.symbols, evidence) {
        Some(names) => names.into_iter().collect(),
        None => vec![Evidence::WHOLE_FILE],
    }
}

fn compare_whole(evidence: &Evidence, now: &Fingerprints) -> Comparison {
    if now.file.is_some() && now.file == evidence.tokens {
        return Comparison::new(
            State::Intact,
            changes_here(Evidence::WHOLE_FILE, evidence, now),
        );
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
        let around = names
            .iter()
            .flat_map(|name| changes_here(name, evidence, now));
        return Comparison::new(State::Intact, around.collect());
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
        .map(|name| Finding::of_symbol(name, now))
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
