//! A claim is the unit of freshness: one statement of a note, and what it rests on.

use std::fmt;

use super::id;
use super::marks::Privacy;
use super::note::{Anchor, Facet, LessonKind, Note, NoteType, Scope};
use super::stamp::Stamp;
use super::trail::Trail;

/// What a statement rests on. The [`Checker`](super::Checker) decides for each kind how it is
/// checked and which files it is about; pages see only the outcome.
pub enum Premise<'a> {
    /// A file, or symbols in it, as they were stamped.
    Code(Claim<'a>),
    /// A search that finds nothing. A lesson from another tool may lack its scope.
    Absence(Option<&'a Scope>),
    /// That the place where the note applies is still there.
    Address,
}

/// A statement that rests on code.
#[derive(Debug, Clone)]
pub struct Claim<'a> {
    pub note: &'a Note,
    pub part: Part<'a>,
    /// Empty for an anchor, which stands for the note's text as a whole.
    pub text: &'a str,
    pub path: &'a str,
    /// None means the whole file.
    pub symbols: Vec<&'a str>,
    pub trail: &'a Trail,
    /// The texts that dispute this one.
    pub rivals: Vec<&'a str>,
    /// It is private, in a note that is otherwise shared.
    pub is_private: bool,
}

impl<'a> Claim<'a> {
    /// The latest that vouches for its text.
    pub fn stamp(&self) -> Option<&'a Stamp> {
        self.trail.latest()
    }

    pub fn is_invariant(&self) -> bool {
        matches!(self.part, Part::Invariant(_))
    }

    /// Names it among the claims on its file, wherever it stands in the note.
    pub fn tag(&self) -> String {
        self.part.tag(&self.symbols, self.text)
    }

    /// The name by which a page lists it and `kb verify --claim` picks it.
    pub fn name(&self) -> String {
        match self.part {
            Part::Anchor => format!("anchor {}", self.path),
            part => part.to_string(),
        }
    }

    /// The same, in a form that still means this text when the list around it has changed.
    pub fn lasting_name(&self) -> String {
        match self.part {
            Part::Step(_) | Part::Invariant(_) => format!("{}#{}", self.part, &self.tag()[..4]),
            _ => self.name(),
        }
    }

    /// The words of a flow or lesson that belong to no one claim, and so rest on them all.
    pub fn shared_texts(&self) -> Vec<&'a str> {
        let note = self.note;
        if note.note_type == NoteType::File || self.is_invariant() {
            return Vec::new();
        }
        note.texts().chain([note.title.as_str()]).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part<'a> {
    Summary,
    Facet(&'a str),
    Behavior(&'a str),
    /// Numbered from 1.
    Step(usize),
    Anchor,
    /// Numbered from 1. It is one claim for each file that the note is about.
    Invariant(usize),
}

impl Part<'_> {
    pub(super) fn tag(self, symbols: &[impl AsRef<str>], text: &str) -> String {
        let key = match self {
            Part::Step(_) => {
                let symbols: Vec<&str> = symbols.iter().map(AsRef::as_ref).collect();
                format!("step {}: {text}", symbols.join(","))
            }
            Part::Invariant(_) => format!("invariant {text}"),
            _ => self.to_string(),
        };
        id::with_hash("", &key)
    }
}

impl fmt::Display for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Part::Summary => f.write_str("summary"),
            Part::Facet(symbol) => write!(f, "facet {symbol}"),
            Part::Behavior(concept) => write!(f, "behavior {concept}"),
            Part::Step(number) => write!(f, "step {number}"),
            Part::Anchor => f.write_str("anchor"),
            Part::Invariant(number) => write!(f, "invariant {number}"),
        }
    }
}

impl Note {
    /// All that the note rests on.
    pub(super) fn premises(&self) -> impl Iterator<Item = Premise<'_>> {
        let is_absence = self.kind == Some(LessonKind::Absence);
        let absence = is_absence.then_some(Premise::Absence(self.scope.as_ref()));
        let address = (!self.applies_to.is_empty()).then_some(Premise::Address);
        self.claims()
            .into_iter()
            .map(Premise::Code)
            .chain(absence)
            .chain(address)
    }

    /// An invariant is among them only where it has fallen behind the others.
    pub fn claims(&self) -> Vec<Claim<'_>> {
        let mut claims = self.claims_on_code();
        for (number, text) in (1..).zip(&self.invariants) {
            for lagging in self.lagging_invariants.iter().filter(|it| it.text == *text) {
                claims.push(Claim {
                    note: self,
                    part: Part::Invariant(number),
                    text,
                    path: &lagging.path,
                    symbols: borrowed(&lagging.symbols),
                    trail: &lagging.trail,
                    rivals: Vec::new(),
                    is_private: self.private == Some(Privacy::Partly)
                        && lagging.withheld_by.is_private(),
                });
            }
        }
        claims
    }

    /// The other invariants, as claims on all the code that the note names in one file.
    pub fn implied_claims(&self, path: &str) -> Vec<Claim<'_>> {
        if self.invariants.is_empty() {
            return Vec::new();
        }
        let mut on_file = self.claims_on_code();
        on_file.retain(|claim| claim.path == path);
        let Some(first) = on_file.first() else {
            return Vec::new();
        };
        // A flow has no anchor on a file until that is stamped.
        let anchor = self.anchors.iter().find(|anchor| anchor.path == path);
        let trail = anchor.map_or(first.trail, |anchor| &anchor.trail);
        let mut symbols: Vec<&str> = Vec::new();
        if on_file.iter().all(|claim| !claim.symbols.is_empty()) {
            symbols.extend(on_file.iter().flat_map(|claim| &claim.symbols));
            symbols.sort_unstable();
            symbols.dedup();
        }
        let mut claims = Vec::new();
        for (number, text) in (1..).zip(&self.invariants) {
            let mut lagging = self.lagging_invariants.iter();
            if lagging.any(|it| it.text == *text && it.path == path) {
                continue;
            }
            claims.push(Claim {
                note: self,
                part: Part::Invariant(number),
                text,
                path: first.path,
                symbols: symbols.clone(),
                trail,
                rivals: Vec::new(),
                is_private: on_file.iter().all(|claim| claim.is_private),
            });
        }
        claims
    }

    fn claims_on_code(&self) -> Vec<Claim<'_>> {
        let mut claims = match self.own_anchor() {
            Some(own) => self.file_claims(&own.path),
            None => Vec::new(),
        };
        for (number, step) in (1..).zip(&self.steps) {
            claims.push(Claim {
                note: self,
                part: Part::Step(number),
                text: &step.role,
                path: &step.path,
                symbols: borrowed(&step.symbols),
                trail: &step.trail,
                rivals: borrowed(self.rivals(Part::Step(number))),
                is_private: step.trail.is_private(),
            });
        }
        let loose_anchors: Vec<Claim> = self
            .anchors
            .iter()
            .filter_map(|anchor| self.anchor_claim(anchor, &claims))
            .collect();
        claims.extend(loose_anchors);
        for claim in &mut claims {
            claim.is_private &= self.private == Some(Privacy::Partly);
        }
        claims
    }

    /// The facet that is this part of the note, if it is one.
    pub fn facet(&self, part: Part) -> Option<&Facet> {
        self.facets
            .iter()
            .find(|facet| part == Part::Facet(&facet.symbol))
    }

    fn file_claims<'a>(&'a self, path: &'a str) -> Vec<Claim<'a>> {
        let mut claims = Vec::with_capacity(1 + self.facets.len() + self.behaviors.len());
        if let Some(text) = self.gist() {
            claims.push(Claim {
                note: self,
                part: Part::Summary,
                text,
                path,
                symbols: Vec::new(),
                trail: &self.text_trail,
                rivals: self.rivals_of_text(),
                is_private: self.text_trail.is_private(),
            });
        }
        for facet in &self.facets {
            claims.push(Claim {
                note: self,
                part: Part::Facet(&facet.symbol),
                text: &facet.detail,
                path,
                symbols: vec![&facet.symbol],
                trail: &facet.trail,
                rivals: borrowed(self.rivals(Part::Facet(&facet.symbol))),
                is_private: facet.trail.is_private(),
            });
        }
        for behavior in &self.behaviors {
            claims.push(Claim {
                note: self,
                part: Part::Behavior(&behavior.concept_id),
                text: &behavior.detail,
                path,
                symbols: borrowed(&behavior.symbols),
                trail: &behavior.trail,
                rivals: borrowed(self.rivals(Part::Behavior(&behavior.concept_id))),
                is_private: behavior.trail.is_private(),
            });
        }
        claims
    }

    /// What an anchor adds to the claims that are already on its file.
    fn anchor_claim<'a>(&'a self, anchor: &'a Anchor, others: &[Claim]) -> Option<Claim<'a>> {
        let on_file: Vec<&Claim> = others
            .iter()
            .filter(|claim| claim.path == anchor.path)
            .collect();
        // A file note's own anchor lists symbols only to make the note findable.
        let mut symbols = if self.own_anchor() == Some(anchor) {
            Vec::new()
        } else {
            borrowed(&anchor.symbols)
        };
        symbols.retain(|symbol| on_file.iter().all(|claim| !claim.symbols.contains(symbol)));
        let claim = Claim {
            note: self,
            part: Part::Anchor,
            text: "",
            path: &anchor.path,
            symbols,
            trail: &anchor.trail,
            rivals: Vec::new(),
            is_private: anchor.is_private
                || (self.note_type != NoteType::File && self.text_trail.is_private()),
        };
        (on_file.is_empty() || !claim.symbols.is_empty()).then_some(claim)
    }
}

fn borrowed(symbols: &[String]) -> Vec<&str> {
    symbols.iter().map(String::as_str).collect()
}
