//! Compares a claim's evidence with one file. It is a pure function of the two, and in doubt it
//! says `changed`: a false alarm costs a read, a false `fresh` costs a bug.

use std::collections::BTreeSet;

use super::{Finding, Source, State};
use crate::lang::{Fingerprints, Symbol};
use crate::notebook::Stamp;
use crate::notebook::stamp::Evidence;

pub struct Comparison {
    pub state: State,
    pub findings: Vec<Finding>,
}

/// `symbols` are those that the claim names; with none it rests on the whole file.
pub fn compare(symbols: &[&str], stamp: Option<&Stamp>, source: &Source) -> Comparison {
    let plain = |state| Comparison {
        state,
        findings: Vec::new(),
    };
    let absent: Vec<Finding> = symbols
        .iter()
        .filter(|symbol| !source.mentions(symbol))
        .map(|symbol| finding(symbol, None))
        .collect();
    let unless_absent = |found| {
        if absent.is_empty() {
            found
        } else {
            Comparison {
                state: State::Missing,
                findings: absent.clone(),
            }
        }
    };
    let Some(stamp) = stamp else {
        return unless_absent(plain(State::Unverified));
    };
    if source.is_as_stamped(stamp) {
        return unless_absent(plain(State::Fresh));
    }
    let Some((evidence, now)) = stamp
        .evidence
        .as_ref()
        .and_then(|evidence| Some((evidence, source.fingerprints()?)))
    else {
        return unless_absent(plain(State::Changed));
    };
    match stamped_names(symbols, evidence) {
        Some(names) => compare_symbols(&names, evidence, now, source),
        None => unless_absent(compare_whole(evidence, now)),
    }
}

/// The qualified names that `symbols` meant when stamped; `None` if the claim rests on the whole
/// file.
pub fn stamped_names<'a>(symbols: &[&str], evidence: &'a Evidence) -> Option<BTreeSet<&'a str>> {
    let meant = |symbol: &&str| {
        Some(Symbol::meant_by(
            symbol,
            evidence.symbols.keys().map(String::as_str),
        ))
        .filter(|it| !it.is_empty())
    };
    let names: Vec<Vec<&str>> = symbols.iter().map(meant).collect::<Option<_>>()?;
    (!names.is_empty()).then(|| names.concat().into_iter().collect())
}

fn compare_whole(evidence: &Evidence, now: &Fingerprints) -> Comparison {
    if now.file.is_some() && now.file == evidence.tokens {
        return Comparison {
            state: State::Intact,
            findings: Vec::new(),
        };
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
    Comparison {
        state: State::Changed,
        findings: narrowest(&differing, now),
    }
}

fn compare_symbols(
    names: &BTreeSet<&str>,
    evidence: &Evidence,
    now: &Fingerprints,
    source: &Source,
) -> Comparison {
    let stamped = || evidence.symbols.keys().map(String::as_str);
    // A type's methods need not lie within its definition.
    let has_changed_member =
        |name: &str| stamped().any(|other| is_member(other, name) && differs(other, evidence, now));
    let differing: Vec<&str> = names
        .iter()
        .copied()
        .filter(|name| differs(name, evidence, now) || has_changed_member(name))
        .collect();
    if differing.is_empty() {
        let used = stamped()
            .filter(|other| is_used_by(other, names, now) && differs(other, evidence, now));
        return Comparison {
            state: State::Intact,
            findings: narrowest(&used.collect::<Vec<_>>(), now),
        };
    }
    // A syntax error can hide a definition that is still there.
    let is_gone =
        |name: &&str| now.get(name).is_none() && (now.file.is_some() || !source.mentions(name));
    let state = if differing.iter().any(is_gone) {
        State::Missing
    } else {
        State::Changed
    };
    let members = stamped().filter(|other| {
        differing.iter().any(|name| is_member(other, name)) && differs(other, evidence, now)
    });
    Comparison {
        state,
        findings: narrowest(
            &members.chain(differing.iter().copied()).collect::<Vec<_>>(),
            now,
        ),
    }
}

/// Whether the code of `names` mentions the definition `other`, which is neither part of them nor
/// around them.
pub fn is_used_by(other: &str, names: &BTreeSet<&str>, prints: &Fingerprints) -> bool {
    let is_related =
        |name: &&str| *name == other || is_member(other, name) || is_member(name, other);
    // A method of another class that happens to share a name is not the one that is called.
    let is_in_reach = |name: &str, uses: &BTreeSet<String>| match other.rsplit_once('.') {
        Some((owner, _)) => is_member(name, owner) || uses.contains(Symbol::last_name(owner)),
        None => true,
    };
    let uses_it = |name: &&str| {
        prints.get(name).is_some_and(|own| {
            own.uses.contains(Symbol::last_name(other)) && is_in_reach(name, &own.uses)
        })
    };
    !names.iter().any(is_related) && names.iter().any(uses_it)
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
    let is_gone = |name: &str| now.get(name).is_none();
    let is_implied = |name: &str| {
        names.iter().any(|other| {
            if is_gone(name) {
                is_member(name, other) && is_gone(other)
            } else {
                is_member(other, name)
            }
        })
    };
    let mut shown: Vec<&str> = names
        .iter()
        .copied()
        .filter(|name| !is_implied(name))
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
