//! What an agent hands to `kb write`: the fields of a record, and which note they are for.

use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Problem, addressing, shape};
use crate::notebook::note::{Character, NoteType, display_as_stored};
use crate::notebook::record::codec::{
    self, FieldShape, Object, SchemaField, Shape, Storable, optional, stored_as_word,
};
use crate::notebook::record::{Op, Put, RetractTarget};
use crate::repo::{Repo, RepoPath};

/// A note is a few paragraphs; this leaves room for a hub with hundreds of facets.
const MAX_SPEC_BYTES: usize = 256 << 10;
/// Well within what any JSON reader accepts, so that a record which is written can be read.
const MAX_DEPTH: usize = 32;

static SPEC_FIELDS: LazyLock<Vec<FieldShape>> = LazyLock::new(codec::field_shapes::<Spec>);

/// It has room for the fields of every `op`, so that a misplaced one can be named in the refusal.
#[derive(Debug, Clone, Default)]
pub struct Spec {
    pub op: Op,
    pub stated_type: Option<SpecType>,
    pub id: Option<String>,
    pub path: Option<String>,
    pub put: Put,
    pub target: Option<RetractTarget>,
    pub by: Option<String>,
    /// The folders and globs that were given as anchors.
    pub places: Vec<String>,
}

impl Object for Spec {
    fn fields(&mut self) -> impl IntoIterator<Item = SchemaField<'_>> {
        let Spec {
            op,
            stated_type,
            id,
            path,
            put,
            target,
            by,
            places: _,
        } = self;
        let address = [
            optional("op", op),
            optional("type", stated_type),
            optional("id", id),
            optional("path", path),
        ];
        let withdrawal = [optional("target", target), optional("by", by)];
        address.into_iter().chain(put.fields()).chain(withdrawal)
    }
}

/// A note's type, with a file's character if the spec says both in one word.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SpecType {
    FileSingle,
    FileHub,
    File,
    Flow,
    Lesson,
}

impl SpecType {
    const ALL: [SpecType; 5] = [
        SpecType::FileSingle,
        SpecType::FileHub,
        SpecType::File,
        SpecType::Flow,
        SpecType::Lesson,
    ];
}

display_as_stored!(SpecType);
stored_as_word!(SpecType);

impl Spec {
    pub fn put(id: &str, put: Put) -> Spec {
        Spec {
            id: Some(id.to_owned()),
            put,
            ..Spec::default()
        }
    }

    pub fn retract(id: &str, target: RetractTarget) -> Spec {
        Spec {
            op: Op::Retract,
            id: Some(id.to_owned()),
            target: Some(target),
            ..Spec::default()
        }
    }

    pub fn supersede(id: &str, by: String) -> Spec {
        Spec {
            op: Op::Supersede,
            id: Some(id.to_owned()),
            by: Some(by),
            ..Spec::default()
        }
    }

    /// As an agent would send it, which is the only form that the gate admits.
    pub fn to_json(&self) -> Value {
        let mut json = codec::write_object(self);
        json.extend(self.put.extra.clone());
        json.into()
    }

    /// Checks the shape of `value` and normalises its paths. Adds to `warnings`.
    pub(super) fn from_json(
        value: &Value,
        repo: &Repo,
        cwd: &Path,
        warnings: &mut Vec<String>,
    ) -> Result<Spec, Vec<Problem>> {
        let mut fields =
            bounded_object(value).map_err(|message| vec![Problem::new("", message)])?;
        let findings = shape::check(&mut fields, &SPEC_FIELDS);
        warnings.extend(findings.warnings);
        if !findings.problems.is_empty() {
            return Err(findings.problems);
        }
        let mut spec: Spec = codec::read_object(&fields).expect("a spec has no essential field");
        spec.put.extra = codec::unknown_entries::<Spec>(&fields, &[]);
        match spec.stated_type {
            Some(SpecType::FileSingle) => spec.put.character = Some(Character::Single),
            Some(SpecType::FileHub) => spec.put.character = Some(Character::Hub),
            _ => {}
        }
        spec.places = addressing::take_places(&mut spec.put, repo, cwd);
        let problems = spec.normalise_paths(repo, cwd);
        if problems.is_empty() {
            Ok(spec)
        } else {
            Err(problems)
        }
    }

    pub(super) fn note_type(&self) -> Option<NoteType> {
        Some(match self.stated_type? {
            SpecType::FileSingle | SpecType::FileHub | SpecType::File => NoteType::File,
            SpecType::Flow => NoteType::Flow,
            SpecType::Lesson => NoteType::Lesson,
        })
    }

    /// The known fields that say something of the note. A character may only follow from the type.
    pub(super) fn content_fields(&self) -> Vec<&'static str> {
        let mut names = codec::names_set(self);
        names.retain(|name| !["op", "type", "id", "path", "character"].contains(name));
        names
    }

    fn normalise_paths(&mut self, repo: &Repo, cwd: &Path) -> Vec<Problem> {
        let op = self.op;
        let mut problems = Vec::new();
        for (field, typed) in self.paths_by_field() {
            match usable_path(typed, op, repo, cwd) {
                Ok(path) => path.as_str().clone_into(typed),
                Err(refusal) => problems.push(Problem::new(field, refusal)),
            }
        }
        problems
    }

    fn paths_by_field(&mut self) -> Vec<(String, &mut String)> {
        let mut paths = Vec::new();
        if let Some(path) = &mut self.path {
            paths.push(("path".to_owned(), path));
        }
        for (number, anchor) in self.put.anchors.iter_mut().enumerate() {
            paths.push((format!("anchors[{number}].path"), &mut anchor.path));
        }
        for (number, step) in self.put.steps.iter_mut().flatten().enumerate() {
            paths.push((format!("steps[{number}].path"), &mut step.path));
        }
        for (number, path) in self.put.verified.iter_mut().enumerate() {
            paths.push((format!("verified[{number}]"), path));
        }
        paths
    }
}

fn usable_path(typed: &str, op: Op, repo: &Repo, cwd: &Path) -> Result<RepoPath, String> {
    let path = repo
        .resolve(typed, cwd)
        .map_err(|error| error.to_string())?;
    if path.is_internal() {
        return Err(format!(
            "{path} is not part of the project; name one of its files"
        ));
    }
    if op == Op::Put && path.holds_secrets() {
        return Err(format!(
            "{path} holds secrets; anchor the note to the code that reads it"
        ));
    }
    if repo.absolute(&path).is_dir() {
        return Err(format!(
            "{path} is a folder; name a file in it, or write a lesson with `appliesTo`"
        ));
    }
    Ok(path)
}

fn bounded_object(value: &Value) -> Result<codec::JsonObject, String> {
    let Some(fields) = value.as_object() else {
        return Err("a note must be a JSON object".to_owned());
    };
    if value.to_string().len() > MAX_SPEC_BYTES {
        return Err(format!(
            "a note may take {} KiB at most; split it",
            MAX_SPEC_BYTES >> 10
        ));
    }
    if depth_of(value) > MAX_DEPTH {
        return Err(format!(
            "a note may nest {MAX_DEPTH} levels deep at most; flatten it"
        ));
    }
    Ok(fields.clone())
}

fn depth_of(value: &Value) -> usize {
    let deepest = match value {
        Value::Array(items) => items.iter().map(depth_of).max(),
        Value::Object(fields) => fields.values().map(depth_of).max(),
        _ => None,
    };
    1 + deepest.unwrap_or_default()
}
