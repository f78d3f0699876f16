//! Turns the new texts and symbols of a settlement into the ordinary writes that make them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};

use super::choice::{self, Judged, NOTE_FIELDS, is_called, known_names};
use crate::lang::Symbol;
use crate::notebook::fold::unite;
use crate::notebook::record::{
    Put, PutAnchor, PutBehavior, PutFacet, PutStep, RetractTarget, TargetKind, Verbatim,
};
use crate::notebook::write::Spec;
use crate::notebook::{Checker, Claim, Note, NoteType, Notes, Part, Privacy, State, Verdict};
use crate::repo::RepoPath;
use crate::text::{self, one_line};

pub struct Corrections<'a> {
    note: &'a Note,
    claims: &'a [Judged<'a>],
    /// By the name of a claim or of a field. An empty one withdraws a claim.
    texts: BTreeMap<String, String>,
    /// New names by old ones. An empty one drops the symbol.
    symbols: BTreeMap<String, String>,
    /// For each claim that must be split, by its name: the file of each of its symbols.
    scattered: BTreeMap<String, BTreeMap<String, String>>,
}

impl<'a> Corrections<'a> {
    pub fn new(
        note: &'a Note,
        claims: &'a [Judged<'a>],
        texts: &BTreeMap<String, String>,
        symbols: &BTreeMap<String, String>,
    ) -> Result<Corrections<'a>> {
        let id = &note.id;
        for (name, text) in texts {
            // The first of several writes must not land before the gate refuses a later one.
            if let Some(what) = text::find_secret(text) {
                bail!("`{name}` holds what looks like {what}; say where it is read from instead");
            }
            let is_blank = text.trim().is_empty();
            let claim = claims.iter().find(|(claim, _)| is_called(claim, name));
            match claim.map(|(claim, _)| claim.part) {
                Some(Part::Anchor) => ensure!(
                    is_blank && note.note_type != NoteType::File,
                    "an anchor has no text; correct `body` or `summary`, or give \"\" to withdraw it"
                ),
                Some(_) => {}
                None if NOTE_FIELDS.contains(&name.as_str()) => ensure!(
                    !is_blank,
                    r#"`{name}` cannot be empty; to withdraw the note, send {{"op":"retract","id":"{id}","target":{{"kind":"note"}}}}"#
                ),
                None => bail!("{id} has no `{}`; {}", one_line(name), known_names(claims)),
            }
        }
        for (old, new) in symbols {
            ensure!(
                note.symbols()
                    .chain(claims.iter().flat_map(|(it, _)| it.symbols.clone()))
                    .any(|own| is_same_symbol(own, old)),
                "{id} names no symbol `{}`; `coldstart kb show {id}` lists its claims",
                one_line(old)
            );
            let has_facet = |name: &str| {
                note.facets
                    .iter()
                    .any(|it| is_same_symbol(&it.symbol, name))
            };
            ensure!(
                new.trim().is_empty()
                    || is_same_symbol(old, new)
                    || !(has_facet(old) && has_facet(new)),
                "{id} has a facet on `{0}` already; give \"\" for `{1}` in `symbols`, and all that is \
                 true of `{0}` in `text`",
                one_line(new),
                one_line(old)
            );
        }
        Ok(Corrections {
            note,
            claims,
            texts: texts.clone(),
            symbols: symbols.clone(),
            scattered: BTreeMap::new(),
        })
    }

    /// Those of the `chosen` whose symbols are now in several files become one claim for each.
    pub fn split(&mut self, chosen: &[&Judged], checker: &Checker) {
        for judged in chosen {
            if let Some(homes) = choice::scattered(judged, checker) {
                self.scattered.insert(judged.0.name(), homes);
            }
        }
    }

    /// Takes out the corrections of what the team does not have. `shared` is the note as the team
    /// has it.
    pub fn take_private(&mut self, shared: Option<&Note>) -> Corrections<'a> {
        let mut private = Corrections {
            texts: BTreeMap::new(),
            symbols: BTreeMap::new(),
            scattered: BTreeMap::new(),
            ..*self
        };
        let Some(shared) = shared.filter(|_| self.note.private == Some(Privacy::Partly)) else {
            return private;
        };
        let claims = self.claims.iter().map(|(claim, _)| claim);
        // The steps are written as one list, and the anchors with them.
        let has_private_code = self.note.note_type != NoteType::File
            && claims.clone().any(|it| it.is_private && !it.is_invariant());
        let is_private = |claim: &&Claim| match claim.part {
            Part::Invariant(_) => shared.invariants.iter().all(|it| it != claim.text),
            _ => claim.is_private || has_private_code,
        };
        let claims: Vec<&Claim> = claims.filter(is_private).collect();
        let is_private_text = |name: &String, _: &mut String| match name.as_str() {
            "title" => shared.title != self.note.title,
            "summary" | "body" => !shared.texts().eq(self.note.texts()),
            _ => claims.iter().any(|claim| is_called(claim, name)),
        };
        private.texts = self.texts.extract_if(.., is_private_text).collect();
        let on_code = claims.iter().filter(|claim| !claim.is_invariant());
        let symbols: Vec<&str> = on_code.flat_map(|claim| claim.symbols.clone()).collect();
        let is_private_symbol =
            |old: &String, _: &mut String| symbols.iter().any(|own| is_same_symbol(own, old));
        private.symbols = self.symbols.extract_if(.., is_private_symbol).collect();
        if has_private_code {
            private.scattered = std::mem::take(&mut self.scattered);
        }
        private
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.symbols.is_empty()
    }

    pub fn changes(&self, claim: &Claim) -> bool {
        let is_renamed = claim.symbols.iter().any(|it| self.new_name(it).is_some());
        self.new_text(claim).is_some()
            || (is_renamed && !claim.is_invariant())
            || self.scattered.contains_key(&claim.name())
    }

    /// `notes` has any claims that moved in their new notes already.
    pub fn specs(&self, notes: &Notes) -> Vec<Spec> {
        let mut specs = match self.note.note_type {
            NoteType::File => self.file_specs(notes),
            NoteType::Flow | NoteType::Lesson => self.flow_or_lesson_specs(),
        };
        let successor = notes
            .get(&self.note.id)
            .and_then(|it| it.superseded_by.as_ref());
        let id = successor.unwrap_or(&self.note.id);
        if let Some(title) = self.texts.get("title") {
            let put = Put {
                title: Some(title.clone()),
                ..Put::default()
            };
            specs.push(Spec::put(id, put));
        }
        specs.extend(self.invariant_specs(id));
        specs
    }

    fn new_text(&self, claim: &Claim) -> Option<&str> {
        let (_, text) = self.texts.iter().find(|(name, _)| is_called(claim, name))?;
        Some(text.trim())
    }

    fn new_name(&self, symbol: &str) -> Option<&str> {
        let (_, new) = self
            .symbols
            .iter()
            .find(|(old, _)| is_same_symbol(symbol, old))?;
        Some(new.trim())
    }

    /// `None` if they were all dropped.
    fn renamed(&self, symbols: &[impl AsRef<str>]) -> Option<Vec<String>> {
        let names = symbols
            .iter()
            .map(|it| self.new_name(it.as_ref()).unwrap_or(it.as_ref()));
        let kept: Vec<String> = names
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect();
        (!kept.is_empty() || symbols.is_empty()).then_some(kept)
    }

    /// The symbols that the claim will have in `symbols`, by the files that they are in.
    fn by_file(
        &self,
        (claim, verdict): &Judged,
        symbols: Vec<String>,
    ) -> BTreeMap<String, Vec<String>> {
        let place = place_of(claim, verdict);
        let Some(homes) = self.scattered.get(&claim.name()) else {
            return BTreeMap::from([(place, symbols)]);
        };
        let mut by_file: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for symbol in symbols {
            let home = homes.get(&symbol).unwrap_or(&place);
            by_file.entry(home.clone()).or_default().push(symbol);
        }
        by_file
    }

    fn changed_claims(&self) -> impl Iterator<Item = &'a Judged<'a>> {
        self.claims.iter().filter(|(claim, _)| self.changes(claim))
    }

    /// A note with one text takes it under either of its two names.
    fn set_main_text(&self, put: &mut Put) {
        if self.note.texts().count() > 1 {
            put.summary = self.texts.get("summary").cloned();
            put.body = self.texts.get("body").cloned();
            return;
        }
        let given = self.texts.get("summary").or(self.texts.get("body"));
        let is_body = match (&self.note.body, self.note.gist()) {
            (Some(body), Some(gist)) => body.trim() == gist,
            _ => false,
        };
        let field = if is_body {
            &mut put.body
        } else {
            &mut put.summary
        };
        *field = given.cloned();
    }

    fn file_specs(&self, notes: &Notes) -> Vec<Spec> {
        let mut puts: BTreeMap<&str, Put> = BTreeMap::new();
        let mut retractions = Vec::new();
        for (claim, verdict) in self.changed_claims() {
            let home = verdict.moved_to.as_ref().and_then(|it| notes.file_note(it));
            let id = &home.unwrap_or(self.note).id;
            let text = self.new_text(claim).unwrap_or(claim.text);
            let symbols = self.renamed(&claim.symbols).filter(|_| !text.is_empty());
            let detail = Some(text.to_owned());
            match (claim.part, symbols) {
                (Part::Summary, _) => self.set_main_text(puts.entry(id).or_default()),
                (Part::Facet(old), new) => {
                    let new = new.and_then(|it| it.into_iter().next());
                    if new.as_deref() != Some(old) {
                        retractions.push(retraction(id, TargetKind::Facet, old));
                    }
                    if let Some(symbol) = new {
                        let flows = self.note.facet(claim.part).map(|it| it.flows.clone());
                        let facet = PutFacet {
                            symbol,
                            detail,
                            flows: flows.unwrap_or_default(),
                        };
                        puts.entry(id)
                            .or_default()
                            .facets
                            .get_or_insert_default()
                            .push(facet);
                    }
                }
                (Part::Behavior(key), None) => {
                    retractions.push(retraction(id, TargetKind::Behavior, key))
                }
                (Part::Behavior(key), Some(symbols)) => {
                    let behavior = PutBehavior {
                        concept_id: key.to_owned(),
                        detail,
                        symbols,
                    };
                    let put = puts.entry(id).or_default();
                    put.behaviors
                        .get_or_insert_default()
                        .push(Verbatim::new(behavior));
                    put.verified.push(place_of(claim, verdict));
                }
                _ => {}
            }
        }
        let has_summary = self
            .changed_claims()
            .any(|(it, _)| it.part == Part::Summary);
        if !has_summary && (self.texts.contains_key("summary") || self.texts.contains_key("body")) {
            self.set_main_text(puts.entry(&self.note.id).or_default());
        }
        // Those that a file note lists for search are only ever added to.
        if let Some(anchor) = self.note.own_anchor() {
            let listed = anchor.symbols.iter().filter_map(|it| self.new_name(it));
            let new: Vec<String> = listed
                .filter(|it| !it.is_empty())
                .map(str::to_owned)
                .collect();
            if !new.is_empty() && self.note.facets.is_empty() {
                let put = puts.entry(&self.note.id).or_default();
                put.anchors.push(PutAnchor::new(&anchor.path, new));
            }
        }
        let puts = puts.into_iter().map(|(id, put)| Spec::put(id, put));
        puts.chain(retractions).collect()
    }

    /// An anchor's symbols are only ever added to, so one that changes is retracted and put again.
    fn flow_or_lesson_specs(&self) -> Vec<Spec> {
        let note = self.note;
        let mut put = Put::default();
        self.set_main_text(&mut put);
        let steps = self.new_steps(&mut put);
        let mut specs = Vec::new();
        for anchor in &note.anchors {
            let Some(kept) = self.new_anchor(&anchor.path, &anchor.symbols, &steps) else {
                continue;
            };
            specs.push(retraction(&note.id, TargetKind::Anchor, &anchor.path));
            for new in kept {
                unite(&mut put.verified, [new.path.clone()]);
                put.anchors.push(new);
            }
        }
        if put.has_text() {
            // So that the stamps know the words of the new text.
            let unmoved = self.claims.iter().filter(|(it, verdict)| {
                !self.changes(it) && verdict.moved_to.is_none() && it.stamp().is_some()
            });
            let present =
                unmoved.filter(|(_, it)| it.state != State::Missing && it.unchecked.is_none());
            unite(&mut put.verified, present.map(|(it, _)| it.path.to_owned()));
        }
        if put != Put::default() {
            specs.push(Spec::put(&note.id, put));
        }
        specs
    }

    /// All the steps as they will be. If any changes, `put` gets them and stamps its file.
    fn new_steps(&self, put: &mut Put) -> Vec<PutStep> {
        let mut steps = Vec::new();
        let mut has_changed = false;
        for judged in self.claims {
            let (claim, _) = judged;
            let Part::Step(number) = claim.part else {
                continue;
            };
            if !self.changes(claim) {
                steps.push(self.note.steps[number - 1].as_put());
                continue;
            }
            has_changed = true;
            let role = self.new_text(claim).unwrap_or(claim.text).to_owned();
            if let Some(symbols) = self.renamed(&claim.symbols).filter(|_| !role.is_empty()) {
                for (path, symbols) in self.by_file(judged, symbols) {
                    unite(&mut put.verified, [path.clone()]);
                    let role = role.clone();
                    steps.push(PutStep {
                        path,
                        symbols,
                        role,
                    });
                }
            }
        }
        put.steps = has_changed.then(|| steps.clone());
        steps
    }

    /// `None` if the anchor stays as it is, and otherwise those that take its place.
    fn new_anchor(
        &self,
        path: &str,
        symbols: &[String],
        steps: &[PutStep],
    ) -> Option<Vec<PutAnchor>> {
        let on_file: Vec<&Judged> = self
            .claims
            .iter()
            .filter(|(it, _)| it.path == path && !it.is_invariant())
            .collect();
        let staying: Vec<&PutStep> = steps.iter().filter(|step| step.path == path).collect();
        let mut kept: BTreeSet<String> = staying.iter().flat_map(|it| it.symbols.clone()).collect();
        let mut is_kept = !staying.is_empty();
        let mut elsewhere = Vec::new();
        for judged in on_file.iter().filter(|(it, _)| it.part == Part::Anchor) {
            let (claim, _) = judged;
            let own = self.renamed(&claim.symbols);
            let Some(own) = own.filter(|_| self.new_text(claim).is_none()) else {
                continue;
            };
            for (place, symbols) in self.by_file(judged, own) {
                // A move alone is left to the stamping that follows.
                if place == path || !self.changes(claim) {
                    is_kept = true;
                    kept.extend(symbols);
                } else {
                    elsewhere.push(PutAnchor::new(&place, symbols));
                }
            }
        }
        let mut new = self.renamed(symbols).unwrap_or_default();
        new.retain(|symbol| kept.contains(symbol));
        if is_kept && new == symbols {
            return None;
        }
        elsewhere.extend(is_kept.then(|| PutAnchor::new(path, new)));
        Some(elsewhere)
    }

    fn invariant_specs(&self, id: &str) -> Vec<Spec> {
        let mut specs = Vec::new();
        for (number, old) in (1..).zip(&self.note.invariants) {
            let Some(new) = self.texts.get(&Part::Invariant(number).to_string()) else {
                continue;
            };
            if new == old {
                continue;
            }
            if !new.trim().is_empty() {
                let put = Put {
                    invariants: Some(vec![new.clone()]),
                    ..Put::default()
                };
                specs.push(Spec::put(id, put));
            }
            specs.push(retraction(id, TargetKind::Invariant, old));
        }
        specs
    }
}

fn retraction(id: &str, kind: TargetKind, key: &str) -> Spec {
    Spec::retract(id, RetractTarget::part(kind, key))
}

fn place_of(claim: &Claim, verdict: &Verdict) -> String {
    verdict
        .moved_to
        .as_ref()
        .map_or(claim.path, RepoPath::as_str)
        .to_owned()
}

/// A label gives a symbol in full, however the note spells it.
fn is_same_symbol(own: &str, given: &str) -> bool {
    Symbol::ends_with_name(&Symbol::dotted(given), &Symbol::dotted(own))
        || Symbol::ends_with_name(&Symbol::dotted(own), &Symbol::dotted(given))
}
