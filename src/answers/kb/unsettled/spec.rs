//! The spec that settles a note, with a placeholder wherever only its reader can say what is true.

use serde_json::{Map, Value, json};

use super::{Unsettled, fields_of};
use crate::answers::kb::verify;
use crate::notebook::fold::unite;
use crate::notebook::write::PLACEHOLDER;
use crate::notebook::{Checker, Claim, Part, State, Verdict};

impl Unsettled<'_, '_> {
    /// `None` if it is not yet known where its code is.
    pub fn spec(&self, checker: &Checker) -> Option<Value> {
        let note = self.note();
        let mut live = self.report.live.iter();
        if let Some(check) = live.find(|check| check.state.is_stale()) {
            if check.is_address() {
                return Some(json!({"id": note.id, "appliesTo": [PLACEHOLDER]}));
            }
            if check.is_broken {
                return Some(note_retraction(&note.id));
            }
            let terms: Vec<&str> = note.scope_terms().collect();
            return Some(json!({"id": note.id, "scope": {"terms": terms, "globs": [PLACEHOLDER]}}));
        }
        if self.report.has_lost_all_files() && note.applies_to.is_empty() {
            return Some(note_retraction(&note.id));
        }
        let mut texts = Map::new();
        let mut symbols = Map::new();
        for dispute in &note.disputes {
            let mut claims = self.claims.iter().map(|(claim, _)| claim);
            let name = claims
                .find(|it| it.name() == dispute.part)
                .map(Claim::lasting_name);
            texts.insert(
                name.unwrap_or_else(|| dispute.part.clone()),
                PLACEHOLDER.into(),
            );
        }
        for judged in &self.claims {
            let (claim, verdict) = judged;
            if verdict.is_unfollowed {
                return None;
            }
            // It is here for its dispute alone.
            if verdict.state == State::Unverified && verdict.unchecked.is_some() {
                continue;
            }
            if verdict.is_file_gone() {
                texts.insert(claim.lasting_name(), "".into());
                continue;
            }
            for name in self.contradicted_parts(claim, verdict) {
                texts.insert(name, PLACEHOLDER.into());
            }
            if !verify::can_confirm(judged, checker) {
                for symbol in lost_symbols(claim, verdict, checker) {
                    symbols.insert(symbol.to_owned(), PLACEHOLDER.into());
                }
            }
        }
        let mut spec = json!({"op": "settle", "id": note.id});
        // More may have changed by the time that it is sent.
        if self.report.claims.len() > 1 && !self.claims.is_empty() {
            spec["only"] = self.names().into();
        }
        for (key, map) in [("text", texts), ("symbols", symbols)] {
            if !map.is_empty() {
                spec[key] = map.into();
            }
        }
        Some(spec)
    }

    fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        unite(
            &mut names,
            self.claims.iter().map(|(claim, _)| claim.lasting_name()),
        );
        unite(
            &mut names,
            self.invariants().iter().map(Claim::lasting_name),
        );
        names
    }

    /// The names of the texts that hold a word which the change contradicts.
    fn contradicted_parts(&self, claim: &Claim, verdict: &Verdict) -> Vec<String> {
        let mut texts = vec![(claim.lasting_name(), claim.text)];
        if !claim.is_invariant() {
            texts.extend(
                fields_of(self)
                    .into_iter()
                    .map(|(name, text)| (name.to_owned(), text)),
            );
        }
        if claim.shared_texts().contains(&self.note().title.as_str()) {
            texts.push(("title".to_owned(), &self.note().title));
        }
        texts.retain(|(_, text)| verdict.contradictions.iter().any(|it| it.is_in(text)));
        texts.into_iter().map(|(name, _)| name).collect()
    }
}

pub fn note_retraction(id: &str) -> Value {
    json!({"op": "retract", "id": id, "target": {"kind": "note"}})
}

/// Those that the file no longer defines, or else all that the claim names.
fn lost_symbols<'n>(claim: &Claim<'n>, verdict: &Verdict, checker: &Checker) -> Vec<&'n str> {
    let source = verdict.place().and_then(|place| checker.source(&place));
    let mut lost = claim.symbols.clone();
    if let Some(source) = source {
        let prints = source
            .fingerprints()
            .filter(|_| verdict.state == State::Missing);
        lost.retain(|symbol| {
            !source.mentions(symbol) || prints.is_some_and(|it| it.named(symbol).is_empty())
        });
    }
    if lost.is_empty() && claim.part != Part::Summary {
        return claim.symbols.clone();
    }
    lost
}
