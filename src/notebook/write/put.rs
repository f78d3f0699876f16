//! The rules for a put: what each type of note needs, and what is derived from it.

use serde_json::json;

use super::Problem;
use super::spec::Spec;
use crate::notebook::fold::unite;
use crate::notebook::{Character, Checker, LessonKind, Note, NoteType, Notes};

/// `earlier` is the note that the put changes, if there is one.
pub fn check(spec: &Spec, note_type: NoteType, earlier: Option<&Note>) -> Result<(), Vec<Problem>> {
    let fields = spec.fields();
    let mut problems: Vec<Problem> = (foreign_fields(note_type).iter())
        .filter(|&&(field, _)| {
            fields.contains_key(field) || (field == "path" && spec.path.is_some())
        })
        .map(|&(field, fix)| {
            Problem::new(field, format!("has no place in a {note_type} put; {fix}"))
        })
        .collect();
    let mut require = |is_met: bool, field: &str, message: &str| {
        problems.extend((!is_met).then(|| Problem::new(field, message)))
    };
    let current = earlier.filter(|note| note.is_active());
    let is_titled = earlier.is_some()
        || spec
            .title
            .as_ref()
            .is_some_and(|title| !title.trim().is_empty());
    require(
        is_titled || note_type == NoteType::File,
        "title",
        "is missing; name the note in a few words",
    );
    match note_type {
        NoteType::File => {
            let character = spec.character.or(earlier.and_then(|note| note.character));
            require(
                earlier.is_some() || character.is_some(),
                "type",
                "must be file-single or file-hub on a file's first note",
            );
            require(
                spec.facets.is_none() || character != Some(Character::Single),
                "facets",
                r#"need a hub; set "type": "file-hub""#,
            );
            require(
                spec.facets.as_ref().is_none_or(|facets| !facets.is_empty()),
                "facets",
                "is empty; add one or leave it out",
            );
        }
        NoteType::Flow => require(
            current.is_some() || spec.has_claims(),
            "steps",
            "are missing; give steps, a summary, or both",
        ),
        NoteType::Lesson => {
            let has_body = current.is_some()
                || spec
                    .body
                    .as_ref()
                    .is_some_and(|body| !body.trim().is_empty());
            require(has_body, "body", "is missing; say what was learned");
            match spec.kind.or(earlier.and_then(|note| note.kind)) {
                None => require(
                    false,
                    "kind",
                    "is missing; use absence, trap, rule, rationale or bug-cause",
                ),
                Some(LessonKind::Absence) => {
                    let has_scope =
                        spec.scope.is_some() || earlier.is_some_and(|note| note.scope.is_some());
                    require(
                        has_scope,
                        "scope.terms",
                        "is missing; list the search terms that found nothing",
                    );
                }
                Some(_) => {
                    let is_anchored = !spec.anchors.is_empty()
                        || !spec.verified.is_empty()
                        || current.is_some_and(|note| !note.anchors.is_empty());
                    require(
                        is_anchored,
                        "anchors",
                        r#"are missing; name the code it is about: [{"path": …, "symbols": […]}]"#,
                    );
                    require(
                        spec.scope.is_none(),
                        "scope",
                        "belongs to an absence; leave it out",
                    );
                }
            }
        }
    }
    let changes_something = fields
        .keys()
        .any(|key| !spec.extra.contains_key(key) && key != "character")
        || earlier.is_some_and(|note| {
            spec.character
                .is_some_and(|new| Some(new) != note.character)
                || !spec.extra.is_empty()
        });
    require(
        changes_something || note_type != NoteType::File && current.is_none(),
        "",
        "the note says nothing; add a summary, facets or aliases",
    );
    if problems.is_empty() {
        Ok(())
    } else {
        Err(problems)
    }
}

fn foreign_fields(note_type: NoteType) -> Vec<(&'static str, &'static str)> {
    let owners = [
        (NoteType::File, "path", "list files under `anchors`"),
        (NoteType::File, "character", "leave it out"),
        (NoteType::File, "facets", "write them in a file-hub note"),
        (NoteType::Flow, "steps", "write them in a flow"),
        (NoteType::Lesson, "kind", "write a lesson instead"),
        (NoteType::Lesson, "scope", "write an absence lesson instead"),
    ];
    let of_other_types = owners
        .into_iter()
        .filter(|&(owner, ..)| owner != note_type)
        .map(|(_, field, fix)| (field, fix));
    of_other_types
        .chain([
            ("target", r#"add "op": "retract""#),
            ("by", r#"add "op": "supersede""#),
        ])
        .collect()
}

/// `place` and `Order.place` are one facet if they mean one definition.
pub fn reuse_facet_names(spec: &mut Spec, earlier: Option<&Note>, checker: &Checker) {
    let Some(note) = earlier.filter(|note| note.is_active() && spec.facets.is_some()) else {
        return;
    };
    let source = note.file().and_then(|path| checker.source(&path));
    let Some(prints) = source.as_ref().and_then(|source| source.fingerprints()) else {
        return;
    };
    for facet in spec
        .facets
        .iter_mut()
        .flatten()
        .filter(|new| note.facets.iter().all(|old| old.symbol != new.symbol))
    {
        let meant = prints.named(&facet.symbol);
        if let Some(old) = note
            .facets
            .iter()
            .find(|old| !meant.is_empty() && prints.named(&old.symbol) == meant)
        {
            facet.symbol.clone_from(&old.symbol);
        }
    }
}

/// Fills in what the format derives from a spec: anchors, verified paths and links to flows.
pub fn complete(
    spec: &mut Spec,
    earlier: Option<&Note>,
    notes: &Notes,
    warnings: &mut Vec<String>,
) {
    let own_path = earlier
        .and_then(Note::own_anchor)
        .map(|anchor| anchor.path.clone())
        .or(spec.path.clone());
    if let Some(path) = own_path {
        anchor_file_note(spec, &path, earlier, warnings);
    }
    if spec
        .kind
        .or(earlier.and_then(|note| note.kind))
        .is_some_and(|kind| kind != LessonKind::Absence)
    {
        anchor_lesson(spec, earlier);
    }
    for link in spec
        .facets
        .iter_mut()
        .flatten()
        .flat_map(|facet| &mut facet.flows)
    {
        match flow_named(link, notes) {
            Some(flow) => link.clone_from(&flow.id),
            None => warnings.push(format!(
                "no single flow is called `{link}`; the link is stored as typed"
            )),
        }
    }
    if spec
        .incident_aliases
        .as_ref()
        .is_some_and(|it| !it.is_empty())
        && spec.summary.is_none()
        && spec.body.is_none()
    {
        warnings
            .push("`incidentAliases` take effect only together with a summary or body".to_owned());
    }
}

fn anchor_file_note(
    spec: &mut Spec,
    path: &str,
    earlier: Option<&Note>,
    warnings: &mut Vec<String>,
) {
    let mut symbols = earlier
        .and_then(Note::own_anchor)
        .map(|anchor| anchor.symbols.clone())
        .unwrap_or_default();
    for anchor in std::mem::take(&mut spec.anchors) {
        match anchor.path == path || spec.path.as_ref() == Some(&anchor.path) {
            true => unite(&mut symbols, anchor.symbols),
            false => warnings.push(format!(
                "the anchor on {} was left out: a file note is about one file, a flow about several",
                anchor.path
            )),
        }
    }
    unite(
        &mut symbols,
        spec.facets
            .iter()
            .flatten()
            .map(|facet| facet.symbol.clone()),
    );
    spec.anchor_on(path).symbols = symbols;
    if spec.has_claims() {
        unite(&mut spec.verified, [path.to_owned()]);
    }
}

/// The npm tool warns about kinds that it does not know, so ours are stored inside an anchor.
fn anchor_lesson(spec: &mut Spec, earlier: Option<&Note>) {
    if spec.has_text() {
        let kept = earlier
            .filter(|note| note.is_active())
            .into_iter()
            .flat_map(|note| &note.anchors)
            .map(|anchor| &anchor.path);
        unite(
            &mut spec.verified,
            spec.anchors
                .iter()
                .map(|anchor| &anchor.path)
                .chain(kept)
                .cloned(),
        );
    }
    let first_path = (spec.anchors.first().map(|anchor| &anchor.path))
        .or(spec.verified.first())
        .or(earlier.and_then(|note| Some(&note.anchors.first()?.path)));
    if let (Some(path), Some(kind)) = (first_path.cloned(), spec.kind.take()) {
        spec.anchor_on(&path)
            .added
            .insert("lessonKind".to_owned(), json!(kind));
    }
}

fn flow_named<'a>(name: &str, notes: &'a Notes) -> Option<&'a Note> {
    let plain = |title: &str| {
        title
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .to_lowercase()
    };
    let flows = || {
        notes
            .active()
            .filter(|note| note.note_type == NoteType::Flow)
    };
    let mut titled = flows().filter(|flow| plain(&flow.title) == plain(name));
    flows()
        .find(|flow| flow.id == name)
        .or_else(|| titled.next().filter(|_| titled.next().is_none()))
}
