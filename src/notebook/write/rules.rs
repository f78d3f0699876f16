//! What a put must and must not hold, for each type of note.

use super::spec::Spec;
use super::{PLACEHOLDER, Problem};
use crate::notebook::record::Put;
use crate::notebook::{Character, LessonKind, Note, NoteType};

/// `earlier` is the note that the put changes, if there is one.
pub fn check(spec: &Spec, note_type: NoteType, earlier: Option<&Note>) -> Result<(), Vec<Problem>> {
    let mut rules = PutRules {
        put: &spec.put,
        earlier,
        current: earlier.filter(|note| note.is_active()),
        problems: misplaced_fields(spec, note_type),
    };
    if note_type != NoteType::File && earlier.is_none() && is_blank(spec.put.title.as_deref()) {
        rules.refuse("title", "is missing; name the note in a few words");
    }
    match note_type {
        NoteType::File => rules.check_file(),
        NoteType::Flow => rules.check_flow(),
        NoteType::Lesson => rules.check_lesson(),
    }
    // A new flow or lesson that says nothing has been told what it lacks.
    let must_change = note_type == NoteType::File || rules.current.is_some();
    if must_change && !changes_something(spec, earlier) {
        rules.refuse(
            "",
            "the note says nothing; add a summary, facets or aliases",
        );
    }
    if rules.problems.is_empty() {
        Ok(())
    } else {
        Err(rules.problems)
    }
}

struct PutRules<'a> {
    put: &'a Put,
    earlier: Option<&'a Note>,
    /// The earlier note, unless it was withdrawn.
    current: Option<&'a Note>,
    problems: Vec<Problem>,
}

impl PutRules<'_> {
    fn refuse(&mut self, field: &str, message: &str) {
        self.problems.push(Problem::new(field, message));
    }

    fn check_file(&mut self) {
        let character = self
            .put
            .character
            .or(self.earlier.and_then(|note| note.character));
        if self.earlier.is_none() && character.is_none() {
            self.refuse(
                "type",
                "must be file-single or file-hub on a file's first note",
            );
        }
        let Some(facets) = &self.put.facets else {
            return;
        };
        if character == Some(Character::Single) {
            self.refuse("facets", r#"need a hub; set "type": "file-hub""#);
        }
        if facets.is_empty() {
            self.refuse("facets", "is empty; add one or leave it out");
        }
    }

    fn check_flow(&mut self) {
        if self.current.is_none() && !self.put.has_claims() {
            self.refuse("steps", "are missing; give steps, a summary, or both");
        }
    }

    fn check_lesson(&mut self) {
        if self.current.is_none() && is_blank(self.put.body.as_deref()) {
            self.refuse("body", "is missing; say what was learned");
        }
        match self.put.kind.or(self.earlier.and_then(|note| note.kind)) {
            None => self.refuse(
                "kind",
                "is missing; use absence, trap, rule, rationale or bug-cause",
            ),
            Some(LessonKind::Absence) => self.check_absence(),
            Some(_) => self.check_anchored_lesson(),
        }
    }

    fn check_absence(&mut self) {
        let mut globs = self.put.scope.iter().flat_map(|scope| &scope.globs);
        if globs.any(|glob| glob == PLACEHOLDER) {
            self.refuse(
                "scope.globs",
                "is still …; list the files to search, as in src/**",
            );
        }
        if self.put.scope.is_none() && self.earlier.is_none_or(|note| note.scope.is_none()) {
            self.refuse(
                "scope.terms",
                "is missing; list the search terms that found nothing",
            );
        }
    }

    fn check_anchored_lesson(&mut self) {
        let is_anchored = !self.put.anchors.is_empty()
            || !self.put.verified.is_empty()
            || self.current.is_some_and(|note| !note.anchors.is_empty());
        let kept = self.earlier.map(|note| &note.applies_to);
        let has_address = self
            .put
            .applies_to
            .as_ref()
            .or(kept)
            .is_some_and(|it| !it.is_empty());
        if !is_anchored && !has_address {
            self.refuse(
                "anchors",
                r#"are missing; name the code it is about, [{"path": …, "symbols": […]}], or give `appliesTo`: files, folders, globs, or ["."] for the whole repository. As a plain line: `anchor: PATH SYMBOL` or `applies to: .`"#,
            );
        }
        if self.put.scope.is_some() {
            self.refuse("scope", "belongs to an absence; leave it out");
        }
    }
}

/// The fields that belong to another type of note, or to another `op`.
fn misplaced_fields(spec: &Spec, note_type: NoteType) -> Vec<Problem> {
    let put = &spec.put;
    let mut misplaced = Vec::new();
    if note_type != NoteType::File {
        misplaced.extend([
            (spec.path.is_some(), "path", "list files under `anchors`"),
            (put.character.is_some(), "character", "leave it out"),
            (
                put.facets.is_some(),
                "facets",
                "write them in a file-hub note",
            ),
        ]);
    }
    if note_type != NoteType::Flow {
        misplaced.push((put.steps.is_some(), "steps", "write them in a flow"));
    }
    if note_type != NoteType::Lesson {
        misplaced.extend([
            (put.kind.is_some(), "kind", "write a lesson instead"),
            (
                put.stated_by.is_some(),
                "statedBy",
                "write a lesson instead",
            ),
            (
                put.applies_to.is_some(),
                "appliesTo",
                "anchor it to files, or write a lesson instead",
            ),
            (
                put.scope.is_some(),
                "scope",
                "write an absence lesson instead",
            ),
        ]);
    }
    misplaced.extend([
        (spec.target.is_some(), "target", r#"add "op": "retract""#),
        (spec.by.is_some(), "by", r#"add "op": "supersede""#),
    ]);
    let mut problems = Vec::new();
    for (is_given, field, fix) in misplaced {
        if is_given {
            let message = format!("has no place in a {note_type} put; {fix}");
            problems.push(Problem::new(field, message));
        }
    }
    problems
}

fn changes_something(spec: &Spec, earlier: Option<&Note>) -> bool {
    if !spec.content_fields().is_empty() {
        return true;
    }
    let Some(note) = earlier else {
        return false;
    };
    let changes_character = spec.put.character.is_some() && spec.put.character != note.character;
    changes_character || !spec.put.extra.is_empty()
}

fn is_blank(text: Option<&str>) -> bool {
    text.is_none_or(|text| text.trim().is_empty())
}
