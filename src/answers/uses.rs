//! A definition's uses other than calls, and its unresolved mentions, as `gs` and `trace` give them.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::index::FileId;
use crate::lang::Kind;
use crate::links::{Links, Sought, SymbolId, UseKind};
use crate::repo::RepoPath;

const MAX_KEPT: usize = 200;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OtherUses {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<ShownUse>,
    /// Lines that hold the name, and that nothing ties to it or rules out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mentions: Vec<Mention>,
    #[serde(skip_serializing_if = "is_zero")]
    pub more_uses: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub more_mentions: usize,
    /// Files that hold the word and were not searched, since so many do.
    #[serde(skip_serializing_if = "is_zero")]
    pub unsearched_files: usize,
}

#[derive(Serialize)]
pub struct ShownUse {
    pub path: RepoPath,
    pub line: u32,
    pub kind: UseKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
}

#[derive(Serialize)]
pub struct Mention {
    pub path: RepoPath,
    pub line: u32,
    #[serde(skip)]
    pub file: FileId,
    #[serde(skip)]
    pub is_in_a_test: bool,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl OtherUses {
    /// `shown` are the lines of its callers.
    pub fn of_symbol(
        links: &Links,
        id: SymbolId,
        shown: &BTreeSet<(FileId, u32)>,
        max_files: usize,
    ) -> OtherUses {
        let file = id.file;
        let facts = links.facts(file);
        let symbol = facts.symbol(id.number);
        if symbol.kind.is_outline() {
            return OtherUses::default();
        }
        // A constructor is used by the name of its type.
        let owner = symbol
            .owner()
            .filter(|_| links.is_constructor(file, symbol));
        // A function may be put into a member of something else, as in `input.onchange = ..`.
        let is_given_away = || {
            let head = symbol.bytes.start as usize..symbol.name_end as usize;
            links
                .index()
                .text(file)
                .get(head)
                .is_some_and(|it| it.contains('.'))
        };
        let sought = Sought {
            file,
            qualified: owner.unwrap_or(&symbol.qualified),
            is_local: symbol.local_to.is_some() && symbol.kind != Kind::Method && !is_given_away(),
            is_value: symbol.kind.is_value() || symbol.is_getter,
            shown,
            max_files,
        };
        OtherUses::of(links, &sought)
    }

    pub fn of(links: &Links, sought: &Sought) -> OtherUses {
        let index = links.index();
        let found = links.occurrences(sought);
        let uses = found.uses.iter().take(MAX_KEPT).map(|it| ShownUse {
            path: index.path(it.file).clone(),
            line: it.line,
            kind: it.kind,
            within: it
                .within
                .map(|number| links.facts(it.file).symbol(number).qualified.clone()),
        });
        let mentions = found
            .mentions
            .iter()
            .take(MAX_KEPT)
            .map(|&(file, line)| Mention {
                path: index.path(file).clone(),
                line,
                file,
                is_in_a_test: index.role(file).is_test,
            });
        OtherUses {
            uses: uses.collect(),
            mentions: mentions.collect(),
            more_uses: found.uses.len().saturating_sub(MAX_KEPT),
            more_mentions: found.mentions.len().saturating_sub(MAX_KEPT),
            unsearched_files: found.unread_files,
        }
    }

    /// Only then may a page say that there is no use.
    pub fn is_empty(&self) -> bool {
        self.uses.is_empty() && self.mentions.is_empty() && self.unsearched_files == 0
    }
}
