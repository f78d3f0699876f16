//! A claim is the unit of freshness: one statement of a note, and what it rests on.

use std::fmt;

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
}

/// A statement that rests on code.
#[derive(Debug, Clone)]
pub struct Claim<'a> {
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
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part<'a> {
    Summary,
    Facet(&'a str),
    Behavior(&'a str),
    /// Numbered from 1.
    Step(usize),
    Anchor,
}

impl fmt::Display for Part<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Part::Summary => f.write_str("summary"),
            Part::Facet(symbol) => write!(f, "facet {symbol}"),
            Part::Behavior(concept) => write!(f, "behavior {concept}"),
            Part::Step(number) => write!(f, "step {number}"),
            Part::Anchor => f.write_str("anchor"),
        }
    }
}

impl Note {
    /// All that the note rests on.
    pub(super) fn premises(&self) -> impl Iterator<Item = Premise<'_>> {
        let is_absence = self.kind == Some(LessonKind::Absence);
        let absence = is_absence.then_some(Premise::Absence(self.scope.as_ref()));
        self.claims().into_iter().map(Premise::Code).chain(absence)
    }

    pub fn claims(&self) -> Vec<Claim<'_>> {
        let mut claims = match self.own_anchor() {
            Some(own) => self.file_claims(&own.path),
            None => Vec::new(),
        };
        for (number, step) in (1..).zip(&self.steps) {
            claims.push(Claim {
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
