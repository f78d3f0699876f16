//! Reads a name as it was typed, and says which of its definitions was picked.

use std::fmt;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::tracer::{SymbolPlace, Tracer};
use crate::answers::{NotFound, Workspace, gs};
use crate::index::FileId;
use crate::lang::Symbol;
use crate::links::SymbolId;
use crate::links::flow::{Endpoint, Node};
use crate::text::{self, list_some};

const MAX_NAME_BYTES: usize = 1000;
const OTHERS_SHOWN: usize = 3;
const OTHERS_KEPT: usize = 20;

pub struct NamedSymbol {
    pub typed: String,
    pub end: Endpoint,
}

#[derive(Serialize)]
pub struct Pick {
    asked: String,
    picked: SymbolPlace,
    /// Of the files that were read.
    definitions: usize,
    /// The likeliest first.
    others: Vec<SymbolPlace>,
    #[serde(skip)]
    has_more: bool,
}

/// `typed` is `name`, `Type.name`, `path:name` or `path:line`.
pub fn look_up(workspace: &Workspace, tracer: &Tracer, typed: &str) -> Result<NamedSymbol> {
    ensure!(
        typed.len() <= MAX_NAME_BYTES,
        "a name is over {MAX_NAME_BYTES} bytes; give one symbol's name"
    );
    let typed = typed.trim();
    ensure!(
        !typed.is_empty(),
        "a name is empty; give a symbol, as in `coldstart trace login save`"
    );
    if let Some(handler) = super::url::handlers(tracer, typed)?.first() {
        let Some(id) = handler.id() else {
            let place = tracer.place(*handler);
            bail!("{place} has no named handler; trace the URL alone, or a function that it calls");
        };
        return Ok(NamedSymbol {
            typed: typed.to_owned(),
            end: Endpoint::fixed_on(id),
        });
    }
    let mut name = typed;
    let mut file = None;
    if let Some((path, rest)) = split_path(typed) {
        file = Some(gs::locate_file(workspace, tracer.index, path)?);
        name = rest;
    }
    let end = if let Some(file) = file
        && let Ok(line) = name.trim_start_matches('L').parse()
    {
        Endpoint::fixed_on(symbol_on_line(tracer, file, line)?)
    } else {
        tracer.flow.end(name, file)
    };
    if end.definitions.is_empty() {
        let hint = hint_for_unknown(tracer, name);
        let unread = tracer.index.skipped().unread_text();
        let message = format!("no symbol is called `{typed}`; {hint}{unread}");
        bail!(NotFound(text::one_line(&message)));
    }
    Ok(NamedSymbol {
        typed: typed.to_owned(),
        end,
    })
}

/// The innermost one.
fn symbol_on_line(tracer: &Tracer, file: FileId, line: u32) -> Result<SymbolId> {
    let facts = tracer.facts(file);
    let around = facts
        .numbered()
        .filter(|(_, it)| (it.first_line..=it.last_line).contains(&line));
    let Some((number, _)) = around.max_by_key(|(_, it)| it.bytes.start) else {
        let path = tracer.index.path(file);
        bail!(NotFound(format!(
            "no symbol lies on line {line}; `coldstart gs {path}` lists them"
        )))
    };
    Ok(SymbolId { file, number })
}

fn hint_for_unknown(tracer: &Tracer, name: &str) -> String {
    let dotted = Symbol::dotted(name);
    let last = Symbol::last_name(&dotted);
    let namesakes = tracer.flow.end(last, None).definitions;
    if !namesakes.is_empty() {
        let places = namesakes.iter().map(|&id| tracer.place(id).to_string());
        return format!("there is {}", list_some(places, OTHERS_SHOWN));
    }
    let near = tracer.index.near_spellings(last);
    if near.is_empty() || near[0] == last {
        "`coldstart find` searches by name and content".to_owned()
    } else {
        format!("did you mean {}?", near.join(" or "))
    }
}

/// At the last colon that is not part of `::`.
fn split_path(typed: &str) -> Option<(&str, &str)> {
    for (at, _) in typed.rmatch_indices(':') {
        let path = &typed[..at];
        let name = &typed[at + 1..];
        if !path.ends_with(':') && !name.starts_with(':') {
            return (!path.is_empty() && !name.is_empty()).then_some((path, name));
        }
    }
    None
}

impl NamedSymbol {
    pub fn pick(&self, tracer: &Tracer, picked: SymbolId) -> Pick {
        let all = &self.end.definitions;
        // A type stands for its members, and picking one of those leaves its namesakes as they
        // were.
        let own = if all.contains(&picked) {
            Some(&picked)
        } else {
            all.iter().find(|id| id.file == picked.file)
        };
        let others: Vec<SymbolId> = all.iter().filter(|&id| Some(id) != own).copied().collect();
        let kept = others.iter().take(OTHERS_KEPT);
        Pick {
            asked: self.typed.clone(),
            picked: tracer.place(picked),
            definitions: 1 + others.len(),
            others: kept.map(|&id| tracer.place(id)).collect(),
            has_more: self.end.unread_files > 0,
        }
    }
}

/// Nothing if no name left a choice.
pub fn write_picks(f: &mut fmt::Formatter<'_>, picks: &[Pick], is_brief: bool) -> fmt::Result {
    let max_others = if is_brief { 1 } else { OTHERS_SHOWN };
    let mut had_a_choice = false;
    for pick in picks.iter().filter(|pick| pick.definitions > 1) {
        pick.write(f, max_others)?;
        had_a_choice = true;
    }
    if had_a_choice {
        writeln!(f, "Name another as Type.method, path:name or path:line.")?;
    }
    Ok(())
}

impl Pick {
    pub fn among(tracer: &Tracer, asked: &str, picked: Node, others: &[Node]) -> Pick {
        Pick {
            asked: asked.to_owned(),
            picked: tracer.place(picked),
            definitions: 1 + others.len(),
            others: others
                .iter()
                .take(OTHERS_KEPT)
                .map(|&it| tracer.place(it))
                .collect(),
            has_more: false,
        }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, max_others: usize) -> fmt::Result {
        let mut others: Vec<&SymbolPlace> = self.others.iter().collect();
        others.dedup_by_key(|it| (&it.name, &it.path));
        others.truncate(max_others);
        let others: Vec<String> = others.iter().map(ToString::to_string).collect();
        writeln!(
            f,
            "`{}`: picked {}, of {}{}. Next: {}",
            text::one_line(&self.asked),
            self.picked,
            self.definitions,
            if self.has_more { "+" } else { "" },
            others.join(", ")
        )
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
