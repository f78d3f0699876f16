//! The short requests that are made at once, at the moments that teach what code does not show.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::retries::Retries;
use super::rules;
use crate::notebook::matching::restatement;
use crate::notebook::{Catalog, Note};
use crate::session::digest::digest;
use crate::session::observation::Observation;
use crate::text;

const FOR_RULE: &str = include_str!("../../../templates/rule-request.md");
const FOR_COMMAND: &str = include_str!("../../../templates/command-request.md");
const MAX_RULES: usize = 200;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lessons {
    /// Digests of the rules that have been asked about.
    rules: BTreeSet<u64>,
    retries: Retries,
}

pub enum Stated {
    /// With the request for it.
    New(String),
    Noted(Box<Note>),
}

impl Lessons {
    /// `None` unless the prompt states a rule for the first time in this session.
    pub fn at_prompt(&mut self, prompt: &str, catalog: &Catalog) -> Option<Stated> {
        let rule = rules::stated_in(prompt)?;
        if self.rules.len() >= MAX_RULES || !self.rules.insert(digest(rule.to_lowercase())) {
            return None;
        }
        Some(match restatement::rule_saying(&rule, catalog) {
            Some(note) => Stated::Noted(Box::new(note)),
            None => Stated::New(text::wrapped("remember", FOR_RULE)),
        })
    }

    /// `is_noted` says that a note has the symptom of the call's failure.
    pub fn after_tool(&mut self, seen: &Observation, is_noted: bool) -> Option<String> {
        let has_found_a_way = self.retries.after(seen, is_noted);
        has_found_a_way.then(|| text::wrapped("remember", FOR_COMMAND))
    }
}
