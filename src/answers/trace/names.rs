//! Reads a name as it was typed, and says which of its definitions was picked.

use std::fmt;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::places::{Place, Places};
use crate::answers::{NotFound, Workspace, gs};
use crate::lang::Symbol;
use crate::links::SymbolId;
use crate::links::flow::End;
use crate::text::{self, list_some};

const MAX_NAME_BYTES: usize = 1000;
const OTHERS_SHOWN: usize = 3;
const OTHERS_KEPT: usize = 20;

pub struct Named {
    pub typed: String,
    pub end: End,
}

#[derive(Serialize)]
pub struct Pick {
    asked: String,
    picked: Place,
    /// Of the files that were read.
    definitions: usize,
    /// The likeliest first.
    others: Vec<Place>,
    #[serde(skip)]
    has_more: bool,
}

/// `typed` is `name`, `Type.name`, `path:name` or `path:line`.
pub fn named(workspace: &Workspace, places: &Places, typed: &str) -> Result<Named> {
    ensure!(
        typed.len() <= MAX_NAME_BYTES,
        "a name is over {MAX_NAME_BYTES} bytes; give one symbol's name"
    );
    let typed = typed.trim();
    ensure!(
        !typed.is_empty(),
        "a name is empty; give a symbol, as in `coldstart trace login save`"
    );
    let (file, name) = match split_path(typed) {
        Some((path, name)) => (Some(gs::locate_file(workspace, places.index, path)?), name),
        None => (None, typed),
    };
    let end = match file.zip(name.trim_start_matches('L').parse::<u32>().ok()) {
        Some((file, line)) => {
            let facts = places.facts(file);
            let around = facts
                .numbered()
                .filter(|(_, it)| (it.first_line..=it.last_line).contains(&line));
            let Some((number, _)) = around.max_by_key(|(_, it)| it.bytes.start) else {
                bail!(NotFound(format!(
                    "no symbol lies on line {line}; `coldstart gs {}` lists them",
                    places.index.path(file)
                )))
            };
            End::fixed_on(SymbolId { file, number })
        }
        None => places.flow.end(name, file),
    };
    if end.definitions.is_empty() {
        let last = Symbol::dotted(name);
        let last = Symbol::last_name(&last);
        let namesakes = places.flow.end(last, None).definitions;
        let hint = match places.index.near_spellings(last) {
            _ if !namesakes.is_empty() => {
                format!(
                    "there is {}",
                    list_some(
                        namesakes.iter().map(|&id| places.place(id).to_string()),
                        OTHERS_SHOWN
                    )
                )
            }
            near if near.is_empty() || near[0] == last => {
                "`coldstart find` searches by name and content".to_owned()
            }
            near => format!("did you mean {}?", near.join(" or ")),
        };
        let unread = places.index.skipped().unread_text();
        bail!(NotFound(text::one_line(&format!(
            "no symbol is called `{typed}`; {hint}{unread}"
        ))));
    }
    Ok(Named {
        typed: typed.to_owned(),
        end,
    })
}

/// At the last colon that is not part of `::`.
fn split_path(typed: &str) -> Option<(&str, &str)> {
    let is_lone = |&at: &usize| !typed[..at].ends_with(':') && !typed[at + 1..].starts_with(':');
    let at = typed.rmatch_indices(':').map(|(at, _)| at).find(is_lone)?;
    Some((&typed[..at], &typed[at + 1..]))
        .filter(|(path, name)| !path.is_empty() && !name.is_empty())
}

impl Named {
    pub fn pick(&self, places: &Places, picked: SymbolId) -> Pick {
        let all = &self.end.definitions;
        // A type stands for its members, and picking one of those leaves its namesakes as they
        // were.
        let own = if all.contains(&picked) {
            picked
        } else {
            *all.iter()
                .find(|id| id.file == picked.file)
                .unwrap_or(&picked)
        };
        let others = all.iter().filter(|&&id| id != own);
        Pick {
            asked: self.typed.clone(),
            picked: places.place(picked),
            definitions: 1 + others.clone().count(),
            others: others
                .take(OTHERS_KEPT)
                .map(|&id| places.place(id))
                .collect(),
            has_more: self.end.unread_files > 0,
        }
    }
}

/// Nothing if no name left a choice.
pub fn write_picks(f: &mut fmt::Formatter<'_>, picks: &[Pick], is_brief: bool) -> fmt::Result {
    let open = || picks.iter().filter(|pick| pick.definitions > 1);
    for pick in open() {
        let (asked, more) = (
            text::one_line(&pick.asked),
            if pick.has_more { "+" } else { "" },
        );
        let mut others: Vec<&Place> = pick.others.iter().collect();
        others.dedup_by_key(|it| (&it.name, &it.path));
        let shown: Vec<String> = others
            .iter()
            .take(if is_brief { 1 } else { OTHERS_SHOWN })
            .map(ToString::to_string)
            .collect();
        let (picked, count) = (&pick.picked, pick.definitions);
        writeln!(
            f,
            "`{asked}`: picked {picked}, of {count}{more}. Next: {}",
            shown.join(", ")
        )?;
    }
    match open().next() {
        Some(_) => writeln!(f, "Name another as Type.method, path:name or path:line."),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::split_path;

    #[test]
    fn a_path_ends_at_the_last_lone_colon() {
        assert_eq!(
            split_path("src/a.rs:Shop::buy"),
            Some(("src/a.rs", "Shop::buy"))
        );
        assert_eq!(
            split_path(r"C:\src\a.py:buy"),
            Some((r"C:\src\a.py", "buy"))
        );
        assert_eq!(split_path("Shop::buy"), None);
        assert_eq!(split_path("buy:"), None);
    }
}
