//! Holds a put against the working tree: stamps the files that it verified, and warns of claims
//! that will not read as fresh.

use std::rc::Rc;

use crate::lang::Symbol;
use crate::notebook::fold::unite;
use crate::notebook::freshness::sum_of;
use crate::notebook::record::Put;
use crate::notebook::stamp::MISSING_HASH;
use crate::notebook::{Checker, Claim, FileVersion, Note, NoteType, Notebook, Part, State};
use crate::repo::RepoPath;
use crate::text;

/// `draft` is the note as it will be. Returns the files that were stamped.
pub fn stamp(
    put: &mut Put,
    draft: &Note,
    checker: &Checker,
    head: Option<String>,
) -> Vec<Rc<FileVersion>> {
    let claims = draft.claims();
    let mut stamped = Vec::new();
    for path in put.verified.clone() {
        let on_file: Vec<&Claim> = claims.iter().filter(|claim| claim.path == path).collect();
        let implied = draft.implied_claims(&path);
        let mut takers: Vec<&Claim> = on_file.iter().copied().chain(&implied).collect();
        takers.retain(|claim| takes_stamp(put, claim));
        let anchor = put.anchor_on(&path);
        anchor.head.clone_from(&head);
        let Some(source) = RepoPath::new(&path).and_then(|path| checker.source(&path)) else {
            anchor.hash = Some(MISSING_HASH.to_owned());
            continue;
        };
        anchor.hash = Some(source.hash().to_owned());
        anchor.evidence = checker.gather_evidence(&source, &on_file, &takers);
        stamped.push(source);
    }
    stamped
}

/// A put that names some claims of a file note stamps only those.
fn takes_stamp(put: &Put, claim: &Claim) -> bool {
    let mut facets = put.facets.iter().flatten();
    let mut behaviors = put.behaviors.iter().flatten();
    let is_named = match claim.part {
        Part::Summary => put.summary.is_some() || put.body.is_some(),
        Part::Facet(symbol) => facets.any(|it| it.symbol == symbol),
        Part::Behavior(id) => behaviors.any(|it| it.get().concept_id == id),
        Part::Step(_) | Part::Anchor | Part::Invariant(_) => true,
    };
    is_named || !put.names_file_claims()
}

/// A stamp of the npm tool or of release 3.0.0 has no sums, and may be the base of a merge. The
/// stamp after it has them, if that text can still be had.
pub fn add_earlier_sums(put: &mut Put, earlier: &Note, notebook: &Notebook) {
    let claims = earlier.claims();
    for anchor in &mut put.anchors {
        let (Some(evidence), Some(path)) = (&mut anchor.evidence, RepoPath::new(&anchor.path))
        else {
            continue;
        };
        let on_file = claims.iter().filter(|claim| claim.path == anchor.path);
        for stamp in on_file.filter_map(Claim::stamp) {
            let has_sums = stamp.evidence.iter().any(|it| !it.sums.is_empty());
            if has_sums || evidence.earlier_sums.contains_key(&stamp.hash) {
                continue;
            }
            let Some(then) = notebook.verified_source(&path, stamp) else {
                continue;
            };
            let names = evidence.sums.keys();
            let sums = names.filter_map(|name| Some((name.clone(), sum_of(name, &then)?)));
            let sums = sums.collect();
            evidence.earlier_sums.insert(stamp.hash.clone(), sums);
        }
    }
}

pub fn warn(put: &Put, draft: &Note, checker: &Checker, warnings: &mut Vec<String>) {
    let own_path = draft.own_anchor().map_or("", |anchor| anchor.path.as_str());
    for anchor in &put.anchors {
        warn_of_missing_code(&anchor.path, &anchor.symbols, checker, warnings);
    }
    for step in put.steps.iter().flatten() {
        warn_of_missing_code(&step.path, &step.symbols, checker, warnings);
    }
    for facet in put.facets.iter().flatten() {
        warn_of_missing_code(
            own_path,
            std::slice::from_ref(&facet.symbol),
            checker,
            warnings,
        );
    }
    for path in &put.verified {
        warn_of_missing_code(path, &[], checker, warnings);
    }
    warn_of_unstamped_claims(put, draft, warnings);
    let is_new = draft.edits == 1;
    if is_new && draft.note_type == NoteType::Flow && draft.steps.is_empty() {
        warnings.push("the flow has no steps, so nothing ties it to the code".to_owned());
    }
    if is_new && draft.note_type != NoteType::Lesson && draft.identity_aliases.is_empty() {
        warnings
            .push("no `identityAliases`: add the words that someone would search for".to_owned());
    }
    if put.scope.is_some() {
        for check in checker.live_checks(draft) {
            if check.state != State::Fresh {
                warnings.push(check.label);
            }
        }
    }
}

fn warn_of_missing_code(
    path: &str,
    symbols: &[String],
    checker: &Checker,
    warnings: &mut Vec<String>,
) {
    let Some(source) = RepoPath::new(path).and_then(|path| checker.source(&path)) else {
        let warning = format!("{path} does not exist or cannot be read; check the path");
        unite(warnings, [warning]);
        return;
    };
    for symbol in symbols {
        unite(warnings, symbol_warning(&source, symbol));
    }
}

fn warn_of_unstamped_claims(put: &Put, draft: &Note, warnings: &mut Vec<String>) {
    let mut unstamped = Vec::new();
    for claim in draft.claims() {
        let is_stamped = claim.stamp().is_some() || put.verified.iter().any(|it| it == claim.path);
        if !is_stamped && !unstamped.contains(&claim.path) {
            unstamped.push(claim.path);
        }
    }
    if !unstamped.is_empty() {
        warnings.push(format!(
            "will read as never verified: {}. List the files that you read under `verified`",
            text::list_some(&unstamped, 8)
        ));
    }
}

fn symbol_warning(source: &FileVersion, symbol: &str) -> Option<String> {
    let path = &source.path;
    let prints = source.fingerprints();
    let meant = prints.map(|it| it.named(symbol)).unwrap_or_default();
    if meant.len() == 1 {
        return None;
    }
    if meant.len() > 1 {
        let several = text::list_some(&meant, 4);
        return Some(format!(
            "`{symbol}` means all of {several} in {path}; name one in full"
        ));
    }
    let defined = prints.iter().flat_map(|it| it.names());
    let spellings = defined.flat_map(|name| [name, Symbol::last_name(name)]);
    let hint = match text::closest(symbol, spellings).first() {
        Some(near) => format!("; did you mean `{near}`?"),
        None => String::new(),
    };
    if !source.mentions(symbol) {
        Some(format!("{path} has no symbol `{symbol}`{hint}"))
    } else if prints.is_some() {
        Some(format!(
            "{path} mentions `{symbol}` but does not define it, so any edit to the file will \
             count{hint}"
        ))
    } else {
        None
    }
}
