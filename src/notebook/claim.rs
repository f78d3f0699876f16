//! A claim is the unit of freshness: one statement of a note, and the code that it rests on.

use std::fmt;

use super::note::{Anchor, Note};
use super::stamp::Stamp;

#[derive(Debug, Clone)]
pub struct Claim<'a> {
    pub part: Part<'a>,
    /// Empty for an anchor, which stands for the note's text as a whole.
    pub text: &'a str,
    pub path: &'a str,
    /// None means the whole file.
    pub symbols: Vec<&'a str>,
    pub stamp: Option<&'a Stamp>,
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
    pub fn claims(&self) -> Vec<Claim<'_>> {
        let mut claims = self
            .own_anchor()
            .map(|own| self.file_claims(own))
            .unwrap_or_default();
        claims.extend((1..).zip(&self.steps).map(|(number, step)| Claim {
            part: Part::Step(number),
            text: &step.role,
            path: &step.path,
            symbols: borrowed(&step.symbols),
            stamp: step.stamp.as_deref(),
        }));
        let loose_anchors: Vec<Claim> = self
            .anchors
            .iter()
            .filter_map(|anchor| self.anchor_claim(anchor, &claims))
            .collect();
        claims.extend(loose_anchors);
        claims
    }

    fn file_claims<'a>(&'a self, own: &'a Anchor) -> Vec<Claim<'a>> {
        let claim = |part, text, symbols, stamp| Claim {
            part,
            text,
            path: &own.path,
            symbols,
            stamp,
        };
        let summary = self
            .gist()
            .map(|text| claim(Part::Summary, text, Vec::new(), self.text_stamp.as_deref()));
        let facets = self.facets.iter().map(|it| {
            claim(
                Part::Facet(&it.symbol),
                &it.detail,
                vec![it.symbol.as_str()],
                it.stamp.as_deref(),
            )
        });
        let behaviors = (self.behaviors.iter()).map(|it| {
            claim(
                Part::Behavior(&it.concept_id),
                &it.detail,
                borrowed(&it.symbols),
                it.stamp.as_deref(),
            )
        });
        summary.into_iter().chain(facets).chain(behaviors).collect()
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
            stamp: anchor.stamp.as_deref(),
        };
        (on_file.is_empty() || !claim.symbols.is_empty()).then_some(claim)
    }
}

fn borrowed(symbols: &[String]) -> Vec<&str> {
    symbols.iter().map(String::as_str).collect()
}
