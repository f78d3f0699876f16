//! The one analysis of a note: which of its texts can be matched, how telling each is, and how a
//! text is cut into terms. What is matched against a note is cut in the same way.

use crate::lang::Symbol;
use crate::notebook::Note;
use crate::text::{self, Tokeniser};

/// Where in a note a text stands, from least telling to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    Text,
    /// Paths and symbols.
    Anchor,
    /// The title and the aliases.
    Name,
}

impl Channel {
    pub fn weight(self) -> u32 {
        match self {
            Channel::Text => 1,
            Channel::Anchor => 2,
            Channel::Name => 3,
        }
    }
}

impl Note {
    /// Everything by which the note can be found.
    pub fn searchable(&self) -> impl Iterator<Item = (Channel, &str)> {
        let paths = self.paths();
        let is_titled_by_path = paths.first() == Some(&self.title.as_str());
        let names = self.names().skip(is_titled_by_path.into());
        let anchors = paths
            .into_iter()
            .chain(self.symbols())
            .chain(self.applies_to.iter().map(String::as_str))
            .chain(self.scope_terms());
        names
            .map(|name| (Channel::Name, name))
            .chain(anchors.map(|anchor| (Channel::Anchor, anchor)))
            .chain(self.prose().map(|text| (Channel::Text, text)))
    }

    /// The names that a file note's file defined when it was verified.
    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        let evidence = self
            .text_trail
            .latest()
            .and_then(|stamp| stamp.evidence.as_ref());
        evidence
            .into_iter()
            .flat_map(|evidence| evidence.symbols.keys())
            .map(|name| Symbol::last_name(name))
    }

    /// Every sentence of the note.
    pub fn prose(&self) -> impl Iterator<Item = &str> {
        let facets = self.facets.iter().map(|facet| &facet.detail);
        let parts = facets
            .chain(self.steps.iter().map(|step| &step.role))
            .chain(self.statement_lists().flat_map(|list| list.items))
            .chain(self.behaviors.iter().map(|behavior| &behavior.detail))
            .chain(self.features.iter().map(|feature| &feature.role))
            .chain(self.disputes.iter().flat_map(|it| &it.texts[1..]));
        self.texts().chain(parts.map(String::as_str))
    }

    /// What an absence lesson says is nowhere in the code.
    pub fn scope_terms(&self) -> impl Iterator<Item = &str> {
        let terms = self.scope.iter().flat_map(|scope| &scope.terms);
        terms.map(String::as_str)
    }
}

/// A word that is no stop word.
pub struct ContentWord<'a> {
    pub text: &'a str,
    /// For a compound, the term of the whole and then those of its parts.
    pub terms: Vec<String>,
}

impl ContentWord<'_> {
    /// The overlapping pairs of an unspaced script have no term for the whole.
    fn is_compound(&self) -> bool {
        self.terms.len() > 1 && !self.text.starts_with(text::is_unspaced)
    }

    /// Its terms, without the one for the whole of a compound.
    pub fn into_parts(self) -> impl Iterator<Item = String> {
        let whole = usize::from(self.is_compound());
        self.terms.into_iter().skip(whole)
    }
}

pub fn content_words<'a>(
    text: &'a str,
    tokeniser: &mut Tokeniser,
) -> impl Iterator<Item = ContentWord<'a>> {
    text::words(text)
        .filter(|word| !text::is_stop_word(word))
        .map(|word| ContentWord {
            text: word,
            terms: tokeniser.terms_of_word(word),
        })
}

/// A symbol without its owners, however they are joined to it.
pub fn bare_symbol(symbol: &str) -> String {
    Symbol::last_name(&Symbol::dotted(symbol)).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notebook::matching::testing::file_note;

    #[test]
    fn a_path_that_serves_as_the_title_counts_as_an_anchor_only() {
        let note = file_note("pay.py", &["charge"], "Takes money.");
        assert_eq!(
            note.searchable().collect::<Vec<_>>(),
            [
                (Channel::Anchor, "pay.py"),
                (Channel::Anchor, "charge"),
                (Channel::Text, "Takes money.")
            ]
        );
    }

    #[test]
    fn stop_words_go_and_only_a_compound_has_a_term_beside_its_parts() {
        let mut tokeniser = Tokeniser::default();
        let mut terms = Vec::new();
        let mut parts = Vec::new();
        for word in content_words("the chargeCard of 数据库", &mut tokeniser) {
            terms.extend(word.terms.clone());
            parts.extend(word.into_parts());
        }
        assert_eq!(terms, ["chargecard", "charg", "card", "数据", "据库"]);
        assert_eq!(parts, ["charg", "card", "数据", "据库"]);
    }
}
