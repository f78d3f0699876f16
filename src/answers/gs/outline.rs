//! The symbols on the page of `gs`, within a budget. Signatures go first, then callers are
//! shortened, and last the symbols that nobody calls are counted instead of listed.

use std::cmp::Reverse;

use super::symbols::{CallSite, Entry};
use crate::text::{self, count, list_some};

const BUDGET_BYTES: usize = 6000;
const PARAMETER_BYTES: usize = 90;
const LINES_SHOWN: usize = 3;

#[derive(Clone, Copy)]
pub struct Detail {
    pub signatures: bool,
    pub calling_files: usize,
}

impl Detail {
    /// From the most to the least.
    pub const USUAL: &[Detail] = &[
        Detail::new(true, 3),
        Detail::new(false, 3),
        Detail::new(false, 1),
        Detail::new(false, 0),
    ];
    pub const ON_REQUEST: &[Detail] = &[
        Detail::new(true, 30),
        Detail::new(true, 8),
        Detail::new(false, 8),
        Detail::new(false, 3),
        Detail::new(false, 1),
    ];
    pub const OVER_A_BODY: Detail = Detail::new(false, 8);

    const fn new(signatures: bool, calling_files: usize) -> Detail {
        Detail {
            signatures,
            calling_files,
        }
    }
}

pub struct Outline {
    pub lines: String,
    pub left_out: usize,
    pub legend: &'static str,
}

pub fn fitted(all: &[&Entry], details: &[Detail]) -> Outline {
    let fits = |detail: &&Detail| within_budget(lines(all, **detail)) == all.len();
    let (shown, detail) = match details.iter().find(fits) {
        Some(&detail) => (all.to_vec(), detail),
        None => (
            most_telling(all, details[details.len() - 1]),
            details[details.len() - 1],
        ),
    };
    let lines: String = lines(&shown, detail).collect();
    let callers = || {
        lines
            .lines()
            .filter_map(|line| Some(line.rsplit_once('←')?.1))
    };
    let has_guess = callers().any(|listed| listed.starts_with(" ?") || listed.contains(", ?"));
    let legend = match (lines.contains('←'), has_guess) {
        (true, true) => " (← callers; ? a guess)",
        (true, false) => " (← callers)",
        _ => "",
    };
    Outline {
        lines,
        left_out: all.len() - shown.len(),
        legend,
    }
}

fn within_budget(lines: impl Iterator<Item = String>) -> usize {
    let mut spent = 0;
    let spend = |line: &String| {
        spent += line.len();
        spent <= BUDGET_BYTES
    };
    lines.take_while(spend).count()
}

/// In source order: outer before inner for a document, and for code, types and what other files
/// call.
fn most_telling<'a>(all: &[&'a Entry], detail: Detail) -> Vec<&'a Entry> {
    let mut by_worth = all.to_vec();
    by_worth.sort_by_cached_key(|it| {
        let from_outside = it.callers.iter().filter(|site| !site.is_local).count();
        let is_quiet = from_outside == 0 && !it.kind.is_type();
        (
            is_quiet,
            it.name.matches('.').count(),
            it.kind.is_value(),
            Reverse(from_outside),
            Reverse(it.callers.len()),
        )
    });
    by_worth.truncate(within_budget(
        by_worth
            .iter()
            .map(|entry| line(entry, &entry.name, 0, detail)),
    ));
    by_worth.sort_by_key(|entry| entry.symbol.bytes.start);
    by_worth
}

/// A member is indented under its owner and goes by its own name; away from it, by its full name.
pub fn lines<'a>(entries: &'a [&Entry], detail: Detail) -> impl Iterator<Item = String> + 'a {
    let mut owners: Vec<&str> = Vec::new();
    entries.iter().map(move |entry| {
        let rest = |owner: &str| entry.name.strip_prefix(owner)?.strip_prefix('.');
        owners.truncate(
            owners
                .iter()
                .rposition(|owner| rest(owner).is_some())
                .map_or(0, |at| at + 1),
        );
        let name = owners
            .last()
            .and_then(|owner| rest(owner))
            .unwrap_or(&entry.name);
        owners.push(&entry.name);
        line(entry, name, owners.len() - 1, detail)
    })
}

fn line(entry: &Entry, name: &str, depth: usize, detail: Detail) -> String {
    let parameters = match entry.parameters.as_str() {
        written
            if !detail.signatures
                || matches!(written, "" | "()" | "(self)" | "struct" | "interface") =>
        {
            String::new()
        }
        written => format!(" {}", text::clip(written, PARAMETER_BYTES)),
    };
    let (name, callers) = (
        text::one_line(&text::clip(name, 120)),
        called_from(&entry.callers, detail.calling_files),
    );
    let more = match (entry.may_have_more, callers.is_empty()) {
        (false, _) => "",
        (true, true) => " ← …",
        (true, false) => " …",
    };
    format!(
        "{}{} {name} [{}]{parameters}{callers}{more}\n",
        "  ".repeat(depth),
        entry.kind.name(),
        entry.symbol.lines()
    )
}

/// One place for each calling file, so that a few entries say the most. The file's own lines take
/// no file's turn.
fn called_from(sites: &[CallSite], max_files: usize) -> String {
    let groups: Vec<&[CallSite]> = sites
        .chunk_by(|a, b| (&a.path, a.guess, &a.via) == (&b.path, b.guess, &b.via))
        .collect();
    let Some(first) = sites.first() else {
        return String::new();
    };
    let is_roomy = max_files > Detail::USUAL[0].calling_files;
    let mut latest_via = None;
    let mut place = |sites: &[CallSite]| {
        let (first, shown) = (&sites[0], if is_roomy { max_files } else { LINES_SHOWN });
        let mut lines: Vec<String> = sites.iter().map(|site| site.line.to_string()).collect();
        lines.dedup();
        let more = if lines.len() > shown {
            format!(",+{}", lines.len() - shown)
        } else {
            String::new()
        };
        lines.truncate(shown);
        let within = first
            .within
            .as_ref()
            .filter(|_| is_roomy && sites.iter().all(|it| it.within == first.within));
        let within = within.map(|name| format!(" in {name}")).unwrap_or_default();
        let via = first
            .via
            .as_ref()
            .filter(|_| std::mem::replace(&mut latest_via, first.via.clone()) != first.via);
        let via = via.map(|name| format!(" via {name}")).unwrap_or_default();
        let file = if first.is_local {
            "L".to_owned()
        } else {
            format!("{}:", first.path)
        };
        format!(
            "{}{file}{}{more}{within}{via}",
            if first.guess { "?" } else { "" },
            lines.join(",")
        )
    };
    let has_sure_outside = sites.iter().any(|site| !site.guess && !site.is_local);
    let shown = usize::from(first.is_local) + max_files.max(usize::from(has_sure_outside));
    match shown {
        0 => format!(" ← ?{}", count(groups.len(), "file")),
        _ => {
            // Only those that are shown are worth writing out.
            let places = groups.iter().enumerate().map(|(at, sites)| {
                if at < shown {
                    place(sites)
                } else {
                    String::new()
                }
            });
            format!(" ← {}", list_some(places, shown))
        }
    }
}
