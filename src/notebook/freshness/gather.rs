//! Collects, at the time of a write, the evidence that later reads compare against.

use std::collections::{BTreeMap, BTreeSet};

use super::compare::{is_member, keys_of};
use super::contradiction::record_mentions;
use super::uses::UseFinder;
use super::{Checker, FileVersion, likeness, merged};
use crate::lang::Fingerprints;
use crate::notebook::Claim;
use crate::notebook::stamp::Evidence;
use crate::repo::RepoPath;

/// Bounds a record's size. A file with more symbols is still compared whole, but its changes go
/// unnamed.
const MAX_SYMBOLS: usize = 400;
const MAX_TWINS: usize = 24;

impl Checker<'_> {
    /// `claims` are all those on the file, and `takers` those that the stamp is for. `None` for a binary file.
    pub(in crate::notebook) fn gather_evidence(
        &self,
        source: &FileVersion,
        claims: &[&Claim],
        takers: &[&Claim],
    ) -> Option<Evidence> {
        let text = source.text()?;
        let mut evidence = Evidence {
            v: Evidence::VERSION,
            text: source.content_hash()?,
            bytes: text.len() as u32,
            lines: likeness::sample_lines(text),
            ..Evidence::default()
        };
        let mut named = BTreeSet::new();
        if let Some(prints) = source.fingerprints() {
            named.extend(
                claims
                    .iter()
                    .flat_map(|claim| &claim.symbols)
                    .flat_map(|symbol| prints.named(symbol)),
            );
            evidence.tokens.clone_from(&prints.file);
            evidence.all_symbols =
                rest_on_whole_file(claims, prints) && prints.names().count() <= MAX_SYMBOLS;
            evidence.symbols = prints_to_keep(&named, evidence.all_symbols, prints);
        }
        let mut summed = named.clone();
        if source
            .fingerprints()
            .is_none_or(|prints| rest_on_whole_file(claims, prints))
        {
            summed.insert(Evidence::WHOLE_FILE);
        }
        for name in summed {
            if let Some(sum) = merged::sum_of(name, source) {
                evidence.sums.insert(name.to_owned(), sum);
            }
        }
        let mut twins = self.resembling(&source.path, &evidence);
        twins.extend(
            named
                .iter()
                .flat_map(|name| self.defining(name, &source.path)),
        );
        let twins: BTreeSet<String> = twins.iter().map(|path| path.as_str().to_owned()).collect();
        evidence.twins = if twins.len() > MAX_TWINS {
            vec![Evidence::ANY_FILE.to_owned()]
        } else {
            twins.into_iter().collect()
        };
        self.add_context(source, takers, &mut evidence);
        for claim in takers {
            record_mentions(claim, source, &mut evidence);
        }
        Some(evidence)
    }

    fn add_context(&self, source: &FileVersion, takers: &[&Claim], evidence: &mut Evidence) {
        let Some(finder) = UseFinder::of(self, source) else {
            return;
        };
        let mut keys = BTreeSet::new();
        // An invariant is about all the symbols of a hub, however few of them are being written.
        for claim in takers.iter().filter(|it| !it.is_invariant()) {
            keys.extend(keys_of(claim, evidence).into_iter().map(str::to_owned));
        }
        for key in keys {
            let context = finder.context_of(&key);
            for path in context.keys().filter_map(|path| RepoPath::new(path)) {
                if let Some(used) = self.source(&path) {
                    evidence
                        .files
                        .insert(path.as_str().to_owned(), used.hash().to_owned());
                }
            }
            evidence.context.insert(key, context);
        }
    }
}

fn rest_on_whole_file(claims: &[&Claim], prints: &Fingerprints) -> bool {
    claims.is_empty()
        || claims.iter().any(|claim| {
            claim.symbols.is_empty() || claim.symbols.iter().any(|it| prints.named(it).is_empty())
        })
}

/// Those of the `named` symbols, and of all the others or else of their members.
fn prints_to_keep(
    named: &BTreeSet<&str>,
    wants_all: bool,
    prints: &Fingerprints,
) -> BTreeMap<String, String> {
    let is_wanted = |other: &&str| wants_all || named.iter().any(|name| is_member(other, name));
    let others = prints.names().filter(is_wanted);
    let mut kept = BTreeMap::new();
    for name in named.iter().copied().chain(others.take(MAX_SYMBOLS)) {
        if let Some(symbol) = prints.get(name) {
            kept.insert(name.to_owned(), symbol.print.clone());
        }
    }
    kept
}
