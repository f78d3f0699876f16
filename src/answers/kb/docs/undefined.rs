//! The symbols that documents name and that no code defines now.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rayon::prelude::*;

use super::documents::Document;
use super::mentions::{Mention, MentionKind};
use crate::answers::Workspace;
use crate::index::{Field, FileId, Index};
use crate::links::Links;
use crate::text::Tokeniser;

/// A document is about other code if it has this many identifiers, and this code defines less than
/// that share of them.
const MANY_NAMES: usize = 10;
const MIN_OWN_SHARE: f32 = 0.25;
const COMMENT_STARTS: [&str; 5] = ["# ", "//", "* ", "/*", "-- "];

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Defined,
    /// Code still holds it, as it would a library's name.
    Used,
    Absent,
}

pub struct Undefined<'d> {
    pub document: &'d Document,
    pub mention: &'d Mention,
    pub presence: Presence,
}

/// Of every symbol that the documents name.
#[derive(Default)]
pub struct Presences<'d>(BTreeMap<&'d str, Presence>);

impl<'d> Presences<'d> {
    pub fn of(documents: &'d [Document], workspace: &Workspace) -> Result<Presences<'d>> {
        let names: BTreeSet<&str> = documents.iter().flat_map(names_in).collect();
        if names.is_empty() {
            return Ok(Presences::default());
        }
        let index = workspace.index()?;
        let presences = names
            .into_par_iter()
            .map(|name| (name, presence_of(name, index, documents)));
        Ok(Presences(presences.collect()))
    }

    /// The examples in a library's manual share names with this code only by chance.
    pub fn is_about_other_code(&self, document: &Document) -> bool {
        let mut names = names_in(document);
        names.retain(|it| !it.contains('.'));
        let defined = names
            .iter()
            .filter(|&it| self.0[it] == Presence::Defined)
            .count();
        names.len() >= MANY_NAMES && (defined as f32) < MIN_OWN_SHARE * names.len() as f32
    }

    pub fn undefined_in(&self, document: &'d Document) -> Vec<Undefined<'d>> {
        let is_about_other_code = self.is_about_other_code(document);
        let mut undefined = Vec::new();
        for mention in symbols_of(document) {
            let presence = self.0[mention.name.as_str()];
            let is_wanted = match presence {
                Presence::Defined => false,
                Presence::Used => mention.is_plain_claim,
                Presence::Absent => mention.is_plain_claim || !is_about_other_code,
            };
            if is_wanted {
                undefined.push(Undefined {
                    document,
                    mention,
                    presence,
                });
            }
        }
        undefined
    }
}

fn names_in(document: &Document) -> BTreeSet<&str> {
    symbols_of(document).map(|it| it.name.as_str()).collect()
}

fn symbols_of(document: &Document) -> impl Iterator<Item = &Mention> {
    document
        .mentions
        .iter()
        .filter(|it| it.kind == MentionKind::Symbol)
}

fn presence_of(name: &str, index: &Index, documents: &[Document]) -> Presence {
    let is_code = |file: &FileId| {
        let role = index.role(*file);
        let is_checked = documents
            .binary_search_by(|it| it.path.cmp(index.path(*file)))
            .is_ok();
        (role.is_code || !role.is_doc) && !is_checked
    };
    if index
        .files_with(Field::Symbols, name)
        .any(|it| is_code(&it))
    {
        return Presence::Defined;
    }
    if let Some((owner, member)) = name.split_once('.') {
        // If the member is gone altogether, its bare name says so. It may also be inherited.
        let has_namesakes = presence_of(member, index, documents) == Presence::Defined;
        let mut homes = index
            .files_with(Field::Symbols, owner)
            .filter(is_code)
            .peekable();
        let is_ours = homes.peek().is_some();
        let may_inherit = homes.any(|file| {
            Links::new(index)
                .facts(file)
                .bases
                .iter()
                .any(|it| it.of == owner)
        });
        return if has_namesakes && is_ours && !may_inherit {
            Presence::Absent
        } else {
            Presence::Defined
        };
    }
    let term = Tokeniser::default().whole_term(name);
    let mut holders = index.files_with(Field::Text, &term).filter(is_code);
    if holders.any(|file| is_in_code(name, &index.text(file))) {
        Presence::Used
    } else {
        Presence::Absent
    }
}

/// As a word, and not only in comments.
pub fn is_in_code(name: &str, text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), name).any(|at| {
        let start = text[..at].rfind('\n').map_or(0, |it| it + 1);
        let is_comment = COMMENT_STARTS
            .iter()
            .any(|it| text[start..].trim_start().starts_with(it));
        let is_part = |c: char| c.is_alphanumeric() || c == '_';
        !is_comment
            && !text[..at].ends_with(is_part)
            && !text[at + name.len()..].starts_with(is_part)
    })
}
