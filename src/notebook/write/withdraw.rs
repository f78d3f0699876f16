//! Retracting and superseding, and starting a withdrawn note afresh without bringing its text back.

use super::Problem;
use super::spec::Spec;
use crate::notebook::record::Op;
use crate::notebook::{Note, NoteType, Notes, Status};
use crate::repo::RepoPath;
use crate::text;

/// Checks that a retraction or supersession takes something away, and spells its key as the note
/// does.
pub fn check(spec: &mut Spec, note: &Note, notes: &Notes) -> Result<(), Problem> {
    let allowed = if spec.op == Op::Retract {
        "target"
    } else {
        "by"
    };
    let is_content = |key: &&String| {
        !spec.extra.contains_key(*key) && ![allowed, "character"].contains(&key.as_str())
    };
    if let Some(field) = spec.fields().keys().find(is_content) {
        return Err(Problem::new(
            field,
            format!(
                "has no effect in a {}; leave it out, or write it with a put",
                spec.op
            ),
        ));
    }
    if spec.op == Op::Retract {
        check_retraction(spec, note)
    } else {
        check_successor(spec, note, notes)
    }
}

fn check_retraction(spec: &mut Spec, note: &Note) -> Result<(), Problem> {
    let Some(target) = &mut spec.target else {
        return Err(Problem::new(
            "target",
            r#"is missing; use {"kind": "note"}, or a kind and a "key" for one part"#,
        ));
    };
    if target.kind == "note" {
        return match note.status {
            Status::Retracted => Err(Problem::new(
                "target",
                format!("{} is already retracted", note.id),
            )),
            _ => {
                target.is_final = true;
                Ok(())
            }
        };
    }
    let known = keys_of(note, &target.kind);
    let typed = target.key.as_deref().unwrap_or_default();
    let is_same_path = |key: &str| {
        target.kind == "anchor"
            && RepoPath::new(key).is_some_and(|path| Some(path) == RepoPath::new(typed))
    };
    let Some(&key) = known
        .iter()
        .find(|&&key| key == typed)
        .or(known.iter().find(|key| is_same_path(key)))
    else {
        let choices = text::list_some(
            known.iter().map(|key| format!("`{}`", text::clip(key, 80))),
            12,
        );
        let hint = if known.is_empty() {
            "it has none".to_owned()
        } else {
            format!("use one of {choices}")
        };
        return Err(Problem::new(
            "target.key",
            format!(
                "{} has no {} `{}`; {hint}",
                note.id,
                target.kind,
                text::clip(typed, 80)
            ),
        ));
    };
    if target.kind == "anchor" && note.own_anchor().is_some_and(|own| own.path == key) {
        return Err(Problem::new(
            "target",
            r#"a file note needs its own anchor; retract {"kind": "note"} instead"#,
        ));
    }
    target.key = Some(key.to_owned());
    Ok(())
}

fn keys_of<'a>(note: &'a Note, kind: &str) -> Vec<&'a str> {
    let keys: Vec<&String> = match kind {
        "anchor" => note.anchors.iter().map(|anchor| &anchor.path).collect(),
        "alias" => note
            .identity_aliases
            .iter()
            .chain(&note.incident_aliases)
            .chain(&note.hidden_aliases)
            .collect(),
        "facet" => note.facets.iter().map(|facet| &facet.symbol).collect(),
        "invariant" => note.invariants.iter().collect(),
        "behavior" => note
            .behaviors
            .iter()
            .map(|behavior| &behavior.concept_id)
            .collect(),
        _ => note
            .features
            .iter()
            .map(|feature| &feature.concept_id)
            .collect(),
    };
    keys.into_iter().map(String::as_str).collect()
}

fn check_successor(spec: &mut Spec, note: &Note, notes: &Notes) -> Result<(), Problem> {
    let message = match spec.by.as_deref().map(|id| (id, notes.named(id))) {
        None => "is missing; give the id of the note that replaces this one".to_owned(),
        Some((id, None)) => notes.explain_unknown(id),
        Some((_, Some(successor))) if successor.id == note.id => {
            "names the note itself; give the one that replaces it".to_owned()
        }
        Some((id, Some(successor))) if !successor.is_active() => {
            format!("{id} is {}; give an active note", successor.status)
        }
        Some((_, Some(successor))) => {
            spec.by = Some(successor.id.clone());
            return Ok(());
        }
    };
    Err(Problem::new("by", message))
}

/// In the format, any put revives a retracted note with all that it once said. These records come
/// before the put so that only the new text is current, and `spec` blanks what cannot be retracted.
pub fn clear_before_put(spec: &mut Spec, note: &Note) -> Result<Vec<Spec>, Problem> {
    // A file has only one possible id, so its note must be able to start again even after a
    // supersession.
    if let Some(successor) = note
        .superseded_by
        .as_ref()
        .filter(|_| note.status == Status::Superseded && note.note_type != NoteType::File)
    {
        return Err(Problem::new(
            "id",
            format!(
                "{} is superseded by {successor}; write to that note",
                note.id
            ),
        ));
    }
    if !spec.has_claims() {
        return Err(Problem::new(
            "",
            format!(
                "{} is {}; to start it afresh, write its new text",
                note.id, note.status
            ),
        ));
    }
    let mut clearing: Vec<Spec> = (note.status == Status::Superseded)
        .then(|| Spec::retraction("note", None))
        .into_iter()
        .collect();
    for kind in ["facet", "invariant", "behavior", "feature", "anchor"] {
        let is_own_anchor =
            |key: &str| kind == "anchor" && note.own_anchor().is_some_and(|own| own.path == key);
        clearing.extend(
            keys_of(note, kind)
                .into_iter()
                .filter(|key| !is_own_anchor(key))
                .map(|key| Spec::retraction(kind, Some(key))),
        );
    }
    for (new, old) in [
        (&mut spec.summary, &note.summary),
        (&mut spec.body, &note.body),
    ] {
        *new = new.take().or(old.as_ref().map(|_| String::new()));
    }
    if !note.steps.is_empty() {
        spec.steps.get_or_insert_default();
    }
    Ok(clearing)
}
