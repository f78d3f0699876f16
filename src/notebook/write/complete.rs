//! Fills in what the format derives from a put: anchors, verified paths and links to flows.

use crate::notebook::fold::unite;
use crate::notebook::record::Put;
use crate::notebook::{Checker, LessonKind, Note, NoteType, Notes};

/// `place` and `Order.place` are one facet if they mean one definition.
pub fn reuse_facet_names(put: &mut Put, note: &Note, checker: &Checker) {
    let Some(facets) = &mut put.facets else {
        return;
    };
    let source = note.file().and_then(|path| checker.source(&path));
    let Some(prints) = source.as_ref().and_then(|source| source.fingerprints()) else {
        return;
    };
    for facet in facets {
        if note.facets.iter().any(|old| old.symbol == facet.symbol) {
            continue;
        }
        let meant = prints.named(&facet.symbol);
        if meant.is_empty() {
            continue;
        }
        if let Some(old) = note
            .facets
            .iter()
            .find(|old| prints.named(&old.symbol) == meant)
        {
            facet.symbol.clone_from(&old.symbol);
        }
    }
}

/// `typed_path` is the spec's `path`.
pub fn complete(
    put: &mut Put,
    typed_path: Option<&str>,
    earlier: Option<&Note>,
    notes: &Notes,
    warnings: &mut Vec<String>,
) {
    anchor_file_note(put, typed_path, earlier, warnings);
    let kind = put.kind.or(earlier.and_then(|note| note.kind));
    if kind.is_some_and(|kind| kind != LessonKind::Absence) {
        anchor_lesson(put, earlier);
    }
    for facet in put.facets.iter_mut().flatten() {
        for link in &mut facet.flows {
            match flow_named(link, notes) {
                Some(flow) => link.clone_from(&flow.id),
                None => warnings.push(format!(
                    "no single flow is called `{link}`; the link is stored as typed"
                )),
            }
        }
    }
    keep_symptoms(put, earlier);
    let has_symptoms = put
        .incident_aliases
        .as_ref()
        .is_some_and(|it| !it.is_empty());
    if has_symptoms && put.summary.is_none() && put.body.is_none() {
        warnings
            .push("`incidentAliases` take effect only together with a summary or body".to_owned());
    }
}

/// In the format, a text without symptoms empties them.
fn keep_symptoms(put: &mut Put, earlier: Option<&Note>) {
    if let Some(note) = earlier
        && note.is_active()
        && !note.incident_aliases.is_empty()
        && (put.summary.is_some() || put.body.is_some())
    {
        put.incident_aliases
            .get_or_insert_with(|| note.incident_aliases.clone());
    }
}

/// Leaves a file note's put with its own anchor alone. Other notes have no such anchor or path.
fn anchor_file_note(
    put: &mut Put,
    typed_path: Option<&str>,
    earlier: Option<&Note>,
    warnings: &mut Vec<String>,
) {
    let own = earlier.and_then(Note::own_anchor);
    let Some(path) = own.map(|anchor| anchor.path.as_str()).or(typed_path) else {
        return;
    };
    let mut symbols = own.map(|anchor| anchor.symbols.clone()).unwrap_or_default();
    for anchor in std::mem::take(&mut put.anchors) {
        if anchor.path == path || typed_path == Some(&anchor.path) {
            unite(&mut symbols, anchor.symbols);
        } else {
            warnings.push(format!(
                "the anchor on {} was left out: a file note is about one file, a flow about \
                 several",
                anchor.path
            ));
        }
    }
    let facets = put.facets.iter().flatten();
    unite(&mut symbols, facets.map(|facet| facet.symbol.clone()));
    put.anchor_on(path).symbols = symbols;
    if put.has_claims() {
        unite(&mut put.verified, [path.to_owned()]);
    }
}

/// New text vouches for the anchors that come with it, and a lesson's kind moves into the first, if
/// there is one.
fn anchor_lesson(put: &mut Put, earlier: Option<&Note>) {
    if put.has_text() {
        unite(
            &mut put.verified,
            put.anchors.iter().map(|anchor| anchor.path.clone()),
        );
    }
    let given = put.anchors.first().map(|anchor| &anchor.path);
    let kept = earlier.and_then(|note| Some(&note.anchors.first()?.path));
    if let Some(path) = given.or(put.verified.first()).or(kept).cloned()
        && let Some(kind) = put.kind.take()
    {
        put.anchor_on(&path).lesson_kind = Some(kind);
    }
}

/// By its id, or by a title that no other flow has.
pub fn flow_named<'a>(name: &str, notes: &'a Notes) -> Option<&'a Note> {
    let flows: Vec<&Note> = notes
        .active()
        .filter(|note| note.note_type == NoteType::Flow)
        .collect();
    if let Some(flow) = flows.iter().find(|flow| flow.id == name) {
        return Some(flow);
    }
    let title = normal_title(name);
    let mut titled = flows
        .into_iter()
        .filter(|flow| normal_title(&flow.title) == title);
    let first = titled.next()?;
    titled.next().is_none().then_some(first)
}

fn normal_title(title: &str) -> String {
    let words: Vec<&str> = title.split_whitespace().collect();
    words.join(" ").to_lowercase()
}
