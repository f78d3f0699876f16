//! Which claims of a note a verification is for, and whether they can be verified.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

use crate::lang::Symbol;
use crate::notebook::write::Checked;
use crate::notebook::{Checker, Claim, Note, Part, Report, State, Verdict};
use crate::repo::RepoPath;
use crate::text::{list_some, one_line};

pub const NOTE_FIELDS: [&str; 3] = ["title", "summary", "body"];

/// With none of these, it is for them all.
#[derive(Default)]
pub struct Choice {
    pub paths: Vec<RepoPath>,
    pub symbols: Vec<String>,
    /// As `Claim::name` gives them.
    pub names: Vec<String>,
}

pub type Judged<'a> = (Claim<'a>, Verdict);
/// Claims by the file that they are in today.
pub type Placed<'a> = BTreeMap<RepoPath, Vec<&'a Claim<'a>>>;

/// Those of the report, and the invariants that it leaves out.
pub fn all_claims<'a>(report: &Report<'a>, checker: &Checker) -> Vec<Judged<'a>> {
    let mut claims = report.claims.clone();
    for path in report.note.paths() {
        for claim in report.note.implied_claims(path) {
            if !claims
                .iter()
                .any(|(it, _)| it.part == claim.part && it.path == path)
            {
                let verdict = checker.verdict(&claim);
                claims.push((claim, verdict));
            }
        }
    }
    claims
}

impl Choice {
    pub fn among<'a>(&self, note: &Note, claims: &'a [Judged<'a>]) -> Result<Vec<&'a Judged<'a>>> {
        let id = &note.id;
        ensure!(
            !claims.is_empty(),
            "{id} is anchored to no code; give it steps or anchors with `coldstart kb write`"
        );
        for path in &self.paths {
            ensure!(
                claims.iter().any(|it| is_on(it, path)),
                "{id} makes no claim about {path}; `coldstart kb show` lists its claims"
            );
        }
        for symbol in &self.symbols {
            ensure!(
                claims.iter().any(|(claim, _)| is_about(claim, symbol)),
                "{id} has no facet, step or anchor on `{symbol}`; `coldstart kb show` lists its claims"
            );
        }
        for name in &self.names {
            if !claims.iter().any(|(claim, _)| is_called(claim, name)) {
                bail!("{id} has no `{}`; {}", one_line(name), known_names(claims));
            }
        }
        let chosen: Vec<&Judged> = claims.iter().filter(|it| self.takes(it)).collect();
        for judged in &chosen {
            self.refuse_part_of_an_anchor(judged)?;
        }
        Ok(chosen)
    }

    fn takes(&self, judged: &Judged) -> bool {
        let (claim, _) = judged;
        self.takes_whole(judged) || self.symbols.iter().any(|symbol| is_about(claim, symbol))
    }

    fn takes_whole(&self, judged: &Judged) -> bool {
        let is_for_all = self.paths.is_empty() && self.symbols.is_empty() && self.names.is_empty();
        is_for_all
            || self.paths.iter().any(|path| is_on(judged, path))
            || self.names.iter().any(|name| is_called(&judged.0, name))
    }

    /// An anchor has one stamp for all its symbols.
    fn refuse_part_of_an_anchor(&self, judged: &Judged) -> Result<()> {
        let (claim, verdict) = judged;
        if claim.part != Part::Anchor || self.takes_whole(judged) || !verdict.state.is_stale() {
            return Ok(());
        }
        for finding in &verdict.findings {
            let mut parts = finding.symbol.split('.');
            let is_chosen = parts.any(|part| {
                self.symbols
                    .iter()
                    .any(|it| Symbol::last_name(&Symbol::dotted(it)) == part)
            });
            ensure!(
                is_chosen,
                "nothing was verified, because it would also renew {}, which has changed too. Read \
                 that, and add it to --symbol",
                finding.symbol
            );
        }
        Ok(())
    }
}

pub fn known_names(claims: &[Judged]) -> String {
    let mut names: Vec<String> = claims
        .iter()
        .map(|(it, _)| format!("`{}`", it.name()))
        .collect();
    names.dedup();
    format!("it has {}", one_line(&list_some(names, 12)))
}

/// The name that a claim has now, for one that `Claim::lasting_name` gave. `None` if its text has
/// changed since.
pub fn present_name(name: &str, claims: &[Judged]) -> Option<String> {
    let is_numbered = name.starts_with("step ") || name.starts_with("invariant ");
    let Some((_, tag)) = name.split_once('#').filter(|_| is_numbered) else {
        return Some(name.to_owned());
    };
    let claims = claims.iter().map(|(claim, _)| claim);
    let same = claims.filter(|it| it.lasting_name().ends_with(&format!("#{tag}")));
    let best = same.min_by_key(|it| it.lasting_name() != name)?;
    Some(best.name())
}

pub fn is_called(claim: &Claim, name: &str) -> bool {
    let name = name.trim();
    let is_bare = matches!(claim.part, Part::Facet(own) | Part::Behavior(own) if own == name);
    claim.name() == name
        || claim.lasting_name() == name
        || claim.part.to_string() == name
        || (is_bare && !NOTE_FIELDS.contains(&name))
}

fn is_on((claim, verdict): &Judged, path: &RepoPath) -> bool {
    claim.path == path.as_str() || verdict.place().as_ref() == Some(path)
}

fn is_about(claim: &Claim, symbol: &str) -> bool {
    let symbol = Symbol::dotted(symbol);
    let mut own = claim.symbols.iter().map(|it| Symbol::dotted(it));
    !claim.is_invariant() && own.any(|own| Symbol::ends_with_name(&own, &symbol))
}

/// The file that has all the code of a claim, if one has.
pub fn place_of((claim, verdict): &Judged, checker: &Checker) -> Option<RepoPath> {
    let place = verdict.place()?;
    let source = checker.source(&place)?;
    let is_whole = verdict.state != State::Missing
        && claim.symbols.iter().all(|symbol| source.mentions(symbol));
    // An invariant is about whatever code the note goes on to name.
    (is_whole || claim.is_invariant()).then_some(place)
}

/// The file that each symbol of a step or anchor is in, if they have gone separate ways.
pub fn scattered(judged: &Judged, checker: &Checker) -> Option<BTreeMap<String, String>> {
    let (claim, verdict) = judged;
    let can_be_split =
        matches!(claim.part, Part::Step(_) | Part::Anchor) && claim.symbols.len() > 1;
    if !can_be_split || verdict.moved_to.is_none() || place_of(judged, checker).is_some() {
        return None;
    }
    let mut homes = BTreeMap::new();
    for &symbol in &claim.symbols {
        let alone = Claim {
            symbols: vec![symbol],
            ..claim.clone()
        };
        let verdict = checker.verdict(&alone);
        let home = place_of(&(alone, verdict), checker)?;
        homes.insert(symbol.to_owned(), home.as_str().to_owned());
    }
    Some(homes)
}

pub fn place<'a>(chosen: &[&'a Judged<'a>], checker: &Checker) -> Result<Placed<'a>> {
    let mut placed = Placed::new();
    for judged in chosen {
        let (claim, verdict) = judged;
        match place_of(judged, checker) {
            Some(place) => placed.entry(place).or_default().push(claim),
            None if claim.is_invariant() => {}
            None => bail!(
                "nothing was verified, because of {}: {verdict}. `coldstart kb repair {}` shows how \
                 to correct that part; --claim chooses others",
                claim.part,
                claim.note.id
            ),
        }
    }
    Ok(placed)
}

pub fn as_checked(chosen: &[&Judged]) -> Checked {
    let mut checked = Checked::new();
    for (claim, verdict) in chosen {
        checked.insert((claim.path.to_owned(), claim.tag()));
        if let Some(place) = &verdict.moved_to {
            checked.insert((place.as_str().to_owned(), claim.tag()));
        }
    }
    checked
}
