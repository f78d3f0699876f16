//! `kb verify`: stamps a note again after its code was re-read, and re-anchors what has moved.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};

use super::excerpt::withdrawal;
use super::note_by_id;
use crate::answers::{Message, Workspace};
use crate::lang::Symbol;
use crate::notebook::record::{
    Put, PutAnchor, PutBehavior, PutFacet, PutStep, RetractTarget, TargetKind, Verbatim,
};
use crate::notebook::write::{Audience, Outcome, Spec, SpecType, Writer};
use crate::notebook::{
    Checker, Claim, Note, NoteType, Notes, Part, Report, State, Step, Verdict, id,
};
use crate::repo::RepoPath;
use crate::text::{count, list_some};

pub struct Request {
    pub id: String,
    /// Only the claims on these files.
    pub paths: Vec<String>,
    /// Only these facets.
    pub symbols: Vec<String>,
}

/// Claims by the file that they are in today.
type Placed<'a> = BTreeMap<RepoPath, Vec<&'a Claim<'a>>>;

pub fn verify(workspace: &Workspace, request: &Request) -> Result<Message> {
    note_by_id(&workspace.notes()?, &request.id)?;
    let checker = workspace.checker();
    let mut writer = Writer::new(&workspace.notebook, &checker, workspace.repo().root())?;
    let note = note_by_id(writer.notes(), &request.id)?.clone();
    if let Some(withdrawal) = withdrawal(&note) {
        bail!("{} is {withdrawal}; there is nothing to verify", note.id);
    }
    let report = checker.report(&note);
    if let Some(check) = report
        .live
        .iter()
        .find(|check| check.state.is_stale() || report.claims.is_empty())
    {
        let label = &check.label;
        let wording = check.wording;
        ensure!(
            check.state == State::Fresh,
            "{label}: verifying cannot make it hold; {}",
            wording.verify_advice
        );
        return Ok(Message::new(format!("{label} {}", wording.needs_no_stamp)));
    }
    let placed = place(chosen(workspace, &report, request)?, &checker)?;
    if note.note_type != NoteType::File {
        refuse_unread_renewals(&report, &placed)?;
    }
    let has_moved = placed
        .iter()
        .any(|(place, claims)| claims.iter().any(|claim| claim.path != place.as_str()));
    ensure!(
        !has_moved || !note.is_disputed(),
        "nothing was verified, because the code of {0} has moved and the note is disputed; \
         `coldstart kb show {0}` shows what to settle first",
        note.id
    );
    let mut ids = BTreeSet::new();
    for (spec, audience) in specs_by_audience(&note, &placed, &writer)? {
        match writer.verify(&spec, audience)? {
            Outcome::Written { id, .. } => {
                ids.insert(id);
            }
            Outcome::Rejected { message, .. } | Outcome::Held { message, .. } => {
                bail!("cannot verify {}: {message}", note.id)
            }
        }
    }
    writer.finish();
    ids.remove(&note.id);
    let mut besides = if ids.is_empty() {
        String::new()
    } else {
        format!("; now in note {}", list_some(ids, 4))
    };
    let private = placed.values().flatten().filter(|it| it.is_private).count();
    if private > 0 {
        besides += &format!("; {private} privately");
    }
    let claims = count(placed.values().map(Vec::len).sum(), "claim");
    Ok(Message::new(format!(
        "kb verify: {claims} of {} stamped against {}{besides}",
        note.id,
        list_some(placed.keys().map(RepoPath::to_string), 6)
    )))
}

/// The team's claims are stamped for the team, and private ones privately. Those go first, since a
/// move of the others may supersede the note.
fn specs_by_audience(
    note: &Note,
    placed: &Placed,
    writer: &Writer,
) -> Result<Vec<(Spec, Audience)>> {
    let shared = writer.shared_view(&note.id);
    let mut private_claims = Placed::new();
    let mut shared_claims = Placed::new();
    for (place, claims) in placed {
        for &claim in claims {
            let group = if claim.is_private || shared.is_none() {
                &mut private_claims
            } else {
                &mut shared_claims
            };
            group.entry(place.clone()).or_default().push(claim);
        }
    }
    let groups = [
        (Audience::Owner, note, private_claims),
        (
            Audience::Team,
            shared.as_ref().unwrap_or(note),
            shared_claims,
        ),
    ];
    let mut all = Vec::new();
    for (audience, view, claims) in groups {
        if claims.is_empty() {
            continue;
        }
        let specs = if note.note_type == NoteType::File {
            file_specs(view, &claims, writer.notes())?
        } else {
            flow_or_lesson_specs(view, &claims)
        };
        all.extend(specs.into_iter().map(|spec| (spec, audience)));
    }
    Ok(all)
}

fn chosen<'a>(
    workspace: &Workspace,
    report: &'a Report<'a>,
    request: &Request,
) -> Result<Vec<&'a (Claim<'a>, Verdict)>> {
    let Report { note, claims, .. } = report;
    ensure!(
        !claims.is_empty(),
        "{} is anchored to no code; give it steps or anchors with `coldstart kb write`",
        note.id
    );
    ensure!(
        request.symbols.is_empty() || note.note_type == NoteType::File,
        "a {} is verified file by file; use --path",
        note.note_type
    );
    let paths: Vec<RepoPath> = request
        .paths
        .iter()
        .map(|typed| workspace.resolve(typed))
        .collect::<Result<_>>()?;
    for path in &paths {
        ensure!(
            claims
                .iter()
                .any(|(claim, verdict)| is_on(claim, verdict, path)),
            "{} makes no claim about {path}; `coldstart kb show` lists its claims",
            note.id
        );
    }
    for symbol in &request.symbols {
        ensure!(
            claims.iter().any(|(claim, _)| is_facet_on(claim, symbol)),
            "{} has no facet on `{symbol}`; `coldstart kb show` lists its claims",
            note.id
        );
    }
    let wants_all = paths.is_empty() && request.symbols.is_empty();
    let chosen = claims.iter().filter(|(claim, verdict)| {
        wants_all
            || paths.iter().any(|path| is_on(claim, verdict, path))
            || request
                .symbols
                .iter()
                .any(|symbol| is_facet_on(claim, symbol))
    });
    Ok(chosen.collect())
}

fn is_on(claim: &Claim, verdict: &Verdict, path: &RepoPath) -> bool {
    claim.path == path.as_str() || verdict.place().as_ref() == Some(path)
}

fn is_facet_on(claim: &Claim, symbol: &str) -> bool {
    let Part::Facet(own) = claim.part else {
        return false;
    };
    Symbol::ends_with_name(&Symbol::dotted(own), &Symbol::dotted(symbol))
}

/// Fails unless all the code of each claim is in one file.
fn place<'a>(chosen: Vec<&'a (Claim<'a>, Verdict)>, checker: &Checker) -> Result<Placed<'a>> {
    let mut placed = Placed::new();
    for (claim, verdict) in chosen {
        if verdict.state != State::Missing
            && let Some(place) = verdict.place()
            && let Some(source) = checker.source(&place)
            && claim.symbols.iter().all(|symbol| source.mentions(symbol))
        {
            placed.entry(place).or_default().push(claim);
        } else {
            bail!(
                "nothing was verified, because of {}: {verdict}. Correct or retract that part, \
                 or choose others with --path or --symbol",
                claim.part
            );
        }
    }
    Ok(placed)
}

/// A flow is stamped file by file, and code may have moved into a file that holds other steps.
fn refuse_unread_renewals(report: &Report, placed: &Placed) -> Result<()> {
    for (claim, verdict) in &report.claims {
        let Some(chosen_there) = verdict.place().and_then(|place| placed.get(&place)) else {
            continue;
        };
        let is_chosen = chosen_there.iter().any(|it| std::ptr::eq(*it, claim));
        ensure!(
            is_chosen || !verdict.state.is_stale(),
            "nothing was verified, because it would also renew {}: {verdict}. Read that too, \
             and add its file to --path",
            claim.part
        );
    }
    Ok(())
}

/// A file note's id follows from its path, so claims that moved go into the note of their new file.
fn file_specs(note: &Note, placed: &Placed, notes: &Notes) -> Result<Vec<Spec>> {
    let home = note.file();
    let total = note.claims().len();
    let mut puts = Vec::new();
    let mut withdrawals = Vec::new();
    for (place, claims) in placed {
        let is_home = Some(place) == home.as_ref();
        let is_whole = claims.len() == total;
        let only_anchors = claims.iter().all(|claim| claim.part == Part::Anchor);
        if (is_home && is_whole) || (!is_whole && only_anchors) {
            puts.push(Spec::put(&note.id, verification([place])));
            continue;
        }
        let mut spec = restatement(note, claims, place);
        if is_home {
            spec.id = Some(note.id.clone());
        } else if is_whole {
            note.carry_into(&mut spec.put);
            let symbols = note.own_anchor().map(|anchor| anchor.symbols.clone());
            spec.put.anchors = vec![PutAnchor::new(place.as_str(), symbols.unwrap_or_default())];
            withdrawals.push(Spec::supersede(&note.id, id::of_file(place.as_str())));
        } else {
            withdrawals.extend(claims.iter().map(|claim| removal(note, claim)));
        }
        if let Some(there) = notes.file_note(place)
            && there.id != note.id
        {
            ensure!(
                !says_otherwise(there, claims),
                "{place} has a note of its own, {}; merge the two with `coldstart kb write`",
                there.id
            );
            let is_hub = !there.facets.is_empty() || spec.put.facets.is_some();
            spec.stated_type = Some(if is_hub {
                SpecType::FileHub
            } else {
                SpecType::File
            });
        }
        puts.push(spec);
    }
    puts.extend(withdrawals);
    Ok(puts)
}

/// A put that only stamps these files.
fn verification<'a>(places: impl IntoIterator<Item = &'a RepoPath>) -> Put {
    let verified = places.into_iter().map(|place| place.as_str().to_owned());
    Put {
        verified: verified.collect(),
        ..Put::default()
    }
}

/// A put that says these claims again of the file at `place`, and so vouches for them alone.
fn restatement(note: &Note, claims: &[&Claim], place: &RepoPath) -> Spec {
    let parts: Vec<Part> = claims.iter().map(|claim| claim.part).collect();
    let mut put = verification([place]);
    if parts.contains(&Part::Summary) {
        put.summary.clone_from(&note.summary);
        put.body.clone_from(&note.body);
        put.incident_aliases = Some(note.incident_aliases.clone());
    }
    for facet in &note.facets {
        if parts.contains(&Part::Facet(&facet.symbol)) {
            put.facets.get_or_insert_default().push(PutFacet {
                symbol: facet.symbol.clone(),
                detail: Some(facet.detail.clone()),
                flows: facet.flows.clone(),
            });
        }
    }
    for behavior in &note.behaviors {
        if parts.contains(&Part::Behavior(&behavior.concept_id)) {
            put.behaviors
                .get_or_insert_default()
                .push(Verbatim::new(PutBehavior {
                    concept_id: behavior.concept_id.clone(),
                    detail: Some(behavior.detail.clone()),
                    symbols: behavior.symbols.clone(),
                }));
        }
    }
    let stated_type = if note.facets.is_empty() {
        SpecType::FileSingle
    } else {
        SpecType::FileHub
    };
    Spec {
        stated_type: Some(stated_type),
        path: Some(place.as_str().to_owned()),
        put,
        ..Spec::default()
    }
}

/// Takes a claim that has moved out of its old note. Text cannot be retracted, only blanked.
fn removal(note: &Note, claim: &Claim) -> Spec {
    match claim.part {
        Part::Facet(key) => Spec::retract(&note.id, RetractTarget::part(TargetKind::Facet, key)),
        Part::Behavior(key) => {
            Spec::retract(&note.id, RetractTarget::part(TargetKind::Behavior, key))
        }
        _ => {
            let blank = Put {
                summary: Some(String::new()),
                body: Some(String::new()),
                ..Put::default()
            };
            Spec::put(&note.id, blank)
        }
    }
}

/// Whether `note` has other words for the part of one of `claims`.
fn says_otherwise(note: &Note, claims: &[&Claim]) -> bool {
    note.claims().iter().any(|own| {
        claims
            .iter()
            .any(|claim| own.part == claim.part && own.text != claim.text)
    })
}

/// An anchor cannot be edited, only retracted. The new ones are put first, so that a crash loses
/// none.
fn flow_or_lesson_specs(note: &Note, placed: &Placed) -> Vec<Spec> {
    let mut left = BTreeSet::new();
    for (place, claims) in placed {
        let old_paths = claims.iter().map(|claim| claim.path);
        left.extend(old_paths.filter(|&path| path != place.as_str()));
    }
    if left.is_empty() {
        return vec![Spec::put(&note.id, verification(placed.keys()))];
    }
    let put = Spec::put(&note.id, relocation(note, placed));
    let mut specs = vec![put.clone()];
    for anchor in &note.anchors {
        if left.contains(anchor.path.as_str()) {
            let target = RetractTarget::part(TargetKind::Anchor, &anchor.path);
            specs.push(Spec::retract(&note.id, target));
        }
    }
    // A retraction also took the stamp of what stayed in its file.
    if placed.keys().any(|place| left.contains(place.as_str())) {
        specs.push(put);
    }
    specs
}

/// A put that has each step and anchor in the file where its code is today.
fn relocation(note: &Note, placed: &Placed) -> Put {
    let mut put = verification(placed.keys());
    let mut steps: Vec<PutStep> = note.steps.iter().map(Step::as_put).collect();
    for (place, claims) in placed {
        for claim in claims {
            match claim.part {
                Part::Step(number) => place.as_str().clone_into(&mut steps[number - 1].path),
                Part::Anchor => {
                    let symbols = claim.symbols.iter().map(|&symbol| symbol.to_owned());
                    put.anchors
                        .push(PutAnchor::new(place.as_str(), symbols.collect()));
                }
                Part::Summary | Part::Facet(_) | Part::Behavior(_) => {}
            }
        }
    }
    if !steps.is_empty() {
        put.steps = Some(steps);
    }
    put
}
