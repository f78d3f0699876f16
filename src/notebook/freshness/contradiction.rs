//! Tells a change that contradicts a note's own words from one that only touches its code.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use super::compare::{is_member, keys_of, stamped_names};
use super::context::spans_of;
use super::mentions::{Code, Mention, mentions_in, spelling};
use super::{Checker, FileVersion, Finding};
use crate::lang::{PieceKind, Symbol};
use crate::notebook::Claim;
use crate::notebook::stamp::Evidence;
use crate::repo::RepoPath;
use crate::text;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Contradiction {
    /// As the note has it.
    pub mention: String,
    /// Otherwise the note says that the code lacks it, and the code now has it.
    #[serde(rename = "gone")]
    pub is_gone: bool,
}

/// Adds to `evidence` which of a claim's words its code bears out.
pub fn record_mentions(claim: &Claim, source: &FileVersion, evidence: &mut Evidence) {
    let keys: Vec<String> = keys_of(claim, evidence)
        .into_iter()
        .map(str::to_owned)
        .collect();
    let texts = claim.shared_texts().into_iter().chain([claim.text]);
    let mentions: Vec<Mention> = texts.flat_map(mentions_in).collect();
    if mentions.is_empty() {
        return;
    }
    for key in keys {
        let code = code_of(&[&key], source);
        for mut mention in mentions.iter().cloned() {
            let list = if code.has(&mention) {
                mention.is_exact = code.has_another_spelling_of(&mention);
                &mut evidence.mentions
            } else if mention.is_denied && !code.may_have(&mention) {
                &mut evidence.denials
            } else {
                continue;
            };
            let hashes = list.entry(key.clone()).or_default();
            if !mention.is_among(hashes) {
                hashes.push_str(&mention.hash());
            }
        }
    }
}

/// Whether none of the symbols that a claim names is left in the file. One of several may be a
/// helper that was renamed, which contradicts only a text that mentions it.
pub fn has_lost_all_symbols(claim: &Claim, source: &FileVersion) -> bool {
    let evidence = claim.stamp().and_then(|stamp| stamp.evidence.as_ref());
    match evidence.and_then(|it| stamped_names(&claim.symbols, it)) {
        Some(names) => present_names(&Vec::from_iter(names), source).is_empty(),
        None => !claim.symbols.iter().any(|symbol| source.mentions(symbol)),
    }
}

impl Checker<'_> {
    /// `source` is where the claim's code is now.
    pub(super) fn contradictions(&self, claim: &Claim, source: &FileVersion) -> Vec<Contradiction> {
        let Some(evidence) = claim.stamp().and_then(|stamp| stamp.evidence.as_ref()) else {
            return Vec::new();
        };
        let keys = keys_of(claim, evidence);
        let is_recorded =
            |&key: &&str| evidence.mentions.contains_key(key) || evidence.denials.contains_key(key);
        if !keys.iter().any(is_recorded) || !is_comparable(&keys, source) {
            return Vec::new();
        }
        let present = present_names(&keys, source);
        let code = code_of(&present, source);
        let helpers = code_of(&edited_helpers(&present, &keys, evidence, source), source);
        // A symbol that is gone may be in the file under another name.
        let lost: Vec<&str> = keys
            .iter()
            .copied()
            .filter(|key| present_names(&[key], source).is_empty())
            .collect();
        let elsewhere = (!lost.is_empty()).then(|| code_of(&[Evidence::WHOLE_FILE], source));
        let may_be_renamed = |mention: &Mention| {
            lost.iter()
                .all(|key| !key.split('.').any(|name| name == mention.written))
                && elsewhere.as_ref().is_some_and(|it| it.may_have(mention))
        };
        let mut found: Vec<Contradiction> = Vec::new();
        for text in [claim.text].into_iter().chain(claim.shared_texts()) {
            let is_shared = text != claim.text || claim.is_invariant();
            for mut mention in mentions_in(text) {
                mention.is_exact = is_listed(&mention.exactly(), &keys, &evidence.mentions);
                let was_there = is_listed(&mention, &keys, &evidence.mentions);
                let is_contradicted = if was_there {
                    let is_near = code.may_have(&mention)
                        || helpers.may_have(&mention)
                        || may_be_renamed(&mention);
                    let is_kept =
                        is_near || (is_shared && self.has_come_to_other_code(&mention, claim));
                    !is_kept
                } else {
                    is_listed(&mention, &keys, &evidence.denials)
                        && code.has(&mention)
                        && !(is_shared && was_in_other_code(&mention, claim))
                };
                if is_contradicted && found.iter().all(|it| it.mention != mention.written) {
                    found.push(Contradiction {
                        mention: mention.written.to_owned(),
                        is_gone: was_there,
                    });
                }
            }
        }
        without_parts_of_others(found)
    }

    /// A text that is about several places holds as well if its subject moves among them.
    fn has_come_to_other_code(&self, mention: &Mention, claim: &Claim) -> bool {
        claim.note.claims().iter().any(|other| {
            let evidence = other.stamp().and_then(|stamp| stamp.evidence.as_ref());
            let source = RepoPath::new(other.path).and_then(|path| self.source(&path));
            let Some((evidence, source)) = evidence.zip(source) else {
                return false;
            };
            let keys = keys_of(other, evidence);
            !was_held(mention, &keys, evidence) && code_of(&keys, &source).has(mention)
        })
    }
}

fn was_in_other_code(mention: &Mention, claim: &Claim) -> bool {
    claim.note.claims().iter().any(|other| {
        let evidence = other.stamp().and_then(|stamp| stamp.evidence.as_ref());
        evidence.is_some_and(|it| was_held(mention, &keys_of(other, it), it))
    })
}

fn is_listed(mention: &Mention, keys: &[&str], lists: &BTreeMap<String, String>) -> bool {
    let mut lists = keys.iter().filter_map(|&key| lists.get(key));
    lists.any(|hashes| mention.is_among(hashes))
}

fn was_held(mention: &Mention, keys: &[&str], evidence: &Evidence) -> bool {
    [false, true].into_iter().any(|is_exact| {
        let mut spelt = mention.clone();
        spelt.is_exact = is_exact;
        is_listed(&spelt, keys, &evidence.mentions)
    })
}

/// A syntax error can hide a definition, or part of one.
fn is_comparable(keys: &[&str], source: &FileVersion) -> bool {
    if keys == [Evidence::WHOLE_FILE] {
        return source.text().is_some_and(|text| !text.had_errors);
    }
    let prints = source.fingerprints();
    prints.is_some_and(|it| it.file.is_some() || keys.iter().all(|key| it.get(key).is_some()))
}

/// The names that symbols have now. One that is gone may be there in another case, or with another
/// owner, as when it is made private or moves to a base class.
fn present_names<'a>(names: &[&'a str], source: &'a FileVersion) -> Vec<&'a str> {
    let mut present = Vec::new();
    for &name in names {
        match source.fingerprints() {
            Some(prints) if name != Evidence::WHOLE_FILE && prints.get(name).is_none() => {
                let own = spelling(Symbol::last_name(name));
                present.extend(
                    prints
                        .names()
                        .filter(|it| spelling(Symbol::last_name(it)) == own),
                );
            }
            _ => present.push(name),
        }
    }
    present
}

fn code_of(keys: &[&str], source: &FileVersion) -> Code {
    let mut text = String::new();
    match source.fingerprints() {
        Some(prints) => {
            for span in keys.iter().flat_map(|key| spans_of(key, prints)) {
                text += &prints.code()[span];
                text.push('\n');
            }
        }
        None if keys == [Evidence::WHOLE_FILE] => text += source.text().map_or("", |it| it),
        None => {}
    }
    Code::new(text)
}

/// The definitions that the code names and that are new or edited. Part of it may have gone there.
fn edited_helpers<'a>(
    present: &[&str],
    keys: &[&str],
    evidence: &Evidence,
    source: &'a FileVersion,
) -> Vec<&'a str> {
    let Some(prints) = source
        .fingerprints()
        .filter(|_| keys != [Evidence::WHOLE_FILE])
    else {
        return Vec::new();
    };
    let contexts = keys
        .iter()
        .filter_map(|&key| evidence.context.get(key)?.get(Evidence::THIS_FILE));
    let stamped: BTreeMap<&String, &String> = contexts.flatten().collect();
    let mut helpers = Vec::new();
    let mut pending: Vec<&str> = present.to_vec();
    while let Some(user) = pending.pop() {
        let spans = spans_of(user, prints);
        let code = spans.into_iter().map(|span| &prints.code()[span]);
        let words: BTreeSet<&str> = code.flat_map(text::words).collect();
        for name in prints
            .names()
            .filter(|name| words.contains(Symbol::last_name(name)))
        {
            let is_own = present
                .iter()
                .any(|&key| key == name || is_member(key, name));
            let is_as_stamped = [PieceKind::Code, PieceKind::Type].iter().any(|kind| {
                let piece = kind.of(name);
                let now = prints.piece(&piece).map(|it| it.print);
                now.as_ref() == stamped.get(&piece.to_string()).copied()
            });
            if !is_own && !is_as_stamped && !helpers.contains(&name) {
                helpers.push(name);
                pending.push(name);
            }
        }
    }
    helpers
}

/// `X-Forwarded-For` says all that `Forwarded` would.
fn without_parts_of_others(all: Vec<Contradiction>) -> Vec<Contradiction> {
    let is_part = |it: &Contradiction| {
        let mut others = all.iter().filter(|other| other.mention != it.mention);
        others.any(|other| text::words(&other.mention).any(|word| word == it.mention))
    };
    all.iter().filter(|it| !is_part(it)).cloned().collect()
}

impl Finding {
    /// Whether a change to what a claim's code uses is likely to matter to its words: it is to a
    /// constant or anything but a definition, or it involves something that they mention.
    pub fn bears_on(&self, claim: &Claim, before: Option<&FileVersion>, now: &FileVersion) -> bool {
        let definitions = now.fingerprints().and_then(|it| it.get(&self.symbol));
        let mut definitions = definitions.iter().flat_map(|it| &it.definitions);
        if !self.is_definition() || definitions.any(|it| it.first_line == it.last_line) {
            return true;
        }
        let old = before.map(|it| code_of(&[&self.symbol], it));
        let new = code_of(&[&self.symbol], now);
        let texts = claim.shared_texts().into_iter().chain([claim.text]);
        texts.flat_map(mentions_in).any(|mention| {
            let has_come_or_gone = old
                .as_ref()
                .is_some_and(|old| old.may_have(&mention) != new.may_have(&mention));
            mention.written == Symbol::last_name(&self.symbol)
                || (has_come_or_gone && !self.is_gone())
        })
    }
}

impl Contradiction {
    pub fn is_in(&self, text: &str) -> bool {
        mentions_in(text)
            .iter()
            .any(|it| it.written == self.mention)
    }
}

impl fmt::Display for Contradiction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mention = text::redact(&self.mention);
        let what = if self.is_gone {
            "is gone"
        } else {
            "is there now"
        };
        write!(f, "{mention} {what}")
    }
}
