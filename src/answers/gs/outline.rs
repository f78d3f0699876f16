//! The symbols on the page of `gs`, within a budget. Signatures go first, then callers are
//! shortened, and last the symbols that nobody calls are counted instead of listed.

use std::cmp::Reverse;

use super::symbols::{CallSite, ShownSymbol};
use crate::answers::routes;
use crate::answers::uses::OtherUses;
use crate::repo::RepoPath;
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

pub struct FittedOutline {
    pub lines: String,
    pub left_out: usize,
    pub legend: &'static str,
}

/// With the first of `details` that fits, or else with the last and fewer symbols.
pub fn fitted(all: &[&ShownSymbol], details: &[Detail]) -> FittedOutline {
    for &detail in details {
        if within_budget(lines(all, detail)) == all.len() {
            return FittedOutline::of(all, detail, 0);
        }
    }
    let least = details[details.len() - 1];
    let shown = most_telling(all, least);
    FittedOutline::of(&shown, least, all.len() - shown.len())
}

impl FittedOutline {
    fn of(shown: &[&ShownSymbol], detail: Detail, left_out: usize) -> FittedOutline {
        let lines: String = lines(shown, detail).collect();
        let legend = if lines.lines().any(lists_a_guess) {
            " (← callers; ? a guess)"
        } else if lines.contains('←') {
            " (← callers)"
        } else {
            ""
        };
        FittedOutline {
            lines,
            left_out,
            legend,
        }
    }
}

fn lists_a_guess(line: &str) -> bool {
    line.rsplit_once('←')
        .is_some_and(|(_, callers)| callers.starts_with(" ?") || callers.contains(", ?"))
}

/// How many of the lines fit.
fn within_budget(lines: impl Iterator<Item = String>) -> usize {
    let mut spent = 0;
    let mut fitting = 0;
    for line in lines {
        spent += line.len();
        if spent > BUDGET_BYTES {
            break;
        }
        fitting += 1;
    }
    fitting
}

/// In source order: outer before inner for a document, and for code, types and what other files
/// call.
fn most_telling<'a>(all: &[&'a ShownSymbol], detail: Detail) -> Vec<&'a ShownSymbol> {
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
    let fitting = within_budget(by_worth.iter().map(|it| line(it, &it.name, 0, detail)));
    by_worth.truncate(fitting);
    by_worth.sort_by_key(|it| it.symbol.bytes.start);
    by_worth
}

/// A member is indented under its owner and goes by its own name; away from it, by its full name.
pub fn lines<'a>(symbols: &'a [&ShownSymbol], detail: Detail) -> impl Iterator<Item = String> + 'a {
    let mut owners: Vec<&str> = Vec::new();
    symbols.iter().map(move |shown| {
        let name = leave_other_owners(&mut owners, &shown.name);
        let depth = owners.len();
        owners.push(&shown.name);
        line(shown, name, depth, detail)
    })
}

/// Pops `owners` down to the innermost that owns the symbol, and returns its name within that one.
fn leave_other_owners<'a>(owners: &mut Vec<&str>, full_name: &'a str) -> &'a str {
    while let Some(owner) = owners.last() {
        if let Some(rest) = full_name.strip_prefix(owner)
            && let Some(name) = rest.strip_prefix('.')
        {
            return name;
        }
        owners.pop();
    }
    full_name
}

fn line(shown: &ShownSymbol, name: &str, depth: usize, detail: Detail) -> String {
    let written = shown.parameters.as_str();
    let says_nothing = matches!(written, "" | "()" | "(self)" | "struct" | "interface");
    let parameters = if detail.signatures && !says_nothing {
        format!(" {}", text::clip(written, PARAMETER_BYTES))
    } else {
        String::new()
    };
    let name = text::one_line(&text::clip(name, 120));
    let routes = match &shown.routes[..] {
        [] => String::new(),
        all => format!(
            " handles {}",
            routes::listed(all, detail.calling_files.clamp(1, 3))
        ),
    };
    let callers = called_from(&shown.callers, detail.calling_files);
    let other = other_uses(&shown.other, &shown.path, detail.calling_files);
    let more = if !shown.may_have_more {
        ""
    } else if callers.is_empty() {
        " ← …"
    } else {
        " …"
    };
    format!(
        "{}{} {name} [{}]{parameters}{routes}{callers}{more}{other}\n",
        "  ".repeat(depth),
        shown.kind.name(),
        shown.symbol.lines()
    )
}

/// One place for each calling file, so that a few entries say the most. The file's own lines take
/// no file's turn.
fn called_from(sites: &[CallSite], max_files: usize) -> String {
    let Some(first) = sites.first() else {
        return String::new();
    };
    let groups: Vec<&[CallSite]> = sites
        .chunk_by(|a, b| (&a.path, a.guess, &a.via) == (&b.path, b.guess, &b.via))
        .collect();
    let has_sure_outside = sites.iter().any(|site| !site.guess && !site.is_local);
    let shown = usize::from(first.is_local) + max_files.max(usize::from(has_sure_outside));
    if shown == 0 {
        return format!(" ← ?{}", count(groups.len(), "file"));
    }
    // Those that are only counted need not be written out.
    let mut places = vec![String::new(); groups.len()];
    let mut latest_via = None;
    for (place, group) in places.iter_mut().zip(groups).take(shown) {
        *place = calls_in_one_file(group, max_files);
        if let Some(via) = &group[0].via
            && latest_via != Some(via)
        {
            *place += &format!(" via {via}");
            latest_via = Some(via);
        }
    }
    format!(" ← {}", list_some(places, shown))
}

/// As `; read at a.py:3; mentioned at b.html:9`. With no room for places, their numbers.
fn other_uses(other: &OtherUses, own: &RepoPath, max_files: usize) -> String {
    let mut by_kind: Vec<(&str, Vec<(&RepoPath, u32)>)> = Vec::new();
    let uses = other
        .uses
        .iter()
        .map(|it| (it.kind.name(), &it.path, it.line));
    let mentions = other
        .mentions
        .iter()
        .map(|it| ("mentioned", &it.path, it.line));
    for (kind, path, line) in uses.chain(mentions) {
        match by_kind.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, lines)) => lines.push((path, line)),
            None => by_kind.push((kind, vec![(path, line)])),
        }
    }
    let mut parts = Vec::new();
    for (kind, lines) in by_kind {
        if max_files == 0 {
            parts.push(format!("{kind} ×{}", lines.len()));
            continue;
        }
        let places = lines.chunk_by(|a, b| a.0 == b.0).map(|in_one_file| {
            let numbers = in_one_file
                .iter()
                .take(LINES_SHOWN)
                .map(|(_, line)| line.to_string());
            let mut numbers = numbers.collect::<Vec<_>>().join(",");
            if in_one_file.len() > LINES_SHOWN {
                numbers += &format!(",+{}", in_one_file.len() - LINES_SHOWN);
            }
            match in_one_file[0].0 {
                path if path == own => format!("L{numbers}"),
                path => format!("{path}:{numbers}"),
            }
        });
        parts.push(format!("{kind} at {}", list_some(places, max_files)));
    }
    if other.unsearched_files > 0 {
        parts.push(format!(
            "name in {}",
            count(other.unsearched_files, "more file")
        ));
    }
    parts.iter().map(|part| format!("; {part}")).collect()
}

fn calls_in_one_file(sites: &[CallSite], max_files: usize) -> String {
    let first = &sites[0];
    let is_roomy = max_files > Detail::USUAL[0].calling_files;
    let max_lines = if is_roomy { max_files } else { LINES_SHOWN };
    let mut lines: Vec<String> = sites.iter().map(|site| site.line.to_string()).collect();
    lines.dedup();
    let left_out = lines.len().saturating_sub(max_lines);
    lines.truncate(max_lines);

    let mark = if first.guess { "?" } else { "" };
    let mut place = if first.is_local {
        format!("{mark}L{}", lines.join(","))
    } else {
        format!("{mark}{}:{}", first.path, lines.join(","))
    };
    if left_out > 0 {
        place += &format!(",+{left_out}");
    }
    if let Some(name) = &first.within
        && is_roomy
        && sites.iter().all(|it| it.within == first.within)
    {
        place += &format!(" in {name}");
    }
    place
}
