//! `kb verify`: stamps a note again after its code was re-read, and re-anchors what has moved.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::excerpt::withdrawal;
use super::note_by_id;
use crate::answers::{Message, Workspace};
use crate::lang::Symbol;
use crate::notebook::write::{Outcome, Reuse, Writer};
use crate::notebook::{Claim, Note, NoteType, Notes, Part, State, Verdict, id};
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
    if let Some(absence) = report
        .absence
        .as_ref()
        .filter(|absence| absence.state().is_stale() || report.claims.is_empty())
    {
        ensure!(
            absence.holds(),
            "{absence}: verifying cannot make it hold; correct its scope, or retract it"
        );
        return Ok(Message::new(format!(
            "{absence} An absence is searched for on every read, so it needs no stamp."
        )));
    }
    let mut placed = Placed::new();
    for (claim, verdict) in chosen(workspace, &note, &report.claims, request)? {
        let is_all_there = |place: &RepoPath| {
            checker
                .source(place)
                .is_some_and(|it| claim.symbols.iter().all(|symbol| it.mentions(symbol)))
        };
        let Some(place) = verdict
            .place()
            .filter(|place| verdict.state != State::Missing && is_all_there(place))
        else {
            bail!(
                "nothing was verified, because of {}: {verdict}. Correct or retract that part, or choose others with --path or --symbol",
                claim.part
            );
        };
        placed.entry(place).or_default().push(claim);
    }
    // A flow is stamped file by file, and code may have moved into a file that holds other steps.
    let is_swept_along = |(claim, verdict): &&(Claim, Verdict)| {
        let chosen_there = verdict.place().and_then(|place| placed.get(&place));
        verdict.state.is_stale()
            && chosen_there.is_some_and(|chosen| !chosen.iter().any(|it| std::ptr::eq(*it, claim)))
    };
    if let Some((claim, verdict)) = report
        .claims
        .iter()
        .find(is_swept_along)
        .filter(|_| note.note_type != NoteType::File)
    {
        bail!(
            "nothing was verified, because it would also renew {}: {verdict}. Read that too, and add its file to --path",
            claim.part
        );
    }
    let specs = if note.note_type == NoteType::File {
        file_specs(&note, &placed, writer.notes())?
    } else {
        flow_or_lesson_specs(&note, &placed)
    };
    let mut ids = BTreeSet::new();
    for spec in specs {
        match writer.write(
            &spec,
            &Reuse {
                force: true,
                ..Reuse::default()
            },
        )? {
            Outcome::Written { id, .. } => drop(ids.insert(id)),
            Outcome::Rejected { message, .. } | Outcome::Held { message, .. } => {
                bail!("cannot verify {}: {message}", note.id)
            }
        }
    }
    writer.finish();
    ids.remove(&note.id);
    let moved = if ids.is_empty() {
        String::new()
    } else {
        format!("; now in note {}", list_some(ids, 4))
    };
    let claims = count(placed.values().map(Vec::len).sum(), "claim");
    Ok(Message::new(format!(
        "kb verify: {claims} of {} stamped against {}{moved}",
        note.id,
        list_some(placed.keys().map(RepoPath::to_string), 6)
    )))
}

fn chosen<'a>(
    workspace: &Workspace,
    note: &Note,
    claims: &'a [(Claim<'a>, Verdict)],
    request: &Request,
) -> Result<Vec<&'a (Claim<'a>, Verdict)>> {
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
    let is_on = |(claim, verdict): &(Claim, Verdict), path: &RepoPath| {
        claim.path == path.as_str() || verdict.place().as_ref() == Some(path)
    };
    let is_of = |(claim, _): &(Claim, Verdict), symbol: &String| matches!(claim.part, Part::Facet(own) if Symbol::ends_with_name(&Symbol::dotted(own), &Symbol::dotted(symbol)));
    if let Some(path) = paths
        .iter()
        .find(|path| !claims.iter().any(|claim| is_on(claim, path)))
    {
        bail!(
            "{} makes no claim about {path}; `coldstart kb show` lists its claims",
            note.id
        );
    }
    if let Some(symbol) = request
        .symbols
        .iter()
        .find(|symbol| !claims.iter().any(|claim| is_of(claim, symbol)))
    {
        bail!(
            "{} has no facet on `{symbol}`; `coldstart kb show` lists its claims",
            note.id
        );
    }
    let is_chosen = |claim: &&(Claim, Verdict)| {
        (paths.is_empty() && request.symbols.is_empty())
            || paths.iter().any(|it| is_on(claim, it))
            || request.symbols.iter().any(|it| is_of(claim, it))
    };
    Ok(claims.iter().filter(is_chosen).collect())
}

/// A file note's id follows from its path, so claims that moved go into the note of their new file.
fn file_specs(note: &Note, placed: &Placed, notes: &Notes) -> Result<Vec<Value>> {
    let (home, total) = (note.file(), note.claims().len());
    let (mut puts, mut withdrawals) = (Vec::new(), Vec::new());
    for (place, claims) in placed {
        let (is_home, is_whole) = (Some(place) == home.as_ref(), claims.len() == total);
        if (is_home && is_whole)
            || (!is_whole && claims.iter().all(|claim| claim.part == Part::Anchor))
        {
            puts.push(json!({"id": note.id, "verified": [place]}));
            continue;
        }
        let mut put = restatement(note, claims);
        put["path"] = json!(place);
        put["verified"] = json!([place]);
        if is_home {
            put["id"] = json!(note.id);
        } else if is_whole {
            let title = Some(&note.title).filter(|&title| RepoPath::new(title) != home);
            let symbols = note.own_anchor().map(|anchor| &anchor.symbols);
            let rest = json!({"title": title, "identityAliases": note.identity_aliases, "invariants": note.invariants, "features": note.features, "anchors": [{"path": place, "symbols": symbols}]});
            rest.as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| put[key] = value.clone());
            withdrawals
                .push(json!({"op": "supersede", "id": note.id, "by": id::of_file(place.as_str())}));
        } else {
            withdrawals.extend(claims.iter().map(|claim| match claim.part {
                Part::Facet(key) => json!({"op": "retract", "id": note.id, "target": {"kind": "facet", "key": key}}),
                Part::Behavior(key) => {
                    json!({"op": "retract", "id": note.id, "target": {"kind": "behavior", "key": key}})
                }
                _ => json!({"id": note.id, "summary": "", "body": ""}),
            }));
        }
        if let Some(there) = notes.file_note(place).filter(|there| there.id != note.id) {
            let is_taken = |claim: &&Claim| {
                there
                    .claims()
                    .iter()
                    .any(|other| other.part == claim.part && other.text != claim.text)
            };
            ensure!(
                !claims.iter().any(is_taken),
                "{place} has a note of its own, {}; merge the two with `coldstart kb write`",
                there.id
            );
            put["type"] = json!(if there.facets.is_empty() && put["facets"].is_null() {
                "file"
            } else {
                "file-hub"
            });
        }
        puts.push(put);
    }
    Ok([puts, withdrawals].concat())
}

/// A put that says these claims again, and so vouches for them alone.
fn restatement(note: &Note, claims: &[&Claim]) -> Value {
    let has = |part: Part| claims.iter().any(|claim| claim.part == part);
    let facets = note.facets.iter().filter(|it| has(Part::Facet(&it.symbol)));
    let facets: Vec<Value> = facets
        .map(|it| json!({"symbol": it.symbol, "detail": it.detail, "flows": it.flows}))
        .collect();
    let behaviors: Vec<_> = note
        .behaviors
        .iter()
        .filter(|it| has(Part::Behavior(&it.concept_id)))
        .collect();
    let text = has(Part::Summary).then_some(note);
    json!({
        "type": if note.facets.is_empty() { "file-single" } else { "file-hub" },
        "summary": text.map(|note| &note.summary),
        "body": text.map(|note| &note.body),
        "incidentAliases": text.map(|note| &note.incident_aliases),
        "facets": Some(facets).filter(|facets| !facets.is_empty()),
        "behaviors": Some(behaviors).filter(|behaviors| !behaviors.is_empty()),
    })
}

/// An anchor cannot be edited, only retracted. The new ones are put first, so that a crash loses
/// none.
fn flow_or_lesson_specs(note: &Note, placed: &Placed) -> Vec<Value> {
    let all = || {
        placed
            .iter()
            .flat_map(|(place, claims)| claims.iter().map(move |claim| (place, claim)))
    };
    let left: BTreeSet<&str> = all()
        .filter(|(place, claim)| claim.path != place.as_str())
        .map(|(_, claim)| claim.path)
        .collect();
    let mut put = json!({"id": note.id, "verified": placed.keys().collect::<Vec<_>>()});
    if left.is_empty() {
        return vec![put];
    }
    let mut steps = note.steps.clone();
    for (place, claim) in all() {
        if let Part::Step(number) = claim.part {
            place.as_str().clone_into(&mut steps[number - 1].path);
        }
    }
    put["steps"] = json!(Some(steps).filter(|steps| !steps.is_empty()));
    put["anchors"] = all()
        .filter(|(_, claim)| claim.part == Part::Anchor)
        .map(|(place, claim)| json!({"path": place, "symbols": claim.symbols}))
        .collect();
    let stale_anchors = note
        .anchors
        .iter()
        .filter(|anchor| left.contains(anchor.path.as_str()));
    let retractions = stale_anchors
        .map(|anchor| json!({"op": "retract", "id": note.id, "target": {"kind": "anchor", "key": anchor.path}}));
    let again = placed
        .keys()
        .any(|place| left.contains(place.as_str()))
        .then(|| put.clone());
    [put].into_iter().chain(retractions).chain(again).collect()
}
