//! Folds a note's records into its present state, as the npm tool does, and also works out which
//! stamp each claim was last verified with. `docs/format.md` lists the rules.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::note::{Anchor, Behavior, Facet, Feature, Note, NoteType, Scope, Status, Step};
use super::record::{Op, Record};
use super::stamp::{Evidence, Stamp};

const MIN_ALIASES: usize = 4;
const MAX_ALIASES: usize = 12;
const MAX_ALIAS_WORDS: usize = 40;
const KNOWN_KEYS: &str = "v ts id type op head title summary body kind character scope identityAliases incidentAliases \
    aliases anchors verified facets steps invariants behaviors features aliasesVerified target by";

type Object = Map<String, Value>;

/// `records` must be in fold order. `None` if there are none.
pub fn fold(id: &str, records: &[Record], problems: &mut Vec<String>) -> Option<Note> {
    let mut note = Note {
        id: id.to_owned(),
        note_type: records.first()?.note_type,
        ..Note::default()
    };
    for record in records {
        let applied = match record.op {
            _ if record.note_type != note.note_type => Err(format!(
                "it is a {} but the note is a {}",
                record.note_type, note.note_type
            )),
            Op::Put => {
                put(&mut note, record, problems);
                Ok(())
            }
            Op::Retract => retract(&mut note, record),
            Op::Supersede => supersede(&mut note, record),
        };
        match applied {
            Ok(()) => {
                note.edits += 1;
                note.updated.clone_from(&record.time);
            }
            Err(problem) => problems.push(format!(
                "the record of {} was skipped: {problem}",
                record.time
            )),
        }
    }
    if note.title.is_empty() {
        let path = note
            .anchors
            .first()
            .filter(|_| note.note_type == NoteType::File)
            .map(|anchor| anchor.path.as_str());
        note.title = path.unwrap_or(id).to_owned();
    }
    cap_aliases(&mut note);
    Some(note)
}

fn put(note: &mut Note, record: &Record, problems: &mut Vec<String>) {
    let fields = &record.fields;
    if note.status == Status::Retracted {
        revive(note, record);
    }
    put_names(note, record);
    for (name, slot) in [
        ("summary", &mut note.summary),
        ("body", &mut note.body),
        ("head", &mut note.head),
    ] {
        *slot = record.text(name).map(str::to_owned).or(slot.take());
    }
    let nested_kind = objects(fields, "anchors").find_map(|anchor| anchor.get("lessonKind"));
    note.kind = choice("kind", fields.get("kind").or(nested_kind), problems).or(note.kind);
    note.character = choice("character", fields.get("character"), problems).or(note.character);
    if let Some(Value::Object(scope)) = fields.get("scope") {
        note.scope = Some(Scope {
            terms: texts(scope, "terms").collect(),
            globs: texts(scope, "globs").collect(),
        });
    }
    unite(&mut note.invariants, texts(fields, "invariants"));
    put_anchors(note, record);
    put_parts(note, record);
    put_steps(note, fields);
    certify(note, record);
    if fields.get("aliasesVerified") == Some(&Value::Bool(true)) {
        note.aliases_verified_at_edit = Some(note.edits + 1);
    }
    let unknown = fields
        .iter()
        .filter(|(key, _)| KNOWN_KEYS.split(' ').all(|known| known != *key));
    note.extra
        .extend(unknown.map(|(key, value)| (key.clone(), value.clone())));
}

/// Any put revives a note that the npm tool retracted. After a retraction of ours, the put came
/// from someone who did not know of it, so only new claims revive the note, and only they are
/// current.
fn revive(note: &mut Note, record: &Record) {
    let has_claims = writes_text(record)
        || ["facets", "steps"]
            .iter()
            .any(|list| items(&record.fields, list).next().is_some());
    if !note.is_retracted_for_good {
        note.status = Status::Active;
    } else if has_claims {
        let Note {
            character,
            anchors,
            identity_aliases,
            scope,
            ..
        } = note.clone();
        *note = Note {
            status: Status::Active,
            character,
            anchors,
            identity_aliases,
            scope,
            ..note.without_withdrawn_text()
        };
    }
}

fn put_names(note: &mut Note, record: &Record) {
    if let Some(title) = record
        .text("title")
        .map(str::trim)
        .filter(|title| !title.is_empty())
    {
        let earlier = std::mem::replace(&mut note.title, title.to_owned());
        unite(
            &mut note.identity_aliases,
            Some(earlier).filter(|earlier| !earlier.is_empty() && earlier != title),
        );
    }
    unite(
        &mut note.identity_aliases,
        texts(&record.fields, "identityAliases").chain(texts(&record.fields, "aliases")),
    );
    if writes_text(record) {
        note.incident_aliases.clear();
        unite(
            &mut note.incident_aliases,
            texts(&record.fields, "incidentAliases"),
        );
    }
}

fn put_anchors(note: &mut Note, record: &Record) {
    for (path, given) in keyed(&record.fields, "anchors", "path") {
        let anchor = entry(
            &mut note.anchors,
            |it| it.path == path,
            || Anchor {
                path: path.to_owned(),
                ..Anchor::default()
            },
        );
        unite(&mut anchor.symbols, texts(given, "symbols"));
        anchor.hash = text(given, "hash").or(anchor.hash.take());
        anchor.head = text(given, "head").or(anchor.head.take());
    }
}

/// A part whose text is rewritten loses its stamp until `certify` gives it the record's.
fn put_parts(note: &mut Note, record: &Record) {
    if writes_text(record) {
        note.text_stamp = None;
    }
    for (symbol, given) in keyed(&record.fields, "facets", "symbol") {
        let Some(detail) = text(given, "detail") else {
            continue;
        };
        let facet = entry(
            &mut note.facets,
            |it| it.symbol == symbol,
            || Facet {
                symbol: symbol.to_owned(),
                ..Facet::default()
            },
        );
        unite(&mut facet.flows, texts(given, "flows"));
        facet.head = record.text("head").map(str::to_owned).or(facet.head.take());
        facet.stamp = facet.stamp.take().filter(|_| facet.detail == detail);
        facet.detail = detail;
    }
    for (concept, given) in keyed(&record.fields, "behaviors", "concept_id") {
        let Some(detail) = text(given, "detail") else {
            continue;
        };
        *entry(
            &mut note.behaviors,
            |it| it.concept_id == concept,
            Behavior::default,
        ) = Behavior {
            concept_id: concept.to_owned(),
            detail,
            symbols: texts(given, "symbols").collect(),
            stamp: None,
        };
    }
    for (concept, given) in keyed(&record.fields, "features", "concept_id") {
        let new = || Feature {
            concept_id: concept.to_owned(),
            role: String::new(),
        };
        let feature = entry(&mut note.features, |it| it.concept_id == concept, new);
        feature.role = text(given, "role").unwrap_or(feature.role.clone());
    }
}

fn put_steps(note: &mut Note, fields: &Object) {
    if !fields.get("steps").is_some_and(Value::is_array) {
        return;
    }
    let earlier = std::mem::take(&mut note.steps);
    for (path, given) in keyed(fields, "steps", "path") {
        let Some(role) = text(given, "role") else {
            continue;
        };
        let symbols: Vec<String> = texts(given, "symbols").collect();
        let same = earlier
            .iter()
            .find(|step| step.path == path && step.role == role && step.symbols == symbols);
        note.steps.push(Step {
            path: path.to_owned(),
            role,
            symbols,
            stamp: same.and_then(|step| step.stamp.clone()),
        });
    }
}

/// Hands each stamp of the record to the claims that it vouches for.
fn certify(note: &mut Note, record: &Record) {
    let own_path = note.own_anchor().map(|anchor| anchor.path.clone());
    for (path, given) in keyed(&record.fields, "anchors", "path") {
        let Some(hash) = text(given, "hash") else {
            continue;
        };
        let evidence = given.get("evidence").and_then(Evidence::from_stored);
        let stamp = Some(Arc::new(Stamp {
            hash,
            head: text(given, "head"),
            time: record.time.clone(),
            evidence,
        }));
        note.anchors
            .iter_mut()
            .filter(|anchor| anchor.path == path)
            .for_each(|anchor| anchor.stamp.clone_from(&stamp));
        note.steps
            .iter_mut()
            .filter(|step| step.path == path)
            .for_each(|step| step.stamp.clone_from(&stamp));
        if own_path.as_deref() != Some(path) {
            continue;
        }
        // A file note is stamped by every write, so a write vouches only for what it wrote. One
        // that writes no claim can only be a verification of them all.
        let names = |list, key| {
            keyed(&record.fields, list, key)
                .map(|(name, _)| name)
                .collect::<Vec<_>>()
        };
        let (facets, behaviors) = (names("facets", "symbol"), names("behaviors", "concept_id"));
        let all = !writes_text(record) && facets.is_empty() && behaviors.is_empty();
        if all || writes_text(record) {
            note.text_stamp.clone_from(&stamp);
        }
        for facet in note
            .facets
            .iter_mut()
            .filter(|facet| all || facets.contains(&facet.symbol.as_str()))
        {
            facet.stamp.clone_from(&stamp);
        }
        for behavior in note
            .behaviors
            .iter_mut()
            .filter(|it| all || behaviors.contains(&it.concept_id.as_str()))
        {
            behavior.stamp.clone_from(&stamp);
        }
    }
}

fn retract(note: &mut Note, record: &Record) -> Result<(), String> {
    let target = |name: &str| record.fields.get("target")?.get(name)?.as_str();
    let key = target("key").unwrap_or_default();
    match target("kind").unwrap_or_default() {
        "note" => {
            note.status = Status::Retracted;
            note.is_retracted_for_good = record.fields["target"]["final"] == true;
        }
        "anchor" => {
            note.anchors.retain(|anchor| anchor.path != key);
            note.steps
                .iter_mut()
                .filter(|step| step.path == key)
                .for_each(|step| step.stamp = None);
        }
        "alias" => {
            note.identity_aliases.retain(|alias| alias != key);
            note.incident_aliases.retain(|alias| alias != key);
        }
        "facet" => note.facets.retain(|facet| facet.symbol != key),
        "invariant" => note.invariants.retain(|invariant| invariant != key),
        "behavior" => note.behaviors.retain(|behavior| behavior.concept_id != key),
        "feature" => note.features.retain(|feature| feature.concept_id != key),
        _ => return Err("it retracts an unknown kind of thing".to_owned()),
    }
    Ok(())
}

fn supersede(note: &mut Note, record: &Record) -> Result<(), String> {
    note.superseded_by = Some(
        record
            .text("by")
            .ok_or("it supersedes without `by`")?
            .to_owned(),
    );
    note.status = Status::Superseded;
    Ok(())
}

/// Keeps the newest aliases, so that a note which is written often does not come to match
/// everything.
fn cap_aliases(note: &mut Note) {
    let mut words = 0;
    let fits = |(earlier, alias): &(usize, &String)| {
        words += alias.split_whitespace().count();
        *earlier < MIN_ALIASES || (*earlier < MAX_ALIASES && words <= MAX_ALIAS_WORDS)
    };
    let kept = note
        .identity_aliases
        .iter()
        .rev()
        .enumerate()
        .take_while(fits)
        .count();
    let hidden = note.identity_aliases.len() - kept;
    note.hidden_aliases = note.identity_aliases.drain(..hidden).collect();
}

fn writes_text(record: &Record) -> bool {
    record.text("summary").or(record.text("body")).is_some()
}

fn choice<'de, T: Deserialize<'de>>(
    name: &str,
    value: Option<&'de Value>,
    problems: &mut Vec<String>,
) -> Option<T> {
    let value = value.filter(|value| !value.is_null())?;
    T::deserialize(value)
        .inspect_err(|_| problems.push(format!("the unknown {name} {value} was ignored")))
        .ok()
}

fn text(object: &Object, key: &str) -> Option<String> {
    object.get(key)?.as_str().map(str::to_owned)
}

fn items<'a>(object: &'a Object, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    object
        .get(key)
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
}

fn texts<'a>(object: &'a Object, key: &str) -> impl Iterator<Item = String> + use<'a> {
    items(object, key)
        .filter_map(Value::as_str)
        .map(str::to_owned)
}

fn objects<'a>(object: &'a Object, key: &str) -> impl Iterator<Item = &'a Object> + use<'a> {
    items(object, key).filter_map(Value::as_object)
}

/// The objects of a list that have a text under `key`, with that text.
fn keyed<'a>(
    object: &'a Object,
    list: &str,
    key: &'a str,
) -> impl Iterator<Item = (&'a str, &'a Object)> + use<'a> {
    objects(object, list).filter_map(move |item| Some((item.get(key)?.as_str()?, item)))
}

pub fn entry<T>(list: &mut Vec<T>, is_it: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> &mut T {
    let at = list.iter().position(is_it).unwrap_or_else(|| {
        list.push(new());
        list.len() - 1
    });
    &mut list[at]
}

pub fn unite(list: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

#[cfg(test)]
mod tests;
