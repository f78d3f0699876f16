//! Holds a put against the working tree: stamps the files that it verified, and warns of claims
//! that will not read as fresh.

use std::rc::Rc;

use serde_json::json;

use super::spec::Spec;
use crate::lang::Symbol;
use crate::notebook::fold::unite;
use crate::notebook::freshness::{Checker, Source};
use crate::notebook::stamp::MISSING_HASH;
use crate::notebook::{Claim, LessonKind, Note, NoteType};
use crate::repo::RepoPath;
use crate::text;

/// `draft` is the note as it will be. Returns the files that were stamped.
pub fn stamp(
    spec: &mut Spec,
    draft: &Note,
    checker: &Checker,
    head: Option<String>,
) -> Vec<Rc<Source>> {
    let claims = draft.claims();
    let mut stamped = Vec::new();
    for path in spec.verified.clone() {
        let source = RepoPath::new(&path).and_then(|path| checker.source(&path));
        let added = &mut spec.anchor_on(&path).added;
        added.insert(
            "hash".to_owned(),
            json!(source.as_ref().map_or(MISSING_HASH, |source| source.hash())),
        );
        added.extend(head.as_ref().map(|head| ("head".to_owned(), json!(head))));
        let on_file: Vec<&Claim> = claims.iter().filter(|claim| claim.path == path).collect();
        let evidence = source
            .as_ref()
            .and_then(|source| checker.gather_evidence(source, &on_file));
        added.extend(evidence.map(|evidence| ("evidence".to_owned(), json!(evidence))));
        stamped.extend(source);
    }
    stamped
}

pub fn warn(spec: &Spec, draft: &Note, checker: &Checker, warnings: &mut Vec<String>) {
    let own_path = draft.own_anchor().map_or("", |anchor| anchor.path.as_str());
    let anchors = spec
        .anchors
        .iter()
        .map(|anchor| (anchor.path.as_str(), anchor.symbols.as_slice()));
    let steps = spec
        .steps
        .iter()
        .flatten()
        .map(|step| (step.path.as_str(), step.symbols.as_slice()));
    let facets = spec
        .facets
        .iter()
        .flatten()
        .map(|facet| (own_path, std::slice::from_ref(&facet.symbol)));
    let verified = spec.verified.iter().map(|path| (path.as_str(), &[][..]));
    for (path, symbols) in anchors.chain(steps).chain(facets).chain(verified) {
        match RepoPath::new(path).and_then(|path| checker.source(&path)) {
            Some(source) => unite(
                warnings,
                symbols
                    .iter()
                    .filter_map(|symbol| symbol_warning(&source, symbol)),
            ),
            None => unite(
                warnings,
                [format!(
                    "{path} does not exist or cannot be read; check the path"
                )],
            ),
        }
    }

    let mut unstamped = Vec::new();
    let claims = draft.claims();
    let never_stamped = claims
        .iter()
        .filter(|claim| claim.stamp.is_none())
        .map(|claim| claim.path.to_owned());
    unite(
        &mut unstamped,
        never_stamped.filter(|path| !spec.verified.contains(path)),
    );
    if !unstamped.is_empty() {
        warnings.push(format!(
            "will read as never verified: {}. List the files that you read under `verified`",
            text::list_some(&unstamped, 8)
        ));
    }
    if draft.edits == 1 && draft.note_type == NoteType::Flow && draft.steps.is_empty() {
        warnings.push("the flow has no steps, so nothing ties it to the code".to_owned());
    }
    if draft.edits == 1 && draft.note_type != NoteType::Lesson && draft.identity_aliases.is_empty()
    {
        warnings
            .push("no `identityAliases`: add the words that someone would search for".to_owned());
    }
    if draft.kind == Some(LessonKind::Absence) && spec.scope.is_some() {
        warnings.extend(
            checker
                .absence(draft)
                .filter(|absence| !absence.holds())
                .map(|absence| absence.to_string()),
        );
    }
}

/// `verified` vouches for claims that the put does not restate. That must never go unnoticed.
pub fn warn_of_renewals(
    spec: &Spec,
    earlier: Option<&Note>,
    checker: &Checker,
    warnings: &mut Vec<String>,
) {
    let Some(note) = earlier.filter(|note| {
        note.is_active() && !(note.note_type == NoteType::File && spec.has_claims())
    }) else {
        return;
    };
    let is_kept = |claim: &Claim| {
        spec.steps
            .as_ref()
            .is_none_or(|steps| steps.iter().any(|step| step.role == claim.text))
    };
    let is_renewed = |claim: &&Claim| {
        !claim.text.is_empty()
            && spec.verified.iter().any(|path| path == claim.path)
            && is_kept(claim)
    };
    let claims = note.claims();
    let renewed = claims
        .iter()
        .filter(is_renewed)
        .filter(|claim| checker.verdict(claim).state.is_stale())
        .map(|claim| claim.part.to_string());
    let renewed = text::list_some(renewed, 8);
    warnings.extend(
        (!renewed.is_empty()).then(|| {
            format!("`verified` also renewed these stale claims; correct any that no longer holds: {renewed}")
        }),
    );
}

fn symbol_warning(source: &Source, symbol: &str) -> Option<String> {
    let path = &source.path;
    let defined = source
        .fingerprints()
        .map(|prints| prints.names().collect::<Vec<_>>());
    match source
        .fingerprints()
        .map(|prints| prints.named(symbol))
        .unwrap_or_default()
        .as_slice()
    {
        [] => {}
        [_] => return None,
        several => {
            return Some(format!(
                "`{symbol}` means all of {} in {path}; name one in full",
                text::list_some(several, 4)
            ));
        }
    }
    let names = defined
        .iter()
        .flatten()
        .flat_map(|name| [*name, Symbol::last_name(name)]);
    let hint = text::closest(symbol, names)
        .first()
        .map(|near| format!("; did you mean `{near}`?"))
        .unwrap_or_default();
    match source.mentions(symbol) {
        false => Some(format!("{path} has no symbol `{symbol}`{hint}")),
        true => defined.map(|_| {
            format!("{path} mentions `{symbol}` but does not define it, so any edit to the file will count{hint}")
        }),
    }
}
