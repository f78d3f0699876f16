//! All that a note says, as a flat list, so that two states of it can be compared.

use serde::Serialize;

use super::slot::Slot;
use super::{Note, Part};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Statement {
    /// Such as `summary`, `facet App.run` or `invariant`.
    pub part: String,
    pub text: String,
}

impl Note {
    /// Stamps are no part of it. A withdrawn note says only what became of it.
    pub fn statements(&self) -> Vec<Statement> {
        let mut all = Vec::new();
        let mut add = |part: &dyn ToString, text: &str| {
            if !text.trim().is_empty() {
                all.push(Statement {
                    part: part.to_string(),
                    text: text.to_owned(),
                });
            }
        };
        if !self.is_active() {
            let by = self.superseded_by.as_ref().map(|id| format!(" by {id}"));
            add(
                &"status",
                &format!("{}{}", self.status, by.unwrap_or_default()),
            );
            return all;
        }
        if self.own_anchor().is_none_or(|own| own.path != self.title) {
            add(&"title", &self.title);
        }
        add(&Slot::Summary, self.summary.as_deref().unwrap_or_default());
        add(&Slot::Body, self.body.as_deref().unwrap_or_default());
        for facet in &self.facets {
            add(&Part::Facet(&facet.symbol), &facet.detail);
            for flow in &facet.flows {
                add(&format!("link from {}", facet.symbol), flow);
            }
        }
        for behavior in &self.behaviors {
            add(&Part::Behavior(&behavior.concept_id), &behavior.detail);
        }
        for (number, step) in (1..).zip(&self.steps) {
            let place = with_symbols(&step.path, &step.symbols);
            add(&Part::Step(number), &format!("{place}: {}", step.role));
        }
        for dispute in &self.disputes {
            for text in &dispute.texts[1..] {
                add(&format!("{}, disputed", dispute.part), text);
            }
        }
        for list in self.statement_lists() {
            for item in list.items {
                add(&list.label, item);
            }
        }
        for feature in &self.features {
            add(
                &"part of",
                &format!("{} {}", feature.concept_id, feature.role),
            );
        }
        if let Some(kind) = self.kind {
            add(&"kind", &kind.to_string());
        }
        if let Some(scope) = &self.scope {
            add(&"searches for", &scope.terms.join(", "));
            add(&"searches in", &scope.globs.join(", "));
        }
        add(&"applies to", &self.applies_to.join(", "));
        if let Some(author) = self.stated_by {
            add(&"stated by", &author.to_string());
        }
        for alias in &self.identity_aliases {
            add(&"alias", alias);
        }
        for symptom in &self.incident_aliases {
            add(&"symptom", symptom);
        }
        for anchor in &self.anchors {
            add(&Part::Anchor, &with_symbols(&anchor.path, &anchor.symbols));
        }
        for (key, value) in &self.extra {
            add(key, &value.to_string());
        }
        all
    }
}

fn with_symbols(path: &str, symbols: &[String]) -> String {
    format!("{path} {}", symbols.join(", "))
        .trim_end()
        .to_owned()
}
