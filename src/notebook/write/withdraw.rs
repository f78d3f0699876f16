//! Retracting and superseding, and starting a withdrawn note afresh without bringing its text back.

use super::Problem;
use super::spec::Spec;
use crate::notebook::record::{NoteEdit, Op, Put, Retract, RetractTarget, Supersede, TargetKind};
use crate::notebook::{Note, NoteType, Notes, Status};
use crate::repo::RepoPath;
use crate::text;

/// The retraction or supersession that `spec` asks for, if it takes something away.
pub fn edit(spec: Spec, note: &Note, notes: &Notes) -> Result<NoteEdit, Problem> {
    let own_field = if spec.op == Op::Retract {
        "target"
    } else {
        "by"
    };
    let content = spec.content_fields();
    if let Some(&field) = content.iter().find(|&&field| field != own_field) {
        let op = spec.op;
        let message = format!("has no effect in a {op}; leave it out, or write it with a put");
        return Err(Problem::new(field, message));
    }
    let Put {
        character, extra, ..
    } = spec.put;
    if spec.op == Op::Retract {
        let target = checked_target(spec.target, note)?;
        Ok(NoteEdit::Retract(Retract {
            character,
            target,
            extra,
        }))
    } else {
        let by = successor_id(spec.by.as_deref(), note, notes)
            .map_err(|message| Problem::new("by", message))?;
        Ok(NoteEdit::Supersede(Supersede {
            character,
            by,
            extra,
        }))
    }
}

/// The target, with its key spelt as the note spells it.
fn checked_target(target: Option<RetractTarget>, note: &Note) -> Result<RetractTarget, Problem> {
    let Some(target) = target else {
        let message = r#"is missing; use {"kind": "note"}, or a kind and a "key" for one part"#;
        return Err(Problem::new("target", message));
    };
    if target.kind == TargetKind::Note {
        if note.status == Status::Retracted {
            return Err(Problem::new(
                "target",
                format!("{} is already retracted", note.id),
            ));
        }
        return Ok(RetractTarget {
            is_final: true,
            ..target
        });
    }
    let key = stored_key(note, target.kind, target.key.as_deref().unwrap_or_default())?;
    if is_own_anchor(note, target.kind, key) {
        let message = r#"a file note needs its own anchor; retract {"kind": "note"} instead"#;
        return Err(Problem::new("target", message));
    }
    Ok(RetractTarget::part(target.kind, key))
}

fn stored_key<'a>(note: &'a Note, kind: TargetKind, typed: &str) -> Result<&'a str, Problem> {
    let known = note.keys_of(kind);
    if let Some(key) = known.iter().find(|&&key| key == typed) {
        return Ok(key);
    }
    if kind == TargetKind::Anchor
        && let Some(path) = RepoPath::new(typed)
        && let Some(key) = known
            .iter()
            .find(|key| RepoPath::new(key).as_ref() == Some(&path))
    {
        return Ok(key);
    }
    let hint = if known.is_empty() {
        "it has none".to_owned()
    } else {
        let choices = known.iter().map(|key| format!("`{}`", text::clip(key, 80)));
        format!("use one of {}", text::list_some(choices, 12))
    };
    let message = format!(
        "{} has no {kind} `{}`; {hint}",
        note.id,
        text::clip(typed, 80)
    );
    Err(Problem::new("target.key", message))
}

fn is_own_anchor(note: &Note, kind: TargetKind, key: &str) -> bool {
    kind == TargetKind::Anchor && note.own_anchor().is_some_and(|own| own.path == key)
}

fn successor_id(typed: Option<&str>, note: &Note, notes: &Notes) -> Result<String, String> {
    let Some(id) = typed else {
        return Err("is missing; name the successor by its id".to_owned());
    };
    let Some(successor) = notes.named(id) else {
        return Err(notes.explain_unknown(id));
    };
    if successor.id == note.id {
        return Err("names the note itself; give the one that replaces it".to_owned());
    }
    if !successor.is_active() {
        return Err(format!("{id} is {}; give an active note", successor.status));
    }
    Ok(successor.id.clone())
}

/// In the format, any put revives a retracted note with all that it once said. These records come
/// before the put so that only the new text is current, and `put` blanks what cannot be retracted.
pub fn clear_before_put(put: &mut Put, note: &Note) -> Result<Vec<NoteEdit>, Problem> {
    // A file has only one possible id, so its note must be able to start again even after a
    // supersession.
    if note.status == Status::Superseded
        && note.note_type != NoteType::File
        && let Some(successor) = &note.superseded_by
    {
        let message = format!(
            "{} is superseded by {successor}; write to that note",
            note.id
        );
        return Err(Problem::new("id", message));
    }
    if !put.has_claims() {
        let status = note.status;
        let message = format!(
            "{} is {status}; to start it afresh, write its new text",
            note.id
        );
        return Err(Problem::new("", message));
    }
    if note.summary.is_some() {
        put.summary.get_or_insert_default();
    }
    if note.body.is_some() {
        put.body.get_or_insert_default();
    }
    if !note.steps.is_empty() {
        put.steps.get_or_insert_default();
    }
    let retractions = targets_to_clear(note).into_iter().map(|target| {
        NoteEdit::Retract(Retract {
            target,
            ..Retract::default()
        })
    });
    Ok(retractions.collect())
}

/// Aliases stay, since they still name the subject.
fn targets_to_clear(note: &Note) -> Vec<RetractTarget> {
    let mut targets = Vec::new();
    // A put revives a retracted note, but not a superseded one.
    if note.status == Status::Superseded {
        targets.push(RetractTarget {
            kind: TargetKind::Note,
            key: None,
            is_final: false,
        });
    }
    let statements = TargetKind::ALL.into_iter().filter(|kind| {
        !matches!(
            kind,
            TargetKind::Note | TargetKind::Alias | TargetKind::Anchor
        )
    });
    for kind in statements.chain([TargetKind::Anchor]) {
        for key in note.keys_of(kind) {
            if !is_own_anchor(note, kind, key) {
                targets.push(RetractTarget::part(kind, key));
            }
        }
    }
    targets
}
