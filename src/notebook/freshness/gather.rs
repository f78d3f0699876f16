//! Collects, at the time of a write, the evidence that later reads compare against.

use std::collections::BTreeSet;

use super::compare::{is_member, is_used_by};
use super::{Checker, Source, likeness};
use crate::notebook::Claim;
use crate::notebook::stamp::Evidence;

/// Bounds a record's size. A file with more symbols is still compared whole, but its changes go
/// unnamed.
const MAX_SYMBOLS: usize = 400;
const MAX_TWINS: usize = 24;

impl Checker<'_> {
    /// `claims` are all those on the file. `None` for a binary file.
    pub(in crate::notebook) fn gather_evidence(
        &self,
        source: &Source,
        claims: &[&Claim],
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
            let is_whole = |claim: &&Claim| {
                claim.symbols.is_empty()
                    || claim.symbols.iter().any(|it| prints.named(it).is_empty())
            };
            evidence.tokens.clone_from(&prints.file);
            evidence.all_symbols = (claims.is_empty() || claims.iter().any(is_whole))
                && prints.names().count() <= MAX_SYMBOLS;
            let is_context = |other: &&str| {
                evidence.all_symbols
                    || named.iter().any(|name| {
                        is_member(other, name) || is_used_by(other, &[*name].into(), prints)
                    })
            };
            let kept = named
                .iter()
                .copied()
                .chain(prints.names().filter(is_context).take(MAX_SYMBOLS));
            evidence.symbols = kept
                .filter_map(|name| Some((name.to_owned(), prints.get(name)?.print.clone())))
                .collect();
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
        Some(evidence)
    }
}
